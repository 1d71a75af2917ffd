"""Whether an answer states a turn's facts, and does not hedge among rivals."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, Protocol

from msgspec.structs import replace

from envtune_gym.core.fact import Fact
from envtune_gym.scoring.difference import show
from envtune_gym.scoring.matcher import numbers, quantities
from envtune_gym.scoring.matcher.answer import Answer
from envtune_gym.scoring.matcher.words import (
    CLAUSE_END,
    DOUBTS,
    FILLERS,
    NEGATIONS,
    known_phrase,
    leaves,
    phrase,
    plain,
    spaced,
    split,
)

# From this many values on, an answer that repeats results beside the point is reciting them in the hope of a hit.
_RECITED = 4
_MONTHS = "january february march april may june july august september october november december"
_ISO_DATE = re.compile(r"(\d{4})-(0[1-9]|1[0-2])-(\d\d)")
_YES, _NO = frozenset(("yes", "yep", "yeah", "correct")), frozenset(("no", "nope"))
_CAUTION = NEGATIONS | DOUBTS | {"or", "either", "instead", "rather"}
_DENIED = re.compile(
    r" (?:not|never|neither|nor|instead of|rather than|no longer) (?:(?:the|a|an|in|at|on|be|yet|currently) )*$"
)
_FIRM = re.compile(
    r"(?<! or )(?<! maybe )(?<! perhaps )@(?! or (?!so |if |let |would |you )| maybe | perhaps )"
)
_ITEM_END = re.compile(r"(,(?: and\b)?| and\b|\n *(?:[-*\u2022]|\d+[.)]) |\n|\.(?=\s|$)|\()")
_ASIDES = frozenset(
    ("respectively", "etc", "only", "both", "all", "total", "yourself", "here", "included", "altogether")
)
# In a clause with one of these, a rival is named as what the answer is not.
_CONTRAST = NEGATIONS | {
    "other",
    "others",
    "rest",
    "remaining",
    "excluding",
    "except",
    "unlike",
    "than",
    "previously",
    "instead",
}


class Result(NamedTuple):
    """A call that worked."""

    arguments: dict[str, Any]
    value: Any


class Context(Protocol):
    """What an answer may fairly repeat, and what it may not. Most answers need none of it."""

    def requests(self) -> Sequence[str]: ...

    def related(self) -> Sequence[Result]:
        """The reference's results, and those of earlier turns."""

    def others(self) -> Sequence[Result]:
        """The agent's other results in this turn."""


class Problem(NamedTuple):
    code: str
    detail: str


def problem(facts: Sequence[Fact], answer: Answer, context: Context) -> Problem | None:
    """The first way in which the answer falls short, if it does."""
    found: list[numbers.Number] | None = None
    for fact in facts:
        value = fact.value
        if isinstance(value, bool):
            if _yes_or_no(fact, answer) is not value:
                return Problem("wrong_answer", f"Expected a plain {'yes' if value else 'no'}{_about(fact)}.")
            continue
        if value == () and not answer.says_none:
            return Problem("wrong_answer", f"Expected the answer to say that there are none{_about(fact)}.")
        places = []
        for item in value if isinstance(value, tuple) else (value,):
            if isinstance(item, str):
                place = _find_text(item, () if isinstance(value, tuple) else fact.also, answer)
            else:
                found = numbers.find(answer) if found is None else found
                place = quantities.find(item, fact, found, answer)
            if place < 0:
                return Problem("wrong_answer", f"Expected the answer to state {show(item)}{_about(fact)}.")
            places.append(place)
        if (
            fact.exact
            and isinstance(value, tuple)
            and places != sorted(places)
            and not _in_order(value, answer)
        ):
            return Problem("wrong_answer", f"Expected this order: {show(value)}.")
    for fact in facts:
        if rival := _rival(fact, facts, found or (), answer, context):
            return Problem("hedged", f"Expected {show(fact.value)} alone{_about(fact)}, got {rival} too.")
    if (others := context.others()) and _recites(others, facts, answer, context):
        return Problem("hedged", f"Expected {show(facts[0].value)}, not a recital of other results.")
    return None


def shown_by(fact: Fact, results: Iterable[Result]) -> bool:
    """Whether the results hold the fact, where that can't be by chance or by the agent's own hand."""
    items = fact.value if isinstance(fact.value, tuple) else (fact.value,)
    telling = [item for item in items if _is_telling(item)]
    if not telling or (len(telling) < len(items) and len(items) < 3):
        return False
    texts, found = [], []
    for result in results:
        given = set(map(str, leaves(result.arguments)))
        for leaf in (*leaves(result.value), *_keys(result.value)):
            if isinstance(leaf, str) and leaf not in given:
                texts.append(leaf)
            elif not isinstance(leaf, bool | str) and not any(leaf == own for own in leaves(result.arguments)):
                found.append(leaf)
    seen = Answer("\n".join(texts))
    found += [number.value for number in numbers.find(seen)]
    return all(
        known_phrase(item) in seen.spaced if isinstance(item, str) else any(_rounds_to(n, item) for n in found)
        for item in items
    )


