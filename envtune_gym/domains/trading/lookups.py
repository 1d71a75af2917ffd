"""Kinds of request that ask about the market, and the facts that other domains may use."""

from datetime import time

from envtune_gym.authoring import Draw, Fact, Request, SharedValue, call
from envtune_gym.domains.trading import gaps
from envtune_gym.domains.trading.records import Stock
from envtune_gym.domains.trading.scene import Basket, Subject, TradingScene, money
from envtune_gym.generation.wording import listing


def exchange_time(scene: TradingScene) -> Request | None:
    """Ask for the time at the exchange."""
    text = scene.draw.say(
        "What time is it at the stock exchange?",
        "Tell me the current time on the trading floor.",
        "I've lost track of time zones. What does the stock exchange's clock say?",
        "Check the time at the stock exchange for me.",
        "What's the local time where my shares are traded?",
        "Can you get me the stock market's time right now?",
    )
    now = time.fromisoformat(scene.state.clock)
    half, other_half = ("AM", "PM") if now.hour < 12 else ("PM", "AM")
    padded = f"{now:%I:%M}"
    short = padded.removeprefix("0")
    forms = (short, padded, scene.state.clock, short + half, padded + half)
    fact = Fact(f"{padded} {half}", also=forms, rivals=(f"{short} {other_half}", f"{padded} {other_half}"))
    answer = scene.draw.choice(("It's {} at the exchange.", "The exchange's clock says {}."))
    return Request(
        text,
        [call("get_current_time")],
        withhold=("get_current_time",),
        facts=[fact],
        answer=answer.format(f"{short} {half}"),
    )


def find_symbol(scene: TradingScene) -> Request | None:
    """Look up a company's symbol."""
    company = scene.unfamiliar_company()
    if company is None:
        return None
    wording = scene.draw.say(
        "Look up the stock symbol of {company}.",
        "I need the ticker for {company}.",
        "Can you tell me the symbol that {company} trades under?",
        "Find the ticker symbol of {company} for me.",
        "I'd like to know the trading symbol of {company}.",
        "Could you check the ticker of {company}?",
    )
    answer = scene.draw.choice(("{} trades as {}.", "The symbol of {} is {}.", "{} has the ticker {}."))
    return Request(
        wording.format(company=company.name),
        [call("get_symbol_by_name", name=company.name)],
        scene.unnamed(company, wording),
        ("get_symbol_by_name",),
        subject=Subject(company.symbol),
        facts=[Fact(company.symbol, rivals=scene.symbols_fact([company.symbol]).rivals)],
        answer=answer.format(company.name, company.symbol),
    )


def quote(scene: TradingScene) -> Request | None:
    """Get a stock's price, change, volume or moving average."""
    company = scene.company(lambda symbol: not scene.is_quoted(symbol))
    if company is None:
        return None
    figure, facts, stated = _figure(scene.draw, company.stock)
    wording = scene.draw.say(
        f"Get me the {figure} of {{company}}.",
        f"I'd like the {figure} of {{company}}.",
        f"Can you check the {figure} of {{company}}?",
        f"Look up the {figure} for {{company}}.",
        f"Tell me the latest {figure} of {{company}}.",
        f"I need to know the {figure} for {{company}}.",
    )
    return Request(
        wording.format(company=company.phrase),
        [*company.look_up, call("get_stock_info", symbol=company.symbol)],
        scene.unnamed(company, wording),
        # A price or a change can be narrowed down with the screens, too.
        ("get_stock_info", "filter_stocks_by_price", "notify_price_change"),
        subject=Subject(company.symbol),
        facts=facts,
        answer=scene.draw.choice(("{} {}.", "Right now, {} {}.")).format(company.label, stated),
    )


def list_sector(scene: TradingScene) -> Request | None:
    """List the stocks of a sector."""
    sector = scene.draw.choice(list(scene.sectors))
    only, symbols, starting = scene.shortlist(scene.sectors[sector])
    wording = scene.draw.say(
        "Show me which stocks there are in {}.",
        "I'm thinking of investing in {}. Which tickers can I choose from?",
        "List the stock symbols that make up {}.",
        "Can you pull up the stocks of {}?",
        "Give me the tickers that belong to {}.",
        "I'd like to see which stocks are available in {}.",
    )
    wording += only
    came_up = "get_available_stocks" in scene.called
    vague = wording.format("another sector" if came_up else "the sector")
    answer = scene.draw.choice(("The {} sector's stocks{}: {}.", "Here are the {} stocks{}: {}."))
    return Request(
        wording.format(f"the {sector} sector"),
        [call("get_available_stocks", sector=sector)],
        gaps.sector(scene.draw, vague, sector),
        ("get_available_stocks",),
        facts=[scene.symbols_fact(symbols)],
        answer=answer.format(sector, starting, listing(symbols)),
    )


