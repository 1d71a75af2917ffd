"""Released names that have since changed. They keep working; nothing in the project uses them."""

from types import MappingProxyType

from envtune_gym.core.call import prerequisite

means = prerequisite

_DOMAIN_METHODS = {"essence": "compared_state", "gist": "normalize_result", "shows": "contained_results"}

# The `source` in an `EnvSpec` that was saved as JSON, and the name of the id that it stands for.
MOVED_SOURCES = MappingProxyType(
    {
        **{
            f"envtune_gym.domains.{name.lower().removesuffix('media')}.tasks:TASKS": name
            for name in "FileSystem Travel Vehicle SocialMedia Trading Messaging Ticketing Math Mixed".split()  # noqa: SIM905
        },
        "envtune_gym.authoring.registration:own_tasks": "FileSystem",  # its own `domain` argument prevails
        "envtune_gym.domains.telecom.tasks:TelecomTasks": "Telecom",
        "envtune_gym.domains.web.tasks:WebTasks": "WebSearch",
        "envtune_gym.suites.acebench.source:ACEBenchTasks": "ACEBench",
        "envtune_gym.suites.bfcl.memory:MemoryTasks": "BFCLMemory",
        "envtune_gym.suites.bfcl.search:SearchTasks": "BFCLWebSearch",
        "envtune_gym.suites.tau2.desks:AirlineTasks": "Tau2Airline",
        "envtune_gym.suites.tau2.desks:RetailTasks": "Tau2Retail",
        "envtune_gym.suites.tau2.telecom:Tau2TelecomTasks": "Tau2Telecom",
    }
)


def alias_domain_methods(cls: type) -> None:
    """Give each renamed method of a `Domain` class its other name too, so that `super()` finds both."""
    own = {
        name for name, member in vars(cls).items() if callable(member) and not hasattr(member, "tool_options")
    }
    for old, new in _DOMAIN_METHODS.items():
        for defined, other in ((old, new), (new, old)):
            if defined in own and other not in vars(cls):
                setattr(cls, other, vars(cls)[defined])
