"""Whether an answer states a numeric fact, and whether it hedges with other numbers."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from envtune_gym.core.fact import Fact
from envtune_gym.scoring.matcher.answer import Answer
from envtune_gym.scoring.matcher.forms import MONTHS
from envtune_gym.scoring.matcher.numbers import Number
from envtune_gym.scoring.matcher.words import leaves, plain, stem

# A good answer may work out a few numbers of its own. More are a list of guesses.
_MOST_UNKNOWN = 6
_MOST_NUMBERS = 500
_DENIED = re.compile(
    r"\b(?:not|instead of|rather than|more than|less than|fewer than|at least|at most|maybe|perhaps"
    r"|possibly)[ *$]{1,4}$"
)
_DENYING = frozenset(("not", "instead", "than", "least", "most", "maybe", "perhaps", "possibly"))
# A number in another unit of the same kind is another statement.
_UNITS = (("line", "word", "character"), ("gallon", "liter", "litre"), ("mile", "kilometer", "km"))
_UNIT = re.compile(rf"[ *]{{1,3}}({'|'.join(unit for kind in _UNITS for unit in kind)})s?\b")
_ALTERNATIVE = re.compile(
    r"[\s*%]*(?:[a-z]+ ?)?[,*(]*\s*(?:or|or (?:maybe|perhaps|possibly)|maybe|perhaps|possibly)\b[\s*$]*"
)
# As the id is in "the balance of 4612 is $25".
_IS_SUBJECT = re.compile(r"[*`)]* (?:is|was|has|stands|comes)\b")
_DAY = r"\d\d?(?:st|nd|rd|th)?\b"
_MONTH_NAMES = frozenset((*MONTHS, "sept", *(month[:3] for month in MONTHS)))
_MONTH = rf"\b(?:{'|'.join(sorted(_MONTH_NAMES))})\b"
_SPOKEN_DATE = re.compile(rf"(?:{_MONTH}\.? {_DAY}|\b{_DAY} (?:of )?{_MONTH})(?:,? \d{{4}}\b)?")
_RANGE = re.compile(r"\s*(?:to|-|and)\s*\$?")
_LISTED = re.compile(r"[\s,;/*$]*(?:and\s)?[\s*$]*")
_LINK = (
    r"(?:[ *:=|\"']|\b(?:is|are|of|at|to|be|was|comes?|stands?|equals?|now|currently|about|approximately"
    r"|roughly|exactly|count|a total)\b|\$){1,12}"
)


class KnownNumbers(NamedTuple):
    """Numbers that an answer may repeat: those in the requests, and (on demand) those in calls and results.

    Attributes:
        date_parts: The days and years of the results' dates. One may be repeated only as part of a date.
    """

    told: frozenset[float]
    seen: Callable[[], set[float]]
    date_parts: Callable[[], set[float]]


def find(value: float, fact: Fact, found: Sequence[Number], answer: Answer) -> int:
    """The position at which the answer asserts this value, or -1. "Not 5" and "maybe 5" assert nothing."""
    for number in found:
        if _states(number, value, fact) and (_DENYING.isdisjoint(answer.words) or not _is_denied(number)):
            unit = _UNIT.match(number.text, number.end)
            if not (unit and number.matches(value) and _is_wrong_unit(unit[1], fact)):
                return number.start
    if value == 0 and answer.says_none:
        return 0
    forms = (plain(form) for form in fact.also if isinstance(form, str))
    return max((answer.spaced.find(f" {form} ") for form in forms), default=-1)


def _is_wrong_unit(unit: str, fact: Fact) -> bool:
    kind = next(kind for kind in _UNITS if unit in kind)
    own = [other for other in kind if any(name.lower().startswith(other) for name in fact.about)]
    return bool(own) and not any(other[0] == unit[0] for other in own)  # "litre" is "liter"


def _is_denied(number: Number) -> bool:
    return bool(_DENIED.search(number.text, max(0, number.start - 20), number.start))


def _states(number: Number, value: float, fact: Fact) -> bool:
    if number.matches(value, fact.exact):
        return True
    return not isinstance(fact.value, tuple) and any(
        number.matches(other, fact.exact) for other in fact.also if not isinstance(other, str)
    )


def rival(
    fact: Fact,
    facts: Sequence[Fact],
    found: Sequence[Number],
    answer: Answer,
    context: Callable[[], KnownNumbers],
) -> str:
    """Another number that the answer offers for the same fact; empty if there is none.

    For 5 lines, "5 or 6", "4, 5, 6" and "It is 4. It is 5." have one. "It has 5 lines (12 words)" has none.
    """
    if isinstance(fact.value, str | tuple):
        return ""
    if len(found) > _MOST_NUMBERS:
        return "many other numbers"
    right = [_states(number, fact.value, fact) for number in found]
    values = [(item, each) for each in facts for item in leaves(each.value) if not isinstance(item, str)]
    others = [
        (index, number)
        for index, number in enumerate(found)
        if not any(_states(number, value, each) for value, each in values)
        # The same, more roughly, as in "4.96, or about 5".
        and not (abs(number.value - fact.value) <= number.step / 2 and any(right))
    ]
    label = _label(fact.about)
    own = [number for number, ok in zip(found, right, strict=True) if ok]
    if own and len(facts) > 1 and not any(_is_labelled(number, label) for number in own):
        labels = [_label(other.about) for other in facts if other.value != fact.value]
        swapped = any(all(_is_labelled(number, theirs) for number in own) for theirs in labels)
        if swapped and (other := next((n for n in found if _is_labelled(n, label)), None)):
            return other.written
    if not others:
        return ""
    known = context()
    names_a_month = not _MONTH_NAMES.isdisjoint(answer.words)  # far quicker than the pattern
    dated = {index for index, number in others if names_a_month and _is_in_a_date(number)}
    if dated and not all(map(_is_in_a_date, own)):  # or a list of dates could hit a small count
        parts = known.date_parts()
        others = [(index, number) for index, number in others if not (index in dated and number.value in parts)]
    if unknown := [number for _, number in others if number.value not in known.told]:
        fair = known.told | known.seen()
        unknown = [n for n in unknown if n.value not in fair and not any(map(n.matches, fair))]
    if len({number.value for number in unknown}) > _MOST_UNKNOWN:
        return "many other numbers"
    own_surroundings = set(map(_surroundings, own if unknown else ()))
    # Bold marks what the answer takes to be the answer.
    if unknown and own and not any(map(_is_bold, own)) and (bold := next(filter(_is_bold, unknown), None)):
        return bold.written
    listed = set()
    for index, number in others:
        for near in (index - 1, index + 1):
            if 0 <= near < len(found) and right[near]:
                first, second = sorted((number, found[near]), key=lambda each: each.start)
                between = number.text[first.end : second.start]
                if _ALTERNATIVE.fullmatch(between) and not _converts(between, number):
                    return number.written
                if _LISTED.fullmatch(between) or (number in unknown and _RANGE.fullmatch(between)):
                    listed.add(near)
        if number in unknown and _surroundings(number) in own_surroundings:
            return number.written
        claimed = number.value not in known.told and _is_labelled(number, label) and not _is_denied(number)
        claimed = claimed and (_is_bold(number) or not any(map(_is_bold, own)))
        if claimed and (
            not any(_is_labelled(n, label) for n in own) or (number in unknown and _stands_alone(number))
        ):
            return number.written
    if any(right) and len(listed) == sum(right):
        return "a list of numbers"
    return ""


def _is_in_a_date(number: Number) -> bool:
    near = _SPOKEN_DATE.finditer(number.text, max(0, number.start - 24), number.end + 24)
    return any(date.start() <= number.start < date.end() for date in near)


def _is_bold(number: Number) -> bool:
    """Whether the number is in Markdown bold. One inside a bold label, such as "**MA(5):**", does not count."""
    before = number.text[max(0, number.start - 200) : number.start].rpartition("\n")[2]
    return before.count("**") % 2 == 1 and not re.match(
        r"[^*\n]{0,40}(?::\*\*|\*\*:)|\)", number.text[number.end : number.end + 44]
    )


def _surroundings(number: Number) -> tuple[str, str]:
    """The text before and after it in its sentence. The same sentence with another number is a second guess."""
    before = re.split(r"[.!?;]\s|\n", number.text[max(0, number.start - 80) : number.start])[-1]
    after = re.split(r"[.!?;](?:\s|$)|\n", number.text[number.end : number.end + 60])[0]
    return before.strip(), after.strip()


def _converts(between: str, number: Number) -> bool:
    """As in "5 gallons, or 18.9 liters", where each number has a unit of its own."""
    units = re.findall(r"[a-z%]+", between)[:1] + re.findall(
        r"^[ *]*([a-z%]+)", number.text[number.end : number.end + 20]
    )
    return len(units) == 2 and units[0] not in ("or", "maybe", "perhaps") and stem(units[0]) != stem(units[1])


def _stands_alone(number: Number) -> bool:
    """Whether it is stated outright, and not as a part, a rate or an earlier value ("of which 3 lines")."""
    words = (
        r"\b(?:of which|of them|per|each|before|previous\w*|was|were|from|if|would|other|another|more|left"
        r"|than|about|roughly|around|up to|of)\b|[(=]"
    )
    return not re.search(words, " ".join(_surroundings(number)))


@lru_cache(maxsize=1024)
def _label(about: tuple[str, ...]) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Patterns for a label that stands before a number, and for one that stands after it."""
    names = "|".join(re.escape(stem(plain(name))).replace(r"\ ", "[ -]") for name in about) or "(?!)"
    return re.compile(rf"\b(?:{names}|answer|result)[a-z]{{0,3}}{_LINK}$"), re.compile(
        rf"[ *-]{{0,4}}(?:{names})[a-z]{{0,3}}\b"
    )


def _is_labelled(number: Number, label: tuple[re.Pattern[str], re.Pattern[str]]) -> bool:
    before, after = label
    if _IS_SUBJECT.match(number.text, number.end):
        return False
    return bool(
        after.match(number.text, number.end)
        or before.search(number.text, max(0, number.start - 60), number.start)
    )
