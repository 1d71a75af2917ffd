"""What agents call the parts of a phone. To teach the customer a new phrase, add it here."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import TypeAlias

Span: TypeAlias = tuple[str, int, int]  # a phrase's kind, start and end


class Phrases:
    """Finds whole-word phrases of several kinds. Of two that start at the same word, the first listed wins."""

    def __init__(self, kinds: Mapping[str, str]) -> None:
        self._kinds = ["", *kinds]
        # For speed, it starts with \W and not \b, and an empty group after a phrase tells its kind.
        branches = "|".join(f"(?:{source})()" for source in kinds.values()).replace("^", "(?<=^.)")
        self._pattern = re.compile(rf"\W(?:{branches})\b")
        self.spans = lru_cache(maxsize=256)(self._spans)

    def _spans(self, text: str) -> list[Span]:
        matches = self._pattern.finditer(f" {text}")
        return [(self._kinds[match.lastindex or 0], match.start(), match.end() - 1) for match in matches]

    def find(self, text: str) -> list[str]:
        """The kinds in a text, once each, in order."""
        spans = self.spans(text)
        return list({span[0]: None for span in spans}) if spans else []

    def at_start(self, text: str) -> str:
        """The kind that a text starts with, or ""."""
        match = self._pattern.match(f" {text}")
        return self._kinds[match.lastindex or 0] if match else ""


def any_of(phrases: str) -> Callable[[str], re.Match[str] | None]:
    """A search for whole-word phrases."""
    search = re.compile(rf"\W(?:{phrases})\b").search
    return lambda text: search(f" {text}")


TOPICS = Phrases(
    {
        # Phrases that name no part of the phone, listed so that "data" is not found in "data plan".
        "": r"(?:data )?roaming (?:at|for|to) (?:your|the|this) (?:line|account|plan)|"
        r"(?:mobile )?data (?:usage|plan|limit|allowance|refuel\w*|issues?|problems?)|"
        r"(?:more|extra|additional|personal|much|gb of) data|(?:phone|mobile) (?:number|model)|sim pin|"
        r"(?:at|in|from|of) (?:your|the) (?:phone|device)(?:'s)?|customer service|without (?:using )?wifi",
        "status_bar": r"(?:status|notification|top) bar|top(?= of (?:your|the))|at the top|icons?",
        "airplane": r"(?:air ?plane|aeroplane|flight|plane)(?: mode)?",
        "saver": r"(?:mobile )?data[- ]sav(?:er|ing|ings)(?: mode)?|low data mode|data restrictions?",
        "roaming": r"(?:(?:mobile |cellular )?data )?roaming(?: data)?",
        "wifi_calling": r"wifi[- ]call(?:ing|s)|vowifi|call(?:ing|s) over wifi",
        "wifi": r"wifi(?: connection| network)?",
        "vpn": r"vpns?(?:'s)?(?: connection| service)?|virtual private network",
        "apn": r"apns?|access points?(?: names?)?|mmsc|mms (?:settings|url)|"
        r"multimedia messaging service center",
        "mode": r"network (?:mode|preference)s?|preferred (?:network|mode)(?: type| mode)?",
        "sim": r"sim(?: card)?",
        "permission": r"permissions?|(?:storage|sms) access|access to (?:\w+ )?(?:storage|sms|photos)|"
        r"to (?:access|use) (?:\w+ )?(?:storage|sms|photos)",
        "app": r"app(?:'s)? (?:status|details|info)|(?:status|details) of (?:the|your) \w+ app",
        "apps": r"installed app\w*|app\w* (?:are |you have |do you have )?installed|(?:list of|your) apps",
        "speed": r"speed ?tests?|(?:(?:mobile )?data |internet |connection |download )?speeds?|how fast",
        "mms": r"mms|(?:picture|photo|multimedia|image) (?:messag\w+|texts?)|(?:an?|another) (?:test )?"
        r"(?:picture|photo|image)|pictures",
        "payment": r"payments?(?: requests?)?|bill|invoice|balance|amount due|overdue amount",
        "internet": r"internet(?: connection| access)?|brows(?:e|ing)|web ?(?:site|page)?s?|online|"
        r"(?<=use )(?:mobile )?data|(?<=using )your (?:mobile )?data|(?:mobile )?data (?:is |starts )?work\w*",
        "data": r"(?:mobile|cellular|cell) data|data",
        "network": r"(?:network|connection|cellular)(?: connection)? (?:status|settings)|"
        r"(?:network|cellular) connection",
        "signal": r"signal|bars|(?:no )?service|reception|network type|type of network|calls|"
        r"(?:what|which) network|(?:an?|phone|regular|test) call",
        "phone": r"phone(?!'s| permission)|device(?!'s)|handset|smartphone|iphone",
    }
)
SWITCHES = ("airplane", "data", "roaming", "saver", "wifi", "wifi_calling", "vpn")
# What "it" can stand for.
SETTINGS = (*SWITCHES, "apn", "mode", "sim", "permission", "payment")
# What a look at the status bar answers too.
ICONS = ("airplane", "signal", "data")

DIRECTIONS = Phrases(
    {
        "off": r"off|disabl\w+|deactivat\w+|disconnect\w*|^(?:stop|exit|end|clos|quit|uncheck|drop)\w*|out of",
        "on": r"on|(?:re)?enabl\w+|(?:re)?activat\w+|(?:re)?connect(?:ed|ing)?|active|^start|^allow\w*|back up|"
        r"^put\w*(?= (?:\w+ ){1,2}in(?:to)? (?:air|flight))",
    }
)
MODES = Phrases(
    {
        "4g_only": r"(?:4g|lte)[- ]only|only (?:4g|lte)",
        "4g_5g_preferred": r"(?:[234]g|lte)(?:[/ ,]+(?:or |and )?(?:[234]g|lte)){0,3}[/ ,-]*(?:or |and )?5g|5g|"
        r"auto\w*|fastest|faster|highest|best|prefer 4g|(?:4g|lte)(?=/[23]g| preferred)",
        "3g_only": r"3g",
        "2g_only": r"2g",
        "4g": r"4g|lte",
    }
)
PERMISSIONS = Phrases(
    {
        "storage": r"storage|files|media|photos",
        "sms": r"sms",
        "phone": r"phone(?= permission| and (?:sms|storage))|(?<=messaging )phone",
        "network": r"network(?= permission| access)|(?<=messaging )network|(?<=browser )network",
    }
)
APPS = Phrases({"messaging": r"messaging|messages|texting", "browser": r"browser"})

# Changes that have no direction, by the words that ask for them.
ACTIONS = Phrases(
    {
        "reboot": r"^(?:restart|reboot)\w*|^power[- ]cycl\w+|^(?:do|perform|give)\w* (?:\w+ ){1,4}"
        r"(?:restart|reboot)",
        "reset": r"^(?:reset|restor|revert)\w*|^(?:do|perform)\w* (?:\w+ ){1,3}reset|"
        r"^set\w* (?:\w+ ){1,5}defaults?",
        "reseat": r"^(?:reseat|reinsert|insert)\w*|^(?:put|pop|slid)\w* (?:\w+ ){0,4}(?:back|in)|"
        r"^(?:remov|eject)\w*|^(?:tak|pull|pop)\w* (?:\w+ ){0,3}out|^(?:do|perform)\w* (?:\w+ ){1,3}reseat",
        "pay": r"^(?:pay|accept|approv|settl)\w*|^(?:complet|mak)\w* (?:\w+ ){0,2}payment",
        "flip": r"^(?:toggl|flip)\w*",
        "cycle": r"^cycl\w+",
        "grant": r"^(?:grant|giv|add)\w*",
    }
)
# What a condition says of a setting.
STATES = Phrases(
    {
        "bad": r"poor(?:ly)?|slow|bad|missing|empty|blank|incorrect|wrong|broken|lacks|"
        r"(?:not|isn't|aren't) (?:set(?! to)|detected|listed|correct|granted|there|inserted)|no (?:sim|mmsc)",
        "locked": r"locked",
        "off": r"off|disabled|disconnected|inactive",
        "on": r"on|enabled|connected|active|using|running",
    }
)
NEGATION = re.compile(r"\b(?:no|not|never|neither|nor|none)\b|n't\b")
# What follows a switch's name when its state is described.
DESCRIBED = re.compile(
    r"(?:'s| (?:is|are|was|has|been|seems|appears|shows|to|be|still|also|now|currently|already|turned|switched|"
    r"set|setting|switch)){0,5} (on|off|enabled|disabled|connected|disconnected|active)\b"
)
# In "this slows down mobile data", a later "it" is not mobile data.
EFFECT = re.compile(r"\b(?:slow|limit|restrict|block|affect|interfer|prevent|stop|reduc|throttl|disabl|cut)\w*")
# Words about whether the complaint is solved.
WORKING = re.compile(
    r"\b(?:work(?:s|ing|ed)?|help(?:s|ed)|(?:did|does|doesn't|didn't) (?:\w+ )?help|resolv\w+|solve[sd]?|"
    r"fix(?:e[sd])?|improve\w*|better|go(?:es)? through|went through|persists?|any luck|fail\w*|"
    r"still (?:\w+ ){0,3}(?:issues?|problems?|trouble))\b"
)
FAILING = re.compile(r"\b(?:still|not|no|fails?|persists?|slow|poor|below)\b|n't\b")
# Conditions that always hold, such as "if possible".
COURTESY = re.compile(
    r"(?:possible|available|you (?:can|could|would|will|don't mind|have one|have a (?:moment|minute)|agree|"
    r"haven't(?: done so| done that| done it)?(?: already| yet)?)|you(?:'re| are) (?:ready|able|comfortable|"
    r"willing)(?: .*)?|your (?:phone|device) (?:supports|has) .*|that's (?:ok|okay|alright)|"
    r"not already(?: \w+)?)$"
)
# Questions that name part of the phone, but that no look at it answers.
NOT_ON_THE_SCREEN = re.compile(
    r"\b(?:numbers?|lines?|account|everywhere|how long|how much|when did|abroad|travel\w*|recently|another "
    r"phone|other devices|all your devices|need (?:\w+ ){0,3}(?:help|assistance|instructions|guidance)|"
    r"questions|anything else|like to|like me|not sure|unsure|you want|you prefer)\b"
)
