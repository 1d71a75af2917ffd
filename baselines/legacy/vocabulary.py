"""A tokenizer for a few domains' text, in which a stock phrase is one token. Episodes become short."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from tokenizers import AddedToken, Regex, Tokenizer, decoders, models, pre_tokenizers, trainers
from transformers import PreTrainedTokenizerFast

from envtune_gym.baselines.legacy.conversations import Conversation

END = "<|end|>"
_ROLES = [f"<|{role}|>" for role in ("system", "user", "assistant", "tool")]
_TEMPLATE = (
    "{% for m in messages %}<|{{ m.role }}|>{{ m.content }}{{ '<|end|>' if m.role == 'assistant' }}{% endfor %}"
    "{{ '<|assistant|>' if add_generation_prompt }}"
)
# A value has the same tokens in a request, a result and a call, so that it can be copied.
_PIECE = r" ?[a-z][a-z_]*|[A-Z][A-Za-z]*[0-9]*|[0-9]{1,2}|[!?.]|[^A-Za-z0-9!?.]+"
# Quoted names, numbers, and JSON strings other than keys and errors.
_DATA = r"""(?<!\w)'[^']*'|[A-Z]*[0-9]+|(?<=[ \[]")(?<!"error": ")[^"]*(?="[,\]}])"""
_WORDS = 2000
_PHRASES = 180
_SHORTEST_PHRASE = 12


def make_tokenizer(sample: Sequence[Conversation]) -> Any:
    """Any other text can be written too, byte by byte."""
    backend = Tokenizer(models.BPE())
    backend.pre_tokenizer = pre_tokenizers.Sequence(
        [
            pre_tokenizers.Split(Regex(_PIECE), "isolated"),
            pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False),
        ]
    )
    backend.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=_WORDS,
        special_tokens=[END, *_ROLES],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    backend.train_from_iterator((m["content"] for each in sample for m in each.messages[1:]), trainer)
    backend.add_tokens([AddedToken(phrase, normalized=False) for phrase in _phrases(sample)])
    return PreTrainedTokenizerFast(  # type: ignore[no-untyped-call]
        tokenizer_object=backend, eos_token=END, chat_template=_TEMPLATE
    )


def _phrases(sample: Sequence[Conversation]) -> list[str]:
    """The lines of the prompts, and the commonest text between values. Requests stay in words."""
    lines = {line for each in sample for line in each.messages[0]["content"].splitlines(keepends=True)}
    counts: Counter[str] = Counter()
    requests = set()
    for conversation in sample:
        values = sorted(conversation.values, key=lambda value: (-len(value), value))
        whole = "|".join(map(re.escape, values)) or "(?!)"
        variable = re.compile(rf"(?<!\w)(?:{whole})(?!\w)|{_DATA}")
        for index, message in enumerate(conversation.messages[1:], 1):
            text = message["content"]
            if message["role"] != "user":
                counts.update(variable.split(text))
            elif index in conversation.notices:
                counts.update(re.split(r"[0-9]+|(?=\nHint: )", text))
            else:
                requests.add(text)
    asked = "\n".join(requests)
    common = (text for text, _ in counts.most_common(4 * _PHRASES) if len(text) >= _SHORTEST_PHRASE)
    return [*sorted(lines - {"\n"}), *[text for text in common if text not in asked][:_PHRASES]]
