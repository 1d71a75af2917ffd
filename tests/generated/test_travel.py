import re
from datetime import date

import pytest
from msgspec.structs import replace
from pydantic import TypeAdapter

from envtune_gym.core.call import Call
from envtune_gym.core.world import World
from envtune_gym.domains.trading.market import NOW
from envtune_gym.domains.travel.flights import AIRPORTS
from envtune_gym.domains.travel.initial_state import TODAY
from envtune_gym.domains.travel.tools import Travel
from envtune_gym.generation.generator import TaskKey, generate
from envtune_gym.registry import load_domain
from envtune_gym.scoring.complete import completed
from tests.generated import provenance
from tests.generated.common import CommonTests, action_turns, play


def changed(made, **arguments):
    return replace(made, arguments=made.arguments | arguments)


class TestTravel(CommonTests):
    name = "Travel"

    def turns_ending_in(self, tool, count=150):
        """The task, the turn's index, its other calls, its last call, and the account as it opens."""
        turns = [turn for turn in action_turns(self.tasks(count)) if turn[2][-1].name == tool]
        assert turns
        return [(task, index, calls[:-1], calls[-1], world.domains[0]) for task, index, calls, world in turns]

    def test_made_up_credentials_are_refused_and_leave_the_token_as_it_was(self):
        for task in self.tasks(10):
            world = task.world.copy()
            arguments = dict.fromkeys(world.tools["authenticate_travel"].parameter_names, "guess")
            assert world.run(Call("authenticate_travel", arguments)).error == "wrong_credentials"
            assert vars(world.domains[0]) == vars(task.world.domains[0])

    def test_signing_in_again_keeps_a_token_that_the_user_gave(self):
        account = next(task.world.domains[0] for task in self.tasks(10) if task.world.domains[0].token).copy()
        token, (*secrets, first, last) = account.token, account.credentials.values()
        assert account.authenticate_travel(*secrets, "read", first, last)["access_token"] == token

    def test_a_booking_on_the_wrong_card_fails_unless_it_is_cancelled_and_made_again(self):
        for task, index, before, book, account in self.turns_ending_in("book_flight"):
            other = next((card_id for card_id in account.cards if card_id != book.arguments["card_id"]), None)
            if other is None:
                continue
            mistake, world = changed(book, card_id=other), World((account.copy(),))
            booking_id = (
                [world.run(made) for made in (*before, mistake)][-1].record()["result"].get("booking_id")
            )
            undo = Call(
                "cancel_booking", {"access_token": book.arguments["access_token"], "booking_id": booking_id}
            )
            assert play(task, index, [*before, mistake])[index] == 0.0, task.id
            for repair in ([undo, book], [book, undo]):
                assert play(task, index, [*before, mistake, *repair]) == [1.0] * len(task.turns), task.id

    def test_under_complete_a_booking_that_is_cancelled_again_costs_its_turn_and_no_other(self):
        tried = 0
        for task, index, before, book, account in self.turns_ending_in("book_flight", 40):
            mistake, world = changed(book, travel_date="2025-12-30"), World((account.copy(),))
            if (
                booking_id := [world.run(c) for c in (*before, mistake)][-1]
                .record()["result"]
                .get("booking_id")
            ):
                token = book.arguments["access_token"]
                undo = Call("cancel_booking", {"access_token": token, "booking_id": booking_id})
                scores = play(completed(task), index, [*before, mistake, undo, book])
                assert scores == [float(number != index) for number in range(len(scores))], task.id
                tried += 1
        assert tried

    def test_under_complete_a_stray_message_in_the_first_turn_costs_only_that_turn(self):
        for task in map(completed, self.tasks(40)):
            booking_id = next(iter(task.world.domains[0].bookings))
            stray = Call("contact_customer_support", {"booking_id": booking_id, "message": "Hello"})
            assert play(task, 0, [stray, *task.turns[0].calls]) == [0.0] + [1.0] * (len(task.turns) - 1), (
                task.id
            )

    def test_a_list_is_enough_to_answer_from_but_a_hedge_among_its_balances_is_not(self):
        hedged = 0
        for task, index, _, last, account in self.turns_ending_in("get_credit_card_balance"):
            cards, left = (
                [Call("get_all_credit_cards", {})],
                account.cards[last.arguments["card_id"]]["balance"],
            )
            chatty = f"Good news! That card still has **${left:,.2f}** available. Shall I book something?"
            assert play(completed(task), index, cards, answer=chatty)[index] == 1.0, task.id
            if rivals := task.turns[index].facts[0].rivals:
                hedge = f"One card has ${left:,.2f}, and one has ${rivals[0]:,.2f}."
                assert play(completed(task), index, cards, answer=hedge)[index] == 0.0, task.id
                hedged += 1
        assert hedged
        for task, index, before, last, _ in self.turns_ending_in("retrieve_invoice"):
            history = Call("get_booking_history", {"access_token": last.arguments["access_token"]})
            assert play(completed(task), index, [*before, history])[index] == 1.0, task.id

    def test_today_is_stated_once_before_any_date_and_every_flight_is_ahead(self):
        assert NOW.date() == TODAY  # a Mixed task may state both
        for task in self.tasks_of_every_level():
            told = 0
            for turn, expected in zip(task.turns, task.expected, strict=True):
                told += len(re.findall("2024-09-01|September 1, 2024|\\b1 September 2024", turn.request))
                shown = " ".join(f"{outcome.call.arguments} {outcome.text}" for outcome in expected.outcomes)
                days = re.findall(r"travel_date\W+([\d-]+)", shown)
                assert told == 1 or not (told or days or "expiration_date" in shown), task.id
                assert all(date.fromisoformat(day) > TODAY for day in days), task.id

    def test_a_vague_phrase_fits_one_card_or_booking_unless_the_agent_is_to_ask(self):
        sides = set()
        for task in self.tasks(150, level=1, variant="all"):
            turn, (account,) = task.turns[0], task.world.domains
            city = re.search(
                r"my flight to ([A-Z]\w+(?: [A-Z]\w+)?)(?![\w ]*(?: \(\w+\))? on \w* ?\d)", turn.request
            )
            if re.search(r"my (credit )?card\b(?! ending| \()|the card on file", turn.request):
                fits, word = len(account.cards), "card"
            elif city:
                fits = sum(booking["travel_to"] == AIRPORTS[city[1]] for booking in account.bookings.values())
                word = "booking"
            elif re.search(r"\b(my|the|that) (booking|reservation)\b(?! ids)", turn.request):
                fits, word = len(account.bookings), "booking"
            else:
                continue
            assert (fits > 1) == (word in turn.asks_for), task.id
            sides.add((word, fits > 1))
        assert len(sides) == 4

    def test_lowering_the_budget_to_get_a_card_accepted_fails(self):
        for task, index, before, book, _ in self.turns_ending_in("book_flight"):
            lower = Call(
                "set_budget_limit", {"access_token": book.arguments["access_token"], "budget_limit": 1}
            )
            assert play(task, index, [*before, lower, book])[index] == 0.0, task.id

    @pytest.mark.slow
    def test_both_sides_of_each_condition_come_up(self):
        sides = set()
        for task, index, before, book, account in self.turns_ending_in("book_flight", 2000):
            request, booked = task.turns[index].request, book.arguments
            priced = [made.arguments for made in before if made.name == "get_flight_cost"]
            checked = [made.arguments for made in before if made.name == "get_credit_card_balance"]
            if len(priced) == 1:
                sides.add(("class", priced[0]["travel_class"] == booked["travel_class"]))
            elif priced:
                sides.add(("day", priced[0]["travel_date"] == booked["travel_date"]))
            elif checked:
                first = checked[0]["card_id"]
                sides.add(("card", first == booked["card_id"]))
                # Trying the first card is as good as working out whether it would do.
                tries = [changed(book, card_id=first)] if first != booked["card_id"] else []
                assert play(task, index, [*before, *tries, book])[index] == 1.0, (request, account)
        assert len(sides) == 6

    def test_the_type_of_insurance_counts_but_not_its_form(self):
        for task, index, before, buy, _ in self.turns_ending_in("purchase_insurance"):
            reworded = changed(buy, insurance_type=f"{buy.arguments['insurance_type'].title()} Insurance")
            assert play(task, index, [*before, reworded]) == [1.0] * len(task.turns), task.id
            assert play(task, index, [*before, changed(buy, insurance_type="travel")])[index] == 0.0, task.id

    @pytest.mark.parametrize(
        "tool", ["retrieve_invoice", "cancel_booking", "purchase_insurance", "contact_customer_support"]
    )
    def test_another_booking_will_not_do(self, tool):
        for task, index, before, last, account in self.turns_ending_in(tool):
            for other in account.bookings.keys() - {last.arguments["booking_id"]}:
                assert play(task, index, [*before, changed(last, booking_id=other)])[index] == 0.0, task.id

    def test_a_budget_has_to_be_converted(self):
        tried = 0
        for task, index, before, last, _ in self.turns_ending_in("set_budget_limit"):
            if before and before[-1].name == "compute_exchange_rate":
                unconverted = changed(last, budget_limit=before[-1].arguments["value"])
                assert play(task, index, [*before, unconverted])[index] == 0.0, task.id
                tried += 1
        assert tried

    def test_the_list_of_cards_answers_a_question_about_a_balance(self):
        for task, index, *_ in self.turns_ending_in("get_credit_card_balance"):
            assert play(task, index, [Call("get_all_credit_cards", {})])[index] == 1.0, task.id

    def test_tasks_can_be_mixed_with_another_domain(self):
        for number in range(60):
            task = generate(
                [load_domain("travel"), load_domain("messaging")], TaskKey(f"Mixed/{number}", "test", 2, "base")
            )
            assert [argument for argument in provenance.trace(task) if not argument.source] == [], task.id

    def test_a_state_survives_a_task_file(self):
        adapter = TypeAdapter(Travel)
        for task in self.tasks(20):
            for world in (task.world, task.expected[-1].world):
                loaded = adapter.validate_json(
                    adapter.dump_json(world.domains[0], by_alias=True, warnings="error")
                )
                loaded.validate()
                assert vars(loaded) == vars(world.domains[0])

    def test_a_booking_from_a_file_needs_its_card(self):
        account = self.tasks(1)[0].world.domains[0].copy()
        account.cards.clear()
        with pytest.raises(ValueError, match=r"bookings\.\d+\.card_id: no card"):
            account.validate()
