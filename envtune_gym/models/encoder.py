"""Turns chat messages into token ids piece by piece, so that history is never tokenized again.

Rendering a whole conversation anew would change it: a sampled text need not tokenize the way it was
sampled, and some templates drop earlier thinking.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from jinja2 import TemplateError

from envtune_gym.core.text import Message
from envtune_gym.errors import UsageError

_MARK = "MARK-7f3a9c"
_OPENING = (Message(role="user", content="Hello."), Message(role="assistant", content=_MARK))


class ChatEncoder:
    """A tokenizer's chat template, applied to what is new in a conversation.

    Args:
        stop: The tokens with which the model ends a reply. None takes any control token for one.
        options: More arguments for the template.
    """

    def __init__(
        self, tokenizer: Any, stop: Collection[int] | None, options: Mapping[str, Any] | None = None
    ) -> None:
        if not tokenizer.chat_template:
            raise UsageError(f"{tokenizer.name_or_path} has no chat template. Use an instruction-tuned model.")
        self._tokenizer = tokenizer
        self._options = {**(options or {}), "tokenize": False, "add_generation_prompt": True}
        marked = {
            number: str(token) for number, token in tokenizer.added_tokens_decoder.items() if token.special
        }
        # A few tokenizers mark the protocols' own tags as special, and those have to stay whole.
        special = {
            n: text for n, text in marked.items() if not re.fullmatch(r"</?(think|tool_call|answer)>", text)
        }
        self._stop = {*special, tokenizer.eos_token_id} if stop is None else stop
        self._special = re.compile("|".join(map(re.escape, sorted(special.values()))) or "(?!)")
        user, tool = _OPENING[0], Message(role="tool", content="Result.")
        self._has_system = self._shows([Message(role="system", content="Rules."), user])
        self._has_tool = self._shows([*_OPENING, tool, tool, user])

    def prompt(self, messages: Sequence[Message]) -> list[int]:
        """The start of a conversation, up to where the model's first reply begins."""
        return self._encode(self._render(self._adapt(messages)))

    def after_reply(self, reply: Sequence[int], messages: Sequence[Message]) -> list[int]:
        """What lies between the tokens of one reply and the next reply."""
        tokens = self._encode(self._render([*_OPENING, *self._adapt(messages)]).partition(_MARK)[2])
        # The template closes the reply, but so has the model, unless it ran out of tokens.
        return tokens[1:] if reply[-1] in self._stop and tokens[0] in self._stop else tokens

    def reply(self, text: str) -> list[int]:
        """The tokens with which the model would write this reply, and stop."""
        after = self._encode(self._render([*_OPENING, _OPENING[0]]).partition(_MARK)[2])
        ends = [token for token in after[:1] if token in self._stop] or [self._tokenizer.eos_token_id]
        return self._encode(text) + ends

    def decode(self, reply: Sequence[int]) -> str:
        """The text of a reply, as it was sampled, less its stop token."""
        tokens = list(reply[:-1] if reply[-1] in self._stop else reply)
        return str(
            self._tokenizer.decode(tokens, skip_special_tokens=False, clean_up_tokenization_spaces=False)
        )

    def _adapt(self, messages: Sequence[Message]) -> list[Message]:
        """Give roles that the template lacks to the user, and keep control tokens in the text as text."""
        adapted: list[Message] = []
        for message in messages:
            role = message["role"]
            if (role == "system" and not self._has_system) or (role == "tool" and not self._has_tool):
                role = "user"
            content = self._special.sub(lambda match: f"{match[0][0]}\u200b{match[0][1:]}", message["content"])
            if role == "user" and adapted and adapted[-1]["role"] == "user":
                adapted[-1]["content"] += f"\n\n{content}"
            else:
                adapted.append(Message(role=role, content=content))
        return adapted

    def _shows(self, messages: Sequence[Message]) -> bool:
        try:
            text = self._render(messages)
        except TemplateError:
            return False
        return all(message["content"] in text for message in messages)

    def _render(self, messages: Sequence[Message]) -> str:
        return str(self._tokenizer.apply_chat_template(messages, **self._options))

    def _encode(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False, verbose=False))
