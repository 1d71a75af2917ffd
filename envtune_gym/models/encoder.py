"""Turns chat messages into a model's token ids, one piece of a conversation at a time.

History is never tokenized again, since that would change it: a sampled text need not tokenize the way it was
sampled, and some templates drop earlier thinking.
"""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import Any

from envtune_gym.core.text import Message
from envtune_gym.models.chat_template import ChatTemplate, Tools, sample_call


class ChatEncoder:
    """Gives the token ids of a prompt, of a reply, and of what comes between two replies.

    Args:
        stop: The tokens with which the model ends a reply. With None, any control token does.
        options: More arguments for the chat template.
    """

    def __init__(
        self, tokenizer: Any, stop: Collection[int] | None, options: Mapping[str, Any] | None = None
    ) -> None:
        self.tokenizer = tokenizer
        self.template = ChatTemplate(tokenizer, options)
        self.stop = {*self.template.control_tokens, tokenizer.eos_token_id} if stop is None else set(stop)

    @cached_property
    def template_stops(self) -> set[int]:
        """The control tokens that end an answer and a call. A model's own list of stop tokens may lack them."""
        ends = self.reply("")[-1:] + (self.reply(sample_call())[-1:] if self.template.writes_calls else [])
        return {token for token in ends if token in self.template.control_tokens}

    def prompt(self, messages: Sequence[Message], tools: Tools | None = None) -> list[int]:
        """The start of a conversation, up to where the model's first reply begins."""
        return self._encode(self.template.prompt(messages, tools))

    def after_reply(
        self, reply: Sequence[int], messages: Sequence[Message], said: Message | None = None
    ) -> list[int]:
        """What lies between the tokens of one reply and the next reply. `said` is that reply as a message."""
        tokens = self._encode(self.template.between_replies(said, messages))
        if reply[-1] not in self.stop:  # it ran out of tokens, so the template closes the reply
            return tokens
        # GLM has no closing token. It stops with the next message's opening, which may be the wrong one.
        closes = self.template.closes_replies and self._can_end_reply(tokens[0])
        return tokens[1:] if closes or tokens[0] == reply[-1] else tokens

    def reply(self, reply: str | Message) -> list[int]:
        """The tokens with which the model would write this reply, and stop."""
        if not isinstance(reply, str) and reply.get("tool_calls"):
            text, following = self.template.call(reply)
            return self._encode(text) + self._encode(following)[:1]
        text = reply if isinstance(reply, str) else self.template.answer_prefix + reply["content"]
        end = [*filter(self._can_end_reply, self._encode(self.template.answer_suffix)[:1])]
        return self._encode(text) + (end or [self.tokenizer.eos_token_id])

    def decode(self, reply: Sequence[int]) -> str:
        """The text of a reply, as it was sampled, less its stop token."""
        return self._decode(reply[:-1] if reply[-1] in self.stop else reply)

    def stop_text(self, reply: Sequence[int]) -> str:
        """The text of a reply's stop token. It is empty if the reply was cut off."""
        return self._decode(reply[-1:]) if reply[-1] in self.stop else ""

    def _can_end_reply(self, token: int) -> bool:
        return token in self.stop or token in self.template.control_tokens

    def _encode(self, text: str) -> list[int]:
        return list(self.tokenizer.encode(text, add_special_tokens=False, verbose=False))

    def _decode(self, tokens: Sequence[int]) -> str:
        return str(
            self.tokenizer.decode([*tokens], skip_special_tokens=False, clean_up_tokenization_spaces=False)
        )
