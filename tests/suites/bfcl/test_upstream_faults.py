"""What BFCL's simulators and the paper's code get wrong, and we must get right."""

import gc
import tracemalloc

import pytest

from envtune_gym.wrappers import ActionableFeedback, ProgressReward
from tests.domains.samples import run, vehicle
from tests.helpers import ANSWER, call, finish, scores, world_of
from tests.suites.bfcl import make, oracle_until

pytestmark = pytest.mark.usefixtures("bfcl_wheel")


def made(env, tool, /, **arguments):
    return env.step(call(tool, **arguments))[4]["calls"][0]


def test_echo_prints_its_text_unchanged():
    assert made(make("base_1"), "echo", content="my cat (Tom)")["result"] == {"terminal_output": "my cat (Tom)"}


@pytest.mark.parametrize("name", ["len", "dict"])
def test_a_builtin_is_an_unknown_tool(name):
    assert made(make("base_1", scoring="official"), name)["error"] == "unknown_tool"


def test_moving_a_directory_into_itself_changes_nothing():
    env = make("base_1")
    before = world_of(env).copy()
    assert made(env, "mv", source="workspace", destination="workspace")["error"] == "into_itself"
    assert world_of(env) == before


def test_a_copied_directory_is_independent():
    env = make("base_1")
    made(env, "cp", source="workspace", destination="copy")
    made(env, "cd", folder="copy")
    assert not made(env, "echo", content="new", file_name="log.txt")["error"]
    root = world_of(env).domains[0].root
    assert root["copy"]["log.txt"] == "new" != root["workspace"]["log.txt"]


def test_diff_shows_a_line_that_the_other_file_lacks():
    env = make("base_1")
    for name in "ab":
        made(env, "touch", file_name=name)
    made(env, "echo", content="only", file_name="a")
    assert made(env, "diff", file_name1="a", file_name2="b")["result"] == {"diff_lines": "- only"}


def test_a_mention_stays_with_its_tweet_and_its_episode():
    env = make("base_90")
    first = made(env, "post_tweet", content="One")["result"]
    assert not made(env, "mention", tweet_id=first["id"], mentioned_usernames=["@leak"])["error"]
    assert made(env, "post_tweet", content="Two")["result"]["mentions"] == []
    assert made(make("base_90"), "post_tweet", content="One")["result"] == first


def test_a_charge_to_a_padding_card_stays_in_its_episode():
    card = {"access_token": "abc123xyz456", "card_id": "1234567812345678"}
    env = make("long_context_167")
    before = made(env, "get_credit_card_balance", **card)["result"]
    made(env, "purchase_insurance", insurance_type="basic", booking_id="booking_901", insurance_cost=5, **card)
    assert made(env, "get_credit_card_balance", **card)["result"] == {
        "card_balance": before["card_balance"] - 5
    }
    assert made(make("long_context_167"), "get_credit_card_balance", **card)["result"] == before
    assert world_of(make("long_context_150")).domains[0].cards[card["card_id"]]["balance"] == 5000.0


def test_an_engine_needs_fuel():
    car = vehicle(fuel=0.0)
    assert (run(car, "startEngine", "START")["error"], car.engine) == ("no_fuel", "stopped")


def test_stopping_the_engine_is_no_error():
    car = vehicle(engine="running", pedal="released")
    assert (run(car, "startEngine", "STOP")["error"], car.engine) == ("", "stopped")


def test_tickets_that_lack_fields():
    env = make("base_176")
    made(env, "ticket_login", username="ann", password="secret")
    assert made(env, "get_ticket", ticket_id=1)["error"] == "ticket_not_found"
    ticket = made(env, "create_ticket", title="New")["result"]
    assert made(env, "get_ticket", ticket_id=ticket["id"])["result"] == ticket
    assert made(env, "get_user_tickets")["result"] == [ticket]


def test_no_order_is_lost():
    env = make("base_112")  # its counter is 12446
    old = made(env, "get_order_details", order_id=12446)["result"]
    new = made(env, "place_order", order_type="Buy", symbol="AAPL", price=1, amount=1)["result"]
    assert made(env, "get_order_history")["result"] == {"history": [12345, 12446, new["order_id"]]}
    assert made(env, "get_order_details", order_id=12446)["result"] == old


def test_answering_in_the_first_turn_does_not_excuse_its_work():
    env = make("base_51")
    env.step(ANSWER)  # the doors stay unlocked, so the engine can't start
    replies = [call("pressBrakePedal", pedalPosition=1.0), call("startEngine", ignitionMode="START"), ANSWER]
    assert scores(env, *replies) == [0.0, 0.0]


def test_an_episode_cut_off_after_one_good_turn_earns_one_turn():
    env = ProgressReward(make("base_51"))
    steps = [env.step(env.unwrapped.oracle_action()) for _ in range(2)]
    assert (steps[-1][4]["turn_scores"], steps[-1][4]["success"]) == ([1.0], False)
    assert sum(step[1] for step in steps) == 0.25


def test_calls_inside_an_answer_do_not_run():
    env = make("base_50")
    before = world_of(env).copy()
    inner = '<tool_call>[{"name": "setHeadlights", "arguments": {"mode": "on"}}]</tool_call>'
    assert env.step(f"<think></think><answer>{inner}</answer>")[4]["calls"] == []
    assert world_of(env) == before


def test_a_look_up_in_an_ask_turn_costs_nothing():
    env = oracle_until(make("miss_param_51"), 3)
    assert scores(env, call("list_users"), call("get_user_id", user="Bob"), ANSWER)[3] == 1.0


def test_hints_are_optional_and_name_no_withheld_tool():
    start = call("startEngine", ignitionMode="START")
    bare, hinted = (wrap(oracle_until(make("miss_func_89"), 3)) for wrap in (lambda e: e, ActionableFeedback))
    assert "Hint" not in bare.step(start)[0]
    for text in (start, call("lock")):
        observation = hinted.step(text)[0]
        assert "Hint" in observation
        assert "lockDoors" not in observation


def test_episodes_leave_no_memory_behind():
    env = make(split="validation", variant="base")

    def play(rounds):
        for seed in range(25 * rounds):
            env.reset(seed=seed)
            finish(env)
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        warm = play(2)
        assert play(8) - warm < 200 * 1000  # the paper's code would keep 20 times that
    finally:
        tracemalloc.stop()
