"""A chat model, such as one behind an endpoint, as a policy."""

import re
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from envtune_gym.agents.driver import TextEnv
from envtune_gym.agents.settings import Example
from envtune_gym.core.chat_user import ChatModel
from envtune_gym.core.text import Message, from_last_prompt
from envtune_gym.models.chat_models import ContextFull, ModelFailed


class ChatPolicy:
    """Asks for a batch's replies at once. Tool results go as the user's text, which any server takes.

    Attributes:
        errors: By row, why the server gave no reply. That is not the model's failure.
    """

    def __init__(self, model: ChatModel, example: Example | None = None) -> None:
        self._model = model
        self._example = example.messages if example else []
        self.errors: dict[int, str] = {}

    def start(self, envs: Sequence[TextEnv]) -> None:
        self._chats: list[list[Any]] = [[] for _ in envs]
        self.errors = {}

    def reply(self, news: Mapping[int, Sequence[Message]]) -> Mapping[int, str]:
        for row, messages in news.items():
            if fresh := from_last_prompt(messages):
                self._forget(row)
                messages = fresh
            self._hear(row, messages)
        with ThreadPoolExecutor(len(news)) as pool:
            replies = zip(news, pool.map(self._ask, news), strict=True)
        return {row: reply for row, reply in replies if reply is not None}

    def finish(self) -> None:
        del self._chats

    def _forget(self, row: int) -> None:
        self._chats[row] = []

    def _hear(self, row: int, messages: Sequence[Message]) -> None:
        chat = self._chats[row]
        for message in messages if chat else [messages[0], *self._example, *messages[1:]]:
            role = "user" if message["role"] == "tool" else message["role"]
            if role == "user" and chat and chat[-1]["role"] == "user":
                chat[-1]["content"] += f"\n\n{message['content']}"
            else:
                chat.append(Message(role=role, content=message["content"]))

    def _complete(self, row: int) -> str:
        reply = self._model(self._chats[row])
        self._chats[row].append(Message(role="assistant", content=reply))
        return reply

    def _ask(self, row: int) -> str | None:
        try:
            return self._complete(row)
        except ContextFull:
            return None  # the episode is cut
        except ModelFailed as error:
            self.errors[row] = re.sub(r"https?://\S+", "the server", str(error))  # logs get shared
            return None
