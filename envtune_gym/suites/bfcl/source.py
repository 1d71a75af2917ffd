"""The tasks of `EnvTune/BFCL-v0`."""

import ast
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Self

from envtune_gym.core import checks
from envtune_gym.core.task import VARIANTS, Rules, Task, Turn
from envtune_gym.core.tool import Tool
from envtune_gym.core.world import Call, World
from envtune_gym.errors import UsageError, check_choice
from envtune_gym.suites.bfcl import official
from envtune_gym.suites.bfcl.data import load_data, task_id
from envtune_gym.suites.bfcl.worlds import COUNTERPARTS

# The turn that reveals a tool has no text of its own in the data.
_TRY_AGAIN = "You have more tools now. Please try again."
_CANNOT_YET = "I am missing a detail or a tool for that. Can you provide it?"


@dataclass
class BFCLTasks:
    """One split and variant of the tasks whose domains we simulate."""

    split: str = "train"
    variant: str = "base"
    scoring: str = "strict"
    task_ids: tuple[str, ...] = field(init=False)

    def __post_init__(self) -> None:
        check_choice("split", self.split, ("train", "validation", "test", "all"))
        check_choice("variant", self.variant, (*VARIANTS, "all"))
        check_choice("scoring", self.scoring, ("strict", "official"))
        self.task_ids = _task_ids(self.split, self.variant)

    def task_id(self, number: int) -> str:
        return self.task_ids[number % len(self.task_ids)]

    def load(self, task_id: str) -> Task:
        return _load(task_id, self.scoring == "official")

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self


@lru_cache(maxsize=32)
def _task_ids(split: str, variant: str) -> tuple[str, ...]:
    data = load_data()
    ids = (task_id(v, number) for v in VARIANTS if variant in (v, "all") for number in data.splits[split])
    return tuple(i for i in ids if COUNTERPARTS.keys() >= set(data.entries[i]["involved_classes"]))


@lru_cache(maxsize=1600)
def _load(task_id: str, officially: bool) -> Task:
    data = load_data()
    if task_id not in _task_ids("all", "all"):
        why = "needs a domain other than the file system" if task_id in data.entries else "does not exist"
        raise UsageError(f"The task {task_id!r} {why}. Use an id from env.unwrapped.task_ids.")
    entry = data.entries[task_id]
    ours = {name: COUNTERPARTS[name] for name in entry["involved_classes"]}
    filler = data.filler if "long_context" in task_id else None
    world = World(tuple(ours[name].build(entry["initial_config"].get(name, {}), filler) for name in ours))
    docs = [doc for counterpart in ours.values() for doc in data.tool_docs[counterpart.docs]]
    incidental = {name for counterpart in ours.values() for name in counterpart.incidental}
    tools = world.tools
    solution = [tuple(_read_call(c, tools, incidental) for c in calls) for calls in entry["ground_truth"]]
    revealed = entry.get("missed_function", {})

    turns = []
    for index, (messages, calls) in enumerate(zip(entry["question"], solution, strict=True)):
        if officially:
            turn_checks = official.ACTION_CHECKS if calls else ()
        elif calls:
            turn_checks = checks.ACTION_CHECKS
        else:
            turn_checks = (checks.HoldsBack(solution[index + 1][-1].name),)
        request = "\n\n".join(message["content"] for message in messages) or _TRY_AGAIN
        reveals = tuple(doc for doc in docs if doc.name in revealed.get(str(index), ()))
        turns.append(Turn(request, calls, turn_checks, reveals, "Done." if calls else _CANNOT_YET))
    withheld = {name for names in revealed.values() for name in names}
    shown = tuple(doc for doc in docs if doc.name not in withheld)
    return Task(task_id, world, shown, tuple(turns), official.RULES if officially else Rules())


def _read_call(text: str, tools: Mapping[str, Tool], incidental: Collection[str]) -> Call:
    """Read a reference call such as `tail('a.txt', lines=2)` without evaluating it."""
    node = ast.parse(text.strip(), mode="eval").body
    assert isinstance(node, ast.Call)  # the data is pinned by its hash
    name = ast.unparse(node.func)
    values = dict(zip(tools[name].parameter_names, node.args, strict=False))
    values |= {str(keyword.arg): keyword.value for keyword in node.keywords}
    return Call(name, {key: ast.literal_eval(value) for key, value in values.items()}, name in incidental)