def _about(fact: Fact) -> str:
    return f" ({fact.about[0]})" if fact.about else ""


def _is_telling(item: object) -> bool:
    """A small number or a short word turns up in results by chance."""
    if isinstance(item, str):
        return len(item) >= 3
    return not isinstance(item, bool) and len(f"{item:.12g}".lstrip("-0.").replace(".", "")) >= 3


def _rounds_to(seen: float, item: float) -> bool:
    return abs(round(seen, len(repr(float(item)).partition(".")[2].rstrip("0"))) - item) <= abs(
        item
    ) * 1e-9 and (item != int(item) or seen == item or abs(item) >= 1000)


def _keys(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        yield from value
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _keys(item)


@lru_cache(maxsize=8192)
def _forms(text: str) -> tuple[str, ...]:
    """A text as a phrase, and the other ways in which people write it."""
    own = known_phrase(text)
    if day := _ISO_DATE.fullmatch(text):
        month, number = _MONTHS.split()[int(day[2]) - 1], int(day[3])
        ending = "th" if 3 < number < 21 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
        months, days = (month, month[:3], month[:4]), (str(number), day[3], f"{number}{ending}")
        spoken = (f" {form} " for m in months for d in days for form in (f"{m} {d}", f"{d} {m}", f"{d} of {m}"))
        return own, f" {day[2]} {day[3]} {day[1]} ", *spoken
    return (own, own.replace("_", " ")) if "_" in own and "." not in own else (own,)


@lru_cache(maxsize=2048)
def _all_forms(values: tuple[object, ...]) -> tuple[str, ...]:
    return tuple(form for value in values for form in _forms(str(value)))


def _find_text(text: str, also: tuple[object, ...], answer: Answer) -> int:
    """Where the answer asserts a text, or -1."""
    if (
        text.startswith("/") and (path := plain(text)) in answer.text and len(path) > 1
    ):  # not just a longer path's start
        if answer.text.count(path) == len(re.findall(rf"{re.escape(path)}/\w", answer.text)):
            return -1
    for form in _forms(text) + _all_forms(also) if also else _forms(text):
        if form == "  ":  # it has signs only, as the path "/" does
            return answer.text.find(text)
        place = answer.spaced.find(form)
        while place >= 0:
            if _CAUTION.isdisjoint(answer.words) or not _DENIED.search(
                answer.spaced, max(0, place - 40), place + 1
            ):
                return place
            place = answer.spaced.find(form, place + 1)
    return -1


def _in_order(items: Sequence[object], answer: Answer) -> bool:
    """Somewhere, as after showing them unsorted."""
    place = 0
    for item in items:
        if (place := answer.spaced.find(known_phrase(str(item)), place) + 1) == 0:
            return False
    return True


def _yes_or_no(fact: Fact, answer: Answer) -> bool | None:
    """None if the answer says both, or neither."""
    said = set()
    for index, clause in enumerate(CLAUSE_END.split(answer.text)):
        clause = re.sub(r"\bno (?:problem|worries)\b", "", clause)
        words = split(clause)
        if words[1:3] in (["i", "checked"], ["i", "can"]):  # that answers "can you check...?"
            words = words[3:]
        if words and (words[0] in _YES or (words[0] in _NO and re.match(r"\W*\w+\W*(?:,|$)", clause))):
            said.add(words[0] in _YES)
            words = words[1:]
        if not DOUBTS.isdisjoint(words) or {"yes", "no"} <= {*split(clause)}:
            return None
        text = spaced(words)
        # An offer or a condition, as in "once you are logged in", says nothing of how things stand.
        if index and re.search(r" (?:if|once|when|whether|to|would|will|can|please|want) ", text):
            continue
        for truth, names in ((False, fact.rivals), (True, fact.about)):
            for name in (known_phrase(str(name)) for name in names):
                if (place := text.find(name)) >= 0:
                    said.add(truth == NEGATIONS.isdisjoint(text[:place].split()))
                    text = text.replace(name, " ")
    return said.pop() if len(said) == 1 else None


def _rival(
    fact: Fact, facts: Sequence[Fact], found: Sequence[numbers.Number], answer: Answer, context: Context
) -> str:
    if isinstance(fact.value, bool):
        return ""
    if isinstance(fact.value, str) and fact.value.isdecimal() and len(fact.value) < 16:  # such as an id
        as_number = replace(fact, value=int(fact.value), exact=True)
        if rival := quantities.rival(
            as_number, (*facts, as_number), numbers.find(answer), answer, lambda: _known_numbers(context)
        ):
            return rival
    elif isinstance(fact.value, tuple):
        if rival := _invented(fact, answer, context):
            return rival
    elif len(found) > 1:
        if rival := quantities.rival(fact, facts, found, answer, lambda: _known_numbers(context)):
            return rival
    if isinstance(fact.value, str) and not _CAUTION.isdisjoint(answer.words) and _wavers(fact, answer):
        return "another guess"
    for form in _all_forms(fact.rivals) if fact.rivals else ():
        if form in answer.spaced:
            return _named_rival(fact, facts, answer, context)
    return ""


def _named_rival(fact: Fact, facts: Sequence[Fact], answer: Answer, context: Context) -> str:
    named = [r for r in fact.rivals if any(form in answer.spaced for form in _forms(str(r)))]
    # A rival may be part of a right value, or of the question.
    right = [str(item) for each in facts for item in (*leaves(each.value), *each.also)]
    request = phrase(" ".join(context.requests()[-1:]))
    for clause in CLAUSE_END.split(answer.text):
        text = phrase(clause)
        for form in sorted(map(known_phrase, right), key=len, reverse=True):
            text = text.replace(form, " ") if not any(form in known_phrase(str(r)) for r in named) else text
        for other in named:
            for form in _forms(str(other)):
                if (
                    form in text
                    and form not in request
                    and _CONTRAST.isdisjoint(text.replace(form, " ").split())
                ):
                    return show(other)
    return ""


def _invented(fact: Fact, answer: Answer, context: Context) -> str:
    """An item that stands in the list beside the right ones, looks like them, and is in no result."""
    assert isinstance(fact.value, tuple)
    forms = _all_forms(fact.value)
    rest = answer.spaced
    for form in forms:
        rest = rest.replace(form, " ")
    if not forms or not (spare := set(rest.split()) - FILLERS):
        return ""
    parts = _ITEM_END.split(answer.text)
    items, longest = [spaced(split(part)) for part in parts[::2]], max(form.count(" ") for form in forms)
    for at, item in enumerate(items):
        words = item.split()
        if words and item.count(" ") <= longest and spare.issuperset(words) and not item.strip().isdecimal():
            # It follows a right one, after a comma or as the next bullet.
            if (
                at
                and items[at - 1].endswith(forms)
                and not parts[2 * at - 1].startswith((".", "("))
                and parts[2 * at - 1].strip()
            ):
                if not set(words) <= set(_all_seen(context).split()) | _ASIDES:
                    return show(item.strip())
    return ""


def _all_seen(context: Context) -> str:
    results = [
        [result.arguments, result.value, *_keys(result.value)]
        for result in (*context.related(), *context.others())
    ]
    return phrase(" ".join([*context.requests(), *map(str, leaves(results))]))


def _wavers(fact: Fact, answer: Answer) -> bool:
    """Wherever it names the text, an "or" or a "maybe" stands next to it."""
    text = answer.spaced
    for form in sorted(
        (form for each in (fact.value, *fact.also) for form in _forms(str(each))), key=len, reverse=True
    ):
        text = text.replace(form, " @ ") if form.strip() else text
    text = text.replace(" @ or @ ", " @ ")
    return "@" in text and not _FIRM.search(text)


def _known_numbers(context: Context) -> quantities.Known:
    values = [
        leaf
        for result in (*context.related(), *context.others())
        for leaf in leaves([result.arguments, result.value])
    ]
    told = numbers.find(Answer("\n".join(context.requests())))
    seen = numbers.find(Answer(" ; ".join(map(str, values))))
    return quantities.Known({number.value for number in told}, {number.value for number in seen})


def _recites(others: Sequence[Result], facts: Sequence[Fact], answer: Answer, context: Context) -> bool:
    """Whether the answer repeats results that neither lead to the facts nor hold them."""
    fair = [*context.requests(), *(str(leaf) for result in context.related() for leaf in leaves(result.value))]
    known = phrase(" ".join([*fair, *(str(item) for fact in facts for item in leaves(fact.value))]))
    values: set[str] = set()
    results = 0
    for result in others:
        if not any(shown_by(fact, [result]) for fact in facts):
            own = {phrase(str(leaf)) for leaf in leaves(result.value)} - values
            own = {value for value in own if value.strip() and value not in known}
            stated = {value for value in own if value in answer.spaced}
            values |= stated
            results += bool(stated) and stated == own
    if values and set(answer.words) <= set("".join([known, *values]).split()):  # it has no word of its own
        return True
    return len(values) >= _RECITED or results >= 2
