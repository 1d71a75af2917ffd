"""Whether an answer states a turn's facts, and does not hedge among rivals."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from envtune_gym.core.fact import Fact
from envtune_gym.scoring.difference import show
from envtune_gym.scoring.matcher import numbers, quantities, rivals
from envtune_gym.scoring.matcher.answer import Answer
from envtune_gym.scoring.matcher.context import Context
from envtune_gym.scoring.matcher.forms import all_forms, forms_of
from envtune_gym.scoring.matcher.words import (
    CAUTION,
    CLAUSE_END,
    DOUBTS,
    FILLERS,
    NEGATIONS,
    known_phrase,
    plain,
    spaced,
    split,
    stem,
)

_YES, _NO = frozenset(("yes", "yep", "yeah", "correct")), frozenset(("no", "nope"))
_SHORT_YES = re.compile(r"^\W*(?:you|it|they) (?:are|is|can|do|does|will)(?:,|(?=[.!]))")
_SHORT_NO = re.compile(
    r"^\W*(?:not (?:yet|right now|currently|at (?:the moment|present))|(?:you|it|they)\W\w+ not)(?:,|(?=[.!]))"
)
# Courtesies, adverbs that would split "are on", and questions, which assert nothing.
_IRRELEVANT = re.compile(
    r"\bno (?:problem|worries)\b|\byes, i (?:checked|can)\b|(?<!not) (?:currently|still|already)\b"
    r"|(?<=[.!\n])[^.!?\n]{0,200}\?"
)
_LONG_TEXT = 3
_CONDITIONS = frozenset(("if", "once", "whether"))
_ADVICE = frozenset(split("when to would will can must should please want ll"))
_DENIED = re.compile(
    r" (?:not|never|neither|nor|instead of|rather than|no longer) (?:(?:the|a|an|in|at|on|be|yet|currently) )*$"
)


class Problem(NamedTuple):
    code: str
    detail: str


def problem(facts: Sequence[Fact], answer: Answer, context: Context) -> Problem | None:
    """Why the answer fails to state these facts (`wrong_answer` or `hedged`); None if it states them all."""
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
        if other := rivals.rival(fact, facts, found or (), answer, context):
            return Problem("hedged", f"Expected {show(fact.value)} alone{_about(fact)}, got {other} too.")
    if (others := context.others()) and rivals.recites(others, facts, answer, context):
        return Problem("hedged", f"Expected {show(facts[0].value)}, not a recital of other results.")
    return None


def _about(fact: Fact) -> str:
    return f" ({fact.about[0]})" if fact.about else ""


def _find_text(text: str, also: tuple[object, ...], answer: Answer) -> int:
    """Where the answer asserts a text, or -1."""
    if text.startswith("/") and _only_begins_paths(plain(text), answer):
        return -1
    for form in forms_of(text) + all_forms(also) if also else forms_of(text):
        if form == "  ":  # it has signs only, as the path "/" does
            return answer.text.find(text)
        place = answer.spaced.find(form)
        while place >= 0:
            if CAUTION.isdisjoint(answer.words) or not _DENIED.search(
                answer.spaced, max(0, place - 40), place + 1
            ):
                return place
            place = answer.spaced.find(form, place + 1)
    # A longer text may be worked into a sentence, as in "booking 146 was escalated".
    words = known_phrase(text).split()
    if (
        len(words) >= _LONG_TEXT
        and _content(words) in _content(answer.words)
        and CAUTION.isdisjoint(answer.words)
    ):
        return max(answer.spaced.find(f" {words[0]} "), 0)
    return -1


def _content(words: Sequence[str]) -> str:
    return spaced([stem(word) for word in words if word not in FILLERS] or ["@"])


def _only_begins_paths(path: str, answer: Answer) -> bool:
    return 0 < answer.text.count(path) == len(re.findall(rf"{re.escape(path)}/\w", answer.text))


def _in_order(items: Sequence[object], answer: Answer) -> bool:
    """Whether the items appear in this order somewhere. The answer may have listed them unsorted first."""
    place = 0
    return all(place := answer.spaced.find(known_phrase(str(item)), place) + 1 for item in items)


def _yes_or_no(fact: Fact, answer: Answer) -> bool | None:
    """What the answer says to a yes-or-no fact; None if it says both, or neither."""
    said = set()
    text = _IRRELEVANT.sub("", answer.text)
    text = _SHORT_NO.sub("no,", _SHORT_YES.sub("yes,", text))
    if re.search(r"\byes\W+(?:or |and )?no\b(?! \w)|\bno\W+(?:or |and )?yes\b", text):
        return None
    for clause in CLAUSE_END.split(text):
        words = split(clause)
        if words and (words[0] in _YES or (words[0] in _NO and re.match(r"\W*\w+\W*(?:,|$)", clause))):
            said.add(words[0] in _YES)
            words = words[1:]
        if not said and not DOUBTS.isdisjoint(words):
            return None
        # A condition, or advice after the answer, says nothing of how things stand.
        if _CONDITIONS.isdisjoint(words) and (not said or _ADVICE.isdisjoint(words)):
            said.update(_truths(fact, spaced(words).replace(" into ", " in to ")))
    return said.pop() if len(said) == 1 else None


def _truths(fact: Fact, clause: str) -> Iterator[bool]:
    for truth, names in ((False, fact.rivals), (True, fact.about)):
        for name in (known_phrase(str(name)) for name in names):
            if (place := clause.find(name)) >= 0:
                yield truth == NEGATIONS.isdisjoint(clause[:place].split())
                clause = clause.replace(name, " ")
