"""Schemas and validation, as derived from a method."""

from dataclasses import dataclass
from typing import Literal

import pytest

from envtune_gym import UsageError
from envtune_gym.core.call import Call
from envtune_gym.core.domain import Domain
from envtune_gym.core.tool import tool
from envtune_gym.core.world import World


@dataclass
class Shop(Domain):
    name = "shop"
    basket: list[str]

    @tool
    def buy(self, items: list[str], count: int = 1, size: Literal["s", "l"] | None = None) -> list[str]:
        """Buy things.

        They go in the basket.

        Args:
            items: What to
                buy.
            count: How many.
            size: Which size.
        """
        self.basket += items * count
        return self.basket

    @tool
    def weigh(self, kilos: list[float]) -> float:
        """Add up.

        Args:
            kilos: The weights.
        """
        return sum(kilos)

    @tool
    def swap(self, basket: list[str]) -> None:
        """Take another basket.

        Args:
            basket: Its contents.
        """
        self.basket = basket

    @tool
    def divide(self) -> float:
        """Crash."""
        return 1 / len(self.basket)


def run(name, arguments):
    return World((Shop([]),)).run(Call(name, arguments)).record()


def test_the_docs_derive_from_the_method():
    doc = Shop.tools["buy"].doc
    assert doc.description == "Buy things. They go in the basket."
    assert doc.parameters == {
        "type": "object",
        "properties": {
            "items": {"type": "array", "items": {"type": "string"}, "description": "What to buy."},
            "count": {"type": "integer", "description": "How many.", "default": 1},
            "size": {"type": "string", "enum": ["s", "l"], "description": "Which size."},
        },
        "required": ["items"],
    }
    assert doc.compact == (
        '{"name": "buy", "arguments": {"items": array of string, "count": integer, "size": "s"|"l"}}'
        " - Buy things. Optional: count, size."
    )


@pytest.mark.parametrize(
    ("arguments", "code", "argument"),
    [
        ({}, "missing_argument", "items"),
        ({"item": ["a"]}, "unexpected_argument", "item"),
        ({"items": ["a"], "self": None}, "unexpected_argument", "self"),
        ({"items": None}, "invalid_argument", "items"),
        ({"items": [1]}, "invalid_argument", "items"),
        ({"items": [], "count": "2"}, "invalid_argument", "count"),
        ({"items": [], "count": True}, "invalid_argument", "count"),
        ({"items": [], "size": "xl"}, "invalid_argument", "size"),
    ],
)
def test_bad_arguments(arguments, code, argument):
    record = run("buy", arguments)
    assert (record["error"], record["facts"]["argument"], record["valid"]) == (code, argument, False)


def test_null_stands_for_the_default():
    assert run("buy", {"items": ["a"], "count": None})["result"] == ["a"]


@pytest.mark.parametrize("name", ["len", "dict", "copy", "gist", "__init__", "basket"])
def test_only_marked_methods_are_tools(name):
    assert run(name, {})["error"] == "unknown_tool"


def test_a_result_does_not_change_with_the_world():
    world = World((Shop([]),))
    first = world.run(Call("buy", {"items": ["a"]}))
    world.run(Call("buy", {"items": ["b"]}))
    assert first.record()["result"] == ["a"]


def test_a_bug_in_a_tool_is_logged_and_does_not_end_the_run(caplog):
    assert run("divide", {})["error"] == "tool_crashed"
    assert "ZeroDivisionError" in caplog.text


def test_a_docstring_that_describes_no_such_parameter_is_refused():
    with pytest.raises(UsageError, match="'sum'"):

        class Bank(Domain):
            @tool
            def pay(self, amount: int) -> None:
                """Pay.

                Args:
                    sum: How much.
                """


def test_an_int_stays_an_int_and_nan_is_refused():
    assert [repr(run("weigh", {"kilos": [n]})["result"]) for n in (5, 5.0)] == ["5", "5.0"]
    assert run("weigh", {"kilos": [float("nan")]})["error"] == "invalid_argument"
    assert Shop.tools["weigh"].doc.parameters["properties"]["kilos"]["items"] == {"type": "number"}


def test_a_tool_that_keeps_its_argument_does_not_rewrite_history():
    world, first = World((Shop([]),)), Call("swap", {"basket": ["a"]})
    outcome = world.run(first)
    world.run(Call("buy", {"items": ["b"]}))
    assert first.arguments == outcome.bound == {"basket": ["a"]}
