"""End-to-end accuracy: whether the final state is the expected one."""

import re
from dataclasses import dataclass
from typing import Any

from envtune_gym.core.checks import Evidence, Verdict, failed, passed
from envtune_gym.core.world import frozen
from envtune_gym.scoring.difference import differences, first_few

# The reminders that a phone starts with have ids from here up.
_FIRST_OWN_ID = 1000
_ENDS_RIGHT = passed("state", "The state is the expected one.")


@dataclass(frozen=True)
class EndStateMatches:
    """The agent made a call, and the simulator's fields have these values.

    Adding a second reminder that nobody asked for fails under `strict`, and passes officially.

    Attributes:
        officially: Extra entries of a table are ignored, but the order of a list and letter case count.
    """

    fields: dict[str, Any]
    officially: bool

    def judge(self, evidence: Evidence) -> Verdict:
        domain = evidence.world.domains[0]
        for name, value in self.fields.items():
            wanted, actual = self._parts(name, value, getattr(domain, name))
            if not (actual == wanted if self.officially else _normalized(actual) == _normalized(wanted)):
                shown = actual if self.officially else _aligned(actual, wanted)
                found = differences(f"{domain.name}.{name}", wanted, shown)
                return failed("state", "wrong_state", first_few(found))
        if not evidence.outcomes:
            return failed("state", "wrong_state", "Expected at least one call, got none.")
        return _ENDS_RIGHT

    def _parts(self, name: str, wanted: Any, actual: Any) -> tuple[Any, Any]:
        """The parts of the expected and the actual value that are compared."""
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
    if _normalized(actual) == _normalized(wanted):
        return wanted
    if isinstance(actual, dict) and isinstance(wanted, dict):
        return {key: _aligned(item, wanted.get(key)) for key, item in actual.items()}
    if isinstance(actual, list) and isinstance(wanted, list):
        left, places = list(actual), {}
        for index, item in enumerate(map(_normalized, wanted)):
            if (at := next((at for at, own in enumerate(left) if _normalized(own) == item), None)) is not None:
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


def _normalized(value: Any) -> Any:
    """Ignore what the requests leave open: list order, letter case, a final full stop, 68 against 68.0."""
    if isinstance(value, str):
        return re.sub(r"(?<=\d)\.0+\b|\.$", "", value.strip().casefold())
    if isinstance(value, list):
        items = [frozen(_normalized(item)) for item in value]
        return frozenset((item, items.count(item)) for item in items)
    return {key: _normalized(item) for key, item in value.items()} if isinstance(value, dict) else value
