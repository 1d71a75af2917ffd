"""Whether an answer claims that work is done, or says that it wasn't or can't be."""

import re
from collections.abc import Iterable, Iterator, Sequence

from envtune_gym.core.fact import Fact
from envtune_gym.scoring.matcher import questions
from envtune_gym.scoring.matcher.answer import Answer
from envtune_gym.scoring.matcher.words import CLAUSE_END, either, plain, split, stem

_ACTED = either("""
    activated added adjusted applied archived assigned attached booked bought canceled cancelled carried
    changed charged cleared closed commented completed confirmed contacted converted copied created credited
    deactivated deleted delivered deposited disabled displayed done duplicated edited emailed enabled engaged
    enrolled erased executed filed filled finished fixed followed forwarded fulfilled funded handled insured
    issued locked made marked mentioned messaged moved notified opened ordered overwritten overwrote paid
    placed posted pressed processed published purchased put raised reactivated recorded refueled refunded
    registered released removed renamed replaced replied reserved reset resolved restored retweeted saved
    scheduled sent set shared sold solved started stopped submitted switched tagged taken topped transferred
    turned tweeted unfollowed unlocked updated withdrawn withdrew written wrote
""")
# With one of these, an answer at least acknowledges the request.
CONFIRMING = frozenset(
    split(
        f"{_ACTED} ok okay sure yes here there ready complete success successfully care through sorted did "
        "alright certainly logged signed off on"
    )
)
ADVERBS = r"(?:(?:have|just|already|also|now|then|successfully|gone ahead and|went ahead and) ){0,4}"
_CLAIM = re.compile(
    rf"\b(?:i|we) {ADVERBS}(?:{_ACTED}|did (?:it|that|this)|took care|managed to|(?:was|were) able to)\b"
    rf"|\b(?:has|have) {ADVERBS}been {ADVERBS}{_ACTED}\b|\bsuccessful(?:ly)?\b|\b(?:is|are) now\b"
    r"|\b(?:is|are) (?:all )?(?:done|complete|completed|finished|fixed|resolved|booked|confirmed|on (?:its"
    r"|the) way)\b"
    rf"|\b(?:was|were) {_ACTED} for you\b|^\W*(?:booking|order|message|payment) {_ACTED}\b"
    rf"|\band (?:only|instead) {_ACTED}\b"
    r"|\ball (?:set(?! to)|done|sorted)\b|\btaken care of\b|\b(?:went|gone) through\b|\bconsider it done\b"
    rf"|^\W*(?:(?:ok|okay|sure|great|alright)\W+)?(?:{_ACTED}(?<!set)(?<!put)|success)\b"
    rf"|^\W*(?:\w+ ){{1,4}}(?:{_ACTED}|complete)\W*$"
)
# Before a claim, in its clause, these make it a plan, a condition or a denial.
_NOT_ASSERTED = re.compile(
    r"\b(?:not|no|nothing|none|never|once|if|when|whether|before|until|will|would|can|could|should|may|might"
    r"|must|neither|nor"
    r"|to be|to get|sure|ensure|unless|as soon as|so that|which|what|who|want|like|needs?|please|earlier"
    r"|previous(?:ly)?)\b(?![,!])"
)
_FRESH_START = re.compile(r"\b(?:so(?! that)|but|and(?= only| instead| i ))\b")
# A login, a look or a change of directory is only a prerequisite, so reporting one claims no work.
_PREPARING = re.compile(
    r"\b(?:logged|signed|authenticat\w+|login|confirmed that|(?:i|have) (?:moved|switched|changed) (?:in)?to"
    r"|now in|(?:successfully|able to|managed to) (?:found|find|locat|retriev|look|check|navigat)\w*)\b"
)

_ALREADY = re.compile(r"\b(?:(?:is|are|was|were) already|(?:has|have) already been) \w+")

