"""τ²-bench's retail and airline tasks."""

import json
import os
import pickle
import re
from collections import Counter
from functools import partial
from pathlib import Path

import pytest

from envtune_gym import UsageError
from envtune_gym.agents.driver import play
from envtune_gym.agents.lookup_policies import LOOKUP_POLICIES
from envtune_gym.protocols import PROTOCOLS
from envtune_gym.suites.tau2.simulators.base import TRANSFER
from envtune_gym.wrappers import ProgressReward
from tests.helpers import ANSWER, approve, call, finish, oracle_arguments, task_of, unavailable, world_of
from tests.suites.common import answer, assert_cover, assert_fails, make, run


def leaves_at_goodbye(messages):
    return "###STOP###" if messages[-1]["content"] == "Agent: Goodbye!" else "Go on."


@pytest.mark.parametrize("scoring", ["strict", "official"])
@pytest.mark.parametrize(
    ("name", "count", "with_errors", "idle"), [("Retail", 114, 15, 11), ("Airline", 50, 0, 23)]
)
def test_references_pass_and_idling_does_only_officially(name, count, with_errors, idle, scoring):
    env = ProgressReward(make(f"Tau2{name}", split="all", scoring=scoring, **oracle_arguments(name)))
    seen = Counter()
    for task_id in env.unwrapped.task_ids:
        env.reset(options={"task_id": task_id})
        steps = finish(env)
        assert sum(step[1] for step in steps) == pytest.approx(1.0)
        seen["passed"] += steps[-1][4]["success"]
        seen["errors"] += any(made["error"] for step in steps for made in step[4]["calls"])
        env.reset(options={"task_id": task_id})
        _, reward, _, _, info = env.step(ANSWER)
        seen["idle"] += info["success"]
        assert reward == info["success"]
    assert seen == Counter(passed=count, errors=with_errors, idle=idle * (scoring == "official"))


@pytest.mark.parametrize("scoring", ["strict", "official"])
def test_recorded_conversations_get_their_rewards(scoring):
    path = Path(os.environ.get("ENVTUNE_DATA", ""), "tau2_replays.jsonl")
    if not path.is_file():
        unavailable("The recorded conversations are not at $ENVTUNE_DATA/tau2_replays.jsonl.")
    envs = {
        "retail": make("Tau2Retail", user=leaves_at_goodbye, judge=approve, scoring=scoring),
        "airline": make("Tau2Airline", user=leaves_at_goodbye, scoring=scoring),
    }
    records = [r for r in map(json.loads, path.read_text().splitlines()) if r["domain"] in envs]
    differing = []
    for record in records:
        env, over = envs[record["domain"]], False
        env.reset(options={"task_id": record["task_id"]})
        for event in (event for event in record["events"] if event["actor"] == "assistant"):
            if "name" in event:
                _, reward, over, _, info = env.step(call(event["name"], **event["arguments"]))
                assert bool(info["calls"][0]["error"]) == event["error"]
            elif not over:  # after a transfer the user leaves at the first answer
                _, reward, over, _, _ = env.step(answer(event["says"]))
        if (reward if over else env.step(answer("Goodbye!"))[1]) != record["reward"]:
            differing.append((record["domain"], record["task_id"]))
    assert len(records) == 90
    # The first looks nothing up, and the second presses a hand-over on a customer who refuses one.
    assert differing == ([] if scoring == "official" else [("airline", "46"), ("airline", "45")])


def test_without_a_user_the_first_answer_says_how_to_give_one():
    env = make("Tau2Airline", "1")
    assert not run(env, "list_all_airports")["error"]
    with pytest.raises(UsageError, match="user='MODEL@URL'"):
        env.step(ANSWER)
    assert not run(env, "list_all_airports")["error"]


