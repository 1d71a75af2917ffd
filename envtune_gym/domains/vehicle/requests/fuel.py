"""Requests that add fuel, or convert between liters and gallons."""

from dataclasses import replace

from envtune_gym.authoring import Call, Fact, Gap, Request, call, prerequisite
from envtune_gym.domains.vehicle.initial_state import CONTAINERS
from envtune_gym.domains.vehicle.requests import gaps
from envtune_gym.domains.vehicle.scene import VehicleScene, gauge_look_up, start_call
from envtune_gym.domains.vehicle.tools import TANK_GALLONS

_ROUNDINGS = ("the nearest whole number", "one decimal place", "two decimal places")


def add_gallons(scene: VehicleScene) -> Request | None:
    """Add some gallons of fuel."""
    gallons = scene.draw.randint(2, 25) + scene.draw.choice((0, 0, 0.5))
    if not scene.can_refuel(gallons):
        return None
    wording = _add_fuel_wording(scene)
    gap = gaps.FUEL.gap(scene.draw, wording.format(""), f"{gallons} gallons")
    return refuel_request(scene, wording.format(f"{gallons} gallons of "), gallons, gap)


def add_liters(scene: VehicleScene) -> Request | None:
    """Add some liters of fuel, which have to be converted to gallons."""
    liters, places = scene.draw.randint(10, 90), scene.draw.randrange(len(_ROUNDINGS))
    convert = prerequisite("liter_to_gallon", liter=liters)
    exact = scene.state.liter_to_gallon(liters)["gallon"]
    gallons = round(exact, places)
    # An agent that divides by 3.785 itself has to arrive at the same amount.
    if not scene.can_refuel(gallons) or round(liters / 3.785, places) != gallons:
        return None
    wording = f"{_add_fuel_wording(scene)} " + scene.draw.say(
        f"Convert my liters to gallons, and round them to {_ROUNDINGS[places]}.",
        f"I count in liters, so round the gallons to {_ROUNDINGS[places]}.",
        f"Once my liters are in gallons, round to {_ROUNDINGS[places]}.",
    )
    gap = gaps.LITERS.gap(scene.draw, wording.format(""), f"{liters} liters")
    return refuel_request(scene, wording.format(f"{liters} liters of "), gallons, gap).after(convert)


def fill_up(scene: VehicleScene) -> Request | None:
    """Fill the tank, without overfilling it."""
    gallons = scene.room_up_to(TANK_GALLONS)
    if not scene.can_refuel(gallons):
        return None
    text = scene.draw.say(
        "Fill my tank right up.",
        "I want to set off with a completely full tank. Please see to it.",
        "Fuel is cheap here, so put in as much as the car will take.",
        "Add fuel to the car until the tank is full.",
        "Top my car off to the brim with fuel.",
        "We're at the pump. Put in enough gas to fill the tank.",
    )
    return refuel_request(scene, text, gallons).after(gauge_look_up("fuel"))


def fill_to_level(scene: VehicleScene) -> Request | None:
    """Add enough fuel to reach a given level."""
    level = scene.draw.randint(15, 48)
    gallons = scene.room_up_to(level)
    if not scene.can_refuel(gallons) or abs(gallons - scene.state.fuel) < 1:
        return None
    wording = scene.draw.say(
        "Bring the fuel in the tank up to my usual level{}.",
        "Add just enough fuel to leave the tank at my usual level{}.",
        "I'd like the fuel gauge back at my usual level{}, so add what is missing.",
        "Add fuel until the tank is at my usual level{}.",
        "Refuel the car as far as my usual level{}.",
        "The tank is under my usual fuel level{}. Top it up to that.",
    )
    request = refuel_request(scene, wording.format(f" (exactly {level} gallons)"), gallons)
    gap = gaps.LEVEL.gap(scene.draw, wording.format(""), f"exactly {level} gallons in the tank")
    return replace(request, gap=gap).after(gauge_look_up("fuel"))


