"""Small helpers for text that goes to a model or a terminal."""

import difflib
import re
from collections.abc import Iterable, Sequence
from json import dumps
from typing import Any, TypedDict

from msgspec import json

_encode = json.Encoder().encode
from_json = json.Decoder().decode
# Comparing two names takes quadratic time, and an agent can make thousands of long ones.
_NAME_CHARS, _MOST_NAMES, _COMPARED = 48, 200, 6
# Control characters but tab and newline, bidirectional overrides, and lone surrogates.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class Message(TypedDict):
    """One chat message."""

    role: str
    content: str


def to_json(value: Any) -> str:
    """JSON as the agent reads it, with non-ASCII text left readable. A number that is not finite is null."""
    try:
        return json.format(_encode(value), indent=0).decode()  # a space after each comma and colon
    except TypeError:  # the standard library knows a few more, such as NumPy's floats
        return dumps(value, ensure_ascii=False, allow_nan=False)


def join_messages(messages: Sequence[Message]) -> str:
    """The observation that holds these messages."""
    if len(messages) == 1:
        return messages[0]["content"]
    return "\n\n".join([message["content"] for message in messages])


def from_last_prompt(messages: Sequence[Message]) -> Sequence[Message] | None:
    """The messages from a system message on, which begins a new context; None if there is none."""
    starts = [index for index, message in enumerate(messages) if message["role"] == "system"]
    return messages[starts[-1] :] if starts else None


def clip(text: str, limit: int = 200) -> str:
    """Shorten `text` to about `limit` characters, and say so."""
    return text if len(text) <= limit else f"{text[:limit]}... [{len(text) - limit} more characters]"


def nearest(name: str, names: Iterable[str], cutoff: float = 0.75, most: int = _MOST_NAMES) -> str | None:
    """The one of `names` that `name` may be a slip for, in any letter case; None if none is close.

    Among more than `most` names, it finds only one that differs in case.
    """
    by_lower = {other.lower(): other for other in names}
    name = name.lower()
    if name in by_lower or len(name) > _NAME_CHARS or len(by_lower) > most:
        return by_lower.get(name)
    letters = set(name)
    likeliest = sorted(by_lower, key=lambda other: len(letters.symmetric_difference(other)))[:_COMPARED]
    found = difflib.get_close_matches(name, likeliest, 1, cutoff)
    return by_lower[found[0]] if found else None


def printable(text: str) -> str:
    """Spell out the characters with which a model's text could take over a terminal."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)
