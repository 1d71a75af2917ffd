"""Splits a sentence into clauses, and labels each as a request, question, refusal, plan or statement."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple, TypeAlias

from envtune_gym.domains.telecom.customer.vocabulary import PATTERNS, TABLES, Phrases, has

Mood: TypeAlias = Literal["request", "question", "refusal", "plan", "statement", "condition"]
_Piece: TypeAlias = tuple[set[str], str]


def _inflected(stems: str) -> str:
    """Lets the first word of each stem end in -ing or -ed, as in "stopping" and "enabled"."""
    return re.sub(r"(^|\|)([a-z-]+?)e?(?=[ |(]|$)(?![a-z ]*\))", r"\1\2(?:[eptn]?(?:ing|ed)|e)?", stems)


_VERBS = Phrases({kind: _inflected(stems) for kind, stems in TABLES["verbs"].items()})
verb_of = lru_cache(maxsize=256)(_VERBS.at_start)  # such as "look" or "change", or "" if it starts with none
_LEAD = re.compile(r"(?:(?P<polite>{polite})|{filler})(?![\w'])\s*".format_map(TABLES["openers"]))
_PAST = re.compile(r"\w+[^e]ed\b")
_LINKS = {",", "and", "or", "then"}
_ASIDES = {"because", "since", "as", "which", "while", "after", "once", "when", "before", "until", "so that"}
_EXCLUSIONS = {"without", "instead of", "rather than", "except"}
_CONDITIONS = {"if", "whether", "unless", "in case"}
_WORDS = "|".join(sorted(_ASIDES | _EXCLUSIONS | _CONDITIONS | _LINKS - {","}, key=lambda w: (-len(w), w)))
_CONJUNCTION = re.compile(rf"(,|:| - |\b(?:{_WORDS}|but|(?<!if )so)\b)")


class Clause(NamedTuple):
    """Part of a sentence. A request or a refusal starts at its verb.

    Attributes:
        condition: The words after the `if` that it depends on; empty if there is none.
    """

    mood: Mood
    text: str
    condition: str = ""


def _has_subject_or_verb(text: str) -> bool:
    return bool(PATTERNS.subject.match(text) or PATTERNS.finite_verb.search(text))


def is_statement(text: str) -> bool:
    return _has_subject_or_verb(text) or bool(re.search(r"\b(?:shows|looks|have)\b", text))


def is_clause(text: str) -> bool:
    bare, polite = _without_lead(text.removeprefix("but ").removeprefix("and "))
    return bool(polite or verb_of(bare) or PATTERNS.refusal.match(bare) or is_statement(bare))


@lru_cache(maxsize=1024)
def clauses(sentence: str, is_question: bool = False) -> tuple[Clause, ...]:
    found: list[Clause] = []
    condition = ""
    pieces = _pieces(PATTERNS.missing_comma.sub(r"\1, ", sentence) if "if " in sentence else sentence)
    for index, (links, text) in enumerate(pieces):
        last = found[-1] if found else Clause("condition", "")
        ahead = pieces[index + 1 : index + 5]
        if links & _CONDITIONS and not _is_embedded(links, found, ahead):
            text = f"unless {text}" if "unless" in links else text
            if last.mood == "request" and not links & {"and", "but", "then", "or", ":"}:
                found[-1] = last._replace(condition=text)
            else:
                condition = text
                found.append(Clause("condition", text))
        else:
            mood, text = _mood(links, text, last, is_question, ahead)
            found.append(Clause(mood, text, condition))
    return tuple(found)


def _is_embedded(links: set[str], before: list[Clause], ahead: list[_Piece]) -> bool:
    """Whether an `if` brings in a question, as in "check if it is on"."""
    then_acts = ahead and ahead[0][0] <= {",", "then"} and verb_of(_without_lead(ahead[0][1])[0])
    if not before or "unless" in links or (then_acts and links & {"and", "but", "or", "then", ",", " - "}):
        return False
    last = before[-1]
    if links & {"and", "or"} and any(verb_of(clause.text) == "tell" for clause in before[-3:]):
        return True
    if last.mood in ("question", "plan", "refusal"):
        return "," not in links or "or" in links
    asks = verb_of(last.text) in ("look", "tell") or last.text.endswith((" see", " check", " confirm", " test"))
    return last.mood == "request" and asks and "," not in links


def _mood(links: set[str], text: str, last: Clause, is_question: bool, ahead: list[_Piece]) -> tuple[Mood, str]:
    bare, polite = _without_lead(text)
    if links & _CONDITIONS:
        return ("question" if last.mood in ("request", "question") else "plan"), text
    if links & _EXCLUSIONS:
        return "statement", text
    if refusal := PATTERNS.refusal.match(bare):
        return "refusal", _without_lead(bare[refusal.end() :])[0]
    if links & {"once", "when", "after"} and last.mood == "request" and last.text == "let me know":
        done = re.match(r"you(?:'ve| have) (?=\w)", bare)  # "let me know once you have restarted it"
        return ("request", bare[done.end() :]) if done else ("statement", text)
    if links & _ASIDES and not polite and not (is_question and links == {"which"} and not last.text):
        return "statement", text
    if PATTERNS.plan.match(bare) or has("postponed", bare):
        return "plan", text
    if (leave := re.match(r"you can (?:safely )?", bare)) and verb_of(bare[leave.end() :]) == "change":
        return "request", bare[leave.end() :]
    may_ask = is_question and not polite and not bare.startswith("do a")
    if may_ask and (PATTERNS.question.match(bare) or "which" in links):
        return "question", bare
    if not verb_of(bare):
        if polite or PATTERNS.question.match(bare):
            return ("question" if polite or last.mood == "request" else "statement"), bare
        return ("question" if is_question and not last.text else "statement"), bare
    return ("request" if polite else _mood_of_verb(links, text, bare, last, ahead)), bare


def _mood_of_verb(links: set[str], text: str, bare: str, last: Clause, ahead: list[_Piece]) -> Mood:
    """A clause that starts with a verb is a request, unless it goes on from something that is not."""
    in_a_choice = any("or" in later for later, _ in ahead)
    if last.mood == "refusal" and (links & {"or", "and"} or ("," in links and in_a_choice)):
        return "request" if bare != text or "then" in links else "refusal"
    if last.mood == "plan" and links <= _LINKS | {":"} and not text.startswith(("now", "first", "for now")):
        return "request" if bare.startswith("let me know") else "plan"
    goes_on = last.mood == "statement" or (last.mood == "question" and re.search(r"\byou\b", last.text))
    if goes_on and links & {"and", "or"} and bare == text:
        return "request" if verb_of(bare) in ("tell", "look") else last.mood
    if last.mood == "statement" and any(_PAST.match(later) for _, later in ahead):
        return "statement"  # "you have reseated it, reset the APN, and restarted"
    if re.match(r"\w+(?:ing|[^e]ed)\b", bare):  # "restarting can help", unless it goes on from a request
        return "request" if last.mood == "request" and not PATTERNS.finite_verb.search(bare) else "statement"
    if "or" in links and last.mood == "request" and verb_of(bare) == "change":
        return "plan"  # one of two alternatives is enough
    is_a_noun = verb_of(bare) == "change" and re.match(r"\w+ (?:is|was|has|did|complete\w*|success\w*)\b", bare)
    return "statement" if is_a_noun else "request"


@lru_cache(maxsize=256)
def _without_lead(text: str) -> tuple[str, bool]:
    """What follows "now could you please", and whether those words make it a request."""
    start, polite = 0, False
    while lead := _LEAD.match(text, start):
        start, polite = lead.end(), polite or bool(lead["polite"])
    return text[start:], polite


def _pieces(sentence: str) -> list[_Piece]:
    """Each clause, with the words and marks that link it to the one before. A list of things stays whole."""
    pieces: list[_Piece] = []
    links: set[str] = set()
    for index, part in enumerate(_CONJUNCTION.split(sentence)):
        text = part.strip()
        if index % 2:
            links.add(text)
        elif _without_lead(text)[0]:
            if pieces and links <= _LINKS and not _stands_alone(text, links, pieces[-1]):
                pieces[-1] = pieces[-1][0], f"{pieces[-1][1]} {'or' if 'or' in links else 'and'} {text}"
            else:
                pieces.append((links, text))
            links = set()
    return pieces


def _stands_alone(text: str, links: set[str], before: _Piece) -> bool:
    bare, polite = _without_lead(text)
    starts = (PATTERNS.refusal, PATTERNS.plan, PATTERNS.question, PATTERNS.subject)
    if polite or verb_of(bare) or any(start.match(bare) for start in starts):
        return True
    if not PATTERNS.finite_verb.search(bare):
        return False
    opening = _without_lead(before[1])[0]
    if links == {"and"} and not (verb_of(opening) or _has_subject_or_verb(opening)):
        return False  # "this and that are on"
    holds_clauses = before[0] & _CONDITIONS or verb_of(opening) in ("ensure", "look")
    return not (holds_clauses and links != {","})
