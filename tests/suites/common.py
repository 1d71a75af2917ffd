import copy

import gymnasium as gym

from envtune_gym import EnvTuneError
from envtune_gym.hints.builtin import builtin_pack
from tests.helpers import call, hint_for, unavailable, world_of


def make(name, task_id=None, **arguments):
    try:
        gym.make(f"EnvTune/{name}-v0", **{key: v for key, v in arguments.items() if key == "store"})
    except EnvTuneError as error:
        unavailable(str(error))
    env = gym.make(f"EnvTune/{name}-v0", **arguments)
    env.reset(seed=0, options={"task_id": task_id})
    return env


def answer(text):
    return f"<think></think><answer>{text}</answer>"


def run(env, name, *values):
    """The entry of a call with these arguments, by position."""
    arguments = dict(zip(world_of(env).tools[name].parameter_names, values, strict=False))
    return env.step(call(name, **arguments))[4]["calls"][0]


def assert_fails(env, code, *calls):
    """The last of the calls fails so, changes nothing, and has a whole hint."""
    for earlier in calls[:-1]:
        assert not run(env, *earlier)["error"]
    before = copy.deepcopy(world_of(env).domains)
    entry = run(env, *calls[-1])
    assert entry["error"] == code
    assert world_of(env).domains == before
    assert hint_for(entry)
    assert "{" not in hint_for(entry)


def assert_cover(domain, codes):
    assert set(codes) == set(builtin_pack(domain))
