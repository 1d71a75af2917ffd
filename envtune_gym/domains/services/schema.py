"""The format of a service's spec file. docs/reference/service-specs.md describes each key."""

from typing import Annotated, Any, Literal, TypeAlias

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

FORMAT = 1
_SHORTHANDS: dict[str, dict[str, Any]] = {
    "person": {"person": True},
    "flag": {"flag": 0.5},
    "phone": {"pattern": "555-####", "called": "phone number"},
}
_KINDS = ("record", "like", "one_of", "words", "range", "money", "days", "hours", "pattern", "person", "flag")


class SpecError(Exception):
    """What is wrong with a spec and how to fix it, at a dotted key."""

    def __init__(self, key: str, problem: str) -> None:
        super().__init__(problem)
        self.key = key


def _listed(given: Any) -> Any:
    return given if isinstance(given, list) else [given]


def _split(given: Any) -> Any:
    return [word.strip() for word in given.split(",")] if isinstance(given, str) else given


def _on_one_line(text: str) -> str:
    return " ".join(text.split())


def _as_value(given: Any) -> Any:
    if isinstance(given, str):
        return _SHORTHANDS.get(given) or {"like" if "." in given else "record": given}
    return {"one_of": given} if isinstance(given, list) else given


Name: TypeAlias = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]{0,47}$")]
Text: TypeAlias = Annotated[str, Field(min_length=1, max_length=1000), AfterValidator(_on_one_line)]
Texts: TypeAlias = Annotated[list[Text], BeforeValidator(_listed)]
Words: TypeAlias = Annotated[list[Text], BeforeValidator(_split), Field(min_length=1)]
Span: TypeAlias = Annotated[
    list[Annotated[int, Field(ge=-(10**5), le=10**9)]], Field(min_length=2, max_length=2)
]
Count: TypeAlias = Annotated[int, Field(ge=0, le=200)]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, allow_inf_nan=False)


class Value(_Table):
    """The type of a field or an argument, and how its values are drawn. It sets one key of `_KINDS`."""

    record: str = ""
    like: str = ""
    one_of: Words | None = None
    words: Words | None = None
    range: Span | None = None
    money: Span | None = None
    days: Span | None = None
    hours: Span | None = None
    pattern: str = ""
    person: Literal[True] | None = None
    flag: Annotated[float, Field(ge=0, le=1)] | None = None
    step: Annotated[int, Field(ge=1)] = 1
    allowed: Span | None = None
    called: str = ""
    doc: str = ""
    start: str | int | float | bool | None = None
    equals: str = ""
    empty: Annotated[float, Field(ge=0, le=1)] = 0
    ask: Texts = []
    also: dict[str, Words] = {}

    @model_validator(mode="after")
    def _has_one_kind(self) -> "Value":
        if len(self.model_fields_set.intersection(_KINDS)) != 1:
            raise ValueError(f"give exactly one of the keys {', '.join(_KINDS)}")
        if any(span and span[0] > span[1] for span in (self.range, self.money, self.days, self.hours)):
            raise ValueError("give the lower bound first")
        return self


Values: TypeAlias = dict[Name, Annotated[Value, BeforeValidator(_as_value)]]


class RecordSpec(_Table):
    id: Annotated[str, Field(pattern=r"^[A-Z]{1,4}$")]
    plural: Name | None = None
    count: Count = 0
    called: Texts = []
    fields: Values
    filters: list[str] = []
    page_size: Annotated[int, Field(ge=2)] | None = None


class RuleSpec(_Table):
    require: Text
    hint: Text


class PolicySpec(_Table):
    require: Text
    text: Text


class _Wordings(_Table):
    ask: Texts = []
    because: Texts = []
    answer: Texts = []
    where: str = ""
    let: dict[Name, Text] = {}
    tell: dict[Name, Text] = {}


class ActionSpec(_Wordings):
    doc: Text
    args: Values = {}
    status: dict[Name, Text] = {}
    rules: dict[Name, RuleSpec] = {}
    policy: dict[Name, PolicySpec] = {}
    create: dict[Name, dict[Name, Text]] = {}
    set: dict[str, Text] = {}
    delete: Texts = []
    returns: list[str] = []
    irreversible: bool = False
    stand_ins: list[str] = []


class RequestSpec(_Wordings):
    pick: Values = {}
    steps: Texts = []


class ConservedSpec(_Table):
    total: Text
    changed_by: list[str] = []


class ServiceSpec(_Table):
    format: int
    about: Text
    user: str = ""
    records: Annotated[dict[Name, RecordSpec], Field(min_length=1)]
    actions: Annotated[dict[Name, ActionSpec], Field(min_length=1)]
    requests: dict[Name, RequestSpec] = {}
    history: dict[str, Count] = {}
    conserved: dict[Name, ConservedSpec] = {}
