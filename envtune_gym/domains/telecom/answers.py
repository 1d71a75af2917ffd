"""What the customer says without touching the phone, and the words that end a conversation."""

import re
from collections.abc import Sequence

from envtune_gym.domains.telecom.profile import Profile
from envtune_gym.domains.telecom.sentences import Sentence

_ASKING = re.compile(
    r"\b(?:provide|tell me|let me know|confirm|verify|share|give me|send me|describe|specify|"
    r"(?:i|we)(?:'ll| will)?(?: just| also| first)? need (?:your|the|to know)|please (?:state|enter|say))\b"
)
_TOP_UP = (
    r"how (?:much|many) (?:\w+ ){0,2}(?:data|gb|gigabytes)|how much (?:\w+ ){0,4}(?:add|buy)|"
    r"refuel\w*|top[- ]?up|"
    r"(?:add|buy|purchas)\w* (?:[\w.]+ ){0,4}(?:data|[\d.]*gb)|(?:more|extra|additional) data"
)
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
            "Yes, I'll pay the overdue bill.",
        ),
        (
            r"(?:describe|explain|more about) (?:\w+ ){1,2}(?:problem|issue)|how (?:can|may) i (?:help|assist)|"
            r"what(?:'s| is| seems to be) (?:the |your )?(?:problem|issue|trouble|wrong|happening|going on)|"
            r"what (?:problem|issue)s?|what can i (?:do|help)|how long|when did|symptoms?",
            "{symptom}",
        ),
        (r"(?:your|the) (?:sim )?(?:pin|puk)", "I don't know any PIN or PUK code."),
        (r"(?:me to|i) (?:transfer|escalate|connect you)|be transferred", "If you can't fix it, then yes."),
        (r"(?:me to|i) (?:enable|activate) (?:\w+ )?roaming", "Yes, if it is needed."),
        (
            r"like (?:[\w-]+ ){0,2}instructions|(?:like|ready|want) to (?:proceed|continue|try|"
            r"start)|are you ready",
            "Just tell me what to do.",
        ),
    )
]
_ASKS_TO_TOP_UP = re.compile(rf"\b(?:{_TOP_UP})\b")
_CONSENT = re.compile(r"\b(?:proceed|go ahead|confirm|agree|approve|okay|ok|alright|acceptable)\b")
_AMOUNT = re.compile(r"(?<![\d.])(?<!up to )(?<!maximum of )(\d{1,4}(?:\.\d{1,3})?) ?(?:gb|gigabytes?)\b")
_TRANSFER = re.compile(
    r"\b(?:you(?: are|'re)(?: now)? being (?:transferred|connected to)|(?:i(?:'m| am)(?: now)?|^) ?"
    r"(?:transferring|connecting|handing|escalating|putting) (?:you|your (?:call|case)|this)|"
    r"(?:i(?:'ll| will|'m going to| am going to)|let me)(?: now| need to| have to)? transfer (?:you|your)|"
    r"(?:i(?:'ve| have)?|you(?:'ve| have) been) transferred)\b"
)
_HEDGE = re.compile(r"\b(?:if|unless|otherwise|before|once|after|in case|may|might|later|until)\b")
_GOODBYE = re.compile(
    r"\b(?:good ?bye|bye|have an? (?:\w+ ){1,4}(?:day|evening|night|weekend|trip)|take care(?! of)|all set|"
    r"all done|that(?:'s| is| should be| will be) (?:all|everything)$|"
    r"(?:issue|problem|case|everything) (?:is|has been)(?: now| fully)? (?:resolved|fixed|solved|closed))\b"
)
_NEWS = re.compile(
    r"\b(?:i(?:'ve| have)?(?: now| just| also)? (?:enabled|added|resumed|sent|refuel+ed|found|restored)|"
    r"(?:has|have) been (?:\w+ )?(?:enabled|added|resumed|sent|restored|received)|your (?:line|bill) is)\b"
)


def answers(message: Sequence[Sentence], profile: Profile) -> list[str]:
    asked = "\n".join(s.text for s in message if s.is_question or _ASKING.search(f"{s.heading or ''} {s.text}"))
    found = [answer.format_map(profile._asdict()) for question, answer in _ANSWERS if question.search(asked)]
    offers = [s.text for s in message if _ASKS_TO_TOP_UP.search(s.text) and not _NEWS.search(s.text)]
    priced = any(_AMOUNT.search(s.text) and "$" in s.text and not _NEWS.search(s.text) for s in message)
    if _ASKS_TO_TOP_UP.search(asked) or ((offers or priced) and _CONSENT.search(asked)):
        found.append(_top_up(offers or [s.text for s in message if "$" in s.text], profile.extra_gb))
    return found


def _top_up(offers: list[str], wanted: float) -> str:
    amounts = [float(amount) for offer in offers for amount in _AMOUNT.findall(offer)]
    if amounts and wanted not in amounts:
        return f"No, I'd like exactly {wanted:g} GB of extra data."
    return f"Yes, please add {wanted:g} GB of data. I accept the price."


def is_transfer(message: Sequence[Sentence]) -> bool:
    """Whether the customer is being transferred now. An offer or a condition is not that."""
    return any(_TRANSFER.search(s.text) for s in message if _is_firm(s))


def is_goodbye(message: Sequence[Sentence]) -> bool:
    return any(_GOODBYE.search(s.text) for s in message if _is_firm(s))


def is_news(message: Sequence[Sentence]) -> bool:
    """Whether the agent reports on the account."""
    return any(_NEWS.search(sentence.text) for sentence in message)


def _is_firm(sentence: Sentence) -> bool:
    return not (sentence.is_question or _HEDGE.search(f"{sentence.heading or ''} {sentence.text}"))
