"""Rows for supervised fine-tuning, from the passing episodes of a model's log.

Each episode is played again under the `messages` protocol. That converts a text protocol's prompt and calls,
and shows that the episode still passes.
"""

from collections.abc import Iterator
from typing import Any

from envtune_gym.agents.driver import TextEnv, Transcript
from envtune_gym.core.episodes.turns import Episode
from envtune_gym.core.reply import Reply
from envtune_gym.core.text import content_of
from envtune_gym.core.view import FAULTS
from envtune_gym.datasets.recording import Recording, record
from envtune_gym.datasets.rows import Row, chat_of, make_row, reply_rows
from envtune_gym.env import episode_of
from envtune_gym.protocols import PROTOCOLS
from envtune_gym.protocols.calls import MalformedReply

_FAILED_CALL = "failed_call"


def had_hints(logged: Transcript) -> bool:
    return any(call.get("hint") for step in logged.steps for call in step["calls"])


def logged_rows(env: TextEnv, logged: Transcript, protocol: str, per_reply: bool) -> Iterator[Row]:
    """No rows if the episode goes otherwise in `env`, or fails there. `protocol` is that of the log."""
    said = [*_readable_replies(logged, protocol)]

    def script(step: int, episode: Episode) -> Reply | None:
        return said[step][0] if step < len(said) else None

    again = record(env, logged.task_id, script)
    transcript = again.transcript
    if not transcript.success or len(transcript.steps) != len(said) or not _saw_the_same(logged, transcript):
        return
    chat = chat_of(transcript)
    for at, (reply, text) in zip(transcript.reply_positions, said, strict=True):
        chat[at] |= {"content": text} if text else {}
        chat[at] |= {"reasoning_content": reply.thought.strip()} if reply.thought.strip() else {}
    mistakes = _failed_steps(again)
    if per_reply:
        yield from reply_rows(transcript, chat, mistakes, _FAILED_CALL)
    else:
        yield make_row(transcript, mistake=_FAILED_CALL if mistakes else "", messages=chat)


def _readable_replies(logged: Transcript, protocol: str) -> Iterator[tuple[Reply, str]]:
    """Each reply, with any text beside its calls. A malformed one changed nothing, and is left out."""
    for at in logged.reply_positions:
        message = logged.messages[at]
        try:
            reply = PROTOCOLS[protocol].read(message if protocol == "messages" else content_of(message))
        except MalformedReply:
            continue
        yield reply, content_of(message) if protocol == "messages" and reply.calls else ""


def _saw_the_same(logged: Transcript, again: Transcript) -> bool:
    """A seed fixes a task only within a release, so the log's task may not be the one that has its id now."""
    heard = "\n".join(content_of(message) for message in logged.messages if message["role"] == "user")
    requests = (message["content"] for message in again.messages if message["role"] == "user")
    return all(request in heard for request in requests) and _results(logged) == _results(again)


def _results(transcript: Transcript) -> list[Any]:
    return [call.get("result") for step in transcript.steps for call in step["calls"]]


def _failed_steps(played: Recording) -> list[int]:
    """The steps with a call that failed through the agent's fault. A reference call may be meant to fail."""
    expected = episode_of(played.forks[0]).task.expected
    blameless = [{"", *FAULTS, *(outcome.error for outcome in turn.outcomes)} for turn in expected]
    return [
        number
        for number, step in enumerate(played.transcript.steps)
        if any(call["error"] not in blameless[step["turn"]] for call in step["calls"])
    ]
