"""ACEBench's agent tasks and their answers, each file pinned by its git hash at one revision."""

import json
from functools import lru_cache
from typing import Any

from envtune_gym.core.table import Record
from envtune_gym.core.tool_doc import ToolDoc
from envtune_gym.suites.github import locate_blob
from envtune_gym.suites.tool_docs import tool_doc

REVISION = "56dd66cf6439b0d9655ee1b353e4cd745c6f664e"
BASE_URL = f"https://raw.githubusercontent.com/chenchen0103/ACEBench/{REVISION}/data_all/data_en"
CATEGORIES = ("multi_step", "multi_turn")
_BLOBS = {
    "data_agent_multi_step.json": "ebb09a4657232801de246bef83501effe1c45e49",
    "data_agent_multi_turn.json": "267f30a65ee34b5635986053bf51bf2cb7aa2dbf",
    "possible_answer/data_agent_multi_step.json": "157612102e5f6994412e7ca10ab109682e6d8cbf",
    "possible_answer/data_agent_multi_turn.json": "b037c9dda02308133aeb9a3f366477b7c2c8b0b5",
}
# How many messages and reminders a phone starts with.
_INITIAL = {"inbox": 6, "reminder_list": 3}


class ACEData:
    """The benchmark's files. Treat everything in it as read-only.

    Attributes:
        entries: Upstream's task records by id, each with its `ground_truth` and `mile_stone` added.
        initial: A phone's messages and reminders. No file lists them, but most expected states hold them.
    """

    def __init__(self) -> None:
        self.entries: dict[str, dict[str, Any]] = {}
        for name, blob in _BLOBS.items():
            text = locate_blob(f"acebench/{name}", f"{BASE_URL}/{name}", [blob]).read_text(encoding="utf-8")
            for record in map(json.loads, filter(str.strip, text.split("\n"))):
                self.entries.setdefault(record["id"], {}).update(record)
        functions = {function["name"]: function for e in self.entries.values() for function in e["function"]}
        # It requires a parameter that it does not have, by a slip of one letter.
        required = functions["reserve_flight"]["parameters"]["required"]
        required[required.index("payment_methods")] = "payment_method"
        self.docs: dict[str, ToolDoc] = {name: tool_doc(function) for name, function in functions.items()}
        self.initial = {name: self._commonest(name, count) for name, count in _INITIAL.items()}

    def _commonest(self, name: str, count: int) -> dict[str, Record]:
        states = (state for e in self.entries.values() for part in e["ground_truth"] for state in part.values())
        tables = [state[name] for state in states if name in state]
        versions = {key: [t[key] for t in tables if key in t] for key in map(str, range(1, count + 1))}
        return {key: max(found, key=found.count) for key, found in versions.items()}


load_data = lru_cache(maxsize=1)(ACEData)
