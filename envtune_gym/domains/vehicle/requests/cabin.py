"""Requests about the doors, the lights, the climate control and the screen."""

from dataclasses import replace
from typing import NamedTuple

from envtune_gym.authoring import Gap, Request, call, prerequisite
from envtune_gym.domains.vehicle.initial_state import MODES, note
from envtune_gym.domains.vehicle.requests import gaps
from envtune_gym.domains.vehicle.scene import THERMOMETER, VehicleScene, gauge_look_up
from envtune_gym.domains.vehicle.tools import DOORS, Door
from envtune_gym.generation.wording import listing, quoted

_FRONT: dict[Door, str] = {"driver": "the driver's door", "passenger": "the front passenger door"}
_DOOR_GROUPS: tuple[tuple[str, tuple[Door, ...]], ...] = (
    ("all the doors", DOORS),
    ("every door", DOORS),
    ("both rear doors", ("rear_left", "rear_right")),
    ("the two front doors", ("driver", "passenger")),
    ("the rear left door", ("rear_left",)),
    ("the rear right door", ("rear_right",)),
    *((phrase, (door,)) for door, phrase in _FRONT.items()),
)


class _Climate(NamedTuple):
    """Every setting of the climate control. Its tool resets those that a call leaves out."""

    degrees: int
    fan: int
    mode: str
    fahrenheit: bool = False

    @property
    def temperature(self) -> str:
        # Without "exactly", the nearest whole degree Celsius would be a fair reading.
        return f"exactly {self.degrees}°F" if self.fahrenheit else f"{self.degrees}°C"


def lock_or_unlock(scene: VehicleScene) -> Request | None:
    """Lock or unlock some of the doors."""
    draw = scene.draw
    phrase, doors = draw.choice(_DOOR_GROUPS)
    unlock = not scene.cruising and draw.chance(0.5)
    candidates = scene.doors("locked" if unlock else "unlocked")
    if doors[0] not in candidates:
        return None
    verb = "unlock" if unlock else "lock"
    wording = draw.say(
        f"Please {verb} {{}} of the car.",
        f"I'd like {{}} of the car {verb}ed.",
        f"Could you {verb} {{}} on my car?",
        f"Go ahead and {verb} {{}} of my car.",
        f"Kindly {verb} {{}} of the car for me.",
        f"Would you mind {verb}ing {{}} on the car?",
    )
    text, vague, gap = wording.format(phrase), wording.format("the front door"), None
    calls = [call("lockDoors", unlock=unlock, door=list(doors))]
    if phrase in _FRONT.values():
        if _FRONT.keys() <= set(candidates):
            gap = gaps.DOOR.gap(draw, vague, phrase)
        elif scene.level:  # the dashboard shows that only one of the two can be meant
            text, calls = vague, [gauge_look_up("doors"), *calls]
    answer = scene.one_of(f"I've {verb}ed {phrase}.", f"Done, I {verb}ed {phrase}.")
    return Request(text, calls, gap=gap, withhold=("lockDoors",), answer=answer)


def headlights(scene: VehicleScene) -> Request | None:
    """Switch the headlights on or off."""
    mode, reason = ("off", "The fog has lifted") if scene.state.headlights == "on" else ("on", "It's foggy")
    text = scene.draw.say(
        f"Turn the headlights {mode}.",
        f"{reason}, so I want the headlights {mode}.",
        f"Could you switch my headlights {mode}?",
        f"Headlights {mode}, please.",
        f"Flick the headlamps {mode}.",
        f"{reason}. Would you put the car's headlights {mode}?",
    )
    answer = scene.one_of(f"The headlights are now {mode}.", f"I've switched the headlights {mode}.")
    return Request(text, [call("setHeadlights", mode=mode)], withhold=("setHeadlights",), answer=answer)


def set_climate(scene: VehicleScene) -> Request | None:
    """Set the cabin's temperature, in Celsius or Fahrenheit, with the fan and the mode."""
    draw = scene.draw
    fahrenheit = draw.chance(0.5)
    degrees = draw.randint(62, 79) if fahrenheit else draw.randint(17, 26)
    wanted = _Climate(degrees, draw.randrange(10, 105, 5), draw.choice(MODES), fahrenheit)
    car = scene.state
    if wanted.fan in (degrees, car.fan_speed) or wanted.mode == car.climate_mode or degrees == car.temperature:
        return None  # the user asks to change each of them
    wording = draw.say(
        "I'd like to change the cabin's temperature{degrees}, the fan speed{fan} and the mode{mode}.",
        "On the climate control, change the mode{mode}, the fan speed{fan} and the temperature{degrees}.",
        "It isn't comfortable in the car. Change the temperature{degrees}, the fan{fan} and the mode{mode}.",
        "Can you change my car's temperature{degrees}? Also switch the mode{mode}, and adjust the fan{fan}.",
        "Alter the temperature in the cabin{degrees}, the climate mode{mode} and the blower's speed{fan}.",
        "My car needs its climate mode switched{mode}, its fan changed{fan} and its temperature "
        "moved{degrees}.",
    )
    values = {"degrees": wanted.temperature, "fan": str(wanted.fan), "mode": wanted.mode}
    said = {slot: f" to {value}" for slot, value in values.items()}
    slot, missing = draw.choice((("degrees", gaps.TEMPERATURE), ("fan", gaps.FAN), ("mode", gaps.MODE)))
    gap = missing.gap(draw, wording.format_map(said | {slot: ""}), values[slot])
    request = _climate_request(scene, wording.format_map(said), wanted, gap)
    # After Fahrenheit, the next request has to read the setting in Celsius from the dashboard.
    return request if fahrenheit else replace(request, subject="climate")


