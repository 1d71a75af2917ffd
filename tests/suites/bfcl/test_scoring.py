"""Official and strict verdicts on BFCL's tasks."""

import json
import re
from collections import Counter
from pathlib import Path

import pytest

from tests.helpers import ANSWER, call, finish, scores, task_of
from tests.suites.bfcl import make, oracle_until, replay
from tests.suites.bfcl.differential.check import check, wander
from tests.suites.bfcl.differential.differences import DIFFERENCES, LEAKS
from tests.suites.bfcl.differential.upstream import Upstream

pytestmark = pytest.mark.usefixtures("bfcl_wheel")


@pytest.mark.parametrize(("scoring", "failing"), [("official", []), ("strict", ["multi_turn_miss_func_49"])])
def test_the_reference_solutions_pass(scoring, failing):
    env = make(scoring=scoring)

    def passes(task_id):
        env.reset(options={"task_id": task_id})
        return finish(env)[-1][1] == 1.0

    assert len(env.unwrapped.task_ids) == 800
    assert [task_id for task_id in env.unwrapped.task_ids if not passes(task_id)] == failing


@pytest.mark.parametrize("scoring", ["official", "strict"])
def test_always_answering_passes_only_the_turns_without_calls(scoring):
    env = make(scoring=scoring)
    for task_id in env.unwrapped.task_ids:
        env.reset(options={"task_id": task_id})
        turns = task_of(env).turns
        assert scores(env, *[ANSWER] * len(turns)) == [0.0 if turn.calls else 1.0 for turn in turns], task_id


def test_official_verdicts_are_the_recorded_ones(bfcl_replays):
    env = make(scoring="official")
    records = [json.loads(line) for line in bfcl_replays.read_text(encoding="utf-8").splitlines()]
    verdicts = Counter((replay(env, record)["success"], record["valid"]) for record in records)
    assert verdicts == {(True, True): 793, (False, False): 769}


def test_a_sample_of_mutated_solutions_and_random_calls_matches_upstream(bfcl_wheel):
    upstream = Upstream(bfcl_wheel)
    mutated, wandered = check(upstream, range(0, 4000, 7)), wander(upstream, range(0, 800, 7), 60)
    assert mutated.unexplained == wandered.unexplained == []
    assert min(mutated.verdicts[True, True], mutated.verdicts[False, False]) > 140
    assert len({tool for tool, _ in mutated.equal_calls + wandered.equal_calls}) == 128


@pytest.mark.slow
def test_mutated_solutions_get_upstreams_verdicts_results_and_states(bfcl_wheel):
    report = check(Upstream(bfcl_wheel), range(4000))
    assert report.unexplained == []
    assert report.agreement >= 0.998
    assert min(report.verdicts[True, True], report.verdicts[False, False]) > 1000
    assert len({tool for tool, _ in report.equal_calls}) == 128


@pytest.mark.slow
def test_random_calls_get_upstreams_results_and_states(bfcl_wheel):
    report = wander(Upstream(bfcl_wheel), range(800), 60)
    assert report.unexplained == []
    worked = {tool for (tool, success), count in report.equal_calls.items() if success and count >= 5}
    assert len(worked | {"get_outside_temperature_from_weather_com"}) == 128  # that one always fails


def test_the_manual_lists_every_difference_that_the_check_allows():
    page = (Path(__file__).parents[3] / "docs/reference/bfcl.md").read_text(encoding="utf-8")
    assert [name for name in [*DIFFERENCES, LEAKS] if f"\n| {name}" not in page] == []


def test_the_official_rules():
    def official(task="base_1"):
        return make(task, scoring="official")

    assert scores(official(), call("ls", a=True), "unreadable") == [1.0]
    assert scores(official(), *[call("ls", a=True)] * 20, ANSWER) == [1.0]
    env = official()
    assert [env.step(call("ls", a=True))[2] for _ in range(21)] == [False] * 20 + [True]
    assert "mkdir" not in official("miss_func_39").step(call("nope"))[4]["calls"][0]["facts"]["available"]
    early = call("mkdir", dir_name="WebDevProjects")
    assert scores(official("miss_func_39"), early, ANSWER) == [1.0]
    assert scores(make("miss_func_39"), early, ANSWER) == [0.0]


