"""Requests about the watchlist."""

from envtune_gym.authoring import Fact, Request, call, prerequisite
from envtune_gym.domains.trading.scene import Company, Subject, TradingScene, money
from envtune_gym.generation.phrasing import ask_to
from envtune_gym.generation.scene import require
from envtune_gym.generation.wording import listing

_ADD, _REMOVE = "add_to_watchlist", "remove_stock_from_watchlist"


def show_watchlist(scene: TradingScene) -> Request:
    """List the stocks on the watchlist."""
    require(not scene.called & {"get_watchlist", _ADD, _REMOVE})  # the agent may know it, or have worked it out
    text = scene.draw.say(
        "What's on my watchlist?",
        "Remind me which stocks I'm keeping an eye on.",
        "I haven't looked at my watchlist in weeks. What's on it?",
        "Which tickers do I have on my watchlist?",
    )
    only, symbols, starting = scene.shortlist(scene.state.watchlist)
    each, facts = f"{starting}: {listing(symbols)}.", [scene.symbols_fact(symbols)]
    answers = (f"The stocks on your watchlist{each}", f"Here are your watched stocks{each}")
    look = call("get_watchlist")
    return scene.ask(text + only, [look], answers, withhold=(look.name, _ADD), facts=facts)


def watch(scene: TradingScene, company: Company | None = None) -> Request:
    """Put a stock on the watchlist."""
    company = company or scene.pick_company(lambda symbol: not scene.is_watched(symbol))
    action = scene.draw.say("put {} on my watchlist", "add {} to my watchlist", "get {} onto my watchlist")
    reasons = ("I'm not ready to buy yet.", "Earnings are out next week.", "I keep forgetting to check.")
    wording, add = ask_to(scene.draw, action.format(company), *reasons), call(_ADD, stock=company.symbol)
    return scene.ask_about(company, wording, add, _added(company.label))


def quote_and_watch(scene: TradingScene) -> Request:
    """Tell a stock's price, and put it on the watchlist."""
    company = scene.pick_company(lambda symbol: not scene.is_watched(symbol) and symbol not in scene.quoted)
    wording = scene.draw.say(
        f"What is {company} trading at? And put it on my watchlist while you're there.",
        f"Two things: tell me the share price of {company}, and add it to my watchlist.",
        f"I got a tip about {company}. Get it onto my watchlist, and let me know what a share costs.",
    )
    price, symbol = company.stock["price"], company.symbol
    calls = [*company.look_up, call("get_stock_info", symbol=symbol), call(_ADD, stock=symbol)]
    answer, facts = f"It trades at {money(price)}. {_added(company.label)[0]}", [Fact(price, about=("price",))]
    return scene.ask(wording, calls, answer, company.detail, withhold=(), subject=Subject(symbol), facts=facts)


def unwatch(scene: TradingScene, company: Company | None = None) -> Request:
    """Take a stock off the watchlist."""
    company = company or scene.pick_company(scene.is_watched)
    if len(scene.state.watchlist) <= 2:  # "another stock" could be worked out
        company = company._replace(detail=company.detail._replace(vague=None))
    action = scene.draw.say("take {} off my watchlist", "drop {} from my watchlist", "stop watching {}")
    wording = ask_to(scene.draw, action.format(company), "I've lost interest.", "It's going nowhere.")
    answers = (f"I've removed {company.label} from your watchlist.", f"{company.label} is off your watchlist.")
    return scene.ask_about(company, wording, call(_REMOVE, symbol=company.symbol), answers)


def watch_in_range(scene: TradingScene) -> Request:
    """Put a sector's stocks that are in a price range on the watchlist."""
    sector = scene.pick_sector()
    bounds, between, kept = scene.pick_price_range(sector.symbols, most=3)
    new = require([symbol for symbol in kept if not scene.is_watched(symbol)])
    wording = scene.draw.say(
        f"I'm shopping around. Of {sector.phrase}, put all that are priced {between} on my watchlist.",
        f"Go through {sector.phrase} and add each one that trades {between} to my watchlist.",
        f"Are any of {sector.phrase} trading {between}? I want all of those on my watchlist.",
    )
    screen = prerequisite("filter_stocks_by_price", stocks=sector.symbols, **bounds)
    calls = [*sector.look_up, screen, *(call(_ADD, stock=symbol) for symbol in new)]
    return scene.ask(wording, calls, _added(listing(new)), between)


def watch_that(scene: TradingScene) -> Request:
    """Put the stock just discussed on the watchlist, or take it off."""
    require(not scene.called & {_ADD, _REMOVE})  # after a change to the watchlist, this might only undo it
    company = scene.that_company()
    return (unwatch if scene.is_watched(company.symbol) else watch)(scene, company)


def _added(stocks: str) -> tuple[str, ...]:
    return f"I've added {stocks} to your watchlist.", f"You're now watching {stocks}."
