"""Requests that place an order. Each determines the order's side, price and number of shares."""

from dataclasses import replace

from envtune_gym.authoring import Request, call, prerequisite
from envtune_gym.domains.trading.requests import gaps
from envtune_gym.domains.trading.scene import Company, Subject, TradingScene, money
from envtune_gym.generation.gaps import Detail
from envtune_gym.generation.phrasing import ask_to
from envtune_gym.generation.scene import require
from envtune_gym.generation.wording import counted

_WHY = {
    "Buy": ("I've done my homework.", "I think it's undervalued.", "I don't want to miss out."),
    "Sell": ("I'm taking some profit.", "I own too much of it.", "The last results worried me."),
}


def order_at_market(scene: TradingScene, company: Company | None = None) -> Request:
    """Buy or sell at the current price."""
    company, side = company or scene.pick_company(), _pick_side(scene)
    price = company.stock["price"]
    count, shares = scene.pick_shares(price)
    at = scene.draw.say("the current price", "whatever it's quoted at now", "market price", "its latest price")
    wording = ask_to(scene.draw, f"{side.lower()} {shares} of {company} at {at}", *_WHY[side])
    quote = company.look_up if company.symbol in scene.quoted else company.quote_look_up
    return order_request(scene, wording, company, side, price, count, shares).after(*quote)


def order_at_limit(scene: TradingScene) -> Request:
    """Buy or sell at a stated price."""
    draw, company, side = scene.draw, scene.pick_company(), _pick_side(scene)
    count, shares = scene.pick_shares(company.stock["price"])
    factor = draw.uniform(0.88, 0.97) if side == "Buy" else draw.uniform(1.03, 1.12)
    price = int(company.stock["price"] * factor) + draw.choice((0.25, 0.5, 0.75))
    at = gaps.PRICE.detail(f" at {money(price)} a share", "", f"{money(price)} a share")
    place = draw.say("place a limit order", "put in a limit order", "set up a limit order")
    wording = ask_to(draw, f"{place} to {side.lower()} {shares} of {company}{at}", *_WHY[side])
    return order_request(scene, wording, company, side, price, count, at, shares).after(*company.look_up)


def order_near_price(scene: TradingScene) -> Request:
    """Buy or sell at a moving average, or some dollars above or below the current price."""
    draw, company, side = scene.draw, scene.pick_company(), _pick_side(scene)
    count, shares = scene.pick_shares(company.stock["price"])
    if draw.chance(0.4):
        days, price = draw.choice(((5, company.stock["MA(5)"]), (20, company.stock["MA(20)"])))
        side, limit = "Buy" if price < company.stock["price"] else "Sell", f"its {days}-day moving average"
    else:
        margin = draw.choice((0.5, 0.75, 1, 1.5, 2, 2.5, 3, 4))
        price = round(company.stock["price"] + (-margin if side == "Buy" else margin), 2)
        limit = f"{money(margin)} {'below' if side == 'Buy' else 'above'} its current price"
    at = draw.say(" at", ", with the limit at", ", priced at")
    reasons = ("I can afford to wait.", "I'm hoping for a better price.", "There's no rush to fill it.")
    wording = ask_to(draw, f"{side.lower()} {shares} of {company}{at} {limit}", *reasons)
    return order_request(scene, wording, company, side, price, count, shares).after(*company.quote_look_up)


def spend_sum(scene: TradingScene) -> Request:
    """Buy as many shares as a sum pays for."""
    company, budget = scene.pick_company(), scene.draw.randrange(1000, 8000, 250)
    price, dollars = company.stock["price"], money(budget)
    count, rest = divmod(budget / price, 1)
    require(budget <= scene.balance / 2 and 0.02 < rest < 0.98)  # a rounding error must not decide the count
    wording = scene.draw.say(
        f"Buy as many whole shares of {company} as {dollars} pays for at the current price.",
        f"I've set aside {dollars} for {company}. Get as many whole shares as that buys at market price.",
        f"Without going over {dollars}, buy all the shares of {company} you can at its latest price.",
    )
    return order_request(scene, wording, company, "Buy", price, int(count)).after(*company.quote_look_up)


