"""Writes a request as a person might: how they refer to a record, their tone, and what they leave out."""

import re
from typing import TYPE_CHECKING, Any

from envtune_gym.authoring import Draw, Fact, Gap
from envtune_gym.domains.services import values
from envtune_gym.domains.services.functions import Unsuitable
from envtune_gym.domains.services.lookups import Lookups
from envtune_gym.domains.services.request_kinds import RequestKind
from envtune_gym.domains.services.schema import Value
from envtune_gym.domains.services.state import ServiceState
from envtune_gym.domains.services.tables import PLACEHOLDER, Table
from envtune_gym.generation.wording import listing, sentence, without

if TYPE_CHECKING:
    from envtune_gym.domains.services.scene import ServiceScene

_BY_ID = 0.15


class Phrases:
    """Puts values into words for one request, and adds the look-ups that those words call for.

    Attributes:
        mentioned: The ids of the records that it has named, by table.
    """

    def __init__(self, scene: "ServiceScene", state: ServiceState, lookups: Lookups) -> None:
        self._scene, self._draw, self._state, self._lookups = scene, scene.draw, state, lookups
        self.mentioned: dict[str, set[str]] = {}

    def of(self, given: Any, value: Value | None) -> str:
        if given is None or given == []:
            raise Unsuitable("a value in the wording is empty")
        if isinstance(given, list):
            return listing([self.of(each, value) for each in given])
        if value and value.record:
            return self._record(self._scene.service.tables[value.record], given)
        return values.in_words(given, value, self._state, self._draw)

    def referring_back(self, table: Table, record_id: str) -> str:
        self.mentioned.setdefault(table.name, set()).add(record_id)
        return f"{self._draw.choice(('that', 'that', 'the same', 'that same'))} {table.noun}"

    def _record(self, table: Table, record_id: str, within: tuple[str, ...] = ()) -> str:
        self.mentioned.setdefault(table.name, set()).add(record_id)
        rows = self._state.tables[table.name]
        text, names = self._draw.choice(table.called) if table.called else ("", ())
        wanted = {name: rows[record_id][name] for name in names}
        fits = sum(wanted.items() <= row.items() for row in rows.values())
        by_id = not self._scene.level or (not within and self._draw.chance(_BY_ID))
        if by_id or not names or fits > 1 or None in wanted.values() or table.name in within:
            return f"{table.noun} {record_id}"
        words = {
            name: self._record(self._scene.service.tables[value.record], str(given), (*within, table.name))
            if (value := table.fields[name]).record
            else values.in_words(given, value, self._state, self._draw, quote=False)
            for name, given in wanted.items()
        }
        if not self._lookups.knows(table, record_id, self._state):
            self._lookups.find(table, wanted, self._state, until=record_id)
        return fill(text, words)


def fill(text: str, words: dict[str, str], left_out: str = "") -> str:
    """A wording with its placeholders filled, and without the optional part that holds `left_out`."""
    if "[" in text:
        text = without(text, f"{{{left_out}}}")

    def word(found: re.Match[str]) -> str:
        opens_sentence = text.endswith((". ", "? ", "! "), 0, found.start())
        return as_sentence("{}", words[found[1]]) if opens_sentence else words[found[1]]

    return PLACEHOLDER.sub(word, text)


def frame(scene: "ServiceScene", wording: str) -> str:
    """How to make a sentence of a wording. One in lower case is a bare command, which can take any tone."""
    if not wording[0].islower():
        return "{}"
    return scene.say(
        *("{}.", "{}.", "Please {}.", "Can you {}?", "I need you to {}.", "Could you {}, please?"),
        *("{}, please.", "When you get a moment, {}.", "Would you {}?", "I'd like you to {}."),
        *("{}.", "Do me a favour and {}.", "Any chance you could {}?", "Be so kind as to {}.", "{}, thanks."),
    )


def as_sentence(frame_: str, text: str) -> str:
    """The capital is left off a word that has to be copied as it is, such as a host's name."""
    whole = frame_.format(text)
    return sentence(whole) if whole.split()[0].replace("'s", "").rstrip(",:").isalpha() else whole


