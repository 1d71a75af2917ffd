"""Requests about the account's details, transactions and balance."""

from dataclasses import replace

from envtune_gym.authoring import Draw, Fact, Request, call, prerequisite
from envtune_gym.domains.trading.initial_state import day_of
from envtune_gym.domains.trading.market import NOW
from envtune_gym.domains.trading.records import Transaction
from envtune_gym.domains.trading.requests import gaps
from envtune_gym.domains.trading.scene import LONGEST_LIST, TradingScene, money
from envtune_gym.generation.gaps import Detail
from envtune_gym.generation.phrasing import ask_for, ask_to, with_slip
from envtune_gym.generation.scene import require
from envtune_gym.generation.wording import MONTHS, listing, spoken_date

# No request takes the balance below this, so that later ones can still buy shares.
MIN_BALANCE = 6000
_TRANSFERS = ("fund_account", "withdraw_funds")


def show_account(scene: TradingScene) -> Request:
    """Tell the account's balance, number or linked card."""
    require(scene.called.isdisjoint(("get_account_info", *_TRANSFERS)))  # each tells the balance
    account, card = scene.state.account, str(scene.state.account["binding_card"])
    balance = Fact(scene.balance, about=("balance", "cash"))
    number = Fact(account["account_id"], about=("number", "id"), exact=True)
    holds = f"holds {money(scene.balance)} in cash"
    wanted, facts, stated = scene.draw.choice(
        (
            ("cash balance", [balance], holds),
            ("number and balance", [number, balance], f"has the number {number.value} and {holds}"),
            ("linked card", [Fact(card, also=(card[-4:],))], f"is linked to the card ending in {card[-4:]}"),
        )
    )
    reasons = ("I'm updating my records.", "It's for a loan application.", "My accountant is asking.")
    text = ask_for(scene.draw, f"the {wanted} of my brokerage account", *reasons)
    withhold = ("get_account_info", *_TRANSFERS, "place_order")  # the others reveal the balance too
    answers = (f"Your account {stated}.", f"Your brokerage account {stated}.")
    return scene.ask(text, [call("get_account_info")], answers, withhold=withhold, facts=facts)


def statement(scene: TradingScene) -> Request:
    """Report the transactions between two dates, since one date, or all of them."""
    draw = scene.draw
    past = [transaction for transaction in scene.state.transactions if day_of(transaction) < NOW.date()]
    # Each bound is the day of a transaction, so that a date that is one day late changes the result.
    start, stop = sorted(draw.sample(range(1, len(past)), 2))
    first, end = day_of(past[start]), day_of(past[stop])
    style = str(draw.random())  # one seed for the three dates, so that they have the same format
    since, until, today = (spoken_date(Draw(style, test=False), day) for day in (first, end, NOW.date()))
    # After a transfer the period has to end before today, as correct solutions may record it differently.
    if draw.chance(0.7) or scene.called.intersection(_TRANSFERS):
        dates = {"start_date": first.isoformat(), "end_date": end.isoformat()}
        period = draw.say(
            f"from {since} up to but not including {until}",
            f"on or after {since} and before {until}",
            f"between {since} and {until}, counting the first day but not the last",
        )
    elif draw.chance(0.5):
        dates, period, stop = {"start_date": first.isoformat()}, f"from {since} onward", len(past)
    else:
        dates, period, start, stop = {}, "going all the way back", 0, len(past)
    wanted, facts, answer = _summary(draw, past[start:stop], outside=past[:start][-2:] + past[stop:][:2])
    when = gaps.PERIOD.detail(period, "in my reporting period" if dates else None, f"the days {period}")
    wording = draw.say(
        f"Pull up the transactions on {scene.account} {when}, and give me {wanted}.",
        f"I'm doing my taxes. Look at the deposits and withdrawals on {scene.account} {when}: I need {wanted}.",
        f"My accountant is asking about the transactions on {scene.account} {when}. Can you get me {wanted}?",
        f"My records don't add up. Check the transactions on {scene.account} {when}, and tell me {wanted}.",
    )
    aside = draw.say(f"Today is {today}.", f"It's {today} today.", f"Today's date is {today}.")
    calls = [call("get_transaction_history", **dates)]
    return scene.ask(wording, calls, answer, when, aside=aside, facts=facts)


def deposit(scene: TradingScene) -> Request:
    """Deposit a sum."""
    action = scene.draw.say("put {} into {}", "deposit {} in {}", "add {} to {}", "transfer {} into {}")
    reasons = ("My bonus came through.", "I just got paid.", "I sold my old bike.", "My tax refund arrived.")
    return _stated_transfer(scene, action, scene.draw.randrange(250, 10_000, 50), reasons)


def withdraw(scene: TradingScene) -> Request:
    """Withdraw a sum."""
    action = scene.draw.say("take {} out of {}", "withdraw {} from {}", "move {} out of {}")
    reasons = ("I have a bill to pay.", "The roof needs fixing.", "Rent is due.", "The vet wasn't cheap.")
    return _stated_transfer(scene, action, -scene.draw.randrange(100, 5000, 50), reasons)


