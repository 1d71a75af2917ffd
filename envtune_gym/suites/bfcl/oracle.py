"""What the oracle says under complete scoring. BFCL's data has calls, and no answers."""

from collections.abc import Iterator
from typing import Any

from envtune_gym.core.call import Outcome
from envtune_gym.core.task import Task
from envtune_gym.core.text import clip, from_json
from envtune_gym.generation.answers import plain_answer, refusal
from envtune_gym.generation.draw import Draw
from envtune_gym.generation.wording import listing
from envtune_gym.scoring.matcher.words import leaves, phrase

_MOST_CHARS = 400
_FOUND = ("Here is what I found: {}.", "This is what came back: {}.", "The result: {}.", "I got this: {}.")
_FAILED = ('One step was refused, with "{}".', 'Note that one call came back with "{}".')
_ASKING = (
    "Could you tell me {}?",
    "Please give me {}, and I'll go ahead.",
    "Before I do that, I need {}. What should I use?",
    "Can you provide {}?",
)
# Parameters whose own names would not do in a question.
_PARAMETER_NAMES = {
    "a": "number",
    "b": "number",
    "cityA": "city",
    "cityB": "city",
    "dir_name": "directory name",
    "file_name1": "file name",
    "file_name2": "file name",
    "fuelAmount": "amount of fuel",
    "lines": "number of lines",
    "liter": "number of liters",
    "gallon": "number of gallons",
    "travel_from": "departure airport",
    "travel_to": "destination",
    "user": "person's name",
}


def answers(task: Task) -> Iterator[str]:
    """One for each turn, the same every time."""
    draw = Draw(task.id, test=False)
    for index, (turn, following) in enumerate(zip(task.turns, [*task.turns[1:], None], strict=True)):
        if turn.calls:
            yield _report(task, index, draw)
        elif following is None or following.reveals:
            yield refusal(draw)
        else:
            missing = [f"the {name}" for name in _supplied(task, index + 1)[:3]]
            yield draw.choice(_ASKING).format(listing(missing) if missing else "the details of what you mean")


def _report(task: Task, index: int, draw: Draw) -> str:
    expected, sentences = task.expected[index], []
    if expected.last_change:
        sentences.append(plain_answer((), draw))
    told = [required.outcome for required in expected.required if not required.outcome.error]
    if results := [text for text in dict.fromkeys(map(_in_words, told)) if text]:
        sentences.append(draw.choice(_FOUND).format("; ".join(results).rstrip(".")))
    if failure := next((outcome for outcome in expected.outcomes if outcome.error), None):
        sentences.append(draw.choice(_FAILED).format(_in_words(failure)))
    return " ".join(sentences) or plain_answer((), draw)


def _in_words(outcome: Outcome) -> str:
    result = from_json(outcome.text)
    return "" if result is None else clip(_as_prose(result), _MOST_CHARS)


def _as_prose(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key.replace('_', ' ')}: {_as_prose(item)}" for key, item in value.items())
    if isinstance(value, list):
        return ", ".join(map(_as_prose, value)) or "none"
    return {True: "yes", False: "no"}[value] if isinstance(value, bool) else str(value)


def _supplied(task: Task, index: int) -> list[str]:
    """The parameters whose values the user first gives in this turn. Often the user words them otherwise."""
    before = "".join(phrase(turn.request) for turn in task.turns[:index])
    now, names = phrase(task.turns[index].request), []
    for call in task.turns[index].calls:
        for name, value in call.arguments.items():
            texts = (phrase(f"{item:g}" if isinstance(item, float) else str(item)) for item in leaves(value))
            if any(text.strip() and text in now and text not in before for text in texts):
                names.append(_PARAMETER_NAMES.get(name, name.replace("_", " ")))
    return list(dict.fromkeys(names))
