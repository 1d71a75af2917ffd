"""Samples replies with the vLLM engine that TRL keeps beside the trainer."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from math import nan
from typing import Any

import torch
from trl import import_utils

from envtune_gym.agents.driver import TextEnv
from envtune_gym.errors import UsageError
from envtune_gym.models.loading import load_config
from envtune_gym.models.token_source import Sample

INSTALL = 'In a clone of the project, run: pip install ".[vllm]"'
_WITHOUT = "Or sample without vLLM, which is slower: --set training.vllm_memory=0"


def check_installed() -> None:
    if not import_utils.is_vllm_available():
        raise UsageError(f"training.vllm_memory needs vLLM and a GPU. {INSTALL}\n{_WITHOUT}")


def check_weight_names(name: str) -> None:
    """Refuse a model whose weights TRL could not send to vLLM.

    Of a checkpoint with a vision part, as Qwen3.5's are, transformers loads the text model, and TRL sends
    names such as `model.layers.0`. vLLM builds the whole checkpoint, and takes `model.language_model.layers.0`.
    """
    from transformers.models.auto.modeling_auto import MODEL_FOR_CAUSAL_LM_MAPPING_NAMES

    config = load_config(name)
    trained = MODEL_FOR_CAUSAL_LM_MAPPING_NAMES.get(config.model_type)
    if config.get_text_config() is not config and trained not in (config.architectures or [trained]):
        raise UsageError(
            f"vLLM can't take the trained weights of {name}: it loads a {config.architectures[0]}, and "
            f"training updates a {trained}, whose weights have other names. Save the text model and the "
            f"tokenizer to a folder with transformers, and give that as --model.\n{_WITHOUT}"
        )


@contextmanager
def awake(engine: Any) -> Iterator[None]:
    """Keep an engine in sleep mode awake for a whole rollout. Every process has to enter.

    TRL would put it to sleep after each reply, which drops its weights and its prefix cache. Sending the
    weights again is a joint step under FSDP, so it would also hang once one process's episodes had ended.
    """
    if not engine.enable_sleep_mode:
        yield
        return
    if engine._llm_weights_sleeping:  # TRL sends them only once for each optimizer step
        engine.sync_weights()
    torch.cuda.empty_cache()  # vLLM can't use what torch keeps in reserve
    engine.llm.wake_up(tags=["kv_cache"])
    engine.enable_sleep_mode = False
    try:
        yield
    finally:
        engine.enable_sleep_mode = True
    engine.llm.sleep(level=2)
    engine._llm_weights_sleeping = True


def reuse_engine(engine: Any, trainer: Any) -> None:
    """Give the last stage's engine to a trainer that was built without one. A second would not fit in memory.

    TRL has no argument for an existing engine, so this sets the attributes that its constructor would.
    """
    engine.model, engine.accelerator = trainer.model, trainer.accelerator
    trainer.vllm_generation, trainer.use_vllm, trainer._last_loaded_step = engine, True, -1


class VllmSampler:
    """Sends each episode's tokens so far, of which vLLM's prefix cache has all but the new ones.

    Args:
        engine: TRL's `VLLMGeneration`, in its colocate mode. It has the recipe's temperature.
    """

    def __init__(self, engine: Any, envs: Sequence[TextEnv]) -> None:
        self._engine = engine
        self._rows: list[list[int]] = [[] for _ in envs]

    def sample(self, feed: Mapping[int, Sequence[int]], budgets: Mapping[int, int]) -> dict[int, Sample]:
        by_budget = defaultdict(list)  # TRL has one limit for a call, and an episode near its end needs less
        for row, tokens in feed.items():
            self._rows[row] += tokens
            by_budget[budgets[row]].append(row)
        samples = {}
        for budget, rows in by_budget.items():
            self._engine.max_completion_length = budget
            _, replies, logprobs, *_ = self._engine.generate([self._rows[row].copy() for row in rows], None, 1)
            for row, reply, candidates in zip(rows, replies, logprobs, strict=True):
                samples[row] = Sample(list(reply), [nan if own is None else own for (own,) in candidates])
                self._rows[row] += reply
        return samples
