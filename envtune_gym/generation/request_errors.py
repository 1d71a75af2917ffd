"""Calls a domain's request function, and says what is wrong with its result and how to fix it."""

import math
from collections.abc import Callable, Collection
from typing import Any, TypeVar

from envtune_gym.core.call import Call
from envtune_gym.core.fact import Fact
from envtune_gym.errors import UsageError
from envtune_gym.generation.request import Gap, Request
from envtune_gym.generation.scene import Scene, Unsuitable

T = TypeVar("T")


def attempt(function: Callable[..., T | None], *arguments: Any) -> T | None:
    """The function's result, or None if it does not suit the scene."""
    try:
        return function(*arguments)
    except Unsuitable:
        return None


def make_request(function: Callable[..., Request | None], scene: Scene[Any], *more: Any) -> Request | None:
    """The function's request for this scene, with the scene's prerequisites. None if it does not suit."""
    request = attempt(function, scene, *more)
    if request is None:
        return None
    if problem := _mistake_in(request, scene.state.tools):
        raise UsageError(f"{function.__name__} {problem}")
    request = scene.prepare(request)
    if request.withhold and not request.needs(*request.withhold):
        raise UsageError(
            f"{function.__name__} has withhold={request.withhold!r}, but calls none of those. "
            "Withhold a tool that it needs."
        )
    return request


def _mistake_in(request: object, tools: Collection[str]) -> str:
    """The rest of a sentence that begins with the function's name; empty if all is well."""
    if not isinstance(request, Request):
        return f"returned {request!r:.80}. Return a Request, or None."
    calls, withhold = request.calls, request.withhold
    if not (_is_list(calls) and calls and all(isinstance(each, Call) for each in calls)):
        return "gave no list of calls. Write: Request(text, [call(...)])."
    # With a wrong name the tool would stay in sight, and refusing to use it would be paid.
    if not _is_list(withhold) or not all(name in tools for name in withhold):
        return f"has withhold={withhold!r}. Give a tuple of names from: {', '.join(tools)}."
    if not _is_list(request.facts) or not all(isinstance(fact, Fact) for fact in request.facts):
        return f"has facts={request.facts!r:.80}. Give a list of Facts, such as [Fact(3, about='boxes')]."
    if not isinstance(request.answer, str):
        return f"has answer={request.answer!r:.80}. Give the sentence that the oracle says, as a str."
    if request.gap and not isinstance(request.gap, Gap):
        return f"has gap={request.gap!r:.80}. Give a Gap, or name this argument, as in withhold=(...)."
    if request.gap and not _are_words(request.gap.asks_for):
        return (
            f"has asks_for={request.gap.asks_for!r:.80}. Give a tuple of words, such as ('amount', 'how many')."
        )
    return next(filter(None, (_fact_problem(fact, tools) for fact in request.facts)), "")


def _fact_problem(fact: Fact, tools: Collection[str]) -> str:
    items = fact.value if isinstance(fact.value, tuple) else (fact.value,)
    if not isinstance(fact.value, bool) and not all(map(_can_be_stated, items)):
        return (
            f"has a Fact of {fact.value!r:.80}. A value is a finite number, a text that is not empty, "
            "a list of those, or True or False. For a record, give a Fact for each field that was asked for."
        )
    if not _are_words(fact.about):
        return (
            f"has a Fact with about={fact.about!r:.80}. Give words that an answer would label the value with."
        )
    for name in ("also", "rivals"):
        if not all(map(_can_be_stated, getattr(fact, name))):
            return f"has a Fact with {name}={getattr(fact, name)!r:.80}. Give numbers or texts."
    if not all(isinstance(source, Call) and source.name in tools for source in fact.sources):
        return f"has a Fact with sources={fact.sources!r:.80}. Give a call(...) of one of: {', '.join(tools)}."
    return ""


def _can_be_stated(item: object) -> bool:
    if isinstance(item, str):
        return bool(item.strip())
    return isinstance(item, int | float) and not isinstance(item, bool) and math.isfinite(item)


def _are_words(words: Any) -> bool:
    return _is_list(words) and all(isinstance(word, str) and word.strip() for word in words)


def _is_list(given: object) -> bool:
    """A lone str is not, though it would iterate."""
    return isinstance(given, list | tuple)
