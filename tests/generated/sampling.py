"""Generated tasks, cached so that tests share them. A test must not change one."""

from functools import cache

import gymnasium as gym

from envtune_gym.env import episode_of


def sample(name, count, **arguments):
    """The tasks of the first `count` seeds of `EnvTune/{name}-v0`, made with these arguments."""
    env, tasks = _env_and_tasks(name, **dict(sorted(arguments.items())))
    while len(tasks) < count:
        env.reset(seed=len(tasks))
        tasks.append(episode_of(env).task)
    return tasks[:count]


@cache
def _env_and_tasks(name, **arguments):
    return gym.make(f"EnvTune/{name}-v0", **arguments), []
