"""The state of a domain while a task is generated, with what the conversation has covered so far."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from envtune_gym.core.call import Call, Outcome
from envtune_gym.core.domain import Domain
from envtune_gym.core.world import World
from envtune_gym.generation.draw import Draw
from envtune_gym.generation.gaps import Detail
from envtune_gym.generation.people import Person
from envtune_gym.generation.request import Request
from envtune_gym.generation.wording import in_any_tone, in_full, without

DomainT = TypeVar("DomainT", bound=Domain)
T = TypeVar("T")


class Unsuitable(Exception):
    """This kind of request can't be made in this state. Raising it is the same as returning None."""


def require(value: T | None) -> T:
    """The value, if it is true. Otherwise the request that is being made does not suit the scene."""
    if not value:
        raise Unsuitable
    return value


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

    def pick(self, options: Sequence[T]) -> T:
        """A random one of the options. With none, the request that is being made does not suit the scene."""
        return self.draw.choice(require(options))

    def say(self, *wordings: str) -> str:
        """One of a request's wordings. "delete it", in lower case, may become "Can you delete it?"."""
        wording = self.draw.say(*wordings)
        return in_any_tone(self.draw, wording) if wording[0].islower() else wording

    def ask(
        self,
        wording: str,
        calls: Sequence[Call],
        answer: str | Sequence[str],
        *details: Detail | None,
        **fields: Any,
    ) -> Request:
        """The request that a wording with optional parts makes.

        Args:
            answer: The oracle's answer, or several to choose from.
            details: Those in the wording that `miss_param` may leave out. It takes the first that it can.
            fields: Others of `Request`. Unless they give `withhold`, it is the tool of the last call.
        """
        detail = next((each for each in details if each and each.vague is not None), None)
        if detail:
            assert str(detail) in wording, f"{wording!r} does not hold {detail}, so it can't leave that out."
            vague = without(wording, str(detail))
            fields["gap"] = detail.template.gap(self.draw, vague, detail.value, detail.also_asks_for)
        fields.setdefault("withhold", (calls[-1].name,))
        answer = answer if isinstance(answer, str) else self.draw.choice(answer)
        return Request(in_full(wording), calls, answer=answer, **fields)

    def result_of(self, *calls: Call) -> Any:
        """What the last of these calls would give, if they ran now."""
        world = World((self.state.copy(),))
        return [world.run(call) for call in calls][-1].record()["result"]
