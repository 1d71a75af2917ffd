"""Hints on errors."""

from typing import Any, SupportsFloat

import gymnasium as gym

from envtune_gym.core.text import join_messages
from envtune_gym.hints.pack import hint_for
from envtune_gym.wrappers.base import TextWrapper


class ActionableFeedback(TextWrapper):
    """Follows each error with a hint that names its cause, and never the solution.

    It changes only text: the observation and `info["messages"]`. Each entry of `info["calls"]` and
    `info["reply_errors"]` gains a `hint`, which is empty for a call that succeeded.

    Example:
        >>> env = ActionableFeedback(gym.make("EnvTune/FileSystem-v0"))
        >>> _ = env.reset(seed=0)
        >>> call = '{"name": "cd", "arguments": {"folder": ".."}}'
        >>> print(env.step(f"<think></think><tool_call>[{call}]</tool_call>")[0])
        {"error": "There is no parent directory"}
        Hint: This is the top directory. Everything else is below it.
    """

    def __init__(self, env: gym.Env[str, str]) -> None:
        super().__init__(env)

    def step(self, action: str) -> tuple[str, SupportsFloat, bool, bool, dict[str, Any]]:
        result = self.env.step(action)
        info = result[4]
        for entry in info["calls"] or info["reply_errors"]:
            if entry["error"]:
                return self._hint(info), *result[1:]
            entry["hint"] = ""
        return result

    def _hint(self, info: dict[str, Any]) -> str:
        # Each call, or else the reply's error, has the message at its own position.
        for entry, message in zip(info["calls"] or info["reply_errors"], info["messages"], strict=False):
            if entry.get("hint"):  # an inner wrapper has been here
                continue
            code = entry["error"]
            entry["hint"] = hint_for(entry.get("domain", ""), code, entry["facts"]) if code else ""
            if entry["hint"]:
                message["content"] += f"\nHint: {entry['hint']}"
        return join_messages(info["messages"])
