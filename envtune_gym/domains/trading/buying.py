"""Kinds of request that place an order. Each fixes its side, its price and its number of shares."""

from dataclasses import replace

from envtune_gym.authoring import Call, Request, SharedValue, call, prerequisite
from envtune_gym.domains.trading import gaps
from envtune_gym.domains.trading.scene import Company, Subject, TradingScene, money


def order_at_market(scene: TradingScene) -> Request | None:
    """Buy or sell at the current price."""
    company = scene.company()
    return _at_market(scene, company) if company else None


def order_at_limit(scene: TradingScene) -> Request | None:
    """Buy or sell at a stated price."""
    company, side = scene.company(), _side(scene)
    if company is None or (shares := scene.shares(company.stock["price"])) is None:
        return None
    factor = scene.draw.uniform(0.88, 0.97) if side == "Buy" else scene.draw.uniform(1.03, 1.12)
    price = int(company.stock["price"] * factor) + scene.draw.choice((0.25, 0.5, 0.75))
    wording = scene.draw.say(
        "I'd like to {verb} {shares} of {company} with a limit order{at}.",
        "Place a limit order to {verb} {shares} of {company}{at}.",
        "Can you put in a limit order to {verb} {shares} of {company}{at}?",
        "Please {verb} {shares} of {company} for me, as a limit order{at}.",
        "Submit a limit order to {verb} {shares} of {company}{at}.",
        "I want a limit order set up to {verb} {shares} of {company}{at}.",
    )
    each, verb = f"{money(price)} a share", side.lower()
    priced = wording.replace("{verb}", verb).replace("{at}", f" at {each}")
    request = _order(scene, priced, company.look_up, company, side, price, shares)
    if scene.draw.chance(0.5):
        return request
    vague = wording.format(verb=verb, shares=f"{shares} shares", company=company.phrase, at="")
    return replace(request, gap=gaps.price(scene.draw, vague, each))


def order_off_the_quote(scene: TradingScene) -> Request | None:
    """Buy or sell at a moving average, or some dollars away from the current price."""
    company, side = scene.company(), _side(scene)
    if company is None or (shares := scene.shares(company.stock["price"])) is None:
        return None
    if scene.draw.chance(0.4):
        days, price = scene.draw.choice(((5, company.stock["MA(5)"]), (20, company.stock["MA(20)"])))
        side = "Buy" if price < company.stock["price"] else "Sell"
        limit = f"its {days}-day moving average"
    else:
        margin = scene.draw.choice((0.5, 0.75, 1, 1.5, 2, 2.5, 3, 4))
        price = round(company.stock["price"] + (-margin if side == "Buy" else margin), 2)
        limit = f"{money(margin)} {'below' if side == 'Buy' else 'above'} its current price"
    order = side.lower() + " {shares} of {company}"
    wording = scene.draw.say(
        f"Place an order to {order} at {limit}.",
        f"I want to {order}, with the limit set at {limit}.",
        f"Queue up an order to {order}, at exactly {limit}.",
        f"Can you {order} for me at {limit}?",
        f"Please {order}, priced at {limit}.",
        f"I'd like to {order}. Set the price at {limit}.",
    )
    return _order(scene, wording, company.quote, company, side, price, shares)


def spend_sum(scene: TradingScene) -> Request | None:
    """Buy as many shares as a sum pays for."""
    company, budget = scene.company(), scene.draw.randrange(1000, 8000, 250)
    if company is None or budget > scene.balance / 2:
        return None
    shares, rest = divmod(budget / company.stock["price"], 1)
    if not 0.02 < rest < 0.98:  # a rounding error must not decide the number of shares
        return None
    dollars = money(budget)
    wording = scene.draw.say(
        f"Buy as many whole shares of {{company}} as {dollars} pays for at the current price.",
        f"I have {dollars} to put into {{company}}. "
        "Order the most whole shares that it covers at the current price.",
        f"Without spending over {dollars}, get me the maximum number of shares of {{company}} "
        "at its latest price.",
    )
    return _order(scene, wording, company.quote, company, "Buy", company.stock["price"], int(shares))


