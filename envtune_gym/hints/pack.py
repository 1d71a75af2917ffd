"""Reads hint packs: ours, and users' files."""

import re
from collections.abc import Collection, Mapping
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from types import MappingProxyType
from typing import Any, TypeAlias

from pydantic import ValidationError

from envtune_gym.core.text import nearest
from envtune_gym.errors import UsageError, warn_once
from envtune_gym.files import read_text, read_versioned
from envtune_gym.hints.template import Hint, keyword
from envtune_gym.registry import DOMAINS

FORMAT = 1
# The keys of a pack that are no error codes. The generator writes the last two.
RESERVED = ("format", "models", "drafts")
_PACKAGE = Path(__file__).parent.parent
# By domain, the classes of its tools. Those beyond `DOMAINS` can't stand in a task file.
_SIMULATORS = {name: path.partition(":")[2:] for name, path in DOMAINS.items()} | {
    **{name: (name.capitalize(),) for name in ("telecom", "retail", "airline", "phone", "flights", "web")},
    "memory": ("KeyValueMemory", "VectorMemory", "SummaryMemory"),
}

# The hints and the tools of the domains that users have registered.
_ADDED: dict[str, tuple[Mapping[str, Hint], frozenset[str]]] = {}

Pack: TypeAlias = Mapping[str, tuple[Hint, ...]]


def add_domain(name: str, tools: Collection[str], path: Path | None) -> None:
    """From now on a user's domain counts as built in, with the hints of this pack."""
    if name in _SIMULATORS or not name or name != keyword(name):
        raise UsageError(
            f"A domain can't have the name {name!r}. Use lower case, and no built-in domain's name."
        )
    hints = {code: narrowest for code, (narrowest, *_) in read_pack(path, name).items()} if path else {}
    if any(hint.tool or hint.tools for hint in hints.values()):
        raise UsageError(f"{path}: a domain's own hints are by error code alone. Remove `tool` and `tools`.")
    _ADDED[name] = hints, frozenset(tools)
    builtin_pack.cache_clear()
    builtin_tools.cache_clear()


@lru_cache(maxsize=64)
def builtin_pack(domain: str) -> Mapping[str, Hint]:
    """The hints of one of our domains, by code. The empty name stands for those that all share."""
    if domain in _ADDED:
        return _ADDED[domain][0]
    path = _PACKAGE / (f"domains/{domain}/hints.toml" if domain else "hints/core.toml")
    tables = read_tables(path) if domain in ("", *_SIMULATORS) and path.is_file() else {}
    return MappingProxyType({code: Hint(**table) for code, table in tables.items() if code not in RESERVED})


@lru_cache(maxsize=1)
def builtin_tools() -> Mapping[str, frozenset[str]]:
    """The names of the tools of each of our domains."""
    tools = {name: names for name, (_, names) in _ADDED.items()}
    for name, classes in _SIMULATORS.items():
        module = import_module(f"envtune_gym.domains.{name}.tools")
        tools[name] = frozenset(tool for simulator in classes for tool in getattr(module, simulator).tools)
    return MappingProxyType(tools)


def read_tables(path: Path) -> dict[str, Any]:
    return read_versioned(path, "hint packs", FORMAT)


def read_pack(path: Path, domain: str = "") -> Pack:
    """A user's hints by code, the narrowest first. A hint that could never be given is an error."""
    pack: dict[str, list[Hint]] = {}
    for key, tables in read_tables(path).items():
        for index, table in enumerate(
            () if key in RESERVED else tables if isinstance(tables, list) else [tables]
        ):
            try:
                hint, others = _read_hint(key.lower(), table, domain), pack.setdefault(key.lower(), [])
                if any((other.domain, other.tool) == (hint.domain, hint.tool) for other in others):
                    raise ValueError("there is a hint for this already. Remove one, or set its domain or tool")
            except ValueError as error:
                raise UsageError(f"{path}{_line(path, key, index)}, [{key}]: {error}.") from None
            others.append(hint)
    return {
        code: tuple(sorted(hints, key=lambda h: (not h.tool, not h.domain))) for code, hints in pack.items()
    }


def _read_hint(code: str, table: object, domain: str) -> Hint:
    if not isinstance(table, dict):
        raise ValueError("this has to be a table, named after an error code, with a category and a hint")
    try:
        hint = Hint.model_validate({"domain": domain} | {key.lower(): value for key, value in table.items()})
    except ValidationError as error:
        problem = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
        keys = ", ".join(Hint.model_fields)
        raise ValueError(f"{problem['loc'][0]}: {problem['msg'].lower()}. The keys are: {keys}") from None
    if hint.domain:  # its author may know of a domain or a code that we don't
        if hint.domain not in _SIMULATORS:
            if hint.domain not in (domain, *_ADDED) and (meant := nearest(hint.domain, _SIMULATORS, 0.8)):
                warn_once(
                    f"A hint is for the domain {hint.domain!r}. If that is not your own, write {meant!r}."
                )
            return hint
        known = {*builtin_pack(""), *builtin_pack(hint.domain)}
        if code not in known and (meant := nearest(code, sorted(known), 0.85)):
            warn_once(f"A hint is for the error {code!r}. If that is not a new one, write {meant!r}.")
    else:
        _check_known(
            "error code", code, {known for name in ("", *builtin_tools()) for known in builtin_pack(name)}
        )
    if hint.tool:
        domains = [hint.domain] if hint.domain else list(builtin_tools())
        _check_known("tool", hint.tool, {tool for name in domains for tool in builtin_tools()[name]})
    return hint


def _check_known(kind: str, name: str, known: Collection[str]) -> None:
    if name not in known:
        fix = "If it belongs to a domain of your own, name that in the key `domain`"
        meant = nearest(name, sorted(known), 0.5)
        raise ValueError(f"there is no {kind} {name!r}. {f'The nearest is {meant!r}. ' if meant else ''}{fix}")


def _line(path: Path, key: str, index: int) -> str:
    opening = re.compile(rf"\s*\[*\s*[\"']?{re.escape(key)}[\"']?\s*[\]=.]")
    lines = [number for number, line in enumerate(read_text(path).split("\n"), 1) if opening.match(line)]
    return f", line {lines[min(index, len(lines) - 1)]}" if lines else ""
