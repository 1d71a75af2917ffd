"""Kinds of request that take one step."""

from envtune_gym.domains.math.scene import DIGITS, Blank, Desk, one_step
from envtune_gym.domains.math.worlds import CULTURES, GROUPS, PARTS, dollars, figure, sample_prices
from envtune_gym.generation.request import Request


def new_total(scene: Desk) -> Request | None:
    """Add income to what a club already has."""
    draw = scene.draw
    group, had, more = draw.word(GROUPS), figure(draw, 300, 9000, 2), figure(draw, 40, 900, 2)
    text = draw.say(
        f"Our {group} had {dollars(had)}, and a raffle has brought in {dollars(more)}. What do we have now?",
        f"The {group} raised {dollars(had)} in spring and {dollars(more)} in fall. How much is that together?",
        f"The {group} paid {dollars(had)} for a venue and {dollars(more)} for food. What did the event cost?",
        f"A donor is topping up the {group}'s {dollars(had)} with {dollars(more)}. What does that make?",
    )
    blank = Blank(dollars(more), "a further sum", "the second amount")
    return scene.pose(text, one_step("add", a=had, b=more), blank, unit="dollars")


def left_over(scene: Desk) -> Request | None:
    """Work out what is left after spending."""
    draw = scene.draw
    group, had, spent = draw.word(GROUPS), figure(draw, 1000, 9000, 2), figure(draw, 90, 900, 2)
    text = draw.say(
        f"The {group} was given {dollars(had)} and has spent {dollars(spent)}. How much is left?",
        f"My pay this month is {dollars(had)}, and {dollars(spent)} goes on bills. What remains?",
        f"I owed {dollars(had)} on a loan and have just repaid {dollars(spent)}. What do I still owe?",
        f"A gala earned the {group} {dollars(had)}, and staging it cost {dollars(spent)}. What was the profit?",
    )
    blank = Blank(dollars(spent), "a certain amount", "the amount")
    return scene.pose(text, one_step("subtract", a=had, b=spent), blank, unit="dollars")


def order_cost(scene: Desk) -> Request | None:
    """Price an order for one kind of goods."""
    draw = scene.draw
    prices, [(goods, price)] = sample_prices(draw, scene.padded, 1)
    count = figure(draw, 12, 240)
    question = draw.say(
        f"What would {count} {goods} cost?",
        f"I'm ordering {count} {goods}. How much will that be?",
        f"How much should I set aside for {count} {goods}?",
        f"What is the outlay for {count} {goods}?",
    )
    blank = Blank(f"{count} {goods}", f"a batch of {goods}", "the quantity")
    return scene.pose(f"{prices} {question}", one_step("multiply", a=count, b=price), blank, unit="dollars")


def rate(scene: Desk) -> Request | None:
    """Work out a speed, a density or another rate."""
    draw = scene.draw
    amount, per = figure(draw, 200, 900, 1), figure(draw, 21, 78, 1)
    text = draw.say(
        f"A ship sailed {amount} kilometers, and its time in hours was {per}. What was its speed in km/h?",
        f"A sample weighs {amount} grams, and its volume in milliliters is {per}. What is its density in g/mL?",
        f"My van went {amount} kilometers, and the fuel used, in liters, was {per}. How far is that per liter?",
        f"A pump shifted {amount} liters, and its time in minutes was {per}. What was its flow per minute?",
    )
    blank = Blank(str(per), "noted somewhere", "the second figure")
    return scene.pose(text, one_step("divide", a=amount, b=per), blank)


def share(scene: Desk) -> Request | None:
    """Express a part as a percentage."""
    draw = scene.draw
    part, whole = figure(draw, 110, 880), figure(draw, 1100, 4900)
    text = draw.say(
        f"Out of {whole:,} people surveyed, {part} cycle to work. What percentage is that?",
        f"We sowed {whole:,} seeds, and {part} came up. What is the germination rate, in percent?",
        f"Of {whole:,} orders last year, {part} were returned. Give me the return rate as a percentage.",
        f"The village has {whole:,} voters, and {part} signed the petition. What percentage signed?",
    )
    blank = Blank(str(part), "a certain number", "that number")
    return scene.pose(text, one_step("percentage", part=part, whole=whole), blank)


