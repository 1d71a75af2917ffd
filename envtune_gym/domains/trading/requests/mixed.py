"""For `Mixed`: the values that Trading provides, and the requests that use another domain's value."""

from envtune_gym.authoring import Request, SharedValue, call
from envtune_gym.domains.trading.requests.account import MIN_BALANCE, transfer_request
from envtune_gym.domains.trading.requests.new_orders import order_request
from envtune_gym.domains.trading.scene import TradingScene
from envtune_gym.generation.scene import require


def share_price(scene: TradingScene) -> SharedValue:
    """A stock's price."""
    company = scene.pick_company()
    phrase, statement = f"the current share price of {company.detail.phrase}", "The shares trade at {} dollars"
    return SharedValue(phrase, company.quote_look_up, company.stock["price"], "dollars", statement)


def symbol_of_company(scene: TradingScene) -> SharedValue:
    """A company's symbol."""
    company = scene.pick_new_company()
    phrase = f"the stock symbol of {company.name}"
    return SharedValue(phrase, company.look_up, company.symbol, "text", f"{company.name} trades as {{}}")


def cash_balance(scene: TradingScene) -> SharedValue:
    """The account's balance."""
    require(scene.balance == scene.state.account["balance"])  # else it would be shown with float noise
    phrase, statement = "the cash balance of my brokerage account", "I have {} dollars to invest"
    return SharedValue(phrase, [call("get_account_info")], scene.balance, "dollars", statement)


def size_of_order(scene: TradingScene) -> SharedValue:
    """The number of shares in an order."""
    order_id = scene.draw.choice([known for known in scene.state.orders if known not in scene.placed])
    phrase = f"the number of shares in my stock order {order_id}"
    calls = [call("get_order_details", order_id=order_id)]
    shares = scene.state.orders[order_id]["amount"]
    return SharedValue(phrase, calls, shares, "number", "My order was for {} shares")


def transfer_as_much(scene: TradingScene, shared: SharedValue) -> Request:
    """Deposit or withdraw that many dollars."""
    require(shared.kind == "dollars" and 1 <= float(shared.value) <= 100_000)
    dollars, draw = float(shared.value), scene.draw
    is_payout = scene.balance - dollars >= MIN_BALANCE and draw.chance(0.5)
    action = "withdraw that much from" if is_payout else "deposit that much in"
    look = draw.say("Find {}", "Check {}", "Look up {}").format(shared.phrase)
    wording = f"{look}, then {action} my brokerage account, to the cent."
    return transfer_request(scene, wording, -dollars if is_payout else dollars)


def buy_as_many(scene: TradingScene, shared: SharedValue) -> Request:
    """Buy that many shares."""
    require(shared.kind == "number" and float(shared.value) >= 1 and float(shared.value) % 1 == 0)
    count, stocks = int(shared.value), scene.state.stocks
    company = scene.pick_company(lambda symbol: stocks[symbol]["price"] * count <= scene.balance / 2)
    wording = scene.draw.say(
        f"Just for luck, take {shared.phrase} and buy that many shares of {company} at market price.",
        f"Find {shared.phrase}, and buy that many shares of {company} at the current price.",
        f"I made a bet to buy as many shares of {company} as {shared.phrase}. Do it, at the market price.",
    )
    request = order_request(scene, wording, company, "Buy", company.stock["price"], count)
    return request.after(*company.quote_look_up)
