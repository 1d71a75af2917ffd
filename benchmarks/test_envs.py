"""Each id by itself."""

from contextlib import closing
from itertools import count

import gymnasium as gym
import pytest

from benchmarks.common import maker
from envtune_gym.agents.evaluation import choose_tasks
from envtune_gym.bench import workloads
from envtune_gym.bench.measure import TASKS
from envtune_gym.registry import ENTRIES
from envtune_gym.wrappers import ActionableFeedback, FormatReward, ProgressReward

pytestmark = pytest.mark.benchmark(max_time=0.3)


def scripts_of(env_id):
    env = maker(env_id)()
    return workloads.record(env, choose_tasks(env, TASKS))


def test_episodes(benchmark, env_id):
    scripts = scripts_of(env_id)
    assert benchmark(workloads.replay, maker(env_id)(), scripts) == pytest.approx(len(scripts))


@pytest.mark.xfail(reason="Reading an answer costs as much as a step or two.", strict=False)
@pytest.mark.parametrize("name", [entry.name for entry in ENTRIES if entry.generated] + ["BFCL"])
def test_complete_against_strict(versus, target, name, bfcl_wheel):
    scripts, complete, strict = scripts_of(name), maker(name, scoring="complete")(), maker(name)()
    # Telecom's cases differ with the scoring.
    own = workloads.record(complete, list(scripts))
    slow, fast = versus(
        lambda: workloads.replay(complete, own), lambda: workloads.replay(strict, scripts), rounds=15
    )
    ratio = (slow / workloads.steps_in(own)) / (fast / workloads.steps_in(scripts))
    target(f"A step under complete / under strict, {name}", ratio, at_most=1.3)


@pytest.mark.parametrize("name", ["Services", "Mixed", "WebSearch"])
def test_a_step_against_filesystems(versus, target, name):
    env, scripts, files, theirs = (
        maker(name)(),
        scripts_of(name),
        maker("FileSystem")(),
        scripts_of("FileSystem"),
    )
    own, other = versus(lambda: workloads.replay(env, scripts), lambda: workloads.replay(files, theirs), 30)
    ratio = (own / workloads.steps_in(scripts)) / (other / workloads.steps_in(theirs))
    target(f"A step / FileSystem's, {name}", ratio, at_most=2)


slow_services = pytest.mark.xfail(
    reason="Close to the target, and over it on a slow day: a task drafts 21 requests to keep 4.",
    raises=AssertionError,
    strict=False,
)


@pytest.mark.parametrize("name", [pytest.param("Services", marks=slow_services), "Mixed", "WebSearch"])
def test_a_new_task(versus, target, figure, name):
    """A round has enough tasks for its mean to be steady. The first also loads each service's spec."""
    env, files, seeds, tasks = maker(name)(), maker("FileSystem")(), count(10**9), 300

    def resets(env):
        for _ in range(tasks):
            env.reset(seed=next(seeds))

    own, other = versus(lambda: resets(env), lambda: resets(files), rounds=4)
    figure(f"A new task / FileSystem's, {name}", round(own / other, 2))
    target(f"A new task, {name}, ms", 1000 * own / tasks, at_most=2)


def test_resets_to_a_repeated_task(benchmark, env_id):
    benchmark(workloads.replay, maker(env_id)(), dict.fromkeys(scripts_of(env_id), ()))


def test_a_fork_against_reset_and_replay(versus, target, env_id, request):
    if "BFCLMemory" in env_id:
        request.applymarker(pytest.mark.xfail(reason="docs/results.md has the figure", raises=AssertionError))
    scripts, make = scripts_of(env_id), maker(env_id)
    env, halves = make(), workloads.first_halves(scripts)
    live = workloads.in_mid_episode(make, scripts, TASKS)
    fork, again = versus(lambda: workloads.fork_each(live), lambda: workloads.replay(env, halves), rounds=15)
    target(f"Fork / reset and replay, {env_id}", fork / again, at_most=1)


@pytest.mark.parametrize("wrapper", [gym.Wrapper, ActionableFeedback, ProgressReward, FormatReward])
def test_a_wrapper_alone(benchmark, wrapper):
    scripts = scripts_of("filesystem")
    benchmark(
        workloads.replay, wrapper(workloads.Playback(gym.make("EnvTune/FileSystem-v0"), scripts)), scripts
    )


@pytest.mark.parametrize("kind", [gym.vector.SyncVectorEnv, gym.vector.AsyncVectorEnv])
def test_a_vector_env(benchmark, kind):
    make = maker("filesystem")
    with closing(kind([make] * 2)) as vector:
        assert benchmark(workloads.replay_vector, vector, workloads.vector_actions(make, 2, 200)) > 20
