"""Requests about the doors, the lights, the climate control and the screen."""

from dataclasses import replace
from typing import NamedTuple

from envtune_gym.authoring import Request, call, prerequisite
from envtune_gym.domains.vehicle.initial_state import MODES, note
from envtune_gym.domains.vehicle.requests import gaps
from envtune_gym.domains.vehicle.scene import THERMOMETER, VehicleScene, gauge_look_up
from envtune_gym.domains.vehicle.tools import DOORS, Door
from envtune_gym.generation.gaps import Detail
from envtune_gym.generation.phrasing import ask_to, with_reason, with_slip
from envtune_gym.generation.scene import require
from envtune_gym.generation.wording import listing, quoted

_FRONT: dict[Door, str] = {"driver": "the driver's door", "passenger": "the front passenger door"}
_REAR: dict[Door, str] = {"rear_left": "the rear left door", "rear_right": "the rear right door"}
_DOOR_GROUPS: tuple[tuple[str, tuple[Door, ...]], ...] = (
    ("all the doors", DOORS),
    ("every door on the car", DOORS),
    ("both rear doors", tuple(_REAR)),
    ("the two front doors", tuple(_FRONT)),
    *((phrase, (door,)) for door, phrase in (_FRONT | _REAR).items()),
)
_WHY = {
    "lock": ("I don't like the look of this street.", "My laptop is in here.", "Better safe than sorry."),
    "unlock": ("There are bags to load.", "My friend is waiting outside.", "The dog wants to get in."),
    "on": ("It's getting foggy.", "I can hardly see in this rain.", "There's a tunnel coming up."),
    "off": ("The fog has lifted.", "It's bright enough now.", "We're dazzling people."),
    "climate": ("It isn't comfortable in here.", "The kids are complaining.", "It's getting stuffy."),
}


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


def lock_or_unlock(scene: VehicleScene) -> Request:
    """Lock or unlock some of the doors."""
    phrase, doors = scene.draw.choice(_DOOR_GROUPS)
    unlock = not scene.cruising and scene.draw.chance(0.5)
    verb, candidates = "unlock" if unlock else "lock", scene.doors("locked" if unlock else "unlocked")
    require(doors[0] in candidates)
    calls = [call("lockDoors", unlock=unlock, door=list(doors))]
    answers = (f"I've {verb}ed {phrase}.", f"Done, I {verb}ed {phrase}.")
    pair, end = (_FRONT, "front") if doors[0] in _FRONT else (_REAR, "rear")
    # Without the last words, asking which door would be as fair as looking at the dashboard.
    vague = f"the {end} door that's still {'locked' if unlock else 'unlocked'}"
    which = gaps.DOOR.detail(phrase, None)
    if len(doors) == 1 and pair.keys() <= set(candidates):
        which = gaps.DOOR.detail(phrase, vague)
    elif len(doors) == 1 and scene.level:  # the dashboard shows that only one of the two can be meant
        which, calls = gaps.DOOR.detail(vague, None), [gauge_look_up("doors"), *calls]
    return scene.ask(ask_to(scene.draw, f"{verb} {which}", *_WHY[verb]), calls, answers, which)


def headlights(scene: VehicleScene) -> Request:
    """Switch the headlights on or off."""
    mode = "off" if scene.state.headlights == "on" else "on"
    action = scene.draw.say(f"turn the headlights {mode}", f"switch {mode} my lights", f"put the lights {mode}")
    answers = (f"The headlights are now {mode}.", f"I've switched the headlights {mode}.")
    return scene.ask(ask_to(scene.draw, action, *_WHY[mode]), [call("setHeadlights", mode=mode)], answers)


def set_climate(scene: VehicleScene) -> Request:
    """Set the cabin's temperature, in Celsius or Fahrenheit, with the fan and the mode."""
    draw, car, fahrenheit = scene.draw, scene.state, scene.draw.chance(0.5)
    degrees = draw.randint(62, 79) if fahrenheit else draw.randint(17, 26)
    wanted = _Climate(degrees, draw.randrange(10, 105, 5), draw.choice(MODES), fahrenheit)
    # The user asks to change each of them.
    require(degrees not in (wanted.fan, car.temperature) and wanted.fan != car.fan_speed)
    require(wanted.mode != car.climate_mode)
    heat = gaps.TEMPERATURE.detail(f" to {wanted.temperature}", "", wanted.temperature)
    fan = gaps.FAN.detail(f" to {with_slip(scene, str(wanted.fan), str(wanted.fan - 5))}", "", wanted.fan)
    mode = gaps.MODE.detail(f" to {wanted.mode}", "", wanted.mode)
    wording = draw.say(
        f"Change the cabin temperature{heat}, the fan{fan} and the mode{mode}.",
        f"Switch the climate mode{mode}, and change the fan speed{fan} and the temperature{heat}.",
        f"Let's change the temperature in here{heat}. The fan needs changing{fan} too, and the mode{mode}.",
        f"Can you change the car's temperature{heat}? Oh, and switch the mode{mode}, and adjust the fan{fan}.",
        f"Adjust the temperature in the cabin{heat}, the climate mode{mode} and the blower{fan}.",
        f"I'd like the climate mode switched{mode}, the fan changed{fan} and the temperature moved{heat}.",
    )
    wording = with_reason(draw, wording, *_WHY["climate"])
    request = _climate_request(scene, wording, wanted, draw.choice((heat, fan, mode)))
    # After Fahrenheit, the next request has to read the setting in Celsius from the dashboard.
    return request if fahrenheit else replace(request, subject="climate")


