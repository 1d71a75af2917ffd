"""Kinds of request about the map, the car's range and the navigation."""

from envtune_gym.authoring import Call, Fact, Gap, Request, SharedValue, call, prerequisite
from envtune_gym.domains.vehicle import gaps
from envtune_gym.domains.vehicle.fuel import added
from envtune_gym.domains.vehicle.habits import sample_errand
from envtune_gym.domains.vehicle.scene import FEASIBILITY, Trip, VehicleScene, glance, ignition
from envtune_gym.domains.vehicle.tools import MILES_PER_GALLON, TANK_GALLONS
from envtune_gym.domains.vehicle.worlds import address
from envtune_gym.generation.wording import quoted

_NAVIGATION = ("set_navigation",)
_SHOP = "find_nearest_tire_shop"
_MANAGE = ("make", "drive", "cover", "reach", "manage", "complete")
_ENOUGH = ("enough", "sufficient", "feasible", "last", *(f"can {verb}" for verb in _MANAGE))
_TOO_LITTLE = (
    *("insufficient", "run out", "fall short", "too little", "too low", "need to refuel", "need more fuel"),
    *(f"can not {verb}" for verb in _MANAGE),
)
_SHORT_FORMS = {"Avenue": "Ave", "Street": "St", "Road": "Rd", "Lane": "Ln"}


def find_zip_code(scene: VehicleScene) -> Request | None:
    """Look up a city's zip code."""
    city = scene.draw.choice(list(scene.zip_codes))
    if city in scene.looked_up:
        return None
    wording = scene.draw.say(
        "What's the zip code of {}?",
        "I'm addressing a parcel to {}, and need the zip code.",
        "Which zip code does the car's map have for {}?",
        "Look up the zip code for {}.",
        "Dig out the postal code for {}.",
        "A form wants the zip code of {}. What is it?",
    )
    place, code = scene.place(city, city), scene.zip_codes[city]
    gap = gaps.CITY.gap(scene.draw, wording.format(place.home), city) if place.home else None
    look_up = call("get_zipcode_based_on_city", city=city)
    rivals = tuple(scene.zip_codes[other] for other in scene.zip_codes if other != city)
    # A chatty answer may recall the codes that came up before.
    fact = Fact(code, ("zip", "code"), rivals=() if scene.looked_up else rivals)
    answer = scene.says(f"The zip code of {city} is {code}.", f"{city}'s zip code is {code}.")
    text = wording.format(place.phrase)
    return Request(text, [look_up], gap, (look_up.name,), subject=place, facts=[fact], answer=answer)


def distance(scene: VehicleScene) -> Request | None:
    """Find the distance between two cities, by way of their zip codes."""
    trip = scene.trip(loosely=True)
    wording = scene.draw.say(
        "How far is the drive from {start} to {end}?",
        "I'm planning a road trip from {start} to {end}. How many miles is that?",
        "Find me the driving distance between {start} and {end}.",
        "How many miles is it by car from {start} to {end}?",
        "What mileage would I clock up going by road from {start} to {end}?",
        "If I drive from {start} to {end}, what distance will I cover?",
    )
    answer = scene.says(f"The drive is {trip.miles:g} miles.", f"It's {trip.miles:g} miles to {trip.end.city}.")
    calls, gap = [*trip.look_ups, trip.measure], _aimless(scene, trip, wording)
    facts = [Fact(trip.miles, ("mile", "distance"))]
    return Request(
        trip.told(wording), calls, gap, (trip.measure.name,), subject=trip, facts=facts, answer=answer
    )


def enough_fuel(scene: VehicleScene) -> Request | None:
    """Tell whether the fuel is enough for some miles, or for the drive between two cities."""
    if scene.called(FEASIBILITY):  # one answer may imply the next
        return None
    wording = _range_wording(scene)
    if scene.level and scene.draw.chance(0.6):
        trip, wording = scene.trip(loosely=True), wording.format("the drive from {start} to {end}")
        request = _in_range(scene, trip.told(wording), trip.miles, _aimless(scene, trip, wording), trip)
        return request.after(*trip.steps)
    miles, gap = scene.draw.randrange(60, 700, 5), None
    if _no_drive_yet(scene):
        gap = gaps.MILES.gap(scene.draw, wording.format("the drive"), f"{miles} miles")
    return _in_range(scene, wording.format(f"the {miles}-mile drive"), miles, gap)


