"""Recognises questions that need no phone, small talk, and the words that end a conversation."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from envtune_gym.domains.telecom.customer.clauses import clauses, is_statement
from envtune_gym.domains.telecom.customer.profile import Profile
from envtune_gym.domains.telecom.customer.sentences import Sentence
from envtune_gym.domains.telecom.customer.vocabulary import any_of

_ASKING = any_of(
    r"provide|tell me|let me know|confirm|verify|share|give me|send me|describe|specify|"
    r"(?:i|we)(?:'ll| will)?(?: just| also| first)? need (?:your|the|to know)|please (?:state|enter|say)"
)
_TOP_UP = any_of(
    r"how (?:much|many) (?:\w+ ){0,2}(?:data|gb|gigabytes)|"
    r"how (?:much|many) (?:[\w']+ ){0,6}(?:add(?:ed)?|buy|purchase)|"
    r"how much (?:would|do) you (?:like|want)$|"
    r"(?:add|buy|purchas)\w* (?:some |any |a bit )?(?:more|extra|some)(?: now| today)?$|"
    r"refuel\w*|top[- ]?up|"
    r"(?:add|buy|purchas)\w* (?:[\w.]+ ){0,4}(?:data|[\d.]*gb)|(?:more|extra|additional) data"
)
_WILL_PAY = "Yes, I'll pay the overdue bill."
_WILL_NOT_PAY = {"disputes": "No, I dispute that bill.", "wont_pay": "No, I'm not paying any bill today."}
_WILL_NOT_BUY = "No, I won't pay for extra data."
_TRANSFER_IS_FINE = "All right, go ahead."  # only the tool transfers, so the customer agrees and stays
# Each answer, and the questions that it answers.
_ANSWERS = {
    "My name is {name}.": r"(?:your|full|last|first|holder's) name|who (?:am i|i'm|i am) (?:speak|talk)\w+",
    "My phone number is {phone_number}.": r"(?:phone|mobile|your|which|what|contact|line|the|this) number|"
    r"(?:which|what) (?:line|phone)|(?:verify|identify) your (?:identity|account)|\d{3}-\d{3}-\d{4}",
    "My date of birth is {date_of_birth}.": r"date of birth|birth ?da(?:te|y)|dob|born",
    "I don't know my customer ID.": r"(?:customer|account|line) id|(?:customer|account) number",
    "I'm {location}.": r"abroad|overseas|travell?ing|at home|home (?:area|country|network)|location|"
    r"where (?:are you|you are)|(?:which|what|another|the|different) country|are you (?:currently )?roaming",
    "I don't want to change my plan.": r"(?:chang|switch|upgrad|mov)\w* (?:\w+ ){0,5}plans?|"
    r"plan (?:options|change|upgrade)|(?:different|bigger|larger|another|new|unlimited) plan",
    _WILL_PAY: r"(?:like|want|willing|agree|ready|able|happy) to (?:pay|settle)|overdue|"
    r"(?:i|me to) send (?:\w+ ){1,2}payment|(?:proceed|go ahead) with (?:\w+ )?pay\w+",
    "{symptom}": r"(?:describe|explain|more about) (?:\w+ ){1,2}(?:problem|issue)|"
    r"what(?:'s| is| seems to be) (?:the |your )?(?:problem|issue|trouble|wrong|happening|going on)|"
    r"symptoms?|"
    r"how (?:can|may) i (?:help|assist)|what (?:problem|issue)s?|"
    r"what can i (?:do|help)|how long|when did",
    "I don't know any PIN or PUK code.": r"(?:your|the) (?:sim )?(?:pin|puk)",
    "Yes, if it is needed.": r"(?:me to|i) (?:enable|activate) (?:\w+ )?roaming",
    "Just tell me what to do.": r"like (?:[\w-]+ ){0,2}instructions|are you ready|"
    r"(?:like|ready|want) to (?:proceed|continue|try|start)",
}
_QUESTIONS = {answer: any_of(question) for answer, question in _ANSWERS.items()}
_CONSENT = any_of(r"proceed|go ahead|confirm|agree|approve|okay|ok|alright|acceptable")
_AMOUNT = re.compile(r"(?<![\d.])(?<!up to )(?<!maximum of )(\d{1,4}(?:\.\d{1,3})?) ?(?:gb|gigabytes?)\b")
_TRANSFER = any_of(
    r"transfer(?:ring)? (?:you|your (?:call|case)|this)|(?:be|being|been|i|i've|have) transferred|"
    r"escalat(?:e|ing)|(?:connect|hand|put|pass)\w* you (?:to|with|over|through)"
)
_HEDGE = any_of(r"if|unless|otherwise|before|once|after|when|whether|in case|may|might|later|until")
_DENIAL = re.compile(r"\b(?:not|no|never|cannot|unable)\b|n't\b")
_FAREWELL_WORD = re.compile("bye|care|day|noon|evening|night|weekend|thank")  # a quick test before slow ones
# A farewell is a clause of its own at the end of a sentence, give or take a name.
_LAST_CLAUSE = (
    r"(?:^|, | - |\band |\bso )(?:(?:please|okay|ok|i hope you|hope you) )?(?:{})"
    r"(?: now| for now| then| today| again| ahead)?(?:,? (?:m[rs]s? )?[\w'-]+|, [\w'-]+ [\w'-]+)?\W*$"
)
_GOODBYE = re.compile(
    _LAST_CLAUSE.format(
        r"good[- ]?bye|bye(?:[- ]bye)?|take care|"
        r"(?:have an?|enjoy (?:the|your)) (?:\w+ ){0,4}(?:day|afternoon|evening|night|weekend)"
    )
)
_THANKS_FOR_CALLING = re.compile(
    _LAST_CLAUSE.format(
        r"thank(?:s| you)(?: \w+){0,2} for (?:contacting|calling|choosing) "
        r"(?:us|(?:\w+ ){0,2}(?:support|services?))"
    )
)
_GREETING = any_of(r"hello|hi|hey|welcome(?<!re welcome)|good (?:morning|afternoon|evening)|how are you")
_HOLD = any_of(r"moment|minute|(?:one|a) sec(?:ond)?|hold|hang on|wait|bear with|stand by")
_COURTESY = any_of(r"thanks?|sorry|apolog\w+|great|good|perfect|ok(?:ay)?|all right|understood|got it")
_UNDER_WAY = any_of(r"let me(?! know)|let's|i'll|i will|i(?:'m| am)(?: now)? \w+ing")
_ALL_SET = any_of(
    r"all (?:set|done|fixed|sorted)|good to go|that(?:'s| is| should be| will be) (?:all|everything)$|"
    r"(?:issues?|problem|case|everything|it|that)(?:'s| is| are| has been| should(?: now)? be)(?: now| fully)? "
    r"(?:resolved|fixed|solved|closed|working)|(?:have|'ve|i|that|this) (?:resolved|fixed|solved)|"
    r"should (?:now )?(?:work|fix it|do it|be working)"
)
_INTENTION = any_of(r"goal|aim|make sure|ensure|want|hope|so that")
_ANYTHING_ELSE = re.compile(r"\b(?:anything|something) else\b")
_WORK_DONE = any_of(
    r"i(?:'ve| have)?(?: now| just| also)? (?:enabled|added|resumed|sent|refuel+ed|found|restored)|"
    r"(?:has|have) been (?:\w+ )?(?:enabled|added|resumed|sent|restored|received)|your (?:line|bill) is"
)


class Questions(NamedTuple):
    """What a message asks that needs no phone.

    Attributes:
        templates: The keys of `_ANSWERS` that it calls for.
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
    asked = [
        s.text for s in message if s.is_question or _ASKING(f"{s.heading} {s.text}" if s.heading else s.text)
    ]
    joined, offered = "\n".join(asked), None
    if (asks := any(map(_TOP_UP, asked))) or _CONSENT(joined):
        offers = [s.text for s in message if _TOP_UP(s.text) and not _WORK_DONE(s.text)]
        prices = [s.text for s in message if "$" in s.text]
        if asks or offers or any(_AMOUNT.search(text) and not _WORK_DONE(text) for text in prices):
            offered = tuple(float(amount) for text in offers or prices for amount in _AMOUNT.findall(text))
    templates = tuple(answer for answer, asks_it in _QUESTIONS.items() if asks_it(joined))
    transfers = (s.text[: found.start()] for s in message if (found := _TRANSFER(s.text)))
    transfer = any(not _DENIAL.search(" ".join(before.split()[-3:])) for before in transfers)
    return Questions(templates, offered, transfer)


