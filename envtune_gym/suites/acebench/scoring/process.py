"""Process accuracy: how far the agent's calls follow the task's milestones."""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from envtune_gym.core.call import Call
from envtune_gym.core.checks import Evidence

# An apostrophe inside a word, which upstream's milestones leave unescaped.
_APOSTROPHE = re.compile(r"(?<=[A-Za-z])'(?=[A-Za-z])")

Milestone = tuple[Call, ...]


@dataclass(frozen=True)
class ProcessAccuracy:
    """The share of milestones reached in order, up to the first that was missed, on the best route.

    Reaching the first and the third of four gives 1/4 officially, and 1/5 under `strict`.

    Attributes:
        extra: Added to the number of milestones. With 1, only a successful episode gets the full score.
    """

    routes: tuple[tuple[Milestone, ...], ...]
    extra: int

    def __call__(self, evidence: Evidence) -> float:
        tools = evidence.world.tools
        made = [
            Call(name, {key: v for key, v in bound.items() if (key, v) not in tools[name].defaults.items()})
            for name, bound in ((outcome.call.name, outcome.bound) for outcome in evidence.outcomes)
            if bound is not None
        ]
        return max(_reached(route, made) / (len(route) + self.extra) for route in self.routes)


def _reached(route: Sequence[Milestone], made: Sequence[Call]) -> int:
    left = iter(made)
    missed = (
        n for n, milestone in enumerate(route) if not milestone or not all(call in left for call in milestone)
    )
    return next(missed, len(route))


def read_routes(milestones: list[Any]) -> tuple[tuple[Milestone, ...], ...]:
    """A task has one list of milestones, or several. One that can't be read has no calls."""
    routes = milestones if isinstance(milestones[0], list) else [milestones]
    return tuple(tuple(_read(text.strip()) for text in route) for route in routes)


def _read(text: str) -> Milestone:
    """Such as `[f(a=1), g(b='x')]`. Nothing is evaluated."""
    for attempt in (text, _APOSTROPHE.sub(r"\\'", text)):
        try:
            calls: Any = ast.parse(attempt, mode="eval").body
            return tuple(
                Call(call.func.id, {word.arg: ast.literal_eval(word.value) for word in call.keywords})
                for call in calls.elts
            )
        except (SyntaxError, ValueError, AttributeError):
            continue
    return ()
