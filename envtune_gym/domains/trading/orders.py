"""Kinds of request about orders that exist already."""

from envtune_gym.domains.trading.scene import Brokerage, Subject, money
from envtune_gym.generation.request import Gap, Request, call, means


def list_orders(scene: Brokerage) -> Request | None:
    """List the ids of all orders."""
    if "get_order_history" in scene.called:
        return None
    text = scene.draw.say(
        "List the ids of all my stock orders.",
        "I need the order numbers of everything I've ever placed with the broker.",
        "Which order ids does my brokerage account have on file?",
        "Dig out the reference numbers of my stock orders, old and new.",
    )
    # Asking for an order that doesn't exist lists those that do.
    return Request(text, [call("get_order_history")], withhold=("get_order_history", "get_order_details"))


def show_order(scene: Brokerage) -> Request | None:
    """Show the latest order, or one given by its id."""
    ids = list(scene.domain.orders)
    if scene.level and not scene.placed and scene.draw.chance(0.5):
        order_id, phrase, look_up = ids[-1], "my most recent stock order", [means("get_order_history")]
    else:
        order_id = scene.draw.choice(ids)
        phrase, look_up = f"my stock order {order_id}", []
    if order_id in scene.covered or order_id in scene.placed:
        return None
    wording = scene.draw.say(
        "Show me the details of {}.",
        "What were the terms of {}, and where does it stand?",
        "I'd like to review {}.",
        "Walk me through the particulars of {}.",
    )
    calls = [*look_up, call("get_order_details", order_id=order_id)]
    return Request(
        wording.format(phrase), calls, withhold=("get_order_details",), subject=_subject(scene, order_id)
    )


def cancel_by_id(scene: Brokerage) -> Request | None:
    """Cancel an order given by its id."""
    live = [order_id for order_id in scene.live_orders() if order_id not in scene.placed]
    if not live:
        return None
    order_id = scene.draw.choice(live)
    wording = scene.draw.say(
        "Cancel {}.",
        "I've changed my mind about {}. Please call it off.",
        "Stop {} from going through.",
        "Revoke {} before it is filled.",
    )
    vague = wording.format("a certain stock order of mine")
    gap = Gap(vague, "Which order?", f"It's order {order_id}.") if len(live) > 1 else None
    calls = [call("cancel_order", order_id=order_id)]
    return Request(wording.format(f"my stock order {order_id}"), calls, gap, ("cancel_order",))


def cancel_by_company(scene: Brokerage) -> Request | None:
    """Cancel the one live order for a company, which has to be found."""
    orders, live = scene.domain.orders, scene.live_orders()
    symbols = [orders[order_id]["symbol"] for order_id in live]
    alone = [order_id for order_id in live if symbols.count(orders[order_id]["symbol"]) == 1]
    if not alone or not scene.level:
        return None
    order_id = scene.draw.choice(alone)
    company = scene.company_of(orders[order_id]["symbol"])
    status, search = "pending", []  # as the result of placing it said
    if order_id not in scene.placed:
        status = orders[order_id]["status"].lower()
        newest_first = [other for other in reversed(orders) if other >= order_id and other not in scene.placed]
        search = [means("get_order_history"), *(means("get_order_details", order_id=n) for n in newest_first)]
    text = scene.draw.say(
        f"Cancel my {status} order for {company.phrase}. It's a recent one.",
        f"One of my last few stock orders is for {company.phrase} and still {status}. Please call it off.",
        f"I no longer want the recent order for {company.phrase} that is still {status}.",
        f"Scrap the {status} order for {company.phrase} that went in lately.",
    )
    calls = [*company.look_up, *search, call("cancel_order", order_id=order_id)]
    return Request(text, calls, withhold=("cancel_order",), subject=Subject(company.symbol))


def review_that(scene: Brokerage) -> Request | None:
    """Show the order that was just placed."""
    order_id = _that_order(scene)
    if order_id is None or order_id in scene.covered:
        return None
    text = scene.draw.say(
        "Pull up the broker's record of that order, so I can see its status now.",
        "Look that order up again. Has it been filled in the meantime?",
        "Check with the broker how that order stands now, with its full details.",
        "Fetch that order afresh; I want to verify what the broker has on file.",
    )
    calls = [call("get_order_details", order_id=order_id)]
    return Request(text, calls, withhold=("get_order_details",), subject=scene.subject)


def cancel_that(scene: Brokerage) -> Request | None:
    """Cancel that order."""
    order_id = _that_order(scene)
    if order_id is None:
        return None
    text = scene.draw.say(
        "On second thought, cancel that order.",
        "I don't want that order to go through after all.",
        "My adviser is against it, so call that order off.",
        "I'm getting cold feet. Retract that order.",
    )
    calls = [call("cancel_order", order_id=order_id)]
    return Request(text, calls, withhold=("cancel_order",), subject=Subject(scene.subject.symbol))


def replace_that(scene: Brokerage) -> Request | None:
    """Replace that order with one at another price or of another size."""
    order_id = _that_order(scene)
    if order_id is None:
        return None
    order = scene.domain.orders[order_id]
    price, shares = order["price"], order["amount"]
    if scene.draw.chance(0.5):
        price = int(price) + scene.draw.choice((-2.5, -1, 1.5, 2))
        change = f"at {money(price)} a share"
    else:
        shares = (shares // 5 + scene.draw.randint(1, 4)) * 5
        change = f"for {shares} shares"
    if price * shares > scene.balance / 2:
        return None
    text = scene.draw.say(
        f"Replace that order with one {change}, keeping everything else the same.",
        f"That order should have been {change}. Cancel it and put it in again, otherwise unchanged.",
        f"Swap that order for one that is identical, except that it is {change}.",
    )
    calls = [
        call("cancel_order", order_id=order_id),
        call("place_order", order_type=order["order_type"], symbol=order["symbol"], price=price, amount=shares),
    ]
    # It has no subject, since "that order" could then be either.
    return Request(text, calls, withhold=("cancel_order",))


def _that_order(scene: Brokerage) -> int | None:
    """The order that the request before was about, if it is live."""
    order_id = scene.subject and scene.subject.order_id
    return int(order_id) if order_id in scene.live_orders() else None


def _subject(scene: Brokerage, order_id: int) -> Subject:
    return Subject(scene.domain.orders[order_id]["symbol"], order_id)
