import ast
import re
from itertools import compress

import pytest

from envtune_gym import UsageError
from envtune_gym.core.call import Call
from envtune_gym.suites.acebench.data import load_data
from envtune_gym.suites.acebench.scoring.process import read_routes
from tests.helpers import ANSWER, call, finish, reply, task_of
from tests.suites.common import assert_cover, assert_fails, make, run


def play(env, task_id, milestones):
    env.reset(options={"task_id": task_id})
    for calls in filter(None, milestones):
        env.step(reply(*((made.name, made.arguments) for made in calls)))
    return env.step(ANSWER)[4]


def is_sound(text):
    try:
        return bool(ast.parse(text.lstrip())) and text.endswith("]")
    except SyntaxError:
        return False


@pytest.mark.parametrize("scoring", ["strict", "official"])
def test_references_pass_and_idling_fails(scoring):
    env = make("ACEBench", user="none", scoring=scoring)
    assert len(env.unwrapped.task_ids) == 50
    for task_id in env.unwrapped.task_ids:
        env.reset(options={"task_id": task_id})
        assert finish(env)[-1][4]["progress"] == 1
        info = play(env, task_id, [])
        assert (info["success"], info["progress"]) == (False, 0)


def test_milestones_replay_to_upstreams_counts():
    env, as_written, repaired = make("ACEBench", user="none", scoring="official"), 0, 0
    for task_id, entry in load_data().entries.items():
        written = entry["mile_stone"] if isinstance(entry["mile_stone"][0], list) else [entry["mile_stone"]]
        routes = read_routes(entry["mile_stone"])
        sound = (compress(route, map(is_sound, texts)) for route, texts in zip(routes, written, strict=True))
        as_written += any(play(env, task_id, route)["success"] for route in sound)
        infos = [play(env, task_id, route) for route in routes]
        repaired += any(info["success"] for info in infos)
        assert all(info["progress"] == 1 for info in infos)
    assert (as_written, repaired) == (28, 41)


def test_process_accuracy_stops_at_the_first_missed_milestone():
    task_id = "agent_multi_turn_0"
    for scoring, share in (("official", 1 / 4), ("strict", 1 / 5)):
        env = make("ACEBench", user="none", scoring=scoring)
        first, _, third, _ = read_routes(load_data().entries[task_id]["mile_stone"])[0]
        assert play(env, task_id, [first, third])["progress"] == share


def test_strict_scoring_checks_the_misspelt_classes():
    make("ACEBench")
    entries = load_data().entries.values()
    misspelt = [
        e["id"] for e in entries if any({*part} - {*e["involved_classes"]} for part in e["ground_truth"])
    ]
    assert len(misspelt) == 4
    for scoring in ("strict", "official"):
        verdicts = []
        for task_id in misspelt:
            env = make("ACEBench", task_id, user="none", scoring=scoring)
            calls = task_of(env).turns[0].calls
            if any(made.name == "add_reminder" for made in calls):
                others = [[made] for made in calls if made.name != "add_reminder"]
                look = [Call("search_reminders", {"keyword": "a"})]
                verdicts.append(play(env, task_id, [look, *others])["success"])
        assert verdicts == [scoring == "official"] * 3


def test_an_extra_reminder_fails_only_strictly():
    for scoring in ("strict", "official"):
        env = make("ACEBench", "agent_multi_step_17", scoring=scoring)
        for made in task_of(env).turns[0].calls:
            env.step(call(made.name, **made.arguments))
        assert not run(env, "add_reminder", "Unasked", "", "")["error"]
        assert env.step(ANSWER)[1] == (scoring == "official")


def test_only_multi_turn_tasks_need_a_user():
    assert len(make("ACEBench", category="multi_step").unwrapped.task_ids) == 20
    assert make("ACEBench", "agent_multi_step_3").step(ANSWER)[2]
    with pytest.raises(UsageError, match="--user"):
        make("ACEBench", "agent_multi_turn_3").step(ANSWER)
    heard = []
    env = make("ACEBench", "agent_multi_turn_0", user=lambda messages: heard.append(messages) or "###STOP###")
    assert finish(env)[-1][1] == 1
    assert "Your name is Grace" in heard[0][0]["content"]