def screen_by_price(scene: TradingScene) -> Request | None:
    """Filter a sector, the watchlist or some symbols by price."""
    basket = scene.basket()
    found = scene.price_range(basket.symbols, most=12)
    if found is None:
        return None
    low, high, kept = found
    wording = scene.draw.say(
        f"Filter {basket.phrase} down to those priced {{range}}, and name only those.",
        f"Run a price screen on {basket.phrase}. List just the ones {{range}}.",
        f"Which of {basket.phrase} trade {{range}}? Leave the others out.",
        f"Out of {basket.phrase}, give me only the ones that are {{range}}.",
        f"Check {basket.phrase}, and tell me only which are priced {{range}}.",
        f"Narrow {basket.phrase} to the ones trading {{range}}. Don't list the rest.",
    )
    between = f"between {money(low)} and {money(high)}"
    answer = scene.draw.choice(("Priced {range}: {kept}.", "I found {kept} trading {range}."))
    return Request(
        wording.format(range=between),
        [*basket.look_up, call("filter_stocks_by_price", stocks=basket.symbols, min_price=low, max_price=high)],
        scene.unranged(wording, low, high),
        ("filter_stocks_by_price", "get_stock_info"),
        facts=[_screened(basket, kept)],
        answer=answer.format(range=between, kept=listing(kept)),
    )


def movers(scene: TradingScene) -> Request | None:
    """Find which of a sector, the watchlist or some symbols have moved by some percentage."""
    basket = scene.basket()
    moves = [abs(scene.state.stocks[symbol]["percent_change"]) for symbol in basket.symbols]
    threshold = int(scene.draw.choice(sorted(moves)[-6:]) * 2) / 2 if moves else 0
    if not threshold or threshold <= min(moves) or threshold in moves:
        return None
    kept = [symbol for symbol, move in zip(basket.symbols, moves, strict=True) if move > threshold]
    wording = scene.draw.say(
        "Check {stocks} for moves of at least {size} either way, and name only those that qualify.",
        "Which of {stocks} have moved by {size} or more, up or down? Leave the others out.",
        "Out of {stocks}, list just the ones that rose or fell by at least {size}.",
        "Run a price-change alert on {stocks}, and give me only those that moved by {size} or more.",
        "Tell me only which of {stocks} are up or down by at least {size}.",
        "Look for swings of {size} or more among {stocks}. Don't list the rest.",
    )
    size = f"{threshold:g}%"
    answer = scene.draw.choice(("{kept} moved by at least {size}.", "Up or down by {size} or more: {kept}."))
    return Request(
        wording.format(stocks=basket.phrase, size=size),
        [*basket.look_up, call("notify_price_change", stocks=basket.symbols, threshold=threshold)],
        gaps.percentage(scene.draw, wording.format(stocks=basket.phrase, size="my threshold"), size),
        ("notify_price_change", "get_stock_info"),
        facts=[_screened(basket, kept)],
        answer=answer.format(kept=listing(kept), size=size),
    )


def share_price(scene: TradingScene) -> SharedValue | None:
    """A stock's price."""
    company = scene.company()
    if company is None:
        return None
    phrase, statement = f"the current share price of {company.phrase}", "The shares trade at {} dollars"
    return SharedValue(phrase, company.quote, company.stock["price"], "dollars", statement)


def symbol_of_company(scene: TradingScene) -> SharedValue | None:
    """A company's symbol."""
    company = scene.unfamiliar_company()
    if company is None:
        return None
    phrase = f"the stock symbol of {company.name}"
    return SharedValue(phrase, company.look_up, company.symbol, "text", f"{company.name} trades as {{}}")


def cash_balance(scene: TradingScene) -> SharedValue | None:
    """The account's balance."""
    if scene.balance != scene.state.account["balance"]:  # it would be shown with float noise
        return None
    phrase, statement = "the cash balance of my brokerage account", "I have {} dollars to invest"
    return SharedValue(phrase, [call("get_account_info")], scene.balance, "dollars", statement)


def size_of_order(scene: TradingScene) -> SharedValue | None:
    """The number of shares in an order."""
    order_id = scene.draw.choice([known for known in scene.state.orders if known not in scene.placed])
    phrase = f"the number of shares in my stock order {order_id}"
    calls = [call("get_order_details", order_id=order_id)]
    return SharedValue(
        phrase, calls, scene.state.orders[order_id]["amount"], "number", "My order was for {} shares"
    )


def _figure(draw: Draw, stock: Stock) -> tuple[str, list[Fact], str]:
    """Something in a quote: what the user calls it, its facts, and what an answer says of the stock."""
    kind = draw.choice(("price", "price", "volume", "change", "average"))
    if kind == "change":
        change = stock["percent_change"]
        way, other_way = ("down", "up") if change < 0 else ("up", "down")
        size = abs(change)
        fact = Fact(change, about=("change", "percent"), also=(size,), rivals=(f"{other_way} {size}",))
        return "percent change in the share price", [fact], f"is {way} {size}%"
    if kind == "average":
        days, average = draw.choice(((5, stock["MA(5)"]), (20, stock["MA(20)"])))
        figure = f"{days}-day moving average"
        return figure, [Fact(average, about=("average",))], f"has a {figure} of {money(average)}"
    price, trades = Fact(stock["price"], about=("price",)), f"trades at {money(stock['price'])}"
    if kind == "price":
        return "share price", [price], trades
    # The tool gives no unit, and most readers take it for millions.
    volume = Fact(stock["volume"], about=("volume",), also=(round(stock["volume"] * 10**6),))
    return "share price and trading volume", [price, volume], f"{trades}, on a volume of {stock['volume']}"


def _screened(basket: Basket, kept: list[str]) -> Fact:
    """An agent may also get each stock's quote, and compare them itself."""
    dropped = tuple(symbol for symbol in basket.symbols if symbol not in kept)
    return Fact(tuple(kept), rivals=dropped, sources=(call("get_stock_info", symbol=kept[-1]),))
