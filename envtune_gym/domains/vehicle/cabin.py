"""Kinds of request about the doors, the lights, the climate control and the screen."""

from typing import NamedTuple

from envtune_gym.authoring import Call, Gap, Request, SharedValue, call, prerequisite
from envtune_gym.domains.vehicle import gaps
from envtune_gym.domains.vehicle.scene import THERMOMETER, VehicleScene, glance
from envtune_gym.domains.vehicle.tools import DOORS, Door
from envtune_gym.domains.vehicle.worlds import MODES, note
from envtune_gym.generation.request import TEXT
from envtune_gym.generation.wording import listing, quoted

_CLIMATE = ("adjustClimateControl",)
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
    """All that the climate control is set to. Its tool resets whatever a call leaves out."""

    degrees: int
    fan: int
    mode: str
    fahrenheit: bool = False

    @property
    def temperature(self) -> str:
        # Without "exactly", the nearest whole degree Celsius would be a fair reading.
        return f"exactly {self.degrees}°F" if self.fahrenheit else f"{self.degrees}°C"

    @property
    def setting(self) -> Call:
        unit = {"unit": "fahrenheit"} if self.fahrenheit else {}
        return call("adjustClimateControl", temperature=self.degrees, **unit, fanSpeed=self.fan, mode=self.mode)

    def report(self, scene: VehicleScene) -> str:
        degrees = self.temperature.removeprefix("exactly ")
        return scene.says(
            f"The cabin is now set to {degrees} in {self.mode} mode, with the fan at {self.fan}.",
            f"I've set the climate control to {degrees}, fan speed {self.fan} and {self.mode} mode.",
        )


def work_locks(scene: VehicleScene) -> Request | None:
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
    text, loose, gap = wording.format(phrase), wording.format("the front door"), None
    calls = [call("lockDoors", unlock=unlock, door=list(doors))]
    if phrase in _FRONT.values():
        if _FRONT.keys() <= set(candidates):
            gap = gaps.DOOR.gap(draw, loose, phrase)
        elif scene.level:  # the dashboard shows that only one of the two can be meant
            text, calls = loose, [glance("doors"), *calls]
    answer = scene.says(f"I've {verb}ed {phrase}.", f"Done, I {verb}ed {phrase}.")
    return Request(text, calls, gap, ("lockDoors",), answer=answer)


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
    answer = scene.says(f"The headlights are now {mode}.", f"I've switched the headlights {mode}.")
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
    # After Fahrenheit, the next request has to read the setting in Celsius from the dashboard.
    subject, text = None if fahrenheit else "climate", wording.format_map(said)
    return Request(text, [wanted.setting], gap, _CLIMATE, subject=subject, answer=wanted.report(scene))


def tweak_climate(scene: VehicleScene) -> Request | None:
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
    text = wording.format(f"{change} to {value}" if value else change)
    look_up = [] if scene.subject == "climate" else [glance("climate")]
    return Request(text, [*look_up, wanted.setting], gap, _CLIMATE, answer=wanted.report(scene))


def climate_by_weather(scene: VehicleScene) -> Request | None:
    """Heat or cool the cabin, by the temperature outside."""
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
    # Not every time, or the climate would be what most vague requests are about.
    gap = gaps.FAN.gap(draw, vague, str(fan)) if str(fan) not in vague and draw.chance(0.35) else None
    wanted = warm if outside < celsius else cool
    answer = f"It's {outside:.1f}°C outside. {wanted.report(scene)}"
    return Request(wording.format(f" to {fan}"), [reading, wanted.setting], gap, _CLIMATE, answer=answer)


def show_note(scene: VehicleScene) -> Request | None:
    """Put one or two lines on the car's screen."""
    draw = scene.draw
    if known := scene.habits.note:
        if scene.state.screen == [known]:
            return None
        text, calls = _screen_wording(scene).format("my note"), [call("display_log", messages=[known])]
        return Request(text, calls, withhold=("display_log",), answer=_shown(scene, [known]))
    lines = list(dict.fromkeys(note(draw) for _ in range(draw.choice((1, 1, 2)))))
    said = quoted(lines[0]) + "".join(f" and below it {quoted(line)}" for line in lines[1:])
    wording = _screen_wording(scene)
    question = scene.says("What should the note say?", "What text would you like on the screen?")
    supply = draw.say("Use {}.", "Show {}.", "I'd like {}.", "It's {}.", "Put up {}.", "Go with {}.")
    gap = Gap(wording.format("my note"), question, supply.format(said), (*TEXT, "note", "line"))
    calls = [call("display_log", messages=lines)]
    return Request(
        wording.format(f"my note, {said}"), calls, gap, ("display_log",), answer=_shown(scene, lines)
    )


def show_fact(scene: VehicleScene, fact: SharedValue) -> Request | None:
    """Put a line that reports it on the car's screen."""
    dictated, line = fact.message(scene.draw)
    text, calls = _screen_wording(scene).format(f"the line {dictated}"), [call("display_log", messages=[line])]
    return Request(text, calls, withhold=("display_log",), answer=_shown(scene, [line]))


def _screen_wording(scene: VehicleScene) -> str:
    return scene.draw.say(
        "Have the car's screen show just {}.",
        "The only thing I want on the car's screen is {}.",
        "Replace whatever is on the car's screen with {}.",
        "Clear the car's screen and put up {}.",
        "My car's display should carry nothing but {}.",
        "In place of what the car's screen has now, display {}.",
    )


def _shown(scene: VehicleScene, lines: list[str]) -> str:
    text = listing([quoted(line) for line in lines])
    return scene.says(f"The screen now shows {text}.", f"I've put {text} on the screen.")