def overall_growth(scene: Desk) -> Request | None:
    """Compound a growth factor."""
    draw = scene.draw
    factor, count = figure(draw, 1.05, 1.6, 2), draw.randint(6, 18)
    text = draw.say(
        f"A culture of {draw.word(CULTURES)} multiplies by {factor} every day. By what factor does it grow "
        f"in {count} days?",
        f"Each stage of an amplifier multiplies the signal by {factor}. What is the gain of {count} stages?",
        f"Our sales multiply by {factor} every year. After {count} years, how many times today's will they be?",
        f"Every click of the zoom magnifies by {factor}. What magnification do {count} clicks give?",
    )
    blank = Blank(str(factor), "a fixed number", "the factor")
    return scene.pose(text, one_step("power", base=factor, exponent=count), blank)


def side_of_square(scene: Desk) -> Request | None:
    """Find the side of a square from its area."""
    draw = scene.draw
    area = figure(draw, 150, 9000, 1)
    size = f"{area} square meters"
    question = draw.say(
        f"A square plot covers {size}. How long is each side?",
        f"We're laying out a square courtyard of {size}. How wide will it be?",
        f"What is the side length of a square solar farm that takes up {size}?",
        f"An orchard is perfectly square and occupies {size}. How long is one edge?",
    )
    work = one_step("square_root", number=area, precision=DIGITS)
    return scene.pose(
        f"{question} {scene.to_digits()}", work, Blank(size, "a certain area", "the area"), unit="meters"
    )


def periods_needed(scene: Desk) -> Request | None:
    """Find how long steady growth takes to reach a multiple."""
    draw = scene.draw
    factor, multiple = figure(draw, 1.03, 1.6, 2), draw.randint(3, 60)
    question = draw.say(
        f"A culture of {draw.word(CULTURES)} multiplies by {factor} every hour. After how many hours "
        f"is it {multiple} times its present size?",
        f"An investment multiplies by {factor} each year. How many years until it is worth {multiple} times as "
        "much?",
        f"Our audience multiplies by {factor} every month. In how many months will it be {multiple} times as "
        "big?",
        f"Duckweed multiplies by {factor} weekly. In how many weeks is there {multiple} times as much?",
    )
    work = one_step("logarithm", value=multiple, base=factor, precision=DIGITS)
    text = f"{question} Fractions count. {scene.to_digits()}"
    return scene.pose(text, work, Blank(str(factor), "a fixed number", "the factor"))


def magnitude(scene: Desk) -> Request | None:
    """Drop the sign of a reading."""
    draw = scene.draw
    reading = -figure(draw, 1, 40, 3)
    text = draw.say(
        f"The gauge puts a {draw.word(PARTS)}'s offset at {reading}. Get its unsigned size from the "
        "calculator.",
        f"My voltmeter shows {reading} with the leads reversed. Get the magnitude from the calculator.",
        f"A forecast's error came out as {reading}. Use the calculator to turn that into an absolute error.",
        f"The compass drift is logged as {reading}. Let the calculator strip the sign from it.",
    )
    blank = Blank(str(reading), "some negative number", "the number")
    return scene.pose(text, one_step("absolute_value", number=reading), blank)


def tidy_figure(scene: Desk) -> Request | None:
    """Round a reading."""
    draw = scene.draw
    reading, places = figure(draw, 100, 990, 6), draw.randint(1, 3)
    context = draw.say(
        f"The lab balance gives the weight of a {draw.word(PARTS)} as {reading}, too fussy for my report.",
        f"My spreadsheet shows the unit cost as {reading}, which won't fit on the label.",
        f"The sensor reports the pressure as {reading}, and I have to put it on a slide.",
        f"A surveyor quoted the elevation as {reading}, which is absurdly precise.",
    )
    work = one_step("round_number", number=reading, decimal_places=places)
    blank = Blank(str(reading), "a long decimal", "the number")
    return scene.pose(f"{context} {scene.rounded(places)}", work, blank)
