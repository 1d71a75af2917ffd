"""The leaderboard's own rules, for `scoring="official"`."""

from collections import Counter
from dataclasses import dataclass

from envtune_gym.core.checks import Check, Evidence, StateMatches
from envtune_gym.core.task import Rules


@dataclass(frozen=True)
class ReferenceResultsSeen:
    """The agent made a call in this turn, and its results so far include all of the reference's."""

    def passes(self, evidence: Evidence) -> bool:
        seen = Counter(outcome.text for outcome in (*evidence.earlier, *evidence.outcomes))
        return bool(evidence.outcomes) and Counter(o.text for o in evidence.expected.outcomes) <= seen


# A turn without reference calls is not checked at all.
ACTION_CHECKS: tuple[Check, ...] = (StateMatches(), ReferenceResultsSeen())
RULES = Rules(malformed_closes_turn=True, overrun_fails_episode=True, withheld_tools_work=True)
