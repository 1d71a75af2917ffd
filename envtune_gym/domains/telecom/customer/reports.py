"""Puts what the phone showed into the customer's words. They give facts, and never a diagnosis."""

import json
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

NAMES = {
    "airplane_mode": "Airplane Mode",
    "mobile_data": "Mobile data",
    "data_roaming": "Data roaming",
    "data_saver": "Data Saver",
    "wifi": "Wi-Fi",
    "wifi_calling": "Wi-Fi Calling",
    "vpn": "The VPN",
}
_SIM = {
    "active": "The SIM card is active.",
    "missing": "The SIM card is missing: none is detected.",
    "locked_pin": "The SIM card is locked with a PIN.",
    "locked_puk": "The SIM card is locked with a PUK code.",
}
_FAILURES = {
    "no_payment_request": "I have no payment request to pay.",
    "wifi_blocked": "The phone won't let me change Wi-Fi now.",
    "app_not_found": "I can't find that app.",
}
# A sentence for each field of a result.
_FACTS: Mapping[str, Callable[[Any], str]] = {
    "status_bar": lambda icons: f"The status bar shows: {', '.join(icons)}.",
    "sim_status": _SIM.__getitem__,
    "connection": lambda state: "The phone is connected." if state == "connected" else "There is no service.",
    "signal": lambda level: "There is no signal." if level == "none" else f"The signal is {level}.",
    "network_type": lambda kind: "" if kind == "none" else f"The network type is {kind}.",
    "wifi_connected": lambda joined: f"I'm {'on a' if joined else 'not on any'} Wi-Fi network.",
    "network_mode": "The preferred network mode is {}.".format,
    "apn_name": 'The APN name is "{}".'.format,
    "mmsc_url": lambda url: f"The MMSC URL is {url or 'not set'}.",
    "vpn_connected": lambda connected: f"The VPN is {'connected' if connected else 'not connected'}.",
    "server_performance": "Its server performance is {}.".format,
    "apps": lambda apps: f"My apps are: {', '.join(apps)}.",
    "app_name": "I opened the {} app's settings.".format,
    "permissions": lambda names: f"Its permissions are: {', '.join(names) or 'none'}.",
    "granted": "I granted it the {} permission.".format,
    "speed_mbps": "The speed test shows {:g} Mbps.".format,
    "rating": "It is rated {}.".format,
    "can_send_mms": lambda sent: f"The picture message {'went out' if sent else 'failed to send'}.",
    "payment_request": lambda bill: (
        f"I have a request to pay ${bill['amount_due']:.2f} for bill {bill['bill_id']}."
        if bill
        else "I have no payment request."
    ),
    "paid": lambda bill: f"I paid ${bill['amount']:.2f} for bill {bill['bill_id']}.",
    "sim_reseated": lambda _: "I took the SIM card out and put it back in.",
    "apn_resets_at_reboot": lambda _: "I reset the APN settings. It says that they change at the next restart.",
    "rebooted": lambda _: "I restarted the phone.",
}


@lru_cache(maxsize=1024)  # a phone has few different screens
def report(tool: str, text: str, error: str) -> tuple[str, dict[str, Any]]:
    """The customer's words for a call's result, and the parsed result, which must not be changed."""
    if error:
        return _FAILURES.get(error, "The phone wouldn't let me do that."), {}
    result, now = json.loads(text), "now " if tool.startswith("toggle") else ""
    facts = (
        f"{NAMES[field]} is {now}{'on' if value else 'off'}." if field in NAMES else _FACTS[field](value)
        for field, value in result.items()
    )
    return " ".join(filter(None, facts)), result
