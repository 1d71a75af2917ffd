"""What a reply can be read as, and the reading of the JSON in its tool calls."""

from typing import Annotated, Any

import msgspec
from pydantic_core import from_json

from envtune_gym.core.limits import MAX_CALLS, MAX_JSON_DEPTH, MAX_NUMBER, MAX_REPLY_CHARS
from envtune_gym.core.world import Call

# An answer's text, or calls.
Reply = str | list[Call]

MALFORMED = {
    "empty_reply": "it is empty",
    "reply_too_long": f"it is too long (over {MAX_REPLY_CHARS} characters)",
    "missing_think": "it does not start with <think>",
    "missing_action": "it has no tool call and no answer",
    "unclosed_tag": "<{detail}> is not closed",
    "extra_text": "there is text after </{detail}>",
    "invalid_json": "the tool call is not valid JSON ({detail})",
    "json_too_deep": f"the JSON is nested too deeply (over {MAX_JSON_DEPTH} levels)",
    "number_too_large": f"a number is too large (over {MAX_NUMBER:g})",
    "invalid_call": "a tool call has the wrong shape",
    "too_many_calls": f"it has too many calls (over {MAX_CALLS})",
}


class MalformedReply(Exception):
    """A reply can't be read. `code` is a key of `MALFORMED`."""

    def __init__(self, code: str, detail: str = "") -> None:
        super().__init__(f"Your reply could not be read: {MALFORMED[code].format(detail=detail)}.")
        self.code = code
        self.detail = detail


_Int = Annotated[int, msgspec.Meta(ge=-(2**62), le=2**62)]
_Float = Annotated[float, msgspec.Meta(ge=-MAX_NUMBER, le=MAX_NUMBER)]
_Scalar = str | _Int | _Float | bool | None


class _UsualCall(msgspec.Struct, forbid_unknown_fields=True):
    """A call whose very type keeps it within the limits, so that the parser can check it all."""

    name: str
    arguments: dict[str, _Scalar | list[_Scalar] | dict[str, _Scalar]] = {}


_parse_usual = msgspec.json.Decoder(_UsualCall | list[_UsualCall]).decode


def read_usual_calls(text: str) -> list[Call] | None:
    """The short way to read a call, or a list of them. None if `read_json` has to look into it."""
    try:
        found = _parse_usual(text)
    except (ValueError, msgspec.DecodeError):
        return None
    if not isinstance(found, list):
        return [Call(found.name, found.arguments)]
    if len(found) == 1:
        return [Call(found[0].name, found[0].arguments)]
    return [Call(call.name, call.arguments) for call in found] if 0 < len(found) <= MAX_CALLS else None


def read_json(text: str) -> Any:
    """Parse strict JSON within the limits.

    Unlike the standard library's, this parser bounds its own recursion and refuses lone surrogates,
    which would come back in an observation and crash the user's tokenizer.
    """
    try:
        value = from_json(text.encode("utf-8", "surrogatepass"), allow_inf_nan=False)
    except ValueError as error:
        if str(error).startswith("recursion limit"):
            raise MalformedReply("json_too_deep") from None
        if str(error).startswith("number out of range"):
            raise MalformedReply("number_too_large") from None
        raise MalformedReply("invalid_json", str(error)) from None
    _check_limits([value], 0)
    return value


def _check_limits(values: Any, depth: int) -> None:
    if depth > MAX_JSON_DEPTH:
        raise MalformedReply("json_too_deep")
    for value in values:
        kind = type(value)
        if kind is dict:
            _check_limits(value.values(), depth + 1)
        elif kind is list:
            _check_limits(value, depth + 1)
        elif (kind is int or kind is float) and abs(value) > MAX_NUMBER:
            raise MalformedReply("number_too_large")


def read_calls(values: list[Any]) -> list[Call]:
    """Turn JSON objects into calls. A call without arguments may leave that key out."""
    if len(values) > MAX_CALLS:
        raise MalformedReply("too_many_calls")
    if not values:
        raise MalformedReply("missing_action")
    calls = []
    for value in values:
        if not isinstance(value, dict) or not value.keys() <= {"name", "arguments"}:
            raise MalformedReply("invalid_call")
        name, arguments = value.get("name"), value.get("arguments", {})
        if not isinstance(name, str) or not isinstance(arguments, dict):
            raise MalformedReply("invalid_call")
        calls.append(Call(name, arguments))
    return calls
