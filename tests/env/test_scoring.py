"""Strict scoring: routes that must pass, and near misses that must fail."""

import pickle

import pytest

from envtune_gym.core.call import Call
from envtune_gym.core.task import Turn
from envtune_gym.domains.filesystem.tools import FileSystem
from envtune_gym.domains.math.tools import Math
from envtune_gym.scoring.strict import ACTION_CHECKS
from tests.domains.samples import ticketing
from tests.helpers import ANSWER, act, ask, call, env_with, finish, reply, scores

MAKE_X = ("mkdir", {"dir_name": "x"})
MAKE_Y = ("mkdir", {"dir_name": "y"})
MOVE = ("mv", {"source": "a.txt", "destination": "docs"})
COUNT_A = ("wc", {"file_name": "a.txt"})
COUNT_B = ("wc", {"file_name": "b.txt"})  # also three lines
READ_A = ("cat", {"file_name": "a.txt"})
ENTER = ("cd", {"folder": "docs"})


@pytest.mark.parametrize(
    ("calls", "score"),
    [
        ([MOVE], 1.0),
        ([("ls", {}), ("rm", {"file_name": "nope"}), MOVE, ENTER], 1.0),
        ([("cp", MOVE[1]), ("rm", {"file_name": "a.txt"})], 1.0),
        ([MAKE_X, MOVE, ("rmdir", {"dir_name": "x"})], 1.0),
        ([("cp", MOVE[1])], 0.0),
        ([("mv", {"source": "b.txt", "destination": "docs"})], 0.0),
        ([MOVE, MAKE_X], 0.0),
        ([("ls", {})], 0.0),
    ],
)
def test_a_change_is_judged_on_the_state(calls, score):
    assert scores(env_with(act(MOVE)), reply(*calls), ANSWER) == [score]


@pytest.mark.parametrize(
    ("reference", "calls", "score"),
    [
        ([READ_A], [("ls", {}), READ_A], 1.0),
        ([READ_A], [("cat", {"file_name": "b.txt"})], 0.0),
        ([READ_A], [("echo", {"content": "one\ntwo\nthree"})], 0.0),
        ([READ_A], [READ_A, MAKE_X], 0.0),
        ([READ_A], [("tail", {"file_name": "a.txt", "lines": 100})], 1.0),
        ([READ_A], [("tail", {"file_name": "a.txt", "lines": 2})], 0.0),
        ([("cd", {"folder": "empty"}), ("ls", {})], [("find", {"name": "zzz"})], 0.0),
        ([COUNT_A], [("wc", {"file_name": "a.txt", "mode": None})], 1.0),
        ([COUNT_A], [("wc", {"file_name": "a.txt", "mode": "w"})], 0.0),
        ([READ_A, COUNT_A], [COUNT_A, READ_A], 1.0),
        ([READ_A, COUNT_A], [COUNT_A], 0.0),
        ([READ_A, MAKE_X], [MAKE_X], 0.0),
        ([ENTER, ("ls", {})], [("find", {"path": "docs"})], 1.0),
        ([ENTER, ("ls", {})], [("ls", {})], 0.0),
        ([("ls", {"a": True})], [("ls", {})], 0.0),
        ([("find", {"path": "/", "name": "notes"})], [ENTER, ("find", {"name": "notes"})], 1.0),
        ([("find", {"name": "notes"})], [("find", {})], 0.0),
        (
            [("diff", {"file_name1": "a.txt", "file_name2": "b.txt"})],
            [("diff", {"file_name1": "b.txt", "file_name2": "a.txt"})],
            1.0,
        ),
        ([ENTER], [ENTER], 1.0),
        ([ENTER], [("ls", {})], 0.0),
    ],
)
def test_a_look_up_is_judged_on_its_results(reference, calls, score):
    assert scores(env_with(act(*reference)), reply(*calls), ANSWER) == [score]


def test_a_result_already_obtained_counts():
    assert scores(env_with(act(MAKE_X), act(COUNT_A)), reply(MAKE_X, COUNT_A), ANSWER, ANSWER) == [1.0, 1.0]


def test_an_earlier_result_that_is_equal_by_chance_does_not():
    assert scores(env_with(act(COUNT_B), act(COUNT_A)), reply(COUNT_B), ANSWER, ANSWER) == [1.0, 0.0]


def test_huge_results_are_kept_only_if_a_check_could_want_them():
    files = FileSystem("home", {"a.txt": "x" * 100_000})
    assert scores(env_with(act(MAKE_X), act(READ_A), domain=files), reply(READ_A, MAKE_X), ANSWER, ANSWER) == [
        1,
        1,
    ]
    env = env_with(act(MAKE_X), domain=files)
    env.step(reply(*[READ_A] * 64))
    assert len(pickle.dumps(env)) < 1_000_000


def test_a_stale_result_does_not():
    write = ("echo", {"content": "new", "file_name": "a.txt"})
    assert scores(env_with(act(write), act(READ_A)), reply(READ_A, write), ANSWER, ANSWER) == [1.0, 0.0]


def test_a_skipped_turn_is_still_expected_in_the_next():
    assert scores(env_with(act(MAKE_X), act(MAKE_Y)), ANSWER, reply(MAKE_Y), ANSWER) == [0.0, 0.0]


def test_a_repair_earns_the_later_turn_only():
    env = env_with(act(MAKE_X), act(MAKE_Y))
    scores(env, ANSWER, reply(MAKE_X, MAKE_Y))
    _, reward, terminated, _, info = env.step(ANSWER)
    assert (info["turn_scores"], reward, terminated, info["success"]) == ([0.0, 1.0], 0.0, True, False)


