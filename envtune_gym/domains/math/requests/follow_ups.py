"""Requests that build on the previous one: on its answer, or on its list."""

from envtune_gym.authoring import Request
from envtune_gym.domains.math.initial_state import MEASURES, dollars, figure, sample_rate, sample_team_size
from envtune_gym.domains.math.requests.lists import STATISTICS
from envtune_gym.domains.math.requests.single_step import order_problem
from envtune_gym.domains.math.requests.wording import COUNT, READING, Omitted, Problem
from envtune_gym.domains.math.scene import Answer, MathScene, Steps, one_step
from envtune_gym.domains.math.tools import EXTREMES


def round_that(scene: MathScene) -> Request | None:
    """Round the previous result."""
    last: Answer | None = scene.subject
    if last is None or last.last_call.name == "round_number":
        return None
    context = scene.draw.say(
        "That result has more digits than I can use.",
        "I'd like a shorter form of that result.",
        "That result is going on a slide.",
        "That result is a bit of a mouthful.",
    )
    return scene.rounding_request(context, last.value, last.unit, [last.last_call])


def split_that(scene: MathScene) -> Request | None:
    """Divide the previous result, a sum of money, evenly."""
    last: Answer | None = scene.subject
    if last is None or last.unit != "dollars":
        return None
    count = scene.defaults.team or sample_team_size(scene.draw)
    team = "my team" if scene.defaults.team else f"my team[ of {count}]"
    text = scene.draw.say(
        f"If that result is split evenly among {team}, what is each one's share?",
        f"Spread that last amount evenly over {team}. How much is it a person?",
        f"If everyone on {team} pays an equal part of that result, how much is each part?",
        f"Divide that result equally among {team}. What does each get?",
        f"Suppose {team} shoulders that result equally. How much is it apiece?",
        f"That result is to be shared evenly by {team}. How much is that each?",
    )
    problem = Problem(text, "share", "the number of people on your team")
    asks_for = (*COUNT, "size", "how big", "how large", "people", "member", "headcount")
    omitted = Omitted(f"{count} of us in all", asks_for)
    return scene.request(problem, one_step("divide", a=last.value, b=count), omitted, unit="dollars")


def exchange_that(scene: MathScene) -> Request | None:
    """Change the previous result, a sum of money, into another currency."""
    last: Answer | None = scene.subject
    if last is None or last.unit != "dollars":
        return None
    return exchange_request(scene, "that result", last.value)


def that_as_share(scene: MathScene) -> Request | None:
    """Express the previous result as a percentage of another figure."""
    last: Answer | None = scene.subject
    if last is None or not last.unit:
        return None
    whole = int(figure(scene.draw, last.value * 1.5, last.value * 6))
    return share_request(scene, "that result", last.value, whole, last.unit)


def order_more(scene: MathScene) -> Request | None:
    """Price another order, for goods whose price came up before."""
    if not scene.prices or scene.padded:  # two long lists may price the same goods differently
        return None
    (goods, price), count = scene.draw.choice(list(scene.prices.items())), figure(scene.draw, 12, 240)
    steps = one_step("multiply", a=count, b=price)
    return scene.request(order_problem(scene, f"{count} {goods}"), steps, unit="dollars")


def same_list(scene: MathScene) -> Request | None:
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
        f"I also need the {name} of {figures}.",
        f"Sticking with {figures}, I'm curious about the {name}.",
        f"What about the {name} of {figures}?",
    )
    if tool in EXTREMES:
        text += " Use the calculator, not your eyes."
    steps = one_step(tool, numbers=last.series.values)
    return scene.request(Problem(text, name), steps, unit=last.series.unit, series=last.series)


