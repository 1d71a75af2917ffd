"""The `messages` protocol: OpenAI-style chat messages, with the tools beside them in `info`."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from envtune_gym.core.call import Call
from envtune_gym.core.episodes.turns import Episode
from envtune_gym.core.limits import MAX_CALLS, MAX_OBSERVATION_CHARS, MAX_REPLY_CHARS
from envtune_gym.core.reply import Reply
from envtune_gym.core.text import Message, call_id, content_of, thought_of, to_json
from envtune_gym.core.toolbox import Toolbox
from envtune_gym.protocols.base import ReplyProtocol
from envtune_gym.protocols.calls import MalformedReply, read_answer, read_arguments, read_json
from envtune_gym.protocols.spaces import AssistantMessage, MessageList
from envtune_gym.protocols.text import split_thought

# Far beyond `MAX_CALLS`. Without a bound, the notices for one reply could outgrow an observation.
_MOST_NOTICES = 1024
# `dict` comes first, since checking for an abstract class is slow.
_MAPPING, _LIST = (dict, Mapping), (list, tuple)


class Messages(ReplyProtocol):
    """The action is an assistant message, and the observation a list of the new messages."""

    observation_space = MessageList(MAX_OBSERVATION_CHARS)
    action_space = AssistantMessage()
    call_format = "Use your usual format for tool calls, with the tool's name and a JSON object of arguments."
    answer_format = "plain text."

    def read(self, action: Any) -> Reply:
        message = as_message(action)
        text = content_of(message)
        if len(text) > MAX_REPLY_CHARS:
            raise MalformedReply("reply_too_long")
        if listed := message.get("tool_calls"):
            return Reply(_read_calls(listed), None, thought_of(message))
        if message.get("function_call"):  # the API's retired form
            raise MalformedReply("unread_call")
        thought, answer = split_thought(text.strip())
        if not answer:
            raise MalformedReply("missing_action" if thought or thought_of(message) else "empty_reply")
        return Reply((), read_answer(answer), thought or thought_of(message))

    def write(self, reply: Reply, step: int = 0) -> Message:
        message = Message(role="assistant", content=reply.answer or "")
        if reply.calls:
            message["tool_calls"] = [
                {
                    "id": call_id(step, index),
                    "type": "function",
                    "function": {"name": call.name, "arguments": to_json(call.arguments)},
                }
                for index, call in enumerate(reply.calls)
            ]
        return message

    def show(self, messages: list[Message], episode: Episode, style: str, action: Any = None) -> list[Message]:
        if action is not None and messages and messages[0]["role"] == "tool":
            for message, its_id in zip(messages, _ids(action, episode.replies - 1), strict=False):
                message["tool_call_id"] = its_id
        return messages

    def refuse(self, action: Any, notice: str, step: int) -> list[Message]:
        """One notice for each call, since chat APIs reject a history in which a call has no result."""
        results = [Message(role="tool", content=notice) for _ in _ids(action, step)]
        return results or [Message(role="user", content=notice)]

    def schemas(self, toolbox: Toolbox, style: str) -> list[dict[str, Any]]:
        return toolbox.openai_schemas(style)

    def observe(self, messages: list[Message]) -> list[Message]:
        return [message.copy() for message in messages]  # a chat loop appends to it, which `info` must not see


def as_message(action: Any) -> Mapping[str, Any]:
    """The action as a mapping. An API client's own message object will do."""
    if type(action) is dict and "choices" not in action:
        return action
    message = action.model_dump() if hasattr(action, "model_dump") else action
    if not isinstance(message, Mapping):
        raise TypeError(
            f"With protocol='messages', an action is the assistant's message as a dict, not "
            f"{type(action).__name__}. For an answer, pass {{'role': 'assistant', 'content': text}}."
        )
    if "choices" in message and "content" not in message and "tool_calls" not in message:
        raise TypeError("This action is a whole chat completion. Pass its choices[0].message.")
    return message


def _read_calls(listed: Any) -> list[Call]:
    if not isinstance(listed, _LIST):
        raise MalformedReply("invalid_call")
    if len(listed) > MAX_CALLS:
        raise MalformedReply("too_many_calls")
    calls, size = [], 0
    for entry in listed:
        function = entry.get("function") or entry if isinstance(entry, _MAPPING) else None
        if not isinstance(function, _MAPPING) or not isinstance(function.get("name"), str):
            raise MalformedReply("invalid_call")
        arguments = function.get("arguments")
        if arguments is None and function.get("parameters"):  # it must not run without them
            raise MalformedReply("invalid_call")
        # By way of JSON text, an object meets the limits that text does, and is not shared with the caller.
        name = str(function["name"])
        text = arguments if isinstance(arguments, str) else _as_text(arguments)
        size += len(name) + len(text)
        if size > MAX_REPLY_CHARS:
            raise MalformedReply("reply_too_long")
        calls.append(Call(name if name.isascii() else read_json(_as_text(name)), read_arguments(text)))
    return calls


def _as_text(value: Any) -> str:
    try:
        return json.dumps(value, ensure_ascii=False)
    except RecursionError:
        raise MalformedReply("json_too_deep") from None
    except (TypeError, ValueError):
        raise MalformedReply("invalid_call") from None


def _ids(action: Any, step: int) -> Sequence[str]:
    """Each call's id, or a generated one where it is missing, unprintable or too long."""
    listed = as_message(action).get("tool_calls")
    ids, room = [], MAX_REPLY_CHARS
    for index, entry in enumerate(listed[:_MOST_NOTICES] if isinstance(listed, _LIST) else ()):
        given = entry.get("id") if isinstance(entry, _MAPPING) else None
        usable = isinstance(given, str) and 0 < len(given) <= room and given.isprintable()
        ids.append(str(given) if usable else call_id(step, index))
        room -= len(ids[-1])
    return ids
