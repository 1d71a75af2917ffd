"""Writes the `detail` of a verdict: how a state or a call differs from the expected one."""

from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from dataclasses import is_dataclass
from itertools import islice
from typing import Any

from pydantic_core import to_json

from envtune_gym.core.call import Call
from envtune_gym.core.domain import Domain
from envtune_gym.core.text import clip
from envtune_gym.core.world import World

_MOST_DIFFERENCES = 3
_MOST_CHARS = 160


def show(value: object) -> str:
    """A value as short JSON."""
    return clip(to_json(value, fallback=repr).decode(), _MOST_CHARS)


def show_call(call: Call) -> str:
    arguments = ", ".join(f"{name}={show(value)}" for name, value in call.arguments.items())
    return f"{clip(call.name)}({clip(arguments, _MOST_CHARS)})"


def describe(expected: World, found: World) -> str:
    """The first few differences between two compared states, a sentence each."""
    sentences = (
        sentence
        for wanted, actual in zip(expected.domains, found.domains, strict=True)
        for name in _compared_fields(wanted, actual, expected.exact)
        for sentence in differences(f"{actual.name}.{name}", getattr(wanted, name), getattr(actual, name))
    )
    return first_few(sentences) or "The state differs from the expected one."


def first_few(sentences: Iterable[str]) -> str:
    return " ".join(islice(sentences, _MOST_DIFFERENCES))


def _compared_fields(expected: Domain, found: Domain, exact: bool) -> Iterator[str]:
    """The fields that make the compared states differ.

    `compared_state` does not say which fields it reads, so each is swapped into the expected state on its own.
    """
    wanted = expected if exact else expected.compared_state()
    for name, value in vars(found).items():
        if name in vars(expected):
            try:
                if value == getattr(expected, name):
                    continue
                trial = copy(expected)
                setattr(trial, name, value)
                if (trial if exact else trial.compared_state()) == wanted:
                    continue
            except Exception:  # a user's `compared_state` may raise on a mix of two states
                pass
            yield name


def differences(path: str, expected: Any, found: Any) -> Iterator[str]:
    """A sentence for each difference, such as `Expected no filesystem.root["stray"], found {}.`"""
    if is_dataclass(expected) and type(found) is type(expected) and hasattr(found, "__dict__"):
        expected, found = vars(expected), vars(found)
    if isinstance(expected, Mapping) and isinstance(found, Mapping):
        for key in {**expected, **found}:
            inner = f"{path}[{show(key)}]"
            if key not in found:
                yield f"Expected {inner} to be {show(expected[key])}, found none."
            elif key not in expected:
                yield f"Expected no {inner}, found {show(found[key])}."
            elif _differ(expected[key], found[key]):
                yield from differences(inner, expected[key], found[key])
    elif isinstance(expected, list) and isinstance(found, list):
        yield from _list_differences(path, expected, found)
    else:
        yield f"Expected {path} to be {show(expected)}, found {show(found)}."


def _list_differences(path: str, expected: list[Any], found: list[Any]) -> Iterator[str]:
    if len(expected) == len(found):
        for index, (wanted, actual) in enumerate(zip(expected, found, strict=True)):
            if _differ(wanted, actual):
                yield from differences(f"{path}[{index}]", wanted, actual)
        return
    shorter, longer = sorted((expected, found), key=len)
    pairs = enumerate(zip(shorter, longer, strict=False))
    odd = show(longer[next((index for index, pair in pairs if _differ(*pair)), len(shorter))])
    side = "lacks" if longer is expected else "also has"
    yield f"Expected {len(expected)} in {path}, found {len(found)}: it {side} {odd}."


def _differ(one: Any, other: Any) -> bool:
    try:
        return bool(one != other)
    except ValueError:  # NumPy's arrays
        return True
