"""A big table of records that episodes share, and of which each copies only what it writes."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeAlias

from envtune_gym.core.cloning import clone

Record: TypeAlias = dict[str, Any]


class Table(Mapping[str, Record]):
    """A record is never changed in place: take a `draft` of it, and store that once nothing can fail.

    Args:
        load: Gives the shared records, from a cache. It is what gets pickled, in place of them.
    """

    def __init__(self, load: Callable[[], Mapping[str, Record]], changes: Mapping[str, Record] = {}) -> None:
        self._load, self._shared = load, load()
        self.changes = dict(changes)

    def __getitem__(self, key: str) -> Record:
        return self.changes.get(key) or self._shared[key]

    def __setitem__(self, key: str, record: Record) -> None:
        if record == self._shared.get(key):
            self.changes.pop(key, None)
        else:
            self.changes[key] = record

    def __iter__(self) -> Iterator[str]:
        yield from self._shared
        yield from (key for key in self.changes if key not in self._shared)

    def __len__(self) -> int:
        return len(self._shared) + sum(key not in self._shared for key in self.changes)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Table) or self.changes != other.changes:
            return False
        return self._shared is other._shared or self._shared == other._shared  # two threads may each load one

    def __reduce__(self) -> tuple[Any, ...]:
        return Table, (self._load, self.changes)

    def __deepcopy__(self, memo: dict[int, Any]) -> "Table":
        return Table(self._load, self.changes)

    def draft(self, key: str) -> Record:
        copied: Record = clone(self[key], {})
        return copied
