"""Requests that show, cancel or replace existing orders."""

from envtune_gym.authoring import Fact, Request, call, prerequisite
from envtune_gym.domains.trading.records import LIVE
from envtune_gym.domains.trading.requests import gaps
from envtune_gym.domains.trading.scene import LONGEST_LIST, Subject, TradingScene, money
from envtune_gym.generation.wording import listing

_MY_ORDER = "my stock order"
_SYNONYMS = {"Completed": ("complete", "filled", "executed"), "Cancelled": ("canceled",)}


def list_orders(scene: TradingScene) -> Request | None:
    """List the ids of all orders, or of the three oldest."""
    if "get_order_history" in scene.called:
        return None
    ids, which = list(scene.state.orders), "all {} stock orders"
    rivals: tuple[int, ...] = ()
    if len(ids) > LONGEST_LIST:
        ids, rivals, which = ids[:3], tuple(ids[4:8]), "{} three oldest stock orders"
    mine = which.format("my")
    text = scene.draw.say(
        f"List the ids of {mine}.",
        f"I need the order numbers of {mine}.",
        f"Which ids does the broker have on file for {mine}?",
        f"Dig out the reference numbers of {mine}.",
        f"What are the ids of {mine}?",
        f"Can you give me the order numbers for {mine}?",
    )
    answer = f"The ids of {which.format('your')} are {{}}." if ids[1:] else "You have just one order, {}."
    return Request(
        text,
        [call("get_order_history")],
        # Asking for an order that doesn't exist lists those that do.
        withhold=("get_order_history", "get_order_details"),
        facts=[Fact(tuple(ids), rivals=rivals)],
        answer=answer.format(listing(ids)),
    )


def show_order(scene: TradingScene) -> Request | None:
    """Tell the size, price and status of the latest order, the only one, or one given by its id."""
    draw, ids = scene.draw, list(scene.state.orders)
    if scene.level and not scene.placed and draw.chance(0.5):
        order_id, look_up = ids[-1], [prerequisite("get_order_history")]
        phrase = "my most recent stock order" if ids[1:] else _MY_ORDER
    else:
        order_id = draw.choice(ids)
        phrase, look_up = f"{_MY_ORDER} {order_id}", []
    if order_id in scene.discussed or order_id in scene.placed:
        return None
    wording = draw.say(
        "Show me the quantity, price and status of {}.",
        "I'd like to review {}: how many shares, at what price, and with what status?",
        "Look up {}, and give me its number of shares, its price and its status.",
        "Can you check the size, share price and status of {}?",
        "Tell me the status of {}, with the number of shares and their price.",
        "I need the price, the share count and the status of {}.",
    )
    order = scene.state.orders[order_id]
    shares, price, status = order["amount"], order["price"], order["status"]
    terms = f"{order['order_type'].lower()} {shares} shares of {order['symbol']} at {money(price)}"
    answer = draw.choice(("Order {} is to {}, and its status is {}.", "Order {}, to {}, is {}."))
    figures = [Fact(shares, about=("share", "quantity", "amount")), Fact(price, about=("price",))]
    gap = None
    if len(ids) > 2 and not look_up and not scene.an_order_came_up:
        gap = gaps.ORDER.gap(draw, wording.format("one of my stock orders"), f"order {order_id}")
    return Request(
        wording.format(phrase),
        [*look_up, call("get_order_details", order_id=order_id)],
        gap=gap,
        withhold=("get_order_details",),
        subject=Subject(order["symbol"], order_id),
        facts=[*figures, _status_fact(status)],
        answer=answer.format(order_id, terms, status.lower()),
    )


def cancel(scene: TradingScene) -> Request | None:
    """Cancel the only unfilled order, or one given by its id."""
    orders = scene.state.orders
    live = [order_id for order_id in scene.live_orders() if order_id not in scene.placed]
    if not live:
        return None
    order_id, wording = scene.draw.choice(live), _cancel_wording(scene)
    text, search, gap = wording.format(f"{_MY_ORDER} {order_id}"), [], None
    # Once an order has come up, "my stock order" would be taken for that one.
    if not scene.an_order_came_up:
        if len(live) > 1:
            gap = gaps.ORDER.gap(scene.draw, wording.format(_MY_ORDER), f"order {order_id}")
        elif scene.level and scene.draw.chance(0.8):
            text, search = wording.format(_MY_ORDER), [prerequisite("get_order_history")]
            search += [prerequisite("get_order_details", order_id=other) for other in orders if len(orders) > 1]
    calls = [*search, call("cancel_order", order_id=order_id)]
    return Request(text, calls, gap=gap, withhold=("cancel_order",), answer=_cancelled_answer(scene, order_id))


