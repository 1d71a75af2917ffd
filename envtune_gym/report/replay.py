"""Plays a logged episode again, to find how each failed turn's state differed from the expected one."""

from collections.abc import Iterator
from dataclasses import fields
from typing import Any, NamedTuple

from pydantic_core import to_jsonable_python

from envtune_gym.agents.driver import Transcript
from envtune_gym.agents.settings import EnvSettings
from envtune_gym.core.text import to_json
from envtune_gym.core.world import World
from envtune_gym.env import episode_of
from envtune_gym.errors import EnvTuneError

_ABSENT = object()


class Shortfall(NamedTuple):
    """A failed turn's reference calls, and each place in the state with its expected and its actual value."""

    reference: list[str]
    differences: list[tuple[str, str, str]]


def shortfalls(settings: EnvSettings, transcript: Transcript) -> dict[int, Shortfall]:
    """By turn. Raises `EnvTuneError` if the episode can't be played as it was logged."""
    if transcript.partial_credit is not None:
        raise EnvTuneError("A support case has no single expected state.")
    env = settings.make("all" if settings.task_file else None)
    env.reset(options={"task_id": transcript.task_id})
    episode, found = episode_of(env), {}
    for message in transcript.messages:
        if message["role"] == "assistant" and not episode.over:
            turn = episode.index
            env.step(message["content"])
            if episode.scores[turn:] == [0.0]:
                calls = [f"{call.name} {to_json(call.arguments)}" for call in episode.task.turns[turn].calls]
                expected = episode.task.expected[turn].world
                same = episode.world == expected
                found[turn] = Shortfall(
                    calls, [] if same else [*_differ("", _state(expected), _state(episode.world))]
                )
    if (
        episode.scores != transcript.turn_scores
        or episode.task.turns[0].request != transcript.messages[1]["content"]
    ):
        raise EnvTuneError("This version plays the episode differently, so the states are not shown.")
    return found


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
