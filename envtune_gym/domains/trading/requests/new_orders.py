"""Requests that place an order. Each determines the order's side, price and number of shares."""

from dataclasses import replace

from envtune_gym.authoring import Request, call, prerequisite
from envtune_gym.domains.trading.requests import gaps
from envtune_gym.domains.trading.scene import Company, Subject, TradingScene, money


def order_at_market(scene: TradingScene) -> Request | None:
    """Buy or sell at the current price."""
    company = scene.pick_company()
    return _market_order_request(scene, company) if company else None


def order_at_limit(scene: TradingScene) -> Request | None:
    """Buy or sell at a stated price."""
    company, side = scene.pick_company(), _pick_side(scene)
    if company is None or (shares := scene.pick_shares(company.stock["price"])) is None:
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
    request = order_request(scene, priced, company, side, price, shares).after(*company.look_up)
    if scene.draw.chance(0.5):
        return request
    vague = wording.format(verb=verb, shares=f"{shares} shares", company=company.phrase, at="")
    return replace(request, gap=gaps.PRICE.gap(scene.draw, vague, each))


def order_near_price(scene: TradingScene) -> Request | None:
    """Buy or sell at a moving average, or some dollars above or below the current price."""
    company, side = scene.pick_company(), _pick_side(scene)
    if company is None or (shares := scene.pick_shares(company.stock["price"])) is None:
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
    return order_request(scene, wording, company, side, price, shares).after(*company.quote_look_up)


def spend_sum(scene: TradingScene) -> Request | None:
    """Buy as many shares as a sum pays for."""
    company, budget = scene.pick_company(), scene.draw.randrange(1000, 8000, 250)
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
    request = order_request(scene, wording, company, "Buy", company.stock["price"], int(shares))
    return request.after(*company.quote_look_up)


def buy_or_watch(scene: TradingScene) -> Request | None:
    """Buy a stock if its price is under a threshold, and otherwise add it to the watchlist."""
    company = scene.pick_company(lambda symbol: not scene.is_watched(symbol))
    if scene.level < 2 or company is None or (shares := scene.pick_shares(company.stock["price"])) is None:
        return None
    price = company.stock["price"]
    limit = (int(price // 5) + scene.draw.choice((-1, 0, 1, 2))) * 5
    wording = scene.draw.say(
        "If {company} trades below {limit}, buy {shares} at its current price. "
        "If not, just add it to my watchlist.",
        "Check whether {company} is above {limit} a share. If so, only put it on my watchlist. "
        "Otherwise buy {shares} at the quoted price.",
        "Pick up {shares} of {company} at the market price if it is under {limit}, "
        "or else put it on my watchlist instead.",
    ).replace("{limit}", money(limit))
    withhold = ("place_order", "add_to_watchlist")
    if price < limit:
        request = order_request(scene, wording, company, "Buy", price, shares).after(*company.quote_look_up)
        return replace(request, withhold=withhold, answer=f"It's under {money(limit)}. {request.answer}")
    wording = wording.replace("{shares}", f"{shares} shares")
    return Request(
        wording.format(company=company.phrase),
        [*company.quote_look_up, call("add_to_watchlist", stock=company.symbol)],
        gap=scene.company_gap(company, wording),
        withhold=withhold,
        subject=Subject(company.symbol),
        answer=f"{company.label} is at {money(price)}, above {money(limit)}, so I added it to your watchlist.",
    )


def follow_trend(scene: TradingScene) -> Request | None:
    """Buy or sell, depending on the moving averages."""
    company = scene.pick_company()
    if scene.level < 2 or company is None or (shares := scene.pick_shares(company.stock["price"])) is None:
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
    request = order_request(scene, wording, company, side, stock["price"], shares)
    answer = f"Its {measure} is {where} its 20-day average. {request.answer}"
    return replace(request, answer=answer).after(*company.quote_look_up)


def fund_and_buy(scene: TradingScene) -> Request | None:
    """Buy shares, with a deposit first if the balance is too low."""
    company = scene.pick_company()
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
    before, funded = [*company.quote_look_up, prerequisite("get_account_info")], "Your balance covers the cost."
    if is_short:
        before.append(call("fund_account", amount=extra))
        funded = f"Your balance fell short, so I deposited {money(extra)} first."
    request = order_request(scene, wording, company, "Buy", price, shares).after(*before)
    return replace(request, withhold=(), answer=f"{funded} {request.answer}")


def trade_that(scene: TradingScene) -> Request | None:
    """Buy or sell the stock just discussed, at the current price."""
    if scene.subject is None or scene.subject.order_id is not None:
        return None
    return _market_order_request(scene, scene.that_company())


def _pick_side(scene: TradingScene) -> str:
    return "Buy" if scene.draw.chance(0.7) else "Sell"


def _market_order_request(scene: TradingScene, company: Company) -> Request | None:
    side, price = _pick_side(scene), company.stock["price"]
    if (shares := scene.pick_shares(price)) is None:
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
    quote = company.look_up if company.symbol in scene.quoted else company.quote_look_up
    return order_request(scene, wording, company, side, price, shares).after(*quote)


def order_request(
    scene: TradingScene, wording: str, company: Company, side: str, price: float, shares: int
) -> Request:
    """A request to place this order.

    `wording` has the slots `{company}` and, optionally, `{shares}`. Its gap leaves out one of the two.
    """
    draw, order_id = scene.draw, scene.state.next_order_id
    counted = wording.replace("{shares}", f"{shares} shares")
    gap = scene.company_gap(company, counted) if counted == wording or draw.chance(0.5) else None
    if gap is None and counted != wording:
        vague = wording.format(shares=draw.choice(("shares", "shares", "some shares")), company=company.phrase)
        gap = gaps.SHARES.gap(draw, vague, f"{shares} shares")
    answers = (
        "I've placed an order to {terms}. Its id is {id}.",
        "Order {id} is in, to {terms}.",
        "Your order to {terms} has been placed, with the id {id}.",
    )
    terms = f"{side.lower()} {shares} share{'s' * (shares > 1)} of {company.label} at {money(price)}"
    return Request(
        counted.format(company=company.phrase),
        [call("place_order", order_type=side, symbol=company.symbol, price=price, amount=shares)],
        gap=gap,
        withhold=("place_order",),
        subject=Subject(company.symbol, order_id),
        answer=draw.choice(answers).format(terms=terms, id=order_id),
    )
