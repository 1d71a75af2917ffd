"""Kinds of request that ask for a reading, and the facts that other domains may use."""

from envtune_gym.authoring import Fact, Request, SharedValue, call
from envtune_gym.domains.vehicle.scene import THERMOMETER, VehicleScene
from envtune_gym.domains.vehicle.tools import Gauge

_TIRES = "check_tire_pressure"
_DEGREES = ("degree", "temperature")
_HEALTHY = ("healthy", "properly inflated", "enough air", "fine", "are ok", "are good", "look good")
_SOFT = ("unhealthy", "underinflated", "under inflated", "too low", "are low", "is low", "need air")
# These are about twice as common as their opposites, which a fixed answer would profit from.
_USUAL = (("engine", False), ("parkingBrake", False), ("doors", True))
# For each gauge, the other tools that give some of it away.
_TELLTALES: dict[Gauge, tuple[str, ...]] = {
    "fuel": ("fillFuelTank", "startEngine"),
    "battery": ("startEngine",),
    "doors": ("lockDoors", "startEngine"),
    "climate": ("adjustClimateControl",),
    "headlights": ("setHeadlights",),
    "parkingBrake": ("activateParkingBrake", "setCruiseControl"),
    "engine": ("startEngine", "setCruiseControl", "get_current_speed"),
}


def read_gauge(scene: VehicleScene) -> Request | None:
    """Read a figure from the dashboard that no earlier request has given away."""
    car = scene.state
    gauge: Gauge
    match scene.draw.randrange(4):
        case 0:
            gauge, question = "fuel", "how many gallons of fuel are in the tank"
            fact = Fact(car.fuel, ("gallon", "fuel"))
            answer = scene.says("There are {:g} gallons in the tank.", "You have {:g} gallons of fuel.")
        case 1:
            gauge, question = "battery", "what voltage my car's battery is at"
            fact = Fact(car.battery, ("volt", "voltage", "v"))
            answer = scene.says("The battery is at {:g} volts.", "The battery's voltage reads {:g} V.")
        case 2:
            gauge, question = "climate", "what temperature the car's climate control is set to"
            fact = Fact(car.temperature, _DEGREES, _rounded(_fahrenheit(car.temperature)))
            answer = scene.says("The climate control is set to {:g}°C.", "It's set to {:g} degrees Celsius.")
        case _:
            gauge, question = "climate", "what speed my car's fan is set to"
            fact = Fact(car.fan_speed, ("fan", "speed"))
            answer = scene.says("The fan is set to {}.", "The fan speed is {}.")
    return _read(scene, gauge, question, fact, answer.format(fact.value))


def check_switch(scene: VehicleScene) -> Request | None:
    """Tell whether the headlights, the engine or the parking brake are on, or a door is unlocked."""
    car = scene.state
    gauge: Gauge
    match scene.draw.randrange(4):
        case 0:
            gauge, question, truth = "headlights", "whether my headlights are on", car.headlights == "on"
            fact = Fact(truth, _on(truth), rivals=("off", "not on"))
            state = f"the headlights are {car.headlights}"
        case 1:
            gauge, question, truth = "engine", "whether the engine is running", scene.running
            fact = Fact(truth, ("running", *_on(truth)), rivals=("not running", "stopped", "off", "not on"))
            state = f"the engine is {car.engine}"
        case 2:
            gauge, question = "parkingBrake", "whether my parking brake is engaged"
            truth, state = car.parking_brake == "engaged", f"the parking brake is {car.parking_brake}"
            fact = Fact(
                truth,
                ("engaged", "applied", *_on(truth)),
                rivals=("not engaged", "released", "disengaged", "off", "not on"),
            )
        case _:
            count = len(scene.doors("unlocked"))
            gauge, question, truth = "doors", "whether any of my car's doors is unlocked", count > 0
            # An answer that finds one door unlocked may well add that the others are locked.
            secure = (
                "all locked",
                "all doors are locked",
                "all the doors are locked",
                "all four doors are locked",
            )
            fact = Fact(truth, ("unlocked",), rivals=secure if truth else ("locked",))
            state = f"{count} of the doors {'is' if count == 1 else 'are'} unlocked" if truth else secure[2]
    if (gauge, truth) in _USUAL and scene.draw.chance(0.5):
        return None
    answer = scene.says(f"{'Yes' if truth else 'No'}, {state}.", f"The dashboard shows that {state}.")
    return _read(scene, gauge, question, fact, answer)


def check_tires(scene: VehicleScene) -> Request | None:
    """Read the tires' pressures, or tell whether they are healthy."""
    if scene.called(_TIRES):
        return None
    tires = scene.state.tires
    if scene.draw.chance(0.75):
        text = scene.draw.say(
            "What are my four tire pressures?",
            "One of the tires looks soft. What pressure is each of them at?",
            "Give me the pressure of each tire.",
            "How many psi are in each of the car's tires?",
            "Read me the air pressure in all four tires.",
            "I'm at the air pump. What does each tire read?",
        )
        places = ("front left", "front right", "rear left", "rear right")
        facts = [Fact(psi, (place, f"{place} tire")) for psi, place in zip(tires, places, strict=True)]
        answer = scene.says(
            "Front left is at {:g} psi, front right {:g}, rear left {:g} and rear right {:g}.",
            "The front tires are at {:g} psi (left) and {:g} (right), the rear ones at {:g} (left) and {:g} "
            "(right).",
        ).format(*tires)
    else:
        text = scene.draw.say(
            "Is the pressure in my tires healthy?",
            "Tell me whether the tires have a healthy amount of air.",
            "Do the tires have enough air in them?",
            "Are my tire pressures OK?",
            "Are my tires properly inflated?",
            "Does the car rate its tire pressure as healthy?",
        )
        healthy = scene.state.check_tire_pressure()["healthy_tire_pressure"]
        facts = [Fact(healthy, _HEALTHY, rivals=_SOFT)]
        verdict = "Yes, the pressure is healthy" if healthy else "No, the pressure is too low"
        spread = scene.says(": the tires are between {:g} and {:g} psi.", ", at {:g} to {:g} psi.")
        answer = verdict + spread.format(min(tires), max(tires))
    return Request(text, [call(_TIRES)], withhold=(_TIRES,), facts=facts, answer=answer)


