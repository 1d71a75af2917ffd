"""Turns an argument such as `user='MODEL@URL'` into a chat model: an endpoint, or local weights."""

import importlib
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, TypeAlias

from pydantic import BaseModel, ConfigDict, Field, JsonValue

from envtune_gym.core.text import Message
from envtune_gym.core.users import UserFailed
from envtune_gym.errors import EnvTuneError, UsageError, require_extra, validating
from envtune_gym.models.chat_user import ChatModel

# Who plays the user in a dialogue.
Player: TypeAlias = Literal["scripted", "none"] | ChatModel

FORMS = "'MODEL@URL' for an OpenAI-compatible endpoint, a hub id or a folder of weights, a dict or a callable"
_ENDPOINT = re.compile(r"(.+?)@(https?://.*)")


class ModelFailed(UserFailed, EnvTuneError):
    """A chat model gave no reply, and trying again did not help."""


class ContextFull(ModelFailed):
    """The conversation is longer than the model can take."""


class ChatSettings(BaseModel):
    """A chat model. With a `url` it is asked there, and otherwise it runs in this process.

    Attributes:
        api_key_variable: The environment variable that holds the key, so that no spec or log does.
        timeout: In seconds, for each try.
        request: More fields for each request to an endpoint.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, allow_inf_nan=False)

    model: str = Field(min_length=1)
    url: str | None = Field(
        default=None, pattern=r"^https?://([\w.-]+|\[[\da-fA-F:]+\])(:\d{1,5})?(/[^\s?#]*)?$"
    )
    api_key_variable: str = "OPENAI_API_KEY"
    temperature: float = Field(default=0.0, ge=0)
    max_tokens: int = Field(default=512, ge=1)
    timeout: float = Field(default=120.0, gt=0, le=86_400)
    retries: int = Field(default=4, ge=0, le=100)
    request: dict[str, JsonValue] = Field(default_factory=dict)

    @property
    def reply_limit(self) -> int:
        """`max_tokens`, unless `request` sets its own."""
        own = self.request.get("max_completion_tokens", self.request.get("max_tokens"))
        return own if isinstance(own, int) else self.max_tokens

    def __call__(self, messages: list[Message]) -> str:
        text: str = self._backend().complete(self, messages)
        return text

    def _backend(self) -> Any:
        return importlib.import_module(f"envtune_gym.models.{'endpoint' if self.url else 'local_chat'}")

    def load(self) -> None:
        """Fail now, and not in mid-run, if a local model can't be had."""
        if self.url is None:
            require_extra("train", "A local model")
            self._backend().loaded(self.model)


def is_endpoint(text: str) -> bool:
    return _ENDPOINT.fullmatch(text) is not None


def model_name(text: str) -> str:
    """The name without the URL, which may change and which a shared file should not hold."""
    return endpoint[1] if (endpoint := _ENDPOINT.fullmatch(text)) else text


def chat_model(
    name: str, value: object, others: str = "", settings: Mapping[str, Any] | None = None
) -> ChatModel:
    """The model that the argument `name` stands for.

    Args:
        others: The argument's other valid values, for the error message.
        settings: Fields of `ChatSettings`, in place of their defaults.
    """
    if callable(value):
        return value
    if isinstance(value, str):
        if endpoint := _ENDPOINT.fullmatch(value):
            value = {"model": endpoint[1], "url": endpoint[2]}
        elif "://" not in value and ("/" in value or (value and Path(value).is_dir())):
            value = {"model": value}
    if not isinstance(value, Mapping):
        raise UsageError(f"{name}={value!r} is not valid. Use {others}a chat model: {FORMS}.")
    with validating(f"{name}: ", "A url is like http://localhost:8000/v1", keys=ChatSettings.model_fields):
        model = ChatSettings.model_validate({**(settings or {}), **value})
    model.load()
    return model


def read_player(user: object) -> Player:
    """Read the `user` argument: "scripted", "none", or a chat model."""
    if user == "scripted":
        return "scripted"
    return "none" if user == "none" else chat_model("user", user, others="'scripted', 'none', or ")
