"""For `Mixed`: the values that Trading provides, and the requests that use another domain's value."""

from envtune_gym.authoring import Request, SharedValue, call
from envtune_gym.domains.trading.requests.account import MIN_BALANCE, transfer_request
from envtune_gym.domains.trading.requests.new_orders import order_request
from envtune_gym.domains.trading.scene import TradingScene


def share_price(scene: TradingScene) -> SharedValue | None:
    """A stock's price."""
    company = scene.pick_company()
    if company is None:
        return None
    phrase, statement = f"the current share price of {company.phrase}", "The shares trade at {} dollars"
    return SharedValue(phrase, company.quote_look_up, company.stock["price"], "dollars", statement)


def symbol_of_company(scene: TradingScene) -> SharedValue | None:
    """A company's symbol."""
    company = scene.pick_new_company()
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
    shares = scene.state.orders[order_id]["amount"]
    return SharedValue(phrase, calls, shares, "number", "My order was for {} shares")


def transfer_as_much(scene: TradingScene, shared: SharedValue) -> Request | None:
    """Deposit or withdraw that many dollars."""
    if shared.kind != "dollars" or isinstance(shared.value, str) or not 1 <= shared.value <= 100_000:
        return None
    if scene.balance - shared.value >= MIN_BALANCE and scene.draw.chance(0.5):
        change = -shared.value
        wording = scene.draw.say(
            "Withdraw from my brokerage account a sum equal to {}.",
            "I need money paid out of my brokerage account: exactly as much as {}.",
            "Take an amount matching {} out of my brokerage account.",
        )
    else:
        change = shared.value
        wording = scene.draw.say(
            "Deposit into my brokerage account a sum equal to {}.",
            "Pay some money into my brokerage account: exactly as much as {}.",
            "Add an amount matching {} to my brokerage account.",
        )
    return transfer_request(scene, wording.format(shared.phrase), change)


def buy_as_many(scene: TradingScene, shared: SharedValue) -> Request | None:
    """Buy that many shares."""
    count = shared.value
    if shared.kind != "number" or isinstance(count, str) or count < 1 or count % 1:
        return None
    stocks = scene.state.stocks
    company = scene.pick_company(lambda symbol: stocks[symbol]["price"] * count <= scene.balance / 2)
    if company is None:
        return None
    wording = scene.draw.say(
        "Buy shares of {company} at the current price. The quantity should equal {count}.",
        "Take {count}, and buy that many shares of {company} at the current price.",
        "At the market price, buy me as many shares of {company} as {count}.",
    ).replace("{count}", shared.phrase)
    request = order_request(scene, wording, company, "Buy", company.stock["price"], int(count))
    return request.after(*company.quote_look_up)
