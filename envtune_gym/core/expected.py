"""Runs a task's reference solution, to find the state and the results that each turn should end with."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from envtune_gym.core.call import Call, Outcome
from envtune_gym.core.domain import same_fields
from envtune_gym.core.world import World


class Required(Struct, frozen=True):
    """A result that a turn asks for.

    Attributes:
        fresh: The agent has to get it in this turn, since it proves an action. Knowledge may be older.
    """

    outcome: Outcome
    fresh: bool


class Expected(Struct, frozen=True):
    """The world after a turn's reference calls, their outcomes, and the results that the agent has to get.

    Attributes:
        last_change: The last call that changed the state, if the turn as a whole changes it.
    """

    world: World
    outcomes: tuple[Outcome, ...] = ()
    required: tuple[Required, ...] = ()
    last_change: Outcome | None = None


class ReferenceRun:
    """Runs reference calls on a world, turn by turn, and notes what they achieve.

    Args:
        start: A copy of the world as it is now, which is never changed.
    """

    def __init__(self, world: World, start: World) -> None:
        self._world = world
        self._latest = start
        self._compared: list[object] | None = None  # of `_latest`, once it is needed

    def run_turn(self, calls: Sequence[Call]) -> Expected:
        outcomes, required, last_change = [], [], None
        earlier_states: list[list[object]] = []
        for call in calls:
            outcome = self._world.run(call)
            outcomes.append(outcome)
            before = self._copy_if_changed(outcome.domain)
            if before is not None and before != self._compared:
                if self._compared in earlier_states:  # it undoes this turn's work, so the state hides both
                    required.append(Required(outcome, fresh=True))
                earlier_states.append(before)
                last_change = outcome
            elif not call.prerequisite:
                asked = [self._world.run(part) for part in call.parts] or [outcome]
                required += [Required(each, fresh=False) for each in asked]
        if calls and not required and last_change is None:
            required.append(Required(outcomes[-1], fresh=False))  # or idling would pass
        if last_change and self._compared == earlier_states[0]:
            last_change = None
        return Expected(self._latest, tuple(outcomes), tuple(required), last_change)

    def _copy_if_changed(self, name: str) -> list[object] | None:
        """Copy the named domain if a call has touched it, and return what was compared until then."""
        latest, exact = self._latest, self._latest.exact
        for index, domain in enumerate(self._world.domains):
            old = latest.domains[index]
            if domain.name == name and not same_fields(domain, old):
                before = self._compared or [d if exact else d.compared_state() for d in latest.domains]
                copied, domains, self._compared = domain.copy(), list(latest.domains), before.copy()
                domains[index], self._compared[index] = copied, copied if exact else copied.compared_state()
                self._latest = World(tuple(domains), exact, self._world.stored)
                return before
        return None


def from_own_state(own: World, reference: World, expected: Expected) -> Expected | None:
    """What a turn's reference calls achieve from the agent's state, where they began in `reference`.

    None unless they all work there, and change something if they were meant to.
    """
    start = own.copy()
    for domain, theirs in zip(start.domains, reference.domains, strict=True):
        # The calls were written for the reference's directory and login.
        for name in domain.session:
            setattr(domain, name, getattr(theirs, name))
        try:
            if domain.session:
                domain.validate()
        except ValueError as error:  # it names a field; a fault in any other is the agent's own
            if str(error).startswith(domain.session):
                return None
    found = ReferenceRun(start.copy(), start).run_turn([outcome.call for outcome in expected.outcomes])
    if any(ours.error != theirs.error for ours, theirs in zip(found.outcomes, expected.outcomes, strict=True)):
        return None
    return found if (found.last_change is None) == (expected.last_change is None) else None


def run_reference(start: World, turns: Iterable[Sequence[Call]]) -> tuple[Expected, ...]:
    """Run each turn's reference calls, going on from the turn before."""
    return tuple(map(ReferenceRun(start.copy(), start).run_turn, turns))
