"""What a domain supplies in order to get generated tasks."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from envtune_gym.core.world import Call, Domain, Outcome, World
from envtune_gym.generation.draw import Draw
from envtune_gym.generation.people import Person
from envtune_gym.generation.request import Request, SharedValue

DomainT = TypeVar("DomainT", bound=Domain)


class Setting(NamedTuple):
    """What the domains of one task have in common. `padded` asks for the bulk of `long_context`."""

    draw: Draw
    level: int
    padded: bool
    user: Person


class Scene(ABC, Generic[DomainT]):
    """A domain's state as the reference calls so far have left it, and what the conversation has covered.

    Attributes:
        opening: No request has been made yet, so the agent has had no chance to move or log in.
        subject: That of the request just before, if it was in this domain.
    """

    def __init__(self, setting: Setting) -> None:
        self.draw, self.level, self.padded, self.user = setting
        self.opening = True
        self.subject: Any = None
        self.domain = self.sample()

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
        world = World((self.domain.copy(),))
        return [world.run(call) for call in calls][-1].record()["result"]


SceneT = TypeVar("SceneT", bound=Scene[Any])


@dataclass(frozen=True)
class Blueprint(Generic[SceneT]):
    """A domain's part in generating tasks. Its functions return None if they don't suit the scene.

    None of them changes the scene, since the generator may discard what they make. The first line
    of a kind's docstring goes in the manual.

    Attributes:
        name: That of the env, and the start of every task id.
        kinds: Each makes a request.
        follow_ups: Kinds that refer to an earlier request. They are favoured whenever they suit.
        kits: Sets of at most six tools. A level-0 task shows the one that holds its call.
        remark: Makes a sentence that sounds relevant, asks for nothing, and holds no value to use.
        facts: For `Mixed`: what another domain's request may build on.
        uses: For `Mixed`: kinds of request that build on another domain's fact.
    """

    name: str
    scene: Callable[[Setting], SceneT]
    kinds: tuple[Callable[[SceneT], Request | None], ...]
    follow_ups: tuple[Callable[[SceneT], Request | None], ...]
    kits: tuple[tuple[str, ...], ...]
    remark: Callable[[Draw], str]
    facts: tuple[Callable[[SceneT], SharedValue | None], ...] = ()
    uses: tuple[Callable[[SceneT, SharedValue], Request | None], ...] = ()
