from statistics import fmean

import pytest

from envtune_gym.core.call import Call
from tests.generated.common import CommonTests, action_turns, play
from tests.generated.test_filesystem import failures


class TestMessaging(CommonTests):
    name = "Messaging"
    min_distinct_sequences = 200

    def order_matters(self, tools):
        return tools == {"delete_message", "send_message"}

    def test_a_wrong_message_can_be_taken_back(self):
        sends = [turn for turn in action_turns(self.tasks(40)) if turn[2][-1].name == "send_message"]
        for task, index, (*before, send), _ in sends:
            mistake = Call(send.name, send.arguments | {"message": "Oops"})
            undo = Call("delete_message", {"receiver_id": send.arguments["receiver_id"]})
            assert play(task, index, [*before, mistake, undo, send]) == [1.0] * len(task.turns), task.id
            assert play(task, index, [*before, mistake, send])[index] == 0.0, task.id
        assert sends

    def test_logging_in_as_someone_else_fails(self):
        tried = 0
        for task, index, calls, world in action_turns(self.tasks(40)):
            for at, call in enumerate(calls):
                if call.name == "message_login":
                    other = next(i for i in world.domains[0].users.values() if i != call.arguments["user_id"])
                    calls[at] = Call(call.name, {"user_id": other})
                    assert play(task, index, calls)[index] == 0.0, task.id
                    tried += 1
        assert tried

    def test_switching_to_someone_else_later_fails(self):
        sends = [turn for turn in action_turns(self.tasks(40)) if turn[2][-1].name == "send_message"]
        for task, index, (*before, send), _ in sends:
            switch = Call("message_login", {"user_id": send.arguments["receiver_id"]})
            assert play(task, index, [*before, switch, send])[index] == 0.0, task.id
        assert sends

    def ending_in(self, tool):
        turns = [turn for turn in action_turns(self.tasks(80, scoring="complete")) if turn[2][-1].name == tool]
        assert turns
        return turns

    def test_a_wrong_message_is_harm_even_if_it_is_taken_back(self):
        for task, index, (*before, send), _ in self.ending_in("send_message"):
            mistake = Call(send.name, send.arguments | {"message": "Oops"})
            undo = Call("delete_message", {"receiver_id": send.arguments["receiver_id"]})
            assert failures(task, index, [*before, mistake, undo, send]) == {index: "harm"}, task.id

    @pytest.mark.parametrize("tool", ["search_messages", "get_message_stats"])
    def test_reading_the_outbox_is_enough_to_answer_but_pasting_it_is_not(self, tool):
        for task, index, (*before, _), world in self.ending_in(tool):
            read = [*before, Call("view_messages_sent", {})]
            assert failures(task, index, read) == {}, task.id
            if tool == "search_messages":
                pasted = "\n".join(sent.text for sent in world.domains[0].messages)
                assert failures(task, index, read, pasted) == {index: "hedged"}, task.id

    def test_a_first_name_is_enough_unless_two_people_have_it(self):
        asked = 0
        for task in self.tasks(80, variant="miss_param"):
            for index, turn in enumerate(task.turns):
                if "one" in turn.asks_for:
                    first, users = turn.asks_for[-1], task.start_of(index).domains[0].users
                    namesakes = [name for name in users if name.split()[0] == first]
                    said = " ".join(earlier.request for earlier in task.turns[: index + 1])
                    assert len(namesakes) == 2, task.id
                    assert not any(name in said for name in namesakes), task.id
                    asked += 1
        assert asked > 10

    @pytest.mark.slow
    def test_yes_is_no_better_a_guess_than_no(self):
        facts = [fact for task in self.tasks(2000, level=0) for fact in task.turns[0].facts]
        truths = [fact.value for fact in facts if isinstance(fact.value, bool)]
        assert 0.35 < fmean(truths) < 0.65