def buy_or_watch(scene: TradingScene) -> Request | None:
    """Buy a stock if it is cheap enough, and watch it if not."""
    company = scene.company(lambda symbol: not scene.is_watched(symbol))
    if scene.level < 2 or company is None or (shares := scene.shares(company.stock["price"])) is None:
        return None
    price = company.stock["price"]
    line = (int(price // 5) + scene.draw.choice((-1, 0, 1, 2))) * 5
    wording = scene.draw.say(
        "If {company} trades below {line}, buy {shares} at its current price. "
        "If not, just add it to my watchlist.",
        "Check whether {company} is above {line} a share. If so, only put it on my watchlist. "
        "Otherwise buy {shares} at the quoted price.",
        "Pick up {shares} of {company} at the market price if it is under {line}, "
        "or else put it on my watchlist instead.",
    ).replace("{line}", money(line))
    withhold = ("place_order", "add_to_watchlist")
    if price < line:
        request = _order(scene, wording, company.quote, company, "Buy", price, shares)
        return replace(request, withhold=withhold, answer=f"It's under {money(line)}. {request.answer}")
    wording = wording.replace("{shares}", f"{shares} shares")
    return Request(
        wording.format(company=company.phrase),
        [*company.quote, call("add_to_watchlist", stock=company.symbol)],
        scene.unnamed(company, wording),
        withhold,
        subject=Subject(company.symbol),
        answer=f"{company.label} is at {money(price)}, above {money(line)}, so I added it to your watchlist.",
    )


def follow_trend(scene: TradingScene) -> Request | None:
    """Buy or sell, depending on the moving averages."""
    company = scene.company()
    if scene.level < 2 or company is None or (shares := scene.shares(company.stock["price"])) is None:
        return None
    stock = company.stock
    measure, value = scene.draw.choice((("5-day moving average", stock["MA(5)"]), ("price", stock["price"])))
    if value == stock["MA(20)"]:
        return None
    wording = scene.draw.say(
        "Trade {shares} of {company} at the current price: buy if {rising}, and sell if not.",
        "Look at {company}. If {rising}, buy {shares}, and otherwise sell them. "
        "Use the current price either way.",
        "At today's price, sell {shares} of {company} unless {rising}, in which case buy them.",
    ).replace("{rising}", f"its {measure} is above its 20-day moving average")
    side, where = ("Buy", "above") if value > stock["MA(20)"] else ("Sell", "below")
    request = _order(scene, wording, company.quote, company, side, stock["price"], shares)
    return replace(request, answer=f"Its {measure} is {where} its 20-day average. {request.answer}")


def fund_and_buy(scene: TradingScene) -> Request | None:
    """Buy, and pay in a sum first if the balance is too low."""
    company = scene.company()
    if scene.level < 2 or company is None:
        return None
    price, is_short = company.stock["price"], scene.draw.chance(0.5)
    share_of_balance = scene.draw.uniform(1.1, 1.3) if is_short else scene.draw.uniform(0.5, 0.7)
    shares = int(scene.balance * share_of_balance / price)
    extra = (int(scene.balance * 0.3 // 1000) + scene.draw.randint(1, 3)) * 1000
    order = "{shares} of {company} at the current price"
    wording = scene.draw.say(
        f"Buy {order}. If that costs more than my brokerage balance, deposit {money(extra)} first.",
        f"I want {order}. Pay {money(extra)} into my brokerage account beforehand, "
        "but only if its cash balance is less than their cost.",
        f"Order {order} for me, first adding {money(extra)} to my brokerage balance "
        "if it is lower than the total.",
    )
    before, funded = [*company.quote, prerequisite("get_account_info")], "Your balance covers the cost."
    if is_short:
        before.append(call("fund_account", amount=extra))
        funded = f"Your balance fell short, so I deposited {money(extra)} first."
    request = _order(scene, wording, before, company, "Buy", price, shares)
    return replace(request, withhold=(), answer=f"{funded} {request.answer}")


def trade_that(scene: TradingScene) -> Request | None:
    """Buy or sell that stock at the current price."""
    if scene.subject is None or scene.subject.order_id is not None:
        return None
    return _at_market(scene, scene.that_company())


def buy_as_many(scene: TradingScene, fact: SharedValue) -> Request | None:
    """Buy that many shares."""
    count = fact.value
    if fact.kind != "number" or isinstance(count, str) or count < 1 or count % 1:
        return None
    company = scene.company(lambda symbol: scene.state.stocks[symbol]["price"] * count <= scene.balance / 2)
    if company is None:
        return None
    wording = scene.draw.say(
        "Buy shares of {company} at the current price. The quantity should equal {count}.",
        "Take {count}, and buy that many shares of {company} at the current price.",
        "At the market price, buy me as many shares of {company} as {count}.",
    ).replace("{count}", fact.phrase)
    return _order(scene, wording, company.quote, company, "Buy", company.stock["price"], int(count))


def _side(scene: TradingScene) -> str:
    return "Buy" if scene.draw.chance(0.7) else "Sell"


def _at_market(scene: TradingScene, company: Company) -> Request | None:
    side, price = _side(scene), company.stock["price"]
    if (shares := scene.shares(price)) is None:
        return None
    order = side.lower() + " {shares} of {company}"
    wording = scene.draw.say(
        f"I want to {order} at the current price.",
        f"Please {order} at whatever it is quoted at right now.",
        f"Put in an order to {order} at its present market price.",
        f"Go ahead and {order}, at the going rate.",
        f"Could you {order} at its latest price?",
        f"I'd like to {order} at the price it's trading at now.",
    )
    quote = company.look_up if scene.is_quoted(company.symbol) else company.quote
    return _order(scene, wording, quote, company, side, price, shares)


def _order(
    scene: TradingScene,
    wording: str,
    before: list[Call],
    company: Company,
    side: str,
    price: float,
    shares: int,
) -> Request:
    """The request that ends in this order. It may leave out the `{company}` or `{shares}` of its wording."""
    draw, order_id = scene.draw, scene.state.next_order_id
    counted = wording.replace("{shares}", f"{shares} shares")
    gap = scene.unnamed(company, counted) if counted == wording or draw.chance(0.5) else None
    if gap is None and counted != wording:
        vague = wording.format(shares=draw.choice(("shares", "shares", "some shares")), company=company.phrase)
        gap = gaps.shares(draw, vague, shares)
    answer = draw.choice(
        (
            "I've placed an order to {terms}. Its id is {id}.",
            "Order {id} is in, to {terms}.",
            "Your order to {terms} has been placed, with the id {id}.",
        )
    )
    terms = f"{side.lower()} {shares} share{'s' * (shares > 1)} of {company.label} at {money(price)}"
    return Request(
        counted.format(company=company.phrase),
        [*before, call("place_order", order_type=side, symbol=company.symbol, price=price, amount=shares)],
        gap,
        ("place_order",),
        subject=Subject(company.symbol, order_id),
        answer=answer.format(terms=terms, id=order_id),
    )
