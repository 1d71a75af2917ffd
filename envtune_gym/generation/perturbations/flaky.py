"""`flaky`: calls that fail and then pass, and writes that time out without saying whether they took effect."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from envtune_gym.core.call import Call, Outcome
from envtune_gym.core.domain import same_fields
from envtune_gym.core.task import Task
from envtune_gym.core.text import from_json
from envtune_gym.core.view import Faults, UnclearWrite, View, call_key
from envtune_gym.core.world import World
from envtune_gym.generation.draw import Draw
from envtune_gym.generation.perturbations.reference import Place, places
from envtune_gym.scoring.matcher.context import Result, keys, shown_by
from envtune_gym.scoring.matcher.words import leaves

_RATE = 0.15
_MOST_WRITES = 2
# If every such write took effect, an agent could learn to skip the look.
_TAKES_EFFECT = 0.7


def with_faults(task: Task, view: View, draw: Draw) -> View:
    found = list(places(task))
    writes: dict[int, UnclearWrite] = {}
    for place in draw.sample(found, len(found)):
        if len(writes) < _MOST_WRITES and place.turn not in writes and (look := _verifying_look(place)):
            writes[place.turn] = UnclearWrite(
                place.turn, key_of(place.outcome), draw.chance(_TAKES_EFFECT), look
            )
    unclear = {write.key for write in writes.values()}
    others = [key for place in found if (key := key_of(place.outcome)) not in unclear]
    certain = draw.choice(others) if others else ""
    return replace(view, faults=Faults(task.id, _RATE, certain, tuple(writes.values())))


def key_of(outcome: Outcome) -> str:
    return call_key(outcome.call.name, outcome.bound or {})


def _verifying_look(place: Place) -> Call | None:
    """A call that shows whether this one took effect; None unless making this one twice would do damage."""
    write, expected = place.outcome, place.task.expected[place.turn]
    tool = place.task.world.owner(write.call.name).tools[write.call.name]
    if not expected.last_change or tool.looks_around or any(r.outcome is write for r in expected.required):
        return None
    if sum(map(write.repeats, expected.outcomes)) > 1:
        return None
    before = place.world_before()
    once = before.copy()
    once.run(write.call)
    twice = once.copy()
    if once == before or twice.run(write.call).error or twice == once:
        return None
    for look in _possible_looks(place):
        new, old = _read(once, look), _read(before, look)
        if (
            new is not None
            and old is not None
            and _shows(write, old, new)
            and _replaces_result(place, look, new)
        ):
            return look
    return None


def _possible_looks(place: Place) -> Iterator[Call]:
    """Calls of shown tools, with only such values as the agent has used already."""
    write, known = place.outcome.call, place.known_arguments()
    tools = place.task.world.owner(write.name).tools
    for name in place.shown_tools():
        if (tool := tools.get(name)) is None or tool.irreversible or tool.stores or name == write.name:
            continue
        lacking = [each for each in tool.parameter_names if each not in tool.defaults and each not in known]
        needed = {each: known[each] for each in tool.parameter_names if each not in (*tool.defaults, *lacking)}
        if not lacking:
            yield Call(name, needed)
            if filters := {each: write.arguments[each] for each in tool.defaults if each in write.arguments}:
                yield Call(name, needed | filters)
        elif len(lacking) == 1:  # such as the keyword of a search
            yield from (Call(name, needed | {lacking[0]: value}) for value in write.arguments.values())


def _read(world: World, call: Call) -> Any:
    """The call's result; None if it fails or changes anything."""
    trial = world.copy()
    outcome = trial.run(call)
    is_read = not outcome.error and all(map(same_fields, trial.domains, world.domains))
    return from_json(outcome.text) if is_read else None


def _shows(write: Outcome, old: Any, new: Any) -> bool:
    """The look gains a record with one of the write's own values.

    A balance that has changed would not do, since the agent may never have seen the old one.
    """
    given, had, has = _values(write.call.arguments), _values(old), _values(new)
    return bool(given & (has - had)) and len([*leaves(new)]) > len([*leaves(old)])


def _replaces_result(place: Place, look: Call, seen: Any) -> bool:
    """The look also shows all that the write's lost result was needed for, such as a new record's id."""
    write, task = place.outcome, place.task
    lost = _values(from_json(write.text)) - _values(write.call.arguments)
    later_facts = [fact.value for turn in task.turns[place.turn :] for fact in turn.facts]
    needed = _values([later_facts, [call.arguments for call in place.later_calls()]])
    if not lost & needed <= _values(seen) | set(keys(seen)):
        return False
    # Where a turn asks for no other result, its facts are in the write's.
    facts = () if task.expected[place.turn].required else task.turns[place.turn].facts
    return all(shown_by(fact, [Result(look.arguments, seen)]) for fact in facts)


def _values(value: Any) -> set[Any]:
    return {leaf for leaf in leaves(value) if not isinstance(leaf, bool)}
