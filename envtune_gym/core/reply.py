"""What the agent does in one step, in no particular format."""

from collections.abc import Sequence

from msgspec import Struct

from envtune_gym.core.call import Call


class Reply(Struct, frozen=True):
    """Either tool calls or an answer.

    Attributes:
        answer: What it says to the user; None if it makes calls.
        thought: The reasoning before it, which is never scored.
    """

    calls: Sequence[Call] = ()
    answer: str | None = None
    thought: str = ""
