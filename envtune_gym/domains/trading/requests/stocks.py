"""Requests for information on the market: symbols, quotes, sectors and filters."""

from envtune_gym.authoring import Call, Draw, Fact, Request, call
from envtune_gym.domains.trading.records import Stock
from envtune_gym.domains.trading.requests import gaps
from envtune_gym.domains.trading.scene import StockList, TradingScene, money
from envtune_gym.generation.gaps import Detail
from envtune_gym.generation.phrasing import ask_for, with_reason
from envtune_gym.generation.scene import require
from envtune_gym.generation.wording import listing

_WHY = ("I'm doing some research.", "It came up at my investment club.", "I read something this morning.")


def exchange_time(scene: TradingScene) -> Request:
    """Tell the time at the exchange."""
    text = scene.draw.say(
        "What time is it at the stock exchange?",
        "I'm abroad and have lost track of time zones. What's the time on the trading floor?",
        "I don't want to miss the close. What does the exchange's clock say?",
        "What's the local time where my shares are traded?",
    )
    full, half = scene.state.get_current_time()["current_time"].split()
    short, other_half = full.removeprefix("0"), "PM" if half == "AM" else "AM"
    forms = (short, full, scene.state.clock, short + half, full + half)
    fact = Fact(f"{full} {half}", also=forms, rivals=(f"{short} {other_half}", f"{full} {other_half}"))
    answers = (f"It's {short} {half} at the exchange.", f"The exchange's clock says {short} {half}.")
    return scene.ask(text, [call("get_current_time")], answers, facts=[fact])


def find_symbol(scene: TradingScene) -> Request:
    """Look up a company's symbol."""
    company = scene.pick_new_company()
    name, symbol = company.name, company.symbol
    wanted = scene.draw.say("the ticker for {}", "the stock symbol of {}", "the symbol that {} trades under")
    wording, look = ask_for(scene.draw, wanted.format(company), *_WHY), call("get_symbol_by_name", name=name)
    answers = (f"{name} trades as {symbol}.", f"The symbol of {name} is {symbol}.")
    fact = Fact(symbol, rivals=scene.symbols_fact([symbol]).rivals)
    return scene.ask_about(company._replace(look_up=[]), wording, look, answers, facts=[fact])


def quote(scene: TradingScene) -> Request:
    """Tell a stock's price, change, volume or moving average."""
    company = scene.pick_company(lambda symbol: symbol not in scene.quoted)
    figure, facts, stated = _pick_figure(scene.draw, company.stock)
    wording = ask_for(scene.draw, f"the {figure} of {company}", *_WHY)
    look = call("get_stock_info", symbol=company.symbol)
    answers = (f"{company.label} {stated}.", f"Right now, {company.label} {stated}.")
    # With the two filters, an agent could narrow down a price or a change by trial.
    withhold = (look.name, "filter_stocks_by_price", "notify_price_change")
    return scene.ask_about(company, wording, look, answers, withhold=withhold, facts=facts)


def list_sector(scene: TradingScene) -> Request:
    """List the stocks of a sector."""
    draw, name = scene.draw, scene.draw.choice(list(scene.sectors))
    only, symbols, starting = scene.shortlist(scene.sectors[name])
    vague = "another sector" if "get_available_stocks" in scene.called else "the sector"
    sector = gaps.SECTOR.detail(f"the {name} sector", vague, name)
    wording = draw.say("Which stocks are there in {}?", "List the tickers in {}.", "What can I buy in {}?")
    wording = with_reason(draw, wording.format(sector), "I want to diversify.", "I'm just browsing.", _WHY[2])
    each, facts = f"{starting}: {listing(symbols)}.", [scene.symbols_fact(symbols)]
    answers = (f"The {name} sector's stocks{each}", f"Here are the {name} stocks{each}")
    return scene.ask(wording + only, [call("get_available_stocks", sector=name)], answers, sector, facts=facts)


def filter_by_price(scene: TradingScene) -> Request:
    """Find the stocks in a price range, in a sector, the watchlist or a given list."""
    stocks = scene.pick_stock_list()
    bounds, between, kept = scene.pick_price_range(stocks.symbols, most=12)
    wording = scene.draw.say(
        f"Which of {stocks.phrase} trade {between}? Leave the others out.",
        f"Out of {stocks.phrase}, give me only the ones that are {between}.",
        f"I'm making a shortlist from {stocks.phrase}. Name just those priced {between}.",
        f"Are any of {stocks.phrase} priced {between}? I only want to hear about those.",
        f"Narrow {stocks.phrase} down to the ones trading {between}. Don't list the rest.",
        f"Looking at {stocks.phrase}, what sells for a price {between}? Skip the rest.",
    )
    answer = f"I found {listing(kept)} trading {between.phrase}."
    screen = call("filter_stocks_by_price", stocks=stocks.symbols, **bounds)
    return _filter_request(scene, wording, stocks, screen, kept, answer, between)


def filter_by_change(scene: TradingScene) -> Request:
    """Find the stocks that have moved by some percentage, in a sector, the watchlist or a given list."""
    stocks = scene.pick_stock_list()
    moves = [abs(scene.state.stocks[symbol]["percent_change"]) for symbol in stocks.symbols]
    threshold = int(scene.pick(sorted(moves)[-6:]) * 2) / 2
    require(threshold > min(moves) and threshold not in moves)
    kept = [symbol for symbol, move in zip(stocks.symbols, moves, strict=True) if move > threshold]
    percent, usual = f"{threshold:g}%", "my threshold of " * scene.draw.chance(0.5)
    size = gaps.PERCENTAGE.detail(usual + percent, "my threshold", percent)
    wording = scene.draw.say(
        f"Which of {stocks.phrase} have moved by {size} or more, up or down? Leave the others out.",
        f"What a day! Out of {stocks.phrase}, list just the ones that rose or fell by at least {size}.",
        f"Any big movers among {stocks.phrase}? Name only those up or down by at least {size}.",
        f"Look for swings of {size} or more, either way, among {stocks.phrase}. Don't list the rest.",
    )
    answer = f"{listing(kept)} moved by at least {percent}."
    screen = call("notify_price_change", stocks=stocks.symbols, threshold=threshold)
    return _filter_request(scene, wording, stocks, screen, kept, answer, size)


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


def _filter_request(
    scene: TradingScene,
    wording: str,
    stocks: StockList,
    screen: Call,
    kept: list[str],
    answer: str,
    bound: Detail,
) -> Request:
    """A request for the stocks that pass a filter. An agent may also compare their quotes itself."""
    dropped = tuple(symbol for symbol in stocks.symbols if symbol not in kept)
    fact = Fact(tuple(kept), rivals=dropped, sources=(call("get_stock_info", symbol=kept[-1]),))
    calls, withhold = [*stocks.look_up, screen], (screen.name, "get_stock_info")
    return scene.ask(wording, calls, answer, bound, withhold=withhold, facts=[fact])
