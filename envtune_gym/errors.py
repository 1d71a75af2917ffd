"""Errors meant for people. Each message names the cause and the fix."""

import importlib.util
from collections.abc import Collection, Iterable


class EnvTuneError(Exception):
    """A problem that the user can fix; the command line prints it without a traceback."""


class UsageError(EnvTuneError, ValueError):
    """A wrong argument, setting or file."""


class DataError(EnvTuneError, RuntimeError):
    """Benchmark data or a model is missing, or is not what it should be."""


def check_choice(name: str, value: object, choices: Collection[object]) -> None:
    """Raise `UsageError` unless `value` is one of `choices`, and of its type: True is not 1."""
    if not any(type(value) is type(choice) and value == choice for choice in choices):
        raise UsageError(f"{name}={value!r} is not valid. Use one of: {', '.join(map(repr, choices))}.")


def require_extra(extra: str, purpose: str, modules: Iterable[str]) -> None:
    for module in modules:
        if importlib.util.find_spec(module) is None:
            fix = f'In a clone of the project, run: pip install ".[{extra}]"'
            raise EnvTuneError(f"{purpose} needs {module}. {fix}")
