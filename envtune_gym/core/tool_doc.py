"""What the agent is told about a tool, in each style."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from envtune_gym.core.text import from_json, to_json

STYLES = ("full", "compact")


@dataclass(frozen=True, eq=False)
class ToolDoc:
    """A tool's description. It is apart from the tool, since a benchmark may bring its own.

    Attributes:
        summary: One sentence, for the compact style.
        parameters: A JSON Schema of type object.
    """

    name: str
    summary: str
    description: str
    parameters: dict[str, Any]

    @cached_property
    def full(self) -> str:
        """The function's schema, as one line of JSON."""
        return to_json({"name": self.name, "description": self.description, "parameters": self.parameters})

    @cached_property
    def signature(self) -> str:
        """Such as `tail(file_name: string, lines?: integer)`."""
        required = self.parameters.get("required", ())
        parameters = (
            f"{name}{'' if name in required else '?'}: {describe_type(schema)}"
            for name, schema in self.parameters["properties"].items()
        )
        return f"{self.name}({', '.join(parameters)})"

    @cached_property
    def compact(self) -> str:
        """A call with types for values. Small models copy this far better than they follow a signature."""
        properties = self.parameters["properties"]
        arguments = ", ".join(f'"{name}": {describe_type(schema)}' for name, schema in properties.items())
        optional = ", ".join(name for name in properties if name not in self.parameters.get("required", ()))
        line = f'{{"name": "{self.name}", "arguments": {{{arguments}}}}} - {self.summary}'
        return f"{line} Optional: {optional}." if optional else line

    @cached_property
    def openai_schema(self) -> dict[str, Any]:
        """It is shared, so hand out only copies."""
        return {"type": "function", "function": from_json(self.full)}

    @cached_property
    def compact_schema(self) -> dict[str, Any]:
        """The same with one sentence, and no description of the parameters."""
        parameters = from_json(to_json(self.parameters))
        for schema in parameters["properties"].values():
            schema.pop("description", None)
        function = {"name": self.name, "description": self.summary, "parameters": parameters}
        return {"type": "function", "function": function}


def describe_type(schema: dict[str, Any]) -> str:
    """A few words for the values that a JSON Schema admits."""
    if "enum" in schema:
        return "|".join(map(to_json, schema["enum"]))
    if "anyOf" in schema:
        return "|".join(map(describe_type, schema["anyOf"]))
    if fields := schema.get("items", {}).get("properties"):
        return "array of {" + ", ".join(f'"{name}": {describe_type(v)}' for name, v in fields.items()) + "}"
    if "items" in schema:
        return f"array of {describe_type(schema['items'])}"
    return str(schema.get("type", "any"))