def correction(draw: Draw, wrong: str, right: str) -> str:
    return draw.say(
        f"Sorry, I mean {right}, not {wrong}.",
        f"No, wait: {right} instead of {wrong}.",
        f"I wrote {wrong}, but that should be {right}.",
        f"Scratch {wrong}, make it {right}.",
        f"Oops, not {wrong}. It's {right}.",
    )


def gap_for(scene: "ServiceScene", vague: str, name: str, kind: RequestKind, phrase: str) -> Gap:
    value = kind.picks[name]
    noun, draw = values.noun_of(name, value), scene.draw
    first = f"Which {noun} do you mean?" if value.record else f"What {noun} should I use?"
    question = draw.choice((first, f"Could you tell me the {noun}?"))
    asks_for = [noun, *noun.split(), *name.split("_")]
    # The agent may ask for the argument that the value goes into: "What is the reading?" for the units used.
    for argument in re.findall(rf"(\w+)=[^,=]*\b{name}\b(?!\.)", " ".join(kind.spec.steps)):
        asks_for += argument.split("_")
    if value.record:
        table = scene.service.tables[value.record]
        asks_for += [table.noun, *table.noun.split(), "which one", "id", "name", *table.label.split("_")]
        value = table.fields.get(table.label, value)
    if value.person:
        asks_for += ["who", "whom", "whose", "name", "person"]
    elif value.days or value.hours:
        asks_for += ["when", *(("date", "day") if value.days else ("time", "hour"))]
    elif value.range or value.money:
        asks_for += ["how many", "how much", "how long", "amount", "number", "quantity", "value", "figure"]
    elif value.one_of:
        asks_for += ["which one", "type", "kind", *value.one_of]
    elif value.words:
        asks_for += ["text", "say", "name", "called"]
    supply = draw.say(
        "It's {}.", "I forgot to say: {}.", "Go with {}.", "Oh, {}.", "That would be {}.", "Use {}."
    )
    useful = (word for word in dict.fromkeys(asks_for) if len(word) > 2 or word == "id")
    return Gap(vague, question, supply.format(phrase), tuple(word for word in useful if word != "new"))


def label_of(table: Table, record_id: str, state: ServiceState) -> str:
    """What an answer calls a record."""
    return str(state.tables[table.name].get(record_id, {}).get(table.label) or record_id)


def fact_of(scene: "ServiceScene", state: ServiceState, name: str, told: Any, value: Value | None) -> Fact:
    """What the answer has to state. A record may be given by its label or by its id."""
    if told is None or told == [] or isinstance(told, bool):
        raise Unsuitable(f"tell.{name} is empty, or a yes or no, which could be guessed")
    about = (name.removeprefix("the_").replace("_", " "),)
    if value and value.record:
        table, ids = scene.service.tables[value.record], told if isinstance(told, list) else [told]
        if state.me in ids:
            raise Unsuitable(f"tell.{name} is the user, whom an answer would call 'you'")
        labels = {key: label_of(table, key, state) for key in state.tables[table.name]}
        if len(set(labels.values())) < len(labels) or not labels.keys() >= set(ids):
            raise Unsuitable(f"tell.{name} names a record that can't be told from another")
        rivals = tuple(label for key, label in labels.items() if key not in ids)
        if isinstance(told, list):
            return Fact(tuple(labels[key] for key in dict.fromkeys(ids)), about, rivals=rivals)
        return Fact(labels[told], about, also=(told,), rivals=rivals)
    if isinstance(told, list):
        return Fact(tuple(dict.fromkeys(told)), about)
    if value and value.hours:
        spoken = values.clock(told)
        forms = (f"{told:02}:00", spoken, spoken.replace(" ", ""), spoken.replace(" ", ":00 "), f"hour {told}")
        return Fact(
            f"{told}:00",
            about,
            also=(*forms, f"at {told}", f"hour is {told}", "12 pm" * (told == 12) or spoken),
        )
    choices = value.one_of or value.words or () if value else ()
    also = tuple(value.also.get(told, ())) if value else ()
    return Fact(told, about, also, tuple(choice for choice in dict.fromkeys(choices) if choice != told))
