"""Phrases that the requests of every domain are built with."""

from collections.abc import Sequence
from datetime import date

from envtune_gym.generation.draw import Draw

# Not `strftime`'s, which follow the locale.
_MONTHS = "January February March April May June July August September October November December"
MONTHS = tuple(_MONTHS.split())
DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
WORKDAYS = DAYS[:5]


def quoted(text: str) -> str:
    """Text that the agent has to reproduce exactly."""
    return f'"{text}"'


def listing(items: Sequence[object], conjunction: str = "and") -> str:
    """Such as `a, b and c`."""
    *others, last = map(str, items)
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def spoken_date(draw: Draw, day: date) -> str:
    """A date as a person writes it, with its year."""
    month = MONTHS[day.month - 1]
    return draw.choice((f"{month} {day.day}, {day.year}", f"{day.day} {month} {day.year}", day.isoformat()))


def sentence(text: str) -> str:
    """`text` with a capital, for a wording that opens with a phrase."""
    return text[:1].upper() + text[1:]