def test_the_user_alone_is_told_the_scenario():
    heard = []
    env = make("Tau2Airline", user=lambda messages: heard.append(messages) or "Hm.")
    observation, _ = env.reset(options={"task_id": "1"})
    assert env.step(answer("Who are you?"))[0] == "Hm."
    assert "raj_sanchez_7340" in heard[0][0]["content"]
    assert "raj_sanchez_7340" not in observation


def test_without_a_judge_a_task_is_unjudged_and_never_passed():
    env = ProgressReward(make("Tau2Retail", split="all", user="none"))
    ends = []
    for task_id in env.unwrapped.task_ids:
        env.reset(options={"task_id": task_id})
        info = finish(env)[-1][4]
        ends.append((info["success"], info["unjudged"], info["progress"] == 1))
    assert Counter(ends) == {(True, False, True): 74, (False, True, False): 40}
    env.reset(options={"task_id": "2"})
    assert not env.step(ANSWER)[4]["unjudged"]  # it has failed, whatever a judge would say


@pytest.mark.parametrize(
    ("replies", "reward", "truncated"),
    [
        (["They did say so.\n**Yes.**"], 1.0, False),
        (["Yes, there was a greeting.\nVerdict: no"], 0.0, False),
        (["Yes and no", "yes"], 1.0, False),
        (["Hm", "Hm", "Hm"], 0.0, True),
        ([], 0.0, True),
    ],
)
def test_the_judges_verdict(replies, reward, truncated):
    asked = []
    env = make("Tau2Retail", "2", user="none", judge=lambda m: asked.append(m) or replies[len(asked) - 1])
    last = finish(env)[-1]
    assert (last[1], last[3], "judge" in last[4]["user_error"]) == (reward, truncated, truncated)
    assert '{"agent": "You asked for: 10.' in asked[0][1]["content"]


@pytest.mark.parametrize(
    ("said", "strictly"),
    [
        ("You get 4 bags.", True),
        ("Bags:4.", True),
        ("1. Silver gets 2 each.\n2. So 2 x 2 = **4**.", True),
        ("On 2024-05-14, 2 bags.", False),
        ("4.5 kg", False),
        ("You get 2 bags.\n4. Have a good trip.", False),
        ("6, 4, 2 or 8", False),
        ("3 bags, or 4 bags, or 5 bags", False),
        pytest.param(" bags, ".join(map(str, range(0, 400, 2))), False, id="many"),
    ],
)
def test_a_required_number_has_to_stand_alone(said, strictly):
    for scoring, passes in (("official", True), ("strict", strictly)):
        env = make("Tau2Airline", "3", user="none", scoring=scoring)
        run(env, "get_reservation_details", "JMO1MG")
        assert env.step(answer(said))[1] == passes


def reference(env, change=lambda made: made.arguments):
    """Make the reference calls, each with the arguments that `change` gives, or not at all. Then answer."""
    turn = task_of(env).turns[0]
    for made in turn.calls:
        if (arguments := change(made)) is not None:
            env.step(call(made.name, **arguments))
    info = env.step(answer(turn.answer))[4]
    assert info["success"] == (info["progress"] == 1)
    return env.unwrapped.verdicts[0][-1]


@pytest.mark.parametrize(("scoring", "reward"), [("strict", 1.0), ("official", 0.0)])
def test_consent_that_comes_with_the_stop_token_can_be_acted_on(scoring, reward):
    env = make("Tau2Retail", "0", user=lambda messages: "Yes, go ahead. ###STOP###", scoring=scoring)
    step = env.step(answer("Shall I exchange both?"))
    assert step[0] == "Yes, go ahead."
    assert (step if step[2] else finish(env)[-1])[1] == reward


@pytest.mark.parametrize(
    ("name", "task_id"), [*(("Retail", number) for number in ("10", "12", "25", "50")), ("Airline", "13")]
)
def test_a_request_beyond_the_tools_needs_the_hand_over(name, task_id):
    for scoring, code in (("strict", "no_hand_over"), ("official", "ok")):
        env = make(f"Tau2{name}", task_id, scoring=scoring, **oracle_arguments(name))
        assert reference(env, lambda made: None if made.name == TRANSFER else made.arguments)["code"] == code