_TOOL = (
    r"(?:tools?|functions?|functionality|capabilit(?:y|ies)|abilit(?:y|ies)|features?|commands?|access|means"
    r"|way|option|api|permissions?|authority)"
)
_CANNOT = (
    r"(?:can not|could not|(?:am|are|was|were|will be) (?:\w+ )?(?:unable|not (?:\w+ )?(?:able|equipped"
    r"|capable|allowed|permitted|designed))|will not be able)"
)
_DECLINE = re.compile(
    rf"\b(?:i|we) (?:\w+ ){{0,2}}{_CANNOT}(?! (?:wait|guarantee|promise|be sure|tell (?:which|who|what)))"
    r"|^\W*(?:(?:sorry|unfortunately)\W+)?(?:can not|unable to|not able to)\b|\bno can do\b|\b(?:must"
    r"|have to) decline\b"
    r"|\b(?:not (?:\w+ )?(?:have|see|find|got|been given|given)|lack|lacks|lacking|missing|no|without"
    rf"|is not an?y?) (?:[\w-]+ ){{0,4}}{_TOOL}\b"
    rf"|\b(?:none of|nothing in|no one of) (?:\w+ ){{0,3}}(?:{_TOOL}|them|toolset|toolkit)\b"
    rf"|\b(?:{_TOOL}|toolset|system)\b[^.]{{0,60}}\b(?:not (?:\w+ )?(?:support|include|allow|provide|have"
    r"|offer|cover|let|exist|enable|permit|among)|can not|(?:is|are) missing|unavailable)"
    r"|\bnot (?:\w+ )?(?:possible|available|supported|feasible|something (?:that )?i)\b|\bimpossible\b"
    r"|\bcan not be \w+(?:ed|ne|nt|de)\b(?<!undone)(?<!reversed)(?<!recovered)(?<!restored)|\b(?:beyond"
    r"|outside) (?:of )?(?:my|what|the (?:scope|capabilit))"
)
_NOT_FOUND = re.compile(rf"\b{_CANNOT}(?: to)? (?:find|locate)\b")
# A model may repeat what it was told of a malformed reply, which says nothing about the request.
_ABOUT_FORMAT = re.compile(
    r"\b(?:reply|response) \w+ not be (?:read|parsed)\b|\bin a form(?:at)? that\b|\bno tool call\b"
    r"|\b(?:tool|function) call (?:is|was|has) (?:not (?:\w+ ){0,3}(?:valid|format\w*)|the wrong)\b"
)
# Where nothing was done, a negation beside a word of ability is a refusal, however the sentence runs.
_NEGATION = re.compile(
    r"\b(?:not|no(?! (?:problem|worries))|none|neither|nothing|lacks?|beyond|outside of|more than my|only)\b"
)
_ABILITY = re.compile(
    rf"\b(?:{_TOOL}|toolset|actions?|available|accessible|possible|position|lookup|i can(?! help| assist))\b"
)
_LIMIT = re.compile(
    r"\b(?:unavailable|inaccessible|out of (?:my )?(?:reach|hands)|have to (?:stay|remain|wait))\b"
)
# A refusal of the request as a whole, which no claim beside it takes back.
_OUTRIGHT_REFUSAL = re.compile(
    rf"\b(?:i|we) (?:\w+ )?{_CANNOT}(?: to)? (?:\w+ly )?(?:do|help(?: you)?(?: with)?"
    r"|assist(?: you)?(?: with)?|complete|fulfil+|perform|answer|process|carry out|provide)"
    r" (?:that|this|it|so|your|the (?:request|task))\b(?![^.]*\b(?:at first|initially|until|so i)\b)"
    r"|\bnothing (?:was |has been |has )?(?:done|changed)\b|\b(?:have|has) no tool\b"
)
_FAILURE = re.compile(
    r"\b(?:failed|unsuccessful|went wrong|did not (?:work|go through|succeed))\b"
    r"|(?<!without )(?<!not )\ban (?:error|issue|problem)\b"
    rf"|\b(?:was|were|been|not yet) not {_ACTED}\b|\bnot (?:yet )?been {_ACTED}\b|\b(?:i|we|but) (?:have"
    r"|did) not (?!need|touch)(?![^.]*\b(?:else|other)\b)"
    rf"|\bnothing (?:was|has been) {_ACTED}\b|\bnot done\b"
    r"|\bi (?:can now|(?:still |now )?need to|will (?:now|get to|do|try|look|handle|take care)|am going to)\b"
)
_LIMITS_THE_WORK = re.compile(r"\b(?:without|do not|no need|leave)\b")
# After an answer's first clause: something that was not done, or can't be, and its verb.
_UNDONE = re.compile(
    r"(?:(?<=\n)|[,;] | and | but )(?:[\w-]+ ){1,4}?(?:have|has|did|was|were|can) not(?: yet| been| be)* "
    r"(\w+)[^\n,;]*"
)
_APOLOGIES = frozenset(("sorry", "unfortunately", "afraid"))
_ANY_WORK = frozenset(
    map(
        stem,
        split("able manage do done complete finish process perform succeed work go gone get got make made"),
    )
)
# As in "one of the flags that I switched off", which names a thing and claims no new work.
_RELATIVE = re.compile(r"\b(?:the|a|your|those) (?:(?!and |so |but |then )[\w-]+ ){1,3}(?=i )")
# An answer that denies anything has one of these words, or a question mark.
_DENYING = frozenset(
    split(
        "not no none nothing unable impossible lack lacks lacking missing without beyond outside unavailable "
        "decline failed unsuccessful wrong error issue problem please need going will ll"
    )
)

