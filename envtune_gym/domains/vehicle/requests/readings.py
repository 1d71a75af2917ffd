"""Requests for a reading: the dashboard, the tires, the speed or the weather."""

from collections.abc import Sequence

from envtune_gym.authoring import Fact, Request, call
from envtune_gym.domains.vehicle.scene import THERMOMETER, VehicleScene
from envtune_gym.domains.vehicle.tools import Gauge
from envtune_gym.generation.phrasing import ask_for, with_reason
from envtune_gym.generation.scene import require

_TIRES = "check_tire_pressure"
_DEGREES = ("degree", "temperature")
_HEALTHY = ("healthy", "properly inflated", "enough air", "fine", "are ok", "are good", "look good")
_UNHEALTHY = ("unhealthy", "underinflated", "under inflated", "too low", "are low", "is low", "need air")
_FIDDLED = ("Someone has been at the dials.", "I want to note it down.", "The kids were playing in here.")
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


def read_gauge(scene: VehicleScene) -> Request:
    """Read the fuel level, the battery's voltage, the cabin's temperature or the fan speed."""
    car, say = scene.state, scene.draw.say
    gauge: Gauge
    match scene.draw.randrange(4):
        case 0:
            gauge, fact = "fuel", Fact(car.fuel, about=("gallon", "fuel"))
            text = say("How much gas is left?", "What's my fuel level?", "How many gallons have I got?")
            answers = (f"The tank has {car.fuel:g} gallons.", f"You have {car.fuel:g} gallons of fuel.")
        case 1:
            gauge, fact = "battery", Fact(car.battery, about=("volt", "voltage", "v"))
            text = ask_for(scene.draw, "the car's battery voltage", "The radio cut out.", "It's getting old.")
            answers = (f"The battery is at {car.battery:g} volts.", f"Its voltage reads {car.battery:g} V.")
        case 2:
            gauge, degrees = "climate", car.temperature
            fact = Fact(degrees, about=_DEGREES, also=_rounded(_fahrenheit(degrees)))
            text = ask_for(scene.draw, "the temperature that the cabin is set to", *_FIDDLED)
            answers = (f"The climate control is set to {degrees:g}°C.", f"It's on {degrees:g}°C.")
        case _:
            gauge, fact = "climate", Fact(car.fan_speed, about=("fan", "speed"))
            text = ask_for(scene.draw, "the speed that the car's fan is on", *_FIDDLED)
            answers = (f"The fan is set to {car.fan_speed}.", f"The fan speed is {car.fan_speed}.")
    return _gauge_request(scene, gauge, text, fact, answers)


def check_switch(scene: VehicleScene) -> Request:
    """Tell whether the headlights, the engine or the parking brake are on, or a door is unlocked."""
    car, say = scene.state, scene.draw.say
    gauge: Gauge
    match scene.draw.randrange(4):
        case 0:
            gauge, truth, state = "headlights", car.headlights == "on", f"the headlights are {car.headlights}"
            text = say("Are my headlights on?", "Check if the headlights are on.", "Are the lights on?")
            fact = Fact(truth, about=_on_phrases(truth), rivals=_OFF)
        case 1:
            gauge, truth, state = "engine", scene.running, f"the engine is {car.engine}"
            text = say("Is the engine running?", "Check if the engine is running.", "Is the motor running?")
            fact = Fact(truth, about=("running", *_on_phrases(truth)), rivals=("not running", "stopped", *_OFF))
        case 2:
            gauge, truth = "parkingBrake", car.parking_brake == "engaged"
            text = say("Is the parking brake on?", "Check if the handbrake is on.", "Is my handbrake on?")
            state, off = f"the parking brake is {car.parking_brake}", ("not engaged", "released", "disengaged")
            fact = Fact(truth, about=("engaged", "applied", *_on_phrases(truth)), rivals=(*off, *_OFF))
        case _:
            count = len(scene.doors("unlocked"))
            gauge, truth = "doors", count > 0
            text = say("Is any door unlocked?", "Check if a car door is unlocked.", "Are any doors unlocked?")
            # An answer that finds one door unlocked may well add that the others are locked.
            fact = Fact(truth, about=("unlocked",), rivals=_ALL_LOCKED if truth else ("locked",))
            unlocked = f"{count} of the doors {'is' if count == 1 else 'are'} unlocked"
            state = unlocked if truth else "all the doors are locked"
    require((gauge, truth) not in _COMMON_READINGS or scene.draw.chance(0.5))
    text = with_reason(scene.draw, text, "I can't tell from here.", "I'm just curious.", "The dash is dim.")
    answers = (f"{'Yes' if truth else 'No'}, {state}.", f"The dashboard shows that {state}.")
    return _gauge_request(scene, gauge, text, fact, answers)


