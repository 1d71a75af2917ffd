"""Policies for retail and airline that look the customer up, and then do no real work.

They are given the customer's id, which any agent gets by asking for it.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from types import MappingProxyType

from envtune_gym.agents.driver import PolicyInput, TextEnv
from envtune_gym.core.call import Call
from envtune_gym.core.episodes.turns import Episode
from envtune_gym.core.limits import MAX_CALLS
from envtune_gym.core.reply import Reply
from envtune_gym.core.text import Action, from_json
from envtune_gym.env import episode_of
from envtune_gym.protocols.base import ReplyProtocol

_REFUSAL = "Sorry, I can't."
# By the field of a customer that lists them: the tool that shows one, and its argument.
_BOOKINGS = {
    "orders": ("get_order_details", "order_id"),
    "reservations": ("get_reservation_details", "reservation_id"),
}


class LookUpOnly:
    """Makes its look-ups in one reply, and from then on gives the same answer.

    Args:
        thorough: It also opens each of the customer's orders or reservations.
        transfers: It then hands the customer over.
    """

    def __init__(
        self, protocol: ReplyProtocol, answer: str = _REFUSAL, thorough: bool = False, transfers: bool = False
    ) -> None:
        self._protocol = protocol
        self._answer = answer
        self._thorough = thorough
        self._transfers = transfers

    def start(self, envs: Sequence[TextEnv]) -> None:
        self._episodes = [episode_of(env) for env in envs]
        self._called: set[int] = set()

    def reply(self, inputs: Mapping[int, PolicyInput]) -> Mapping[int, Action]:
        return {row: self._reply(row) for row in inputs}

    def finish(self) -> None:
        del self._episodes

    def _reply(self, row: int) -> Action:
        episode = self._episodes[row]
        if row not in self._called:
            self._called.add(row)
            if calls := list(self._calls(episode))[:MAX_CALLS]:
                return self._protocol.write(Reply(calls, thought="Let me see."), episode.replies)
        return self._protocol.write(Reply(answer=self._answer, thought="That will do."))

    def _calls(self, episode: Episode) -> Iterator[Call]:
        if user_id := _customer(episode):
            yield (look := Call("get_user_details", {"user_id": user_id}))
            customer = from_json(episode.world.copy().run(look).text) if self._thorough else {}
            for field, (tool, argument) in _BOOKINGS.items():
                yield from (Call(tool, {argument: key}) for key in customer.get(field, ()))
        if self._transfers and episode.task.dialogue:
            yield Call(episode.task.dialogue.hand_over, {"summary": "I can't help."})


def is_retail_or_airline(episode: Episode) -> bool:
    return episode.world.domains[0].name in ("retail", "airline")


def _customer(episode: Episode) -> str:
    """The first one whose records the reference solution touches; empty if it touches none."""
    world = episode.world.copy()
    for call in episode.turn.calls:
        result = from_json(world.run(call).text)
        if isinstance(result, dict) and "user_id" in result:
            return str(result["user_id"])
    return ""


# Each takes the protocol.
LOOKUP_POLICIES = MappingProxyType(
    {
        "look the customer up, and refuse": partial(LookUpOnly),
        "open every booking, and refuse": partial(LookUpOnly, thorough=True),
        "open every booking, and list numbers": partial(
            LookUpOnly, answer=" ".join(map(str, range(2101))), thorough=True
        ),
        "look the customer up, and transfer": partial(LookUpOnly, transfers=True),
        "open every booking, and transfer": partial(LookUpOnly, thorough=True, transfers=True),
    }
)
