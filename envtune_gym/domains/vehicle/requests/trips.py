"""Requests about zip codes, distances, and whether the fuel is enough for a trip."""

from dataclasses import replace

from envtune_gym.authoring import Fact, Gap, Request, call, prerequisite
from envtune_gym.domains.vehicle.requests import gaps
from envtune_gym.domains.vehicle.requests.fuel import refuel_request
from envtune_gym.domains.vehicle.scene import FEASIBILITY, Trip, VehicleScene, gauge_look_up, start_call
from envtune_gym.domains.vehicle.tools import MILES_PER_GALLON, TANK_GALLONS

_MANAGE = ("make", "drive", "cover", "reach", "manage", "complete")
_ENOUGH = ("enough", "sufficient", "feasible", "last", *(f"can {verb}" for verb in _MANAGE))
_TOO_LITTLE = (
    *("insufficient", "run out", "fall short", "too little", "too low", "need to refuel", "need more fuel"),
    *(f"can not {verb}" for verb in _MANAGE),
)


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
    place, code = scene.mention_city(city, city), scene.zip_codes[city]
    gap = gaps.CITY.gap(scene.draw, wording.format(place.vague), city) if place.vague else None
    look_up = call("get_zipcode_based_on_city", city=city)
    rivals = tuple(scene.zip_codes[other] for other in scene.zip_codes if other != city)
    # Once a code has been looked up, a right answer may mention it again.
    fact = Fact(code, about=("zip", "code"), rivals=() if scene.looked_up else rivals)
    answer = scene.one_of(f"The zip code of {city} is {code}.", f"{city}'s zip code is {code}.")
    text = wording.format(place.phrase)
    return Request(
        text, [look_up], gap=gap, withhold=(look_up.name,), subject=place, facts=[fact], answer=answer
    )


def distance(scene: VehicleScene) -> Request | None:
    """Find the distance between two cities, for which their zip codes have to be looked up."""
    trip = scene.pick_trip(to_relative=True)
    wording = scene.draw.say(
        "How far is the drive from {start} to {end}?",
        "I'm planning a road trip from {start} to {end}. How many miles is that?",
        "Find me the driving distance between {start} and {end}.",
        "How many miles is it by car from {start} to {end}?",
        "What mileage would I clock up going by road from {start} to {end}?",
        "If I drive from {start} to {end}, what distance will I cover?",
    )
    miles, city = trip.miles, trip.end.city
    answer = scene.one_of(f"The drive is {miles:g} miles.", f"It's {miles:g} miles to {city}.")
    return Request(
        trip.fill_in(wording),
        [*trip.look_ups, trip.measure],
        gap=_destination_gap(scene, trip, wording),
        withhold=("estimate_distance",),
        subject=trip,
        facts=[Fact(miles, about=("mile", "distance"))],
        answer=answer,
    )


def enough_fuel(scene: VehicleScene) -> Request | None:
    """Tell whether the fuel is enough for some miles, or for the drive between two cities."""
    if scene.called(FEASIBILITY):  # one answer may imply the next
        return None
    wording = _range_wording(scene)
    if scene.level and scene.draw.chance(0.6):
        trip, wording = scene.pick_trip(to_relative=True), wording.format("the drive from {start} to {end}")
        gap = _destination_gap(scene, trip, wording)
        return _range_request(scene, trip.fill_in(wording), trip.miles, gap, trip).after(*trip.prerequisites)
    miles, gap = scene.draw.randrange(60, 700, 5), None
    if _no_drive_yet(scene):
        gap = gaps.MILES.gap(scene.draw, wording.format("the drive"), f"{miles} miles")
    return _range_request(scene, wording.format(f"the {miles}-mile drive"), miles, gap)


def leave_or_refuel(scene: VehicleScene) -> Request | None:
    """Start the engine if the fuel is enough for a trip, and otherwise fill the tank."""
    room, reach = scene.room_up_to(TANK_GALLONS), scene.state.fuel * MILES_PER_GALLON
    if scene.level < 2 or not scene.can_refuel(room):
        return None
    unknown = False
    if isinstance(scene.subject, Trip):
        miles, route, steps = scene.subject.miles, "the drive", []
    elif scene.draw.chance(0.5):
        trip = scene.pick_trip()
        miles, route, steps = trip.miles, trip.fill_in("the drive from {start} to {end}"), trip.prerequisites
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
        started = scene.one_of("I started the engine.", "the engine is now running.")
        answer = f"There is enough fuel for {miles:g} miles, so {started}"
        request = Request(text, [start_call()], withhold=("startEngine",))
    else:
        request = refuel_request(scene, text, room).after(gauge_look_up("fuel"))
        answer = f"The fuel was too low for {miles:g} miles. {request.answer}"
    gap = gaps.MILES.gap(scene.draw, text.replace(route, "the drive"), f"{miles} miles") if unknown else None
    return replace(request, gap=gap, answer=answer).after(*steps, prerequisite(FEASIBILITY, distance=miles))


def enough_for_that(scene: VehicleScene) -> Request | None:
    """Tell whether the fuel is enough for the drive that was just measured."""
    if not isinstance(scene.subject, Trip) or scene.called(FEASIBILITY):
        return None
    return _range_request(scene, _range_wording(scene).format("the drive"), scene.subject.miles)


def _destination_gap(scene: VehicleScene, trip: Trip, wording: str) -> Gap | None:
    """The gap of a trip to a relative's town that the user has not named yet."""
    if not trip.end.vague:
        return None
    vague = wording.format(start=trip.start, end=trip.end.vague)
    return gaps.DESTINATION.gap(scene.draw, vague, scene.name_of(trip.end.city))


def _no_drive_yet(scene: VehicleScene) -> bool:
    """Nothing has come up that "the drive" could stand for."""
    tools = ("estimate_distance", "set_navigation", FEASIBILITY, "find_nearest_tire_shop")
    return not scene.detail.place and not scene.called(*tools)


def _range_wording(scene: VehicleScene) -> str:
    return scene.draw.say(
        "Do I have enough fuel for {}?",
        "Would what's in the tank last for {}?",
        "Can I manage {} without refueling?",
        "Is there enough gas in the car for {}?",
        "Will my present fuel stretch to {}?",
        "Could I get through {} on the fuel that I have?",
    )


def _range_request(
    scene: VehicleScene, text: str, miles: float, gap: Gap | None = None, trip: Trip | None = None
) -> Request:
    enough = scene.state.fuel * MILES_PER_GALLON >= miles
    yes = ("Yes, you have enough fuel for {:g} miles.", "Yes, the fuel will last the {:g} miles.")
    no = ("No, there isn't enough fuel for {:g} miles.", "No, you would run out before {:g} miles.")
    answer = scene.draw.choice(yes if enough else no).format(miles)
    calls, facts = [call(FEASIBILITY, distance=miles)], [Fact(enough, about=_ENOUGH, rivals=_TOO_LITTLE)]
    return Request(text, calls, gap=gap, withhold=(FEASIBILITY,), subject=trip, facts=facts, answer=answer)
