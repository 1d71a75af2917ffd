"""The leaderboard's own rules, for `scoring="official"`."""

from collections.abc import Sequence
from dataclasses import dataclass

from envtune_gym.core.call import Call
from envtune_gym.core.checks import Check, Evidence, Verdict, failed, passed
from envtune_gym.core.task import Rules
from envtune_gym.scoring.difference import show_call
from envtune_gym.scoring.results import describe_missing
from envtune_gym.scoring.state import StateMatches

_SEEN = passed("results", "The agent obtained the reference's results.")


@dataclass(frozen=True)
class ReferenceResultsSeen:
    """The agent made a call in this turn, and its results so far include all of the reference's, as text.

    If the reference looks up two zip codes and then a distance, an agent that gets the distance without those
    look-ups fails with `missing_result`. Under `strict` it passes.
    """

    def judge(self, evidence: Evidence) -> Verdict:
        wanted = evidence.expected.outcomes
        if not evidence.outcomes:
            detail = f"Expected a call in this turn, such as {show_call(wanted[0].call)}, got none."
            return failed("results", "missing_result", detail)
        seen = [outcome.text for outcome in (*evidence.earlier, *evidence.outcomes)]
        for outcome in wanted:
            if outcome.text not in seen:
                times = sum(own.text == outcome.text for own in (*evidence.earlier, *evidence.outcomes))
                needed = sum(own.text == outcome.text for own in wanted)
                got = f"{times} of the {needed} such results that the reference has" if times else ""
                return failed("results", "missing_result", describe_missing(outcome, evidence, got))
            seen.remove(outcome.text)
        return _SEEN


def checks(solution: Sequence[Sequence[Call]]) -> list[tuple[Check, ...]]:
    """The checks of each turn. A turn without reference calls is not checked at all."""
    return [(StateMatches(), ReferenceResultsSeen()) if calls else () for calls in solution]


RULES = Rules(malformed_closes_turn=True, overrun_fails_episode=True, withheld_tools_work=True)
