"""Hints on errors."""

import os
from collections.abc import Sequence
from numbers import Real
from random import Random
from typing import Any, SupportsFloat, TypeAlias

import gymnasium as gym

from envtune_gym.core.text import join_messages
from envtune_gym.errors import UsageError
from envtune_gym.hints.lookup import HintLookup
from envtune_gym.hints.template import facts_of
from envtune_gym.wrappers.base import TextWrapper

_Path: TypeAlias = str | os.PathLike[str]


class ActionableFeedback(TextWrapper):
    """Follows each error with a hint that names its cause, and never the solution.

    It changes only text: the observation and `info["messages"]`. Each entry of `info["calls"]` and
    `info["reply_errors"]` gains a `hint`, which is empty where none was given.

    Args:
        packs: Files of your own hints. They override ours, and a later one an earlier one.
        rate: The chance that an error gets its hint. Set the attribute to fade hints out in training.

    Example:
        >>> env = ActionableFeedback(gym.make("EnvTune/FileSystem-v0"))
        >>> _ = env.reset(seed=0)
        >>> call = '{"name": "cd", "arguments": {"folder": ".."}}'
        >>> print(env.step(f"<think></think><tool_call>[{call}]</tool_call>")[0])
        {"error": "There is no parent directory"}
        Hint: This is the top directory. Everything else is below it.
    """

    _rate: float
    _shared_by_forks = TextWrapper._shared_by_forks | {"_lookup", "_shown"}

    def __init__(self, env: gym.Env[Any, Any], packs: Sequence[_Path] | _Path = (), rate: float = 1.0) -> None:
        try:
            paths = [os.fspath(path) for path in ([packs] if isinstance(packs, str | os.PathLike) else packs)]
        except TypeError:
            raise UsageError(f"packs={packs!r} is not valid. Pass a list of paths of TOML files.") from None
        self.rate = rate
        super().__init__(env, packs=paths, rate=self.rate)
        self._lookup = HintLookup(paths)
        self._watches_tools = bool(paths)  # our own hints name only the tool that was called
        self._shown: frozenset[str] = frozenset()
        self._seed: int | None = None
        self._episodes = self._failures = 0

    @property
    def rate(self) -> float:
        return self._rate

    @rate.setter
    def rate(self, rate: float) -> None:
        if not isinstance(rate, Real) or not 0 <= rate <= 1:
            raise UsageError(f"rate={rate!r} is not valid. Use a number from 0 to 1.")
        self._rate = float(rate)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        first = self.env.reset(seed=seed, options=options)
        self._seed, self._episodes = (self._seed, self._episodes + 1) if seed is None else (seed, 0)
        self._failures = 0
        if self._watches_tools:
            self._note_tools(first[1])
        return first

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        result = self.env.step(action)
        info = result[4]
        for entry in info["calls"] or info["reply_errors"]:
            if entry["error"]:
                result = self._add_hints(result[0], info), *result[1:]
                break
            entry["hint"] = ""
        if self._watches_tools:
            self._note_tools(info)
        return result

    def _note_tools(self, info: dict[str, Any]) -> None:
        if "tools" in info:
            self._shown = frozenset([schema["function"]["name"] for schema in info["tools"]])

    def _add_hints(self, observation: Any, info: dict[str, Any]) -> Any:
        # Each call, or else the reply's error, has the message at its own position.
        for entry, message in zip(info["calls"] or info["reply_errors"], info["messages"], strict=False):
            if entry.get("hint"):  # an inner wrapper has been here
                continue
            hint = (
                self._lookup.find(entry, self._shown)
                if entry["error"] and self._gives_hint(info["task_id"])
                else None
            )
            entry["hint"] = hint.fill(facts_of(entry)) if hint else ""
            if entry["hint"]:
                message["content"] += f"\nHint: {entry['hint']}"
        messages = info["messages"]
        return join_messages(messages) if isinstance(observation, str) else [m.copy() for m in messages]

    def _gives_hint(self, task_id: str) -> bool:
        """Decide by chance, at `rate`. Using the env's generator would make its next task depend on errors."""
        self._failures += 1
        if self._rate in (0.0, 1.0):
            return bool(self._rate)
        return Random(ascii((self._seed, self._episodes, task_id, self._failures))).random() < self._rate
