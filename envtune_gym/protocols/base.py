"""A protocol turns an action into a reply, and an episode's messages into an observation."""

from abc import ABC, abstractmethod
from typing import Any

from gymnasium import Space

from envtune_gym.core.episodes.turns import Episode
from envtune_gym.core.reply import Reply
from envtune_gym.core.text import Action, Message, Observation
from envtune_gym.core.toolbox import Toolbox


class ReplyProtocol(ABC):
    """One object explains a format, writes it and reads it, so that they agree. It holds no state.

    Attributes:
        observation_space: With `action_space`, a prototype of which each env gets a copy.
        call_format: With `answer_format`, how a hint describes a well-formed reply.
    """

    observation_space: Space[Any]
    action_space: Space[Any]
    call_format: str
    answer_format: str

    @abstractmethod
    def read(self, action: Any) -> Reply:
        """Raises `MalformedReply` for the agent's mistake, and `TypeError` for the programmer's."""

    @abstractmethod
    def write(self, reply: Reply, step: int = 0) -> Action:
        """The action that is read as this reply. `step` counts the episode's replies before it."""

    @abstractmethod
    def show(self, messages: list[Message], episode: Episode, style: str, action: Any = None) -> list[Message]:
        """Add what this format needs to the messages that follow an action, or that open the episode."""

    @abstractmethod
    def refuse(self, action: Any, notice: str, step: int) -> list[Message]:
        """The messages that tell the agent that its action could not be read."""

    def schemas(self, toolbox: Toolbox, style: str) -> list[dict[str, Any]]:
        """The tools as `info` gives them."""
        return toolbox.openai_schemas()

    @abstractmethod
    def observe(self, messages: list[Message]) -> Observation: ...
