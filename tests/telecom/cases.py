import json
import os
from pathlib import Path

import gymnasium as gym

from envtune_gym.wrappers import ProgressReward
from tests.helpers import task_of, unavailable, world_of

PAPERS_CASE = "[mobile_data_issue]data_saver_mode_on|user_abroad_roaming_enabled_off[PERSONA:Easy]"


def say(text):
    return f"<think></think><answer>{text}</answer>"


def tau2(task_id=PAPERS_CASE, **arguments):
    env = ProgressReward(gym.make("EnvTune/Tau2Telecom-v0", **arguments))
    env.reset(options={"task_id": task_id})
    return env


def generated(count, **arguments):
    """One env, reset to each of the first seeds in turn."""
    env = ProgressReward(gym.make("EnvTune/Telecom-v0", **arguments))
    for seed in range(count):
        env.reset(seed=seed)
        yield env


def case_of(env):
    return task_of(env).dialogue.progress.case


def state_of(env):
    return world_of(env).domains[0]


def recorded():
    path = Path(os.environ.get("ENVTUNE_DATA", ""), "tau2_replays.jsonl")
    if not path.is_file():
        unavailable("The recorded conversations are not at $ENVTUNE_DATA/tau2_replays.jsonl.")
    records = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    return [record for record in records if record["domain"] == "telecom"]
