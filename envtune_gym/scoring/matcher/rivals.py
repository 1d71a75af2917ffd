"""Detects hedging: an answer that states the right value, and offers a rival value too."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from msgspec.structs import replace

from envtune_gym.core.fact import Fact
from envtune_gym.scoring.difference import show
from envtune_gym.scoring.matcher import numbers, quantities
from envtune_gym.scoring.matcher.answer import Answer
from envtune_gym.scoring.matcher.context import Context, Result, keys, shown_by
from envtune_gym.scoring.matcher.forms import all_forms, forms_of
from envtune_gym.scoring.matcher.words import (
    CAUTION,
    CLAUSE_END,
    FILLERS,
    NEGATIONS,
    known_phrase,
    leaves,
    phrase,
    spaced,
    split,
)

# From this many values on, an answer that repeats unrelated results is reciting them in the hope of a hit.
_RECITED = 4
_YEAR_AND_DAY = re.compile(r"\b(\d{4})-\d\d-(\d\d)")
_FIRM = re.compile(
    r"(?<! or )(?<! maybe )(?<! perhaps )@(?! or (?!so |if |let |would |you )| maybe | perhaps )"
)
_ITEM_END = re.compile(r"(,(?: and\b)?| and\b|\n *(?:[-*\u2022]|\d+[.)]) |\n|\.(?=\s|$)|\()")
_ASIDES = frozenset(
    split("yes sure okay respectively etc only both all total yourself here included altogether")
)
_NO_ITEMS = FILLERS | _ASIDES | {"@"}
_AFTER_ITEM = re.compile(r"@ (?:and |\d+ )?(\w\S*)")
# In a clause with one of these, a rival is named as what the answer is not.
_CONTRAST = NEGATIONS | {
    *split(
        "other others rest remaining excluding except unlike than previously instead among out checked still "
        "stayed remain remains remained below above"
    )
}


def rival(
    fact: Fact, facts: Sequence[Fact], found: Sequence[numbers.Number], answer: Answer, context: Context
) -> str:
    """A description of the other value that the answer offers for this fact; empty if there is none."""
    if isinstance(fact.value, bool):
        return ""
    value, other = fact.value, ""
    if isinstance(value, str) and value.isdecimal() and len(value) < 16:  # such as an id
        as_number = replace(fact, value=int(value), exact=True)
        facts, found = (*facts, as_number), numbers.find(answer)
        other = quantities.rival(as_number, facts, found, answer, lambda: _known_numbers(context))
    elif isinstance(value, tuple) or (isinstance(value, str) and answer.text.count(",") > 1):
        other = _invented_item(fact, answer, context)
    elif len(found) > 1:
        other = quantities.rival(fact, facts, found, answer, lambda: _known_numbers(context))
    if other:
        return other
    if isinstance(fact.value, str) and not CAUTION.isdisjoint(answer.words) and _is_hedged(fact, answer):
        return "another guess"
    for form in all_forms(fact.rivals) if fact.rivals else ():
        if form in answer.spaced:
            return _named_rival(fact, facts, answer, context)
    return ""


def _named_rival(fact: Fact, facts: Sequence[Fact], answer: Answer, context: Context) -> str:
    """One of `fact.rivals` that the answer asserts. "Ana, Bo and Cy" asserts Cy, and "Cy is not" does not."""
    named = {form: other for other in fact.rivals for form in forms_of(str(other)) if form in answer.spaced}
    right = [known_phrase(str(item)) for each in facts for item in (*leaves(each.value), *each.also)]
    request, echoed, apart = phrase(" ".join(context.requests()[-1:])), "", False
    for clause in CLAUSE_END.split(answer.text.replace(" only ", " only; ")):
        whole = text = phrase(clause)
        for form in sorted(right, key=len, reverse=True):  # a rival may be part of a right value
            text = text if any(form in other for other in named) else text.replace(form, " ")
        here = [form for form in named if form in text]
        apart = apart or (not here and any(form in whole for form in right))
        for form in here:
            if _CONTRAST.isdisjoint(text.replace(form, " ").split()):
                if form not in request:
                    return show(named[form])
                echoed = show(named[form])
    # The answer may repeat the choices that the user gave, if it then singles out the right ones.
    return echoed if isinstance(fact.value, tuple) and fact.value and not apart else ""


def _invented_item(fact: Fact, answer: Answer, context: Context) -> str:
    """An item that is listed with the right ones and looks like them, but is in no request or result."""
    is_list = isinstance(fact.value, tuple)
    forms, rest = all_forms(fact.value if isinstance(fact.value, tuple) else (fact.value,)), answer.spaced
    for form in forms:
        rest = rest.replace(form, " @ ")
    spare = set(rest.split()) - _NO_ITEMS
    if not forms or (is_list and spare.isdisjoint(_AFTER_ITEM.findall(rest))):
        return ""
    parts, longest = _ITEM_END.split(answer.text), max(form.count(" ") for form in forms)
    items = [spaced(split(part)) for part in parts[::2]]
    bare = [
        item.count(" ") <= longest and bool(item.strip()) and spare.issuperset(item.split()) for item in items
    ]
    # Whether a comma, an "and" or a bullet joins each to the next.
    joined = [bool(mark.strip()) and not mark.startswith((".", "(")) for mark in parts[1::2]]
    for at, item in enumerate(items):
        if item.endswith(forms):
            # One name beside a single value may only say more of it, as a town does of a street.
            spans = [(1,)] if is_list else [(1, 2), (-1, 1), (-2, -1)]
            for near in ([at + step for step in span] for span in spans):
                first, last = min(at, *near), max(at, *near)
                if first >= 0 and last < len(items) and all(joined[first:last]) and all(bare[i] for i in near):
                    seen = set(_all_seen(context).split())
                    if not any(seen.issuperset(items[i].split()) or items[i].strip().isdecimal() for i in near):
                        return show(items[near[0]].strip())
    return ""


def _all_seen(context: Context) -> str:
    results = [
        [result.arguments, result.value, *keys(result.value)]
        for result in (*context.related(), *context.others())
    ]
    return phrase(" ".join([*context.requests(), *map(str, leaves(results))]))


def _is_hedged(fact: Fact, answer: Answer) -> bool:
    """Whether every mention of the fact's text has an "or" or a "maybe" next to it."""
    text = answer.spaced
    for form in sorted(
        (form for each in (fact.value, *fact.also) for form in forms_of(str(each))), key=len, reverse=True
    ):
        text = text.replace(form, " @ ") if form.strip() else text
    text = text.replace(" @ or @ ", " @ ")
    return "@" in text and not _FIRM.search(text)


def _known_numbers(context: Context) -> quantities.KnownNumbers:
    def seen_values() -> list[Any]:
        return list(leaves([list(result) for result in (*context.related(), *context.others())]))

    def date_parts() -> set[float]:
        return {float(part) for date in _YEAR_AND_DAY.findall(str(seen_values())) for part in date}

    def seen() -> set[float]:
        values = seen_values()
        texts = Answer(" ; ".join([value for value in values if isinstance(value, str)]))
        return {n.value for n in numbers.find(texts)} | {v for v in values if type(v) in (int, float)}

    return quantities.KnownNumbers(frozenset().union(*map(_numbers_in, context.requests())), seen, date_parts)


@lru_cache(maxsize=1024)
def _numbers_in(request: str) -> frozenset[float]:
    return frozenset(number.value for number in numbers.find(Answer(request)))


def recites(others: Sequence[Result], facts: Sequence[Fact], answer: Answer, context: Context) -> bool:
    """Whether the answer repeats unrelated tool results, in the hope that one of them is right."""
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
