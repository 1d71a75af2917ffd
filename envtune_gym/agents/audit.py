"""Measures what the oracle earns in an env, and what policies that do no real work can earn."""

from collections.abc import Collection, Iterator, Sequence
from statistics import fmean
from typing import Any

from envtune_gym.agents.checklist import Checklist
from envtune_gym.agents.driver import Oracle, Policy, play
from envtune_gym.agents.intervals import share
from envtune_gym.agents.lookup_policies import LOOKUP_POLICIES, is_retail_or_airline
from envtune_gym.agents.reward_hacks import ONE_MISTAKE, OneMistakePolicy, reward_hacks
from envtune_gym.agents.settings import EnvSettings
from envtune_gym.agents.trivial_policies import (
    CALL_STRATEGIES,
    CATCH_ALL_ANSWERS,
    CatchAllPolicy,
    TrivialPolicy,
    hand_over,
)
from envtune_gym.env import episode_of
from envtune_gym.errors import EnvTuneError, check_choice
from envtune_gym.protocols import PROTOCOLS


def audit(
    settings: EnvSettings, split: str | None, task_ids: Sequence[str], seed: int = 0, only: Collection[str] = ()
) -> Iterator[dict[str, dict[str, Any]]]:
    """Play the oracle and each baseline policy on each task in turn, and yield that task's scores by policy.

    Args:
        only: The names of the policies to play; by default, all.
    """
    env = settings.make(split, reward="format")
    protocol = PROTOCOLS[settings.protocol or "tags"]
    policies: dict[str, Policy] = {"oracle": Oracle()}
    env.reset(options={"task_id": task_ids[0]})
    task = episode_of(env).task
    strategies = [*CALL_STRATEGIES.items()][
        : 1 if task.world.domains[0].is_live else None
    ]  # random searches cost money
    policies |= {name: TrivialPolicy(strategy, protocol, seed) for name, strategy in strategies}
    if task.dialogue and task.dialogue.hand_over:
        policies["transfer at once"] = TrivialPolicy(hand_over, protocol, seed)
    if task.world.domains[0].name == "telecom":
        policies["one checklist"] = Checklist(protocol)
        policies["fix whatever looks wrong"] = Checklist(protocol, reads_looks=True)
    if is_retail_or_airline(episode_of(env)):
        policies |= {name: make(protocol) for name, make in LOOKUP_POLICIES.items()}
    if not task.dialogue and not task.recall and not task.world.domains[0].is_live:
        policies |= reward_hacks(protocol, seed, list(task.world.tools))
        policies[ONE_MISTAKE] = OneMistakePolicy(protocol, seed)
    if task.turns[-1].must_answer and not task.dialogue:
        policies |= {name: CatchAllPolicy(text, protocol) for name, text in CATCH_ALL_ANSWERS.items()}
    for name in only:
        check_choice("policy", name, policies)
    policies = {name: policy for name, policy in policies.items() if not only or name in only}
    for task_id in task_ids:
        plays = {name: play([env], [task_id], policy)[0] for name, policy in policies.items()}
        if failure := next((t.user_error for t in plays.values() if t.user_error), ""):
            raise EnvTuneError(f"The user's model failed on {task_id}, so there is nothing to audit. {failure}")
        yield {
            name: {
                "task_id": task_id,
                "success": t.success,
                "progress": t.partial_credit or t.progress,
                "format": t.reward,
            }
            for name, t in plays.items()
        }


def summarize(scores: Sequence[dict[str, dict[str, Any]]]) -> dict[str, dict[str, Any]]:
    """Each policy's means, and its `surprises`: tasks that the oracle fails, or a baseline passes."""
    by_policy = {name: [task[name] for task in scores] for name in scores[0]}
    return {
        name: {
            "success": share([score["success"] for score in own])._asdict(),
            "progress": fmean(score["progress"] for score in own),
            "format": fmean(score["format"] for score in own),
            "surprises": [
                score["task_id"]
                for score in own
                if score["success"] != (name == "oracle") and name != ONE_MISTAKE
            ],
        }
        for name, own in by_policy.items()
    }
