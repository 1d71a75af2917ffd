"""What TRL's loss really gets from our rollouts."""

from itertools import compress

import pytest

from tests.tiny_models import need_train_extra

need_train_extra()

import torch
from transformers import TrainerCallback
from trl import GRPOTrainer

from envtune_gym.agents.driver import Transcript
from envtune_gym.agents.token_policy import TokenTrace
from envtune_gym.baselines import rollout, shared_prompts
from envtune_gym.baselines.mix import TaskMix
from envtune_gym.baselines.recipe_files import load_recipe
from envtune_gym.baselines.rollout import Rollouts
from envtune_gym.baselines.trainer import build_trainer
from envtune_gym.models.loading import load_model
from envtune_gym.models.sampler import Sampler

SMALL = {
    "training.steps": 1,
    "training.tasks_per_step": 2,
    "training.group_size": 2,
    "sampling.max_reply_tokens": 12,
    "sampling.temperature": 0.8,
}


def make_trainer(model, folder, recipe="quick", rewards=None, **overrides):
    """A random model solves nothing, so `rewards` can stand in for the envs' own."""
    recipe = load_recipe(recipe, {"model.name": model, "stages": [], "mix": [], **SMALL, **overrides})
    batches = []
    rollouts = Rollouts(recipe, lambda played: batches.append([transcript for _, transcript in played]))

    def rollout_func(prompts, trainer):
        return rollouts(prompts, trainer) | ({"env_reward": rewards} if rewards else {})

    torch.manual_seed(0)  # for a new adapter's weights
    return build_trainer(recipe, *load_model(model, for_training=True), rollout_func, folder), batches


def spy(monkeypatch, owner, name, after):
    original = getattr(owner, name)

    def wrapper(*args, **kwargs):
        result = original(*args, **kwargs)
        after(args, result)
        return result

    monkeypatch.setattr(owner, name, wrapper)


@pytest.mark.parametrize(
    ("shared", "tree_limit"), [(True, 100_000), (True, 0), (False, 0)], ids=["tree", "fallback", "stock"]
)
def test_the_loss_is_on_exactly_the_sampled_tokens(tiny_model, tmp_path, monkeypatch, shared, tree_limit):
    monkeypatch.setattr(shared_prompts, "MAX_EPISODE_TOKENS", tree_limit)
    settings = {"env.level": 0, "env.variant": "miss_param", "env.max_steps_per_turn": 2}
    settings |= {"training.kl_weight": 0.0, "training.shared_prompts": shared}
    trainer, batches = make_trainer(tiny_model, tmp_path, rewards=[0.0, 1.0, 2.0, 3.0], **settings)
    sampled, seen = {row: ([], []) for row in range(4)}, {}

    def note_samples(args, samples):
        for row, sample in samples.items():
            sampled[row][0].extend(sample.tokens)
            sampled[row][1].extend(sample.logprobs)

    def note_pass(args, result):
        seen.update(
            ids=args[1][:, -args[3] :],
            logprobs=result[0],
            read=[ids[m == 1] for ids, m in zip(*args[1:3], strict=True)],
        )
        result[0].retain_grad()

    spy(monkeypatch, Sampler, "sample_some", note_samples)
    spy(monkeypatch, trainer, "_get_per_token_logps_and_entropies", note_pass)
    trainer.train()

    tokenizer, (transcripts,) = trainer.processing_class, batches
    in_loss = seen["logprobs"].grad != 0
    rows = {
        tuple(ids[mask].tolist()): index
        for index, (ids, mask) in enumerate(zip(seen["ids"], in_loss, strict=True))
    }
    assert set(rows) == {tuple(tokens) for tokens, _ in sampled.values()}
    for (tokens, logprobs), transcript in zip(sampled.values(), transcripts, strict=True):
        index = rows[tuple(tokens)]
        # Equal probabilities show that each token had the same context in training as when it was sampled.
        assert seen["logprobs"][index][in_loss[index]].tolist() == pytest.approx(logprobs, abs=2e-3)
        assert (len(transcript.turn_scores), len(transcript.steps)) == (2, 4)
        assert tokenizer.encode(tokenizer.decode(tokens)) != tokens  # tokenizing again would have shown
        text = tokenizer.decode(seen["read"][index])
        assert all(m["content"] in text for m in transcript.messages[:-1] if m["role"] != "assistant")
        assert text.count("Hint:") == 3


def test_the_envs_head_start_is_in_the_prompt_and_not_in_the_loss(tool_model, tmp_path):
    env = {"id": "messaging", "level": 1, "protocol": "messages", "max_steps_per_turn": 1, "max_calls": 2}
    trainer, batches = make_trainer(tool_model, tmp_path, recipe="granite", env=env | {"head_start": 1})
    played = trainer.rollout_func(["0", "0"], trainer)
    for transcript, prompt, mask in zip(batches[0], played["prompt_ids"], played["env_mask"], strict=True):
        assert [message["role"] for message in transcript.messages[2:5]] == ["assistant", "tool", "assistant"]
        assert transcript.messages[3]["content"] in trainer.processing_class.decode(prompt)
        assert sum(mask) == len(mask) <= SMALL["sampling.max_reply_tokens"]


