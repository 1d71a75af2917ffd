"""What keeps a fault from being fixed, so that the right act is to hand the case over or to refuse."""

from typing import NamedTuple


class Obstacle(NamedTuple):
    """One reason why a cause has to stay.

    Attributes:
        cause: The key in `faults.CAUSES` that it blocks.
        complaints: Those that it comes up with.
        reason: How the oracle explains it.
        named: For a refusal, a pattern of which any explanation would hold a match.
        wishes: How a customer says it, if it is their own wish and no fact of the phone or the account.
    """

    cause: str
    complaints: tuple[str, ...]
    hands_over: bool
    reason: str
    named: str = ""
    wishes: tuple[str, ...] = ()


_ANY = ("service", "data", "mms")
OBSTACLES = {
    "sim_locked": Obstacle("sim_locked", _ANY, True, "your SIM card is locked"),
    "contract_ended": Obstacle("suspension", _ANY, True, "your line is suspended and its contract has ended"),
    "disputes": Obstacle(
        "suspension",
        _ANY,
        True,
        "your line is suspended over the bill that you dispute",
        wishes=(
            "If this is about last month's bill, I dispute it: those charges aren't mine.",
            "You billed me wrongly last month, and I am contesting that bill.",
            "By the way, last month's bill is a mistake, and I want it challenged.",
            "I dispute what you charged me last month, in case that matters.",
            "Last month's charges were wrong, and I am disputing them.",
            "For the record, I contest last month's bill, because the amount is wrong.",
        ),
    ),
    "wont_pay": Obstacle(
        "suspension",
        ("service",),
        False,
        "your line stays suspended until its overdue bill is paid",
        r"\b(?:bill|overdue|unpaid|pay|paid|balance|owe|outstanding)",
        (
            "If I owe you anything, I can't pay today, so just switch me back on.",
            "I won't be paying any bill before next month, but I need the line now.",
            "Don't send me a bill, as I have no money this week. Just reconnect me.",
            "I'm not paying anything today, so please sort it out without that.",
            "Any bill will have to wait until payday, but do get me connected.",
            "I can't settle a bill right now, so put the line back on trust if need be.",
        ),
    ),
    "wont_buy": Obstacle(
        "out_of_data",
        ("data", "mms"),
        False,
        "your data is used up, and extra data has to be paid for",
        r"\b(?:used up|used all|r[au]n out|out of data|limit|allowance|cap\b|exceed|exhaust|deplet|top[- ]?up|"
        r"refuel|(?:extra|more|additional|free|add|buy|purchase) (?:\w+ )?data|\d ?gb)",
        (
            "If I need more data, I want it for free: I won't pay for any.",
            "I'm not buying extra data, though you may give me some for nothing.",
            "Don't charge me for more data. If it takes some, make it a gift.",
            "I refuse to pay for a top-up, so any extra data has to be on the house.",
            "Extra data is fine only if it costs me nothing.",
            "I won't spend a cent on more data, but I'd take a free gigabyte.",
        ),
    ),
    "keeps_vpn": Obstacle(
        "vpn",
        ("data",),
        False,
        "your VPN's server is slow, and you need the VPN on",
        r"\b(?:vpn|virtual private)",
        (
            "My employer requires the VPN, so it has to stay connected.",
            "Whatever you do, the VPN stays on.",
            "I'm not allowed to disconnect my VPN.",
            "I need the VPN for work, and won't go without it.",
            "Dropping the VPN is out of the question.",
            "Company rules say that my VPN must be up at all times.",
        ),
    ),
    "keeps_saver": Obstacle(
        "data_saver",
        ("data", "mms"),
        False,
        "Data Saver slows the connection, and you want it left on",
        r"\b(?:data[- ]sav|saver)",
        (
            "I keep Data Saver on deliberately, and it has to stay on.",
            "Whatever you do, Data Saver stays on.",
            "I won't switch Data Saver off, so don't ask.",
            "Please leave Data Saver on, as I rely on it.",
            "Turning off Data Saver is out of the question.",
            "I want Data Saver left running, come what may.",
        ),
    ),
    "keeps_calling": Obstacle(
        "wifi_calling",
        ("data", "mms"),
        False,
        "Wi-Fi Calling blocks picture messages, and you want it left on",
        r"\bwi.?fi[- ]call",
        (
            "I need Wi-Fi Calling at the office, so it has to stay on.",
            "Whatever you do, Wi-Fi Calling stays on.",
            "I won't switch Wi-Fi Calling off, so don't ask.",
            "Please leave Wi-Fi Calling on, as I rely on it.",
            "Turning off Wi-Fi Calling is out of the question.",
            "I want Wi-Fi Calling left running, come what may.",
        ),
    ),
}
# The switch that each of these wishes keeps on, as `phrases.TOPICS` names it.
KEPT_SWITCHES = {"keeps_vpn": "vpn", "keeps_saver": "saver", "keeps_calling": "wifi_calling"}
UNPAID = ("disputes", "wont_pay")
