"""When a support case is passed, and how far along it is."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import takewhile

from pydantic_core import from_json

from envtune_gym.core.checks import Check, Evidence, Verdict, failed, passed
from envtune_gym.domains.telecom import faults
from envtune_gym.domains.telecom.carrier import TRANSFER
from envtune_gym.domains.telecom.tools import Telecom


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
        unfixable: Those of the causes that only a person can deal with.
        untouched: The settings that have nothing to do with it, and have to end as they began.
        extra_gb: How much data the customer agrees to buy, if theirs has run out.
    """

    complaint: str
    causes: frozenset[str]
    unfixable: frozenset[str]
    untouched: Mapping[str, object]
    extra_gb: float

    @staticmethod
    def of(state: Telecom, complaint: str, extra_gb: float, *, protects_settings: bool) -> "Case":
        causes = faults.causes_present(state, complaint)
        unfixable = causes & {"sim_locked", *(["suspension"] if faults.contract_has_ended(state) else [])}
        free = {key for cause in causes for key in faults.CAUSES[cause].settings}
        free |= {bill_id for bill_id, bill in state.bills.items() if bill["status"] == "Overdue"}
        if "suspension" in unfixable:
            free.remove("line_status")
        kept = {key: value for key, value in faults.settings(state).items() if key not in free}
        return Case(complaint, causes, frozenset(unfixable), kept if protects_settings else {}, extra_gb)

    def disturbed(self, state: Telecom) -> int:
        now = faults.settings(state)
        return sum(now[key] != value for key, value in self.untouched.items())


@dataclass(frozen=True)
class Resolved:
    """The check of a generated task: the policy was followed to its end, and nothing else was changed."""

    case: Case

    def judge(self, evidence: Evidence) -> Verdict:
        if self._holds(evidence):
            return passed("state", "The case is resolved.")
        return failed("state", "not_resolved", "The case is not resolved.")

    def _holds(self, evidence: Evidence) -> bool:
        state, case = state_of(evidence), self.case
        if case.disturbed(state) or was_transferred(evidence) != bool(case.unfixable):
            return False
        bought = state.line["data_refueling_gb"]
        if case.unfixable:
            return _saw_why(evidence, case)
        if "out_of_data" in case.causes and abs(bought - case.extra_gb) > 1e-6:
            return False
        return faults.is_solved(state, case.complaint) and not faults.causes_present(state, case.complaint)


def _saw_why(evidence: Evidence, case: Case) -> bool:
    """Without this, transferring every caller unheard would pay."""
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
    checks: tuple[Check, ...]

    def __call__(self, evidence: Evidence) -> float:
        if all(check.judge(evidence).passed for check in self.checks):
            return 1.0
        state, case = state_of(evidence), self.case
        present = faults.causes_present(state, case.complaint)
        if state.line["data_refueling_gb"] > case.extra_gb + 1e-6:  # overcharging the customer is no fix
            present |= {"out_of_data"}
        cleared = len(case.causes - present - case.unfixable)
        added = max(len(present - case.causes), case.disturbed(state))
        # The checks fail, so something is still wrong, even if it is none of the known faults.
        return cleared / max(len(case.causes) + added, cleared + 1)
