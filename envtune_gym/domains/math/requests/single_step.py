"""Word problems that take one call."""

from envtune_gym.authoring import Request
from envtune_gym.domains.math.initial_state import CULTURES, GROUPS, PARTS, dollars, figure
from envtune_gym.domains.math.requests.wording import COUNT, FACTOR, MONEY, PRICE, READING, Omitted, word_in
from envtune_gym.domains.math.scene import DIGITS, MathScene, one_step


def new_total(scene: MathScene) -> Request:
    """Add income to what a club already has."""
    draw = scene.draw
    group, first, second = scene.unused_word(GROUPS), figure(draw, 300, 9000, 2), figure(draw, 40, 900, 2)
    had, more = dollars(first), dollars(second)
    text = draw.say(
        f"Our {group} had {had}, and then held a raffle[ that brought in {more}]. What do we have now?",
        f"The {group} raised {had} in spring and [{more} ]more in fall. How much is that together?",
        f"The {group} paid {had} for a venue, plus the food[ at {more}]. What did the event cost?",
        f"The {group} has {had} in the bank, and a grant[ of {more}] is coming. What will it have then?",
        f"A donor is topping up the {group}'s {had} with a gift[ of {more}]. What does that make?",
        f"The {group}'s tour is {had}, with insurance[ of {more}] on top. What is it in all?",
    )
    results = {"raffle": "new balance", "grant": "new balance"}
    items = (*results, "fall", "food", "gift", "insurance")
    item, steps = word_in(text, items), one_step("add", a=first, b=second)
    omitted = Omitted(f"the amount for the {item}", more, (*MONEY, *items, "donation"))
    return scene.request(text, results.get(item, "total"), steps, omitted, unit="dollars")


def remainder(scene: MathScene) -> Request:
    """Work out what is left after spending."""
    draw = scene.draw
    group, first, cost = scene.unused_word(GROUPS), figure(draw, 1000, 9000, 2), figure(draw, 90, 900, 2)
    had, spent = dollars(first), dollars(cost)
    text = draw.say(
        f"The {group} was given {had} and has bought a banner[ for {spent}]. How much is left?",
        f"My pay this month is {had}, and my bills[ of {spent}] come out of it. What remains?",
        f"I owed {had} on a loan and have just made a payment[ of {spent}]. What do I still owe?",
        f"I had {had} saved, and then bought a bike[ for {spent}]. What have I got now?",
        f"A gala earned the {group} {had}, before expenses[ of {spent}]. What was the profit?",
        f"My invoice is for {had}, less the deposit[ of {spent}]. How much is still due?",
    )
    results = {"banner": "remainder", "bills": "remainder", "expenses": "profit"}
    item, steps = word_in(text, (*results, "payment", "bike", "deposit")), one_step("subtract", a=first, b=cost)
    asks_for = (*MONEY, "banner", "bill", "payment", "bike", "expense", "deposit")
    omitted = Omitted(f"the amount for the {item}", spent, asks_for)
    return scene.request(text, results.get(item, "balance"), steps, omitted, unit="dollars")


def order_cost(scene: MathScene) -> Request:
    """Price an order for one kind of goods."""
    said, prices = scene.price_list(1)
    [(goods, price)], count = prices.items(), figure(scene.draw, 12, 240)
    question, steps = order_question(scene, f"{count} {goods}"), one_step("multiply", a=count, b=price)
    text = f"{said} {question}" if scene.padded else f"[{said} ]{question}"
    omitted = Omitted(f"the price of the {goods}", f"{dollars(price)} each", PRICE)
    return scene.request(text, "cost", steps, omitted, unit="dollars", prices=prices)


def order_question(scene: MathScene, order: str) -> str:
    """The question of what an `order`, such as "12 mugs", costs."""
    return scene.draw.say(
        f"What would {order} cost?",
        f"I'm ordering {order}. How much will that be?",
        f"How much should I set aside for {order}?",
        f"Work out the bill for {order}.",
        f"How much am I looking at for {order}?",
        f"We need {order}. What does that come to?",
    )


