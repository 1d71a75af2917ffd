"""The leaderboard's own rules, for `scoring="official"`."""

from collections.abc import Sequence
from dataclasses import dataclass

from envtune_gym.core.checks import Check, Evidence, Verdict, failed, passed
from envtune_gym.core.task import Rules
from envtune_gym.core.world import Call
from envtune_gym.scoring.difference import show_call
from envtune_gym.scoring.state import StateMatches


@dataclass(frozen=True)
class ReferenceResultsSeen:
    """The agent made a call in this turn, and its results so far include all of the reference's."""

    def judge(self, evidence: Evidence) -> Verdict:
        if self._holds(evidence):
            return passed("results", "The agent obtained the reference's results.")
        return failed(
            "results",
            "missing_result",
            f"Expected a call in this turn, and the results of {', '.join(show_call(o.call) for o in evidence.expected.outcomes)}.",
        )

    def _holds(self, evidence: Evidence) -> bool:
        seen = [outcome.text for outcome in (*evidence.earlier, *evidence.outcomes)]
        wanted = [outcome.text for outcome in evidence.expected.outcomes]
        return bool(evidence.outcomes) and all(seen.count(text) >= wanted.count(text) for text in wanted)


def checks(solution: Sequence[Sequence[Call]]) -> list[tuple[Check, ...]]:
    """Those of each turn. A turn without reference calls is not checked at all."""
    return [(StateMatches(), ReferenceResultsSeen()) if calls else () for calls in solution]


RULES = Rules(malformed_closes_turn=True, overrun_fails_episode=True, withheld_tools_work=True)
