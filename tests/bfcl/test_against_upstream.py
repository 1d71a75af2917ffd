"""Our file system beside upstream's own, on the same random calls."""

import importlib
import json
from collections import Counter
from random import Random

import gymnasium as gym
import pytest

from envtune_gym.core.world import Call
from envtune_gym.domains.filesystem.tools import FileSystem
from envtune_gym.suites.bfcl.data import load_data
from tests.helpers import world_of

MODULE = "bfcl_eval.eval_checker.multi_turn_eval.func_source_code.gorilla_file_system"


@pytest.fixture
def upstream(bfcl_wheel, monkeypatch):
    monkeypatch.syspath_prepend(bfcl_wheel)
    return importlib.import_module(MODULE).GorillaFileSystem


def as_tree(node):
    if hasattr(node, "content"):
        return node.content
    return {name: as_tree(child) for name, child in node.contents.items()}


def random_call(random, here):
    tool = random.choice([*FileSystem.tools.values(), FileSystem.tools["cd"]])
    names = [*list(here)[:4] * 3, "new", "other.txt", "a/b"]
    choices = {
        "folder": [*names, "..", "..", ".", "/", "", "../"],
        "path": [*names, ".", "/", "./", "..", ""],
        "name": ["t", ".txt", ""],
        "pattern": ["e", "Line", ""],
        "content": ["", "b\na", "x y\nz\n"],
        "mode": "lwc",
        "lines": [-1, 0, 1, 20],
        "a": [True, False],
        "human_readable": [True, False],
    }
    used = [name for name in tool.parameter_names if name not in tool.defaults or random.random() < 0.7]
    return Call(tool.name, {name: random.choice(choices.get(name, names)) for name in used})


def meets_an_upstream_fault(call, here):
    """The differences that docs/bfcl.md lists."""
    if call.name in ("mv", "cp"):
        return isinstance(here.get(call.arguments["source"]), dict)
    if call.name == "diff":
        files = [here.get(name) for name in call.arguments.values()]
        return len({len(text.splitlines()) for text in files if isinstance(text, str)}) > 1
    return False


def test_results_and_states_agree(upstream):
    env = gym.make("EnvTune/BFCL-v0", split="all", variant="all")
    random, successes = Random(0), Counter()
    for task_id in env.unwrapped.task_ids:
        env.reset(options={"task_id": task_id})
        world, theirs = world_of(env), upstream()
        (ours,) = world.domains
        state = load_data().entries[task_id]["initial_config"]["GorillaFileSystem"]
        theirs._load_scenario(state, long_context="long_context" in task_id)
        for _ in range(150):
            call = random_call(random, ours._here)
            if meets_an_upstream_fault(call, ours._here):
                continue
            try:
                expected = getattr(theirs, call.name)(**call.arguments)
            except (ValueError, AttributeError) as error:  # its harness turns these into errors
                expected = {"error": str(error)}
            outcome = world.run(call)
            result = json.loads(outcome.text)
            if expected and expected.keys() & {"error", "result"}:  # the wording is our own
                assert result.keys() == expected.keys(), (task_id, call)
            else:
                assert result == expected, (task_id, call)
            assert ours.root == as_tree(theirs.root), (task_id, call)
            successes[call.name] += not outcome.error
    assert all(successes[name] >= 10 for name in FileSystem.tools)
