"""One GRPO step of the `granite` recipe, beside the same step with `generate` and TRL's own passes."""

from time import perf_counter
from typing import NamedTuple

from tests.tiny_models import need_train_extra

need_train_extra()

import torch
from transformers import TrainerCallback

from envtune_gym.baselines.recipe_files import load_recipe
from envtune_gym.baselines.rollout import Rollouts
from envtune_gym.baselines.trainer import build_trainer
from envtune_gym.models.loading import load_model
from envtune_gym.models.token_source import Sample


class PlainSampler:
    """As in TRL's own tool loop, each round is a padded batch of whole episodes through `generate`."""

    def __init__(self, model, temperatures, stop, generator):
        self.model, self.stop, self.temperature = model, list(stop), temperatures[0]
        self.episodes = [[] for _ in temperatures]

    def sample(self, feed, budgets):
        for row, news in feed.items():
            self.episodes[row] += news
        prompts = [self.episodes[row] for row in feed]
        width, pad = max(map(len, prompts)), self.stop[0]
        rows = [
            ([pad] * (width - len(own)) + own, [0] * (width - len(own)) + [1] * len(own)) for own in prompts
        ]
        tokens, mask = (torch.tensor(part, device=self.model.device) for part in zip(*rows, strict=True))
        options = {
            "do_sample": True,
            "temperature": self.temperature,
            "top_k": 0,
            "top_p": 1.0,
            "use_cache": True,
        }
        written = self.model.generate(
            input_ids=tokens,
            attention_mask=mask,
            max_new_tokens=max(budgets.values()),
            eos_token_id=self.stop,
            pad_token_id=pad,
            **options,
        )
        samples = {}
        for row, reply in zip(feed, written[:, width:].tolist(), strict=True):
            end = next((index + 1 for index, token in enumerate(reply) if token in self.stop), len(reply))
            samples[row] = Sample(reply[:end], [0.0] * end)  # TRL reads these only with vLLM
            self.episodes[row] += reply[:end]
        return samples


class Step(NamedTuple):
    seconds: float
    rollout_seconds: float
    rollout: dict
    gradient: torch.Tensor


def take_step(folder, rollout=None, **overrides):
    # With this help the untrained model's episodes have several steps. Two tasks keep stock TRL to minutes.
    stage = {"name": "named", "name_prerequisites": True, "max_calls": 2, "max_steps_per_turn": 3}
    settings = {
        "stages": [stage],
        "training.steps": 1,
        "training.micro_batch": 6,
        "training.tasks_per_step": 2,
        "model.bf16": False,
        **overrides,
    }
    recipe = load_recipe("granite", settings).of_stage(0)
    play, seen = Rollouts(recipe, lambda batch: None), {}

    def rollouts(prompts, trainer):
        start = perf_counter()
        seen["rollout"] = rollout or play(prompts, trainer)
        seen["rollout_seconds"] = perf_counter() - start
        # Episodes whose group scored alike have no gradient, and our pass would save time by leaving them out.
        return seen["rollout"] | {"env_reward": [float(row % 3 == 0) for row in range(len(prompts))]}

    class Watch(TrainerCallback):
        def on_step_begin(self, *args, **kwargs):
            seen["seconds"] = -perf_counter()

        def on_pre_optimizer_step(self, *args, **kwargs):
            seen["gradient"] = torch.cat([weights.grad.flatten() for weights in trained])

        def on_step_end(self, *args, **kwargs):
            seen["seconds"] += perf_counter()

    model, tokenizer = load_model(recipe.model.name, for_training=True)
    trainer = build_trainer(recipe, model, tokenizer, rollouts, folder)
    trained = [weights for weights in trainer.model.parameters() if weights.requires_grad]
    torch.manual_seed(0)
    with torch.no_grad():
        for weights in trained:  # a new adapter is half zeros, which would hide half of the gradient
            weights.normal_(0, 0.01)
    trainer.add_callback(Watch())
    trainer.train()
    return Step(**seen)


def test_a_step_against_stock_trl(benchmark, target, figure, tmp_path, monkeypatch):
    monkeypatch.setattr("envtune_gym.baselines.trainer.has_bf16_gpu", lambda: False)
    with monkeypatch.context() as patch:
        patch.setattr("envtune_gym.agents.local_model.Sampler", PlainSampler)
        # Each padded row takes a GB.
        stock = take_step(tmp_path, **{"training.shared_prompts": False, "training.micro_batch": 2})
    ours = benchmark.pedantic(take_step, (tmp_path,), rounds=1)
    for name, step in (("ours", ours), ("stock", stock)):
        figure(f"GRPO step, seconds: {name}", round(step.seconds, 1))
        figure(f"  of which the rollout: {name}", round(step.rollout_seconds, 1))
    target("GRPO step: times as fast as stock", stock.seconds / ours.seconds, at_least=4)

    assert stock.gradient.any()
    difference = (take_step(tmp_path, stock.rollout).gradient - stock.gradient).norm() / stock.gradient.norm()
    target("Gradients on the same episodes: relative difference", float(difference), at_most=1e-3)