def leave_or_refuel(scene: VehicleScene) -> Request | None:
    """Start the engine if the fuel is enough for a trip, and otherwise fill the tank."""
    room, reach = scene.room_up_to(TANK_GALLONS), scene.state.fuel * MILES_PER_GALLON
    if scene.level < 2 or not scene.can_take(room):
        return None
    unknown = False
    if isinstance(scene.subject, Trip):
        miles, route, steps = scene.subject.miles, "the drive", []
    elif scene.draw.chance(0.5):
        trip = scene.trip()
        miles, route, steps = trip.miles, trip.told("the drive from {start} to {end}"), trip.steps
    else:
        miles = scene.draw.randrange(60, 700, 5)
        route, steps, unknown = f"the {miles}-mile drive", [], _no_drive_yet(scene)
    text = scene.draw.say(
        f"If I have enough fuel for {route}, start the engine. If not, leave it off and fill the tank up.",
        f"Will the fuel last for {route}? If so, start the car. Otherwise just fill the tank completely.",
        f"Should the fuel fall short for {route}, all I want is a full tank. If it's enough, start the engine.",
        f"Assuming my fuel suffices for {route}, start the car; failing that, only fill it to the brim.",
    )
    if reach >= miles:
        action = [ignition()]
        answer = f"There is enough fuel for {miles:g} miles, so " + scene.says(
            "I started the engine.", "the engine is now running."
        )
    else:
        action = [glance("fuel"), call("fillFuelTank", fuelAmount=room)]
        answer = f"The fuel was too low for {miles:g} miles. {added(scene, room)}"
    calls = [*steps, prerequisite(FEASIBILITY, distance=miles), *action]
    gap = gaps.MILES.gap(scene.draw, text.replace(route, "the drive"), f"{miles} miles") if unknown else None
    return Request(text, calls, gap, (action[-1].name,), answer=answer)


def enough_for_that(scene: VehicleScene) -> Request | None:
    """Tell whether the fuel is enough for the drive that was just measured."""
    if not isinstance(scene.subject, Trip) or scene.called(FEASIBILITY):
        return None
    return _in_range(scene, _range_wording(scene).format("the drive"), scene.subject.miles)


def navigate(scene: VehicleScene) -> Request | None:
    """Set the navigation to an address."""
    wording, habits = _heading(scene), scene.habits
    if habits.errand:
        if scene.state.destination == habits.address:
            return None
        calls, answer = [_route(habits.address)], _routed(scene, habits.address)
        return Request(wording.format(habits.errand), calls, withhold=_NAVIGATION, answer=answer)
    place, errand = address(scene.draw), sample_errand(scene.draw)
    gap = gaps.ADDRESS.gap(scene.draw, wording.format(errand), quoted(place))
    text = wording.format(f"{errand} at {quoted(place)}" if scene.draw.chance(0.7) else quoted(place))
    return Request(text, [_route(place)], gap, _NAVIGATION, answer=_routed(scene, place))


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
    answer = scene.says(f"The nearest tire shop is at {shop}.", f"The closest one is at {shop}.")
    return Request(text, [call(_SHOP)], withhold=(_SHOP,), subject="tire shop", facts=facts, answer=answer)


def head_for_tire_shop(scene: VehicleScene) -> Request | None:
    """Set the navigation to the nearest tire shop."""
    if scene.state.destination == scene.state.tire_shop:
        return None
    text, answer = _heading(scene).format("the nearest tire shop"), _routed(scene, scene.state.tire_shop)
    return Request(text, _to_the_shop(scene), withhold=_NAVIGATION, answer=answer)


def head_there(scene: VehicleScene) -> Request | None:
    """Set the navigation to the shop that was just found."""
    if scene.subject != "tire shop":
        return None
    decided = scene.draw.say("All right.", "That's close by.", "I'll go after all.", "I've changed my mind.")
    text, shop = f"{decided} {_heading(scene).format('the shop')}", scene.state.tire_shop
    return Request(text, [_route(shop)], withhold=_NAVIGATION, answer=_routed(scene, shop))


