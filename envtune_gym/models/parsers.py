"""Chooses the response template with which transformers' `parse_response` reads a model's replies."""

import re
from collections.abc import Callable, Mapping, Sequence
from types import SimpleNamespace
from typing import Any

from trl import chat_template_utils as shipped

from envtune_gym.errors import UsageError, check_choice
from envtune_gym.models.decoder import Parser, parser_fits
from envtune_gym.models.encoder import ChatEncoder

_THOUGHT = {"open": "<think>", "close_pattern": r"</think>\s*", "content": "text"}


def _bare_list(opening: str, content: str) -> dict[str, Any]:
    """For a model that writes its calls as one list, with no marker around it."""
    calls = {
        "open_pattern": rf"(?<=\A|</think>\s*)\s*(?={opening})",
        "content": content,
        "transform_each": True,
        "transform": {"type": "function", "function": {"name": "{name}", "arguments": "{arguments}"}},
    }
    return {"fields": {"reasoning_content": _THOUGHT, "tool_calls": calls, "content": {"content": "text"}}}


def _gpt_oss() -> dict[str, Any]:
    """TRL's reads a call as the template writes it. The model also puts the recipient after the channel."""
    fields: Any = shipped.gptoss_template["fields"]
    opening = r"to=functions\.(?P<name>[\w.-]+)[^{]*?<\|message\|>"
    calls = {**fields["tool_calls"], "open_pattern": opening}
    return {**shipped.gptoss_template, "fields": {**fields, "tool_calls": calls}}


FORMATS: Mapping[str, dict[str, Any]] = {
    "hermes": shipped.qwen3_template,
    "qwen_xml": shipped.qwen3_5_template,
    "glm": shipped.glm4moe_template,
    "llama": shipped.llama3_template,
    "gpt_oss": _gpt_oss(),
    "json_list": _bare_list(r"\[\s*\{", "json"),
    "python_list": _bare_list(r"\[\s*[\w.]+\(", "python-call-list"),
}


def find_parser(chat: ChatEncoder, name: str | None = None) -> Parser:
    """In order: the named format, the tokenizer's own, TRL's for this template, or the first that fits it."""
    if name is not None:
        check_choice("parser", name, FORMATS)
        return _parser(chat, FORMATS[name], own=False)
    if template := getattr(chat.tokenizer, "response_template", None) or _from_trl(chat.tokenizer):
        return _parser(chat, FORMATS["gpt_oss"] if template is shipped.gptoss_template else template, own=True)
    for parser in (_parser(chat, template, own=False) for template in FORMATS.values()):
        if parser_fits(chat, parser):
            return parser
    raise UsageError(
        f"No parser is known for the tool calls of {chat.tokenizer.name_or_path}. Name one with --parser, or "
        f"sampling.parser in a recipe: {', '.join(FORMATS)}. Or choose a text protocol, such as native."
    )


def _from_trl(tokenizer: Any) -> dict[str, Any] | None:
    stand_in: Any = SimpleNamespace(chat_template=tokenizer.chat_template)  # TRL changes what it is given
    try:
        template: dict[str, Any] = shipped.add_response_schema(stand_in).response_template
    except ValueError:
        return None
    return template


def _parser(chat: ChatEncoder, template: dict[str, Any], own: bool) -> Parser:
    """A template that is not the model's `own` knows neither how its replies begin nor how they stop."""
    if not own:
        template = {"defaults": {}, "fields": template["fields"], "start_anchor_pattern": r"\A"}
    prefix = chat.template.reply_prefix if own else chat.template.thought_prefix
    mentions: Callable[[str], bool] = repr(template["fields"]).replace("\\", "").__contains__
    calls = template["fields"].get("tool_calls", {})
    # In XML every value is text, until the schema gives it a type. In JSON the model has to get it right.
    untyped = calls.get("content") not in ("json", "python-call-list")
    # Llama has two stop tokens for a call, and its format lists one. Any other is read as that one.
    ends = re.search(r"<\|\w+\|>", calls.get("close_pattern", "").replace("\\", ""))

    def parse(text: str, stop: str, tools: Sequence[dict[str, Any]]) -> dict[str, Any]:
        if stop and not mentions(stop):
            stop = ends[0] if ends else ""
        message: dict[str, Any] = chat.tokenizer.parse_response(
            text + stop, template, prefix=prefix, tools=list(tools) if untyped else None
        )
        return message

    return parse
