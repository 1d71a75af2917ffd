"""What the kinds of request share: starting the engine, filling the tank, and naming a trip."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from envtune_gym.authoring import Call, Outcome, Request, Scene, TaskSetup, call, prerequisite
from envtune_gym.domains.vehicle.habits import Habits, sample_habits
from envtune_gym.domains.vehicle.tools import DOORS, FULL_PEDAL_FORCE, TANK_GALLONS, Door, Gauge, Vehicle
from envtune_gym.domains.vehicle.worlds import RELATIVES, sample_world

FEASIBILITY = "estimate_drive_feasibility_by_mileage"
THERMOMETER = "get_outside_temperature_from_google"


class Place(NamedTuple):
    """A city of the map.

    Attributes:
        phrase: How the user refers to it.
        home: If `phrase` tells for the first time who lives there, the same without the city's name.
    """

    city: str
    phrase: str
    home: str = ""


class Trip(NamedTuple):
    """A drive between two cities of the map.

    Attributes:
        start: How the user refers to it.
        look_ups: The calls that find the zip codes which are not known yet.
        measure: The call that gives `miles`.
    """

    start: str
    end: Place
    miles: float
    look_ups: list[Call]
    measure: Call

    @property
    def steps(self) -> list[Call]:
        """The way to `miles`, for a request that does not ask for them."""
        return [*self.look_ups, prerequisite(self.measure.name, **self.measure.arguments)]

    def told(self, wording: str) -> str:
        return wording.format(start=self.start, end=self.end.phrase)


class VehicleScene(Scene[Vehicle]):
    """A car in the course of a generated conversation.

    A request's subject is a `Trip`, a `Place`, or one of "climate", "cruise" and "tire shop".
    """

    def __init__(self, setup: TaskSetup) -> None:
        super().__init__(setup)
        self.zip_codes = self.state.zip_codes or {}
        self.looked_up: set[str] = set()
        self._called: set[str] = set()
        self._relatives = dict(
            zip(self.zip_codes, self.draw.words(RELATIVES, len(self.zip_codes)), strict=True)
        )
        self._mentions = self.level >= 2 and self.draw.chance(0.85)
        self.habits = sample_habits(self.draw, self._relatives) if self._mentions else Habits()
        # The cities of which the user has told who lives there.
        self._homes = [self.habits.city] if self.habits.city else []

    def sample(self) -> Vehicle:
        return sample_world(self.draw, self.draw.chance(0.05 if self.level else 0.6), self.padded)

    def prepare(self, request: Request) -> Request:
        if self._mentions and not self._called:
            request = request.after(aside=self.habits.aside(self.draw))
        if request.needs("setCruiseControl") and not self.running:
            request = request.after(prerequisite("startEngine", ignitionMode="START"))
        if self.running or not request.needs("startEngine"):
            return request
        steps = []
        if self.doors("unlocked"):
            steps.append(
                prerequisite("lockDoors", unlock=False, door=self.doors("unlocked") + self.doors("locked"))
            )
        if not self.braking:
            steps.append(prerequisite("pressBrakePedal", pedalPosition=1.0))
        # After any look-ups, which decide whether the engine is to be started at all.
        at = [made.name for made in request.calls].index("startEngine")
        return replace(request, calls=[*request.calls[:at], *steps, *request.calls[at:]])

    def note(self, outcomes: Sequence[Outcome]) -> None:
        place = self.subject.end if isinstance(self.subject, Trip) else self.subject
        if isinstance(place, Place) and place.home:
            self._homes.append(place.city)
        for outcome in outcomes:
            self._called.add(outcome.call.name)
            if outcome.call.name == "get_zipcode_based_on_city":
                self.looked_up.add(outcome.call.arguments["city"])

    def called(self, *tools: str) -> bool:
        """Whether an earlier request used one of these."""
        return not self._called.isdisjoint(tools)

    @property
    def running(self) -> bool:
        return self.state.engine == "running"

    @property
    def cruising(self) -> bool:
        return self.state.cruise == "active"

    @property
    def braking(self) -> bool:
        return self.state.pedal_force == FULL_PEDAL_FORCE

    def doors(self, status: str) -> list[Door]:
        return [door for door in DOORS if self.state.doors[door] == status]

    def can_take(self, gallons: float) -> bool:
        """Never with the engine running, which a careful agent might switch off first."""
        return not self.running and gallons >= 1 and self.state.fuel + gallons <= TANK_GALLONS

    def room_up_to(self, gallons: float) -> float:
        return round(gallons - self.state.fuel, 2)

    def place(self, city: str, name: str) -> Place:
        """The city by its name, or as a relative's home, which needs no name once the user has told it."""
        home = f"my {self._relatives[city]}'s town"
        if city in self._homes:
            return Place(city, home)
        phrase = f"{home} ({name})" if name == city else f"{home} of {name}"  # no brackets within brackets
        return Place(city, phrase, home) if self.draw.chance(0.6) else Place(city, name)

    def trip(self, *, loosely: bool = False) -> Trip:
        """With `loosely`, it may end at a relative's home, and has to be the request's subject."""
        cities = self.draw.sample(list(self.zip_codes), 2)
        if loosely and self._homes and cities[0] != self._homes[-1] and self.draw.chance(0.7):
            cities[1] = self._homes[-1]
        codes = [self.zip_codes[city] for city in cities]
        measure = call("estimate_distance", cityA=codes[0], cityB=codes[1])
        unknown = [city for city in cities if self.level and city not in self.looked_up]
        start, end = (self.name_of(city) for city in cities)
        place = self.place(cities[1], end) if loosely else Place(cities[1], end)
        look_ups = [prerequisite("get_zipcode_based_on_city", city=city) for city in unknown]
        return Trip(start, place, self.state.miles_between(*codes) or 0, look_ups, measure)

    def name_of(self, city: str) -> str:
        """At level 0, it spares the agent the look-up."""
        return city if self.level else f"{city} (zip code {self.zip_codes[city]})"

    def says(self, *answers: str) -> str:
        """One of the oracle's ways to answer."""
        return self.draw.choice(answers)


def glance(gauge: Gauge) -> Call:
    """A look at the dashboard that the user did not ask for."""
    return prerequisite("displayCarStatus", option=gauge)


def ignition() -> Call:
    """Starting the engine. `Car.prepare` adds what that takes."""
    return call("startEngine", ignitionMode="START")
