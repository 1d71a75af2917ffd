"""A spec's formulas, such as `sum(l.fine for l in loans if l.member == member)`.

They are written like Python, and `ast` parses them, but Python never runs them. Each allowed kind of node
becomes a closure, and any other is an error. A record is its id, and a field is all that a dot can reach.
"""

import ast
import operator
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeAlias

from envtune_gym.domains.services import values
from envtune_gym.domains.services.functions import FUNCTIONS, Unsuitable
from envtune_gym.domains.services.schema import SpecError, Value
from envtune_gym.domains.services.state import ServiceState
from envtune_gym.domains.services.tables import Table, known

_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: lambda a, b: (a + 0) * (b + 0),  # numbers only, since a text times a billion would fill memory
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: lambda a, b: (a + 0) % b,
    ast.USub: operator.neg,
    ast.Not: operator.not_,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Is: operator.eq,
    ast.IsNot: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.In: lambda a, b: a in b,
    ast.NotIn: lambda a, b: a not in b,
}
_OVER_RECORDS = ("any", "all", "with_min", "with_max")
# These give a value of the type of their first argument.
_KEEP_TYPE = ("sum", "min", "max", "abs", "round", "ceil", "floor", "only", "distinct", "add_days")


@dataclass
class Reads:
    """What formulas have looked at. The look-ups of a reference solution follow from it.

    Attributes:
        events: In order, a table with the id of a record that was read, or with the filters of a scan.
        needed: The records that the value was made of, and not merely searched among, with their tables.
    """

    events: list[tuple[Table, str | dict[str, Any]]] = field(default_factory=list)
    needed: dict[str, Table] = field(default_factory=dict)
    last: tuple[str, Table] | None = None
    searching: int = 0


class Scope(dict[str, Any]):
    """The values of the names in a formula, and the state that it reads."""

    __slots__ = ("reads", "state")

    def __init__(self, state: ServiceState, given: Mapping[str, Any], reads: Reads | None = None) -> None:
        self["me"] = state.me
        self.update(given)
        self["today"] = state.today
        self.state, self.reads = state, reads


class Step(NamedTuple):
    """What a call to an action gives in a request's `steps`."""

    action: str
    arguments: dict[str, Any]


Run: TypeAlias = Callable[[Scope], Any]
Typed: TypeAlias = tuple[Run, Value | None]


@dataclass(frozen=True)
class Formula:
    """A compiled formula, with its key in the spec.

    Attributes:
        type: That of its value, or of the items if it is a list. None if it is not known.
        names: The names that it uses.
    """

    key: str
    run: Run
    type: Value | None
    names: frozenset[str]

    def __call__(self, scope: Scope) -> Any:
        try:
            return values.tidy(value) if type(value := self.run(scope)) is float else value
        except (TypeError, ValueError, ArithmeticError) as error:  # as with an empty field, or `min` of none
            raise Unsuitable(f"{self.key}: {error}") from None


