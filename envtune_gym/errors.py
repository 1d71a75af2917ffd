"""Errors and warnings meant for people. Each message names the cause and the fix."""

import importlib.util
import logging
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic_core import ErrorDetails

# By extra, the modules that it installs.
_EXTRAS = {
    "train": ("torch", "transformers", "trl", "peft", "accelerate", "datasets"),
    "memory": ("rank_bm25", "sentence_transformers"),
    "search": ("bs4", "markdownify"),
    "verl": ("verl",),
    "openenv": ("openenv",),
}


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


@contextmanager
def validating(
    where: str = "",
    advice: str = "",
    *,
    keys: Iterable[str] = (),
    explain: Callable[["ErrorDetails"], str] | None = None,
) -> Iterator[None]:
    """Turn pydantic's `ValidationError` into a `UsageError`, such as "--set level: input should be ...".

    Args:
        where: The start of the message, before the dotted key that is wrong.
        advice: Its last sentence.
        keys: The valid keys, to be listed.
        explain: Words a problem, in place of all the above. Every problem then gets a line.
    """
    from pydantic_core import ValidationError  # at the top, it would slow `import envtune_gym`

    try:
        yield
    except ValidationError as error:
        if explain:
            raise UsageError("\n".join(map(explain, error.errors()))) from None
        problem = main_problem(error.errors())
        place = (where + ".".join(map(str, problem["loc"]))).rstrip(":, ")
        listed = ", ".join(keys)
        sentences = f"{place}: {problem['msg'].lower()}.", listed and f"The keys are: {listed}.", advice
        raise UsageError(" ".join(filter(None, sentences))) from None


def main_problem(problems: Iterable["ErrorDetails"]) -> "ErrorDetails":
    """The first unknown key, or else the first problem. A misspelt key is also missing, but that says less."""
    return min(problems, key=lambda p: p["type"] not in ("extra_forbidden", "unexpected_keyword_argument"))


def require_extra(extra: str, purpose: str, *modules: str) -> None:
    """Raise `UsageError` unless these modules of an extra are installed, or else all of its own."""
    for module in modules or _EXTRAS[extra]:
        if importlib.util.find_spec(module) is None:
            fix = f'In a clone of the project, run: pip install ".[{extra}]"'
            raise UsageError(f"{purpose} needs {module}. {fix}")


@lru_cache(maxsize=256)
def warn_once(message: str) -> None:
    logging.getLogger(__package__).warning("%s", message)