def reach_balance(scene: TradingScene) -> Request:
    """Deposit or withdraw enough to reach a target balance."""
    draw, account = scene.draw, scene.account
    target = (int(scene.balance // 500) + draw.choice((-6, -3, -1, 2, 3, 5, 8, 12))) * 500
    require(target >= MIN_BALANCE)
    goal = gaps.TARGET.detail("my target of " * draw.chance(0.5) + money(target), "my target", money(target))
    if either_way := draw.chance(0.3):
        wording = draw.say(
            f"I like round numbers. Get the cash in {account} to {goal}, paying in or withdrawing as needed.",
            f"The cash in {account} should be right at {goal}. Move money in or out to get it there.",
            f"Deposit or withdraw whatever it takes for {account} to end at {goal}.",
        )
    elif target > scene.balance:
        action = draw.say("top {} up to {}", "pay in just enough for {} to reach {}", "bring {} up to {}")
        wording = ask_to(draw, action.format(account, goal), "I've let it run low.", "I want cash at hand.")
    else:
        action = draw.say("withdraw everything above {1} from {0}", "take out whatever {0} holds beyond {1}")
        wording = ask_to(draw, action.format(account, goal), "I hate idle cash.", "My bank pays more interest.")
    request = transfer_request(scene, wording, round(target - scene.balance, 2), goal)
    withhold = _TRANSFERS if either_way else request.withhold
    return replace(request, withhold=withhold).after(prerequisite("get_account_info"))


def transfer_by_balance(scene: TradingScene) -> Request:
    """Deposit if the balance is under a threshold, and otherwise withdraw."""
    draw, account = scene.draw, scene.account
    limit = (round(scene.balance / 1000) + draw.choice((-3, -2, -1, 1, 2, 3))) * 1000
    paid_in, paid_out = draw.randrange(500, 5000, 100), draw.randrange(150, 2000, 100)
    require(scene.level >= 2 and scene.balance - paid_out >= MIN_BALANCE)
    more, less = gaps.DEPOSIT.detail(money(paid_in), "some money"), gaps.PAYOUT.detail(money(paid_out), "money")
    wording = draw.say(
        f"If the cash in {account} is under {money(limit)}, deposit {more}. If not, withdraw {less}.",
        f"Take {less} out of {account} if it has over {money(limit)} in cash, or else pay in {more}.",
        f"Check the cash in {account}: withdraw {less} if it's over {money(limit)}, and otherwise add {more}.",
    )
    change, side, amount = (paid_in, "under", more) if scene.balance < limit else (-paid_out, "over", less)
    request = transfer_request(scene, wording, change, amount)
    answer = f"Your balance was {side} {money(limit)}. {request.answer}"
    return replace(request, withhold=_TRANSFERS, answer=answer).after(prerequisite("get_account_info"))


def transfer_request(scene: TradingScene, wording: str, change: float, *details: Detail) -> Request:
    """A request to deposit `change` dollars, or to withdraw them if it is negative."""
    require(change > 0 or scene.balance + change >= MIN_BALANCE)
    tool, verb = ("fund_account", "deposited") if change > 0 else ("withdraw_funds", "withdrawn")
    amount, balance = money(abs(change)), money(round(scene.balance + change, 2))
    answers = (
        f"I've {verb} {amount}. Your balance is now {balance}.",
        f"{amount} has been {verb}, which brings your balance to {balance}.",
    )
    return scene.ask(wording, [call(tool, amount=abs(change))], answers, *details)


def _stated_transfer(scene: TradingScene, action: str, change: int, reasons: tuple[str, ...]) -> Request:
    dollars, vague = money(abs(change)), scene.draw.choice(("money", "cash", "some money"))
    amount = gaps.AMOUNT.detail(with_slip(scene, dollars, money(abs(change) + 200)), vague, dollars)
    wording = ask_to(scene.draw, action.format(amount, scene.account), *reasons)
    return transfer_request(scene, wording, change, amount)


def _summary(draw: Draw, within: list[Transaction], outside: list[Transaction]) -> tuple[str, list[Fact], str]:
    """What the user asks about a period's transactions, the facts that answer it, and the oracle's answer."""
    wanted, opening = "the amount of each", draw.choice(("That period has", "I found"))
    if len(within) > LONGEST_LIST:
        wanted, opening = "the amount of the largest one", "The largest was"
        ordered = sorted(within, key=lambda transaction: transaction["amount"])
        within, outside = ordered[-1:], ordered[1:4]
    amounts = [transaction["amount"] for transaction in within]
    others = [other["amount"] for other in outside if other["amount"] not in amounts]
    rivals: tuple[float | str, ...] = (*others, *map(money, others))
    # A statement may show a withdrawal with a minus.
    facts = [Fact(amount, also=(-amount,), rivals=rivals) for amount in amounts]
    return wanted, facts, f"{opening} {listing(list(map(_describe, within)))}."


def _describe(transaction: Transaction) -> str:
    day = day_of(transaction)
    return f"a {transaction['type']} of {money(transaction['amount'])} on {MONTHS[day.month - 1]} {day.day}"
