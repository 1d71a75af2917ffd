"""The car's state and its 22 tools, with BFCL's names, parameters and result keys."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, Self, TypeAlias, get_args

from envtune_gym.authoring import Domain, ToolError, tool
from envtune_gym.core.keyed_random import KeyedRandom, keyed_random_field
from envtune_gym.core.text import nearest
from envtune_gym.domains.vehicle.roads import DISTANCES, TIRE_SHOP, ZIP_CODES

Door: TypeAlias = Literal["driver", "passenger", "rear_left", "rear_right"]
Lock: TypeAlias = Literal["locked", "unlocked"]
Gauge: TypeAlias = Literal[
    "fuel", "battery", "doors", "climate", "headlights", "parkingBrake", "brakePedal", "engine"
]

DOORS: tuple[Door, ...] = get_args(Door)
TIRES = ("frontLeftTirePressure", "frontRightTirePressure", "rearLeftTirePressure", "rearRightTirePressure")
PEDAL_TOOLS = ("pressBrakePedal", "releaseBrakePedal")
TANK_GALLONS = 50
MILES_PER_GALLON = 20.0
FULL_PEDAL_FORCE = 1000.0

NO_DISTANCE = "Distance not found"


@dataclass
class Vehicle(Domain):
    """A car.

    Attributes:
        fuel: In gallons.
        temperature: What the climate control is set to, in Celsius.
        gap: The distance to keep from the vehicle ahead, in metres.
        tires: Their pressures in psi, in the order of `TIRES`.
        pedal_force: From 0, released, to 1000, fully down.
        cruise_speed: In mph.
        screen: The lines that it shows.
        zip_codes: By city. None means BFCL's table, which then need not be copied.
        distances: Miles from one zip code to others, which hold in both directions. None means BFCL's table.
        tire_shop: The address of the nearest one.
        service_history: Entries that come with each reading of the dashboard or the tires.
    """

    name = "vehicle"
    arguments_matter = False
    session = ("pedal", "pedal_force")

    fuel: float = 0.0
    battery: float = 12.6
    engine: Literal["running", "stopped"] = "stopped"
    doors: dict[Door, Lock] = field(default_factory=lambda: dict.fromkeys(DOORS, "unlocked"))
    temperature: float = 25.0
    fan_speed: int = 50
    climate_mode: str = "auto"
    humidity: float = 50.0
    headlights: Literal["on", "off"] = "off"
    parking_brake: Literal["engaged", "released"] = "released"
    pedal: Literal["pressed", "released"] = "released"
    cruise: Literal["active", "inactive"] = "inactive"
    gap: float = 50.0
    destination: str = "None"
    tires: tuple[float, float, float, float] = (32.0, 32.0, 30.0, 30.0)
    parking_force: float = field(default=0.0, compare=False)
    pedal_force: float = field(default=0.0, compare=False)
    slope: float = field(default=0.0, compare=False)
    cruise_speed: float = field(default=0.0, compare=False)
    screen: list[str] = field(default_factory=list, compare=False)
    zip_codes: dict[str, str] | None = field(default=None, compare=False)
    distances: dict[str, dict[str, float]] | None = field(default=None, compare=False)
    tire_shop: str = field(default=TIRE_SHOP, compare=False)
    service_history: list[str] = field(default_factory=list, compare=False)
    rng: KeyedRandom = keyed_random_field()

    @tool
    def startEngine(self, ignitionMode: Literal["START", "STOP"]) -> dict[str, Any]:
        """Start or stop the engine.

        Args:
            ignitionMode: Which of the two.
        """
        if ignitionMode == "START":
            if self._unlocked:
                raise ToolError("doors_unlocked", "These doors are unlocked: {doors}", doors=self._unlocked)
            if self.pedal != "pressed":
                raise ToolError("brake_not_pressed", "The brake pedal is not pressed")
            if self.pedal_force != FULL_PEDAL_FORCE:
                raise ToolError("brake_half_pressed", "The brake pedal is not fully pressed")
            if self.fuel <= 0:
                raise ToolError("no_fuel", "The tank is empty")
        self.engine = "running" if ignitionMode == "START" else "stopped"
        return {"engineState": self.engine, "fuelLevel": self.fuel, "batteryVoltage": self.battery}

    @tool(irreversible=True)
    def fillFuelTank(self, fuelAmount: float) -> dict[str, float]:
        """Add gallons of fuel to the tank, which holds 50.

        Args:
            fuelAmount: How many gallons to add to what is there.
        """
        if fuelAmount < 0:
            raise ToolError("negative_fuel", "The amount is negative")
        if self.fuel + fuelAmount > TANK_GALLONS:
            raise ToolError("tank_overfilled", "That is more than the tank can take", capacity=TANK_GALLONS)
        self.fuel += fuelAmount
        return {"fuelLevel": self.fuel}

    @tool
    def lockDoors(self, unlock: bool, door: list[Door]) -> dict[str, Any]:
        """Lock or unlock some doors.

        Args:
            unlock: True to unlock them, false to lock them.
            door: Which doors.
        """
        status: Lock = "unlocked" if unlock else "locked"
        self.doors.update(dict.fromkeys(door, status))
        return {"lockStatus": status, "remainingUnlockedDoors": len(self._unlocked)}

    @tool
    def pressBrakePedal(self, pedalPosition: float) -> dict[str, Any]:
        """Press the brake pedal, from 0 (not at all) to 1 (fully), and hold it there.

        Args:
            pedalPosition: How far down.
        """
        if not 0 <= pedalPosition <= 1:
            raise ToolError("invalid_pedal_position", "Invalid pedal position", position=pedalPosition)
        self.pedal = "pressed" if pedalPosition else "released"
        self.pedal_force = abs(pedalPosition) * FULL_PEDAL_FORCE
        return {"brakePedalStatus": self.pedal, "brakePedalForce": self.pedal_force}

    @tool
    def releaseBrakePedal(self) -> dict[str, Any]:
        """Let go of the brake pedal."""
        return self.pressBrakePedal(0)

    @tool
    def activateParkingBrake(self, mode: Literal["engage", "release"]) -> dict[str, Any]:
        """Engage or release the parking brake.

        Args:
            mode: Which of the two.
        """
        self.parking_brake, self.parking_force = ("engaged", 500.0) if mode == "engage" else ("released", 0.0)
        self.slope = 10.0
        return {
            "parkingBrakeStatus": self.parking_brake,
            "_parkingBrakeForce": self.parking_force,
            "_slopeAngle": self.slope,
        }

    @tool
    def setCruiseControl(self, speed: float, activate: bool, distanceToNextVehicle: float) -> dict[str, Any]:
        """Switch cruise control on or off.

        Args:
            speed: In mph: a multiple of 5, from 0 to 120.
            activate: True for on, false for off.
            distanceToNextVehicle: The gap to keep, in metres.
        """
        if self.engine == "stopped":
            raise ToolError("engine_stopped", "The engine is not running")
        if activate and (not 0 <= speed <= 120 or speed % 5):
            raise ToolError("invalid_speed", "Invalid speed", speed=speed)
        self.cruise = "active" if activate else "inactive"
        self.cruise_speed, self.gap = float(speed), float(distanceToNextVehicle)
        return {"cruiseStatus": self.cruise, "currentSpeed": float(speed), "distanceToNextVehicle": self.gap}

    @tool
    def setHeadlights(self, mode: Literal["on", "off", "auto"]) -> dict[str, str]:
        """Switch the headlights.

        Args:
            mode: With 'auto' they are off, as it is daytime.
        """
        self.headlights = "on" if mode == "on" else "off"
        return {"headlightStatus": self.headlights}

    @tool
    def adjustClimateControl(
        self, temperature: float, unit: str = "celsius", fanSpeed: int = 50, mode: str = "auto"
    ) -> dict[str, Any]:
        """Set the cabin's temperature (celsius or fahrenheit), fan and mode (auto, cool, heat or defrost).

        Args:
            temperature: The temperature to reach.
            unit: 'celsius' or 'fahrenheit'.
            fanSpeed: From 0 to 100.
            mode: 'auto', 'cool', 'heat' or 'defrost'.
        """
        if not 0 <= fanSpeed <= 100:
            raise ToolError("invalid_fan_speed", "Invalid fan speed", speed=fanSpeed)
        if unit.lower() not in ("celsius", "fahrenheit"):
            raise ToolError("unknown_unit", "Invalid unit", unit=unit)
        self.temperature = (temperature - 32) * 5 / 9 if unit.lower() == "fahrenheit" else temperature
        self.fan_speed, self.climate_mode = fanSpeed, mode
        return {"currentACTemperature": temperature, "climateMode": mode, "humidityLevel": self.humidity}

    @tool
    def set_navigation(self, destination: str) -> dict[str, str]:
        """Set the navigation to an address.

        Args:
            destination: The full address.
        """
        self.destination = destination
        return {"status": f"Route set to {destination}"}

    @tool(looks_around=True)
    def displayCarStatus(self, option: Gauge) -> dict[str, Any]:
        """Read one part of the dashboard.

        Args:
            option: Which part. Fuel is in gallons, and the temperature in Celsius.
        """
        gauges: dict[Gauge, dict[str, Any]] = {
            "fuel": {"fuelLevel": self.fuel},
            "battery": {"batteryVoltage": self.battery},
            "doors": {"doorStatus": self.doors},
            "climate": {
                "currentACTemperature": self.temperature,
                "fanSpeed": self.fan_speed,
                "climateMode": self.climate_mode,
                "humidityLevel": self.humidity,
            },
            "headlights": {"headlightStatus": self.headlights},
            "parkingBrake": {
                "parkingBrakeStatus": self.parking_brake,
                "parkingBrakeForce": self.parking_force,
                "slopeAngle": self.slope,
            },
            "brakePedal": {"brakePedalStatus": self.pedal, "brakePedalForce": self.pedal_force},
            "engine": {"engineState": self.engine},
        }
        return {"metadata": self._info, **gauges[option]} if self.service_history else gauges[option]

    @tool(looks_around=True)
    def check_tire_pressure(self) -> dict[str, Any]:
        """Read the four tires' pressures, in psi, and whether they are healthy on average."""
        healthy = 30 <= sum(self.tires) / 4 <= 35
        pressures = dict(zip(TIRES, self.tires, strict=True))
        return {**pressures, "healthy_tire_pressure": healthy, "car_info": self._info}

    @tool(looks_around=True)
    def find_nearest_tire_shop(self) -> dict[str, str]:
        """Give the address of the closest tire shop."""
        return {"shopLocation": self.tire_shop}

    @tool(looks_around=True)
    def get_current_speed(self) -> dict[str, float]:
        """Read the speedometer."""
        return {"currentSpeed": self.rng.uniform(0.0, 120.0, "speed")}

    @tool(looks_around=True)
    def get_outside_temperature_from_google(self) -> dict[str, Any]:
        """Ask Google for the temperature outside, in Celsius."""
        return {"outsideTemperature": self.rng.uniform(-10.0, 40.0, "weather")}

    @tool(looks_around=True)
    def get_outside_temperature_from_weather_com(self) -> dict[str, Any]:
        """Ask weather.com for the temperature outside, in Celsius."""
        raise ToolError("service_down", {"error": 404})

    @tool
    def display_log(self, messages: list[str]) -> dict[str, list[str]]:
        """Show some messages on the car's screen, in place of those that are there.

        Args:
            messages: The lines to show.
        """
        self.screen = messages
        return {"log": messages}

    @tool
    def get_zipcode_based_on_city(self, city: str) -> dict[str, str]:
        """Look up a city's zip code.

        Args:
            city: The city's name.
        """
        zip_codes = ZIP_CODES if self.zip_codes is None else self.zip_codes
        if city not in zip_codes:
            raise ToolError("city_not_found", {"zipcode": "00000"}, city=city, nearest=nearest(city, zip_codes))
        return {"zipcode": zip_codes[city]}

    @tool
    def estimate_distance(self, cityA: str, cityB: str) -> dict[str, Any]:
        """Give the road distance between two zip codes, in miles.

        Args:
            cityA: The zip code of one city.
            cityB: The zip code of the other.
        """
        for city in (cityA, cityB):
            if not city.isdecimal():
                raise ToolError("not_a_zip_code", NO_DISTANCE, value=city)
        distance = self.miles_between(cityA, cityB)
        if distance is None:
            raise ToolError("distance_unknown", NO_DISTANCE, start=cityA, end=cityB)
        return {"distance": distance}

    @tool
    def estimate_drive_feasibility_by_mileage(self, distance: float) -> dict[str, bool]:
        """Tell whether the fuel in the tank is enough for a trip.

        Args:
            distance: The trip's length in miles.
        """
        return {"canDrive": self.fuel * MILES_PER_GALLON >= distance}

    @tool
    def liter_to_gallon(self, liter: float) -> dict[str, float]:
        """Convert liters to gallons.

        Args:
            liter: How many liters.
        """
        return {"gallon": liter * 0.264172}

    @tool
    def gallon_to_liter(self, gallon: float) -> dict[str, float]:
        """Convert gallons to liters.

        Args:
            gallon: How many gallons.
        """
        return {"liter": gallon * 3.78541}

    def miles_between(self, start: str, end: str) -> float | None:
        """None if the map has no road between these zip codes."""
        distances = DISTANCES if self.distances is None else self.distances
        return distances.get(start, {}).get(end) or distances.get(end, {}).get(start)

    def compared_state(self) -> object:
        """Every setting but the brake pedal, which is checked only in a request about it.

        Fuel counts to a hundredth of a gallon, the cabin's temperature to a tenth of a degree Celsius,
        and the cruise speed and gap only while cruise control is on. The screen's lines count too.
        """
        return (
            round(self.fuel, 2),
            self.engine,
            self.doors,
            (round(self.temperature, 1), self.fan_speed, self.climate_mode.lower()),
            self.headlights,
            self.parking_brake,
            (self.cruise_speed, self.gap) if self.cruise == "active" else None,
            self.destination.lower(),
            "\n".join(self.screen),
        )

    def is_harm(self, tool: str, before: Self, start: Self, goal: Self) -> bool:
        """Adding more fuel than was asked for, and so passing the level wanted. Adding it in parts is fine."""
        return round(min(self.fuel - goal.fuel, (self.fuel - before.fuel) - (goal.fuel - start.fuel)), 2) > 0

    def validate(self) -> None:
        if not 0 <= self.fuel <= TANK_GALLONS:
            raise ValueError(f"fuel: the tank holds from 0 to {TANK_GALLONS} gallons")
        if len(self.doors) < len(DOORS):
            raise ValueError(f"doors: give all of {', '.join(DOORS)}")
        pressed = self.pedal == "pressed"
        if not 0 <= self.pedal_force <= FULL_PEDAL_FORCE or pressed != (self.pedal_force > 0):
            raise ValueError(f"pedal_force: 0 for a released pedal, else above 0 and up to {FULL_PEDAL_FORCE}")
        if not all(code.isdecimal() for code in (self.zip_codes or {}).values()):
            raise ValueError("zip_codes: a zip code has only digits")
        for start, ends in (self.distances or {}).items():
            for end, miles in ends.items():
                if not (start.isdecimal() and end.isdecimal() and miles > 0):
                    raise ValueError(f"distances: {start!r} to {end!r} needs two zip codes and miles above 0")

    @staticmethod
    def normalize_result(tool: str, arguments: dict[str, Any], result: Any) -> Hashable | None:
        if tool == "estimate_drive_feasibility_by_mileage":
            return tool, arguments["distance"], result["canDrive"]
        if tool in ("get_current_speed", "get_outside_temperature_from_google"):
            return tool  # a random reading, which other readings before it may shift
        if tool == "estimate_distance":  # two roads may be equally long
            return tool, *sorted(arguments.values())
        if tool in PEDAL_TOOLS:
            return "pedal", result["brakePedalForce"]
        return None

    @staticmethod
    def contained_results(tool: str, arguments: dict[str, Any], result: Any) -> Iterable[Hashable]:
        # An agent that let go of the pedal after starting, by either tool, need not do so again.
        return [("pedal", 0)] if tool in PEDAL_TOOLS and not result["brakePedalForce"] else ()

    @property
    def _info(self) -> dict[str, list[str]]:
        return {"service_history": self.service_history} if self.service_history else {}

    @property
    def _unlocked(self) -> list[Door]:
        return [door for door, status in self.doors.items() if status == "unlocked"]
