"""The one list of built-in ids, and the registry of domains, ours and users'. Each loads on first use."""

from importlib import import_module
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple

import gymnasium as gym

from envtune_gym.errors import UsageError

if TYPE_CHECKING:
    from envtune_gym.generation.spec import DomainSpec

# The source of tasks of every domain that `register` is called for.
DOMAIN_SOURCE = "envtune_gym.generation.source:domain_tasks"

# A service's domain has this before its name, and is made on first use.
SERVICE_PREFIX = "service_"
_SERVICES = "envtune_gym.domains.services.loading"


class Entry(NamedTuple):
    """One built-in id.

    Attributes:
        source: `module:name` of what makes its tasks.
        summary: Its line in `envtune list`.
        domain: If it comes from `register`, its folder in `domains/`, which is its domain's name too.
    """

    name: str
    source: str
    summary: str
    max_steps_per_turn: int = 20
    domain: str = ""

    @property
    def id(self) -> str:
        return f"EnvTune/{self.name}-v0"

    @property
    def generated(self) -> bool:
        """Its tasks need no data."""
        return ".suites." not in self.source

    @property
    def module(self) -> str:
        """The module that registers its domain."""
        return f"envtune_gym.domains.{self.domain}.spec"

    @property
    def source_arguments(self) -> dict[str, str]:
        return {"domain": f"{self.module}:{self.name}"} if self.domain else {}


def _domain(name: str, folder: str, summary: str) -> Entry:
    return Entry(name, DOMAIN_SOURCE, f"Generated: {summary}", domain=folder)


ENTRIES = (
    _domain("FileSystem", "filesystem", "files and folders"),
    _domain("Travel", "travel", "flights, cards, insurance and budgets"),
    _domain("Vehicle", "vehicle", "a car's controls, fuel and trips"),
    _domain("SocialMedia", "social", "tweets, comments and followers"),
    _domain("Trading", "trading", "quotes, orders, funds and a watchlist"),
    _domain("Messaging", "messaging", "direct messages in a workspace"),
    _domain("Ticketing", "ticketing", "support tickets"),
    _domain("Math", "math", "arithmetic, statistics and units"),
    Entry(
        "Mixed",
        "envtune_gym.generation.source:mixed_tasks",
        "Generated: two domains, with a result of one used in the other",
    ),
    Entry(
        "Services",
        "envtune_gym.domains.services.source:service_tasks",
        "Generated: dozens of small businesses, each from a short spec",
    ),
    Entry(
        "Telecom",
        "envtune_gym.domains.telecom.tasks:TelecomTasks",
        "Generated: support cases, with a customer who works the phone",
        max_steps_per_turn=60,  # the whole case is one turn
    ),
    Entry(
        "WebSearch",
        "envtune_gym.domains.web.tasks:WebTasks",
        "Generated: questions of several hops, on an offline web",
    ),
    Entry(
        "BFCL",
        "envtune_gym.suites.bfcl.source:BFCLTasks",
        "The 800 multi-turn tasks of the Berkeley Function Calling Leaderboard",
    ),
    Entry(
        "Tau2Telecom",
        "envtune_gym.suites.tau2.telecom:Tau2TelecomTasks",
        "The 2,285 telecom tasks of tau2-bench",
        max_steps_per_turn=200,
    ),
    Entry(
        "Tau2Retail", "envtune_gym.suites.tau2.source:RetailTasks", "The 114 retail tasks of tau2-bench", 200
    ),
    Entry(
        "Tau2Airline", "envtune_gym.suites.tau2.source:AirlineTasks", "The 50 airline tasks of tau2-bench", 200
    ),
    Entry("ACEBench", "envtune_gym.suites.acebench.source:ACEBenchTasks", "The 50 agent tasks of ACEBench"),
    Entry(
        "BFCLMemory",
        "envtune_gym.suites.bfcl.source_memory:MemoryTasks",
        "BFCL's 155 memory questions, on each of three stores",
    ),
    Entry(
        "BFCLWebSearch",
        "envtune_gym.suites.bfcl.source_web:SearchTasks",
        "BFCL's 100 search questions, on the live web",
    ),
)

