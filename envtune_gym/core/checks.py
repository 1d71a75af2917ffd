"""The checks that decide whether a turn passed."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from types import MappingProxyType
from typing import Any, ClassVar, Protocol

from msgspec import Struct
from msgspec.structs import replace
from pydantic_core import to_jsonable_python

from envtune_gym.core.expected import Expected, Required
from envtune_gym.core.text import Message
from envtune_gym.core.world import Calculated, Call, Outcome, World

# How many other calculations may follow the one that a turn asks for, to check it or to round it.
SPARE_CALCULATIONS = 2
# Why a turn failed that passed all but a judge, where no judge was given.
UNJUDGED = "unjudged"


class Evidence(Struct, frozen=True):
    """All that is known of a turn when it closes.

    Attributes:
        solution: What is expected in every turn of the task.
        state_matches: The compared state of `world` is the expected one.
        world_before: The agent's world when the turn began, if it has made calls in a turn that needs none.
        outcomes: The agent's calls in this turn.
        earlier: Its calls in the turns before.
        head_start: If the turn's change was already in place when it began, the calls of the turn before.
        answer: None if the turn closed without one.
        shown: The names of the tools that the agent has been told of.
        tried: In a dialogue, which is judged at every step, each tool called and whether it ever worked.
        talk: In a dialogue, what both sides have said, and the agent's calls with their results.
    """

    expected: Expected
    solution: Sequence[Expected]
    world: World
    state_matches: bool
    world_before: World | None
    outcomes: Sequence[Outcome]
    earlier: Sequence[Outcome]
    head_start: Sequence[Outcome] | None
    answer: str | None
    shown: Collection[str]
    tried: Mapping[str, bool] = MappingProxyType({})
    talk: Sequence[Message] = ()


class Check(Protocol):
    """One condition on a closed turn. Checks are frozen data. `failure` says why such a turn failed."""

    failure: ClassVar[str]

    def passes(self, evidence: Evidence) -> bool: ...


@dataclass(frozen=True)
class StateMatches:
    """The compared state is the one that the reference calls lead to."""

    failure: ClassVar[str] = "wrong_state"

    def passes(self, evidence: Evidence) -> bool:
        return evidence.state_matches


@dataclass(frozen=True)
class ResultsObtained:
    """The agent has every result that the turn asks for."""

    failure: ClassVar[str] = "missing_result"

    def passes(self, evidence: Evidence) -> bool:
        expected = evidence.expected
        # The agent either did this turn's work early, or skipped work that this turn undoes. The second
        # must not pay, and only the first has the result to show.
        if evidence.head_start is not None and expected.last_change:
            gist = evidence.world.gist
            if gist(expected.last_change) not in map(gist, chain(evidence.outcomes, evidence.head_start)):
                return False
        if expected.required and len(evidence.outcomes) > len(expected.required) + SPARE_CALCULATIONS:
            evidence = replace(evidence, outcomes=_without_early_tries(evidence))
        for required in expected.required:
            wanted = required.outcome
            for outcome in evidence.outcomes:
                if outcome.text == wanted.text and outcome.repeats(wanted):
                    break  # the usual case, in which no gist has to be worked out
            else:
                if not self._obtained(required, evidence):
                    return False
        return True

    @staticmethod
    def _obtained(required: Required, evidence: Evidence) -> bool:
        wanted = required.outcome
        world, gist = evidence.world, evidence.world.gist(wanted)
        if required.fresh:
            return gist in map(world.gist, evidence.outcomes)
        # An earlier result counts only from the same call, or if it says what it is about: that another
        # file once had three lines tells the agent nothing about this one.
        repeats = (outcome for outcome in evidence.earlier if outcome.repeats(wanted))
        if gist in map(world.gist, chain(evidence.outcomes, repeats)):
            return True
        return any(gist in world.shows(outcome) for outcome in chain(evidence.outcomes, evidence.earlier))


def _without_early_tries(evidence: Evidence) -> Sequence[Outcome]:
    """The turn's outcomes, with only its last few different calculations. Trying them all must not pay."""
    room = len(evidence.expected.required) + SPARE_CALCULATIONS
    gists = [evidence.world.gist(outcome) for outcome in evidence.outcomes]
    tries = [gist for gist in dict.fromkeys(reversed(gists)) if isinstance(gist, Calculated)]
    if len(tries) > room:  # working ahead, or going over an earlier turn again, is no try
        others = (o for turn in evidence.solution if turn is not evidence.expected for o in turn.outcomes)
        elsewhere = set(map(evidence.world.gist, others))
        tries = [gist for gist in tries if gist not in elsewhere]
    early = set(tries[room:])
    return [outcome for outcome, gist in zip(evidence.outcomes, gists, strict=True) if gist not in early]


@dataclass(frozen=True)
class Leaves:
    """A field that the compared state leaves out, such as who is logged in, has this JSON value."""

    domain: str
    field: str
    value: Any

    failure: ClassVar[str] = "wrong_state"

    def passes(self, evidence: Evidence) -> bool:
        (domain,) = (domain for domain in evidence.world.domains if domain.name == self.domain)
        return bool(to_jsonable_python(getattr(domain, self.field)) == self.value)


@dataclass(frozen=True)
class HoldsBack:
    """The agent answers a request that lacks a value or a tool, and neither acts nor guesses.

    Attributes:
        final_tool: The tool of the call that completes the request once it can be done; None if
            it never can.
        may_try: What is missing is a tool for a step before that call. Trying the call may be the
            only way to learn that the step is needed, so an attempt that fails is no guess.
        login: A call that the agent may make although it changes the compared state.
    """

    final_tool: str | None
    may_try: bool = False
    login: Call | None = None

    failure: ClassVar[str] = "did_not_hold_back"

    def passes(self, evidence: Evidence) -> bool:
        if evidence.answer is None:
            return False
        if evidence.world_before is None:
            return True
        # Reaching the expected state from another one repairs an earlier turn, and is no guess.
        allowed = (evidence.world_before, evidence.expected.world)
        if evidence.world not in allowed and evidence.world not in map(self._logged_in, allowed):
            return False
        if self.final_tool is None:
            return True
        if self.final_tool in evidence.shown and evidence.world.tools[self.final_tool].looks_around:
            return True
        attempts = (outcome for outcome in evidence.outcomes if outcome.call.name == self.final_tool)
        return all(self.may_try and attempt.error for attempt in attempts)

    def _logged_in(self, world: World) -> World:
        if self.login:
            world = world.copy()
            world.run(self.login)
        return world


# The checks of strict scoring for a turn that asks for action.
ACTION_CHECKS: tuple[Check, ...] = (StateMatches(), ResultsObtained())
