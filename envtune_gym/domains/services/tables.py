"""A service's kinds of record, with the names and filters that follow from the spec."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from envtune_gym.core.text import nearest
from envtune_gym.domains.services.schema import RecordSpec, SpecError, Value
from envtune_gym.domains.services.state import Record, ServiceState

PLACEHOLDER = re.compile(r"\{(\w+)\}")


@dataclass(frozen=True)
class Table:
    """One kind of record.

    Attributes:
        called: The ways in which a user refers to one, each with the fields that it names.
        filters: The fields by which its listing can be narrowed.
    """

    name: str
    plural: str
    spec: RecordSpec
    fields: Mapping[str, Value]
    called: tuple[tuple[str, tuple[str, ...]], ...]
    filters: tuple[str, ...]

    @cached_property
    def noun(self) -> str:
        return self.name.replace("_", " ")

    @cached_property
    def label(self) -> str:
        """The one field, such as a name, that is enough to refer to a record; empty if there is none."""
        lone = (names[0] for _, names in self.called if len(names) == 1)
        return next((name for name in lone if not self.fields[name].record), "")

    @cached_property
    def getter(self) -> str:
        return f"get_{self.name}"

    @cached_property
    def lister(self) -> str:
        return f"list_{self.plural}"

    def matching(self, state: ServiceState, filters: Mapping[str, Any]) -> list[Record]:
        """The records that a listing shows. A free text matches in part, and in any letter case."""
        rows = list(state.tables[self.name].values())
        for name, wanted in filters.items():
            value = self.fields[name]
            if value.words or value.person or value.pattern:
                part = wanted.lower()
                rows = [row for row in rows if part in str(row[name] or "").lower()]
            else:
                rows = [row for row in rows if row[name] == wanted]
        return rows

    def pages(self, rows: list[Record]) -> list[list[Record]]:
        size = self.spec.page_size or len(rows) or 1
        return [rows[start : start + size] for start in range(0, len(rows), size)] or [[]]


def parameter(name: str, value: Value) -> str:
    """A tool's name for an argument or a filter."""
    return f"{name}_id" if value.record else name


def known(key: str, what: str, name: str, names: Iterable[str]) -> str:
    """`name`, if it is one of `names`."""
    names = list(names)
    if name not in names:
        meant = nearest(name, names)
        fix = f"Did you mean {meant!r}?" if meant else f"Use one of: {', '.join(names)}."
        raise SpecError(key, f"there is no {what} {name!r}. {fix}")
    return name


def resolved(key: str, values: Mapping[str, Value], records: Mapping[str, RecordSpec]) -> dict[str, Value]:
    """The types, with each `like = "record.field"` replaced by that field's."""
    found = {}
    for name, value in values.items():
        if value.like:
            record, _, field = value.like.partition(".")
            fields = records[known(f"{key}.{name}", "record", record, records)].fields
            own = {"equals": ""} | {given: getattr(value, given) for given in value.model_fields_set - {"like"}}
            value = fields[known(f"{key}.{name}", f"field of {record}", field, fields)].model_copy(update=own)
            if value.like:
                raise SpecError(f"{key}.{name}", f"{record}.{field} is itself like another. Name that one.")
        if value.record:
            known(f"{key}.{name}", "record", value.record, records)
        found[name] = value
    return found


def make_tables(records: Mapping[str, RecordSpec]) -> dict[str, Table]:
    tables: dict[str, Table] = {}
    for name, spec in records.items():
        key = f"records.{name}"
        fields, plural = resolved(f"{key}.fields", spec.fields, records), spec.plural or f"{name}s"
        if any(spec.id == other.spec.id for other in tables.values()):
            raise SpecError(f"{key}.id", f"another record has the prefix {spec.id!r}. Give each its own.")
        if plural == name or {"id", "page"} & fields.keys():
            raise SpecError(key, "its plural has to differ from its name, and no field may be `id` or `page`.")
        called = tuple(
            (text, tuple(known(f"{key}.called", "field", each, fields) for each in PLACEHOLDER.findall(text)))
            for text in spec.called or ["{name}"] * ("name" in fields)
        )
        filters = {
            *(known(f"{key}.filters", "field", each, fields) for each in spec.filters),
            *(each for _, names in called for each in names),
            *(each for each, value in fields.items() if value.record or each == "status"),
        }
        tables[name] = Table(name, plural, spec, fields, called, tuple(f for f in fields if f in filters))
    return tables
