"""The state of a domain while a task is generated, with what the conversation has covered so far."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from envtune_gym.core.call import Call, Outcome
from envtune_gym.core.domain import Domain
from envtune_gym.core.world import World
from envtune_gym.generation.draw import Draw
from envtune_gym.generation.people import Person
from envtune_gym.generation.request import Request

DomainT = TypeVar("DomainT", bound=Domain)


class TaskSetup(NamedTuple):
    """What the domains of one task have in common.

    Attributes:
        padded: The task is of the `long_context` variant, so its state should be bulky.
        user: The person who makes the requests.
    """

    draw: Draw
    level: int
    padded: bool
    user: Person
    variant: str = "base"


class Scene(ABC, Generic[DomainT]):
    """What a request function is given. Subclass it where requests depend on what was said before.

    It also has the fields of `TaskSetup`. A request function must not change it, since the generator
    may discard what the function makes.

    Attributes:
        state: The domain, as the reference calls so far have left it.
        opening: No request has been made yet, so the agent has had no chance to move or log in.
        subject: The `subject` of the request just before, if it was in this domain.
    """

    def __init__(self, setup: TaskSetup) -> None:
        self.draw, self.level, self.padded, self.user, self.variant = setup
        self.opening = True
        self.subject: Any = None
        self.state = self.sample()

    @abstractmethod
    def sample(self) -> DomainT:
        """The state to start from. At level 0, no request may need a call to prepare for it."""

    def prepare(self, request: Request) -> Request:
        """Add what many kinds of request need first, such as logging in. It changes nothing itself."""
        return request

    def note(self, outcomes: Sequence[Outcome]) -> None:
        """Remember what later requests may refer to. These calls, of one request, have just run."""

    def result_of(self, *calls: Call) -> Any:
        """What the last of these calls would give, if they ran now."""
        world = World((self.state.copy(),))
        return [world.run(call) for call in calls][-1].record()["result"]
