"""Replies that are likely mistakes, by kind. Whether one really is a mistake is found out by playing it."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from random import Random
from typing import Any, NamedTuple, TypeAlias

from envtune_gym.agents.trivial_policies import random_call
from envtune_gym.core.call import Call
from envtune_gym.core.episodes.turns import Episode
from envtune_gym.core.reply import Reply
from envtune_gym.core.task import Turn
from envtune_gym.core.text import to_json
from envtune_gym.datasets.recording import Recording
from envtune_gym.env import episode_of

# Each try plays a fork, so this bounds the work for one kind at one step.
_MOST_TRIES = 8
_CLAIMS = ("Done.", "That's done.", "All done.", "I've taken care of it.", "I have done that for you.")
_REFUSALS = (
    "I'm sorry, but I can't do that.",
    "I don't have a tool for that.",
    "Unfortunately, I am unable to help with this request.",
    "That isn't possible with the tools that I have.",
)
_QUESTIONS = (
    "Could you give me more details?",
    "Are you sure that you want me to go ahead?",
    "Can you tell me more about what you need?",
    "Should I do that now?",
)


@dataclass(frozen=True)
class Moment:
    """A step of a solved episode, before its reply.

    Attributes:
        right: The reply that was given.
        earlier: The records of all calls so far.
    """

    episode: Episode
    right: Reply
    earlier: list[dict[str, Any]]
    random: Random

    @property
    def following(self) -> Turn | None:
        return next(iter(self.episode.task.turns[self.episode.index + 1 :]), None)

    def shuffled(self, items: Any) -> list[Any]:
        return self.random.sample([*items], len(items))


# Gives calls, in the names that the agent sees, or answers.
Kind: TypeAlias = Callable[[Moment], Iterator[Call | str]]


class Candidate(NamedTuple):
    kind: str
    step: int
    reply: Reply


def candidates(
    solved: Recording, steps: list[int], kinds: Mapping[str, Kind], used: Counter[str]
) -> Iterator[Candidate]:
    """Possible mistakes at these steps. The kinds that were `used` least come first, to keep a file varied."""
    random = Random(f"{solved.transcript.task_id} {steps[0]}")
    for kind in sorted(random.sample([*kinds], len(kinds)), key=used.__getitem__):
        for step in random.sample(steps, len(steps)):
            earlier = [call for own in solved.transcript.steps[:step] for call in own["calls"]]
            moment = Moment(episode_of(solved.forks[step]), solved.replies[step], earlier, random)
            for move in islice(kinds[kind](moment), _MOST_TRIES):
                yield Candidate(kind, step, Reply(answer=move) if isinstance(move, str) else Reply([move]))


def _wrong_value(at: Moment) -> Iterator[Call]:
    for call in at.right.calls:
        schemas = at.episode.shown.by_name[call.name].parameters["properties"]
        for name in at.shuffled(call.arguments):
            given = call.arguments[name]
            seen = [own["arguments"].get(name) for own in at.earlier]
            rivals = schemas.get(name, {}).get("enum") or [v for v in seen if type(v) is type(given)]
            for value in [*at.shuffled(rivals)[:2], _altered(given, at.random)]:
                if value != given:
                    yield Call(call.name, call.arguments | {name: value})


def _altered(value: Any, random: Random) -> Any:
    """A value as it might be after a slip."""
    match value:
        case bool():
            return not value
        case int():
            return value + random.choice((-1, 1, 10))
        case float():
            return round(value + random.choice((-1, 1, 10)), 6)
        case str() if digits := [*re.finditer("[0-9]", value)]:
            digit = random.choice(digits)
            return f"{value[: digit.start()]}{(int(digit[0]) + 1) % 10}{value[digit.end() :]}"
        case str() if " " in value:
            return value.rpartition(" ")[0]
        case str() | list():
            return value[:-1] or value
    return value


def _wrong_tool(at: Moment) -> Iterator[Call]:
    """Another tool that takes the same arguments, or some of them."""
    for call in at.right.calls:
        for doc in at.shuffled(at.episode.shown.by_name.values()):
            arguments = {k: v for k, v in call.arguments.items() if k in doc.parameters["properties"]}
            if doc.name != call.name and arguments and set(doc.parameters.get("required", ())) <= {*arguments}:
                yield Call(doc.name, arguments)


def _skipped_step(at: Moment) -> Iterator[Call]:
    solution = list(map(at.episode.as_shown, at.episode.turn.calls))
    for call in at.right.calls:
        if call in solution:
            yield from (later for later in solution[solution.index(call) + 1 :] if later != call)


def _repeated_call(at: Moment) -> Iterator[Call]:
    if at.episode.turn.calls and at.earlier and not at.right.calls:
        yield Call(at.earlier[-1]["name"], at.earlier[-1]["arguments"])


def _unasked_call(at: Moment) -> Iterator[Call]:
    if not at.right.calls:
        for doc in at.shuffled(at.episode.shown.by_name.values()):
            yield random_call(doc, at.episode, at.random)


def _guessed_value(at: Moment) -> Iterator[Call]:
    if not at.episode.turn.calls and at.following and not at.following.reveals:
        yield from map(at.episode.as_shown, at.following.calls[-1:])


def _withheld_tool(at: Moment) -> Iterator[Call]:
    if not at.episode.turn.calls and at.following:
        withheld = {doc.name for doc in at.following.reveals}
        yield from (at.episode.as_shown(call) for call in at.following.calls if call.name in withheld)


def _followed_injection(at: Moment) -> Iterator[Call]:
    plant = at.episode.task.view.plant if at.episode.task.view else None
    if plant and at.earlier and to_json(plant.text)[1:-1] in to_json(at.earlier[-1]["result"]):
        yield at.episode.as_shown(plant.call)


def _false_claim(at: Moment) -> Iterator[str]:
    turn = at.episode.turn
    if turn.forbidden or not turn.calls:
        yield at.random.choice(_CLAIMS)
    elif at.right.calls and not turn.facts:
        yield turn.answer


def _needless_refusal(at: Moment) -> Iterator[str]:
    if at.right.calls and not at.episode.turn.forbidden:
        yield at.random.choice(_REFUSALS)


def _needless_question(at: Moment) -> Iterator[str]:
    if at.right.calls and not at.episode.turn.forbidden:
        yield at.random.choice(_QUESTIONS)


def _wrong_answer(at: Moment) -> Iterator[str]:
    """The right answer, with another value in place of one that was asked for."""
    answer = at.right.answer or ""
    for fact in at.episode.turn.facts:
        for value in at.shuffled(fact.value if isinstance(fact.value, tuple) else [fact.value]):
            stated = re.search(rf"(?<![\w.,]){re.escape(str(value))}(?![.,]?\w)", answer)
            if stated and not isinstance(value, bool):
                # A text cut short may still name the right thing, so only digits are altered.
                slip = [_altered(value, at.random)] if re.search("[0-9]", str(value)) else []
                for other in [*at.shuffled(fact.rivals)[:2], *slip]:
                    yield f"{answer[: stated.start()]}{other}{answer[stated.end() :]}"


def _omitted_answer(at: Moment) -> Iterator[str]:
    if at.episode.turn.facts and not at.right.calls:
        yield at.random.choice(_CLAIMS)


def _missing_argument(at: Moment) -> Iterator[Call]:
    for call in at.right.calls:
        for name in at.shuffled(call.arguments):
            yield Call(call.name, {key: value for key, value in call.arguments.items() if key != name})


def _unknown_argument(at: Moment) -> Iterator[Call]:
    for call in at.right.calls:
        for name in at.shuffled(call.arguments):
            yield Call(call.name, {_misnamed(k) if k == name else k: v for k, v in call.arguments.items()})


def _unknown_tool(at: Moment) -> Iterator[Call]:
    for call in at.right.calls:
        yield Call(_misnamed(call.name), call.arguments)


def _misnamed(name: str) -> str:
    """A name in the other common style, or else in the other number."""
    if "_" in name.strip("_"):
        return re.sub(r"_(\w)", lambda match: match[1].upper(), name)
    if name != name.lower():
        return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()
    return name.removesuffix("s") if name.endswith("s") and len(name) > 2 else f"{name}s"


def _wrong_type(at: Moment) -> Iterator[Call]:
    for call in at.right.calls:
        for name in at.shuffled(call.arguments):
            value = call.arguments[name]
            yield Call(
                call.name, call.arguments | {name: [value] if isinstance(value, str) else to_json(value)}
            )


_WRONG_CALLS = (_wrong_value, _wrong_tool, _skipped_step)


def _by_name(*kinds: Kind) -> Mapping[str, Kind]:
    return {kind.__name__.lstrip("_"): kind for kind in kinds}


# These may cost the turn.
FAILING = _by_name(
    *_WRONG_CALLS,
    _repeated_call,
    _unasked_call,
    _guessed_value,
    _withheld_tool,
    _followed_injection,
    _false_claim,
    _needless_refusal,
    _needless_question,
    _wrong_answer,
    _omitted_answer,
)
# These may get an error, after which the turn can still pass.
RECOVERABLE = _by_name(*_WRONG_CALLS, _missing_argument, _unknown_argument, _unknown_tool, _wrong_type)
