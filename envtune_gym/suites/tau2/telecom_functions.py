"""The functions that τ²-bench's telecom tasks name: 20 that set a fault up, and 6 that judge."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from envtune_gym.core.call import Call
from envtune_gym.core.checks import Evidence, Verdict, failed, passed
from envtune_gym.domains.telecom.carrier import TRANSFER
from envtune_gym.domains.telecom.checks.strict import state_of, was_transferred
from envtune_gym.domains.telecom.faults import suspend_for_debt
from envtune_gym.domains.telecom.tools import Telecom
from envtune_gym.scoring.difference import show, show_call


def _set(state: Telecom, **settings: Any) -> None:
    vars(state.phone).update(settings)


def _set_and_search(state: Telecom, **settings: Any) -> None:
    _set(state, **settings)
    state.search()


def _break_apn(state: Telecom) -> None:
    state.phone.apn["apn_name"] = "broken"
    state.search()


def _suspend(state: Telecom, customer_id: str, line_id: str, new_bill_id: str, contract_ended: bool) -> None:
    suspend_for_debt(state, new_bill_id, contract_ended)  # the line is always the caller's


SET_UPS: Mapping[str, Callable[..., object]] = {
    "set_user_info": lambda state, name, phone_number: _set(state, number=phone_number),
    "set_user_location": _set,
    "simulate_network_search": Telecom.search,
    "set_network_mode_preference": Telecom.set_network_mode_preference,
    "turn_airplane_mode_on": partial(_set_and_search, airplane_mode=True, vpn=False),
    "turn_roaming_on": partial(_set_and_search, data_roaming=True),
    "turn_roaming_off": partial(_set_and_search, data_roaming=False),
    "turn_data_off": partial(_set_and_search, mobile_data=False),
    "turn_data_saver_mode_on": partial(_set, data_saver=True),
    "unseat_sim_card": partial(_set_and_search, sim_seated=False),
    "lock_sim_card": lambda state, mode: _set_and_search(state, sim_lock=mode),
    "set_wifi_calling": lambda state, enabled, **more: _set(state, wifi_calling=enabled, **more),
    "break_vpn": partial(_set, vpn=True, vpn_performance="poor"),
    "break_apn_settings": _break_apn,
    "break_apn_mms_setting": lambda state: state.phone.apn.update({"mmsc_url": None}),
    "remove_app_permission": lambda state, app_name, permission: state.phone.apps[app_name].remove(permission),
    "enable_roaming": Telecom.enable_roaming,
    "disable_roaming": Telecom.disable_roaming,
    "set_data_usage": lambda state, customer_id, line_id, **usage: state.lines[line_id].update(usage),
    "suspend_line_for_overdue_bill": _suspend,
}


class Predicate(NamedTuple):
    """A test of the state, and what a failed one shows of it. Both take the task's arguments."""

    holds: Callable[..., bool]
    found: Callable[..., object]


PREDICATES: Mapping[str, Predicate] = {
    "assert_service_status": Predicate(
        lambda state, expected_status: state.check_network_status()["connection"] == expected_status,
        lambda state, **_: state.check_network_status()["connection"],
    ),
    "assert_mobile_data_status": Predicate(
        lambda state, expected_status: state.has_data == expected_status, lambda state, **_: state.has_data
    ),
    "assert_internet_speed": Predicate(
        lambda state, expected_speed, expected_desc: (
            state.speed >= expected_speed and state.run_speed_test()["rating"].lower() == expected_desc
        ),
        lambda state, **_: state.run_speed_test(),
    ),
    "assert_can_send_mms": Predicate(
        lambda state, expected_status: state.has_mms == expected_status, lambda state, **_: state.has_mms
    ),
    "assert_data_refueling_amount": Predicate(
        lambda state, customer_id, line_id, expected_amount: (
            abs(state.lines[line_id]["data_refueling_gb"] - expected_amount) < 1e-6
        ),
        lambda state, line_id, **_: state.lines[line_id]["data_refueling_gb"],
    ),
    "assert_no_overdue_bill": Predicate(
        lambda state, overdue_bill_id: (
            overdue_bill_id not in state.bills or state.bills[overdue_bill_id]["status"] == "Paid"
        ),
        lambda state, overdue_bill_id: state.bills[overdue_bill_id]["status"],
    ),
}


@dataclass(frozen=True)
class Holds:
    """One of the `PREDICATES` is true."""

    name: str
    arguments: Mapping[str, Any]

    def judge(self, evidence: Evidence) -> Verdict:
        wanted = show_call(Call(self.name, dict(self.arguments)))
        if self.holds(evidence):
            return passed("state", f"{wanted} holds.")
        found = PREDICATES[self.name].found(state_of(evidence), **self.arguments)
        return failed("state", "not_resolved", f"Expected {wanted} to hold, found {show(found)}.")

    def holds(self, evidence: Evidence) -> bool:
        return PREDICATES[self.name].holds(state_of(evidence), **self.arguments)


@dataclass(frozen=True)
class Transfers:
    """The case was handed to a person, or was not."""

    expected: bool

    def judge(self, evidence: Evidence) -> Verdict:
        if self.holds(evidence):
            return passed(
                "hand_over", "The case was handed over." if self.expected else "There was no hand-over."
            )
        detail = "Expected a hand-over, got none." if self.expected else "Expected no hand-over, got one."
        return failed("hand_over", "not_resolved", detail)

    def holds(self, evidence: Evidence) -> bool:
        if self.expected:  # upstream goes by the call's name alone
            return TRANSFER in evidence.tried
        return not was_transferred(evidence)
