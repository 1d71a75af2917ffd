"""`register`: checks a domain's parts, puts its spec in the registry, and gives it an id."""

import inspect
import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields, is_dataclass, replace
from functools import partial
from typing import Any

import gymnasium as gym

from envtune_gym.authoring.functions import FunctionDomain, function_domain, holding
from envtune_gym.core.domain import Domain
from envtune_gym.errors import UsageError, check_choice
from envtune_gym.generation.draw import Draw
from envtune_gym.generation.generator import LEVEL_0_TOOLS
from envtune_gym.generation.request import Request, SharedValue
from envtune_gym.generation.scene import Scene, TaskSetup
from envtune_gym.generation.spec import DomainSpec, RequestFunction
from envtune_gym.hints.pack import domain_hints
from envtune_gym.hints.template import keyword
from envtune_gym.registry import BUILTIN_DOMAINS, DOMAIN_SOURCE, ENTRIES, SIMULATORS, add_domain, register_id
from envtune_gym.scoring.complete import SCORINGS

_REMARKS = (
    *("It has been a busy week.", "There is no hurry.", "I'm about to go into a meeting.", "What a day."),
    *("I'm on my phone, so I'll keep it short.", "Nearly forgot about this one.", "I'll be back after lunch."),
    *("We're short-handed today.", "I'm working through a long list.", "Sorry for the rush."),
)


def register(
    name: str,
    domain: type,
    *,
    sample: Callable[[Draw, int], Any] | type[Scene[Any]],
    requests: Sequence[Callable[..., Request | None]],
    hints: str | os.PathLike[str] | Mapping[str, str] | None = None,
    scoring: str = "strict",
    tools: Sequence[Callable[..., Any]] = (),
    errors: Sequence[type[Exception]] | Mapping[type[Exception], str] = (),
    compared_state: Callable[[Any], object] | None = None,
    follow_ups: Sequence[Callable[..., Request | None]] = (),
    tool_sets: Sequence[Sequence[str]] = (),
    remark: Callable[[Draw], str] | None = None,
    provides: Sequence[Callable[..., SharedValue | None]] = (),
    uses: Sequence[Callable[..., Request | None]] = (),
) -> str:
    """Register `name-v0`, with every level, variant and split. Call it when your module is imported.

    Args:
        domain: A `Domain` dataclass. Or, with `tools`, the type of your state.
        sample: `sample(draw, level)` makes a task's first state. Or it is a subclass of `Scene`, and then
            the functions below take the scene in place of `(state, draw)`.
        requests: Each `function(state, draw)` makes a request, or gives None if it does not suit the state.
        hints: A hint for each error code: a dict of templates, or the path of a hint pack.
        scoring: The id's default: `strict`, or `complete`, which also judges harm and what the agent says.
        tools: Typed functions that take the state first.
        errors: The exceptions with which a tool refuses a call, or a dict that gives each its error code.
            `KeyError` gets `key_error`. The state is put back, and a hint may use the text as `{detail}`.
        compared_state: With `tools`, gives the part of the state that scoring compares. By default, all.
        follow_ups: Request functions that refer to an earlier request. They are favoured when they suit.
        tool_sets: Sets of at most six tools. A level-0 task shows the first that holds its call.
        remark: Makes a sentence that sounds relevant, but asks for nothing and holds no value to use.
        provides: For `Mixed`: each `function(state, draw)` gives a `SharedValue` for another domain to use.
        uses: For `Mixed`: each `function(state, draw, value)` makes a request that uses such a value.

    Returns:
        The id with its module, which works in any process that can import that.
    """
    module = _loading_module()
    builtin = next((entry for entry in BUILTIN_DOMAINS.values() if entry.module == module), None)
    if not builtin:
        _check_name(name)
    check_choice("scoring", scoring, SCORINGS)
    if not requests:
        raise UsageError("requests is empty. Give at least one function that makes a Request.")
    has_scene = isinstance(sample, type) and issubclass(sample, Scene)
    if tools or compared_state:
        if has_scene or (isinstance(domain, type) and issubclass(domain, Domain)):
            raise UsageError(
                "`tools` and `compared_state` are for a plain state and a `sample` function. "
                "A Domain has them as methods."
            )
        domain = function_domain(f"{module}:{name}", domain, tools, compared_state)
    checked = _checked_domain(domain, builtin is not None)
    if errors:
        checked.ordinary_errors = _error_codes(errors)

    def over_scenes(functions: Sequence[Any]) -> tuple[Any, ...]:
        return tuple(functions if has_scene else map(_over_scene, functions))

    spec = make_spec(
        name,
        module,
        checked,
        scene=sample if has_scene else partial(_PlainScene, checked, sample),  # type: ignore[arg-type]
        requests=over_scenes(requests),
        follow_ups=over_scenes(follow_ups),
        hints=hints or {},
        tool_sets=tool_sets,
    )
    spec = replace(spec, remark=remark or spec.remark, provides=over_scenes(provides), uses=over_scenes(uses))
    add_domain(spec)
    if builtin:  # it has had its id since the package was imported
        return builtin.id
    gym.registry.pop(f"{name}-v0", None)  # a notebook's cell may run again
    register_id(f"{name}-v0", source=DOMAIN_SOURCE, domain=spec.key, scoring=scoring)
    return f"{name}-v0" if module == "__main__" else f"{spec.key}-v0"


