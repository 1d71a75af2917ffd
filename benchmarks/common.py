from functools import partial

from envtune_gym.agents.settings import EnvSettings
from envtune_gym.bench.workloads import record
from tests.helpers import oracle_arguments


def maker(env_id, split=None, **arguments):
    """Makes envs through `gym.make`, with hints and progress reward."""
    if "user" in oracle_arguments(env_id):  # neither a user's model nor a judge is ours to time
        arguments = {"user": "none"} | arguments
    return partial(EnvSettings(id=env_id, **arguments).make, split, hints=True)


def make_bfcl(protocol="tags"):
    return maker("bfcl", "all", variant="all", protocol=protocol)()


def bfcl_scripts(protocol="tags"):
    env = make_bfcl(protocol)
    return record(env, env.unwrapped.task_ids)