def buy_or_watch(scene: TradingScene) -> Request:
    """Buy a stock if its price is under a threshold, and otherwise add it to the watchlist."""
    require(scene.level >= 2)
    company = scene.pick_company(lambda symbol: not scene.is_watched(symbol))
    price = company.stock["price"]
    count, shares = scene.pick_shares(price)
    limit = (int(price // 5) + scene.draw.choice((-1, 0, 1, 2))) * 5
    most = money(limit)
    wording = scene.draw.say(
        f"If {company} trades below {most}, buy {shares} at market price. If not, add it to my watchlist.",
        f"Is {company} over {most}? Then just put it on my watchlist. If not, buy {shares} at market.",
        f"Pick up {shares} of {company} at market price if it's under {most}, or else put it on my watchlist.",
    )
    if price < limit:
        request = order_request(scene, wording, company, "Buy", price, count, shares)
        request = replace(request, answer=f"It's under {most}. {request.answer}")
    else:
        answer = f"{company.label} is at {money(price)}, above {most}, so I added it to your watchlist."
        add = call("add_to_watchlist", stock=company.symbol)
        request = scene.ask_about(company._replace(look_up=[]), wording, add, answer)
    return replace(request, withhold=("place_order", "add_to_watchlist")).after(*company.quote_look_up)


def follow_trend(scene: TradingScene) -> Request:
    """Buy or sell, depending on the moving averages."""
    require(scene.level >= 2)
    company = scene.pick_company()
    stock, (count, shares) = company.stock, scene.pick_shares(company.stock["price"])
    measure, value = scene.draw.choice((("5-day moving average", stock["MA(5)"]), ("price", stock["price"])))
    require(value != stock["MA(20)"])
    rising = f"its {measure} is above its 20-day moving average"
    wording = scene.draw.say(
        f"I go with the trend. Trade {shares} of {company} at the current price: buy if {rising}, sell if not.",
        f"Look at {company}. If {rising}, buy {shares}, and otherwise sell them. Market price either way.",
        f"At today's price, sell {shares} of {company} unless {rising}, in which case buy them.",
    )
    side, where = ("Buy", "above") if value > stock["MA(20)"] else ("Sell", "below")
    request = order_request(scene, wording, company, side, stock["price"], count, shares)
    answer = f"Its {measure} is {where} its 20-day average. {request.answer}"
    return replace(request, answer=answer).after(*company.quote_look_up)


def fund_and_buy(scene: TradingScene) -> Request:
    """Buy shares, with a deposit first if the balance is too low."""
    require(scene.level >= 2)
    draw, company, is_short = scene.draw, scene.pick_company(), scene.draw.chance(0.5)
    price = company.stock["price"]
    count = int(scene.balance / price * (draw.uniform(1.1, 1.3) if is_short else draw.uniform(0.5, 0.7)))
    extra, shares = (int(scene.balance * 0.3 // 1000) + draw.randint(1, 3)) * 1000, scene.shares(count)
    order, dollars = f"{shares} of {company} at the current price", money(extra)
    wording = draw.say(
        f"Buy {order}. If that costs more than I have in {scene.account}, deposit {dollars} first.",
        f"I want {order}. Pay {dollars} into {scene.account} first, but only if I lack the cash.",
        f"Order {order} for me, and if the cash in {scene.account} won't cover it, add {dollars} beforehand.",
    )
    before, funded = [*company.quote_look_up, prerequisite("get_account_info")], "Your balance covers the cost."
    if is_short:
        before.append(call("fund_account", amount=extra))
        funded = f"Your balance fell short, so I deposited {dollars} first."
    request = order_request(scene, wording, company, "Buy", price, count, shares).after(*before)
    return replace(request, withhold=(), answer=f"{funded} {request.answer}")


def trade_that(scene: TradingScene) -> Request:
    """Buy or sell the stock just discussed, at the current price."""
    require(scene.subject and scene.subject.order_id is None)
    return order_at_market(scene, scene.that_company())


def order_request(
    scene: TradingScene, wording: str, company: Company, side: str, price: float, count: int, *details: Detail
) -> Request:
    """A request to place this order. Its gap leaves out the company or one of the `details`."""
    order_id, each = scene.state.next_order_id, [company.detail, *details]
    terms = f"{side.lower()} {counted(count, 'share')} of {company.label} at {money(price)}"
    answers = (f"I've placed order {order_id}, to {terms}.", f"Order {order_id} is in, to {terms}.")
    place = call("place_order", order_type=side, symbol=company.symbol, price=price, amount=count)
    scene.draw.shuffle(each)
    return scene.ask(wording, [place], answers, *each, subject=Subject(company.symbol, order_id))


def _pick_side(scene: TradingScene) -> str:
    return "Buy" if scene.draw.chance(0.7) else "Sell"
