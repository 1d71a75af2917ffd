"""A policy that works in token ids, so that a trainer gets the very tokens that were sampled."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from envtune_gym.agents.driver import TextEnv
from envtune_gym.agents.settings import Sampling
from envtune_gym.core.text import Message, from_last_prompt
from envtune_gym.errors import UsageError
from envtune_gym.models.encoder import ChatEncoder
from envtune_gym.models.token_source import TokenSource


@dataclass
class TokenTrace:
    """The very tokens of an episode, as the model read and wrote them.

    Attributes:
        completion: All that follows the prompt, up to the end of the last reply.
        sampled: For each token of the completion, 1 if the model wrote it and 0 if the env did.
        logprobs: The log-probability that each token was sampled with; 0 for the env's.
    """

    prompt: list[int] = field(default_factory=list)
    completion: list[int] = field(default_factory=list)
    sampled: list[int] = field(default_factory=list)
    logprobs: list[float] = field(default_factory=list)


class TokenPolicy:
    """Appends each reply's tokens, and then those of the env's new messages.

    Args:
        make_sampler: Gives the source of tokens for a batch of envs.
        max_completion: A limit on all that follows the prompt, beside the one on the context.

    Attributes:
        traces: One for each episode of the current batch.
    """

    def __init__(
        self,
        chat: ChatEncoder,
        sampling: Sampling,
        make_sampler: Callable[[Sequence[TextEnv]], TokenSource],
        max_context: int,
        max_completion: int | None = None,
    ) -> None:
        self.chat = chat
        self._sampling = sampling
        self._make_sampler = make_sampler
        self.max_context = max_context
        self._max_completion = max_completion
        self.traces: list[TokenTrace] = []

    def start(self, envs: Sequence[TextEnv]) -> None:
        self.traces = [TokenTrace() for _ in envs]
        self._begun: set[int] = set()
        self._sampler = self._make_sampler(envs)

    def finish(self) -> None:
        del self._sampler  # and with it the KV cache, whose memory training needs

    def reply(self, news: Mapping[int, Sequence[Message]]) -> Mapping[int, str]:
        feed, budgets = {}, {}
        for row, messages in news.items():
            fresh = from_last_prompt(messages)
            if fresh and row in self._begun:
                self.traces[row] = TokenTrace()
                self._forget(row)
            trace = self.traces[row]
            if trace.prompt:
                tokens = self.chat.after_reply(trace.completion, messages)
            else:
                tokens = self._prompt(fresh or messages, must_fit=row not in self._begun)
            self._begun.add(row)
            room = self.max_context - len(trace.prompt) - len(trace.completion) - len(tokens)
            if self._max_completion:
                room = min(
                    room, self._max_completion - len(trace.completion) - len(tokens) * bool(trace.prompt)
                )
            if room > 0:
                feed[row], budgets[row] = tokens, min(room, self._sampling.max_reply_tokens)

        replies = {}
        for row, sample in self._sampler.sample(feed, budgets).items():
            trace, read = self.traces[row], feed[row]
            if not trace.prompt:
                trace.prompt, read = read, []
            trace.completion += read + sample.tokens
            trace.sampled += [0] * len(read) + [1] * len(sample.tokens)
            trace.logprobs += [0.0] * len(read) + sample.logprobs
            replies[row] = self.chat.decode(sample.tokens)
        return replies

    def _forget(self, row: int) -> None:
        if not hasattr(self._sampler, "forget"):
            raise UsageError("This env clears the context in mid-episode, so it is for evaluation only.")
        self._sampler.forget(row)

    def _prompt(self, messages: Sequence[Message], must_fit: bool) -> list[int]:
        example = self._sampling.example
        tokens = self.chat.prompt([messages[0], *(example.messages if example else ()), *messages[1:]])
        # An episode that comes with a history is just cut, as any other that outgrows the context.
        must_fit = must_fit and all(message["role"] != "assistant" for message in messages)
        if must_fit and len(tokens) >= self.max_context:
            raise UsageError(
                f"A task's prompt has {len(tokens)} tokens, and the context holds {self.max_context}. "
                "Raise max_context, use compact tool docs, or choose a model with a longer context."
            )
        return tokens
