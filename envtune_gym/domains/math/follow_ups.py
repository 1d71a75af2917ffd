"""Kinds of request that build on the one just before: on its answer, or on its list."""

from envtune_gym.domains.math.lists import STATISTICS
from envtune_gym.domains.math.scene import Answer, Blank, Desk, Working, one_step
from envtune_gym.domains.math.tools import EXTREMES
from envtune_gym.domains.math.worlds import MEASURES, dollars, figure
from envtune_gym.generation.request import Request


def round_that(scene: Desk) -> Request | None:
    """Round that result."""
    last: Answer | None = scene.subject
    if last is None or last.rounded:
        return None
    places = scene.draw.randint(1, 3) if last.unit != "dollars" else 2
    context = scene.draw.say(
        "That result has more digits than I can use.",
        "I'd like a shorter form of that result.",
        "That result is going on a slide.",
        "That result is a bit of a mouthful.",
    )
    work = one_step("round_number", number=last.value, decimal_places=places)
    return scene.pose(f"{context} {scene.rounded(places)}", work)


def split_that(scene: Desk) -> Request | None:
    """Divide that sum of money evenly."""
    last: Answer | None = scene.subject
    if last is None or last.unit != "dollars":
        return None
    count = scene.draw.choice((3, 4, 6, 7, 8, 9, 11, 12, 13))
    text = scene.draw.say(
        f"If that result is split evenly among {count} people, what is each one's share?",
        f"Spread that last amount evenly over {count} months. How much is it a month?",
        f"If I divide that result into {count} equal installments, how much is each?",
        f"Suppose {count} partners shoulder that result equally. How much is it apiece?",
    )
    blank = Blank(f" {count} ", " several ", "the number")
    return scene.pose(text, one_step("divide", a=last.value, b=count), blank, unit="dollars")


def exchange_that(scene: Desk) -> Request | None:
    """Change that sum of money into another currency."""
    last: Answer | None = scene.subject
    if last is None or last.unit != "dollars":
        return None
    return exchange(scene, "that result", last.value)


def that_as_share(scene: Desk) -> Request | None:
    """Express that result as a percentage of another figure."""
    last: Answer | None = scene.subject
    if last is None or not last.unit:
        return None
    whole = int(figure(scene.draw, last.value * 1.5, last.value * 6))
    return share_of(scene, "that result", last.value, whole, last.unit)


def same_list(scene: Desk) -> Request | None:
    """Work out another statistic of the same list."""
    last: Answer | None = scene.subject
    if last is None or last.series is None:
        return None
    tool, name = scene.draw.choice(list(STATISTICS.items()))
    figures = f"the same {last.series.site} figures" if last.series.table else "the same list"
    text = scene.draw.say(
        f"And the {name} of {figures}?",
        f"Now give me the {name} of {figures}.",
        f"For {figures}, what is the {name}?",
        f"Sticking with {figures}, I'm curious about the {name}.",
    )
    if tool in EXTREMES:
        text += " Use the calculator, not your eyes."
    return scene.pose(
        text, one_step(tool, numbers=last.series.values), unit=last.series.unit, series=last.series
    )


def late_figure(scene: Desk) -> Request | None:
    """Average the same list with one more figure."""
    last: Answer | None = scene.subject
    if last is None or last.series is None:
        return None
    extra = figure(scene.draw, *MEASURES[last.series.what][1:])
    site = last.series.site
    text = scene.draw.say(
        f"One more figure has come in for {site}, and it is {extra}. What is the average with it included?",
        f"I left one entry off that {site} list, which is {extra}. What is the average once it's added?",
        f"The next figure for {site} is {extra}. Add it to the same list, and give me the new average.",
        f"A straggler for {site} has surfaced, and it is {extra}. Where does that leave the average?",
    )
    work = one_step("mean", numbers=[*last.series.values, extra])
    return scene.pose(
        text, work, Blank(str(extra), "in an email somewhere", "the figure"), unit=last.series.unit
    )


def against_another_row(scene: Desk) -> Request | None:
    """In `long_context`, compare the same row's total with another's."""
    last: Answer | None = scene.subject
    if last is None or last.series is None or not last.series.table:
        return None
    series, work = last.series, Working()
    other = scene.draw.choice([site for site in series.table if site != series.site])
    high, low = sorted((series.site, other), key=lambda site: -sum(series.table[site]))
    first, second = (work.do("sum_values", numbers=series.table[site]) for site in (high, low))
    work.do("subtract", a=first, b=second)
    text = scene.draw.say(
        f"In the same table, how far is the total for {high} above that for {low}?",
        f"Going by that table, by how much does {high} exceed {low} in total?",
        f"From the same table, how much more does {high} add up to than {low}?",
        f"Over that whole table, what is the lead of {high} over {low} in total?",
    )
    return scene.pose(text, work, unit=series.unit)


def exchange(scene: Desk, phrase: str, amount: float) -> Request | None:
    """A request to change dollars that the user refers to by `phrase`."""
    currency, low, high = scene.draw.choice((("euros", 0.85, 0.98), ("francs", 0.8, 0.95), ("pesos", 16, 21)))
    rate = figure(scene.draw, low, high, 3)
    terms = f"{rate} {currency} to the dollar"
    text = scene.draw.say(
        f"How much is {phrase} in {currency}, at {terms}?",
        f"At {terms}, what does {phrase} come to in {currency}?",
        f"My cousin abroad would like {phrase} in {currency}. Work it out at {terms}.",
        f"The bureau trades at {terms}. Restate {phrase} in {currency}.",
    )
    blank = Blank(terms, "the rate that I was quoted", "the rate")
    return scene.pose(text, one_step("multiply", a=amount, b=rate), blank)


def share_of(scene: Desk, phrase: str, part: float, whole: int, unit: str) -> Request | None:
    """A request for the percentage that a figure, which the user refers to by `phrase`, is of `whole`."""
    amount = dollars(whole) if unit == "dollars" else f"{whole:,} {unit}".strip()
    text = scene.draw.say(
        f"What percentage of {amount} is {phrase}?",
        f"For comparison, I'd like {phrase} as a percentage of {amount}.",
        f"If {amount} counts as 100%, what percentage is {phrase}?",
        f"Measured against {amount}, what percentage is {phrase}?",
    )
    blank = Blank(amount, "my benchmark figure", "the benchmark")
    return scene.pose(text, one_step("percentage", part=part, whole=whole), blank)
