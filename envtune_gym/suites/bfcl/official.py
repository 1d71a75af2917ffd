"""The leaderboard's own rules, for `scoring="official"`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from envtune_gym.core.checks import Check, Evidence, StateMatches
from envtune_gym.core.task import Rules
from envtune_gym.core.world import Call


@dataclass(frozen=True)
class ReferenceResultsSeen:
    """The agent made a call in this turn, and its results so far include all of the reference's."""

    failure: ClassVar[str] = "missing_result"

    def passes(self, evidence: Evidence) -> bool:
        seen = [outcome.text for outcome in (*evidence.earlier, *evidence.outcomes)]
        wanted = [outcome.text for outcome in evidence.expected.outcomes]
        return bool(evidence.outcomes) and all(seen.count(text) >= wanted.count(text) for text in wanted)


def checks(solution: Sequence[Sequence[Call]]) -> list[tuple[Check, ...]]:
    """Those of each turn. A turn without reference calls is not checked at all."""
    return [(StateMatches(), ReferenceResultsSeen()) if calls else () for calls in solution]


RULES = Rules(malformed_closes_turn=True, overrun_fails_episode=True, withheld_tools_work=True)
