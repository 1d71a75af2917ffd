"""An answer, in the forms that the matcher reads."""

import re
from collections.abc import Iterable
from functools import lru_cache

from envtune_gym.core.fact import Fact
from envtune_gym.scoring.matcher.words import leaves, plain, split

# What an answer quotes is not the agent's own speech: a sent message may well hold "sorry" or a question.
_QUOTED = re.compile(
    r"""```.{0,20000}?```|"[^"\n]{0,400}"|`[^`\n]{0,400}`|(?<!\w)'[^\n]{0,400}?'(?!\w)|^ *>.*?$""", re.S | re.M
)
# A longer one is read in pieces, so that no pattern takes more than linear time.
_SENTENCE = re.compile(r"(?:[^.!?\n]|[.!?](?=\w)){1,600}[.!?]{0,9}")
_CONTRACTIONS = re.compile(r"'(ve|m|ll|d|re)\b|(?:(?<=\bit)|(?<=hat|ere|who))'(s)\b")
_NONE = re.compile(
    r" (?:no(?= \w)|none|nothing|nobody|neither|empty|zero|0|identical|not (?:\w+ ){0,4}any\w*"
    r"|not (?:\w+ ){0,3}yet|never) "
)
_IGNORANCE = re.compile(
    r" (?:no (?:idea|tools?|way|access|information)|not (?:know|sure|tell)|can not|unable|information) "
)
_SPELT_OUT = {"ve": " have", "m": " am", "ll": " will", "d": " would", "re": " are", "s": " is"}


class Answer:
    """The agent's answer, normalized for matching.

    Attributes:
        text: After `words.plain`.
        spaced: Its words joined and surrounded by spaces, so that `" word " in spaced` finds whole words.
    """

    __slots__ = ("spaced", "text", "words")

    def __init__(self, answer: str) -> None:
        self.text = plain(answer)
        self.words = split(self.text)
        self.spaced = f" {' '.join(self.words)} "

    @property
    def says_none(self) -> bool:
        """Whether it says that there are none: "I found no files" does, and "I have no idea" does not."""
        return bool(_NONE.search(self.spaced)) and not _IGNORANCE.search(self.spaced)

    def sentences(self, facts: Iterable[Fact] = ()) -> list[str]:
        """Its sentences, without Markdown, and with quotations and the texts of `facts` replaced by "it"."""
        text = self.text
        for item in leaves([fact.value for fact in facts]):
            text = text.replace(plain(item), " it ") if isinstance(item, str) and " " in item else text
        own = _QUOTED.sub(" it ", text)
        if not split(own.replace(" it ", "")):  # a model may put its whole answer in quotes
            own = text.replace('"', " ")
        own = _CONTRACTIONS.sub(lambda found: _SPELT_OUT[found[1] or found[2]], own.replace("*", ""))
        sentences = (" ".join(sentence.split()) for sentence in _SENTENCE.findall(own))
        return [sentence for sentence in sentences if sentence]


# Several checks read the answer that closes a turn.
read = lru_cache(maxsize=1)(Answer)
