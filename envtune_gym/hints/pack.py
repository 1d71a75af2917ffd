"""Loading hint packs, and filling their templates with the facts of a failure."""

import re
import tomllib
from collections.abc import Mapping
from functools import lru_cache
from importlib import resources
from types import MappingProxyType
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from envtune_gym.errors import check_choice

FORMAT = 1
_PLACEHOLDER = re.compile(r"\{(\w+)\}")


class Hint(BaseModel):
    """A template, in one of the paper's five categories."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    category: Literal[
        "missing_dependency",
        "parameter_constraint",
        "state_prerequisite",
        "format_mismatch",
        "unavailable_resource",
    ]
    hint: str

    def fill(self, facts: Mapping[str, Any]) -> str:
        """Put facts in place of `{names}`. Unlike `str.format`, this can't reach attributes."""

        def show(match: re.Match[str]) -> str:
            value = facts.get(match[1], match[0])
            return ", ".join(map(str, value)) if isinstance(value, list) else str(value)

        return _PLACEHOLDER.sub(show, self.hint)


@lru_cache(maxsize=64)
def builtin_pack(domain: str) -> Mapping[str, Hint]:
    """The hints of one of our domains, by code. The empty name stands for those that all share."""
    path = f"domains/{domain}/hints.toml" if domain else "hints/core.toml"
    file = resources.files("envtune_gym").joinpath(path)
    if not file.is_file():
        return {}
    tables = tomllib.loads(file.read_text(encoding="utf-8"))
    check_choice(f"{path}: format", tables.pop("format", None), (FORMAT,))
    return MappingProxyType({code: Hint.model_validate(table) for code, table in tables.items()})


def hint_for(domain: str, code: str, facts: Mapping[str, Any]) -> str:
    """The hint for a failure; empty if there is none."""
    hint = builtin_pack(domain).get(code) or builtin_pack("").get(code)
    return hint.fill(facts) if hint else ""
