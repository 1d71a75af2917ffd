"""Requests about airport codes."""

from envtune_gym.authoring import Fact, Request, call
from envtune_gym.domains.travel.flights import AIRPORTS
from envtune_gym.domains.travel.initial_state import TOWNS
from envtune_gym.domains.travel.requests import gaps
from envtune_gym.domains.travel.scene import TravelScene
from envtune_gym.generation.scene import require
from envtune_gym.generation.wording import listing


def list_airports(scene: TravelScene) -> Request:
    """List the codes of all airports. It is rare at level 0, since the answer can be memorised."""
    require(scene.level or scene.draw.chance(0.2))
    text = scene.draw.say(
        "Which airports does the travel agency serve? List all their codes.",
        "Give me the codes of all the airports that the travel agency knows.",
        "I haven't settled on a destination. Show me the full list of airport codes.",
        "What are the codes of the airports that I can fly between? I want them all.",
        "For inspiration, I'd like to browse the code of every airport on offer.",
        "Write out the travel agency's complete list of airport codes.",
    )
    codes = tuple(AIRPORTS.values())
    each = listing(codes)
    answers = (f"The agency serves {each}.", f"The airport codes are {each}.", f"You can choose from {each}.")
    return scene.ask(text, [call("list_all_airports")], answers, facts=[Fact(codes)])


def find_airport(scene: TravelScene) -> Request:
    """Look up the code of a town's airport."""
    draw, town = scene.draw, unseen_town(scene)
    code, home = AIRPORTS[town], draw.choice(("my cousin's town", "my home town", "the town where I work"))
    place = gaps.TOWN.detail(f"{home} ({town})" if draw.chance(0.6) else town, home, town)
    wording = draw.say(
        f"Which airport is closest to {place}? I need its code.",
        f"I'm going to visit {place}. What is the code of the nearest airport?",
        f"Find out the code of the airport that serves {place}.",
        f"What is the airport code for {place}?",
        f"Which airport code would I use if I were headed for {place}?",
        f"Tell me the three-letter code of the airport nearest to {place}.",
    )
    answer = draw.choice(("The nearest airport to {} is {}.", "{} is served by {}.", "The code for {} is {}."))
    others = {AIRPORTS[other] for other in TOWNS} - scene.used_airports - scene.known_ids - {code}
    fact = Fact(code, about=("airport", "code"), rivals=tuple(sorted(others)))
    find = call("get_nearest_airport_by_city", location=town)
    withhold = (find.name, "list_all_airports")
    return scene.ask(wording, [find], answer.format(town, code), place, withhold=withhold, facts=[fact])


def unseen_town(scene: TravelScene) -> str:
    """A town whose airport code the agent can't have seen yet."""
    town = scene.draw.word(TOWNS)
    require(scene.opening or AIRPORTS[town] not in scene.used_airports | scene.known_ids)
    return town
