"""The shape of one line of a task file."""

from functools import cache
from typing import Any, Literal

from gymnasium.envs.registration import load_env_creator
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from envtune_gym.core.limits import MAX_CALLS, MAX_REPLY_CHARS
from envtune_gym.core.world import Domain
from envtune_gym.registry import DOMAINS

FORMAT = 1
_MAX_ANSWER_CHARS = 10_000


class _Entry(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")


class CallEntry(_Entry):
    name: str
    arguments: dict[str, Any] = {}
    incidental: bool = False
    error: str = ""


class TurnEntry(_Entry):
    request: str = Field(min_length=1, max_length=MAX_REPLY_CHARS)
    # It has no default, since a turn without calls pays for doing nothing.
    calls: list[CallEntry] = Field(max_length=MAX_CALLS)
    reveals: list[str] = []
    leaves: dict[str, dict[str, Any]] = {}
    answer: str = Field(default="Done.", min_length=1, max_length=_MAX_ANSWER_CHARS)


class TaskEntry(_Entry):
    format: int
    id: str = Field(min_length=1, max_length=200)
    split: Literal["train", "validation", "test"] | None = None
    world: dict[str, dict[str, Any]] = Field(min_length=1)
    tools: list[str] | None = None
    turns: list[TurnEntry] = Field(min_length=1)


@cache
def state_adapter(domain: str) -> TypeAdapter[Domain]:
    """Reads and writes a domain's state. Its dataclass is the schema."""
    state: Any = load_env_creator(DOMAINS[domain])
    return TypeAdapter(state)
