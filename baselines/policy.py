"""Uses the model that a trainer holds as a policy, for rollouts and tests."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import torch
from peft import PeftModel
from torch.distributed.fsdp import FSDPModule

from envtune_gym.agents.local_model import LocalModelPolicy
from envtune_gym.agents.settings import Sampling
from envtune_gym.baselines.vllm_sampler import VllmSampler, awake


@contextmanager
def trainer_policy(
    trainer: Any, sampling: Sampling, seed: int, temperatures: Sequence[float] = (), *, vllm: bool = False
) -> Iterator[LocalModelPolicy]:
    """Every process has to enter, since FSDP gathers weights here. Inside, they need not keep in step."""
    model, tokenizer = trainer.model, trainer.processing_class
    options = getattr(trainer, "chat_template_kwargs", None)
    policy = partial(LocalModelPolicy, model, tokenizer, sampling, seed, template_options=options)
    if vllm:  # TRL has just sent it the weights
        if trainer.is_fsdp_enabled and isinstance(model, PeftModel):
            # FSDP fixes the gradients' dtype in its first pass. Without this one, that would be the
            # reference model's pass, in which the adapter is off.
            with torch.no_grad(), _unsharded(trainer):
                model(input_ids=torch.zeros(1, 1, dtype=torch.long, device=model.device))
        with awake(trainer.vllm_generation):
            yield policy(make_sampler=partial(VllmSampler, trainer.vllm_generation))
        return
    with _eval_mode(model), _unsharded(trainer):
        yield policy(temperatures)


@contextmanager
def _eval_mode(model: Any) -> Iterator[None]:
    """TRL leaves the model in training mode, where activation checkpointing switches the KV cache off."""
    was_training = model.training
    model.eval()
    try:
        yield
    finally:
        model.train(was_training)


@contextmanager
def _unsharded(trainer: Any) -> Iterator[None]:
    """Gather FSDP's shards once. Gathering in every pass would hang when one process finishes first."""
    parts = [module for module in trainer.model.modules() if isinstance(module, FSDPModule)]
    for part in parts:
        part.set_reshard_after_forward(False, recurse=False)
        part.unshard()
    yield
    for part in parts:
        part.reshard()
        if part is not trainer.model:  # FSDP keeps the root whole between the two passes
            usual = trainer.accelerator.state.fsdp_plugin.reshard_after_forward
            part.set_reshard_after_forward(usual, recurse=False)
