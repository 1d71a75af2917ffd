"""Turns one request or question into steps on the phone."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from envtune_gym.domains.telecom.customer import vocabulary
from envtune_gym.domains.telecom.customer.clauses import verb_of
from envtune_gym.domains.telecom.customer.vocabulary import MODES, PATTERNS, SWITCHES, TOPICS, Span, has

TESTS = ("speed", "internet", "mms", "signal")
_MODE_TOPICS = {"mode", "signal", "phone", "network"}


class Condition(NamedTuple):
    """The test in an "if", such as ("vpn", "on"). With no topic, the customer can't evaluate it."""

    topic: str = ""
    state: str = ""
    holds: bool = True

    def opposite(self) -> "Condition":
        return self._replace(holds=not self.holds)


class Step(NamedTuple):
    """One thing to do on the phone.

    Attributes:
        act: `look`, `set`, `flip`, `grant`, `reboot`, `reset`, `reseat`, `pay`, or `ask` what was meant.
        topic: One of `vocabulary.TOPICS`, or `goal` for whether the complaint is solved.
        value: A direction, a network mode or a permission.
        if_needed: It was put as "make sure that", which leaves it to the customer whether to act.
    """

    act: str
    topic: str
    value: str = ""
    app: str = ""
    condition: Condition | None = None
    if_needed: bool = False


class Memory(NamedTuple):
    """What a later message may refer back to.

    Attributes:
        it: The topics that a pronoun stands for.
        permissions: The last ones named.
        asked: What "if so" stands for.
        last_condition: What "in that case" and "otherwise" refer to.
    """

    it: tuple[str, ...] = ()
    permissions: tuple[str, ...] = ()
    app: str = "messaging"
    asked: Condition = Condition()
    last_condition: Condition = Condition()


