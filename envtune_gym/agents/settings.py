"""Typed settings for envs and for sampling, shared by the command line and by recipes."""

import os
import sys
import threading
from importlib import import_module
from importlib.util import find_spec
from typing import Annotated, Any, Literal, Self, get_args

import gymnasium as gym
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, JsonValue

from envtune_gym.agents.driver import TextEnv
from envtune_gym.core.text import Message
from envtune_gym.errors import UsageError
from envtune_gym.registry import domains_of, find_entry
from envtune_gym.wrappers import ActionableFeedback, FormatReward, ProgressReward

# For a keyword that a person types, in whatever letter case.
AnyCase = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
Keyword = Annotated[str, AnyCase]
Reward = Annotated[Literal["progress", "format", "success"], AnyCase]
REWARDS = get_args(get_args(Reward)[0])
# The first env of a kind imports modules and reads data, which a server's threads should not all do.
_MAKING = threading.RLock()


class Settings(BaseModel):
    """Frozen, and strict about names and types, so that a typo can't pass for a default."""

    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, allow_inf_nan=False)


class TrainingAids(Settings):
    """The env's arguments that make training easier. Validation and tests never get them."""

    max_calls: int | None = None
    name_prerequisites: bool | None = None
    head_start: int | None = None


class _Id(Settings):
    """A base, so that the id is the first field."""

    id: str


class EnvSettings(TrainingAids, _Id):
    """An env id and its `gym.make` arguments. Those left out keep the env's defaults."""

    level: int | None = None
    variant: Keyword | None = None
    min_turns: int | None = None
    task_file: str | None = None
    domains: list[str] | None = None
    service: str | list[str] | None = None
    scoring: Keyword | None = None
    perturb: list[Keyword] | None = None
    skip_flawed: bool | None = None
    user: str | dict[str, Any] | None = None
    judge: str | dict[str, Any] | None = None
    category: Keyword | None = None
    store: Keyword | None = None
    snippets: bool | None = None
    failure_rate: float | None = None
    protocol: Keyword | None = None
    tool_docs: Keyword | None = None
    max_steps_per_turn: int | None = None

    @property
    def unaided(self) -> Self:
        return self.model_copy(update=dict.fromkeys(TrainingAids.model_fields))

    def make(self, split: str | None, *, hints: bool = False, reward: Reward = "progress") -> TextEnv:
        arguments: dict[str, Any] = self.model_dump(exclude={"id"}, exclude_none=True)
        if is_service_spec(self.id):
            return self.model_copy(update={"id": "Services", "service": self.id}).make(
                split, hints=hints, reward=reward
            )
        if self.domains:
            arguments["domains"] = list(map(full_id, self.domains))
        if split:
            arguments["split"] = split.lower()
        try:
            with _MAKING:
                env = gym.make(full_id(self.id), **arguments)
        except (gym.error.Error, ModuleNotFoundError) as error:
            raise UsageError(
                f"There is no env {self.id!r}. `envtune list` shows the ids. For your own domain, give the "
                f"name of a module that is installed or in the current folder. ({error})"
            ) from None
        if hints:
            env = ActionableFeedback(env)
        if reward == "success":
            return env
        return ProgressReward(env) if reward == "progress" else FormatReward(env)


class Example(Settings):
    """One exchange, shown before the first request, from which a small model picks up the format."""

    request: str
    reply: str

    @property
    def messages(self) -> list[Message]:
        return [Message(role="user", content=self.request), Message(role="assistant", content=self.reply)]


class Sampling(Settings):
    """How a model writes its replies. `max_context` is in tokens, and the model's own limit holds too.

    Attributes:
        parser: The format of a local model's tool calls, where it is not known from its template.
        template_args: More arguments for the chat template, such as `enable_thinking`.
    """

    temperature: float = Field(default=1.0, ge=0)
    max_reply_tokens: int = Field(default=512, ge=1)
    max_context: int = Field(default=32_768, ge=1)
    example: Example | None = None
    parser: Keyword | None = None
    template_args: dict[str, JsonValue] = Field(default_factory=dict)


def is_service_spec(name: str) -> bool:
    """The path of a service's spec file stands for an id, wherever one is asked for."""
    return name.lower().endswith(".toml")


def full_id(name: str) -> str:
    """The id that a person means: `filesystem` will do for `EnvTune/FileSystem-v0`."""
    if is_service_spec(name):
        return name
    entry = find_entry(name)
    return entry.id if entry else _users_id(name) or name


def ids_of_module(module: str) -> list[str]:
    """The ids that a user's module registers; none if there is no such module here or installed."""
    if not all(part.isidentifier() for part in module.split(".")) or module in sys.stdlib_module_names:
        return []
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    if not find_spec(module.partition(".")[0]):
        return []
    try:
        import_module(module)
    except ModuleNotFoundError as error:
        raise UsageError(f"Can't import {module}: {error}.") from None
    return [f"{module}:{spec.name}-v0" for spec in domains_of(module)]


def _users_id(name: str) -> str | None:
    """The one id that the module `name` registers. For `module:Name-v0`, it only imports the module."""
    module, colon, _ = name.partition(":")
    ids = ids_of_module(module)
    if colon:
        return None
    if len(ids) > 1:
        raise UsageError(f"{module} registers several envs. Name one of: {', '.join(ids)}.")
    return ids[0] if ids else None


def short_name(env_id: str) -> str:
    """`Math` for `EnvTune/Math-v0`, and `MyCal` for `mycal:MyCal-v0`."""
    return env_id.rpartition(":")[2].rpartition("/")[2].removesuffix("-v0")
