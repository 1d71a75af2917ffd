"""The tasks that can't be solved from what they say, or whose reference solution contradicts them."""

import tomllib
from collections.abc import Mapping
from functools import lru_cache
from importlib import resources
from types import MappingProxyType

from envtune_gym.core.task import VARIANTS
from envtune_gym.suites.bfcl.data import task_id


@lru_cache(maxsize=1)
def flawed_tasks() -> Mapping[str, str]:
    """What is wrong with each, by task id."""
    text = resources.files(__package__).joinpath("flaws.toml").read_text(encoding="utf-8")
    problems: dict[str, str] = {}
    for flaw in tomllib.loads(text)["flaws"]:
        for variant in flaw.get("variants", VARIANTS):
            problems.setdefault(task_id(variant, flaw["scenario"]), flaw["problem"])
    return MappingProxyType(problems)
