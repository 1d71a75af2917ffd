"""What the leaderboard's own run shows a model in its function-calling mode.

Upstream's sentences are read from its wheel, as its tasks are.
"""

import ast
import zipfile
from copy import deepcopy
from functools import lru_cache
from typing import Any, NamedTuple, SupportsFloat

import gymnasium as gym

from envtune_gym.suites.bfcl.data import find_wheel, read_records
from envtune_gym.suites.bfcl.simulators.multi_turn import SIMULATORS

_JSON_TYPES = {"dict": "object", "float": "number"}


class _Sentences(NamedTuple):
    """Those that upstream adds to a tool, to a parameter that is a float, and to a turn that reveals tools."""

    language: str
    float_type: str
    more_tools: str


class LeaderboardPrompt(gym.Wrapper[Any, Any, Any, Any]):
    """For `BFCL` under the `messages` protocol: no system message, and upstream's tools and wording."""

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        _, info = self.env.reset(seed=seed, options=options)
        self._first_tools = {tool["function"]["name"] for tool in info["tools"]}
        info["messages"] = [message for message in info["messages"] if message["role"] != "system"]
        return self._with_upstreams_tools(info), info

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        if "tools" in info:
            info["messages"][-1]["content"] = _sentences().more_tools
            observation = self._with_upstreams_tools(info)
        return observation, reward, terminated, truncated, info

    def _with_upstreams_tools(self, info: dict[str, Any]) -> list[dict[str, Any]]:
        """Replace the tools in `info`, and return the observation that goes with it."""
        names = [tool["function"]["name"] for tool in info["tools"]]
        info["tools"] = [_schema(name, revealed=name not in self._first_tools) for name in names]
        return [message.copy() for message in info["messages"]]


def _schema(name: str, revealed: bool) -> dict[str, Any]:
    function = deepcopy(_records()[name])
    if not revealed:  # upstream sets the withheld tools aside before it adds this
        function["description"] += _sentences().language
    _use_json_types(function["parameters"])
    return {"type": "function", "function": function}


def _use_json_types(schema: dict[str, Any]) -> None:
    schema["type"] = _JSON_TYPES.get(schema["type"], schema["type"])
    for parameter in schema.get("properties", {}).values():
        if parameter["type"] == "float":
            parameter |= {"format": "float", "description": parameter["description"] + _sentences().float_type}
        _use_json_types(parameter)
    if "items" in schema:
        _use_json_types(schema["items"])


@lru_cache(maxsize=1)
def _records() -> dict[str, dict[str, Any]]:
    files = (read_records(f"multi_turn_func_doc/{simulator.docs}") for simulator in SIMULATORS.values())
    return {record["name"]: record for records in files for record in records}


@lru_cache(maxsize=1)
def _sentences() -> _Sentences:
    with zipfile.ZipFile(find_wheel()) as archive:

        def only_text(file: str, words: str) -> str:
            nodes = ast.walk(ast.parse(archive.read(f"bfcl_eval/{file}")))
            texts = {str(node.value) for node in nodes if isinstance(node, ast.Constant)}
            (found,) = (text for text in texts if words in text)  # the wheel is pinned by its hash
            return found

        return _Sentences(
            only_text("utils.py", "Python 3 syntax"),
            only_text("model_handler/utils.py", "a float type"),
            only_text("constants/default_prompts.py", "more functions you can"),
        )
