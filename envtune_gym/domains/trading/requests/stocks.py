"""Requests for information on the market: symbols, quotes, sectors and filters."""

from envtune_gym.authoring import Draw, Fact, Request, call
from envtune_gym.domains.trading.records import Stock
from envtune_gym.domains.trading.requests import gaps
from envtune_gym.domains.trading.scene import StockList, Subject, TradingScene, money
from envtune_gym.generation.wording import listing


def exchange_time(scene: TradingScene) -> Request | None:
    """Tell the time at the exchange."""
    text = scene.draw.say(
        "What time is it at the stock exchange?",
        "Tell me the current time on the trading floor.",
        "I've lost track of time zones. What does the stock exchange's clock say?",
        "Check the time at the stock exchange for me.",
        "What's the local time where my shares are traded?",
        "Can you get me the stock market's time right now?",
    )
    full, half = scene.state.get_current_time()["current_time"].split()
    other_half = "PM" if half == "AM" else "AM"
    short = full.removeprefix("0")
    forms = (short, full, scene.state.clock, short + half, full + half)
    fact = Fact(f"{full} {half}", also=forms, rivals=(f"{short} {other_half}", f"{full} {other_half}"))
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
    company = scene.pick_new_company()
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
        gap=scene.company_gap(company, wording),
        withhold=("get_symbol_by_name",),
        subject=Subject(company.symbol),
        facts=[Fact(company.symbol, rivals=scene.symbols_fact([company.symbol]).rivals)],
        answer=answer.format(company.name, company.symbol),
    )


def quote(scene: TradingScene) -> Request | None:
    """Tell a stock's price, change, volume or moving average."""
    company = scene.pick_company(lambda symbol: symbol not in scene.quoted)
    if company is None:
        return None
    figure, facts, stated = _pick_figure(scene.draw, company.stock)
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
        gap=scene.company_gap(company, wording),
        # With the two filters, an agent could narrow down a price or a change by trial.
        withhold=("get_stock_info", "filter_stocks_by_price", "notify_price_change"),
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
        gap=gaps.SECTOR.gap(scene.draw, vague, sector),
        withhold=("get_available_stocks",),
        facts=[scene.symbols_fact(symbols)],
        answer=answer.format(sector, starting, listing(symbols)),
    )


def filter_by_price(scene: TradingScene) -> Request | None:
    """Find the stocks in a price range, in a sector, the watchlist or a given list."""
    stocks = scene.pick_stock_list()
    found = scene.pick_price_range(stocks.symbols, most=12)
    if found is None:
        return None
    low, high, kept = found
    wording = scene.draw.say(
        f"Filter {stocks.phrase} down to those priced {{range}}, and name only those.",
        f"Run a price screen on {stocks.phrase}. List just the ones {{range}}.",
        f"Which of {stocks.phrase} trade {{range}}? Leave the others out.",
        f"Out of {stocks.phrase}, give me only the ones that are {{range}}.",
        f"Check {stocks.phrase}, and tell me only which are priced {{range}}.",
        f"Narrow {stocks.phrase} to the ones trading {{range}}. Don't list the rest.",
    )
    between = f"between {money(low)} and {money(high)}"
    answer = scene.draw.choice(("Priced {range}: {kept}.", "I found {kept} trading {range}."))
    return Request(
        wording.format(range=between),
        [*stocks.look_up, call("filter_stocks_by_price", stocks=stocks.symbols, min_price=low, max_price=high)],
        gap=scene.range_gap(wording, low, high),
        withhold=("filter_stocks_by_price", "get_stock_info"),
        facts=[_filter_fact(stocks, kept)],
        answer=answer.format(range=between, kept=listing(kept)),
    )


def filter_by_change(scene: TradingScene) -> Request | None:
    """Find the stocks that have moved by some percentage, in a sector, the watchlist or a given list."""
    stocks = scene.pick_stock_list()
    moves = [abs(scene.state.stocks[symbol]["percent_change"]) for symbol in stocks.symbols]
    threshold = int(scene.draw.choice(sorted(moves)[-6:]) * 2) / 2 if moves else 0
    if not threshold or threshold <= min(moves) or threshold in moves:
        return None
    kept = [symbol for symbol, move in zip(stocks.symbols, moves, strict=True) if move > threshold]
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
        wording.format(stocks=stocks.phrase, size=size),
        [*stocks.look_up, call("notify_price_change", stocks=stocks.symbols, threshold=threshold)],
        gap=gaps.PERCENTAGE.gap(scene.draw, wording.format(stocks=stocks.phrase, size="my threshold"), size),
        withhold=("notify_price_change", "get_stock_info"),
        facts=[_filter_fact(stocks, kept)],
        answer=answer.format(kept=listing(kept), size=size),
    )


def _pick_figure(draw: Draw, stock: Stock) -> tuple[str, list[Fact], str]:
    """One figure of a quote: the user's name for it, its facts, and the answer's words for it."""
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


def _filter_fact(stocks: StockList, kept: list[str]) -> Fact:
    """The stocks that pass a filter. An agent may also find them by comparing their quotes itself."""
    dropped = tuple(symbol for symbol in stocks.symbols if symbol not in kept)
    return Fact(tuple(kept), rivals=dropped, sources=(call("get_stock_info", symbol=kept[-1]),))
