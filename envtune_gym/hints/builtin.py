"""The hints and the tools that come with each domain. A domain that a user registers counts as built in."""

from collections.abc import Collection, Mapping
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from types import MappingProxyType

from envtune_gym.hints.tables import RESERVED, read_tables
from envtune_gym.hints.template import Hint
from envtune_gym.registry import DOMAINS

_PACKAGE = Path(__file__).parent.parent
# By domain, the classes of its tools. Those beyond `DOMAINS` can't stand in a task file.
SIMULATORS = {name: path.partition(":")[2:] for name, path in DOMAINS.items()} | {
    **{name: (name.capitalize(),) for name in ("telecom", "retail", "airline", "phone", "flights", "web")},
    "memory": ("KeyValueMemory", "VectorMemory", "SummaryMemory"),
}

# The hints and the tools of the domains that users have registered.
_ADDED: dict[str, tuple[Mapping[str, Hint], frozenset[str]]] = {}


@lru_cache(maxsize=64)
def builtin_pack(domain: str) -> Mapping[str, Hint]:
    """The hints of one of our domains, by code. The empty name stands for those that all share."""
    if domain in _ADDED:
        return _ADDED[domain][0]
    path = _PACKAGE / (f"domains/{domain}/hints.toml" if domain else "hints/core.toml")
    tables = read_tables(path) if domain in ("", *SIMULATORS) and path.is_file() else {}
    return MappingProxyType({code: Hint(**table) for code, table in tables.items() if code not in RESERVED})


@lru_cache(maxsize=1)
def builtin_tools() -> Mapping[str, frozenset[str]]:
    """The names of the tools of each of our domains."""
    tools = {name: names for name, (_, names) in _ADDED.items()}
    for name, classes in SIMULATORS.items():
        module = import_module(f"envtune_gym.domains.{name}.tools")
        tools[name] = frozenset(tool for simulator in classes for tool in getattr(module, simulator).tools)
    return MappingProxyType(tools)


def add_builtin(domain: str, hints: Mapping[str, Hint], tools: Collection[str]) -> None:
    _ADDED[domain] = hints, frozenset(tools)
    builtin_pack.cache_clear()
    builtin_tools.cache_clear()


def was_added(domain: str) -> bool:
    return domain in _ADDED
