"""Turns a task into a line of a task file."""

import json
from typing import Any

from pydantic import ValidationError

from envtune_gym.core.call import Call
from envtune_gym.core.domain import Domain, same_fields
from envtune_gym.core.expected import Expected
from envtune_gym.core.fact import Fact
from envtune_gym.core.task import Task, Turn
from envtune_gym.errors import UsageError
from envtune_gym.scoring.state import Postcondition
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
        "world": {d.name: _state(d) for d in task.world.domains},
    }
    return json.dumps(entry) + "\n"


def _state(domain: Domain) -> Any:
    """A state that would come back changed is refused: its task would pay for something else."""
    kind: type = type(domain)
    adapter = state_adapter(kind)
    state = adapter.dump_python(domain, mode="json", by_alias=True, warnings=False)
    try:
        if same_fields(adapter.validate_json(json.dumps(state)), domain):
            return state
    except ValidationError:
        pass
    raise UsageError(
        f"The state of {domain.name!r} would not read back from a task file as it is. "
        "Give each field its exact type, such as dict[int, Event] in place of dict."
    )


def _turn(turn: Turn, expected: Expected) -> dict[str, Any]:
    leaves: dict[str, dict[str, Any]] = {}
    for check in turn.checks:
        if isinstance(check, Postcondition):
            leaves.setdefault(check.domain, {})[check.field] = check.value
    calls = [
        CallEntry(
            name=outcome.call.name,
            arguments=outcome.call.arguments,
            incidental=outcome.call.prerequisite,
            error=outcome.error,
            parts=_sources(outcome.call.parts),
        )
        for outcome in expected.outcomes
    ]
    entry = TurnEntry(
        request=turn.request,
        calls=calls,
        reveals=[doc.name for doc in turn.reveals],
        leaves=leaves,
        answer=turn.answer,
        facts=list(map(_fact, turn.facts)),
        asks_for=list(turn.asks_for),
        forbidden=turn.forbidden,
    )
    return entry.model_dump(exclude_defaults=True)


def _sources(calls: tuple[Call, ...]) -> list[SourceEntry]:
    return [SourceEntry(name=call.name, arguments=call.arguments) for call in calls]


def _fact(fact: Fact) -> FactEntry:
    return FactEntry(
        value=list(fact.value) if isinstance(fact.value, tuple) else fact.value,
        about=list(fact.about),
        also=list(fact.also),
        rivals=list(fact.rivals),
        sources=_sources(fact.sources),
        exact=fact.exact,
    )