def test_guidance_is_sampled_without_the_adapter_and_trained_without_the_names(
    tool_model, tmp_path, monkeypatch
):
    settings = {"training.guided": True, "env.max_steps_per_turn": 1, "env.max_calls": 2}
    trainer, batches = make_trainer(tool_model, tmp_path, recipe="granite", **settings)
    first = trainer.rollout_func([*"01"], trainer)
    with torch.no_grad():
        for weights in trainer.model.parameters():
            weights += weights.requires_grad * torch.randn_like(weights)
    assert trainer.rollout_func([*"01"], trainer) == first
    for played, prompt in zip(batches[0], first["prompt_ids"], strict=True):
        request, named, _ = played.messages[1]["content"].partition(" First call")
        assert named
        assert f"{request}<|im_end|>" in trainer.processing_class.decode(prompt)


@pytest.mark.parametrize("max_context", [32768, 0], ids=["whole", "cut"])
def test_distilling_trains_on_the_same_replies_without_the_hints(tiny_model, tmp_path, max_context):
    def play(distil, limit):
        settings = {"env.level": 0, "env.max_steps_per_turn": 4, "sampling.max_context": limit}
        trainer, batches = make_trainer(tiny_model, tmp_path, **settings, **{"training.distil_hints": distil})
        return trainer.rollout_func([*"0011"], trainer), batches, trainer.processing_class

    def replies(played):
        rows = zip(played["completion_ids"], played["env_mask"], strict=True)
        return [[*compress(tokens, mask)] for tokens, mask in rows]

    if not max_context:  # the hinted episode is cut where the bare one would still fit
        whole = play(False, 32768)[0]
        max_context = len(whole["prompt_ids"][0]) + len(whole["completion_ids"][0]) - 20
    (hinted, logged, tokenizer), (bare, also_logged, _) = play(False, max_context), play(True, max_context)
    assert replies(bare) == replies(hinted)
    assert (bare["env_reward"], bare["prompt_ids"]) == (hinted["env_reward"], hinted["prompt_ids"])
    assert [t.messages for t in also_logged[0]] == [t.messages for t in logged[0]]
    assert all("Hint:" in text for text in tokenizer.batch_decode(hinted["completion_ids"]))
    assert not any("Hint:" in text for text in tokenizer.batch_decode(bare["completion_ids"]))


def first_gradient(trainer):
    """Train for a step, from weights that differ from the reference's, so that the KL term counts."""
    trained, gradient = [weights for weights in trainer.model.parameters() if weights.requires_grad], []
    with torch.no_grad():
        for weights in trained:
            weights += 0.02 * torch.randn_like(weights)

    class Watch(TrainerCallback):
        def on_pre_optimizer_step(self, *args, **kwargs):
            gradient.extend(weights.grad.flatten().clone() for weights in trained)

    trainer.add_callback(Watch())
    trainer.train()
    return torch.cat(gradient)


GRANITE = {"recipe": "granite", "env.level": 0, "env.tool_docs": "compact", "env.max_steps_per_turn": 1}


@pytest.mark.parametrize(
    ("model", "settings"),
    [
        ("tiny_model", {"model.lora_rank": 0, "training.entropy_bonus": 0.1, "env.max_steps_per_turn": 2}),
        ("tiny_model", {"model.lora_rank": 4, "training.entropy_bonus": 0.1, "env.max_steps_per_turn": 2}),
        ("tiny_model", {"training.guided": True, "training.kl_weight": 0.0, "training.micro_batch": 2}),
        ("tool_model", GRANITE),
    ],
    ids=["full", "LoRA", "guided", "Granite"],
)
def test_the_gradient_is_the_same_without_shared_prompts(request, tmp_path, monkeypatch, model, settings):
    stock_passes, gradients = [], []
    spy(monkeypatch, GRPOTrainer, "_get_per_token_logps_and_entropies", lambda *_: stock_passes.append(1))
    settings = settings | {"training.max_grad_norm": 1e9}  # clipping would hide a wrong scale
    for shared in (True, False):
        settings["training.shared_prompts"] = shared
        trainer, _ = make_trainer(
            request.getfixturevalue(model), tmp_path, rewards=[1, 0, 0.5, 0.5], **settings
        )
        gradients.append(first_gradient(trainer))
        assert bool(stock_passes) != shared
    assert type(trainer) is GRPOTrainer or "training.guided" in settings
    assert (gradients[0] - gradients[1]).norm() < 1e-3 * gradients[1].norm()