@dataclass(frozen=True)
class Compiler:
    """Turns the formulas of one action or request into closures.

    Attributes:
        types: Of the names in scope.
        lets: Names that stand for a formula, which is worked out on first use.
        actions: For `steps`: each action's arguments, and the type of the record that it is about.
    """

    tables: Mapping[str, Table]
    types: Mapping[str, Value | None]
    lets: Mapping[str, Formula] = field(default_factory=dict)
    actions: Mapping[str, tuple[Mapping[str, Value], Value | None]] = field(default_factory=dict)
    key: str = ""
    used: set[str] = field(default_factory=set)

    def compile(self, key: str, text: str) -> Formula:
        own = replace(self, key=key, used=set())
        try:
            # The brackets let a formula span lines, and be a bare `x for x in ...`.
            run, kind = own._node(ast.parse(f"({text}\n)", mode="eval").body)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            raise SpecError(
                key, f"{text!r} is no formula. Check its brackets, and put text in 'quotes'."
            ) from None
        return Formula(key, run, kind, frozenset(own.used))

    def with_names(self, key: str, types: Mapping[str, Value | None]) -> "Compiler":
        if taken := types.keys() & {*self.types, *(table.plural for table in self.tables.values())}:
            raise SpecError(key, f"the name {min(taken)!r} is in use already. Choose another.")
        return replace(self, types={**self.types, **types})

    def with_lets(self, key: str, texts: Mapping[str, str]) -> "Compiler":
        for name, text in texts.items():
            formula = self.compile(f"{key}.{name}", text)
            self = replace(
                self.with_names(formula.key, {name: formula.type}), lets={**self.lets, name: formula}
            )
        return self

    def _node(self, node: ast.expr) -> Typed:
        match node:
            case ast.Constant(value=str() | int() | float() | None as constant):
                return (lambda scope: constant), None
            case ast.Name(id=name):
                return self._name(name)
            case ast.Attribute(value=owner, attr=name):
                return self._field(owner, name)
            case ast.Tuple(elts=items) | ast.List(elts=items):
                runs, kind = self._nodes(items)
                return (lambda scope: [run(scope) for run in runs]), kind
            case ast.UnaryOp(op=op, operand=operand) if type(op) in _OPERATORS:
                apply, (run, kind) = _OPERATORS[type(op)], self._node(operand)
                return (lambda scope: apply(run(scope))), kind if isinstance(op, ast.USub) else None
            case ast.BinOp(left=one, op=op, right=other) if type(op) in _OPERATORS:
                return self._operation(one, op, other)
            case ast.Compare(left=one, ops=[op], comparators=[other]):
                return self._operation(one, op, other)[0], None
            case ast.Compare(left=one, ops=ops, comparators=others):
                links = zip([one, *others], ops, others, strict=False)
                return self._node(ast.BoolOp(ast.And(), [ast.Compare(a, [op], [b]) for a, op, b in links]))
            case ast.BoolOp(op=op, values=[one, *others]):
                (left, right), kind = self._nodes([one, ast.BoolOp(op, others) if others[1:] else others[0]])
                if isinstance(op, ast.And):
                    return (lambda scope: left(scope) and right(scope)), None
                return (lambda scope: left(scope) or right(scope)), kind
            case ast.IfExp(test=test, body=body, orelse=orelse):
                holds, ((then, otherwise), kind) = self._node(test)[0], self._nodes([body, orelse])
                return (lambda scope: then(scope) if holds(scope) else otherwise(scope)), kind
            case ast.GeneratorExp() | ast.ListComp():
                return self._loop(node.elt, node.generators)
            case ast.Call(func=ast.Name(id=name)):
                return self._call(name, node)
        raise SpecError(
            self.key,
            f"{ast.unparse(node)!r} is not allowed in a formula. Use fields, arithmetic, comparisons, "
            "`and`, `or`, `not`, `if`, `for` and the listed functions.",
        )

    def _nodes(self, nodes: list[ast.expr]) -> tuple[list[Run], Value | None]:
        """Their closures, and the first of their types that is known."""
        compiled = list(map(self._node, nodes))
        return [run for run, _ in compiled], next((kind for _, kind in compiled if kind), None)

    def _operation(self, one: ast.expr, op: ast.AST, other: ast.expr) -> Typed:
        (left, kind), (right, other_kind), apply = self._node(one), self._node(other), _OPERATORS[type(op)]
        if kind and kind.one_of:  # a misspelt choice would make the comparison false for good
            for node in other.elts if isinstance(other, ast.Tuple | ast.List) else [other]:
                if isinstance(node, ast.Constant) and isinstance(node.value, str):
                    known(self.key, "choice", node.value, kind.one_of)
        is_money = any(each and each.money for each in (kind, other_kind))
        is_hour = kind and kind.hours and not (other_kind and other_kind.hours)
        kind = values.MONEY if is_money else kind if is_hour else None
        if isinstance(other, ast.Constant):
            constant = other.value
            return (lambda scope: apply(left(scope), constant)), kind
        return (lambda scope: apply(left(scope), right(scope))), kind

    def _table(self, node: ast.expr) -> Table | None:
        return next(
            (t for t in self.tables.values() if isinstance(node, ast.Name) and node.id == t.plural), None
        )

    def _name(self, name: str) -> Typed:
        if self._table(ast.Name(name)):
            each = ast.Name(f"each of {name}")
            return self._loop(each, [ast.comprehension(each, ast.Name(name), [], 0)])
        self.used.add(known(self.key, "name", name, [*self.types, *(t.plural for t in self.tables.values())]))
        if (formula := self.lets.get(name)) is None:
            return operator.itemgetter(name), self.types[name]

        def run(scope: Scope) -> Any:
            if name not in scope:
                scope[name] = formula(scope)
            return scope[name]

        return run, formula.type

    def _field(self, owner: ast.expr, name: str) -> Typed:
        get_id, kind = self._node(owner)
        if not (kind and kind.record):
            raise SpecError(self.key, f"{ast.unparse(owner)!r} is no record, so it has no field {name!r}.")
        table, record, key = self.tables[kind.record], kind.record, self.key
        known(key, f"field of {record}", name, table.fields)

        def run(scope: Scope) -> Any:
            if (row := scope.state.tables[record].get(record_id := get_id(scope))) is None:
                raise Unsuitable(f"{key}: there is no {record} to take the {name} of")
            if reads := scope.reads:
                reads.events.append((table, record_id))
                reads.last = reads.last if reads.searching else (record_id, table)
            return row[name]

        return run, table.fields[name]

    def _loop(self, item: ast.expr, loops: list[ast.comprehension]) -> Typed:
        """The list of `item` for each element that meets the conditions."""
        loop = loops[0]
        if loops[1:] or not isinstance(loop.target, ast.Name):
            raise SpecError(self.key, "a loop takes one `for`, over one name. Nest another inside it.")
        name, table = loop.target.id, self._table(loop.iter)
        elements, kind = (None, Value(record=table.name)) if table else self._node(loop.iter)
        inner = self.with_names(self.key, {name: kind})
        conditions = [part for condition in loop.ifs for part in _conjuncts(condition)]
        whole = ast.BoolOp(ast.And(), conditions) if conditions[1:] else [*conditions, ast.Constant(True)][0]
        meets = inner._node(whole)[0]
        filters = {f: inner._node(wanted)[0] for f, wanted in _filters(name, conditions, table)}
        leading = {f: inner._node(wanted)[0] for f, wanted in _filters(name, conditions[:1], table)}
        make, item_kind = inner._node(item)

        def run(scope: Scope) -> list[Any]:
            found, reads, outer = [], scope.reads, scope.get(name)
            if elements:
                candidates = elements(scope)
            elif table:
                candidates = _scan(table, filters, scope) if reads else _narrowed(table, leading, scope)
            for scope[name] in candidates:
                if reads:
                    reads.searching += 1
                passes = meets(scope)
                if reads:
                    reads.searching -= 1
                    if passes and table and not reads.searching:
                        reads.needed[scope[name]], reads.last = table, (scope[name], table)
                if passes:
                    found.append(make(scope))
            scope[name] = outer  # a `let` may use the same name while an outer loop runs
            return found

        return run, item_kind

    def _call(self, name: str, node: ast.Call) -> Typed:
        if name in self.actions:
            return self._step(name, node)
        known(self.key, "function", name, [*FUNCTIONS, *_OVER_RECORDS, *self.actions])
        if name in _OVER_RECORDS:
            if len(node.args) != 1 or not isinstance(loop := node.args[0], ast.GeneratorExp | ast.ListComp):
                raise SpecError(self.key, f"{name} takes one loop, as in {name}(r.price for r in rooms).")
            return (self._exists if name in ("any", "all") else self._extreme)(name, loop.elt, loop.generators)
        if node.keywords:
            raise SpecError(self.key, f"{name} takes no named arguments.")
        function, (runs, kind) = FUNCTIONS[name], self._nodes(node.args)
        return (lambda scope: function(*[run(scope) for run in runs])), kind if name in _KEEP_TYPE else None

    def _exists(self, name: str, test: ast.expr, loops: list[ast.comprehension]) -> Typed:
        """The test becomes a condition of the loop, so that only the records that decide it count as needed."""
        first, wanted = loops[0], name == "any"
        conditions = [*first.ifs, test if wanted else ast.UnaryOp(ast.Not(), test)]
        run, _ = self._loop(
            first.target, [ast.comprehension(first.target, first.iter, conditions, 0), *loops[1:]]
        )
        return (lambda scope: bool(run(scope)) is wanted), None

    def _extreme(self, name: str, measure: ast.expr, loops: list[ast.comprehension]) -> Typed:
        """The element with the lowest or highest measure, or None. A tie would leave a request ambiguous."""
        pairs, kind = self._loop(ast.Tuple([loops[0].target, measure]), loops)
        choose, key = min if name == "with_min" else max, self.key

        def run(scope: Scope) -> Any:
            found = pairs(scope)
            best = choose((measured for _, measured in found), default=None)
            if len(winners := [element for element, measured in found if measured == best]) > 1:
                raise Unsuitable(f"{key}: {name} found a tie")
            return winners[0] if winners else None

        return run, kind

    def _step(self, action: str, node: ast.Call) -> Typed:
        """An argument that is left out is the name of the same spelling."""
        parameters, kind = self.actions[action]
        if node.args:
            raise SpecError(self.key, f"name each argument of {action}: {', '.join(parameters)}.")
        given = {
            known(self.key, "argument", each.arg or "**", parameters): each.value for each in node.keywords
        }
        runs = {name: self._node(given.get(name, ast.Name(name)))[0] for name in parameters}
        return (lambda scope: Step(action, {name: values.tidy(run(scope)) for name, run in runs.items()})), kind


