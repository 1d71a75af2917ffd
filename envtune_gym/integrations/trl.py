"""A dataset, a rollout function and a reward function for your own script around TRL's `GRPOTrainer`."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from envtune_gym.errors import UsageError, check_choice, require_extra, validating, warn_once

require_extra("train", "TRL's adapter")

import torch
from datasets import Dataset

from envtune_gym.agents.evaluation import choose_tasks
from envtune_gym.agents.settings import REWARDS, EnvSettings, Reward, Sampling, Settings, full_id
from envtune_gym.baselines.policy import trainer_policy
from envtune_gym.baselines.rollout import for_trl, play_in_batches
from envtune_gym.integrations.jobs import read_job, write_jobs

__all__ = ["env_reward", "rollout", "task_dataset"]

_S = TypeVar("_S", bound=Settings)
_GENERATED_TASKS = 1000
# Settings that only vLLM's sampler applies, with the values that change nothing.
_NEUTRAL: dict[str, tuple[object, ...]] = {
    "top_p": (1.0,),
    "top_k": (0, -1, None),
    "min_p": (0.0, None),
    "repetition_penalty": (1.0,),
    "generation_kwargs": ({}, None),
}


def task_dataset(
    env_id: str,
    tasks: int | None = None,
    *,
    split: str = "train",
    hints: bool = True,
    reward: Reward = "progress",
    **arguments: Any,
) -> Dataset:
    """One row for each task. A row's `prompt` names its env and task, so datasets can be concatenated.

    Args:
        tasks: How many. The default is a whole benchmark, or 1,000 generated tasks.
        reward: `progress`, `format` or `success`.
        arguments: For `gym.make`, such as `level`. They are stored as JSON, so a `user` is no callable.
    """
    check_choice("reward", reward, REWARDS)
    check_choice("hints", hints, (True, False))
    if tasks is not None and (type(tasks) is not int or tasks < 1):
        raise UsageError(f"tasks={tasks!r} is not valid. Use an int from 1 up, or None.")
    env = _read(EnvSettings, id=full_id(env_id), **arguments)
    task_ids = choose_tasks(env.make(split), tasks, _GENERATED_TASKS)
    return Dataset.from_dict({"prompt": write_jobs(env, split, task_ids, hints, reward)})


def rollout(
    prompts: Sequence[str],
    trainer: Any,
    *,
    max_context: int = 32_768,
    example: Mapping[str, str] | None = None,
    batch_size: int = 32,
    parser: str | None = None,
) -> dict[str, Any]:
    """TRL's `rollout_func`. `GRPOConfig.max_completion_length` limits each reply, and not the episode.

    Args:
        max_context: An episode that outgrows this, or the model's context, is scored as it stands.
        example: A `request` and a `reply`, shown first, from which a small model picks up the format.
        batch_size: The most episodes that are sampled at once.
        parser: The format of the model's calls under the `messages` protocol, where none is known for it.
    """
    _check(trainer)
    config = trainer.args
    jobs = [read_job(prompt, "Make the trainer's datasets with task_dataset.") for prompt in prompts]
    engine_limit = config.vllm_max_model_length if trainer.use_vllm else None
    if type(batch_size) is not int or batch_size < 1:
        raise UsageError(f"batch_size={batch_size!r} is not valid. Use an int from 1 up.")
    sampling = _read(
        Sampling,
        temperature=config.temperature,
        max_context=min(max_context, engine_limit) if engine_limit else max_context,
        max_reply_tokens=config.max_completion_length or max_context,
        example=example and dict(example),
        parser=parser,
    )
    # The trainer seeds torch's generator and restores it on resuming. A group may span two processes.
    seed = int(torch.randint(2**62, ())) + trainer.accelerator.process_index
    with trainer_policy(trainer, sampling, seed, vllm=trainer.use_vllm) as policy:
        envs, task_ids = [job.make() for job in jobs], [job.task_id for job in jobs]
        transcripts, traces = play_in_batches(envs, task_ids, policy, batch_size)
    return for_trl(transcripts, traces) | {
        "env_messages": [transcript.messages for transcript in transcripts],
        "env_tools": [transcript.tools for transcript in transcripts],
        "env_success": [transcript.success for transcript in transcripts],
        "env_progress": [transcript.progress for transcript in transcripts],
        "env_cut": [transcript.cut for transcript in transcripts],
    }


def env_reward(*, log_metric: Callable[[str, float], None], **columns: Any) -> list[float | None]:
    """TRL's reward function: what the env paid, or None where the user's model failed."""
    if "env_reward" not in columns:
        raise UsageError(
            "env_reward passes on what was paid in the rollout. Give the trainer rollout_func=rollout."
        )
    rewards: list[float | None] = columns["env_reward"]
    for row, reward in enumerate(rewards):
        log_metric("env/user_failed", float(reward is None))
        if reward is not None:
            for name in ("success", "progress", "cut"):
                log_metric(f"env/{name}", float(columns[f"env_{name}"][row]))
    return rewards


def _read(kind: type[_S], **values: Any) -> _S:
    with validating(keys=[name for name in kind.model_fields if name != "id"]):
        return kind.model_validate(values)


def _check(trainer: Any) -> None:
    """Refuse what would be ignored, and what would hang when one process's episodes end before another's."""
    config, state = trainer.args, trainer.accelerator.state
    if trainer.is_fsdp_enabled and state.fsdp_plugin.fsdp_version != 2:
        raise UsageError("Multi-turn rollouts need version 2 of FSDP. Launch with --fsdp_version 2.")
    if trainer.use_vllm:
        if config.vllm_mode != "colocate" or config.vllm_tensor_parallel_size > 1:
            raise UsageError(
                "Each process needs a vLLM engine of its own. "
                'Set vllm_mode="colocate" and vllm_tensor_parallel_size=1.'
            )
        if config.vllm_importance_sampling_correction and "sequence" in config.vllm_importance_sampling_mode:
            warn_once(
                "TRL multiplies vLLM's probability ratios over a whole episode, which weakens or masks long "
                'ones. Set vllm_importance_sampling_mode="token_truncate".'
            )
        return
    if trainer.is_deepspeed_enabled and state.deepspeed_plugin.zero_stage == 3:
        raise UsageError("Multi-turn rollouts can't sample from ZeRO-3's shards. Use FSDP 2, or vLLM.")
    for name, neutral in _NEUTRAL.items():
        if getattr(config, name) not in neutral:
            raise UsageError(
                f"Without vLLM, only temperature shapes the sampling. Leave {name} at its default."
            )
