"""Walks the state of any domain, whatever it is built of."""

from collections.abc import Iterator
from dataclasses import is_dataclass
from typing import Any

from pydantic import BaseModel


def stored_values(state: Any, path: str = "") -> Iterator[tuple[str, str | int]]:
    """Each text and whole number, with the keys that lead to it. A table's keys are values too."""
    if type(state) is str or type(state) is int:
        yield path, state
    elif isinstance(state, dict):
        for key, item in state.items():
            if type(key) is str or type(key) is int:
                yield f"{path}.id", key
            yield from stored_values(item, f"{path}.{key}")
    elif isinstance(state, list | tuple | set | frozenset):
        for item in state if isinstance(state, list | tuple) else sorted(state, key=str):
            yield from stored_values(item, path)
    elif _has_fields(state):
        for name, item in vars(state).items():
            yield from stored_values(item, f"{path}.{name}")


def with_text_replaced(state: Any, old: str, new: str) -> Any:
    """A state like this one. It shares what the walk can't enter, so copy it before any call runs on it."""
    if type(state) is str:
        return new if state == old else state
    if type(state) is dict:
        return {key: with_text_replaced(item, old, new) for key, item in state.items()}
    if type(state) in (list, tuple):
        return type(state)(with_text_replaced(item, old, new) for item in state)
    if isinstance(state, tuple) and hasattr(state, "_make"):
        return state._make(with_text_replaced(item, old, new) for item in state)
    if is_dataclass(state) and _has_fields(state):
        changed: Any = object.__new__(type(state))
        vars(changed).update(with_text_replaced(vars(state), old, new))
        return changed
    return state


def _has_fields(state: Any) -> bool:
    is_record = isinstance(state, BaseModel) or (is_dataclass(state) and not isinstance(state, type))
    return is_record and hasattr(state, "__dict__")
