"""End-to-end accuracy, which compares the final state, and process accuracy, which follows milestones."""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from envtune_gym.core.call import Call
from envtune_gym.core.checks import Evidence, Verdict, failed, passed
from envtune_gym.core.world import frozen
from envtune_gym.scoring.difference import differences

# An apostrophe inside a word, which upstream's milestones leave unescaped.
_APOSTROPHE = re.compile(r"(?<=[A-Za-z])'(?=[A-Za-z])")
# The reminders that a phone starts with have ids from here up.
_FIRST_OWN_ID = 1000
_MOST_DIFFERENCES = 3
_ENDS_RIGHT = passed("state", "The state is the expected one.")

Milestone = tuple[Call, ...]


@dataclass(frozen=True)
class EndsAs:
    """The domain's fields have these values.

    Attributes:
        officially: Entries of a table beyond the expected ones go unnoticed, and the order of a list counts.
    """

    fields: dict[str, Any]
    officially: bool

    def judge(self, evidence: Evidence) -> Verdict:
        domain = evidence.world.domains[0]
        for name, value in self.fields.items():
            wanted, actual = self._compared(name, value, getattr(domain, name))
            if not (actual == wanted if self.officially else _compared(actual) == _compared(wanted)):
                shown = actual if self.officially else _aligned(actual, wanted)
                found = differences(f"{domain.name}.{name}", wanted, shown)
                return failed("state", "wrong_state", " ".join(islice(found, _MOST_DIFFERENCES)))
        if not evidence.outcomes:
            return failed("state", "wrong_state", "Expected at least one call, got none.")
        return _ENDS_RIGHT

    def _compared(self, name: str, wanted: Any, actual: Any) -> tuple[Any, Any]:
        """The parts of both that count."""
        if self.officially:
            return wanted, {key: actual.get(key) for key in wanted} if isinstance(wanted, dict) else actual
        if name == "reminder_list":
            return added_reminders(wanted), added_reminders(actual)
        if name == "reservations":  # a new one's id says only which was booked first
            return _without_ids(wanted), _without_ids(actual)
        return wanted, actual


def _without_ids(reservations: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [{key: value for key, value in each.items() if key != "reservation_id"} for each in reservations]


def _aligned(actual: Any, wanted: Any) -> Any:
    """`actual`, with each part that is as good as the wanted one replaced by it, so that only faults show."""
    if _compared(actual) == _compared(wanted):
        return wanted
    if isinstance(actual, dict) and isinstance(wanted, dict):
        return {key: _aligned(item, wanted.get(key)) for key, item in actual.items()}
    if isinstance(actual, list) and isinstance(wanted, list):
        left, places = list(actual), {}
        for index, item in enumerate(map(_compared, wanted)):
            if (at := next((at for at, own in enumerate(left) if _compared(own) == item), None)) is not None:
                places[index] = left.pop(at)
        paired = [
            (places[i] if i in places else left.pop(0), w) for i, w in enumerate(wanted) if i in places or left
        ]
        return [_aligned(*pair) for pair in paired] + left
    return actual


def added_reminders(table: dict[str, Any]) -> list[dict[str, Any]]:
    """Without their numbers: two answers are from a phone that had one reminder fewer to start with."""
    added = (reminder for reminder in table.values() if reminder["reminder_id"] < _FIRST_OWN_ID)
    return [{key: reminder[key] for key in ("title", "description", "time")} for reminder in added]


def _compared(value: Any) -> Any:
    """Blind to what the requests leave open: the order of a list, letter case, a full stop, 68 against 68.0."""
    if isinstance(value, str):
        return re.sub(r"(?<=\d)\.0+\b|\.$", "", value.strip().casefold())
    if isinstance(value, list):
        items = [frozen(_compared(item)) for item in value]
        return frozenset((item, items.count(item)) for item in items)
    return {key: _compared(item) for key, item in value.items()} if isinstance(value, dict) else value


@dataclass(frozen=True)
class Process:
    """The share of a route's milestones that were reached in order, up to the first that was not.

    Attributes:
        beyond: How many more to count as missing. With 1, only success gives the whole score.
    """

    routes: tuple[tuple[Milestone, ...], ...]
    beyond: int

    def __call__(self, evidence: Evidence) -> float:
        tools = evidence.world.tools
        made = [
            Call(name, {key: v for key, v in bound.items() if (key, v) not in tools[name].defaults.items()})
            for name, bound in ((outcome.call.name, outcome.bound) for outcome in evidence.outcomes)
            if bound is not None
        ]
        return max(_reached(route, made) / (len(route) + self.beyond) for route in self.routes)


def _reached(route: Sequence[Milestone], made: Sequence[Call]) -> int:
    left = iter(made)
    missed = (n for n, stone in enumerate(route) if not stone or not all(call in left for call in stone))
    return next(missed, len(route))


def read_routes(milestones: list[Any]) -> tuple[tuple[Milestone, ...], ...]:
    """A task has one list of milestones, or several. One that can't be read has no calls."""
    routes = milestones if isinstance(milestones[0], list) else [milestones]
    return tuple(tuple(_read(text.strip()) for text in route) for route in routes)


def _read(text: str) -> Milestone:
    """Such as `[f(a=1), g(b='x')]`. Nothing is evaluated."""
    for attempt in (text, _APOSTROPHE.sub(r"\\'", text)):
        try:
            calls: Any = ast.parse(attempt, mode="eval").body
            return tuple(
                Call(call.func.id, {word.arg: ast.literal_eval(word.value) for word in call.keywords})
                for call in calls.elts
            )
        except (SyntaxError, ValueError, AttributeError):
            continue
    return ()
