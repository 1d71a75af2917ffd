"""The rows of a dataset, in the forms that TRL's trainers and chat templates take."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any, TypeAlias

from envtune_gym.agents.driver import Transcript
from envtune_gym.core.text import from_json, to_json
from envtune_gym.core.toolbox import announce

ROW_FORMAT = 1
Row: TypeAlias = dict[str, Any]
Chat: TypeAlias = list[dict[str, Any]]


def chat_of(transcript: Transcript) -> Chat:
    """The messages up to the last reply, as a local model reads them in an episode.

    A row has one list of tools, which a template writes at the start. So a tool that comes in mid-episode is
    not in that list, but is announced in the request that it comes with.
    """
    chat: Chat = []
    names: dict[str, str] = {}
    for message in transcript.messages:
        names |= {call["id"]: call["function"]["name"] for call in message.get("tool_calls", ())}
        # Some templates name the tool beside its result.
        name = {"name": names[message["tool_call_id"]]} if message["role"] == "tool" else {}
        chat.append({**message, **name})
    positions, known = transcript.reply_positions, transcript.tools or []
    for step, next_reply in zip(transcript.steps, positions[1:], strict=False):
        if new := [tool for tool in step.get("tools", ()) if tool not in known]:
            request = chat[next_reply - 1]
            request["content"] = announce("\n".join(to_json(t["function"]) for t in new), request["content"])
            known = step["tools"]
    return chat[: positions[-1] + 1]


def make_row(transcript: Transcript, **columns: Any) -> Row:
    return {"format": ROW_FORMAT, "task_id": transcript.task_id, **columns, "tools": transcript.tools}


def reply_rows(transcript: Transcript, chat: Chat, mistakes: Collection[int], kind: str) -> Iterator[Row]:
    """A row for each reply but the `mistakes`, which are numbers of steps. Those after one name its `kind`."""
    for step, at in enumerate(transcript.reply_positions):
        if step not in mistakes:
            mistake = kind if any(earlier < step for earlier in mistakes) else ""
            yield make_row(transcript, mistake=mistake, prompt=chat[:at], completion=[chat[at]])


def with_object_arguments(row: Row) -> Row:
    """Most templates take a call's arguments as an object, where the API has their JSON text."""
    return {
        column: list(map(_with_objects, value)) if isinstance(value, list) else value
        for column, value in row.items()
    }


def _with_objects(message: Mapping[str, Any]) -> Mapping[str, Any]:
    if "tool_calls" not in message:
        return message
    calls = [
        {**call, "function": {**call["function"], "arguments": from_json(call["function"]["arguments"])}}
        for call in message["tool_calls"]
    ]
    return {**message, "tool_calls": calls}


def has_long_number(value: Any) -> bool:
    """Whether it holds a number of over ten decimal places, which the `datasets` library rounds."""
    if isinstance(value, dict | list):
        return any(map(has_long_number, value.values() if isinstance(value, dict) else value))
    return isinstance(value, float) and round(value, 10) != value
