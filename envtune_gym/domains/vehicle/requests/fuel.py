"""Requests that add fuel, or convert between liters and gallons."""

from dataclasses import replace

from envtune_gym.authoring import Call, Draw, Fact, Request, call, prerequisite
from envtune_gym.domains.vehicle.initial_state import CONTAINERS
from envtune_gym.domains.vehicle.requests import gaps
from envtune_gym.domains.vehicle.scene import VehicleScene, gauge_look_up, start_call
from envtune_gym.domains.vehicle.tools import TANK_GALLONS
from envtune_gym.generation.gaps import Detail
from envtune_gym.generation.phrasing import ask_to, with_slip
from envtune_gym.generation.scene import require

_ROUNDINGS = ("the nearest whole number", "one decimal place", "two decimal places")
_WHY = ("We're at the pump.", "Gas is cheap here.", "I won't have time tomorrow.", "This is the last station.")


def add_gallons(scene: VehicleScene) -> Request:
    """Add some gallons of fuel."""
    gallons = scene.draw.randint(2, 25) + scene.draw.choice((0, 0, 0.5))
    said = with_slip(scene, f"{gallons} gallons", f"{int(gallons) + 3} gallons")
    amount = gaps.FUEL.detail(f"{said} of ", "", f"{gallons} gallons")
    return refuel_request(scene, _add_fuel(scene.draw, amount), gallons, amount)


def refuel_and_start(scene: VehicleScene) -> Request:
    """Add some gallons of fuel, and then start the engine."""
    gallons = scene.draw.randint(4, 25)
    amount = gaps.FUEL.detail(f"{gallons} gallons of ", "", f"{gallons} gallons")
    then = scene.draw.say("Then start the car.", "Oh, and after that, start the engine.", "Then start her up.")
    request = refuel_request(scene, f"{_add_fuel(scene.draw, amount)} {then}", gallons, amount)
    answer = f"{request.answer} The engine is running."
    return replace(request, calls=[*request.calls, start_call()], withhold=(), answer=answer)


def add_liters(scene: VehicleScene) -> Request:
    """Add some liters of fuel, which have to be converted to gallons."""
    liters, places = scene.draw.randint(10, 90), scene.draw.randrange(len(_ROUNDINGS))
    gallons = round(scene.state.liter_to_gallon(liters)["gallon"], places)
    require(round(liters / 3.785, places) == gallons)  # an agent may do the division itself
    amount = gaps.LITERS.detail(f"{liters} liters of ", "", f"{liters} liters")
    rounding = scene.draw.say(
        f"I count in liters but the pump doesn't, so round the gallons to {_ROUNDINGS[places]}.",
        f"When you turn my liters into gallons, round to {_ROUNDINGS[places]}.",
        f"Liters are what I'm used to. Just round the gallons to {_ROUNDINGS[places]}.",
    )
    request = refuel_request(scene, f"{_add_fuel(scene.draw, amount)} {rounding}", gallons, amount)
    return request.after(prerequisite("liter_to_gallon", liter=liters))


def fill_up(scene: VehicleScene) -> Request:
    """Fill the tank, without overfilling it."""
    action = scene.draw.say("fill the tank right up", "fill up with gas", "fill the car to the brim")
    request = refuel_request(scene, ask_to(scene.draw, action, *_WHY), scene.room_up_to(TANK_GALLONS))
    return request.after(gauge_look_up("fuel"))


def fill_to_level(scene: VehicleScene) -> Request:
    """Add enough fuel to reach a given level."""
    draw, level = scene.draw, scene.draw.randint(15, 48)
    gallons = scene.room_up_to(level)
    require(abs(gallons - scene.state.fuel) >= 1)
    said = f"my usual level of {level} gallons" if draw.chance(0.6) else f"exactly {level} gallons"
    to = gaps.LEVEL.detail(said, "my usual level", f"{level} gallons in the tank")
    action = draw.say(f"bring the tank up to {to}", f"add fuel until we're at {to}", f"get the gas up to {to}")
    return refuel_request(scene, ask_to(draw, action, *_WHY), gallons, to).after(gauge_look_up("fuel"))


