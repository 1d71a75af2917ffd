"""The tools that an agent has been shown, in each form that an episode needs them in."""

import re
from collections.abc import Mapping
from functools import cached_property, lru_cache
from typing import Any

from msgspec import to_builtins

from envtune_gym.core.tool_doc import ToolDoc

# As the env writes it: at the end of the system prompt, or before a request.
_TOOL_LIST = re.compile(r'\n\nTools:((?:\n\{"name": .*)+)\Z|\ANew tools:((?:\n\{"name": .*)+)\n\n')


class Toolbox:
    """Immutable, and shared by all episodes that show the same tools. Get one from `toolbox`."""

    def __init__(self, docs: tuple[ToolDoc, ...]) -> None:
        self._docs = docs
        self.by_name: Mapping[str, ToolDoc] = {doc.name: doc for doc in docs}

    def plus(self, docs: tuple[ToolDoc, ...]) -> "Toolbox":
        return toolbox(self._docs + docs)

    def text(self, style: str) -> str:
        """The tools' lines in a prompt."""
        return self._full if style == "full" else self._compact

    def openai_schemas(self, style: str = "full") -> list[dict[str, Any]]:
        """New copies, which the caller may change."""
        copies: list[dict[str, Any]] = to_builtins(self._schemas if style == "full" else self._short_schemas)
        return copies

    @cached_property
    def _full(self) -> str:
        return "\n".join([doc.full for doc in self._docs])

    @cached_property
    def _compact(self) -> str:
        return "\n".join([doc.compact for doc in self._docs])

    @cached_property
    def _schemas(self) -> list[dict[str, Any]]:
        return [doc.openai_schema for doc in self._docs]

    @cached_property
    def _short_schemas(self) -> list[dict[str, Any]]:
        return [doc.compact_schema for doc in self._docs]

    def __reduce__(self) -> tuple[Any, ...]:
        return Toolbox, (self._docs,)


toolbox = lru_cache(maxsize=512)(Toolbox)


def announce(tools: str, request: str) -> str:
    """A request that brings new tools, given a line each, for an agent whose prompt can't change."""
    return f"New tools:\n{tools}\n\n{request}"


def split_off_tools(message: str) -> tuple[str, list[str]]:
    """A message of the env's without its list of tools, and the lines of that list."""
    found = _TOOL_LIST.search(message)
    if found is None:
        return message, []
    return message[: found.start()] + message[found.end() :], (found[1] or found[2]).split("\n")[1:]
