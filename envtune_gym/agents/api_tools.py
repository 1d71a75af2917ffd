"""A policy that leaves the format of tool calls to an endpoint's own tool calling."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from envtune_gym.agents.chat_policy import ChatPolicy
from envtune_gym.agents.driver import TextEnv
from envtune_gym.core.protocol import PROTOCOLS
from envtune_gym.core.text import Message
from envtune_gym.core.toolbox import split_off_tools
from envtune_gym.models import endpoint
from envtune_gym.models.chat_models import ChatSettings


class ApiToolsPolicy(ChatPolicy):
    """For envs with the `native` protocol and `full` tool docs, which it takes out of the prompt."""

    def __init__(self, settings: ChatSettings) -> None:
        super().__init__(settings)
        self._settings = settings

    def start(self, envs: Sequence[TextEnv]) -> None:
        super().start(envs)
        self._tools: list[list[dict[str, Any]]] = [[] for _ in envs]
        self._open_calls: list[list[str]] = [[] for _ in envs]

    def _forget(self, row: int) -> None:
        self._chats[row], self._tools[row], self._open_calls[row] = [], [], []

    def _hear(self, row: int, messages: Sequence[Message]) -> None:
        chat, open_calls = self._chats[row], self._open_calls[row]
        for message in messages:
            role, text = message["role"], message["content"]
            if role != "tool" and not open_calls:
                text, lines = split_off_tools(text)
                self._tools[row] += [{"type": "function", "function": json.loads(line)} for line in lines]
                text = text.replace(PROTOCOLS["native"].formats, "") if role == "system" else text
                chat.append({"role": role, "content": text})
            # The API wants a result for every call. The notice of a malformed reply stands for them all.
            while open_calls:
                chat.append({"role": "tool", "tool_call_id": open_calls.pop(0), "content": text})
                if role == "tool":
                    break

    def _complete(self, row: int) -> str:
        chat = self._chats[row]
        reply = endpoint.respond(self._settings, {"messages": chat, "tools": self._tools[row]})
        text = reply["content"] if isinstance(reply.get("content"), str) else ""
        listed = reply.get("tool_calls")
        calls = [
            _read_call(call, f"c{len(chat):05}{n:03}")
            for n, call in enumerate(listed if isinstance(listed, list) else ())
        ]
        self._open_calls[row] = [call["id"] for call in calls]
        chat.append({"role": "assistant", "content": text, **({"tool_calls": calls} if calls else {})})
        if not calls:  # so the model has answered, and a call that the server did not accept must not run
            return text.replace("<tool_call>", "<tool call>")
        written = "\n".join(_as_text(call["function"]) for call in calls)
        for call in calls:  # servers refuse a history with broken arguments
            call["function"]["arguments"] = _object_or_empty(call["function"]["arguments"])
        return written


def _read_call(call: Any, spare_id: str) -> dict[str, Any]:
    call = call if isinstance(call, dict) else {}
    function: Mapping[str, Any] = call["function"] if isinstance(call.get("function"), dict) else {}
    arguments = function.get("arguments") or "{}"
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    named = {"name": str(function.get("name", "")), "arguments": text}
    return {"id": str(call.get("id") or spare_id), "type": "function", "function": named}


def _as_text(function: Mapping[str, str]) -> str:
    """Broken arguments go as a string, which the env reports as a malformed call."""
    arguments = function["arguments"]
    written = arguments if _object_or_empty(arguments) == arguments else json.dumps(arguments)
    return f'<tool_call>{{"name": {json.dumps(function["name"])}, "arguments": {written}}}</tool_call>'


def _object_or_empty(text: str) -> str:
    try:
        return text if isinstance(json.loads(text), dict) else "{}"
    except (ValueError, RecursionError):
        return "{}"
