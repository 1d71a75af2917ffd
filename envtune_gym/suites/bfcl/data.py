"""Reads BFCL's files out of its wheel. They are data only: nothing in the wheel is run."""

import ast
import json
import zipfile
from collections import defaultdict
from functools import lru_cache
from pathlib import Path
from typing import Any

from envtune_gym.core.task import VARIANTS
from envtune_gym.core.tool_doc import ToolDoc
from envtune_gym.suites.cache import locate
from envtune_gym.suites.wheels import Wheel

WHEEL = Wheel(
    package="bfcl_eval",
    version="2026.3.23",
    sha256="3bb6dfa5f0c68ad403c9ec50b00db2bb3b4cc9b38ab1ff33f48fe30d853d3a0a",
    contents_sha256="a98d589cb9d85c87deb44bde6dc41d9ffaf78b71ec465de72ea0befd8a001d43",
)
_FILLER = "bfcl_eval/eval_checker/multi_turn_eval/func_source_code/long_context.py"
_JSON_TYPES = {"dict": "object", "float": "number"}


def find_wheel() -> Path:
    return locate(WHEEL.as_data_file("bfcl"))


@lru_cache(maxsize=1)
def load_data() -> "BFCLData":
    """The data, read once in a process and shared by its envs."""
    return BFCLData(find_wheel())


class BFCLData:
    """The multi-turn part of the benchmark. Treat everything in it as read-only.

    Attributes:
        entries: Upstream's task records by id, each with its `ground_truth` added.
        filler: The constants with which `long_context` tasks are padded, by upstream's names.
        splits: The scenario numbers of each split.
    """

    def __init__(self, wheel: Path) -> None:
        self.entries: dict[str, dict[str, Any]] = {}
        with zipfile.ZipFile(wheel) as archive:

            def records(name: str) -> list[dict[str, Any]]:
                return [json.loads(line) for line in archive.read(name).splitlines() if line.strip()]

            for variant in VARIANTS:
                file = f"BFCL_v4_multi_turn_{variant}.json"
                self.entries |= {entry["id"]: entry for entry in records(f"bfcl_eval/data/{file}")}
                for answer in records(f"bfcl_eval/data/possible_answer/{file}"):
                    self.entries[answer["id"]] |= answer
            self.tool_docs = {
                Path(name).stem: tuple(map(_tool_doc, records(name)))
                for name in archive.namelist()
                if name.startswith("bfcl_eval/data/multi_turn_func_doc/") and name.endswith(".json")
            }
            self.filler = _literals(archive.read(_FILLER))
        self.splits = self._split_scenarios()

    def _split_scenarios(self) -> dict[str, list[int]]:
        """The four variants of a scenario are near copies, so they stay together.

        Sorted by their domains, scenarios go to train and test in turn, which balances the two.
        """
        by_domains = defaultdict(list)
        for number in range(len(self.entries) // len(VARIANTS)):
            by_domains[tuple(sorted(self.entries[task_id("base", number)]["involved_classes"]))].append(number)
        order = [number for domains in sorted(by_domains) for number in by_domains[domains]]
        splits = {"train": order[::2], "test": order[1::2], "validation": order[1::8], "all": order}
        return {split: sorted(numbers) for split, numbers in splits.items()}


def task_id(variant: str, scenario: int) -> str:
    return f"multi_turn_{variant}_{scenario}"


def _tool_doc(record: dict[str, Any]) -> ToolDoc:
    # Every description opens with the same blurb about its domain, which the compact style drops.
    own = record["description"].rpartition("Tool description: ")[2]
    summary = own.partition(". ")[0].strip().rstrip(".") + "."
    return ToolDoc(record["name"], summary, record["description"], _json_schema(record["parameters"]))


def _json_schema(schema: dict[str, Any]) -> dict[str, Any]:
    """Upstream writes Python's names for two types, and the string "None" where there is no default."""
    schema = {key: value for key, value in schema.items() if (key, value) != ("default", "None")}
    schema["type"] = _JSON_TYPES.get(schema["type"], schema["type"])
    if "properties" in schema:
        schema["properties"] = {name: _json_schema(field) for name, field in schema["properties"].items()}
    if "items" in schema:
        schema["items"] = _json_schema(schema["items"])
    return schema


def _literals(source: bytes) -> dict[str, Any]:
    assignments = (node for node in ast.parse(source).body if isinstance(node, ast.Assign))
    return {ast.unparse(node.targets[0]): ast.literal_eval(node.value) for node in assignments}
