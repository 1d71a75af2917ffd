"""Rebuilds a logged episode's task, to get its reference solution and any verdicts that the log lacks."""

from typing import Any, NamedTuple

from envtune_gym.agents.driver import Transcript
from envtune_gym.agents.settings import EnvSettings
from envtune_gym.core.episodes.turns import Episode
from envtune_gym.core.task import Turn
from envtune_gym.core.text import content_of, to_json
from envtune_gym.env import episode_of
from envtune_gym.errors import EnvTuneError

_CHANGED = "This version plays the episode differently, so the reference solution is not shown."


class Review(NamedTuple):
    """By turn: the lines of the reference solution, and the verdicts. Either may be empty."""

    references: list[list[str]]
    verdicts: list[list[dict[str, Any]]]


def review(settings: EnvSettings, transcript: Transcript) -> Review:
    """Raises `EnvTuneError` if the task is no longer the one that was logged."""
    if transcript.partial_credit is not None:  # a whole conversation has no one solution
        return Review([], transcript.verdicts)
    env = settings.make("all" if settings.task_file else None)
    env.reset(options={"task_id": transcript.task_id})
    episode = episode_of(env)
    turns = episode.task.turns[: len(transcript.turn_scores)]
    asked = "\n".join(content_of(message) for message in transcript.messages if message["role"] == "user")
    # With --like-leaderboard, a turn that reveals tools has upstream's words.
    requests = (turn.request for turn in turns if not turn.reveals)
    if len(episode.task.turns) != transcript.num_turns or any(request not in asked for request in requests):
        raise EnvTuneError(_CHANGED)
    references = [_reference(turn, episode) for turn in turns]
    # An older log has no verdicts, so it is played again. Not a question, whose live search would cost money.
    if transcript.verdicts or any(turn.must_answer for turn in turns):
        return Review(references, transcript.verdicts)
    for message in (transcript.messages[index] for index in transcript.reply_positions):
        if not episode.over:
            env.step(message["content"] if transcript.tools is None else message)
    if episode.scores != transcript.turn_scores:
        raise EnvTuneError(_CHANGED)
    return Review(references, env.get_wrapper_attr("verdicts"))


def _reference(turn: Turn, episode: Episode) -> list[str]:
    calls = [f"{call.name} {to_json(call.arguments)}" for call in map(episode.as_shown, turn.calls)]
    if turn.must_answer:
        return [*calls, f"the answer {to_json(turn.answer)}"]
    return calls or ["an answer, and no change"]
