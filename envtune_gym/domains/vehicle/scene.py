"""What the kinds of request share: starting the engine, filling the tank, and naming a trip."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from envtune_gym.core.world import Call, Outcome
from envtune_gym.domains.vehicle.tools import DOORS, FULL_PEDAL_FORCE, TANK_GALLONS, Door, Gauge, Vehicle
from envtune_gym.domains.vehicle.worlds import sample_world
from envtune_gym.generation.blueprint import Scene, Setting
from envtune_gym.generation.request import Gap, Request, call, means

FEASIBILITY = "estimate_drive_feasibility_by_mileage"
THERMOMETER = "get_outside_temperature_from_google"


class Trip(NamedTuple):
    """A drive between two cities of the map.

    Attributes:
        start: How the user refers to it; likewise `end`.
        look_ups: The calls that find the zip codes which are not known yet.
        measure: The call that gives `miles`.
    """

    start: str
    end: str
    miles: float
    look_ups: list[Call]
    measure: Call

    @property
    def steps(self) -> list[Call]:
        """The way to `miles`, for a request that does not ask for them."""
        return [*self.look_ups, means(self.measure.name, **self.measure.arguments)]

    def told(self, wording: str) -> str:
        return wording.format(start=self.start, end=self.end)

    def aimless(self, wording: str) -> Gap:
        vague = wording.format(start=self.start, end="the city where my cousin lives")
        return Gap(vague, "Which city is that?", f"My cousin lives in {self.end}.")


class Car(Scene[Vehicle]):
    """A car in the course of a generated conversation.

    A request's subject is a `Trip`, or one of "climate", "cruise" and "tire shop".
    """

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self.zip_codes = self.domain.zip_codes or {}
        self.looked_up: set[str] = set()
        self._called: set[str] = set()

    def sample(self) -> Vehicle:
        return sample_world(self.draw, self.draw.chance(0.05 if self.level else 0.6), self.padded)

    def prepare(self, request: Request) -> Request:
        if request.needs("setCruiseControl") and not self.running:
            request = request.after(means("startEngine", ignitionMode="START"))
        if self.running or not request.needs("startEngine"):
            return request
        steps = []
        if self.doors("unlocked"):
            steps.append(means("lockDoors", unlock=False, door=self.doors("unlocked") + self.doors("locked")))
        if not self.braking:
            steps.append(means("pressBrakePedal", pedalPosition=1.0))
        # After any look-ups, which decide whether the engine is to be started at all.
        at = [made.name for made in request.calls].index("startEngine")
        return replace(request, calls=[*request.calls[:at], *steps, *request.calls[at:]])

    def note(self, outcomes: Sequence[Outcome]) -> None:
        for outcome in outcomes:
            self._called.add(outcome.call.name)
            if outcome.call.name == "get_zipcode_based_on_city":
                self.looked_up.add(outcome.call.arguments["city"])

    def called(self, *tools: str) -> bool:
        """Whether an earlier request used one of these."""
        return not self._called.isdisjoint(tools)

    @property
    def running(self) -> bool:
        return self.domain.engine == "running"

    @property
    def cruising(self) -> bool:
        return self.domain.cruise == "active"

    @property
    def braking(self) -> bool:
        return self.domain.pedal_force == FULL_PEDAL_FORCE

    def doors(self, status: str) -> list[Door]:
        return [door for door in DOORS if self.domain.doors[door] == status]

    def can_take(self, gallons: float) -> bool:
        """Never with the engine running, which a careful agent might switch off first."""
        return not self.running and gallons >= 1 and self.domain.fuel + gallons <= TANK_GALLONS

    def room_up_to(self, gallons: float) -> float:
        return round(gallons - self.domain.fuel, 2)

    def trip(self, suits: Callable[[float], bool] = lambda miles: True) -> Trip | None:
        """One whose length `suits`, if a few tries find it."""
        for _ in range(4):
            cities = self.draw.sample(list(self.zip_codes), 2)
            codes = [self.zip_codes[city] for city in cities]
            miles = self.domain.miles_between(*codes)
            if miles is None or not suits(miles):
                continue
            measure = call("estimate_distance", cityA=codes[0], cityB=codes[1])
            if self.level == 0:
                start, end = (f"{city} (zip code {self.zip_codes[city]})" for city in cities)
                return Trip(start, end, miles, [], measure)
            unknown = (city for city in cities if city not in self.looked_up)
            look_ups = [means("get_zipcode_based_on_city", city=city) for city in unknown]
            return Trip(cities[0], cities[1], miles, look_ups, measure)
        return None


def glance(gauge: Gauge) -> Call:
    """A look at the dashboard that the user did not ask for."""
    return means("displayCarStatus", option=gauge)


def ignition() -> Call:
    """Starting the engine. `Car.prepare` adds what that takes."""
    return call("startEngine", ignitionMode="START")
