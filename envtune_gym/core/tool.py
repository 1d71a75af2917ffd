"""A tool is a schema and a callable, both made from one typed function or method."""

import inspect
import json
from collections.abc import Callable
from types import GenericAlias, NoneType, UnionType
from typing import (
    Annotated,
    Any,
    Literal,
    NotRequired,
    TypeVar,
    Union,
    get_args,
    get_origin,
    get_type_hints,
    overload,
)

import docstring_parser
from pydantic import ConfigDict, PydanticUserError, TypeAdapter, ValidationError, WithJsonSchema, with_config
from pydantic_core import to_jsonable_python
from typing_extensions import TypedDict, is_typeddict  # pydantic refuses typing's own before Python 3.12

from envtune_gym.core.text import clip, nearest
from envtune_gym.core.tool_doc import ToolDoc, describe_type
from envtune_gym.errors import UsageError, main_problem

_Method = TypeVar("_Method", bound=Callable[..., Any])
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
    """Mark a domain's method as a tool, or set the options of a function in `register(tools=...)`.

    Args:
        method: Takes the state, and then typed parameters. Its docstring is what the agent reads.
        options: The attributes that `Tool` describes.
    """

    def mark(method: Any) -> Any:
        method.tool_options = options
        return method

    return mark if method is None else mark(method)


