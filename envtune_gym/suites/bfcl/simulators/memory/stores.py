"""Bounded tables of text entries, by key or by number. A memory has two: a small core and a large archive."""

import re
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from envtune_gym.core.text import nearest
from envtune_gym.core.tool import ToolError
from envtune_gym.suites.bfcl.simulators.memory import ranking

Key = TypeVar("Key", str, int)
_SNAKE_CASE = re.compile(r"[a-z]+(?:_[a-z0-9]+)*")
_LONGEST_KEY = 200


@dataclass
class Store(Generic[Key]):
    """Holds at most `size` entries, each of at most `length` characters."""

    size: int
    length: int
    entries: dict[Key, str] = field(default_factory=dict)
    next_id: int = 0

    def get(self, key: Key) -> str:
        if key not in self.entries:
            meant = nearest(key, map(str, self.entries)) if isinstance(key, str) else None
            raise ToolError("entry_not_found", "No such entry", key=key, nearest=meant)
        return self.entries[key]

    def replace(self, key: Key, text: str) -> dict[str, str]:
        self.get(key)
        self._put(key, text)
        return {"status": "Replaced."}

    def remove(self, key: Key) -> dict[str, str]:
        self.get(key)
        del self.entries[key]
        return {"status": "Removed."}

    def clear(self) -> dict[str, str]:
        self.entries, self.next_id = {}, 0
        return {"status": "Cleared."}

    def _put(self, key: Key, text: str) -> None:
        if key not in self.entries and len(self.entries) >= self.size:
            raise ToolError("memory_full", "The memory is full", size=self.size)
        check_length(text, self.length)
        self.entries[key] = text


@dataclass
class KeyedStore(Store[str]):
    def add(self, key: str, text: str) -> dict[str, str]:
        if len(key) > _LONGEST_KEY or not _SNAKE_CASE.fullmatch(key):
            raise ToolError("invalid_key", "Invalid key", key=key)
        if key in self.entries:
            raise ToolError("key_taken", "The key exists", key=key)
        self._put(key, text)
        return {"status": "Added."}

    def search(self, query: str, count: int) -> dict[str, Any]:
        keys = list(self.entries)
        ranked = sorted(zip(ranking.bm25_scores(query, keys), keys, strict=True), key=lambda pair: -pair[0])
        return {"ranked_results": ranked[: max(0, count)]}


@dataclass
class NumberedStore(Store[int]):
    def add(self, text: str) -> dict[str, int]:
        self._put(self.next_id, text)
        self.next_id += 1
        return {"id": self.next_id - 1}

    def everything(self) -> dict[str, Any]:
        return {"result": [{"id": number, "text": text} for number, text in self.entries.items()]}

    def search(self, query: str, count: int) -> dict[str, Any]:
        scores = zip(ranking.embedding_scores(query, [*self.entries.values()]), self.entries, strict=True)
        best = sorted(scores, key=lambda pair: -pair[0])[: max(0, count)]
        return {"result": [{"id": n, "similarity_score": score, "text": self.entries[n]} for score, n in best]}


def check_length(text: str, most: int) -> None:
    if len(text) > most:
        raise ToolError("too_long", "The text is too long", length=len(text), most=most)
