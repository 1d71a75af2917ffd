"""Reads the JSON of tool calls, and names the ways in which a reply can be malformed."""

import re
from typing import Annotated, Any

import msgspec
from pydantic_core import from_json

from envtune_gym.core.call import Call
from envtune_gym.core.limits import MAX_CALLS, MAX_JSON_DEPTH, MAX_NUMBER, MAX_REPLY_CHARS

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
    "unread_call": "it looks like a tool call, but is not in a form that can be run",
    "too_many_calls": f"it has too many calls (over {MAX_CALLS})",
}
# How the families of tool-trained models write a call. A sentence that only mentions a tool matches none.
_CALL_LIKE = re.compile(
    r"""
    (?:\A|(?=[<\["'`\nt]))(?:  # how they all begin, which spares most positions the rest
    </?(?:tool_?calls?|function_calls?|tool_use)> | <function[=\ ] | <invoke\ name= | \[TOOL_CALLS\]
    | <[|\uff5c]?(?:python_tag|tool[_\u2581]calls?(?:[_\u2581][a-z]+){0,2}|action_start)[|\uff5c]?>
    | \bto=functions\. | ```tool_(?:code|call) | ["']tool_calls["']\s*+:\s*+\[
    | ["'](?:name|tool|tool_name|function|action)["']\s*+:\s*+["'][\w.-]++["']\s*+,\s*+
      ["'](?:arguments|parameters|args|action_input)["']\s*+:
    | ["']arguments["']\s*+:\s*+\{[^{}]*+\}\s*+,\s*+["']name["']\s*+:
    | \AAction:\ \w++\s++Action\ Input: | \nAction\ Input:
    | \A(?:```\w*+\s*+|`)?(?:
        \[\s*+[a-z_][\w.]*+\((?:\)|\s*+(?:\w++\s*+=|["'\d]))  # a list of Python calls, or just one:
        | [a-z_][\w.]*+\((?:\s*+(?:\w++\s*+=|["'{])[^\n]*)?\)(?:\s*+```|`)?\Z
    ))
    """,
    re.VERBOSE | re.IGNORECASE,
)


class MalformedReply(Exception):
    """A reply can't be read. `code` is a key of `MALFORMED`."""

    def __init__(self, code: str, detail: str = "") -> None:
        super().__init__(f"Your reply could not be read: {MALFORMED[code].format(detail=detail)}.")
        self.code = code
        self.detail = detail


_Int = Annotated[int, msgspec.Meta(ge=-(2**62), le=2**62)]
_Float = Annotated[float, msgspec.Meta(ge=-MAX_NUMBER, le=MAX_NUMBER)]
_Scalar = str | _Int | _Float | bool | None
_UsualArguments = dict[str, _Scalar | list[_Scalar] | dict[str, _Scalar]]


class _UsualCall(msgspec.Struct, forbid_unknown_fields=True):
    """A call whose very type keeps it within the limits, so that the parser can check it all."""

    name: str
    arguments: _UsualArguments = {}


_parse_usual = msgspec.json.Decoder(_UsualCall | list[_UsualCall]).decode
_parse_usual_arguments = msgspec.json.Decoder(_UsualArguments).decode


def read_usual_calls(text: str) -> list[Call] | None:
    """The fast path for calls with shallow arguments. None means: parse it with `read_json`."""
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


def read_calls(values: list[Any], text_arguments: bool = False) -> list[Call]:
    """Turn JSON objects into calls. A call without arguments may leave that key out.

    Args:
        text_arguments: The arguments may also be the JSON text of an object.
    """
    if len(values) > MAX_CALLS:
        raise MalformedReply("too_many_calls")
    if not values:
        raise MalformedReply("missing_action")
    calls = []
    for value in values:
        if not isinstance(value, dict) or not value.keys() <= {"name", "arguments"}:
            raise MalformedReply("invalid_call")
        name, arguments = value.get("name"), value.get("arguments", {})
        if text_arguments and isinstance(arguments, str):
            arguments = read_arguments(arguments)
        if not isinstance(name, str) or not isinstance(arguments, dict):
            raise MalformedReply("invalid_call")
        calls.append(Call(name, arguments))
    return calls


def read_arguments(text: str) -> dict[str, Any]:
    """A call's arguments, from their JSON text. Servers give a blank or `null` for none."""
    try:
        return _parse_usual_arguments(text)
    except (ValueError, msgspec.DecodeError):
        value = read_json(text) if text.strip() else None
    if isinstance(value, str):  # the model wrote them as text, and the server encoded that once more
        value = read_json(value) if value.strip() else None
    if value is not None and not isinstance(value, dict):
        raise MalformedReply("invalid_call")
    return value or {}


def looks_like_a_call(text: str) -> bool:
    return _CALL_LIKE.search(text) is not None


def read_answer(text: str) -> str:
    """Accept text as an answer, unless it looks like a failed tool call, which must not close the turn."""
    if looks_like_a_call(text):
        raise MalformedReply("unread_call")
    return text
