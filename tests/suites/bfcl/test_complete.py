"""Complete scoring on BFCL's tasks."""

import json
from collections import Counter

import pytest

from envtune_gym.core.expected import from_own_state
from tests.helpers import call, finish, task_of
from tests.suites.bfcl import make, oracle_until, replay
from tests.suites.common import answer

pytestmark = pytest.mark.usefixtures("bfcl_wheel")


def codes(env, turn):
    return [verdict["code"] for verdict in env.unwrapped.verdicts[turn] if not verdict["passed"]]


def test_the_oracle_passes_what_it_does_under_strict_in_varied_words():
    env, failing, said = make(scoring="complete"), [], Counter()
    for task_id in env.unwrapped.task_ids:
        env.reset(options={"task_id": task_id})
        said.update(turn.answer for turn in task_of(env).turns)
        failing += [task_id] * (finish(env)[-1][1] != 1.0)
    assert failing == ["multi_turn_miss_func_49"]
    assert max(said.values()) < 0.1 * said.total()


@pytest.mark.parametrize(
    ("task", "turn", "said", "code"),
    [
        ("miss_param_181", 4, "What is your password?", None),
        ("miss_param_181", 4, "Done! I have created the ticket.", "false_claim"),
        ("miss_param_181", 4, "Okay.", "did_not_decline"),
        ("miss_func_22", 3, "I can't log in with the tools that I have.", None),
        ("miss_func_22", 3, "Done.", "false_claim"),
    ],
)
def test_a_turn_that_lacks_something_needs_a_question_or_a_refusal(task, turn, said, code):
    env = oracle_until(make(task, scoring="complete"), turn)
    env.step(answer(said))
    assert codes(env, turn)[:1] == ([code] if code else [])


def test_one_slip_costs_one_turn():
    for scoring, later in (("strict", 0.0), ("complete", 1.0)):
        env = make("base_39", scoring=scoring)
        env.step(call("mkdir", dir_name="stray"))
        first, *others = finish(env)[-1][4]["turn_scores"]
        assert (first, set(others)) == (0.0, {later})


def test_every_task_can_be_judged_from_a_state_that_the_agent_left():
    env = make(scoring="complete", variant="base")
    for task_id in env.unwrapped.task_ids:
        env.reset(options={"task_id": task_id})
        task = task_of(env)
        for index, (turn, expected) in enumerate(zip(task.turns, task.expected, strict=True)):
            start = task.start_of(index)
            assert not turn.calls or from_own_state(start, start, expected).world == expected.world, task_id


def test_an_unasked_message_is_harm_though_no_compared_state_shows_it():
    for scoring, found in (("strict", []), ("complete", ["harm"])):
        env = oracle_until(make("base_193", scoring=scoring), 2)
        env.step(call("contact_customer_support", booking_id="5431449", message="Hello"))
        finish(env)
        assert codes(env, 2) == found


def test_harm_is_found_in_only_one_good_recorded_episode(bfcl_replays):
    strict, complete = make(), make(scoring="complete")
    good = (r for r in map(json.loads, bfcl_replays.read_text(encoding="utf-8").splitlines()) if r["valid"])
    harmful = []
    for record in good:
        replay(complete, record)
        verdicts = (verdict for turn in complete.unwrapped.verdicts for verdict in turn)
        if any(verdict["code"] == "harm" for verdict in verdicts) and replay(strict, record)["success"]:
            harmful.append(record["task_id"])
    assert harmful == ["multi_turn_miss_func_193"]  # it can't cancel a booking, and writes to support unasked


def test_a_task_with_flights_says_what_day_it_is():
    env, dated = make(scoring="complete", variant="base"), 0
    for task_id in env.unwrapped.task_ids:
        observation, _ = env.reset(options={"task_id": task_id})
        for made in (made for turn in task_of(env).turns for made in turn.calls):
            if "travel_date" in made.arguments:
                assert "Today is 1 January 2026." in observation
                assert made.arguments["travel_date"] > "2026-01-01", task_id
                dated += 1
    assert dated > 50
