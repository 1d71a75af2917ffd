"""The interface of a simulated user, who talks freely and may have tools of their own."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from envtune_gym.core.call import Call, Outcome
from envtune_gym.core.world import World

# How a `user_error` begins if the conversation came to its end, and only its judge failed.
THE_JUDGE = "The judge"


class UserActions(NamedTuple):
    """What a user can do while working out a reply.

    Attributes:
        run: Makes a call with one of the user's own tools. The agent sees only what the user then says.
        world: To read, as when checking a switch before flipping it. A user never changes it directly.
    """

    run: Callable[[Call], Outcome]
    world: World


class UserReply(NamedTuple):
    """A user's reply.

    Attributes:
        awaits: They leave with words that the agent may still have to act on, such as their consent.
    """

    text: str
    leaves: bool = False
    awaits: bool = False


class User(Protocol):
    """The user of one episode. It has to survive `copy.deepcopy` and `pickle`."""

    def reply(self, message: str, actions: UserActions) -> UserReply:
        """Respond to an answer of the agent's. Raises `UserFailed` if whatever plays the user can't."""


class RecordedUser:
    """Says again what a user said, and leaves with the last of it."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._left = list(texts)

    def reply(self, message: str, actions: UserActions) -> UserReply:
        return UserReply(self._left.pop(0) if self._left else "", leaves=not self._left)


class UserFailed(Exception):
    """The user's model gave no usable reply. That is no fault of the agent's, so nothing is scored."""
