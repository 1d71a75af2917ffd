"""Requests about airport codes."""

from envtune_gym.authoring import Fact, Request, call
from envtune_gym.domains.travel.flights import AIRPORTS
from envtune_gym.domains.travel.initial_state import TOWNS
from envtune_gym.domains.travel.requests import gaps
from envtune_gym.domains.travel.scene import TravelScene
from envtune_gym.generation.wording import listing


def list_airports(scene: TravelScene) -> Request | None:
    """List the codes of all airports."""
    if scene.skip_at_level_0(keep=0.2):
        return None
    text = scene.draw.say(
        "Which airports does the travel agency serve? List all their codes.",
        "Give me the codes of all the airports that the travel agency knows.",
        "I haven't settled on a destination. Show me the full list of airport codes.",
        "What are the codes of the airports that I can fly between? I want them all.",
        "For inspiration, I'd like to browse the code of every airport on offer.",
        "Write out the travel agency's complete list of airport codes.",
    )
    codes = tuple(AIRPORTS.values())
    answers = ("The agency serves {}.", "The airport codes are {}.", "You can choose from {}.")
    return Request(
        text,
        [call("list_all_airports")],
        withhold=("list_all_airports",),
        facts=[Fact(codes)],
        answer=scene.draw.choice(answers).format(listing(codes)),
    )


def find_airport(scene: TravelScene) -> Request | None:
    """Look up the code of a town's airport."""
    draw, town = scene.draw, unseen_town(scene)
    if town is None:
        return None
    wording = draw.say(
        "Which airport is closest to {}? I need its code.",
        "I'm going to visit {}. What is the code of the nearest airport?",
        "Find out the code of the airport that serves {}.",
        "What is the airport code for {}?",
        "Which airport code would I use if I were headed for {}?",
        "Tell me the three-letter code of the airport nearest to {}.",
    )
    code, place = AIRPORTS[town], draw.choice(("my cousin's town", "my home town", "the town where I work"))
    answer = draw.choice(("The nearest airport to {} is {}.", "{} is served by {}.", "The code for {} is {}."))
    others = {AIRPORTS[other] for other in TOWNS} - scene.used_airports - scene.known_ids - {code}
    return Request(
        wording.format(f"{place} ({town})" if draw.chance(0.6) else town),
        [call("get_nearest_airport_by_city", location=town)],
        gap=gaps.TOWN.gap(draw, wording.format(place), town),
        withhold=("get_nearest_airport_by_city", "list_all_airports"),
        facts=[Fact(code, about=("airport", "code"), rivals=tuple(sorted(others)))],
        answer=answer.format(town, code),
    )


def unseen_town(scene: TravelScene) -> str | None:
    """A town whose airport code the agent can't have seen yet."""
    town = scene.draw.word(TOWNS)
    return town if scene.opening or AIRPORTS[town] not in scene.used_airports | scene.known_ids else None
