"""Builds TRL's `GRPOTrainer` or `SFTTrainer` from a recipe. It saves only when a callback asks."""

import os
from pathlib import Path
from typing import Any

import torch
from datasets import Dataset
from peft import LoraConfig, PeftModel
from transformers.integrations.integration_utils import get_available_reporting_integrations
from transformers.pytorch_utils import Conv1D
from transformers.trainer_callback import PrinterCallback
from trl.trainer.grpo_config import GRPOConfig
from trl.trainer.grpo_trainer import GRPOTrainer
from trl.trainer.sft_config import SFTConfig
from trl.trainer.sft_trainer import SFTTrainer

from envtune_gym.baselines import ranks
from envtune_gym.baselines.demonstrations import Demonstrations
from envtune_gym.baselines.guided import GuidedTrainer
from envtune_gym.baselines.muon import Muon
from envtune_gym.baselines.recipe import Model, Recipe, Training
from envtune_gym.baselines.rollout import Rollouts, env_reward
from envtune_gym.baselines.shared_prompts import SharedPromptSFTTrainer, SharedPromptTrainer
from envtune_gym.baselines.vllm_sampler import reuse_engine
from envtune_gym.errors import UsageError
from envtune_gym.models.loading import context_size, has_bf16_gpu


class _GuidedSharedPromptTrainer(GuidedTrainer, SharedPromptTrainer):
    """The rewards replace the advantages first, so that the shared-prompt pass skips the right episodes."""


def check_trackers(recipe: Recipe) -> None:
    installed = get_available_reporting_integrations()  # type: ignore[no-untyped-call]
    for name in recipe.training.trackers:
        if name not in installed:
            found = ", ".join(installed) or "none"
            raise UsageError(f"training.trackers: {name!r} is unknown or not installed. Installed: {found}.")


def build_trainer(
    recipe: Recipe,
    model: Any,
    tokenizer: Any,
    rollouts: Rollouts,
    folder: Path,
    first_task: int = 0,
    engine: Any = None,
) -> GRPOTrainer:
    """A GRPO trainer for the run's tasks from the number `first_task` on.

    Args:
        engine: The vLLM engine of the stage before, if it had one.
    """
    os.environ.setdefault("TRL_EXPERIMENTAL_SILENCE", "1")  # we pin the version whose hook we use
    training = recipe.training
    config = GRPOConfig(
        **_config_arguments(recipe, folder),
        num_generations=training.group_size,
        num_iterations=training.updates_per_batch,
        beta=training.kl_weight,
        use_bias_correction_kl=False,
        epsilon=training.clip_low,
        epsilon_high=training.clip_high,
        entropy_coef=training.entropy_bonus,
        loss_type="dapo",  # the mean over all of a step's agent tokens
        scale_rewards="group",
        temperature=recipe.sampling.temperature,
        disable_dropout=True,  # or the policy in the loss is not the one that sampled
        use_vllm=bool(training.vllm_memory) and engine is None,
        vllm_mode="colocate",
        vllm_gpu_memory_utilization=training.vllm_memory,
        vllm_enable_sleep_mode=training.vllm_sleep,
        vllm_max_model_length=context_size(model, recipe.sampling.max_context),
        # TRL's default multiplies the ratios over an episode, which for a long one is far from 1.
        vllm_importance_sampling_mode="token_truncate",
    )
    trainer_class: type[GRPOTrainer] = GuidedTrainer if training.imitates else GRPOTrainer
    if training.shared_prompts:
        trainer_class = _GuidedSharedPromptTrainer if training.imitates else SharedPromptTrainer
    trainer = trainer_class(
        **_trainer_arguments(recipe, model, tokenizer, config, first_task),
        reward_funcs=env_reward,
        rollout_func=rollouts,
    )
    if engine is not None:
        reuse_engine(engine, trainer)
    _adjust(trainer, recipe)
    return trainer


