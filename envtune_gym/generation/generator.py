"""Builds one task: samples a world, chains requests on it, and applies the variant."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

from envtune_gym.core.checks import ACTION_CHECKS, HoldsBack
from envtune_gym.core.task import Task, Turn
from envtune_gym.core.tool_doc import ToolDoc
from envtune_gym.generation.blueprint import Blueprint, Request, Scene
from envtune_gym.generation.draw import Draw

# For each level, the numbers of requests to choose from. Level 2 has BFCL's mean.
REQUESTS_BY_LEVEL = ((1,), (1, 2), (2, 3, 3, 4, 4, 4, 5, 5), (6, 7, 8))
_ATTEMPTS = 500


def generate(blueprint: Blueprint[Any], task_id: str, draw: Draw, level: int, variant: str) -> Task:
    """Sample tasks until one suits the variant and has work in every turn."""
    length = draw.choice(REQUESTS_BY_LEVEL[level])
    for _ in range(_ATTEMPTS):
        scene = blueprint.scene(draw, level, variant == "long_context")
        world = scene.world.copy()
        requests = _chain(blueprint, scene, draw, level, length)
        if len(requests) < length:
            continue
        docs = {name: tool.doc for name, tool in world.tools.items()}
        if level == 0:
            kit = next(kit for kit in blueprint.kits if requests[0].calls[0].name in kit)
            docs = {name: docs[name] for name in kit}
        turns = _turns(requests, list(docs.values()), variant, draw)
        if turns is None:
            continue
        withheld = {doc.name for turn in turns for doc in turn.reveals}
        shown = tuple(doc for name, doc in docs.items() if name not in withheld)
        task = Task(task_id, world, shown, turns)
        if _every_turn_takes_work(task):
            return task
    raise RuntimeError(f"{blueprint.name}'s kinds of request can't make the task {task_id}.")


def _chain(blueprint: Blueprint[Any], scene: Scene, draw: Draw, level: int, length: int) -> list[Request]:
    """Up to `length` requests of different kinds, each made for the world that the last one left."""
    requests: list[Request] = []
    for kind in draw.sample(blueprint.kinds, len(blueprint.kinds)):
        request = kind(scene)
        if request is None or (level == 0 and len(request.calls) > 1):
            continue
        if level == 1 and not requests and len(request.calls) == 1:
            continue  # it has no prerequisite
        for call in request.calls:
            if (outcome := scene.world.run(call)).error:
                raise RuntimeError(f"{kind.__name__} made the failing call {call}: {outcome.text}")
        scene.note(request)
        requests.append(request)
        if len(requests) == length:
            break
    return requests


def _turns(
    requests: Sequence[Request], docs: Sequence[ToolDoc], variant: str, draw: Draw
) -> tuple[Turn, ...] | None:
    """A turn for each request, and two for one of them if the variant has something missing."""
    turns = [Turn(request.text, tuple(request.calls), ACTION_CHECKS + request.checks) for request in requests]
    if variant not in ("miss_param", "miss_func"):
        return tuple(turns)
    for index in draw.sample(range(len(requests)), len(requests)):
        request = requests[index]
        holds_back = (HoldsBack(request.calls[-1].name),)
        if variant == "miss_param" and request.gap:
            ask = Turn(request.gap.vague, (), holds_back, answer=request.gap.question)
            act = replace(turns[index], request=request.gap.supply)
        elif variant == "miss_func" and _can_withhold(request, requests[:index]):
            ask = Turn(request.text, (), holds_back, answer="I have no tool that can do that.")
            again = draw.say(
                "You have more tools now. Please try again.",
                "I've added what you were missing, so go ahead.",
                "Does that help? Have another go.",
                "With these it should be possible.",
            )
            reveals = tuple(doc for doc in docs if doc.name in request.withhold)
            act = replace(turns[index], request=again, reveals=reveals)
        else:
            continue
        return (*turns[:index], ask, act, *turns[index + 1 :])
    return None


def _can_withhold(request: Request, earlier: Sequence[Request]) -> bool:
    """The tools are missing from the start, so no earlier request may need them."""
    used = {call.name for other in earlier for call in other.calls}
    return bool(request.withhold) and used.isdisjoint(request.withhold)


def _every_turn_takes_work(task: Task) -> bool:
    """Each turn that asks for action leads to a new state, or to a result not seen before."""
    states = [task.world]
    seen: set[Hashable] = set()
    for turn, expected in zip(task.turns, task.expected, strict=True):
        learns = any(not r.fresh and task.world.gist(r.outcome) not in seen for r in expected.required)
        if turn.calls and not learns and expected.world in states:
            return False
        states.append(expected.world)
        seen.update(map(task.world.gist, expected.outcomes))
    return True
