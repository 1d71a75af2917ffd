"""A user played by a chat model."""

import re
from collections.abc import Callable, Sequence
from copy import copy
from typing import Any, Self, TypeAlias

from envtune_gym.core.text import Message, clip
from envtune_gym.core.tool_doc import ToolDoc
from envtune_gym.core.users import UserActions, UserFailed, UserReply
from envtune_gym.errors import UsageError
from envtune_gym.protocols import PROTOCOLS
from envtune_gym.protocols.calls import MalformedReply

# Takes a conversation, and gives the next reply's text.
ChatModel: TypeAlias = Callable[[list[Message]], str]

MAX_ROUNDS = 12
MAX_BAD_REPLIES = 3
MAX_SAID_CHARS = 20_000
_LEAVING = re.compile(r"###(STOP|TRANSFER|OUT-OF-SCOPE)###")
# "Thanks" alone is not a farewell, since it may answer an offer.
_FAREWELL = re.compile(r"\b(?:(?:good ?)?bye|never mind|that(?: is|.s) all|have a \w+ day)\b")
_COURTESY = re.compile(r"\b(?:no|thanks|thank you|(?:so|very) much|for (?:your|the) help|for now|and)\b|\W")
_PROTOCOL = PROTOCOLS["native"]


class ChatUser:
    """Calls its tools in text, so that any chat model will do, and sees only its own results.

    Args:
        role: Who the model is to be, what it knows and what it wants.
        opening: What this user has said already.
        patient: If the user leaves with more than a farewell ("Yes, do it. Bye!"), the agent may still act.
    """

    def __init__(
        self, model: ChatModel, role: str, tools: Sequence[ToolDoc], opening: str, patient: bool = True
    ) -> None:
        self._model = model
        self._patient = patient
        system = role
        if tools:
            system += (
                f"\n\nTo use one of your tools, reply with nothing but:\n{_PROTOCOL.call_format}\n"
                "The agent sees neither your calls nor their results. Any other reply is said to the agent.\n"
                "Your tools:\n" + "\n".join(doc.compact for doc in tools)
            )
        self._history = [
            Message(role="system", content=system),
            Message(role="user", content="Agent: Hello, how can I help?"),
            Message(role="assistant", content=opening),
        ]

    def reply(self, message: str, actions: UserActions) -> UserReply:
        # Without the label, small models take themselves for the agent.
        heard, bad = f"Agent: {message}", 0
        for _ in range(MAX_ROUNDS):
            self._history.append(Message(role="user", content=heard))
            text = complete(self._model, self._history)
            self._history.append(Message(role="assistant", content=text))
            try:
                reply = _PROTOCOL.read(text)
            except MalformedReply as error:
                heard, bad = f"(Not from the agent.) {error}", bad + 1
                if bad == MAX_BAD_REPLIES:
                    raise UserFailed(f"It gave {bad} unreadable replies. The last: {clip(text)!r}") from None
                continue
            if (said := reply.answer) is not None:
                words, leaves = (
                    clip(_LEAVING.sub("", said).strip(), MAX_SAID_CHARS),
                    bool(_LEAVING.search(said)),
                )
                return UserReply(words, leaves, awaits=leaves and self._patient and not _is_farewell(words))
            heard = "\n".join(
                f"Result of your {call.name}: {clip(actions.run(call).text, 2000)}" for call in reply.calls
            )
        raise UserFailed(f"It called tools {MAX_ROUNDS} times in a row, and never spoke.")

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        fork = copy(self)  # forks share the model, which may be gigabytes
        fork._history = self._history.copy()
        return fork


def _is_farewell(text: str) -> bool:
    """Whether it says goodbye and no more, or nothing at all."""
    rest, farewells = _FAREWELL.subn("", text.lower())
    return not (_COURTESY.sub("", rest) if farewells else re.sub(r"\W", "", rest))


class NoUser:
    """Stands in where a task has no script for its user, and no model was given."""

    def reply(self, message: str, actions: UserActions) -> UserReply:
        raise UsageError(
            "The user of this task talks freely, so it takes a chat model. Pass user='MODEL@URL' for an "
            "OpenAI-compatible endpoint, or a local model, or user='none' to play alone. The flag is --user."
        )


def complete(model: ChatModel, messages: Sequence[Message]) -> str:
    """A model's reply. Whatever goes wrong, it raises `UserFailed`."""
    try:
        text: object = model([message.copy() for message in messages])
    except UserFailed:
        raise
    except Exception as error:  # whatever a user's own callable raises, the run goes on
        raise UserFailed(f"{type(error).__name__}: {clip(str(error))}") from error
    if not isinstance(text, str):
        raise UserFailed(f"It returned {type(text).__name__}, not the text of a reply.")
    return text.encode("utf-8", "replace").decode()  # a lone surrogate would crash the agent's tokenizer
