"""Turns a task into a line of a task file."""

import json
from typing import Any

from envtune_gym.core.expected import Expected
from envtune_gym.core.fact import Fact
from envtune_gym.core.task import Task, Turn
from envtune_gym.scoring.state import Leaves
from envtune_gym.task_files.schema import FORMAT, CallEntry, FactEntry, SourceEntry, TurnEntry, state_adapter


def write_task(task: Task, split: str | None) -> str:
    """Every field of the state is written, so that the line does not depend on a release's defaults."""
    revealed = [doc for turn in task.turns for doc in turn.reveals]
    entry = {
        "format": FORMAT,
        "id": task.id,
        "split": split,
        "turns": list(map(_turn, task.turns, task.expected)),
        "tools": [doc.name for doc in (*task.tools, *revealed)],
        "world": {d.name: state_adapter(d.name).dump_python(d, mode="json") for d in task.world.domains},
    }
    return json.dumps(entry) + "\n"


def _turn(turn: Turn, expected: Expected) -> dict[str, Any]:
    leaves: dict[str, dict[str, Any]] = {}
    for check in turn.checks:
        if isinstance(check, Leaves):
            leaves.setdefault(check.domain, {})[check.field] = check.value
    calls = [
        CallEntry(name=o.call.name, arguments=o.call.arguments, incidental=o.call.incidental, error=o.error)
        for o in expected.outcomes
    ]
    entry = TurnEntry(
        request=turn.request,
        calls=calls,
        reveals=[doc.name for doc in turn.reveals],
        leaves=leaves,
        answer=turn.answer,
        facts=list(map(_fact, turn.facts)),
        asks_for=list(turn.asks_for),
    )
    return entry.model_dump(exclude_defaults=True)


def _fact(fact: Fact) -> FactEntry:
    return FactEntry(
        value=list(fact.value) if isinstance(fact.value, tuple) else fact.value,
        about=list(fact.about),
        also=list(fact.also),
        rivals=list(fact.rivals),
        sources=[SourceEntry(name=call.name, arguments=call.arguments) for call in fact.sources],
        exact=fact.exact,
    )
