"""Word problems that take several calls, of which the user asks for only the last."""

from envtune_gym.authoring import Request, call
from envtune_gym.domains.math.initial_state import CULTURES, GOODS, GROUPS, PARTS, dollars, figure
from envtune_gym.domains.math.requests.wording import COUNT, LENGTH, MONEY, PRICE, READING, Omitted, word_in
from envtune_gym.domains.math.scene import DIGITS, MathScene, Steps
from envtune_gym.generation.scene import require


def two_item_order(scene: MathScene) -> Request:
    """Price an order for two kinds of goods."""
    draw, steps = scene.draw, Steps()
    said, prices = scene.price_list(2, omit_last=True)
    lines = [(figure(draw, 6, 90), goods, price) for goods, price in prices.items()]
    first, second = (steps.run("multiply", a=count, b=price) for count, _, price in lines)
    steps.run("add", a=first, b=second)
    order = " and ".join(f"{count} {goods}" for count, goods, _ in lines)
    question = draw.say(
        f"What do {order} come to?",
        f"I'd like {order}. What is the total?",
        f"How much will I be billed for {order}?",
        f"Tot up an order of {order} for me.",
    )
    _, goods, price = lines[1]
    omitted = Omitted(f"the price of the {goods}", f"{dollars(price)} each", PRICE)
    return scene.request(f"{said} {question}", "total", steps, omitted, unit="dollars", prices=prices)


def sale_price(scene: MathScene) -> Request:
    """Take a percentage off a price."""
    draw, steps = scene.draw, Steps()
    goods, price, percent = scene.unused_word(GOODS), figure(draw, 120, 2400), figure(draw, 6, 45)
    steps.run("subtract", a=price, b=steps.run("multiply", a=price, b=percent / 100))
    listed, off = dollars(price), f"[ of {percent}%]"
    text = draw.say(
        f"A pallet of {goods} is listed at {listed}, and I get a discount{off}. What do I pay?",
        f"My bill for {goods} is {listed} before my discount{off}. What is it afterwards?",
        f"We sold {goods} worth {listed}, and the market keeps a commission{off}. What do we get?",
        f"Our stock of {goods}, valued at {listed}, is being marked down[ by {percent}%]. "
        "What is its new value?",
    )
    names = ("percent", "percentage", "discount", "commission", "markdown", "reduction", "rate", "how much")
    results = {"bill": "final bill", "commission": "payout", "stock": "new value", "pallet": "final price"}
    omitted = Omitted("the percentage that comes off", f"{percent}%", names)
    return scene.request(text, results[word_in(text, results)], steps, omitted, unit="dollars")


def percent_rise(scene: MathScene) -> Request:
    """Express a rise as a percentage."""
    draw, steps = scene.draw, Steps()
    old = figure(draw, 1100, 4800)
    new = old + figure(draw, 110, 990)
    steps.run("percentage", part=steps.run("subtract", a=new, b=old), whole=old)
    text = draw.say(
        f"Our sales of {scene.unused_word(GOODS)} went up from {old:,}[ to {new:,}]. "
        "By what percentage did they rise?",
        f"The town has grown from {old:,} residents[ to {new:,}]. What is the growth, in percent?",
        f"A count of nesting birds rose from {old:,}[ to {new:,}]. What percentage increase is that?",
        f"Our library's loans are up from {old:,}[ to {new:,}]. What is the rise, as a percentage?",
        f"Subscriptions climbed from {old:,}[ to {new:,}]. How big is that jump, in percent?",
        f"Attendance at the fair grew from {old:,}[ to {new:,}]. By what percentage is it up?",
    )
    names = (*COUNT, *READING, "new", "current", "now", "total", "population", "how much")
    ratios = [call("divide", a=new, b=old), call("percentage", part=new, whole=old)]
    return scene.request(text, "increase", steps, Omitted("the new figure", f"{new:,}", names), sources=ratios)


