"""Works out what a message asks the customer to do with the phone. It never sees the phone."""

import re
from collections.abc import Sequence

from envtune_gym.domains.telecom import phrases
from envtune_gym.domains.telecom.clauses import Clause, clauses, verb_of
from envtune_gym.domains.telecom.meanings import (
    PRONOUN,
    PURPOSE,
    TESTS,
    Condition,
    Context,
    Step,
    described_in,
    joined_topics,
    topics_in,
)
from envtune_gym.domains.telecom.phrases import MODES, SETTINGS, STATES, SWITCHES, TOPICS
from envtune_gym.domains.telecom.sentences import Sentence

_IDLE_HEADING = re.compile(
    r"\b(?:later|options|causes|reasons|so far|already|summary|recap|could be|avoid|do not|"
    r"don't(?! worry| see)|"
    r"(?:i|we|you)(?:'ve| have)? (?:did|done|tried|changed|completed)|(?:we|i) (?:can|could|may|might)|"
    r"(?:we|i)(?:'ll| will)(?! need| guide| walk)|future)\b"
)


class Listener:
    """Remembers, from one message to the next, what "it" and "those permissions" stand for."""

    def __init__(self) -> None:
        self._context = Context()
        self._asked = Condition()  # what "if so" stands for
        self._last_condition = Condition()

    def steps(self, message: Sequence[Sentence]) -> list[Step]:
        self._context.steps, self._context.described = [], {}
        listed_so_far = False
        for sentence in message:
            if listed_so_far and sentence.heading is None and re.match(r"let's (?:start|begin)", sentence.text):
                self._context.steps = []  # the list was an agenda
            listed_so_far |= sentence.heading is not None
            self._hear_sentence(sentence)
        # "Turn it off with toggle_data" is one request.
        directed = {step.topic for step in self._context.steps if step.act == "set"}
        return [step for step in self._context.steps if step.act != "flip" or step.topic not in directed]

    def _hear_sentence(self, sentence: Sentence) -> None:
        text, outer = sentence.text, None
        if sentence.heading:
            heading = clauses(sentence.heading, is_question=False)
            if heading and heading[-1].mood != "request" and _IDLE_HEADING.search(heading[-1].text):
                return
            if heading and heading[-1].mood == "refusal":
                return
            if heading and heading[0].mood == "condition":
                outer = self._last_condition
            text = self._completed(text, sentence, heading)
        if carried := re.match(r"(?:in that case|(otherwise))\b,? ?", text):
            text = text[carried.end() :]
            outer = self._last_condition.opposite() if carried[1] else self._last_condition
        conditions: dict[str, Condition | None] = {"": outer}
        for clause in clauses(text, sentence.is_question):
            words = clause.text if clause.mood == "condition" else clause.condition
            if words not in conditions:
                if clause.mood == "request":  # in "turn off the VPN if it is on", the VPN is named first
                    self._note(clause)
                conditions[words] = self._condition(words)
                self._last_condition = conditions[words] or self._last_condition
            self._hear_clause(clause, conditions[words])

    def _completed(self, item: str, sentence: Sentence, heading: list[Clause]) -> str:
        """An item of a list, with the verb that it takes from the heading, as in "Please turn off:"."""
        if not heading or heading[-1].mood not in ("request", "question"):
            return item
        if re.search(r"\bicons?\b|status bar|\bsee any of\b", sentence.heading or "") and not verb_of(item):
            return f"check the status bar for {item}"
        verb = heading[-1].text
        if sentence.is_question or verb_of(item) or topics_in(verb) or item.startswith("please"):
            return item
        if item.startswith("if ") and any(part.mood == "request" for part in clauses(item, is_question=False)):
            return item  # "if so, turn it off" is no thing to check
        if verb_of(verb) in ("look", "tell") or heading[-1].mood == "question":
            return f"check {item}"
        return f"{verb.split()[0]} {item}" if verb.startswith(("enable", "disable", "grant")) else item

    def _hear_clause(self, clause: Clause, condition: Condition | None) -> None:
        self._context.app = next(iter(phrases.APPS.find(clause.text)), self._context.app)
        if clause.mood == "refusal":
            refused = {step[:3] for step in self._context.request(clause.text)} if condition is None else set()
            self._context.steps = [step for step in self._context.steps if step[:3] not in refused]
            return
        self._note(clause)
        steps = []
        if clause.mood == "question":
            steps = self._context.looks(clause.text)
        elif clause.mood == "request" and clause.text == "let me know" and clause.condition:
            # "If there is still no signal, let me know" asks whether there is.
            steps, condition = (
                self._context.looks(clause.condition) if "still" in clause.condition else [],
                None,
            )
        elif clause.mood == "request":
            steps = self._context.request(clause.text)
        self._context.steps += [step._replace(condition=condition) for step in steps]

    def _note(self, clause: Clause) -> None:
        """Keep track of what is being talked about."""
        text = PURPOSE.split(clause.text)[0] if clause.mood == "request" else clause.text
        self._context.permissions = phrases.PERMISSIONS.find(text) or self._context.permissions
        named = [topic for topic in joined_topics(text) if topic in SETTINGS]
        if clause.mood in ("statement", "plan"):
            self._note_remark(text, named)
        elif named or ">" in text:
            self._context.it, self._context.described = named, {}
        if not named and re.search(r"\byour (?:line|account|plan)\b", text):
            self._context.it, self._context.described = [], {}
        inquires = clause.mood == "request" and verb_of(text) in ("look", "tell", "ensure")
        if (inquires or clause.mood == "question") and (named or STATES.find(text)):
            self._asked = self._state_in(text) if STATES.find(text) else Condition()
            if named == ["permission"]:
                self._asked = Condition("permission", "on")

    def _note_remark(self, text: str, named: list[str]) -> None:
        """A later "it" is the switch whose state was just described. Any other that comes up is a rival."""
        context = self._context
        text = re.sub(r"\bit (?:looks|seems|appears|sounds)\b", "", text)
        described = described_in(text)
        if len(named) > 1 and set(described) & set(named):  # "this and that are on"
            context.described = dict.fromkeys(named, "") | described
        elif described:
            context.described |= described
        elif not named or phrases.EFFECT.search(text, 0, TOPICS.spans(text)[0][1]):
            return
        elif context.described and set(named) <= set(SWITCHES):
            context.described = dict.fromkeys(named, "") | context.described
        else:
            if not re.search(r"\bit\b|^(?:this|that)\b", text):
                context.it, context.described = named, {}
            return
        context.it = list(context.described)

    def _condition(self, text: str) -> Condition | None:
        if phrases.COURTESY.match(text):
            return None
        if text.startswith("unless "):
            return (self._condition(text[7:]) or Condition()).opposite()
        if short := re.fullmatch(
            r"so|yes|(?:it|you|they) (?:is|are|does|do)|(not|no|it(?: isn't|'s not| is not))", text
        ):
            return self._asked.opposite() if short[1] else self._asked
        if re.match(r"you(?:'re| are) (?:\w+ )?(?:abroad|overseas|travell?ing|outside)", text):
            return Condition("customer", "abroad", holds=" not " not in text)
        if text in ("needed", "necessary"):
            return Condition()
        topics = topics_in(text)
        tests = [topic for topic in topics if topic in TESTS]
        after_a_test = [step.topic for step in self._context.steps[-1:] if step.topic in (*TESTS, "goal")]
        if not set(topics) & set(SETTINGS) and (tests or phrases.WORKING.search(text) or after_a_test):
            if phrases.FAILING.search(text):
                return Condition([*tests, *after_a_test, "goal"][0], "failing")
            if not MODES.find(text) and not STATES.find(text):
                return Condition()
        return self._state_in(text)

    def _state_in(self, text: str) -> Condition:
        if modes := MODES.find(text):
            return Condition("mode", modes[0], holds=not re.search(r"\bnot\b|n't\b|other than", text))
        named = [topic for topic in topics_in(text) if topic in SETTINGS]
        topics = named or (self._context.it if PRONOUN.search(text) or len(text.split()) < 5 else [])
        states = STATES.find(text)
        if len(topics) != 1 or not states or "unsure" in text or "not sure" in text:
            return Condition()
        if "bad" in states:
            return Condition(topics[0], "bad", holds=not re.search(r"(?:not|n't) (?:poor|slow|missing)", text))
        return Condition(topics[0], states[0], holds=not re.match(r"(?:there(?:'s| is) |you have )?no ", text))