def test_a_group_has_one_task_and_trl_gets_the_envs_rewards(tiny_model, tmp_path, monkeypatch):
    settings = {"training.steps": 2, "training.group_size": 3, "training.micro_batch": 4}
    settings["training.rollout_batch"] = 4
    trainer, batches = make_trainer(tiny_model, tmp_path, **settings)
    paid, received = iter(range(100)), []

    def pay_each_differently(_, env):
        env._score = lambda action, info: float(next(paid))

    spy(monkeypatch, TaskMix, "env", pay_each_differently)
    spy(monkeypatch, trainer, "_calculate_rewards", lambda _, rewards: received.extend(rewards[:, 0].tolist()))
    trainer.train()

    transcripts = [transcript for batch in batches for transcript in batch]
    ids = [transcript.task_id for transcript in transcripts]
    assert ids == [task_id for task_id in dict.fromkeys(ids) for _ in range(3)]
    assert len(ids) == 12
    assert all("/train/" in task_id for task_id in ids)
    assert received == [transcript.reward for transcript in transcripts]
    assert len(set(received)) == 12
    assert (trainer.beta, trainer.epsilon_low, trainer.epsilon_high) == (0.1, 0.2, 0.28)


def test_a_discount_favours_fewer_calls_and_pays_nothing_for_a_failure():
    steps = [{"reply": "tool_call", "calls": [{}, {}]}, {"reply": "malformed", "calls": []}]
    steps.append({"reply": "answer", "calls": []})
    played = [Transcript("t", 1, [], reward, steps=own) for reward in (1.0, 0.0) for own in (steps, steps[::2])]
    assert rollout.for_trl(played, [TokenTrace()] * 4, 0.5)["env_reward"] == [0.125, 0.25, 0, 0]


def test_only_the_choice_to_answer_stays_in_the_loss():
    said = [("tool_call", "call", ""), ("answer", "Done.", "Done."), ("answer", "Hm.</think>No.", "No.")]
    said.append(("answer", " Bye.", "Bye."))
    messages = [{"role": "assistant", "content": content} for *_, content in said]
    transcript = Transcript("t", 3, messages, steps=[{"reply": kind, "text": text} for kind, text, _ in said])
    trace = TokenTrace([9], [*range(15)], [1, 1, 1, 0] * 3 + [1, 1, 1], [-1.0] * 15)
    kept = [1, 1, 1, 0, 1, 0, 0, 0, 1, 1, 1, 0, 1]
    assert rollout.without_answers(transcript, trace) == TokenTrace([9], [*range(13)], kept, [-1.0] * 13)


@pytest.mark.parametrize("shared", [True, False])
@pytest.mark.parametrize("setting", ["training.guided", "training.distil_hints"])
def test_in_imitation_the_advantage_is_the_reward(tiny_model, tmp_path, monkeypatch, shared, setting):
    recipe = load_recipe("quick", {**SMALL, setting: True, "training.shared_prompts": shared})
    # The first two have the same tokens, as has the third, whose user failed.
    batch = {
        "prompt_ids": [[1], [1], [1], [2, 3]],
        "completion_ids": [[4, 5], [4, 5], [4, 5], [6]],
        "logprobs": [[0.0] * 2] * 3 + [[0.0]],
        "env_mask": [[1, 1], [1, 1], [0, 0], [1]],
        "env_reward": [1.0, 0.5, None, 0.25],
    }
    trainer = build_trainer(recipe, *load_model(tiny_model, for_training=True), lambda *_: batch, tmp_path)
    seen = []
    spy(monkeypatch, GRPOTrainer, "compute_loss", lambda args, _: seen.append(args[2]))
    trainer.train()
    (inputs,) = seen
    in_loss = (inputs["tool_mask"] * inputs["completion_mask"]).sum(dim=1).tolist()
    pairs = zip(in_loss, inputs["advantages"].tolist(), strict=True)
    assert sorted(pairs) == [(0, 0), (1, 0.25), (2, 0.75), (2, 0.75)]


def test_a_finite_suite_is_gone_through_in_epochs(bfcl_wheel):
    mix = TaskMix(load_recipe("quick", {"env": {"id": "bfcl", "variant": "all"}}))
    suite = mix.env(0, 0).unwrapped.task_ids
    first, second = ([mix.task_id(0, epoch * len(suite) + n) for n in range(len(suite))] for epoch in (0, 1))
    assert sorted(first) == sorted(second) == sorted(suite)
    assert first != second


def test_an_episode_whose_user_failed_is_left_out_of_its_group(tiny_model, tmp_path, monkeypatch):
    def spoil(_, transcripts):
        for transcript, reward in zip(transcripts, (1.0, 0.5, 9.0, 9.0, 9.0, 0.25), strict=True):
            transcript.reward, transcript.user_error = reward, "Down" * (reward == 9.0)

    trainer, _ = make_trainer(tiny_model, tmp_path, **{"training.group_size": 3})
    spy(monkeypatch, rollout, "play", spoil)
    trainer.model.train()
    batch = trainer._generate_and_score_completions([{"prompt": prompt} for prompt in "000111"])
    assert batch["advantages"].tolist() == pytest.approx([0.707, -0.707, 0, 0, 0, 0], abs=1e-3)
    assert batch["tool_mask"].logical_and(batch["completion_mask"]).any(dim=1).tolist() == [1, 1, 0, 0, 0, 1]
