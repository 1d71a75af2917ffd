"""A spec's action: the rules that a call has to meet, and what it then changes."""

from collections.abc import Iterable, Mapping
from typing import Any

from envtune_gym.authoring import ToolError
from envtune_gym.domains.services import values
from envtune_gym.domains.services.formulas import Compiler, Formula, Scope
from envtune_gym.domains.services.schema import ActionSpec, SpecError, Value
from envtune_gym.domains.services.state import Record
from envtune_gym.domains.services.tables import PLACEHOLDER, Table, known, parameter, resolved
from envtune_gym.generation.wording import listing, sentence


class RecordMaker:
    """Fills in the fields of a new record that nothing has given: by `start`, then `equals`, else None."""

    def __init__(self, table: Table, compiler: Compiler) -> None:
        self.table = table
        self._blank: Record = {"id": None} | {name: value.start for name, value in table.fields.items()}
        own = compiler.with_names(f"records.{table.name}", {"it": Value(record=table.name)})
        self._equals = {
            name: own.compile(f"records.{table.name}.fields.{name}", value.equals)
            for name, value in table.fields.items()
            if value.equals
        }

    def add(self, scope: Scope, record_id: str, given: Mapping[str, Any]) -> Record:
        row = scope.state.tables[self.table.name][record_id] = {**self._blank, **given, "id": record_id}
        for name, formula in self._equals.items():
            if name not in given:
                row[name] = formula(Scope(scope.state, {"it": record_id, "me": scope["me"]}))
        return row


