"""Reads the tool descriptions that BFCL and ACEBench ship with their tasks."""

from typing import Any

from envtune_gym.core.tool_doc import ToolDoc

_JSON_TYPES = {"dict": "object", "float": "number", "list": "array"}


def tool_doc(record: dict[str, Any]) -> ToolDoc:
    # Each of BFCL's opens with the same blurb about its domain, which the compact style drops.
    own = record["description"].rpartition("Tool description: ")[2]
    summary = own.partition(". ")[0].strip().rstrip(".") + "."
    return ToolDoc(record["name"], summary, record["description"], _json_schema(record["parameters"]))


def _json_schema(schema: dict[str, Any]) -> dict[str, Any]:
    """Upstream writes Python's names for some types, and the string "None" where there is no default."""
    schema = {key: value for key, value in schema.items() if (key, value) != ("default", "None")}
    schema["type"] = _JSON_TYPES.get(schema["type"], schema["type"])
    if "properties" in schema:
        schema["properties"] = {name: _json_schema(field) for name, field in schema["properties"].items()}
    if "items" in schema:
        schema["items"] = _json_schema(schema["items"])
    return schema
