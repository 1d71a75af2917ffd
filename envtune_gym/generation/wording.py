"""Phrases that the requests of every domain are built with, and wordings that have optional parts.

In a wording, `[ on Monday]` is a part that `miss_param` may leave out, and `[3|some]` one that it may replace.
So the complete request and the vague one follow from one sentence, and no word marks either as such.
"""

import re
from collections.abc import Sequence
from datetime import date

from envtune_gym.generation.draw import Draw

# Not `strftime`'s, which follow the locale.
_MONTHS = "January February March April May June July August September October November December"
MONTHS = tuple(_MONTHS.split())
DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
WORKDAYS = DAYS[:5]
OPTIONAL = re.compile(r"\[([^\[\]|]*)(?:\|([^\[\]]*))?\]")
# The tones in which people give a command. As in any wording, the last third is held out.
_TONES = (
    *("{}.", "{}.", "{}, please.", "Please {}.", "Can you {}?", "Could you {}?", "I need you to {}."),
    *("Go ahead and {}.", "Would you {}?", "{}, would you?", "Do me a favor and {}.", "I'd like you to {}."),
)


def in_full(wording: str) -> str:
    """The text of a wording, with all of its optional parts."""
    return OPTIONAL.sub(lambda part: part[1], wording) if "[" in wording else wording


def without(wording: str, words: str = "") -> str:
    """The text of a wording, without the optional parts that hold these `words`. By default, without any."""
    return OPTIONAL.sub(lambda part: (part[2] or "") if words in part[0] else part[1], wording)


def in_any_tone(draw: Draw, command: str) -> str:
    """A sentence from a bare command, such as "lock the doors"."""
    return sentence(draw.say(*_TONES).format(command))


def quoted(text: str) -> str:
    """Text that the agent has to reproduce exactly."""
    return f'"{text}"'


def listing(items: Sequence[object], conjunction: str = "and") -> str:
    """Such as `a, b and c`."""
    *others, last = map(str, items)
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def counted(count: int, noun: str) -> str:
    """Such as `1 tweet` or `2 tweets`."""
    return f"{count} {noun}{'s' * (count != 1)}"


def spoken_date(draw: Draw, day: date) -> str:
    """A date as a person writes it, with its year."""
    month = MONTHS[day.month - 1]
    return draw.choice((f"{month} {day.day}, {day.year}", f"{day.day} {month} {day.year}", day.isoformat()))


def sentence(text: str) -> str:
    """`text` with a capital, for a wording that opens with a phrase."""
    return text[:1].upper() + text[1:]
