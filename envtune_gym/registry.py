"""The Gymnasium ids. They differ only in their source of tasks, which loads on first use."""

from types import MappingProxyType
from typing import NamedTuple

import gymnasium as gym


class Entry(NamedTuple):
    """One id: its name, where its tasks come from, and a line for `envtune list`."""

    name: str
    source: str
    summary: str
    max_steps_per_turn: int = 20

    @property
    def id(self) -> str:
        return f"EnvTune/{self.name}-v0"

    @property
    def generated(self) -> bool:
        """Its tasks need no data."""
        return ".suites." not in self.source


ENTRIES = (
    Entry(
        "FileSystem",
        "envtune_gym.domains.filesystem.tasks:TASKS",
        "Generated: files and folders",
    ),
    Entry(
        "Travel", "envtune_gym.domains.travel.tasks:TASKS", "Generated: flights, cards, insurance and budgets"
    ),
    Entry("Vehicle", "envtune_gym.domains.vehicle.tasks:TASKS", "Generated: a car's controls, fuel and trips"),
    Entry("SocialMedia", "envtune_gym.domains.social.tasks:TASKS", "Generated: tweets, comments and followers"),
    Entry(
        "Trading", "envtune_gym.domains.trading.tasks:TASKS", "Generated: quotes, orders, funds and a watchlist"
    ),
    Entry(
        "Messaging", "envtune_gym.domains.messaging.tasks:TASKS", "Generated: direct messages in a workspace"
    ),
    Entry("Ticketing", "envtune_gym.domains.ticketing.tasks:TASKS", "Generated: support tickets"),
    Entry("Math", "envtune_gym.domains.math.tasks:TASKS", "Generated: arithmetic, statistics and units"),
    Entry(
        "Mixed",
        "envtune_gym.domains.mixed.tasks:TASKS",
        "Generated: two domains, with a result of one used in the other",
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
    Entry("Tau2Retail", "envtune_gym.suites.tau2.desks:RetailTasks", "The 114 retail tasks of tau2-bench", 200),
    Entry(
        "Tau2Airline", "envtune_gym.suites.tau2.desks:AirlineTasks", "The 50 airline tasks of tau2-bench", 200
    ),
    Entry("ACEBench", "envtune_gym.suites.acebench.source:ACEBenchTasks", "The 50 agent tasks of ACEBench"),
    Entry(
        "BFCLMemory",
        "envtune_gym.suites.bfcl.memory:MemoryTasks",
        "BFCL's 155 memory questions, on each of three stores",
    ),
    Entry(
        "BFCLWebSearch",
        "envtune_gym.suites.bfcl.search:SearchTasks",
        "BFCL's 100 search questions, on the live web",
    ),
)

# The simulators, by the names that task files and `info` use.
DOMAINS = MappingProxyType(
    {
        "filesystem": "envtune_gym.domains.filesystem.tools:FileSystem",
        "travel": "envtune_gym.domains.travel.tools:Travel",
        "vehicle": "envtune_gym.domains.vehicle.tools:Vehicle",
        "social": "envtune_gym.domains.social.tools:SocialMedia",
        "trading": "envtune_gym.domains.trading.tools:Trading",
        "messaging": "envtune_gym.domains.messaging.tools:Messaging",
        "ticketing": "envtune_gym.domains.ticketing.tools:Ticketing",
        "math": "envtune_gym.domains.math.tools:Math",
    }
)

# The source of tasks of every domain that a user registers.
OWN_SOURCE = "envtune_gym.authoring.registration:own_tasks"


def register_all() -> None:
    """Add every entry to Gymnasium's registry."""
    for entry in ENTRIES:
        register_id(entry.id, source=entry.source, max_steps_per_turn=entry.max_steps_per_turn)


def register_id(env_id: str, **defaults: object) -> None:
    # The env checks the order of calls itself, and Gymnasium's two wrappers would slow every step and fork.
    gym.register(
        env_id, "envtune_gym.env:ToolEnv", order_enforce=False, disable_env_checker=True, kwargs=defaults
    )
