"""One training run from start to end: test, train, save, test again."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

from envtune_gym.agents.driver import Oracle, Transcript
from envtune_gym.agents.evaluation import choose_tasks, evaluate, summarize
from envtune_gym.agents.local_model import LocalModelPolicy
from envtune_gym.agents.models import load_model
from envtune_gym.baselines.comparison import DECODINGS, Results, compare
from envtune_gym.baselines.recipe import Recipe
from envtune_gym.baselines.rollout import Rollouts
from envtune_gym.baselines.run_folder import RunFolder
from envtune_gym.baselines.trainer import build_trainer

# Told the phase, how much of it is done, its total, and a few words on how it is going.
Reporter = Callable[[str, int, int, str], None]

_TRL_METRICS = ("reward", "loss", "grad_norm", "kl", "entropy", "frac_reward_zero_std", "learning_rate")


class Run:
    """Loads the recipe's model and creates the run's folder; `train` does the rest."""

    def __init__(self, recipe: Recipe, folder: RunFolder, report: Reporter) -> None:
        self._started = time.monotonic()
        self._recipe = recipe
        self._env = recipe.env.model_dump(exclude_none=True)
        self._folder = folder
        self._report = report
        self._steps_done = 0
        self._batch: list[Transcript] = []
        self._make_test_env = partial(recipe.env.make, recipe.evaluation.split)
        count = recipe.evaluation.tasks
        self._test_ids = choose_tasks(self._make_test_env(), count) if count else []
        rollouts = Rollouts(recipe, self._on_batch)
        model, self._tokenizer = load_model(recipe.model.name, for_training=True)
        self.device = str(model.device)
        folder.create(recipe, self.device)
        self._trainer = build_trainer(recipe, model, self._tokenizer, rollouts, folder.path, self._on_step)

    def train(self) -> dict[str, Any] | None:
        """Return the comparison of before and after, unless the recipe has no test."""
        before = self._test("before")
        self._report("Training", 0, self._recipe.training.steps, "")
        try:
            self._trainer.train()
        finally:
            if self._steps_done:  # an interrupted or failed run keeps what it has learned
                self._folder.save_weights(self._trainer.model, self._tokenizer)
        if not self._test_ids:
            return None
        after = self._test("after")
        oracle = [t for batch in evaluate(self._make_test_env, self._test_ids, Oracle(), 1) for t in batch]
        results = compare(before, after, oracle)
        self._folder.write_json("results", {"seconds": self._seconds(), **results})
        return results

    def _test(self, phase: str) -> Results:
        results: dict[str, list[Transcript]] = {decoding: [] for decoding in DECODINGS}
        if not self._test_ids:
            return results
        recipe, model = self._recipe, self._trainer.model
        assert model is not None
        policy = LocalModelPolicy(
            model.eval(), self._tokenizer, recipe.sampling, recipe.seed, tuple(DECODINGS.values())
        )
        label, total = f"Test {phase}", len(self._test_ids)
        self._report(label, 0, total, "")
        size = recipe.evaluation.batch_size
        with self._trainer.accelerator.autocast():
            for batch in evaluate(self._make_test_env, self._test_ids, policy, size, repeats=len(DECODINGS)):
                for offset, (decoding, temperature) in enumerate(DECODINGS.items()):
                    transcripts = batch[offset :: len(DECODINGS)]
                    results[decoding] += transcripts
                    self._folder.add_transcripts(phase, transcripts, env=self._env, temperature=temperature)
                solved = sum(transcript.success for transcript in results["sampled"])
                self._report(label, len(results["sampled"]), total, f"{solved} solved")
        return results

    def _on_batch(self, transcripts: list[Transcript]) -> None:
        self._batch = transcripts
        self._folder.add_transcripts("train", transcripts, env=self._env, step=self._steps_done + 1)

    def _on_step(self, step: int, logs: dict[str, Any]) -> None:
        self._steps_done = step
        summary = summarize(self._batch)
        summary["success"] = summary["success"]["value"]
        from_trl = {name: logs.get(name) for name in _TRL_METRICS}
        self._folder.add_metrics({"step": step, "seconds": self._seconds(), **summary, **from_trl})
        status = f"success {summary['success']:.0%}, well formed {summary['well_formed']:.0%}"
        self._report("Training", step, self._recipe.training.steps, status)

    def _seconds(self) -> float:
        return round(time.monotonic() - self._started, 1)
