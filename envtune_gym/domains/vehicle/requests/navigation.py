"""Requests that find the tire shop or set the navigation."""

from dataclasses import replace

from envtune_gym.authoring import Draw, Fact, Request, call, prerequisite
from envtune_gym.domains.vehicle.initial_state import PLACES, address
from envtune_gym.domains.vehicle.requests import gaps
from envtune_gym.domains.vehicle.scene import VehicleScene
from envtune_gym.generation.gaps import Detail
from envtune_gym.generation.phrasing import ask_for, ask_to
from envtune_gym.generation.scene import require
from envtune_gym.generation.wording import quoted

_SHOP = "find_nearest_tire_shop"
_SHORT_FORMS = {"Avenue": "Ave", "Street": "St", "Road": "Rd", "Lane": "Ln"}
_WHY_SHOP = ("My treads are nearly gone.", "I'm due for winter tires.", "My spare is flat.")


def navigate(scene: VehicleScene) -> Request:
    """Set the navigation to an address."""
    draw, reasons = scene.draw, ("I always get lost.", "I'm expected there soon.", "I don't know the way.")
    if known := scene.told("address"):
        return navigation_request(scene, route_to(draw, known.name, *reasons), known.value)
    street, place = address(draw), draw.choice(PLACES)
    where = gaps.ADDRESS.detail(f"{place} at " * draw.chance(0.7) + quoted(street), place, quoted(street))
    return navigation_request(scene, route_to(draw, str(where), *reasons), street, where)


def locate_tire_shop(scene: VehicleScene) -> Request:
    """Give the address of the nearest tire shop, and leave the navigation alone."""
    require(not scene.called(_SHOP))
    draw, shop = scene.draw, scene.state.tire_shop
    question = ask_for(draw, "the address of the nearest tire shop", *_WHY_SHOP)
    stay = draw.say("Don't route me there yet.", "No need to navigate there.", "Leave the navigation alone.")
    street, town, _ = shop.split(", ")
    start, kind = street.rsplit(" ", 1)
    facts = [Fact(street, also=(f"{start} {_SHORT_FORMS[kind]}",)), Fact(town)]
    answers = (f"The nearest tire shop is at {shop}.", f"The closest one is at {shop}.")
    return scene.ask(f"{question} {stay}", [call(_SHOP)], answers, subject="tire shop", facts=facts)


def head_for_tire_shop(scene: VehicleScene) -> Request:
    """Set the navigation to the nearest tire shop."""
    return _shop_request(scene, route_to(scene.draw, "the nearest tire shop", *_WHY_SHOP))


def head_there(scene: VehicleScene) -> Request:
    """Set the navigation to the tire shop that was just found."""
    require(scene.subject == "tire shop")
    decided = scene.draw.say("All right.", "That's close by.", "I'll go after all.", "I've changed my mind.")
    return _shop_request(scene, f"{decided} {route_to(scene.draw, 'that shop')}")


def route_by_tires(scene: VehicleScene) -> Request:
    """Navigate to the tire shop if a tire is low, and otherwise to an address."""
    require(scene.level and scene.state.destination != scene.state.tire_shop)
    draw, lowest, street = scene.draw, min(scene.state.tires), address(scene.draw)
    limit = round(lowest) + draw.choice((-3, -2, -1, 1, 2, 3))
    place = draw.choice(("my new office", "my daughter's school", "my gym"))
    where = gaps.ADDRESS.detail(f"{place} at {quoted(street)}", place, quoted(street))
    wording = draw.say(
        f"If any tire is under {limit} psi, route me to the nearest tire shop, and otherwise to {where}.",
        f"Set the navigation to {where}, unless a tire is below {limit} psi. Then it's the closest tire shop.",
        f"Is any tire below {limit} psi? Then navigate to the nearest tire shop, and if not, to {where}.",
        f"I hit a curb. If a tire is under {limit} psi, set the GPS for the nearest tire shop, else {where}.",
    )
    if lowest < limit:
        request = _shop_request(scene, wording)
    else:
        request = navigation_request(scene, wording, street, where)
    answer = f"The softest tire is at {lowest:g} psi. {request.answer}"
    return replace(request, answer=answer).after(prerequisite("check_tire_pressure"))


def route_to(draw: Draw, place: str, *reasons: str) -> str:
    action = draw.say("set the navigation to", "route the car to", "navigate to", "set the car's GPS for")
    return ask_to(draw, f"{action} {place}", *reasons)


def navigation_request(scene: VehicleScene, wording: str, destination: str, *details: Detail) -> Request:
    require(destination != scene.state.destination)
    answers = (f"The navigation is set to {destination}.", f"I've set the route to {destination}.")
    return scene.ask(wording, [call("set_navigation", destination=destination)], answers, *details)


def _shop_request(scene: VehicleScene, wording: str) -> Request:
    request = navigation_request(scene, wording, scene.state.tire_shop)
    return request if scene.called(_SHOP) else request.after(prerequisite(_SHOP))
