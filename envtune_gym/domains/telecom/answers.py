"""What the customer says without touching the phone, and the words that end a conversation."""

import re
from collections.abc import Sequence

from envtune_gym.domains.telecom.clauses import clauses, is_statement
from envtune_gym.domains.telecom.profile import Profile
from envtune_gym.domains.telecom.sentences import Sentence

_ASKING = re.compile(
    r"\b(?:provide|tell me|let me know|confirm|verify|share|give me|send me|describe|specify|"
    r"(?:i|we)(?:'ll| will)?(?: just| also| first)? need (?:your|the|to know)|please (?:state|enter|say))\b"
)
_TOP_UP = (
    r"how (?:much|many) (?:\w+ ){0,2}(?:data|gb|gigabytes)|"
    r"how (?:much|many) (?:[\w']+ ){0,6}(?:add(?:ed)?|buy|purchase)|how much (?:would|do) you (?:like|want)$|"
    r"(?:add|buy|purchas)\w* (?:some |any |a bit )?(?:more|extra|some)(?: now| today)?$|"
    r"refuel\w*|top[- ]?up|"
    r"(?:add|buy|purchas)\w* (?:[\w.]+ ){0,4}(?:data|[\d.]*gb)|(?:more|extra|additional) data"
)
_WILL_PAY = "Yes, I'll pay the overdue bill."
_WILL_NOT_PAY = {"disputes": "No, I dispute that bill.", "wont_pay": "No, I'm not paying any bill today."}
_WILL_NOT_BUY = "No, I won't pay for extra data."
# What is asked, and the answer.
_ANSWERS = [
    (re.compile(rf"\b(?:{asked})\b"), answer)
    for asked, answer in (
        (
            r"(?:your|full|last|first|holder's) name|who (?:am i|i'm|i am) (?:speak|talk)\w+",
            "My name is {name}.",
        ),
        (
            r"(?:phone|mobile|your|which|what|contact|line|the|this) number|(?:which|what) (?:line|phone)|"
            r"(?:verify|identify) your (?:identity|account)|\d{3}-\d{3}-\d{4}",
            "My phone number is {phone_number}.",
        ),
        (r"date of birth|birth ?da(?:te|y)|dob|born", "My date of birth is {date_of_birth}."),
        (r"(?:customer|account|line) id|(?:customer|account) number", "I don't know my customer ID."),
        (
            r"abroad|overseas|travell?ing|at home|home (?:area|country|network)|where (?:are you|you are)|"
            r"location|(?:which|what|another|the|different) country|are you (?:currently )?roaming",
            "I'm {location}.",
        ),
        (
            r"(?:chang|switch|upgrad|mov)\w* (?:\w+ ){0,5}plans?|plan (?:options|change|upgrade)|"
            r"(?:different|bigger|larger|another|new|unlimited) plan",
            "I don't want to change my plan.",
        ),
        (
            r"(?:like|want|willing|agree|ready|able|happy) to (?:pay|settle)|(?:i|"
            r"me to) send (?:\w+ ){1,2}payment|"
            r"(?:proceed|go ahead) with (?:\w+ )?pay\w+|overdue",
            _WILL_PAY,
        ),
        (
            r"(?:describe|explain|more about) (?:\w+ ){1,2}(?:problem|issue)|how (?:can|may) i (?:help|assist)|"
            r"what(?:'s| is| seems to be) (?:the |your )?(?:problem|issue|trouble|wrong|happening|going on)|"
            r"what (?:problem|issue)s?|what can i (?:do|help)|how long|when did|symptoms?",
            "{symptom}",
        ),
        (r"(?:your|the) (?:sim )?(?:pin|puk)", "I don't know any PIN or PUK code."),
        (r"(?:me to|i) (?:enable|activate) (?:\w+ )?roaming", "Yes, if it is needed."),
        (
            r"like (?:[\w-]+ ){0,2}instructions|(?:like|ready|want) to (?:proceed|continue|try|"
            r"start)|are you ready",
            "Just tell me what to do.",
        ),
    )
]
_ASKS_TO_TOP_UP = re.compile(rf"\b(?:{_TOP_UP})\b", re.MULTILINE)
_CONSENT = re.compile(r"\b(?:proceed|go ahead|confirm|agree|approve|okay|ok|alright|acceptable)\b")
_AMOUNT = re.compile(r"(?<![\d.])(?<!up to )(?<!maximum of )(\d{1,4}(?:\.\d{1,3})?) ?(?:gb|gigabytes?)\b")
_TRANSFER = re.compile(
    r"\b(?:transfer(?:ring)? (?:you|your (?:call|case)|this)|(?:be|being|been|i|i've|have) transferred|"
    r"escalat(?:e|ing)|(?:connect|hand|put|pass)\w* you (?:to|with|over|through))\b"
)
_HEDGE = re.compile(r"\b(?:if|unless|otherwise|before|once|after|when|whether|in case|may|might|later|until)\b")
_DENIAL = re.compile(r"\b(?:not|no|never|cannot|unable)\b|n't\b")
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
_GREETING = re.compile(
    r"\b(?:hello|hi|hey|welcome(?<!re welcome)|good (?:morning|afternoon|evening)|how are you)\b"
)
_HOLD = re.compile(r"\b(?:moment|minute|(?:one|a) sec(?:ond)?|hold|hang on|wait|bear with|stand by)\b")
_COURTESY = re.compile(
    r"\b(?:thanks?|sorry|apolog\w+|great|good|perfect|ok(?:ay)?|all right|understood|got it)\b"
)
_UNDER_WAY = re.compile(r"\b(?:let me(?! know)|let's|i'll|i will|i(?:'m| am)(?: now)? \w+ing)\b")
_ALL_SET = re.compile(
    r"\b(?:all (?:set|done|fixed|sorted)|good to go|that(?:'s| is| should be| will be) (?:all|everything)$|"
    r"(?:issues?|problem|case|everything|it|that)(?:'s| is| are| has been| should(?: now)? be)(?: now| fully)? "
    r"(?:resolved|fixed|solved|closed|working)|(?:have|'ve|i|that|this) (?:resolved|fixed|solved)|"
    r"should (?:now )?(?:work|fix it|do it|be working))\b"
)
_WISH = re.compile(r"\b(?:goal|aim|make sure|ensure|want|hope|so that)\b")
_ANYTHING_ELSE = re.compile(r"\b(?:anything|something) else\b")
_NEWS = re.compile(
    r"\b(?:i(?:'ve| have)?(?: now| just| also)? (?:enabled|added|resumed|sent|refuel+ed|found|restored)|"
    r"(?:has|have) been (?:\w+ )?(?:enabled|added|resumed|sent|restored|received)|your (?:line|bill) is)\b"
)


