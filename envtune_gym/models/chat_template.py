"""A tokenizer's chat template, as text: what it supports, and how it writes each part of a conversation.

Templates declare none of this. So it is found by rendering short sample conversations that contain a marker.
"""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from os.path import commonprefix
from typing import Any, TypeAlias

from jinja2 import TemplateError

from envtune_gym.core.text import Message, call_id, content_of, to_json
from envtune_gym.errors import UsageError
from envtune_gym.protocols.calls import MalformedReply, read_arguments

Tools: TypeAlias = Sequence[dict[str, Any]]

_MARKER = "MARK-7f3a9c"
_PROBE = "probe_7f3a9c"
_PARAMETERS = {"type": "object", "properties": {"text": {"type": "string", "description": "Any."}}}
PROBE_TOOLS = [
    {"type": "function", "function": {"name": _PROBE, "description": "Any.", "parameters": _PARAMETERS}}
]
_HELLO = Message(role="user", content="Hello.")
_ANSWERED = (_HELLO, Message(role="assistant", content=_MARKER))
_RESULT = Message(role="tool", content="Result.", tool_call_id=call_id(0, 0))
# What a template raises for a conversation that it does not support.
_TEMPLATE_ERRORS = (TemplateError, TypeError, ValueError)


def sample_call(names: Sequence[str] = (_PROBE,), ids: Sequence[str] = ()) -> Message:
    """An assistant message that calls these tools. Its very last argument is the marker."""
    ids = ids or [call_id(0, index) for index in range(len(names))]
    calls: list[dict[str, Any]] = [
        {"id": own, "type": "function", "function": {"name": name, "arguments": {"text": ""}}}
        for name, own in zip(names, ids, strict=False)
    ]
    calls[-1]["function"]["arguments"]["text"] = _MARKER
    return Message(role="assistant", content="", tool_calls=calls)


