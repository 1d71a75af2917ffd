"""Chooses a run's tasks from its envs."""

from collections import defaultdict
from collections.abc import Sequence
from random import Random
from statistics import pvariance

from envtune_gym.agents.driver import TextEnv
from envtune_gym.agents.evaluation import choose_tasks
from envtune_gym.agents.settings import EnvSettings
from envtune_gym.baselines.recipe import Recipe

# The largest variance of a reward from 0 to 1. Every env starts with it, so that each is tried early.
_MAX_VARIANCE = 0.25
# Keeps a share of the draws for envs that are too hard now, and may not stay so.
_VARIANCE_FLOOR = 0.01
_SMOOTHING = 0.2


def held_out_tasks(
    recipe: Recipe, split: str, count: int, *, test: bool = False
) -> list[tuple[EnvSettings, list[str]]]:
    """The first `count` tasks of a split, in equal parts from each env of the validation or the `test`."""
    envs = recipe.test_envs if test else recipe.held_out_envs
    counts = [len(range(index, count, len(envs))) for index in range(len(envs))]
    return [(env, choose_tasks(env.make(split), n)) for env, n in zip(envs, counts, strict=True) if n]


class TaskMix:
    """Maps the number of a task in the run to one of the recipe's envs and an id, alike in every process.

    Attributes:
        variances: For each env, a moving average of the variance of its groups' rewards.
    """

    def __init__(self, recipe: Recipe, variances: Sequence[float] = ()) -> None:
        self._recipe = recipe
        self.settings = recipe.envs
        self._weights = [entry.weight for entry in recipe.mix] or [1.0]
        self._envs: dict[tuple[int, int, bool, bool], TextEnv] = {}
        self._suites = [self._suite(source) for source in range(len(self.settings))]
        self.variances = list(variances) or [_MAX_VARIANCE] * len(self.settings)

    def _suite(self, source: int) -> list[str] | None:
        """A benchmark's validation tasks are among its training tasks, so a run that validates skips them."""
        suite: list[str] | None = self.env(source, 0).get_wrapper_attr("task_ids")
        if suite is None or not self._recipe.validation.every:
            return suite
        held_out = set(self.settings[source].unaided.make("validation").get_wrapper_attr("task_ids"))
        return [task_id for task_id in suite if task_id not in held_out] or suite

    def env(self, source: int, row: int, guided: bool = False, hints: bool = True) -> TextEnv:
        """The env for a row of a batch. A guided one names each request's prerequisites."""
        key, training = (source, row, guided, hints), self._recipe.training
        if key not in self._envs:
            settings = self.settings[source].model_copy(update={"name_prerequisites": True} if guided else {})
            self._envs[key] = settings.make("train", hints=hints and training.hints, reward=training.reward)
        return self._envs[key]

    @property
    def shares(self) -> list[float]:
        weights = self._weights
        if self._recipe.training.task_choice == "edge":
            weights = [
                w * (variance + _VARIANCE_FLOOR) for w, variance in zip(weights, self.variances, strict=True)
            ]
        return [weight / sum(weights) for weight in weights]

    def source(self, number: int) -> int:
        """The index of the env that this task is drawn from."""
        return Random(f"{self._recipe.seed}/env/{number}").choices(range(len(self.settings)), self.shares)[0]

    def task_id(self, source: int, number: int) -> str:
        """A run goes through a finite suite in shuffled epochs, and otherwise draws new tasks."""
        suite, seed = self._suites[source], self._recipe.seed
        if suite is None:
            return str(self.env(source, 0).reset(seed=seed * 2**32 + number)[1]["task_id"])
        epoch, index = divmod(number, len(suite))
        return str(Random(f"{seed}/{epoch}").sample(suite, len(suite))[index])

    def record_rewards(self, episodes: Sequence[tuple[int, int, float]]) -> None:
        """Update `variances` from a batch: each episode's task number, env index and reward."""
        groups = defaultdict(list)
        for number, source, reward in episodes:
            groups[number, source].append(reward)
        for (_, source), rewards in groups.items():
            self.variances[source] += _SMOOTHING * (pvariance(rewards) - self.variances[source])
