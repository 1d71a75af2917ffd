"""The public adapter, in a script of one's own around TRL's stock trainer."""

import json
import runpy
from functools import partial
from itertools import groupby
from pathlib import Path

import pytest

from tests.tiny_models import need_train_extra

need_train_extra()

import torch
from datasets import concatenate_datasets
from trl import GRPOConfig, GRPOTrainer

from envtune_gym import UsageError
from envtune_gym.agents.token_policy import TokenPolicy
from envtune_gym.integrations.trl import env_reward, rollout, task_dataset
from envtune_gym.models.sampler import Sampler
from envtune_gym.models.token_source import Sample
from tests.cli import envtune
from tests.helpers import samples
from tests.training.test_vllm import use_stand_in

pytestmark = pytest.mark.filterwarnings("ignore:.*rollout_func.*")
SMALL = {"level": 0, "tool_docs": "compact", "max_steps_per_turn": 2}


def make_trainer(model, folder, dataset=None, rewards=env_reward, rollouts=rollout, **settings):
    config = {
        "max_steps": 1,
        "per_device_train_batch_size": 4,
        "num_generations": 2,
        "max_completion_length": 8,
        "logging_steps": 1,
        "use_cpu": True,
        "bf16": False,
        "report_to": "none",
        "shuffle_dataset": False,
    }
    return GRPOTrainer(
        model=model,
        args=GRPOConfig(str(folder), **config | settings),
        train_dataset=dataset or task_dataset("filesystem", 2, **SMALL),
        reward_funcs=rewards,
        rollout_func=rollouts,
    )


def first_batch(trainer):
    trainer.model.train()
    return trainer._generate_and_score_completions(next(iter(trainer.get_train_dataloader())))


def test_it_trains_on_a_mix_beside_a_reward_of_ones_own(tiny_model, tmp_path):
    seen = []

    def own(env_messages, **_):
        seen.extend(env_messages)
        return [float(row % 2) for row in range(len(env_messages))]

    mix = [task_dataset("filesystem", 1, **SMALL), task_dataset("EnvTune/Math-v0", 1, hints=False, **SMALL)]
    trainer = make_trainer(tiny_model, tmp_path, concatenate_datasets(mix), [env_reward, own])
    before = trainer.model.lm_head.weight.clone()
    trainer.train()
    assert not torch.equal(before, trainer.model.lm_head.weight)
    assert ["file" in messages[0]["content"] for messages in seen] == [True, True, False, False]
    assert ["Hint:" in json.dumps(messages) for messages in seen] == [True, True, False, False]
    assert seen[0][:2] == seen[1][:2]
    assert seen[0] != seen[1]
    logged = trainer.state.log_history[0]
    assert [logged[f"env/{name}"] for name in ("success", "progress", "cut", "user_failed")] == [0, 0, 0, 0]


def test_the_manuals_script(tool_model, tmp_path, monkeypatch):
    code, _ = samples("docs/how-to/trainers.md")
    for large, small in [
        ("Qwen/Qwen2.5-1.5B-Instruct", tool_model),
        ("max_steps=100, max_completion_length=512", "max_steps=1, max_completion_length=2, use_cpu=True"),
        ("level=1", 'level=0, max_steps_per_turn=1, tool_docs="compact"'),
    ]:
        assert large in code
        code = code.replace(large, small)
    monkeypatch.chdir(tmp_path)
    Path("script.py").write_text(code, encoding="utf-8")
    runpy.run_path("script.py", run_name="__main__")
    assert (tmp_path / "runs/mine/checkpoint-1/model.safetensors").is_file()


@pytest.mark.parametrize("vllm", [False, True], ids=["own sampler", "vLLM"])
def test_the_loss_sees_the_sampled_tokens_in_their_context(tiny_model, tmp_path, monkeypatch, caplog, vllm):
    outputs = []
    use_stand_in(monkeypatch)
    engine = {"use_vllm": True, "vllm_mode": "colocate", "vllm_max_model_length": 4096} if vllm else {}

    def noting(prompts, trainer):
        outputs.append(rollout(prompts, trainer, batch_size=3))
        return outputs[-1]

    trainer = make_trainer(tiny_model, tmp_path, rollouts=noting, temperature=0.7, **engine)
    batch = first_batch(trainer)
    assert ("token_truncate" in caplog.text) == vllm
    ids, mask = (torch.cat([batch[f"prompt_{x}"], batch[f"completion_{x}"]], 1) for x in ("ids", "mask"))
    scores = trainer._get_per_token_logps_and_entropies(trainer.model, ids, mask, batch["tool_mask"].shape[1])[
        0
    ]
    in_loss = (batch["tool_mask"] * batch["completion_mask"]).bool()
    assert max(map(sum, outputs[0]["env_mask"])) == 16  # a reply may end early, but not all do
    for row, (sampled, logprobs) in enumerate(zip(outputs[0]["env_mask"], outputs[0]["logprobs"], strict=True)):
        assert [flag for flag, _ in groupby(sampled)] == [1, 0, 1]  # two replies, with the env's words between
        own = [logprob for logprob, flag in zip(logprobs, sampled, strict=True) if flag]
        assert scores[row][in_loss[row]].tolist() == pytest.approx(own, abs=2e-3)


