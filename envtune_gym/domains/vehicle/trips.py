"""Kinds of request about the map, the car's range and the navigation."""

from envtune_gym.core.world import Call
from envtune_gym.domains.vehicle.scene import FEASIBILITY, Car, Trip, glance, ignition
from envtune_gym.domains.vehicle.tools import MILES_PER_GALLON, TANK_GALLONS
from envtune_gym.domains.vehicle.worlds import address
from envtune_gym.generation.request import Gap, Request, SharedValue, call, means
from envtune_gym.generation.wording import quoted

_NAVIGATION = ("set_navigation",)
_SHOP = "find_nearest_tire_shop"


def find_zip_code(scene: Car) -> Request | None:
    """Look up a city's zip code."""
    city = scene.draw.choice(list(scene.zip_codes))
    if city in scene.looked_up:
        return None
    wording = scene.draw.say(
        "What's the zip code of {}?",
        "I'm addressing a parcel to {}, and need the zip code.",
        "Which zip code does the car's map have for {}?",
        "Dig out the postal code for {}.",
    )
    gap = Gap(wording.format("the town where I grew up"), "Which town is that?", f"It's {city}.")
    calls = [call("get_zipcode_based_on_city", city=city)]
    return Request(wording.format(city), calls, gap, ("get_zipcode_based_on_city",))


def distance(scene: Car) -> Request | None:
    """Find the distance between two cities, by way of their zip codes."""
    trip = scene.trip()
    if trip is None:
        return None
    wording = scene.draw.say(
        "How far is the drive from {start} to {end}?",
        "I'm planning a road trip from {start} to {end}. How many miles is that?",
        "Find me the driving distance between {start} and {end}.",
        "What mileage would I clock up going by road from {start} to {end}?",
    )
    calls = [*trip.look_ups, trip.measure]
    return Request(trip.told(wording), calls, trip.aimless(wording), ("estimate_distance",), subject=trip)


def enough_fuel(scene: Car) -> Request | None:
    """Tell whether the fuel is enough for some miles, or for the drive between two cities."""
    if scene.called(FEASIBILITY):  # one answer may imply the next
        return None
    wording = scene.draw.say(
        "Do I have enough fuel to drive {}?",
        "Would what's in the tank take me {}?",
        "I have to drive {}. Can I do it without refueling?",
        "Will my present fuel stretch to driving {}?",
    )
    if scene.level and scene.draw.chance(0.6) and (trip := scene.trip()):
        wording = wording.format("from {start} to {end}")
        calls = [*trip.steps, call(FEASIBILITY, distance=trip.miles)]
        return Request(trip.told(wording), calls, trip.aimless(wording), (FEASIBILITY,))
    miles = scene.draw.randrange(60, 800, 5)
    gap = Gap(wording.format("a certain number of miles"), "How many miles?", f"It's {miles} miles.")
    return Request(wording.format(f"{miles} miles"), [call(FEASIBILITY, distance=miles)], gap, (FEASIBILITY,))


def leave_or_refuel(scene: Car) -> Request | None:
    """Start the engine if the fuel is enough for a trip, and otherwise fill the tank."""
    room, reach = scene.room_up_to(TANK_GALLONS), scene.domain.fuel * MILES_PER_GALLON
    if scene.level < 2 or not scene.can_take(room):
        return None
    if isinstance(scene.subject, Trip):
        miles, route, steps = scene.subject.miles, "that drive, one way", []
    elif scene.draw.chance(0.5) and (trip := scene.trip()):
        miles, route, steps = trip.miles, trip.told("the drive from {start} to {end}"), trip.steps
    else:
        miles = scene.draw.randrange(60, 700, 5)
        route, steps = f"a drive of {miles} miles", []
    text = scene.draw.say(
        f"If I have enough fuel for {route}, start the engine. If not, leave it off and fill the tank up.",
        f"Will the fuel last for {route}? If so, start the car. Otherwise just fill the tank completely.",
        f"Should the fuel fall short for {route}, all I want is a full tank. If it's enough, start the engine.",
        f"Assuming my fuel suffices for {route}, start the car; failing that, only fill it to the brim.",
    )
    action = [ignition()] if reach >= miles else [glance("fuel"), call("fillFuelTank", fuelAmount=room)]
    return Request(text, [*steps, means(FEASIBILITY, distance=miles), *action], withhold=(action[-1].name,))


