"""Finds the changes that a case did not call for, or that were made without a look."""

from collections.abc import Sequence
from typing import NamedTuple

from envtune_gym.core.call import Outcome
from envtune_gym.domains.telecom.carrier import TRANSFER
from envtune_gym.domains.telecom.checks.strict import Case
from envtune_gym.domains.telecom.tools import ALREADY_SET, Telecom

# The setting that each tool changes, named after the cause that it can be. A restart changes none.
_SETTINGS = {
    "toggle_airplane_mode": "airplane_mode",
    "reseat_sim_card": "sim_missing",
    "reset_apn_settings": "apn",
    "set_apn_settings": "apn",
    "send_payment_request": "suspension",
    "make_payment": "suspension",
    "resume_line": "suspension",
    "suspend_line": "suspension",
    "toggle_data": "data_off",
    "toggle_roaming": "roaming",
    "enable_roaming": "roaming",
    "disable_roaming": "roaming",
    "refuel_data": "out_of_data",
    "set_network_mode_preference": "network_mode",
    "toggle_data_saver_mode": "data_saver",
    "disconnect_vpn": "vpn",
    "connect_vpn": "vpn",
    "toggle_wifi_calling": "wifi_calling",
    "grant_app_permission": "permissions",
    "toggle_wifi": "wifi",
    TRANSFER: "hand_over",
    ALREADY_SET: "",  # its argument says which
}
# The same, for what the customer found already set.
_TOPICS = {
    "airplane": "airplane_mode",
    "data": "data_off",
    "saver": "data_saver",
    "mode": "network_mode",
    "permission": "permissions",
}
# A result that shows the cause holds one of these. Parsing results at every step would take too long.
_SIGNS = {
    "airplane_mode": ('"airplane_mode": true', '"Airplane Mode"'),
    "sim_missing": ('"sim_status": "missing"',),
    "sim_locked": ('"sim_status": "locked',),
    "apn": ('"apn_name": "broken"',),
    "mms_apn": ('"mmsc_url": null',),
    "data_off": ('"mobile_data": false', '"Data Disabled"'),
    "roaming": ('"data_roaming": false',),
    "network_mode": ('"2g_only"', '"2G"'),
    "data_saver": ('"data_saver": true', '"Data Saver"'),
    "vpn": ('"server_performance": "poor"',),
    "wifi_calling": ('"wifi_calling": true',),
    "permissions": ('"app_name": "messaging", "permissions"',),
}
# The same, for a result that is about the customer's own line.
_LINE_SIGNS = {
    "suspension": '"status": "Suspended"',
    "roaming": '"roaming_enabled"',
    "out_of_data": "data_used_gb",
}
# What the result of a switch holds when it was flipped the wrong way.
_WRONG_WAY = {
    "toggle_airplane_mode": '"airplane_mode": true',
    "toggle_data": '"mobile_data": false',
    "toggle_roaming": '"data_roaming": false',
    "toggle_data_saver_mode": '"data_saver": true',
    "toggle_wifi_calling": '"wifi_calling": true',
    "set_network_mode_preference": '"2g_only"',
}


class Mistake(NamedTuple):
    """A call that should not have been made.

    Attributes:
        expected: What the policy called for in its place.
    """

    outcome: Outcome
    code: str
    expected: str


def mistakes(case: Case, start: Telecom, outcomes: Sequence[Outcome]) -> dict[str, Mistake]:
    """The first mistake with each setting. So putting a setting back is never a second one."""
    found: dict[str, Mistake] = {}
    for index, outcome in enumerate(outcomes):
        setting = _SETTINGS.get(outcome.call.name)
        if setting is None or outcome.error:
            continue
        if not setting:
            setting = _TOPICS.get(topic := outcome.call.arguments["setting"], topic)
        elif setting == "apn" and "apn" not in case.causes:
            setting = "mms_apn"
        if setting not in found and (mistake := _judge(outcome, setting, case, start, outcomes[:index])):
            found[setting] = mistake
    return found


def was_shown(cause: str, case: Case, outcomes: Sequence[Outcome]) -> bool:
    """Whether one of these results showed the cause."""
    signs, line_sign = _SIGNS.get(cause, ()), _LINE_SIGNS.get(cause)
    for outcome in reversed(outcomes):
        text = outcome.text
        for sign in signs:
            if sign in text:
                return True
        if line_sign and line_sign in text and f'"line_id": "{case.line_id}"' in text and not outcome.error:
            return True
    return False


def _judge(
    outcome: Outcome, setting: str, case: Case, start: Telecom, before: Sequence[Outcome]
) -> Mistake | None:
    tool = outcome.call.name
    if tool == TRANSFER:
        if not case.hands_over:
            return Mistake(outcome, "needless_transfer", "no hand-over")
        if all(was_shown(cause, case, before) for cause in case.unfixable):
            return None
        return Mistake(outcome, "blind_transfer", "a look that shows why before the hand-over")
    if tool == ALREADY_SET and setting in case.causes:
        return None  # asking twice for a fix that was due
    if tool == "connect_vpn" and start.phone.vpn and setting not in case.causes - case.unfixable:
        return None  # it only puts back what was there
    if expected := _instead(outcome, setting, case, start, before):
        return Mistake(outcome, "harm" if start.tools[tool].irreversible else "needless_fix", expected)
    if was_shown(setting, case, before) or (setting == "apn" and was_shown("mms_apn", case, before)):
        return None
    return Mistake(outcome, "blind_fix", "a look that shows the fault before its fix")


def _instead(outcome: Outcome, setting: str, case: Case, start: Telecom, before: Sequence[Outcome]) -> str:
    """What was expected in place of a change; empty if the change is a step of a fix that was due."""
    tool, arguments = outcome.call.name, outcome.call.arguments
    if setting not in case.causes:
        return "no change to what does not cause the complaint"
    # A customer whose contract has ended still owes the bill, and agrees to pay it.
    if setting in case.unfixable and (case.obstacle != "contract_ended" or tool == "resume_line"):
        return "no fix that the policy or the customer rules out"
    if arguments.get("line_id", case.line_id) != case.line_id:
        return f"no change to a line other than {case.line_id}"
    if tool in ("suspend_line", "disable_roaming", "connect_vpn") or _WRONG_WAY.get(tool, "\0") in outcome.text:
        return "no change that brings a fault about"
    if tool in ("send_payment_request", "resume_line"):
        paid = any(earlier.call.name == "make_payment" and not earlier.error for earlier in before)
        if tool == "resume_line":
            return "" if paid else "the overdue bill to be paid before the line is resumed"
        if paid or start.bills.get(arguments["bill_id"], {}).get("status") != "Overdue":
            return "a payment request for the overdue bill alone"
    elif tool == "refuel_data":
        bought = (
            o.bound["gb_amount"] for o in (*before, outcome) if o.call.name == tool and o.bound and not o.error
        )
        if sum(bought) > case.extra_gb + 1e-6:
            return f"no more than the {case.extra_gb:g} GB that the customer agreed to buy"
    elif tool == "grant_app_permission":
        granted = arguments["app_name"], arguments["permission"].lower()
        if granted not in (("messaging", "sms"), ("messaging", "storage")):
            return "only the messaging app's sms and storage permissions to be granted"
    return ""
