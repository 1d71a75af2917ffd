"""Turns the tokens of a model's reply into an assistant message with `tool_calls`."""

import json
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias, cast

from envtune_gym.core.text import Message, call_id, content_of, thought_of, to_json
from envtune_gym.models.chat_template import PROBE_TOOLS, Tools, sample_call
from envtune_gym.models.encoder import ChatEncoder
from envtune_gym.protocols.calls import looks_like_a_call

# Takes a reply's text, its stop token's text if it has one, and the tools. It may raise `ValueError`.
Parser: TypeAlias = Callable[[str, str, Tools], dict[str, Any]]


def decode_reply(
    chat: ChatEncoder, reply: Sequence[int], parser: Parser, tools: Tools, step: int = 0
) -> Message:
    """If a call can't be parsed, the message is one that the env rejects as malformed, and never an answer."""
    text, stop = chat.decode(reply), chat.stop_text(reply)
    try:
        parsed = parser(text, stop, tools)
        calls = [{**call["function"]} for call in parsed.get("tool_calls") or ()]
    except (ValueError, TypeError, LookupError, RecursionError):
        return _malformed(text, step)
    message = {**parsed, "role": "assistant", "content": content_of(parsed).strip()}
    if not calls:
        lost = not message["content"] and looks_like_a_call(text.replace(thought_of(parsed), ""))
        return _malformed(text, step) if lost else cast(Message, message)
    if not stop:  # half a call may parse, and must not run
        return _malformed(text, step)
    for function in calls:
        if not isinstance(function.get("arguments", ""), str):
            function["arguments"] = json.dumps(function["arguments"], ensure_ascii=False)
    listed = [{"id": call_id(step, n), "type": "function", "function": f} for n, f in enumerate(calls)]
    return cast(Message, {**message, "tool_calls": listed})


def parser_fits(chat: ChatEncoder, parser: Parser) -> bool:
    """Whether the parser reads back a call as the chat template writes it."""
    if not chat.template.writes_calls:
        return False
    written = sample_call()
    read = decode_reply(chat, chat.reply(written), parser, PROBE_TOOLS).get("tool_calls", [])
    function = written["tool_calls"][0]["function"]
    return [call["function"] for call in read] == [function | {"arguments": to_json(function["arguments"])}]


def _malformed(text: str, step: int) -> Message:
    message = Message(role="assistant", content=text)
    if not looks_like_a_call(text.rpartition("</think>")[2]):  # the env would take it for an answer
        message["tool_calls"] = [{"id": call_id(step, 0), "type": "function", "function": {}}]
    return message