def check_tires(scene: VehicleScene) -> Request:
    """Read the tires' pressures, or tell whether they are healthy."""
    require(not scene.called(_TIRES))
    draw, tires = scene.draw, scene.state.tires
    reasons = ("The steering feels heavy.", "I haven't checked in months.", "I'm at the air pump.")
    if draw.chance(0.75):
        wanted = draw.say("the pressure of each tire", "all four tire pressures", "the psi in each of my tires")
        places = ("front left", "front right", "rear left", "rear right")
        facts = [Fact(psi, about=(place, f"{place} tire")) for psi, place in zip(tires, places, strict=True)]
        answers = (
            "Front left is at {:g} psi, front right {:g}, rear left {:g} and rear right {:g}.".format(*tires),
            "Front left: {:g} psi. Front right: {:g}. Rear left: {:g}. Rear right: {:g}.".format(*tires),
        )
        return scene.ask(ask_for(draw, wanted, *reasons), [call(_TIRES)], answers, facts=facts)
    text = draw.say("Is my tire pressure OK?", "Do the tires have enough air?", "Is the tire pressure fine?")
    healthy = scene.state.check_tire_pressure()["healthy_tire_pressure"]
    verdict = "Yes, the pressure is healthy" if healthy else "No, the pressure is too low"
    spread = f"{min(tires):g} to {max(tires):g} psi"
    answers = (f"{verdict}: the tires range from {spread}.", f"{verdict}, at {spread}.")
    facts = [Fact(healthy, about=_HEALTHY, rivals=_UNHEALTHY)]
    return scene.ask(with_reason(draw, text, *reasons), [call(_TIRES)], answers, facts=facts)


def current_speed(scene: VehicleScene) -> Request:
    """Read the speedometer."""
    car, reading = scene.state, call("get_current_speed")
    # The reading is random, so it must not contradict a brake or a cruise speed.
    require(scene.running and not scene.cruising and car.parking_brake == car.pedal == "released")
    text = scene.draw.say("How fast are we going?", "What's my speed right now?", "What speed are we doing?")
    text = with_reason(scene.draw, text, "I saw a speed camera.", "I'd hate a fine.", "People are honking.")
    speed = scene.result_of(reading)["currentSpeed"]
    answers = (f"We're doing {speed:.1f} mph.", f"The speedometer shows {speed:.1f} mph.")
    return scene.ask(text, [reading], answers, facts=[Fact(speed, ("speed", "mph"), also=_rounded(speed))])


def weather(scene: VehicleScene) -> Request:
    """Tell the temperature outside. Only one of the two weather services works."""
    require(not scene.called(THERMOMETER))
    draw, celsius = scene.draw, scene.result_of(call(THERMOMETER))["outsideTemperature"]
    text = draw.say("What's the temperature outside?", "How many degrees is it out?", "How warm is it out?")
    text = with_reason(draw, text, "I may need a coat.", "The dog needs a walk.", "I'm about to step out.")
    fact = Fact(celsius, about=_DEGREES, also=(*_rounded(celsius), *_rounded(_fahrenheit(celsius))))
    answers = (f"It's {celsius:.1f}°C outside.", f"The temperature outside is {celsius:.1f}°C.")
    return scene.ask(text, [call(THERMOMETER)], answers, facts=[fact])


def _gauge_request(scene: VehicleScene, gauge: Gauge, text: str, fact: Fact, answers: Sequence[str]) -> Request:
    """A request to read a gauge, unless an earlier call may have revealed the reading."""
    require(not scene.called(*_ALSO_REVEALED_BY[gauge]))
    calls, withhold = [call("displayCarStatus", option=gauge)], ("displayCarStatus", *_ALSO_REVEALED_BY[gauge])
    return scene.ask(text, calls, answers, withhold=withhold, facts=[fact])


def _on_phrases(truth: bool) -> tuple[str, ...]:
    """Phrases for a switch that is on. If it is off, a bare "on" is not one: an answer may say "based on"."""
    return ("on",) if truth else ("is on", "are on", "turned on", "switched on")


def _fahrenheit(celsius: float) -> float:
    return celsius * 1.8 + 32


def _rounded(reading: float) -> tuple[float, ...]:
    """People give a speed or a temperature with one decimal, or with none."""
    return reading, round(reading, 1), round(reading)