def rate(scene: MathScene) -> Request:
    """Work out a speed, a density or another rate."""
    draw = scene.draw
    amount, per = figure(draw, 200, 900, 1), figure(draw, 21, 78, 1)
    match draw.randrange(3):
        case 0:
            text = draw.say(
                f"A ship sailed {amount} kilometers[ in {per} hours]. What was its speed in km/h?",
                f"A barge covered {amount} kilometers[ in {per} hours]. How many km/h did it average?",
                f"What speed, in km/h, did a yacht keep up over {amount} kilometers[ in {per} hours]?",
            )
            result, unit = "speed", "km/h"
            omitted = Omitted("the time that it took", f"{per} hours", ("how long", "time", "hour", "duration"))
        case 1:
            text = draw.say(
                f"A sample[ of {per} milliliters] weighs {amount} grams. What is its density in g/mL?",
                f"A metal bar[ of {per} milliliters] has a mass of {amount} grams. Give its density in g/mL.",
                f"I weighed a lump of ore[ of {per} milliliters] at {amount} grams. How dense is it, in g/mL?",
            )
            result, unit = "density", "g/mL"
            omitted = Omitted("its volume", f"{per} mL", ("volume", "milliliter", "ml", "size", "how big"))
        case _:
            text = draw.say(
                f"My van went {amount} kilometers on one fill[ of {per} liters]. How far is that per liter?",
                f"A taxi did {amount} kilometers[ on {per} liters]. How many kilometers is that per liter?",
                f"Our truck ran {amount} kilometers[ on {per} liters]. What did it manage per liter?",
            )
            result, unit = "fuel economy", "km per liter"
            omitted = Omitted("the amount of fuel", f"{per} liters", ("fuel", "liter", "litre", "how much"))
    return scene.request(text, result, one_step("divide", a=amount, b=per), omitted, shown_in=unit)


def share(scene: MathScene) -> Request:
    """Express a part as a percentage."""
    draw = scene.draw
    part, whole = figure(draw, 110, 880), figure(draw, 1100, 4900)
    text = draw.say(
        f"Of the [{whole:,} ]people surveyed, {part} cycle to work. What percentage is that?",
        f"We sowed a tray of [{whole:,} ]seeds, and {part} came up. What is the germination rate, in percent?",
        f"Of our [{whole:,} ]orders last year, {part} were returned. Give me the return rate as a percentage.",
        f"Our theater[ of {whole:,} seats] sold {part} tickets. What percentage of it is full?",
        f"Of the village's [{whole:,} ]voters, {part} signed the petition. What percentage signed?",
        f"In a batch of [{whole:,} ]bulbs, {part} were faulty. What is that as a percentage?",
    )
    things = word_in(text, ("people", "seeds", "orders", "seats", "voters", "bulbs"))
    omitted = Omitted(f"the number of {things}", f"{whole:,}", (*COUNT, "total", "size", "capacity", "whole"))
    steps = one_step("percentage", part=part, whole=whole)
    return scene.request(text, "rate" if " rate" in text else "share", steps, omitted)


def overall_growth(scene: MathScene) -> Request:
    """Compound a growth factor."""
    draw = scene.draw
    factor, count = figure(draw, 1.05, 1.6, 2), draw.randint(6, 18)
    text = draw.say(
        f"A culture of {scene.unused_word(CULTURES)} multiplies [by {factor} ]every day. "
        f"By what factor does it grow in {count} days?",
        f"Each stage of an amplifier multiplies the signal[ by {factor}]. What is the gain of {count} stages?",
        f"Our sales multiply [by {factor} ]every year. "
        f"After {count} years, how many times today's will they be?",
        f"Every click of the zoom magnifies the image[ by {factor}]. "
        f"What magnification do {count} clicks give?",
    )
    result = word_in(f"{text} factor", ("gain", "magnification", "factor"))
    omitted = Omitted("the factor for one step", f"a factor of {factor}", (*FACTOR, "magnification"))
    return scene.request(text, f"overall {result}", one_step("power", base=factor, exponent=count), omitted)


