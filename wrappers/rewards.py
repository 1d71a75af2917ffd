"""Rewards that are denser than success at the end."""

from abc import ABC, abstractmethod
from typing import Any, SupportsFloat

import gymnasium as gym

from envtune_gym.wrappers.base import TextWrapper
from envtune_gym.wrappers.format_score import FormatScore


class _ScoreReward(TextWrapper, ABC):
    """Replaces the reward with the change in a score, so that the rewards so far sum to the score."""

    _paid: float

    def __init__(self, env: gym.Env[Any, Any]) -> None:
        super().__init__(env)
        self._start()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        first = self.env.reset(seed=seed, options=options)
        self._start()  # only now: a refused reset leaves the episode running
        return first

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        observation, _, terminated, truncated, info = self.env.step(action)
        score = self._score(action, info)
        reward, self._paid = score - self._paid, score
        return observation, reward, terminated, truncated, info

    def _start(self) -> None:
        self._paid = 0.0

    @abstractmethod
    def _score(self, action: Any, info: dict[str, Any]) -> float:
        """The episode's score after the step that gave `info`."""


class ProgressReward(_ScoreReward):
    """Pays `1 / num_turns` on each step that closes a passed turn, in place of the env's reward.

    Where a task is one long dialogue, it pays the change in `info["progress"]`, which may be negative.

    Example:
        >>> env = ProgressReward(gym.make("EnvTune/FileSystem-v0"))
        >>> _, info = env.reset(seed=0)
        >>> while not info["turn_scores"]:
        ...     _, reward, _, _, info = env.step(env.unwrapped.oracle_action())
        >>> reward == 1 / info["num_turns"]
        True
    """

    def _score(self, action: Any, info: dict[str, Any]) -> float:
        return float(info["progress"] if "progress" in info else sum(info["turn_scores"]) / info["num_turns"])


class FormatReward(_ScoreReward):
    """Pays the paper's format score, from 0 to 2, in place of the env's reward.

    The score is 0 until a call is made. From then on it is the share of replies that are well formed,
    plus the share of call steps in which every call names a real tool with valid arguments. A step's
    reward is the change in the score, so a bad reply after good ones earns a negative one. A step that
    only repeats earlier ones never raises the score, and repeating a bad one still lowers it.

    Example:
        >>> env = FormatReward(gym.make("EnvTune/FileSystem-v0"))
        >>> _ = env.reset(seed=0)
        >>> env.step('<think></think><tool_call>[{"name": "ls", "arguments": {}}]</tool_call>')[1]
        2.0
        >>> env.step("Hello?")[1]
        -0.5
    """

    def _start(self) -> None:
        super()._start()
        self._format, self._turn = FormatScore(), 0

    def _score(self, action: Any, info: dict[str, Any]) -> float:
        self._format, self._turn = self._format.after(self._turn, action, info), len(info["turn_scores"])
        return self._format.value
