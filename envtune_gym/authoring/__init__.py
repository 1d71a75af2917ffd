"""All that a domain of your own needs. docs/own-domain.md explains it."""

from envtune_gym.authoring.conformance import check_domain
from envtune_gym.authoring.domain import Domain
from envtune_gym.authoring.registration import register
from envtune_gym.core.fact import Fact
from envtune_gym.core.tool import ToolError, tool
from envtune_gym.generation.draw import Draw
from envtune_gym.generation.request import Gap, Request, call, means

__all__ = [
    "Domain",
    "Draw",
    "Fact",
    "Gap",
    "Request",
    "ToolError",
    "call",
    "check_domain",
    "means",
    "register",
    "tool",
]
