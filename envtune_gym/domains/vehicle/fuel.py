"""Kinds of request about filling the tank, and about liters and gallons."""

from envtune_gym.domains.vehicle.scene import Car, glance, ignition
from envtune_gym.domains.vehicle.tools import TANK_GALLONS
from envtune_gym.generation.request import Gap, Request, call, means

_FILL = ("fillFuelTank",)
_ROUNDINGS = ("the nearest whole number", "one decimal place", "two decimal places")


def add_gallons(scene: Car) -> Request | None:
    """Add some gallons of fuel."""
    gallons = scene.draw.randint(2, 25) + scene.draw.choice((0, 0, 0.5))
    if not scene.can_take(gallons):
        return None
    wording = _adding(scene)
    gap = Gap(wording.format("a specific amount"), "How much?", f"Make it {gallons} gallons.")
    return Request(wording.format(f"{gallons} gallons"), [call("fillFuelTank", fuelAmount=gallons)], gap, _FILL)


def add_liters(scene: Car) -> Request | None:
    """Add some liters of fuel, to a tank that takes gallons."""
    liters, places = scene.draw.randint(10, 90), scene.draw.randrange(len(_ROUNDINGS))
    convert = means("liter_to_gallon", liter=liters)
    exact = scene.domain.liter_to_gallon(liters)["gallon"]
    gallons = round(exact, places)
    # An agent that divides by 3.785 itself has to arrive at the same amount.
    if not scene.can_take(gallons) or round(liters / 3.785, places) != gallons:
        return None
    wording = f"{_adding(scene)} Once that is in gallons, round it to {_ROUNDINGS[places]}."
    gap = Gap(wording.format("a certain number of liters"), "How many liters?", f"It's {liters} liters.")
    calls = [convert, call("fillFuelTank", fuelAmount=gallons)]
    return Request(wording.format(f"{liters} liters"), calls, gap, _FILL)


def fill_up(scene: Car) -> Request | None:
    """Fill the tank, without overfilling it."""
    gallons = scene.room_up_to(TANK_GALLONS)
    if not scene.can_take(gallons):
        return None
    text = scene.draw.say(
        "Fill the tank right up.",
        "I want to set off with a completely full tank. Please see to it.",
        "Fuel is cheap here, so put in as much as the car will take.",
        "Top the car off to the brim with fuel.",
    )
    return Request(text, [glance("fuel"), call("fillFuelTank", fuelAmount=gallons)], withhold=_FILL)


def fill_to_level(scene: Car) -> Request | None:
    """Bring the fuel up to a level, from whatever the gauge shows."""
    level = scene.draw.randint(15, 48)
    gallons = scene.room_up_to(level)
    if not scene.can_take(gallons) or abs(gallons - scene.domain.fuel) < 1:
        return None
    wording = scene.draw.say(
        "Bring the fuel in the tank up to {}.",
        "Add just enough fuel to leave the tank holding {}.",
        "I'd like the fuel gauge to read {}, so add what is missing.",
        "Refuel until the tank contains {}.",
    )
    gap = Gap(wording.format("a particular amount"), "How much?", f"It should end up at {level} gallons.")
    calls = [glance("fuel"), call("fillFuelTank", fuelAmount=gallons)]
    return Request(wording.format(f"exactly {level} gallons"), calls, gap, _FILL)


def refuel_if_low(scene: Car) -> Request | None:
    """Add fuel if there is little, and otherwise start the engine."""
    limit, gallons = scene.draw.randint(10, 30), scene.draw.randint(5, 20)
    if scene.level == 0 or not scene.can_take(gallons) or abs(scene.domain.fuel - limit) < 1:
        return None
    wording = scene.draw.say(
        f"If the tank has less than {limit} gallons, just add {{}}. Otherwise start the engine.",
        f"Start the car if there are over {limit} gallons in the tank. If not, leave it off and add {{}}.",
        f"Is the fuel below {limit} gallons? Then all I want is {{}} added. If it isn't, start the engine.",
        f"Provided the tank holds upwards of {limit} gallons, start the car; failing that, only pump in {{}}.",
    )
    text = wording.format(f"{gallons} gallons")
    if scene.domain.fuel > limit:
        return Request(text, [glance("fuel"), ignition()], withhold=("startEngine",))
    gap = Gap(wording.format("a specific amount"), "How much should I add?", f"Add {gallons} gallons.")
    calls = [glance("fuel"), call("fillFuelTank", fuelAmount=gallons)]
    return Request(text, calls, gap if gallons != limit else None, _FILL)


def convert_volume(scene: Car) -> Request | None:
    """Convert between liters and gallons."""
    given, wanted = scene.draw.sample(("liter", "gallon"), 2)
    amount = scene.draw.randint(3, 90) + scene.draw.choice((0, 0.5))
    # The converter is named, or working it out unaided would do as well.
    wording = scene.draw.say(
        f"What does the car's converter make of {{}}, in {wanted}s?",
        f"A fuel receipt lists {{}}. Get me that in {wanted}s from the car's converter.",
        f"I need {{}} of fuel expressed in {wanted}s, as the car's converter has it.",
        f"According to the car's converter, how many {wanted}s correspond to {{}}?",
    )
    gap = Gap(wording.format(f"some number of {given}s"), f"How many {given}s?", f"It's {amount} {given}s.")
    calls = [call(f"{given}_to_{wanted}", **{given: amount})]
    return Request(wording.format(f"{amount} {given}s"), calls, gap)


def tank_in_liters(scene: Car) -> Request | None:
    """Tell how much fuel there is, in liters."""
    text = scene.draw.say(
        "How many liters are in the tank right now, by the car's converter?",
        "I think in liters. Run my present fuel level through the car's converter.",
        "Have the car's converter give me the fuel that I have now in liters.",
        "Translate the tank's present contents into liters with the car's converter.",
    )
    return Request(text, [glance("fuel"), call("gallon_to_liter", gallon=round(scene.domain.fuel, 2))])


def _adding(scene: Car) -> str:
    return scene.draw.say(
        "Add {} of fuel to the tank.",
        "We're at the pump, and I'd like {} of gas put in.",
        "The car could do with more fuel. Give it {} of regular.",
        "Pour {} of gasoline into the car.",
    )
