"""What the tests of perturbations share. They play in the `messages` protocol unless they say otherwise."""

import json
from pathlib import Path

import gymnasium as gym

from envtune_gym.core.perturbation_ids import PERTURBATIONS
from envtune_gym.env import episode_of
from envtune_gym.registry import BUILTIN_DOMAINS

ALL = list(PERTURBATIONS)
TOOL_IDS = [*(entry.name for entry in BUILTIN_DOMAINS.values()), "Mixed", "Services"]
EXAMPLES = Path(__file__).parents[2] / "examples"


def make(name, *perturb, **arguments):
    arguments = {"protocol": "messages", "scoring": "complete"} | arguments
    return gym.make(name if ":" in name else f"EnvTune/{name}-v0", perturb=list(perturb), **arguments)


def calls(*pairs):
    """An action with these calls, each a `Call` or a name and its arguments."""
    pairs = [pair if isinstance(pair, tuple) else (pair.name, pair.arguments) for pair in pairs]
    return {"tool_calls": [{"function": {"name": n, "arguments": json.dumps(a)}} for n, a in pairs]}


def say(text):
    return {"content": text}


def oracle_step(env):
    return env.step(env.unwrapped.oracle_action())[4]


def finish(env):
    """Play on as the oracle, and return each step's `info`."""
    episode, infos = episode_of(env), []
    while not episode.over:
        infos.append(oracle_step(env))
    return infos


def play_until(env, stop):
    """Play as the oracle until `stop(info)`, and return that `info`; None if the episode ends first."""
    episode = episode_of(env)
    while not episode.over:
        if stop(info := oracle_step(env)):
            return info
    return None


def finish_calls(env):
    """Make the oracle's calls of this turn, and return the answer that it would give."""
    while "tool_calls" in (action := env.unwrapped.oracle_action()):
        env.step(action)
    return action["content"]


def failures(env, turn):
    return [verdict["code"] for verdict in env.unwrapped.verdicts[turn] if not verdict["passed"]]


def errors(info):
    return [call["error"] for call in info["calls"]]


def tasks(env, count, suits=lambda task: True):
    """Reset the env to each of the first `count` tasks that suit, and yield it."""
    for seed in range(40 * count):
        env.reset(seed=seed)
        if suits(task := episode_of(env).task):
            yield task
            if not (count := count - 1):
                return
    raise AssertionError("Too few tasks suit.")
