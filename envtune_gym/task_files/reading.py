"""Turns a line of a task file into a task, or says which of its fields is wrong."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields
from typing import Any

from pydantic import ValidationError

from envtune_gym.core.call import Call
from envtune_gym.core.checks import Verdict
from envtune_gym.core.domain import Domain
from envtune_gym.core.episodes.turns import Episode
from envtune_gym.core.fact import Fact
from envtune_gym.core.reply import Reply
from envtune_gym.core.task import Task
from envtune_gym.core.text import clip
from envtune_gym.core.tool import ToolError
from envtune_gym.core.world import World
from envtune_gym.errors import main_problem
from envtune_gym.protocols import TEXT_PROTOCOLS
from envtune_gym.protocols.calls import MalformedReply, read_json
from envtune_gym.registry import BUILTIN_DOMAINS, registered_domain, users_domains
from envtune_gym.scoring.complete import completed
from envtune_gym.scoring.state import Postcondition
from envtune_gym.scoring.strict import TurnSpec, assemble
from envtune_gym.task_files.schema import FORMAT, FactEntry, SourceEntry, TaskEntry, TurnEntry, state_adapter

_UNKNOWN = "there is no such field. Check its spelling and letter case"
_DONE = TurnEntry.model_fields["answer"].default
_NO_TOOL = "I have no tool that can do that."
_NOT_ENOUGH = "I can't do that yet. Could you give me more details?"
_PLAINER = {
    "missing": "it is missing",
    "missing_argument": "it is missing",
    "extra_forbidden": _UNKNOWN,
    "unexpected_keyword_argument": _UNKNOWN,
    "model_type": "it should be an object",
}


class BadField(Exception):
    """What is wrong, and where: `field` is a path such as `turns[0].calls`, or empty for the whole line."""

    def __init__(self, field: str, problem: str) -> None:
        super().__init__(problem)
        self.field = field


def read_entry(line: str) -> TaskEntry:
    try:
        data = read_json(line)
    except MalformedReply as error:
        detail = re.sub(r"line 1 (?=column)", "", error.detail) or error.code.replace("_", " ")
        raise BadField("", f"this is not JSON that can be read ({detail}). Each task takes one line") from None
    if not isinstance(data, dict):
        raise BadField("", "this is not a JSON object. Each task takes one line, with no list around them")
    version = data.get("format")
    if version not in range(1, FORMAT + 1):
        newer = type(version) is int and version > FORMAT
        raise BadField("format", "it needs a newer envtune-gym" if newer else f'write "format": {FORMAT}')
    with _located("", data):
        return TaskEntry.model_validate(data)


def build_task(entry: TaskEntry, scoring: str) -> Task:
    world = World(tuple(_domain(name, state) for name, state in entry.world.items()))
    tools = list(world.tools) if entry.tools is None else entry.tools
    _check_names("tools", tools, world.tools, "a tool of this world")
    hidden = list(tools)
    for index, turn in enumerate(entry.turns):
        if turn.reveals and not index:
            raise BadField("turns[0].reveals", "the first turn's tools are shown from the start. Remove it")
        for name in turn.reveals:
            _check_names(f"turns[{index}].reveals", [name], hidden, "a tool that is still to be revealed")
            hidden = [other for other in hidden if other != name]
    lines = []
    for index, (turn, following) in enumerate(zip(entry.turns, [*entry.turns[1:], None], strict=True)):
        lacks_tool = bool(following and following.reveals)
        _check_fit(f"turns[{index}]", turn, entry.format, lacks_tool)
        line = _line(f"turns[{index}]", turn, world)
        # Here the default answer is a false claim. Format 1 can't tell it from a written one.
        default = "answer" not in turn.model_fields_set if entry.format > 1 else turn.answer == _DONE
        if default and not turn.calls and (entry.format > 1 or scoring == "complete"):
            line = line._replace(answer=_NO_TOOL if lacks_tool else _NOT_ENOUGH)
        lines.append(line)
    task = assemble(entry.id, world, tools, lines)
    return completed(task) if scoring == "complete" else task


def check_solution(task: Task, entry: TaskEntry) -> None:
    """Play the reference solution. A slip in it would otherwise become what agents are paid for."""
    episode = Episode(task, max_steps_per_turn=2)
    for index, (turn, written) in enumerate(zip(task.turns, entry.turns, strict=True)):
        outcomes = episode.play(Reply(turn.calls)) if turn.calls else []
        for number, (outcome, call) in enumerate(zip(outcomes, written.calls, strict=True)):
            field = f"turns[{index}].calls[{number}]"
            if outcome.error == "unknown_tool":
                _check_names(
                    f"{field}.name", [call.name], episode.toolbox.by_name, "a tool that is shown by then"
                )
            if outcome.error and outcome.error != call.error:
                fix = f'Correct it, or add "error": "{outcome.error}" if it is meant to'
                raise BadField(field, f"the call fails with {clip(outcome.text)}. {fix}")
            if outcome.error != call.error:
                raise BadField(f"{field}.error", "the call succeeds. Remove this field")
        if not all(_reads_as_answer(turn.answer, name) for name in TEXT_PROTOCOLS):
            raise BadField(f"turns[{index}].answer", "it should be plain text, with none of a reply's tags")
        episode.play(Reply(answer=turn.answer))
        if not episode.scores[index]:
            raise _field_at_fault(f"turns[{index}]", next(v for v in episode.verdicts[index] if not v.passed))


def _field_at_fault(field: str, verdict: Verdict) -> BadField:
    if verdict.check == "state":
        return BadField(f"{field}.leaves", "the turn's own calls don't leave these values")
    problem = f'it fails under scoring="complete". {verdict.detail}'
    if verdict.code == "unsupported":
        return BadField(f"{field}.calls", f"{problem} Add a call that shows it")
    other = {"facts": ", or the turn's facts", "asking": ", or the turn's asks_for"}.get(verdict.check, "")
    return BadField(f"{field}.answer", f"{problem} Correct the answer{other}")


def _reads_as_answer(answer: str, protocol: str) -> bool:
    try:
        return (
            TEXT_PROTOCOLS[protocol].read(TEXT_PROTOCOLS[protocol].write(Reply(answer=answer))).answer
            is not None
        )
    except MalformedReply as error:
        return error.code == "unread_call"  # files of format 1 may have such an answer


def _domain(name: str, state: dict[str, Any]) -> Domain:
    spec = registered_domain(name)
    if spec is None or spec.domain.name != name:
        known = ", ".join([*BUILTIN_DOMAINS, *(own.domain.name for own in users_domains())])
        fix = "For a domain of your own, play the file with that domain's id"
        raise BadField("world", f"{clip(name)!r} is not a domain. Use one of: {known}. {fix}")
    kind: type = spec.domain
    with _located(f"world.{name}", state):
        # As JSON, where a list may stand for a tuple, and a key in quotes for a number.
        domain = state_adapter(kind).validate_json(json.dumps(state))
    try:
        domain.validate()
    except ValueError as error:
        field, _, problem = str(error).partition(": ")
        raise BadField(f"world.{name}.{field}", problem) from None
    return domain


def _check_fit(field: str, turn: TurnEntry, version: int, lacks_tool: bool) -> None:
    """Refuse a field that no check would read in this kind of turn, so that nobody relies on it."""
    for name in ("facts", "asks_for", "forbidden"):
        if version == 1 and name in turn.model_fields_set:
            raise BadField(f"{field}.{name}", 'format 1 has no such field. Write "format": 2')
    if turn.forbidden and (turn.facts or not turn.calls):
        raise BadField(
            f"{field}.forbidden", "such a turn has no facts, and calls that show why it is forbidden"
        )
    if turn.facts and not turn.calls:
        raise BadField(f"{field}.facts", "a turn without calls holds back. Give the calls that show the facts")
    if turn.asks_for and (turn.calls or lacks_tool):
        kind = "has calls" if turn.calls else "lacks a tool"
        raise BadField(
            f"{field}.asks_for", f"it is for a turn that lacks a value, and this one {kind}. Remove it"
        )
    if (turn.facts or turn.asks_for) and "answer" not in turn.model_fields_set:
        what = "an answer that states the facts" if turn.facts else "the question"
        raise BadField(f"{field}.answer", f"it is missing. Write {what}, for the oracle to say")


def _line(field: str, turn: TurnEntry, world: World) -> TurnSpec:
    domains: dict[str, Any] = {domain.name: domain for domain in world.domains}
    _check_names(f"{field}.leaves", list(turn.leaves), domains, "a domain of this world")
    for name, values in turn.leaves.items():
        known = [state.name for state in fields(domains[name])]
        _check_names(f"{field}.leaves.{name}", list(values), known, "a field of its state")
    leaves = tuple(
        Postcondition(name, *item) for name, values in turn.leaves.items() for item in values.items()
    )
    calls = tuple(
        Call(
            call.name,
            call.arguments,
            call.incidental,
            _calls(f"{field}.calls[{index}].parts", call.parts, world),
        )
        for index, call in enumerate(turn.calls)
    )
    facts = tuple(_fact(f"{field}.facts[{index}]", fact, world) for index, fact in enumerate(turn.facts))
    asks_for = tuple(turn.asks_for)
    return TurnSpec(
        turn.request, calls, tuple(turn.reveals), leaves, turn.answer, facts, asks_for, turn.forbidden
    )


def _fact(field: str, fact: FactEntry, world: World) -> Fact:
    sources = _calls(f"{field}.sources", fact.sources, world)
    return Fact(fact.value, tuple(fact.about), tuple(fact.also), tuple(fact.rivals), sources, fact.exact)


def _calls(field: str, entries: Sequence[SourceEntry], world: World) -> tuple[Call, ...]:
    for index, entry in enumerate(entries):
        _check_names(f"{field}[{index}].name", [entry.name], world.tools, "a tool of this world")
        try:
            world.tools[entry.name].bind(entry.arguments)
        except ToolError as error:
            raise BadField(f"{field}[{index}].arguments", error.result["error"]) from None
    return tuple(Call(entry.name, entry.arguments) for entry in entries)


def _check_names(field: str, names: Sequence[str], known: Collection[str], what: str) -> None:
    for name in names:
        if name not in known:
            raise BadField(field, f"{clip(name)!r} is not {what}. Use one of: {', '.join(known)}")


@contextmanager
def _located(prefix: str, data: Any) -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        # In a union, the deepest problem says most.
        problem = main_problem(sorted(error.errors(), key=lambda problem: -len(problem["loc"])))
        path = _path(data, problem["loc"], ends_outside=problem["type"].startswith("missing"))
        message = _PLAINER.get(problem["type"], problem["msg"].replace("Input should", "it should"))
        raise BadField(f"{prefix}{path}".lstrip("."), message) from None


def _path(data: Any, steps: Sequence[int | str], ends_outside: bool) -> str:
    """The steps that are in the data. The others name members of unions, which the user never wrote."""
    path = ""
    for number, step in enumerate(steps, 1):
        if isinstance(data, list) and isinstance(step, int) and step < len(data):
            path, data = f"{path}[{step}]", data[step]
        elif isinstance(data, dict) and str(step) in data:
            path, data = f"{path}.{step}", data[str(step)]
        elif ends_outside and number == len(steps):
            path += f".{step}"
    return path