def refuel_if_low(scene: VehicleScene) -> Request | None:
    """Add fuel if it is below a threshold, and otherwise start the engine."""
    limit, gallons = scene.draw.randint(10, 30), scene.draw.randint(5, 20)
    if scene.level == 0 or not scene.can_refuel(gallons) or abs(scene.state.fuel - limit) < 1:
        return None
    wording = scene.draw.say(
        f"If the tank has less than {limit} gallons, just add {{}}. Otherwise start the engine.",
        f"Start the car if there are over {limit} gallons in the tank. If not, leave it off and add {{}}.",
        f"Is the fuel below {limit} gallons? Then all I want is {{}} added. If it isn't, start the engine.",
        f"Provided the tank holds upwards of {limit} gallons, start the car; failing that, only pump in {{}}.",
    )
    text, fuel = wording.format(f"{gallons} gallons of fuel"), round(scene.state.fuel, 2)
    if fuel > limit:
        answer = scene.one_of(
            f"The tank has {fuel:g} gallons, so I started the engine.",
            f"With {fuel:g} gallons there is plenty of fuel, and the engine is now running.",
        )
        return Request(text, [gauge_look_up("fuel"), start_call()], withhold=("startEngine",), answer=answer)
    gap = gaps.FUEL.gap(scene.draw, wording.format("fuel"), f"{gallons} gallons") if gallons != limit else None
    request = refuel_request(scene, text, gallons, gap).after(gauge_look_up("fuel"))
    return replace(request, answer=f"The fuel was below {limit} gallons. {request.answer}")


def convert_volume(scene: VehicleScene) -> Request | None:
    """Convert between liters and gallons."""
    draw = scene.draw
    given, wanted = draw.sample(("liter", "gallon"), 2)
    amount, thing = draw.randint(8, 90) + draw.choice((0, 0.5)), draw.word(CONTAINERS)
    if scene.detail.container:
        given, wanted, amount, thing = "liter", "gallon", scene.detail.liters, scene.detail.container
    # Every wording names the converter. Otherwise an agent could fairly answer without a call.
    wording = draw.say(
        f"What does the car's converter make of the {{}}{given}s in my {thing}, in {wanted}s?",
        f"I put {{}}{given}s of fuel in my {thing}. Get me that in {wanted}s from the car's converter.",
        f"I need the {{}}{given}s that my {thing} holds in {wanted}s, as the car's converter has it.",
        f"Use the car's converter to turn the {{}}{given}s in my {thing} into {wanted}s.",
        f"According to the car's converter, how many {wanted}s are the {{}}{given}s in my {thing}?",
        f"The label on my {thing} gives {{}}{given}s. Have the car's converter put that in {wanted}s.",
    )
    text, gap = wording.format(""), None
    if not scene.detail.container:
        text, gap = wording.format(f"{amount} "), gaps.CAPACITY.gap(draw, text, f"{amount} {given}s")
    convert = call(f"{given}_to_{wanted}", **{given: amount})
    value = getattr(scene.state, convert.name)(amount)[wanted]
    answer = scene.one_of(
        f"That is about {value:.2f} {wanted}s.", f"{amount} {given}s is {value:.2f} {wanted}s."
    )
    return Request(text, [convert], gap=gap, facts=[_volume_fact(value, wanted)], answer=answer)


def tank_in_liters(scene: VehicleScene) -> Request | None:
    """Tell how much fuel there is, in liters."""
    text = scene.draw.say(
        "How many liters are in the tank right now, by the car's converter?",
        "I think in liters. Run my present fuel level through the car's converter.",
        "Have the car's converter give me the fuel that I have now in liters.",
        "What does the car's converter make of my fuel level, in liters?",
        "Translate the tank's present contents into liters with the car's converter.",
        "Going by the car's converter, how many liters of gas have I got?",
    )
    gallons = round(scene.state.fuel, 2)
    liters = scene.state.gallon_to_liter(gallons)["liter"]
    answer = scene.one_of(
        f"There are about {liters:.2f} liters in the tank.",
        f"You have {gallons:g} gallons, which is about {liters:.2f} liters.",
    )
    calls = [gauge_look_up("fuel"), call("gallon_to_liter", gallon=gallons)]
    return Request(text, calls, facts=[_volume_fact(liters, "liter", gauge_look_up("fuel"))], answer=answer)


def refuel_request(scene: VehicleScene, text: str, gallons: float, gap: Gap | None = None) -> Request:
    level = round(scene.state.fuel + gallons, 2)
    answer = scene.one_of(
        f"I added {gallons:g} gallons, and the tank now holds {level:g}.",
        f"The tank is now at {level:g} gallons, after I put in {gallons:g}.",
    )
    calls = [call("fillFuelTank", fuelAmount=gallons)]
    return Request(text, calls, gap=gap, withhold=("fillFuelTank",), answer=answer)


def _volume_fact(value: float, unit: str, *sources: Call) -> Fact:
    about = ("liter", "litre") if unit == "liter" else ("gallon",)
    return Fact(value, about=about, also=(round(value, 1),), sources=sources)


def _add_fuel_wording(scene: VehicleScene) -> str:
    return scene.draw.say(
        "Add {}fuel to the tank.",
        "We're at the pump, and I'd like {}gas put in.",
        "The car could do with a stop. Give it {}fuel.",
        "Put {}gas in the car, please.",
        "Pour {}gasoline into the car.",
        "Could you pump {}fuel into the tank?",
    )
