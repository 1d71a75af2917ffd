"""A protocol turns an action into a reply, and an episode's messages into an observation."""

from abc import ABC, abstractmethod
from typing import Any

from gymnasium import Space

from envtune_gym.core.episodes.turns import Episode
from envtune_gym.core.reply import Reply
from envtune_gym.core.text import Action, Message, Observation
from envtune_gym.core.toolbox import Toolbox


class ReplyProtocol(ABC):
    """A format for replies: how to describe it, parse it and write it. Instances hold no state.

    Attributes:
        observation_space: A prototype, like `action_space`. Each env gets its own copy.
        call_format: How a hint describes a well-formed tool call. `answer_format` does so for an answer.
    """

    observation_space: Space[Any]
    action_space: Space[Any]
    call_format: str
    answer_format: str

    @abstractmethod
    def read(self, action: Any) -> Reply:
        """Parse an action. Raises `MalformedReply` for the agent's mistake, `TypeError` for the caller's."""

    @abstractmethod
    def write(self, reply: Reply, step: int = 0) -> Action:
        """The inverse of `read`. `step` is the number of earlier replies, and makes call ids unique."""

    @abstractmethod
    def show(self, messages: list[Message], episode: Episode, style: str, action: Any = None) -> list[Message]:
        """Add what this format needs, such as the tool list or call ids, to the episode's new messages.

        `action` is the one that they answer, or None at reset. `style` is the env's `tool_docs` argument.
        """

    @abstractmethod
    def refuse(self, action: Any, notice: str, step: int) -> list[Message]:
        """The messages that tell the agent that its action could not be read."""

    def schemas(self, toolbox: Toolbox, style: str) -> list[dict[str, Any]]:
        """The tools as `info` gives them."""
        return toolbox.openai_schemas()

    @abstractmethod
    def observe(self, messages: list[Message]) -> Observation:
        """The observation that holds these messages."""
