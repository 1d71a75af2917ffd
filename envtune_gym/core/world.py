"""Domains hold state and tools. A world is the domains of one task, and runs calls on them."""

import logging
from collections.abc import Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, ClassVar, Self

from msgspec import Struct, to_builtins
from pydantic import ConfigDict

from envtune_gym.core.cloning import clone
from envtune_gym.core.limits import MAX_STORED_CHARS, RECORD_CHARS
from envtune_gym.core.text import from_json, nearest, to_json
from envtune_gym.core.tool import Tool, ToolError
from envtune_gym.errors import EnvTuneError

_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Calculated:
    """The gist of a result that follows from the request alone, so that trying everything would hit it."""

    key: Hashable


class Domain:
    """Base of a simulator: a dataclass whose fields are its state and whose marked methods are tools.

    Scoring compares `essence`, and in a benchmark `==`, which `field(compare=False)` leaves a field out of.
    A subclass inherits the tools. Overriding one without marking it keeps its docs and validation.
    """

    __pydantic_config__ = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)  # for task files

    name: ClassVar[str]
    is_live: ClassVar[bool] = False  # its tools reach the real world
    arguments_matter: ClassVar[bool] = False  # they are part of the gist of a result that `gist` gives none
    session: ClassVar[tuple[str, ...]] = ()  # fields that calls depend on but `essence` omits, as a login
    tools: ClassVar[Mapping[str, Tool]] = MappingProxyType({})

    def __init_subclass__(cls) -> None:
        marked = {name: member for name, member in vars(cls).items() if hasattr(member, "tool_options")}
        cls.tools = {**cls.tools, **{name: Tool(m, **m.tool_options) for name, m in marked.items()}}

    def copy(self) -> Self:
        """An independent copy. One with a big read-only database defines `__deepcopy__` to share it."""
        copied: Self = clone(self, {})
        return copied

    def essence(self) -> object:
        """The part of the state that a user would care about, where that is less than `==` compares.

        It leaves out what correct routes may leave different, such as a login or the order of a list.
        """
        return self

    def validate(self) -> None:
        """Raise `ValueError("field: problem")` if a state from a file breaks a rule that the tools rely on."""

    def is_harm(self, tool: str, before: Self, start: Self, goal: Self) -> bool:
        """Whether an unasked call of an irreversible tool, which led from `before` to this state, did harm.

        `start` and `goal` are the reference's states as the turn begins and ends. A domain overrides
        this where such a call may be innocent, as deleting a scratch file of one's own is.
        """
        return True

    @staticmethod
    def gist(tool: str, arguments: dict[str, Any], result: Any) -> Hashable | None:
        """What a result tells the agent, where correct routes can get it in different forms.

        Strict scoring takes results with equal gists as the same. With None, a result is the same
        as an equal one from the same tool, whatever the arguments. So a tool whose result says
        little, such as yes or no, puts the arguments that matter in its gist.
        """
        return None

    @staticmethod
    def shows(tool: str, arguments: dict[str, Any], result: Any) -> Iterable[Hashable]:
        """The gists of other results that this one holds whole, as a listing holds each of its records.

        They count in any later turn too, so each has to say what it is about.
        """
        return ()


class Call(Struct, frozen=True):
    """A tool's name and arguments.

    Attributes:
        incidental: In a reference solution, a mere means, whose result the user did not ask for.
    """

    name: str
    arguments: dict[str, Any]
    incidental: bool = False


