"""Kinds of request that ask about the market, and the facts that other domains may use."""

from envtune_gym.domains.trading.scene import SOME_COMPANY, Brokerage, Subject, money
from envtune_gym.generation.request import Gap, Request, SharedValue, call


def exchange_time(scene: Brokerage) -> Request | None:
    """Ask for the time at the exchange."""
    text = scene.draw.say(
        "What time is it at the stock exchange?",
        "Tell me the current time on the trading floor.",
        "I've lost track of time zones. What does the stock exchange's clock say?",
        "How late is it where my shares are traded?",
    )
    return Request(text, [call("get_current_time")], withhold=("get_current_time",))


def find_symbol(scene: Brokerage) -> Request | None:
    """Look up a company's symbol."""
    company = scene.unfamiliar_company()
    if company is None:
        return None
    wording = scene.draw.say(
        "What is the stock symbol of {}?",
        "I need the ticker for {}.",
        "Under which symbol does {} trade?",
        "Which letters identify {} on the stock exchange?",
    )
    calls = [call("get_symbol_by_name", name=company.name)]
    gap = company.unnamed(wording.format(SOME_COMPANY))
    return Request(
        wording.format(company.name), calls, gap, ("get_symbol_by_name",), subject=Subject(company.symbol)
    )


def quote(scene: Brokerage) -> Request | None:
    """Get a stock's quote."""
    company = scene.company(lambda symbol: not scene.is_quoted(symbol))
    if company is None:
        return None
    wording = scene.draw.say(
        "How is the stock of {} doing today?",
        "Get me a stock quote for {}.",
        "I'd like the share price and trading volume of {}.",
        "Where do the moving averages of {} stand?",
        "Brief me on the latest market figures for {}.",
    )
    calls = [*company.look_up, call("get_stock_info", symbol=company.symbol)]
    gap = company.unnamed(wording.format(SOME_COMPANY))
    # A price or a change can be narrowed down with the screens, too.
    withhold = ("get_stock_info", "filter_stocks_by_price", "notify_price_change")
    return Request(wording.format(company.phrase), calls, gap, withhold, subject=Subject(company.symbol))


def list_sector(scene: Brokerage) -> Request | None:
    """List the stocks of a sector."""
    sector = scene.draw.choice(list(scene.sectors))
    wording = scene.draw.say(
        "Which stocks are there in {}?",
        "I'm thinking of investing in {}. Which tickers can I choose from?",
        "List the stock symbols that make up {}.",
        "Give me a rundown of the tickers belonging to {}.",
    )
    gap = Gap(wording.format("one particular sector"), "Which sector?", f"The {sector} sector.")
    calls = [call("get_available_stocks", sector=sector)]
    return Request(wording.format(f"the {sector} sector"), calls, gap, ("get_available_stocks",))


def screen_by_price(scene: Brokerage) -> Request | None:
    """Filter a sector, the watchlist or some symbols by price."""
    basket = scene.basket()
    found = scene.price_range(basket.symbols, most=12)
    if found is None:
        return None
    low, high, _ = found
    wording = scene.draw.say(
        "Filter {stocks} down to those priced {range}.",
        "Run a price screen on {stocks}, keeping the ones {range}.",
        "Put {stocks} through the broker's price filter. I want the ones that trade {range}.",
        "Have the broker sift {stocks} for share prices {range}.",
    )
    between = f"between {money(low)} and {money(high)}"
    vague = wording.format(stocks=basket.phrase, range="within a certain range")
    calls = [
        *basket.look_up,
        call("filter_stocks_by_price", stocks=basket.symbols, min_price=low, max_price=high),
    ]
    return Request(
        wording.format(stocks=basket.phrase, range=between),
        calls,
        Gap(vague, "Which range of prices?", f"Make it {between}."),
        ("filter_stocks_by_price", "get_stock_info"),
    )


def movers(scene: Brokerage) -> Request | None:
    """Find which of a sector, the watchlist or some symbols have moved by some percentage."""
    basket = scene.basket()
    moves = [abs(scene.domain.stocks[symbol]["percent_change"]) for symbol in basket.symbols]
    threshold = int(scene.draw.choice(moves) * 2) / 2 if moves else 0
    if not threshold or threshold <= min(moves) or threshold in moves:
        return None
    wording = scene.draw.say(
        "Run a price-change alert on {stocks}, for moves of at least {size} either way.",
        "Get me a notification of which of {stocks} have moved by {size} or more, up or down.",
        "Have the broker flag any of {stocks} that rose or fell by at least {size}.",
        "I want the broker's alert about swings of {size} or more among {stocks}.",
    )
    size = f"{threshold:g}%"
    vague = wording.format(stocks=basket.phrase, size="a certain percentage")
    return Request(
        wording.format(stocks=basket.phrase, size=size),
        [*basket.look_up, call("notify_price_change", stocks=basket.symbols, threshold=threshold)],
        Gap(vague, "What percentage?", f"Use {size}."),
        ("notify_price_change", "get_stock_info"),
    )


def share_price(scene: Brokerage) -> SharedValue | None:
    """A stock's price."""
    company = scene.company()
    if company is None:
        return None
    phrase, statement = f"the current share price of {company.phrase}", "The shares trade at {} dollars"
    return SharedValue(phrase, company.quote, company.stock["price"], "dollars", statement)


def symbol_of_company(scene: Brokerage) -> SharedValue | None:
    """A company's symbol."""
    company = scene.unfamiliar_company()
    if company is None:
        return None
    phrase = f"the stock symbol of {company.name}"
    return SharedValue(phrase, company.look_up, company.symbol, "text", f"{company.name} trades as {{}}")


def cash_balance(scene: Brokerage) -> SharedValue | None:
    """The account's balance."""
    if scene.balance != scene.domain.account["balance"]:  # it would be shown with float noise
        return None
    phrase, statement = "the cash balance of my brokerage account", "I have {} dollars to invest"
    return SharedValue(phrase, [call("get_account_info")], scene.balance, "dollars", statement)


def size_of_order(scene: Brokerage) -> SharedValue | None:
    """The number of shares in an order."""
    order_id = scene.draw.choice([known for known in scene.domain.orders if known not in scene.placed])
    phrase = f"the number of shares in my stock order {order_id}"
    calls = [call("get_order_details", order_id=order_id)]
    return SharedValue(
        phrase, calls, scene.domain.orders[order_id]["amount"], "number", "My order was for {} shares"
    )
