"""Chains requests, each made for the world that the one before left."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from envtune_gym.core.expected import Expected, Rehearsal
from envtune_gym.core.world import Call, World
from envtune_gym.errors import UsageError
from envtune_gym.generation.blueprint import Blueprint, Scene, Setting
from envtune_gym.generation.request import Request

# BFCL's mean. From level 2 on, the choice of requests steers toward it.
CALLS_PER_TURN = 5.7 / 3.7
_STEERING = 0.85
_FOLLOW_UP = 0.5
# What a request that spans two domains takes beyond one call, on average.
_BRIDGE_CALLS = 2.5


class Part(NamedTuple):
    """One domain of a conversation."""

    blueprint: Blueprint[Any]
    scene: Scene[Any]


class Candidate(NamedTuple):
    kind: Callable[..., Any]
    part: Part
    request: Request


class Conversation:
    """Requests in one domain, or in two, where at least one request carries a result across.

    Attributes:
        start: The world before the first request.
        expected: What the calls of each request achieve.
    """

    def __init__(self, blueprints: Sequence[Blueprint[Any]], setting: Setting) -> None:
        self._draw, self._level = setting.draw, setting.level
        self.parts = [Part(blueprint, blueprint.scene(setting)) for blueprint in blueprints]
        world = World(tuple(part.scene.domain for part in self.parts))
        self.start = world.copy()
        self._rehearsal = Rehearsal(world, self.start)
        self.expected: list[Expected] = []
        self.requests: list[Request] = []
        self._used: set[Callable[..., Any]] = set()

    def grow_to(self, length: int) -> bool:
        """Add requests of different kinds. False if the kinds that suit run out."""
        bridge_at = self._draw.randrange(length) if len(self.parts) > 1 and self._level else None
        for index in range(length):
            made = sum(len(request.calls) for request in self.requests)
            reserved = _BRIDGE_CALLS if bridge_at is not None and index < bridge_at else 0
            candidates = self._bridges() if index == bridge_at else self._plain_requests()
            chosen = self._choose(candidates, CALLS_PER_TURN * length - made - reserved, length - index)
            if chosen is None:
                return False
            self._add(chosen)
        return True

    def _plain_requests(self) -> Iterator[Candidate]:
        kinds = [(kind, part) for part in self.parts for kind in part.blueprint.kinds]
        follow_ups = [(kind, part) for part in self.parts for kind in part.blueprint.follow_ups]
        groups = [follow_ups, kinds] if self._draw.chance(_FOLLOW_UP) else [kinds + follow_ups]
        for group in groups if self.requests else [kinds]:
            while group:
                kind, part = group.pop(self._draw.randrange(len(group)))
                if kind not in self._used and (request := kind(part.scene)):
                    yield Candidate(kind, part, part.scene.prepare(request))

    def _bridges(self) -> Iterator[Candidate]:
        pairs = [
            (source, find, target, use)
            for source, target in (self.parts, self.parts[::-1])
            for find in source.blueprint.facts
            for use in target.blueprint.uses
        ]
        while pairs:
            source, find, target, use = pairs.pop(self._draw.randrange(len(pairs)))
            if (fact := find(source.scene)) and (request := use(target.scene, fact)):
                look_ups = [Call(call.name, call.arguments, incidental=True) for call in fact.calls]
                request = source.scene.prepare(target.scene.prepare(request).after(*look_ups))
                yield Candidate(use, target, request)

    def _choose(self, candidates: Iterator[Candidate], budget: float, left: int) -> Candidate | None:
        """The first that suits the level, and the `budget` of calls for the requests that are `left`."""
        spare = budget - left
        fallback = None
        for candidate in candidates:
            calls = candidate.request.calls
            if self._level == 0 and len(calls) > 1:
                continue
            if self._level == 1 and not self.requests and not any(call.incidental for call in calls):
                continue
            off_course = len(calls) - 1 > spare + 0.5 if len(calls) > 1 else spare > 0.8 * left
            if self._level < 2 or not off_course or not self._draw.chance(_STEERING):
                return candidate
            fallback = fallback or candidate
        return fallback

    def _add(self, chosen: Candidate) -> None:
        self.expected.append(self._rehearsal.run_turn(chosen.request.calls))
        outcomes = self.expected[-1].outcomes
        for outcome in outcomes:
            if outcome.error:
                raise UsageError(f"{chosen.kind.__name__} made the failing {outcome.call}: {outcome.text}")
        for part in self.parts:
            part.scene.opening = False
            part.scene.subject = chosen.request.subject if part is chosen.part else None
            part.scene.note([outcome for outcome in outcomes if outcome.domain == part.scene.domain.name])
        self._used.add(chosen.kind)
        self.requests.append(chosen.request)
