import pickle
from collections import Counter
from typing import ClassVar

import pytest
from msgspec.structs import replace
from pydantic import TypeAdapter

from envtune_gym.core.world import Call
from envtune_gym.domains.messaging.tasks import BLUEPRINT as MESSAGING
from envtune_gym.domains.vehicle.tasks import BLUEPRINT
from envtune_gym.domains.vehicle.tools import DOORS, Vehicle
from envtune_gym.generation.generator import Order, generate
from tests.domains.samples import run
from tests.generated import provenance
from tests.generated.standard import Standard, action_turns, play

RELEASES = (Call("releaseBrakePedal", {}), Call("pressBrakePedal", {"pedalPosition": 0}))


def changed(call, **arguments):
    return replace(call, arguments=call.arguments | arguments)


def passes(task, index, calls):
    """This turn and all the others."""
    return play(task, index, calls) == [1.0] * len(task.turns)


def fails(task, index, calls):
    return play(task, index, calls)[index] == 0.0


class TestVehicle(Standard):
    name = "Vehicle"
    unneeded: ClassVar = {"get_outside_temperature_from_weather_com": "It always fails."}
    free: ClassVar = {
        "setCruiseControl.speed": "Any will do for switching off. Switching on has its own test.",
        "setCruiseControl.distanceToNextVehicle": "Likewise.",
    }

    def ending_in(self, tool, **arguments):
        """Some turns whose last call is to this tool, with these among its arguments."""
        turns = [
            (task, index, calls[:-1], calls[-1], world.domains[0])
            for task, index, calls, world in action_turns(self.tasks(400))
            if calls[-1].name == tool and arguments.items() <= calls[-1].arguments.items()
        ]
        assert turns
        return turns

    def test_locking_locked_doors_and_releasing_the_pedal_after_a_start_cost_nothing(self):
        lock = Call("lockDoors", {"unlock": False, "door": list(DOORS)})
        press = Call("pressBrakePedal", {"pedalPosition": 1})
        for task, index, _, start, _ in self.ending_in("startEngine", ignitionMode="START"):
            for release in RELEASES:
                scores = play(task, index, [start, press, lock, start, release])
                # The reference of a second start counts on the pedal being down still.
                later = [call.name for turn in task.turns[index + 1 :] for call in turn.calls]
                assert all(scores[: index + 1] if later.count("startEngine") > 1 else scores), task.id

    def test_a_start_without_its_prerequisites_fails(self):
        for task, index, before, start, _ in self.ending_in("startEngine", ignitionMode="START"):
            for step in (call for call in before if call.name in ("lockDoors", "pressBrakePedal")):
                assert fails(task, index, [*(call for call in before if call != step), start]), task.id

    def test_the_pedal_counts_in_a_request_about_it(self):
        for task, index, _, release, _ in self.ending_in("releaseBrakePedal"):
            assert passes(task, index, RELEASES[1:]), task.id
            assert fails(task, index, [release, Call("pressBrakePedal", {"pedalPosition": 1})]), task.id
        for task, index, _, press, _ in self.ending_in("pressBrakePedal"):
            assert fails(task, index, [press, RELEASES[0]]), task.id
            assert fails(task, index, [changed(press, pedalPosition=1)]), task.id

    def test_fuel_may_come_in_parts_and_after_an_overfill_but_not_in_another_amount(self):
        for task, index, _, fill, _ in self.ending_in("fillFuelTank"):
            gallons = fill.arguments["fuelAmount"]
            parts = [changed(fill, fuelAmount=amount) for amount in (50, 1, gallons - 1.001)]
            assert play(task, index, parts)[index] == 1.0, task.id
            assert fails(task, index, [changed(fill, fuelAmount=gallons - 0.1)]), task.id

    def test_fahrenheit_may_be_converted_but_not_taken_for_celsius(self):
        for task, index, _, adjust, _ in self.ending_in("adjustClimateControl", unit="fahrenheit"):
            celsius = (adjust.arguments["temperature"] - 32) / 1.8
            for places in (1, 2, 9):
                converted = changed(adjust, temperature=round(celsius, places), unit="celsius")
                assert play(task, index, [converted])[index] == 1.0, task.id
            assert fails(task, index, [changed(adjust, unit="celsius")]), task.id

    def test_letting_the_fan_or_the_mode_fall_back_to_its_default_fails(self):
        for task, index, _, adjust, _ in self.ending_in("adjustClimateControl"):
            for name, default in (("fanSpeed", 50), ("mode", "auto")):
                reset = changed(adjust, **{name: None})
                assert fails(task, index, [reset]) == (adjust.arguments[name] != default), task.id

    def test_speed_and_gap_count_only_while_cruise_control_is_on(self):
        for task, index, before, on, _ in self.ending_in("setCruiseControl", activate=True):
            for name in ("speed", "distanceToNextVehicle"):
                assert fails(task, index, [*before, changed(on, **{name: on.arguments[name] + 5})]), task.id
        for task, index, _, off, _ in self.ending_in("setCruiseControl", activate=False):
            assert passes(task, index, [changed(off, speed=0, distanceToNextVehicle=0)]), task.id

    def test_a_wrong_line_on_the_screen_fails_until_it_is_replaced(self):
        for task, index, _, show, _ in self.ending_in("display_log"):
            slip = changed(show, messages=["Oops"])
            assert passes(task, index, [slip, show]), task.id
            assert fails(task, index, [show, slip]), task.id

    def test_a_road_may_be_measured_from_either_end(self):
        for task, index, _, measure, car in self.ending_in("estimate_distance"):
            start, end = measure.arguments.values()
            other = next(code for code in car.zip_codes.values() if code not in (start, end))
            assert passes(task, index, [changed(measure, cityA=end, cityB=start)]), task.id
            assert fails(task, index, [changed(measure, cityB=other)]), task.id

    def test_navigating_fails_where_only_the_address_was_asked_for(self):
        for task, index, _, find, car in self.ending_in("find_nearest_tire_shop"):
            assert fails(task, index, [find, Call("set_navigation", {"destination": car.tire_shop})]), task.id

    def test_both_branches_of_each_condition_come_up(self):
        branches = Counter()
        for task in self.tasks(2000):
            shop = task.world.domains[0].tire_shop
            for *before, last in (turn.calls for turn in task.turns):
                looks = {call.arguments.get("option", call.name) for call in before}
                if "estimate_drive_feasibility_by_mileage" in looks:
                    branches["range", last.name] += 1
                elif "fuel" in looks and last.name == "startEngine":
                    branches["fuel", last.name] += 1
                elif "check_tire_pressure" in looks:
                    branches["tires", last.arguments["destination"] == shop] += 1
                elif "get_outside_temperature_from_google" in looks:
                    branches["weather", last.arguments["mode"]] += 1
        assert len(branches) == 7
        assert min(branches.values()) >= 15, branches

    def test_maps_differ_and_the_test_split_has_cities_of_its_own(self):
        train, test = (
            [pair for task in tasks for pair in task.world.domains[0].zip_codes.items()]
            for tasks in (self.tasks(400), self.tasks(300, split="test"))
        )
        assert len(set(train)) > 0.99 * len(train)
        assert len(dict(test).keys() - dict(train).keys()) >= 10

    def test_a_sampled_car_survives_a_task_file(self):
        adapter = TypeAdapter(Vehicle)
        for task in self.assortment(8):
            (car,) = task.world.domains
            loaded = adapter.validate_json(adapter.dump_json(car, warnings="error"))
            loaded.validate()
            assert vars(loaded) == vars(car)


def test_facts_and_uses_join_another_domain():
    for seed in range(60):
        task = generate([BLUEPRINT, MESSAGING], Order(f"mixed/{seed}", "test", 2, "base"))
        assert passes(task, 0, task.turns[0].calls), task.id
        assert all(argument.source for argument in provenance.trace(task)), task.id


def test_a_car_without_a_map_has_bfcls_and_does_not_carry_it():
    assert run(Vehicle(), "get_zipcode_based_on_city", "Stonebrook")["result"] == {"zipcode": "74532"}
    assert run(Vehicle(zip_codes={}), "get_zipcode_based_on_city", "Stonebrook")["error"] == "city_not_found"
    assert b"74532" not in pickle.dumps(Vehicle())


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("fuel", 50.5),
        ("doors", {"driver": "locked"}),
        ("pedal_force", 1000.0),
        ("zip_codes", {"Leeds": "LS1"}),
        ("distances", {"10001": {"10002": 0.0}}),
    ],
)
def test_a_bad_state_is_refused_by_its_field(field, value):
    with pytest.raises(ValueError, match=f"^{field}: "):
        Vehicle(**{field: value}).validate()