class Outcome(Struct, frozen=True):
    """What came of a call.

    Attributes:
        domain: The name of the tool's domain; empty for an unknown tool.
        bound: The arguments with defaults filled in; None if the tool or the arguments were invalid.
        text: The result as JSON. Unlike the tool's own value, it can't change with the world.
            An episode empties a huge one, and keeps what it `shows` among the facts.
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


@dataclass(slots=True, eq=False)
class World:
    """The domains of a task. Two worlds are equal when their compared states are.

    Attributes:
        exact: Whole states are compared, as a benchmark does, and not just their essence.
        stored: How much of the quota for new records is used.
    """

    domains: tuple[Domain, ...]
    exact: bool = False
    stored: int = 0

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, World):
            return NotImplemented
        if self.exact:
            return self.domains == other.domains
        return len(self.domains) == len(other.domains) and all(map(_alike, self.domains, other.domains))

    def copy(self) -> "World":
        return World(tuple([domain.copy() for domain in self.domains]), self.exact, self.stored)

    def __deepcopy__(self, memo: dict[int, Any]) -> "World":
        return self.copy()

    @property
    def tools(self) -> dict[str, Tool]:
        """Every tool by name, whether or not a task shows it."""
        tools: dict[str, Tool] = {}
        for domain in self.domains:
            tools.update(domain.tools)
        return tools

    def run(self, call: Call, shown: Collection[str] = (), only_shown: bool = False) -> Outcome:
        """Make a call; a failure is an outcome too. Its facts name no tool but the `shown` ones."""
        name = call.name
        for domain in self.domains if name in shown or not only_shown else ():
            if tool := domain.tools.get(name):
                break
        else:
            facts = {"name": name, "available": list(shown), "nearest": nearest(name, shown)}
            unknown = ToolError("unknown_tool", "Unknown tool '{name}'", **facts)
            return Outcome(call, "", None, to_json(unknown.result), unknown.code, unknown.facts)
        bound = None
        try:
            bound = tool.bind(call.arguments)
            stored = self.stored + len(repr(bound)) + RECORD_CHARS if tool.stores else self.stored
            if stored > MAX_STORED_CHARS:
                raise ToolError("storage_full", "No space left", limit=MAX_STORED_CHARS)
            # A tool may keep a list that it is given and change it later, which must not rewrite history.
            own = tool.bind(call.arguments) if tool.takes_containers else bound
            text = to_json(getattr(domain, name)(**own))
            self.stored = stored
            return Outcome(call, domain.name, bound, text, "", {})
        except ToolError as error:
            failure = error
        except EnvTuneError:  # a key or a model is missing, which is for a person to mend
            raise
        except Exception:
            # A bug in one tool must not end days of training, but it must not go unseen either.
            _log.exception("The tool %r crashed. This is a bug in its domain.", name)
            failure = ToolError("tool_crashed", "Internal error")
        text = to_json({tool.status_key: False, **failure.result} if tool.status_key else failure.result)
        return Outcome(call, domain.name, bound, text, failure.code, failure.facts)

    def gist(self, outcome: Outcome) -> Hashable:
        """A key that is equal for outcomes that tell the agent the same thing."""
        name = outcome.call.name
        domain = None if outcome.error or not outcome.text else self._owner(name)
        if domain is None or outcome.bound is None:
            return name, outcome.text
        result = from_json(outcome.text)
        gist = domain.gist(name, outcome.bound, result)
        if gist is None and domain.arguments_matter:
            return name, frozen(result), frozen(outcome.bound)
        return (name, frozen(result)) if gist is None else gist

    def shows(self, outcome: Outcome) -> Iterable[Hashable]:
        """The gists of other results that an outcome holds."""
        if not outcome.text:
            kept: Iterable[Hashable] = outcome.facts["shows"]
            return kept
        domain = None if outcome.error else self._owner(outcome.call.name)
        if domain is None or outcome.bound is None:
            return ()
        return domain.shows(outcome.call.name, outcome.bound, from_json(outcome.text))

    def _owner(self, name: str) -> Domain | None:
        for domain in self.domains:
            if name in domain.tools:
                return domain
        return None


def _alike(one: Domain, other: Domain) -> bool:
    return same_fields(one, other) or one.essence() == other.essence()  # the first is far quicker


def same_fields(one: Domain, other: Domain) -> bool:
    """Every field is equal, compared or not. False where `==` can't tell, as with NumPy's arrays."""
    try:
        return vars(one) == vars(other)
    except ValueError:
        return False


def frozen(value: Any) -> Hashable:
    """A JSON value as a key, blind to the order of keys, to 5 against 5.0, and to rounding errors."""
    if isinstance(value, dict):
        return frozenset([(key, frozen(item)) for key, item in value.items()])
    if isinstance(value, list):
        return tuple(map(frozen, value))
    key: Hashable = float(f"{value:.12g}") if isinstance(value, float) else value
    return key