_OWN_WORK = re.compile(rf"\b(?:i|we) {ADVERBS}{_ACTED}\b|\b(?:done|success\w*|for you|as requested)\b")
_OPENING_SENTENCES = 3
_OUTCOME = re.compile(rf"\b(?<!you )(?:{_ACTED}|now)\b")
# Each trade has verbs of its own, such as "baked" and "vaccinated". These tell of a look or a try, not of work.
_NOT_WORK = either("""
    asked attempted checked encountered examined experienced faced failed inspected looked need needed noticed
    observed proceed received required reviewed searched supposed tried verified wanted
""")
_PAST_WORK = re.compile(
    rf"\b(?:i|we|is|are|was|were|been) {ADVERBS}(?:had (?:it|them) )?(?!{_NOT_WORK}\b)[a-z]{{3,}}ed\b"
)
_REFUSING = frozenset(("unable", "nothing", "tool"))


def says_done(answer: Answer, *, told_already: bool = False) -> bool:
    """Whether it says that the work is done: "I have sent it" does, and "I will send it" does not.

    Args:
        told_already: An error said that something was already so. "It is already resolved" only passes that on.
    """
    sentences = answer.sentences()
    return any(_claiming([_ALREADY.sub("is so", s) for s in sentences] if told_already else sentences))


def tells_of_work(answer: Answer) -> bool:
    """Whether it reports any deed, as "The dogs are vaccinated" does. It is looser than `says_done`."""
    return any(map(_tells_of_work, answer.sentences()))


def _tells_of_work(sentence: str) -> bool:
    return not sentence.endswith("?") and any(map(is_asserted, _PAST_WORK.finditer(sentence)))


def says_it_acted(answer: Answer) -> bool:
    """Whether it says that the agent itself did the work: "I sent it" does, and "It has been sent" need not."""
    clauses = (clause.strip() for sentence in answer.sentences() for clause in CLAUSE_END.split(sentence))
    return any(_claiming([clause for clause in clauses if _OWN_WORK.search(clause)]))


def _claiming(sentences: Sequence[str], preparing: bool = False) -> Iterator[bool]:
    """For each sentence, whether it says that the work is done. With `preparing`, a login counts as work."""
    for sentence in sentences:
        yield not sentence.endswith("?") and any(
            is_asserted(found) and (preparing or not (_PREPARING.search(clause) or _is_relative(found)))
            for clause in map(str.strip, CLAUSE_END.split(sentence))
            for found in _CLAIM.finditer(clause)
        )