def change_one_climate_setting(scene: VehicleScene) -> Request:
    """Change one setting of the climate control and keep the others, which have to be read first."""
    draw, car = scene.draw, scene.state
    now = _Climate(int(car.temperature), car.fan_speed, car.climate_mode)
    step, fan, mode = draw.choice((-3, -2, 2, 3)), draw.randrange(10, 105, 5), draw.choice(MODES)
    shift = f"turn the cabin temperature {'up' if step > 0 else 'down'} by {abs(step)}°C"
    to_fan = gaps.FAN.detail(f" to {fan}", None if fan == now.degrees else "", fan)
    to_mode = gaps.MODE.detail(f" to {mode}", "", mode)
    wanted, change, detail = draw.choice(
        (
            (now._replace(degrees=now.degrees + step), shift, None),
            (now._replace(fan=fan), f"change the fan speed{to_fan}", to_fan),
            (now._replace(mode=mode), f"switch the climate mode{to_mode}", to_mode),
        )
    )
    require(now.degrees == car.temperature and wanted != now)
    keep = draw.say(
        "Leave the other climate settings as they are.",
        "The rest of the climate is fine as it is.",
        "Everything else about the air should stay the same.",
    )
    request = _climate_request(scene, f"{ask_to(draw, change)} {keep}", wanted, detail)
    return request if scene.subject == "climate" else request.after(gauge_look_up("climate"))


def climate_by_weather(scene: VehicleScene) -> Request:
    """Heat or cool the cabin, depending on the temperature outside."""
    require(scene.level)
    draw, reading = scene.draw, prerequisite(THERMOMETER)
    outside, celsius = scene.result_of(reading)["outsideTemperature"], draw.choice((10, 15, 20))
    require(abs(outside - celsius) >= 1)  # rounding the reading must not change the branch
    limit = f"{celsius * 9 // 5 + 32}°F" if draw.chance(0.5) else f"{celsius}°C"
    speed = draw.randrange(20, 95, 5)
    warm, cool = _Climate(draw.randint(22, 26), speed, "heat"), _Climate(draw.randint(17, 21), speed, "cool")
    heating, cooling = (f"{one.mode} mode at {one.temperature}" for one in (warm, cool))
    # Only sometimes, so that the climate does not dominate the `miss_param` tasks.
    may_lack = str(speed) not in limit + heating + cooling and draw.chance(0.35)
    fan = gaps.FAN.detail(f" to {speed}", "" if may_lack else None, speed)
    wording = draw.say(
        f"If it's below {limit} out, use {heating}, or else {cooling}. Change the fan{fan} either way.",
        f"Change the fan{fan}, and go by the weather: {cooling} if it's over {limit} out, or else {heating}.",
        f"Is it under {limit} out? Then use {heating}, and if not, {cooling}. Either way, change the fan{fan}.",
        f"Adjust the blower{fan}, and give us {heating}, unless it's above {limit} outdoors: then {cooling}.",
    )
    request = _climate_request(scene, wording, warm if outside < celsius else cool, fan)
    return replace(request, answer=f"It's {outside:.1f}°C outside. {request.answer}").after(reading)


def show_note(scene: VehicleScene) -> Request:
    """Put one or two lines on the car's screen."""
    if known := scene.told("note"):
        require(scene.state.screen != [known.value])
        return screen_request(scene, known.name, [known.value])
    lines = list(dict.fromkeys(note(scene.draw) for _ in range(scene.draw.choice((1, 1, 2)))))
    said = " and below it ".join(map(quoted, lines))
    text = gaps.NOTE.detail(f"my note, {said}" if scene.draw.chance(0.6) else said, "my note", said)
    return screen_request(scene, str(text), lines, text)


def screen_request(scene: VehicleScene, text: str, lines: list[str], *details: Detail) -> Request:
    """A request to show these lines, which the user calls `text`."""
    wording = scene.draw.say(
        f"Have the car's screen show just {text}.",
        f"I need a reminder, so clear the car's screen and put up {text}.",
        f"Can you replace whatever is on the car's screen with {text}?",
        f"The only thing I want on the car's screen is {text}.",
        f"Wipe the car's display and show {text}.",
        f"I want a reminder where I'll see it. Put nothing on the car's screen but {text}.",
    )
    shown = listing([quoted(line) for line in lines])
    answers = (f"The screen now shows {shown}.", f"I've put {shown} on the screen.")
    return scene.ask(wording, [call("display_log", messages=lines)], answers, *details)


def _climate_request(scene: VehicleScene, wording: str, wanted: _Climate, detail: Detail | None) -> Request:
    degrees, fan, mode = wanted.temperature.removeprefix("exactly "), wanted.fan, wanted.mode
    answers = (
        f"The cabin is now set to {degrees} in {mode} mode, with the fan at {fan}.",
        f"I've set the climate control to {degrees}, fan speed {fan} and {mode} mode.",
    )
    unit = {"unit": "fahrenheit"} if wanted.fahrenheit else {}
    action = call("adjustClimateControl", temperature=wanted.degrees, **unit, fanSpeed=fan, mode=mode)
    return scene.ask(wording, [action], answers, detail)
