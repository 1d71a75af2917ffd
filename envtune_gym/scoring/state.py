"""Checks on the world as a turn leaves it."""

from dataclasses import dataclass
from typing import Any

from pydantic_core import to_jsonable_python

from envtune_gym.core.checks import Evidence, Verdict, failed, passed
from envtune_gym.scoring.difference import describe, show

_MATCHES = passed("state", "The state is the expected one.")
_MATCHES_OWN = passed("state", "The state is the expected one, counted from what the agent itself had left.")


@dataclass(frozen=True)
class StateMatches:
    """The compared state is the one that the reference calls lead to, from their own start or the agent's."""

    def judge(self, evidence: Evidence) -> Verdict:
        if evidence.state_matches:
            return _MATCHES
        if own := evidence.own:
            if evidence.world == own.world:
                return _MATCHES_OWN
            return failed("state", "wrong_state", describe(own.world, evidence.world))
        detail = describe(evidence.expected.world, evidence.world)
        if evidence.off_track is None:
            return failed("state", "wrong_state", detail)
        code = "earlier_turn" if evidence.task.rules.judges_whole_turn else "wrong_state"
        return failed("state", code, f"{detail} The state has been wrong since turn {evidence.off_track + 1}.")


@dataclass(frozen=True)
class Postcondition:
    """A field that the compared state leaves out, such as who is logged in, has this JSON value."""

    domain: str
    field: str
    value: Any

    def judge(self, evidence: Evidence) -> Verdict:
        (domain,) = (domain for domain in evidence.world.domains if domain.name == self.domain)
        found = to_jsonable_python(getattr(domain, self.field))
        if found == self.value:
            return _MATCHES
        detail = f"Expected {self.domain}.{self.field} to be {show(self.value)}, found {show(found)}."
        return failed("state", "wrong_state", detail)
