"""`scoring="strict"`: a turn is judged on world state and tool results, and the answer's text is not read.

A request that can be done: `StateMatches` and `ResultsObtained`. One that lacks a value or a tool: `Abstains`.
"""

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
    """A turn as plain data, from the generator or a task file. `reveals` holds tool names."""

    request: str
    calls: tuple[Call, ...] = ()
    reveals: tuple[str, ...] = ()
    postconditions: tuple[Postcondition, ...] = ()
    answer: str = "Done."
    facts: tuple[Fact, ...] = ()
    asks_for: tuple[str, ...] = ()
    forbidden: bool = False


def assemble(task_id: str, world: World, tools: Collection[str], specs: Sequence[TurnSpec]) -> Task:
    """Build a task with strict checks. Each of `tools` is shown from the start, unless a turn reveals it."""
    docs = {name: tool.doc for name, tool in world.tools.items() if name in tools}
    turns = []
    for spec, following in zip(specs, [*specs[1:], TurnSpec("")], strict=True):
        checks = ACTION_CHECKS if spec.calls else (_abstains(following),)
        reveals = tuple(docs.pop(name) for name in spec.reveals)
        checks += spec.postconditions
        said = (spec.answer, False, spec.facts, spec.asks_for, spec.forbidden)
        turns.append(Turn(spec.request, spec.calls, checks, reveals, *said))
    return Task(task_id, world, tuple(docs.values()), tuple(turns))


def _abstains(following: TurnSpec) -> Check:
    final = following.calls[-1].name if following.calls else None
    return Abstains(final, may_try=bool(following.reveals) and final not in following.reveals)
