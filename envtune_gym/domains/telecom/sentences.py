"""Turns an agent's message, Markdown and all, into plain lower-case sentences of a smaller vocabulary."""

import re
from collections.abc import Callable
from typing import NamedTuple

from envtune_gym.domains.telecom.clauses import holds_a_verb

MAX_READ_CHARS = 8000

# What a tool's name asks for, where the name with spaces in it would not say so.
_TOOL_NAMES = {
    "check_data_restriction_status": "check data saver",
    "check_app_status": "check app status",
    "can_send_mms": "send mms",
    "toggle_data": "toggle mobile data",
    "grant_app_permission": "grant permission",
}
_VERBS_OF_TOOLS = "check|toggle|run|can|make|set|reseat|reset|connect|disconnect|grant|reboot"
_TOOL = re.compile(
    rf"(?:\b(?:run|use|call|execute|perform|do)(?:ing|ning)? (?:the |a )?)?\b((?:{_VERBS_OF_TOOLS})_[a-z_]+)"
    r"(?:\(([^()\n]{0,120})\))?"
)
_MARKS = str.maketrans({"\u2019": "'", "\u2018": "'", "\u2011": "-", "\u2013": " - ", "\u2014": " - "})


def _unbracketed(bracket: re.Match[str]) -> str:
    """A clause in brackets stays a clause, a path is a place, and a few other words join their neighbours."""
    words = bracket[1]
    if holds_a_verb(words):
        return f", {words},"
    if ">" in words:
        return f" in {words}"
    return f" {words}" if len(words) <= 24 else f", {words},"


_REWRITES: list[tuple[re.Pattern[str], str | Callable[[re.Match[str]], str]]] = [
    (re.compile(pattern), plain)
    for pattern, plain in (
        (r"[_=]|(?<!\w)'|'(?!\w)", " "),
        (r"->|[>\u2192\u203a]", " > "),
        (r"[^\S\n]+", " "),
        (r"\b(?:e\.g|i\.e)\.,?", "like"),
        (
            r" ?\((?:like|such as|for example|or|sometimes|usually|often|currently|it|this)\b[^()\n]{0,200}\)",
            "",
        ),
        (r" ?\((?=if\b)([^()\n]{0,200})\)", r" \1"),
        (r" ?\(([^()\n]{0,200})\)", _unbracketed),
        (r" ?[()]", ","),
        (r"\bwi[- ]?fi\b", "wifi"),
        (r"\bre-(?=[a-z])", "re"),
        (r"\bnetwork (?:&|and) internet\b", "settings"),
        (r"&", "and"),
        (r"\b(?:go ahead and|try and)\b", "please"),
        (r"\bas soon as\b", "once"),
        (r"\b(?:as well as|along with)\b", "and"),
        (r"\b(tap|click|press)(ping|ing)? on\b", r"\1\2"),
        (r"(?<!the )\b(?:turn|switch|toggle|flip|power|put) (?:back )?on\b", "enable"),
        (
            r"(?<!the )\b(?:(?:turn|switch|toggle|flip|power|shut) (?:back )?off|(?:shut|power) down)\b",
            "disable",
        ),
        (r"\b(?:turning|switching|toggling|powering) (?:back )?on\b", "enabling"),
        (r"\b(?:turning|switching|toggling|powering|shutting) (?:back )?off\b", "disabling"),
        (r"\b(?:turned|switched) on (?=your|the)", "enabled "),
        (r"\bon (?=(?:your|the|this|that|my|our|an?|it|how|top|[2-5]g)\b)", "at "),
        (r"\bfrom (?:on|off|[2-5]g(?: only)?) to\b", "to"),
        (r"(?: not|n't| no longer) (?:turned |switched )?(?:on|enabled|active|connected)\b", " off"),
        (r"(?: not|n't| no longer) (?:turned |switched )?(?:off|disabled)\b", " on"),
    )
]
_BULLET = re.compile(r"^\s*(?:(?:step )?\d{1,2}[.):]\s|[-+\u2022*]\s)")
# "Roaming needs to be on" is a request. With more after it, such as "for MMS to work", it is an explanation.
_MUST_BE = re.compile(
    r"^(?!if\b)([\w ]{3,40}?) (?:needs to|has to|must|should) be "
    r"(?:turned |switched )?(on|off|(?:en|dis)abled)$"
)
_END = re.compile(r"(?<=[.!?;])\s+")


class Sentence(NamedTuple):
    """A sentence without its last mark.

    Attributes:
        heading: For an item of a list, the sentence before the list; otherwise None.
    """

    text: str
    is_question: bool
    heading: str | None


def sentences(message: str) -> list[Sentence]:
    text = message[:MAX_READ_CHARS].lower().translate(_MARKS)
    if len(message) > MAX_READ_CHARS:  # half of a sentence can mean the opposite of the whole
        text = text[: max(text.rfind(mark) for mark in ".!?\n") + 1]
    found: list[Sentence] = []
    heading = ""
    for marked_up in text.splitlines():
        line, listed = _BULLET.subn("", re.sub(r'\*\*|[`#"\u201c\u201d]', "", marked_up))
        line = _TOOL.sub(_spelt_out, line.replace("*", "")).strip()
        for pattern, plain in _REWRITES:
            line = pattern.sub(plain, line)
        for part in _END.split(line):
            if words := " ".join(part.split()).strip(" .!?;:,>"):
                words = _MUST_BE.sub(r"make sure \1 is \2", words) if "?" not in part else words
                found.append(Sentence(words, "?" in part, heading if listed else None))
                heading = heading if listed else words
    return found


def _spelt_out(tool: re.Match[str]) -> str:
    arguments = re.sub(r"\w+ ?[=:]|[,']", " ", tool[2] or "")
    return f"{_TOOL_NAMES.get(tool[1], tool[1])} {arguments}".rstrip()
