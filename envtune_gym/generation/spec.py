"""All that the package knows of a domain. `authoring.register` makes one, for ours and users' alike."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from envtune_gym.core.domain import Domain
from envtune_gym.generation.draw import Draw
from envtune_gym.generation.request import Request, SharedValue
from envtune_gym.generation.scene import Scene, TaskSetup
from envtune_gym.hints.template import Hint
from envtune_gym.registry import load_domain

# Takes a scene, and gives None if it does not suit it.
RequestFunction: TypeAlias = Callable[[Any], Request | None]


@dataclass(frozen=True, eq=False)
class DomainSpec:
    """A registered domain. `register` describes the fields; here each function takes a `Scene`.

    Attributes:
        name: That of the env, and the start of every task id.
        module: Importing it registers the domain.
        calls_per_turn: From level 2 on, the choice of requests steers toward this mean, which is BFCL's.
    """

    name: str
    module: str
    domain: type[Domain]
    scene: Callable[[TaskSetup], Scene[Any]]
    requests: tuple[RequestFunction, ...]
    follow_ups: tuple[RequestFunction, ...]
    hints: Mapping[str, Hint]
    tool_sets: tuple[tuple[str, ...], ...]
    remark: Callable[[Draw], str]
    provides: tuple[Callable[[Any], SharedValue | None], ...] = ()
    uses: tuple[Callable[[Any, SharedValue], Request | None], ...] = ()
    calls_per_turn: float | None = 5.7 / 3.7

    @property
    def key(self) -> str:
        return f"{self.module}:{self.name}"

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickled by name, so that its functions may be lambdas."""
        return load_domain, (self.key,)
