"""Gives a user's domain an id."""

import inspect
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, is_dataclass
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

import gymnasium as gym

from envtune_gym.authoring.domain import Domain
from envtune_gym.authoring.mistakes import mistake_in
from envtune_gym.core.task import TaskSource
from envtune_gym.errors import UsageError, check_choice
from envtune_gym.generation.blueprint import Blueprint, Scene, Setting
from envtune_gym.generation.draw import Draw
from envtune_gym.generation.generator import LEVEL_0_TOOLS, REQUESTS_BY_LEVEL
from envtune_gym.generation.request import Request
from envtune_gym.generation.source import GeneratedTasks
from envtune_gym.hints import pack
from envtune_gym.registry import ENTRIES, OWN_SOURCE, register_id
from envtune_gym.scoring.complete import SCORINGS

DomainT = TypeVar("DomainT", bound=Domain)
_REMARKS = ("It has been a busy week.", "There is no hurry.", "I have been meaning to do this.", "Thanks.")
# Like Gymnasium's registry, it is filled as modules are imported. It is by module and name.
_BLUEPRINTS: dict[tuple[str, str], Blueprint[Any]] = {}


def register(
    name: str,
    domain: type[DomainT],
    *,
    sample: Callable[[Draw, int], DomainT],
    requests: Sequence[Callable[[DomainT, Draw], Request | None]],
    hints: str | os.PathLike[str] | None = None,
    scoring: str = "strict",
) -> str:
    """Register `name-v0`, with every level, variant and split. Call it when your module is imported.

    Args:
        sample: Makes a task's first state, from its random stream and its level.
        requests: Each makes a request for the present state, or gives None if it does not suit.
        hints: A hint pack for the domain's error codes.
        scoring: The id's default: `strict`, or `complete`, which also judges harm and what the agent says.

    Returns:
        The id with its module, which works in any process that can import that.
    """
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name) or name.lower() in (e.name.lower() for e in ENTRIES):
        raise UsageError(f"name={name!r} is not valid. Use letters and digits, and no built-in env's name.")
    based = isinstance(domain, type) and issubclass(domain, Domain)
    if not (based and is_dataclass(domain) and domain.tools and hasattr(domain, "name")):
        raise UsageError(
            f"{domain!r} has to be a @dataclass based on Domain, with a `name` and a @tool method."
        )
    if not requests:
        raise UsageError("requests is empty. Give at least one function that makes a Request.")
    check_choice("scoring", scoring, SCORINGS)
    names = [field.name for field in fields(domain)]
    if isinstance(domain.session, str) or not all(field in names for field in domain.session):
        raise UsageError(
            f"{domain.__name__} has session={domain.session!r}. Give a tuple of names from: {', '.join(names)}."
        )
    pack.add_domain(domain.name, domain.tools, Path(hints) if hints else None)
    # The generator uses a kind once in a task, so each is given often enough for the longest.
    copies = -(-2 * max(REQUESTS_BY_LEVEL[-1]) // len(requests))
    kinds = tuple(_Kind(make) for make in requests for _ in range(copies))
    tools = list(domain.tools)
    kits = tuple(
        tuple((tools[start:] + tools)[: min(len(tools), LEVEL_0_TOOLS)])
        for start in range(0, len(tools), LEVEL_0_TOOLS)
    )
    module = _loading_module()
    _BLUEPRINTS[module, name] = Blueprint(name, partial(_Scene, sample), kinds, (), kits, _remark)
    gym.registry.pop(f"{name}-v0", None)  # a notebook's cell may run again
    register_id(f"{name}-v0", source=OWN_SOURCE, domain=f"{module}:{name}", scoring=scoring)
    return f"{name}-v0" if module == "__main__" else f"{module}:{name}-v0"


def _loading_module() -> str:
    """The module whose import led here. Importing it again registers the id in another process."""
    frame = inspect.currentframe()
    while frame and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    name: str = frame.f_globals.get("__name__", "__main__") if frame else "__main__"
    return "__main__" if name == "__mp_main__" else name  # a script, in a spawned process


def unused_requests(domain: str) -> list[str]:
    """The names of the functions that have yet to make a request in this process."""
    used = {kind.make for kind in _kinds(domain) if kind.used}
    return sorted({kind.__name__ for kind in _kinds(domain) if kind.make not in used})


def has_facts(domain: str) -> bool:
    """Whether a request that was made in this process had any."""
    return any(kind.had_facts for kind in _kinds(domain))


def _kinds(domain: str) -> list["_Kind"]:
    module, _, name = domain.partition(":")
    return [kind for kind in _BLUEPRINTS[module, name].kinds if isinstance(kind, _Kind)]


def own_tasks(
    domain: str, split: str = "train", variant: str = "base", level: int = 2, scoring: str = "strict"
) -> TaskSource:
    module, _, name = domain.partition(":")
    if (module, name) not in _BLUEPRINTS:
        import_module(module)
    return GeneratedTasks(name, (_BLUEPRINTS[module, name],), split, variant, level, scoring)


class _Scene(Scene[Any]):
    def __init__(self, sample: Callable[[Draw, int], Domain], setting: Setting) -> None:
        self._sample = sample
        super().__init__(setting)

    def sample(self) -> Domain:
        return self._sample(self.draw, self.level)


@dataclass(eq=False)
class _Kind:
    make: Callable[[Any, Draw], Request | None]
    used: bool = False
    had_facts: bool = False

    def __post_init__(self) -> None:
        self.__name__ = getattr(self.make, "__name__", "A request")

    def __call__(self, scene: _Scene) -> Request | None:
        # It gets a copy, so that a slip in it can't change the task's state.
        request = self.make(scene.domain.copy(), scene.draw)
        if request is not None:
            if problem := mistake_in(request, scene.domain.tools):
                raise UsageError(f"{self.__name__} {problem}")
            self.used, self.had_facts = True, self.had_facts or bool(request.facts)
        return request


def _remark(draw: Draw) -> str:
    return draw.choice(_REMARKS)
