"""A transformers model as a policy."""

from collections.abc import Callable, Mapping, Sequence
from itertools import cycle, islice
from typing import Any

import torch

from envtune_gym.agents.driver import TextEnv
from envtune_gym.agents.settings import Sampling
from envtune_gym.agents.token_policy import TokenPolicy
from envtune_gym.models.decoder import Parser
from envtune_gym.models.encoder import ChatEncoder
from envtune_gym.models.loading import context_size, stop_tokens
from envtune_gym.models.sampler import Sampler
from envtune_gym.models.token_source import TokenSource


class LocalModelPolicy(TokenPolicy):
    """Samples replies from a causal language model that has a chat template.

    Args:
        temperatures: Given to the rows of a batch in turn, in place of the one in `sampling`. Playing
            a task twice in one batch, sampled and greedy, computes its prompt only once.
        make_sampler: Gives a batch of envs another source of tokens than the model itself.
    """

    def __init__(
        self,
        model: Any,
        tokenizer: Any,
        sampling: Sampling,
        seed: int,
        temperatures: Sequence[float] = (),
        make_sampler: Callable[[Sequence[TextEnv]], TokenSource] | None = None,
        template_options: Mapping[str, Any] | None = None,
    ) -> None:
        self._temperatures = temperatures or (sampling.temperature,)
        self._model = model
        self._generator = torch.Generator(model.device).manual_seed(seed)
        options = {**(template_options or {}), **sampling.template_args}
        chat = ChatEncoder(tokenizer, stop_tokens(model, tokenizer), options)
        limit = context_size(model, sampling.max_context)
        super().__init__(chat, sampling, make_sampler or self._own_sampler, self._find_parser, limit)

    def _find_parser(self, chat: ChatEncoder) -> Parser:
        from envtune_gym.models.parsers import find_parser  # it imports TRL, which takes seconds

        return find_parser(chat, self._sampling.parser)

    def _own_sampler(self, envs: Sequence[TextEnv]) -> TokenSource:
        temperatures = list(islice(cycle(self._temperatures), len(envs)))
        return Sampler(self._model, temperatures, self.chat.stop, self._generator)
