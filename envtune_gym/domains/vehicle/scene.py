"""The car while a task is generated: what starting it takes, and how the user refers to cities and trips."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from envtune_gym.authoring import Call, Outcome, Request, Scene, TaskSetup, call, prerequisite
from envtune_gym.domains.vehicle.initial_state import RELATIVES, UserDetail, sample_detail, sample_state
from envtune_gym.domains.vehicle.requests import gaps
from envtune_gym.domains.vehicle.tools import DOORS, FULL_PEDAL_FORCE, TANK_GALLONS, Door, Gauge, Vehicle
from envtune_gym.generation.gaps import Detail, GapTemplate

FEASIBILITY = "estimate_drive_feasibility_by_mileage"
THERMOMETER = "get_outside_temperature_from_google"


class Place(NamedTuple):
    """A city of the map, and how the user refers to it, such as "my aunt's place in Dunmere"."""

    city: str
    detail: Detail


class Trip(NamedTuple):
    """A drive between two cities of the map. In an f-string, it is such as `from Dunmere to Eastwick`.

    Attributes:
        start: How the user refers to the first city.
        look_ups: The calls that find the zip codes that are not known yet.
        measure: The call that gives `miles`.
    """

    start: str
    end: Place
    miles: float
    look_ups: list[Call]
    measure: Call

    @property
    def prerequisites(self) -> list[Call]:
        """The calls that find `miles`, for a request that needs the distance but does not ask for it."""
        return [*self.look_ups, prerequisite(self.measure.name, **self.measure.arguments)]

    def __str__(self) -> str:
        return f"from {self.start} to {self.end.detail}"


class VehicleScene(Scene[Vehicle]):
    """A car, and what the conversation has covered so far.

    A request's subject is a `Trip`, a `Place`, or one of "climate", "cruise" and "tire shop".

    Attributes:
        looked_up: The cities whose zip codes have been looked up.
        detail: What the user mentions in the first request, for a later one to use.
    """

    def __init__(self, setup: TaskSetup) -> None:
        super().__init__(setup)
        self.zip_codes = self.state.zip_codes or {}
        self.looked_up: set[str] = set()
        self._called: set[str] = set()
        relatives = self.draw.words(RELATIVES, len(self.zip_codes))
        self._relatives = dict(zip(self.zip_codes, relatives, strict=True))
        has_detail = self.level >= 2 and self.draw.chance(0.85)
        self.detail = sample_detail(self.draw, self._relatives) if has_detail else None
        # The cities that the user has explained as a relative's.
        self._explained = [told.value] if (told := self.told("city")) else []

    def sample(self) -> Vehicle:
        return sample_state(self.draw, self.draw.chance(0.05 if self.level else 0.6), self.padded)

    def prepare(self, request: Request) -> Request:
        if self.detail and not self._called:
            request = request.after(aside=self.detail.aside(self.draw, request.text))
        if request.needs("setCruiseControl") and not self.running:
            request = request.after(prerequisite("startEngine", ignitionMode="START"))
        if self.running or not request.needs("startEngine"):
            return request
        steps = []
        if self.doors("unlocked"):
            doors = self.doors("unlocked") + self.doors("locked")
            steps.append(prerequisite("lockDoors", unlock=False, door=doors))
        if not self.braking:
            steps.append(prerequisite("pressBrakePedal", pedalPosition=1.0))
        # These go after any look-ups, which may decide whether the engine is to be started at all.
        at = [each.name for each in request.calls].index("startEngine")
        return replace(request, calls=[*request.calls[:at], *steps, *request.calls[at:]])

    def note(self, outcomes: Sequence[Outcome]) -> None:
        place = self.subject.end if isinstance(self.subject, Trip) else self.subject
        if isinstance(place, Place) and place.detail.vague:
            self._explained.append(place.city)
        for outcome in outcomes:
            self._called.add(outcome.call.name)
            if outcome.call.name == "get_zipcode_based_on_city":
                self.looked_up.add(outcome.call.arguments["city"])

    def told(self, kind: str) -> UserDetail | None:
        """The `detail`, if it is of this kind."""
        return self.detail if self.detail and self.detail.kind == kind else None

    def called(self, *tools: str) -> bool:
        """Whether an earlier request used one of these tools."""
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

    def can_refuel(self, gallons: float) -> bool:
        """Whether a request may add this much fuel. Never with the engine on: a careful agent might stop it."""
        return not self.running and gallons >= 1 and self.state.fuel + gallons <= TANK_GALLONS

    def room_up_to(self, gallons: float) -> float:
        return round(gallons - self.state.fuel, 2)

    def mention_city(self, city: str, name: str, gap: GapTemplate) -> Place:
        """Mention a city by `name`, or as a relative's place. Once that is explained, it needs no name."""
        home = f"my {self._relatives[city]}'s place"
        if city in self._explained:
            return Place(city, gap.detail(home, None))
        is_home = self.draw.chance(0.6)
        return Place(city, gap.detail(f"{home} in {name}", home, name) if is_home else gap.detail(name, None))

    def pick_trip(self, *, to_relative: bool = False) -> Trip:
        """With `to_relative`, it may end in a relative's city. It then has to be the request's subject."""
        cities = self.draw.sample(list(self.zip_codes), 2)
        if to_relative and self._explained and cities[0] != self._explained[-1] and self.draw.chance(0.7):
            cities[1] = self._explained[-1]
        codes = [self.zip_codes[city] for city in cities]
        measure = call("estimate_distance", cityA=codes[0], cityB=codes[1])
        unknown = [city for city in cities if self.level and city not in self.looked_up]
        # At level 0 a zip code comes with each name, so that no look-up is needed.
        start, end = (city if self.level else f"{city} (zip code {self.zip_codes[city]})" for city in cities)
        plain = Place(cities[1], gaps.DESTINATION.detail(end, None))
        place = self.mention_city(cities[1], end, gaps.DESTINATION) if to_relative else plain
        look_ups = [prerequisite("get_zipcode_based_on_city", city=city) for city in unknown]
        return Trip(start, place, self.state.miles_between(*codes) or 0, look_ups, measure)


def gauge_look_up(gauge: Gauge) -> Call:
    """A reading of the dashboard that the user did not ask for, but that the request needs."""
    return prerequisite("displayCarStatus", option=gauge)


def start_call() -> Call:
    """The call that starts the engine. `VehicleScene.prepare` adds the locking and braking that it needs."""
    return call("startEngine", ignitionMode="START")
