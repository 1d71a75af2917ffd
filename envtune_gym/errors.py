"""Errors meant for people. Each message names the cause and the fix."""

from collections.abc import Collection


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
