"""ASGI middleware that closes every route of an OpenEnv server that an episode does not need."""

import asyncio
import json
from collections.abc import Awaitable, Callable, MutableMapping
from contextlib import suppress
from typing import Any

Event = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Event]]
Send = Callable[[Event], Awaitable[None]]

_PAGES = ("/health", "/metadata", "/schema")
_POLICY_VIOLATION = 1008


class RouteFilter:
    """Lets through `/ws` and three pages, and drops a client that is idle.

    OpenEnv's other routes make an env for each request, or sessions that outlive their client, and read
    bodies of any size. Its own timeout frees an idle session but leaves the socket open.
    """

    def __init__(self, app: Callable[[Event, Receive, Send], Awaitable[None]], idle_seconds: float) -> None:
        self._app = app
        self._idle_seconds = idle_seconds

    async def __call__(self, scope: Event, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":
            # Any web page can open a WebSocket to loopback, but its browser names the page's origin.
            if scope["path"] != "/ws" or scope["query_string"] or b"origin" in dict(scope["headers"]):
                await send({"type": "websocket.close"})
            else:
                connection = _Connection(receive, send, self._idle_seconds)
                await self._app(scope, connection.receive, connection.send)
        elif scope["type"] == "http" and not (scope["method"] == "GET" and scope["path"] in _PAGES):
            headers = [(b"content-type", b"text/plain"), (b"connection", b"close")]
            await send({"type": "http.response.start", "status": 404, "headers": headers})
            await send({"type": "http.response.body", "body": b"Episodes are played over the WebSocket /ws.\n"})
        else:
            await self._app(scope, receive, send)


class _Connection:
    """Once it has ended, the app's sends go nowhere and its next read is a disconnect, so it cleans up."""

    def __init__(self, receive: Receive, send: Send, idle_seconds: float) -> None:
        self._receive, self._send, self._idle_seconds = receive, send, idle_seconds
        self._ended = False

    async def receive(self) -> Event:
        if not self._ended:
            try:
                event = await asyncio.wait_for(self._receive(), self._idle_seconds)
            except TimeoutError:
                await self._end(f"Idle for {self._idle_seconds:g} seconds; see --idle-timeout.")
            else:
                if event["type"] != "websocket.receive" or _is_known_request(event.get("text")):
                    return event
                await self._end("Send JSON text whose type is reset, step, state or close.")
        return {"type": "websocket.disconnect", "code": _POLICY_VIOLATION}

    async def send(self, event: Event) -> None:
        if not self._ended:
            try:
                await asyncio.wait_for(self._send(event), self._idle_seconds)
            except (OSError, RuntimeError):  # it has gone, or has stopped reading
                self._ended = True

    async def _end(self, reason: str) -> None:
        await self.send({"type": "websocket.close", "code": _POLICY_VIOLATION, "reason": reason})
        self._ended = True


def _is_known_request(text: str | None) -> bool:
    with suppress(ValueError, RecursionError, TypeError, KeyError):
        return json.loads(text or "")["type"] in ("reset", "step", "state", "close")
    return False
