"""Serves an env over OpenEnv's WebSocket protocol, with one episode for each connection."""

import socket
from collections.abc import Callable
from functools import partial
from typing import Any, Self
from uuid import uuid4

import uvicorn
from fastapi import FastAPI
from openenv.core.env_server import Action, Environment, HTTPEnvServer, Observation, State
from openenv.core.env_server.types import EnvironmentMetadata
from pydantic import model_validator
from pydantic_core import PydanticCustomError

from envtune_gym import __version__
from envtune_gym.agents.driver import TextEnv
from envtune_gym.errors import UsageError
from envtune_gym.integrations.route_filter import RouteFilter


class Reply(Action):
    """The agent's reply: its `text`, or under the `messages` protocol its `message`."""

    text: str | None = None
    message: dict[str, Any] | None = None

    @model_validator(mode="after")
    def _has_one(self) -> Self:
        if (self.text is None) == (self.message is None):
            raise PydanticCustomError("missing", "Give either text or message")
        return self


class PolicyInput(Observation):
    """What the env returns. `done` holds for a truncated episode too, which has no score."""

    text: str
    info: dict[str, Any]
    truncated: bool = False


class Session(Environment):
    """A client's env. It sends only what `reset` and `step` return, which never holds the solution."""

    SUPPORTS_CONCURRENT_SESSIONS = True

    def __init__(self, make: Callable[[], TextEnv]) -> None:
        super().__init__()
        self._env = make()
        self._state = State()

    def reset(self, seed: int | None = None, episode_id: str | None = None, **options: Any) -> PolicyInput:
        if seed is not None and (type(seed) is not int or seed < 0):
            raise UsageError(f"seed={seed!r} is not valid. Use an int from 0 up.")
        state = State(episode_id=episode_id or uuid4().hex)
        _, info = self._env.reset(seed=seed, options=options)
        self._state = state
        return PolicyInput(text=_text(info), info=info)

    def step(self, action: Reply, timeout_s: float | None = None, **_: Any) -> PolicyInput:
        reply = action.message if action.text is None else action.text
        _, reward, terminated, truncated, info = self._env.step(reply)
        self._state.step_count += 1
        return PolicyInput(
            text=_text(info), info=info, reward=float(reward), done=terminated or truncated, truncated=truncated
        )

    @property
    def state(self) -> State:
        return self._state

    def get_metadata(self) -> EnvironmentMetadata:
        name = self._env.spec.id if self._env.spec else "envtune"
        return EnvironmentMetadata(name=name, description="Multi-turn tool use, as text.", version=__version__)

    def close(self) -> None:
        self._env.close()


def _text(info: dict[str, Any]) -> str:
    """The observation of a text protocol. That of `messages` is in the info."""
    return "\n\n".join(message["content"] for message in info["messages"])


def make_server(make: Callable[[], TextEnv], clients: int, idle_seconds: float, message_bytes: int) -> Any:
    """A uvicorn server, yet to be run."""
    app = FastAPI()
    HTTPEnvServer(partial(Session, make), Reply, PolicyInput, max_concurrent_envs=clients).register_routes(app)
    config = uvicorn.Config(
        RouteFilter(app, idle_seconds),
        ws_max_size=message_bytes,
        # A client that is busy sampling answers no ping. One that has gone meets the idle limit.
        ws_ping_interval=None,
        timeout_graceful_shutdown=5,
        log_level="warning",
    )
    return uvicorn.Server(config)


def listen(host: str, port: int) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        return socket.create_server(address, family=family, backlog=2048)
    except (OSError, UnicodeError) as error:
        reason = getattr(error, "strerror", None) or error
        raise UsageError(f"Can't listen on {host!r}, port {port}: {reason}. Change --host or --port.") from None
