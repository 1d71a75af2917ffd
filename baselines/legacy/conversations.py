"""What a tiny model reads in place of pretraining: episodes played by a naive agent.

The agent knows the format, and which call a request asks for in the end. It does not know what has to come
first, nor when to hold back: there it goes for the call that would end the next turn. It tries that call, and
after an error tries the request's names on random tools, favouring calls that work. So it meets a prerequisite
only by luck. A model that imitates it has that left to learn, and explores.
"""

import re
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import count
from random import Random
from typing import Any

from envtune_gym.agents.driver import TextEnv
from envtune_gym.agents.settings import EnvSettings
from envtune_gym.agents.trivial_policies import random_value
from envtune_gym.core.call import Call
from envtune_gym.core.reply import Reply
from envtune_gym.core.text import Message, to_json
from envtune_gym.protocols import TEXT_PROTOCOLS
from envtune_gym.protocols.text import TextProtocol

# Chances for each reply.
_GIVES_UP, _GARBLES = 0.05, 0.015
_GUESSES, _GUESSES_AFTER_ERROR = 0.1, 0.85
# A guess is the first of this many random calls that works, or else the last.
_TRIES = 8
# The agent does not pick values out of a longer result.
_SHORT_RESULT = 120
_NEW_NAMES, _NEW_WORDS = 0.25, 0.08
_NAME = re.compile(r"\b[A-Za-z][a-z]{2,}\b")
_VALUE = re.compile(r"(?<=[a-z,] )(?:[A-Z]\w+(?: [A-Z]\w+)?|[a-z]+[_\d]\w+)")
_QUOTED = re.compile(r"""(?<!\w)(["'])(.+?)\1(?!\w)""")


@dataclass
class Conversation:
    """One episode.

    Attributes:
        values: The names of the tools called, and the strings passed to them.
        notices: The positions of the messages that tell of a malformed reply.
    """

    messages: list[Message]
    values: set[str] = field(default_factory=set)
    notices: set[int] = field(default_factory=set)


def conversations(envs: Sequence[EnvSettings], weights: Sequence[float], seed: int) -> Iterator[Conversation]:
    """On training tasks, with and without hints."""
    random = Random(f"{seed}/warm-up")
    made = [[settings.make("train", hints=hints) for hints in (False, True)] for settings in envs]
    # Far from the seeds of any run's own tasks.
    for number in count(2**64 + seed * 2**32):
        (index,) = random.choices(range(len(envs)), weights)
        protocol = TEXT_PROTOCOLS[envs[index].protocol or "tags"]
        yield _NaiveAgent(random.choice(made[index]), protocol, random).play(number)