def route_by_tires(scene: VehicleScene) -> Request | None:
    """Head for the tire shop if a tire is low, and otherwise for an address."""
    lowest = min(scene.state.tires)
    limit = round(lowest) + scene.draw.choice((-3, -2, -1, 1, 2, 3))
    if scene.level == 0 or scene.state.destination == scene.state.tire_shop:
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
    errand = scene.draw.choice(("my new office", "my daughter's school", "my gym"))
    text, check = wording.format(f"{errand} at {quoted(place)}"), prerequisite("check_tire_pressure")
    found = f"The softest tire is at {lowest:g} psi."
    if lowest < limit:
        answer = f"{found} {_routed(scene, scene.state.tire_shop)}"
        return Request(text, [check, *_to_the_shop(scene)], withhold=_NAVIGATION, answer=answer)
    gap = gaps.ADDRESS.gap(scene.draw, wording.format(errand), quoted(place))
    return Request(text, [check, _route(place)], gap, _NAVIGATION, answer=f"{found} {_routed(scene, place)}")


def navigate_to_fact(scene: VehicleScene, fact: SharedValue) -> Request | None:
    """Set the navigation to it, if it is an address."""
    if fact.kind != "address" or fact.text == scene.state.destination:
        return None
    text, answer = _heading(scene).format(fact.phrase), _routed(scene, fact.text)
    return Request(text, [_route(fact.text)], withhold=_NAVIGATION, answer=answer)


def _aimless(scene: VehicleScene, trip: Trip, wording: str) -> Gap | None:
    if not trip.end.home:
        return None
    vague = wording.format(start=trip.start, end=trip.end.home)
    return gaps.DESTINATION.gap(scene.draw, vague, scene.name_of(trip.end.city))


def _no_drive_yet(scene: VehicleScene) -> bool:
    """Nothing has come up that "the drive" could stand for."""
    return not scene.habits.errand and not scene.called(
        "estimate_distance", "set_navigation", FEASIBILITY, _SHOP
    )


def _range_wording(scene: VehicleScene) -> str:
    return scene.draw.say(
        "Do I have enough fuel for {}?",
        "Would what's in the tank last for {}?",
        "Can I manage {} without refueling?",
        "Is there enough gas in the car for {}?",
        "Will my present fuel stretch to {}?",
        "Could I get through {} on the fuel that I have?",
    )


def _in_range(
    scene: VehicleScene, text: str, miles: float, gap: Gap | None = None, trip: Trip | None = None
) -> Request:
    enough = scene.state.fuel * MILES_PER_GALLON >= miles
    if enough:
        answer = scene.says(
            "Yes, you have enough fuel for {:g} miles.", "Yes, the fuel will last the {:g} miles."
        )
    else:
        answer = scene.says(
            "No, there isn't enough fuel for {:g} miles.", "No, you would run out before {:g} miles."
        )
    calls, facts = [call(FEASIBILITY, distance=miles)], [Fact(enough, _ENOUGH, rivals=_TOO_LITTLE)]
    return Request(text, calls, gap, (FEASIBILITY,), subject=trip, facts=facts, answer=answer.format(miles))


def _heading(scene: VehicleScene) -> str:
    return scene.draw.say(
        "Set the car's navigation to {}.",
        "I need to get to {}. Put it in the car's navigation.",
        "Make {} the destination in the car's navigation.",
        "Route the car to {}, please.",
        "Program the satnav for {}.",
        "I'm driving to {}. Have the car's navigation take me there.",
    )


def _routed(scene: VehicleScene, destination: str) -> str:
    return scene.says(f"The navigation is set to {destination}.", f"I've set the route to {destination}.")


def _route(destination: str) -> Call:
    return call("set_navigation", destination=destination)


def _to_the_shop(scene: VehicleScene) -> list[Call]:
    return [*([] if scene.called(_SHOP) else [prerequisite(_SHOP)]), _route(scene.state.tire_shop)]
