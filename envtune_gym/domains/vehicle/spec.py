"""Registers `EnvTune/Vehicle-v0`. A new kind of request is a function, listed here."""

from pathlib import Path

from envtune_gym.authoring import register
from envtune_gym.domains.vehicle import cabin, driving, fuel, readings, recalled, trips
from envtune_gym.domains.vehicle.scene import FEASIBILITY, THERMOMETER, VehicleScene
from envtune_gym.domains.vehicle.tools import PEDAL_TOOLS, Vehicle
from envtune_gym.domains.vehicle.worlds import remark

register(
    "Vehicle",
    Vehicle,
    sample=VehicleScene,
    hints=Path(__file__).with_name("hints.toml"),
    requests=(
        readings.read_gauge,
        readings.check_switch,
        readings.check_tires,
        readings.current_speed,
        readings.weather,
        driving.start_engine,
        driving.shut_down,
        driving.parking_brake,
        driving.brake_pedal,
        driving.cruise,
        cabin.work_locks,
        cabin.headlights,
        cabin.set_climate,
        cabin.tweak_climate,
        cabin.climate_by_weather,
        cabin.show_note,
        fuel.add_gallons,
        fuel.add_liters,
        fuel.fill_up,
        fuel.fill_to_level,
        fuel.refuel_if_low,
        fuel.convert_volume,
        fuel.tank_in_liters,
        trips.find_zip_code,
        trips.distance,
        trips.enough_fuel,
        trips.leave_or_refuel,
        trips.navigate,
        trips.locate_tire_shop,
        trips.head_for_tire_shop,
        trips.route_by_tires,
    ),
    follow_ups=(
        driving.change_speed,
        driving.cancel_cruise,
        trips.enough_for_that,
        trips.head_there,
        recalled.by_habit,
    ),
    tool_sets=(
        ("startEngine", "lockDoors", *PEDAL_TOOLS, "activateParkingBrake", "displayCarStatus"),
        ("fillFuelTank", "liter_to_gallon", "gallon_to_liter", FEASIBILITY, "displayCarStatus"),
        ("get_zipcode_based_on_city", "estimate_distance", "set_navigation", "find_nearest_tire_shop"),
        ("setCruiseControl", "get_current_speed", "setHeadlights", "check_tire_pressure", "display_log"),
        ("adjustClimateControl", "get_outside_temperature_from_weather_com", THERMOMETER, "displayCarStatus"),
    ),
    remark=remark,
    provides=(
        readings.fuel_level,
        readings.trip_length,
        readings.lowest_pressure,
        readings.outside_temperature,
        readings.shop_address,
    ),
    uses=(cabin.show_fact, trips.navigate_to_fact),
)
