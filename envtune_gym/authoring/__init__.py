"""All that is needed to write a domain. The built-in domains are written with the same names."""

from envtune_gym.authoring.registration import register
from envtune_gym.core.call import Call, Outcome, call, prerequisite
from envtune_gym.core.compat import means
from envtune_gym.core.domain import Domain
from envtune_gym.core.fact import Fact
from envtune_gym.core.tool import ToolError, tool
from envtune_gym.generation.draw import Draw
from envtune_gym.generation.request import Gap, Request, SharedValue
from envtune_gym.generation.scene import Scene, TaskSetup
from envtune_gym.scoring.state import Postcondition

__all__ = [
    "Call",
    "Domain",
    "Draw",
    "Fact",
    "Gap",
    "Outcome",
    "Postcondition",
    "Request",
    "Scene",
    "SharedValue",
    "TaskSetup",
    "ToolError",
    "call",
    "check_domain",
    "means",
    "prerequisite",
    "register",
    "tool",
]


def check_domain(env_id: str, tasks: int = 24) -> None:
    """Run the conformance check. It raises an `AssertionError` that says what is wrong, if anything is.

    Args:
        env_id: As `register` returned it, or its module's name, or the path of a service's spec.
        tasks: How many to play at each level.
    """
    from envtune_gym.conformance.domain import check  # every domain imports this module, and few need that one

    check(env_id, tasks)
