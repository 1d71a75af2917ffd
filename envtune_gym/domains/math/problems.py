"""Kinds of request that take several steps, of which the user asks for only the last."""

from envtune_gym.domains.math.scene import DIGITS, Blank, Desk, Working
from envtune_gym.domains.math.worlds import CULTURES, GOODS, GROUPS, PARTS, dollars, figure, sample_prices
from envtune_gym.generation.request import Request


def basket(scene: Desk) -> Request | None:
    """Price an order for two kinds of goods."""
    draw, work = scene.draw, Working()
    prices, chosen = sample_prices(draw, scene.padded, 2)
    lines = [(figure(draw, 6, 90), goods, price) for goods, price in chosen]
    first, second = (work.do("multiply", a=count, b=price) for count, _, price in lines)
    work.do("add", a=first, b=second)
    order = " and ".join(f"{count} {goods}" for count, goods, _ in lines)
    question = draw.say(
        f"What do {order} come to?",
        f"I'd like {order}. What is the total?",
        f"How much will I be billed for {order}?",
        f"Tot up an order of {order} for me.",
    )
    blank = Blank(f"{dollars(chosen[1][1])} each", "a different price", f"the price of the {chosen[1][0]}")
    return scene.pose(f"{prices} {question}", work, blank, unit="dollars")


def sale_price(scene: Desk) -> Request | None:
    """Take a percentage off a price."""
    draw, work = scene.draw, Working()
    goods, price, percent = draw.word(GOODS), figure(draw, 120, 2400), figure(draw, 6, 45)
    work.do("subtract", a=price, b=work.do("multiply", a=price, b=percent / 100))
    text = draw.say(
        f"A pallet of {goods} is listed at {dollars(price)}, and I get {percent}% off. What do I pay?",
        f"My bill for {goods} is {dollars(price)} before a discount of {percent}%. What is it afterwards?",
        f"We sold {goods} worth {dollars(price)}, and the market keeps {percent}% of that. What do we get?",
        f"Our stock of {goods}, valued at {dollars(price)}, is marked down by {percent}%. What is its "
        "new value?",
    )
    return scene.pose(
        text, work, Blank(f"{percent}%", "a certain percentage", "the percentage"), unit="dollars"
    )


def percent_rise(scene: Desk) -> Request | None:
    """Express a rise as a percentage."""
    draw, work = scene.draw, Working()
    old = figure(draw, 1100, 4800)
    new = old + figure(draw, 110, 990)
    work.do("percentage", part=work.do("subtract", a=new, b=old), whole=old)
    text = draw.say(
        f"Our sales of {draw.word(GOODS)} went from {old:,} to {new:,}. By what percentage did they rise?",
        f"The town had {old:,} residents and now has {new:,}. What is the growth, in percent?",
        f"A count of nesting birds rose from {old:,} to {new:,}. What percentage increase is that?",
        f"Subscriptions climbed from {old:,} to {new:,}. How big is that jump, in percent?",
    )
    return scene.pose(text, work, Blank(f"{new:,}", "a higher number", "the new figure"))


def percent_error(scene: Desk) -> Request | None:
    """Express the size of a measurement's error as a percentage."""
    draw, work = scene.draw, Working()
    part, true = draw.word(PARTS), figure(draw, 40, 190, 1)
    measured = round(true + draw.choice((-1, 1)) * figure(draw, 1, 6, 2), 2)
    error = work.do("absolute_value", number=work.do("subtract", a=measured, b=true))
    work.do("percentage", part=error, whole=true)
    should, does = f"{true} grams", f"{measured} grams"
    context = draw.say(
        f"A {part} should weigh {should}, and this one weighs {does}.",
        f"Theory says that the reaction should yield {should}, and I got {does}.",
        f"A reference weight should read {should}, and our scale shows {does}.",
        f"Each sachet should contain {should}, and an inspector found {does}.",
    )
    text = f"{context} How far off is that, as a positive percentage of what it should be?"
    return scene.pose(text, work, Blank(does, "something else", "the measured weight"))


def compound_interest(scene: Desk) -> Request | None:
    """Grow savings at a yearly rate."""
    draw, work = scene.draw, Working()
    saved, percent, years = figure(draw, 1200, 24000), figure(draw, 2, 8, 1), draw.randint(4, 20)
    factor = work.do("divide", a=round(100 + percent, 1), b=100)
    work.do("multiply", a=saved, b=work.do("power", base=factor, exponent=years))
    amount, terms = dollars(saved), f"{percent}% a year, compounded yearly"
    text = draw.say(
        f"I'm putting {amount} away at {terms}. What will I have after {years} years?",
        f"What does {amount} grow to in {years} years at {terms}?",
        f"A debt of {amount} goes unpaid for {years} years at {terms}. How big is it then?",
        f"My aunt's legacy of {amount} earns {terms}. What is it worth {years} years on?",
    )
    return scene.pose(text, work, Blank(f"{years} years", "some years", "the term"), unit="dollars")


