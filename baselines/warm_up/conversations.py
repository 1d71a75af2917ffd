"""What a tiny model reads in place of pretraining: one-call tasks, played by a clumsy agent.

No such task has a prerequisite or depends on an earlier turn, so those are left for training to teach. The
agent's slips are learnt too, and are what lets the model explore. For their words and errors, it also reads
some level-1 tasks. Those are played at random, and their replies are not learnt.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from random import Random
from typing import Any

from envtune_gym.agents.driver import TextEnv
from envtune_gym.agents.idle import random_value
from envtune_gym.agents.settings import EnvSettings
from envtune_gym.core.protocol import PROTOCOLS, ReplyProtocol
from envtune_gym.core.text import Message
from envtune_gym.core.world import Call

_MAX_STEPS = 5
_MAX_TURNS = 3
_UNSOLVED = 0.2
_GIVES_UP, _MOVES_ON = 0.04, 0.35
_SLIPS, _SLIPS_AFTER_ERROR = 0.3, 0.5
_NEW_NAMES, _NEW_WORDS = 0.3, 0.08
_NAME = re.compile(r"\b[A-Za-z][a-z]{2,}\b")
_VALUE = re.compile(r"""(?<!\w)"([^"]+)"|(?<!\w)'([^']+)'|(?<=[a-z,] )([A-Z]\w+(?: [A-Z]\w+)?|[a-z]+\d+)""")


@dataclass
class Conversation:
    """A warm-up's unit of text.

    Attributes:
        imitated: The model learns its replies too, and not only the env's text.
        values: The names of the tools called, and the strings passed to them.
    """

    messages: list[Message]
    imitated: bool
    values: set[str] = field(default_factory=set)


def conversations(envs: Sequence[EnvSettings], weights: Sequence[float], seed: int) -> Iterator[Conversation]:
    """Most have a prompt with all of a domain's tools, and then a few one-call tasks as their turns."""
    random, seeds = Random(f"{seed}/warm-up"), count(seed * 2**32)
    domains = [(_make(env, 0), _make(env, 1), PROTOCOLS[env.protocol or "tags"]) for env in envs]
    while True:
        ((short, long, protocol),) = random.choices(domains, weights)
        _, info = long.reset(seed=next(seeds))
        conversation = Conversation(info["messages"][:1], imitated=random.random() > _UNSOLVED)
        if conversation.imitated:
            for _ in range(random.randint(1, _MAX_TURNS)):
                _play(short, short.reset(seed=next(seeds))[1], protocol, conversation, random)
        else:
            _play(long, info, protocol, conversation, random)
        yield conversation


def _make(env: EnvSettings, level: int) -> TextEnv:
    changes = {"level": level, "variant": "base", "max_steps_per_turn": _MAX_STEPS}
    return env.model_copy(update=changes).make("train", hints=True)


def _play(
    env: TextEnv, info: dict[str, Any], protocol: ReplyProtocol, conversation: Conversation, random: Random
) -> None:
    tools, request = [tool["function"] for tool in info["tools"]], info["messages"][-1]
    conversation.messages.append(request)
    words = [next(filter(None, groups)) for groups in _VALUE.findall(request["content"])] or ["it"]
    found: list[str] = []
    numbers = [float(number) for number in re.findall(r"\b\d{1,9}\b", request["content"])] or [1.0]
    answer, slips, over = protocol.write_answer("Done.", "The request is done."), _SLIPS, False
    while not over:
        tool = random.choice(tools)
        call = Call(tool["name"], random_value(tool["parameters"], words + found, numbers, random))
        slip = protocol.write_calls([call], f"Next I call {call.name}.")
        if not conversation.imitated:
            reply = answer if random.random() < _MOVES_ON else slip
        elif (reply := env.get_wrapper_attr("oracle_action")()) != answer:
            reply = random.choices([answer, slip, reply], [_GIVES_UP, slips, 1 - slips])[0]
        _, _, over, _, info = env.step(reply)
        conversation.messages += [Message(role="assistant", content=reply), *info["messages"]]
        for made in info["calls"]:
            conversation.values.update([made["name"]], _strings(made["arguments"]))
            found = found if made["error"] else _strings(made["result"])[:1]
        slips = _SLIPS_AFTER_ERROR if any(made["error"] for made in info["calls"]) else _SLIPS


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

    def rewrite(message: Message) -> Message:
        role = message["role"]
        return Message(role=role, content=re.sub(r"\w+", lambda word: swap(word[0], role), message["content"]))

    return [system, *map(rewrite, messages)]


def _made_up(like: str, random: Random) -> str:
    letters = (random.choice("aeiou" if n % 2 else "bcdfghjklmnprstvwyz") for n in range(random.randint(3, 6)))
    word = "".join(letters)
    return word.capitalize() if like[0].isupper() else word
