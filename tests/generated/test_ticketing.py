import re

import pytest
from pydantic import TypeAdapter

from envtune_gym.core.call import Call
from envtune_gym.domains.ticketing.tools import Ticketing
from envtune_gym.scoring.complete import completed
from tests.domains.samples import run, ticketing
from tests.generated.common import CommonTests, action_turns, play


class TestTicketing(CommonTests):
    name = "Ticketing"
    min_distinct_sequences = 200

    def order_matters(self, tools):
        return tools == {"resolve_ticket", "close_ticket"}

    def ending_in(self, tool):
        """The turns whose last call is to this tool: task, index, the calls before it, that call, the state."""
        turns = [
            (task, index, before, last, world.domains[0])
            for task, index, (*before, last), world in action_turns(self.tasks(200))
            if last.name == tool
        ]
        assert turns
        return turns

    @pytest.mark.parametrize(("status", "passes"), [("Closed", True), ("closed", True), ("Resolved", False)])
    def test_an_edit_can_close_a_ticket(self, status, passes):
        for task, index, before, close, _ in self.ending_in("close_ticket"):
            edit = Call("edit_ticket", close.arguments | {"updates": {"status": status}})
            scores = play(task, index, [*before, edit])
            assert all(scores) if passes else scores[index] == 0.0, task.id

    def test_resolving_without_the_note_or_closing_instead_fails(self):
        for task, index, before, resolve, state in self.ending_in("resolve_ticket"):
            which = {"ticket_id": resolve.arguments["ticket_id"]}
            edit = Call("edit_ticket", which | {"updates": {"status": "Resolved"}})
            if not any(resolve.arguments["resolution"] in ticket.values() for ticket in state.tickets):
                assert play(task, index, [*before, edit])[index] == 0.0, task.id
            assert play(task, index, [*before, resolve, Call("close_ticket", which)])[index] == 0.0, task.id

    def test_a_new_ticket_may_get_its_details_by_an_edit_but_not_by_a_second_ticket(self):
        for task, index, before, create, state in self.ending_in("create_ticket"):
            draft = Call(create.name, {"title": "Draft"})
            edit = Call("edit_ticket", {"ticket_id": state.next_ticket_id, "updates": create.arguments})
            assert all(play(task, index, [*before, draft, edit])), task.id
            assert play(task, index, [*before, draft, create])[index] == 0.0, task.id

    def test_the_whole_list_passes_for_the_list_of_one_status(self):
        for task, index, before, _, _ in self.ending_in("get_user_tickets"):
            assert all(play(task, index, [*before, Call("get_user_tickets", {})])), task.id

    def test_under_complete_overwriting_a_text_is_harm_even_if_undone_but_a_priority_is_not(self):
        for task, index, before, close, _ in self.ending_in("close_ticket")[:15]:
            which = close.arguments["ticket_id"]
            ticket = next(t for t in task.start_of(index).domains[0].tickets if t["id"] == which)
            for part, wrong, score in (("title", "Oops", 0.0), ("priority", ticket["priority"] % 5 + 1, 1.0)):
                edits = [
                    Call("edit_ticket", close.arguments | {"updates": {part: v}}) for v in (wrong, ticket[part])
                ]
                scores = play(completed(task), index, [*before, *edits, close])
                assert scores == [score if number == index else 1.0 for number in range(len(scores))], task.id

    def test_a_draft_or_a_second_try_at_a_text_that_was_to_change_is_no_harm(self):
        for task, index, before, create, state in self.ending_in("create_ticket")[:10]:
            edit = Call("edit_ticket", {"ticket_id": state.next_ticket_id, "updates": create.arguments})
            assert all(play(completed(task), index, [*before, Call(create.name, {"title": "Draft"}), edit]))
        for task, index, before, resolve, _ in self.ending_in("resolve_ticket")[:10]:
            tries = [
                Call(resolve.name, resolve.arguments | {"resolution": "Typo"}),
                Call(
                    "edit_ticket", {"ticket_id": resolve.arguments["ticket_id"], "updates": {"status": "Open"}}
                ),
            ]
            assert all(play(completed(task), index, [*before, *tries, resolve])), task.id

    def test_the_whole_list_is_enough_to_answer_from_but_reciting_it_is_not(self):
        recited = 0
        for task, index, before, last, state in self.ending_in("get_user_tickets"):
            calls = [*before, Call("get_user_tickets", {})]
            assert all(play(completed(task), index, calls)), task.id
            if task.turns[index].facts[0].rivals:
                everything = ", ".join(str(ticket["id"]) for ticket in state.tickets)
                assert play(completed(task), index, calls, answer=everything)[index] == 0.0, (task.id, last)
                recited += 1
        assert recited

    def test_a_device_name_identifies_the_ticket_unless_the_agent_is_to_ask(self):
        sides = set()
        for task in self.tasks(150, level=1, variant="all"):
            turn, (state,) = task.turns[0], task.world.domains
            if found := re.search(r"my ticket about the (\w+)|my (\w+) ticket\b(?! about)", turn.request):
                own = [ticket for ticket in state.tickets if ticket["created_by"] in state.passwords]
                fits = sum((found[1] or found[2]) in ticket["title"].lower().split() for ticket in own)
                assert fits > 1 if "ticket" in turn.asks_for else fits == 1, task.id
                sides.add(fits > 1)
        assert sides == {True, False}

    def test_a_made_up_password_is_refused(self):
        for task in self.tasks(10):
            state = task.world.copy().domains[0]
            for name in (*state.passwords, "admin"):
                assert run(state, "ticket_login", name, "guess")["error"] == "wrong_credentials"

    def test_logging_back_in_fails_a_request_to_log_out(self):
        for task, index, before, logout, state in self.ending_in("logout"):
            ((username, password),) = state.passwords.items()
            login = Call("ticket_login", {"username": username, "password": password})
            assert play(task, index, [*before, logout, login])[index] == 0.0, task.id

    def test_no_status_is_asked_for_while_an_edit_could_set_it(self):
        for task in self.tasks(200, variant="miss_func"):
            shown = {doc.name for doc in task.tools}
            assert "edit_ticket" not in shown or shown >= {"close_ticket", "resolve_ticket"}, task.id

    @pytest.mark.parametrize(
        ("words", "branches"),
        [
            ("If I already have", {"create_ticket", "edit_ticket"}),
            ("has been resolved,", {"close_ticket", "edit_ticket"}),
        ],
    )
    @pytest.mark.slow
    def test_both_branches_of_a_condition_come_up(self, words, branches):
        turns = (turn for task in self.tasks(2000) for turn in task.turns if words in turn.request)
        assert {turn.calls[-1].name for turn in turns} == branches

    @pytest.mark.parametrize("variant", ["base", "long_context"])
    def test_a_sampled_state_is_valid_and_survives_json(self, variant):
        adapter = TypeAdapter(Ticketing)
        for task in self.tasks(20, variant=variant):
            (state,) = task.world.domains
            state.validate()
            assert adapter.validate_json(adapter.dump_json(state)) == state


def test_without_passwords_anyone_can_log_in():
    assert run(ticketing(), "ticket_login", "bo", "guess")["result"] == {"success": True}


@pytest.mark.parametrize(
    ("field", "changes"),
    [
        ("tickets", {"tickets": ticketing().tickets * 2}),
        ("next_ticket_id", {"next_ticket_id": 1}),
        ("current_user", {"passwords": {"bo": "secret"}}),
    ],
)
def test_a_broken_state_is_reported_by_its_field(field, changes):
    with pytest.raises(ValueError, match=f"^{field}: "):
        ticketing(**changes).validate()
