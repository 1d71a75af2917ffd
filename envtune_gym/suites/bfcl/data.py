"""Reads BFCL's files out of its wheel. They are data only: nothing in the wheel is run."""

import ast
import json
import zipfile
from collections import defaultdict
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from envtune_gym.core.task import VARIANTS
from envtune_gym.core.tool_doc import ToolDoc
from envtune_gym.suites.cache import locate
from envtune_gym.suites.tool_docs import tool_doc
from envtune_gym.suites.wheels import Wheel

WHEEL = Wheel(
    package="bfcl_eval",
    version="2026.3.23",
    sha256="3bb6dfa5f0c68ad403c9ec50b00db2bb3b4cc9b38ab1ff33f48fe30d853d3a0a",
    contents_sha256="a98d589cb9d85c87deb44bde6dc41d9ffaf78b71ec465de72ea0befd8a001d43",
)
_FILLER = "bfcl_eval/eval_checker/multi_turn_eval/func_source_code/long_context.py"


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
            records = partial(_records, archive)
            for variant in VARIANTS:
                file = f"BFCL_v4_multi_turn_{variant}.json"
                self.entries |= {entry["id"]: entry for entry in records(f"bfcl_eval/data/{file}")}
                for answer in records(f"bfcl_eval/data/possible_answer/{file}"):
                    self.entries[answer["id"]] |= answer
            self.tool_docs = {
                Path(name).stem: tuple(map(tool_doc, records(name)))
                for name in archive.namelist()
                if name.startswith("bfcl_eval/data/multi_turn_func_doc/") and name.endswith(".json")
            }
            self.filler = _literals(archive.read(_FILLER))
        self.splits = self._split_scenarios()

    def _split_scenarios(self) -> dict[str, list[int]]:
        """The four variants of a scenario are near copies, so they stay together.

        Sorted by their domains, scenarios go to train and test in turn, which balances the two.
        Validation is a quarter of train, so that choosing a checkpoint touches no task that is reported.
        """
        by_domains = defaultdict(list)
        for number in range(len(self.entries) // len(VARIANTS)):
            by_domains[tuple(sorted(self.entries[task_id("base", number)]["involved_classes"]))].append(number)
        order = [number for domains in sorted(by_domains) for number in by_domains[domains]]
        splits = {"train": order[::2], "test": order[1::2], "validation": order[::8], "all": order}
        return {split: sorted(numbers) for split, numbers in splits.items()}


@lru_cache(maxsize=16)
def read_records(name: str) -> list[dict[str, Any]]:
    """One file of the wheel's data folder. Treat it as read-only."""
    with zipfile.ZipFile(find_wheel()) as archive:
        return _records(archive, f"bfcl_eval/data/{name}.json")


@lru_cache(maxsize=2)
def read_questions(track: str) -> dict[str, dict[str, Any]]:
    """The questions of `memory` or `web_search` by id, each with its `ground_truth` added."""
    answers = {answer["id"]: answer for answer in read_records(f"possible_answer/BFCL_v4_{track}")}
    return {entry["id"]: entry | answers[entry["id"]] for entry in read_records(f"BFCL_v4_{track}")}


@lru_cache(maxsize=4)
def read_docs(name: str) -> tuple[ToolDoc, ...]:
    return tuple(map(tool_doc, read_records(f"multi_turn_func_doc/{name}")))


def _records(archive: zipfile.ZipFile, name: str) -> list[dict[str, Any]]:
    return [json.loads(line) for line in archive.read(name).splitlines() if line.strip()]


def task_id(variant: str, scenario: int) -> str:
    return f"multi_turn_{variant}_{scenario}"


def _literals(source: bytes) -> dict[str, Any]:
    assignments = (node for node in ast.parse(source).body if isinstance(node, ast.Assign))
    return {ast.unparse(node.targets[0]): ast.literal_eval(node.value) for node in assignments}