@pytest.mark.parametrize("scoring", ["strict", "official"])
def test_last_words_end_it_at_once_only_officially(scoring):
    env = make("ACEBench", "agent_multi_turn_0", user=lambda messages: "Yes. ###STOP###", scoring=scoring)
    assert env.step(ANSWER)[2] == (scoring == "official")


@pytest.mark.parametrize("scoring", ["strict", "official"])
def test_a_verdict_names_what_differs(scoring):
    env = make("ACEBench", user="none", scoring=scoring)
    for task_id in env.unwrapped.task_ids:
        env.reset(options={"task_id": task_id})
        env.step(ANSWER)
        ((verdict,),) = env.unwrapped.verdicts
        assert re.match(
            r"Expected .*(?:phone|flights)\.\w+.*, found |Expected at least one call", verdict["detail"]
        )


def test_every_failure_of_the_phone():
    wifi, device, app = ["turn_on_wifi"], ["login_device"], ["login_food_platform", "Jack", "password654"]
    order = ["add_food_delivery_order", "Jack", "Haidilao"]
    cases = {
        "device_locked": [["get_latest_message_id"]],
        "no_wifi": [app],
        "inbox_full": [wifi, device, ["send_message", "Eve", "Jack", "Hi"]],
        "reminders_full": [device, *[["add_reminder", "a", "b", "c"]] * 4],
        "message_not_found": [device, ["delete_message", 7]],
        "reminder_not_found": [device, ["view_reminder_by_title", "to-do list"]],
        "nothing_found": [device, ["search_reminders", "zebra"]],
        "person_not_found": [["check_balance", "eve"]],
        "wrong_password": [wifi, [*app[:2], "guess"]],
        "already_logged_in": [wifi, app, app],
        "not_logged_in_to_app": [[*order, []]],
        "merchant_not_found": [["get_products", "Dominos"]],
        "product_not_found": [wifi, app, [*order, [{"product": "Beef"}]]],
        "invalid_quantity": [wifi, app, [*order, [{"product": "Beef Rolls", "quantity": 0}]]],
        "low_balance": [wifi, app, [*order, [{"product": "Beef Rolls", "quantity": 2}]]],
    }
    assert_cover("phone", [*cases, "app_missing"])
    assert_fails(make("ACEBench", "agent_multi_turn_0"), "app_missing", ["get_products", "Heytea"])
    off = {"BaseApi": {"wifi": False, "logged_in": False}}
    task_id = next(
        k
        for k, e in load_data().entries.items()
        if e["initial_config"] == off and len(e["involved_classes"]) == 4
    )
    for code, calls in cases.items():
        assert_fails(make("ACEBench", task_id), code, *calls)


def test_a_message_that_was_just_sent_is_the_latest():
    env = make("ACEBench", "agent_multi_turn_0")
    for made in task_of(env).turns[0].calls:
        env.step(call(made.name, **made.arguments))
    assert run(env, "get_latest_message_id")["result"]["message_id"] == 7


def test_every_failure_of_the_flights():
    reserve, cancel = (
        ["reserve_flight", "user3", "password789", "MU3561"],
        ["cancel_reservation", "user1", "res_1", ""],
    )
    cases = {
        "wrong_credentials": [["get_user_details", "Grace", "password789"]],
        "no_flights": [["find_transfer_flights", "Beijing", "Shanghai", "Shenzhen"]],
        "nothing_given": [["get_reservation_details"]],
        "flight_not_found": [["modify_flight", "user1", "res_1", "XX1"]],
        "invalid_cabin": [[*reserve, "economy", "bank", 1]],
        "invalid_method": [[*reserve, "Economy Class", "card", 1]],
        "low_balance": [[*reserve, "Economy Class", "cash", 1]],
        "reservation_not_found": [["modify_flight", "user2", "res_1"]],
        "other_route": [["modify_flight", "user1", "res_1", "MU5678", "Business Class"]],
        "already_cancelled": [cancel, cancel],
    }
    assert_cover("flights", cases)
    make("ACEBench")
    task_id = next(key for key, entry in load_data().entries.items() if len(entry["function"]) == 7)
    for code, calls in cases.items():
        assert_fails(make("ACEBench", task_id), code, *calls)


def test_two_bookings_may_be_made_in_either_order():
    env = make("ACEBench", "agent_multi_turn_22", user="none")
    assert play(env, "agent_multi_turn_22", [task_of(env).turns[0].calls[::-1]])["success"]
