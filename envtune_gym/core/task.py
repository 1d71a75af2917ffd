"""Tasks are frozen data, and a source hands them out."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol, Self

from msgspec import Struct

from envtune_gym.core.call import Call
from envtune_gym.core.checks import Check, Evidence
from envtune_gym.core.expected import Expected, run_reference
from envtune_gym.core.fact import Fact
from envtune_gym.core.tool_doc import ToolDoc
from envtune_gym.core.toolbox import Toolbox, toolbox
from envtune_gym.core.users import User
from envtune_gym.core.view import View
from envtune_gym.core.world import World

VARIANTS = ("base", "miss_param", "miss_func", "long_context")


class Turn(Struct, frozen=True):
    """One request of the user's.

    Attributes:
        calls: The reference solution; empty if the request lacks a value or a tool.
        checks: What must all hold when the turn closes.
        reveals: Tools that become available with this request.
        answer: What the oracle says to close the turn.
        must_answer: A check reads the answer.
        facts: What the request asks to be told.
        asks_for: If the request lacks a value, words of which a question for it would hold one.
        forbidden: A policy forbids the request. Its calls only find that out, and the answer has to decline.
    """

    request: str
    calls: tuple[Call, ...]
    checks: tuple[Check, ...]
    reveals: tuple[ToolDoc, ...] = ()
    answer: str = "Done."
    must_answer: bool = False
    facts: tuple[Fact, ...] = ()
    asks_for: tuple[str, ...] = ()
    forbidden: bool = False


@dataclass(frozen=True)
class Rules:
    """The rules of play that a scoring can change. The defaults are those of `strict`.

    Attributes:
        judges_whole_turn: Every check gives its verdict, even after one has failed, and a turn is also
            measured from the state that the agent itself left.
        malformed_closes_turn: An unreadable reply closes the turn, as an answer would.
        overrun_fails_episode: One call step more than the limit ends the episode as failed.
        withheld_tools_work: A tool can be called before it is shown.
        max_messages: A dialogue fails when it reaches this many messages and results, the user's included.
        max_errors: It also fails at this many failed calls, but for the `uncounted_errors`.
    """

    judges_whole_turn: bool = False
    malformed_closes_turn: bool = False
    overrun_fails_episode: bool = False
    withheld_tools_work: bool = False
    max_messages: float = math.inf
    max_errors: float = math.inf
    uncounted_errors: tuple[str, ...] = ()


@dataclass(frozen=True)
class Dialogue:
    """The extra parts of a task that is one conversation with a simulated user, as in τ²-bench.

    Attributes:
        policy: The rules of the job, for the prompt.
        user: Makes the user of an episode. With None, the agent is alone and holds the user's tools too.
        script: The oracle's calls, and what it says between them.
        progress: How much of the work is done, from 0 to 1.
        hand_over: A tool after whose call the user leaves at the next answer.
        progress_tools: If only calls of these can change `progress`, it is worked out anew only after one.
    """

    policy: str
    user: Callable[[], User] | None
    user_tools: tuple[str, ...]
    script: tuple[Call | str, ...]
    progress: Callable[[Evidence], float]
    hand_over: str = ""
    progress_tools: frozenset[str] | None = None


@dataclass(frozen=True)
class Recall:
    """The extra parts of a memory task, whose turns ask about conversations that have left the context.

    Attributes:
        conversations: What the user says in each, a message at a time. They come first, and are not scored.
        briefing: The part of a new context's prompt that tells of the world; `asking` once the turns begin.
    """

    conversations: tuple[tuple[str, ...], ...]
    briefing: Callable[[World, bool], str]


@dataclass(frozen=True)
class Task:
    """A conversation to be played. Episodes share a task, and play on a copy of its world.

    Attributes:
        tools: Those shown at the start.
        view: How the tools look to the agent, if the task is perturbed.
    """

    id: str
    world: World
    tools: tuple[ToolDoc, ...]
    turns: tuple[Turn, ...]
    rules: Rules = Rules()
    dialogue: Dialogue | None = None
    recall: Recall | None = None
    view: View | None = None

    @cached_property
    def expected(self) -> tuple[Expected, ...]:
        """What the reference solution achieves in each turn."""
        return run_reference(self.world, [turn.calls for turn in self.turns])

    def start_of(self, index: int) -> World:
        """The reference's world when a turn begins."""
        return self.expected[index - 1].world if index else self.world

    @cached_property
    def longest_result(self) -> int:
        return max((len(outcome.text) for turn in self.expected for outcome in turn.outcomes), default=0)

    @cached_property
    def toolbox(self) -> Toolbox:
        return toolbox(self.tools)

    def with_expected(self, expected: Sequence[Expected]) -> Self:
        """Set `expected`, where the reference calls have been run already."""
        vars(self)["expected"] = tuple(expected)
        return self

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self


class TaskSource(Protocol):
    """Gives an env its tasks. It is all that sets one id apart from another."""

    @property
    def task_ids(self) -> Sequence[str] | None:
        """The ids of a finite suite; None if tasks are unlimited."""

    def task_id(self, number: int) -> str:
        """The id of the task that a seed or a random number stands for."""

    def load(self, task_id: str) -> Task:
        """The task with this id, from any split, variant or level. Raises `UsageError` if none has it."""
