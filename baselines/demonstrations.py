"""The oracle's transcripts, as batches for supervised fine-tuning."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch.nn.utils.rnn import pad_sequence

from envtune_gym.agents.driver import TextEnv, play
from envtune_gym.agents.local_model import LocalModelPolicy
from envtune_gym.baselines.mix import TaskMix
from envtune_gym.baselines.recipe import Recipe
from envtune_gym.models.encoder import ChatEncoder
from envtune_gym.models.token_source import Sample

_IGNORED = -100


class OracleSampler:
    """Gives the oracle's replies, whole, as the tokens with which the model would write them."""

    def __init__(self, chat: ChatEncoder, envs: Sequence[TextEnv]) -> None:
        self._chat = chat
        self._actions = [env.get_wrapper_attr("oracle_action") for env in envs]

    def sample(self, feed: Mapping[int, Sequence[int]], budgets: Mapping[int, int]) -> dict[int, Sample]:
        replies = {row: self._chat.reply(self._actions[row]()) for row in feed}
        return {row: Sample(tokens, [0.0] * len(tokens)) for row, tokens in replies.items()}


class Demonstrations:
    """A data collator. It turns task numbers into the oracle's episodes, tokenized as a rollout's are."""

    def __init__(self, recipe: Recipe, model: Any, tokenizer: Any) -> None:
        self.mix = TaskMix(recipe)
        self._policy: LocalModelPolicy = LocalModelPolicy(
            model,
            tokenizer,
            recipe.sampling,
            0,
            make_sampler=lambda envs: OracleSampler(self._policy.chat, envs),
        )

    def __call__(self, rows: Sequence[Mapping[str, str]]) -> dict[str, torch.Tensor]:
        mix, policy = self.mix, self._policy
        jobs = [(int(row["prompt"]), mix.source(int(row["prompt"]))) for row in rows]
        envs = [mix.env(source, row) for row, (_, source) in enumerate(jobs)]
        play(envs, [mix.task_id(source, number) for number, source in jobs], policy)
        tokens, labels = [], []
        for trace in policy.traces:
            tokens.append(torch.tensor(trace.prompt + trace.completion)[: policy.max_context])
            written = torch.tensor([0] * len(trace.prompt) + trace.sampled)[: policy.max_context]
            labels.append(tokens[-1].masked_fill(written == 0, _IGNORED))
        return {
            "input_ids": pad_sequence(tokens, True),
            "attention_mask": pad_sequence([torch.ones_like(row) for row in tokens], True),
            "labels": pad_sequence(labels, True, _IGNORED),
        }
