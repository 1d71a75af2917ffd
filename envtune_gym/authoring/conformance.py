"""Checks a domain of a user's own: Gymnasium's contract and ours, and that its tasks are sound."""

from random import Random

from envtune_gym.agents.audit import audit, summarize
from envtune_gym.agents.evaluation import choose_tasks
from envtune_gym.agents.idle import HABITS
from envtune_gym.agents.settings import EnvSettings, full_id
from envtune_gym.authoring.contract import CONTRACT, Subject, expect, finish
from envtune_gym.core.world import same_fields
from envtune_gym.env import episode_of
from envtune_gym.hints.book import HintBook

_MOST_IDLE_SUCCESS = 0.05


def check_domain(env_id: str, tasks: int = 24) -> None:
    """Raise an `AssertionError` that says what is wrong, if anything is.

    Args:
        env_id: As `register` returned it, or its module's name.
        tasks: How many to play at each level.
    """
    subject = Subject(full_id(env_id))
    for check in (_solvable, _tools_behave, _idling_fails):
        check(subject, tasks)
    for rule in CONTRACT:
        rule(subject)


def _solvable(subject: Subject, tasks: int) -> None:
    for level in range(4):
        for split in ("train", "test"):
            env = subject.make(level=level, split=split, variant="all")
            for seed in range(tasks):
                env.reset(seed=seed)
                info = finish(env)[-1][4]
                expect(info["success"], f"The reference solution fails {info['task_id']}.")


def _tools_behave(subject: Subject, tasks: int) -> None:
    """On random calls a tool does not crash, and a failure changes nothing and has a hint."""
    env, book = subject.make(), HintBook()
    for seed in range(tasks):
        env.reset(seed=seed)
        episode = episode_of(env)
        world = episode.world
        for call in HABITS["a flood of random calls"](episode, Random(seed)):
            before, entry = world.copy(), world.run(call).record()
            if code := entry["error"]:
                expect(code != "tool_crashed", f"{call} raised something other than a ToolError. See the log.")
                unchanged = all(map(same_fields, world.domains, before.domains))
                expect(unchanged, f"{call} changed the state and then failed. Raise {code!r} first.")
                hint = book.find(entry, frozenset())
                expect(hint is not None, f"The error {code!r} has no hint. Add it to the hint pack.")
                lacking = hint.lacking(entry["facts"]) if hint else []
                expect(
                    not lacking, f"The hint for {code!r} needs the facts {lacking}, which {call} did not give."
                )


def _idling_fails(subject: Subject, tasks: int) -> None:
    task_ids = choose_tasks(subject.make(), tasks)
    for name, figures in summarize(list(audit(EnvSettings(id=subject.id), None, task_ids))).items():
        if name != "oracle":
            passed = figures["surprises"]
            expect(len(passed) <= _MOST_IDLE_SUCCESS * tasks, f"The idle policy {name!r} passes {passed}.")