# Simulators whose tasks do not come from `register`, by their name in `info`. Each is the module of its
# tools, and has a `hints.toml` beside it.
SIMULATORS = MappingProxyType(
    {
        "telecom": "envtune_gym.domains.telecom.tools",
        "web": "envtune_gym.domains.web.tools",
        "retail": "envtune_gym.suites.tau2.simulators.retail.tools",
        "airline": "envtune_gym.suites.tau2.simulators.airline.tools",
        "phone": "envtune_gym.suites.acebench.simulators.phone.tools",
        "flights": "envtune_gym.suites.acebench.simulators.flights.tools",
        "memory": "envtune_gym.suites.bfcl.simulators.memory.tools",
    }
)
BUILTIN_DOMAINS = MappingProxyType({entry.domain: entry for entry in ENTRIES if entry.domain})

# By `module:Name`. Like Gymnasium's registry, it is filled as modules are imported.
_SPECS: dict[str, "DomainSpec"] = {}


def find_entry(name: str) -> Entry | None:
    """The built-in id that a person means: `filesystem` will do for `EnvTune/FileSystem-v0`."""
    name = name.lower().removeprefix("envtune/").removesuffix("-v0")
    return next((entry for entry in ENTRIES if name and name in (entry.name.lower(), entry.domain)), None)


def add_domain(spec: "DomainSpec") -> None:
    _SPECS.pop(spec.key, None)  # a notebook's cell may run again, and the latest has to come last
    _SPECS[spec.key] = spec


def users_domains() -> list["DomainSpec"]:
    """Those registered so far in this process, the latest first."""
    return [spec for spec in reversed(_SPECS.values()) if not spec.module.startswith("envtune_gym.")]


def registered_domain(name: str) -> "DomainSpec | None":
    """The domain with this name or id. It imports no user's module, so the name may come from a file."""
    if (entry := find_entry(name)) and entry.domain:
        import_module(entry.module)
        return _SPECS[f"{entry.module}:{entry.name}"]
    name = name.lower().removesuffix("-v0")
    if name.startswith(SERVICE_PREFIX):
        import_module(_SERVICES).load_if_builtin(name.removeprefix(SERVICE_PREFIX))
    if service := _SPECS.get(f"{_SERVICES}:{name}"):
        return service
    return next((spec for spec in users_domains() if name in (spec.name.lower(), spec.domain.name)), None)


def load_domain(name: str) -> "DomainSpec":
    """As `registered_domain`, but the name may also be `module:Name`, or a module that registers one domain."""
    module, _, own = name.removesuffix("-v0").partition(":")
    if spec := _SPECS.get(f"{module}:{own}") or registered_domain(name):
        return spec
    try:
        if all(part.isidentifier() for part in module.split(".")):
            import_module(module)
    except ModuleNotFoundError as error:
        if not f"{module}.".startswith(f"{error.name}."):
            raise
    found = [spec for spec in domains_of(module) if own in ("", spec.name)]
    if len(found) != 1:
        names = ", ".join(spec.key for spec in found) or ", ".join(BUILTIN_DOMAINS)
        raise UsageError(
            f"{name!r} names no one domain. Use the module that registers yours, or one of: {names}."
        )
    return found[0]


def domains_of(module: str) -> list["DomainSpec"]:
    """Those that a module or a package has registered."""
    return [spec for key, spec in _SPECS.items() if key.startswith((f"{module}:", f"{module}."))]


def register_all() -> None:
    """Add every entry to Gymnasium's registry."""
    for entry in ENTRIES:
        steps = entry.max_steps_per_turn
        register_id(entry.id, source=entry.source, max_steps_per_turn=steps, **entry.source_arguments)


def register_id(env_id: str, **defaults: object) -> None:
    # The env checks the order of calls itself, and Gymnasium's two wrappers would slow every step and fork.
    gym.register(
        env_id, "envtune_gym.env:ToolEnv", order_enforce=False, disable_env_checker=True, kwargs=defaults
    )
