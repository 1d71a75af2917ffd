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
    """Marks a `normalize_result` key whose result follows from the request alone, as a sum does.

    Calling every math tool would hit such a result by chance, so only a turn's last few calculations count.
    """

    key: Hashable


@dataclass(frozen=True)
class ResultsObtained:
    """The agent has the result of each reference call that changes nothing, prerequisites aside.

    For "Show ticket 7", `get_ticket(7)` passes, in this turn or an earlier one. So does listing all tickets,
    if the list shows ticket 7. Fetching ticket 8, or never looking, fails with `missing_result`.

    Attributes:
        only_actions: Skip the look-ups, because `StatesFacts` checks what they would have shown.
    """

    only_actions: bool = False

    def judge(self, evidence: Evidence) -> Verdict:
        missing = self._missing(evidence.expected, evidence)
        if missing is None or (evidence.own and self._missing(evidence.own, evidence) is None):
            return _OBTAINED
        detail = describe_missing(missing, evidence)
        if evidence.off_track is not None and not evidence.own:
            detail += f" The state has been wrong since turn {evidence.off_track + 1}."
        return failed("results", "missing_result", detail)

    def _missing(self, expected: Expected, evidence: Evidence) -> Outcome | None:
        # The state was already right when the turn began. Either the agent worked ahead, or it skipped
        # earlier work that this turn undoes. Only the first should pass, and only it has the change's result.
        if evidence.head_start is not None and expected.last_change:
            key = evidence.world.normalize_result
            if key(expected.last_change) not in map(key, chain(evidence.outcomes, evidence.head_start)):
                return expected.last_change
        wanted: Sequence[Required] = expected.required
        if self.only_actions:
            wanted = [required for required in wanted if required.fresh]
        return first_missing(wanted, evidence) if wanted else None


def describe_missing(missing: Outcome, evidence: Evidence, got: str = "") -> str:
    """The expected result, and `got` or else the agent's last call of the same tool."""
    tried = [outcome for outcome in evidence.outcomes if outcome.call.name == missing.call.name]
    got = got or (f"{show_call(tried[-1].call)}: {clip(tried[-1].text)}" if tried else "no such call")
    return f"Expected the result of {show_call(missing.call)}: {clip(missing.text)}. Got {got}."


def has_same(wanted: Outcome, outcomes: Sequence[Outcome]) -> bool:
    """Whether one of `outcomes` is the same call with the same result."""
    for outcome in outcomes:  # noqa: SIM110, as a generator is slower and this runs on every turn
        if outcome.text == wanted.text and outcome.repeats(wanted):
            return True
    return False


def first_missing(wanted: Sequence[Required], evidence: Evidence) -> Outcome | None:
    """The first of these results that the agent has not obtained."""
    outcomes = evidence.outcomes
    if len(outcomes) > len(wanted) + SPARE_CALCULATIONS:
        outcomes = _without_early_tries(evidence)
    for required in wanted:
        # `has_same` is the usual case, and far cheaper than normalizing results.
        if not has_same(required.outcome, outcomes) and not _obtained(required, outcomes, evidence):
            return required.outcome
    return None


def _obtained(required: Required, outcomes: Sequence[Outcome], evidence: Evidence) -> bool:
    wanted = required.outcome
    world, key = evidence.world, evidence.world.normalize_result(wanted)
    if required.fresh:
        return key in map(world.normalize_result, outcomes)
    # An earlier result counts only from the same call, or if it says what it is about: that another
    # file once had three lines tells the agent nothing about this one.
    repeats = (outcome for outcome in evidence.earlier if outcome.repeats(wanted))
    if key in map(world.normalize_result, chain(outcomes, repeats)):
        return True
    return any(key in world.contained_results(outcome) for outcome in chain(outcomes, evidence.earlier))


def _without_early_tries(evidence: Evidence) -> Sequence[Outcome]:
    """The turn's outcomes, keeping only its last few distinct calculations. See `Calculation`."""
    room = len(evidence.expected.required) + SPARE_CALCULATIONS
    keys = [evidence.world.normalize_result(outcome) for outcome in evidence.outcomes]
    tries = [key for key in dict.fromkeys(reversed(keys)) if isinstance(key, Calculation)]
    if len(tries) > room:  # a calculation that another turn asks for is not a guess
        others = (o for turn in evidence.task.expected if turn is not evidence.expected for o in turn.outcomes)
        elsewhere = set(map(evidence.world.normalize_result, others))
        tries = [key for key in tries if key not in elsewhere]
    early = set(tries[room:])
    return [outcome for outcome, key in zip(evidence.outcomes, keys, strict=True) if key not in early]
