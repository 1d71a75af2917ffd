"""Requests about zip codes, distances, and whether the fuel is enough for a trip."""

from dataclasses import replace

from envtune_gym.authoring import Fact, Request, call, prerequisite
from envtune_gym.domains.vehicle.requests import gaps
from envtune_gym.domains.vehicle.requests.fuel import refuel_request
from envtune_gym.domains.vehicle.scene import FEASIBILITY, Trip, VehicleScene, gauge_look_up, start_call
from envtune_gym.domains.vehicle.tools import MILES_PER_GALLON, TANK_GALLONS
from envtune_gym.generation.gaps import Detail
from envtune_gym.generation.phrasing import ask_for
from envtune_gym.generation.scene import require

_MANAGE = ("make", "drive", "cover", "reach", "manage", "complete")
_ENOUGH = ("enough", "sufficient", "feasible", "last", *(f"can {verb}" for verb in _MANAGE))
_TOO_LITTLE = (
    *("insufficient", "run out", "fall short", "too little", "too low", "need to refuel", "need more fuel"),
    *(f"can not {verb}" for verb in _MANAGE),
)


def find_zip_code(scene: VehicleScene) -> Request:
    """Look up a city's zip code."""
    city = scene.pick([city for city in scene.zip_codes if city not in scene.looked_up])
    place, code = scene.mention_city(city, city, gaps.CITY), scene.zip_codes[city]
    reasons = ("I'm addressing a parcel.", "I have a card to send.", "It's for a form.")
    wording = ask_for(scene.draw, f"the zip code for {place.detail}", *reasons)
    # Once a code has been looked up, a right answer may mention it again.
    rivals = () if scene.looked_up else tuple(other for other in scene.zip_codes.values() if other != code)
    calls, fact = [call("get_zipcode_based_on_city", city=city)], Fact(code, ("zip", "code"), rivals=rivals)
    answers = (f"The zip code of {city} is {code}.", f"{city}'s zip code is {code}.")
    return scene.ask(wording, calls, answers, place.detail, subject=place, facts=[fact])


def distance(scene: VehicleScene) -> Request:
    """Find the distance between two cities, for which their zip codes have to be looked up."""
    trip = scene.pick_trip(to_relative=True)
    wording = scene.draw.say(
        f"How far is the drive {trip}?",
        f"I'm planning a road trip {trip}. How many miles is that?",
        f"I need the driving distance {trip} for my mileage log.",
        f"How many miles {trip} by car?",
        f"I can't decide between the train and the car. How far is it by road {trip}?",
        f"If I drive {trip}, what distance will I cover?",
    )
    answers = (f"The drive is {trip.miles:g} miles.", f"It's {trip.miles:g} miles to {trip.end.city}.")
    calls, facts = [*trip.look_ups, trip.measure], [Fact(trip.miles, about=("mile", "distance"))]
    return scene.ask(wording, calls, answers, trip.end.detail, subject=trip, facts=facts)


def enough_fuel(scene: VehicleScene) -> Request:
    """Tell whether the fuel is enough for some miles, or for the drive between two cities."""
    if scene.level and scene.draw.chance(0.6):
        trip = scene.pick_trip(to_relative=True)
        request = _range_request(scene, f"the drive {trip}", trip.miles, trip.end.detail)
        return replace(request, subject=trip).after(*trip.prerequisites)
    miles, drive = _some_drive(scene)
    return _range_request(scene, str(drive), miles, drive)


def leave_or_refuel(scene: VehicleScene) -> Request:
    """Start the engine if the fuel is enough for a trip, and otherwise fill the tank."""
    room = scene.room_up_to(TANK_GALLONS)
    require(scene.level >= 2 and scene.can_refuel(room))
    steps = []
    if isinstance(scene.subject, Trip):
        miles, drive = scene.subject.miles, gaps.MILES.detail("the drive", None)
    elif scene.draw.chance(0.5):
        trip = scene.pick_trip()
        miles, drive, steps = trip.miles, gaps.MILES.detail(f"the drive {trip}", None), trip.prerequisites
    else:
        miles, drive = _some_drive(scene)
    wording = scene.draw.say(
        f"If I have enough fuel for {drive}, start the engine. If not, leave it off and fill the tank up.",
        f"Will the fuel last for {drive}? If so, start the car. Otherwise just fill it right up.",
        f"I hate stopping. Start the car if there's enough gas for {drive}, or else only fill the tank.",
        f"Start the car if the fuel will do for {drive}. If it won't, don't: just fill it to the brim.",
    )
    if scene.state.fuel * MILES_PER_GALLON >= miles:
        answer = f"There is enough fuel for {miles:g} miles, so I started the engine."
        request = scene.ask(wording, [start_call()], answer, drive)
    else:
        request = refuel_request(scene, wording, room, drive).after(gauge_look_up("fuel"))
        request = replace(request, answer=f"The fuel was too low for {miles:g} miles. {request.answer}")
    return request.after(*steps, prerequisite(FEASIBILITY, distance=miles))


def enough_for_that(scene: VehicleScene) -> Request:
    """Tell whether the fuel is enough for the drive that was just measured."""
    require(isinstance(scene.subject, Trip))
    return _range_request(scene, scene.draw.choice(("the drive", "the drive", "that")), scene.subject.miles)


def _some_drive(scene: VehicleScene) -> tuple[float, Detail]:
    """Some miles, and the words for them. Those may be just "the drive" if nothing has come up that it fits."""
    miles = scene.draw.randrange(60, 700, 5)
    came_up = scene.called("estimate_distance", "set_navigation", FEASIBILITY, "find_nearest_tire_shop")
    vague = None if came_up or scene.told("address") else "the drive"
    return miles, gaps.MILES.detail(f"the {miles}-mile drive", vague, f"{miles} miles")


def _range_request(scene: VehicleScene, drive: str, miles: float, *details: Detail) -> Request:
    require(not scene.called(FEASIBILITY))  # one answer may imply the next
    wording = scene.draw.say(
        f"Do I have enough fuel for {drive}?",
        f"I got stranded once, and never again. Would what's in the tank last for {drive}?",
        f"Can I manage {drive} without refueling?",
        f"Enough gas for {drive}?",
        f"I'd rather not stop. Will my fuel stretch to {drive}?",
        f"Could I get through {drive} on the fuel that I have?",
    )
    enough = scene.state.fuel * MILES_PER_GALLON >= miles
    yes = (f"Yes, you have enough fuel for {miles:g} miles.", f"Yes, the fuel will last the {miles:g} miles.")
    no = (f"No, there isn't enough fuel for {miles:g} miles.", f"No, you would run out before {miles:g} miles.")
    calls, facts = [call(FEASIBILITY, distance=miles)], [Fact(enough, about=_ENOUGH, rivals=_TOO_LITTLE)]
    return scene.ask(wording, calls, yes if enough else no, *details, facts=facts)
