"""The tasks on which an agent that does what the user says is scored wrong."""

import tomllib
from collections.abc import Sequence
from functools import lru_cache
from importlib import resources
from typing import NamedTuple

from envtune_gym.core.task import VARIANTS
from envtune_gym.suites.bfcl.data import task_id


class Flaw(NamedTuple):
    scenario: int
    kind: str
    problem: str
    variants: Sequence[str] = VARIANTS


@lru_cache(maxsize=1)
def known_flaws() -> tuple[Flaw, ...]:
    text = resources.files("envtune_gym.suites.bfcl").joinpath("flaws.toml").read_text(encoding="utf-8")
    return tuple(Flaw(**flaw) for flaw in tomllib.loads(text)["flaws"])


def flawed_tasks() -> set[str]:
    return {task_id(variant, flaw.scenario) for flaw in known_flaws() for variant in flaw.variants}
