"""Kinds of request that place an order. Each fixes its side, its price and its number of shares."""

from envtune_gym.core.world import Call
from envtune_gym.domains.trading.scene import SOME_COMPANY, Brokerage, Company, Subject, money
from envtune_gym.generation.request import Gap, Request, SharedValue, call, means

_PLACING = ("place_order",)


def order_at_market(scene: Brokerage) -> Request | None:
    """Buy or sell at the current price."""
    company, side = scene.company(), _side(scene)
    if company is None or (shares := scene.shares(company.stock["price"])) is None:
        return None
    wording = scene.draw.say(
        "I want to {verb} {shares} of {company} at the current price.",
        "Please {verb} {shares} of {company} at whatever it is quoted at right now.",
        "Put in an order to {verb} {shares} of {company} at its present market price.",
        "Time to {verb} {shares} of {company}, at the going rate.",
    )
    words = {"verb": side.lower(), "shares": f"{shares} shares", "company": company.phrase}
    gap = _uncounted(wording.format_map(words | {"shares": "some shares"}), shares)
    if scene.draw.chance(0.3):
        gap = company.unnamed(wording.format_map(words | {"company": SOME_COMPANY}))
    quote = company.look_up if scene.is_quoted(company.symbol) else company.quote
    calls = [*quote, _place(side, company, company.stock["price"], shares)]
    return Request(wording.format_map(words), calls, gap, _PLACING, subject=_new_order(scene, company))


def order_at_limit(scene: Brokerage) -> Request | None:
    """Buy or sell at a stated price."""
    company, side = scene.company(), _side(scene)
    if company is None or (shares := scene.shares(company.stock["price"])) is None:
        return None
    factor = scene.draw.uniform(0.88, 0.97) if side == "Buy" else scene.draw.uniform(1.03, 1.12)
    price = int(company.stock["price"] * factor) + scene.draw.choice((0.25, 0.5, 0.75))
    wording = scene.draw.say(
        "I'd like to {verb} {shares} of {company} at {price}.",
        "Place a limit order to {verb} {shares} of {company} at {price}.",
        "Offer to {verb} {shares} of {company} for me, at {price}.",
        "At {price}, I'm ready to {verb} {shares} of {company}. Submit the order.",
    )
    each = f"{money(price)} a share"
    words = {"verb": side.lower(), "shares": f"{shares} shares", "company": company.phrase, "price": each}
    gap = _uncounted(wording.format_map(words | {"shares": "some shares"}), shares)
    if scene.draw.chance(0.5):
        vague = wording.format_map(words | {"price": "a price that I have in mind"})
        gap = Gap(vague, "At what price?", f"At {each}.")
    calls = [*company.look_up, _place(side, company, price, shares)]
    return Request(wording.format_map(words), calls, gap, _PLACING, subject=_new_order(scene, company))


def order_off_the_quote(scene: Brokerage) -> Request | None:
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
    order = f"{side.lower()} {shares} shares of {company.phrase}"
    text = scene.draw.say(
        f"Place an order to {order} at {limit}.",
        f"I want to {order}, with the limit set at {limit}.",
        f"Queue up an order to {order}, pegged at exactly {limit}.",
    )
    calls = [*company.quote, _place(side, company, price, shares)]
    return Request(text, calls, withhold=_PLACING, subject=_new_order(scene, company))


def spend_sum(scene: Brokerage) -> Request | None:
    """Buy as many shares as a sum pays for."""
    company, budget = scene.company(), scene.draw.randrange(1000, 8000, 250)
    if company is None or budget > scene.balance / 2:
        return None
    shares, rest = divmod(budget / company.stock["price"], 1)
    if not 0.02 < rest < 0.98:  # a rounding error must not decide the number of shares
        return None
    wording = scene.draw.say(
        "Buy as many whole shares of {company} as {sum} pays for at the current price.",
        "I have {sum} to put into {company}. Order the most whole shares that it covers at the current price.",
        "Without spending over {sum}, get me the maximum number of shares of {company} at its latest price.",
    )
    return Request(
        wording.format(company=company.phrase, sum=money(budget)),
        [*company.quote, _place("Buy", company, company.stock["price"], int(shares))],
        company.unnamed(wording.format(company=SOME_COMPANY, sum=money(budget))),
        _PLACING,
        subject=_new_order(scene, company),
    )


