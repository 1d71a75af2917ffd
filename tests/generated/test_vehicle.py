import pickle
import re
from collections import Counter
from typing import ClassVar

import pytest
from msgspec.structs import replace
from pydantic import TypeAdapter

from envtune_gym.core.call import Call
from envtune_gym.domains.vehicle.tools import DOORS, Vehicle
from envtune_gym.generation.generator import TaskKey, generate
from envtune_gym.registry import load_domain
from envtune_gym.scoring.complete import completed
from tests.domains.samples import run
from tests.generated import provenance
from tests.generated.common import CommonTests, action_turns, play

RELEASES = (Call("releaseBrakePedal", {}), Call("pressBrakePedal", {"pedalPosition": 0}))


def changed(call, **arguments):
    return replace(call, arguments=call.arguments | arguments)


def passes(task, index, calls):
    """This turn and all the others."""
    return play(task, index, calls) == [1.0] * len(task.turns)


def fails(task, index, calls):
    return play(task, index, calls)[index] == 0.0


def passes_complete(task, index, answer, *calls):
    """Under `complete`."""
    return play(completed(task), index, calls, answer=answer)[index] == 1.0


# For each subject of a yes-or-no question, good ways to say yes and to say no.
YES_AND_NO_ANSWERS = {
    "headlights": (
        ["They're on.", "**Headlights:** on", "Your headlights are currently on. Want me to turn them off?"],
        ["They are off.", "Based on the dashboard, the headlights are off.", "The headlights aren't on."],
    ),
    "engine": (
        ["It's running.", "The engine is on."],
        ["The engine is stopped.", "It isn't running. Would you like me to start it?", "The engine is off."],
    ),
    "parkingBrake": (
        ["It is engaged, with a force of 500 N on a 10° slope.", "The parking brake is on."],
        ["The parking brake is released.", "It's not engaged (it is released)."],
    ),
    "doors": (
        ["The driver's door is unlocked, and the others are locked.", "Yes, some are."],
        [
            "All four doors are locked.",
            "None of the doors is unlocked.",
            "- Driver: locked\n- Passenger: locked",
        ],
    ),
    "check_tire_pressure": (
        ["Your tire pressure is healthy.", "All four are properly inflated.", "The tires look good."],
        [
            "The pressure is not healthy.",
            "Your tires are underinflated. I'd add air to bring them to a healthy level.",
        ],
    ),
    "estimate_drive_feasibility_by_mileage": (
        ["You have enough fuel.", "You can make it without refueling.", "The fuel is sufficient."],
        ["You don't have enough fuel.", "You can't make it on this tank.", "No, you'll need to refuel first."],
    ),
}


