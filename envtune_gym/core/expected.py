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
    """The world after a turn's reference calls, their outcomes, and those that the agent needs too.

    Attributes:
        last_change: The last call that changed the state, if the turn as a whole changes it.
    """

    world: World
    outcomes: tuple[Outcome, ...]
    required: tuple[Required, ...]
    last_change: Outcome | None


def work_out(start: World, turns: Iterable[Sequence[Call]]) -> tuple[Expected, ...]:
    """Run each turn's reference calls, going on from the turn before."""
    world = start.copy()
    states = [start]
    expected = []
    for calls in turns:
        states = states[-1:]
        outcomes, required, last_change = [], [], None
        for call in calls:
            outcome = world.run(call)
            outcomes.append(outcome)
            if world != states[-1]:
                if world in states[:-1]:  # it undoes this turn's own work, so no state would show either
                    required.append(Required(outcome, fresh=True))
                states.append(world.copy())
                last_change = outcome
            elif not call.incidental:
                required.append(Required(outcome, fresh=False))
        if calls and not required and last_change is None:
            required.append(Required(outcomes[-1], fresh=False))  # or idling would pass
        if last_change and states[-1] == states[0]:
            last_change = None
        expected.append(Expected(states[-1], tuple(outcomes), tuple(required), last_change))
    return tuple(expected)
