"""A chat model as an MCP agent. It plays one episode: python mcp_agent.py MODEL URL SERVER_COMMAND..."""

import asyncio
import json
import os
import sys

from mcp import Client, StdioServerParameters, stdio_client
from openai import AsyncOpenAI


async def main(model, url, command, *arguments):
    api = AsyncOpenAI(base_url=url, api_key=os.environ.get("OPENAI_API_KEY", "none"))
    server = StdioServerParameters(command=command, args=list(arguments), env=dict(os.environ))
    async with api, Client(stdio_client(server)) as client:

        async def call(name, arguments=None):
            return [part.text for part in (await client.call_tool(name, arguments)).content]

        instructions, *heard = await call("envtune-request")
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": "\n".join(heard)}]
        while not heard[-1].startswith("The episode is over."):
            # This loop reads the requests and sends the answers, so the model needs only the env's tools.
            listed = [
                tool for tool in (await client.list_tools()).tools if not tool.name.startswith("envtune-")
            ]
            tools = [{"type": "function", "function": as_function(tool)} for tool in listed]
            completion = await api.chat.completions.create(model=model, messages=messages, tools=tools)
            reply = completion.choices[0].message
            messages.append(reply.to_dict(exclude_none=True))
            for own in reply.tool_calls or ():
                heard = await call(own.function.name, as_object(own.function.arguments))
                messages.append({"role": "tool", "tool_call_id": own.id, "content": "\n".join(heard)})
            if not reply.tool_calls:
                heard = await call("envtune-answer", {"text": reply.content or ""})
                messages.append({"role": "user", "content": "\n".join(heard)})
        print(*await call("envtune-verdicts"))


def as_function(tool):
    return {"name": tool.name, "description": tool.description, "parameters": tool.input_schema}


def as_object(text):
    """MCP carries arguments only as an object. Anything else goes under a key that the env refuses."""
    try:
        return {**json.loads(text)}
    except (ValueError, TypeError):
        return {"not a JSON object": text}


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
