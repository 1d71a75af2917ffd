"""Works out what a whole message asks for. It never sees the phone, so its results can be cached."""

import re
from collections.abc import Sequence

from envtune_gym.domains.telecom.customer import requests, vocabulary
from envtune_gym.domains.telecom.customer.clauses import Clause, clauses, verb_of
from envtune_gym.domains.telecom.customer.requests import TESTS, Condition, Memory, Step, topics_in
from envtune_gym.domains.telecom.customer.sentences import Sentence
from envtune_gym.domains.telecom.customer.vocabulary import MODES, PATTERNS, SETTINGS, STATES, TOPICS, has


def parse(message: Sequence[Sentence], memory: Memory) -> tuple[tuple[Step, ...], Memory]:
    """The steps that a message asks for, and what the next message may refer back to."""
    parser, seen_list = _Parser(memory), False
    for sentence in message:
        if seen_list and sentence.heading is None and sentence.text.startswith(("let's start", "let's begin")):
            parser.steps = []  # the list was an agenda
        seen_list |= sentence.heading is not None
        parser.read(sentence)
    # "Turn it off with toggle_data" is one request.
    directed = {step.topic for step in parser.steps if step.act == "set"}
    steps = tuple(step for step in parser.steps if step.act != "flip" or step.topic not in directed)
    return steps, Memory(parser.it, parser.permissions, parser.app, parser.asked, parser.last_condition)


