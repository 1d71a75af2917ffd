"""Requests that build on the previous one: on its answer, or on its list."""

from envtune_gym.authoring import Request
from envtune_gym.domains.math.initial_state import MEASURES, dollars, figure, sample_rate
from envtune_gym.domains.math.requests.lists import STATISTICS
from envtune_gym.domains.math.requests.single_step import order_question
from envtune_gym.domains.math.requests.wording import COUNT, READING, Omitted
from envtune_gym.domains.math.scene import MathScene, Steps, one_step
from envtune_gym.generation.scene import require


def round_that(scene: MathScene) -> Request:
    """Round the previous result."""
    last = scene.last_answer
    require(last.last_call.name != "round_number")
    context = scene.draw.say(
        "That result has more digits than I can use.",
        "I'd like a shorter form of that result.",
        "That result is going on a slide.",
        "That result is a bit of a mouthful.",
    )
    return scene.rounding_request(context, last.value, last.unit, [last.last_call])


def split_that(scene: MathScene) -> Request:
    """Divide the previous result, a sum of money, evenly."""
    require(scene.last_answer.unit == "dollars")
    count = scene.pick((3, 4, 6, 7, 8, 9, 11, 12, 13))
    team = f"my team[ of {count}]"
    text = scene.say(
        f"If we split that evenly across {team}, what's each person's share?",
        f"Spread that last amount evenly over {team}. How much is it a head?",
        f"Say everyone on {team} takes an equal part of that amount. How much is it each?",
        f"And what's that per person, shared evenly by {team}?",
    )
    asks_for = (*COUNT, "size", "how big", "how large", "people", "member", "headcount")
    omitted = Omitted("the number of people on your team", f"{count} of us in all", asks_for)
    steps = one_step("divide", a=scene.last_answer.value, b=count)
    return scene.request(text, "share", steps, omitted, unit="dollars")


def exchange_that(scene: MathScene) -> Request:
    """Change the previous result, a sum of money, into another currency."""
    require(scene.last_answer.unit == "dollars")
    return exchange_request(scene, "that amount", scene.last_answer.value)


def that_as_share(scene: MathScene) -> Request:
    """Express the previous result as a percentage of another figure."""
    last = scene.last_answer
    whole = int(figure(scene.draw, last.value * 1.5, last.value * 6))
    return share_request(scene, "that last result", last.value, whole, require(last.unit))


def order_more(scene: MathScene) -> Request:
    """Price another order, for goods whose price came up before."""
    require(not scene.padded)  # two long lists may price the same goods differently
    (goods, price), count = scene.pick(list(scene.prices.items())), figure(scene.draw, 12, 240)
    steps = one_step("multiply", a=count, b=price)
    return scene.request(order_question(scene, f"{count} {goods}"), "cost", steps, unit="dollars")


def same_list(scene: MathScene) -> Request:
    """Work out another statistic of the same list."""
    series, (tool, name) = require(scene.last_answer.series), scene.pick(list(STATISTICS.items()))
    figures = f"the same {series.site} figures" if series.table else "the same list"
    text = scene.say(
        f"And the {name} of {figures}?",
        f"give me the {name} of {figures} too",
        f"While you have {figures} in front of you, what's the {name}?",
        f"What about the {name} of {figures}?",
    )
    steps = one_step(tool, numbers=series.values)
    return scene.request(text, name, steps, unit=series.unit, series=series)


def average_with_one_more(scene: MathScene) -> Request:
    """Average the same list with one more figure."""
    series = require(scene.last_answer.series)
    site, extra = series.site, figure(scene.draw, *MEASURES[series.what][1:])
    text = scene.draw.say(
        f"One more figure[, {extra},] has come in for {site}. What is the average with it included?",
        f"I left one entry[, {extra},] off that {site} list. What is the average once it's added?",
        f"I have the next figure for {site}[: {extra}]. Add it to the same list, and give me the new average.",
        f"A late figure[ of {extra}] for {site} has surfaced. Where does that leave the average?",
    )
    steps = one_step("mean", numbers=[*series.values, extra])
    omitted = Omitted("the new figure", str(extra), (*READING, "entry", "amount"))
    return scene.request(text, "new average", steps, omitted, unit=series.unit)


def compare_with_another_row(scene: MathScene) -> Request:
    """In `long_context`, compare the same row's total with another's."""
    series, steps = require(scene.last_answer.series), Steps()
    other = scene.pick([site for site in series.table if site != series.site])
    high, low = sorted((series.site, other), key=lambda site: -sum(series.table[site]))
    first, second = (steps.run("sum_values", numbers=series.table[site]) for site in (high, low))
    steps.run("subtract", a=first, b=second)
    text = scene.draw.say(
        f"In the same table, how far is the total for {high} above that for {low}?",
        f"Going by that table, by how much does {high} exceed {low} in total?",
        f"From the same table, how much more does {high} add up to than {low}?",
        f"Over that whole table, what is the lead of {high} over {low} in total?",
    )
    return scene.request(text, "difference", steps, unit=series.unit)


def exchange_request(scene: MathScene, phrase: str, amount: float) -> Request:
    """A request to change dollars that the user refers to by `phrase`."""
    require("my bank's rate" not in scene.history)  # a second one would contradict it
    currency, rate = sample_rate(scene.draw)
    terms = f"{rate} {currency} to the dollar"
    bank = f"my bank's rate[ of {rate}] to the dollar"
    text = scene.draw.say(
        f"How much is {phrase} in {currency}, at {bank}?",
        f"At {bank}, what does {phrase} come to in {currency}?",
        f"My cousin abroad would like {phrase} in {currency}. Work it out at {bank}.",
        f"Convert {phrase} to {currency} at {bank}.",
        f"I'm being asked for {phrase} in {currency}. Can you use {bank}?",
        f"What is {phrase} worth in {currency}, going by {bank}?",
    )
    steps = one_step("multiply", a=amount, b=rate)
    omitted = Omitted("the exchange rate", terms, ("rate", "exchange", "conversion", f"how many {currency}"))
    return scene.request(text, "converted amount", steps, omitted, shown_in=currency)


def share_request(scene: MathScene, phrase: str, part: float, whole: int, unit: str) -> Request:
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
    asks_for = (*READING, *names, "total", "whole", "amount", "how much")
    # An earlier aim or forecast, by any name, might be the figure that is meant.
    aims = (*names, "predict", "forecast", "expect", "estimate", "budget")
    is_new = not any(word in scene.history.lower() for word in aims)
    omitted = Omitted("the figure to compare it with", amount, asks_for) if is_new else None
    return scene.request(text, "share", one_step("percentage", part=part, whole=whole), omitted)
