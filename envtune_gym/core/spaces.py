"""A space of arbitrary text that also works in `AsyncVectorEnv`'s shared memory."""

import multiprocessing
import string
import struct
from collections.abc import Sequence
from typing import Any, Self, overload

from gymnasium.spaces import Text
from gymnasium.vector.utils import create_shared_memory, read_from_shared_memory, write_to_shared_memory

from envtune_gym.core.cloning import clone, shallow

_SAMPLE_CHARS = string.ascii_letters + string.digits + ' <>/{}[]":,é語'
_SAMPLE_LENGTH = 64
_HEADER = struct.Struct("<I")


class UnicodeText(Text):
    """Any string of at most `max_length` characters.

    The stock `Text` admits only listed characters. Here the character set serves `sample` alone.
    """

    def __init__(self, max_length: int) -> None:
        super().__init__(max_length, min_length=0, charset=_SAMPLE_CHARS)

    def contains(self, x: Any) -> bool:
        return isinstance(x, str) and len(x) <= self.max_length

    def sample(self, mask: Any = None, probability: Any = None) -> str:
        """A random string; a short one, unless `mask` or `probability` says otherwise."""
        if mask is None and probability is None:
            mask = (int(self.np_random.integers(min(self.max_length, _SAMPLE_LENGTH) + 1)), None)
        return super().sample(mask, probability)

    @property
    def is_np_flattenable(self) -> bool:
        return False

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        copied = shallow(self)  # only the generator ever changes
        if self._np_random is not None:
            copied._np_random = clone(self._np_random, memo)
        return copied

    def __repr__(self) -> str:
        return f"UnicodeText({self.max_length})"


def _slot_size(space: UnicodeText) -> int:
    return _HEADER.size + 4 * space.max_length  # UTF-8 takes up to four bytes a character


def _slot(space: UnicodeText, memory: Any, index: int) -> memoryview:
    size = _slot_size(space)
    return memoryview(memory).cast("B")[index * size : (index + 1) * size]


class _SharedTexts(Sequence[str]):
    """A live view of the workers' observations.

    The vector env reads shared memory once and deep-copies that object at each step, so a tuple
    made at the time of reading would never change.
    """

    def __init__(self, space: UnicodeText, memory: Any, n: int) -> None:
        self._slots = [_slot(space, memory, index) for index in range(n)]

    def __len__(self) -> int:
        return len(self._slots)

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[str, ...]: ...
    def __getitem__(self, index: int | slice) -> str | tuple[str, ...]:
        if isinstance(index, slice):
            return tuple(self)[index]
        slot = self._slots[index]
        (length,) = _HEADER.unpack_from(slot)
        return str(slot[_HEADER.size : _HEADER.size + length], "utf-8", "surrogatepass")

    def __deepcopy__(self, memo: dict[int, Any]) -> tuple[str, ...]:
        return tuple(self)


@create_shared_memory.register(UnicodeText)
def _create(space: UnicodeText, n: int = 1, ctx: Any = multiprocessing) -> Any:
    return ctx.RawArray("B", n * _slot_size(space))


@read_from_shared_memory.register(UnicodeText)
def _read(space: UnicodeText, shared_memory: Any, n: int = 1) -> _SharedTexts:
    return _SharedTexts(space, shared_memory, n)


@write_to_shared_memory.register(UnicodeText)
def _write(space: UnicodeText, index: int, value: str, shared_memory: Any) -> None:
    data = value.encode("utf-8", "surrogatepass")
    slot = _slot(space, shared_memory, index)
    slot[_HEADER.size : _HEADER.size + len(data)] = data
    _HEADER.pack_into(slot, 0, len(data))
