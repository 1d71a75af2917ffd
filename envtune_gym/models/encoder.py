"""Turns chat messages into a model's token ids piece by piece, and its replies back into messages.

Rendering a whole conversation anew would change it: a sampled text need not tokenize the way it was
sampled, and some templates drop earlier thinking. So history is never tokenized again.
"""

import json
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property
from os.path import commonprefix
from typing import Any, TypeAlias, cast

from jinja2 import TemplateError

from envtune_gym.core.text import Message, call_id, content_of, thought_of, to_json
from envtune_gym.errors import UsageError
from envtune_gym.protocols.calls import MalformedReply, looks_like_a_call, read_arguments

Tools: TypeAlias = Sequence[dict[str, Any]]
# Takes a reply's text, its stop token's text if it has one, and the tools. It may raise `ValueError`.
Parser: TypeAlias = Callable[[str, str, Tools], dict[str, Any]]

_MARK = "MARK-7f3a9c"
_HELLO = Message(role="user", content="Hello.")
_OPENING = (_HELLO, Message(role="assistant", content=_MARK))
_PROBE = "probe_7f3a9c"
_PROBE_PARAMETERS = {"type": "object", "properties": {"text": {"type": "string", "description": "Any."}}}
_PROBE_TOOLS = [
    {"type": "function", "function": {"name": _PROBE, "description": "Any.", "parameters": _PROBE_PARAMETERS}}
]
_RESULT = Message(role="tool", content="Result.", tool_call_id=call_id(0, 0))
# A template is a program, and fails in these ways at what it has not foreseen.
_REFUSALS = (TemplateError, TypeError, ValueError)