@pytest.mark.parametrize(
    ("reward", "paid", "streamed", "protocol"),
    [
        ("progress", 1.0, False, "tags"),
        ("success", 1.0, True, "tags"),
        ("format", 2.0, False, "tags"),
        ("progress", 1.0, False, "messages"),
    ],
)
def test_the_envs_pay_reaches_the_right_row(
    tool_model, tmp_path, monkeypatch, reward, paid, streamed, protocol
):
    """The oracle plays each group's second episode. TRL writes the pay into rows, which must not be shared."""
    start, sample, policies = TokenPolicy.start, Sampler.sample_some, []

    def note_envs(policy, envs):
        policies.append((policy, envs))
        start(policy, envs)

    def half_right(sampler, feed, budgets):
        (policy, envs), samples = policies[-1], sample(sampler, feed, budgets)
        for row in {1, 3} & set(samples):
            tokens = policy.chat.reply(envs[row].unwrapped.oracle_action())
            samples[row] = Sample(tokens, [0.0] * len(tokens))
        return samples

    monkeypatch.setattr(TokenPolicy, "start", note_envs)
    monkeypatch.setattr(Sampler, "sample_some", half_right)
    dataset = task_dataset("filesystem", 2, reward=reward, protocol=protocol, **SMALL)
    trainer = make_trainer(tool_model, tmp_path, dataset.to_iterable_dataset() if streamed else dataset)
    assert first_batch(trainer)["advantages"].sign().tolist() == [-1, 1, -1, 1]
    assert list(trainer._logs["rewards"]["env_reward"]) == [0, paid, 0, paid]
    assert trainer._metrics["train"]["env/success"] == [0.5]


def test_a_seed_repeats_a_rollout_and_the_next_one_differs(tiny_model, tmp_path):
    runs = []
    for _ in range(2):
        trainer = make_trainer(tiny_model, tmp_path, seed=3)
        runs.append([first_batch(trainer)["completion_ids"].tolist() for _ in range(2)])
    assert runs[0] == runs[1]
    assert runs[0][0] != runs[0][1]


def test_an_episode_that_outgrows_the_context_is_cut(tiny_model, tmp_path):
    trainer = make_trainer(tiny_model, tmp_path, task_dataset("filesystem", 1, **SMALL))
    prompts = [trainer.train_dataset[0]["prompt"]]
    size = len(rollout(prompts, trainer)["prompt_ids"][0])
    torch.manual_seed(1)  # with which the random model does not stop by itself within five tokens
    output = rollout(prompts, trainer, max_context=size + 5)
    assert (output["env_cut"], output["env_mask"], output["env_reward"]) == ([True], [[1] * 5], [0.0])
    with pytest.raises(UsageError, match="Raise max_context"):
        rollout(prompts, trainer, max_context=size)
    shown = rollout(prompts, trainer, example={"request": "Ping.", "reply": "Pong."})
    assert "Pong." in trainer.processing_class.decode(shown["prompt_ids"][0])


def test_datasets(bfcl_wheel, tmp_path, monkeypatch):
    assert len(task_dataset("bfcl", variant="base")) == 100
    train, test = (task_dataset("math", 20, split=split)["prompt"] for split in ("train", "test"))
    assert len({json.loads(row)["task_id"] for row in [*train, *test]}) == 40
    envtune("export", "math", "--tasks", 3, "--output", tmp_path / "tasks.jsonl")
    monkeypatch.chdir(tmp_path)
    rows = task_dataset("math", task_file="tasks.jsonl")["prompt"]
    assert [json.loads(row)["env"]["task_file"] for row in rows] == [str(tmp_path / "tasks.jsonl")] * 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"env_id": "nothing-v0"}, "There is no env"),
        ({"tasks": 0}, "tasks=0"),
        ({"levels": 1}, "levels: .* The keys are: .*level"),
        ({"level": 9}, "level=9"),
        ({"reward": "binary"}, "'progress', 'format', 'success'"),
        ({"hints": "no"}, "hints='no'"),
        ({"env_id": "BFCLMemory", "split": "test"}, "evaluation only"),
    ],
)
def test_a_wrong_dataset(bfcl_wheel, arguments, message):
    with pytest.raises(UsageError, match=message):
        task_dataset(**{"env_id": "math", "tasks": 1} | arguments)


def test_a_wrong_setup(tiny_model, tmp_path):
    trainer = make_trainer(tiny_model, tmp_path)
    prompts = [trainer.train_dataset[0]["prompt"]]
    for prompt in ("What is 2 + 2?", [{"role": "user", "content": "Hi"}]):
        with pytest.raises(UsageError, match="task_dataset"):
            rollout([prompt], trainer)
    for wrong, message in [({"batch_size": 0}, "batch_size"), ({"example": {"reply": "A"}}, "example.request")]:
        with pytest.raises(UsageError, match=message):
            rollout(prompts, trainer, **wrong)
    trainer.use_vllm, trainer.args.vllm_mode = True, "server"
    with pytest.raises(UsageError, match="colocate"):
        rollout(prompts, trainer)
    with pytest.raises(UsageError, match="top_p"):
        first_batch(make_trainer(tiny_model, tmp_path, rollouts=partial(rollout, batch_size=2), top_p=0.9))
    with pytest.raises(UsageError, match="rollout_func=rollout"):
        first_batch(make_trainer(tiny_model, tmp_path, rollouts=None))