def average_with_one_more(scene: MathScene) -> Request | None:
    """Average the same list with one more figure."""
    last: Answer | None = scene.subject
    if last is None or last.series is None:
        return None
    extra = figure(scene.draw, *MEASURES[last.series.what][1:])
    site = last.series.site
    text = scene.draw.say(
        f"One more figure[, {extra},] has come in for {site}. What is the average with it included?",
        f"I left one entry[, {extra},] off that {site} list. What is the average once it's added?",
        f"I have the next figure for {site}[: {extra}]. Add it to the same list, and give me the new average.",
        f"A late figure[ of {extra}] for {site} has surfaced. Where does that leave the average?",
    )
    steps = one_step("mean", numbers=[*last.series.values, extra])
    omitted = Omitted(str(extra), (*READING, "entry", "amount"))
    return scene.request(Problem(text, "new average", "the new figure"), steps, omitted, unit=last.series.unit)


def compare_with_another_row(scene: MathScene) -> Request | None:
    """In `long_context`, compare the same row's total with another's."""
    last: Answer | None = scene.subject
    if last is None or last.series is None or not last.series.table:
        return None
    series, steps = last.series, Steps()
    other = scene.draw.choice([site for site in series.table if site != series.site])
    high, low = sorted((series.site, other), key=lambda site: -sum(series.table[site]))
    first, second = (steps.run("sum_values", numbers=series.table[site]) for site in (high, low))
    steps.run("subtract", a=first, b=second)
    text = scene.draw.say(
        f"In the same table, how far is the total for {high} above that for {low}?",
        f"Going by that table, by how much does {high} exceed {low} in total?",
        f"From the same table, how much more does {high} add up to than {low}?",
        f"Over that whole table, what is the lead of {high} over {low} in total?",
    )
    return scene.request(Problem(text, "difference"), steps, unit=series.unit)


def exchange_request(scene: MathScene, phrase: str, amount: float) -> Request | None:
    """A request to change dollars that the user refers to by `phrase`."""
    defaults = scene.defaults
    if not defaults.rate and "my bank's rate" in scene.history:  # a second one would contradict it
        return None
    currency, rate = (defaults.currency, defaults.rate) if defaults.rate else sample_rate(scene.draw)
    terms = f"{rate} {currency} to the dollar"
    bank = "my bank's rate" if defaults.rate else f"my bank's rate[ of {terms}]"
    text = scene.draw.say(
        f"How much is {phrase} in {currency}, at {bank}?",
        f"At {bank}, what does {phrase} come to in {currency}?",
        f"My cousin abroad would like {phrase} in {currency}. Work it out at {bank}.",
        f"Convert {phrase} to {currency} at {bank}.",
        f"Restate {phrase} in {currency}, using {bank}.",
        f"What is {phrase} worth in {currency}, going by {bank}?",
    )
    problem = Problem(text, "converted amount", "the exchange rate", currency)
    omitted = Omitted(terms, ("rate", "exchange", "conversion", f"how many {currency}"))
    return scene.request(problem, one_step("multiply", a=amount, b=rate), omitted)


def share_request(scene: MathScene, phrase: str, part: float, whole: int, unit: str) -> Request | None:
    """A request for the percentage that a figure, which the user refers to by `phrase`, is of `whole`."""
    amount = dollars(whole) if unit == "dollars" else f"{whole:,} {unit}".strip()
    text = scene.draw.say(
        f"What percentage of my target[ of {amount}] is {phrase}?",
        f"For comparison, I'd like {phrase} as a percentage of last year's figure[, {amount}].",
        f"If our limit[ of {amount}] counts as 100%, what percentage is {phrase}?",
        f"Give me {phrase} as a percentage of our goal[, {amount}].",
        f"Measured against my benchmark[ of {amount}], what percentage is {phrase}?",
        f"What is {phrase} as a percentage of the quota[ of {amount}]?",
    )
    names = ("target", "last year", "limit", "goal", "benchmark", "quota")
    omitted = Omitted(amount, (*READING, *names, "total", "whole", "amount", "how much"))
    given_before = any(name in text and name in scene.history for name in names)
    problem = Problem(text, "share", "the figure to compare it with")
    return scene.request(
        problem, one_step("percentage", part=part, whole=whole), None if given_before else omitted
    )
