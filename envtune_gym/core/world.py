"""A world is the domains of one task. It runs calls on them, and compares their states and results."""

import logging
from collections.abc import Collection, Hashable, Iterable
from dataclasses import dataclass
from typing import Any

from envtune_gym.core.call import Call, Outcome
from envtune_gym.core.domain import Domain, same_fields
from envtune_gym.core.limits import MAX_STORED_CHARS, RECORD_CHARS
from envtune_gym.core.text import from_json, nearest, to_json
from envtune_gym.core.tool import Tool, ToolError
from envtune_gym.errors import EnvTuneError

_log = logging.getLogger(__name__)
_OWN_KEYS = frozenset({str, int, bool, type(None)})


@dataclass(slots=True, eq=False)
class World:
    """The domains of a task. Two worlds are equal when their compared states are.

    Attributes:
        exact: Whole states are compared, as a benchmark does, and not just their `compared_state`.
        stored: How much of the quota for new records is used.
        longest_given: The size of the longest arguments that the agent has had accepted.
    """

    domains: tuple[Domain, ...]
    exact: bool = False
    stored: int = 0
    longest_given: int = 0

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, World):
            return NotImplemented
        if self.exact:
            return self.domains == other.domains
        return len(self.domains) == len(other.domains) and all(map(_alike, self.domains, other.domains))

    def copy(self) -> "World":
        """A copy to make calls on. Unlike a deep copy, it may share what no tool writes into."""
        domains = tuple([domain.working_copy() for domain in self.domains])
        return World(domains, self.exact, self.stored, self.longest_given)

    def __deepcopy__(self, memo: dict[int, Any]) -> "World":
        domains = tuple([domain.copy() for domain in self.domains])
        return World(domains, self.exact, self.stored, self.longest_given)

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
        bound = saved = None
        try:
            bound = tool.bind(call.arguments)
            stored = self.stored + len(repr(bound)) + RECORD_CHARS if tool.stores else self.stored
            if stored > MAX_STORED_CHARS:
                raise ToolError("storage_full", "No space left", limit=MAX_STORED_CHARS)
            # A tool may keep a list that it is given and change it later, which must not rewrite history.
            own = tool.python_arguments(call.arguments) if tool.takes_containers else bound
            if domain.ordinary_errors:  # code that was not written for us may raise half-way through
                saved = domain.copy()
            text = to_json(getattr(domain, tool.attribute)(**own))
            self.stored = stored
            return Outcome(call, domain.name, bound, text, "", {})
        except ToolError as error:
            failure = error
        except EnvTuneError:  # a key or a model is missing, which is for a person to mend
            raise
        except Exception as error:
            failure = _as_failure(error, domain, name)
        if saved is not None:
            domain.__dict__ = vars(saved)
        text = to_json({tool.status_key: False, **failure.result} if tool.status_key else failure.result)
        return Outcome(call, domain.name, bound, text, failure.code, failure.facts)

    def normalize_result(self, outcome: Outcome) -> Hashable:
        """A key that is equal for outcomes that tell the agent the same thing."""
        name = outcome.call.name
        domain = None if outcome.error or not outcome.text else self.owner(name)
        if domain is None or outcome.bound is None:
            return name, outcome.text
        result = from_json(outcome.text)
        key = domain.normalize_result(name, outcome.bound, result)
        if key is None and domain.arguments_matter:
            return name, frozen(result), frozen(outcome.bound)
        return (name, frozen(result)) if key is None else key

    def contained_results(self, outcome: Outcome) -> Iterable[Hashable]:
        """The keys of the other results that an outcome holds."""
        if not outcome.text:
            kept: Iterable[Hashable] = outcome.facts["contained"]
            return kept
        domain = None if outcome.error else self.owner(outcome.call.name)
        if domain is None or outcome.bound is None:
            return ()
        return domain.contained_results(outcome.call.name, outcome.bound, from_json(outcome.text))

    def owner(self, tool: str) -> Domain:
        """The domain that has this tool."""
        return next(domain for domain in self.domains if tool in domain.tools)


def _as_failure(error: Exception, domain: Domain, tool: str) -> ToolError:
    for kind in type(error).__mro__:
        if code := domain.ordinary_errors.get(kind):
            # A bare lookup's KeyError holds only the key.
            message = "Not found: {detail}" if isinstance(error, KeyError) else "{detail}"
            return ToolError(code, message, detail=str(error) or kind.__name__)
    # A bug in one tool must not end days of training, but it must not go unseen either.
    _log.exception("The tool %r crashed. If this is an ordinary failure, list it in register(errors=).", tool)
    return ToolError("tool_crashed", "Internal error")


def _alike(one: Domain, other: Domain) -> bool:
    return same_fields(one, other) or one.compared_state() == other.compared_state()  # the first is far quicker


def frozen(value: Any) -> Hashable:
    """A JSON value as a key, blind to the order of keys, to 5 against 5.0, and to rounding errors."""
    if isinstance(value, dict):
        if _OWN_KEYS.issuperset(map(type, value.values())):
            return frozenset(value.items())
        return frozenset([(key, frozen(item)) for key, item in value.items()])
    if isinstance(value, list):
        return tuple(map(frozen, value))
    key: Hashable = float(f"{value:.12g}") if isinstance(value, float) else value
    return key
