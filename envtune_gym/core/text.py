"""Small helpers for text that goes to a model or a terminal."""

import json
import re
from collections.abc import Iterable
from typing import Any, TypedDict

_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode
# Control characters but tab and newline, bidirectional overrides, and lone surrogates.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class Message(TypedDict):
    """One chat message."""

    role: str
    content: str


def to_json(value: Any) -> str:
    """JSON as the agent reads it, with non-ASCII text left readable."""
    return _encode(value)


def join_messages(messages: Iterable[Message]) -> str:
    """The observation that holds these messages."""
    return "\n\n".join([message["content"] for message in messages])


def clip(text: str, limit: int = 200) -> str:
    """Shorten `text` to about `limit` characters, and say so."""
    return text if len(text) <= limit else f"{text[:limit]}... [{len(text) - limit} more characters]"


def printable(text: str) -> str:
    """Spell out the characters with which a model's text could take over a terminal."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)
