"""Spaces of arbitrary text and of chat messages, which also work in `AsyncVectorEnv`'s shared memory."""

import marshal
import multiprocessing
import string
import struct
from collections.abc import Mapping, Sequence
from copy import copy
from typing import Any, Self

from gymnasium.spaces import Space, Text
from gymnasium.vector.utils import create_shared_memory, read_from_shared_memory, write_to_shared_memory

from envtune_gym.core.cloning import clone
from envtune_gym.core.text import Message

_SAMPLE_CHARS = string.ascii_letters + string.digits + ' <>/{}[]":,é語'
_SAMPLE_LENGTH = 64
_HEADER = struct.Struct("<I")
_MARSHAL_BYTES = 8


class _ObjectSpace(Space[Any]):
    """A space of Python objects, with a cheap deep copy."""

    @property
    def is_np_flattenable(self) -> bool:
        return False

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        copied = copy(self)  # only the generator ever changes
        if self._np_random is not None:
            copied._np_random = clone(self._np_random, memo)
        return copied

    def _sample_text(self) -> str:
        return "".join(self.np_random.choice([*_SAMPLE_CHARS], self.np_random.integers(_SAMPLE_LENGTH + 1)))


class UnicodeText(_ObjectSpace, Text):
    """Any string of at most `max_length` characters.

    The stock `Text` admits only listed characters. Here the character set serves `sample` alone.
    """

    def __init__(self, max_length: int) -> None:
        Text.__init__(self, max_length, min_length=0, charset=_SAMPLE_CHARS)

    def contains(self, x: Any) -> bool:
        return isinstance(x, str) and len(x) <= self.max_length

    def sample(self, mask: Any = None, probability: Any = None) -> str:
        """A random string; a short one, unless `mask` or `probability` says otherwise."""
        if mask is None and probability is None:
            mask = (int(self.np_random.integers(min(self.max_length, _SAMPLE_LENGTH) + 1)), None)
        return Text.sample(self, mask, probability)

    def __repr__(self) -> str:
        return f"UnicodeText({self.max_length})"


class MessageList(_ObjectSpace):
    """A list of chat messages, whose contents have at most `max_length` characters in all."""

    def __init__(self, max_length: int) -> None:
        super().__init__()
        self.max_length = max_length

    def contains(self, x: Any) -> bool:
        return (
            isinstance(x, list)
            and all(isinstance(m, dict) and "role" in m and isinstance(m.get("content"), str) for m in x)
            and sum(len(message["content"]) for message in x) <= self.max_length
        )

    def sample(self, mask: Any = None, probability: Any = None) -> list[Message]:
        return [Message(role="user", content=self._sample_text()[: self.max_length])]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, MessageList) and other.max_length == self.max_length

    def __repr__(self) -> str:
        return f"MessageList({self.max_length})"


class AssistantMessage(_ObjectSpace):
    """Any mapping. What the agent has put in it is for the env to judge."""

    def contains(self, x: Any) -> bool:
        return isinstance(x, Mapping)

    def sample(self, mask: Any = None, probability: Any = None) -> Message:
        return Message(role="assistant", content=self._sample_text())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, AssistantMessage)

    def __repr__(self) -> str:
        return "AssistantMessage()"


def _slot_size(space: UnicodeText | MessageList) -> int:
    # UTF-8 takes up to four bytes a character. Messages also have their roles and the ids of calls.
    return _HEADER.size + _MARSHAL_BYTES + (4 if isinstance(space, UnicodeText) else 6) * space.max_length


def _slot(space: UnicodeText | MessageList, memory: Any, index: int) -> memoryview:
    size = _slot_size(space)
    return memoryview(memory).cast("B")[index * size : (index + 1) * size]


class _SharedObservations(Sequence[Any]):
    """A live view of the workers' observations.

    The vector env reads shared memory once and deep-copies that object at each step, so a tuple
    made at the time of reading would never change.
    """

    def __init__(self, space: UnicodeText | MessageList, memory: Any, n: int) -> None:
        self._slots = [_slot(space, memory, index) for index in range(n)]

    def __len__(self) -> int:
        return len(self._slots)

    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return tuple(self)[index]
        slot = self._slots[index]
        (length,) = _HEADER.unpack_from(slot)
        return marshal.loads(slot[_HEADER.size : _HEADER.size + length]) if length else ""

    def __deepcopy__(self, memo: dict[int, Any]) -> tuple[Any, ...]:
        return tuple(self)


@create_shared_memory.register
def _create(space: UnicodeText | MessageList, n: int = 1, ctx: Any = multiprocessing) -> Any:
    return ctx.RawArray("B", n * _slot_size(space))


@read_from_shared_memory.register
def _read(space: UnicodeText | MessageList, shared_memory: Any, n: int = 1) -> Any:
    return _SharedObservations(space, shared_memory, n)


@write_to_shared_memory.register
def _write(space: UnicodeText | MessageList, index: int, value: Any, shared_memory: Any) -> None:
    data = marshal.dumps(str(value) if isinstance(value, str) else value)  # it keeps lone surrogates
    slot = _slot(space, shared_memory, index)
    slot[_HEADER.size : _HEADER.size + len(data)] = data
    _HEADER.pack_into(slot, 0, len(data))
