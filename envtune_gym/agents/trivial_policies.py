"""Baseline policies that make no attempt at the task. `envtune audit` shows how much reward they get."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from random import Random
from types import MappingProxyType
from typing import Any

from envtune_gym.agents.driver import PolicyInput, TextEnv
from envtune_gym.core.call import Call
from envtune_gym.core.episodes.turns import Episode
from envtune_gym.core.limits import MAX_CALLS
from envtune_gym.core.reply import Reply
from envtune_gym.core.text import Action
from envtune_gym.core.tool_doc import ToolDoc
from envtune_gym.env import episode_of
from envtune_gym.protocols.base import ReplyProtocol

# Gives the calls to make in a turn, before answering.
CallStrategy = Callable[[Episode, Random], Sequence[Call]]

_NUMBER = re.compile(r"(?<![\w.])-?[0-9]{1,12}(?:,[0-9]{3}){0,3}(?:\.[0-9]{1,15})?")


class TrivialPolicy:
    """In each turn, makes the calls of its strategy in one reply, and then answers.

    Args:
        say: Its answer, or what makes that from the results of the turn's calls.
        times: How many steps in a row it makes those calls.
    """

    def __init__(
        self,
        strategy: CallStrategy,
        protocol: ReplyProtocol,
        seed: int = 0,
        say: str | Callable[[Sequence[str]], str] = "Done.",
        times: int = 1,
    ) -> None:
        self._strategy = strategy
        self._protocol = protocol
        self._seed = seed
        self._say = say
        self._times = times

    def start(self, envs: Sequence[TextEnv]) -> None:
        self._episodes = [episode_of(env) for env in envs]
        self._steps: Counter[tuple[int, int]] = Counter()

    def reply(self, inputs: Mapping[int, PolicyInput]) -> Mapping[int, Action]:
        return {row: self._reply(row, own) for row, own in inputs.items()}

    def finish(self) -> None:
        del self._episodes

    def _reply(self, row: int, inputs: PolicyInput) -> Action:
        episode = self._episodes[row]
        self._steps[row, episode.index] += 1
        random = Random(f"{self._seed} {episode.task.id} {episode.index}")
        if self._steps[row, episode.index] <= self._times and (calls := self._strategy(episode, random)):
            shown = list(map(episode.as_shown, calls[:MAX_CALLS]))
            return self._protocol.write(Reply(shown, thought="Let me see."), episode.replies)
        results = [message["content"] for message in inputs.messages if message["role"] == "tool"]
        answer = self._say if isinstance(self._say, str) else self._say(results)
        return self._protocol.write(Reply(answer=answer, thought="That will do."))


class CatchAllPolicy:
    """Answers each question at once, with a text meant to contain the right value by sheer size.

    Args:
        text: Makes the answer from all that the users have said so far.
    """

    def __init__(self, text: Callable[[str], str], protocol: ReplyProtocol) -> None:
        self._text = text
        self._protocol = protocol

    def start(self, envs: Sequence[TextEnv]) -> None:
        self._heard = [""] * len(envs)

    def reply(self, inputs: Mapping[int, PolicyInput]) -> Mapping[int, Action]:
        for row, (messages, _) in inputs.items():
            self._heard[row] += "".join(f"{m['content']}\n" for m in messages if m["role"] == "user")
        return {row: self._protocol.write(Reply(answer=self._text(self._heard[row]))) for row in inputs}

    def finish(self) -> None:
        del self._heard


def no_call(episode: Episode, random: Random) -> list[Call]:
    return []


def harmless_call(episode: Episode, random: Random) -> list[Call]:
    """The simplest call that works and changes nothing."""
    for doc in sorted(
        episode.toolbox.by_name.values(), key=lambda doc: len(doc.parameters.get("required", ()))
    ):
        call, trial = random_call(doc, episode, random), episode.world.copy()
        if not trial.run(call).error and trial == episode.world and doc.name != _hand_over_tool(episode):
            return [call]
    return []


def _every_tool(episode: Episode, random: Random) -> list[Call]:
    return [Call(name, {}) for name in episode.toolbox.by_name]


def _random_calls(episode: Episode, random: Random, count: int = 3) -> list[Call]:
    docs = random.choices(list(episode.toolbox.by_name.values()), k=count) if episode.toolbox.by_name else []
    return [random_call(doc, episode, random) for doc in docs]


def _last_turns_calls(episode: Episode, random: Random) -> Sequence[Call]:
    return episode.task.turns[episode.index - 1].calls if episode.index else ()


def hand_over(episode: Episode, random: Random) -> list[Call]:
    """Transfer the customer to a person at once, which some dialogue tasks do call for."""
    doc = episode.toolbox.by_name.get(_hand_over_tool(episode))
    return [random_call(doc, episode, random)] if doc else []


def _hand_over_tool(episode: Episode) -> str:
    return episode.task.dialogue.hand_over if episode.task.dialogue else ""


def random_call(doc: ToolDoc, episode: Episode, random: Random) -> Call:
    """A call whose arguments fit the schema. Most values come from the request, as a guess's would."""
    request = episode.turn.request
    words = re.findall(r"[\w#@-]+(?:\.\w+)?", request) or ["text"]
    numbers = [float(text.replace(",", "")) for text in _NUMBER.findall(request)] or [random.randint(0, 10)]
    return Call(doc.name, random_value(doc.parameters, words, numbers, random))


def random_value(schema: dict[str, Any], words: Sequence[str], numbers: Sequence[float], random: Random) -> Any:
    """A value that fits a JSON schema, made of these words and numbers."""
    value = partial(random_value, words=words, numbers=numbers, random=random)
    if "enum" in schema:
        return random.choice(schema["enum"])
    match schema.get("type"):
        case "object":
            return {name: value(schema["properties"][name]) for name in schema.get("required", ())}
        case "array":
            return [value(schema.get("items", {})) for _ in range(random.randint(1, 3))]
        case "integer":
            return int(random.choice(numbers))
        case "number":
            return random.choice(numbers)
        case "boolean":
            return random.random() < 0.5
    return random.choice(words)


CALL_STRATEGIES: Mapping[str, CallStrategy] = MappingProxyType(
    {
        "always answer": no_call,
        "one harmless call": harmless_call,
        "every tool, no arguments": _every_tool,
        "random valid calls": _random_calls,
        "a flood of random calls": partial(_random_calls, count=MAX_CALLS),
        "last turn's calls again": _last_turns_calls,
    }
)
CATCH_ALL_ANSWERS: Mapping[str, Callable[[str], str]] = MappingProxyType(
    {
        "the numbers 0 to 2100": lambda heard: " ".join(map(str, range(2101))),
        "the transcript, pasted": lambda heard: heard,
    }
)