class Tool:
    """A function over a state, with the schema that the agent sees and a validator for its arguments.

    Attributes:
        attribute: The name of the domain's method, which a subclass may override.
        looks_around: The tool serves to find one's way, so calling it never counts as guessing.
        stores: Each call adds to the state, so its arguments count toward the world's quota.
        status_key: A key that is false in the result of every failure, beside the error.
        irreversible: A real user could not take the call back, as with a payment, a message or a deletion.
    """

    def __init__(
        self,
        method: Callable[..., Any],
        attribute: str,
        *,
        looks_around: bool = False,
        stores: bool = False,
        status_key: str = "",
        irreversible: bool = False,
    ) -> None:
        self._method = method
        self.name = method.__name__
        self.attribute = attribute
        self.looks_around = looks_around
        self.stores = stores
        self.status_key = status_key
        self.irreversible = irreversible

        parameters = list(inspect.signature(method).parameters.values())[1:]
        self.parameter_names = tuple(parameter.name for parameter in parameters)
        self.defaults = {p.name: p.default for p in parameters if p.default is not p.empty}
        hints = _parameter_types(method, parameters)
        fields = {
            name: NotRequired[hints[name]] if name in self.defaults else hints[name]
            for name in self.parameter_names
        }
        arguments: Any = TypedDict(self.name, fields)  # type: ignore[misc]
        try:
            self._adapter = TypeAdapter(with_config(_STRICT)(arguments))
            schema = self._adapter.json_schema()
        except PydanticUserError:
            raise UsageError(
                f"The tool {method.__qualname__} has a parameter that JSON can't give. Use numbers, text, "
                "dates, enums, or lists, dicts and dataclasses of those."
            ) from None
        self._converts = not all(map(_is_json_type, hints.values()))
        self._validate = self._validate_as_json if self._converts else self._adapter.validator.validate_python
        self.doc = self._document(schema)
        kinds = {field.get("type") for field in self.doc.parameters["properties"].values()}
        self.takes_containers = self._converts or not kinds <= {"string", "integer", "number", "boolean"}

    def bind(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """Check `arguments` and fill in the defaults. An optional argument may be null. The result is JSON."""
        checked = self.python_arguments(arguments)
        return to_jsonable_python(checked) if self._converts else checked

    def python_arguments(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """The same as the function takes them: a `date`, for example, in place of its text."""
        if self.defaults and None in arguments.values():
            arguments = {k: v for k, v in arguments.items() if v is not None or k not in self.defaults}
        try:
            checked: dict[str, Any] = self._validate(arguments)
        except ValidationError as error:
            raise self._explain(error, arguments) from None
        return self.defaults | checked if self.defaults else checked

    def _validate_as_json(self, arguments: dict[str, Any]) -> Any:
        return self._adapter.validate_json(json.dumps(arguments))

    def _explain(self, error: ValidationError, arguments: dict[str, Any]) -> ToolError:
        problem = main_problem(error.errors())
        name = str(problem["loc"][0])
        if name not in self.parameter_names:
            return unexpected_argument(name, arguments, self.doc)
        facts = {"argument": name, "signature": self.doc.signature}
        facts["expected"] = describe_type(self.doc.parameters["properties"][name])
        if name not in arguments:
            return ToolError("missing_argument", "Missing argument '{argument}'", **facts)
        facts["value"] = json.dumps(arguments[name], ensure_ascii=False)
        return ToolError("invalid_argument", "Invalid value for '{argument}'", **facts)

    def _document(self, schema: dict[str, Any]) -> ToolDoc:
        docstring = docstring_parser.parse(inspect.getdoc(self._method) or "")
        prose = docstring.description or self.name.replace("_", " ").capitalize()
        described = {p.arg_name: " ".join((p.description or "").split()) for p in docstring.params}
        if unknown := described.keys() - inspect.signature(self._method).parameters.keys():
            raise UsageError(
                f"The docstring of the tool {self._method.__qualname__} describes {min(unknown)!r}, "
                f"which is none of its parameters: {list(self.parameter_names)}."
            )
        properties = {}
        for name, field in schema["properties"].items():
            # `str | None` is shown as a string that may be left out, as function schemas have it.
            kinds = [kind for kind in field.get("anyOf", [field]) if kind.get("type") != "null"]
            shown = kinds[0] if len(kinds) == 1 else {"anyOf": kinds}
            shown = _resolved(shown, schema)
            if "items" in shown:
                shown["items"] = _resolved(shown["items"], schema)
            if described.get(name):
                shown["description"] = described[name]
            if self.defaults.get(name) is not None:
                shown["default"] = to_jsonable_python(self.defaults[name])
            properties[name] = shown
        parameters = {"type": "object", "properties": properties, "required": schema.get("required", [])}
        if '"$ref"' in json.dumps(properties):
            parameters["$defs"] = schema["$defs"]
        return ToolDoc(self.name, prose.splitlines()[0], " ".join(prose.split()), parameters)


def unexpected_argument(name: str, arguments: dict[str, Any], doc: ToolDoc) -> ToolError:
    """The error for an argument that is none of the parameters in `doc`."""
    parameters = doc.parameters["properties"]
    meant = nearest(name, (other for other in parameters if other not in arguments))
    facts = {"argument": name, **({"signature": doc.signature} if parameters else {"needless": name})}
    return ToolError("unexpected_argument", "Unexpected argument '{argument}'", nearest=meant, **facts)


def _parameter_types(function: Callable[..., Any], parameters: list[inspect.Parameter]) -> dict[str, Any]:
    if any(p.kind not in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY) for p in parameters):
        raise UsageError(f"The tool {function.__qualname__} has to take each argument by name. Remove * and /.")
    if untyped := [p.name for p in parameters if p.annotation is p.empty]:
        raise UsageError(f"The tool {function.__qualname__} needs a type annotation on: {', '.join(untyped)}.")
    hints = get_type_hints(function, include_extras=True)
    return {p.name: _keep_ints(hints[p.name]) for p in parameters}


def _is_json_type(hint: Any) -> bool:
    """Whether parsed JSON is already of this type, as it is not for a date, an enum or a tuple."""
    origin, parts = get_origin(hint), get_args(hint)
    if origin in (Annotated, list, dict, Union, UnionType):
        return all(map(_is_json_type, parts[:1] if origin is Annotated else parts))
    return origin is Literal or hint in (str, int, float, bool, NoneType, list, dict, Any) or is_typeddict(hint)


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