def current_speed(scene: VehicleScene) -> Request | None:
    """Read the speedometer."""
    car = scene.state
    # The reading is random, so it must not contradict a brake or a cruise speed.
    if not scene.running or scene.cruising or car.parking_brake == "engaged" or car.pedal == "pressed":
        return None
    text = scene.draw.say(
        "How fast are we going?",
        "What does the speedometer say right now?",
        "I'd hate to be caught speeding. What's the car's speed at the moment?",
        "Tell me the car's current speed.",
        "What pace is the car doing?",
        "Can you read me our speed?",
    )
    reading = call("get_current_speed")
    speed = scene.result_of(reading)["currentSpeed"]
    fact = Fact(speed, ("speed", "mph"), _rounded(speed))
    answer = scene.says(f"We're doing {speed:.1f} mph.", f"The speedometer shows {speed:.1f} mph.")
    return Request(text, [reading], withhold=(reading.name,), facts=[fact], answer=answer)


def weather(scene: VehicleScene) -> Request | None:
    """Find the temperature outside, from the one service that works."""
    if scene.called(THERMOMETER):
        return None
    text = scene.draw.say(
        "What's the temperature outside?",
        "I can't decide whether to take a coat. How warm is it out there?",
        "How many degrees Celsius is it outside the car?",
        "Tell me the outside temperature.",
        "What's the temperature like outdoors?",
        "Before I step out, how many degrees is it out there?",
    )
    celsius = scene.result_of(call(THERMOMETER))["outsideTemperature"]
    fact = Fact(celsius, _DEGREES, (*_rounded(celsius), *_rounded(_fahrenheit(celsius))))
    answer = scene.says(f"It's {celsius:.1f}°C outside.", f"The temperature outside is {celsius:.1f}°C.")
    return Request(text, [call(THERMOMETER)], withhold=(THERMOMETER,), facts=[fact], answer=answer)


def fuel_level(scene: VehicleScene) -> SharedValue | None:
    """The gallons in the tank."""
    fuel = scene.state.fuel
    if fuel != round(fuel, 2):  # the gauge would show a float's noise
        return None
    calls = [call("displayCarStatus", option="fuel")]
    return SharedValue(
        "the number of gallons now in my car's tank", calls, fuel, "number", "I have {} gallons left"
    )


def trip_length(scene: VehicleScene) -> SharedValue | None:
    """The miles between two cities."""
    trip = scene.trip()
    phrase = trip.told("the driving distance in miles from {start} to {end}")
    return SharedValue(phrase, trip.steps, trip.miles, "number", "The drive is {} miles long")


def lowest_pressure(scene: VehicleScene) -> SharedValue | None:
    """The pressure of the softest tire."""
    phrase, psi = "the lowest of my car's four tire pressures in psi", min(scene.state.tires)
    return SharedValue(phrase, [call(_TIRES)], psi, "number", "My softest tire is at {} psi")


def outside_temperature(scene: VehicleScene) -> SharedValue | None:
    """The temperature outside."""
    reading = call(THERMOMETER)
    degrees = round(scene.result_of(reading)["outsideTemperature"])
    phrase = "the temperature outside my car to the nearest whole degree Celsius"
    return (
        SharedValue(phrase, [reading], degrees, "number", "It is {} degrees outside") if degrees > 0 else None
    )


def shop_address(scene: VehicleScene) -> SharedValue | None:
    """The address of the nearest tire shop."""
    phrase, calls = "the full address of the nearest tire shop", [call("find_nearest_tire_shop")]
    return SharedValue(phrase, calls, scene.state.tire_shop, "address", "I am getting new tires at {}")


def _read(scene: VehicleScene, gauge: Gauge, question: str, fact: Fact, answer: str) -> Request | None:
    if scene.called(*_TELLTALES[gauge]):
        return None
    text = scene.draw.say(
        f"Tell me {question}.",
        f"Can you check {question}?",
        f"I'd like to know {question}.",
        f"Please find out {question}.",
        f"I'm wondering {question}.",
        f"Have a look at {question}, and let me know.",
    )
    calls, withhold = [call("displayCarStatus", option=gauge)], ("displayCarStatus", *_TELLTALES[gauge])
    return Request(text, calls, withhold=withhold, facts=[fact], answer=answer)


def _on(truth: bool) -> tuple[str, ...]:
    """A right "off" must not be taken back by a "based on" beside it."""
    return ("on",) if truth else ("is on", "are on", "turned on", "switched on")


def _fahrenheit(celsius: float) -> float:
    return celsius * 1.8 + 32


def _rounded(reading: float) -> tuple[float, ...]:
    """People give a speed or a temperature with one decimal, or with none."""
    return reading, round(reading, 1), round(reading)
