"""Plays a logged episode again, to find how each failed turn's state differed from the expected one."""

from collections.abc import Iterator
from dataclasses import fields
from typing import Any, NamedTuple

from pydantic_core import to_jsonable_python

from envtune_gym.agents.driver import Transcript
from envtune_gym.agents.settings import EnvSettings
from envtune_gym.core.task import Turn
from envtune_gym.core.text import to_json
from envtune_gym.core.world import World
from envtune_gym.env import episode_of
from envtune_gym.errors import EnvTuneError

_ABSENT = object()


class Shortfall(NamedTuple):
    """What a failed turn should have been.

    Attributes:
        differences: Each place in the state, with its expected and its actual value; None if none is scored.
    """

    reference: list[str]
    differences: list[tuple[str, str, str]] | None


def shortfalls(settings: EnvSettings, transcript: Transcript) -> dict[int, Shortfall]:
    """By turn. Raises `EnvTuneError` if the episode can't be played as it was logged."""
    if transcript.partial_credit is not None:
        raise EnvTuneError("A task that is one whole conversation is not played again, so no states are shown.")
    env = settings.make("all" if settings.task_file else None)
    env.reset(options={"task_id": transcript.task_id})
    episode, found = episode_of(env), {}
    if any(turn.must_answer for turn in episode.task.turns):
        # There is no state to compare, and a second play of a live search would spend the user's key.
        return {index: Shortfall(_reference(turn), None) for index, turn in enumerate(episode.task.turns)}
    for message in (transcript.messages[index] for index in transcript.reply_positions):
        if not episode.over:
            turn = episode.index
            env.step(message["content"] if transcript.tools is None else message)
            if episode.scores[turn:] == [0.0]:
                expected = episode.task.expected[turn].world
                same = episode.world == expected
                differences = [] if same else [*_differ("", _state(expected), _state(episode.world))]
                found[turn] = Shortfall(_reference(episode.task.turns[turn]), differences)
    if (
        episode.scores != transcript.turn_scores
        or episode.task.turns[0].request != transcript.messages[1]["content"]
    ):
        raise EnvTuneError("This version plays the episode differently, so the states are not shown.")
    return found


def _reference(turn: Turn) -> list[str]:
    calls = [f"{call.name} {to_json(call.arguments)}" for call in turn.calls]
    return [*calls, f"the answer {to_json(turn.answer)}"] if turn.must_answer else calls


def _state(world: World) -> dict[str, Any]:
    def shown(domain: Any) -> list[str]:
        return [f.name for f in fields(domain) if f.name != "dice" and (f.compare or not world.exact)]

    return {d.name: {name: to_jsonable_python(getattr(d, name)) for name in shown(d)} for d in world.domains}


def _differ(path: str, expected: Any, actual: Any) -> Iterator[tuple[str, str, str]]:
    if isinstance(expected, list) and isinstance(actual, list):
        expected, actual = dict(enumerate(expected)), dict(enumerate(actual))
    if isinstance(expected, dict) and isinstance(actual, dict):
        for key in expected | actual:
            yield from _differ(f"{path}/{key}", expected.get(key, _ABSENT), actual.get(key, _ABSENT))
    elif expected != actual:
        yield path.lstrip("/"), _written(expected), _written(actual)


def _written(value: Any) -> str:
    return "(absent)" if value is _ABSENT else to_json(value)
