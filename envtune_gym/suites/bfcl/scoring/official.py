"""The leaderboard's own rules, for `scoring="official"`."""

from collections.abc import Sequence
from dataclasses import dataclass

from envtune_gym.core.call import Call, Outcome
from envtune_gym.core.checks import Check, Evidence, Verdict, failed, passed
from envtune_gym.core.task import Rules
from envtune_gym.core.text import clip
from envtune_gym.scoring.difference import show_call
from envtune_gym.scoring.state import StateMatches

_SEEN = passed("results", "The agent obtained the reference's results.")


@dataclass(frozen=True)
class ReferenceResultsSeen:
    """The agent made a call in this turn, and its results so far include all of the reference's."""

    def judge(self, evidence: Evidence) -> Verdict:
        wanted = evidence.expected.outcomes
        if not evidence.outcomes:
            detail = f"Expected a call in this turn, such as {show_call(wanted[0].call)}, got none."
            return failed("results", "missing_result", detail)
        seen = [outcome.text for outcome in (*evidence.earlier, *evidence.outcomes)]
        for outcome in wanted:
            if outcome.text not in seen:
                return failed("results", "missing_result", _lack(outcome, evidence))
            seen.remove(outcome.text)
        return _SEEN


def _lack(wanted: Outcome, evidence: Evidence) -> str:
    expected = f"Expected the result of {show_call(wanted.call)}: {clip(wanted.text)}."
    if times := sum(outcome.text == wanted.text for outcome in (*evidence.earlier, *evidence.outcomes)):
        needed = sum(outcome.text == wanted.text for outcome in evidence.expected.outcomes)
        return f"{expected} Got {times} of the {needed} such results that the reference has."
    tried = [outcome for outcome in evidence.outcomes if outcome.call.name == wanted.call.name]
    got = f"{show_call(tried[-1].call)}: {clip(tried[-1].text)}" if tried else "no such call"
    return f"{expected} Got {got}."


def checks(solution: Sequence[Sequence[Call]]) -> list[tuple[Check, ...]]:
    """Those of each turn. A turn without reference calls is not checked at all."""
    return [(StateMatches(), ReferenceResultsSeen()) if calls else () for calls in solution]


RULES = Rules(malformed_closes_turn=True, overrun_fails_episode=True, withheld_tools_work=True)