class _NaiveAgent:
    def __init__(self, env: TextEnv, protocol: TextProtocol, random: Random) -> None:
        self._env, self._protocol, self._random = env, protocol, random
        self._seen = ""
        self._words, self._numbers = list[str](), [1.0]

    def play(self, seed: int) -> Conversation:
        _, info = self._env.reset(seed=seed)
        conversation, turn, over = Conversation(info["messages"]), -1, False
        while not over:
            if "tools" in info:
                tools = [tool["function"] for tool in info["tools"]]
                self._tools = [tool for tool in tools if tool["parameters"]["required"]] or tools
            if info["turn"] != turn:
                turn, goals = info["turn"], self._read_request(info["messages"][-1]["content"])
            reply = self._reply(goals, _failed(info))
            _, _, terminated, truncated, info = self._env.step(reply)
            over = terminated or truncated
            if info["reply_errors"]:
                conversation.notices.add(len(conversation.messages) + 1)
            conversation.messages += [Message(role="assistant", content=reply), *info["messages"]]
            for made in info["calls"]:
                conversation.values.update([made["name"]], _strings(made["arguments"]))
                if not made["error"]:
                    goals = [goal for goal in goals if goal != Call(made["name"], made["arguments"])]
                    self._seen += text if len(text := to_json(made["result"])) <= _SHORT_RESULT else ""
        return conversation

    def _read_request(self, request: str) -> list[Call]:
        """The reference solution's last call for it, and any others to the same tool."""
        self._seen += request
        quoted = [text for _, text in _QUOTED.findall(request)]
        self._words = _VALUE.findall(_QUOTED.sub("", request)) or self._words or quoted or ["it"]
        self._numbers = [float(number) for number in re.findall(r"\b\d{1,9}\b", request)] or self._numbers
        fork, calls, over = deepcopy(self._env), list[Call](), False
        while not over:
            _, _, terminated, truncated, info = fork.step(fork.get_wrapper_attr("oracle_action")())
            calls += [Call(made["name"], made["arguments"]) for made in info["calls"]]
            over = terminated or truncated or bool(calls and not info["calls"])
        return [call for call in calls if call.name == calls[-1].name]

    def _reply(self, goals: list[Call], failed: bool) -> str:
        random = self._random
        if not goals or random.random() < _GIVES_UP:
            return self._protocol.write(Reply(answer="Done.", thought="The request is done."))
        if random.random() < (_GUESSES_AFTER_ERROR if failed else _GUESSES):
            reply = self._guess()
        else:
            known = {name: self._known(value) for name, value in goals[0].arguments.items()}
            reply = self._write(Call(goals[0].name, known))
        if random.random() < _GARBLES:
            return random.choice(
                [reply.partition("</think>")[2], reply[:-12], reply.replace("}]", "]"), reply * 2]
            )
        return reply

    def _known(self, value: Any) -> Any:
        """A value that it has not come across gives way to one that it has. A list stays as it is."""
        if isinstance(value, str) and value not in self._seen:
            return self._random.choice(self._words)
        if type(value) is int and str(value) not in self._seen:
            return int(self._random.choice(self._numbers))
        return value

    def _guess(self) -> str:
        for _ in range(_TRIES):
            tool = self._random.choice(self._tools)
            arguments = random_value(tool["parameters"], self._words, self._numbers, self._random)
            reply = self._write(Call(tool["name"], arguments))
            if not _failed(deepcopy(self._env).step(reply)[4]):
                break
        return reply

    def _write(self, call: Call) -> str:
        return self._protocol.write(Reply([call], thought=f"Next I call {call.name}."))


def _failed(info: dict[str, Any]) -> bool:
    return any(made["error"] for made in info["calls"])


def _strings(value: Any) -> list[str]:
    if isinstance(value, dict | list):
        return [
            text for item in (value.values() if isinstance(value, dict) else value) for text in _strings(item)
        ]
    return [value] if isinstance(value, str) and value else []


def disguise(conversation: Conversation, random: Random) -> list[Message]:
    """Swap some words for made-up ones, since a test has names and wordings that training never shows."""
    system, *messages = conversation.messages
    passed = {word for value in conversation.values for word in re.findall(r"\w+", value)}
    asked = {word for m in messages if m["role"] == "user" for word in _NAME.findall(m["content"])}
    fixed = set(re.findall(r"\w+", system["content"]))
    names = {
        word: _made_up(word, random) for word in sorted(passed & asked - fixed) if random.random() < _NEW_NAMES
    }

    def swap(word: str, role: str) -> str:
        if role == "user" and word.islower() and word.isalpha() and word not in passed:
            return _made_up(word, random) if random.random() < _NEW_WORDS else word
        return names.get(word, word)

    def rewrite(index: int, message: Message) -> Message:
        role = message["role"]
        if index in conversation.notices:
            return message
        return Message(role=role, content=re.sub(r"\w+", lambda word: swap(word[0], role), message["content"]))

    return [system, *map(rewrite, count(1), messages)]


def _made_up(like: str, random: Random) -> str:
    letters = (random.choice("aeiou" if n % 2 else "bcdfghjklmnprstvwyz") for n in range(random.randint(3, 6)))
    word = "".join(letters)
    return word.capitalize() if like[0].isupper() else word
