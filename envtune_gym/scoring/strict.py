"""`scoring="strict"`, whose checks follow from turns as plain data. Generator and task files both use it."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from envtune_gym.core.call import Call
from envtune_gym.core.checks import Check
from envtune_gym.core.fact import Fact
from envtune_gym.core.task import Task, Turn
from envtune_gym.core.world import World
from envtune_gym.scoring.abstention import Abstains
from envtune_gym.scoring.results import ResultsObtained
from envtune_gym.scoring.state import Postcondition, StateMatches

# For a turn that asks for action.
ACTION_CHECKS: tuple[Check, ...] = (StateMatches(), ResultsObtained())


class TurnSpec(NamedTuple):
    """A `Turn`, with the names of the tools that it reveals, and just the checks that are its own."""

    request: str
    calls: tuple[Call, ...] = ()
    reveals: tuple[str, ...] = ()
    postconditions: tuple[Postcondition, ...] = ()
    answer: str = "Done."
    facts: tuple[Fact, ...] = ()
    asks_for: tuple[str, ...] = ()


def assemble(task_id: str, world: World, tools: Collection[str], lines: Sequence[TurnSpec]) -> Task:
    """The task that shows `tools`, each from the start unless a line reveals it."""
    docs = {name: tool.doc for name, tool in world.tools.items() if name in tools}
    turns = []
    for line, following in zip(lines, [*lines[1:], TurnSpec("")], strict=True):
        checks = ACTION_CHECKS if line.calls else (_holding_back(following),)
        reveals = tuple(docs.pop(name) for name in line.reveals)
        checks += line.postconditions
        turns.append(
            Turn(line.request, line.calls, checks, reveals, line.answer, False, line.facts, line.asks_for)
        )
    return Task(task_id, world, tuple(docs.values()), tuple(turns))


def _holding_back(completion: TurnSpec) -> Check:
    final = completion.calls[-1].name if completion.calls else None
    return Abstains(final, may_try=bool(completion.reveals) and final not in completion.reveals)
