"""A chat model, such as one behind an endpoint, as a policy."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

from envtune_gym.agents.chat_models import ContextFull
from envtune_gym.agents.driver import TextEnv
from envtune_gym.agents.settings import Example
from envtune_gym.core.chat_user import ChatModel
from envtune_gym.core.text import Message


class ChatPolicy:
    """Asks for a batch's replies at once. Tool results go as the user's text, which any server takes."""

    def __init__(self, model: ChatModel, example: Example | None = None) -> None:
        self._model = model
        self._example = example.messages if example else []

    def start(self, envs: Sequence[TextEnv]) -> None:
        self._chats: list[list[Message]] = [[] for _ in envs]

    def reply(self, news: Mapping[int, Sequence[Message]]) -> Mapping[int, str]:
        for row, messages in news.items():
            chat = self._chats[row]
            for message in messages if chat else [messages[0], *self._example, *messages[1:]]:
                role = "user" if message["role"] == "tool" else message["role"]
                if role == "user" and chat and chat[-1]["role"] == "user":
                    chat[-1]["content"] += f"\n\n{message['content']}"
                else:
                    chat.append(Message(role=role, content=message["content"]))
        with ThreadPoolExecutor(len(news)) as pool:
            answers = zip(news, pool.map(self._ask, news), strict=True)
        replies = {row: reply for row, reply in answers if reply is not None}
        for row, reply in replies.items():
            self._chats[row].append(Message(role="assistant", content=reply))
        return replies

    def _ask(self, row: int) -> str | None:
        chat = self._chats[row]
        try:
            return self._model(chat)
        except ContextFull:
            if len(chat) <= 2 + len(self._example):  # not even the prompt fits
                raise
            return None

    def finish(self) -> None:
        del self._chats
