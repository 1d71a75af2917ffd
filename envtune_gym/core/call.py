"""A call to a tool, and what came of it."""

from typing import Any

from msgspec import Struct, to_builtins

from envtune_gym.core.text import from_json


class Call(Struct, frozen=True):
    """A tool's name and arguments.

    Attributes:
        prerequisite: In a reference solution, it only prepares for another call, as a login does.
        parts: In a reference solution, the parts of its result that the user asked about, each as the call that
            would give it alone. Those results are required in place of the whole, by any route.
    """

    name: str
    arguments: dict[str, Any]
    prerequisite: bool = False
    parts: tuple["Call", ...] = ()


class Outcome(Struct, frozen=True):
    """What came of a call.

    Attributes:
        domain: The name of the tool's domain; empty for an unknown tool.
        bound: The arguments with defaults filled in; None if the tool or the arguments were invalid.
        text: The result as JSON. Unlike the tool's own value, it can't change with the world.
            An episode empties a huge one, and keeps the keys of the results that it contained in `facts`.
        error: A stable code; empty if the call succeeded.
    """

    call: Call
    domain: str
    bound: dict[str, Any] | None
    text: str
    error: str
    facts: dict[str, Any]

    def repeats(self, other: "Outcome") -> bool:
        """Both come from the same call, whether or not it spells out the defaults."""
        return self.call.name == other.call.name and self.bound == other.bound

    def record(self) -> dict[str, Any]:
        """The entry for `info["calls"]`."""
        return {
            "name": self.call.name,
            "arguments": to_builtins(self.call.arguments),  # a copy, since checks read the call later
            "result": from_json(self.text),
            "error": self.error,
            "valid": self.bound is not None,
            "domain": self.domain,
            "facts": self.facts,
        }


def call(tool: str, /, **arguments: Any) -> Call:
    """A reference call that changes the state as the user asked, or whose result they asked for."""
    return Call(tool, arguments)


def prerequisite(tool: str, /, **arguments: Any) -> Call:
    """A reference call that only prepares for another. An agent that can do without it need not make it."""
    return Call(tool, arguments, prerequisite=True)
