"""Makes a `Domain` of plain functions and the state that they work on, which may be of any type."""

from collections.abc import Callable, Sequence
from dataclasses import make_dataclass
from functools import wraps
from typing import Any, ClassVar

from envtune_gym.core.cloning import clone
from envtune_gym.core.domain import Domain
from envtune_gym.errors import UsageError
from envtune_gym.registry import load_domain


class FunctionDomain(Domain):
    """Holds a user's state in its one field. Each tool passes that state to one of their functions."""

    _key: ClassVar[str]
    state: Any

    def __reduce__(self) -> tuple[Any, ...]:
        """Its class is in no module, so pickle finds it through the registry."""
        return _restore, (self._key, self.state)

    def __deepcopy__(self, memo: dict[int, Any]) -> "FunctionDomain":
        return holding(type(self), clone(self.state, memo))


def function_domain(
    key: str, state: type, functions: Sequence[Callable[..., Any]], compared: Callable[[Any], object] | None
) -> type[Domain]:
    """The class for the domain that is registered as `module:Name`."""
    name = key.partition(":")[2]
    members: dict[str, Any] = {"name": name.lower(), "_key": key}
    if compared:
        members["compared_state"] = lambda self: compared(self.state)
    for function in functions:
        tool = getattr(function, "__name__", "")
        if not (callable(function) and tool.isidentifier()):
            raise UsageError(f"tools has {function!r}. Give named functions that take the state first.")
        if _method_name(tool) in members:
            raise UsageError(f"tools has two functions called {tool!r}. Rename one.")
        members[_method_name(tool)] = _as_method(function)
    return make_dataclass(name, [("state", state)], bases=(FunctionDomain,), namespace=members)


def holding(domain: Callable[..., Any], state: Any) -> FunctionDomain:
    made: FunctionDomain = domain(state)
    return made


def _method_name(tool: str) -> str:
    """A function may be called `copy` or `validate`, which must not replace the methods of `Domain`."""
    return f"tool_{tool}"


def _as_method(function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def method(self: FunctionDomain, /, **arguments: Any) -> Any:
        return function(self.state, **arguments)

    vars(method).setdefault("tool_options", {})
    return method


def _restore(key: str, state: Any) -> FunctionDomain:
    return holding(load_domain(key).domain, state)
