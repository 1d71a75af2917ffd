from functools import partial

from envtune_gym.agents.settings import EnvSettings
from envtune_gym.bench.workloads import record


def maker(env_id, split=None, **arguments):
    """Makes envs through `gym.make`, with hints and progress reward."""
    return partial(EnvSettings(id=env_id, **arguments).make, split, hints=True)


def make_bfcl(protocol="tags"):
    return maker("bfcl", "all", variant="all", protocol=protocol)()


def bfcl_scripts(protocol="tags"):
    env = make_bfcl(protocol)
    return record(env, env.unwrapped.task_ids)
