"""`envtune eval --like-leaderboard`: the settings of BFCL's own run of its multi-turn tasks."""

from collections.abc import Mapping
from dataclasses import replace
from statistics import fmean
from typing import Any

from envtune_gym.agents.settings import full_id
from envtune_gym.cli.agent import AgentOptions
from envtune_gym.cli.options import EnvOptions
from envtune_gym.core.task import VARIANTS
from envtune_gym.errors import UsageError
from envtune_gym.models.chat_models import is_endpoint

ENV_ID = "EnvTune/BFCL-v0"
_ENV = EnvOptions(
    split="all", variant="all", scoring="official", protocol="messages", tool_docs="full", max_steps_per_turn=20
)
_TEMPERATURE, _REPLY_TOKENS, _TASKS_OF_A_VARIANT = 0.001, 4096, 200
# Beyond any model's own limit, which then holds.
_WHOLE_CONTEXT = 2**24


def run_options(
    env_ids: list[str], model: str, env: EnvOptions, agent: AgentOptions, others: Mapping[str, object]
) -> tuple[EnvOptions, AgentOptions]:
    """The options of the leaderboard's run. Those that were given may repeat them, but not contradict them.

    Args:
        others: Flags that the run has no place for, each with a value that is true if it was given.
    """
    if any(full_id(env_id) != ENV_ID for env_id in env_ids):
        raise UsageError("--like-leaderboard plays BFCL's multi-turn tasks. Name bfcl, or no id.")
    refused = {**others, "--like": agent.like, "--max-context": agent.max_context}
    for name, value in vars(env).items():
        given = value.lower() if isinstance(value, str) else value
        refused["--set" if name == "more" else f"--{name.replace('_', '-')}"] = (
            given and given != vars(_ENV)[name]
        )
    refused["--temperature"] = agent.temperature not in (0, _TEMPERATURE)
    # Upstream limits the replies of a model that it serves itself, but mostly not those of a hosted one.
    refused["--max-reply-tokens"] = not is_endpoint(model) and agent.max_reply_tokens not in (
        None,
        _REPLY_TOKENS,
    )
    refused["--request"] = any(
        field.partition("=")[0].strip() == "temperature" for field in agent.request or ()
    )
    if flags := [flag for flag, contradicts in refused.items() if contradicts]:
        raise UsageError(
            f"The leaderboard's run is not like that. Leave out {', '.join(flags)}, or else --like-leaderboard."
        )
    return _ENV, replace(
        agent,
        temperature=_TEMPERATURE,
        max_reply_tokens=agent.max_reply_tokens or _REPLY_TOKENS,
        max_context=None if is_endpoint(model) else _WHOLE_CONTEXT,
    )


def is_sample(tasks: int | None) -> bool:
    return tasks is not None and tasks < _TASKS_OF_A_VARIANT * len(VARIANTS)


def accuracies(figures: Mapping[str, Any]) -> dict[str, float]:
    """As upstream counts: a task that the server failed on has failed, and each variant weighs the same."""
    passed = {name: own["success"]["value"] * own["tasks"] for name, own in figures["by_variant"].items()}
    scores = {name: passed.get(name, 0.0) / _TASKS_OF_A_VARIANT for name in VARIANTS}
    return {"overall": fmean(scores.values()), **scores}


def headline(scores: Mapping[str, float] | None) -> str:
    """A sample has no `scores`, since upstream would count each task that it leaves out as failed."""
    comparison = (
        f"Multi Turn Overall Acc, to set beside a leaderboard row marked (FC): {scores['overall']:.2%}"
        if scores
        else "This is a sample. Set the interval of its success beside a leaderboard row marked (FC)."
    )
    return (
        f"{comparison}\n"
        "Half of BFCL's tasks are our train split, so the score means little for a model trained on that."
    )
