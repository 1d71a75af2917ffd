"""A policy that works in token ids, so that a trainer gets the very tokens that were sampled."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from envtune_gym.agents.driver import PolicyInput, TextEnv
from envtune_gym.agents.settings import Sampling
from envtune_gym.core.text import Action, Message, from_last_prompt, to_json
from envtune_gym.core.toolbox import announce
from envtune_gym.errors import UsageError
from envtune_gym.models.chat_template import Tools
from envtune_gym.models.decoder import Parser, decode_reply
from envtune_gym.models.encoder import ChatEncoder
from envtune_gym.models.token_source import Sample, TokenSource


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


@dataclass
class _Chat:
    """What the `messages` protocol needs of an episode: the tools that the model knows, and its last reply."""

    tools: Tools | None = None
    said: Message | None = None
    replies: int = 0


class TokenPolicy:
    """Appends each reply's tokens, and then those of the env's new messages.

    Args:
        make_sampler: Gives the source of tokens for a batch of envs.
        max_completion: A limit on all that follows the prompt, beside the one on the context.
        make_parser: Gives the reader of the model's own format, if an env has the `messages` protocol.

    Attributes:
        traces: One for each episode of the current batch.
        notes: By row, what the log should say of the last reply.
        writing: The rows whose reply is not finished, each with the tokens that it read before it.
    """

    def __init__(
        self,
        chat: ChatEncoder,
        sampling: Sampling,
        make_sampler: Callable[[Sequence[TextEnv]], TokenSource],
        make_parser: Callable[[ChatEncoder], Parser],
        max_context: int,
        max_completion: int | None = None,
    ) -> None:
        self.chat = chat
        self._sampling = sampling
        self._make_sampler = make_sampler
        self._make_parser = make_parser
        self._parser: Parser | None = None
        self.max_context = max_context
        self._max_completion = max_completion
        self.traces: list[TokenTrace] = []
        self.notes: dict[int, dict[str, Any]] = {}
        self.writing: dict[int, list[int]] = {}

    def start(self, envs: Sequence[TextEnv]) -> None:
        self.traces = [TokenTrace() for _ in envs]
        self.writing = {}
        self._begun: set[int] = set()
        self._chats = [_Chat() for _ in envs]
        self._sampler = self._make_sampler(envs)

    def finish(self) -> None:
        del self._sampler  # and with it the KV cache, whose memory training needs

    def reply(self, inputs: Mapping[int, PolicyInput]) -> Mapping[int, Action]:
        replies = self._record(self._sampler.sample(*self._feed(inputs)))
        self.writing.clear()  # a row that got no reply is cut
        return replies

    def reply_some(self, inputs: Mapping[int, PolicyInput]) -> Mapping[int, Action]:
        """Only the replies that end first, if the sampler can do that. The rest stay in `writing`."""
        if not hasattr(self._sampler, "sample_some"):
            return self.reply(inputs)
        return self._record(self._sampler.sample_some(*self._feed(inputs)))

    def _feed(self, inputs: Mapping[int, PolicyInput]) -> tuple[dict[int, list[int]], dict[int, int]]:
        """The tokens that each row reads next, and how many it may then write."""
        feed, budgets = {}, {}
        for row, (messages, tools) in inputs.items():
            fresh = from_last_prompt(messages)
            if fresh and row in self._begun:
                self.traces[row] = TokenTrace()
                self._forget(row)
            trace, chat = self.traces[row], self._chats[row]
            if trace.prompt:
                _announce([tool for tool in tools or () if tool not in (chat.tools or ())], messages[-1])
                tokens = self.chat.after_reply(trace.completion, messages, chat.said)
            else:
                tokens = self.prompt(fresh or messages, tools, must_fit=row not in self._begun)
                chat.replies = sum(message["role"] == "assistant" for message in messages)
            chat.tools = tools
            self._begun.add(row)
            room = self.max_context - len(trace.prompt) - len(trace.completion) - len(tokens)
            if self._max_completion:
                room = min(
                    room, self._max_completion - len(trace.completion) - len(tokens) * bool(trace.prompt)
                )
            if room > 0:
                feed[row], budgets[row] = tokens, min(room, self._sampling.max_reply_tokens)
        self.writing |= feed
        return feed, budgets

    def _record(self, samples: Mapping[int, Sample]) -> dict[int, Action]:
        replies = {}
        for row, sample in samples.items():
            trace, read = self.traces[row], self.writing.pop(row)
            if not trace.prompt:
                trace.prompt, read = read, []
            trace.completion += read + sample.tokens
            trace.sampled += [0] * len(read) + [1] * len(sample.tokens)
            trace.logprobs += [0.0] * len(read) + sample.logprobs
            replies[row] = self._read(row, sample)
        return replies

    def _read(self, row: int, sample: Sample) -> Action:
        chat, text = self._chats[row], self.chat.decode(sample.tokens)
        cut = len(sample.tokens) >= self._sampling.max_reply_tokens and sample.tokens[-1] not in self.chat.stop
        self.notes[row] = {"finish_reason": "length"} if cut else {}
        if chat.tools is None:
            return text if text.lstrip().startswith("<think>") else self.chat.template.thought_prefix + text
        assert self._parser is not None
        self.notes[row]["text"] = text
        chat.said = decode_reply(self.chat, sample.tokens, self._parser, chat.tools, chat.replies)
        chat.replies += 1
        return chat.said

    def use_tools(self) -> None:
        """Get ready for the `messages` protocol, or say why this model can't play it."""
        if self._parser is not None:
            return
        if not self.chat.template.takes_tools:
            name = self.chat.tokenizer.name_or_path
            raise UsageError(f"The chat template of {name} takes no tools. Use the protocol tags or native.")
        if self._sampling.example:
            raise UsageError(
                "An example shows a text protocol. Leave it out, or use the protocol tags or native."
            )
        self.chat.stop.update(self.chat.template_stops)
        self._parser = self._make_parser(self.chat)

    def _forget(self, row: int) -> None:
        if not hasattr(self._sampler, "forget"):
            raise UsageError("This env clears the context in mid-episode, so it is for evaluation only.")
        self._sampler.forget(row)

    def prompt(self, messages: Sequence[Message], tools: Tools | None, must_fit: bool = False) -> list[int]:
        if tools is not None:
            self.use_tools()
        example = self._sampling.example
        tokens = self.chat.prompt([messages[0], *(example.messages if example else ()), *messages[1:]], tools)
        # An episode that comes with a history is just cut, as any other that outgrows the context.
        must_fit = must_fit and all(message["role"] != "assistant" for message in messages)
        if must_fit and len(tokens) >= self.max_context:
            raise UsageError(
                f"A task's prompt has {len(tokens)} tokens, and the context holds {self.max_context}. "
                "Raise max_context, use compact tool docs, or choose a model with a longer context."
            )
        return tokens


def _announce(tools: Tools, request: Message) -> None:
    """The prompt can't change, so new tools go before the request. The transcript shares that message."""
    if tools:
        request["content"] = announce(
            "\n".join(to_json(tool["function"]) for tool in tools), request["content"]
        )
