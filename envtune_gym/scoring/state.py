"""Checks on the world state at the end of a turn."""

from dataclasses import dataclass
from typing import Any

from pydantic_core import to_jsonable_python

from envtune_gym.core.checks import Evidence, Verdict, failed, passed
from envtune_gym.scoring.difference import describe, show

_MATCHES = passed("state", "The state is the expected one.")
_MATCHES_OWN = passed("state", "The state is the expected one, counted from what the agent itself had left.")


@dataclass(frozen=True)
class StateMatches:
    """The compared state equals the one that the reference calls lead to.

    For "Make a folder 'new'", any calls that leave just that folder pass. Also leaving a stray folder fails
    with `wrong_state`. Under `strict` the stray folder fails every later turn too, until it is removed.

    Under `complete` it costs one turn: later reference calls are replayed on the agent's own state, and that
    result passes too. If they can't be replayed there (the agent never made the folder that the next request
    fills), the turn fails with `earlier_turn`.
    """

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
    """A field that the compared state leaves out has this JSON value.

    Logins are not compared, so "Log me out" needs `Postcondition("ticketing", "current_user", None)`.
    Staying logged in then fails with `wrong_state`.
    """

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
