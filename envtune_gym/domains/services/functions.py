"""The functions that a spec's formulas may call. Each takes and gives plain values."""

import ipaddress
import math
from collections.abc import Callable, Sequence
from datetime import date, timedelta
from typing import Any, TypeVar

from envtune_gym.generation.wording import DAYS

_Function = TypeVar("_Function", bound=Callable[..., Any])
_LONGEST_RANGE = 1000

FUNCTIONS: dict[str, Callable[..., Any]] = {
    "count": len,
    "sum": sum,
    "min": min,
    "max": max,
    "abs": abs,
    "round": round,
    "ceil": math.ceil,
    "floor": math.floor,
}


class Unsuitable(Exception):
    """A formula has no value, or no single one, in this state. The message says why."""


def formula_function(function: _Function) -> _Function:
    """Let the formulas of specs that are loaded from now on call this function by its name.

    It has to depend on its arguments alone. A record is passed as its id, so pass the fields that it needs.
    """
    FUNCTIONS[function.__name__] = function
    return function


@formula_function
def only(items: Sequence[Any]) -> Any:
    if len(items) != 1:
        raise Unsuitable("only() did not find exactly one")
    return items[0]


@formula_function
def distinct(items: Sequence[Any]) -> list[Any]:
    return list(dict.fromkeys(items))


@formula_function
def between(first: int, last: int) -> list[int]:
    """The whole numbers from `first` to `last`, both included."""
    if last - first > _LONGEST_RANGE:
        raise Unsuitable("between() spans too many numbers")
    return list(range(first, last + 1))


@formula_function
def days(start: str, end: str) -> int:
    """How many days `end` is after `start`."""
    return (date.fromisoformat(end) - date.fromisoformat(start)).days


@formula_function
def add_days(day: str, count: int) -> str:
    return (date.fromisoformat(day) + timedelta(count)).isoformat()


@formula_function
def weekday(day: str) -> str:
    return DAYS[date.fromisoformat(day).weekday()]


@formula_function
def overlaps(start: Any, end: Any, other_start: Any, other_end: Any) -> bool:
    """Whether two spans of days or hours share any time. One may start as the other ends."""
    return bool(start < other_end and other_start < end)


@formula_function
def is_ipv4(text: str) -> bool:
    try:
        ipaddress.IPv4Address(text)
    except ValueError:
        return False
    return True