def make_spec(
    name: str,
    module: str,
    domain: type[Domain],
    *,
    scene: Callable[[TaskSetup], Scene[Any]],
    requests: Sequence[RequestFunction],
    follow_ups: Sequence[RequestFunction],
    hints: str | os.PathLike[str] | Mapping[str, str],
    tool_sets: Sequence[Sequence[str]],
) -> DomainSpec:
    """The part of `register` that gives no id, since all services share one."""
    own_hints, sets = domain_hints(domain.name, hints), _tool_sets(list(domain.tools), tool_sets)
    return DomainSpec(name, module, domain, scene, tuple(requests), tuple(follow_ups), own_hints, sets, _remark)


def _remark(draw: Draw) -> str:
    return draw.choice(_REMARKS)


def _loading_module() -> str:
    """The module whose import led here. Importing it again registers the id in another process."""
    frame = inspect.currentframe()
    while frame and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    name: str = frame.f_globals.get("__name__", "__main__") if frame else "__main__"
    return "__main__" if name == "__mp_main__" else name  # a script, in a spawned process


def _check_name(name: str) -> None:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name) or name.lower() in (e.name.lower() for e in ENTRIES):
        raise UsageError(f"name={name!r} is not valid. Use letters and digits, and no built-in env's name.")


def _checked_domain(domain: type, builtin: bool) -> type[Domain]:
    if not (isinstance(domain, type) and issubclass(domain, Domain)):
        raise UsageError(f"{domain!r} is no Domain. Base it on Domain, or pass its functions as tools=[...].")
    if not (is_dataclass(domain) and domain.tools and hasattr(domain, "name")):
        raise UsageError(
            f"{domain!r} has to be a @dataclass based on Domain, with a `name` and a @tool method."
        )
    name, names = domain.name, [field.name for field in fields(domain)]
    if not name or name != keyword(name) or (name in {*BUILTIN_DOMAINS, *SIMULATORS} and not builtin):
        raise UsageError(
            f"A domain can't have the name {name!r}. Use lower case, and no built-in domain's name."
        )
    if isinstance(domain.session, str) or not all(field in names for field in domain.session):
        raise UsageError(
            f"{domain.__name__} has session={domain.session!r}. Give a tuple of names from: {', '.join(names)}."
        )
    return domain


def _error_codes(errors: Any) -> dict[type[Exception], str]:
    kinds = list(errors) if isinstance(errors, list | tuple | set | Mapping) else [errors]
    if not all(isinstance(kind, type) and issubclass(kind, Exception) for kind in kinds):
        raise UsageError(
            f"errors={errors!r} is not valid. Give exception classes, such as (KeyError, ValueError)."
        )
    if isinstance(errors, Mapping):
        return dict(errors)
    return {kind: re.sub(r"(?<=[a-z])(?=[A-Z])", "_", kind.__name__).lower() for kind in kinds}


def _tool_sets(tools: list[str], given: Sequence[Sequence[str]]) -> tuple[tuple[str, ...], ...]:
    """Those given, and then sets of neighbours, so that every tool is in one."""
    if unknown := [name for names in given for name in names if name not in tools]:
        raise UsageError(f"tool_sets has {unknown[0]!r}. Give lists of names from: {', '.join(tools)}.")
    size = min(len(tools), LEVEL_0_TOOLS)
    neighbours = ((tools[start:] + tools)[:size] for start in range(0, len(tools), LEVEL_0_TOOLS))
    return tuple(map(tuple, (*given, *neighbours)))


class _PlainScene(Scene[Any]):
    """The scene of a domain whose `sample` is a function."""

    def __init__(self, domain: type[Domain], sample: Any, setup: TaskSetup) -> None:
        self._domain, self._sample = domain, sample
        super().__init__(setup)

    def sample(self) -> Any:
        state = self._sample(self.draw, self.level)
        if not issubclass(self._domain, FunctionDomain):
            return state
        domain = holding(self._domain, state)
        if domain.compared_state() != domain.copy().compared_state():
            raise UsageError(
                "The state is not equal to its own copy, so no turn could pass. Build it of dataclasses, "
                "dicts and lists, or give register a compared_state function that returns such data."
            )
        return domain


def _over_scene(function: Callable[..., Any]) -> Callable[..., Any]:
    def call(scene: _PlainScene, *more: Any) -> Any:
        domain = scene.state.copy()  # so that a slip in the function can't change the task's state
        return function(domain.state if isinstance(domain, FunctionDomain) else domain, scene.draw, *more)

    call.__name__ = getattr(function, "__name__", "A request")
    return call
