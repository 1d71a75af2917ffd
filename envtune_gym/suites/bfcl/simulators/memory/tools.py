"""The three kinds of memory: keys and values, texts found by embedding, and one running summary."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any, ClassVar

from envtune_gym.core.domain import Domain
from envtune_gym.core.text import to_json
from envtune_gym.core.tool import ToolError, tool
from envtune_gym.suites.bfcl.simulators.memory.stores import KeyedStore, NumberedStore, check_length

# How many entries, and how many characters in each.
CORE, ARCHIVE = (7, 300), (50, 2000)
SUMMARY_LENGTH = 10_000
_TWO_PARTS = "Your core memory is small, and shown here. Your archive is larger, and has to be searched."


class Memory(Domain):
    """`needs` are the libraries that a store's tools import."""

    name = "memory"
    arguments_matter = False
    needs: ClassVar[tuple[str, ...]] = ()

    def prompt_text(self) -> str:
        """The part of the memory that a new conversation's prompt shows."""
        raise NotImplementedError


@dataclass
class KeyValueMemory(Memory):
    needs = ("rank_bm25",)

    core: KeyedStore = field(default_factory=partial(KeyedStore, *CORE))
    archival: KeyedStore = field(default_factory=partial(KeyedStore, *ARCHIVE))

    def prompt_text(self) -> str:
        return f"{_TWO_PARTS}\nCore memory: {to_json(self.core.entries)}"

    @tool
    def core_memory_add(self, key: str, value: str) -> dict[str, Any]:
        """Add an entry to the core memory.

        Args:
            key: In snake_case.
            value: At most 300 characters.
        """
        return self.core.add(key, value)

    @tool
    def core_memory_replace(self, key: str, value: str) -> dict[str, Any]:
        """Give an entry of the core memory a new value.

        Args:
            key: In snake_case.
            value: At most 300 characters.
        """
        return self.core.replace(key, value)

    @tool
    def core_memory_remove(self, key: str) -> dict[str, Any]:
        """Remove an entry from the core memory.

        Args:
            key: In snake_case.
        """
        return self.core.remove(key)

    @tool
    def core_memory_clear(self) -> dict[str, Any]:
        """Empty the core memory."""
        return self.core.clear()

    @tool
    def core_memory_retrieve(self, key: str) -> dict[str, Any]:
        """Read an entry of the core memory.

        Args:
            key: In snake_case.
        """
        return {"value": self.core.get(key)}

    @tool
    def core_memory_list_keys(self) -> dict[str, Any]:
        """List the keys of the core memory."""
        return {"keys": list(self.core.entries)}

    @tool
    def core_memory_key_search(self, query: str, k: int = 5) -> dict[str, Any]:
        """Rank the keys of the core memory by the words that they share with a query.

        Args:
            query: Some words.
            k: How many keys.
        """
        return self.core.search(query, k)

    @tool
    def core_memory_retrieve_all(self) -> dict[str, Any]:
        """Read all of the core memory."""
        return self.core.entries

    @tool
    def archival_memory_add(self, key: str, value: str) -> dict[str, Any]:
        """Add an entry to the archive.

        Args:
            key: In snake_case.
            value: At most 2,000 characters.
        """
        return self.archival.add(key, value)

    @tool
    def archival_memory_replace(self, key: str, value: str) -> dict[str, Any]:
        """Give an entry of the archive a new value.

        Args:
            key: In snake_case.
            value: At most 2,000 characters.
        """
        return self.archival.replace(key, value)

    @tool
    def archival_memory_remove(self, key: str) -> dict[str, Any]:
        """Remove an entry from the archive.

        Args:
            key: In snake_case.
        """
        return self.archival.remove(key)

    @tool
    def archival_memory_clear(self) -> dict[str, Any]:
        """Empty the archive."""
        return self.archival.clear()

    @tool
    def archival_memory_retrieve(self, key: str) -> dict[str, Any]:
        """Read an entry of the archive.

        Args:
            key: In snake_case.
        """
        return {"value": self.archival.get(key)}

    @tool
    def archival_memory_list_keys(self) -> dict[str, Any]:
        """List the keys of the archive."""
        return {"keys": list(self.archival.entries)}

    @tool
    def archival_memory_key_search(self, query: str, k: int = 5) -> dict[str, Any]:
        """Rank the keys of the archive by the words that they share with a query.

        Args:
            query: Some words.
            k: How many keys.
        """
        return self.archival.search(query, k)


