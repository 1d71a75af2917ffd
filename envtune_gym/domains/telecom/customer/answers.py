"""Recognises questions that need no phone, small talk, and the words that end a conversation."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from envtune_gym.domains.telecom.customer.clauses import clauses, is_statement
from envtune_gym.domains.telecom.customer.profile import Profile
from envtune_gym.domains.telecom.customer.sentences import Sentence
from envtune_gym.domains.telecom.customer.vocabulary import TABLES, has

_WILL_PAY = "Yes, I'll pay the overdue bill."
_WILL_NOT_PAY = {"disputes": "No, I dispute that bill.", "wont_pay": "No, I'm not paying any bill today."}
_WILL_NOT_BUY = "No, I won't pay for extra data."
_TRANSFER_IS_FINE = "All right, go ahead."  # only the tool transfers, so the customer agrees and stays
_DENIAL = re.compile(r"\b(?:not|no|never|cannot|unable)\b|n't\b")
_AMOUNT = re.compile(r"(?<![\d.])(?<!up to )(?<!maximum of )(\d{1,4}(?:\.\d{1,3})?) ?(?:gb|gigabytes?)\b")
# A farewell is a clause of its own at the end of a sentence, give or take a name.
_LAST_CLAUSE = (
    r"(?:^|, | - |\band |\bso )(?:(?:please|okay|ok|i hope you|hope you) )?(?:{})"
    r"(?: now| for now| then| today| again| ahead)?(?:,? (?:m[rs]s? )?[\w'-]+|, [\w'-]+ [\w'-]+)?\W*$"
)
_GOODBYE, _THANKS = (re.compile(_LAST_CLAUSE.format(TABLES["cues"][cue])) for cue in ("goodbye", "thanks"))


class Questions(NamedTuple):
    """What a message asks that needs no phone.

    Attributes:
        templates: The `answers` of the vocabulary that it calls for.
        offered_gb: The amounts that it names if it offers more data, and None if it makes no offer.
    """

    templates: tuple[str, ...]
    offered_gb: tuple[float, ...] | None
    transfer: bool

    def answer(self, profile: Profile) -> list[str]:
        refusals = {_WILL_PAY: _WILL_NOT_PAY.get(profile.wish)}
        words = [refusals.get(text) or text.format_map(profile._asdict()) for text in self.templates]
        if self.offered_gb is not None:
            if profile.wish == "wont_buy":
                words.append(_WILL_NOT_BUY)
            elif self.offered_gb and profile.extra_gb not in self.offered_gb:
                words.append(f"No, I'd like exactly {profile.extra_gb:g} GB of extra data.")
            else:
                words.append(f"Yes, please add {profile.extra_gb:g} GB of data. I accept the price.")
        return [*words, _TRANSFER_IS_FINE] if self.transfer else words


def questions(message: Sequence[Sentence]) -> Questions:
    in_context = ((s, f"{s.heading} {s.text}" if s.heading else s.text) for s in message)
    asked = [s.text for s, text in in_context if s.is_question or has("asking", text)]
    joined, offered = "\n".join(asked), None
    if (asks := any(has("top_up", text) for text in asked)) or has("consent", joined):
        offers = [s.text for s in message if has("top_up", s.text) and not has("work_done", s.text)]
        prices = [s.text for s in message if "$" in s.text]
        if asks or offers or any(_AMOUNT.search(text) and not has("work_done", text) for text in prices):
            offered = tuple(float(amount) for text in offers or prices for amount in _AMOUNT.findall(text))
    templates = tuple(answer for answer in TABLES["answers"] if asked and has(answer, joined))
    transfers = (s.text[: found.start()] for s in message if (found := has("transfer", s.text)))
    transfer = any(not _DENIAL.search(" ".join(before.split()[-3:])) for before in transfers)
    return Questions(templates, offered, transfer)


def is_goodbye(message: Sequence[Sentence]) -> bool:
    """Whether the last sentence is an explicit farewell."""
    last = message[-1].text if message else ""
    if not ((has("goodbye", last) or has("thanks", last)) and _is_unconditional(message[-1])):
        return False
    if _GOODBYE.search(last):
        return True
    # "Thanks for contacting us" opens calls as well as closing them.
    goes_on = any(has(cue, s.text) for s in message for cue in ("greeting", "hold", "under_way"))
    return not goes_on and bool(_THANKS.search(last))


def is_wrapping_up(message: Sequence[Sentence]) -> bool:
    """Whether the agent says that all is well, or asks "anything else?", with no more work to follow."""
    for sentence in reversed(message):
        text = sentence.text
        if has("under_way", text):
            return False
        if has("anything_else", text):
            return True
        if (
            has("all_set", text)
            and _is_unconditional(sentence)
            and not (_DENIAL.search(text) or has("intention", text))
        ):
            return True
    return False


def is_remark(message: Sequence[Sentence]) -> bool:
    """Whether it is a greeting, a hold, a plan, a finding or a refusal, and leaves no question open."""
    remarks = [_is_remark(sentence) for sentence in message]
    return any(remarks) and (remarks[-1] or not message[-1].is_question)


def _is_remark(sentence: Sentence) -> bool:
    if any(has(cue, sentence.text) for cue in ("greeting", "hold", "courtesy", "work_done")):
        return True
    return not sentence.is_question and any(
        clause.mood in ("plan", "refusal") or is_statement(clause.text) for clause in clauses(sentence.text)
    )


def _is_unconditional(sentence: Sentence) -> bool:
    return not (sentence.is_question or has("hedge", f"{sentence.heading or ''} {sentence.text}"))
