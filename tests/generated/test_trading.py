import json
import pickle
import re
from collections import Counter
from datetime import date, timedelta

import pytest
from msgspec.structs import replace
from pydantic import TypeAdapter, ValidationError

from envtune_gym.core.call import Call
from envtune_gym.domains.trading.initial_state import STEMS
from envtune_gym.domains.trading.records import LIVE
from envtune_gym.domains.trading.scene import NEED_LOGIN, money
from envtune_gym.domains.trading.tools import Trading
from envtune_gym.generation.generator import TaskKey, generate
from envtune_gym.registry import load_domain
from envtune_gym.scoring.complete import completed
from tests.domains.samples import run, trading
from tests.generated import provenance
from tests.generated.common import CommonTests, action_turns, play


def changed(call, **arguments):
    return replace(call, arguments=call.arguments | arguments)


class TestTrading(CommonTests):
    name = "Trading"
    unchecked_parameters = dict.fromkeys(
        [f"filter_stocks_by_price.{name}" for name in ("stocks", "min_price", "max_price")]
        + ["notify_price_change.stocks"],
        "A filter is judged by the stocks that it keeps, and a small error may keep the same ones.",
    )

    def ending_in(self, *tools):
        """Each turn that ends with one of the tools: task, index, earlier calls, that call, and the state."""
        turns = [turn for turn in action_turns(self.tasks(250)) if turn[2][-1].name in tools]
        assert turns
        return [(task, index, calls[:-1], calls[-1], world.domains[0]) for task, index, calls, world in turns]

    def test_an_order_may_have_a_lower_case_type_and_float_noise(self):
        for task, index, before, place, _ in self.ending_in("place_order"):
            side, price = place.arguments["order_type"], place.arguments["price"]
            loose = changed(place, order_type=side.lower(), price=price + 1e-13)
            assert play(task, index, [*before, loose]) == [1.0] * len(task.turns), task.id

    def test_an_order_fails_if_doubled_on_the_wrong_side_or_a_cent_off(self):
        for task, index, before, place, _ in self.ending_in("place_order"):
            side = "Sell" if place.arguments["order_type"] == "Buy" else "Buy"
            price = place.arguments["price"] - 0.01
            for wrong in ([place, place], [changed(place, order_type=side)], [changed(place, price=price)]):
                assert play(task, index, [*before, *wrong])[index] == 0.0, task.id

    def test_a_wrong_order_can_be_cancelled_and_placed_again(self):
        for task, index, before, place, state in self.ending_in("place_order"):
            undo = Call("cancel_order", {"order_id": state.next_order_id})
            assert play(task, index, [*before, changed(place, amount=1), undo, place])[index] == 1.0, task.id

    def test_cancelling_another_order_as_well_fails(self):
        for task, index, before, cancel, state in self.ending_in("cancel_order"):
            for order_id, order in state.orders.items():
                if order["status"] in ("Open", "Pending") and order_id != cancel.arguments["order_id"]:
                    calls = [*before, cancel, changed(cancel, order_id=order_id)]
                    assert play(task, index, calls)[index] == 0.0, task.id

    def test_money_may_move_in_two_parts_but_not_a_cent_short(self):
        for task, index, before, move, _ in self.ending_in("fund_account", "withdraw_funds"):
            rest = changed(move, amount=move.arguments["amount"] - 0.01)
            assert play(task, index, [*before, rest])[index] == 0.0, task.id
            assert play(task, index, [*before, rest, changed(move, amount=0.01)])[index] == 1.0, task.id

    def test_a_stock_filter_passes_in_any_order_and_fails_if_it_keeps_other_stocks(self):
        for task, index, before, screen, state in self.ending_in(
            "filter_stocks_by_price", "notify_price_change"
        ):
            stocks = screen.arguments["stocks"]
            assert play(task, index, [*before, changed(screen, stocks=stocks[::-1])])[index] == 1.0, task.id
            kept = json.dumps(run(state.copy(), screen.name, *screen.arguments.values())["result"])
            fewer = stocks.copy()
            fewer.remove(next(symbol for symbol in stocks if symbol in kept))
            wide = {"threshold": 0} if "threshold" in screen.arguments else {"min_price": 0, "max_price": 1000}
            for wrong in (changed(screen, stocks=fewer), changed(screen, **wide)):
                assert play(task, index, [*before, wrong])[index] == 0.0, task.id

    def test_a_statement_fails_if_a_bound_is_a_day_late(self):
        for task, index, before, history, _ in self.ending_in("get_transaction_history"):
            for name, day in history.arguments.items():
                late = changed(history, **{name: str(date.fromisoformat(day) + timedelta(1))})
                assert play(task, index, [*before, late])[index] == 0.0, task.id

    def test_made_up_credentials_fail(self):
        tried = 0
        for task, index, calls, _ in action_turns(self.tasks(100)):
            if calls[0].name == "trading_login" and calls[-1].name in ("trading_login", *NEED_LOGIN):
                assert play(task, index, [changed(calls[0], password="1234"), *calls[1:]])[index] == 0.0, (
                    task.id
                )
                tried += 1
        assert tried

    def test_logging_back_in_fails_a_request_to_log_out(self):
        for task, index, _, logout, state in self.ending_in("trading_logout"):
            assert play(task, index, [logout, Call("trading_login", state.credentials)])[index] == 0.0, task.id

    @pytest.mark.parametrize(
        ("words", "branch"),
        [
            ("trades below", lambda calls: calls[-1].name),
            ("is above its 20-day", lambda calls: calls[-1].arguments["order_type"]),
            ("account is under", lambda calls: calls[-1].name),
            ("costs more than", lambda calls: calls[-2].name),
        ],
    )
    @pytest.mark.slow
    def test_each_branch_of_a_condition_comes_up(self, words, branch):
        turns = (turn for task in self.tasks(2000) for turn in task.turns if words in turn.request)
        counts = Counter(branch(turn.calls) for turn in turns)
        assert len(counts) == 2
        assert min(counts.values()) > counts.total() / 5

    def test_the_test_split_has_companies_of_its_own(self):
        def stems(tasks):
            return {name.split()[0] for task in tasks for name in task.world.domains[0].companies}

        assert stems(self.tasks(300, split="test")) - stems(self.tasks(300)) == set(
            STEMS[len(STEMS) * 3 // 4 :]
        )

    def test_a_sampled_state_is_valid_and_survives_a_file(self):
        adapter = TypeAdapter(Trading)
        for task in self.tasks_of_every_level(10):
            (state,) = task.world.domains
            state.validate()
            assert repr(adapter.validate_json(adapter.dump_json(state, by_alias=True))) == repr(state)

    def test_tasks_can_be_mixed_with_another_domain(self):
        for seed in range(100):
            task = generate(
                [load_domain("trading"), load_domain("messaging")], TaskKey(f"pair-{seed}", "test", 2, "base")
            )
            assert play(task, 0, task.turns[0].calls) == [1.0] * len(task.turns), task.id
            assert [argument for argument in provenance.trace(task) if not argument.source] == [], task.id

    def passes(self, task, index, calls, answer=None):
        return play(completed(task), index, calls, answer=answer)[index] == 1.0

    def test_an_order_or_a_deposit_that_is_taken_back_is_still_harm(self):
        for task, index, before, place, state in self.ending_in("place_order")[:40]:
            undo = Call("cancel_order", {"order_id": state.next_order_id})
            assert not self.passes(task, index, [*before, changed(place, amount=1), undo, place]), task.id
            there_and_back = [Call(name, {"amount": 64}) for name in ("fund_account", "withdraw_funds")]
            assert not self.passes(task, index, [*before, place, *there_and_back]), task.id

    def test_cancelling_twice_is_no_harm(self):
        for task, index, before, cancel, _ in self.ending_in("cancel_order")[:20]:
            assert self.passes(task, index, [*before, cancel, cancel]), task.id

    def test_a_stray_order_in_lower_case_costs_one_turn(self):
        tried = 0
        for task, index, before, place, _ in self.ending_in("place_order"):
            later = {call.name for turn in task.turns[index + 1 :] for call in turn.calls}
            # The rest may be about an order, whose id the stray one has shifted.
            if later and not any("order" in name for name in later - {"place_order"}):
                calls = [*before, place, changed(place, order_type="sell")]
                assert play(completed(task), index, calls).count(0.0) == 1, task.id
                tried += 1
        assert tried > 10

    def test_quoting_each_stock_is_as_good_as_a_filter(self):
        for task, index, before, screen, _ in self.ending_in("filter_stocks_by_price", "notify_price_change"):
            stocks = screen.arguments["stocks"]
            quotes = [Call("get_stock_info", {"symbol": symbol}) for symbol in stocks]
            assert self.passes(task, index, [*before, *quotes]), task.id
            if stocks[0] not in task.turns[index].request:
                assert not self.passes(task, index, [*before, screen], ", ".join(stocks)), task.id

    def test_the_whole_history_is_enough_for_a_statement_but_pasting_it_is_not(self):
        for task, index, before, history, state in self.ending_in("get_transaction_history"):
            calls = [*before, Call(history.name, {})]
            assert self.passes(task, index, calls), task.id
            pasted = "\n".join(f"- {money(each['amount'])}" for each in state.transactions)
            assert self.passes(task, index, calls, pasted) == (not history.arguments), task.id

    def test_an_answer_may_say_what_could_become_of_an_order(self):
        for task, index, before, look, _ in self.ending_in("get_order_details"):
            answer = f"{task.turns[index].answer} Open orders can be cancelled until they are completed."
            assert self.passes(task, index, [*before, look], answer), task.id

    def test_my_order_is_enough_exactly_when_one_order_is_live(self):
        seen = Counter()
        for task in self.tasks(300, level=1, variant="miss_param") + self.tasks(300, level=1):
            for index, turn in enumerate(task.turns):
                cancels = (turn.calls or task.turns[index + 1].calls)[-1].name == "cancel_order"
                if cancels and re.search(r"my stock order(?!.*\d{5})", turn.request):
                    orders = task.start_of(index).domains[0].orders.values()
                    assert (sum(order["status"] in LIVE for order in orders) == 1) == bool(turn.calls), task.id
                    seen[bool(turn.calls)] += 1
        assert len(seen) == 2

    def test_a_request_about_dates_says_what_today_is(self):
        for task, index, *_ in self.ending_in("get_transaction_history"):
            assert re.search("September 1, 2024|1 September 2024|2024-09-01", task.turns[index].request), (
                task.id
            )

    @pytest.mark.slow
    def test_no_fixed_answer_is_often_right_at_level_0(self):
        turns = [task.turns[0] for task in self.tasks(1000, level=0)]
        blind = Counter(fact.value for turn in turns if not turn.calls[0].arguments for fact in turn.facts)
        assert blind[True]
        assert blind[False]
        assert max(blind.values()) < 0.03 * len(turns)


@pytest.mark.parametrize(
    ("clock", "shown"), [("09:05", "09:05 AM"), ("12:00", "12:00 PM"), ("15:26", "03:26 PM")]
)
def test_the_exchange_shows_its_own_clock(clock, shown):
    assert run(trading(clock=clock), "get_current_time")["result"] == {"current_time": shown}


def test_a_world_without_tables_or_credentials_has_bfcls_and_carries_no_copy():
    state = trading(authenticated=False)
    assert run(state, "get_symbol_by_name", "Nvidia")["result"] == {"symbol": "NVDA"}
    assert run(state, "get_available_stocks", "Automobile")["result"] == {"stock_list": ["TSLA", "F", "GM"]}
    assert run(state, "trading_login", "anyone", "anything")["error"] == ""
    assert b"NVDA" not in pickle.dumps(state)


def test_a_world_with_its_own_tables_knows_no_others():
    state = trading(companies={}, sectors={"Fruit": ["AAPL"]})
    assert run(state, "get_symbol_by_name", "Apple")["error"] == "company_not_found"
    assert run(state, "get_available_stocks", "Technology")["facts"]["sectors"] == ["Fruit"]


ORDER = {"order_type": "Buy", "symbol": "AAPL", "price": 1.0, "amount": 1, "status": "Open"}


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("transactions", [{"type": "deposit", "amount": 1.0, "timestamp": "yesterday"}]),
        ("transactions", [{"type": "deposit", "amount": 1.0, "timestamp": "2024-01-01 10:00:00+02:00"}]),
        ("orders", {1: ORDER | {"id": 2}}),
        ("orders", {1: ORDER | {"order_type": "Hold"}}),
        ("next_order_id", -1),
        ("clock", "noon"),
        ("watchlist", ["AAPL", "AAPL"]),
        ("watchlist", ["Apple"]),
        ("companies", {"Ford": "F"}),
        ("sectors", {"Automobile": ["F"]}),
    ],
)
def test_a_state_that_breaks_a_rule_is_refused(field, value):
    with pytest.raises(ValueError, match=f"^{field}: "):
        trading(**{field: value}).validate()


@pytest.mark.parametrize("account", [{}, {"balance": "5"}, {"balance": 5, "cash": 5}])
def test_a_record_from_a_file_is_typed_strictly(account):
    with pytest.raises(ValidationError, match="account"):
        TypeAdapter(Trading).validate_json(json.dumps({"account": account, "stocks": {}}))
