"""A tool is one typed, documented method. Its schema and its validation derive from that."""

import inspect
import re
from collections.abc import Callable
from typing import Any, NotRequired, TypeVar, get_type_hints, overload

from pydantic import ConfigDict, TypeAdapter, ValidationError, with_config
from typing_extensions import TypedDict  # pydantic refuses typing's own before Python 3.12

from envtune_gym.core.text import clip, to_json
from envtune_gym.core.tool_doc import ToolDoc, describe_type

_Method = TypeVar("_Method", bound=Callable[..., Any])
_ARGUMENT_DOC = re.compile(r"^ {4}(\w+): (.*(?:\n {8}.*)*)", re.MULTILINE)


class ToolError(Exception):
    """A call failed. A tool raises it before it changes anything.

    Args:
        code: A stable name for the cause, which keys the hint.
        message: The terse text that the agent sees, with `{placeholders}` for facts.
        facts: What a hint may say about this failure, as JSON values.
    """

    def __init__(self, code: str, message: str, /, **facts: Any) -> None:
        self.code = code
        self.facts = {key: clip(value) if isinstance(value, str) else value for key, value in facts.items()}
        super().__init__(message.format_map(self.facts))


@overload
def tool(method: _Method, /) -> _Method: ...
@overload
def tool(*, looks_around: bool) -> Callable[[_Method], _Method]: ...
def tool(method: Any = None, /, *, looks_around: bool = False) -> Any:
    """Mark a domain's method as a tool.

    Args:
        method: Has typed parameters, and a docstring whose `Args:` section describes each one.
        looks_around: The tool serves to find one's way, so calling it never counts as guessing.
    """

    def mark(method: Any) -> Any:
        method.tool_options = {"looks_around": looks_around}
        return method

    return mark if method is None else mark(method)


class Tool:
    """A marked method, with its documentation and its validator."""

    def __init__(self, method: Callable[..., Any], *, looks_around: bool) -> None:
        self.method = method
        self.name = method.__name__
        self.looks_around = looks_around

        parameters = list(inspect.signature(method).parameters.values())[1:]
        self.parameter_names = tuple(parameter.name for parameter in parameters)
        self.defaults = {p.name: p.default for p in parameters if p.default is not p.empty}
        hints = get_type_hints(method, include_extras=True)
        fields = {
            name: NotRequired[hints[name]] if name in self.defaults else hints[name]
            for name in self.parameter_names
        }
        arguments: Any = TypedDict(self.name, fields)  # type: ignore[misc]
        adapter = TypeAdapter(with_config(ConfigDict(strict=True, extra="forbid"))(arguments))
        self._validate = adapter.validator.validate_python
        self.doc = self._document(adapter.json_schema())

    def bind(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """Check `arguments` and fill in the defaults. An optional argument may be null."""
        if None in arguments.values():
            arguments = {k: v for k, v in arguments.items() if v is not None or k not in self.defaults}
        try:
            checked: dict[str, Any] = self._validate(arguments)
        except ValidationError as error:
            raise self._explain(error, arguments) from None
        return self.defaults | checked

    def _explain(self, error: ValidationError, arguments: dict[str, Any]) -> ToolError:
        # A misspelt name is both unexpected and missing, and the first says more.
        problem = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
        name = str(problem["loc"][0])
        facts = {"argument": name, "signature": self.doc.signature}
        if name not in self.parameter_names:
            return ToolError("unexpected_argument", "Unexpected argument '{argument}'", **facts)
        facts["expected"] = describe_type(self.doc.parameters["properties"][name])
        if name not in arguments:
            return ToolError("missing_argument", "Missing argument '{argument}'", **facts)
        facts["value"] = to_json(arguments[name])
        return ToolError("invalid_argument", "Invalid value for '{argument}'", **facts)

    def _document(self, schema: dict[str, Any]) -> ToolDoc:
        prose, _, argument_docs = (inspect.getdoc(self.method) or "").partition("\nArgs:\n")
        described = {name: " ".join(text.split()) for name, text in _ARGUMENT_DOC.findall(argument_docs)}
        if not prose or set(described) != set(self.parameter_names):
            raise TypeError(
                f"The tool {self.method.__qualname__} needs a docstring, with an 'Args:' section "
                f"that describes exactly these parameters: {list(self.parameter_names)}."
            )
        properties = {}
        for name, field in schema["properties"].items():
            # `str | None` is shown as a string that may be left out, as function schemas have it.
            kinds = [kind for kind in field.get("anyOf", [field]) if kind.get("type") != "null"]
            shown = kinds[0] if len(kinds) == 1 else {"anyOf": kinds}
            shown.pop("title", None)
            shown["description"] = described[name]
            if self.defaults.get(name) is not None:
                shown["default"] = self.defaults[name]
            properties[name] = shown
        parameters = {"type": "object", "properties": properties, "required": schema.get("required", [])}
        if "$defs" in schema:
            parameters["$defs"] = schema["$defs"]
        return ToolDoc(self.name, prose.splitlines()[0], " ".join(prose.split()), parameters)
