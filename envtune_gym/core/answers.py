"""Judges the text of an answer to a question."""

import re
import unicodedata
from dataclasses import dataclass
from typing import ClassVar

from envtune_gym.core.checks import Evidence

ASK_FOR_SHORT_ANSWER = "Give the answer alone, in as few words as you can. If you can't find it, say so."
_MOST_CHARS = 400
_SPARE_WORDS = 2
_WORD = re.compile(r"\d+(?:\.\d+)?|[^\W\d_]+")
# The form that BFCL's own prompt asks for, in which only the first field is the answer.
_FIELD = re.compile(r"""\W*answer['"]\s*:\s*(.*?)\s*(?:,\s*['"]context['"]\s*:.*|\}\W*)""", re.DOTALL)


def _words(text: str) -> list[str]:
    """Blind to case, accents, plurals, punctuation, and zeros that a number can do without."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))
    plain = re.sub(r"(?<=\d),(?=\d{3}\b)|(?<=\d):00\b|(?<=\b[ap])\.(?=m\b)", "", plain)
    return [f"{float(w):.15g}" if w[0].isdecimal() else w.removesuffix("s") or w for w in _WORD.findall(plain)]


_FILLERS = frozenset(
    _words("a an the is are was were be it it's its i my you your of in on at to for and answer about")
)
_HEDGES = frozenset(_words("or not nor either neither"))
# One of a kind beside the right answer is a second guess.
_NUMBERS = (
    "zero one two three four five six seven eight nine ten eleven twelve twenty thirty forty fifty hundred"
)
_KINDS = tuple(
    frozenset(_words(kind))
    for kind in (
        f"0 {_NUMBERS}",
        "monday tuesday wednesday thursday friday saturday sunday",
        "yes no",
        "am pm",
    )
)


@dataclass(frozen=True)
class ShortAnswer:
    """The answer is an accepted one, with at most two more words that are not the question's or mere grammar.

    Attributes:
        rivals: Wrong answers that the task has made plausible. Naming one too is hedging.
    """

    accepted: tuple[str, ...]
    question: str
    rivals: tuple[str, ...] = ()

    failure: ClassVar[str] = "wrong_answer"

    def passes(self, evidence: Evidence) -> bool:
        answer = evidence.answer or ""
        if field := _FIELD.fullmatch(answer[: 10 * _MOST_CHARS]):
            answer = field[1]
        if len(answer) > _MOST_CHARS:
            return False
        text, asked = f" {' '.join(_words(answer))} ", f" {' '.join(_words(self.question))} "
        forms = sorted((f" {' '.join(_words(form))} " for form in self.accepted), key=len, reverse=True)
        if any(f" {' '.join(_words(rival))} " in text for rival in self.rivals):
            return False
        found = [form for form in forms if form in text]
        for form in found:
            text = text.replace(form, " ")
        # A question that offers the answer among others must not pass for its own answer.
        free = _FILLERS if any(form in asked for form in forms) else _FILLERS | {*asked.split()} - _HEDGES
        spare = [word for word in text.split() if word not in free]
        own = _kinds("".join(found).split())
        return bool(found) and len(spare) <= _SPARE_WORDS and not _HEDGES & {*spare} and not own & _kinds(spare)


def _kinds(words: list[str]) -> set[frozenset[str]]:
    return {kind for kind in _KINDS for word in words if ("0" if word[0].isdecimal() else word) in kind}