class RequestReader:
    """Reads the requests of one message. Beside the fields of `Memory`, it has the `steps` so far."""

    def __init__(self, memory: Memory) -> None:
        self.it, self.permissions, self.app, self.asked, self.last_condition = memory
        self.described: dict[str, str] = {}  # the switches just described, each with "on", "off" or ""
        self.steps: list[Step] = []

    def request(self, text: str) -> list[Step]:
        text = PATTERNS.button.sub("", text)
        main, *purposes = PATTERNS.purpose.split(text)
        verb = verb_of(main)
        if verb in ("look", "tell"):
            return self.looks(text)
        steps = self._changes(main, verb)
        if verb == "ensure":
            steps = [step._replace(if_needed=True) for step in steps]
        if verb == "test" and not steps:
            steps = self._tests(main)
        for purpose in purposes:
            if verb_of(purpose) == "look" and not any(step.act == "look" for step in steps):
                steps += self.looks(purpose)
            elif re.match(r"(?:tap|click|press|us|toggl|slid|flip)", main) and verb_of(purpose) == "change":
                steps += self._changes(purpose, "change")  # "tap the icon to turn it off"
        return steps

    def looks(self, text: str) -> list[Step]:
        if has("off_screen", text):
            return []
        topics = [topic for topic in topics_in(text) if topic != "phone"]
        if "status_bar" in topics:
            topics = [topic for topic in topics if topic not in vocabulary.ICONS]
        if "permission" in topics or "apn" in topics:
            topics = [topic for topic in topics if topic != "mms"]
        if not topics and has("outcome", text):
            topics = ["goal"]
        elif not topics and MODES.find(text) and re.search(r"\b[2-5]g\b", text):
            topics = ["mode" if "set to" in text else "signal"]
        elif not topics and (not self.steps or self.steps[-1].act == "look"):
            about_it = PATTERNS.about_it.search(text)
            if about_it or (has("pronoun", text) and vocabulary.STATES.find(text)):
                topics = list(self.it) if not self.steps or not about_it else []
        return [self._look(topic) for topic in topics]

    def _tests(self, text: str) -> list[Step]:
        topics = ["internet" if topic == "data" else topic for topic in topics_in(text)]
        tests = [t for t in topics if t in TESTS]
        if "check" in text:  # "run a network status check"
            return self.looks(text)
        if not tests and PATTERNS.try_again.match(text) and text not in ("try", "try that"):
            tests = ["goal"]
        return [self._look(topic) for topic in tests]

    def _look(self, topic: str) -> Step:
        return Step("look", topic, app=self.app if topic in ("app", "permission") else "")

    def _changes(self, text: str, verb: str) -> list[Step]:
        named = joined_topics(text)
        uses_pronoun = not named and (has("pronoun", text) or len(text.split()) == 1 or "default" in text)
        topics = list(self.it) if uses_pronoun else named
        action = vocabulary.ACTIONS.at_start(text)
        if action == "reboot":
            if named and named[0] in SWITCHES:
                return [Step("set", named[0], "off"), Step("set", named[0], "on")]
            return [Step("reboot", "phone")] if "phone" in named or not re.search(r"app|router", text) else []
        if action == "reset":
            is_apn = "apn" in topics or (not named and self.it == ("apn",) and "network" not in text)
            return [Step("reset", "apn") if is_apn else Step("ask", "")]
        if action == "reseat" and "sim" in topics:
            return [] if "another" in text else [Step("reseat", "sim")]
        if action == "pay":
            is_bill = "payment" in topics or (self.it == ("payment",) and "request" in text)
            return [Step("pay", "payment")] if is_bill or text.startswith("pay") else []
        about_mode = "mode" in named or re.search(r"[2-5]g|lte", text) or self.it == ("mode",)
        if (
            PATTERNS.chooses.match(text)
            and verb
            and set(named) <= _MODE_TOPICS
            and MODES.spans(text)
            and about_mode
        ):
            mode = _wanted_mode(text)
            return [Step("set", "mode", mode) if mode else Step("ask", "mode")]
        if verb not in ("change", "ensure"):
            return []
        permissions = vocabulary.PERMISSIONS.find(text)
        if "permission" in topics or (permissions and not set(named) & set(vocabulary.SETTINGS)):
            if action != "grant" and verb != "ensure" and vocabulary.DIRECTIONS.find(text) != ["on"]:
                return []
            grants = [Step("grant", "permission", name, self.app) for name in permissions or self.permissions]
            return grants or [Step("ask", "permission")]
        return self._switches(text, verb, topics, action, uses_pronoun=bool(uses_pronoun))

    def _switches(self, text: str, verb: str, topics: list[str], action: str, uses_pronoun: bool) -> list[Step]:
        spans = _directions(text, verb)
        if spans is None:
            return [Step("ask", "")]
        directions = ["off", "on"] if action == "cycle" else [way for way, _ in groupby(s[0] for s in spans)]
        if topics == ["phone"] and directions:
            self.it = ("phone",)
            return [Step("reboot", "phone")] if directions[-1] == "on" and verb == "change" else []
        switches = [topic for topic in topics if topic in SWITCHES]
        if not switches:
            if verb == "ensure":
                return [] if uses_pronoun else self.looks(text)
            if topics[:1] in (["mode"], ["apn"]) and re.match(r"set|chang|switch|updat|edit|enter", text):
                return [Step("ask", topics[0])]
            return [Step("ask", "")] if directions or action == "flip" else []
        if uses_pronoun and len(switches) > 1 and not has("plural", text):
            # Of "this is on and that is off", only one can be turned off.
            switches = [topic for topic in switches if [self.described.get(topic)] != directions]
            if len(switches) != 1 or not self.described.get(switches[0]):
                return [Step("ask", "")]
            self.it, self.described = tuple(switches), {}
        if not directions:
            if action == "flip":
                return [Step("flip", topic, "again" if "again" in text else "") for topic in switches]
            return self.looks(text) if verb == "ensure" else [Step("ask", "")]
        places = {topic: start for topic, start, _ in reversed(TOPICS.spans(text))}
        is_shared = uses_pronoun or len(switches) == 1 or len(spans) <= 1  # "turn this and that off"
        if is_shared or spans[0][1] > max(places[topic] for topic in switches):
            return [Step("set", topic, way) for way in directions for topic in switches]
        if spans[0][1] < places[switches[0]]:  # "turn on this and off that"
            return [Step("set", t, [way for way, at, _ in spans if at < places[t]][-1]) for t in switches]
        after = {t: [way for way, at, _ in spans if at > places[t]] for t in switches}
        return [Step("set", topic, ways[0]) for topic, ways in after.items() if ways]


