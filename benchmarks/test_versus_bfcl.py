"""Beside `bfcl-eval`, which executes the same calls step by step and then checks them."""

import sys
from itertools import count

import pytest
from msgspec import json

from benchmarks.common import bfcl_scripts, make_bfcl, maker
from envtune_gym.bench.workloads import replay, steps_in
from envtune_gym.core.text import from_json, to_json
from envtune_gym.core.tool import ToolError
from envtune_gym.registry import ENTRIES
from envtune_gym.suites.bfcl.data import load_data
from envtune_gym.suites.bfcl.source import BFCLTasks
from tests.suites.bfcl.differential.upstream import Upstream

missed = pytest.mark.xfail(reason="docs/results.md has the figure and the cause", raises=AssertionError)
each_protocol = pytest.mark.parametrize("protocol", ["tags", "messages"])


@pytest.fixture(scope="module")
def upstream(bfcl_wheel):
    return Upstream(bfcl_wheel)


@pytest.fixture(scope="module")
def scripts(bfcl_wheel):
    return bfcl_scripts()


def their_pass(upstream, task_ids):
    entries = [load_data().entries[task_id] for task_id in task_ids]
    return lambda: upstream.replay(entries)


def forget_tasks():
    """Empty every cache of ours, but that of the data."""
    for name, module in list(sys.modules.items()):
        for cached in vars(module).values() if name.startswith("envtune_gym") else ():
            if hasattr(cached, "cache_clear") and cached is not load_data:
                cached.cache_clear()


@each_protocol
def test_both_sides_do_the_whole_work(upstream, scripts, protocol):
    upstream.forget()
    assert their_pass(upstream, scripts)() == 800
    # Strict scoring fails one turn, which calls a withheld tool.
    assert replay(make_bfcl(protocol), bfcl_scripts(protocol)) > 799


@missed
@each_protocol
def test_second_pass(versus, target, figure, upstream, protocol):
    env, scripts = make_bfcl(protocol), bfcl_scripts(protocol)
    replay(env, scripts)
    ours, theirs = versus(lambda: replay(env, scripts), their_pass(upstream, scripts), 7, upstream.forget)
    figure(f"BFCL replay, {protocol}, steps/s: ours", round(steps_in(scripts) / ours))
    figure(f"BFCL replay, {protocol}, steps/s: bfcl-eval", round(steps_in(scripts) / theirs))
    target(f"BFCL replay, {protocol}, second pass: times as fast as bfcl-eval", theirs / ours, at_least=15)


def test_a_loop_with_no_env_around_it(versus, figure, upstream, scripts):
    """The work that no env with this `info` can avoid. No wrappers, messages, limits or result checks."""
    tasks = [(BFCLTasks().load(task_id), replies) for task_id, replies in scripts.items()]

    def loop():
        for task, replies in tasks:
            world, expected = task.world.copy(), iter(task.expected)
            task.toolbox.openai_schemas()
            for reply in replies:
                if not (calls := reply.partition("<tool_call>")[2]):
                    assert world == next(expected).world
                    continue
                for call in json.decode(calls[: -len("</tool_call>")]):
                    name, arguments = call["name"], call["arguments"]
                    domain = world.domains[name not in world.domains[0].tools]
                    try:
                        from_json(to_json(getattr(domain, name)(**domain.tools[name].bind(arguments))))
                    except ToolError:  # a few reference calls fail
                        continue

    ours, theirs = versus(loop, their_pass(upstream, scripts), 5, upstream.forget)
    figure("The same work in a bare loop: times as fast as bfcl-eval", round(theirs / ours, 1))


@pytest.mark.xfail(reason="At the target, and often just under it.", raises=AssertionError, strict=False)
def test_first_pass(versus, target, upstream, scripts):
    def prepare():
        upstream.forget()
        forget_tasks()

    ours, theirs = versus(lambda: replay(make_bfcl(), scripts), their_pass(upstream, scripts), 7, prepare)
    target("BFCL replay, first pass: times as fast as bfcl-eval", theirs / ours, at_least=3)


@missed
@pytest.mark.parametrize(
    "name", [entry.name for entry in ENTRIES if entry.generated and entry.name != "WebSearch"]
)
def test_reset_to_a_new_task(versus, target, upstream, scripts, name):
    env, seeds, episodes = maker(name, level=2)(), count(10**9), list(scripts)[::5]

    def resets():
        for _ in episodes:
            env.reset(seed=next(seeds))

    ours, theirs = versus(resets, their_pass(upstream, episodes), 5, upstream.forget)
    target(f"New level-2 task / one bfcl-eval episode, {name}", ours / theirs, at_most=0.25)
