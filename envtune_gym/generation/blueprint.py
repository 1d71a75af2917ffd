"""What a domain supplies in order to get generated tasks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from envtune_gym.core.checks import Check
from envtune_gym.core.world import Call, World
from envtune_gym.generation.draw import Draw


class Gap(NamedTuple):
    """A request with one value left out that the agent has no way to find.

    Attributes:
        vague: The request without the value.
        question: What the oracle asks.
        supply: The user's reply, with the value.
    """

    vague: str
    question: str
    supply: str


@dataclass(frozen=True)
class Request:
    """One thing that a user asks for, and the calls that do it.

    Attributes:
        gap: Makes it fit for `miss_param`.
        withhold: Makes it fit for `miss_func`: without these tools there is no way to do it.
        checks: Conditions beyond the compared state and the results.
        subject: What the next request may refer back to. Only the domain's scene reads it.
    """

    text: str
    calls: Sequence[Call]
    gap: Gap | None = None
    withhold: tuple[str, ...] = ()
    checks: tuple[Check, ...] = ()
    subject: Any = None


class Scene(Protocol):
    """A world as the reference calls so far have left it, and what the conversation has covered."""

    @property
    def world(self) -> World: ...

    def note(self, request: Request) -> None:
        """Take note of a request whose calls have just run."""


SceneT = TypeVar("SceneT", bound=Scene)


@dataclass(frozen=True)
class Blueprint(Generic[SceneT]):
    """A domain's part in generating tasks.

    Attributes:
        name: The start of every task id.
        scene: Samples a world, given the level and whether to pad it for `long_context`.
        kinds: Each makes a request that suits the scene, or returns None. None changes the scene.
        kits: Sets of at most six tools. A level-0 task shows the one that holds its call.
    """

    name: str
    scene: Callable[[Draw, int, bool], SceneT]
    kinds: tuple[Callable[[SceneT], Request | None], ...]
    kits: tuple[tuple[str, ...], ...]
