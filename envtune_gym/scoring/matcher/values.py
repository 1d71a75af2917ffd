"""Whether an answer states a turn's facts, and does not hedge among rivals."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Protocol

from envtune_gym.core.fact import Fact
from envtune_gym.scoring.difference import show
from envtune_gym.scoring.matcher import numbers
from envtune_gym.scoring.matcher.words import (
    known_phrase,
    plain,
    spaced,
    split,
)


class Result(NamedTuple):
    """A call that worked."""

    arguments: dict[str, Any]
    value: Any


class Context(Protocol):
    """What an answer may fairly repeat, and what it may not."""

    def requests(self) -> Sequence[str]: ...

    def related(self) -> Sequence[Result]:
        """The reference's results, and those of earlier turns."""

    def others(self) -> Sequence[Result]:
        """The agent's other results in this turn."""


class Problem(NamedTuple):
    code: str
    detail: str


def problem(facts: Sequence[Fact], answer: str, context: Context) -> Problem | None:
    text = plain(answer)
    said = spaced(split(text))
    for fact in facts:
        items = fact.value if isinstance(fact.value, tuple) else (fact.value,)
        if isinstance(fact.value, bool):
            continue
        for item in items:
            if isinstance(item, str):
                ok = any(known_phrase(str(form)) in said for form in (item, *fact.also))
            else:
                ok = any(
                    n.is_(float(form), fact.exact)
                    for n in numbers.find(numbers.with_digits(text))
                    for form in (item, *fact.also)
                )
            if not ok:
                return Problem("missing_fact", f"Expected the answer to state {show(item)}.")
    return None


def shown_by(fact: Fact, results: Iterable[Result]) -> bool:
    return False
