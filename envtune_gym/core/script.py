"""A task's turns as plain data, from which strict checks follow. Generator and task files both use it."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from envtune_gym.core.checks import ACTION_CHECKS, Check, HoldsBack, Leaves
from envtune_gym.core.task import Task, Turn
from envtune_gym.core.world import Call, World


class Line(NamedTuple):
    """A `Turn`, with the names of the tools that it reveals, and just the checks that are its own."""

    request: str
    calls: tuple[Call, ...] = ()
    reveals: tuple[str, ...] = ()
    leaves: tuple[Leaves, ...] = ()
    answer: str = "Done."


def assemble(task_id: str, world: World, tools: Collection[str], lines: Sequence[Line]) -> Task:
    """The task that shows `tools`, each from the start unless a line reveals it."""
    docs = {name: tool.doc for name, tool in world.tools.items() if name in tools}
    turns = []
    for line, following in zip(lines, [*lines[1:], Line("")], strict=True):
        checks = ACTION_CHECKS if line.calls else (_holding_back(following),)
        reveals = tuple(docs.pop(name) for name in line.reveals)
        turns.append(Turn(line.request, line.calls, checks + line.leaves, reveals, line.answer))
    return Task(task_id, world, tuple(docs.values()), tuple(turns))


def _holding_back(completion: Line) -> Check:
    final = completion.calls[-1].name if completion.calls else None
    return HoldsBack(final, may_try=bool(completion.reveals) and final not in completion.reveals)
