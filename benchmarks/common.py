from functools import partial

import gymnasium as gym

from envtune_gym.agents.settings import EnvSettings
from envtune_gym.bench.workloads import record
from envtune_gym.wrappers import ActionableFeedback, ProgressReward
from tests.helpers import oracle_arguments


def maker(env_id, split=None, **arguments):
    """Makes envs through `gym.make`, with hints and progress reward."""
    if no_models := oracle_arguments(env_id):  # a user's model and a judge are not ours to time
        return lambda: ProgressReward(ActionableFeedback(gym.make(env_id, **no_models, **arguments)))
    return partial(EnvSettings(id=env_id, **arguments).make, split, hints=True)


def make_bfcl(protocol="tags"):
    return maker("bfcl", "all", variant="all", protocol=protocol)()


def bfcl_scripts(protocol="tags"):
    env = make_bfcl(protocol)
    return record(env, env.unwrapped.task_ids)
