"""All of `envtune bench`'s figures for one id."""

import secrets
from collections.abc import Callable
from contextlib import closing
from functools import partial
from itertools import count
from time import perf_counter

import gymnasium as gym

from envtune_gym.agents.driver import TextEnv
from envtune_gym.agents.evaluation import choose_tasks
from envtune_gym.agents.settings import EnvSettings
from envtune_gym.bench import workloads
from envtune_gym.wrappers import ActionableFeedback, ProgressReward

# Few enough for every cache of tasks to hold.
TASKS = 64
VECTOR_ENVS = 2
_VECTOR_STEPS = 200


def best_times(seconds: float, *works: Callable[[], object]) -> list[float]:
    """The quickest round of each work. They take turns, so that a machine's slow spell hits them alike."""
    best, end = [float("inf")] * len(works), perf_counter() + seconds * len(works)
    while best[0] == float("inf") or perf_counter() < end:
        for index, work in enumerate(works):
            start = perf_counter()
            work()
            best[index] = min(best[index], perf_counter() - start)
    return best


def measure_env(settings: EnvSettings, split: str | None, seconds: float) -> dict[str, float]:
    """Times are in microseconds, and each is the best that `seconds` of trying gave."""
    bare, wrapped = partial(settings.make, split, reward="success"), partial(settings.make, split, hints=True)
    env = wrapped()
    new_task = _new_task_time(env, seconds)  # first, while no task of a finite suite has been built
    scripts = workloads.record(env, choose_tasks(env, TASKS))
    episodes, steps = len(scripts), workloads.steps_in(scripts)
    live = workloads.in_mid_episode(wrapped, scripts, episodes)
    playback = workloads.Playback(bare(), scripts)
    whole, with_wrappers, without, repeated_task, fork = best_times(
        seconds,
        partial(workloads.replay, env, scripts),
        partial(workloads.replay, ProgressReward(ActionableFeedback(playback)), scripts),
        partial(workloads.replay, playback, scripts),
        partial(workloads.replay, env, dict.fromkeys(scripts, ())),
        partial(workloads.fork_each, live),
    )
    return {
        "steps_per_second": steps / whole,
        "episodes_per_second": episodes / whole,
        "reset_new_task_us": 1e6 * new_task,
        "reset_repeated_task_us": 1e6 * repeated_task / episodes,
        "fork_us": 1e6 * fork / episodes,
        "wrappers_per_step_us": 1e6 * (with_wrappers - without) / steps,
        "live_env_kb": workloads.bytes_per_live_env(wrapped, scripts, episodes) / 1000,
        "sync_vector_steps_per_second": _vector_rate(gym.vector.SyncVectorEnv, wrapped, seconds),
        "async_vector_steps_per_second": _vector_rate(gym.vector.AsyncVectorEnv, wrapped, seconds),
    }


def _new_task_time(env: TextEnv, seconds: float) -> float:
    """A mean, since a task is new only once. A service's first task is left out, as it also loads the spec."""
    suite = env.get_wrapper_attr("task_ids")
    first = 0 if suite else secrets.randbits(40)
    loaded, total, timed = set(), 0.0, 0
    for seed in count(first):
        start = perf_counter()
        task_id = env.reset(seed=seed)[1]["task_id"]
        if (kind := "" if suite else task_id.partition("/")[0]) in loaded:
            total, timed = total + perf_counter() - start, timed + 1
        loaded.add(kind)
        if timed and (total >= seconds or (suite and seed + 1 >= len(suite))):
            break
    return total / timed


def _vector_rate(
    kind: type[gym.vector.SyncVectorEnv | gym.vector.AsyncVectorEnv],
    make: Callable[[], TextEnv],
    seconds: float,
) -> float:
    batches = workloads.vector_actions(make, VECTOR_ENVS, _VECTOR_STEPS)
    with closing(kind([make] * VECTOR_ENVS)) as vector:
        (best,) = best_times(seconds, partial(workloads.replay_vector, vector, batches))
    return VECTOR_ENVS * _VECTOR_STEPS / best
