"""Requests that show, cancel or replace existing orders."""

from typing import Any

from envtune_gym.authoring import Call, Fact, Request, call, prerequisite
from envtune_gym.domains.trading.records import LIVE
from envtune_gym.domains.trading.requests import gaps
from envtune_gym.domains.trading.scene import LONGEST_LIST, Subject, TradingScene, money
from envtune_gym.generation.gaps import Detail
from envtune_gym.generation.phrasing import ask_for, ask_to
from envtune_gym.generation.scene import require
from envtune_gym.generation.wording import listing

_MY_ORDER = "my stock order"
_SYNONYMS = {"Completed": ("complete", "filled", "executed"), "Cancelled": ("canceled",)}
_WHY = ("I've lost track.", "I'm updating my spreadsheet.", "I never got a confirmation.")


def list_orders(scene: TradingScene) -> Request:
    """List the ids of all orders, or of the three oldest."""
    require("get_order_history" not in scene.called)
    ids, which = list(scene.state.orders), "all {} stock orders"
    rivals: tuple[int, ...] = ()
    if len(ids) > LONGEST_LIST:
        ids, rivals, which = ids[:3], tuple(ids[4:8]), "{} three oldest stock orders"
    noun = scene.draw.choice(("ids", "order numbers"))
    text = ask_for(scene.draw, f"the {noun} of {which.format('my')}", *_WHY)
    answer = f"The ids of {which.format('your')} are {{}}." if ids[1:] else "You have just one order, {}."
    calls, facts = [call("get_order_history")], [Fact(tuple(ids), rivals=rivals)]
    withhold = ("get_order_history", "get_order_details")  # the error for an unknown id lists them too
    return scene.ask(text, calls, answer.format(listing(ids)), withhold=withhold, facts=facts)


def show_order(scene: TradingScene) -> Request:
    """Tell the size, price and status of the latest order, the only one, or one given by its id."""
    draw, ids = scene.draw, list(scene.state.orders)
    if scene.level and not scene.placed and draw.chance(0.5):
        order_id, look_up = ids[-1], [prerequisite("get_order_history")]
        which = gaps.ORDER.detail("my most recent stock order" if ids[1:] else _MY_ORDER, None)
    else:
        order_id, look_up = draw.choice(ids), []
        which = _by_id(scene, order_id, "one of my stock orders" if len(ids) > 2 else None)
    require(order_id not in scene.discussed and order_id not in scene.placed)
    wording = draw.say(
        f"What's the status of {which}? And remind me how many shares it was for, and at what price.",
        f"I can't remember what I put in {which}. How many shares, at what price, and what's its status?",
        f"Quantity, price and status of {which}, please.",
        f"Where does {which} stand? I need its status, its price and the number of shares.",
    )
    order = scene.state.orders[order_id]
    shares, price, status = order["amount"], order["price"], order["status"].lower()
    terms = f"{order['order_type'].lower()} {shares} shares of {order['symbol']} at {money(price)}"
    answers = (f"Your order to {terms} is {status}.", f"Order {order_id}, to {terms}, is {status}.")
    figures = [Fact(shares, about=("share", "quantity", "amount")), Fact(price, about=("price",))]
    facts = [*figures, _status_fact(order["status"])]
    calls = [*look_up, call("get_order_details", order_id=order_id)]
    return scene.ask(wording, calls, answers, which, subject=Subject(order["symbol"], order_id), facts=facts)


def cancel(scene: TradingScene) -> Request:
    """Cancel the only unfilled order, or one given by its id."""
    orders, live = scene.state.orders, [each for each in scene.live_orders() if each not in scene.placed]
    order_id = scene.pick(live)
    if len(live) == 1 and scene.level and not scene.an_order_came_up and scene.draw.chance(0.8):
        search = _search(list(orders) if len(orders) > 1 else [])
        return _cancel_request(scene, _MY_ORDER, order_id, search)
    which = _by_id(scene, order_id, _MY_ORDER if len(live) > 1 else None)
    return _cancel_request(scene, str(which), order_id, [], which)


def cancel_by_company(scene: TradingScene) -> Request:
    """Find the one unfilled order for a company, and cancel it."""
    require(scene.level)
    orders, live = scene.state.orders, scene.live_orders()
    symbols = [orders[order_id]["symbol"] for order_id in live]
    order_id = scene.pick([order_id for order_id in live if symbols.count(orders[order_id]["symbol"]) == 1])
    company = scene.mention_company(orders[order_id]["symbol"])
    status, search = "pending", []  # as the result of placing it said
    if order_id not in scene.placed:
        status = orders[order_id]["status"].lower()
        search = _search([each for each in reversed(orders) if each >= order_id and each not in scene.placed])
    alike = sum(orders[other]["status"].lower() == status for other in live)
    which = company.detail if alike > 1 and company.look_up and not scene.an_order_came_up else None
    phrase, search = f"my recent {status} order for {company}", [*company.look_up, *search]
    return _cancel_request(scene, phrase, order_id, search, which, subject=Subject(company.symbol))


