"""Kinds of request about the watchlist."""

from envtune_gym.domains.trading.scene import SOME_COMPANY, Brokerage, Subject, money
from envtune_gym.generation.request import Gap, Request, call, means

_ADD, _REMOVE = "add_to_watchlist", "remove_stock_from_watchlist"


def show_watchlist(scene: Brokerage) -> Request | None:
    """Show the watchlist."""
    if scene.called & {"get_watchlist", _ADD, _REMOVE}:  # the agent may know it, or have worked it out
        return None
    text = scene.draw.say(
        "What's on my stock watchlist?",
        "Remind me which stocks I'm keeping an eye on.",
        "I'd like to go over my watchlist.",
        "Which tickers am I monitoring these days?",
    )
    return Request(text, [call("get_watchlist")], withhold=("get_watchlist", _ADD))


def watch(scene: Brokerage) -> Request | None:
    """Put a stock on the watchlist."""
    company = scene.company(lambda symbol: not scene.is_watched(symbol))
    if company is None:
        return None
    wording = scene.draw.say(
        "Put {} on my watchlist.",
        "I want to keep an eye on {}, so add it to my watchlist.",
        "My watchlist should include {}.",
        "Start tracking {} on my watchlist.",
    )
    calls = [*company.look_up, call(_ADD, stock=company.symbol)]
    gap = company.unnamed(wording.format(SOME_COMPANY))
    return Request(wording.format(company.phrase), calls, gap, (_ADD,), subject=Subject(company.symbol))


def unwatch(scene: Brokerage) -> Request | None:
    """Take a stock off the watchlist."""
    company = scene.company(scene.is_watched)
    if company is None:
        return None
    wording = scene.draw.say(
        "Take {} off my watchlist.",
        "I've lost interest in {}. Drop it from my watchlist.",
        "I no longer want {} on my watchlist.",
        "Prune {} from my watchlist.",
    )
    calls = [*company.look_up, call(_REMOVE, symbol=company.symbol)]
    gap = company.unnamed(wording.format("a certain company")) if len(scene.domain.watchlist) > 1 else None
    return Request(wording.format(company.phrase), calls, gap, (_REMOVE,), subject=Subject(company.symbol))


def watch_in_range(scene: Brokerage) -> Request | None:
    """Watch those stocks of a sector whose price is in a range."""
    sector = scene.sector()
    found = scene.price_range(sector.symbols, most=3)
    if found is None:
        return None
    low, high, kept = found
    additions = [call(_ADD, stock=symbol) for symbol in kept if not scene.is_watched(symbol)]
    if not additions:
        return None
    wording = scene.draw.say(
        "Of {stocks}, I want all that are priced {range} on my watchlist.",
        "Go through {stocks}, and add each one that trades {range} to my watchlist.",
        "Extend my watchlist with whichever of {stocks} are trading {range}.",
    )
    between = f"between {money(low)} and {money(high)}"
    vague = wording.format(stocks=sector.phrase, range="within a certain range")
    screen = means("filter_stocks_by_price", stocks=sector.symbols, min_price=low, max_price=high)
    return Request(
        wording.format(stocks=sector.phrase, range=between),
        [*sector.look_up, screen, *additions],
        Gap(vague, "Which range of prices?", f"Make it {between}."),
        (_ADD,),
    )


def watch_that(scene: Brokerage) -> Request | None:
    """Put that stock on the watchlist, or take it off."""
    # After a change to the watchlist, this might only undo it.
    if scene.subject is None or scene.called & {_ADD, _REMOVE}:
        return None
    symbol = scene.subject.symbol
    if scene.is_watched(symbol):
        made = call(_REMOVE, symbol=symbol)
        text = scene.draw.say(
            "That stock can come off my watchlist now.",
            "I've seen enough of that stock. Remove it from my watchlist.",
            "Strike that company from my watchlist.",
        )
    else:
        made = call(_ADD, stock=symbol)
        text = scene.draw.say(
            "Add that stock to my watchlist.",
            "That company looks worth following, so put it on my watchlist.",
            "Pin that same stock to my watchlist.",
        )
    return Request(text, [made], withhold=(made.name,), subject=Subject(symbol))
