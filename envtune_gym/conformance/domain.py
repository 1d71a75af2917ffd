"""Checks a domain of a user's own: Gymnasium's contract and ours, and that its tasks are sound."""

import json
from collections.abc import Iterator
from random import Random

from envtune_gym.agents.audit import audit, summarize
from envtune_gym.agents.evaluation import choose_tasks
from envtune_gym.agents.settings import EnvSettings, full_id, is_service_spec
from envtune_gym.agents.trivial_policies import CALL_STRATEGIES
from envtune_gym.conformance.answers import answers_are_judged
from envtune_gym.conformance.contract import CONTRACT, EnvUnderTest, expect, finish
from envtune_gym.core.call import Call
from envtune_gym.core.domain import same_fields
from envtune_gym.env import episode_of
from envtune_gym.errors import warn_once
from envtune_gym.generation.diagnosis import sample_requests
from envtune_gym.generation.draw import Draw
from envtune_gym.generation.people import sample_person
from envtune_gym.generation.request import Request
from envtune_gym.generation.scene import TaskSetup
from envtune_gym.hints.lookup import HintLookup
from envtune_gym.hints.template import facts_of
from envtune_gym.registry import load_domain

_MOST_IDLE_SUCCESS = 0.05
# A task costs far less to make than to play, and a slip in one of a thousand would end a run.
_MADE_PER_PLAYED = 40


def check(env_id: str, tasks: int) -> None:
    """What `authoring.check_domain` runs."""
    target = EnvUnderTest(full_id(env_id))
    if is_service_spec(env_id):
        target = EnvUnderTest(full_id("Services"), {"service": env_id})
    for check in (_solvable, _generates, _whole_turns_are_judged, _tools_behave, _idling_fails):
        check(target, tasks)
    for rule in CONTRACT:
        rule(target)


def _solvable(target: EnvUnderTest, tasks: int) -> None:
    for level in range(4):
        for split in ("train", "test"):
            env = target.make(level=level, split=split, variant="all", scoring="strict")
            for seed in range(tasks):
                env.reset(seed=seed)
                info = finish(env)[-1][4]
                expect(info["success"], f"The reference solution fails {info['task_id']}.")


def _generates(target: EnvUnderTest, tasks: int) -> None:
    for level in (2, 3):
        env = target.make(level=level, variant="all")
        for seed in range(_MADE_PER_PLAYED * tasks):
            try:
                env.reset(seed=seed)
            except Exception as error:
                making = f"Making a task fails, with level={level}, variant='all' and seed={seed}"
                raise AssertionError(f"{making}: {error!r}") from error
    if env.spec and (domain := env.spec.kwargs.get("domain")):
        spec, made = load_domain(domain), {name for name, _ in _requests(domain)}
        unused = sorted({function.__name__ for function in (*spec.requests, *spec.follow_ups)} - made)
        expect(not unused, f"{', '.join(unused)} never made a request. Does it return one?")


def _requests(domain: str) -> Iterator[tuple[str, Request]]:
    """Many of a domain's requests at each level, with the names of their functions."""
    draw = Draw(domain, test=False)
    for level, turns in enumerate((1, 2, 5, 8)):
        yield from sample_requests(
            load_domain(domain), TaskSetup(draw, level, False, sample_person(draw)), turns
        )


def _whole_turns_are_judged(target: EnvUnderTest, tasks: int) -> None:
    """A domain that was written for `strict` alone only gets a warning."""
    defaults = target.make().spec.kwargs
    try:
        answers_are_judged(target, tasks)
    except AssertionError as error:
        if defaults.get("scoring") == "complete" or "domain" not in defaults:
            raise
        if any(request.facts for _, request in _requests(defaults["domain"])):
            raise
        warn_once(f"{target.id} is not yet fit for scoring='complete'. {error}")


def _with_braces(call: Call) -> Call:
    """It crashes a tool that builds a `ToolError`'s message as an f-string."""
    return Call(call.name, {k: "{?}" if isinstance(v, str) else v for k, v in call.arguments.items()})


def _is_json(value: object) -> bool:
    try:
        json.dumps(value, allow_nan=False)
    except (TypeError, ValueError):
        return False
    return True


def _tools_behave(target: EnvUnderTest, tasks: int) -> None:
    """On random calls a tool does not crash, and a failure changes nothing and has a hint."""
    env, book = target.make(), HintLookup()
    for seed in range(tasks):
        env.reset(seed=seed)
        episode = episode_of(env)
        world = episode.world
        calls = list(CALL_STRATEGIES["a flood of random calls"](episode, Random(seed)))
        for call in [*calls, *map(_with_braces, calls)]:
            before, entry = world.copy(), world.run(call).record()
            if code := entry["error"]:
                expect(
                    code != "tool_crashed",
                    f"{call} raised something other than a ToolError, or one whose message is an f-string. "
                    "See the log. If the exception is an ordinary failure, list it in register(errors=...).",
                )
                expect(_is_json(entry["facts"]), f"The facts of {code!r} are not JSON: {entry['facts']}")
                unchanged = all(map(same_fields, world.domains, before.domains))
                expect(unchanged, f"{call} changed the state and then failed. Raise {code!r} first.")
                hint = book.find(entry, frozenset())
                expect(hint is not None, f"The error {code!r} has no hint. Add it to the domain's `hints`.")
                lacking = hint.lacking(facts_of(entry)) if hint else []
                expect(
                    not lacking, f"The hint for {code!r} needs the facts {lacking}, which {call} did not give."
                )


def _idling_fails(target: EnvUnderTest, tasks: int) -> None:
    task_ids = choose_tasks(target.make(), tasks)
    # The audit's other policies do the work and cheat in the answer, which `strict` does not read.
    scores = list(audit(EnvSettings(id=target.id, **target.arguments), None, task_ids, only=CALL_STRATEGIES))
    for name, figures in summarize(scores).items():
        passed = figures["surprises"]
        expect(len(passed) <= _MOST_IDLE_SUCCESS * tasks, f"The idle policy {name!r} passes {passed}.")
