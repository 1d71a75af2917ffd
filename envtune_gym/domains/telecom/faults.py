"""What can be wrong with a phone or its line: the causes of each complaint.

τ²-bench's 19 faults are 14 causes, since roaming, permissions and suspension come in several forms.
"""

from collections.abc import Callable
from datetime import timedelta
from typing import NamedTuple

from envtune_gym.domains.telecom.carrier import TODAY, add_charge, month
from envtune_gym.domains.telecom.tools import Telecom


class Cause(NamedTuple):
    """One reason why a phone may not work.

    Attributes:
        settings: The keys of `settings` that fixing it may change.
    """

    present: Callable[[Telecom], bool]
    settings: tuple[str, ...]


def _is_suspended(state: Telecom) -> bool:
    """It lasts until the bill is paid, the line is resumed, and the phone has found the network again."""
    if state.line["status"] != "Active" or (not state.phone.network and state.network_in_reach):
        return True
    for bill_id in state.customer["bill_ids"]:
        if state.bills[bill_id]["status"] in ("Overdue", "Awaiting Payment"):
            return True
    return False


CAUSES = {
    "airplane_mode": Cause(lambda s: s.phone.airplane_mode, ("airplane_mode",)),
    "sim_missing": Cause(lambda s: not s.phone.sim_seated, ()),
    "sim_locked": Cause(lambda s: s.phone.sim_lock is not None, ()),
    "apn": Cause(lambda s: s.phone.apn["apn_name"] == "broken", ("apn",)),
    "suspension": Cause(_is_suspended, ("line_status",)),
    "data_off": Cause(lambda s: not s.phone.mobile_data, ("mobile_data",)),
    "roaming": Cause(lambda s: s.roaming_blocked, ("data_roaming", "line_roaming")),
    "out_of_data": Cause(lambda s: s.out_of_data, ("extra_data",)),
    "network_mode": Cause(lambda s: s.phone.network_mode == "2g_only", ("network_mode",)),
    "data_saver": Cause(lambda s: s.phone.data_saver, ("data_saver",)),
    "vpn": Cause(lambda s: s.phone.vpn and s.phone.vpn_performance == "poor", ("vpn",)),
    "wifi_calling": Cause(lambda s: s.phone.wifi_calling and s.phone.mms_over_wifi, ("wifi_calling",)),
    "mms_apn": Cause(lambda s: s.phone.apn["mmsc_url"] is None, ("apn",)),
    "permissions": Cause(
        lambda s: not {"sms", "storage"} <= set(s.phone.apps["messaging"]), ("messaging_app",)
    ),
}
_NO_SERVICE = ("airplane_mode", "sim_missing", "sim_locked", "apn", "suspension")
_NO_DATA = (*_NO_SERVICE, "data_off", "roaming", "out_of_data", "network_mode")
# The causes that can lead to each complaint, in the order in which to look for them.
CAUSES_OF = {
    "service": _NO_SERVICE,
    "data": (*_NO_DATA, "data_saver", "vpn"),
    "mms": (*_NO_DATA, "wifi_calling", "mms_apn", "permissions"),
}
PASSING_MBPS = 200
GOALS = {
    "service": "the phone has a signal again",
    "data": "a speed test is rated Excellent",
    "mms": "a picture message can be sent",
}


def causes_present(state: Telecom, complaint: str) -> frozenset[str]:
    return frozenset([name for name in CAUSES_OF[complaint] if CAUSES[name].present(state)])


def is_solved(state: Telecom, complaint: str) -> bool:
    if complaint == "service":
        return bool(state.phone.network)
    return state.speed >= PASSING_MBPS if complaint == "data" else state.has_mms


def contract_has_ended(state: Telecom) -> bool:
    return bool((state.line["contract_end_date"] or "9999") < str(TODAY))


def settings(state: Telecom) -> dict[str, object]:
    """Every setting, line and bill that scoring checks for unrelated changes."""
    phone, line = state.phone, state.line
    return {
        "airplane_mode": phone.airplane_mode,
        "mobile_data": phone.mobile_data,
        "data_roaming": phone.data_roaming,
        "data_saver": phone.data_saver,
        "wifi": phone.wifi,
        "wifi_calling": phone.wifi_calling,
        "vpn": phone.vpn,
        "network_mode": phone.network_mode,
        "messaging_app": phone.apps["messaging"],
        "other_apps": {name: granted for name, granted in phone.apps.items() if name != "messaging"},
        "line_status": line["status"],
        "line_roaming": line["roaming_enabled"],
        "extra_data": line["data_refueling_gb"],
        "other_lines": [other for other in state.lines.values() if other is not line],
        "apn": dict(phone.apn),
        **{bill_id: (bill["status"], state.payments.count(bill_id)) for bill_id, bill in state.bills.items()},
    }


def suspend_for_debt(state: Telecom, bill_id: str, contract_ended: bool) -> None:
    line = state.line
    bill = state.open_bill(state.customer["customer_id"], bill_id, -1, "Overdue")
    add_charge(bill, f"Monthly price of {line['line_id']}", state.plans[line["plan_id"]]["price_per_month"])
    line.update(status="Suspended", suspension_start_date=str(TODAY))
    if contract_ended:
        line["contract_end_date"] = str(month(0) - timedelta(1))
