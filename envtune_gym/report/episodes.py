"""Transcripts with their verdicts, as parts of a page."""

from collections import deque
from itertools import zip_longest
from pathlib import Path

from envtune_gym.agents.causes import explain, failed_checks
from envtune_gym.agents.driver import Transcript
from envtune_gym.agents.logs import read_transcripts
from envtune_gym.agents.settings import EnvSettings
from envtune_gym.core.text import Message, clip, message_text
from envtune_gym.errors import EnvTuneError
from envtune_gym.report.markup import Html, tag
from envtune_gym.report.replay import Review, review

_MESSAGE_CHARS = 4000


def latest_episodes(log: Path, count: int) -> list[Html]:
    """The last that failed and the last that passed, in turn."""
    latest: dict[bool, deque[tuple[EnvSettings, Transcript]]] = {
        won: deque(maxlen=count) for won in (False, True)
    }
    for env, transcript in read_transcripts(log):
        if not transcript.excluded:
            latest[transcript.success].appendleft((env, transcript))
    chosen = [played for pair in zip_longest(*latest.values()) for played in pair if played]
    return [episode(*played) for played in chosen[:count]]


def episode(env: EnvSettings, transcript: Transcript) -> Html:
    title = f"{transcript.task_id}: {outcome(transcript)}"
    summary = tag("summary", title, class_="passed" if transcript.success else "failed")
    return tag(
        "details", summary, *(part for turn in turns(env, transcript) for part in turn), class_="episode"
    )


def outcome(transcript: Transcript) -> str:
    return f"{sum(transcript.turn_scores):.0f} of {transcript.num_turns} turns passed{', cut' * transcript.cut}"


def turns(env: EnvSettings, transcript: Transcript) -> list[list[Html]]:
    """The messages of each turn, and its verdict."""
    parts: list[list[Html]] = [[]]
    found = Review([], transcript.verdicts)
    try:
        found = found if all(transcript.turn_scores) else review(env, transcript)
    except EnvTuneError as error:
        parts[-1].append(tag("p", str(error), class_="note"))
    messages, steps = transcript.messages, transcript.steps
    # A turn's verdict goes after the results of its last reply.
    ends = {
        step["turn"]: at + len(step["calls"] or step["reply_errors"])
        for step, at in zip(steps, transcript.reply_positions, strict=True)
    }
    closes = {at: turn for turn, at in ends.items() if turn < len(transcript.turn_scores)}
    for index, message in enumerate(messages):
        parts[-1].append(_message(message))
        if index in closes:
            parts[-1].append(_verdict(transcript, closes[index], found))
            parts.append([])
    return [turn for turn in parts if turn]


def _message(message: Message) -> Html:
    role, text = message["role"], message_text(message)
    if role == "system":
        return tag("details", tag("summary", "system"), tag("pre", clip(text, _MESSAGE_CHARS)), class_="note")
    text, _, hint = (text, "", "") if role == "assistant" else text.partition("\nHint: ")
    hinted = [tag("mark", f"\nHint: {hint}")] if hint else []
    return tag("div", tag("b", role), tag("pre", clip(text, _MESSAGE_CHARS), *hinted), class_=f"message {role}")


def _verdict(transcript: Transcript, turn: int, found: Review) -> Html:
    if transcript.turn_scores[turn]:
        return tag("p", f"Turn {turn + 1} passed", class_="passed")
    parts = [tag("p", f"Turn {turn + 1} failed: {explain(transcript.turn_failures[turn])}", class_="failed")]
    rows = failed_checks(found.verdicts[turn]) if turn < len(found.verdicts) else []
    if found.references:
        rows.append(("reference", "\n".join(found.references[turn])))
    for label, text in rows:
        parts.append(tag("div", tag("b", label), tag("pre", clip(text, _MESSAGE_CHARS)), class_="message"))
    return tag("div", *parts, class_="verdict")
