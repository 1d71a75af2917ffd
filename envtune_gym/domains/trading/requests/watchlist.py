"""Requests about the watchlist."""

from envtune_gym.authoring import Request, call, prerequisite
from envtune_gym.domains.trading.scene import Company, Subject, TradingScene, money
from envtune_gym.generation.wording import listing

_ADD, _REMOVE = "add_to_watchlist", "remove_stock_from_watchlist"


def show_watchlist(scene: TradingScene) -> Request | None:
    """List the stocks on the watchlist."""
    if scene.called & {"get_watchlist", _ADD, _REMOVE}:  # the agent may know it, or have worked it out
        return None
    text = scene.draw.say(
        "What's on my stock watchlist?",
        "Remind me which stocks I'm keeping an eye on.",
        "I'd like to see the stocks on my watchlist.",
        "Can you list my watchlist for me?",
        "Which tickers do I have on my watchlist?",
        "Please read me my stock watchlist.",
    )
    only, symbols, starting = scene.shortlist(scene.state.watchlist)
    answer = scene.draw.choice(("The stocks on your watchlist{}: {}.", "Here are your watched stocks{}: {}."))
    return Request(
        text + only,
        [call("get_watchlist")],
        withhold=("get_watchlist", _ADD),
        facts=[scene.symbols_fact(symbols)],
        answer=answer.format(starting, listing(symbols)),
    )


def watch(scene: TradingScene) -> Request | None:
    """Put a stock on the watchlist."""
    company = scene.pick_company(lambda symbol: not scene.is_watched(symbol))
    return _add_request(scene, company) if company else None


def unwatch(scene: TradingScene) -> Request | None:
    """Take a stock off the watchlist."""
    company = scene.pick_company(scene.is_watched)
    return _remove_request(scene, company) if company else None


def watch_in_range(scene: TradingScene) -> Request | None:
    """Put a sector's stocks that are in a price range on the watchlist."""
    sector = scene.pick_sector()
    found = scene.pick_price_range(sector.symbols, most=3)
    if found is None:
        return None
    low, high, kept = found
    new = [symbol for symbol in kept if not scene.is_watched(symbol)]
    if not new:
        return None
    wording = scene.draw.say(
        f"Of {sector.phrase}, I want all that are priced {{range}} on my watchlist.",
        f"Go through {sector.phrase}, and add each one that trades {{range}} to my watchlist.",
        f"Add to my watchlist whichever of {sector.phrase} are trading {{range}}.",
    )
    between = f"between {money(low)} and {money(high)}"
    screen = prerequisite("filter_stocks_by_price", stocks=sector.symbols, min_price=low, max_price=high)
    return Request(
        wording.format(range=between),
        [*sector.look_up, screen, *(call(_ADD, stock=symbol) for symbol in new)],
        gap=scene.range_gap(wording, low, high),
        withhold=(_ADD,),
        answer=_added_answer(scene, listing(new)),
    )


def watch_that(scene: TradingScene) -> Request | None:
    """Put the stock just discussed on the watchlist, or take it off."""
    # After a change to the watchlist, this might only undo it.
    if scene.subject is None or scene.called & {_ADD, _REMOVE}:
        return None
    company = scene.that_company()
    return _remove_request(scene, company) if scene.is_watched(company.symbol) else _add_request(scene, company)


def _add_request(scene: TradingScene, company: Company) -> Request:
    wording = scene.draw.say(
        "Put {company} on my watchlist.",
        "I want to keep an eye on {company}, so add it to my watchlist.",
        "Can you add {company} to my watchlist?",
        "Start tracking {company} on my watchlist.",
        "Please include {company} in my watchlist.",
        "I'd like {company} added to my watchlist.",
    )
    return Request(
        wording.format(company=company.phrase),
        [*company.look_up, call(_ADD, stock=company.symbol)],
        gap=scene.company_gap(company, wording),
        withhold=(_ADD,),
        subject=Subject(company.symbol),
        answer=_added_answer(scene, company.label),
    )


def _remove_request(scene: TradingScene, company: Company) -> Request:
    wording = scene.draw.say(
        "Take {company} off my watchlist.",
        "I've lost interest in {company}. Drop it from my watchlist.",
        "Can you remove {company} from my watchlist?",
        "I want {company} off my watchlist.",
        "Please delete {company} from my watchlist.",
        "I'd like {company} removed from my watchlist.",
    )
    answer = scene.draw.choice(("I've removed {} from your watchlist.", "{} is off your watchlist."))
    return Request(
        wording.format(company=company.phrase),
        [*company.look_up, call(_REMOVE, symbol=company.symbol)],
        # With two on the list, "another stock" could be worked out.
        gap=scene.company_gap(company, wording) if len(scene.state.watchlist) > 2 else None,
        withhold=(_REMOVE,),
        subject=Subject(company.symbol),
        answer=answer.format(company.label),
    )


def _added_answer(scene: TradingScene, stocks: str) -> str:
    answers = ("I've added {} to your watchlist.", "Your watchlist now includes {}.", "You're now watching {}.")
    return scene.draw.choice(answers).format(stocks)