def change_one_climate_setting(scene: VehicleScene) -> Request | None:
    """Change one setting of the climate control and keep the others, which have to be read first."""
    draw, car = scene.draw, scene.state
    if car.temperature != int(car.temperature):
        return None
    now = _Climate(int(car.temperature), car.fan_speed, car.climate_mode)
    step, fan, mode = draw.choice((-3, -2, 2, 3)), draw.randrange(10, 105, 5), draw.choice(MODES)
    shift = f"make the cabin {abs(step)}°C {'warmer' if step > 0 else 'cooler'} than it is set to"
    wanted, change, missing, value = draw.choice(
        (
            (now._replace(degrees=now.degrees + step), shift, None, ""),
            (now._replace(fan=fan), "change the car's fan speed", gaps.FAN, str(fan)),
            (now._replace(mode=mode), "change the mode of the car's climate control", gaps.MODE, mode),
        )
    )
    if wanted == now:
        return None
    wording = draw.say(
        "Please {}, and leave the other climate settings as they are.",
        "Without changing anything else about the climate, {}.",
        "Can you {}? The rest of the climate settings should stay the same.",
        "Keep the other climate settings, but {}.",
        "Just {}, preserving the remaining climate settings.",
        "I'd like you to {}. Everything else about the climate is fine.",
    )
    gap = missing.gap(draw, wording.format(change), value) if missing and fan != now.degrees else None
    request = _climate_request(scene, wording.format(f"{change} to {value}" if value else change), wanted, gap)
    return request if scene.subject == "climate" else request.after(gauge_look_up("climate"))


def climate_by_weather(scene: VehicleScene) -> Request | None:
    """Heat or cool the cabin, depending on the temperature outside."""
    draw, reading = scene.draw, prerequisite(THERMOMETER)
    if scene.level == 0:
        return None
    outside, celsius = scene.result_of(reading)["outsideTemperature"], draw.choice((10, 15, 20))
    if abs(outside - celsius) < 1:  # rounding the reading must not change the branch
        return None
    limit = f"{celsius * 9 // 5 + 32}°F" if draw.chance(0.5) else f"{celsius}°C"
    fan = draw.randrange(20, 95, 5)
    warm, cool = _Climate(draw.randint(22, 26), fan, "heat"), _Climate(draw.randint(17, 21), fan, "cool")
    heating, cooling = (f"{one.mode} mode at {one.temperature}" for one in (warm, cool))
    wording = draw.say(
        f"If it's below {limit} outside, I want the cabin in {heating}, and otherwise in {cooling}. "
        "Change the fan speed{} either way.",
        f"Change the fan speed{{}}, and set the car's climate to suit the weather: {cooling} if it's over "
        f"{limit} out there, or else {heating}.",
        f"Is it colder than {limit} outside? Then put the cabin in {heating}. If not, use {cooling}. "
        "In both cases, change the fan speed{}.",
        f"Alter the blower's speed{{}}, and give the cabin {heating}, unless it exceeds {limit} outdoors, "
        f"in which case I prefer {cooling}.",
    )
    vague = wording.format("")
    # Only sometimes, so that the climate does not dominate the `miss_param` tasks.
    gap = gaps.FAN.gap(draw, vague, str(fan)) if str(fan) not in vague and draw.chance(0.35) else None
    request = _climate_request(scene, wording.format(f" to {fan}"), warm if outside < celsius else cool, gap)
    return replace(request, answer=f"It's {outside:.1f}°C outside. {request.answer}").after(reading)


def show_note(scene: VehicleScene) -> Request | None:
    """Put one or two lines on the car's screen."""
    draw = scene.draw
    if known := scene.detail.note:
        if scene.state.screen == [known]:
            return None
        return screen_request(scene, screen_wording(scene).format("my note"), [known])
    lines = list(dict.fromkeys(note(draw) for _ in range(draw.choice((1, 1, 2)))))
    said = quoted(lines[0]) + "".join(f" and below it {quoted(line)}" for line in lines[1:])
    wording = screen_wording(scene)
    gap = gaps.NOTE.gap(draw, wording.format("my note"), said)
    return screen_request(scene, wording.format(f"my note, {said}"), lines, gap)


def _climate_request(scene: VehicleScene, text: str, wanted: _Climate, gap: Gap | None) -> Request:
    degrees, fan, mode = wanted.temperature.removeprefix("exactly "), wanted.fan, wanted.mode
    answer = scene.one_of(
        f"The cabin is now set to {degrees} in {mode} mode, with the fan at {fan}.",
        f"I've set the climate control to {degrees}, fan speed {fan} and {mode} mode.",
    )
    unit = {"unit": "fahrenheit"} if wanted.fahrenheit else {}
    action = call("adjustClimateControl", temperature=wanted.degrees, **unit, fanSpeed=fan, mode=mode)
    return Request(text, [action], gap=gap, withhold=(action.name,), answer=answer)


def screen_wording(scene: VehicleScene) -> str:
    return scene.draw.say(
        "Have the car's screen show just {}.",
        "The only thing I want on the car's screen is {}.",
        "Replace whatever is on the car's screen with {}.",
        "Clear the car's screen and put up {}.",
        "My car's display should carry nothing but {}.",
        "In place of what the car's screen has now, display {}.",
    )


def screen_request(scene: VehicleScene, text: str, lines: list[str], gap: Gap | None = None) -> Request:
    shown = listing([quoted(line) for line in lines])
    answer = scene.one_of(f"The screen now shows {shown}.", f"I've put {shown} on the screen.")
    calls = [call("display_log", messages=lines)]
    return Request(text, calls, gap=gap, withhold=("display_log",), answer=answer)
