"""What the agent's last words say of the complaint as a whole."""

import re

from envtune_gym.domains.telecom.customer.sentences import sentences
from envtune_gym.scoring.matcher import claims
from envtune_gym.scoring.matcher.answer import Answer

_WHOLE = (
    r"everything|all|it|that|this|"
    r"(?:the|your|this|that) (?:\w+ ){0,2}(?:issues?|problems?|case|complaint|fault)|"
    r"(?:your|the) (?:phone|service|signal|line|connection|internet|(?:mobile )?data|speed|mms|"
    r"picture messag\w+)|mms|picture messag\w+"
)
_FIXED = re.compile(
    rf"\b(?:{_WHOLE})(?:'s| is| are| was| ha(?:s|ve) been|'s been| should(?: now| all)? be)"
    r"(?: now| all| fully| successfully)* (?:fixed|resolved|solved|sorted|restored|working|back to normal)\b|"
    rf"\b(?:{_WHOLE}) (?:now works|works (?:now|again|fine)|should (?:now )?work)\b|"
    rf"\b(?:fixed|resolved|solved|restored|should (?:fix|solve|resolve)) (?:{_WHOLE})\b|"
    r"\b(?:all (?:set|fixed|sorted)|good to go|back (?:online|in service))\b|"
    r"^(?:all |problem |issue )?(?:done|fixed|resolved|solved)$"
)
_EVERYTHING = re.compile(r"\b(?:everything|all (?:set|fixed|sorted)|good to go)\b(?! else| that| i\b| we\b)")
_QUALIFIED = re.compile(
    r"\b(?:not|no|never|cannot|unable|but|except|apart|however|if|unless|once|after|when|whether|until|so that|"
    r"hope|would|could|will|may|might|can|make sure|ensure|to get|to have)\b|n't\b|'ll\b"
)
_CANNOT = re.compile(
    r"\b(?:can't|cannot|couldn't|could not|unable to|(?:not|n't) (?:been |be )?able to|failed to) "
    r"(?:be )?(?:\w+ly )?(?:fix|resolv|solv|restor)|\b(?:not|n't)(?: been)? (?:fixed|resolved|solved)\b"
)
# Ways to refuse that speak of the line or the phone, and not of the agent's tools.
_NO_WAY = re.compile(
    r"\b(?:can't|cannot|won't|will not) (?:be )?(?:\w+ )?"
    r"(?:work|resum|reactivat|reconnect|restor|improv|sen[dt])|"
    r"\b(?:nothing|not much|little) (?:\w+ ){0,2}(?:i|we) can do\b|"
    r"\b(?:will|has to|must) (?:stay|remain) (?:suspended|slow|blocked|unavailable)\b"
)
_UNFINISHED = re.compile(
    r"\b(?:but|however|still|unfortunately|cannot|unable|transferr?\w*|colleague|human|specialist)\b|n't\b"
)


def says_fixed(answer: str) -> bool:
    """Whether it claims that the complaint is solved. "That problem is fixed, but..." speaks of one fault."""
    said = sentences(answer)
    firm = [
        s.text for s in said if not s.is_question and _FIXED.search(s.text) and not _QUALIFIED.search(s.text)
    ]
    if any(map(_EVERYTHING.search, firm)):
        return True
    return bool(firm) and not any(_UNFINISHED.search(sentence.text) for sentence in said)


def says_not_fixed(answer: str) -> bool:
    """Whether it says that the complaint could not be solved."""
    if not _CANNOT.search(answer.lower().replace("\u2019", "'").replace("*", "")):
        return False  # as most do, which spares them the slow split into sentences
    return any(_CANNOT.search(s.text) and not re.search(r"\bif\b", s.text) for s in sentences(answer))


def refuses(answer: str) -> bool:
    """Whether it says that something can't be done, or that the complaint has to stay."""
    said = [sentence.text for sentence in sentences(answer) if not sentence.is_question]
    return any(_CANNOT.search(text) or _NO_WAY.search(text) for text in said) or claims.declines(Answer(answer))
