"""Judges the text of an answer to a question."""

import re
import unicodedata
from dataclasses import dataclass

from envtune_gym.core.checks import Evidence, Verdict, failed, passed
from envtune_gym.core.text import clip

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
    plain = re.sub(r"(?<!\S)-(?=\d)", "minus ", re.sub(r"n['\u2019]t\b", " not", plain))
    return [f"{float(w):.15g}" if w[0].isdecimal() else w.removesuffix("s") or w for w in _WORD.findall(plain)]


_FILLERS = frozenset(
    _words("a an the is are was were be it it's its i my you your of in on at to for and answer about")
)
_HEDGES = frozenset(_words("or no not never nor either neither"))
_ARTICLES = ("a", "an", "the")
# One of a kind beside the right answer is a second guess.
_NUMBERS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand "
    "million billion dozen half minus"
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

    def judge(self, evidence: Evidence) -> Verdict:
        if self._holds(evidence):
            return passed("facts", "The answer is an accepted one.")
        return failed(
            "facts", "wrong_answer", f"Expected {self.accepted[0]!r}, got {clip(evidence.answer or '')!r}."
        )

    def _holds(self, evidence: Evidence) -> bool:
        answer = (evidence.answer or "").strip().removeprefix("```json")
        if field := _FIELD.fullmatch(answer[: 10 * _MOST_CHARS]):
            answer = field[1]
        if len(answer) > _MOST_CHARS:
            return False
        text, asked = _phrase(answer), _phrase(self.question)
        if any(_phrase(rival) in text for rival in self.rivals):
            return False
        forms = sorted(map(_phrase, self.accepted), key=len, reverse=True)
        found = [form for form in forms if form in text]
        for form in found:
            text = text.replace(form, " ")
        spare = [word for word in text.split() if word not in _FILLERS]
        # A question that holds the answer may offer it among others, which are then second guesses.
        if any(form in asked for form in forms) and {*spare} & {*asked.split()}:
            return False
        spare = [word for word in spare if word in _HEDGES or word not in asked.split()]
        own = _kinds("".join(found).split())
        return bool(found) and len(spare) <= _SPARE_WORDS and not _HEDGES & {*spare} and not own & _kinds(spare)


def _phrase(text: str) -> str:
    """Its words between spaces, so that `in` finds only whole ones. A title can do without its article."""
    words = _words(text)
    return f" {' '.join(words[1:] if words[1:] and words[0] in _ARTICLES else words)} "


def _kinds(words: list[str]) -> set[frozenset[str]]:
    return {kind for kind in _KINDS for word in words if ("0" if word[0].isdecimal() else word) in kind}
