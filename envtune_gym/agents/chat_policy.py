"""A chat model behind an endpoint, as a policy."""

import json
import re
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, Self, cast

from envtune_gym.agents.driver import PolicyInput, TextEnv
from envtune_gym.agents.settings import Example
from envtune_gym.core.text import (
    THOUGHT_KEYS,
    Action,
    Message,
    call_id,
    content_of,
    from_last_prompt,
    thought_of,
)
from envtune_gym.models import endpoint
from envtune_gym.models.chat_models import ChatSettings, ContextFull, ModelFailed
from envtune_gym.protocols.calls import MalformedReply, read_arguments

# No tokenizer packs ordinary text or JSON this tightly.
_MOST_CHARS_PER_TOKEN = 10


@dataclass
class _Chat:
    """A conversation as it goes over the wire. `prompt_tokens` is the server's count for the last request."""

    messages: list[Any] = field(default_factory=list)
    tools: Sequence[dict[str, Any]] | None = None
    prompt_tokens: int = 0


class ChatPolicy:
    """Under `messages` the server does the tool calling. Otherwise results go as the user's text.

    Attributes:
        errors: By row, why the server gave no reply. That is not the model's failure.
        notes: By row, what the log should say of the last reply.
    """

    def __init__(self, settings: ChatSettings, example: Example | None = None) -> None:
        self._settings, self._example = settings, example
        self.errors: dict[int, str] = {}
        self.notes: dict[int, dict[str, Any]] = {}

    def clone(self) -> Self:
        """A new policy with the same settings, to play other episodes at the same time."""
        return type(self)(self._settings, self._example)

    def start(self, envs: Sequence[TextEnv]) -> None:
        self._chats = [_Chat() for _ in envs]
        self.errors, self.notes = {}, {}

    def reply(self, inputs: Mapping[int, PolicyInput]) -> Mapping[int, Action]:
        for row, (messages, tools) in inputs.items():
            if fresh := from_last_prompt(messages):
                self._chats[row], messages = _Chat(), fresh
            self._chats[row].tools = tools
            self._add_messages(self._chats[row], messages)
        if len(inputs) == 1:
            replies = [*map(self._request_reply, inputs)]
        else:
            with ThreadPoolExecutor(len(inputs)) as pool:
                replies = [*pool.map(self._request_reply, inputs)]
        return {row: reply for row, reply in zip(inputs, replies, strict=True) if reply is not None}

    def finish(self) -> None:
        del self._chats

    def _add_messages(self, chat: _Chat, messages: Sequence[Message]) -> None:
        if chat.tools is not None:
            chat.messages += map(_with_valid_arguments, messages)
            return
        if self._example and not chat.messages:
            messages = [messages[0], *self._example.messages, *messages[1:]]
        for message in messages:
            role = "user" if message["role"] == "tool" else message["role"]
            if role == "user" and chat.messages and chat.messages[-1]["role"] == "user":
                chat.messages[-1]["content"] += f"\n\n{message['content']}"
            else:
                chat.messages.append(Message(role=role, content=message["content"]))

    def _request_reply(self, row: int) -> Action | None:
        chat = self._chats[row]
        request = {"messages": chat.messages, **({"tools": chat.tools} if chat.tools else {})}
        try:
            completion = endpoint.respond(self._settings, request)
        except ContextFull:
            return None  # the episode is cut
        except ModelFailed as error:
            self.errors[row] = re.sub(r"https?://\S+", "the server", str(error))  # logs get shared
            return None
        if _prompt_was_cut(chat, completion.prompt_tokens):
            return None
        if completion.cut and 0 < completion.reply_tokens < self._settings.reply_limit - 1:
            return None  # it is the context that ran out
        chat.prompt_tokens = completion.prompt_tokens
        self.notes[row] = {"finish_reason": "length"} if completion.cut else {}
        message = _with_ids(completion.message, len(chat.messages))
        if chat.tools is not None:
            chat.messages.append(_with_valid_arguments(message))
            return message
        text = content_of(message)
        if calls := message.pop("tool_calls", None):  # the server took them out of the text, unasked
            text += json.dumps({"tool_calls": calls})
        chat.messages.append({**message, "content": text})
        thinks = any(isinstance(completion.message.get(key), str) for key in THOUGHT_KEYS)
        return f"<think>{thought_of(message)}</think>{text}" if thinks and "</think>" not in text else text


def _with_ids(sent: dict[str, Any], step: int) -> Message:
    """A server's message, whole but for empty fields, which the same servers may refuse in a request."""
    message = {key: value for key, value in sent.items() if value is not None and value != []}
    if isinstance(listed := message.get("tool_calls"), list):
        calls = (call if isinstance(call, dict) else {} for call in listed)
        message["tool_calls"] = [
            {"type": "function", **call, "id": str(call.get("id") or call_id(step, index))}
            for index, call in enumerate(calls)
        ]
    return cast(Message, {"content": "", **message, "role": "assistant"})


def _with_valid_arguments(message: Message) -> Message:
    """Servers refuse a history in which a call's arguments are not the JSON text of an object."""
    if not isinstance(message.get("tool_calls"), list):
        return message
    calls = []
    for call in message["tool_calls"]:
        function = call["function"] if isinstance(call.get("function"), dict) else {}
        given = function.get("arguments")
        text = given if isinstance(given, str) else json.dumps(given)
        try:
            arguments = read_arguments(text)
            text = text if text.lstrip().startswith("{") else json.dumps(arguments)
        except MalformedReply:
            text = "{}"
        calls.append({**call, "function": {**function, "name": str(function.get("name")), "arguments": text}})
    return {**message, "tool_calls": calls}


def _prompt_was_cut(chat: _Chat, tokens: int) -> bool:
    """Some servers drop the start of a long prompt, and only their count of its tokens shows it."""
    if not tokens:
        return False
    # Runs of one character, as in a table's rules, take next to no tokens.
    heard = (re.sub(r"(.)\1{3,}", "", content_of(m)) for m in chat.messages if m["role"] != "assistant")
    described = (tool["function"]["description"] for tool in chat.tools or ())
    if tokens * _MOST_CHARS_PER_TOKEN < sum(map(len, (*heard, *described))):
        return True
    # A longer conversation has more tokens, unless the template has just dropped earlier thinking.
    thinks = any(
        thought_of(m) or "</think>" in content_of(m) for m in chat.messages if m["role"] == "assistant"
    )
    return (tokens <= chat.prompt_tokens and not thinks) or tokens == chat.prompt_tokens
