"""Requests about airport codes."""

from envtune_gym.authoring import Fact, Request, call
from envtune_gym.domains.travel.flights import AIRPORTS
from envtune_gym.domains.travel.initial_state import TOWNS
from envtune_gym.domains.travel.requests import gaps
from envtune_gym.domains.travel.scene import TravelScene
from envtune_gym.generation.phrasing import ask_for
from envtune_gym.generation.scene import require
from envtune_gym.generation.wording import listing


def list_airports(scene: TravelScene) -> Request:
    """List the codes of all airports. It is rare at level 0, since the answer can be memorised."""
    require(scene.level or scene.draw.chance(0.2))
    wanted = scene.draw.say("the codes of all the airports that I can fly to", "the full list of airport codes")
    text = ask_for(scene.draw, wanted, "I haven't settled on a destination.", "I need inspiration.")
    codes = tuple(AIRPORTS.values())
    each = listing(codes)
    answers = (f"The agency serves {each}.", f"The airport codes are {each}.", f"You can choose from {each}.")
    return scene.ask(text, [call("list_all_airports")], answers, facts=[Fact(codes)])


def find_airport(scene: TravelScene) -> Request:
    """Look up the code of a town's airport."""
    draw, town = scene.draw, unseen_town(scene)
    code, home = AIRPORTS[town], draw.choice(("my cousin's place", "my parents' house", "our branch office"))
    place = gaps.TOWN.detail(f"{home} in {town}" if draw.chance(0.6) else town, home, town)
    wording = draw.say(
        f"Which airport is closest to {place}? I need its code.",
        f"I'm going to visit {place}. What's the code of the nearest airport?",
        f"I always mix up airport codes. Which one do I want for {place}?",
        f"Where do I fly into for {place}? Just the code is fine.",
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
