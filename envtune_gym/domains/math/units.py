"""Kinds of request that convert units.

Most of the converter's factors have six digits, and are no exact inverses of each other. So a request
fixes the route, or asks for a rounding that hides the difference, or uses only factors that are exact.
"""

from envtune_gym.authoring import Request
from envtune_gym.domains.math.scene import MathScene, Working, one_step
from envtune_gym.domains.math.stories import LENGTH, PRICE, READING, Blank, Story, outdated
from envtune_gym.domains.math.worlds import MATERIALS, PARTS, dollars, figure

NAMES = {
    "km": "kilometers",
    "m": "meters",
    "cm": "centimeters",
    "mm": "millimeters",
    "um": "micrometers",
    "nm": "nanometers",
    "in": "inches",
    "ft": "feet",
    "yd": "yards",
    "miles": "miles",
    "kg": "kilograms",
    "lb": "pounds",
    "celsius": "degrees Celsius",
    "fahrenheit": "degrees Fahrenheit",
}
# Something that is measured in each unit, and which of its measures.
_MEASURED = {
    "km": ("trail", "length"),
    "m": ("footbridge", "span"),
    "cm": ("shelf", "width"),
    "mm": ("bolt", "length"),
    "um": ("fiber", "thickness"),
    "nm": ("coating", "thickness"),
    "in": ("monitor", "diagonal"),
    "ft": ("mast", "height"),
    "yd": ("paddock", "length"),
    "miles": ("ferry crossing", "length"),
    "kg": ("crate", "weight"),
    "lb": ("suitcase", "weight"),
    "celsius": ("water bath", "temperature"),
    "fahrenheit": ("greenhouse", "temperature"),
}
_HEAT = ("temperature", "degree", "how hot", "how warm", "how cool", "how cold")
_ASKS_FOR = {"weight": ("how heavy", "how much", "weigh", "mass"), "temperature": _HEAT}
_METRIC = (("km", "m"), ("m", "km"), ("m", "mm"), ("cm", "m"), ("mm", "um"), ("um", "nm"), ("nm", "um"))
_IMPERIAL = (("cm", "in"), ("m", "ft"), ("m", "yd"), ("km", "miles"), ("kg", "lb"), ("celsius", "fahrenheit"))
# The metric step comes first. As the last, it is so easy that an agent might not use the tool for it.
_CHAINS = (("km", "m", "ft"), ("km", "m", "yd"), ("mm", "cm", "in"), ("m", "cm", "in"), ("cm", "m", "ft"))


def metric_length(scene: MathScene) -> Request | None:
    """Convert between metric lengths."""
    start, end = scene.draw.choice(_METRIC)
    value = figure(scene.draw, 11, 95, 2)
    work = one_step("si_unit_conversion", value=value, unit_in=start, unit_out=end)
    return _pose(scene, value, start, end, _by_converter(scene, end), work)


def across_systems(scene: MathScene) -> Request | None:
    """Convert between a metric and an imperial unit."""
    start, end = scene.draw.sample(scene.draw.choice(_IMPERIAL), 2)
    value = figure(scene.draw, 35, 95, 1)
    work = one_step("imperial_si_conversion", value=value, unit_in=start, unit_out=end)
    return _pose(scene, value, start, end, _by_converter(scene, end), work)


def by_way_of(scene: MathScene) -> Request | None:
    """Convert in two steps, by a route that the user names."""
    chain = start, middle, end = scene.draw.choice(_CHAINS)
    value, work = _in_two_steps(scene, *chain)
    question = f"{_by_converter(scene, end)} " + scene.draw.say(
        f"Go by way of {NAMES[middle]}.",
        f"Take it through {NAMES[middle]} first.",
        f"Use {NAMES[middle]} as the step in between.",
        f"Let {NAMES[middle]} be the stepping stone.",
    )
    return _pose(scene, value, start, end, question, work)


def far_unit(scene: MathScene) -> Request | None:
    """Convert between units that no tool pairs, such as kilometers and feet, and round."""
    chain = start, _, end = scene.draw.choice(_CHAINS)
    value, work = _in_two_steps(scene, *chain)
    places = max(0, 4 - len(str(int(work.results[-1]))))
    work.do("round_number", number=work.results[-1], decimal_places=places)
    question = scene.draw.say(
        f"What is that in {NAMES[end]}?",
        f"My American colleague wants it in {NAMES[end]}.",
        f"How many {NAMES[end]} is that?",
        f"The paperwork insists on {NAMES[end]}.",
    )
    return _pose(scene, value, start, end, f"{question} {scene.rounded(places)}", work)


