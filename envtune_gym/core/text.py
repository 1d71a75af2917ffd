"""Chat messages, and small helpers for text that goes to a model or a terminal."""

import difflib
import re
from collections.abc import Iterable, Mapping, Sequence
from json import dumps
from typing import Any, NotRequired, TypeAlias, TypedDict

from msgspec import json
from pydantic_core import to_jsonable_python

_encode = json.Encoder().encode
# For what `to_json` wrote. A model's own JSON goes through `protocols.calls`, which has limits.
from_json = json.Decoder().decode
# Comparing two names takes quadratic time, and an agent can make thousands of long ones.
_NAME_CHARS, _MOST_NAMES, _COMPARED = 48, 200, 6
THOUGHT_KEYS = ("reasoning_content", "reasoning", "thinking")
# Control characters but tab and newline, bidirectional overrides, and lone surrogates.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class Message(TypedDict):
    """One chat message, in the form of OpenAI's API. A server's own may have more keys."""

    role: str
    content: str
    tool_calls: NotRequired[list[dict[str, Any]]]
    tool_call_id: NotRequired[str]


Action: TypeAlias = str | Message
Observation: TypeAlias = str | list[Message]


def content_of(message: Mapping[str, Any]) -> str:
    """A message's text, whether its content is a string, a list of parts or absent."""
    content = message.get("content")
    if content and isinstance(content, list | tuple):
        parts = (part.get("text") if _is_text_part(part) else part for part in content)
        return "".join([part for part in parts if isinstance(part, str)])
    return content if isinstance(content, str) else ""


def _is_text_part(part: object) -> bool:
    return isinstance(part, Mapping) and part.get("type", "text") in ("text", "output_text")


def thought_of(message: Mapping[str, Any]) -> str:
    """The reasoning that a server or a parser has taken out of a message's text."""
    for key in THOUGHT_KEYS:
        if (thought := message.get(key)) and isinstance(thought, str):
            return thought
    return ""


def call_id(step: int, index: int) -> str:
    """An id for a call. Mistral's API takes only nine letters and digits."""
    return f"c{step:05}{index:03}"


def assistant_message(action: Action) -> Message:
    return Message(role="assistant", content=action) if isinstance(action, str) else action


def message_text(message: Mapping[str, Any]) -> str:
    """A message for a person to read: its thought, its text, and a line for each call."""
    lines = [f"<think>{thought}</think>"] if (thought := thought_of(message)) else []
    lines += filter(None, [content_of(message)])
    listed = message.get("tool_calls")
    for entry in listed if isinstance(listed, list) else ():
        function = entry.get("function") or entry if isinstance(entry, Mapping) else None
        if isinstance(function, Mapping):
            lines.append(f"{function.get('name')}({_written(function.get('arguments') or {})})")
    return "\n".join(lines)


def _written(arguments: Any) -> str:
    try:
        return arguments if isinstance(arguments, str) else dumps(arguments, ensure_ascii=False)
    except (TypeError, ValueError, RecursionError):
        return "..."


def to_json(value: Any) -> str:
    """JSON as the agent reads it, with non-ASCII text left readable. A number that is not finite is null."""
    try:
        return json.format(_encode(value), indent=0).decode()  # a space after each comma and colon
    except TypeError:  # the standard library and pydantic know more, such as NumPy's floats and models
        return dumps(value, ensure_ascii=False, allow_nan=False, default=to_jsonable_python)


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
