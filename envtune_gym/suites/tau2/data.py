"""τ²-bench's data files, each pinned by its git hash at one revision."""

import json
import logging
from functools import lru_cache
from pathlib import Path
from typing import Any

from envtune_gym.core.table import Record
from envtune_gym.suites.github import git_hash, locate_blob

_log = logging.getLogger(__name__)

REVISION = "a2c024725189473d2d7cea3a5cfdbcc67478e41f"
BASE_URL = f"https://raw.githubusercontent.com/sierra-research/tau2-bench/{REVISION}/data/tau2"
BLOBS = {
    "domains/airline/db.json": "c6a1e817aa9102c5822e83affb3595acbc312701",
    "domains/airline/policy.md": "8098be7db3f47de943fad39d1e057ede6cc6cd04",
    "domains/airline/split_tasks.json": "c83cce155671e66a6bf07450fd2845fe0eb1f229",
    "domains/airline/tasks.json": "ea4ff5e3f5e3d97ca391846a6e8dd9eb3437dc80",
    "domains/retail/db.json": "4d67b03b2d39ade5a7ab6facb2edd7ab3e013d48",
    "domains/retail/policy.md": "d127e6b074654926f337d0d98b0e669ebe90d19e",
    "domains/retail/split_tasks.json": "8b20704a17aa1940b1e58668f89dcef2ddaeeea3",
    "domains/retail/tasks.json": "e95a9f898b2d1f6568ea8faec78edc3767ce747d",
    "domains/telecom/db.toml": "6c8a639d85896a049a5daf87332107a840a55aac",
    "domains/telecom/main_policy.md": "c55f5bd10c49a3d0b48f6e83a3168e6242fb2be7",
    "domains/telecom/main_policy_solo.md": "2da88ab26054dbd574e48353e54b4296f0e554dd",
    "domains/telecom/split_tasks.json": "a5b01687eaaa5c669f792bff33c0d6ec13be36fd",
    "domains/telecom/tasks.json": "6f41a5e3489e187fa247d729706509d8250a31c1",
    "domains/telecom/tech_support_manual.md": "b64a9f1433bfb62bdaf9e5c1d90c10e833b26c17",
    "user_simulator/simulation_guidelines.md": "b55a28a1d5eaf81e72bdc263307d9f512fe49a99",
    "user_simulator/simulation_guidelines_tools.md": "a7235b1ddf8d0d1e2edc9b1708916f37b0aac045",
}
# Rebuilt from τ-bench's data, with at least one difference. It is taken if supplied, and never downloaded.
_STAND_INS = {"domains/airline/db.json": "3df3fd4c55ee8630d2deff38ec6bc7df02db1eeb"}
# `base` is upstream's name for its train and test tasks together.
SPLITS = ("train", "validation", "test", "base", "all")
# The fields that upstream shows as null where its database leaves them out.
_EXCHANGE = ("exchange_items", "exchange_new_items", "exchange_payment_method_id", "exchange_price_difference")
_OPTIONAL = {
    "orders": ("cancel_reason", *_EXCHANGE, "return_items", "return_payment_method_id"),
    "reservations": ("status",),
}


def read(name: str) -> str:
    """The text of one of the `BLOBS`."""
    return _locate(name).read_text(encoding="utf-8")


def read_tasks(domain: str) -> tuple[dict[str, dict[str, Any]], dict[str, tuple[str, ...]]]:
    """A domain's task records by id, and the ids of each of the `SPLITS`."""
    tasks = {task["id"]: task for task in json.loads(read(f"domains/{domain}/tasks.json"))}
    theirs = json.loads(read(f"domains/{domain}/split_tasks.json"))
    splits = {name: tuple(theirs[name]) for name in ("train", "test", "base")}
    # Upstream has no validation tasks. Ours come from train, as those of test are reported.
    return tasks, splits | {"validation": splits["train"][::8], "all": tuple(tasks)}


def is_verified(name: str) -> bool:
    return name not in _STAND_INS or git_hash(_locate(name)) == BLOBS[name]


def _locate(name: str) -> Path:
    return locate_blob(f"tau2/{name}", f"{BASE_URL}/{name}", {BLOBS[name], _STAND_INS.get(name, "")})


class DomainData:
    """The files of `retail` or `airline`. Treat everything in it as read-only."""

    def __init__(self, domain: str) -> None:
        self.tasks, self.splits = read_tasks(domain)
        self.tables: dict[str, dict[str, Record]] = json.loads(read(f"domains/{domain}/db.json"))
        for name, table in self.tables.items():
            for record in table.values():
                record.update({key: None for key in _OPTIONAL.get(name, ()) if key not in record})
        self.policy = read(f"domains/{domain}/policy.md")
        self.guidelines = read("user_simulator/simulation_guidelines.md")
        self.caveat = ""
        if not is_verified(f"domains/{domain}/db.json"):
            self.caveat = f"The {domain} database is a stand-in, so the data is unverified."
            _log.warning("%s", self.caveat)


load_data = lru_cache(maxsize=2)(DomainData)


def scenario_of(entry: dict[str, Any]) -> str:
    """The instructions for whoever plays the customer of a retail or airline task."""
    persona, told = entry["user_scenario"]["persona"], entry["user_scenario"]["instructions"]
    parts = [persona, *map(told.get, ("known_info", "unknown_info", "reason_for_call", "task_instructions"))]
    return "\n\n".join(part.strip() for part in parts if part and part.strip(". "))