class ChatEncoder:
    """A tokenizer's chat template, applied to what is new in a conversation.

    Args:
        stop: The tokens with which the model ends a reply. None takes any control token for one.
        options: More arguments for the template.
    """

    def __init__(
        self, tokenizer: Any, stop: Collection[int] | None, options: Mapping[str, Any] | None = None
    ) -> None:
        if not tokenizer.chat_template:
            raise UsageError(f"{tokenizer.name_or_path} has no chat template. Use an instruction-tuned model.")
        self.tokenizer = tokenizer
        self._options = {**(options or {}), "tokenize": False}
        marked = {
            number: str(token) for number, token in tokenizer.added_tokens_decoder.items() if token.special
        }
        # A few tokenizers mark the protocols' own tags as special, and those have to stay whole.
        self._control = {
            n: text for n, text in marked.items() if not re.fullmatch(r"</?(think|tool_call|answer)>", text)
        }
        self.stop = {*self._control, tokenizer.eos_token_id} if stop is None else set(stop)
        self._special = re.compile("|".join(map(re.escape, sorted(self._control.values()))) or "(?!)")
        tool = Message(role="tool", content="Result.")
        self._has_system = self._shows([Message(role="system", content="Rules."), _HELLO])
        self._has_tool = self._shows([*_OPENING, tool, tool, _HELLO])

    @cached_property
    def takes_tools(self) -> bool:
        try:
            return _PROBE in self._render([_HELLO], tools=_PROBE_TOOLS)
        except _REFUSALS:
            return False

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
    def template_stops(self) -> set[int]:
        """The control tokens that end an answer and a call. A model's own list of stop tokens may lack them."""
        ends = [self.reply("")[-1:], self.reply(_calling([_PROBE]))[-1:] if self._writes_calls else []]
        return {token for end in ends for token in end if token in self._control}

    def prompt(self, messages: Sequence[Message], tools: Tools | None = None) -> list[int]:
        """The start of a conversation, up to where the model's first reply begins."""
        if tools is None:
            return self._encode(self._render(self._adapt(messages)))
        # transformers takes an empty list for tools, and some templates then promise them.
        return self._encode(self._render(self._adapt(messages, True), tools=list(tools) or None))

    def after_reply(
        self, reply: Sequence[int], messages: Sequence[Message], said: Message | None = None
    ) -> list[int]:
        """What lies between the tokens of one reply and the next reply. `said` is that reply as a message."""
        calls = said.get("tool_calls") if said and self._writes_calls else None
        if calls:  # what follows a call may depend on it, as when a result bears its tool's name
            names = [re.sub(r"[^\w.]", "_", str(call["function"].get("name")))[:64] for call in calls]
            stand_in = _calling(names if self._writes_parallel_calls else names[:1], [c["id"] for c in calls])
            text = self._render([_HELLO, stand_in, *self._adapt(messages, True, calls)]).partition(_MARK)[2]
            text = text.removeprefix(self._call_tail)
        else:
            text = self._render([*_OPENING, *self._adapt(messages)]).partition(_MARK)[2]
        tokens = self._encode(text)
        if reply[-1] not in self.stop:  # it ran out of tokens, so the template closes the reply
            return tokens
        # GLM has no closing token. It stops with the next message's opening, which may be the wrong one.
        closes = self._closes_replies and (tokens[0] in self.stop or tokens[0] in self._control)
        return tokens[1:] if closes or tokens[0] == reply[-1] else tokens

    def reply(self, reply: str | Message) -> list[int]:
        """The tokens with which the model would write this reply, and stop."""
        if isinstance(reply, str) or not reply.get("tool_calls"):
            closing = self._after_mark(_OPENING if self._closes_replies else [*_OPENING, _HELLO])
            ends = [end for end in self._encode(closing)[:1] if end in self.stop or end in self._control]
            text = reply if isinstance(reply, str) else self._answer_head + reply["content"]
            return self._encode(text) + (ends or [self.tokenizer.eos_token_id])
        if not self._writes_calls:
            raise UsageError(f"The chat template of {self.tokenizer.name_or_path} can't write tool calls.")
        whole = self._render([_HELLO, *self._adapt([reply], True), _RESULT])
        closed = self._render([_HELLO, *self._adapt([reply], True)], add_generation_prompt=False)
        text = self._past_prefix(closed.rstrip() if self._closes_replies else closed)
        return self._encode(text) + ([] if self._closes_replies else self._encode(whole[len(closed) :])[:1])

    def decode(self, reply: Sequence[int]) -> str:
        """The text of a reply, as it was sampled, less its stop token."""
        return self._decode(reply[:-1] if reply[-1] in self.stop else reply)

    def message(self, reply: Sequence[int], parser: Parser, tools: Tools, step: int = 0) -> Message:
        """A reply as an assistant message. One with a call that can't be read is one that the env refuses."""
        text, stop = self.decode(reply), self._decode(reply[-1:]) if reply[-1] in self.stop else ""
        try:
            parsed = parser(text, stop, tools)
            calls = [{**call["function"]} for call in parsed.get("tool_calls") or ()]
        except (ValueError, TypeError, LookupError, RecursionError):
            return _unreadable(text, step)
        message = {**parsed, "role": "assistant", "content": content_of(parsed).strip()}
        if not calls:
            lost = not message["content"] and looks_like_a_call(text.replace(thought_of(parsed), ""))
            return _unreadable(text, step) if lost else cast(Message, message)
        if not stop:  # half a call may parse, and must not run
            return _unreadable(text, step)
        for function in calls:
            if not isinstance(function.get("arguments", ""), str):
                function["arguments"] = json.dumps(function["arguments"], ensure_ascii=False)
        listed = [{"id": call_id(step, n), "type": "function", "function": f} for n, f in enumerate(calls)]
        return cast(Message, {**message, "tool_calls": listed})

    def is_read_by(self, parser: Parser) -> bool:
        """Whether the parser reads back a call as this template writes it."""
        if not self._writes_calls:
            return False
        calls = self.message(self.reply(_calling([_PROBE])), parser, _PROBE_TOOLS).get("tool_calls", [])
        return [call["function"] for call in calls] == [{"name": _PROBE, "arguments": to_json({"text": _MARK})}]

    @cached_property
    def _closes_replies(self) -> bool:
        return bool(self._after_mark(_OPENING).strip())

    @cached_property
    def _writes_calls(self) -> bool:
        return self._shows([_HELLO, _calling([_PROBE]), _RESULT], _MARK)

    @cached_property
    def _writes_parallel_calls(self) -> bool:
        return self._shows([_HELLO, _calling([_PROBE] * 2), _RESULT], _MARK)

    @cached_property
    def _call_tail(self) -> str:
        """What the model itself writes after its last argument, but for the stop token."""
        closed = self._after_mark([_HELLO, _calling([_PROBE])])
        common = _common_start(closed, self._after_mark([_HELLO, _calling([_PROBE]), _RESULT]))
        controls = [*self._special.finditer(common)] if self._closes_replies else []
        return common[: controls[-1].start()] if controls else common

    def _after_mark(self, messages: Sequence[Message]) -> str:
        return self._render(messages, add_generation_prompt=False).partition(_MARK)[2]

    @cached_property
    def _answer_head(self) -> str:
        """What the model writes before an answer's text, such as the name of a channel."""
        return self._past_prefix(self._render(_OPENING, add_generation_prompt=False)).partition(_MARK)[0]

    def _past_prefix(self, conversation: str) -> str:
        return conversation[len(_common_start(conversation, self.reply_prefix)) :]

    def _adapt(
        self, messages: Sequence[Message], structured: bool = False, calls: Sequence[dict[str, Any]] = ()
    ) -> list[Any]:
        """Give roles that the template lacks to the user, and keep control tokens in the text as text."""
        structured = structured and self._writes_calls
        adapted: list[Any] = []
        for message in messages:
            role, content, more = message["role"], self._defuse(content_of(message)), dict[str, Any]()
            if (role == "system" and not self._has_system) or (
                role == "tool" and not (structured or self._has_tool)
            ):
                role = "user"
            if structured and role == "assistant" and (calls := message.get("tool_calls", ())):
                more["tool_calls"] = [{**call, "function": self._as_object(call["function"])} for call in calls]
            elif structured and role == "tool":
                own = message.get("tool_call_id")
                name = next((str(call["function"].get("name")) for call in calls if call["id"] == own), "")
                more = {"tool_call_id": own, "name": self._defuse(name)}
            if role == "user" and adapted and adapted[-1]["role"] == "user":
                adapted[-1]["content"] += f"\n\n{content}"
            else:
                adapted.append({"role": role, "content": content, **more})
        return adapted

    def _as_object(self, function: Mapping[str, Any]) -> dict[str, Any]:
        """Templates take a call's arguments as an object, where the API has their JSON text."""
        given = function.get("arguments") or {}
        try:
            arguments = read_arguments(self._defuse(given if isinstance(given, str) else to_json(given)))
        except MalformedReply:
            arguments = {}
        return {"name": self._defuse(str(function.get("name"))), "arguments": arguments}

    def _defuse(self, text: str) -> str:
        return self._special.sub(lambda match: f"{match[0][0]}\u200b{match[0][1:]}", text)

    def _shows(self, messages: Sequence[Message], *more: str) -> bool:
        try:
            text = self._render(messages)
        except _REFUSALS:
            return False
        return all(part in text for part in (*(message["content"] for message in messages), *more))

    def _render(self, messages: Sequence[Message], **options: Any) -> str:
        options = {**self._options, "add_generation_prompt": True, **options}
        return str(self.tokenizer.apply_chat_template(list(messages), **options))

    def _encode(self, text: str) -> list[int]:
        return list(self.tokenizer.encode(text, add_special_tokens=False, verbose=False))

    def _decode(self, tokens: Sequence[int]) -> str:
        return str(
            self.tokenizer.decode([*tokens], skip_special_tokens=False, clean_up_tokenization_spaces=False)
        )


def _common_start(*texts: str) -> str:
    return commonprefix(texts)  # noqa: RUF071 (these are no paths)


def _calling(names: Sequence[str], ids: Sequence[str] = ()) -> Message:
    """A reply that calls these tools, and whose very last argument is the mark."""
    ids = ids or [call_id(0, index) for index in range(len(names))]
    calls: list[dict[str, Any]] = [
        {"id": own, "type": "function", "function": {"name": name, "arguments": {"text": ""}}}
        for name, own in zip(names, ids, strict=False)
    ]
    calls[-1]["function"]["arguments"]["text"] = _MARK
    return Message(role="assistant", content="", tool_calls=calls)


def _unreadable(text: str, step: int) -> Message:
    message = Message(role="assistant", content=text)
    if not looks_like_a_call(text.rpartition("</think>")[2]):  # the env would take it for an answer
        message["tool_calls"] = [{"id": call_id(step, 0), "type": "function", "function": {}}]
    return message
