"""Generates towns, colleges, firms, people and books with facts that link them, and web pages about them."""

from dataclasses import dataclass, field
from itertools import combinations, permutations
from random import Random

from envtune_gym.domains.web.offline import Page, Site

_EACH_KIND = 5
_SYLLABLES = (
    "bar bel cor dal dun el fen gar hol is jor kel lor mar nor ol pel quin ras sel tor ul van wil yar zen"
)
_ENDINGS = "a ard by en ett ford ick ine is ley on ow"
_WORDS = sorted(
    {f"{a}{b}{end}".capitalize() for a, b in permutations(_SYLLABLES.split(), 2) for end in _ENDINGS.split()}
)
_NAMES = {
    "town": ("{}", "North {}"),
    "college": ("{} College", "{} Institute"),
    "firm": ("{} Works", "{} Holdings"),
    "person": ("{1} {0}", "{2} {0}"),
    "book": ("The {} Letters", "The {} Diaries"),
}
_FILLER = (
    "This entry was last reviewed in spring.",
    "Readers have asked for more pictures.",
    "Several older sources spell the name differently.",
    "A longer account is being prepared.",
    "Local papers have covered it more than once.",
    "Comments on this page are closed.",
)
_FILLER_PAIRS = tuple(combinations(_FILLER, 2))
_NOTES = tuple(tuple(f"Note {number}: {filler}" for filler in _FILLER) for number in range(1, 100))


@dataclass(frozen=True, eq=False)
class Relation:
    """A kind of fact.

    Attributes:
        value: The kind of entity that it names, or the range of its number.
        sentence: How the subject's page states it.
        phrases: Ways to refer to the value. The last is only for the `test` split.
        search: What to add to the subject's name to find it.
    """

    value: str | range
    sentence: str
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
class Entity:
    kind: str
    name: str
    facts: dict[Relation, "Entity"] = field(default_factory=dict)

    @property
    def url(self) -> str:
        return f"https://almanac.example/{self.kind}/{self.name.lower().replace(' ', '-')}"


def make_entities(random: Random) -> list[Entity]:
    """Entities come in pairs with similar names ("Elby" and "North Elby"), which a careless search confuses."""
    unused = iter(random.sample(_WORDS, 3 * _EACH_KIND * len(_NAMES)))
    entities = []
    for kind, forms in _NAMES.items():
        for _ in range(_EACH_KIND):
            parts = next(unused), next(unused), next(unused)
            entities += [Entity(kind, form.format(*parts)) for form in forms]
    by_kind = {kind: [entity for entity in entities if entity.kind == kind] for kind in _NAMES}
    for entity in entities:
        for relation in RELATIONS[entity.kind]:
            value = relation.value
            is_number = isinstance(value, range)
            entity.facts[relation] = (
                Entity("number", str(random.choice(value))) if is_number else random.choice(by_kind[str(value)])
            )
    return entities


def write_site(entities: list[Entity], random: Random, *, long: bool) -> Site:
    """A page for each entity, and some forum posts with wrong facts that are marked as guesses."""
    pages = []
    for entity in entities:
        sentences = [
            relation.sentence.format(entity.name, value.name) for relation, value in entity.facts.items()
        ]
        sentences += random.choice(_FILLER_PAIRS)
        sentences += map(random.choice, _NOTES if long else ())
        sentences.sort(key=lambda _: random.random())  # twice as fast as `shuffle`
        pages.append(Page(entity.url, entity.name, tuple(sentences)))
    for number, entity in enumerate(random.sample(entities, len(entities) // 3)):
        relation, truth = random.choice([*entity.facts.items()])
        guesses = [other.facts[relation].name for other in entities if other.kind == entity.kind]
        if wrong := [guess for guess in guesses if guess != truth.name]:
            claim = relation.sentence.format(entity.name, random.choice(wrong))
            url, title = f"https://forum.example/thread/{number}", f"Unchecked rumours about {entity.name}"
            pages.append(Page(url, title, (f"Just a guess, and probably wrong: {claim}",)))
    random.shuffle(pages)
    return Site(tuple(pages))
