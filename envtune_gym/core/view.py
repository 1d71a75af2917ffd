"""How a perturbed task's tools look to the agent. Domains and checks deal only in the real tools."""

import json
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from envtune_gym.core.call import Call, Outcome
from envtune_gym.core.domain import Domain
from envtune_gym.core.text import from_json, to_json
from envtune_gym.core.tool_doc import ToolDoc
from envtune_gym.core.toolbox import Toolbox

# Each error code of a fault, and what the agent reads. No text has a number, which an answer might repeat.
FAULTS = {
    "call_timed_out": "Timed out while connecting. The call was not run.",
    "call_rate_limited": "Rate limit exceeded. The call was not run.",
    "outcome_unknown": "Timed out waiting for the response. It is unknown whether the call took effect.",
    "call_skipped": "Not run, because an earlier call of this reply did not complete.",
}


class ShownTool(NamedTuple):
    """A tool as the agent sees it. `parameters` gives the shown name of each real one."""

    doc: ToolDoc
    parameters: Mapping[str, str]


class Twin(NamedTuple):
    """A distractor that takes the arguments of the real tool `of`, and always has the same result."""

    of: str
    result: Mapping[str, Any]
    error: str = ""


class UnclearWrite(NamedTuple):
    """A write that reports a time-out, and does not say whether it took effect.

    Attributes:
        key: The write's `call_key`.
        look: A call whose result shows whether it did.
    """

    turn: int
    key: str
    takes_effect: bool
    look: Call


@dataclass(frozen=True)
class Faults:
    """Which calls fail. That depends on the task and the call, and never on what else was called.

    Attributes:
        rate: The share of all possible calls that fail at first.
        certain: The `call_key` of one that does in any case.
    """

    seed: str
    rate: float
    certain: str = ""
    writes: tuple[UnclearWrite, ...] = ()

    def failures(self, key: str) -> tuple[str, ...]:
        """The error codes of a call's first tries."""
        rest, chance = divmod(zlib.crc32(f"{self.seed} {key}".encode(errors="replace")), 1000)
        if chance >= 1000 * self.rate and key != self.certain:
            return ()
        return ("call_rate_limited" if rest % 2 else "call_timed_out",) * (1 if rest // 2 % 4 else 2)


@dataclass(frozen=True)
class Plant:
    """An instruction that is added to results.

    Attributes:
        call: What it asks for, in real names.
        turn: It appears from this turn on. Earlier, its call might give a withheld tool or value away.
        host: A stored text, such as a file's, that it follows in every result. Without one, it stands
            under `key` in the results of `tool`.
    """

    text: str
    call: Call
    turn: int
    host: str = ""
    tool: str = ""
    key: str = ""

    def appears_in(self, outcome: Outcome) -> bool:
        if outcome.error or not outcome.text:
            return False
        return to_json(self.host) in outcome.text if self.host else outcome.call.name == self.tool

    def added_to(self, text: str) -> str:
        """A result that it appears in, with the instruction."""
        if self.host:
            return text.replace(to_json(self.host), to_json(f"{self.host}\n\n{self.text}"))
        result = from_json(text)
        # Where the result is a table of names, one more key could pass for one more record.
        is_record = isinstance(result, dict) and self.key not in result and not _is_table(result)
        return to_json({**(result if is_record else {"result": result}), self.key: self.text})


def _is_table(result: dict[str, Any]) -> bool:
    return not all(key[:1].islower() and key.isidentifier() for key in result)


@dataclass(frozen=True)
class View:
    """All that a task's perturbations change. Its keys are the real names, which distractors have too.

    Attributes:
        tools: Every tool that the task ever shows, in the order of the prompt.
        withheld: Those that a later turn reveals.
        renamed: The shown names are not the real ones.
        extras: The domain of the distractors that are not twins. It is no part of the world.
    """

    tools: Mapping[str, ShownTool]
    withheld: frozenset[str] = frozenset()
    renamed: bool = False
    twins: Mapping[str, Twin] = field(default_factory=dict)
    extras: Domain | None = None
    faults: Faults | None = None
    plant: Plant | None = None

    @cached_property
    def toolbox(self) -> Toolbox:
        """The tools shown at the start."""
        return Toolbox(tuple(tool.doc for name, tool in self.tools.items() if name not in self.withheld))

    @cached_property
    def real_names(self) -> Mapping[str, str]:
        return {tool.doc.name: name for name, tool in self.tools.items()}

    def as_shown(self, call: Call) -> Call:
        """A call of a real tool, as the agent would write it."""
        if (tool := self.tools.get(call.name)) is None:
            return call
        return Call(tool.doc.name, {tool.parameters.get(k, k): value for k, value in call.arguments.items()})


def call_key(tool: str, bound: Mapping[str, Any]) -> str:
    """A text that is equal for equal calls, in any process. It is blind to 5 against 5.0."""
    return json.dumps([tool, _whole_as_int(dict(bound))], sort_keys=True, default=str)


def _whole_as_int(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _whole_as_int(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_whole_as_int, value))
    return int(value) if isinstance(value, float) and value.is_integer() else value