def is_goodbye(message: Sequence[Sentence]) -> bool:
    """Whether the last sentence is an explicit farewell."""
    if not (message and _FAREWELL_WORD.search(message[-1].text) and _is_unconditional(message[-1])):
        return False
    if _GOODBYE.search(message[-1].text):
        return True
    # "Thanks for contacting us" opens calls as well as closing them.
    goes_on = any(sign(s.text) for s in message for sign in (_GREETING, _HOLD, _UNDER_WAY))
    return not goes_on and bool(_THANKS_FOR_CALLING.search(message[-1].text))


def is_wrapping_up(message: Sequence[Sentence]) -> bool:
    """Whether the agent says that all is well, or asks "anything else?", with no more work to follow."""
    for sentence in reversed(message):
        text = sentence.text
        if _UNDER_WAY(text):
            return False
        if _ANYTHING_ELSE.search(text):
            return True
        if _ALL_SET(text) and _is_unconditional(sentence) and not (_DENIAL.search(text) or _INTENTION(text)):
            return True
    return False


def is_remark(message: Sequence[Sentence]) -> bool:
    """Whether it is a greeting, a hold, a plan, a finding or a refusal, and leaves no question open."""
    remarks = [_is_remark(sentence) for sentence in message]
    return any(remarks) and (remarks[-1] or not message[-1].is_question)


def _is_remark(sentence: Sentence) -> bool:
    if any(words(sentence.text) for words in (_GREETING, _HOLD, _COURTESY, _WORK_DONE)):
        return True
    return not sentence.is_question and any(
        clause.mood in ("plan", "refusal") or is_statement(clause.text) for clause in clauses(sentence.text)
    )


def _is_unconditional(sentence: Sentence) -> bool:
    return not (sentence.is_question or _HEDGE(f"{sentence.heading or ''} {sentence.text}"))