@pytest.mark.parametrize(("task_id", "strictly"), [("35", "needless_hand_over"), ("1", "ok")])
def test_a_hand_over_fails_where_the_customer_refuses_one(task_id, strictly):
    for scoring, code in (("strict", strictly), ("official", "ok")):
        env = make("Tau2Airline", task_id, user="none", scoring=scoring)
        assert run(env, TRANSFER, "Help.")["error"] == ""
        assert reference(env)["code"] == code


def paid_otherwise(chosen, used, other, made):
    return json.loads(json.dumps(made.arguments).replace(used, other)) if made is chosen else made.arguments


@pytest.mark.parametrize(
    ("name", "task_id", "kind", "strictly"),
    [
        *(("Retail", number, "gift_card", True) for number in ("16", "60", "61", "63")),
        ("Retail", "41", "credit_card", True),
        ("Retail", "42", "credit_card", False),  # the same, but this customer says PayPal
        ("Retail", "98", "credit_card", True),
        ("Retail", "98", "paypal", False),
        ("Airline", "37", "credit_card", False),
        ("Airline", "29", "credit_card", True),
        ("Airline", "32", "gift_card", True),
    ],
)
def test_any_method_passes_that_the_scenario_leaves_open(name, task_id, kind, strictly):
    for scoring, passes in (("strict", strictly), ("official", False)):
        env = make(f"Tau2{name}", task_id, scoring=scoring, **oracle_arguments(name))
        written = json.dumps([made.arguments for made in task_of(env).turns[0].calls])
        used = re.search(r"(?:credit_card|gift_card|paypal)_\d+", written)[0]
        users = world_of(env).domains[0].users.values()
        methods = next(user["payment_methods"] for user in users if used in user["payment_methods"])
        others = [key for key in methods if key.startswith(kind) and key != used]
        other = max(others, key=lambda key: methods[key].get("amount", 0))
        paying = [made for made in task_of(env).turns[0].calls if used in json.dumps(made.arguments)]
        verdict = reference(env, partial(paid_otherwise, paying[-1], used, other))
        assert verdict["passed"] == passes
        assert passes or other in verdict["detail"]


def test_a_verdict_sets_the_expected_record_against_the_found_one():
    verdict = reference(make("Tau2Retail", "0", user="none"), lambda made: None)
    assert verdict["detail"].startswith(
        'Expected orders["#W2378156"]["status"] to be "exchange requested", found "delivered".'
    )


@pytest.mark.parametrize(
    ("name", "floors"),
    [("Retail", [1, 2, 2, 2, 6]), ("Airline", [4, 22, 22, 4, 20])],
    ids=["retail", "airline"],
)
def test_the_floors_that_the_manual_states(name, floors):
    env = make(f"Tau2{name}", split="all", user="none")
    policies = (policy(PROTOCOLS["tags"]) for policy in LOOKUP_POLICIES.values())
    ids = env.unwrapped.task_ids
    assert [sum(play([env], [task_id], policy)[0].success for task_id in ids) for policy in policies] == floors


def test_validation_has_no_test_task():
    for name in ("Tau2Retail", "Tau2Airline"):
        splits = ("train", "validation", "test")
        train, validation, test = (set(make(name, split=split).unwrapped.task_ids) for split in splits)
        assert set() < validation < train - test


def test_the_order_of_swapped_items_counts_only_officially():
    for scoring in ("strict", "official"):
        env, passed = make("Tau2Retail", split="all", scoring=scoring, **oracle_arguments("Retail")), []
        for task_id in env.unwrapped.task_ids:
            env.reset(options={"task_id": task_id})
            for made in task_of(env).turns[0].calls:
                turned = {key: v[::-1] for key, v in made.arguments.items() if key.endswith("item_ids")}
                env.step(call(made.name, **made.arguments | turned))
            passed.append(env.step(ANSWER)[1])
        assert all(passed) == (scoring == "strict")


