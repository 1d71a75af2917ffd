"""A task's reference solution, call by call, for the perturbations that pick a place in it."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from envtune_gym.core.call import Call, Outcome
from envtune_gym.core.task import Task
from envtune_gym.core.world import World


class Place(NamedTuple):
    """One reference call that works. `position` counts from the start of its turn."""

    task: Task
    turn: int
    position: int
    outcome: Outcome

    def world_before(self) -> World:
        """A new copy."""
        world = self.task.start_of(self.turn).copy()
        for call in self.task.turns[self.turn].calls[: self.position]:
            world.run(call)
        return world

    def shown_tools(self) -> list[str]:
        revealed = (doc for turn in self.task.turns[: self.turn + 1] for doc in turn.reveals)
        return [doc.name for doc in (*self.task.tools, *revealed)]

    def known_arguments(self) -> dict[str, Any]:
        """The latest value of each parameter, in the calls up to this one."""
        earlier = [call for turn in self.task.turns[: self.turn] for call in turn.calls]
        calls = (*earlier, *self.task.turns[self.turn].calls[: self.position + 1])
        return {name: value for call in calls for name, value in call.arguments.items()}

    def later_calls(self) -> list[Call]:
        later = (call for turn in self.task.turns[self.turn + 1 :] for call in turn.calls)
        return [*self.task.turns[self.turn].calls[self.position + 1 :], *later]


def places(task: Task) -> Iterator[Place]:
    for turn, expected in enumerate(task.expected):
        for position, outcome in enumerate(expected.outcomes):
            if not outcome.error:
                yield Place(task, turn, position, outcome)
