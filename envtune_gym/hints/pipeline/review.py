"""Reads the models' replies, and makes the checks on a draft that need no model."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

from pydantic import BaseModel, StrictBool

from envtune_gym.core.call import Call
from envtune_gym.core.text import clip
from envtune_gym.hints.builtin import builtin_tools
from envtune_gym.hints.pipeline.mining import Group
from envtune_gym.hints.template import CATEGORIES, PLACEHOLDER, Hint, keyword

MAX_DRAFT_CHARS = 400
_MAX_OBJECTS = 50
# A name in snake, camel or Pascal case, or any word that is written as a call or as code.
_CODE_NAME = re.compile(r"\b([A-Za-z]\w*_\w+|[A-Z]?[a-z]+[A-Z]\w*|\w+(?=\((?!s\)))|(?<=`)[A-Za-z]\w*(?=`))")
_Shape = TypeVar("_Shape", bound=BaseModel)


class Rejected(Exception):
    """The message is the reason, which goes back to the generator."""


class _Draft(BaseModel):
    category: str
    hint: str


class _Verdict(BaseModel):
    leaks_solution: StrictBool
    over_constrains: StrictBool
    actionable: StrictBool
    clear: StrictBool
    reason: str = ""


def read_draft(reply: str) -> Hint:
    draft = _only_object(reply, _Draft)
    if draft is None:
        raise Rejected('The reply is not one JSON object with a "category" and a "hint".')
    text = " ".join(draft.hint.split())
    if not 0 < len(text) <= MAX_DRAFT_CHARS or not text.isprintable():
        raise Rejected(f"A hint has from 1 to {MAX_DRAFT_CHARS} characters of plain text.")
    if keyword(draft.category) not in CATEGORIES:
        raise Rejected(f"The category has to be one of: {', '.join(CATEGORIES)}.")
    return Hint.model_validate({"category": draft.category, "hint": text})


def with_placeholders(hint: Hint, group: Group) -> Hint:
    """Put a fact's placeholder where the draft quotes its value. A small model won't, even when told."""
    text, shown = hint.hint, group.cases[0].facts
    for name in sorted(group.facts):
        if type(value := shown[name]) in (str, int) and value != "":
            text = re.sub(rf"""(['"`]){re.escape(str(value))}\1""", rf"\1{{{name}}}\1", text)
    return hint.model_copy(update={"hint": text})


def read_verdict(reply: str) -> str:
    """The judge's reason for approving. Anything short of a clear approval is a rejection."""
    verdict = _only_object(reply, _Verdict)
    if verdict is None:
        raise Rejected("The judge's verdict could not be read.")
    faults = {
        "It leaks the solution.": verdict.leaks_solution,
        "It over-constrains the agent.": verdict.over_constrains,
        "It is not actionable.": not verdict.actionable,
        "It is not clear.": not verdict.clear,
    }
    reason = clip(" ".join(verdict.reason.split()), MAX_DRAFT_CHARS)
    if any(faults.values()):
        raise Rejected(" ".join([*filter(faults.get, faults), reason]).strip())
    return reason


def check(hint: Hint, group: Group, reference: Iterable[Call]) -> Hint:
    """Reject unknown placeholders, unknown tools and the reference's values. Return the hint for the pack."""
    for name, optional in PLACEHOLDER.findall(hint.hint):
        if name in group.optional_facts and not optional:
            raise Rejected(f"Only some of these failures have {{{name}}}, so write it as {{{name}?}}.")
        if name not in group.facts | group.optional_facts:
            known = ", ".join(f"{{{fact}}}" for fact in sorted(group.facts)) or "none"
            raise Rejected(f"There is no placeholder {{{name}}}. The placeholders are: {known}.")
    text = PLACEHOLDER.sub(" ", hint.hint)
    if "{" in text or "}" in text:
        raise Rejected("Braces are only for placeholders, each of which is one plain name.")

    docs = {name: line for case in group.cases for name, line in case.tool_docs.items()}
    documented = "\n".join(docs.values())
    tools = docs.keys() | builtin_tools().get(group.kind.domain, ())
    for name in _CODE_NAME.findall(text):
        if name not in tools and not _has_word(documented, name):
            raise Rejected(f"There is no tool or parameter named {name!r}.")
    # A value that the failing tool's own description gives, such as one of its options, is no secret.
    public = docs.get(group.kind.tool, "")
    for value in dict.fromkeys(value for call in reference for value in _values(call.arguments)):
        if (
            len(value) > 1
            and any(map(str.isalnum, value))
            and _has_word(text, value)
            and not _has_word(public, value)
        ):
            raise Rejected(
                f"{clip(value, 60)!r} is a value from a task's solution. Use a placeholder, or no value."
            )
    named = tuple(sorted(hint.words & tools - {group.kind.tool}))
    return hint.model_copy(update={"domain": group.kind.domain, "tool": group.kind.tool, "tools": named})


def _has_word(text: str, value: str) -> bool:
    return re.search(rf"(?<!\w){re.escape(value)}(?!\w)", text, re.IGNORECASE) is not None


def _values(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _values(item)
    elif isinstance(value, str):
        yield " ".join(value.split())
    elif type(value) in (int, float):
        yield str(value).removesuffix(".0")


def _only_object(reply: str, shape: type[_Shape]) -> _Shape | None:
    """The object of that shape among whatever else a model says. None unless there is exactly one."""
    text = reply.rpartition("</think>")[2].partition("<think>")[0]
    found = []
    for opening in list(re.finditer(r'\{\s*"', text))[:_MAX_OBJECTS]:
        try:
            value = shape.model_validate(json.JSONDecoder().raw_decode(text, opening.start())[0])
        except (ValueError, RecursionError):
            continue
        if value not in found:
            found.append(value)
    return found[0] if len(found) == 1 else None