class _Parser(requests.RequestReader):
    """Adds what spans clauses: lists, conditions, refusals, and what pronouns stand for."""

    def read(self, sentence: Sentence) -> None:
        text, outer = sentence.text, None
        if sentence.heading:
            heading = clauses(sentence.heading)
            mood, words, _ = heading[-1] if heading else Clause("request", "")
            if mood == "refusal" or (mood != "request" and has("passive_heading", words)):
                return
            if heading and heading[0].mood == "condition":
                outer = self.last_condition
            text = self._with_heading_verb(text, sentence, heading)
        if carried := re.match(r"(?:in that case|(otherwise))\b,? ?", text):
            text = text[carried.end() :]
            outer = self.last_condition.opposite() if carried[1] else self.last_condition
        conditions: dict[str, Condition | None] = {"": outer}
        for clause in clauses(text, sentence.is_question):
            words = clause.text if clause.mood == "condition" else clause.condition
            if words not in conditions:
                if clause.mood == "request":  # in "turn off the VPN if it is on", the VPN is named first
                    self._track_topic(clause)
                conditions[words] = self._condition(words)
                self.last_condition = conditions[words] or self.last_condition
            self._read_clause(clause, conditions[words])

    def _with_heading_verb(self, item: str, sentence: Sentence, heading: Sequence[Clause]) -> str:
        """An item of a list, with the verb that it takes from the heading, as in "Please turn off:"."""
        if not heading or heading[-1].mood not in ("request", "question"):
            return item
        if re.search(r"\bicons?\b|status bar|\bsee any of\b", sentence.heading or "") and not verb_of(item):
            return f"check the status bar for {item}"
        verb = heading[-1].text
        if sentence.is_question or verb_of(item) or topics_in(verb) or item.startswith("please"):
            return item
        if item.startswith("if ") and any(part.mood == "request" for part in clauses(item)):
            return item  # "if so, turn it off" is no thing to check
        if verb_of(verb) in ("look", "tell") or heading[-1].mood == "question":
            return f"check {item}"
        return f"{verb.split()[0]} {item}" if verb.startswith(("enable", "disable", "grant")) else item

    def _read_clause(self, clause: Clause, condition: Condition | None) -> None:
        self.app = next(iter(vocabulary.APPS.find(clause.text)), self.app)
        if clause.mood == "refusal":
            refused = {step[:3] for step in self.request(clause.text)} if condition is None else set()
            self.steps = [step for step in self.steps if step[:3] not in refused]
            return
        self._track_topic(clause)
        steps = self.looks(clause.text) if clause.mood == "question" else []
        if clause.mood == "request" and clause.text == "let me know" and clause.condition:
            # "If there is still no signal, let me know" asks whether there is.
            self.steps += self.looks(clause.condition) if "still" in clause.condition else []
        elif clause.mood == "request":
            steps = self.request(clause.text)
        self.steps += [step._replace(condition=condition) for step in steps] if condition else steps

    def _track_topic(self, clause: Clause) -> None:
        """Keep track of what is being talked about."""
        text = PATTERNS.purpose.split(clause.text)[0] if clause.mood == "request" else clause.text
        self.permissions = tuple(vocabulary.PERMISSIONS.find(text)) or self.permissions
        named = [topic for topic in requests.joined_topics(text) if topic in SETTINGS]
        if clause.mood in ("statement", "plan"):
            self._track_statement(text, named)
        elif named or ">" in text:
            self.it, self.described = tuple(named), {}
        if not named and "your " in text and re.search(r"\byour (?:line|account|plan)\b", text):
            self.it, self.described = (), {}
        inquires = clause.mood == "request" and verb_of(text) in ("look", "tell", "ensure")
        if (inquires or clause.mood == "question") and (named or STATES.find(text)):
            self.asked = self._state_in(text) if STATES.find(text) else Condition()
            if named == ["permission"]:
                self.asked = Condition("permission", "on")

    def _track_statement(self, text: str, named: list[str]) -> None:
        """A later "it" is the switch whose state was just described. Naming another makes it ambiguous."""
        text = re.sub(r"\bit (?:looks|seems|appears|sounds)\b", "", text) if "it " in text else text
        described = requests.described_in(text)
        if len(named) > 1 and set(described) & set(named):  # "this and that are on"
            self.described = dict.fromkeys(named, "") | described
        elif described:
            self.described |= described
        elif not named or PATTERNS.effect.search(text, 0, TOPICS.spans(text)[0][1]):
            return
        elif self.described and set(named) <= set(vocabulary.SWITCHES):
            self.described = dict.fromkeys(named, "") | self.described
        else:
            if not re.search(r"\bit\b|^(?:this|that)\b", text):
                self.it, self.described = tuple(named), {}
            return
        self.it = tuple(self.described)

    def _condition(self, text: str) -> Condition | None:
        if PATTERNS.always_true.match(text):
            return None
        if text.startswith("unless "):
            return (self._condition(text[7:]) or Condition()).opposite()
        if short := PATTERNS.short_condition.fullmatch(text):
            return self.asked.opposite() if short[1] else self.asked
        if re.match(r"you(?:'re| are) (?:\w+ )?(?:abroad|overseas|travell?ing|outside)", text):
            return Condition("customer", "abroad", holds=" not " not in text)
        topics = topics_in(text)
        tests = [topic for topic in topics if topic in TESTS]
        after_a_test = [step.topic for step in self.steps[-1:] if step.topic in (*TESTS, "goal")]
        if not set(topics) & set(SETTINGS) and (tests or has("outcome", text) or after_a_test):
            if PATTERNS.failing.search(text):
                return Condition([*tests, *after_a_test, "goal"][0], "failing")
            if not MODES.find(text) and not STATES.find(text):
                return Condition()
        return self._state_in(text)

    def _state_in(self, text: str) -> Condition:
        if modes := MODES.find(text):
            return Condition("mode", modes[0], holds=not re.search(r"\bnot\b|n't\b|other than", text))
        named = [topic for topic in topics_in(text) if topic in SETTINGS]
        topics = named or (list(self.it) if has("pronoun", text) or len(text.split()) < 5 else [])
        states = STATES.find(text)
        if len(topics) != 1 or not states or "unsure" in text or "not sure" in text:
            return Condition()
        if "bad" in states:
            return Condition(topics[0], "bad", holds=not re.search(r"(?:not|n't) (?:poor|slow|missing)", text))
        return Condition(topics[0], states[0], holds=not re.match(r"(?:there(?:'s| is) |you have )?no ", text))
