"""The tasks of `EnvTune/BFCL-v0`."""

import ast
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from envtune_gym.core.call import Call
from envtune_gym.core.task import VARIANTS, Rules, Task, Turn
from envtune_gym.core.tool import Tool
from envtune_gym.errors import check_choice
from envtune_gym.suites.base import BenchmarkTasks, no_such_task
from envtune_gym.suites.bfcl.data import load_data, task_id
from envtune_gym.suites.bfcl.flaws import flawed_tasks
from envtune_gym.suites.bfcl.scoring import official, strict
from envtune_gym.suites.bfcl.scoring.complete import complete
from envtune_gym.suites.bfcl.simulators.multi_turn import SIMULATORS, build_world

# The turn that reveals a tool has no text of its own in the data.
_TRY_AGAIN = "You have more tools now. Please try again."
_CANNOT_YET = "I am missing a detail or a tool for that. Can you provide it?"


@dataclass
class BFCLTasks(BenchmarkTasks):
    """One split and variant of the 800 multi-turn tasks. `skip_flawed` leaves out those in `flaws.toml`."""

    split: str = "train"
    variant: str = "base"
    scoring: str = "strict"
    skip_flawed: bool = False

    def __post_init__(self) -> None:
        check_choice("split", self.split, ("train", "validation", "test", "all"))
        check_choice("variant", self.variant, (*VARIANTS, "all"))
        check_choice("scoring", self.scoring, ("strict", "complete", "official"))
        check_choice("skip_flawed", self.skip_flawed, (False, True))
        self.task_ids = _task_ids(self.split, self.variant, self.skip_flawed)

    def load(self, task_id: str) -> Task:
        return _load(task_id, self.scoring)


@lru_cache(maxsize=64)
def _task_ids(split: str, variant: str, skip_flawed: bool) -> tuple[str, ...]:
    scenarios = load_data().splits[split]
    skipped = flawed_tasks() if skip_flawed else set()
    ids = (task_id(v, number) for v in VARIANTS if variant in (v, "all") for number in scenarios)
    return tuple(i for i in ids if i not in skipped)


@lru_cache(maxsize=2400)
def _load(task_id: str, scoring: str) -> Task:
    if scoring == "complete":
        return complete(_load(task_id, "strict"))
    data, officially = load_data(), scoring == "official"
    if task_id not in data.entries:
        raise no_such_task(task_id)
    entry = data.entries[task_id]
    world = build_world(entry, data.filler if "long_context" in task_id else None)
    docs = [doc for name in entry["involved_classes"] for doc in data.tool_docs[SIMULATORS[name].docs]]
    tools = world.tools
    solution = [
        strict.mark_prerequisites([_read_call(c, tools) for c in calls]) for calls in entry["ground_truth"]
    ]
    revealed = entry.get("missed_function", {})
    withheld = {name for names in revealed.values() for name in names}
    requests = ["\n\n".join(message["content"] for message in turn) or _TRY_AGAIN for turn in entry["question"]]
    if officially:
        checks = official.checks(solution)
    else:
        checks = strict.checks(solution, requests, "_miss_" in task_id, withheld)

    turns = []
    for index, (request, calls) in enumerate(zip(requests, solution, strict=True)):
        reveals = tuple(doc for doc in docs if doc.name in revealed.get(str(index), ()))
        turns.append(Turn(request, calls, checks[index], reveals, "Done." if calls else _CANNOT_YET))
    shown = tuple(doc for doc in docs if doc.name not in withheld)
    return Task(task_id, world, shown, tuple(turns), official.RULES if officially else Rules())


def _read_call(text: str, tools: Mapping[str, Tool]) -> Call:
    name, positional, named = _parse_call(text)
    return Call(name, dict(zip(tools[name].parameter_names, positional, strict=False)) | named)


@lru_cache(maxsize=2048)  # a scenario's four variants have the same calls
def _parse_call(text: str) -> tuple[str, list[Any], dict[str, Any]]:
    """Read a reference call such as `tail('a.txt', lines=2)` without evaluating it."""
    node = ast.parse(text.strip(), mode="eval").body
    assert isinstance(node, ast.Call)  # the data is pinned by its hash
    assert isinstance(node.func, ast.Name)
    named = {str(keyword.arg): ast.literal_eval(keyword.value) for keyword in node.keywords}
    return node.func.id, list(map(ast.literal_eval, node.args)), named