def _conjuncts(node: ast.expr) -> Iterator[ast.expr]:
    if isinstance(node, ast.BoolOp) and isinstance(node.op, ast.And):
        for part in node.values:
            yield from _conjuncts(part)
    else:
        yield node


def _filters(name: str, conditions: list[ast.expr], table: Table | None) -> Iterator[tuple[str, ast.expr]]:
    """The conditions of the form `x.field == value` that the table's listing could apply itself."""
    for condition in conditions:
        match condition:
            case ast.Compare(ast.Attribute(ast.Name(owner), field_name), [ast.Eq()], [wanted]):
                fixed = not any(isinstance(node, ast.Name) and node.id == name for node in ast.walk(wanted))
                if table and owner == name and field_name in table.filters and fixed:
                    yield field_name, wanted


def _narrowed(table: Table, filters: Mapping[str, Run], scope: Scope) -> Iterable[str]:
    """The ids that meet a loop's first condition, if that is a filter. Testing it here is far quicker."""
    rows = scope.state.tables[table.name]
    for name, run in filters.items() if rows else ():
        wanted = run(scope)
        return [key for key, row in rows.items() if row[name] == wanted]
    return rows


def _scan(table: Table, filters: Mapping[str, Run], scope: Scope) -> list[Any]:
    """The ids that the narrowest listing would show."""
    assert scope.reads
    given = {name: wanted for name, run in filters.items() if (wanted := run(scope)) is not None}
    scope.reads.events.append((table, given))
    return [row["id"] for row in table.matching(scope.state, given)]
