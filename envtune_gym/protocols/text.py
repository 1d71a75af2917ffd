"""The text protocols, `tags` and `native`. Their prompt explains the format and lists the tools."""

import re
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

from envtune_gym.core.call import Call
from envtune_gym.core.episodes.turns import Episode
from envtune_gym.core.limits import MAX_CALLS, MAX_OBSERVATION_CHARS, MAX_REPLY_CHARS
from envtune_gym.core.reply import Reply
from envtune_gym.core.text import Message, join_messages, to_json
from envtune_gym.core.toolbox import announce, toolbox
from envtune_gym.protocols.base import ReplyProtocol
from envtune_gym.protocols.calls import MalformedReply, read_answer, read_calls, read_json, read_usual_calls
from envtune_gym.protocols.spaces import UnicodeText

# Runs to the first "<" outside a JSON string. Possessive, so that it takes linear time on any text.
_JSON_TEXT = re.compile(r'(?:"(?:[^"\\]++|\\.)*+"|[^"<]++)*+', re.DOTALL)
_OPEN, _CLOSE = "<tool_call>", "</tool_call>"
_INSIDE = slice(len(_OPEN), -len(_CLOSE))
_EXAMPLE_CALL = Call("tool_name", {"parameter": "value"})


class TextProtocol(ReplyProtocol):
    """Actions and observations are strings."""

    observation_space = UnicodeText(MAX_OBSERVATION_CHARS)
    action_space = UnicodeText(MAX_REPLY_CHARS)

    def __init__(self) -> None:
        self.call_format = self.write(Reply([_EXAMPLE_CALL], thought="your reasoning"))
        self._formats = (
            f"\nTo call tools, reply in this form:\n{self.call_format}\n"
            f"To answer the user, reply in this form:\n{self.answer_format}\n"
        )

    def read(self, action: Any) -> Reply:
        if not isinstance(action, str):
            fix = " For chat messages, make the env with protocol='messages'." * isinstance(action, dict)
            raise TypeError(f"An action is the agent's reply as a str, not {type(action).__name__}.{fix}")
        if len(action) > MAX_REPLY_CHARS:
            raise MalformedReply("reply_too_long")
        text = action.strip()
        if not text:
            raise MalformedReply("empty_reply")
        return self._read(text)

    @abstractmethod
    def write(self, reply: Reply, step: int = 0) -> str: ...

    def show(self, messages: list[Message], episode: Episode, style: str, action: Any = None) -> list[Message]:
        if action is None or episode.cleared:
            system = messages[-2]
            purpose, _, rules = system["content"].partition("\n")
            system["content"] = f"{purpose}{self._formats}{rules}\n\nTools:\n{episode.shown.text(style)}"
        elif episode.revealed:
            messages[-1]["content"] = announce(toolbox(episode.revealed).text(style), messages[-1]["content"])
        return messages

    def refuse(self, action: Any, notice: str, step: int) -> list[Message]:
        return [Message(role="user", content=notice)]

    def observe(self, messages: list[Message]) -> str:
        return join_messages(messages)

    @abstractmethod
    def _read(self, text: str) -> Reply: ...


class Tags(TextProtocol):
    """The paper's format: `<think>`, then either one `<tool_call>` with a list of calls or one `<answer>`."""

    answer_format = "<think>your reasoning</think><answer>your message to the user</answer>"

    def write(self, reply: Reply, step: int = 0) -> str:
        if reply.answer is not None:
            return f"<think>{reply.thought}</think><answer>{reply.answer}</answer>"
        return f"<think>{reply.thought}</think><tool_call>{to_json(_as_json(reply.calls))}</tool_call>"

    def _read(self, text: str) -> Reply:
        if text.startswith("<think>"):
            thought, text = _after_thought(text)
        elif _closes_a_thought(text) and "<think>" not in text.partition("</think>")[0]:
            thought, text = _after_thought(text)  # the chat template opened it
        else:
            raise MalformedReply("missing_think")
        if text.startswith("<answer>"):
            answer, closed, rest = text.removeprefix("<answer>").partition("</answer>")
            if rest or not closed:
                raise MalformedReply("extra_text" if rest else "unclosed_tag", "answer")
            return Reply((), answer.strip(), thought)
        if not text.startswith(_OPEN):
            raise MalformedReply("missing_action")
        if text.endswith(_CLOSE) and (calls := read_usual_calls(text[_INSIDE])):
            return Reply(calls, None, thought)
        body, end = _call_block(text, 0)
        if end < len(text):
            raise MalformedReply("extra_text", "tool_call")
        value = read_json(body)
        return Reply(read_calls(value if isinstance(value, list) else [value]), None, thought)


class Native(TextProtocol):
    """The format of many tool-trained models: a `<tool_call>` for each call, or a plain-text answer."""

    answer_format = "plain text, with no tags"

    def write(self, reply: Reply, step: int = 0) -> str:
        if reply.answer is not None:
            return reply.answer
        return "\n".join(f"<tool_call>\n{to_json(call)}\n</tool_call>" for call in _as_json(reply.calls))

    def _read(self, text: str) -> Reply:
        thought, text = split_thought(text)
        if text.startswith(_OPEN) and text.endswith(_CLOSE):
            inside = text[_INSIDE].lstrip(" \n")
            if inside.startswith("{") and (calls := read_usual_calls(inside)):
                return Reply(calls, None, thought)
        values, end = [], 0
        while (start := text.find(_OPEN, end)) >= 0:
            body, end = _call_block(text, start)
            values.append(read_json(body))
        if values or not text:
            return Reply(read_calls(values, text_arguments=True), None, thought)
        return Reply((), read_answer(text), thought)


def split_thought(text: str) -> tuple[str, str]:
    """The thought that a reply may begin with, and the rest. Raises `MalformedReply` if it never ends."""
    thinks = "think>" in text and (text.startswith("<think>") or _closes_a_thought(text))
    return _after_thought(text) if thinks else ("", text)


def _as_json(calls: Sequence[Call]) -> list[dict[str, Any]]:
    return [{"name": call.name, "arguments": call.arguments} for call in calls]


def _after_thought(text: str) -> tuple[str, str]:
    thought, closed, rest = text.partition("</think>")
    if not closed:
        raise MalformedReply("unclosed_tag", "think")
    return thought.removeprefix("<think>"), rest.lstrip()


def _closes_a_thought(text: str) -> bool:
    """Whether `</think>` appears outside any call's JSON, as when the chat template opened the thought."""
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
