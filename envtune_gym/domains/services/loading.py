"""Finds a service's spec, built in or in a user's file, and makes a domain of it on first use."""

import json
import os
import zlib
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from envtune_gym.authoring.registration import make_spec
from envtune_gym.core.text import nearest
from envtune_gym.domains.services import requests
from envtune_gym.domains.services.checking import try_out
from envtune_gym.domains.services.scene import ServiceScene
from envtune_gym.domains.services.schema import FORMAT, ServiceSpec, SpecError
from envtune_gym.domains.services.service import Service
from envtune_gym.domains.services.state import ServiceState
from envtune_gym.domains.services.tools import domain_class
from envtune_gym.errors import UsageError, main_problem
from envtune_gym.files import read_versioned, slug, toml_line
from envtune_gym.generation.generator import LEVEL_0_TOOLS, SPLITS
from envtune_gym.generation.spec import DomainSpec
from envtune_gym.registry import SERVICE_PREFIX, add_domain

SPECS = Path(__file__).parent / "specs"


class SpecFile(NamedTuple):
    """A spec as it was read. It is small and pickles, so it stands for the service until that is needed.

    Attributes:
        name: As task ids give it. A user's has a checksum, since an id has to fix its task.
        data: The file's content as JSON; empty for a built-in one.
    """

    name: str
    path: Path
    data: str = ""


@cache
def builtin_services() -> dict[str, str]:
    """Each one's split, by name."""
    return {path.stem: split for split in SPLITS for path in sorted((SPECS / split).glob("*.toml"))}


def find_spec(service: str | os.PathLike[str]) -> SpecFile:
    """A built-in service by its name, or a user's by its path, which ends in `.toml`."""
    if not isinstance(service, str | os.PathLike):
        raise UsageError(
            f"service={service!r} is not valid. Pass a name, a spec file's path, or a list of them."
        )
    if (path := Path(service).expanduser()).suffix.lower() == ".toml":
        data = json.dumps(read_versioned(path, "service specs", FORMAT), default=str)
        return SpecFile(f"{slug(path.stem).replace('-', '_')}_{zlib.crc32(data.encode()):08x}", path, data)
    name, ours = str(service).strip().lower(), builtin_services()
    if name not in ours:
        meant = nearest(name, ours)
        fix = (
            f"Did you mean {meant!r}?"
            if meant
            else f"Use the path of a .toml file, or one of: {', '.join(ours)}."
        )
        raise UsageError(f"There is no service {str(service)!r}. {fix}")
    return SpecFile(name, SPECS / ours[name] / f"{name}.toml")


@cache
def load_service(file: SpecFile) -> tuple[Service, DomainSpec]:
    """A user's spec is tried out now, so that a mistake in it can't end a run later. The tests try ours."""
    data = json.loads(file.data) if file.data else read_versioned(file.path, "service specs", FORMAT)
    try:
        service = Service(_validated(data), held_out=builtin_services().get(file.name, "train") != "train")
        domain = domain_class(SERVICE_PREFIX + file.name, service, partial(_reload_state, file))
        if file.data:
            try_out(service, domain)
    except SpecError as error:
        raise UsageError(f"{file.path}{_line(file.path, error.key)}, {error.key}: {error}") from None
    spec = make_spec(
        domain.name,
        __name__,
        domain,
        scene=partial(ServiceScene, service, domain),
        requests=[
            *(_named(kind.key, requests.request_of, kind=kind) for kind in service.kinds),
            *(
                _named(f"records.{t}", requests.ask_about, table=t)
                for t, kinds in service.questions.items()
                if kinds
            ),
            requests.two_at_once,
        ],
        follow_ups=[requests.refer_back, requests.against_policy],
        hints=service.hints,
        tool_sets=_tool_sets(service),
    )
    add_domain(spec := replace(spec, calls_per_turn=None))
    return service, spec


def load_if_builtin(name: str) -> None:
    if name in builtin_services():
        load_service(find_spec(name))


def _validated(data: dict[str, Any]) -> ServiceSpec:
    try:
        return ServiceSpec.model_validate(data)
    except ValidationError as error:
        problem = main_problem(error.errors())
        key = ".".join(str(step) for step in problem["loc"] if isinstance(step, str) and "[" not in step)
        plainer = {"extra_forbidden": "there is no such key. Check its spelling", "missing": "it is missing"}
        message = plainer.get(problem["type"], problem["msg"].removeprefix("Value error, "))
        raise SpecError(key, f"{message.replace('Input should', 'it should')}.") from None


def _line(path: Path, key: str) -> str:
    """The line of the key, or else of the nearest table around it."""
    while key and not (line := toml_line(path, key)):
        key = key.rpartition(".")[0]
    return f", line {line}" if key else ""


def _named(name: str, function: Callable[..., Any], **arguments: Any) -> Any:
    bound: Any = partial(function, **arguments)
    bound.__name__ = name
    return bound


def _tool_sets(service: Service) -> list[list[str]]:
    """At level 0, an action comes with the tools that fetch its records, and then with other actions."""
    sets = []
    for action in service.actions.values():
        getters = [service.tables[value.record].getter for value in action.args.values() if value.record]
        sets.append(list(dict.fromkeys([action.name, *getters, *service.actions]))[:LEVEL_0_TOOLS])
    return sets


def _reload_state(file: SpecFile, *fields: Any) -> ServiceState:
    domain: Any = load_service(file)[1].domain
    state: ServiceState = domain(*fields)
    return state
