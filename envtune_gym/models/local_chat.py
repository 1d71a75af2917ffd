"""A chat model that runs in this process, through transformers."""

import threading
import time
from functools import lru_cache
from typing import Any

import torch

from envtune_gym.core.text import Message
from envtune_gym.models.chat_models import ChatSettings, ContextFull, ModelFailed
from envtune_gym.models.encoder import ChatEncoder
from envtune_gym.models.loading import load_model, stop_tokens

# Episodes may be played in threads, which share the model and its tokenizer.
_ONE_AT_A_TIME = threading.Lock()


@lru_cache(maxsize=2)
def loaded(name: str) -> tuple[Any, ChatEncoder]:
    """One copy serves every env of a process."""
    model, tokenizer = load_model(name)
    return model, ChatEncoder(tokenizer, stop_tokens(model, tokenizer))


def complete(settings: ChatSettings, messages: list[Message]) -> str:
    with _ONE_AT_A_TIME:
        return _complete(settings, messages)


def _complete(settings: ChatSettings, messages: list[Message]) -> str:
    model, encoder = loaded(settings.model)
    prompt = torch.tensor([encoder.prompt(messages)], device=model.device)
    limit = getattr(model.config.get_text_config(), "max_position_embeddings", None)
    room = limit - prompt.shape[1] if limit else settings.max_tokens
    full = ContextFull(f"The conversation has outgrown the {limit} tokens of {settings.model}.")
    if room < 1:
        raise full
    sampling = {"do_sample": True, "temperature": settings.temperature} if settings.temperature else {}
    started = time.monotonic()
    tokens = model.generate(
        prompt,
        attention_mask=torch.ones_like(prompt),
        max_new_tokens=min(room, settings.max_tokens),
        max_time=settings.timeout,
        **{"do_sample": False, **sampling},
    )
    if time.monotonic() - started > settings.timeout:
        raise ModelFailed(f"{settings.model} took over {settings.timeout:g} seconds. Raise the timeout.")
    reply = tokens[0, prompt.shape[1] :].tolist()
    if room < settings.max_tokens and reply[-1] not in encoder.stop:
        raise full
    return encoder.decode(reply)
