"""Registers `EnvTune/Vehicle-v0`. A new kind of request is a function, listed here."""

from pathlib import Path

from envtune_gym.authoring import register
from envtune_gym.domains.vehicle.initial_state import remark
from envtune_gym.domains.vehicle.requests import (
    cabin,
    details,
    driving,
    fuel,
    mixed,
    navigation,
    readings,
    trips,
)
from envtune_gym.domains.vehicle.scene import FEASIBILITY, THERMOMETER, VehicleScene
from envtune_gym.domains.vehicle.tools import PEDAL_TOOLS, Vehicle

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
        cabin.lock_or_unlock,
        cabin.headlights,
        cabin.set_climate,
        cabin.change_one_climate_setting,
        cabin.climate_by_weather,
        cabin.show_note,
        fuel.add_gallons,
        fuel.refuel_and_start,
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
        navigation.navigate,
        navigation.locate_tire_shop,
        navigation.head_for_tire_shop,
        navigation.route_by_tires,
    ),
    follow_ups=(
        driving.change_speed,
        driving.cancel_cruise,
        trips.enough_for_that,
        navigation.head_there,
        details.use_detail,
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
        mixed.fuel_level,
        mixed.trip_length,
        mixed.lowest_pressure,
        mixed.outside_temperature,
        mixed.shop_address,
    ),
    uses=(mixed.show_value, mixed.navigate_to_value),
)
