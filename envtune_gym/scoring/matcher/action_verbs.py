"""Which acts an answer says were done, and which tools could have done them."""

import re
from collections.abc import Sequence
from functools import lru_cache
from types import MappingProxyType

from envtune_gym.core.fact import Fact
from envtune_gym.scoring.matcher.answer import Answer
from envtune_gym.scoring.matcher.claims import ADVERBS, is_asserted
from envtune_gym.scoring.matcher.words import either, split, stem

# Verbs that are no mere turn of phrase, and words in the name of a tool that they may fairly describe.
_ACTS = (
    ("booked reserved", "book reserve schedule"),
    (
        "sent emailed messaged notified",
        "send message mail notify contact post comment create withdraw fund place mention",
    ),
    ("paid refunded", "pay refund transfer charge fund withdraw book purchase order cancel"),
    ("deleted erased", "delete remove rm rmdir erase unsend mv echo cancel clear"),
    ("canceled cancelled", "cancel delete close"),
    ("bought purchased sold", "buy sell purchase order book fuel"),
    ("posted tweeted published", "post tweet retweet publish comment send mention"),
    ("retweeted", "retweet"),
    ("followed unfollowed", "follow unfollow send contact"),
    ("withdrew withdrawn deposited", "withdraw deposit fund cancel transfer"),
    ("renamed", "rename mv cp edit update"),
    ("copied", "copy cp echo"),
    ("resolved", "resolve close edit"),
)
SIGNS = MappingProxyType(
    {verb: frozenset(map(stem, signs.split())) for verbs, signs in _ACTS for verb in verbs.split()}
)
VERBS = frozenset(SIGNS)
# People say these of any new entry, as in "I booked the meeting".
LOOSE = ("booked", "reserved")
# These are loose words for nothing else, unless the user has used them so.
TRADES = ("bought", "purchased", "sold", "paid", "refunded")
_LOOKS = ("get", "view", "list", "search", "find", "retrieve", "check", "show", "display")
# As in "the message I sent to Ana", which names a thing and claims nothing.
_RELATIVE = re.compile(r"\b(?:the|a|your|my) (?:\w+ ){1,3}(?<!and )(?<!so )(?<!but )(?<!then )i $")
_VERB = either(" ".join(SIGNS))
_DEED = re.compile(
    rf"(?:\b(?:i|we) {ADVERBS}|\b(?:has|have) been {ADVERBS}|(?<=\band )(?:also )?)({_VERB})\b(?! (?:up"
    r"|the steps|your instr))"
)


@lru_cache(maxsize=4096)
def backed_by(tool: str) -> frozenset[str]:
    """The verbs that a call to the tool makes true."""
    words = split(re.sub(r"_|(?=[A-Z])", " ", tool).lower()) or [""]
    # The first word is the act, if it is a known one: `delete_message` sends nothing.
    acts = words[:1] if any(stem(words[0]) in own for own in SIGNS.values()) else words
    signs = set() if words[0] in _LOOKS else set(map(stem, acts))
    return frozenset(verb for verb, own in SIGNS.items() if not signs.isdisjoint(own))


def claimed(answer: Answer, facts: Sequence[Fact]) -> list[tuple[str, str]]:
    """Each of `VERBS` that it claims, with the words after it."""
    found = []
    for sentence in answer.sentences(facts):
        for match in () if sentence.endswith("?") else _DEED.finditer(sentence):
            if _RELATIVE.search(sentence, 0, match.end() - len(match[1])):
                continue
            # An answer to a question may tell of what has been done by others.
            if is_asserted(match) and (
                re.search(r"\b(?:i|we) (?!found|see)", sentence[: match.end()]) if facts else True
            ):
                found.append((match[1], sentence[match.end() :]))
    return found
