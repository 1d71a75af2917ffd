"""Plays the model in training on held-out tasks, without hints. The processes share the work."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from envtune_gym.agents.driver import Oracle, Transcript
from envtune_gym.agents.evaluation import evaluate
from envtune_gym.agents.settings import full_id
from envtune_gym.baselines import ranks
from envtune_gym.baselines.mix import held_out_tasks
from envtune_gym.baselines.policy import trainer_policy
from envtune_gym.baselines.recipe import Recipe
from envtune_gym.baselines.rollout import Played
from envtune_gym.errors import warn_once


class HeldOut:
    """The tasks of a validation or a test."""

    def __init__(self, recipe: Recipe, split: str, count: int, *, test: bool = False) -> None:
        self._recipe = recipe
        self._split = split
        self._parts = held_out_tasks(recipe, split, count, test=test)
        trained_on = {full_id(env.id) for env in recipe.envs}
        familiar = any(full_id(env.id) in trained_on for env, _ in self._parts)
        if test and familiar and split != "test" and recipe.validation.every:
            warn_once(
                f"evaluation.split = {split!r} has tasks that this run validates or trains on, so its score "
                "will be too high. Report the 'test' split."
            )

    def __len__(self) -> int:
        return sum(len(task_ids) for _, task_ids in self._parts)

    def play(
        self, trainer: Any, temperatures: Sequence[float], report: Callable[[int], None] = lambda done: None
    ) -> list[Played]:
        """Each task once at each temperature, in that order. `report` is told about how many tasks are done."""
        recipe, repeats = self._recipe, len(temperatures)
        seed = recipe.seed + ranks.rank()
        played: list[Played] = []
        with (
            trainer_policy(trainer, recipe.sampling, seed, temperatures) as policy,
            trainer.accelerator.autocast(),
        ):
            for env, task_ids in self._parts:
                mine, make = task_ids[ranks.rank() :: ranks.count()], partial(env.make, self._split)
                for batch in evaluate(make, mine, policy, recipe.evaluation.batch_size, repeats):
                    played += [(env, transcript) for transcript in batch]
                    report(min(len(self), len(played) // repeats * ranks.count()))
        return ranks.gather(played)

    def oracle(self) -> list[Transcript]:
        plays = (
            evaluate(partial(env.make, self._split), task_ids, Oracle(), 1) for env, task_ids in self._parts
        )
        return [transcript for batches in plays for batch in batches for transcript in batch]