def build_sft_trainer(recipe: Recipe, model: Any, tokenizer: Any, folder: Path, first_task: int) -> SFTTrainer:
    """A supervised trainer on the oracle's transcripts of the run's tasks, from the number `first_task` on."""
    config = SFTConfig(
        **_config_arguments(recipe, folder),
        train_sampling_strategy="sequential",
        dataset_kwargs={"skip_prepare_dataset": True},
        remove_unused_columns=False,
    )
    collator: Any = Demonstrations(recipe, model, tokenizer)
    # On a GPU, TRL's own pass needs less memory, since it never holds all the logits.
    shared = recipe.training.shared_prompts and config.use_cpu and ranks.count() == 1
    trainer = (SharedPromptSFTTrainer if shared else SFTTrainer)(
        **_trainer_arguments(recipe, model, tokenizer, config, first_task), data_collator=collator
    )
    _adjust(trainer, recipe)
    return trainer


def _adjust(trainer: Any, recipe: Recipe) -> None:
    trainer.remove_callback(PrinterCallback)
    if recipe.training.optimizer == "muon":
        # Little momentum, since each step changes the policy so much that older gradients are stale.
        options = {"momentum": 0.5, "nesterov": False, "adjust_lr_fn": "match_rms_adamw"}
        trainer.optimizer_cls_and_kwargs = Muon, {"lr": recipe.training.learning_rate, **options}


def pass_size(training: Training, processes: int) -> int:
    """The episodes in one training pass. TRL splits a process's share of a step into passes of equal size."""
    episodes = training.episodes_per_step // processes
    return max(size for size in range(1, min(training.micro_batch, episodes) + 1) if episodes % size == 0)


def _config_arguments(recipe: Recipe, folder: Path) -> dict[str, Any]:
    training, gpu = recipe.training, torch.cuda.is_available()
    episodes, micro_batch = training.episodes_per_step // ranks.count(), pass_size(training, ranks.count())
    return {
        "output_dir": str(folder),
        "seed": recipe.seed,
        "max_steps": training.steps,
        "per_device_train_batch_size": micro_batch,
        "gradient_accumulation_steps": episodes // micro_batch,
        # Otherwise FSDP would hold whole gradients on every GPU until a step's last pass.
        "accelerator_config": {"gradient_accumulation_kwargs": {"sync_each_batch": ranks.use_fsdp()}},
        "ddp_timeout": 2 * 3600,  # a process waits for the slowest one's episodes
        "shuffle_dataset": False,
        "learning_rate": training.learning_rate,
        "lr_scheduler_type": training.schedule,
        "max_grad_norm": training.max_grad_norm,
        "use_cpu": not gpu,
        "bf16": has_bf16_gpu(),
        "activation_checkpointing": gpu,
        "dataloader_pin_memory": False,
        "logging_steps": 1,
        "save_strategy": "no",
        "report_to": training.trackers or "none",
        "logging_nan_inf_filter": False,
        "disable_tqdm": True,
    }


def _trainer_arguments(
    recipe: Recipe, model: Any, tokenizer: Any, config: Any, first_task: int
) -> dict[str, Any]:
    # Rollouts run on one device; left alone, the trainer would multiply the batch by the GPU count.
    # transformers has no public setting for that.
    config._n_gpu = min(config.n_gpu, 1)
    # TRL takes a dense Granite for a mixture of experts.
    if getattr(model.config, "num_local_experts", None) == 0:
        config.router_aux_loss_coef = 0.0
    numbers = range(first_task, first_task + recipe.training.steps * recipe.training.tasks_per_step)
    return {
        "model": model,
        "args": config,
        "train_dataset": Dataset.from_dict({"prompt": [str(number) for number in numbers]}),
        "processing_class": tokenizer,
        "peft_config": lora_config(recipe.model, model),
    }


def lora_config(settings: Model, model: Any) -> LoraConfig | None:
    """A new adapter for the linear layers of the top blocks. A model that has one goes on with it."""
    if not settings.lora_rank or isinstance(model, PeftModel):
        return None
    targets: str | list[str] = "all-linear"
    if settings.lora_layers:
        count = model.config.get_text_config().num_hidden_layers
        top = [f".{index}." for index in range(count)][-settings.lora_layers :]
        linear = (
            name for name, module in model.named_modules() if isinstance(module, torch.nn.Linear | Conv1D)
        )
        targets = [name for name in linear if any(block in name for block in top)]
    rank = settings.lora_rank
    return LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=targets, task_type="CAUSAL_LM")
