"""The requests and tool results that an answer is read against, and whether those results show a fact."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol

from envtune_gym.core.fact import Fact
from envtune_gym.scoring.matcher import numbers
from envtune_gym.scoring.matcher.answer import Answer
from envtune_gym.scoring.matcher.words import known_phrase, leaves


class Result(NamedTuple):
    """The arguments and the result of a successful call."""

    arguments: dict[str, Any]
    value: Any


class Context(Protocol):
    """What the agent has seen. An answer may repeat values from `requests` and `related` without hedging."""

    def requests(self) -> Sequence[str]: ...

    def related(self) -> Sequence[Result]:
        """The reference's results, and those of earlier turns."""

    def others(self) -> Sequence[Result]:
        """The agent's other results in this turn."""


def shown_by(fact: Fact, results: Iterable[Result]) -> bool:
    """Whether the results contain the fact. A short value, or one that a call only echoes, does not count."""
    items = fact.value if isinstance(fact.value, tuple) else (fact.value,)
    distinctive = [item for item in items if _is_distinctive(item)]
    if not distinctive or (len(distinctive) < len(items) and len(items) < 3):
        return False
    texts, found = [], []
    for result in results:
        given = set(map(str, leaves(result.arguments)))
        for leaf in (*leaves(result.value), *keys(result.value)):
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


def _is_distinctive(item: object) -> bool:
    """A small number or a short word turns up in results by chance."""
    if isinstance(item, str):
        return len(item) >= 3
    return not isinstance(item, bool) and len(f"{item:.12g}".lstrip("-0.").replace(".", "")) >= 3


def _rounds_to(seen: float, item: float) -> bool:
    decimals = len(repr(float(item)).partition(".")[2].rstrip("0"))
    is_close = abs(round(seen, decimals) - item) <= abs(item) * 1e-9
    return is_close and (item != int(item) or seen == item or abs(item) >= 1000)


def keys(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        yield from value
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from keys(item)
