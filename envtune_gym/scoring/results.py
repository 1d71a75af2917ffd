"""The check that the agent obtained the tool results that a turn asks for."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import chain

from envtune_gym.core.call import Outcome
from envtune_gym.core.checks import Evidence, Verdict, failed, passed
from envtune_gym.core.expected import Expected, Required
from envtune_gym.core.text import clip
from envtune_gym.scoring.difference import show_call

# How many other calculations may follow the one that a turn asks for, to check it or to round it.
SPARE_CALCULATIONS = 2
_OBTAINED = passed("results", "The agent obtained the results that were asked for.")


@dataclass(frozen=True, slots=True)
class Calculation:
    """The key of a result that follows from the request alone, so that trying every tool would hit it."""

    key: Hashable


@dataclass(frozen=True)
class ResultsObtained:
    """The agent has every result that the turn asks for.

    Attributes:
        only_actions: The turn has facts, which stand in for the results of its look-ups.
    """

    only_actions: bool = False

    def judge(self, evidence: Evidence) -> Verdict:
        missing = self._missing(evidence.expected, evidence)
        if missing is None or (evidence.own and self._missing(evidence.own, evidence) is None):
            return _OBTAINED
        tried = [outcome for outcome in evidence.outcomes if outcome.call.name == missing.call.name]
        got = f"{show_call(tried[-1].call)}: {clip(tried[-1].text)}" if tried else "no such call"
        detail = f"Expected the result of {show_call(missing.call)}: {clip(missing.text)}. Got {got}."
        if evidence.off_track is not None and not evidence.own:
            detail += f" The state has been wrong since turn {evidence.off_track + 1}."
        return failed("results", "missing_result", detail)

    def _missing(self, expected: Expected, evidence: Evidence) -> Outcome | None:
        # The agent either did this turn's work early, or skipped work that this turn undoes. The second
        # must not pay, and only the first has the result to show.
        if evidence.head_start is not None and expected.last_change:
            gist = evidence.world.normalize_result
            if gist(expected.last_change) not in map(gist, chain(evidence.outcomes, evidence.head_start)):
                return expected.last_change
        wanted: Sequence[Required] = expected.required
        if self.only_actions:
            wanted = [required for required in wanted if required.fresh]
        return first_missing(wanted, evidence) if wanted else None


def first_missing(wanted: Sequence[Required], evidence: Evidence) -> Outcome | None:
    """The first of these results that the agent has not obtained."""
    outcomes = evidence.outcomes
    if len(outcomes) > len(wanted) + SPARE_CALCULATIONS:
        outcomes = _without_early_tries(evidence)
    for required in wanted:
        for outcome in outcomes:
            if outcome.text == required.outcome.text and outcome.repeats(required.outcome):
                break  # the usual case, in which no gist has to be worked out
        else:
            if not _obtained(required, outcomes, evidence):
                return required.outcome
    return None


def _obtained(required: Required, outcomes: Sequence[Outcome], evidence: Evidence) -> bool:
    wanted = required.outcome
    world, gist = evidence.world, evidence.world.normalize_result(wanted)
    if required.fresh:
        return gist in map(world.normalize_result, outcomes)
    # An earlier result counts only from the same call, or if it says what it is about: that another
    # file once had three lines tells the agent nothing about this one.
    repeats = (outcome for outcome in evidence.earlier if outcome.repeats(wanted))
    if gist in map(world.normalize_result, chain(outcomes, repeats)):
        return True
    return any(gist in world.contained_results(outcome) for outcome in chain(outcomes, evidence.earlier))


def _without_early_tries(evidence: Evidence) -> Sequence[Outcome]:
    """The turn's outcomes, with only its last few different calculations. Trying them all must not pay."""
    room = len(evidence.expected.required) + SPARE_CALCULATIONS
    gists = [evidence.world.normalize_result(outcome) for outcome in evidence.outcomes]
    tries = [gist for gist in dict.fromkeys(reversed(gists)) if isinstance(gist, Calculation)]
    if len(tries) > room:  # working ahead, or going over an earlier turn again, is no try
        others = (o for turn in evidence.task.expected if turn is not evidence.expected for o in turn.outcomes)
        elsewhere = set(map(evidence.world.normalize_result, others))
        tries = [gist for gist in tries if gist not in elsewhere]
    early = set(tries[room:])
    return [outcome for outcome, gist in zip(evidence.outcomes, gists, strict=True) if gist not in early]