def percent_error(scene: MathScene) -> Request:
    """Express the size of a measurement's error as a percentage."""
    draw, steps = scene.draw, Steps()
    part, true = scene.unused_word(PARTS), figure(draw, 40, 190, 1)
    measured = round(true + draw.choice((-1, 1)) * figure(draw, 1, 6, 2), 2)
    error = steps.run("absolute_value", number=steps.run("subtract", a=measured, b=true))
    steps.run("percentage", part=error, whole=true)
    should, does = f"{true} grams", f"{measured} grams"
    context = draw.say(
        f"A {part} should weigh {should}, and I've just weighed one[ at {does}].",
        f"Theory says that the reaction should yield {should}, and I have measured my yield[ as {does}].",
        f"A reference weight should read {should}, and our scale is off[, at {does}].",
        f"Each sachet should contain {should}, and an inspector has weighed one[ at {does}].",
    )
    text = f"{context} How far off is that, as a positive percentage of what it should be?"
    names = (*READING, "weight", "weigh", "measured", "actual", "yield", "gram", "how much")
    signed = [call("divide", a=-error, b=true), call("percentage", part=-error, whole=true)]
    return scene.request(text, "error", steps, Omitted("the measured weight", does, names), sources=signed)


def compound_interest(scene: MathScene) -> Request:
    """Grow savings at a yearly rate."""
    draw, steps = scene.draw, Steps()
    saved, percent, years = figure(draw, 1200, 24000), figure(draw, 2, 8, 1), draw.randint(4, 20)
    factor = steps.run("divide", a=round(100 + percent, 1), b=100)
    steps.run("multiply", a=saved, b=steps.run("power", base=factor, exponent=years))
    amount, terms = dollars(saved), f"{percent}% a year, compounded yearly"
    text = draw.say(
        f"I'm putting {amount} away at {terms}. What will I have when I retire[, in {years} years]?",
        f"What does {amount} grow to over the term of my bond[, {years} years], at {terms}?",
        f"A debt of {amount} goes unpaid for [{years} ]years at {terms}. How big is it then?",
        f"My aunt's legacy of {amount} earns {terms}. "
        f"What is it worth when the trust ends[, in {years} years]?",
    )
    names = ("year", "how long", "when", "term", "time", "period", "duration")
    omitted = Omitted("the number of years", f"{years} years", names)
    return scene.request(text, "final amount", steps, omitted, unit="dollars")


def fuel_bill(scene: MathScene) -> Request:
    """Price the fuel for a journey."""
    draw, steps = scene.draw, Steps()
    distance, reach, price = figure(draw, 180, 1900), figure(draw, 9, 22, 1), figure(draw, 1.2, 2.4, 2)
    steps.run("multiply", a=steps.run("divide", a=distance, b=reach), b=price)
    trip, use, each = f"{distance:,} kilometers", f"{reach} kilometers per liter", f"{dollars(price)} a liter"
    text = draw.say(
        f"A hired van does {use}. What will the fuel for {trip} cost at my local station[, at {each}]?",
        f"The {scene.unused_word(GROUPS)} is going {trip} in a minibus that manages {use}. "
        f"What's the fuel bill[, at {each}]?",
        f"What does a courier spend on fuel[ at {each}] to go {trip} at {use}?",
        f"A camper averages {use}. What does the fuel for a tour of {trip} cost[, at {each}]?",
    )
    return scene.request(text, "fuel cost", steps, Omitted("the price of fuel", each, PRICE), unit="dollars")


def diagonal(scene: MathScene) -> Request:
    """Find the diagonal of a rectangle."""
    draw, steps = scene.draw, Steps()
    length, width = figure(draw, 41, 140, 1), figure(draw, 12, 39, 1)
    first, second = (steps.run("power", base=side, exponent=2) for side in (length, width))
    steps.run("square_root", number=steps.run("add", a=first, b=second), precision=DIGITS)
    long, wide = f"{length} meters", f"{width} meters"
    question = draw.say(
        f"A rectangular field is {long} long[ and {wide} wide]. How far is it between two opposite corners?",
        f"A drone flies {long} north and then [{wide} ]east. "
        "What is the distance between the two ends of its path?",
        f"A cable joins the top of a tower[ of {wide}] to a point on the ground {long} from its foot. "
        "How long is it, pulled straight?",
        f"An oblong warehouse is {long} long[ and {wide} across]. "
        "How long is the line joining two opposite corners?",
    )
    names = (*LENGTH, "width", "height", "breadth", "dimension", "side", "east", "meter")
    text, omitted = f"{question} {scene.ask_for_digits()}", Omitted("the other measurement", wide, names)
    return scene.request(text, "straight-line distance", steps, omitted, unit="meters")