def fuel_bill(scene: Desk) -> Request | None:
    """Price the fuel for a journey."""
    draw, work = scene.draw, Working()
    distance, reach, price = figure(draw, 180, 1900), figure(draw, 9, 22, 1), figure(draw, 1.2, 2.4, 2)
    work.do("multiply", a=work.do("divide", a=distance, b=reach), b=price)
    trip, use, each = f"{distance:,} kilometers", f"{reach} kilometers per liter", f"{dollars(price)} a liter"
    text = draw.say(
        f"A hired van does {use}, and fuel sells at {each}. What will the fuel for {trip} cost?",
        f"The {draw.word(GROUPS)} is going {trip} in a minibus that manages {use}. At {each}, what's "
        "the fuel bill?",
        f"With fuel at {each}, what does a courier spend on {trip} at {use}?",
        f"A camper averages {use}. What does the fuel for a tour of {trip} cost, at {each}?",
    )
    return scene.pose(text, work, Blank(each, "the local price", "the price of fuel"), unit="dollars")


def diagonal(scene: Desk) -> Request | None:
    """Find the diagonal of a rectangle."""
    draw, work = scene.draw, Working()
    length, width = figure(draw, 41, 140, 1), figure(draw, 12, 39, 1)
    first, second = (work.do("power", base=side, exponent=2) for side in (length, width))
    work.do("square_root", number=work.do("add", a=first, b=second), precision=DIGITS)
    long, wide = f"{length} meters", f"{width} meters"
    question = draw.say(
        f"A rectangular field is {long} long and {wide} wide. How far is it between two opposite corners?",
        f"A drone flies {long} north and then {wide} east. What is the distance between the two ends of "
        "its path?",
        f"A cable joins two points that are {long} apart on the level and {wide} apart in height. How "
        "long is it, pulled straight?",
        f"An oblong warehouse measures {long} by {wide}. How long is the line joining two opposite corners?",
    )
    blank = Blank(wide, "some meters", "the second distance")
    return scene.pose(f"{question} {scene.to_digits()}", work, blank, unit="meters")


def time_to_reach(scene: Desk) -> Request | None:
    """Find how long steady growth takes from one size to another."""
    draw, work = scene.draw, Working()
    start, goal, factor = figure(draw, 120, 900), figure(draw, 4000, 60000), figure(draw, 1.1, 1.9, 2)
    work.do("logarithm", value=work.do("divide", a=goal, b=start), base=factor, precision=DIGITS)
    question = draw.say(
        f"A dish holds {start} {draw.word(CULTURES)}, which multiply by {factor} every day. After how "
        f"many days are there {goal:,}?",
        f"Our app has {start} users, and that multiplies by {factor} each month. How many months to {goal:,}?",
        f"A video has {start} views, multiplying by {factor} every hour. In how many hours will it have "
        f"{goal:,}?",
        f"A rumor has reached {start} people, multiplying by {factor} daily. How many days until "
        f"{goal:,} know?",
    )
    text = f"{question} Fractions count. {scene.to_digits()}"
    return scene.pose(text, work, Blank(str(factor), "a fixed number", "the factor"))


def after_commission(scene: Desk) -> Request | None:
    """Take off a percentage or a flat fee, whichever is larger."""
    if scene.level < 2:
        return None
    draw, work = scene.draw, Working()
    sale, percent = figure(draw, 600, 9000), figure(draw, 3, 18)
    cut = work.do("multiply", a=sale, b=percent / 100)
    flat = round(cut * draw.choice((0.75, 1.3)) + draw.random(), 2)
    work.do("subtract", a=sale, b=max(cut, flat))
    fee, price = f"{percent}% of the price or {dollars(flat)}, whichever is larger", dollars(sale)
    text = draw.say(
        f"An auction house charges {fee}. What do I keep if my painting sells for {price}?",
        f"My agent takes {fee}. What is left for me from a job priced at {price}?",
        f"I paid {price} for a holiday, and cancelling costs {fee}. How much would I get back?",
        f"A dealer deducts {fee}. What do I pocket when my cello fetches {price}?",
    )
    blank = Blank(price, "a certain amount", "the price")
    return scene.pose(text, work, blank, unit="dollars")


def rebate_or_shipping(scene: Desk) -> Request | None:
    """Take a rebate off a large order, or add shipping to a small one."""
    if scene.level < 2:
        return None
    draw, work = scene.draw, Working()
    prices, [(goods, price)] = sample_prices(draw, scene.padded, 1)
    count, rebate, shipping = figure(draw, 40, 190), figure(draw, 11, 39, 2), figure(draw, 11, 39, 2)
    cost = work.do("multiply", a=count, b=price)
    threshold = int(round(cost * draw.choice((0.9, 1.1)), -1))
    if cost > threshold:
        work.do("subtract", a=cost, b=rebate)
    else:
        work.do("add", a=cost, b=shipping)
    order, limit, off, extra = f"{count} {goods}", dollars(threshold), dollars(rebate), dollars(shipping)
    question = draw.say(
        f"Orders over {limit} ship free and get {off} off; others pay {extra} for shipping. What do "
        f"{order} cost in the end?",
        f"I want {order}. If they come to more than {limit}, I get {off} off, and otherwise {extra} is "
        "added for delivery. What will I pay?",
        f"What is the final bill for {order}, given a rebate of {off} if they cost over {limit}, and a fee of "
        f"{extra} if they don't?",
        f"Spending beyond {limit} earns {off} off, while anything less incurs a surcharge of {extra}. "
        f"What is due for {order}?",
    )
    blank = Blank(order, f"a batch of {goods}", "the quantity")
    return scene.pose(f"{prices} {question}", work, blank, unit="dollars")
