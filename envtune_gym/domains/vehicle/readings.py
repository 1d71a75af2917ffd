"""Kinds of request that ask for a reading, and the facts that other domains may use."""

from envtune_gym.domains.vehicle.scene import THERMOMETER, Car
from envtune_gym.domains.vehicle.tools import Gauge
from envtune_gym.generation.request import Request, SharedValue, call

# For each gauge: what the user wants to know, and the other tools that give some of it away.
_GAUGES: tuple[tuple[Gauge, str, tuple[str, ...]], ...] = (
    ("fuel", "how many gallons of fuel are in the tank", ("fillFuelTank", "startEngine")),
    ("battery", "what voltage the car's battery is at", ("startEngine",)),
    ("doors", "which of the car's doors are locked", ("lockDoors", "startEngine")),
    ("climate", "what the car's climate control is set to", ("adjustClimateControl",)),
    ("headlights", "whether the headlights are on", ("setHeadlights",)),
    ("parkingBrake", "whether the parking brake is engaged", ("activateParkingBrake", "setCruiseControl")),
    ("engine", "whether the engine is running", ("startEngine", "setCruiseControl", "get_current_speed")),
)


def read_gauge(scene: Car) -> Request | None:
    """Read a part of the dashboard that no earlier request has given away."""
    gauge, question, telltales = scene.draw.choice(_GAUGES)
    if scene.called(*telltales):
        return None
    text = scene.draw.say(
        f"Tell me {question}.",
        f"Can you check {question}?",
        f"I'd like to know {question}.",
        f"I'm wondering {question}.",
    )
    withhold = ("displayCarStatus", *telltales)
    return Request(text, [call("displayCarStatus", option=gauge)], withhold=withhold)


def check_tires(scene: Car) -> Request | None:
    """Read the tires' pressures."""
    if scene.called("check_tire_pressure"):
        return None
    text = scene.draw.say(
        "How are my tire pressures?",
        "One of the tires looks soft. What pressure is each of them at?",
        "Tell me whether the tires have a healthy amount of air.",
        "Are the tires properly inflated?",
    )
    return Request(text, [call("check_tire_pressure")], withhold=("check_tire_pressure",))


def current_speed(scene: Car) -> Request | None:
    """Read the speedometer."""
    car = scene.domain
    # The reading is random, so it must not contradict a brake or a cruise speed.
    if not scene.running or scene.cruising or car.parking_brake == "engaged" or car.pedal == "pressed":
        return None
    text = scene.draw.say(
        "How fast are we going?",
        "What does the speedometer say right now?",
        "I'd hate to be caught speeding. What's the car's speed at the moment?",
        "What pace is the car doing?",
    )
    return Request(text, [call("get_current_speed")], withhold=("get_current_speed",))


def weather(scene: Car) -> Request | None:
    """Find the temperature outside, from the one service that works."""
    if scene.called(THERMOMETER):
        return None
    text = scene.draw.say(
        "What's the temperature outside?",
        "I can't decide whether to take a coat. How warm is it out there?",
        "How many degrees Celsius is it outside the car?",
        "How chilly is it outdoors?",
    )
    return Request(text, [call(THERMOMETER)], withhold=(THERMOMETER,))


def fuel_level(scene: Car) -> SharedValue | None:
    """The gallons in the tank."""
    fuel = scene.domain.fuel
    if fuel != round(fuel, 2):  # the gauge would show a float's noise
        return None
    calls = [call("displayCarStatus", option="fuel")]
    return SharedValue(
        "the number of gallons now in my car's tank", calls, fuel, "number", "I have {} gallons left"
    )


def trip_length(scene: Car) -> SharedValue | None:
    """The miles between two cities."""
    trip = scene.trip()
    if trip is None:
        return None
    phrase = trip.told("the driving distance in miles from {start} to {end}")
    return SharedValue(phrase, trip.steps, trip.miles, "number", "The drive is {} miles long")


def lowest_pressure(scene: Car) -> SharedValue | None:
    """The pressure of the softest tire."""
    phrase, psi = "the lowest of my car's four tire pressures in psi", min(scene.domain.tires)
    return SharedValue(phrase, [call("check_tire_pressure")], psi, "number", "My softest tire is at {} psi")


def outside_temperature(scene: Car) -> SharedValue | None:
    """The temperature outside."""
    reading = call(THERMOMETER)
    degrees = round(scene.result_of(reading)["outsideTemperature"])
    phrase = "the temperature outside my car to the nearest whole degree Celsius"
    return (
        SharedValue(phrase, [reading], degrees, "number", "It is {} degrees outside") if degrees > 0 else None
    )


def shop_address(scene: Car) -> SharedValue | None:
    """The address of the nearest tire shop."""
    phrase, calls = "the full address of the nearest tire shop", [call("find_nearest_tire_shop")]
    return SharedValue(phrase, calls, scene.domain.tire_shop, "address", "I am getting new tires at {}")
