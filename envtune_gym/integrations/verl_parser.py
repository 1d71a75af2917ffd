"""Reads a model's calls with verl's own parsers. The transformers that verl pins has no response templates."""

import asyncio
from collections.abc import Mapping, Sequence
from typing import Any

from verl.experimental.agent_loop.tool_parser import ToolParser
from verl.tools.schemas import OpenAIFunctionToolSchema

from envtune_gym.errors import UsageError
from envtune_gym.models.decoder import Parser, parser_fits
from envtune_gym.models.encoder import ChatEncoder

# verl's names for the formats that `sampling.parser` names.
_NAMES: Mapping[str, str] = {"qwen_xml": "qwen3_coder", "gpt_oss": "gpt-oss"}
_FINAL = "<|channel|>final<|message|>"


def verl_parser(
    chat: ChatEncoder, name: str | None, configured: str, loop: asyncio.AbstractEventLoop
) -> Parser:
    """The named parser, or else one that reads what the template writes, the `configured` one first."""
    known = [*ToolParser._registry]
    if name is not None and _NAMES.get(name, name) in known:
        return _parser(chat, _NAMES.get(name, name), loop)
    for parser in (_parser(chat, own, loop) for own in (configured, *known) if own in known and name is None):
        if parser_fits(chat, parser):
            return parser
    raise UsageError(
        f"verl has no parser for {name or 'this model'}. Set sampling.parser to one of {', '.join(known)}, "
        "or to one that you register with verl's ToolParser. Or choose a text protocol, such as native."
    )


def _parser(chat: ChatEncoder, name: str, loop: asyncio.AbstractEventLoop) -> Parser:
    parser = ToolParser.get_tool_parser(name, chat.tokenizer)

    def parse(text: str, stop: str, tools: Sequence[dict[str, Any]]) -> dict[str, Any]:
        # verl would run a call that the model only thought of.
        thought, closed, rest = (chat.template.thought_prefix + text).partition("</think>")
        if not closed and thought.lstrip().startswith("<think>"):
            return {"content": thought}
        thought, text = (thought.replace("<think>", "").strip(), rest) if closed else ("", text)
        tokens = chat.tokenizer.encode(text + stop, add_special_tokens=False)
        schemas = [OpenAIFunctionToolSchema.model_validate(_typed(tool)) for tool in tools]
        _, calls = asyncio.run_coroutine_threadsafe(parser.extract_tool_calls(tokens, schemas), loop).result()
        if len(calls) < text.count("</tool_call>"):
            raise ValueError("verl has left out a call that it could not read.")
        listed = [{"function": {"name": call.name, "arguments": call.arguments}} for call in calls]
        message = {"tool_calls": listed} if calls else {"content": text.rpartition(_FINAL)[2]}
        return {**message, "reasoning_content": thought} if thought else message

    return parse


def _typed(tool: dict[str, Any]) -> dict[str, Any]:
    """Just what verl's parsers use of a schema: each parameter's type, which verl requires."""
    properties = tool["function"]["parameters"]["properties"]
    types = {name: {"type": schema.get("type", "object")} for name, schema in properties.items()}
    parameters = {"type": "object", "properties": types, "required": []}
    return {**tool, "function": {**tool["function"], "parameters": parameters}}