def side_of_square(scene: MathScene) -> Request:
    """Find the side of a square from its area."""
    draw = scene.draw
    area = figure(draw, 150, 9000, 1)
    size = f"{area} square meters"
    text = draw.say(
        f"I own a square plot[ of {size}]. How long is each side?",
        f"We're laying out a square courtyard[ of {size}]. How wide will it be?",
        f"What is the side length of our square solar farm[ of {size}]?",
        f"The town has a square park[ that covers {size}]. How long is one side?",
        f"Our orchard[ of {size}] is perfectly square. How long is one edge?",
        f"How many meters wide is my square lawn[ of {size}]?",
    )
    text += scene.distractor(f"{figure(draw, 150, 9000, 1)} square meters")
    steps = one_step("square_root", number=area, precision=DIGITS)
    omitted = Omitted("its area", size, ("area", "size", "how big", "how large", "square meter"))
    return scene.request(f"{text} {scene.ask_for_digits()}", "side", steps, omitted, unit="meters")


def periods_needed(scene: MathScene) -> Request:
    """Find how long steady growth takes to reach a multiple."""
    draw = scene.draw
    factor, multiple = figure(draw, 1.03, 1.6, 2), draw.randint(3, 60)
    by = f"[by {factor} ]"
    text = draw.say(
        f"A culture of {scene.unused_word(CULTURES)} multiplies {by}every hour. "
        f"After how many hours is it {multiple} times its present size?",
        f"An investment multiplies {by}each year. How many years until it is worth {multiple} times as much?",
        f"Our audience multiplies {by}every month. In how many months will it be {multiple} times as big?",
        f"The duckweed on my pond multiplies {by}weekly. In how many weeks is there {multiple} times as much?",
    )
    steps = one_step("logarithm", value=multiple, base=factor, precision=DIGITS)
    return scene.periods_request(text, factor, steps)


def absolute_reading(scene: MathScene) -> Request:
    """Take the absolute value of a reading."""
    draw = scene.draw
    reading = -figure(draw, 1, 40, 3)
    text = draw.say(
        f"The gauge shows an offset[ of {reading}] on a {scene.unused_word(PARTS)}. What's the absolute value?",
        f"I had the voltmeter's leads reversed when I took a reading[ of {reading}]. What's the magnitude?",
        f"My forecast had an error[ of {reading}], and the report wants the absolute error. What do I put?",
        f"I need the absolute value of my altimeter's correction[, {reading}].",
        f"I logged a compass drift[ of {reading}]. How big is that, never mind the direction?",
        f"The clock has a deviation[ of {reading}]. What's that as an absolute value?",
    )
    asks_for = (*READING, "offset", "voltage", "error", "correction", "drift", "deviation")
    text += scene.distractor(str(-figure(draw, 1, 40, 3)))
    steps = one_step("absolute_value", number=reading)
    return scene.request(text, "absolute value", steps, Omitted("the number", str(reading), asks_for))


def round_reading(scene: MathScene) -> Request:
    """Round a reading."""
    draw = scene.draw
    reading = figure(draw, 100, 990, 6)
    context = draw.say(
        f"The lab balance gives the weight of a {draw.word(PARTS)} as {reading}, too fussy for my report.",
        f"My spreadsheet shows the unit cost as {reading}, which won't fit on the label.",
        f"The sensor reports the pressure as {reading}, and I have to put it on a slide.",
        f"My stopwatch gave a time of {reading}, with too many digits.",
        f"A surveyor quoted the elevation as {reading}, which is absurdly precise.",
        f"The flow meter's reading of {reading} is too long for my table.",
    )
    return scene.rounding_request(context, reading)
