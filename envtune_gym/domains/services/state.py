"""The state that every service has: tables of flat records."""

import zlib
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

from envtune_gym.authoring import Domain

Record: TypeAlias = dict[str, str | int | float | bool | None]


@dataclass
class ServiceState(Domain):
    """Each service is a subclass, with tools of its own.

    Attributes:
        me: The id of the user's own record, if the spec names a `user`.
        tables: By kind of record, and then by id. A record holds its `id`, and refers to others by theirs.
            Working copies share their records, so a change replaces one and never writes into it.
    """

    only_own_results = True

    today: str
    me: str | None
    tables: dict[str, dict[str, Record]]

    def working_copy(self) -> Self:
        return type(self)(self.today, self.me, {name: table.copy() for name, table in self.tables.items()})

    def new_id(self, record: str, prefix: str, about: object) -> str:
        """It depends on what the record is `about`, so that creating two in either order gives the same ids."""
        number = zlib.crc32(f"{self.today}{about!a}".lower().replace(".'", "'").encode())
        while (new := f"{prefix}-{1000 + number % 9000}") in self.tables[record]:
            number += 1
        return new

    def compared_state(self) -> object:
        """Every record. In a text, letter case and a final full stop make no difference."""
        return _AnyCase(self.tables)

    @staticmethod
    def normalize_result(tool: str, arguments: dict[str, Any], result: Any) -> Hashable | None:
        """A record counts by its id. Whoever saw it once can follow the changes that they made to it."""
        return str(result["id"]) if "id" in result else None

    @staticmethod
    def contained_results(tool: str, arguments: dict[str, Any], result: Any) -> Iterable[Hashable]:
        """A listing, or the result of a change, is as good as fetching each record in it."""
        return [row["id"] for row in records_in(result)]


@dataclass(eq=False, slots=True)
class _AnyCase:
    """Tables that are equal but for case. It looks into a record only if it differs, which few do."""

    tables: dict[str, dict[str, Record]]

    def __eq__(self, other: object) -> bool:
        assert isinstance(other, _AnyCase)
        for table, theirs in zip(self.tables.values(), map(other.tables.get, self.tables), strict=True):
            if table != theirs:
                if theirs is None or table.keys() != theirs.keys():
                    return False
                for key, row in table.items():
                    if row is not theirs[key] and row != theirs[key] and _folded(row) != _folded(theirs[key]):
                        return False
        return True


def _folded(row: Record) -> list[object]:
    return [item.lower().rstrip(".") if isinstance(item, str) else item for item in row.values()]


def records_in(result: dict[str, Any]) -> list[Record]:
    """The records that a tool's result shows."""
    if "id" in result:
        return [result]
    parts = result.values()
    return [row for part in parts for row in (part if type(part) is list else (part,)) if type(row) is dict]
