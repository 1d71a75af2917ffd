"""What the retail and airline simulators share: copy-on-write tables, a calculator, and transfer to a human."""

import ast
import math
import operator
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from envtune_gym.core.domain import Domain
from envtune_gym.core.table import Record, Table
from envtune_gym.core.tool import ToolError, tool

TRANSFER = "transfer_to_human_agents"
_EXPRESSION = re.compile(r"[0-9+\-*/(). ]{1,500}")
_OPERATORS: Mapping[type, Callable[..., float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Pow: math.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}


@dataclass
class CustomerService(Domain):
    """Base of both simulators. With `quirks`, the tools reproduce the bugs that official verdicts depend on."""

    arguments_matter = False

    quirks: bool = field(default=False, kw_only=True)

    def compared_state(self) -> dict[tuple[str, str], Record]:
        """The changed records, by table and key. Which of two payments came first is of no interest."""
        tables = {name: table for name, table in vars(self).items() if isinstance(table, Table)}
        return {
            (name, key): self.compared(name, key) for name, table in tables.items() for key in table.changes
        }

    def compared(self, table: str, key: str) -> Record:
        """One record as scoring sees it; empty if there is none."""
        record: Record = getattr(self, table).get(key, {})
        return record if self.quirks else _unordered(record)

    @tool(looks_around=True)
    def calculate(self, expression: str) -> str:
        """Work out a sum, to two decimals.

        Args:
            expression: Numbers, + - * / and parentheses, such as '(12.5 + 3) * 2'.
        """
        try:
            if _EXPRESSION.fullmatch(expression):
                value = _evaluate(ast.parse(expression.strip(), mode="eval").body)
                if math.isfinite(value):
                    return str(round(value, 2))
        except (SyntaxError, ArithmeticError, ValueError, RecursionError):
            pass
        raise ToolError("bad_expression", "Invalid expression")

    @tool
    def transfer_to_human_agents(self, summary: str) -> str:
        """Hand the customer over to a person, if they ask for one or the policy and the tools can't help them.

        Args:
            summary: What the customer needs.
        """
        return "Transfer successful"


def find(table: Table, key: str, kind: str) -> Record:
    if key not in table:
        raise ToolError(f"{kind}_not_found", f"No such {kind}", id=key)
    return table[key]


def _evaluate(node: ast.expr) -> float:
    match node:
        case ast.Constant(value=int() | float() as number):
            return float(number)
        case ast.UnaryOp(op=op, operand=operand) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)](_evaluate(operand))
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)](_evaluate(left), _evaluate(right))
    raise ValueError


def _unordered(record: Record) -> Record:
    lists = (name for name in ("payment_history", "passengers") if name in record)
    return record | {name: sorted(record[name], key=_content) for name in lists}


def _content(entry: dict[str, Any]) -> list[tuple[str, Any]]:
    return sorted(entry.items())
