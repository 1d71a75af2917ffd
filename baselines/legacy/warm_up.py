"""Trains a tiny Llama on the warm-up's conversations."""

from collections.abc import Iterator
from itertools import islice
from random import Random
from typing import Any

import torch
from torch.nn.utils.rnn import pad_sequence
from transformers import get_wsd_schedule

from envtune_gym.baselines.legacy.conversations import Conversation, conversations, disguise
from envtune_gym.baselines.legacy.network import make_network
from envtune_gym.baselines.legacy.vocabulary import make_tokenizer
from envtune_gym.baselines.recipe import Recipe
from envtune_gym.baselines.run_state import Reporter
from envtune_gym.models.loading import default_device

_BATCH_TOKENS = 1600
_SORTED = 200
_FIRST_DRILLS, _DRILL_EVERY, _DRILL_ROWS, _DRILL_TOKENS = 0.07, 6, 24, 32
_IGNORED = -100
_MAX_TOKENS = 400
_OTHER_ENVS_WEIGHT = 0.6
_REPORT_EVERY = 50
_VOCABULARY_SAMPLE = 2000


def warm_up(recipe: Recipe, report: Reporter) -> tuple[Any, Any]:
    """The model and its tokenizer."""
    settings = recipe.warm_up
    assert settings is not None
    weights = ([source.weight for source in recipe.mix] or [1.0]) + [_OTHER_ENVS_WEIGHT] * len(
        settings.other_envs
    )
    stream = conversations(recipe.warm_up_envs, weights, settings.seed)
    tokenizer = make_tokenizer(list(islice(stream, min(_VOCABULARY_SAMPLE, 10 * settings.steps))))
    torch.manual_seed(settings.seed)
    model = make_network(tokenizer, settings.layers, settings.width, recipe.sampling.max_context)
    model.to(default_device())
    optimizer = torch.optim.AdamW(model.parameters(), settings.learning_rate, betas=(0.9, 0.98), fused=True)
    schedule = get_wsd_schedule(optimizer, settings.steps // 100, settings.steps // 3, settings.steps)
    random = Random(settings.seed)
    batches = _batches(stream, tokenizer, random)
    for step in range(1, settings.steps + 1):
        drills = step <= _FIRST_DRILLS * settings.steps or step % _DRILL_EVERY == 0
        batch = _drill(len(tokenizer), random) if drills else next(batches)
        tokens, labels = (part.to(model.device) for part in batch)
        loss = model(input_ids=tokens, labels=labels, use_cache=False).loss
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        if step % _REPORT_EVERY == 0 or step == settings.steps:
            report("Warm-up", step, settings.steps, f"loss {loss.item():.2f}")
    return model.eval(), tokenizer


def _drill(words: int, random: Random) -> list[torch.Tensor]:
    """Random tokens that repeat. Without these, the model learns the likely values and not how to copy one."""
    tokens = torch.randint(words, (_DRILL_ROWS, _DRILL_TOKENS))
    labels = torch.full_like(tokens, _IGNORED)
    for row in range(_DRILL_ROWS):
        period = random.randint(4, _DRILL_TOKENS // 2)
        tokens[row] = tokens[row, torch.arange(_DRILL_TOKENS) % period]
        labels[row, period + 1 :] = tokens[row, period + 1 :]
    return [tokens, labels]


def _batches(stream: Iterator[Conversation], tokenizer: Any, random: Random) -> Iterator[list[torch.Tensor]]:
    """Tokens and labels. Conversations of like length go together, which saves padding."""
    while True:
        chats = [disguise(each, random) for each in islice(stream, _SORTED)]
        rows = sorted(tokenizer.apply_chat_template(chats, return_dict=False), key=len)
        batches: list[list[torch.Tensor]] = [[]]
        for row in rows:
            if len(batches[-1]) * len(row) >= _BATCH_TOKENS:
                batches.append([])
            batches[-1].append(torch.tensor(row[:_MAX_TOKENS]))
        for batch in random.sample(batches, len(batches)):
            # Padding is on the right, where causal attention needs no mask.
            yield [pad_sequence(batch, True), pad_sequence(batch, True, _IGNORED)]
