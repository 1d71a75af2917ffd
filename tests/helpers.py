"""Replies, policies and small hand-built envs that many tests use."""

import json
import os
import re
from pathlib import Path

import gymnasium as gym
import pytest

from envtune_gym.agents.driver import Oracle
from envtune_gym.conformance.contract import finish  # noqa: F401
from envtune_gym.core.call import Call
from envtune_gym.core.task import Task, Turn
from envtune_gym.core.world import World
from envtune_gym.domains.filesystem.tools import FileSystem
from envtune_gym.env import ToolEnv
from envtune_gym.hints.lookup import HintLookup
from envtune_gym.hints.template import facts_of
from envtune_gym.scoring.abstention import Abstains
from envtune_gym.scoring.strict import ACTION_CHECKS

FILE_SYSTEM = "EnvTune/FileSystem-v0"
ANSWER = "<think></think><answer>Done.</answer>"


def is_dialogue(env_id):
    return any(name in env_id for name in ("Telecom", "Tau2", "ACEBench"))


def has_variants(env_id):
    return not is_dialogue(env_id) and not any(name in env_id for name in ("BFCLMemory", "BFCLWeb"))


def oracle_arguments(env_id):
    """The arguments with which the oracle can pass, where the defaults need a chat model."""
    alone = {"user": "none"} if any(name in env_id for name in ("Retail", "Airline", "ACEBench")) else {}
    return alone | ({"judge": approve} if "Retail" in env_id else {})


def approve(messages):
    """A judge that says yes to everything."""
    return "yes"


def variant(env_id, name):
    """The arguments for playing a variant, if the id has any."""
    return {"variant": name} if has_variants(env_id) else oracle_arguments(env_id)


def unavailable(reason):
    """Skip for a user who lacks some data or a model. CI must have them all."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason, allow_module_level=True)


def samples(page):
    """The Python samples of a page, which is named by its path in the repository."""
    text = (Path(__file__).parent.parent / page).read_text(encoding="utf-8")
    return re.findall(r"```python\n(.*?)```", text, re.DOTALL)


def reply(*calls):
    """A reply in the tags protocol, written without the product's help."""
    listed = [{"name": name, "arguments": arguments} for name, arguments in calls]
    return f"<think>Go.</think><tool_call>{json.dumps(listed, ensure_ascii=False)}</tool_call>"


def call(tool, /, **arguments):
    """A reply with one call."""
    return reply((tool, arguments))


class Replies(Oracle):
    """A policy that gives every row these replies, and then ends the episode early."""

    def __init__(self, *replies):
        self.replies = list(replies)

    def reply(self, inputs):
        return dict.fromkeys(inputs, self.replies.pop(0)) if self.replies else {}


class RepliesThenOracle(Replies):
    """Gives these replies first, and then plays on as the oracle."""

    def reply(self, inputs):
        return super().reply(inputs) or Oracle.reply(self, inputs)


def scores(env, *replies):
    """Plays these replies, and returns the scores of the turns that have ended."""
    for text in replies:
        info = env.step(text)[4]
    return info["turn_scores"]


def task_of(env):
    return env.unwrapped._episode.task


def world_of(env):
    return env.unwrapped._episode.world


def hint_for(record):
    """Our hint for an entry of `info["calls"]`."""
    return HintLookup().find(record, frozenset()).fill(facts_of(record))


def small_files():
    root = {
        "a.txt": "one\ntwo\nthree",
        "b.txt": "uno\ndos\ntres!",
        ".hidden": "",
        "docs": {"notes.md": "hi", "old": {}},
        "empty": {},
    }
    return FileSystem("home", root)


def act(*calls, reveals=()):
    """A turn whose reference solution is these `(name, arguments)` calls."""
    docs = tuple(FileSystem.tools[name].doc for name in reveals)
    calls = tuple(Call(name, arguments, prerequisite=name == "cd") for name, arguments in calls)
    return Turn("Do it.", calls, ACTION_CHECKS, docs)


def ask(final_tool):
    """A turn that lacks a value or a tool, so the agent must answer without calling `final_tool`."""
    return Turn("Do something.", (), (Abstains(final_tool),))


class OneTask:
    """A source of tasks that always gives the same one."""

    task_ids = ("only",)

    def __init__(self, task):
        self.task = task

    def task_id(self, number):
        return "only"

    def load(self, task_id):
        return self.task


def env_with(*turns, domain=None, **arguments) -> gym.Env:
    """A reset env on `domain`, or on a small, known tree."""
    turns = turns or (act(("mkdir", {"dir_name": "new"})),)
    domain = domain or small_files()
    withheld = {doc.name for turn in turns for doc in turn.reveals}
    docs = tuple(tool.doc for name, tool in domain.tools.items() if name not in withheld)
    task = Task("only", World((domain,)), docs, turns)
    env = ToolEnv("tests.helpers:OneTask", task=task, **arguments)
    env.reset()
    return env
