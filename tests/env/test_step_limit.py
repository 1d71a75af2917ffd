"""The bound on one step's work, in every kind of episode."""

import copy
import json

import gymnasium as gym
import pytest

from envtune_gym.core.call import Call
from envtune_gym.core.episodes import budget
from envtune_gym.core.limits import MAX_CALLS, MAX_READ_CHARS, MAX_RESULT_CHARS
from envtune_gym.core.perturbation_ids import PERTURBATIONS
from envtune_gym.env import episode_of
from envtune_gym.wrappers import ActionableFeedback
from tests.helpers import ANSWER, act, call, env_with, has_variants, oracle_arguments, reply, scores, world_of

REFUSED = "step_too_large"
SIZE = 160_000
DIFFS = [("diff", {"file_name1": "a.txt", "file_name2": "b.txt"})] * MAX_CALLS


def with_two_files(first, second, *turns):
    env = ActionableFeedback(env_with(*turns))
    for name, line in (("a.txt", first), ("b.txt", second)):
        env.step(call("echo", content=f"{line}\n" * (SIZE // 2), file_name=name))
    return env


def errors(info):
    return [made["error"] for made in info["calls"]]


def test_long_results_end_the_step_and_are_cut_in_info_too():
    observation, _, _, _, info = with_two_files("a", "b").step(reply(*DIFFS))
    assert errors(info) == ["", *[REFUSED] * 63]
    assert info["calls"][0]["result"] == info["messages"][0]["content"]
    assert info["calls"][0]["result"].endswith("more characters]")
    assert len(observation) < 1.05 * MAX_RESULT_CHARS
    assert len(json.dumps(info)) < 3 * MAX_RESULT_CHARS  # in `calls` and in `messages`, with escapes


def test_short_results_of_long_reads_end_it_too_also_in_a_fork():
    env = with_two_files("a", "a")
    for each in (copy.deepcopy(env), env):
        made = errors(each.step(reply(*DIFFS))[4])
        assert 1 < made.count("") <= MAX_READ_CHARS // SIZE + 1
        assert made == sorted(made)
        assert made[-1] == REFUSED


def test_a_refused_call_changes_nothing_and_works_in_the_next_step():
    env, mkdir = ActionableFeedback(env_with()), ("mkdir", {"dir_name": "new"})
    before = world_of(env).copy()
    info = env.step(reply(("echo", {"content": "a" * SIZE}), *[("pwd", {})] * 30, mkdir))[4]
    assert errors(info)[-1] == REFUSED
    assert world_of(env) == before
    assert scores(env, reply(mkdir), ANSWER) == [1]


def test_a_refused_call_gives_no_result_to_the_checks():
    env = env_with(act(("ls", {})))
    flood = reply(("echo", {"content": "a" * SIZE}), *[("pwd", {})] * 30, ("ls", {}))
    assert scores(env, flood, ANSWER) == [0]


def test_a_full_reply_of_ordinary_calls_runs_whole():
    env = env_with()
    env.step(call("echo", content="a" * 10_000, file_name="a.txt"))
    assert errors(env.step(reply(*[("wc", {"file_name": "a.txt"})] * MAX_CALLS))[4]) == [""] * MAX_CALLS


@pytest.mark.parametrize("perturb", [[], *([name] for name in PERTURBATIONS)], ids=str)
def test_it_holds_under_each_perturbation(perturb):
    env = ActionableFeedback(gym.make("EnvTune/FileSystem-v0", protocol="messages", perturb=perturb))
    env.reset(seed=0)
    calls = [Call("echo", {"content": "a" * SIZE}), *[Call("pwd", {})] * 63]
    listed = [
        {"id": f"c{n}", "function": {"name": shown.name, "arguments": shown.arguments}}
        for n, shown in enumerate(map(episode_of(env).as_shown, calls))
    ]
    for _ in range(3):  # under `flaky`, a first try may time out
        messages, _, _, _, info = env.step({"tool_calls": listed})
    assert errors(info).count(REFUSED) > 45
    assert [message["tool_call_id"] for message in messages] == [entry["id"] for entry in listed]
    assert "Hint:" in messages[-1]["content"]


def test_it_holds_in_every_id(env_id, monkeypatch):
    monkeypatch.setattr(budget, "MAX_RESULT_CHARS", 1)
    env = gym.make(env_id, **oracle_arguments(env_id))
    env.reset(seed=0)
    assert errors(env.step(reply(("nothing", {}), ("nothing", {})))[4]) == ["unknown_tool", REFUSED]


def test_a_dialogues_oracle_still_makes_a_call_that_was_refused(monkeypatch):
    monkeypatch.setattr(budget, "MAX_RESULT_CHARS", 1)
    env = gym.make("EnvTune/Telecom-v0", user="none")
    env.reset(seed=0)
    action, (first,) = env.oracle_action(), episode_of(env).reference_reply().calls
    assert errors(env.step(reply(("nothing", {}), (first.name, first.arguments)))[4])[1] == REFUSED
    assert env.oracle_action() == action


def assert_no_reference_is_touched(env, count):
    """Even with all the calls of a turn in one step, none is refused and no result is cut."""
    for task_id in env.task_ids[:: -(-len(env.task_ids) // count)] if env.task_ids else [None] * count:
        env.reset(options=task_id and {"task_id": task_id})
        task = episode_of(env).task
        world = task.world.copy()
        script = task.dialogue and [move for move in task.dialogue.script if isinstance(move, Call)]
        for calls in [script] if script else [turn.calls for turn in task.turns]:
            outcomes = budget.run_within_budget(calls, world.run, world)
            assert REFUSED not in [outcome.error for outcome in outcomes], task.id
            assert sum(len(outcome.text) for outcome in outcomes) < MAX_RESULT_CHARS, task.id


def test_no_reference_solution_reaches_it(env_id, sweep):
    env = gym.make(env_id, **oracle_arguments(env_id))
    if env.task_ids:
        chosen = {"variant": "all"} if has_variants(env_id) else oracle_arguments(env_id)
        env, count = gym.make(env_id, split="all", **chosen), sweep(2500, quick=10)
    else:
        longest = {"variant": "long_context"} if has_variants(env_id) else {}
        env, count = gym.make(env_id, level=3, **longest), sweep(200, quick=3)
    env.reset(seed=0)
    assert_no_reference_is_touched(env, count)
