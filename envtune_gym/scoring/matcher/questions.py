"""What an answer asks the user for."""

import re
from collections.abc import Iterator, Sequence
from types import MappingProxyType

from envtune_gym.scoring.matcher.answer import Answer
from envtune_gym.scoring.matcher.words import FILLERS, spaced, split, stem

# With more than this beside the right one, the agent is asking for everything in the hope of a hit.
_MOST_OTHERS = 3
_MOST_THINGS = 4
_MOST_NAMES = 12
_MOST_WORDS = 8
# A courtesy, which asks for nothing that the request lacks.
OFFER = re.compile(
    r"\b(?<!, )(?<!or )(?:any|some)thing (?:else|more|further)\b|\bwhat else\b|\bknow (?:if|whether|how it)\b"
    r"|\bfeel free\b"
    r"|\bif you (?:need|have any)\b"
    r"|\b(?:how|what) (?:else )?(?:can|may) i (?:\w+ )?(?:help|assist|do for)\b|\b(?:do|to) next\b"
    r"|\blike to do\W*$|\b(?:further|other|more) (?:help|assistance|questions)\b"
)
_WH = r"how (?!should|would|do|can|shall|you)\w+|how|which|what|whom?|whose|where|when"
_GIVE = (
    r"provide|specify|tell|give|share|know|confirm|clarify|supply|enter|indicate|mention|include|send me"
    r"|(?:(?<=you )|(?<=please ))(?:name|state|list)"
    r"|need|needs|require|requires|missing|without|say|choose|select|pick|(?<=not )have|(?<=once i )have"
    r"|(?<=as i )have|(?<=do you )have|(?<=may i )have|(?<=could i )have|(?<=can i )have|(?<=is )there|remind"
    r"|point me to|(?<=from you )is"
)
_REQUESTING = re.compile(
    r"\b(?:please|kindly|tell me|let me know|give me|send me|point me|(?:i|we) (?:\w+ ){0,2}(?:need|require"
    r"|am missing)"
    r"|(?:could|can|would|if|once) you"
    r"|you (?:\w+ )?(?:not|need to|forgot to|must) (?:\w+ )?(?:say|tell|specif|mention|provide|give|includ)"
    r"|missing|needed|required|requires|without(?! (?:an?|any) (?:error|issue|problem|hitch))|(?:as soon as"
    r"|once) i"
    r"|not (?:\w+ )?(?:know|sure|clear|specified|provided|given))|^\W*(?:provide|specify|enter)\b"
)
_CUE = re.compile(
    rf"\b(?:({_WH})|(?:{_GIVE})\b(?: (?:me|us|to know|with))*(?! (?:me |us |to know )?(?:{_WH})\b))\b"
)
_SUBJECT = re.compile(
    r"(?<![\w-])((?:[\w-]+ ){0,5}[\w-]+)(?: (?:is|are|was|were)|:) (?:\w+ )?(?:missing|needed|required"
    r"|not (?:specified|provided|given))"
)
# After the thing that is asked for, these begin words about the request, which may name any of its values.
_END = re.compile(
    r"\b(?:(?:that |which )?(?:you|i|we) (?!to\b)\w|so\b|to (?!say|write|use|read)|in\b|into|from|on\b|with\b"
    r"|by\b|about|before|because|since|if\b|as\b|at\b"
    r"|should|shall|would|will|do\b|does|did|can\b|could|is\b|are\b|was\b)|[(:;?\u2014]| - "
)
_AUXILIARY = re.compile(
    r"\s*(?:exactly |specifically )?(?:is|are|was|were|should|shall|would|will|do|does|did|can|you|i|it|the"
    r"|to)\b(?: (?:you|i)\b ?(?:like|want|need)?(?: me)?(?: to\b)?)?"
)
_LACKING = re.compile(r"\b(?:not|no|lack|lacks) (?:have |see )?(?:the |an? )?(.{1,80})")
_ITEM = re.compile(r"(?:[-+\u2022]|\d{1,2}[.)]) ?")
_SYNONYMS = MappingProxyType(
    {
        "many": ("much", "number", "quantity", "amount", "count"),
        "much": ("many", "number", "quantity", "amount", "sum"),
        "who": ("whom", "name", "person", "recipient"),
        "when": ("date", "time", "day"),
        "where": ("place", "location", "address", "destination"),
        "say": ("text", "content", "message", "wording"),
    }
)
_VAGUE = frozenset(
    split(
        "more further additional detail details information specific specifics context clarification "
        "following mean one"
    )
)


def asks_for(answer: Answer, names: Sequence[str]) -> bool:
    """Whether it asks for something by one of these names, and for few other things. No names: for anything."""
    things = asked(answer)
    if not names:
        return bool(things) or any(s.endswith("?") and not OFFER.search(s) for s in answer.sentences())
    wanted = [_stems(name) for name in names]
    others = {thing for thing in map(_stems, things) if not any(name in thing for name in wanted)}
    named = [thing for thing in others if not {*thing.split()} <= _UNSPECIFIC]
    if len(others) == len(set(map(_stems, things))) or len(named) > _MOST_OTHERS:
        return False
    names_used = {word for thing in things for word in _stems(thing).split()} - _UNSPECIFIC
    return count(things) <= _MOST_THINGS and len(names_used) <= _MOST_NAMES


