"""A protocol is a reply format. One object explains it, writes it and reads it, so they agree."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from types import MappingProxyType
from typing import Any

from envtune_gym.core.limits import MAX_CALLS, MAX_REPLY_CHARS
from envtune_gym.core.replies import MalformedReply, Reply, read_calls, read_json, read_usual_calls
from envtune_gym.core.text import to_json
from envtune_gym.core.world import Call

# Runs to the first "<" outside a JSON string. Possessive, so that it takes linear time on any text.
_JSON_TEXT = re.compile(r'(?:"(?:[^"\\]++|\\.)*+"|[^"<]++)*+', re.DOTALL)
_OPEN, _CLOSE = "<tool_call>", "</tool_call>"
_INSIDE = slice(len(_OPEN), -len(_CLOSE))
_ANSWER_ENDS_TURN = (
    "An answer ends your work on the request. Answer only when it is done, or when it lacks a "
    "detail or needs a tool that you don't have: then change nothing, and say what is missing."
)
_ANSWER_GETS_REPLY = (
    "An answer goes to the user, who replies. Answer to ask them for a detail or to do something, "
    "and to tell them when the request is done or can't be."
)
_EXAMPLE_CALL = Call("tool_name", {"parameter": "value"})


class ReplyProtocol(ABC):
    """How the agent writes tool calls and answers."""

    @cached_property
    def call_format(self) -> str:
        return self.write_calls([_EXAMPLE_CALL], "your reasoning")

    @cached_property
    def answer_format(self) -> str:
        return self.write_answer("your message to the user", "your reasoning")

    @cached_property
    def formats(self) -> str:
        return (
            f"To call tools, reply in this form:\n{self.call_format}\n"
            f"To answer the user, reply in this form:\n{self.answer_format}\n"
        )

    def instructions(self, user_replies: bool = False) -> str:
        """The opening of the system prompt."""
        answers = _ANSWER_GETS_REPLY if user_replies else _ANSWER_ENDS_TURN
        return f"You carry out the user's requests by calling tools.\n{self.formats}{answers}"

    def read(self, text: str) -> Reply:
        """Read a reply, or raise `MalformedReply`."""
        if len(text) > MAX_REPLY_CHARS:
            raise MalformedReply("reply_too_long")
        text = text.strip()
        if not text:
            raise MalformedReply("empty_reply")
        return self._read(text)

    @abstractmethod
    def write_calls(self, calls: Sequence[Call], thought: str) -> str: ...

    @abstractmethod
    def write_answer(self, answer: str, thought: str) -> str: ...

    @abstractmethod
    def _read(self, text: str) -> Reply: ...


class Tags(ReplyProtocol):
    """The paper's: a thought, then one block with a list of calls or an answer, and nothing else."""

    def write_calls(self, calls: Sequence[Call], thought: str) -> str:
        return f"<think>{thought}</think><tool_call>{to_json([_as_json(c) for c in calls])}</tool_call>"

    def write_answer(self, answer: str, thought: str) -> str:
        return f"<think>{thought}</think><answer>{answer}</answer>"

    def _read(self, text: str) -> Reply:
        if not text.startswith("<think>"):
            raise MalformedReply("missing_think")
        text = _after_thought(text)
        if text.startswith("<answer>"):
            answer, closed, rest = text.removeprefix("<answer>").partition("</answer>")
            if rest or not closed:
                raise MalformedReply("extra_text" if rest else "unclosed_tag", "answer")
            return answer.strip()
        if not text.startswith(_OPEN):
            raise MalformedReply("missing_action")
        if text.endswith(_CLOSE) and (calls := read_usual_calls(text[_INSIDE])):
            return calls
        body, end = _call_block(text, 0)
        if end < len(text):
            raise MalformedReply("extra_text", "tool_call")
        value = read_json(body)
        return read_calls(value if isinstance(value, list) else [value])


class Native(ReplyProtocol):
    """What tool-trained models emit: a block for each call, and plain text as the answer."""

    def write_calls(self, calls: Sequence[Call], thought: str) -> str:
        return "\n".join(f"<tool_call>\n{to_json(_as_json(call))}\n</tool_call>" for call in calls)

    def write_answer(self, answer: str, thought: str) -> str:
        return answer

    @cached_property
    def answer_format(self) -> str:
        return "plain text, with no tags"

    def _read(self, text: str) -> Reply:
        if text.startswith("<think>") or _closes_a_thought(text):
            text = _after_thought(text)
        if text.startswith(_OPEN) and text.endswith(_CLOSE):
            inside = text[_INSIDE].lstrip(" \n")
            if inside.startswith("{") and (calls := read_usual_calls(inside)):
                return calls
        values, end = [], 0
        while (start := text.find(_OPEN, end)) >= 0:
            body, end = _call_block(text, start)
            values.append(read_json(body))
        return read_calls(values) if values or not text else text


PROTOCOLS: Mapping[str, ReplyProtocol] = MappingProxyType({"tags": Tags(), "native": Native()})


def _as_json(call: Call) -> dict[str, Any]:
    return {"name": call.name, "arguments": call.arguments}


def _after_thought(text: str) -> str:
    _, closed, rest = text.partition("</think>")
    if not closed:
        raise MalformedReply("unclosed_tag", "think")
    return rest.lstrip()


def _closes_a_thought(text: str) -> bool:
    """Some chat templates open the thought themselves. A `</think>` that an argument quotes is no sign."""
    position = 0
    for _ in range(MAX_CALLS + 1):
        closing = text.find("</think>", position)
        call = text.find(_OPEN, position, closing)
        if closing < 0 or call < 0:
            return closing >= 0
        position = _skip_json(text, call + len(_OPEN))
    return False


def _skip_json(text: str, start: int) -> int:
    match = _JSON_TEXT.match(text, start)
    return match.end() if match else start


def _call_block(text: str, start: int) -> tuple[str, int]:
    """The body of the block that opens at `start`, and the position after its closing tag."""
    start += len(_OPEN)
    end = text.find(_CLOSE, _skip_json(text, start))  # an argument may quote the closing tag
    if end < 0:
        end = text.find(_CLOSE, start)  # the quotes don't pair up, which the JSON parser will say
    if end < 0:
        raise MalformedReply("unclosed_tag", "tool_call")
    return text[start:end], end + len(_CLOSE)
