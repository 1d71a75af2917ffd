"""Requests that find the tire shop or set the navigation."""

from dataclasses import replace

from envtune_gym.authoring import Fact, Gap, Request, call, prerequisite
from envtune_gym.domains.vehicle.initial_state import address, sample_place
from envtune_gym.domains.vehicle.requests import gaps
from envtune_gym.domains.vehicle.scene import VehicleScene
from envtune_gym.generation.wording import quoted

_SHOP = "find_nearest_tire_shop"
_SHORT_FORMS = {"Avenue": "Ave", "Street": "St", "Road": "Rd", "Lane": "Ln"}


def navigate(scene: VehicleScene) -> Request | None:
    """Set the navigation to an address."""
    wording, detail = navigation_wording(scene), scene.detail
    if detail.place:
        if scene.state.destination == detail.address:
            return None
        return navigation_request(scene, wording.format(detail.place), detail.address)
    street, place = address(scene.draw), sample_place(scene.draw)
    gap = gaps.ADDRESS.gap(scene.draw, wording.format(place), quoted(street))
    text = wording.format(f"{place} at {quoted(street)}" if scene.draw.chance(0.7) else quoted(street))
    return navigation_request(scene, text, street, gap)


def locate_tire_shop(scene: VehicleScene) -> Request | None:
    """Give the address of the nearest tire shop, and leave the navigation alone."""
    if scene.called(_SHOP):
        return None
    text = scene.draw.say(
        "Where's the nearest tire shop? I only want the address for now.",
        "Give me the address of the closest tire shop, without setting the navigation.",
        "I may need new tires soon. Just tell me where the nearest shop is, and don't route me there.",
        "What's the address of the nearest tire shop? No need to navigate there yet.",
        "Whereabouts is the closest tire dealer? Leave the navigation untouched.",
        "Find me the nearest tire shop's address, but don't set a route.",
    )
    shop = scene.state.tire_shop
    street, town, _ = shop.split(", ")
    start, kind = street.rsplit(" ", 1)
    facts = [Fact(street, also=(f"{start} {_SHORT_FORMS[kind]}",)), Fact(town)]
    answer = scene.one_of(f"The nearest tire shop is at {shop}.", f"The closest one is at {shop}.")
    return Request(text, [call(_SHOP)], withhold=(_SHOP,), subject="tire shop", facts=facts, answer=answer)


def head_for_tire_shop(scene: VehicleScene) -> Request | None:
    """Set the navigation to the nearest tire shop."""
    if scene.state.destination == scene.state.tire_shop:
        return None
    return _shop_request(scene, navigation_wording(scene).format("the nearest tire shop"))


def head_there(scene: VehicleScene) -> Request | None:
    """Set the navigation to the tire shop that was just found."""
    if scene.subject != "tire shop":
        return None
    decided = scene.draw.say("All right.", "That's close by.", "I'll go after all.", "I've changed my mind.")
    return _shop_request(scene, f"{decided} {navigation_wording(scene).format('the shop')}")


def route_by_tires(scene: VehicleScene) -> Request | None:
    """Navigate to the tire shop if a tire is low, and otherwise to an address."""
    lowest = min(scene.state.tires)
    limit = round(lowest) + scene.draw.choice((-3, -2, -1, 1, 2, 3))
    if scene.level == 0 or scene.state.destination == scene.state.tire_shop:
        return None
    street = address(scene.draw)
    wording = scene.draw.say(
        f"If any tire is under {limit} psi, set navigation to the nearest tire shop, and otherwise to {{}}.",
        f"Set the navigation to {{}}, unless a tire is below {limit} psi: then use the closest tire shop.",
        f"Are all four tires at {limit} psi or more? If so, navigate to {{}}. "
        "If not, make the nearest tire shop the destination.",
        f"Should even one tire have sunk beneath {limit} psi, program the satnav for the closest tire dealer, "
        "and if none has, for {}.",
    )
    place = scene.draw.choice(("my new office", "my daughter's school", "my gym"))
    text = wording.format(f"{place} at {quoted(street)}")
    if lowest < limit:
        request = _shop_request(scene, text)
    else:
        gap = gaps.ADDRESS.gap(scene.draw, wording.format(place), quoted(street))
        request = navigation_request(scene, text, street, gap)
    answer = f"The softest tire is at {lowest:g} psi. {request.answer}"
    return replace(request, answer=answer).after(prerequisite("check_tire_pressure"))


def navigation_wording(scene: VehicleScene) -> str:
    return scene.draw.say(
        "Set the car's navigation to {}.",
        "I need to get to {}. Put it in the car's navigation.",
        "Make {} the destination in the car's navigation.",
        "Route the car to {}, please.",
        "Program the satnav for {}.",
        "I'm driving to {}. Have the car's navigation take me there.",
    )


def navigation_request(scene: VehicleScene, text: str, destination: str, gap: Gap | None = None) -> Request:
    answer = scene.one_of(f"The navigation is set to {destination}.", f"I've set the route to {destination}.")
    calls = [call("set_navigation", destination=destination)]
    return Request(text, calls, gap=gap, withhold=("set_navigation",), answer=answer)


def _shop_request(scene: VehicleScene, text: str) -> Request:
    request = navigation_request(scene, text, scene.state.tire_shop)
    return request if scene.called(_SHOP) else request.after(prerequisite(_SHOP))
