"""A chat model that runs in this process, through transformers."""

import time
from functools import lru_cache
from typing import Any

import torch

from envtune_gym.agents.chat import ChatEncoder
from envtune_gym.agents.chat_models import ChatSettings, ContextFull, ModelFailed
from envtune_gym.agents.models import load_model
from envtune_gym.core.text import Message


@lru_cache(maxsize=2)
def loaded(name: str) -> tuple[Any, ChatEncoder]:
    """One copy serves every env of a process."""
    model, tokenizer = load_model(name)
    stop = model.generation_config.eos_token_id
    return model, ChatEncoder(
        tokenizer, {tokenizer.eos_token_id, *(stop if isinstance(stop, list) else [stop])}
    )


def complete(settings: ChatSettings, messages: list[Message]) -> str:
    model, encoder = loaded(settings.model)
    prompt = torch.tensor([encoder.prompt(messages)], device=model.device)
    limit = getattr(model.config.get_text_config(), "max_position_embeddings", None)
    if limit and prompt.shape[1] + settings.max_tokens > limit:
        raise ContextFull(f"The conversation has outgrown the {limit} tokens of {settings.model}.")
    sampling = {"do_sample": True, "temperature": settings.temperature} if settings.temperature else {}
    started = time.monotonic()
    tokens = model.generate(
        prompt,
        attention_mask=torch.ones_like(prompt),
        max_new_tokens=settings.max_tokens,
        max_time=settings.timeout,
        **{"do_sample": False, **sampling},
    )
    if time.monotonic() - started > settings.timeout:
        raise ModelFailed(f"{settings.model} took over {settings.timeout:g} seconds. Raise the timeout.")
    return encoder.decode(tokens[0, prompt.shape[1] :].tolist())