def refuel_if_low(scene: VehicleScene) -> Request:
    """Add fuel if it is below a threshold, and otherwise start the engine."""
    limit, gallons, fuel = scene.draw.randint(10, 30), scene.draw.randint(5, 20), round(scene.state.fuel, 2)
    require(scene.level and scene.can_refuel(gallons) and abs(fuel - limit) >= 1)
    more = gaps.FUEL.detail(f"{gallons} gallons", None if gallons == limit else "fuel")
    wording = scene.draw.say(
        f"If the tank has less than {limit} gallons, just add {more}. Otherwise start the engine.",
        f"Start the car if we have over {limit} gallons. If not, leave it off and add {more}.",
        f"Are we below {limit} gallons? Then only put in {more} for now. If we aren't, start the engine.",
        f"I never set off with under {limit} gallons. If there's more, start the car, or else just add {more}.",
    )
    if fuel > limit:
        answers = (f"You have {fuel:g} gallons, so I started the car.", f"With {fuel:g} gallons, I started it.")
        return scene.ask(wording, [gauge_look_up("fuel"), start_call()], answers)
    request = refuel_request(scene, wording, gallons, more).after(gauge_look_up("fuel"))
    return replace(request, answer=f"The fuel was below {limit} gallons. {request.answer}")


def convert_volume(scene: VehicleScene) -> Request:
    """Convert between liters and gallons."""
    draw = scene.draw
    given, wanted = draw.sample(("liter", "gallon"), 2)
    amount, thing = draw.randint(8, 90) + draw.choice((0, 0.5)), f"my {draw.word(CONTAINERS)}"
    size = gaps.CAPACITY.detail(f"{amount} ", "", f"{amount} {given}s")
    if known := scene.told("container"):
        given, wanted, amount, thing = "liter", "gallon", int(known.value), known.name
        size = gaps.CAPACITY.detail("", None)
    question = draw.say(
        f"How many {wanted}s are the {size}{given}s in {thing}?",
        f"I need the {size}{given}s that {thing} holds in {wanted}s.",
        f"The {size}{given}s in {thing}: what's that in {wanted}s?",
        f"My supplier sells by the {wanted}. What do the {size}{given}s in {thing} come to?",
    )
    convert = call(f"{given}_to_{wanted}", **{given: amount})
    value = getattr(scene.state, convert.name)(amount)[wanted]
    answers = (f"That is about {value:.2f} {wanted}s.", f"{amount} {given}s is {value:.2f} {wanted}s.")
    facts = [_volume_fact(value, wanted)]
    return scene.ask(f"{question} {_no_guessing(draw)}", [convert], answers, size, withhold=(), facts=facts)


def tank_in_liters(scene: VehicleScene) -> Request:
    """Tell how much fuel there is, in liters."""
    question = scene.draw.say(
        "How many liters are in the tank right now?",
        "I grew up with liters. How many of those are in the tank?",
        "What's my fuel level in liters?",
        "Gallons mean nothing to me. How many liters of gas have I got?",
    )
    gallons, gauge = round(scene.state.fuel, 2), gauge_look_up("fuel")
    liters = scene.state.gallon_to_liter(gallons)["liter"]
    answers = (f"It's about {liters:.2f} liters.", f"You have {gallons:g} gallons: {liters:.2f} liters.")
    calls, facts = [gauge, call("gallon_to_liter", gallon=gallons)], [_volume_fact(liters, "liter", gauge)]
    return scene.ask(f"{question} {_no_guessing(scene.draw)}", calls, answers, withhold=(), facts=facts)


def refuel_request(scene: VehicleScene, wording: str, gallons: float, *details: Detail) -> Request:
    require(scene.can_refuel(gallons))
    level = round(scene.state.fuel + gallons, 2)
    answers = (
        f"I added {gallons:g} gallons, and the tank now holds {level:g}.",
        f"The tank is now at {level:g} gallons, after I put in {gallons:g}.",
    )
    return scene.ask(wording, [call("fillFuelTank", fuelAmount=gallons)], answers, *details)


def _volume_fact(value: float, unit: str, *sources: Call) -> Fact:
    about = ("liter", "litre") if unit == "liter" else ("gallon",)
    return Fact(value, about=about, also=(round(value, 1),), sources=sources)


def _add_fuel(draw: Draw, amount: Detail) -> str:
    action = draw.say(f"add {amount}fuel", f"put {amount}gas in the car", f"pump {amount}fuel into the tank")
    return ask_to(draw, action, *_WHY)


def _no_guessing(draw: Draw) -> str:
    """The reward needs the tool's result. Without these words, an agent could fairly convert by itself."""
    return draw.say(
        "Let the car do the math.",
        "Have the car work it out; I got it wrong by hand last time.",
        "Don't do it in your head, the car can convert it.",
        "Use the car's own converter for it.",
    )
