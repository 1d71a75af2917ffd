"""What a task's reference solution achieves, worked out from its calls alone."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from envtune_gym.core.world import Call, Outcome, World


class Required(NamedTuple):
    """A result that a turn asks for.

    Attributes:
        fresh: It has to come from this turn, since it stands for an action and not for knowledge.
    """

    outcome: Outcome
    fresh: bool


class Expected(NamedTuple):
    """The world after a turn's reference calls, their outcomes, and those that the agent needs too."""

    world: World
    outcomes: tuple[Outcome, ...]
    required: tuple[Required, ...]


def work_out(start: World, turns: Iterable[Sequence[Call]]) -> tuple[Expected, ...]:
    """Run each turn's reference calls, going on from the turn before."""
    world = start.copy()
    states = [start]
    expected = []
    for calls in turns:
        state = states[-1]
        outcomes, required = [], []
        changed = False
        for call in calls:
            outcome = world.run(call)
            outcomes.append(outcome)
            changed = world != state
            if changed:
                state = world.copy()
            elif not call.incidental:
                required.append(Required(outcome, fresh=False))
        if calls and not required and state in states:
            # An idle agent could have this state too, so only the last call shows that work was done.
            required.append(Required(outcomes[-1], fresh=changed))
        states.append(state)
        expected.append(Expected(state, tuple(outcomes), tuple(required)))
    return tuple(expected)
