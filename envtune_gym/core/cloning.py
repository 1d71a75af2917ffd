"""Deep copies of simulators' states, many times faster than `deepcopy` or `pickle` makes them.

`clone` is the one way that anything here is copied. `fork` is a `clone` that leaves some attributes shared.
"""

from collections.abc import Container
from copy import deepcopy
from dataclasses import is_dataclass
from functools import lru_cache
from random import Random
from typing import Any, TypeVar

T = TypeVar("T")
_ATOMS = frozenset({str, int, float, bool, type(None)})
_set = object.__setattr__  # which a frozen dataclass can't refuse


def clone(value: Any, memo: dict[int, Any]) -> Any:
    """What `deepcopy(value, memo)` gives. Dicts, lists, sets and dataclasses take a short way."""
    if id(value) in memo:
        return memo[id(value)]
    kind: Any = type(value)
    if kind is dict:
        copied = memo[id(value)] = value.copy()
        for key, item in value.items():
            if type(item) not in _ATOMS:
                copied[key] = clone(item, memo)
    elif kind is list:
        copied = memo[id(value)] = value.copy()
        for item in value:
            if type(item) not in _ATOMS:
                copied[:] = [item if type(item) in _ATOMS else clone(item, memo) for item in value]
                break
    elif _is_plain_dataclass(kind):
        copied = memo[id(value)] = object.__new__(kind)
        _set(copied, "__dict__", clone(value.__dict__, memo))
    elif _is_flat(value):
        copied = memo[id(value)] = value.copy() if kind is set else value
    elif kind is Random:
        copied = memo[id(value)] = Random.__new__(Random)
        copied.setstate(value.getstate())
    elif hasattr(kind, "__deepcopy__") and not isinstance(value, type):
        copied = memo[id(value)] = value.__deepcopy__(memo)
    else:
        copied = deepcopy(value, memo)
    return copied


def fork(original: T, memo: dict[int, Any], shared: Container[str]) -> T:
    """A clone of an object, but for the `shared` attributes, which never change."""
    copied = memo[id(original)] = object.__new__(type(original))
    state = copied.__dict__ = original.__dict__.copy()
    for name, value in original.__dict__.items():
        if type(value) not in _ATOMS and name not in shared:
            state[name] = clone(value, memo)
    return copied


def _is_flat(value: Any) -> bool:
    return (type(value) is set or isinstance(value, tuple)) and _ATOMS.issuperset(map(type, value))


@lru_cache(maxsize=256)
def _is_plain_dataclass(kind: type) -> bool:
    return is_dataclass(kind) and not hasattr(kind, "__slots__") and not hasattr(kind, "__deepcopy__")
