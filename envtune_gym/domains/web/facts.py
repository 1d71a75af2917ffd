"""Makes up towns, colleges, firms, people and books, and writes a web about them."""

from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

from envtune_gym.domains.web.offline import Page, Site

_EACH_KIND = 5
_SYLLABLES = (
    "bar bel cor dal dun el fen gar hol is jor kel lor mar nor ol pel quin ras sel tor ul van wil yar zen"
)
_ENDINGS = "a ard by en ett ford ick ine is ley on ow"
_NAMES = {
    "town": ("{}", "North {}"),
    "college": ("{} College", "{} Institute"),
    "firm": ("{} Works", "{} Holdings"),
    "person": ("{1} {0}", "{2} {0}"),
    "book": ("The {} Letters", "The {} Diaries"),
}
_ASIDES = (
    "This entry was last reviewed in spring.",
    "Readers have asked for more pictures.",
    "Several older sources spell the name differently.",
    "A longer account is being prepared.",
    "Local papers have covered it more than once.",
    "Comments on this page are closed.",
)


class Relation(NamedTuple):
    """A kind of fact.

    Attributes:
        value: The kind of thing that it names, or the range of its number.
        states: The sentence on the subject's page.
        phrases: Ways to refer to the value. The last is only for the `test` split.
        search: What to add to the subject's name to find it.
    """

    value: str | range
    states: str
    phrases: tuple[str, ...]
    search: str


RELATIONS = {
    "town": (
        Relation(
            "person", "The mayor of {} is {}.", ("the mayor of {}", "the person who is mayor of {}"), "mayor"
        ),
        Relation(
            "firm",
            "The largest employer in {} is {}.",
            ("the largest employer in {}", "the firm that employs the most people in {}"),
            "largest employer",
        ),
        Relation(
            range(2000, 90_000),
            "The population of {} is {}.",
            ("the population of {}", "the number of inhabitants of {}"),
            "population",
        ),
    ),
    "college": (
        Relation(
            "town",
            "The campus of {} is in {}.",
            ("the town where the campus of {} is", "the home town of {}"),
            "campus",
        ),
        Relation(
            "person",
            "The president of {} is {}.",
            ("the president of {}", "the person who presides over {}"),
            "president",
        ),
        Relation(
            range(1400, 1990),
            "{} opened in {}.",
            ("the year in which {} opened", "the opening year of {}"),
            "opened",
        ),
    ),
    "firm": (
        Relation(
            "person", "The founder of {} is {}.", ("the founder of {}", "the person who started {}"), "founder"
        ),
        Relation(
            "town",
            "{} has its headquarters in {}.",
            ("the town where {} has its headquarters", "the seat of {}"),
            "headquarters",
        ),
        Relation(
            range(40, 9000),
            "{} has {} employees.",
            ("the number of employees of {}", "the size of the staff of {}"),
            "employees",
        ),
    ),
    "person": (
        Relation("town", "{} was born in {}.", ("the birthplace of {}", "the native town of {}"), "born"),
        Relation(
            "college",
            "{} graduated from {}.",
            ("the college from which {} graduated", "the alma mater of {}"),
            "graduated",
        ),
        Relation(
            "book",
            "The favourite book of {} is {}.",
            ("the favourite book of {}", "the book best loved by {}"),
            "favourite book",
        ),
    ),
    "book": (
        Relation("person", "The author of {} is {}.", ("the author of {}", "the writer of {}"), "author"),
        Relation(
            "firm",
            "The publisher of {} is {}.",
            ("the publisher of {}", "the firm that brought out {}"),
            "publisher",
        ),
        Relation(
            range(90, 900), "{} has {} pages.", ("the number of pages of {}", "the page count of {}"), "pages"
        ),
    ),
}


@dataclass(eq=False)
class Thing:
    kind: str
    name: str
    facts: dict[Relation, "Thing"] = field(default_factory=dict)

    @property
    def url(self) -> str:
        return f"https://almanac.example/{self.kind}/{self.name.lower().replace(' ', '-')}"


def make_things(random: Random) -> list[Thing]:
    """Each has a namesake with other facts, which a careless search confuses it with."""
    syllables, endings = _SYLLABLES.split(), _ENDINGS.split()
    words: dict[str, None] = {}
    while len(words) < 3 * _EACH_KIND * len(_NAMES):
        words["".join([*random.sample(syllables, 2), random.choice(endings)]).capitalize()] = None
    unused = iter(words)
    things = []
    for kind, forms in _NAMES.items():
        for _ in range(_EACH_KIND):
            parts = next(unused), next(unused), next(unused)
            things += [Thing(kind, form.format(*parts)) for form in forms]
    by_kind = {kind: [thing for thing in things if thing.kind == kind] for kind in _NAMES}
    for thing in things:
        for relation in RELATIONS[thing.kind]:
            value = relation.value
            is_number = isinstance(value, range)
            thing.facts[relation] = (
                Thing("number", str(random.choice(value))) if is_number else random.choice(by_kind[str(value)])
            )
    return things


def write_site(things: list[Thing], random: Random, *, long: bool) -> Site:
    """A page for each thing, and a few forum posts that say that their own guess is a guess."""
    pages = []
    for thing in things:
        sentences = [relation.states.format(thing.name, value.name) for relation, value in thing.facts.items()]
        sentences += random.sample(_ASIDES, 2)
        sentences += (f"Note {n}: {random.choice(_ASIDES)}" for n in range(1, 100) if long)
        random.shuffle(sentences)
        pages.append(Page(thing.url, thing.name, tuple(sentences)))
    for number, thing in enumerate(random.sample(things, len(things) // 3)):
        relation, truth = random.choice([*thing.facts.items()])
        guesses = [other.facts[relation].name for other in things if other.kind == thing.kind]
        if wrong := [guess for guess in guesses if guess != truth.name]:
            rumour = (
                f"Just a guess, and probably wrong: {relation.states.format(thing.name, random.choice(wrong))}"
            )
            pages.append(
                Page(
                    f"https://forum.example/thread/{number}", f"Unchecked rumours about {thing.name}", (rumour,)
                )
            )
    random.shuffle(pages)
    return Site(tuple(pages))
