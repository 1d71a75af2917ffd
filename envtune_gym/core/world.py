"""Domains hold state and tools. A world is the domains of one task, and runs calls on them."""

import inspect
import logging
import pickle
from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self

from pydantic_core import from_json

from envtune_gym.core.text import to_json
from envtune_gym.core.tool import Tool, ToolError

_log = logging.getLogger(__name__)


class Domain:
    """Base of a simulator: a dataclass whose fields are its state and whose marked methods are tools.

    Scoring compares states with `==`, so `field(compare=False)` leaves a field out of it.
    """

    name: ClassVar[str]
    tools: ClassVar[Mapping[str, Tool]]

    def __init_subclass__(cls) -> None:
        marked = inspect.getmembers(cls, lambda member: hasattr(member, "tool_options"))
        marked.sort(key=lambda item: item[1].__code__.co_firstlineno)
        cls.tools = {name: Tool(method, **method.tool_options) for name, method in marked}

    def copy(self) -> Self:
        """An independent copy. A domain with a big read-only database overrides this to share it."""
        copied: Self = pickle.loads(pickle.dumps(self))  # several times faster than deepcopy
        return copied

    @staticmethod
    def gist(tool: str, result: Any) -> Hashable | None:
        """What a result tells the agent, where correct routes can get it in different forms.

        Strict scoring takes results with equal gists as the same. With None, a result is the same
        only as an identical one from the same tool.
        """
        return None


@dataclass(frozen=True, slots=True)
class Call:
    """A tool's name and arguments.

    Attributes:
        incidental: In a reference solution, a mere means, whose result the user did not ask for.
    """

    name: str
    arguments: dict[str, Any]
    incidental: bool = False


class Outcome(NamedTuple):
    """What came of a call.

    Attributes:
        domain: The name of the tool's domain; empty for an unknown tool.
        bound: The arguments with defaults filled in; None if the tool or the arguments were invalid.
        text: The result as JSON. Unlike the tool's own value, it can't change with the world.
        error: A stable code; empty if the call succeeded.
    """

    call: Call
    domain: str
    bound: dict[str, Any] | None
    text: str
    error: str
    facts: dict[str, Any]

    def record(self) -> dict[str, Any]:
        """The entry for `info["calls"]`."""
        return {
            "name": self.call.name,
            "arguments": self.call.arguments,
            "result": from_json(self.text),
            "error": self.error,
            "valid": self.bound is not None,
            "domain": self.domain,
            "facts": self.facts,
        }


@dataclass(frozen=True, slots=True)
class World:
    """The domains of a task. Two worlds are equal when their compared states are."""

    domains: tuple[Domain, ...]

    def copy(self) -> "World":
        return World(tuple([domain.copy() for domain in self.domains]))

    def __deepcopy__(self, memo: dict[int, Any]) -> "World":
        return self.copy()

    @property
    def tools(self) -> dict[str, Tool]:
        """Every tool by name, whether or not a task shows it."""
        return {name: tool for domain in self.domains for name, tool in domain.tools.items()}

    def run(self, call: Call, shown: Collection[str] = (), *, only_shown: bool = False) -> Outcome:
        """Make a call; a failure is an outcome too. Its facts name no tool but the `shown` ones."""
        domain = None if only_shown and call.name not in shown else self._owner(call.name)
        bound = None
        try:
            if domain is None:
                raise ToolError("unknown_tool", "Unknown tool '{name}'", name=call.name, available=list(shown))
            tool = domain.tools[call.name]
            bound = tool.bind(call.arguments)
            return Outcome(call, domain.name, bound, to_json(tool.method(domain, **bound)), "", {})
        except ToolError as error:
            failure = error
        except Exception:
            # A bug in one tool must not end days of training, but it must not go unseen either.
            _log.exception("The tool %r crashed. This is a bug in its domain.", call.name)
            failure = ToolError("tool_crashed", "Internal error")
        text = to_json({"error": str(failure)})
        return Outcome(call, domain.name if domain else "", bound, text, failure.code, failure.facts)

    def gist(self, outcome: Outcome) -> Hashable:
        """A key that is equal for outcomes that tell the agent the same thing."""
        name = outcome.call.name
        domain = None if outcome.error else self._owner(name)
        gist = domain.gist(name, from_json(outcome.text)) if domain else None
        return (name, outcome.text) if gist is None else gist

    def _owner(self, name: str) -> Domain | None:
        for domain in self.domains:
            if name in domain.tools:
                return domain
        return None
