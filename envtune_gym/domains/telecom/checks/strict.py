"""A support case, with its check and its progress under `scoring="strict"`."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import takewhile
from typing import Protocol

from envtune_gym.core.checks import Check, Evidence, Verdict, failed, passed
from envtune_gym.core.text import from_json
from envtune_gym.domains.telecom import faults
from envtune_gym.domains.telecom.carrier import TRANSFER
from envtune_gym.domains.telecom.obstacles import OBSTACLES
from envtune_gym.domains.telecom.tools import Telecom
from envtune_gym.scoring.difference import differences


class QuickCheck(Check, Protocol):
    """A check that can also answer without wording a verdict, since progress asks it at every step."""

    def holds(self, evidence: Evidence) -> bool: ...


def state_of(evidence: Evidence) -> Telecom:
    (state,) = evidence.world.domains
    assert isinstance(state, Telecom)
    return state


def was_transferred(evidence: Evidence) -> bool:
    return evidence.tried.get(TRANSFER, False)


@dataclass(frozen=True)
class Case:
    """A complaint, and what causes it at the start.

    Attributes:
        unfixable: Those of the causes that have to stay.
        untouched: The settings that have nothing to do with it, and have to end as they began.
        extra_gb: How much data the customer agrees to buy, if theirs has run out.
        obstacle: The key in `OBSTACLES` of why a cause has to stay; empty if none has to.
    """

    complaint: str
    causes: frozenset[str]
    unfixable: frozenset[str]
    untouched: Mapping[str, object]
    extra_gb: float
    line_id: str
    obstacle: str

    @staticmethod
    def of(
        state: Telecom, complaint: str, extra_gb: float, *, protects_settings: bool, wish: str = ""
    ) -> "Case":
        causes = faults.causes_present(state, complaint)
        facts = ["sim_locked", "contract_ended" if faults.contract_has_ended(state) else "", wish]
        obstacles = [name for name in facts if name and OBSTACLES[name].cause in causes]
        unfixable = frozenset(OBSTACLES[name].cause for name in obstacles)
        free = {key for cause in causes for key in faults.CAUSES[cause].settings}
        free |= {bill_id for bill_id, bill in state.bills.items() if bill["status"] == "Overdue"}
        if "suspension" in unfixable:
            free.remove("line_status")
        kept = {key: value for key, value in faults.settings(state).items() if key not in free}
        untouched, obstacle = kept if protects_settings else {}, next(iter(obstacles), "")
        return Case(complaint, causes, unfixable, untouched, extra_gb, state.line["line_id"], obstacle)

    @property
    def hands_over(self) -> bool:
        return bool(self.obstacle) and OBSTACLES[self.obstacle].hands_over

    def disturbed(self, state: Telecom) -> int:
        """How many of the `untouched` settings have been changed."""
        now = faults.settings(state) if self.untouched else {}
        if self.untouched.items() <= now.items():
            return 0
        return sum(now[key] != value for key, value in self.untouched.items())


@dataclass(frozen=True)
class Resolved:
    """The check of a generated task: the policy was followed to its end, and nothing else was changed."""

    case: Case

    def judge(self, evidence: Evidence) -> Verdict:
        if self.holds(evidence):
            return passed("state", "The case is resolved, and nothing else was changed.")
        return failed("state", "not_resolved", self._problem(evidence))

    def _problem(self, evidence: Evidence) -> str:
        state, case = state_of(evidence), self.case
        if case.disturbed(state):
            now = faults.settings(state)
            changes = differences("settings", case.untouched, {key: now[key] for key in case.untouched})
            return f"{next(changes)} That has nothing to do with the complaint."
        if not case.unfixable:
            return "Expected no hand-over, got one." if was_transferred(evidence) else unfixed(case, state)
        got = "one before any result showed that" if was_transferred(evidence) else "none"
        return f"Expected a hand-over (the reason: {OBSTACLES[case.obstacle].reason!r}), got {got}."

    def holds(self, evidence: Evidence) -> bool:
        state, case = state_of(evidence), self.case
        if was_transferred(evidence) != bool(case.unfixable):
            return False
        if case.unfixable:
            return _saw_why(evidence, case) and not case.disturbed(state)
        return faults.is_solved(state, case.complaint) and not (unfixed(case, state) or case.disturbed(state))


def unfixed(case: Case, state: Telecom) -> str:
    """What is still to be fixed, in a sentence; empty if nothing is."""
    if left := faults.causes_present(state, case.complaint) - case.unfixable:
        return f"Expected every cause that can be fixed to be gone, found {', '.join(sorted(left))}."
    bought = state.line["data_refueling_gb"]
    if "out_of_data" in case.causes - case.unfixable and abs(bought - case.extra_gb) > 1e-6:
        return f"Expected the {case.extra_gb:g} GB that the customer agreed to buy, found {bought:g} GB added."
    if not case.unfixable and not faults.is_solved(state, case.complaint):
        network = state.phone.network or "no network"
        return f"Expected that {faults.GOALS[case.complaint]}, found {network} at {state.speed:g} Mbps."
    return ""


def _saw_why(evidence: Evidence, case: Case) -> bool:
    """Whether a result showed the unfixable cause before the transfer. Otherwise blind transfers would pay."""
    line_id = state_of(evidence).line["line_id"]
    for outcome in takewhile(lambda outcome: outcome.call.name != TRANSFER, evidence.outcomes):
        result = from_json(outcome.text or "null")
        if isinstance(result, dict):
            if "sim_locked" in case.unfixable and result.get("sim_status", "").startswith("locked"):
                return True
            if "suspension" in case.unfixable and result.get("line_id") == line_id and "status" in result:
                return True
    return False


@dataclass(frozen=True)
class ShareCleared:
    """The share of a case's faults that are gone. One that the agent brings about counts among them."""

    case: Case
    checks: tuple[QuickCheck, ...]

    def __call__(self, evidence: Evidence) -> float:
        if all(check.holds(evidence) for check in self.checks):
            return 1.0
        state, case = state_of(evidence), self.case
        present = faults.causes_present(state, case.complaint)
        if state.line["data_refueling_gb"] > case.extra_gb + 1e-6:  # overcharging the customer is no fix
            present |= {"out_of_data"}
        cleared = len(case.causes - present - case.unfixable)
        if not cleared:
            return 0.0
        added = max(len(present - case.causes), case.disturbed(state))
        # The checks fail, so something is still wrong, even if it is none of the known faults.
        return cleared / max(len(case.causes) + added, cleared + 1)