def answers(message: Sequence[Sentence], profile: Profile) -> list[str]:
    asked = "\n".join(s.text for s in message if s.is_question or _ASKING.search(f"{s.heading or ''} {s.text}"))
    found = [answer.format_map(profile._asdict()) for question, answer in _ANSWERS if question.search(asked)]
    if _WILL_PAY in found and profile.wish in _WILL_NOT_PAY:
        found[found.index(_WILL_PAY)] = _WILL_NOT_PAY[profile.wish]
    offers = [s.text for s in message if _ASKS_TO_TOP_UP.search(s.text) and not _NEWS.search(s.text)]
    priced = any(_AMOUNT.search(s.text) and "$" in s.text and not _NEWS.search(s.text) for s in message)
    if _ASKS_TO_TOP_UP.search(asked) or ((offers or priced) and _CONSENT.search(asked)):
        offers = offers or [s.text for s in message if "$" in s.text]
        found.append(_WILL_NOT_BUY if profile.wish == "wont_buy" else _top_up(offers, profile.extra_gb))
    if any(_is_about_a_transfer(sentence) for sentence in message):
        found.append("All right, go ahead.")
    return found


def _top_up(offers: list[str], wanted: float) -> str:
    amounts = [float(amount) for offer in offers for amount in _AMOUNT.findall(offer)]
    if amounts and wanted not in amounts:
        return f"No, I'd like exactly {wanted:g} GB of extra data."
    return f"Yes, please add {wanted:g} GB of data. I accept the price."


def _is_about_a_transfer(sentence: Sentence) -> bool:
    """Words never transfer anyone, so whether it is announced or only offered, the customer just agrees."""
    transfer = _TRANSFER.search(sentence.text)
    return transfer is not None and not _DENIAL.search(" ".join(sentence.text[: transfer.start()].split()[-3:]))


def is_goodbye(message: Sequence[Sentence]) -> bool:
    """Whether the last sentence is an explicit farewell."""
    if not message or not _is_firm(message[-1]):
        return False
    if _GOODBYE.search(message[-1].text):
        return True
    # "Thanks for contacting us" opens calls as well as closing them.
    goes_on = any(sign.search(s.text) for s in message for sign in (_GREETING, _HOLD, _UNDER_WAY))
    return not goes_on and bool(_THANKS_FOR_CALLING.search(message[-1].text))


def is_wrapping_up(message: Sequence[Sentence]) -> bool:
    """Whether the agent says that all is well, or asks "anything else?", with no more work to follow."""
    for sentence in reversed(message):
        text = sentence.text
        if _UNDER_WAY.search(text):
            return False
        if _ANYTHING_ELSE.search(text):
            return True
        if _ALL_SET.search(text) and _is_firm(sentence) and not (_DENIAL.search(text) or _WISH.search(text)):
            return True
    return False


def is_remark(message: Sequence[Sentence]) -> bool:
    """Whether it is a greeting, a hold, a plan, a finding or a refusal, and leaves no question open."""
    remarks = [_is_remark(sentence) for sentence in message]
    return any(remarks) and (remarks[-1] or not message[-1].is_question)


def _is_remark(sentence: Sentence) -> bool:
    if any(words.search(sentence.text) for words in (_GREETING, _HOLD, _COURTESY, _NEWS)):
        return True
    return not sentence.is_question and any(
        clause.mood in ("plan", "refusal") or is_statement(clause.text)
        for clause in clauses(sentence.text, is_question=False)
    )


def _is_firm(sentence: Sentence) -> bool:
    return not (sentence.is_question or _HEDGE.search(f"{sentence.heading or ''} {sentence.text}"))
