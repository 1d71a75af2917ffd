"""Bounds the work of one step, and the size of what it gives back. It counts characters, and never time."""

from collections.abc import Callable, Sequence

from msgspec.json import encode
from msgspec.structs import replace

from envtune_gym.core.call import Call, Outcome
from envtune_gym.core.limits import MAX_READ_CHARS, MAX_RESULT_CHARS
from envtune_gym.core.text import Message, clip, to_json
from envtune_gym.core.tool import ToolError
from envtune_gym.core.world import World

NOT_RUN = ToolError("step_too_large", "Not run: this step has reached its limit")


def run_within_budget(calls: Sequence[Call], run: Callable[[Call], Outcome], world: World) -> list[Outcome]:
    """Run calls until the step's budget is spent, and refuse the rest. The first always runs.

    No check hears of a refused call, so it costs the agent only the step.
    """
    outcomes, results, read = [], 0, 0
    for call in calls:
        if results >= MAX_RESULT_CHARS or read >= MAX_READ_CHARS:
            outcomes.append(Outcome(call, "", None, to_json(NOT_RUN.result), NOT_RUN.code, {}))
            continue
        outcomes.append(outcome := run(call))
        if not outcome.error and (given := len(encode(call.arguments))) > world.longest_given:
            world.longest_given = given
        results += len(outcome.text)
        read += world.stored + world.longest_given
    return outcomes


def show_results(outcomes: list[Outcome]) -> list[Message]:
    """A message for each result. One that overruns the budget is cut, here and in `outcomes`."""
    messages: list[Message] = []
    room = MAX_RESULT_CHARS
    for index, outcome in enumerate(outcomes):
        text = outcome.text
        if len(text) > room > 0 and len(text) > len(cut := clip(text, room)):
            text, outcomes[index] = cut, replace(outcome, text=to_json(cut))
        room -= len(text)
        messages.append({"role": "tool", "content": text})
    return messages
