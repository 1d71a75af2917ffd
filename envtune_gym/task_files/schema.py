"""The shape of one line of a task file."""

from functools import cache
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PydanticUserError, TypeAdapter
from pydantic_core import PydanticCustomError

from envtune_gym.core.domain import Domain
from envtune_gym.core.limits import MAX_CALLS, MAX_REPLY_CHARS
from envtune_gym.errors import UsageError

# Format 2 adds a turn's `facts`, `asks_for` and `forbidden`, and a call's `parts`.
FORMAT = 2
_MAX_ANSWER_CHARS = 10_000


class _Entry(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")


def _listed(given: Any) -> Any:
    return given if isinstance(given, list) else [given]


def _item(given: Any) -> Any:
    if type(given) not in (int, float, str) or not str(given).strip():
        raise PydanticCustomError("item", "it should be a number, or a text that is not empty")
    return given


def _value(given: Any) -> Any:
    if isinstance(given, list):
        return list(map(_item, given))
    return given if isinstance(given, bool) else _item(given)


# A list of one may be written without its brackets.
_Words = Annotated[list[Annotated[str, Field(min_length=1)]], BeforeValidator(_listed)]
_Items = Annotated[list[Annotated[Any, BeforeValidator(_item)]], BeforeValidator(_listed)]


class SourceEntry(_Entry):
    name: str
    arguments: dict[str, Any] = {}


class FactEntry(_Entry):
    value: Annotated[Any, BeforeValidator(_value)]
    about: _Words = []
    also: _Items = []
    rivals: _Items = []
    sources: Annotated[list[SourceEntry], BeforeValidator(_listed)] = []
    exact: bool = False


def _as_fact(given: Any) -> Any:
    """A fact that has only a value may be written as that."""
    return given if isinstance(given, dict | FactEntry) else {"value": given}


class CallEntry(SourceEntry):
    incidental: bool = False  # a prerequisite
    error: str = ""
    parts: list[SourceEntry] = []


class TurnEntry(_Entry):
    request: str = Field(min_length=1, max_length=MAX_REPLY_CHARS)
    # It has no default, since a turn without calls pays for doing nothing.
    calls: list[CallEntry] = Field(max_length=MAX_CALLS)
    reveals: list[str] = []
    leaves: dict[str, dict[str, Any]] = {}
    answer: str = Field(default="Done.", min_length=1, max_length=_MAX_ANSWER_CHARS)
    facts: Annotated[list[Annotated[FactEntry, BeforeValidator(_as_fact)]], BeforeValidator(_listed)] = []
    asks_for: _Words = []
    forbidden: bool = False


class TaskEntry(_Entry):
    format: int
    id: str = Field(min_length=1, max_length=200)
    split: Literal["train", "validation", "test"] | None = None
    world: dict[str, dict[str, Any]] = Field(min_length=1)
    tools: list[str] | None = None
    turns: list[TurnEntry] = Field(min_length=1)


@cache
def state_adapter(domain: type) -> TypeAdapter[Domain]:
    """Reads and writes a domain's state. Its dataclass is the schema."""
    assert issubclass(domain, Domain)  # the annotation can't say so: `cache` wants a hashable one
    try:
        return TypeAdapter(domain)
    except PydanticUserError:
        raise UsageError(
            f"A task file can't hold the state of {domain.name!r}. Give its fields types that JSON can hold: "
            "numbers, text, dates, enums, and lists, dicts and dataclasses of those."
        ) from None