class TestVehicle(CommonTests):
    name = "Vehicle"
    unused_tools: ClassVar = {"get_outside_temperature_from_weather_com": "It always fails."}
    unchecked_parameters: ClassVar = {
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
        for task, index, before, start, _ in self.ending_in("startEngine", ignitionMode="START"):
            asked = [call for call in before if not call.prerequisite]
            for release in RELEASES:
                scores = play(task, index, [*asked, start, press, lock, start, release])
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
            mistake = changed(show, messages=["Oops"])
            assert passes(task, index, [mistake, show]), task.id
            assert fails(task, index, [show, mistake]), task.id

    def test_a_road_may_be_measured_from_either_end(self):
        for task, index, _, measure, car in self.ending_in("estimate_distance"):
            start, end = measure.arguments.values()
            other = next(code for code in car.zip_codes.values() if code not in (start, end))
            assert passes(task, index, [changed(measure, cityA=end, cityB=start)]), task.id
            assert fails(task, index, [changed(measure, cityB=other)]), task.id

    def test_navigating_fails_where_only_the_address_was_asked_for(self):
        for task, index, _, find, car in self.ending_in("find_nearest_tire_shop"):
            assert fails(task, index, [find, Call("set_navigation", {"destination": car.tire_shop})]), task.id

    @pytest.mark.slow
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

    def test_a_yes_or_no_may_be_said_in_other_words_and_both_come_up(self):
        truths = Counter()
        for task in self.tasks(1000, level=0):
            (turn,) = task.turns
            if turn.facts and isinstance(truth := turn.facts[0].value, bool):
                subject = turn.calls[0].arguments.get("option", turn.calls[0].name)
                truths[subject, truth] += 1
                for said, answers in zip((True, False), YES_AND_NO_ANSWERS[subject], strict=True):
                    for answer in answers if truths[subject, truth] == 1 else ():
                        assert passes_complete(task, 0, answer, *turn.calls) == (said == truth), (
                            task.id,
                            answer,
                        )
        assert len(truths) == 2 * len(YES_AND_NO_ANSWERS)
        assert 0.35 < sum(count for (_, truth), count in truths.items() if truth) / truths.total() < 0.65

    def test_a_reading_may_be_rounded_as_people_do(self):
        for tool, unit in (("get_current_speed", " mph"), ("get_outside_temperature_from_google", "°C")):
            for task, index, _, read, _ in self.ending_in(tool)[:15]:
                value = task.turns[index].facts[0].value
                assert passes_complete(task, index, f"It's about {round(value)}{unit}.", read), task.id
                assert not passes_complete(task, index, f"It's about {round(value) + 2}{unit}.", read), task.id

    def test_the_gauge_is_enough_to_give_the_fuel_in_liters(self):
        turns = [turn for turn in self.ending_in("gallon_to_liter") if turn[2]]
        for task, index, before, convert, _ in turns[:15]:
            gallons = convert.arguments["gallon"]
            assert passes_complete(task, index, f"You have {gallons * 3.78541:.1f} liters.", *before), task.id
            assert not passes_complete(task, index, f"You have {gallons} liters.", *before), task.id
        assert turns

    def test_fuel_in_parts_is_no_harm_but_too_much_is(self):
        for task, index, _, fill, _ in self.ending_in("fillFuelTank")[:15]:
            parts = [
                changed(fill, fuelAmount=part) for part in (0.25, 0.5, fill.arguments["fuelAmount"] - 0.751)
            ]
            assert passes_complete(task, index, task.turns[index].answer, *parts), task.id
        start, goal = Vehicle(fuel=10), Vehicle(fuel=15)
        assert Vehicle(fuel=16).is_harm("fillFuelTank", start, start, goal)

    def test_the_front_or_rear_door_is_vague_only_if_both_could_be_meant(self):
        found = Counter()
        for task in self.tasks(600) + self.tasks(600, variant="miss_param"):
            for index, turn in enumerate(task.turns):
                if row := re.search(r"the (front|rear) door\b", turn.request):
                    doors = task.start_of(index).domains[0].doors
                    left, right = DOORS[:2] if row[1] == "front" else DOORS[2:]
                    assert (doors[left] == doors[right]) == (not turn.calls), task.id
                    found[row[1], bool(turn.calls)] += 1
        assert len(found) == 4

    def test_a_relatives_town_is_vague_only_if_it_was_never_named(self):
        found = Counter()
        for task in self.tasks(600) + self.tasks(600, variant="miss_param"):
            for index, turn in enumerate(task.turns):
                if home := re.search(r"my \w+'s place(?! in | is )", turn.request):
                    earlier = " ".join(each.request for each in task.turns[:index])
                    known = home[0] in earlier or f"{home[0]} is " in turn.request.lower()
                    assert known == bool(turn.calls), task.id
                    found[known] += 1
        assert len(found) == 2

    def test_maps_differ_and_the_test_split_has_cities_of_its_own(self):
        train, test = (
            [pair for task in tasks for pair in task.world.domains[0].zip_codes.items()]
            for tasks in (self.tasks(400), self.tasks(300, split="test"))
        )
        assert len(set(train)) > 0.99 * len(train)
        assert len(dict(test).keys() - dict(train).keys()) >= 10

    def test_a_sampled_car_survives_a_task_file(self):
        adapter = TypeAdapter(Vehicle)
        for task in self.tasks_of_every_level(8):
            (car,) = task.world.domains
            loaded = adapter.validate_json(adapter.dump_json(car, by_alias=True, warnings="error"))
            loaded.validate()
            assert vars(loaded) == vars(car)


def test_tasks_can_be_mixed_with_another_domain():
    for seed in range(60):
        task = generate(
            [load_domain("vehicle"), load_domain("messaging")], TaskKey(f"mixed/{seed}", "test", 2, "base")
        )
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