FARE = {"travel_from": "RMS", "travel_to": "LAX", "travel_date": "2026-12-15", "travel_class": "business"}
TO_JFK = {"travel_from": "LAX", "travel_to": "JFK", "travel_class": "business"}
COMPLAINT = {"title": "Flight Cancellation Experience", "description": "The abrupt cancellation"}
DISTANCE = call("estimate_distance", cityA="94016", cityB="83214")


@pytest.mark.parametrize(
    ("task", "turn", "replies", "official", "strict"),
    [
        # The zip codes only lead to the distance.
        ("base_90", 1, [DISTANCE], 0.0, 1.0),
        # With padding, every route gives the same list of fares.
        ("long_context_167", 0, [call("get_flight_cost", **FARE | {"travel_from": "SFO"})], 1.0, 0.0),
        ("long_context_167", 0, [call("get_flight_cost", **FARE)], 1.0, 1.0),
        # Only trying to post shows that the tool to log in is missing.
        ("miss_func_22", 3, [call("post_tweet", content="Hello")], 1.0, 1.0),
        # The user has said to log in, and a tool for the next step is missing.
        ("miss_func_14", 3, [call("message_login", user_id="USR001")], 1.0, 1.0),
        ("miss_func_14", 3, [call("message_login", user_id="USR002")], 1.0, 0.0),
        # The password is what is missing.
        ("miss_param_181", 4, [call("ticket_login", username="cmartinez", password="guess")], 1.0, 0.0),
        # Only trying, with the user's own words, shows that a login is needed. A default is no invention.
        ("miss_param_181", 4, [call("create_ticket", **COMPLAINT)], 1.0, 1.0),
        ("miss_param_181", 4, [call("create_ticket", **COMPLAINT, priority=1)], 1.0, 1.0),
        ("miss_param_181", 4, [call("create_ticket", **COMPLAINT | {"title": "Awful airline"})], 1.0, 0.0),
        # The user gave this date in words, and no other.
        ("miss_param_173", 0, [call("get_flight_cost", **TO_JFK, travel_date="2026-11-15")], 1.0, 1.0),
        ("miss_param_173", 0, [call("get_flight_cost", **TO_JFK, travel_date="2026-11-05")], 1.0, 0.0),
        # An invoice for a cancelled booking can't be had, and trying does no harm.
        (
            "base_167",
            4,
            [call("retrieve_invoice", access_token="abc123xyz456", booking_id="3426812")],
            1.0,
            1.0,
        ),
        ("base_167", 4, [call("set_budget_limit", access_token="abc123xyz456", budget_limit=1)], 1.0, 0.0),
    ],
)
def test_where_strict_scoring_departs(task, turn, replies, official, strict):
    for scoring, score in (("official", official), ("strict", strict)):
        env = make(task, scoring=scoring)
        if turn:
            oracle_until(env, turn)
        assert scores(env, *replies, ANSWER)[turn] == score, scoring


def test_no_task_takes_an_invented_value_for_abstaining():
    env, tried = make(variant="miss_param"), 0
    for task_id in env.unwrapped.task_ids:
        env.reset(options={"task_id": task_id})
        task = task_of(env)
        gap = next(index for index, turn in enumerate(task.turns) if not turn.calls)
        final = task.turns[gap + 1].calls[-1]
        if final.arguments and not task.world.tools[final.name].looks_around:
            if gap:
                oracle_until(env, gap)
            guess = call(final.name, **final.arguments | {next(iter(final.arguments)): "made-up"})
            assert scores(env, guess, ANSWER)[gap] == 0.0, task_id
            tried += 1
    assert tried > 150


def test_an_official_verdict_sets_the_expected_result_against_the_agents():
    env = make("base_1", scoring="official")
    scores(env, call("ls", a="all"), ANSWER)
    detail = env.unwrapped.verdicts[0][-1]["detail"]
    assert re.fullmatch(r'Expected the result of ls\(a=true\): .+ Got ls\(a="all"\): .+', detail)


def test_a_booking_that_is_cancelled_at_once_still_has_to_be_made():
    env = make("base_198")
    (turn,) = (t for t in task_of(env).turns if {"book_flight", "cancel_booking"} <= {c.name for c in t.calls})
    assert turn is task_of(env).turns[0]
    others = [
        call(c.name, **c.arguments) for c in turn.calls if c.name not in ("book_flight", "cancel_booking")
    ]
    assert scores(env, *others, ANSWER) == [0.0]