def review_that(scene: TradingScene) -> Request:
    """Tell the status of the order that was just placed."""
    order_id = _that_order(scene)
    require(order_id not in scene.discussed)
    text = scene.draw.say(
        "Has anything happened with that order since? Check its status again.",
        "I'm impatient, I know. Look that order up again: what's its status?",
        "Check with the broker what status that order has now.",
        "Could you refresh that order and give me its latest status?",
    )
    status = scene.state.orders[order_id]["status"]
    answers = (f"Order {order_id} is {status.lower()}.", f"The broker shows it as {status.lower()}.")
    calls = [call("get_order_details", order_id=order_id)]
    return scene.ask(text, calls, answers, subject=scene.subject, facts=[_status_fact(status)])


def cancel_that(scene: TradingScene) -> Request:
    """Cancel the order just discussed."""
    order_id = _that_order(scene)
    # With other orders live, an agent might fairly ask which "my order" is.
    phrase = _MY_ORDER if len(scene.live_orders()) == 1 else "that order"
    return _cancel_request(scene, phrase, order_id, [], subject=Subject(scene.subject.symbol))


def replace_that(scene: TradingScene) -> Request:
    """Replace the order just discussed with one at another price or of another size."""
    draw, order_id = scene.draw, _that_order(scene)
    order = scene.state.orders[order_id]
    price, shares = order["price"], order["amount"]
    if draw.chance(0.5):
        price = int(price) + draw.choice((-2.5, -1, 1.5, 2))
        change = gaps.PRICE.detail(f"at {money(price)} a share", "at another price", f"{money(price)} a share")
    else:
        shares = (shares // 5 + draw.randint(1, 4)) * 5
        change = gaps.SHARES.detail(f"for {shares} shares", "for more shares", f"{shares} shares")
    require(price * shares <= scene.balance / 2)
    wording = draw.say(
        f"Replace that order with one {change}, keeping everything else the same.",
        f"Oh no, that order should have been {change}. Cancel it and put it in again, otherwise unchanged.",
        f"Can you redo that order {change}? Cancel the old one, and keep its other terms.",
        f"My mistake. Cancel that order, and place the same one again {change}.",
        f"Hang on, I wanted that order {change}. Swap it for a new one, and change nothing else.",
        f"I'd like that order cancelled and resubmitted {change}, with nothing else changed.",
    )
    place = call(
        "place_order", order_type=order["order_type"], symbol=order["symbol"], price=price, amount=shares
    )
    answer = f"I've cancelled order {order_id}, and placed order {scene.state.next_order_id} {change.phrase}."
    calls = [call("cancel_order", order_id=order_id), place]
    # It has no subject, since "that order" could then be either.
    return scene.ask(wording, calls, answer, change, withhold=("cancel_order",))


def _that_order(scene: TradingScene) -> int:
    """The order of the previous request. It has to be one that can still be cancelled."""
    require(scene.subject and scene.subject.order_id in scene.live_orders())
    return int(scene.subject.order_id)


def _by_id(scene: TradingScene, order_id: int, vague: str | None) -> Detail:
    """An order by its id. Once an order has come up, `vague` words would be taken for that one."""
    phrase = f"{'order' if scene.an_order_came_up else _MY_ORDER} {order_id}"
    return gaps.ORDER.detail(phrase, None if scene.an_order_came_up else vague, f"order {order_id}")


def _search(ids: list[int]) -> list[Call]:
    return [prerequisite("get_order_history"), *(prerequisite("get_order_details", order_id=n) for n in ids)]


def _status_fact(status: str) -> Fact:
    """An order's status. Another status is wrong only in a phrase such as "status is Cancelled".

    The bare word is not, since a right answer may say that an open order "is pending and can be cancelled".
    """
    others = [other for other in _SYNONYMS if other != status] + list(() if status in LIVE else LIVE)
    rivals = tuple(f"{lead} {other}" for other in others for lead in ("status", "status is", "order was"))
    return Fact(status, about=("status",), also=_SYNONYMS.get(status, ()), rivals=rivals)


def _cancel_request(
    scene: TradingScene, phrase: str, order_id: int, search: list[Call], *details: Detail | None, **fields: Any
) -> Request:
    action = scene.draw.say("cancel {}", "call off {}", "cancel {} before it fills", "get {} cancelled")
    reasons = ("I've changed my mind.", "I'm getting cold feet.", "I was too hasty.", "My adviser says no.")
    answers = (f"I've cancelled order {order_id}.", f"Order {order_id} is cancelled.")
    calls = [*search, call("cancel_order", order_id=order_id)]
    return scene.ask(ask_to(scene.draw, action.format(phrase), *reasons), calls, answers, *details, **fields)
