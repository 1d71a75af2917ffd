"""Chains requests, each made for the world that the one before left."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from envtune_gym.core.call import Call
from envtune_gym.core.expected import Expected, ReferenceRun
from envtune_gym.core.world import World
from envtune_gym.errors import UsageError
from envtune_gym.generation.request import Request
from envtune_gym.generation.request_errors import attempt, make_request
from envtune_gym.generation.scene import Scene, TaskSetup
from envtune_gym.generation.spec import DomainSpec

_STEERING = 0.85
_FOLLOW_UP = 0.5
# What a request that spans two domains takes beyond one call, on average.
_BRIDGE_CALLS = 2.5


class Part(NamedTuple):
    """One domain of a conversation."""

    spec: DomainSpec
    scene: Scene[Any]


class Candidate(NamedTuple):
    function: Callable[..., Any]
    part: Part
    request: Request


class Conversation:
    """Requests in one domain, or in two. If it can, one request then carries a value from one to the other.

    Attributes:
        start: The world before the first request.
        expected: What the calls of each request achieve.
        specs: The domain of each request.
    """

    def __init__(self, specs: Sequence[DomainSpec], setup: TaskSetup) -> None:
        self._draw, self._level = setup.draw, setup.level
        self.parts = [Part(spec, spec.scene(setup)) for spec in specs]
        world = World(tuple(part.scene.state for part in self.parts))
        self.start = world.copy()
        self._reference = ReferenceRun(world, self.start)
        self.expected: list[Expected] = []
        self.requests: list[Request] = []
        self.specs: list[DomainSpec] = []
        self._mean = specs[0].calls_per_turn
        self._used: set[Callable[..., Any]] = set()

    def grow_to(self, length: int, *, bridged: bool = True) -> bool:
        """Add requests until there are `length`. False if none suits at some point.

        Args:
            bridged: With two domains, one request uses a value of the other. Else the last visits both.
        """
        both = len(self.parts) > 1 and self._level > 0
        bridge_at = self._draw.randrange(length) if both and bridged else None
        for index in range(len(self.requests), length):
            made = sum(len(request.calls) for request in self.requests)
            reserved = _BRIDGE_CALLS if bridge_at is not None and index < bridge_at else 0
            budget, left = (self._mean or 0) * length - made - reserved, length - index
            parts = (self._unvisited() if both and not bridged and left == 1 else None) or self.parts
            chosen = self._choose(
                self._bridges() if index == bridge_at else self._requests(parts), budget, left
            )
            if chosen is None and index != bridge_at and self._used:
                self._used.clear()  # a small domain has to repeat itself
                chosen = self._choose(self._requests(parts), budget, left)
            if chosen is None:
                return False
            self._add(chosen)
        return True

    def _unvisited(self) -> list[Part]:
        visited = {outcome.domain for turn in self.expected for outcome in turn.outcomes}
        return [part for part in self.parts if part.spec.domain.name not in visited]

    def _requests(self, parts: Sequence[Part]) -> Iterator[Candidate]:
        """In random order, those of the functions that have not been used."""
        openers = [(function, part) for part in parts for function in part.spec.requests]
        follow_ups = [(function, part) for part in parts for function in part.spec.follow_ups]
        groups = [follow_ups, openers] if self._draw.chance(_FOLLOW_UP) else [openers + follow_ups]
        for group in groups if self.requests else [openers]:
            while group:
                function, part = group.pop(self._draw.randrange(len(group)))
                if function not in self._used and (request := make_request(function, part.scene)):
                    yield Candidate(function, part, request)

    def _bridges(self) -> Iterator[Candidate]:
        """In random order, requests in one domain that use a value from the other."""
        pairs = [
            (source, provide, target, use)
            for source, target in (self.parts, self.parts[::-1])
            for provide in source.spec.provides
            for use in target.spec.uses
        ]
        while pairs:
            source, provide, target, use = pairs.pop(self._draw.randrange(len(pairs)))
            value = attempt(provide, source.scene)
            if value and (request := make_request(use, target.scene, value)):
                look_ups = [Call(call.name, call.arguments, prerequisite=True) for call in value.calls]
                yield Candidate(use, target, source.scene.prepare(request.after(*look_ups)))

    def _choose(self, candidates: Iterator[Candidate], budget: float, left: int) -> Candidate | None:
        """The first that suits the level, and the `budget` of calls for the requests that are `left`."""
        spare = budget - left
        fallback = None
        for candidate in candidates:
            calls = candidate.request.calls
            if self._level == 0 and len(calls) > 1:
                continue
            if self._level == 1 and not self.requests and not any(call.prerequisite for call in calls):
                continue
            off_course = len(calls) - 1 > spare + 0.5 if len(calls) > 1 else spare > 0.8 * left
            if self._level < 2 or not self._mean or not off_course or not self._draw.chance(_STEERING):
                return candidate
            fallback = fallback or candidate
        return fallback

    def _add(self, chosen: Candidate) -> None:
        self.expected.append(self._reference.run_turn(chosen.request.calls))
        outcomes = self.expected[-1].outcomes
        for outcome in outcomes:
            if outcome.error:
                raise UsageError(f"{chosen.function.__name__} made the failing {outcome.call}: {outcome.text}")
        for part in self.parts:
            part.scene.opening = False
            part.scene.subject = chosen.request.subject if part is chosen.part else None
            part.scene.note([outcome for outcome in outcomes if outcome.domain == part.spec.domain.name])
        self._used.add(chosen.function)
        self.requests.append(chosen.request)
        self.specs.append(chosen.part.spec)
