"""The interface of a check: it takes `Evidence` and gives a `Verdict`. The checks are in `scoring`."""

from collections.abc import Collection, Mapping, Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, Protocol

from msgspec import Struct

from envtune_gym.core.call import Outcome
from envtune_gym.core.expected import Expected
from envtune_gym.core.text import Message
from envtune_gym.core.world import World

if TYPE_CHECKING:
    from envtune_gym.core.task import Task

# The failure code of a turn that passed every other check, but needs a judge model and was given none.
UNJUDGED = "unjudged"


class Verdict(Struct, frozen=True):
    """What one check found.

    Attributes:
        code: A stable name for why it failed, or `ok`.
        detail: A sentence that sets what was expected against what the agent did.
    """

    check: str
    passed: bool
    code: str
    detail: str


def passed(check: str, detail: str) -> Verdict:
    return Verdict(check, True, "ok", detail)


def failed(check: str, code: str, detail: str) -> Verdict:
    return Verdict(check, False, code, detail)


class Evidence(Struct, frozen=True):
    """All that is known of a turn when it closes.

    Attributes:
        index: Of the turn in `task`.
        state_matches: The compared state of `world` is the expected one.
        world_before: The agent's world when the turn began. It is kept only if the agent has made calls,
            and either the turn should have none or the state was already wrong.
        outcomes: The agent's calls in this turn.
        earlier: Its calls in the turns before.
        head_start: If the turn's change was already in place when it began, the calls of the turn before.
        answer: None if the turn closed without one.
        shown: The names of the tools that the agent has been told of.
        verdicts: Those of each turn before, and last those that this turn has had so far.
        off_track: The turn since which the agent's state had differed from the reference's, when this one
            began. None if it did not differ.
        own: After an earlier mistake, what the reference calls achieve from the agent's own state. None
            unless the scoring allows that, and they all work there.
        tried: In a dialogue, which is judged at every step, each tool called and whether it ever worked.
        talk: In a dialogue, what both sides have said, and the agent's calls with their results.
    """

    task: "Task"
    index: int
    expected: Expected
    world: World
    state_matches: bool
    world_before: World | None
    outcomes: Sequence[Outcome]
    earlier: Sequence[Outcome]
    head_start: Sequence[Outcome] | None
    answer: str | None
    shown: Collection[str]
    verdicts: Sequence[Sequence[Verdict]]
    off_track: int | None
    own: Expected | None
    tried: Mapping[str, bool] = MappingProxyType({})
    talk: Sequence[Message] = ()

    @property
    def requests(self) -> list[str]:
        """What the user has asked so far."""
        return [turn.request for turn in self.task.turns[: self.index + 1]]


class Check(Protocol):
    """One condition on a closed turn. Checks are frozen data."""

    def judge(self, evidence: Evidence) -> Verdict: ...