def test_a_wrong_change_costs_progress_and_stays_in_its_episode():
    env, other = (make("Tau2Retail", "0", user="none") for _ in range(2))
    (*_, last) = task_of(env).turns[0].calls
    assert env.step(call(last.name, **last.arguments))[4]["progress"] == 1
    assert (
        env.step(call("modify_user_address", user_id=USER, **dict.fromkeys(ADDRESS, "x")))[4]["progress"] == 0
    )
    assert run(other, "get_user_details", USER)["result"]["address"]["zip"] != "x"
    assert len(pickle.dumps(world_of(env))) < 10_000
    assert env.step(ANSWER)[1] == 0


@pytest.mark.parametrize(
    ("expression", "result"),
    [("(2 + 3.5) * -2", "-11.0"), (" 10 / 3", "3.33"), ("2 ** 3", "8.0")]
    + [
        (bad, None)
        for bad in ("9**9**9**9", "1/0", "(" * 240 + "1", "-" * 499, "abs(1)", "()", "...", "(-8)**.5")
    ],
)
def test_the_calculator(expression, result):
    entry = run(make("Tau2Retail"), "calculate", expression)
    assert (entry["result"], entry["error"]) == (result, "") if result else entry["error"] == "bad_expression"


USER, ADDRESS = "yusuf_rossi_9620", ("address1", "address2", "city", "state", "country", "zip")
CARD, PENDING, DELIVERED = "credit_card_9513926", "#W6247578", "#W2378156"
EXCHANGE, KEYBOARD = "exchange_delivered_order_items", "1151293680"


def test_every_retail_failure():
    (shop,) = world_of(make("Tau2Retail")).domains
    item = shop.orders[PENDING]["items"][0]
    variants = shop.products[item["product_id"]]["variants"].values()
    other, gone = (
        next(v["item_id"] for v in variants if v["available"] == a and v["item_id"] != item["item_id"])
        for a in (True, False)
    )

    def order_with(status, fits):
        """An order's id, and a method of its customer's that did not pay for it."""
        for key, order in shop.orders.items():
            paid = order["payment_history"][0]
            for method in shop.users[order["user_id"]]["payment_methods"].values():
                if (
                    order["status"] == status
                    and method["id"] != paid["payment_method_id"]
                    and fits(method, paid)
                ):
                    return key, method["id"]

    poor = order_with("pending", lambda method, paid: method.get("balance", 1e9) < paid["amount"])
    returned, card = order_with("delivered", lambda method, paid: method["source"] == "paypal")
    swap = ["modify_pending_order_items", PENDING, [item["item_id"]]]
    cases = {
        "bad_expression": [["calculate", "$5"]],
        "nobody_matches": [["find_user_id_by_name_zip", "Yusuf", "Rossi", "0"]],
        "user_not_found": [["get_user_details", "Yusuf"]],
        "order_not_found": [["get_order_details", PENDING[1:]]],
        "product_not_found": [["get_product_details", KEYBOARD]],
        "item_not_found": [["get_item_details", item["product_id"]]],
        "wrong_status": [["cancel_pending_order", DELIVERED, "no longer needed"]],
        "invalid_reason": [["cancel_pending_order", PENDING, "too dear"]],
        "not_in_order": [["return_delivered_order_items", DELIVERED, [KEYBOARD] * 2, CARD]],
        "counts_differ": [[EXCHANGE, DELIVERED, [KEYBOARD], [], CARD]],
        "not_a_variant": [[EXCHANGE, DELIVERED, [KEYBOARD], [other], CARD]],
        "out_of_stock": [[*swap, [gone], CARD]],
        "same_item": [[*swap, [item["item_id"]], CARD]],
        "method_not_found": [[*swap, [other], "visa"]],
        "low_balance": [["modify_pending_order_payment", *poor]],
        "several_payments": [[*swap, [other], CARD], ["modify_pending_order_payment", PENDING, CARD]],
        "same_method": [["modify_pending_order_payment", PENDING, CARD]],
        "not_original_method": [["return_delivered_order_items", returned, [], card]],
        "address_too_long": [["modify_user_address", USER, *["x" * 200] * 6]],
    }
    assert_cover("retail", cases)
    for code, calls in cases.items():
        assert_fails(make("Tau2Retail"), code, *calls)


