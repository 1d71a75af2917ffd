"""Help that makes a task easier in training, so that a weak model's episodes differ in reward."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import inf
from random import Random

from msgspec import structs

from envtune_gym.core.episodes.turns import Episode
from envtune_gym.core.reply import Reply
from envtune_gym.core.task import Task, TaskSource, Turn
from envtune_gym.core.view import View
from envtune_gym.errors import UsageError, check_choice

_MOST_TRIES = 1000


@dataclass(frozen=True)
class Ramp:
    """The env's arguments that choose tasks by length, or give help. None changes what a turn has to achieve.

    Attributes:
        min_turns: Draw only tasks that have at least this many turns.
        max_calls: Draw only tasks whose reference solution has at most this many calls.
        name_prerequisites: A request names the tools that have to be called first.
        head_start: The env makes this many of the first request's reference calls, but leaves work to do.
    """

    min_turns: int = 1
    max_calls: int | None = None
    name_prerequisites: bool = False
    head_start: int = 0

    def __post_init__(self) -> None:
        check_choice("name_prerequisites", self.name_prerequisites, (False, True))
        if self.max_calls is not None:
            _check_count("max_calls", self.max_calls, 1)
        _check_count("min_turns", self.min_turns, 1)
        _check_count("head_start", self.head_start, 0)

    def draw(self, source: TaskSource, number: int) -> str:
        """The id of the task that a seed stands for."""
        others = Random(number)
        for _ in range(_MOST_TRIES):
            if self.admits(source, task_id := source.task_id(number)):
                return task_id
            number = others.getrandbits(48)
        limits = {}
        if self.max_calls:
            limits[f"at most {self.max_calls} calls"] = "Raise max_calls."
        if self.min_turns > 1:
            limits[f"at least {self.min_turns} turns"] = "Lower min_turns, or raise the level."
        raise UsageError(f"No task here has {' and '.join(limits)}. {' '.join(limits.values())}")

    def admits(self, source: TaskSource, task_id: str) -> bool:
        if self.max_calls is None and self.min_turns == 1:
            return True
        turns = source.load(task_id).turns
        return len(turns) >= self.min_turns and sum(len(t.calls) for t in turns) <= (self.max_calls or inf)

    def ease(self, task: Task) -> Task:
        if task.dialogue or task.recall or not any(turn.calls for turn in task.turns):
            raise UsageError(
                f"{task.id} is no series of requests with reference calls, so it can't be given help."
            )
        if not self.name_prerequisites:
            return task
        turns = tuple(_with_prerequisites(turn, task.view) for turn in task.turns)
        return replace(task, turns=turns).with_expected(task.expected)

    def opening_replies(self, episode: Episode) -> Iterator[Reply]:
        """What the env does in the agent's place. Each has to be played before the next is asked for."""
        calls = episode.turn.calls
        for call in calls[: min(self.head_start, max(len(calls) - 1, 0))]:
            if episode.would_pass_after(call):  # or an answer alone would earn the reward
                return
            shown = episode.as_shown(call)
            yield Reply([shown], thought=f"Next I call {shown.name}.")


def _check_count(name: str, value: object, least: int) -> None:
    if type(value) is not int or value < least:
        raise UsageError(f"{name}={value!r} is not valid. Use an int from {least} up.")


def _with_prerequisites(turn: Turn, view: View | None) -> Turn:
    calls = (call for call in turn.calls if call.prerequisite)
    names = dict.fromkeys((view.as_shown(call) if view else call).name for call in calls)
    if not names:
        return turn
    stop = "." if turn.request[-1:].isalnum() else ""  # some requests end without one, as people's do
    return structs.replace(turn, request=f"{turn.request}{stop} First call {' and then '.join(names)}.")


NO_HELP = Ramp()