class Action:
    """Every formula reads the state from before the call, so a call that fails changes nothing.

    Attributes:
        about: The type of the record that its result shows: the first that it creates, or else is given.
    """

    def __init__(
        self, name: str, spec: ActionSpec, compiler: Compiler, makers: Mapping[str, RecordMaker]
    ) -> None:
        key, tables = f"actions.{name}", compiler.tables
        self.name, self.spec, self._tables = name, spec, tables
        self.args = resolved(f"{key}.args", spec.args, {each: table.spec for each, table in tables.items()})
        self.parameters = {arg: parameter(arg, value) for arg, value in self.args.items()}
        created = {
            f"new_{known(f'{key}.create', 'record', each, tables)}": Value(record=each) for each in spec.create
        }
        own = compiler.with_names(f"{key}.args", self.args | created).with_lets(f"{key}.let", spec.let)
        self.lets = own.lets
        self._main = next((each for each, value in (created | self.args).items() if value.record), "")
        self.about = own.types.get(self._main)
        self._moves = [self._move(f"{key}.status.{arg}", arg, text) for arg, text in spec.status.items()]
        self._rules = [
            (
                code,
                own.compile(f"{key}.rules.{code}", rule.require),
                _named(own, f"{key}.rules.{code}", PLACEHOLDER.findall(rule.hint)),
            )
            for code, rule in spec.rules.items()
        ]
        self.policies = [
            (rule.text, own.compile(f"{key}.policy.{code}", rule.require)) for code, rule in spec.policy.items()
        ]
        self._creates = [self._creation(own, makers[each], given) for each, given in spec.create.items()]
        self._sets = [_assignment(own, f"{key}.set", target, text) for target, text in spec.set.items()]
        self._deletes = [_of_records(own.compile(f"{key}.delete", text)) for text in spec.delete]
        self.returns = _named(own, f"{key}.returns", spec.returns)
        self.changes = bool(spec.create or spec.set or spec.delete or any(to for *_, to in self._moves))
        if not self.changes and not spec.returns:
            raise SpecError(key, "it does nothing. Give it `create`, `set`, `status`, `delete` or `returns`.")

    def check(self, scope: Scope) -> None:
        """Raise the `ToolError` of the first rule that the arguments in `scope` break."""
        state = scope.state
        for arg, value in self.args.items():
            scope[arg] = values.checked(value, self.parameters[arg], scope[arg], state)
        for arg, record, allowed, _ in self._moves:
            if (status := state.tables[record][scope[arg]]["status"]) not in allowed:
                facts = {"noun": record.replace("_", " "), "status": status, "allowed": listing(allowed, "or")}
                raise ToolError("wrong_status", "Not possible in this status", **facts)
        for code, holds, facts_of in self._rules:
            if not holds(scope):
                facts = {name: formula(scope) for name, formula in facts_of.items()}
                raise ToolError(code, sentence(code.replace("_", " ")), **facts)

    def run(self, scope: Scope) -> dict[str, Any]:
        """Check the arguments in `scope`, make the changes, and give the tool's result."""
        self.check(scope)
        tables = scope.state.tables
        new = self._new_records(scope) if self._creates else ()
        changed: dict[tuple[str, str], Record] = {}
        for arg, record, _, to in self._moves:
            if to:
                changed[record, scope[arg]] = {**tables[record][scope[arg]], "status": to}
        for record, targets, name, formula in self._sets:
            for target in _as_list(targets(scope)):
                scope["it"] = target
                changed.setdefault((record, target), tables[record][target].copy())[name] = formula(scope)
        gone = [(record, each) for record, formula in self._deletes for each in _as_list(formula(scope))]
        result = {name: formula(scope) for name, formula in self.returns.items()}

        for (record, target), row in changed.items():
            tables[record][target] = row
        for maker, fields in new:
            maker.add(scope, scope[f"new_{maker.table.name}"], fields)
        for record, record_id in gone:
            self._delete(scope, record, record_id)
        if self.changes and self.about and (shown := tables[self.about.record].get(scope[self._main])):
            result = {self.about.record: shown, **result}
        return result | {"deleted": [record_id for _, record_id in gone]} if gone else result or {"ok": True}

    def _new_records(self, scope: Scope) -> list[tuple[RecordMaker, dict[str, Any]]]:
        """The fields of each record to be created. Their ids go in `scope`."""
        creates = [(maker, fields) for maker, condition, fields in self._creates if condition(scope)]
        scope.update({f"new_{record}": None for record in self.spec.create})
        for maker, _ in creates:
            table, about = maker.table, [scope[arg] for arg in self.args]
            scope[f"new_{table.name}"] = scope.state.new_id(table.name, table.spec.id, about)
        return [(maker, {name: each(scope) for name, each in fields.items()}) for maker, fields in creates]

    def _delete(self, scope: Scope, record: str, record_id: str) -> None:
        scope.state.tables[record].pop(record_id, None)
        for name, table in self._tables.items():
            for field in (field for field, value in table.fields.items() if value.record == record):
                rows = scope.state.tables[name]
                rows |= {key: {**row, field: None} for key, row in rows.items() if row[field] == record_id}

    def _move(self, key: str, arg: str, text: str) -> tuple[str, str, list[str], str]:
        """Reads `"open, held -> closed"`. With no arrow, the status is only required."""
        record = self.args[known(key, "argument", arg, self.args)].record
        if not record or not (status := self._tables[record].fields.get("status")) or not status.one_of:
            raise SpecError(key, f"{arg} is no record with a `status` field that lists its choices.")
        before, _, after = text.partition("->")
        allowed = [known(key, "status", each.strip(), status.one_of) for each in before.split(",")]
        return arg, record, allowed, after and known(key, "status", after.strip(), status.one_of)

    def _creation(
        self, compiler: Compiler, maker: RecordMaker, given: Mapping[str, str]
    ) -> tuple[RecordMaker, Formula, dict[str, Formula]]:
        """A field takes the argument or `let` of its own name, unless it is given. `if` is a condition."""
        key, fields = f"actions.{self.name}.create.{maker.table.name}", maker.table.fields
        texts = {name: name for name in fields if name in self.args or name in self.lets} | dict(given)
        condition = compiler.compile(f"{key}.if", texts.pop("if", "True"))
        for name, value in fields.items():
            if name not in texts and value.start is None and not value.equals and not value.empty:
                raise SpecError(key, f"nothing gives the field {name!r}. Set it here, or give it a `start`.")
        formulas = {
            known(key, "field", name, fields): compiler.compile(f"{key}.{name}", t) for name, t in texts.items()
        }
        return maker, condition, formulas


def _named(compiler: Compiler, key: str, names: Iterable[str]) -> dict[str, Formula]:
    return {name: compiler.compile(key, known(key, "name", name, compiler.types)) for name in names}


def _of_records(formula: Formula) -> tuple[str, Formula]:
    if not (formula.type and formula.type.record):
        raise SpecError(formula.key, "it has to name a record, or a list of them.")
    return formula.type.record, formula


def _assignment(compiler: Compiler, key: str, target: str, text: str) -> tuple[str, Formula, str, Formula]:
    """`"room.price" = "it.price + 5"`, where `room` may be a list of records, and `it` is each of them."""
    owner, _, name = target.rpartition(".")
    if not owner or owner.startswith("new_"):
        raise SpecError(key, f'{target!r} is no field of an existing record. Write it like "room.price".')
    record, targets = _of_records(compiler.compile(key, owner))
    value = compiler.tables[record].fields[
        known(key, f"field of {record}", name, compiler.tables[record].fields)
    ]
    if value.one_of and text.startswith("'") and text.count("'") == 2 and text.endswith("'"):
        known(key, "choice", text[1:-1], value.one_of)
    return record, targets, name, compiler.with_names(key, {"it": targets.type}).compile(key, text)


def _as_list(given: Any) -> list[Any]:
    if isinstance(given, list):
        return [each for each in given if each is not None]
    return [] if given is None else [given]
