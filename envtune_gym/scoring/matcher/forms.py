"""The ways in which people write a text value."""

import re
from functools import lru_cache

from envtune_gym.scoring.matcher.words import known_phrase, split

MONTHS = split("january february march april may june july august september october november december")
_ISO_DATE = re.compile(r"(\d{4})-(0[1-9]|1[0-2])-(\d\d)")


@lru_cache(maxsize=8192)
def forms_of(text: str) -> tuple[str, ...]:
    """A text as a phrase, and its other spellings: "2027-03-02" also gives "march 2nd" and "2 mar"."""
    own = known_phrase(text)
    if day := _ISO_DATE.fullmatch(text):
        month, number = MONTHS[int(day[2]) - 1], int(day[3])
        ending = "th" if 3 < number < 21 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
        months, days = (month, month[:3], month[:4]), (str(number), day[3], f"{number}{ending}")
        spoken = (f" {form} " for m in months for d in days for form in (f"{m} {d}", f"{d} {m}", f"{d} of {m}"))
        return own, f" {day[2]} {day[3]} {day[1]} ", *spoken
    return (own, own.replace("_", " ")) if "_" in own and "." not in own else (own,)


@lru_cache(maxsize=2048)
def all_forms(values: tuple[object, ...]) -> tuple[str, ...]:
    return tuple(form for value in values for form in forms_of(str(value)))
