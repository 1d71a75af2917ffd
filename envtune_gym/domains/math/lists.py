"""Kinds of request about a list of figures. In `long_context`, the list is one row of a table."""

from envtune_gym.authoring import Request
from envtune_gym.domains.math.scene import MathScene, Working, one_step
from envtune_gym.domains.math.stories import READING, Blank, Story
from envtune_gym.domains.math.tools import EXTREMES
from envtune_gym.domains.math.worlds import Series, sample_series

STATISTICS = {
    "sum_values": "total",
    "mean": "average",
    "standard_deviation": "population standard deviation",
    "min_value": "lowest value",
    "max_value": "highest value",
}


def total_or_average(scene: MathScene) -> Request | None:
    """Add up a list, or average it."""
    return _statistic(scene, scene.draw.choice(("sum_values", "mean")))


def spread(scene: MathScene) -> Request | None:
    """Work out a list's standard deviation."""
    return _statistic(scene, "standard_deviation")


def extreme(scene: MathScene) -> Request | None:
    """Pick out a list's lowest or highest value."""
    return _statistic(scene, scene.draw.choice(EXTREMES))


def span(scene: MathScene) -> Request | None:
    """Work out how far a list's highest value is above its lowest."""
    series, work = sample_series(scene.draw, scene.padded), Working()
    high, low = (work.do(tool, numbers=series.values) for tool in ("max_value", "min_value"))
    work.do("subtract", a=high, b=low)
    question = scene.draw.say(
        "How far is the highest of them above the lowest?",
        "What is their range, the largest less the smallest?",
        "By how much does the top figure exceed the bottom one?",
        "How wide is the gulf from the trough up to the peak?",
    )
    return _pose(scene, series, Story(question, "range"), work, series.unit)


def share_of_peak(scene: MathScene) -> Request | None:
    """Express a list's highest value as a percentage of its total."""
    series, work = sample_series(scene.draw, scene.padded), Working()
    peak, total = (work.do(tool, numbers=series.values) for tool in ("max_value", "sum_values"))
    work.do("percentage", part=peak, whole=total)
    question = scene.draw.say(
        "What percentage of their total does the highest one make up?",
        "How big is the largest of them, as a percentage of all of them together?",
        "Give me the top figure's share of the total, in percent.",
        "What percentage of the whole does the peak contribute?",
    )
    return _pose(scene, series, Story(question, "share"), work, "")


def short_of_target(scene: MathScene) -> Request | None:
    """Work out how far a list's total is below another figure."""
    series, work = sample_series(scene.draw, scene.padded), Working()
    total = work.do("sum_values", numbers=series.values)
    expected = round(total * scene.draw.uniform(1.2, 1.8))
    work.do("subtract", a=expected, b=total)
    amount = f"{expected:,} {series.unit}"
    question = scene.draw.say(
        f"The forecast for the whole period was {amount}. How far below that is their total?",
        f"We had planned on {amount} in all. By how much did we come in under that?",
        f"Last time they added up to {amount}. How much lower is the total this time?",
        f"Headquarters predicted {amount} altogether. By how much was that too high?",
    )
    return _pose(scene, series, Story(question, "shortfall"), work, series.unit)


def _statistic(scene: MathScene, tool: str) -> Request | None:
    series, name = sample_series(scene.draw, scene.padded), STATISTICS[tool]
    if tool in EXTREMES:  # it could be read off, which `strict` can't see
        question = scene.draw.say(
            f"Have the calculator pick out the {name}.",
            f"I don't trust my eyes, so get the {name} from the calculator.",
            f"What does the calculator give as the {name}?",
            f"Let the calculator single out the {name}.",
        )
    else:
        question = scene.draw.say(
            f"What is their {name}?",
            f"Please work out the {name}.",
            f"I need the {name} for a report.",
            f"Can you calculate the {name}?",
            f"My supervisor is asking for the {name}.",
            f"Tell me the {name} of those.",
        )
    return _pose(scene, series, Story(question, name), one_step(tool, numbers=series.values), series.unit)


def _pose(scene: MathScene, series: Series, question: Story, work: Working, unit: str) -> Request | None:
    story = question.after(series.introduce(scene.draw))._replace(missing="the last figure")
    names = (*READING, "entry", "amount", "last one", "latest", series.what.split()[-1])
    blank = None if series.site in scene.said else Blank(str(series.values[-1]), names)
    return scene.pose(story, work, blank, unit=unit, series=series)