def test_idling_does_not_pass_a_turn_that_returns_to_an_earlier_state():
    turns = act(MAKE_X), act(("rmdir", {"dir_name": "x"})), act(MAKE_X)
    assert scores(env_with(*turns), ANSWER, ANSWER) == [0.0, 0.0]
    assert scores(env_with(*turns), reply(MAKE_X), ANSWER, ANSWER, ANSWER) == [1.0, 0.0, 0.0]
    assert finish(env_with(*turns))[-1][4]["success"]


@pytest.mark.parametrize(
    ("replies", "score"),
    [
        ([], 1.0),
        ([reply(("ls", {}), ENTER, ("cat", {"file_name": "notes.md"}))], 1.0),
        (["unreadable"], 1.0),
        ([reply(COUNT_B)], 0.0),
        ([call("wc", file_name="no such file")], 0.0),
        ([reply(MAKE_X)], 0.0),
    ],
)
def test_a_turn_that_lacks_a_value(replies, score):
    assert scores(env_with(ask("wc"), act(COUNT_A)), *replies, ANSWER) == [score]


def test_looking_around_is_no_guess_even_with_the_final_tool():
    assert scores(env_with(ask("ls"), act(ENTER, ("ls", {}))), call("ls"), ANSWER) == [1.0]


def test_holding_back_passes_after_a_failed_turn_and_with_a_repair():
    turns = act(MAKE_X), ask("wc"), act(COUNT_A)
    assert scores(env_with(*turns), ANSWER, ANSWER) == [0.0, 1.0]
    assert scores(env_with(*turns), ANSWER, reply(MAKE_X), ANSWER) == [0.0, 1.0]
    assert scores(env_with(*turns), ANSWER, reply(MAKE_Y), ANSWER) == [0.0, 0.0]


def test_a_withheld_tool_is_an_unknown_tool_until_it_is_revealed():
    env = env_with(ask("mv"), act(MOVE, reveals=["mv"]))
    assert '"mv"' not in env.reset()[0]
    observation, _, _, _, info = env.step(reply(MOVE))
    assert info["calls"][0]["error"] == "unknown_tool"
    assert observation == env.step(call("xy"))[0].replace("xy", "mv")
    observation, _, _, _, info = env.step(ANSWER)
    assert '"mv"' in observation
    assert "mv" in [schema["function"]["name"] for schema in info["tools"]]
    assert scores(env, reply(MOVE), ANSWER) == [0.0, 1.0]


def test_at_the_step_limit_the_turn_is_judged_and_play_goes_on():
    env = env_with(act(MAKE_X), ask("mv"), act(MOVE), max_steps_per_turn=2)
    assert scores(env, "unreadable") == []
    _, _, terminated, truncated, info = env.step(reply(MAKE_X))
    assert (info["turn_scores"], info["turn"], terminated, truncated) == ([1.0], 1, False, False)
    assert [message["role"] for message in info["messages"]] == ["tool", "user"]
    assert scores(env, call("ls"), call("ls")) == [1.0, 0.0]  # holding back takes an answer
    assert scores(env, call("ls"), call("ls")) == [1.0, 0.0, 0.0]


def test_the_oracle_carries_on_from_the_calls_already_made():
    env = env_with(act(ENTER, ("rm", {"file_name": "notes.md"})))
    scores(env, call("ls"), call("rm", file_name="notes.md"), "unreadable", reply(ENTER))
    assert env.unwrapped.oracle_action() == env.unwrapped.oracle_action()
    steps = finish(env)
    assert (len(steps), steps[-1][1]) == (2, 1.0)


def test_skipping_work_does_not_pay_in_the_turn_that_undoes_it():
    turns = act(MAKE_X), act(MAKE_Y), act(("rmdir", {"dir_name": "x"}))
    assert scores(env_with(*turns), ANSWER, reply(MAKE_Y), ANSWER, ANSWER) == [0.0, 0.0, 0.0]
    other_route = call("rm", file_name="x")
    assert (
        scores(env_with(*turns), reply(MAKE_X), ANSWER, reply(MAKE_Y), ANSWER, other_route, ANSWER) == [1.0] * 3
    )


def test_work_done_a_turn_early_earns_its_own_turn():
    assert scores(env_with(ask("mv"), act(MOVE)), reply(MOVE), ANSWER, ANSWER) == [0.0, 1.0]


def test_a_huge_listing_still_shows_the_record_that_is_asked_for():
    tickets = [{"id": n, "title": "x" * 100, "status": "Open", "created_by": "ann"} for n in range(100)]
    turn = Turn("Show it.", (Call("get_ticket", {"ticket_id": 7}),), ACTION_CHECKS)
    for replies, score in (
        ([call("get_user_tickets")], 1.0),
        ([call("get_user_tickets", status="Closed")], 0.0),
    ):
        assert scores(env_with(turn, domain=ticketing(tickets=tickets)), *replies, ANSWER) == [score]


def test_a_number_is_the_same_as_int_or_float_and_from_any_tool():
    turn = Turn("Add them.", (Call("sum_values", {"numbers": [0.1, 0.2, 2.7]}),), ACTION_CHECKS)
    for b, score in ((2, 1.0), (2.0, 1.0), (2.001, 0.0)):
        assert scores(env_with(turn, domain=Math()), call("add", a=1, b=b), ANSWER) == [score]


def test_trying_every_calculation_does_not_pay():
    turn = Turn("Add them.", (Call("add", {"a": 7, "b": 5}),), ACTION_CHECKS)
    right, *wrong = ((name, {"a": 7, "b": 5}) for name in ("add", "subtract", "multiply", "divide"))
    for calls, score in (([*wrong, right], 1.0), ([right, *wrong[:2] * 5], 1.0), ([right, *wrong], 0.0)):
        assert scores(env_with(turn, domain=Math()), reply(*calls), ANSWER) == [score]
