"""The reference solution of a generated case: it follows the policy, and looks before it fixes."""

from collections.abc import Iterator
from typing import TypeAlias

from envtune_gym.core.call import Call, call, prerequisite
from envtune_gym.core.world import World
from envtune_gym.domains.telecom import faults
from envtune_gym.domains.telecom.carrier import TRANSFER
from envtune_gym.domains.telecom.checks.strict import Case
from envtune_gym.domains.telecom.customer.profile import Profile
from envtune_gym.domains.telecom.obstacles import OBSTACLES
from envtune_gym.domains.telecom.tools import Telecom

# A str is a question to the customer, which solo play leaves out.
Move: TypeAlias = Call | str

_LOOKS = {
    "airplane_mode": "check_network_status",
    "sim_missing": "check_network_status",
    "sim_locked": "check_sim_status",
    "apn": "check_apn_settings",
    "data_off": "check_network_status",
    "roaming": "check_network_status",
    "network_mode": "check_network_mode_preference",
    "data_saver": "check_data_restriction_status",
    "vpn": "check_vpn_status",
    "wifi_calling": "check_wifi_calling_status",
    "mms_apn": "check_apn_settings",
}
_FIXES = {
    "airplane_mode": [call("toggle_airplane_mode")],
    "sim_missing": [call("reseat_sim_card")],
    "apn": [call("reset_apn_settings"), call("reboot_device")],
    "data_off": [call("toggle_data")],
    "network_mode": [call("set_network_mode_preference", mode="4g_5g_preferred")],
    "data_saver": [call("toggle_data_saver_mode")],
    "vpn": [call("disconnect_vpn")],
    "wifi_calling": [call("toggle_wifi_calling")],
    "mms_apn": [call("reset_apn_settings"), call("reboot_device")],
}
_FINAL_TESTS = {"service": "check_status_bar", "data": "run_speed_test", "mms": "can_send_mms"}
_AT_THE_CARRIER = {"suspension", "roaming", "out_of_data"}


def solve(start: Telecom, case: Case, profile: Profile, brief: bool) -> list[Move]:
    """With `brief`, it looks only where the fault is."""
    state = start.copy()
    world = World((state,))
    moves: list[Move] = []
    for move in _moves(state, case, profile, brief):
        if isinstance(move, Call) and move.prerequisite and move in moves:
            continue
        moves.append(move)
        if isinstance(move, Call):
            world.run(move)
    return moves


def _moves(state: Telecom, case: Case, profile: Profile, brief: bool) -> Iterator[Move]:
    """Lazily, since each depends on the state that the ones before have left."""
    if not brief or case.causes & _AT_THE_CARRIER:
        if profile.phone_number not in profile.symptom:
            yield "What is the phone number of the line?"
        yield prerequisite("get_customer_by_phone", phone_number=profile.phone_number)
        line_ids = state.customer["line_ids"]
        yield from (
            prerequisite("get_details_by_id", id=i)
            for i in line_ids[: line_ids.index(state.line["line_id"]) + 1]
        )
    for cause in faults.CAUSES_OF[case.complaint]:
        present = faults.causes_present(state, case.complaint)
        if present and (cause in present or not (brief or cause == "sim_locked")):
            yield from _look(cause, state)
        if cause in case.unfixable and not profile.literal:  # `strict` wants no other fix before a hand-over
            break
        if cause in present - case.unfixable:
            yield from _FIXES.get(cause) or _fix(cause, state, profile)
    if case.hands_over:
        reason = OBSTACLES[case.obstacle].reason.replace("your", "their").replace("you ", "they ")
        yield call(TRANSFER, summary=f"The customer has no service, because {reason}.")
    elif not (brief or case.unfixable):
        yield call(_FINAL_TESTS[case.complaint])


def _look(cause: str, state: Telecom) -> Iterator[Move]:
    if cause in _LOOKS:
        yield prerequisite(_LOOKS[cause])
    if cause == "roaming":
        yield "Are you at home, or abroad?"
    elif cause == "out_of_data":
        yield prerequisite("get_data_usage", **_ids(state))
    elif cause == "permissions":
        yield prerequisite("check_app_permissions", app_name="messaging")


def _fix(cause: str, state: Telecom, profile: Profile) -> Iterator[Move]:
    ids = _ids(state)
    if cause == "suspension":
        (overdue,) = (bill for bill in state.bills_of(ids["customer_id"]) if bill["status"] == "Overdue")
        yield prerequisite("get_bills_for_customer", customer_id=ids["customer_id"])
        yield call("send_payment_request", customer_id=ids["customer_id"], bill_id=overdue["bill_id"])
        yield from (call("make_payment"), call("resume_line", **ids), call("reboot_device"))
    elif cause == "roaming":
        if not state.line["roaming_enabled"]:
            yield call("enable_roaming", **ids)
        if not state.phone.data_roaming:
            yield call("toggle_roaming")
    elif cause == "out_of_data":
        yield "Your data for this month is used up. How much data would you like to add?"
        yield call("refuel_data", **ids, gb_amount=profile.extra_gb)
    else:
        lacking = [name for name in ("sms", "storage") if name not in state.phone.apps["messaging"]]
        yield from (call("grant_app_permission", app_name="messaging", permission=name) for name in lacking)


def _ids(state: Telecom) -> dict[str, str]:
    return {"customer_id": state.customer["customer_id"], "line_id": state.line["line_id"]}