@dataclass
class VectorMemory(Memory):
    needs = ("sentence_transformers",)

    core: NumberedStore = field(default_factory=partial(NumberedStore, *CORE))
    archival: NumberedStore = field(default_factory=partial(NumberedStore, *ARCHIVE))

    def prompt_text(self) -> str:
        return f"{_TWO_PARTS}\nCore memory: {to_json(self.core.everything()['result'])}"

    @tool
    def core_memory_add(self, text: str) -> dict[str, Any]:
        """Add an entry to the core memory.

        Args:
            text: At most 300 characters.
        """
        return self.core.add(text)

    @tool
    def core_memory_update(self, vec_id: int, new_text: str) -> dict[str, Any]:
        """Give an entry of the core memory a new text.

        Args:
            vec_id: Its id.
            new_text: At most 300 characters.
        """
        return self.core.replace(vec_id, new_text)

    @tool
    def core_memory_remove(self, vec_id: int) -> dict[str, Any]:
        """Remove an entry from the core memory.

        Args:
            vec_id: Its id.
        """
        return self.core.remove(vec_id)

    @tool
    def core_memory_clear(self) -> dict[str, Any]:
        """Empty the core memory."""
        return self.core.clear()

    @tool
    def core_memory_retrieve(self, query: str, top_k: int = 5) -> dict[str, Any]:
        """Find the entries of the core memory that are nearest in meaning to a query.

        Args:
            query: Any text.
            top_k: How many entries.
        """
        return self.core.search(query, top_k)

    @tool
    def core_memory_retrieve_all(self) -> dict[str, Any]:
        """Read all of the core memory."""
        return self.core.everything()

    @tool
    def archival_memory_add(self, text: str) -> dict[str, Any]:
        """Add an entry to the archive.

        Args:
            text: At most 2,000 characters.
        """
        return self.archival.add(text)

    @tool
    def archival_memory_update(self, vec_id: int, new_text: str) -> dict[str, Any]:
        """Give an entry of the archive a new text.

        Args:
            vec_id: Its id.
            new_text: At most 2,000 characters.
        """
        return self.archival.replace(vec_id, new_text)

    @tool
    def archival_memory_remove(self, vec_id: int) -> dict[str, Any]:
        """Remove an entry from the archive.

        Args:
            vec_id: Its id.
        """
        return self.archival.remove(vec_id)

    @tool
    def archival_memory_clear(self) -> dict[str, Any]:
        """Empty the archive."""
        return self.archival.clear()

    @tool
    def archival_memory_retrieve(self, query: str, top_k: int = 5) -> dict[str, Any]:
        """Find the entries of the archive that are nearest in meaning to a query.

        Args:
            query: Any text.
            top_k: How many entries.
        """
        return self.archival.search(query, top_k)

    @tool
    def archival_memory_retrieve_all(self) -> dict[str, Any]:
        """Read all of the archive."""
        return self.archival.everything()


@dataclass
class SummaryMemory(Memory):
    text: str = ""

    def prompt_text(self) -> str:
        return f"Your memory: {to_json(self.text)}"

    @tool
    def memory_append(self, text: str) -> dict[str, Any]:
        """Add to the end of the memory.

        Args:
            text: It is added as it is, with no space before it.
        """
        return self.memory_update(self.text + text)

    @tool
    def memory_update(self, text: str) -> dict[str, Any]:
        """Replace the whole memory.

        Args:
            text: At most 10,000 characters.
        """
        check_length(text, SUMMARY_LENGTH)
        self.text = text
        return {"status": "Updated."}

    @tool
    def memory_replace(self, old_text: str, new_text: str) -> dict[str, Any]:
        """Replace some text, wherever it stands in the memory.

        Args:
            old_text: Exactly as it stands.
            new_text: What takes its place.
        """
        if not old_text or old_text not in self.text:
            raise ToolError("text_not_found", "Not found")
        check_length(new_text, SUMMARY_LENGTH)  # first, since it may be put in thousands of times
        return self.memory_update(self.text.replace(old_text, new_text))

    @tool
    def memory_clear(self) -> dict[str, Any]:
        """Empty the memory."""
        return self.memory_update("")

    @tool
    def memory_retrieve(self) -> dict[str, Any]:
        """Read the memory."""
        if not self.text:
            raise ToolError("memory_empty", "The memory is empty")
        return {"memory_content": self.text}
