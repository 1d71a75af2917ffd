"""Requests that convert units.

Most conversion factors have six digits and are not exact inverses, so two routes can give different
results. Each request therefore takes one conversion, names the route, asks for rounding, or uses only exact
factors.
"""

from envtune_gym.authoring import Request
from envtune_gym.domains.math.initial_state import MATERIALS, PARTS, dollars, figure
from envtune_gym.domains.math.requests.wording import LENGTH, PRICE, READING, Omitted
from envtune_gym.domains.math.scene import MathScene, Steps, one_step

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
# For each unit, a thing and the property of it that is measured in that unit.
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


def metric_length(scene: MathScene) -> Request:
    """Convert between metric lengths."""
    start, end = scene.draw.choice(_METRIC)
    value = figure(scene.draw, 11, 95, 2)
    steps = one_step("si_unit_conversion", value=value, unit_in=start, unit_out=end)
    return _request(scene, value, start, end, _in_unit(scene, end), steps)


def metric_and_imperial(scene: MathScene) -> Request:
    """Convert between a metric and an imperial unit."""
    start, end = scene.draw.sample(scene.draw.choice(_IMPERIAL), 2)
    value = figure(scene.draw, 35, 95, 1)
    steps = one_step("imperial_si_conversion", value=value, unit_in=start, unit_out=end)
    return _request(scene, value, start, end, _in_unit(scene, end), steps)


def convert_by_route(scene: MathScene) -> Request:
    """Convert in two steps, by a route that the user names."""
    chain = start, middle, end = scene.draw.choice(_CHAINS)
    value, steps = _in_two_steps(scene, *chain)
    question = f"{_in_unit(scene, end)} " + scene.draw.say(
        f"Go by way of {NAMES[middle]}, as our manual does.",
        f"Take it through {NAMES[middle]} first, so that it matches my own working.",
        f"We always go via {NAMES[middle]}, so please do the same.",
    )
    return _request(scene, value, start, end, question, steps)


def convert_and_round(scene: MathScene) -> Request:
    """Convert between units that no tool pairs, such as kilometers and feet, and round."""
    chain = start, _, end = scene.draw.choice(_CHAINS)
    value, steps = _in_two_steps(scene, *chain)
    places = max(0, 4 - len(str(int(steps.results[-1]))))
    steps.run("round_number", number=steps.results[-1], decimal_places=places)
    return _request(scene, value, start, end, f"{_in_unit(scene, end)} {scene.ask_to_round(places)}", steps)


def priced_by_the_meter(scene: MathScene) -> Request:
    """Price a length in feet or yards that is sold by the meter."""
    draw, steps = scene.draw, Steps()
    material, unit = draw.word(MATERIALS), draw.choice(("ft", "yd"))
    length, price = figure(draw, 12, 240), figure(draw, 1, 15, 2)
    meters = steps.run("imperial_si_conversion", value=length, unit_in=unit, unit_out="m")
    steps.run("multiply", a=meters, b=price)
    need, each = f"{length} {NAMES[unit]}", dollars(price)
    text = draw.say(
        f"I need {need} of {material}, which is cut to length and sold by the meter[ at {each}]. "
        "What will it cost?",
        f"The shop charges by the meter for {material}[, at {each}], cut to any length. How much for {need}?",
        f"What do I pay for exactly {need} of {material}, at my dealer's price[ of {each}] per meter?",
        f"A chandler sells {material} by the meter[ for {each}], pro rata. What would {need} set me back?",
    )
    omitted = Omitted("the price per meter", f"{each} a meter", PRICE)
    return scene.request(text, "cost", steps, omitted, unit="dollars")


def temperature_difference(scene: MathScene) -> Request:
    """Compare temperatures that are on different scales."""
    draw, steps = scene.draw, Steps()
    part, hot, cool = scene.unused_word(PARTS), figure(draw, 90, 240, 1), figure(draw, 60, 150, 1)
    converted = steps.run("imperial_si_conversion", value=hot, unit_in="celsius", unit_out="fahrenheit")
    steps.run("subtract", a=converted, b=cool)
    now, limit = f"{hot} degrees Celsius", f"{cool} degrees Fahrenheit"
    text = draw.say(
        f"A {part} is running at {now}, above its limit[ of {limit}]. "
        "How many degrees Fahrenheit too hot is it?",
        f"The oven is at {now}. How much hotter is it than my dough[ at {limit}], in Fahrenheit?",
        f"A {part} has to cool from {now} to its working temperature[ of {limit}]. "
        "By how many degrees Fahrenheit is that?",
        f"Steam enters at {now} and leaves as water[ at {limit}]. How many degrees Fahrenheit does it lose?",
    )
    omitted = Omitted("the lower temperature", limit, (*_HEAT, "limit"))
    return scene.request(text, "difference", steps, omitted, shown_in=NAMES["fahrenheit"])


def _in_two_steps(scene: MathScene, start: str, middle: str, end: str) -> tuple[float, Steps]:
    value, steps = figure(scene.draw, 1, 3, 3) if start == "km" else figure(scene.draw, 35, 240, 1), Steps()
    between = steps.run("si_unit_conversion", value=value, unit_in=start, unit_out=middle)
    steps.run("imperial_si_conversion", value=between, unit_in=middle, unit_out=end)
    return value, steps


def _in_unit(scene: MathScene, unit: str) -> str:
    return scene.say(
        f"What's that in {NAMES[unit]}?",
        f"The form I'm filling in wants it in {NAMES[unit]}.",
        f"convert that to {NAMES[unit]}",
        f"How many {NAMES[unit]} is that?",
        f"My colleague only thinks in {NAMES[unit]}. What do I tell her?",
        f"The paperwork insists on {NAMES[unit]}, so what do I put?",
    )


def _request(scene: MathScene, value: float, unit: str, end: str, question: str, steps: Steps) -> Request:
    """The request that gives a measurement in `unit`, and then asks `question` about it."""
    (thing, measure), name = _MEASURED[unit], NAMES[unit]
    opening = scene.draw.say(
        f"I have the {measure} of a {thing} [as {value}|in] {name}.",
        f"The {thing}'s {measure} is listed [as {value}|in] {name}.",
        f"My notes give the {thing}'s {measure} [as {value}|in] {name}.",
        f"We measured the {measure} of our {thing} [at {value}|in] {name}.",
        f"Someone recorded the {thing}'s {measure} [as {value}|in] {name}.",
        f"The {measure} of my {thing} was taken [at {value}|in] {name}.",
    )
    wrong = scene.distractor(f"{figure(scene.draw, value * 1.05, value * 1.3, 2)} {name}")
    asks_for = (*READING, measure, f"how many {name}", *_ASKS_FOR.get(measure, (*LENGTH, "how thick")))
    omitted = Omitted(f"the {measure} of the {thing}", f"{value} {name}", asks_for)
    text, is_new = f"{opening} {question}{wrong}", thing not in scene.history
    return scene.request(text, measure, steps, omitted if is_new else None, shown_in=NAMES[end])
