"""Requests for a reading: the dashboard, the tires, the speed or the weather."""

from envtune_gym.authoring import Fact, Request, call
from envtune_gym.domains.vehicle.scene import THERMOMETER, VehicleScene
from envtune_gym.domains.vehicle.tools import Gauge

_TIRES = "check_tire_pressure"
_DEGREES = ("degree", "temperature")
_HEALTHY = ("healthy", "properly inflated", "enough air", "fine", "are ok", "are good", "look good")
_UNHEALTHY = ("unhealthy", "underinflated", "under inflated", "too low", "are low", "is low", "need air")
_OFF = ("off", "not on")
_ALL_LOCKED = ("all locked", "all doors are locked", "all the doors are locked", "all four doors are locked")
# These readings are twice as common as their opposites. Half are skipped, so that a fixed answer does not pay.
_COMMON_READINGS = (("engine", False), ("parkingBrake", False), ("doors", True))
# For each gauge, the other tools whose results reveal some of its reading.
_ALSO_REVEALED_BY: dict[Gauge, tuple[str, ...]] = {
    "fuel": ("fillFuelTank", "startEngine"),
    "battery": ("startEngine",),
    "doors": ("lockDoors", "startEngine"),
    "climate": ("adjustClimateControl",),
    "headlights": ("setHeadlights",),
    "parkingBrake": ("activateParkingBrake", "setCruiseControl"),
    "engine": ("startEngine", "setCruiseControl", "get_current_speed"),
}


def read_gauge(scene: VehicleScene) -> Request | None:
    """Read the fuel level, the battery's voltage, the cabin's temperature or the fan speed."""
    car = scene.state
    gauge: Gauge
    match scene.draw.randrange(4):
        case 0:
            gauge, question = "fuel", "how many gallons of fuel are in the tank"
            fact = Fact(car.fuel, about=("gallon", "fuel"))
            answer = scene.one_of("There are {:g} gallons in the tank.", "You have {:g} gallons of fuel.")
        case 1:
            gauge, question = "battery", "what voltage my car's battery is at"
            fact = Fact(car.battery, about=("volt", "voltage", "v"))
            answer = scene.one_of("The battery is at {:g} volts.", "The battery's voltage reads {:g} V.")
        case 2:
            gauge, question = "climate", "what temperature the car's climate control is set to"
            fact = Fact(car.temperature, about=_DEGREES, also=_rounded(_fahrenheit(car.temperature)))
            answer = scene.one_of("The climate control is set to {:g}°C.", "It's set to {:g} degrees Celsius.")
        case _:
            gauge, question = "climate", "what speed my car's fan is set to"
            fact = Fact(car.fan_speed, about=("fan", "speed"))
            answer = scene.one_of("The fan is set to {}.", "The fan speed is {}.")
    return _gauge_request(scene, gauge, question, fact, answer.format(fact.value))


def check_switch(scene: VehicleScene) -> Request | None:
    """Tell whether the headlights, the engine or the parking brake are on, or a door is unlocked."""
    car = scene.state
    gauge: Gauge
    match scene.draw.randrange(4):
        case 0:
            gauge, question, truth = "headlights", "whether my headlights are on", car.headlights == "on"
            fact = Fact(truth, about=_on_phrases(truth), rivals=_OFF)
            state = f"the headlights are {car.headlights}"
        case 1:
            gauge, question, truth = "engine", "whether the engine is running", scene.running
            fact = Fact(truth, about=("running", *_on_phrases(truth)), rivals=("not running", "stopped", *_OFF))
            state = f"the engine is {car.engine}"
        case 2:
            gauge, question = "parkingBrake", "whether my parking brake is engaged"
            truth, state = car.parking_brake == "engaged", f"the parking brake is {car.parking_brake}"
            released = ("not engaged", "released", "disengaged", *_OFF)
            fact = Fact(truth, about=("engaged", "applied", *_on_phrases(truth)), rivals=released)
        case _:
            count = len(scene.doors("unlocked"))
            gauge, question, truth = "doors", "whether any of my car's doors is unlocked", count > 0
            # An answer that finds one door unlocked may well add that the others are locked.
            fact = Fact(truth, about=("unlocked",), rivals=_ALL_LOCKED if truth else ("locked",))
            unlocked = f"{count} of the doors {'is' if count == 1 else 'are'} unlocked"
            state = unlocked if truth else "all the doors are locked"
    if (gauge, truth) in _COMMON_READINGS and scene.draw.chance(0.5):
        return None
    answer = scene.one_of(f"{'Yes' if truth else 'No'}, {state}.", f"The dashboard shows that {state}.")
    return _gauge_request(scene, gauge, question, fact, answer)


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
        facts = [Fact(psi, about=(place, f"{place} tire")) for psi, place in zip(tires, places, strict=True)]
        answer = scene.one_of(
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
        facts = [Fact(healthy, about=_HEALTHY, rivals=_UNHEALTHY)]
        verdict = "Yes, the pressure is healthy" if healthy else "No, the pressure is too low"
        spread = scene.one_of(": the tires are between {:g} and {:g} psi.", ", at {:g} to {:g} psi.")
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
    fact = Fact(speed, about=("speed", "mph"), also=_rounded(speed))
    answer = scene.one_of(f"We're doing {speed:.1f} mph.", f"The speedometer shows {speed:.1f} mph.")
    return Request(text, [reading], withhold=(reading.name,), facts=[fact], answer=answer)


def weather(scene: VehicleScene) -> Request | None:
    """Tell the temperature outside. Only one of the two weather services works."""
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
    fact = Fact(celsius, about=_DEGREES, also=(*_rounded(celsius), *_rounded(_fahrenheit(celsius))))
    answer = scene.one_of(f"It's {celsius:.1f}°C outside.", f"The temperature outside is {celsius:.1f}°C.")
    return Request(text, [call(THERMOMETER)], withhold=(THERMOMETER,), facts=[fact], answer=answer)


def _gauge_request(scene: VehicleScene, gauge: Gauge, question: str, fact: Fact, answer: str) -> Request | None:
    """A request to read a gauge. None if an earlier call may have revealed the reading."""
    if scene.called(*_ALSO_REVEALED_BY[gauge]):
        return None
    text = scene.draw.say(
        f"Tell me {question}.",
        f"Can you check {question}?",
        f"I'd like to know {question}.",
        f"Please find out {question}.",
        f"I'm wondering {question}.",
        f"Have a look at {question}, and let me know.",
    )
    calls, withhold = [call("displayCarStatus", option=gauge)], ("displayCarStatus", *_ALSO_REVEALED_BY[gauge])
    return Request(text, calls, withhold=withhold, facts=[fact], answer=answer)


def _on_phrases(truth: bool) -> tuple[str, ...]:
    """Phrases for a switch that is on. If it is off, a bare "on" is not one: an answer may say "based on"."""
    return ("on",) if truth else ("is on", "are on", "turned on", "switched on")


def _fahrenheit(celsius: float) -> float:
    return celsius * 1.8 + 32


def _rounded(reading: float) -> tuple[float, ...]:
    """People give a speed or a temperature with one decimal, or with none."""
    return reading, round(reading, 1), round(reading)
