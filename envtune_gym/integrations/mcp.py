"""Serves an episode over MCP's stdio transport."""

import asyncio
import os
import signal
import sys
from contextlib import redirect_stdout
from typing import Any

from mcp import types
from mcp.server import NotificationOptions, Server
from mcp.server.stdio import stdio_server
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler, ToolsListChanged

from envtune_gym import __version__
from envtune_gym.integrations.mcp_episode import INSTRUCTIONS, ToolEpisode


def make_server(episode: ToolEpisode) -> Any:
    """The SDK's low-level server, which checks no arguments. The env does, and its errors are what to learn."""
    bus = InMemorySubscriptionBus()

    async def list_tools(context: Any, params: Any) -> Any:
        tools = [
            types.Tool(name=own["name"], description=own["description"], input_schema=own["parameters"])
            for own in episode.tools
        ]
        return types.ListToolsResult(tools=tools)

    async def call_tool(context: Any, params: Any) -> Any:
        before = episode.tools
        # It is not awaited, so calls run one at a time, and none is cancelled halfway.
        texts, failed = episode.call(params.name, params.arguments or {})
        if episode.tools != before:
            await bus.publish(ToolsListChanged())  # clients of protocol 2026-07-28 subscribe to it
            await context.session.send_tool_list_changed()  # older ones are just told
        return types.CallToolResult(content=[types.TextContent(text=text) for text in texts], is_error=failed)

    return Server(
        "envtune",
        version=__version__,
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_subscriptions_listen=ListenHandler(bus),
    )


def serve_stdio(episode: ToolEpisode) -> None:
    """Serve until the client closes stdin, dies or sends a signal. The episode is saved in each case."""
    try:
        asyncio.run(_serve(episode))
    except* BrokenPipeError:
        pass
    finally:
        episode.close()


async def _serve(episode: ToolEpisode) -> None:
    def leave() -> None:
        episode.close()
        os._exit(0)  # a normal exit would wait for the SDK's thread that reads stdin

    loop = asyncio.get_running_loop()
    for number in signal.Signals:
        if number.name in ("SIGINT", "SIGTERM", "SIGHUP"):
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(leave))
    server = make_server(episode)
    options = server.create_initialization_options(NotificationOptions(tools_changed=True))
    async with stdio_server() as streams:
        with redirect_stdout(sys.stderr):  # a user's tool may print
            await server.run(*streams, options)
