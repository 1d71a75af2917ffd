"""Samples the car and the map that a task starts from, and the details that its user mentions."""

from itertools import combinations
from math import isqrt
from typing import Literal, NamedTuple

from envtune_gym.authoring import Draw
from envtune_gym.core.keyed_random import KeyedRandom
from envtune_gym.domains.vehicle.tools import DOORS, FULL_PEDAL_FORCE, Vehicle
from envtune_gym.generation.draw import pool
from envtune_gym.generation.people import FIRST_NAMES
from envtune_gym.generation.wording import DAYS, MONTHS, quoted, sentence

CITIES = pool("""
    Ashgrove, Birchford, Cedar Notch, Dunmere, Eastwick, Fernhollow, Glenmoor, Harrowgate, Ironbridge,
    Juniper Flats, Kestrel Bay, Larkfield, Millhaven, Northwold, Otter Creek, Pebbleton, Quarry Hill, Redwater,
    Saltmarsh, Thornbury, Upton Vale, Violet Springs, Westerby, Yarrowdale, Amberlake, Brackenridge,
    Copper Mesa, Driftmoor, Elmstead, Foxmere, Goldcrest, Heron Point, Ivybank, Kingsmead, Lindenport, Mossgiel,
    Nettlecombe, Oxbow Bend, Pinecliff, Ravensworth, Sagebrook, Tidewell, Umberfield, Vesper Ridge, Wrenfield,
    Aspen Gate, Bellmarsh, Clovermead
""")
RELATIVES = pool("cousin aunt uncle nephew niece grandmother brother godfather")
CONTAINERS = pool("""
    generator's tank, fuel drum, boat's tank, heater's tank, tractor's tank, spare canister, fuel cart,
    old barrel
""")
PLACES = ("my sister's house", "my dentist", "my friend's house", "my accountant")
MODES = ("auto", "cool", "heat", "defrost")
# Addresses are in towns off the map, so that none gives a city's zip code away.
_TOWNS = pool("Alton Bexley Corby Denholm Epping Farley Hadley Kenton Marlow Norbury Oakley Penrith")
_STREETS = pool("Acacia Beacon Chapel Dover Ferry Garnet Hazel Lake Market Prospect Ridge Spruce Tanner Vine")
_REMINDERS = (
    *pool("Pick up the dry cleaning, Buy milk and eggs, Return the library books, Post the parcel"),
    *pool("Collect the prescription, Renew the parking permit, Get cash for the toll, Water the allotment"),
)
_PARTS = pool("""
    wiper blades, cabin filter, spark plugs, brake pads, timing belt, oil filter, rear bulbs, coolant hose,
    air filter, door seals, floor mats, wheel bearings
""")


def address(draw: Draw) -> str:
    street = f"{draw.word(_STREETS)} {draw.choice(('Avenue', 'Street', 'Road', 'Lane'))}"
    return f"{draw.randint(2, 980)} {street}, {draw.word(_TOWNS)}, {draw.randint(10000, 99999)}"


def note(draw: Draw) -> str:
    """A line for the car's screen."""
    name, day = draw.word(FIRST_NAMES), draw.choice(DAYS)
    return draw.say(
        f"{draw.word(_REMINDERS)} on {day}",
        f"Call {name} at {draw.randint(8, 19)}:30",
        f"Welcome aboard, {name}!",
        f"New {draw.word(_PARTS)} due in {draw.choice(MONTHS)}",
        f"{name} needs a lift on {day}",
    )


def remark(draw: Draw) -> str:
    """Why the user does not do it themselves. It has no place, speed or amount that could fill a gap."""
    name, day, month = draw.word(FIRST_NAMES), draw.choice(DAYS), draw.choice(MONTHS)
    return draw.say(
        f"I've only had this car since {month}, so bear with me.",
        f"{name} had the car on {day}, and I can't find anything now.",
        f"I'd do it myself, but I've got {name} on the phone.",
        f"Sorry to rush you, I'm {draw.randint(6, 19)} minutes behind.",
        f"{name} normally does this for me.",
        "I never did learn my way around this dashboard.",
        f"I promised {name} I'd see to it before {day}.",
        f"I left my glasses with {name}, or I'd manage by myself.",
        f"The dealer showed me how in {month}, but I've forgotten.",
    )


