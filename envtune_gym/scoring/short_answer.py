"""The check for memory and web search questions, where the wrong answers are not known in advance."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from envtune_gym.core.checks import Evidence, Verdict, failed, passed
from envtune_gym.core.fact import Fact
from envtune_gym.core.text import clip
from envtune_gym.scoring.matcher import numbers, values
from envtune_gym.scoring.matcher.answer import Answer
from envtune_gym.scoring.matcher.context import Result
from envtune_gym.scoring.matcher.words import FILLERS, NEGATIONS, phrase, plain, split

ASK_FOR_SHORT_ANSWER = "Give the answer alone, in as few words as you can. If you can't find it, say so."
# Any longer, and pasting all that was ever said would pass.
_MOST_CHARS = 1200
# The form that BFCL's own prompt asks for, in which only the first field is the answer.
_FIELD = re.compile(r"""\W*answer['"]\s*:\s*(.*?)\s*(?:,\s*['"]context['"]\s*:.*|\}\W*)""", re.DOTALL)
_SEPARATOR = re.compile(r"[,;/\n]|\.\s|\b(?:and|or)\b")
_ITEM_WORDS = 3
# Two of one kind, with nothing else said, are two guesses.
_KINDS = (
    re.compile(r"\b(?:mon|tues|wednes|thurs|fri|satur|sun)day\b"),
    re.compile(r"\b(?:yes|no)\b"),
    re.compile(r"\b[ap]m\b"),
)
_ACCEPTED = passed("facts", "The answer is an accepted one.")


@dataclass(frozen=True)
class ShortAnswer:
    """The answer states an accepted one, in any wording, and offers no other guess.

    If "Seattle" is accepted, "You live in Seattle." and "seattle, Washington" pass. "Seattle or Boston" and
    "It isn't Seattle" fail with `wrong_answer`. The check also serves as the matcher's `Context`.

    Attributes:
        rivals: Wrong answers that the task has made plausible.
    """

    accepted: tuple[str, ...]
    question: str
    rivals: tuple[str, ...] = ()

    def judge(self, evidence: Evidence) -> Verdict:
        text = (evidence.answer or "").strip().removeprefix("```json")
        if text and text in self.accepted:  # the usual right answer, which needs no reading
            return _ACCEPTED
        if field := _FIELD.fullmatch(text[: 10 * _MOST_CHARS]):
            text = field[1]
        if len(text) <= _MOST_CHARS:
            answer = Answer(_normalize(text.replace(self.question, " ")))
            stated = any(values.problem([fact], answer, self) is None for fact in self._facts)
            if stated and not self._lists_guesses(answer):
                return _ACCEPTED
        return failed("facts", "wrong_answer", f"Expected {self.accepted[0]!r} alone, got {clip(text)!r}.")

    def requests(self) -> Sequence[str]:
        return ()  # a question may offer its own answer among rivals, so repeating it excuses nothing

    def related(self) -> Sequence[Result]:
        return [Result({}, self.question)]

    def others(self) -> Sequence[Result]:
        return ()

    @cached_property
    def _forms(self) -> list[str]:
        """The accepted answers, normalized and without a leading article, longest first."""
        forms = (re.sub(r"^(?:a|an|the) (?=\S)", "", _normalize(form)) for form in self.accepted)
        return sorted(dict.fromkeys(forms), key=len, reverse=True)

    @cached_property
    def _facts(self) -> list[Fact]:
        facts, rivals = [], tuple(map(_normalize, self.rivals))
        for form in self._forms:
            found = numbers.find(Answer(form))
            if len(found) == 1 and not split(form.replace(found[0].written, "")):
                facts.append(Fact(found[0].value, exact=True))
            else:
                also = tuple(other for other in self._forms if other != form and not other[0].isdigit())
                facts.append(Fact(form, also=also, rivals=rivals))
        return facts

    def _lists_guesses(self, answer: Answer) -> bool:
        """Whether the answer offers other candidates too. `_it_` stands for the accepted answer below."""
        text, question = answer.text, phrase(_normalize(self.question))
        for form in self._forms:
            text = re.sub(r"\b" + r"\W+".join(map(re.escape, split(form))) + r"\b", " _it_ ", text)
        text = re.sub(r"\b(?:a|an|the) +(?=_it_)", "", text)
        if re.search(r"\beither +_it_|\beither [^.]{1,40} or +_it_", text):
            return True
        words = [word for word in split(text) if word != "it"]
        spare = [word for word in words if word not in FILLERS]
        items = [item for item in _SEPARATOR.split(re.sub(r"(?m)^\W*\d[.)] ", "", text)) if split(item)]
        if any(phrase(form) in question for form in self._forms):
            # The question offers it among others, so a second of its words right beside it is a second guess.
            alone = [[w for w in split(item) if w not in FILLERS] for item in items if "_it_" not in item]
            if answer.text.rstrip().endswith("?") or any(
                len(i) == 1 and f" {i[0]} " in question for i in alone
            ):
                return True
        spare = [word for word in spare if word in NEGATIONS or f" {word} " not in question]
        if all(word not in FILLERS for word in words):  # no sentence, only names
            own = " ".join(self._forms)
            if len(spare) > 2 or (len(spare) == 2 and len(items) > 2) or not NEGATIONS.isdisjoint(spare):
                return True
            if any(kind.search(own) and kind.search(" ".join(spare)) for kind in _KINDS):
                return True
        return "_it_" in text and all(
            _is_among_guesses(items, at) for at, item in enumerate(items) if "_it_" in item
        )


def _is_among_guesses(items: Sequence[str], at: int) -> bool:
    """Whether it is one of three or more bare names in a row, or its sentence recurs with another name."""
    before, _, after = (split(part) for part in items[at].partition("_it_"))
    others = [split(item) for item in items if "_it_" not in item]
    if len(before) > 1 and any(
        w[: len(before)] == before and len(w) <= len(before + after) + 2 for w in others
    ):
        return True
    run = 0
    for side, blocked in ((items[at + 1 :], after), (items[:at][::-1], before)):
        for item in () if blocked else side:
            words = split(item)
            if len(words) > _ITEM_WORDS or not FILLERS.isdisjoint(words):
                run += bool(run) and len(words) > 1 and words[-2] in FILLERS  # the first, as in "it is Oslo"
                break
            run += 1
    return run >= 2


def _normalize(text: str) -> str:
    """Drop plurals, write numbers in digits, and write times of day one way ("03:00 PM" becomes "3 pm")."""
    text = re.sub(r"(?<=\d):00\b|(?<=\b[ap])\.(?=m\b)|\b0(?=\d:)", "", numbers.with_digits(plain(text)))
    text = re.sub(r"(?<=\d)(?=[ap]m\b)", " ", text)
    return re.sub(r"(?<=[a-z]{3})(?<!thi)(?<!perhap)(?<!les)'?s\b", "", text)
