"""Deep copies of simulators' states, many times faster than `deepcopy` or `pickle` makes them."""

from collections.abc import Callable, Container
from copy import deepcopy
from dataclasses import is_dataclass
from functools import lru_cache, partial
from random import Random
from typing import Any, Generic, TypeVar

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


def snapshot(value: Any, earlier: Any) -> Any:
    """A clone that shares all that is unchanged with an `earlier` one. Neither may ever be changed."""
    kind: Any = type(value)
    if type(value) is not type(earlier):
        return clone(value, {})
    try:
        if kind is dict:
            copied = value.copy()
            for key, item in value.items():
                if type(item) not in _ATOMS:
                    old = earlier.get(key)
                    copied[key] = old if old == item else snapshot(item, old)
            return copied
        if kind is list:
            kept = [old if old == new else snapshot(new, old) for new, old in zip(value, earlier, strict=False)]
            return kept + clone(value[len(kept) :], {})
    except ValueError:  # `==` can't tell, as with NumPy's arrays
        return clone(value, {})
    if _is_plain_dataclass(kind):
        copied = object.__new__(kind)
        _set(copied, "__dict__", snapshot(value.__dict__, earlier.__dict__))
        return copied
    return clone(value, {})


class Mould(Generic[T]):
    """Makes clones of a value that never changes. It walks the value once, and not for each clone."""

    def __init__(self, value: T) -> None:
        self._parts: list[Callable[[], Any]] = []  # each makes one shallow copy
        self._items: list[tuple[int, Any, int]] = []  # which part goes under which key of which
        self._fields: list[tuple[int, int]] = []
        try:
            self._add(value, {})
        except _Unusual:
            self._parts, self._items, self._fields = [lambda: clone(value, {})], [], []

    def cast(self) -> T:
        made: list[Any] = [make() for make in self._parts]
        for parent, key, child in self._items:
            made[parent][key] = made[child]
        for parent, child in self._fields:
            _set(made[parent], "__dict__", made[child])
        whole: T = made[0]
        return whole

    def _add(self, value: Any, known: dict[int, int]) -> int:
        if id(value) in known:
            return known[id(value)]
        index = known[id(value)] = len(self._parts)
        kind: Any = type(value)
        if kind is dict or kind is list:
            self._parts.append(value.copy)
            for key, item in value.items() if kind is dict else enumerate(value):
                if type(item) not in _ATOMS and not (isinstance(item, tuple) and _is_flat(item)):
                    self._items.append((index, key, self._add(item, known)))
        elif _is_plain_dataclass(kind):
            self._parts.append(partial(object.__new__, kind))
            self._fields.append((index, self._add(value.__dict__, known)))
        elif kind is set and _is_flat(value):
            self._parts.append(value.copy)
        else:
            raise _Unusual
        return index


class _Unusual(Exception):
    """A part of a value is of a type that only `deepcopy` knows how to copy."""


def shallow(original: T) -> T:
    """What `copy.copy` gives for an ordinary object, without its detour through `__reduce__`."""
    copied = object.__new__(type(original))
    copied.__dict__ = original.__dict__.copy()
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