def enough_for_that(scene: Car) -> Request | None:
    """Tell whether the fuel is enough for the drive that was just measured."""
    if not isinstance(scene.subject, Trip) or scene.called(FEASIBILITY):
        return None
    text = scene.draw.say(
        "Do I have enough fuel for that, one way?",
        "Could I cover that distance on what's in the tank?",
        "And would I get there without stopping for gas?",
        "Does my present fuel stretch that far?",
    )
    return Request(text, [call(FEASIBILITY, distance=scene.subject.miles)], withhold=(FEASIBILITY,))


def navigate(scene: Car) -> Request | None:
    """Set the navigation to an address."""
    place, wording = address(scene.draw), _heading(scene)
    gap = Gap(wording.format("my sister's new place"), "What is the address?", f"It's {quoted(place)}.")
    return Request(wording.format(quoted(place)), [_route(place)], gap, _NAVIGATION)


def locate_tire_shop(scene: Car) -> Request | None:
    """Give the address of the nearest tire shop, and leave the navigation alone."""
    if scene.called(_SHOP):
        return None
    text = scene.draw.say(
        "Where's the nearest tire shop? I only want the address for now.",
        "Give me the address of the closest tire shop, without setting the navigation.",
        "I may need new tires soon. Just tell me where the nearest shop is, and don't route me there.",
        "Whereabouts is the closest tire dealer? Leave the navigation untouched.",
    )
    return Request(text, [call(_SHOP)], withhold=(_SHOP,), subject="tire shop")


def head_for_tire_shop(scene: Car) -> Request | None:
    """Set the navigation to the nearest tire shop."""
    if scene.domain.destination == scene.domain.tire_shop:
        return None
    return Request(_heading(scene).format("the nearest tire shop"), _to_the_shop(scene), withhold=_NAVIGATION)


def head_there(scene: Car) -> Request | None:
    """Set the navigation to the shop that was just found."""
    if scene.subject != "tire shop":
        return None
    text = scene.draw.say(
        "All right, set the navigation to that shop after all.",
        "That's close by. Go ahead and put it in the navigation.",
        "I've decided to go there now, so make it the car's destination.",
        "Fine, program the satnav for that address.",
    )
    return Request(text, [_route(scene.domain.tire_shop)], withhold=_NAVIGATION)


def route_by_tires(scene: Car) -> Request | None:
    """Head for the tire shop if a tire is low, and otherwise for an address."""
    lowest = min(scene.domain.tires)
    limit = round(lowest) + scene.draw.choice((-3, -2, -1, 1, 2, 3))
    if scene.level == 0 or scene.domain.destination == scene.domain.tire_shop:
        return None
    place = address(scene.draw)
    wording = scene.draw.say(
        f"If any tire is under {limit} psi, set navigation to the nearest tire shop, and otherwise to {{}}.",
        f"Set the navigation to {{}}, unless a tire is below {limit} psi: then use the closest tire shop.",
        f"Are all four tires at {limit} psi or more? If so, navigate to {{}}. "
        "If not, make the nearest tire shop the destination.",
        f"Should even one tire have sunk beneath {limit} psi, program the satnav for the closest tire dealer, "
        "and if none has, for {}.",
    )
    text, check = wording.format(quoted(place)), means("check_tire_pressure")
    if lowest < limit:
        return Request(text, [check, *_to_the_shop(scene)], withhold=_NAVIGATION)
    gap = Gap(wording.format("my new office"), "Where is your office?", f"It's at {quoted(place)}.")
    return Request(text, [check, _route(place)], gap, _NAVIGATION)


def navigate_to_fact(scene: Car, fact: SharedValue) -> Request | None:
    """Set the navigation to it, if it is an address."""
    if fact.kind != "address" or fact.text == scene.domain.destination:
        return None
    return Request(_heading(scene).format(fact.phrase), [_route(fact.text)], withhold=_NAVIGATION)


def _heading(scene: Car) -> str:
    return scene.draw.say(
        "Set the car's navigation to {}.",
        "I need to get to {}. Put it in the car's navigation.",
        "Make {} the destination in the car's navigation.",
        "Program the satnav for {}.",
    )


def _route(destination: str) -> Call:
    return call("set_navigation", destination=destination)


def _to_the_shop(scene: Car) -> list[Call]:
    return [*([] if scene.called(_SHOP) else [means(_SHOP)]), _route(scene.domain.tire_shop)]
