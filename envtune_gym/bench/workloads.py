"""The work that is timed. The oracle's replies are written beforehand, so that only the env's time counts."""

import copy
import gc
import tracemalloc
from collections.abc import Callable, Mapping, Sequence
from typing import Any, SupportsFloat, TypeAlias

import gymnasium as gym

from envtune_gym.agents.driver import TextEnv

# The replies of whole episodes, by task id.
Scripts: TypeAlias = Mapping[str, Sequence[str]]


def record(env: TextEnv, task_ids: Sequence[str]) -> Scripts:
    """Let the oracle play each task."""
    oracle = env.get_wrapper_attr("oracle_action")
    scripts: dict[str, list[str]] = {}
    for task_id in task_ids:
        env.reset(options={"task_id": task_id})
        replies = scripts[task_id] = [oracle()]
        while not any(env.step(replies[-1])[2:4]):
            replies.append(oracle())
    return scripts


def steps_in(scripts: Scripts) -> int:
    return sum(map(len, scripts.values()))


def replay(env: TextEnv, scripts: Scripts) -> float:
    """Reset and play each episode, and return the sum of the rewards."""
    total: Any = 0.0
    for task_id, replies in scripts.items():
        env.reset(options={"task_id": task_id})
        for reply in replies:
            total += env.step(reply)[1]
    return float(total)


class Playback(gym.Env[str, str]):
    """Gives what an env once gave for these scripts, at almost no cost, so that a wrapper's own stands out."""

    def __init__(self, env: TextEnv, scripts: Scripts) -> None:
        self._episodes = {
            task_id: (env.reset(options={"task_id": task_id}), [env.step(reply) for reply in replies])
            for task_id, replies in scripts.items()
        }

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[str, dict[str, Any]]:
        first, steps = self._episodes[options["task_id"]]
        self._steps = iter(steps)
        return first

    def step(self, action: str) -> tuple[str, SupportsFloat, bool, bool, dict[str, Any]]:
        return next(self._steps)


def first_halves(scripts: Scripts) -> Scripts:
    return {task_id: replies[: len(replies) // 2] for task_id, replies in scripts.items()}


def in_mid_episode(make: Callable[[], TextEnv], scripts: Scripts, count: int) -> list[TextEnv]:
    """That many new envs, each halfway through one of the episodes."""
    halves = list(first_halves(scripts).items())
    envs = [make() for _ in range(count)]
    for index, env in enumerate(envs):
        replay(env, dict([halves[index % len(halves)]]))
    return envs


def fork_each(envs: Sequence[TextEnv]) -> None:
    for env in envs:
        copy.deepcopy(env)


def bytes_per_live_env(make: Callable[[], TextEnv], scripts: Scripts, count: int) -> float:
    """What Python allocates for an env in mid-episode, beyond the tasks and data that envs share."""
    replay(make(), scripts)
    gc.collect()
    tracemalloc.start()
    try:
        envs = in_mid_episode(make, scripts, count)
        gc.collect()
        return tracemalloc.get_traced_memory()[0] / len(envs)
    finally:
        tracemalloc.stop()


def vector_actions(make: Callable[[], TextEnv], envs: int, steps: int) -> list[tuple[str, ...]]:
    """The oracle's batches for a vector env that is reset with seed 0, and resets its envs by itself."""
    columns = []
    for seed in range(envs):
        env = make()
        replies: list[str] = []
        env.reset(seed=seed)
        while len(replies) < steps:
            replies.append(env.get_wrapper_attr("oracle_action")())
            if any(env.step(replies[-1])[2:4]):
                env.reset()
                replies.append("")  # the step that resets ignores its action
        columns.append(replies[:steps])
    return list(zip(*columns, strict=True))


def replay_vector(vector: gym.vector.VectorEnv[Any, Any, Any], batches: Sequence[tuple[str, ...]]) -> float:
    vector.reset(seed=0)
    return float(sum(vector.step(batch)[1].sum() for batch in batches))