class ChatTemplate:
    """Renders one piece of a conversation at a time. `options` are more arguments for the template.

    Attributes:
        control_tokens: The text of each special token, such as `<|im_end|>`, by id.
    """

    def __init__(self, tokenizer: Any, options: Mapping[str, Any] | None = None) -> None:
        if not tokenizer.chat_template:
            raise UsageError(f"{tokenizer.name_or_path} has no chat template. Use an instruction-tuned model.")
        self._tokenizer = tokenizer
        self._options = {**(options or {}), "tokenize": False}
        # A few tokenizers mark the protocols' own tags as special, and those must not be escaped.
        self.control_tokens = {
            number: str(token)
            for number, token in tokenizer.added_tokens_decoder.items()
            if token.special and not re.fullmatch(r"</?(think|tool_call|answer)>", str(token))
        }
        self._control = re.compile("|".join(map(re.escape, sorted(self.control_tokens.values()))) or "(?!)")
        tool = Message(role="tool", content="Result.")
        self._has_system_role = self._supports([Message(role="system", content="Rules."), _HELLO])
        self._has_tool_role = self._supports([*_ANSWERED, tool, tool, _HELLO])

    @cached_property
    def takes_tools(self) -> bool:
        return self._supports([_HELLO], _PROBE, tools=PROBE_TOOLS)

    @cached_property
    def writes_calls(self) -> bool:
        return self._supports([_HELLO, sample_call(), _RESULT], _MARKER)

    @cached_property
    def closes_replies(self) -> bool:
        """Whether a reply has a closing token. In GLM it ends with the opening of the next message."""
        return bool(self._after_marker(_ANSWERED).strip())

    @cached_property
    def reply_prefix(self) -> str:
        """A conversation up to where a reply begins. A parser sees from it what the template has opened."""
        return self._render([_HELLO])

    @cached_property
    def thought_prefix(self) -> str:
        """The start of a thought, or a whole empty one, if the template writes it for the model."""
        found = re.search(r"<think>\s*(</think>\s*)?\Z", self.reply_prefix)
        return found[0] if found else ""

    @cached_property
    def answer_prefix(self) -> str:
        """What the model writes before an answer's text, such as the name of a channel."""
        return self._reply_part(self._render(_ANSWERED, add_generation_prompt=False)).partition(_MARKER)[0]

    @cached_property
    def answer_suffix(self) -> str:
        """What follows an answer's text. It starts with the stop token."""
        return self._after_marker(_ANSWERED if self.closes_replies else [*_ANSWERED, _HELLO])

    def prompt(self, messages: Sequence[Message], tools: Tools | None) -> str:
        if tools is None:
            return self._render(self._adapt(messages))
        # Given an empty list, some templates would still announce tools.
        return self._render(self._adapt(messages, True), tools=list(tools) or None)

    def between_replies(self, said: Message | None, messages: Sequence[Message]) -> str:
        """From the stop token of the reply `said`, through `messages`, to the start of the next reply."""
        calls = said.get("tool_calls") if said and self.writes_calls else None
        if not calls:
            return self._render([*_ANSWERED, *self._adapt(messages)]).partition(_MARKER)[2]
        # What follows a call may depend on it, as when a result carries its tool's name.
        names = [re.sub(r"[^\w.]", "_", str(call["function"].get("name")))[:64] for call in calls]
        stand_in = sample_call(names if self._writes_parallel_calls else names[:1], [c["id"] for c in calls])
        text = self._render([_HELLO, stand_in, *self._adapt(messages, True, calls)]).partition(_MARKER)[2]
        return text.removeprefix(self._call_suffix)

    def call(self, reply: Message) -> tuple[str, str]:
        """A reply that calls tools, as the model writes it; and what follows, if the stop token is in that."""
        if not self.writes_calls:
            raise UsageError(f"The chat template of {self._tokenizer.name_or_path} can't write tool calls.")
        messages = [_HELLO, *self._adapt([reply], True)]
        text = self._render(messages, add_generation_prompt=False)
        if self.closes_replies:
            return self._reply_part(text.rstrip()), ""
        return self._reply_part(text), self._render([*messages, _RESULT])[len(text) :]

    @cached_property
    def _writes_parallel_calls(self) -> bool:
        return self._supports([_HELLO, sample_call([_PROBE] * 2), _RESULT], _MARKER)

    @cached_property
    def _call_suffix(self) -> str:
        """What the model itself writes after its last argument, less the stop token."""
        called = [_HELLO, sample_call()]
        common = _common_start(self._after_marker(called), self._after_marker([*called, _RESULT]))
        controls = [*self._control.finditer(common)] if self.closes_replies else []
        return common[: controls[-1].start()] if controls else common

    def _after_marker(self, messages: Sequence[Message]) -> str:
        return self._render(messages, add_generation_prompt=False).partition(_MARKER)[2]

    def _reply_part(self, conversation: str) -> str:
        return conversation[len(_common_start(conversation, self.reply_prefix)) :]

    def _adapt(
        self, messages: Sequence[Message], structured: bool = False, calls: Sequence[dict[str, Any]] = ()
    ) -> list[Any]:
        """Escape control tokens, and turn a role that the template lacks into `user`.

        Args:
            structured: Keep tool calls and their ids as fields of the messages.
            calls: Those that the first results answer.
        """
        structured = structured and self.writes_calls
        supported = {"system": self._has_system_role, "tool": structured or self._has_tool_role}
        adapted: list[Any] = []
        for message in messages:
            role = message["role"] if supported.get(message["role"], True) else "user"
            content, more = self._escape(content_of(message)), dict[str, Any]()
            if structured and role == "assistant" and (calls := message.get("tool_calls", ())):
                more["tool_calls"] = [{**call, "function": self._as_object(call["function"])} for call in calls]
            elif structured and role == "tool":
                own = message.get("tool_call_id")
                name = next((str(call["function"].get("name")) for call in calls if call["id"] == own), "")
                more = {"tool_call_id": own, "name": self._escape(name)}
            if role == "user" and adapted and adapted[-1]["role"] == "user":
                adapted[-1]["content"] += f"\n\n{content}"
            else:
                adapted.append({"role": role, "content": content, **more})
        return adapted

    def _as_object(self, function: Mapping[str, Any]) -> dict[str, Any]:
        """Templates take a call's arguments as an object, where the API has their JSON text."""
        given = function.get("arguments") or {}
        try:
            arguments = read_arguments(self._escape(given if isinstance(given, str) else to_json(given)))
        except MalformedReply:
            arguments = {}
        return {"name": self._escape(str(function.get("name"))), "arguments": arguments}

    def _escape(self, text: str) -> str:
        """Put a zero-width space into each control token, so that a tool's result can't forge a turn."""
        return self._control.sub(lambda match: f"{match[0][0]}\u200b{match[0][1:]}", text)

    def _supports(self, messages: Sequence[Message], expected: str = "", **options: Any) -> bool:
        """Whether the conversation renders, with each message's content and `expected` in it."""
        try:
            text = self._render(messages, **options)
        except _TEMPLATE_ERRORS:
            return False
        return expected in text and all(message["content"] in text for message in messages)

    def _render(self, messages: Sequence[Message], **options: Any) -> str:
        options = {**self._options, "add_generation_prompt": True, **options}
        return str(self._tokenizer.apply_chat_template(list(messages), **options))


def _common_start(*texts: str) -> str:
    return commonprefix(texts)  # noqa: RUF071 (these are no paths)