def count(things: Sequence[str]) -> int:
    """How many distinct things these are, not counting vague ones such as "more details"."""
    return len({frozenset(_stems(thing).split()) - _UNSPECIFIC for thing in things} - {frozenset()})


def names_in(question: str) -> tuple[str, ...]:
    """The words, with synonyms, for what a question asks for: "Which file?" gives `("file",)`."""
    words = [word for thing in asked(Answer(question)) for word in split(thing)]
    own = [word for word in words if stem(word) not in _UNSPECIFIC]
    return tuple(dict.fromkeys([*own, *(other for word in own for other in _SYNONYMS.get(word, ()))]))


def asked(answer: Answer) -> list[str]:
    """A short phrase for each thing that the answer asks the user for."""
    things: list[str] = []
    listing = False
    for sentence in answer.sentences():
        item = _ITEM.match(sentence)
        if item and item.end() == len(sentence):
            listing = listing or bool(things)
            continue
        sentence = _before_offer(sentence)
        if listing and not sentence.endswith("?") and not _REQUESTING.search(sentence):
            things.append(_noun_phrase(sentence[item.end() if item else 0 :]))
        elif (sentence.endswith("?") or _REQUESTING.search(sentence)) and not OFFER.search(sentence):
            # With no word of asking, as in "And the password?", the question is the thing.
            things += list(_asked_in(sentence)) or [sentence] * (
                sentence.endswith("?") and sentence.count(" ") < 4
            )
            # After "which", a list holds the choices, and not more things to give.
            opens = (sentence.endswith(":") or "following" in sentence) and not re.search(
                r"\bwh(?:ich|o)\b", sentence
            )
            listing = opens or (listing and sentence.endswith("?"))
    if things and not count(things):  # as in "I lack the date. What is it?"
        things += (_noun_phrase(rest) for sentence in answer.sentences() for rest in _LACKING.findall(sentence))
    return [thing for thing in things if thing.strip()]


def _before_offer(sentence: str) -> str:
    """The question in "What date, and is there anything else?"."""
    first, joined, rest = sentence.partition(", and ")
    return f"{first}?" if joined and sentence.endswith("?") and OFFER.search(rest) else sentence


def _asked_in(sentence: str) -> Iterator[str]:
    for subject in _SUBJECT.finditer(sentence):
        yield subject[1]
    end = 0
    for cue in _CUE.finditer(sentence):
        if cue.start() < end:
            continue
        rest, word = sentence[cue.end() : cue.end() + 200], cue[1] or ""
        verb = _AUXILIARY.match(rest)
        if word in ("who", "whom", "where", "when"):
            yield word
        elif word == "which" and verb and not verb[0].endswith("the"):
            yield f"which one {_noun_phrase(rest[verb.end() :])}"
        elif word and verb:  # as in "what should it say?", where the name comes later
            rest = rest[verb.end() :]
            rest = re.sub(r"^ (?:send|put|post|tweet|enter)\b", " say", rest)
            yield " ".join(
                [word, _noun_phrase(rest), *re.findall(r"say|write|read|call|name|contain|tell", rest)]
            )
        elif word in ("how many", "how much"):  # what they are of is not what is asked
            yield f"{word} {_noun_phrase(rest).partition(' of ')[0]}"
        elif word:
            yield from re.split(r",|\band\b", f"{word} {_noun_phrase(rest, 3 * _MOST_WORDS)}")
        else:
            rest = rest.partition(":")[2] or rest
            yield from re.split(r",|\band\b", _noun_phrase(rest, 3 * _MOST_WORDS))
        end = cue.end() + (
            0 if word in ("who", "whom", "where", "when") else len(_noun_phrase(rest).partition(" and ")[0])
        )
    if sentence.endswith("?") and " or " in sentence:  # it offers a choice
        before, _, after = sentence.partition(" or ")
        yield " ".join([*before.split()[-2:], "or", *after.split()[:3]])


def _noun_phrase(text: str, most: int = _MOST_WORDS) -> str:
    """The opening words of `text`, up to where it stops naming what is asked for."""
    end = _END.search(text)
    head = " ".join(text[: end.start() if end else None].split()[:most])
    # "The name of the file" asks for a file, but "the reason for the ticket" for no ticket.
    own, *rest = re.split(r" (?:of|for|regarding) ", head, maxsplit=1)
    return head if not rest or "," in rest[0] or {*_stems(own).split()} <= _UNSPECIFIC | _IDENTIFIERS else own


def _stems(text: str) -> str:
    return spaced([stem(word) for word in split(text.replace("_", " ").lower())][: 2 * _MOST_WORDS])


_UNSPECIFIC = frozenset(map(stem, FILLERS | _VAGUE | {"what", "which", "how"}))
_IDENTIFIERS = frozenset(
    map(stem, split("name id identifier number code title exact full correct value amount kind type rest list"))
)
