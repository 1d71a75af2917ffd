"""Kinds of request about the doors, the lights, the climate control and the screen."""

from typing import NamedTuple

from envtune_gym.core.world import Call
from envtune_gym.domains.vehicle.scene import THERMOMETER, Car, glance
from envtune_gym.domains.vehicle.tools import DOORS, Door
from envtune_gym.domains.vehicle.worlds import MODES, note
from envtune_gym.generation.request import Gap, Request, SharedValue, call, means
from envtune_gym.generation.wording import quoted

_CLIMATE = ("adjustClimateControl",)
_DOOR_GROUPS: tuple[tuple[str, tuple[Door, ...]], ...] = (
    ("all the doors", DOORS),
    ("every door", DOORS),
    ("both rear doors", ("rear_left", "rear_right")),
    ("the two front doors", ("driver", "passenger")),
    ("the driver's door", ("driver",)),
    ("the front passenger door", ("passenger",)),
    ("the rear left door", ("rear_left",)),
    ("the rear right door", ("rear_right",)),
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


def work_locks(scene: Car) -> Request | None:
    """Lock or unlock some of the doors."""
    phrase, doors = scene.draw.choice(_DOOR_GROUPS)
    unlock = not scene.cruising and scene.draw.chance(0.5)
    candidates = scene.doors("locked" if unlock else "unlocked")
    if doors[0] not in candidates:
        return None
    verb = "unlock" if unlock else "lock"
    wording = scene.draw.say(
        f"Please {verb} {{}}.",
        f"I'd like {{}} of the car {verb}ed.",
        f"Could you {verb} {{}} for me?",
        f"See to it that you leave {{}} {verb}ed.",
    )
    gap = None
    if doors in (("driver",), ("passenger",)) and len(candidates) > 1:
        gap = Gap(wording.format("one particular door"), "Which door?", f"I mean {phrase}.")
    calls = [call("lockDoors", unlock=unlock, door=list(doors))]
    return Request(wording.format(phrase), calls, gap, ("lockDoors",))


def headlights(scene: Car) -> Request | None:
    """Switch the headlights on or off."""
    mode, reason = ("off", "The fog has lifted") if scene.domain.headlights == "on" else ("on", "It's foggy")
    text = scene.draw.say(
        f"Turn the headlights {mode}.",
        f"{reason}, so I want the headlights {mode}.",
        f"Could you switch my headlights {mode}?",
        f"Flick the headlamps {mode}.",
    )
    return Request(text, [call("setHeadlights", mode=mode)], withhold=("setHeadlights",))


def set_climate(scene: Car) -> Request | None:
    """Set the cabin's temperature, in Celsius or Fahrenheit, with the fan and the mode."""
    draw = scene.draw
    fahrenheit = draw.chance(0.5)
    degrees = draw.randint(62, 79) if fahrenheit else draw.randint(17, 26)
    wanted = _Climate(degrees, draw.randrange(10, 105, 5), draw.choice(MODES), fahrenheit)
    wording = draw.say(
        "I'd like the cabin at {degrees}, with the fan at {fan}, in {mode} mode.",
        "Put the climate control in {mode} mode at {degrees}, and run the fan at {fan}.",
        "It isn't comfortable in the car. Let's have {degrees}, the fan at {fan} and {mode} mode.",
        "Dial the car's interior to {degrees} on the {mode} setting, with the blower at {fan}.",
    )
    gap = None
    if degrees != wanted.fan:
        vague = wording.format(
            degrees="the temperature that my doctor advised", fan=wanted.fan, mode=wanted.mode
        )
        gap = Gap(vague, "What temperature is that?", f"It's {wanted.temperature}.")
    text = wording.format(degrees=wanted.temperature, fan=wanted.fan, mode=wanted.mode)
    # After Fahrenheit, the next request has to read the setting in Celsius from the dashboard.
    return Request(text, [wanted.setting], gap, _CLIMATE, subject=None if fahrenheit else "climate")


def tweak_climate(scene: Car) -> Request | None:
    """Change one setting of the climate control and keep the others, which have to be read first."""
    draw, car = scene.draw, scene.domain
    if car.temperature != int(car.temperature):
        return None
    now = _Climate(int(car.temperature), car.fan_speed, car.climate_mode)
    step, fan, mode = draw.choice((-3, -2, 2, 3)), draw.randrange(10, 105, 5), draw.choice(MODES)
    shift = f"make the cabin {abs(step)}°C {'warmer' if step > 0 else 'cooler'} than it is set to"
    wanted, change = draw.choice(
        (
            (now._replace(degrees=now.degrees + step), shift),
            (now._replace(fan=fan), f"set the car's fan to {fan}"),
            (now._replace(mode=mode), f"switch the climate control to {mode} mode"),
        )
    )
    if wanted == now:
        return None
    wording = draw.say(
        "Please {}, and leave the other climate settings as they are.",
        "Without changing anything else about the climate, {}.",
        "Can you {}? The rest of the climate settings should stay the same.",
        "Just {}, preserving the remaining climate settings.",
    )
    gap = None
    if wanted.fan not in (now.fan, now.degrees):
        gap = Gap(wording.format("set the car's fan to another speed"), "Which speed?", f"Make it {fan}.")
    look_up = [] if scene.subject == "climate" else [glance("climate")]
    return Request(wording.format(change), [*look_up, wanted.setting], gap, _CLIMATE)


def climate_by_weather(scene: Car) -> Request | None:
    """Heat or cool the cabin, by the temperature outside."""
    draw, reading = scene.draw, means(THERMOMETER)
    if scene.level == 0:
        return None
    outside, celsius = scene.result_of(reading)["outsideTemperature"], draw.choice((10, 15, 20))
    if abs(outside - celsius) < 1:  # rounding the reading must not change the branch
        return None
    limit = f"{celsius * 9 // 5 + 32}°F" if draw.chance(0.5) else f"{celsius}°C"
    fan = draw.randrange(20, 95, 5)
    warm, cool = _Climate(draw.randint(22, 26), fan, "heat"), _Climate(draw.randint(17, 21), fan, "cool")
    heating, cooling = (f"{one.mode} mode at {one.temperature}" for one in (warm, cool))
    text = draw.say(
        f"If it's below {limit} outside, I want the cabin in {heating}, and otherwise in {cooling}. "
        f"The fan goes to {fan} either way.",
        f"Set the car's climate to suit the weather, with the fan at {fan}: {cooling} if it's over {limit} "
        f"out there, or else {heating}.",
        f"Is it colder than {limit} outside? Then put the cabin in {heating}. If not, use {cooling}. "
        f"In both cases, run the fan at {fan}.",
        f"With the blower at {fan}, give the cabin {heating}, unless it exceeds {limit} outdoors, "
        f"in which case I prefer {cooling}.",
    )
    return Request(text, [reading, (warm if outside < celsius else cool).setting], withhold=_CLIMATE)


def show_note(scene: Car) -> Request | None:
    """Put one or two lines on the car's screen."""
    lines = list(dict.fromkeys(note(scene.draw) for _ in range(scene.draw.choice((1, 1, 2)))))
    said = f"the line {quoted(lines[0])}" + "".join(f" and below it {quoted(line)}" for line in lines[1:])
    wording = _screen_wording(scene)
    gap = Gap(wording.format("a note of mine"), "What should it say?", f"Use {said}.")
    return Request(wording.format(said), [call("display_log", messages=lines)], gap, ("display_log",))


def show_fact(scene: Car, fact: SharedValue) -> Request | None:
    """Put a line that reports it on the car's screen."""
    dictated, text = fact.message(scene.draw)
    calls = [call("display_log", messages=[text])]
    return Request(_screen_wording(scene).format(f"the line {dictated}"), calls, withhold=("display_log",))


def _screen_wording(scene: Car) -> str:
    return scene.draw.say(
        "Have the car's screen show just {}.",
        "The only thing I want on the car's screen is {}.",
        "Replace whatever is on the car's screen with {}.",
        "My car's display should carry nothing but {}.",
    )
