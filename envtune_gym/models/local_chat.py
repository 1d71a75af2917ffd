"""A chat model that runs in this process, through transformers."""

import time
from functools import lru_cache
from typing import Any

import torch

from envtune_gym.core.text import Message
from envtune_gym.models.chat_models import ChatSettings, ContextFull, ModelFailed
from envtune_gym.models.encoder import ChatEncoder
from envtune_gym.models.loading import load_model, stop_tokens


@lru_cache(maxsize=2)
def loaded(name: str) -> tuple[Any, ChatEncoder]:
    """One copy serves every env of a process."""
    model, tokenizer = load_model(name)
    return model, ChatEncoder(tokenizer, stop_tokens(model, tokenizer))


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
