"""The paper's format score, which `FormatReward` pays and evaluations report."""

from collections.abc import Hashable, Mapping, Set
from typing import Any, Self

from msgspec import Struct

from envtune_gym.core.text import content_of
from envtune_gym.core.world import frozen

MAX_FORMAT_SCORE = 2


def is_well_formed(step: Mapping[str, Any]) -> bool:
    """The reply could be parsed. `step` is a step's `info`, or its record in a transcript."""
    return bool(step["reply"] != "malformed")


def has_valid_calls(step: Mapping[str, Any]) -> bool:
    """Every call of the step names a real tool, with valid arguments."""
    return all(call["valid"] for call in step["calls"])


class FormatScore(Struct, frozen=True):
    """The counts behind the score of an episode so far. A step that repeats earlier ones adds only its faults.

    Attributes:
        seen: The calls and the answers so far, in a form that is equal for a repeat.
    """

    replies: int = 0
    well_formed: int = 0
    call_steps: int = 0
    valid_call_steps: int = 0
    seen: frozenset[Hashable] = frozenset()

    @property
    def value(self) -> float:
        if not self.call_steps:
            return 0.0
        return self.well_formed / self.replies + self.valid_call_steps / self.call_steps

    def after(self, turn: int, action: Any, info: Mapping[str, Any]) -> "FormatScore":
        """The counts after one more step, which was taken in this `turn`."""
        if not is_well_formed(info):
            return self._plus(replies=1)
        if not info["calls"]:
            # Only in a dialogue can one turn have several answers.
            said = {(turn, _comparable_answer(action))}
            return self if said <= self.seen else self._plus(1, 1, seen=said)
        valid = has_valid_calls(info)
        # A call that stood beside an invalid one has earned nothing yet, so it is new in a step without that.
        made = {(valid, call["name"], _comparable_arguments(call["arguments"])) for call in info["calls"]}
        if made <= self.seen:
            return self if valid else self._plus(call_steps=1)
        return self._plus(1, 1, 1, valid, made)

    def _plus(
        self,
        replies: int = 0,
        well_formed: int = 0,
        call_steps: int = 0,
        valid: int = 0,
        seen: Set[Hashable] = frozenset(),
    ) -> "FormatScore":
        return FormatScore(
            self.replies + replies,
            self.well_formed + well_formed,
            self.call_steps + call_steps,
            self.valid_call_steps + valid,
            self.seen | seen,
        )

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self


def _comparable_arguments(arguments: Mapping[str, Any]) -> Hashable:
    """Null stands for an argument that is left out."""
    return frozen({name: value for name, value in arguments.items() if value is not None})


def _comparable_answer(action: Any) -> str:
    """An answer without its thought. The action may be a client's own object."""
    if not isinstance(action, str):
        action = content_of(action if isinstance(action, Mapping) else action.model_dump())
    return "".join(action.rpartition("</think>")[2].casefold().split())