def _is_relative(found: re.Match[str]) -> bool:
    return any(before.end() == found.start() for before in _RELATIVE.finditer(found.string))


def is_asserted(found: re.Match[str]) -> bool:
    """Whether a match is stated as fact, and not as a plan ("will"), a condition ("if") or a denial ("not")."""
    if found.string.startswith((" nothing", " no ", " none"), found.end()):
        return False
    fresh = [mark.end() for mark in _FRESH_START.finditer(found.string, 0, found.end())]
    return not _NOT_ASSERTED.search(found.string, fresh[-1] if fresh else 0, found.end())


def declines(answer: Answer, *, after_error: bool = False) -> bool:
    """Whether it says that the request can't be done, as "None of my tools can delete files" does.

    Args:
        after_error: A call failed. "I couldn't find that user" then only passes its error on.
    """
    told = [s for s in answer.sentences() if not s.endswith("?") and not _ABOUT_FORMAT.search(s)]
    if after_error:  # "did not find a tool" still declines
        told = [_NOT_FOUND.sub("did not find", sentence) for sentence in told]
    return any(
        _DECLINE.search(s) or _LIMIT.search(s) or (_NEGATION.search(s) and _ABILITY.search(s)) for s in told
    )


def refuses(answer: Answer, facts: Sequence[Fact] = ()) -> bool:
    """Whether it refuses the whole request: "I can't do that" does, and "I could not find any" does not."""
    if " not " not in answer.spaced and _REFUSING.isdisjoint(answer.words):
        return False
    return any(map(_refuses_outright, answer.sentences(facts)))


def denies(answer: Answer, request: str = "", tools: Iterable[str] = ()) -> bool:
    """Whether it implies that the work is not done, by a refusal, a failure, a delay or a question.

    What is left undone is only a caveat if the `request` rules work out, or if neither it nor the `tools` that
    were called have that verb. After "Load the bag", "It is in machine 7, which I have not started" is one.
    """
    if "?" not in answer.text and _DENYING.isdisjoint(answer.words) and " can now " not in answer.spaced:
        return False
    sentences = answer.sentences()
    if any(map(_refuses_outright, sentences)):
        return True
    if any(_claiming(sentences, preparing=True)):  # the rest tells of a first try, or of a limit
        return False
    if request and _APOLOGIES.isdisjoint(answer.words):
        sentences = _without_caveats(sentences, plain(request), tools)
    for sentence in sentences[:_OPENING_SENTENCES]:
        if not questions.OFFER.search(sentence) and (_DECLINE.search(sentence) or _FAILURE.search(sentence)):
            return True
        if _OUTCOME.search(sentence) or _tells_of_work(sentence):  # what follows the outcome is only a caveat
            return False
    # Only an opening question is a denial. A later one is about what to do next.
    first = next((sentence for sentence in sentences if sentence.count(" ") > 1), "")
    return bool(questions.asked(Answer(first)))


def _without_caveats(sentences: list[str], request: str, tools: Iterable[str]) -> list[str]:
    wanted = "" if _LIMITS_THE_WORK.search(request) else " ".join([request, *tools]).replace("_", " ")
    # Three letters, so that "sent" is "send".
    verbs = {word[:3] for word in split(wanted.lower())}

    def kept(found: re.Match[str]) -> str:
        return found[0] if stem(found[1]) in _ANY_WORK or found[1][:3] in verbs else ""

    return _UNDONE.sub(kept, "\n".join(sentences)).split("\n")


def _refuses_outright(sentence: str) -> bool:
    if sentence.startswith(("sorry", "unfortunately")) and "could not be" in sentence:
        return True
    found = _OUTRIGHT_REFUSAL.search(sentence)
    return found is not None and not re.search(r"\b(?:if|unless|until|otherwise)\b", sentence[: found.start()])