def cancel_by_company(scene: TradingScene) -> Request | None:
    """Find the one unfilled order for a company, and cancel it."""
    orders, live = scene.state.orders, scene.live_orders()
    symbols = [orders[order_id]["symbol"] for order_id in live]
    alone = [order_id for order_id in live if symbols.count(orders[order_id]["symbol"]) == 1]
    if not alone or not scene.level:
        return None
    order_id = scene.draw.choice(alone)
    company = scene.mention_company(orders[order_id]["symbol"])
    status, search = "pending", []  # as the result of placing it said
    if order_id not in scene.placed:
        status = orders[order_id]["status"].lower()
        newest_first = [other for other in reversed(orders) if other >= order_id and other not in scene.placed]
        search = [
            prerequisite("get_order_history"),
            *(prerequisite("get_order_details", order_id=n) for n in newest_first),
        ]
    wording = _cancel_wording(scene).format(f"my recent {status} order for {{company}}")
    alike = sum(orders[other]["status"].lower() == status for other in live)
    can_be_vague = alike > 1 and company.look_up and not scene.an_order_came_up
    return Request(
        wording.format(company=company.phrase),
        [*company.look_up, *search, call("cancel_order", order_id=order_id)],
        gap=scene.company_gap(company, wording) if can_be_vague else None,
        withhold=("cancel_order",),
        subject=Subject(company.symbol),
        answer=_cancelled_answer(scene, order_id),
    )


def review_that(scene: TradingScene) -> Request | None:
    """Tell the status of the order that was just placed."""
    order_id = _that_order(scene)
    if order_id is None or order_id in scene.discussed:
        return None
    text = scene.draw.say(
        "Pull up the broker's record of that order, and tell me its status now.",
        "Look that order up again. What's its status?",
        "Check with the broker which status that order has now.",
        "Can you fetch that order afresh, and give me its current status?",
        "I'd like a fresh look at that order. What status does it have now?",
        "Please ask the broker for the latest status of that order.",
    )
    status = scene.state.orders[order_id]["status"]
    answer = scene.draw.choice(("Order {} is {}.", "The broker shows order {} as {}."))
    return Request(
        text,
        [call("get_order_details", order_id=order_id)],
        withhold=("get_order_details",),
        subject=scene.subject,
        facts=[_status_fact(status)],
        answer=answer.format(order_id, status.lower()),
    )


def cancel_that(scene: TradingScene) -> Request | None:
    """Cancel the order just discussed."""
    order_id = _that_order(scene)
    if order_id is None:
        return None
    # With other orders live, an agent might fairly ask which "my order" is.
    is_only = len(scene.live_orders()) == 1
    phrase = _MY_ORDER if is_only else scene.draw.choice(("that order", "that stock order"))
    return Request(
        _cancel_wording(scene).format(phrase),
        [call("cancel_order", order_id=order_id)],
        withhold=("cancel_order",),
        subject=Subject(scene.subject.symbol),
        answer=_cancelled_answer(scene, order_id),
    )


def replace_that(scene: TradingScene) -> Request | None:
    """Replace the order just discussed with one at another price or of another size."""
    order_id = _that_order(scene)
    if order_id is None:
        return None
    draw, order = scene.draw, scene.state.orders[order_id]
    price, shares = order["price"], order["amount"]
    wording = draw.say(
        "Replace that order with one {}, keeping everything else the same.",
        "That order should have been {}. Cancel it and put it in again, otherwise unchanged.",
        "Can you redo that order {}? Cancel the old one, and keep its other terms.",
        "Cancel that order, and place the same one again {}.",
        "Swap that order for one that is identical, except that it is {}.",
        "I'd like that order cancelled and resubmitted {}, with nothing else changed.",
    )
    if draw.chance(0.5):
        price = int(price) + draw.choice((-2.5, -1, 1.5, 2))
        each = f"{money(price)} a share"
        change, gap = f"at {each}", gaps.PRICE.gap(draw, wording.format("at another price"), each)
    else:
        shares = (shares // 5 + draw.randint(1, 4)) * 5
        size = f"{shares} shares"
        change, gap = f"for {size}", gaps.SHARES.gap(draw, wording.format("for more shares"), size)
    if price * shares > scene.balance / 2:
        return None
    calls = [
        call("cancel_order", order_id=order_id),
        call("place_order", order_type=order["order_type"], symbol=order["symbol"], price=price, amount=shares),
    ]
    new_id = scene.state.next_order_id
    answer = f"{_cancelled_answer(scene, order_id)} I placed a new one {change}, with the id {new_id}."
    # It has no subject, since "that order" could then be either.
    return Request(wording.format(change), calls, gap=gap, withhold=("cancel_order",), answer=answer)


def _that_order(scene: TradingScene) -> int | None:
    """The order of the previous request, if it can still be cancelled."""
    order_id = scene.subject and scene.subject.order_id
    return int(order_id) if order_id in scene.live_orders() else None


def _status_fact(status: str) -> Fact:
    """An order's status. Another status is wrong only in a phrase such as "status is Cancelled".

    The bare word is not, since a right answer may say that an open order "is pending and can be cancelled".
    """
    others = [other for other in _SYNONYMS if other != status] + list(() if status in LIVE else LIVE)
    rivals = tuple(f"{lead} {other}" for other in others for lead in ("status", "status is", "order was"))
    return Fact(status, about=("status",), also=_SYNONYMS.get(status, ()), rivals=rivals)


def _cancel_wording(scene: TradingScene) -> str:
    return scene.draw.say(
        "Cancel {}.",
        "I've changed my mind about {}. Please call it off.",
        "Stop {} from going through.",
        "On second thought, can you cancel {}?",
        "Please cancel {} before it is filled.",
        "I no longer want {}, so have it cancelled.",
    )


def _cancelled_answer(scene: TradingScene, order_id: int) -> str:
    answers = ("I've cancelled order {}.", "Order {} is cancelled.", "Order {} has been cancelled.")
    return scene.draw.choice(answers).format(order_id)
