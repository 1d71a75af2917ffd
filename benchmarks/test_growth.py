"""Memory, how time grows with size, and the time to import."""

import gc
import json
import subprocess
import sys
from statistics import median
from time import perf_counter

import pytest

from benchmarks.common import bfcl_scripts, make_bfcl, maker
from envtune_gym.bench.workloads import bytes_per_live_env
from envtune_gym.domains.filesystem.tools import FileSystem
from envtune_gym.registry import ENTRIES
from tests.helpers import ANSWER, act, call, env_with, reply

# Exactly linear growth gives 10 at most. The rest is for the timer's noise and the processor's caches.
LINEAR = 12


def test_ten_thousand_live_envs(target, bfcl_wheel):
    size = bytes_per_live_env(make_bfcl, bfcl_scripts(), 10_000)
    target("Each of 10,000 BFCL envs in mid-episode, kB", size / 1000, at_most=50)


def test_memory_stays_flat_over_200_000_episodes(target):
    envs = [maker(entry.id, level=1)() for entry in ENTRIES if entry.generated]
    blocks = {}
    for seed in range(1, 200_001):
        env = envs[seed % len(envs)]
        env.reset(seed=seed)
        env.step(call(f"tool_{seed}"))  # text that never repeats, in case something is kept by it
        while not env.step(env.unwrapped.oracle_action())[2]:
            pass
        if seed in (20_000, 200_000):
            gc.collect()
            blocks[seed] = sys.getallocatedblocks()
    # A leak of one object an episode would add 180,000 blocks, which is a fifth or more.
    target(
        "Allocated blocks after 200,000 episodes / after 20,000", blocks[200_000] / blocks[20_000], at_most=1.05
    )


@pytest.mark.parametrize(
    ("name", "action"),
    [("filesystem", call("ls")), ("telecom", call("get_details_by_id", id="C1"))],
    ids=["FileSystem", "Telecom"],
)
def test_a_late_step_against_an_early_one(target, name, action):
    env, early, late = maker(name, max_steps_per_turn=2000)(), [], []
    for seed in range(9):
        env.reset(seed=seed)
        times = []
        for _ in range(1000):
            start = perf_counter()
            env.step(action)
            times.append(perf_counter() - start)
        early.append(median(times[:50]))
        late.append(median(times[-50:]))
    target(f"Step 1,000 / step 25, {name}", median(map(float.__truediv__, late, early)), at_most=1.2)


def test_a_world_ten_times_the_size(versus, target):
    def episode(folders):
        root = {f"d{n}": {f"f{k}.txt": f"line {n} {k}\n" * 9 for k in range(4)} for n in range(folders)}
        env = env_with(act(("mkdir", {"dir_name": "new"})), domain=FileSystem("home", root))
        actions = (call("find", name="f1"), call("du"), call("mkdir", dir_name="new"), ANSWER)
        return lambda: [(env.reset(), *map(env.step, actions)) for _ in range(20)]

    large, usual = versus(episode(50), episode(5), rounds=30)
    target("An episode in a world 10 times the size / the usual", large / usual, at_most=LINEAR)


REPLIES = {
    "a long thought": lambda n: f"<think>{'Let me see. ' * 200 * n}</think><tool_call>[]</tool_call>",
    "a long argument": lambda n: call("echo", content='a "quoted" <tag> ' * 200 * n),
    "many calls": lambda n: reply(*[("ls", {})] * 6 * n),
    "nested values": lambda n: call("ls", a=[[[1.5]]] * 200 * n),
    "open tags": lambda n: "<think></think>" + '<tool_call>"' * 200 * n,
}


@pytest.mark.parametrize("protocol", ["tags", "native"])
@pytest.mark.parametrize("kind", REPLIES)
def test_a_reply_ten_times_the_size(versus, target, kind, protocol):
    env = env_with(protocol=protocol)

    def step(action):
        return lambda: [(env.reset(), env.step(action)) for _ in range(5)]

    large, usual = versus(step(REPLIES[kind](10)), step(REPLIES[kind](1)), rounds=30)
    target(f"A reply 10 times the size / the usual, {kind}, {protocol}", large / usual, at_most=LINEAR)


@pytest.mark.parametrize(("kind", "line", "most_run"), [("unlike", "b\n", 1), ("equal", "a\n", 13)])
def test_64_diffs_of_two_160_kb_files(versus, target, figure, kind, line, most_run):
    env, diff = env_with(max_steps_per_turn=1000), ("diff", {"file_name1": "a.txt", "file_name2": "b.txt"})
    env.step(call("echo", content="a\n" * 80_000, file_name="a.txt"))
    env.step(call("echo", content=line * 80_000, file_name="b.txt"))
    many, one = versus(lambda: env.step(reply(*[diff] * 64)), lambda: env.step(reply(diff)), rounds=10)
    size = len(json.dumps(env.step(reply(*[diff] * 64))[4]))
    figure(f"A step of 64 diffs of {kind} files, ms", round(1000 * many, 1))
    target(f"A step of 64 diffs of {kind} files, MB of info", size / 1e6, at_most=2)
    target(f"A step of 64 diffs of {kind} files / of one", many / one, at_most=1.5 * most_run)


def test_import_time(target):
    script = """
from time import perf_counter
start = perf_counter()
import gymnasium, pydantic
middle = perf_counter()
import envtune_gym
print((perf_counter() - middle) / (middle - start))
"""
    ratio = median(float(subprocess.check_output([sys.executable, "-c", script])) for _ in range(5))
    target("Importing envtune_gym / gymnasium and pydantic", ratio, at_most=0.5)