def sample_state(draw: Draw, ready: bool, padded: bool) -> Vehicle:
    """A car and its map. If it is `ready`, its doors are locked and its brake is pressed, so it can start."""
    running = draw.chance(0.3)
    locked = 1.0 if ready else 0.85 if running else draw.choice((0.0, 0.5, 0.5, 1.0))
    parked = draw.chance(0.2 if running else 0.35)
    cities = draw.words(CITIES, 6)
    codes = [str(code) for code in draw.sample(range(10000, 100000), len(cities))]
    return Vehicle(
        fuel=draw.randint(20, 360) / 10,
        battery=draw.randint(118, 129) / 10,
        engine="running" if running else "stopped",
        doors={door: "locked" if draw.chance(locked) else "unlocked" for door in DOORS},
        temperature=float(draw.randint(17, 27)),
        fan_speed=draw.randrange(10, 100, 5),
        climate_mode=draw.choice(MODES),
        humidity=float(draw.randint(30, 70)),
        headlights="on" if draw.chance(0.5) else "off",
        parking_brake="engaged" if parked else "released",
        pedal="pressed" if ready else "released",
        tires=_pressures(draw),
        parking_force=500.0 if parked else 0.0,
        pedal_force=FULL_PEDAL_FORCE if ready else 0.0,
        slope=10.0,  # what `activateParkingBrake` sets, so that a needless call changes no reading
        zip_codes=dict(zip(cities, codes, strict=True)),
        distances=_distances(draw, codes),
        tire_shop=address(draw),
        service_history=[_service_entry(draw) for _ in range(draw.randint(55, 75) if padded else 0)],
        rng=KeyedRandom(draw.getrandbits(32)),
    )


def _pressures(draw: Draw) -> tuple[float, float, float, float]:
    """All four are healthy or none is, since `check_tire_pressure` judges only their average."""
    halves = draw.sample(range(60, 71) if draw.chance(0.5) else range(48, 60), 4)
    return halves[0] / 2, halves[1] / 2, halves[2] / 2, halves[3] / 2


def _distances(draw: Draw, codes: list[str]) -> dict[str, dict[str, float]]:
    """The cities lie on a plane, so that no detour is shorter than the direct road."""
    places = [(code, draw.randrange(700), draw.randrange(700)) for code in codes]
    distances: dict[str, dict[str, float]] = {}
    for (start, x, y), (end, u, v) in combinations(places, 2):
        distances.setdefault(start, {})[end] = 20.0 + isqrt((x - u) ** 2 + (y - v) ** 2)
    return distances


def _service_entry(draw: Draw) -> str:
    """An entry of the service history. Its old readings are distractors for the current ones."""
    visit = f"One {draw.choice(MONTHS)}, at {draw.word(_TOWNS)} Motors:"
    tire = f"{draw.choice(('front', 'rear'))} {draw.choice(('left', 'right'))} tire"
    return draw.choice(
        (
            f"{visit} the {tire} read {draw.randint(26, 38)} psi on arrival, and its valve was cleaned.",
            f"{visit} the car came in with {draw.randrange(5, 50, 5)} gallons of fuel, for a yearly check.",
            f"{visit} {draw.word(FIRST_NAMES)} replaced the {draw.word(_PARTS)} and took a test drive.",
            f"{visit} the fan rattled at speed {draw.randrange(10, 100, 10)}, and its mount was tightened.",
        )
    )


class UserDetail(NamedTuple):
    """Something that the user says in the first request, so that a later one can leave it out.

    After "my usual speed is 55 mph", "cruise at my usual speed" needs no question.

    Attributes:
        name: What the user calls it later, such as "my usual speed".
        plan: Why they bring it up before it is needed.
    """

    kind: Literal["speed", "container", "address", "note", "city"]
    name: str
    value: str
    statement: str
    plan: str

    def aside(self, draw: Draw, request: str) -> str:
        if self.name in request:
            return sentence(f"{self.statement}.")
        wording = draw.say("{}, so keep in mind that {}.", "{}, by the way, and {}.", "{}, so note that {}.")
        return wording.format(self.plan, self.statement)


def sample_detail(draw: Draw, relatives: dict[str, str]) -> UserDetail:
    """`relatives` gives the relative who lives in each city."""
    match draw.randrange(5):
        case 0:
            name, mph = "my usual speed", str(draw.randrange(35, 85, 5))
            return UserDetail("speed", name, mph, f"{name} is {mph} mph", "We'll be on the highway later")
        case 1:
            name, size = f"my {draw.word(CONTAINERS)}", str(draw.randint(8, 90))
            return UserDetail("container", name, size, f"{name} holds {size} liters", "I have sums to do later")
        case 2:
            name, street = draw.choice(PLACES), address(draw)
            return UserDetail("address", name, street, f"{name} is at {quoted(street)}", "I have errands later")
        case 3:
            line = note(draw)
            return UserDetail("note", "my note", line, f"my note says {quoted(line)}", "I'll want a reminder")
    city, relative = draw.choice(list(relatives.items()))
    name = f"my {relative}'s place"
    return UserDetail("city", name, city, f"{name} is in {city}", "I'm visiting family soon")
