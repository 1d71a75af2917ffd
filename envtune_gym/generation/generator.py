"""Builds one task: samples a conversation, applies the variant, and keeps it if every turn takes work."""

import zlib
from collections.abc import Hashable, Sequence
from itertools import permutations
from typing import NamedTuple

from envtune_gym.core.expected import Expected
from envtune_gym.core.task import Task
from envtune_gym.errors import UsageError
from envtune_gym.generation.conversation import Conversation
from envtune_gym.generation.diagnosis import diagnose
from envtune_gym.generation.draw import Draw, pool
from envtune_gym.generation.people import sample_person
from envtune_gym.generation.scene import TaskSetup
from envtune_gym.generation.spec import DomainSpec
from envtune_gym.generation.variants import hide_in_notes, write_turns
from envtune_gym.scoring.strict import TurnSpec, assemble

SPLITS = ("train", "validation", "test")
# For each level, the numbers of requests to choose from. Level 2 has BFCL's mean.
REQUESTS_BY_LEVEL = ((1,), (1, 2), (2, 3, 3, 4, 4, 4, 5, 5), (6, 7, 8))
LEVEL_0_TOOLS = 6
# A long-context task with less than this in its requests and results gets bulk added to a request.
BULK_CHARS = 4000
# A first message that belongs to another split gets one of these.
_LEAD_INS = ("Hi, {}", "Hey, {}", "OK, {}", "Right, {}", "Quick one: {}", "Before I forget, {}", "So, {}")
_CLOSINGS = pool("Thanks., Thanks!, Thank you., Cheers., Cheers!, Thanks a lot., Appreciate it., No rush.")
# Any other first word may be a name, which would have to keep its capital after a lead-in.
_COMMON_WORDS = pool("I Can Could Would Please What Which Who How Is Am My Our The We Show Tell Give Make")
_REMARK = 0.4
_ATTEMPTS = 500


class TaskKey(NamedTuple):
    """What a task's id says."""

    task_id: str
    split: str
    level: int
    variant: str


def generate(specs: Sequence[DomainSpec], key: TaskKey) -> Task:
    """The task that an id stands for. Given several domains, it spans two of them."""
    draw = Draw(key.task_id, test=key.split == "test")
    length = draw.choice(REQUESTS_BY_LEVEL[key.level])
    for attempt in range(_ATTEMPTS):
        setup = TaskSetup(draw, key.level, key.variant == "long_context", sample_person(draw), key.variant)
        pair = draw.sample(specs, min(2, len(specs)))
        # Two domains may have no value that one gives and the other takes.
        bridged = attempt < _ATTEMPTS // 2 and any(a.provides and b.uses for a, b in permutations(pair, 2))
        conversation = Conversation(pair, setup)
        if conversation.grow_to(length, bridged=bridged) and (task := _finish(conversation, key, draw)):
            return task
    raise UsageError(f"Can't make the task {key.task_id}. {diagnose(specs, setup, key.variant, length)}")


def _finish(conversation: Conversation, key: TaskKey, draw: Draw) -> Task | None:
    requests = conversation.requests
    index = draw.randrange(len(requests))
    remark = conversation.specs[index].remark
    if key.level >= 2 and not requests[index].aside and draw.chance(_REMARK):
        requests[index] = requests[index].after(aside=remark(draw))
    tools = _level_0_tools(conversation, draw) if key.level == 0 else list(conversation.start.tools)
    turns = write_turns(requests, tools, key.variant, draw)
    if not turns or not _every_turn_takes_work(conversation.expected):
        return None
    expected = list(conversation.expected)
    for index, turn in enumerate(turns):
        if not turn.calls:  # a request that lacks something leaves the world as it was
            expected.insert(index, Expected(expected[index - 1].world if index else conversation.start))
    if key.variant == "long_context" and _chars(turns, expected) < BULK_CHARS:
        index = draw.randrange(len(turns))
        turns[index] = turns[index]._replace(request=hide_in_notes(turns[index].request, remark, draw))
    openings = _openings(turns[0].request, key.split)
    if not openings:
        return None
    turns[0] = turns[0]._replace(request=draw.choice(openings))
    return assemble(key.task_id, conversation.start, tools, turns).with_expected(expected)


def _level_0_tools(conversation: Conversation, draw: Draw) -> list[str]:
    """The tools of a level-0 task. With a second domain, two of them are that domain's."""
    needed = conversation.requests[0].calls[0].name
    shown = list(next(each for part in conversation.parts for each in part.spec.tool_sets if needed in each))
    for domain in conversation.start.domains:
        if needed not in domain.tools:
            others = [name for name in shown if name != needed][: LEVEL_0_TOOLS - 3]
            shown = [needed, *others, *draw.sample(list(domain.tools), min(2, len(domain.tools)))]
    return shown


def _openings(text: str, split: str) -> list[str]:
    """The ways to say a first message that belong to the split, and that change it least."""
    # After a word with a capital, the full stop may be part of a name, as in "Acme Inc."
    for plain in (text, text.removesuffix(".") if text.rpartition(" ")[2].islower() else text):
        if split_of(plain) == split:
            return [plain]
    options, first = [f"{text} {closing}" for closing in _CLOSINGS], text.partition(" ")[0].partition("'")[0]
    if first in _COMMON_WORDS:
        options += [each.format(text if first == "I" else text[0].lower() + text[1:]) for each in _LEAD_INS]
    return [option for option in options if split_of(option) == split]


def split_of(opening: str) -> str:
    """Each possible first message belongs to one split, so no two splits can share a task."""
    return SPLITS[zlib.crc32(opening.encode()) % len(SPLITS)]


def _chars(turns: Sequence[TurnSpec], expected: Sequence[Expected]) -> int:
    results = sum(len(outcome.text) for turn in expected for outcome in turn.outcomes)
    return results + sum(len(turn.request) for turn in turns)


def _every_turn_takes_work(turns: Sequence[Expected]) -> bool:
    """Each turn changes the state, or asks for a result that no earlier call gave."""
    seen: set[Hashable] = set()
    read = 0
    for index, turn in enumerate(turns):
        if index and not turn.last_change:
            for outcome in (outcome for earlier in turns[read:index] for outcome in earlier.outcomes):
                seen.update((turn.world.normalize_result(outcome), *turn.world.contained_results(outcome)))
            read = index
            if all(turn.world.normalize_result(required.outcome) in seen for required in turn.required):
                return False
        elif not turn.last_change and not turn.required:
            return False
    return True