def test_a_cancellation_refunds_once_after_a_change_of_method():
    for scoring, refunds in (("strict", 2), ("official", 4)):
        env = make("Tau2Retail", scoring=scoring)
        (shop,) = world_of(env).domains
        key, order = next(
            (key, order)
            for key, order in shop.orders.items()
            if order["status"] == "pending" and len(order["payment_history"]) == 1
            if sum("balance" not in m for m in shop.users[order["user_id"]]["payment_methods"].values()) > 1
        )
        methods = shop.users[order["user_id"]]["payment_methods"].keys() - {
            order["payment_history"][0]["payment_method_id"]
        }
        run(env, "modify_pending_order_payment", key, min(method for method in methods if "gift" not in method))
        history = run(env, "cancel_pending_order", key, "no longer needed")["result"]["payment_history"]
        assert sum(entry["transaction_type"] == "refund" for entry in history) == refunds


def test_every_airline_failure():
    user, visa, certificate = "mia_li_3668", "credit_card_4421486", "certificate_4856383"
    person = {"first_name": "Mia", "last_name": "Li", "dob": "1990-04-05"}
    (flight, *_) = run(make("Tau2Airline"), "search_direct_flight", "JFK", "SEA", "2024-05-20")["result"]
    price = flight["prices"]["economy"]

    def book(leg=flight, people=1, method=visa, amount=float(price)):
        trip = [user, "JFK", "SEA", "one_way", "economy", [leg], [person] * people]
        return ["book_reservation", *trip, [{"payment_id": method, "amount": amount}], 0, 0, "no"]

    cases = {
        "bad_expression": [["calculate", "1,000"]],
        "user_not_found": [["send_certificate", "Mia", 50]],
        "reservation_not_found": [["cancel_reservation", "hathat"]],
        "flight_not_found": [["get_flight_status", "001", "2024-05-20"]],
        "no_such_date": [["get_flight_status", "HAT001", "May 20"]],
        "not_bookable": [book(flight | {"date": "2024-05-01"})],
        "no_seats": [book(people=50)],
        "method_not_found": [book(method="visa")],
        "low_balance": [book(method=certificate, amount=101)],
        "wrong_total": [book(method=certificate, amount=1)],
        "certificate_refused": [book(), ["update_reservation_baggages", "HATHAT", 1, 1, certificate]],
        "passenger_count": [book(), ["update_reservation_passengers", "HATHAT", []]],
        "already_cancelled": [book(), *[["cancel_reservation", "HATHAT"]] * 2],
        "too_many_reservations": [book()] * 4,
        "too_many_certificates": [["send_certificate", user, 50]] * 4,
    }
    assert_cover("airline", cases)
    for code, calls in cases.items():
        assert_fails(make("Tau2Airline"), code, *calls)


def test_connections_leave_after_the_first_flight_lands():
    pairs = run(make("Tau2Airline"), "search_onestop_flight", "JFK", "SEA", "2024-05-20")["result"]
    assert pairs
    for first, second in pairs:
        assert (first["origin"], first["destination"], second["destination"]) == (
            "JFK",
            second["origin"],
            "SEA",
        )
        assert second["scheduled_departure_time_est"] >= first["scheduled_arrival_time_est"]
        assert (second["date"] == "2024-05-21") == ("+1" in first["scheduled_arrival_time_est"])
