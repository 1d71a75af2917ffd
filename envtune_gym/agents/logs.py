"""Opens episode logs: the JSON Lines that `envtune eval --output` and training runs write."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import fields
from itertools import starmap
from pathlib import Path
from typing import Any, Literal, NotRequired

from filelock import FileLock, Timeout
from pydantic import BaseModel
from typing_extensions import TypedDict

from envtune_gym.agents.driver import LOG_FORMAT, Transcript
from envtune_gym.agents.settings import EnvSettings
from envtune_gym.errors import UsageError, validating
from envtune_gym.files import atomic, read_jsonl, read_text

_SOURCE = "Episode logs come from `envtune eval --output`, and from a run's transcripts folder."


class _Message(TypedDict):
    role: Literal["system", "user", "assistant", "tool"]
    content: str | list[Any]
    tool_calls: NotRequired[Any]


class LoggedResult(BaseModel):
    """A call, or the error of a reply, which has no name and no domain."""

    error: str
    facts: dict[str, Any]
    name: str = ""
    domain: str = ""


class LoggedStep(BaseModel):
    turn: int
    calls: list[LoggedResult]
    reply_errors: list[LoggedResult]
    tools: list[dict[str, Any]] = []


class LoggedEpisode(BaseModel):
    """The parts of a line that its readers use."""

    env: EnvSettings
    task_id: str
    messages: list[_Message]
    steps: list[LoggedStep]
    turn_scores: list[float]
    user_error: str = ""
    tools: list[dict[str, Any]] = []


def read_logs(paths: Sequence[Path]) -> Iterator[LoggedEpisode]:
    """The episodes of these files, and of the transcripts in these run folders."""
    for path in paths:
        files = sorted(path.glob("transcripts/*.jsonl")) if path.is_dir() else [path]
        if not files:
            raise UsageError(f"{path} is a folder without transcripts. {_SOURCE}")
        for file in files:
            yield from starmap(_checked, read_jsonl(file, LOG_FORMAT, _SOURCE))


@contextmanager
def write_lock(path: Path) -> Iterator[None]:
    """Keep any other evaluation out of a log. The system releases the lock if the process is killed."""
    lock = FileLock(path.resolve().with_name(f".{path.resolve().name}.lock"), timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise UsageError(
            f"Another evaluation is writing {path}. Let it end, or use another --output."
        ) from None
    try:
        yield
    finally:
        with suppress(OSError):  # Windows refuses while it is open, and filelock then removes it there
            Path(lock.lock_file).unlink()
        lock.release()


def first_line(path: Path) -> dict[str, Any]:
    """A log's first record, which says how its episodes were played; empty if it has none."""
    return next((record for _, record in read_jsonl(path, LOG_FORMAT, _SOURCE)), {}) if path.exists() else {}


def reopen_log(path: Path, context: Mapping[str, Any]) -> list[Transcript]:
    """The episodes of a log that is to be added to, all of which must have been played in this `context`."""
    transcripts = []
    for where, record in read_jsonl(path, LOG_FORMAT, _SOURCE):
        if record.get("api_tools") and isinstance(record.get("env"), dict):  # format 1 calls that `native`
            record["env"]["protocol"] = "messages"
        # A setting that is newer than the log had its empty default.
        if key := next((key for key in context if (record.get(key) or None) != (context[key] or None)), None):
            raise UsageError(
                f"{where} has {key}={record.get(key)!r}. Resume with the same arguments as before."
            )
        transcripts.append(_transcript(where, record))
    data = path.read_bytes()
    if data and not data.endswith(b"\n"):  # end a last line that is whole, and drop one that is not
        whole = len(transcripts) == sum(1 for line in data.splitlines() if line.strip())
        with atomic(path) as scratch:
            scratch.write_bytes(data + b"\n" if whole else data[: data.rfind(b"\n") + 1])
    return transcripts


def replace_episodes(path: Path, records: Mapping[int, Mapping[str, Any]]) -> None:
    """Overwrite some episodes of a reopened log. `records` is keyed by the episode's number, from 0."""
    lines = [line for line in read_text(path).split("\n") if line.strip()]
    for number, record in records.items():
        lines[number] = json.dumps(record)
    with atomic(path) as scratch:
        scratch.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def read_transcripts(path: Path) -> Iterator[tuple[EnvSettings, Transcript]]:
    """A log's episodes as transcripts, each with the settings of its env."""
    return ((env, transcript) for env, transcript, _ in read_with_context(path))


def read_with_context(path: Path) -> Iterator[tuple[EnvSettings, Transcript, dict[str, Any]]]:
    """The same, each with the rest of its line, such as the model and its sampling."""
    known = {"format", "env", *(own.name for own in fields(Transcript))}
    for where, record in read_jsonl(path, LOG_FORMAT, _SOURCE):
        context = {key: value for key, value in record.items() if key not in known}
        yield _checked(where, record).env, _transcript(where, record), context


def _transcript(where: str, record: dict[str, Any]) -> Transcript:
    try:
        return Transcript.from_json(record)
    except KeyError as error:
        raise UsageError(f"{where}: {error} is missing. {_SOURCE}") from None


def _checked(where: str, record: dict[str, Any]) -> LoggedEpisode:
    with validating(f"{where}, ", _SOURCE):
        episode = LoggedEpisode.model_validate(record)
    unmatched = sum(message["role"] == "assistant" for message in episode.messages) - len(episode.steps)
    if not 0 <= unmatched <= (episode.env.head_start or 0):
        raise UsageError(f"{where}: there is not one assistant message for each step. {_SOURCE}")
    return episode