def buy_or_watch(scene: Brokerage) -> Request | None:
    """Buy a stock if it is cheap enough, and watch it if not."""
    company = scene.company(lambda symbol: not scene.is_watched(symbol))
    if scene.level < 2 or company is None or (shares := scene.shares(company.stock["price"])) is None:
        return None
    price = company.stock["price"]
    line = (int(price // 5) + scene.draw.choice((-1, 0, 1, 2))) * 5
    wording = scene.draw.say(
        "If {company} trades below {line}, buy {shares} shares at its current price. "
        "If not, just add it to my watchlist.",
        "Is {company} above {line} a share? If so, only put it on my watchlist. "
        "Otherwise buy {shares} shares at the quoted price.",
        "Pick up {shares} shares of {company} at the market price provided that it is under {line}, "
        "or else put it on my watchlist instead.",
    )
    text = wording.format(company=company.phrase, line=money(line), shares=shares)
    if price < line:
        made, subject = _place("Buy", company, price, shares), _new_order(scene, company)
    else:
        made, subject = call("add_to_watchlist", stock=company.symbol), Subject(company.symbol)
    return Request(text, [*company.quote, made], withhold=(*_PLACING, "add_to_watchlist"), subject=subject)


def follow_trend(scene: Brokerage) -> Request | None:
    """Buy or sell, depending on the moving averages."""
    company = scene.company()
    if scene.level < 2 or company is None or (shares := scene.shares(company.stock["price"])) is None:
        return None
    stock = company.stock
    measure, value = scene.draw.choice((("5-day moving average", stock["MA(5)"]), ("price", stock["price"])))
    if value == stock["MA(20)"]:
        return None
    rising = f"its {measure} is above its 20-day moving average"
    text = scene.draw.say(
        f"Trade {shares} shares of {company.phrase} at the current price: buy if {rising}, and sell if not.",
        f"Look at {company.phrase}. If {rising}, buy {shares} shares, and otherwise sell that many. "
        "Use the current price either way.",
        f"I ride trends, so at today's price, sell {shares} shares of {company.phrase} unless {rising}, "
        "in which case buy them.",
    )
    made = _place("Buy" if value > stock["MA(20)"] else "Sell", company, stock["price"], shares)
    return Request(text, [*company.quote, made], withhold=_PLACING, subject=_new_order(scene, company))


def fund_and_buy(scene: Brokerage) -> Request | None:
    """Buy, and pay in a sum first if the balance is too low."""
    company = scene.company()
    if scene.level < 2 or company is None:
        return None
    price, is_short = company.stock["price"], scene.draw.chance(0.5)
    share_of_balance = scene.draw.uniform(1.1, 1.3) if is_short else scene.draw.uniform(0.5, 0.7)
    shares = int(scene.balance * share_of_balance / price)
    extra = (int(scene.balance * 0.3 // 1000) + scene.draw.randint(1, 3)) * 1000
    order = f"{shares} shares of {company.phrase} at the current price"
    text = scene.draw.say(
        f"Buy {order}. If that costs more than my brokerage balance, deposit {money(extra)} first.",
        f"I want {order}. Pay {money(extra)} into my brokerage account beforehand, "
        "but only if its cash balance is less than their cost.",
        f"Order {order} for me, first adding {money(extra)} to my brokerage balance "
        "if it is lower than the total.",
    )
    funding = [call("fund_account", amount=extra)] if is_short else []
    calls = [*company.quote, means("get_account_info"), *funding, _place("Buy", company, price, shares)]
    return Request(text, calls, subject=_new_order(scene, company))


def trade_that(scene: Brokerage) -> Request | None:
    """Buy or sell that stock at the current price."""
    if scene.subject is None or scene.subject.order_id is not None:
        return None
    company, side = scene.company_of(scene.subject.symbol), _side(scene)
    if (shares := scene.shares(company.stock["price"])) is None:
        return None
    wording = scene.draw.say(
        "Now {verb} {shares} of that stock at the current price.",
        "I've made up my mind about that company: {verb} {shares} at its market price.",
        "Go ahead and {verb} {shares} of that stock, at the price it's quoted at.",
        "As for that stock, I'll {verb} {shares} at the prevailing price.",
    )
    quote = [] if scene.is_quoted(company.symbol) else [means("get_stock_info", symbol=company.symbol)]
    return Request(
        wording.format(verb=side.lower(), shares=f"{shares} shares"),
        [*quote, _place(side, company, company.stock["price"], shares)],
        _uncounted(wording.format(verb=side.lower(), shares="some shares"), shares),
        _PLACING,
        subject=_new_order(scene, company),
    )


def buy_as_many(scene: Brokerage, fact: SharedValue) -> Request | None:
    """Buy that many shares."""
    count = fact.value
    if fact.kind != "number" or isinstance(count, str) or count < 1 or count % 1:
        return None
    company = scene.company(lambda symbol: scene.domain.stocks[symbol]["price"] * count <= scene.balance / 2)
    if company is None:
        return None
    wording = scene.draw.say(
        "Buy shares of {company} at the current price. The quantity should equal {count}.",
        "Take {count}, and buy that many shares of {company} at the current price.",
        "Let {count} be the number of shares of {company} that you buy me at the market price.",
    )
    return Request(
        wording.format(company=company.phrase, count=fact.phrase),
        [*company.quote, _place("Buy", company, company.stock["price"], int(count))],
        company.unnamed(wording.format(company=SOME_COMPANY, count=fact.phrase)),
        _PLACING,
        subject=_new_order(scene, company),
    )


def _side(scene: Brokerage) -> str:
    return "Buy" if scene.draw.chance(0.7) else "Sell"


def _place(side: str, company: Company, price: float, shares: int) -> Call:
    return call("place_order", order_type=side, symbol=company.symbol, price=price, amount=shares)


def _new_order(scene: Brokerage, company: Company) -> Subject:
    return Subject(company.symbol, scene.domain.next_order_id)


def _uncounted(vague: str, shares: int) -> Gap:
    return Gap(vague, "How many shares?", f"Make it {shares} shares.")
