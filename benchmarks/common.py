from functools import partial

from envtune_gym.agents.settings import EnvSettings
from envtune_gym.bench.workloads import record


def maker(env_id, split=None, **arguments):
    """Makes envs through `gym.make`, with hints and progress reward."""
    return partial(EnvSettings(id=env_id, **arguments).make, split, hints=True)


make_bfcl = maker("bfcl", "all", variant="all")


def bfcl_scripts():
    env = make_bfcl()
    return record(env, env.unwrapped.task_ids)
