"""The hints and the tools that come with each domain. A domain that a user registers counts as built in."""

from collections.abc import Mapping
from functools import cache
from importlib import import_module
from importlib.resources import files
from pathlib import Path

from envtune_gym.core.domain import Domain
from envtune_gym.hints.pack_format import RESERVED, read_tables
from envtune_gym.hints.template import Hint
from envtune_gym.registry import BUILTIN_DOMAINS, SIMULATORS, registered_domain, users_domains


def builtin_pack(domain: str) -> Mapping[str, Hint]:
    """A domain's hints, by error code. The empty name stands for the hints that all domains share."""
    if not domain:
        return _pack_beside(__name__, "core.toml")
    if domain in SIMULATORS:
        return _pack_beside(SIMULATORS[domain], "hints.toml")
    spec = registered_domain(domain)
    return spec.hints if spec else {}


def builtin_tools() -> dict[str, frozenset[str]]:
    """The names of each domain's tools."""
    return _our_tools() | {spec.domain.name: frozenset(spec.domain.tools) for spec in users_domains()[::-1]}


@cache
def _pack_beside(module: str, name: str) -> Mapping[str, Hint]:
    tables = read_tables(Path(str(files(module.rpartition(".")[0]) / name)))
    return {code: Hint(**table) for code, table in tables.items() if code not in RESERVED}


@cache
def _our_tools() -> dict[str, frozenset[str]]:
    specs = filter(None, map(registered_domain, BUILTIN_DOMAINS))
    tools = {spec.domain.name: frozenset(spec.domain.tools) for spec in specs}
    for name, module in SIMULATORS.items():
        classes = (each for each in vars(import_module(module)).values() if isinstance(each, type))
        tools[name] = frozenset(tool for each in classes if issubclass(each, Domain) for tool in each.tools)
    return tools
