import pytest
from msgspec.structs import replace
from pydantic import TypeAdapter

from envtune_gym.core.world import Call, World
from envtune_gym.domains.messaging.tasks import BLUEPRINT as MESSAGING
from envtune_gym.domains.travel.tasks import BLUEPRINT
from envtune_gym.domains.travel.tools import Travel
from envtune_gym.generation.generator import Order, generate
from tests.generated import provenance
from tests.generated.standard import Standard, action_turns, play


def changed(made, **arguments):
    return replace(made, arguments=made.arguments | arguments)


class TestTravel(Standard):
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
            other = next(card_id for card_id in account.cards if card_id != book.arguments["card_id"])
            slip, world = changed(book, card_id=other), World((account.copy(),))
            booking_id = [world.run(made) for made in (*before, slip)][-1].record()["result"].get("booking_id")
            undo = Call(
                "cancel_booking", {"access_token": book.arguments["access_token"], "booking_id": booking_id}
            )
            assert play(task, index, [*before, slip])[index] == 0.0, task.id
            for repair in ([undo, book], [book, undo]):
                assert play(task, index, [*before, slip, *repair]) == [1.0] * len(task.turns), task.id

    def test_lowering_the_budget_to_get_a_card_accepted_fails(self):
        for task, index, before, book, _ in self.turns_ending_in("book_flight"):
            lower = Call(
                "set_budget_limit", {"access_token": book.arguments["access_token"], "budget_limit": 1}
            )
            assert play(task, index, [*before, lower, book])[index] == 0.0, task.id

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

    def test_facts_and_uses_work_with_another_domain(self):
        for number in range(60):
            task = generate([BLUEPRINT, MESSAGING], Order(f"Mixed/{number}", "test", 2, "base"))
            assert [argument for argument in provenance.trace(task) if not argument.source] == [], task.id

    def test_a_state_survives_a_task_file(self):
        adapter = TypeAdapter(Travel)
        for task in self.tasks(20):
            for world in (task.world, task.expected[-1].world):
                loaded = adapter.validate_json(adapter.dump_json(world.domains[0], warnings="error"))
                loaded.validate()
                assert vars(loaded) == vars(world.domains[0])

    def test_a_booking_from_a_file_needs_its_card(self):
        account = self.tasks(1)[0].world.domains[0].copy()
        account.cards.clear()
        with pytest.raises(ValueError, match=r"bookings\.\d+\.card_id: no card"):
            account.validate()