def _directions(text: str, verb: str) -> Sequence[Span] | None:
    """Each `on` and `off`, inverted after "no" or "neither". None if it is unclear what a negation covers."""
    if verb != "ensure":
        return None if re.search(r"\bneither\b", text) else vocabulary.DIRECTIONS.spans(text)
    spans = []
    last_end = 0
    for way, start, end in vocabulary.DIRECTIONS.spans(text):
        negation = PATTERNS.negation.search(text, last_end, start)
        if negation and " and " in text[negation.end() : start]:
            return None
        spans.append(({"on": "off", "off": "on"}[way] if negation else way, start, end))
        last_end = end
    return spans


def _wanted_mode(text: str) -> str:
    """The mode named after "to", or else the first, but never a negated one. Empty if none is left."""
    after_to: list[str] = []
    others: list[str] = []
    last_end, negated = 0, False
    for mode, start, end in MODES.spans(text):
        before = text[last_end:start]
        if not re.fullmatch(r"(?:[- ]only)?(?:/| or )", before):  # "not 2G or 3G" negates both
            negated = bool(PATTERNS.before_unwanted_mode.search(before[-120:]))
        compared = text.startswith(" than", end)  # "faster than 2G" names no mode
        if not (negated or compared or PATTERNS.after_unwanted_mode.match(text, end)):
            follows_to = re.search(r"\b(?:in)?to\b", before)
            (after_to if follows_to else others).append("4g_only" if mode == "4g" else mode)
        last_end = start if compared else end
    if re.match(r"chang|switch|updat", text):  # "change the 2G setting" names the old one
        others = [mode for mode in others if mode == "4g_5g_preferred"]
    return [*after_to, *others, ""][0]


def _topic_spans(text: str) -> Sequence[Span]:
    """The topics, less the menus that a path such as "Mobile Data > Data Saver" only goes through."""
    if ">" not in text:
        return TOPICS.spans(text)
    menus = (*SWITCHES, "network", "sim", "internet", "signal")
    return [
        (topic, start, end)
        for topic, start, end in TOPICS.spans(text)
        if not (topic in menus and re.match(r"(?: settings| options)? >", text[end : end + 12]))
    ]


def topics_in(text: str) -> list[str]:
    return list(dict.fromkeys(topic for topic, _, _ in _topic_spans(text) if topic))


def described_in(text: str) -> dict[str, str]:
    """The switches that a statement says are `on` or `off`."""
    return {
        topic: vocabulary.DIRECTIONS.find(state[1])[0]
        for topic, _, end in _topic_spans(text)
        if topic in SWITCHES and (state := PATTERNS.described.match(text, end))
    }


def joined_topics(text: str) -> list[str]:
    """The first topic and those listed with it, but not a place, as in "Data Saver, under mobile data"."""
    found: list[str] = []
    last_end = 0
    for topic, start, end in _topic_spans(text):
        between, last_end = text[last_end:start], end
        is_listed = " and " in between or (re.search(" n?or ", between) and PATTERNS.negation.search(text))
        if topic and (found in ([], ["phone"]) or topic == "permission" or is_listed):
            found.append(topic)
    return list(dict.fromkeys(found))
