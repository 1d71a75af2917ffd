"""Plays a policy on a set of tasks and sums up how it did."""

import threading
from collections.abc import Callable, Iterator, Sequence
from queue import SimpleQueue
from random import Random
from statistics import fmean
from typing import Any, SupportsFloat

import gymnasium as gym

from envtune_gym.agents.driver import Policy, TextEnv, Transcript, play
from envtune_gym.agents.intervals import share
from envtune_gym.agents.rejudging import awaits_judge
from envtune_gym.core.users import THE_JUDGE
from envtune_gym.errors import EnvTuneError
from envtune_gym.wrappers.format_score import MAX_FORMAT_SCORE as MAX_FORMAT_SCORE
from envtune_gym.wrappers.format_score import has_valid_calls, is_well_formed

GENERATED_TASKS = 100


class FailFast(gym.Wrapper[Any, Any, Any, Any]):
    """Truncates an episode once a turn has failed, since it can no longer succeed."""

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        lost = not terminated and not all(info["turn_scores"])
        return observation, reward, terminated, truncated or lost, info


def choose_tasks(env: TextEnv, count: int | None, generated: int = GENERATED_TASKS) -> list[str]:
    """`count` task ids, the same every time. None means a whole suite, or that many `generated` tasks."""
    suite = env.get_wrapper_attr("task_ids")
    if suite is None:
        return [env.reset(seed=seed)[1]["task_id"] for seed in range(count or generated)]
    if count is None or count >= len(suite):
        return list(suite)
    return [suite[index] for index in sorted(Random(0).sample(range(len(suite)), count))]


def evaluate(
    make_env: Callable[[], TextEnv], task_ids: Sequence[str], policy: Policy, batch_size: int, repeats: int = 1
) -> Iterator[list[Transcript]]:
    """Yield the transcripts as they are ready. A batch has the repeats of a task next to each other."""
    if hasattr(policy, "clone"):
        yield from _in_threads(
            make_env, [task for task in task_ids for _ in range(repeats)], policy, batch_size
        )
        return
    tasks_per_batch = max(1, batch_size // repeats)
    envs = [make_env() for _ in range(min(tasks_per_batch, len(task_ids)) * repeats)]
    # Prompts that begin alike go in one batch, where a local model computes the common part once.
    ordered = sorted(task_ids, key=lambda task_id: _prompt(envs[0], task_id))
    for start in range(0, len(ordered), tasks_per_batch):
        batch = ordered[start : start + tasks_per_batch]
        yield play(envs, [task_id for task_id in batch for _ in range(repeats)], policy)


def _prompt(env: TextEnv, task_id: str) -> str:
    observation, info = env.reset(options={"task_id": task_id})
    return observation if isinstance(observation, str) else repr((info["tools"], observation))


def _in_threads(
    make_env: Callable[[], TextEnv], task_ids: Sequence[str], policy: Any, at_once: int
) -> Iterator[list[Transcript]]:
    """Each episode has a thread, so a slow reply holds up no other, and the next starts when one ends."""
    ended = SimpleQueue[tuple[TextEnv, list[Transcript] | BaseException]]()

    def run(env: TextEnv, task_id: str) -> None:
        try:
            ended.put((env, play([env], [task_id], policy.clone())))
        except BaseException as error:
            ended.put((env, error))

    idle: list[TextEnv] = []
    left, running = [*reversed(task_ids)], 0
    while left or running:
        while left and running < at_once:
            # A pool's threads would keep the process alive after Ctrl-C, until their episodes end.
            threading.Thread(
                target=run, args=(idle.pop() if idle else make_env(), left.pop()), daemon=True
            ).start()
            running += 1
        env, result = ended.get()
        if isinstance(result, BaseException):
            raise result
        idle.append(env)
        running -= 1
        yield result


def summarize(transcripts: Sequence[Transcript]) -> dict[str, Any]:
    """Success with its 95% interval, mean progress, and the shares of good replies and failed calls.

    Episodes in which the user's model or the server failed are counted, and left out of every other figure.
    The `judge_failures` are among the `user_failures`.
    """
    failures = [transcript.user_error for transcript in transcripts if transcript.user_error]
    outages = [transcript.server_error for transcript in transcripts if transcript.server_error]
    unjudged = sum(map(awaits_judge, transcripts))
    transcripts = [transcript for transcript in transcripts if not transcript.excluded]
    if not transcripts:
        who = "The server" if not failures else THE_JUDGE if unjudged == len(failures) else "The user's model"
        raise EnvTuneError(f"{who} failed in every episode. The first time: {(failures or outages)[0]}")
    partial_credits = [t.partial_credit for t in transcripts if t.partial_credit is not None]
    steps = [step for transcript in transcripts for step in transcript.steps]
    calls = [call for step in steps for call in step["calls"]]
    call_steps = [step for step in steps if step["calls"]]
    return {
        "episodes": len(transcripts),
        "success": share([transcript.success for transcript in transcripts])._asdict(),
        "progress": fmean(transcript.progress for transcript in transcripts),
        "well_formed": fmean(map(is_well_formed, steps)) if steps else None,
        "valid_calls": fmean(map(has_valid_calls, call_steps)) if call_steps else None,
        "any_call": fmean(any(step["calls"] for step in t.steps) for t in transcripts),
        "rounds": len(steps) / len(transcripts),
        "format_score": fmean(transcript.format_score for transcript in transcripts),
        "failed_calls": fmean(bool(call["error"]) for call in calls) if calls else None,
        "cut": sum(transcript.cut for transcript in transcripts),
        "replies_cut": sum("finish_reason" in step for step in steps),
        "unread_calls": sum(e["error"] == "unread_call" for step in steps for e in step["reply_errors"]),
        **(
            {"partial_credit": fmean(partial_credits), "user_failures": len(failures)}
            if partial_credits
            else {}
        ),
        **({"judge_failures": unjudged} if unjudged else {}),
        **({"server_failures": len(outages)} if outages else {}),
    }