def time_to_reach(scene: MathScene) -> Request:
    """Find how long steady growth takes from one size to another."""
    draw, steps = scene.draw, Steps()
    start, goal, factor = figure(draw, 120, 900), figure(draw, 4000, 60000), figure(draw, 1.1, 1.9, 2)
    steps.run("logarithm", value=steps.run("divide", a=goal, b=start), base=factor, precision=DIGITS)
    by = f"[by {factor} ]"
    text = draw.say(
        f"A dish holds {start} {scene.unused_word(CULTURES)}, which multiply {by}every day. "
        f"After how many days are there {goal:,}?",
        f"Our app has {start} users, and that multiplies {by}each month. How many months to {goal:,}?",
        f"A video has {start} views, multiplying {by}every hour. In how many hours will it have {goal:,}?",
        f"A rumor has reached {start} people, multiplying {by}daily. How many days until {goal:,} know?",
    )
    return scene.periods_request(text, factor, steps)


def after_commission(scene: MathScene) -> Request:
    """Take off a percentage or a flat fee, whichever is larger."""
    require(scene.level > 1)
    draw, steps = scene.draw, Steps()
    sale, percent = figure(draw, 600, 9000), figure(draw, 3, 18)
    cut = steps.run("multiply", a=sale, b=percent / 100)
    flat = round(cut * draw.choice((0.75, 1.3)) + draw.random(), 2)
    steps.run("subtract", a=sale, b=max(cut, flat))
    fee, price = f"{percent}% of the price or {dollars(flat)}, whichever is larger", dollars(sale)
    text = draw.say(
        f"An auction house charges {fee}. What do I keep from the sale of my painting[ for {price}]?",
        f"My agent takes {fee}. What is left for me from my latest job[, priced at {price}]?",
        f"I have paid [{price} ]for a holiday, and cancelling costs {fee}. How much would I get back?",
        f"A dealer deducts {fee}. What do I pocket when my cello is sold[ for {price}]?",
    )
    return scene.request(text, "net amount", steps, Omitted("the price", price, MONEY), unit="dollars")


def rebate_or_shipping(scene: MathScene) -> Request:
    """Take a rebate off a large order, or add shipping to a small one."""
    require(scene.level > 1)
    draw, steps = scene.draw, Steps()
    said, prices = scene.price_list(1)
    [(goods, price)] = prices.items()
    count, rebate, shipping = figure(draw, 40, 190), figure(draw, 11, 39, 2), figure(draw, 11, 39, 2)
    cost = steps.run("multiply", a=count, b=price)
    threshold = int(round(cost * draw.choice((0.9, 1.1)), -1))
    if cost > threshold:
        steps.run("subtract", a=cost, b=rebate)
    else:
        steps.run("add", a=cost, b=shipping)
    order, limit, off, extra = f"[{count}|the] {goods}", dollars(threshold), dollars(rebate), dollars(shipping)
    question = draw.say(
        f"Orders over {limit} ship free and get {off} off; others pay {extra} for shipping. What do "
        f"{order} cost in the end?",
        f"I want {order}. If they come to more than {limit}, I get {off} off, and otherwise {extra} is "
        "added for delivery. What will I pay?",
        f"What is the final bill for {order}, given a rebate of {off} if they cost over {limit}, and a fee of "
        f"{extra} if they don't?",
        f"Spending beyond {limit} earns {off} off, and anything less costs {extra} extra. "
        f"What would I pay for {order}?",
    )
    omitted = Omitted(f"the number of {goods}", f"{count} {goods}", COUNT)
    # Its prices are not passed on, as a later order would leave open whether these terms hold for it too.
    return scene.request(f"{said} {question}", "final bill", steps, omitted, unit="dollars")
