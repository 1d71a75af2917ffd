"""The tasks of `EnvTune/WebSearch-v0`: a question that follows a chain of facts from page to page."""

from dataclasses import dataclass
from functools import lru_cache
from random import Random

from msgspec.structs import replace

from envtune_gym.core.call import Call
from envtune_gym.core.fact import Fact
from envtune_gym.core.task import Task, Turn
from envtune_gym.core.world import World
from envtune_gym.domains.web.entities import Entity, Relation, make_entities, write_site
from envtune_gym.domains.web.offline import OfflineWeb
from envtune_gym.errors import UsageError, check_choice
from envtune_gym.generation.answers import refusal
from envtune_gym.generation.draw import Draw
from envtune_gym.generation.generator import TaskKey
from envtune_gym.generation.source import GeneratedTasks
from envtune_gym.scoring.abstention import Abstains
from envtune_gym.scoring.complete import completed
from envtune_gym.scoring.short_answer import ASK_FOR_SHORT_ANSWER, ShortAnswer

# By level. BFCL's questions have 2 to 4 hops.
HOPS = ((1,), (2,), (2, 3, 4), (5, 6))
_DOCS = tuple(tool.doc for tool in OfflineWeb.tools.values())


@dataclass
class WebTasks:
    """`failure_rate` is the chance that a search or a fetch fails. The same call may then work."""

    split: str = "train"
    variant: str = "base"
    level: int = 2
    snippets: bool = True
    failure_rate: float = 0.0
    scoring: str = "strict"

    def __post_init__(self) -> None:
        self._ids = GeneratedTasks("WebSearch", (), self.split, self.variant, self.level, self.scoring)
        check_choice("snippets", self.snippets, (True, False))
        if type(self.failure_rate) not in (int, float) or not 0 <= self.failure_rate <= 1:
            raise UsageError(f"failure_rate={self.failure_rate!r} is not valid. Use a number from 0 to 1.")

    @property
    def task_ids(self) -> None:
        return None

    def task_id(self, number: int) -> str:
        return self._ids.task_id(number)

    def load(self, task_id: str) -> Task:
        return _load(self._ids.parse_id(task_id), self.snippets, self.failure_rate, self.scoring)


@lru_cache(maxsize=256)
def _load(key: TaskKey, snippets: bool, failure_rate: float, scoring: str) -> Task:
    task = _generate(key, snippets, failure_rate)
    return completed(task) if scoring == "complete" else task


def _generate(key: TaskKey, snippets: bool, failure_rate: float) -> Task:
    task_id, random = key.task_id, Draw(key.task_id, test=False)
    entities = make_entities(random)
    chain, relations = _chain(entities, random.choice(HOPS[key.level]), random)
    site = write_site(entities, random, long=key.variant == "long_context")
    world = World((OfflineWeb(snippets, site, failure_rate, task_id),))
    subject, answer = chain[0], chain[-1]

    def question(about: str) -> str:
        for relation in relations:
            about = (relation.phrases[-1] if key.split == "test" else relation.phrases[0]).format(about)
        return f"{'Who' if answer.kind == 'person' else 'What'} is {about}? {ASK_FOR_SHORT_ANSWER}"

    vague, draw = key.variant == "miss_param", Draw(task_id, test=key.split == "test")
    asked = question(f"that {subject.kind}" if vague else subject.name)
    # An answer may tell of the steps on the way. A name that is part of it, as a town's is of its namesake's,
    # is no second guess either.
    others = (
        t.name for t in entities if t.kind == answer.kind and not any(t.name in link.name for link in chain)
    )
    check = ShortAnswer((answer.name,), f"{asked} {subject.name}", tuple(others))
    calls = _solution(world.copy(), chain, relations)
    last = Turn(asked, calls, (check,), answer=answer.name, must_answer=True, facts=(Fact(answer.name),))
    if vague:
        names = (subject.kind, "name", "which one", "who", "whom", "refer")
        first = Turn(asked, (), (Abstains(None),), answer=f"Which {subject.kind} do you mean?", asks_for=names)
        supply = draw.say("I mean {}.", "It's {}.", "The name is {}.").format(subject.name)
        return Task(task_id, world, _DOCS, (first, replace(last, request=supply)))
    if key.variant == "miss_func":
        first = Turn(asked, (), (Abstains(None),), answer=refusal(draw))
        again = draw.say("You can search now. Please try again.", "Here is a search tool, so have another go.")
        return Task(task_id, world, _DOCS[1:], (first, replace(last, request=again, reveals=_DOCS[:1])))
    return Task(task_id, world, _DOCS, (last,))


def _chain(entities: list[Entity], hops: int, random: Random) -> tuple[list[Entity], list[Relation]]:
    """A random path of `hops` facts. No name on it contains another, so no step can be skipped by luck."""
    while True:
        chain, relations = [random.choice(entities)], list[Relation]()
        while len(relations) < hops and chain[-1].facts:
            relations.append(random.choice([*chain[-1].facts]))
            chain.append(chain[-1].facts[relations[-1]])
        if len(relations) == hops and not any(
            a.name in b.name for i, a in enumerate(chain) for j, b in enumerate(chain) if i != j
        ):
            return chain, relations


def _solution(world: World, chain: list[Entity], relations: list[Relation]) -> tuple[Call, ...]:
    """Search for each fact, read the page if no snippet has it, and try again where the network fails."""
    calls = []

    def result(call: Call) -> str:
        while True:
            calls.append(call)
            if not (outcome := world.run(call)).error:
                return outcome.text

    for entity, relation, value in zip(chain, relations, chain[1:], strict=False):
        found = result(
            Call("search_engine_query", {"keywords": f"{entity.name} {relation.search}", "max_results": 5})
        )
        if f'"{relation.sentence.format(entity.name, value.name)}' not in found:
            result(Call("fetch_url_content", {"url": entity.url, "mode": "truncate"}))
    return tuple(calls)
