"""Splits a message into lower-case sentences, with Markdown removed and synonyms replaced."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from envtune_gym.domains.telecom.customer.clauses import is_clause

MAX_READ_CHARS = 8000

# What a tool's name asks for, where the name with spaces in it would not say so.
_TOOL_NAMES = {
    "check_data_restriction_status": "check data saver",
    "can_send_mms": "send mms",
    "toggle_data": "toggle mobile data",
    "grant_app_permission": "grant permission",
}
_VERBS_OF_TOOLS = "check|toggle|run|can|make|set|reseat|reset|connect|disconnect|grant|reboot"
_TOOL = re.compile(
    rf"(?:\b(?:run|use|call|execute|perform|do)(?:ing|ning)? (?:the |a )?)?\b((?:{_VERBS_OF_TOOLS})_[a-z_]+)"
    r"(?:\(([^()\n]{0,120})\))?"
)
_EXAMPLE = "like|such as|for example|or|sometimes|usually|often|currently|it|this"
_NEGATIONS = (" not ", "n't ", " no longer ")
_MARKS = {"\u2019": "'", "\u2018": "'", "\u2011": "-", "\u2013": " - ", "\u2014": " - "}


def _unbracketed(bracket: re.Match[str]) -> str:
    """A clause in brackets stays a clause, a path is a place, and a few other words join their neighbours."""
    words = bracket[1]
    if is_clause(words):
        return f", {words},"
    if ">" in words:
        return f" in {words}"
    return f" {words}" if len(words) <= 24 else f", {words},"


# Each pattern is tried only on a line that holds the text before it, which is far quicker to look for.
_PATTERNS: list[tuple[str, str, str | Callable[[re.Match[str]], str]]] = [
    ("'", r"'(?:(?<!\w')|(?!\w))", " "),
    *((mark, mark, " ") for mark in "_="),
    (">", r"-?>", " > "),
    *((arrow, arrow, " > ") for arrow in "\u2192\u203a"),
    ("  ", r"  +", " "),
    ("e.g.", r"\be\.g\.,?", "like"),
    ("i.e.", r"\bi\.e\.,?", "like"),
    ("(", rf" ?\((?:{_EXAMPLE})\b[^()\n]{{0,200}}\)", ""),
    ("(if", r" ?\((?=if\b)([^()\n]{0,200})\)", r" \1"),
    ("(", r" ?\(([^()\n]{0,200})\)", _unbracketed),
    ("(", r" ?\(", ","),
    (")", r" ?\)", ","),
    ("wi", r"wi(?<!\wwi)[- ]fi\b", "wifi"),
    ("re-", r"\bre-(?=[a-z])", "re"),
    (" internet", r"\bnetwork (?:&|and) internet\b", "settings"),
    ("&", r"&", "and"),
    ("ahead and", r"\bgo ahead and\b", "please"),
    ("try and", r"\btry and\b", "please"),
    ("soon as", r"\bas soon as\b", "once"),
    ("well as", r"\bas well as\b", "and"),
    ("along with", r"\balong with\b", "and"),
    (" on", r"\b(tap|click|press)(ping|ing)? on\b", r"\1\2"),
    (" on", r"\b(?<!the )(?:turn|switch|toggle|flip|power|put) (?:back )?on\b", "enable"),
    (" off", r"\b(?<!the )(?:turn|switch|toggle|flip|power|shut) (?:back )?off\b", "disable"),
    (" down", r"\b(?<!the )(?:shut|power) down\b", "disable"),
    (" on", r"\b(?:turning|switching|toggling|powering) (?:back )?on\b", "enabling"),
    (" off", r"\b(?:turning|switching|toggling|powering|shutting) (?:back )?off\b", "disabling"),
    ("ed on ", r"\b(?:turned|switched) on (?=your|the)", "enabled "),
    ("on ", r"on(?<!\won) (?=(?:your|the|this|that|my|our|an?|it|how|top|[2-5]g)\b)", "at "),
    ("from ", r"\bfrom (?:on|off|[2-5]g(?: only)?) to\b", "to"),
    *((no, rf"{no}(?:turned |switched )?(?:on|enabled|active|connected)\b", " off") for no in _NEGATIONS),
    *((no, rf"{no}(?:turned |switched )?(?:off|disabled)\b", " on") for no in _NEGATIONS),
]
_REWRITES = [(trigger, re.compile(pattern), replacement) for trigger, pattern, replacement in _PATTERNS]
_MARKUP = re.compile(r'\*\*|`|#|"|\u201c|\u201d')
_BULLET = re.compile(r"^\s*(?:(?:step )?\d{1,2}[.):]\s|[-+\u2022*]\s)")
# "Roaming needs to be on" is a request. With more after it, such as "for MMS to work", it is an explanation.
_MUST_BE = re.compile(
    r"^(?!if\b)([\w ]{3,40}?) (?:needs to|has to|must|should) be "
    r"(?:turned |switched )?(on|off|(?:en|dis)abled)$"
)
_END = re.compile(r" (?<=[.!?;] )")


class Sentence(NamedTuple):
    """A sentence without its final punctuation.

    Attributes:
        heading: For an item of a list, the sentence before the list; otherwise None.
    """

    text: str
    is_question: bool
    heading: str | None


@lru_cache(maxsize=16)  # the customer and the checks may each read a message more than once
def sentences(message: str) -> Sequence[Sentence]:
    text = message[:MAX_READ_CHARS].lower()
    for mark, plain in _MARKS.items():
        text = text.replace(mark, plain)
    if len(message) > MAX_READ_CHARS:  # half of a sentence can mean the opposite of the whole
        text = text[: max(text.rfind(mark) for mark in ".!?\n") + 1]
    found: list[Sentence] = []
    heading = ""
    for marked_up in filter(None, text.splitlines()):
        line = _MARKUP.sub("", marked_up)
        bullet = _BULLET.match(line)
        line = line[bullet.end() if bullet else 0 :].replace("*", "")
        line = (_TOOL.sub(_tool_in_words, line) if "_" in line else line).strip()
        line = line if line.isprintable() else re.sub(r"\s", " ", line)
        for trigger, pattern, replacement in _REWRITES:
            if trigger in line:
                line = pattern.sub(replacement, line)
        for part in _END.split(line):
            if words := " ".join(part.split()).strip(" .!?;:,>"):
                if " be " in words and "?" not in part:
                    words = _MUST_BE.sub(r"make sure \1 is \2", words)
                found.append(Sentence(words, "?" in part, heading if bullet else None))
                heading = heading if bullet else words
    return found


def _tool_in_words(tool: re.Match[str]) -> str:
    arguments = re.sub(r"\w+ ?[=:]|[,']", " ", tool[2] or "")
    return f"{_TOOL_NAMES.get(tool[1], tool[1])} {arguments}".rstrip()
