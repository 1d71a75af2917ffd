"""Works out the look-ups of a reference solution from what its formulas have read."""

from collections.abc import Mapping
from typing import Any

from envtune_gym.authoring import Call, prerequisite
from envtune_gym.domains.services.formulas import Reads
from envtune_gym.domains.services.state import Record, ServiceState
from envtune_gym.domains.services.tables import Table, parameter

# With more fetches or listings of one table than this, one wider listing is the natural way.
_MOST_OF_A_TABLE = 2


class Lookups:
    """The calls of one request so far, and the records that the agent has been shown.

    Args:
        seen: By id, each record as an earlier request's calls showed it.
    """

    def __init__(self, seen: Mapping[str, Record]) -> None:
        self.calls: list[Call] = []
        self.seen = dict(seen)
        self._listed: list[tuple[Table, Mapping[str, Any]]] = []

    def add_change(self, made: Call, shown: list[Record]) -> None:
        self.calls.append(made)
        self.seen.update({str(row["id"]): row for row in shown})
        self._listed = []

    def find(self, table: Table, filters: Mapping[str, Any], state: ServiceState, until: str = "") -> None:
        """List the matching records, page by page. With `until`, stop at the page that has this id."""
        if any(other is table and wider.items() <= filters.items() for other, wider in self._listed):
            return
        arguments = {parameter(name, table.fields[name]): value for name, value in filters.items()}
        for number, rows in enumerate(table.pages(table.matching(state, filters)), 1):
            self.calls.append(
                prerequisite(table.lister, **arguments, **({"page": number} if number > 1 else {}))
            )
            self.seen.update({str(row["id"]): row for row in rows})
            if any(row["id"] == until for row in rows):
                return
        self._listed.append((table, filters))

    def cover(self, reads: Reads, state: ServiceState) -> None:
        """Add the calls that show all that has been read since the last time."""
        events, reads.events = reads.events, []
        for index, (table, what) in enumerate(events):
            if isinstance(what, dict):
                scans = [other for each, other in events[index:] if each is table and isinstance(other, dict)]
                if len({tuple(scan.items()) for scan in scans}) > _MOST_OF_A_TABLE:
                    what = {name: v for name, v in what.items() if all(scan.get(name) == v for scan in scans)}
                self.find(table, what, state)
            elif not self.knows(table, what, state):
                ids = {other for each, other in events[index:] if each is table and isinstance(other, str)}
                if sum(not self.knows(table, other, state) for other in ids) > _MOST_OF_A_TABLE:
                    self.find(table, {}, state)
                else:
                    self.calls.append(prerequisite(table.getter, **{f"{table.name}_id": what}))
                    self.seen[what] = state.tables[table.name][what]

    def knows(self, table: Table, record_id: str, state: ServiceState) -> bool:
        """Whether the agent has seen the record as it is now."""
        return self.seen.get(record_id) == state.tables[table.name].get(record_id)

    def require(self, records: Mapping[str, Table]) -> None:
        """Make the last look-up the one that is asked for. Any result that shows these records is as good."""
        last = self.calls[-1]
        parts = tuple(Call(table.getter, {f"{table.name}_id": key}) for key, table in records.items())
        self.calls[-1] = Call(
            last.name, last.arguments, parts=parts * (parts != (Call(last.name, last.arguments),))
        )
