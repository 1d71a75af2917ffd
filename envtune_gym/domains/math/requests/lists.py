"""Requests about a list of figures. In `long_context`, the list is one row of a table."""

from envtune_gym.authoring import Request
from envtune_gym.domains.math.initial_state import Series, sample_series
from envtune_gym.domains.math.requests.wording import READING, Omitted
from envtune_gym.domains.math.scene import MathScene, Steps, one_step
from envtune_gym.domains.math.tools import EXTREMES

STATISTICS = {
    "sum_values": "total",
    "mean": "average",
    "standard_deviation": "population standard deviation",
    "min_value": "lowest value",
    "max_value": "highest value",
}


def total_or_average(scene: MathScene) -> Request:
    """Add up a list, or average it."""
    return _statistic(scene, scene.draw.choice(("sum_values", "mean")))


def standard_deviation(scene: MathScene) -> Request:
    """Work out a list's standard deviation."""
    return _statistic(scene, "standard_deviation")


def min_or_max(scene: MathScene) -> Request:
    """Pick out a list's lowest or highest value."""
    return _statistic(scene, scene.draw.choice(EXTREMES))


def value_range(scene: MathScene) -> Request:
    """Work out how far a list's highest value is above its lowest."""
    series, steps = sample_series(scene.draw, scene.padded), Steps()
    high, low = (steps.run(tool, numbers=series.values) for tool in ("max_value", "min_value"))
    steps.run("subtract", a=high, b=low)
    question = scene.draw.say(
        "How far is the highest of them above the lowest?",
        "What is their range, the largest less the smallest?",
        "By how much does the top figure exceed the bottom one?",
        "What's the gap between the biggest and the smallest?",
    )
    return _request(scene, series, question, "range", steps, series.unit)


def share_of_peak(scene: MathScene) -> Request:
    """Express a list's highest value as a percentage of its total."""
    series, steps = sample_series(scene.draw, scene.padded), Steps()
    peak, total = (steps.run(tool, numbers=series.values) for tool in ("max_value", "sum_values"))
    steps.run("percentage", part=peak, whole=total)
    question = scene.draw.say(
        "What percentage of their total does the highest one make up?",
        "How big is the largest of them, as a percentage of all of them together?",
        "Give me the top figure's share of the total, in percent.",
        "What percentage of the whole does the peak contribute?",
    )
    return _request(scene, series, question, "share", steps, "")


def short_of_target(scene: MathScene) -> Request:
    """Work out how far a list's total is below another figure."""
    series, steps = sample_series(scene.draw, scene.padded), Steps()
    total = steps.run("sum_values", numbers=series.values)
    expected = round(total * scene.draw.uniform(1.2, 1.8))
    steps.run("subtract", a=expected, b=total)
    amount = f"{expected:,} {series.unit}"
    question = scene.draw.say(
        f"The forecast for the whole period was {amount}. How far below that is their total?",
        f"We had planned on {amount} in all. By how much did we come in under that?",
        f"Last time they added up to {amount}. How much lower is the total this time?",
        f"Headquarters predicted {amount} altogether. By how much was that too high?",
    )
    return _request(scene, series, question, "shortfall", steps, series.unit)


def _statistic(scene: MathScene, tool: str) -> Request:
    series, name = sample_series(scene.draw, scene.padded), STATISTICS[tool]
    question = scene.say(
        f"What's the {name}?",
        f"find the {name}",
        f"I need the {name} for a report.",
        f"My supervisor is asking for the {name}.",
        f"tell me the {name} of those",
        f"What do you get for the {name}?",
    )
    return _request(scene, series, question, name, one_step(tool, numbers=series.values), series.unit)


def _request(scene: MathScene, series: Series, question: str, result: str, steps: Steps, unit: str) -> Request:
    """The request that gives the list and then asks `question`."""
    names = (*READING, "entry", "amount", "last one", "latest", series.what.split()[-1])
    text, last = f"{series.introduce(scene.draw)} {question}", str(series.values[-1])
    omitted = None if series.site in scene.history else Omitted("the last figure", last, names)
    return scene.request(text, result, steps, omitted, unit=unit, series=series)
