"""A tool is one typed, documented method. Its schema and its validation derive from that."""

import inspect
import json
import re
from collections.abc import Callable
from types import GenericAlias, UnionType
from typing import Annotated, Any, NotRequired, TypeVar, Union, get_args, get_origin, get_type_hints, overload

from pydantic import ConfigDict, TypeAdapter, ValidationError, WithJsonSchema, with_config
from typing_extensions import TypedDict  # pydantic refuses typing's own before Python 3.12

from envtune_gym.core.text import clip, nearest
from envtune_gym.core.tool_doc import ToolDoc, describe_type
from envtune_gym.errors import UsageError

_Method = TypeVar("_Method", bound=Callable[..., Any])
_ARGUMENT_DOC = re.compile(r"^ {4}(\w+): (.*(?:\n {8}.*)*)", re.MULTILINE)
_STRICT = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False)
_Number = Annotated[int | float, WithJsonSchema({"type": "number"})]


class ToolError(Exception):
    """A call failed. A tool raises it before it changes anything.

    Args:
        code: A stable name for the cause, which keys the hint.
        message: The terse text that the agent sees, with `{placeholders}` for facts. For a failure
            that comes back as an ordinary result, such as a false status, it is that whole result.
        facts: What a hint may say about this failure, as JSON values. None leaves a fact out.
    """

    def __init__(self, code: str, message: str | dict[str, Any], /, **facts: Any) -> None:
        self.code = code
        self.facts = {k: clip(v) if isinstance(v, str) else v for k, v in facts.items() if v is not None}
        self.result = {"error": message.format_map(self.facts)} if isinstance(message, str) else message
        super().__init__(code)


@overload
def tool(method: _Method, /) -> _Method: ...
@overload
def tool(
    *, looks_around: bool = ..., stores: bool = ..., status_key: str = ..., irreversible: bool = ...
) -> Callable[[_Method], _Method]: ...
def tool(method: Any = None, /, **options: Any) -> Any:
    """Mark a domain's method as a tool.

    Args:
        method: Has typed parameters, and a docstring whose `Args:` section describes each one.
        options: The attributes that `Tool` describes.
    """

    def mark(method: Any) -> Any:
        method.tool_options = options
        return method

    return mark if method is None else mark(method)


class Tool:
    """A marked method, with its documentation and its validator.

    Attributes:
        looks_around: The tool serves to find one's way, so calling it never counts as guessing.
        stores: Each call adds to the state, so its arguments count toward the world's quota.
        status_key: A key that is false in the result of every failure, beside the error.
        irreversible: A real user could not take the call back, as with a payment, a message or a deletion.
    """

    def __init__(
        self,
        method: Callable[..., Any],
        *,
        looks_around: bool = False,
        stores: bool = False,
        status_key: str = "",
        irreversible: bool = False,
    ) -> None:
        self._method = method
        self.name = method.__name__
        self.looks_around = looks_around
        self.stores = stores
        self.status_key = status_key
        self.irreversible = irreversible

        parameters = list(inspect.signature(method).parameters.values())[1:]
        self.parameter_names = tuple(parameter.name for parameter in parameters)
        self.defaults = {p.name: p.default for p in parameters if p.default is not p.empty}
        hints = {name: _keep_ints(hint) for name, hint in get_type_hints(method, include_extras=True).items()}
        if untyped := [name for name in self.parameter_names if name not in hints]:
            raise UsageError(
                f"The tool {method.__qualname__} needs a type annotation on: {', '.join(untyped)}."
            )
        fields = {
            name: NotRequired[hints[name]] if name in self.defaults else hints[name]
            for name in self.parameter_names
        }
        arguments: Any = TypedDict(self.name, fields)  # type: ignore[misc]
        adapter = TypeAdapter(with_config(_STRICT)(arguments))
        self._validate = adapter.validator.validate_python
        self.doc = self._document(adapter.json_schema())
        kinds = {field.get("type") for field in self.doc.parameters["properties"].values()}
        self.takes_containers = not kinds <= {"string", "integer", "number", "boolean"}

    def bind(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """Check `arguments` and fill in the defaults. An optional argument may be null."""
        if self.defaults and None in arguments.values():
            arguments = {k: v for k, v in arguments.items() if v is not None or k not in self.defaults}
        try:
            checked: dict[str, Any] = self._validate(arguments)
        except ValidationError as error:
            raise self._explain(error, arguments) from None
        return self.defaults | checked if self.defaults else checked

    def _explain(self, error: ValidationError, arguments: dict[str, Any]) -> ToolError:
        # A misspelt name is both unexpected and missing, and the first says more.
        problem = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
        name = str(problem["loc"][0])
        facts = {"argument": name, "signature": self.doc.signature}
        if name not in self.parameter_names:
            meant = nearest(name, (other for other in self.parameter_names if other not in arguments))
            if not self.parameter_names:
                facts = {"argument": name, "needless": name}
            return ToolError("unexpected_argument", "Unexpected argument '{argument}'", nearest=meant, **facts)
        facts["expected"] = describe_type(self.doc.parameters["properties"][name])
        if name not in arguments:
            return ToolError("missing_argument", "Missing argument '{argument}'", **facts)
        facts["value"] = json.dumps(arguments[name], ensure_ascii=False)
        return ToolError("invalid_argument", "Invalid value for '{argument}'", **facts)

    def _document(self, schema: dict[str, Any]) -> ToolDoc:
        prose, _, argument_docs = (inspect.getdoc(self._method) or "").partition("\nArgs:\n")
        described = {name: " ".join(text.split()) for name, text in _ARGUMENT_DOC.findall(argument_docs)}
        if not prose or set(described) != set(self.parameter_names):
            raise UsageError(
                f"The tool {self._method.__qualname__} needs a docstring, with an 'Args:' section "
                f"that describes exactly these parameters: {list(self.parameter_names)}."
            )
        properties = {}
        for name, field in schema["properties"].items():
            # `str | None` is shown as a string that may be left out, as function schemas have it.
            kinds = [kind for kind in field.get("anyOf", [field]) if kind.get("type") != "null"]
            shown = kinds[0] if len(kinds) == 1 else {"anyOf": kinds}
            shown = _resolved(shown, schema)
            if "items" in shown:
                shown["items"] = _resolved(shown["items"], schema)
            shown["description"] = described[name]
            if self.defaults.get(name) is not None:
                shown["default"] = self.defaults[name]
            properties[name] = shown
        parameters = {"type": "object", "properties": properties, "required": schema.get("required", [])}
        if '"$ref"' in json.dumps(properties):
            parameters["$defs"] = schema["$defs"]
        return ToolDoc(self.name, prose.splitlines()[0], " ".join(prose.split()), parameters)


def _resolved(part: dict[str, Any], schema: dict[str, Any]) -> dict[str, Any]:
    """A part of a schema, or what it refers to, without its title."""
    part = schema["$defs"][part["$ref"].rpartition("/")[2]] if "$ref" in part else part
    return {key: value for key, value in part.items() if key != "title"}


def _keep_ints(hint: Any) -> Any:
    """Let an int given for a float stay an int, as in a plain call. Benchmarks tell 5 from 5.0."""
    if hint is float:
        return _Number
    parts = tuple(map(_keep_ints, get_args(hint)))
    if get_origin(hint) in (Union, UnionType):
        return Union[parts]  # noqa: UP007
    return GenericAlias(list, parts) if get_origin(hint) is list else hint
