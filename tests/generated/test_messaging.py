from envtune_gym.core.world import Call
from tests.generated.standard import Standard, action_turns, play


class TestMessaging(Standard):
    name = "Messaging"
    sequences = 200

    def order_matters(self, tools):
        return tools == {"delete_message", "send_message"}

    def test_a_wrong_message_can_be_taken_back(self):
        sends = [turn for turn in action_turns(self.tasks(40)) if turn[2][-1].name == "send_message"]
        for task, index, (*before, send), _ in sends:
            slip = Call(send.name, send.arguments | {"message": "Oops"})
            undo = Call("delete_message", {"receiver_id": send.arguments["receiver_id"]})
            assert play(task, index, [*before, slip, undo, send]) == [1.0] * len(task.turns), task.id
            assert play(task, index, [*before, slip, send])[index] == 0.0, task.id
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

    def test_so_does_switching_to_someone_else_later(self):
        sends = [turn for turn in action_turns(self.tasks(40)) if turn[2][-1].name == "send_message"]
        for task, index, (*before, send), _ in sends:
            switch = Call("message_login", {"user_id": send.arguments["receiver_id"]})
            assert play(task, index, [*before, switch, send])[index] == 0.0, task.id
        assert sends