def priced_by_the_meter(scene: MathScene) -> Request | None:
    """Price a length in feet or yards that is sold by the meter."""
    draw, work = scene.draw, Working()
    material, unit = draw.word(MATERIALS), draw.choice(("ft", "yd"))
    length, price = figure(draw, 12, 240), figure(draw, 1, 15, 2)
    work.do("multiply", a=work.do("imperial_si_conversion", value=length, unit_in=unit, unit_out="m"), b=price)
    need, each = f"{length} {NAMES[unit]}", dollars(price)
    text = draw.say(
        f"I need {need} of {material}, which is cut to length and sold by the meter[ at {each}]. "
        "What will it cost?",
        f"The shop charges by the meter for {material}[, at {each}], cut to any length. How much for {need}?",
        f"What do I pay for exactly {need} of {material}, at my dealer's price[ of {each}] per meter?",
        f"A chandler sells {material} by the meter[ for {each}], pro rata. What would {need} set me back?",
    )
    story = Story(text, "cost", "the price per meter")
    return scene.pose(story, work, Blank(f"{each} a meter", PRICE), unit="dollars")


def temperature_gap(scene: MathScene) -> Request | None:
    """Compare temperatures that are on different scales."""
    draw, work = scene.draw, Working()
    part, hot, cool = scene.unused(PARTS), figure(draw, 90, 240, 1), figure(draw, 60, 150, 1)
    converted = work.do("imperial_si_conversion", value=hot, unit_in="celsius", unit_out="fahrenheit")
    work.do("subtract", a=converted, b=cool)
    now, limit = f"{hot} degrees Celsius", f"{cool} degrees Fahrenheit"
    text = draw.say(
        f"A {part} is running at {now}, above its limit[ of {limit}]. "
        "How many degrees Fahrenheit too hot is it?",
        f"The oven is at {now}. How much hotter is it than my dough[ at {limit}], in Fahrenheit?",
        f"A {part} has to cool from {now} to its working temperature[ of {limit}]. "
        "By how many degrees Fahrenheit is that?",
        f"Steam enters at {now} and leaves as water[ at {limit}]. How many degrees Fahrenheit does it lose?",
    )
    story = Story(text, "difference", "the lower temperature", NAMES["fahrenheit"])
    return scene.pose(story, work, Blank(limit, (*_HEAT, "limit")))


def _in_two_steps(scene: MathScene, start: str, middle: str, end: str) -> tuple[float, Working]:
    value, work = figure(scene.draw, 1, 3, 3) if start == "km" else figure(scene.draw, 35, 240, 1), Working()
    between = work.do("si_unit_conversion", value=value, unit_in=start, unit_out=middle)
    work.do("imperial_si_conversion", value=between, unit_in=middle, unit_out=end)
    return value, work


def _by_converter(scene: MathScene, unit: str) -> str:
    return scene.draw.say(
        f"What does your unit converter make that in {NAMES[unit]}?",
        f"I need that in {NAMES[unit]}, as your unit converter gives it.",
        f"How many {NAMES[unit]} is that, going by your unit converter?",
        f"Kindly run it through your unit converter to get {NAMES[unit]}.",
    )


def _pose(scene: MathScene, value: float, unit: str, end: str, question: str, work: Working) -> Request | None:
    (thing, measure), name = _MEASURED[unit], NAMES[unit]
    opening = scene.draw.say(
        f"I have the {measure} of a {thing} [as {value}|in] {name}.",
        f"The {thing}'s {measure} is listed [as {value}|in] {name}.",
        f"My notes give the {thing}'s {measure} [as {value}|in] {name}.",
        f"We measured the {measure} of our {thing} [at {value}|in] {name}.",
        f"Someone recorded the {thing}'s {measure} [as {value}|in] {name}.",
        f"The {measure} of my {thing} was taken [at {value}|in] {name}.",
    )
    story = Story(f"{opening} {question}", measure, f"the {measure} of the {thing}", NAMES[end])
    if scene.level and scene.draw.chance(0.6):
        story = story.after(outdated(scene.draw, f"{figure(scene.draw, value * 1.05, value * 1.3, 2)} {name}"))
    asks_for = (*READING, measure, f"how many {name}", *_ASKS_FOR.get(measure, (*LENGTH, "how thick")))
    return scene.pose(story, work, None if thing in scene.said else Blank(f"{value} {name}", asks_for))
