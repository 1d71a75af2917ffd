"""Requests about the account's details, transactions and balance."""

from dataclasses import replace

from envtune_gym.authoring import Draw, Fact, Gap, Request, call, prerequisite
from envtune_gym.domains.trading.initial_state import day_of
from envtune_gym.domains.trading.market import NOW
from envtune_gym.domains.trading.records import Transaction
from envtune_gym.domains.trading.requests import gaps
from envtune_gym.domains.trading.scene import LONGEST_LIST, TradingScene, money
from envtune_gym.generation.wording import MONTHS, listing, spoken_date

# No request takes the balance below this, so that later ones can still buy shares.
MIN_BALANCE = 6000


def show_account(scene: TradingScene) -> Request | None:
    """Tell the account's balance, number or linked card."""
    if scene.called & {"get_account_info", "fund_account", "withdraw_funds"}:  # each tells the balance
        return None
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
    text = scene.draw.say(
        f"Tell me the {wanted} of my brokerage account.",
        f"Remind me of my brokerage account's {wanted}.",
        f"Can you look up the {wanted} on my brokerage account?",
        f"I need the {wanted} of my account with the broker.",
        f"Please check my trading account's {wanted}.",
        f"I'd like to know the {wanted} of my brokerage account.",
    )
    # The last three also reveal the balance, in a result or an error.
    withhold = ("get_account_info", "fund_account", "withdraw_funds", "place_order")
    answer = f"Your {scene.draw.choice(('account', 'brokerage account'))} {stated}."
    return Request(text, [call("get_account_info")], withhold=withhold, facts=facts, answer=answer)


def statement(scene: TradingScene) -> Request | None:
    """Report the transactions between two dates, since one date, or all of them."""
    draw = scene.draw
    past = [transaction for transaction in scene.state.transactions if day_of(transaction) < NOW.date()]
    # Each bound is the day of a transaction, so that a date that is one day late changes the result.
    start, stop = sorted(draw.sample(range(1, len(past)), 2))
    first, end = day_of(past[start]), day_of(past[stop])
    style = str(draw.random())  # one seed for the three dates, so that they have the same format
    since, until, today = (spoken_date(Draw(style, test=False), day) for day in (first, end, NOW.date()))
    # After a transfer the period has to end before today, as correct solutions may record it differently.
    if draw.chance(0.7) or scene.called & {"fund_account", "withdraw_funds"}:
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
    wording = draw.say(
        f"Pull up my brokerage transactions {{}}, and give me {wanted}.",
        f"Look at my brokerage deposits and withdrawals {{}}. I need {wanted}.",
        f"Get my brokerage account's transactions {{}}, and tell me {wanted}.",
        f"My accountant is asking about my brokerage transactions {{}}. Please find {wanted}.",
        f"Go through the transactions on my trading account {{}}, and report {wanted}.",
        f"For my brokerage transactions {{}}, I'd like to know {wanted}.",
    )
    vague = wording.format("in my reporting period")
    return Request(
        wording.format(period),
        [call("get_transaction_history", **dates)],
        gap=gaps.PERIOD.gap(draw, vague, f"the days {period}") if dates else None,
        withhold=("get_transaction_history",),
        aside=draw.say(f"Today is {today}.", f"It's {today} today.", f"Today's date is {today}."),
        facts=facts,
        answer=answer,
    )


def deposit(scene: TradingScene) -> Request | None:
    """Deposit a sum."""
    wording = scene.draw.say(
        "Put {} into my brokerage account.",
        "I'd like to add {} to my brokerage account.",
        "My bonus came through, so deposit {} with my broker.",
        "Can you pay {} into my brokerage account?",
        "Please transfer {} into my trading account.",
        "I want to fund my brokerage account with {}.",
    )
    return _stated_transfer(scene, wording, scene.draw.randrange(250, 10_000, 50))


def withdraw(scene: TradingScene) -> Request | None:
    """Withdraw a sum."""
    amount = scene.draw.randrange(100, 5000, 50)
    if scene.balance - amount < MIN_BALANCE:
        return None
    wording = scene.draw.say(
        "Take {} out of my brokerage account.",
        "I have a bill to pay. Please withdraw {} from my brokerage account.",
        "I need {} paid out from my brokerage balance.",
        "Can you withdraw {} from my brokerage account?",
        "Please move {} out of my trading account.",
        "I want to draw {} from my brokerage account.",
    )
    return _stated_transfer(scene, wording, -amount)


def reach_balance(scene: TradingScene) -> Request | None:
    """Deposit or withdraw enough to reach a target balance."""
    draw = scene.draw
    target = (int(scene.balance // 500) + draw.choice((-6, -3, -1, 2, 3, 5, 8, 12))) * 500
    if target < MIN_BALANCE:
        return None
    if draw.chance(0.3):
        wording = draw.say(
            "Bring my brokerage balance to exactly {}, paying in or withdrawing as needed.",
            "I want my brokerage cash to be precisely {}, whichever way money has to move.",
            "Deposit or withdraw whatever it takes for my brokerage balance to end at exactly {}.",
        )
        withhold: tuple[str, ...] = ("fund_account", "withdraw_funds")
    elif target > scene.balance:
        wording = draw.say(
            "Top my brokerage balance up to exactly {}.",
            "Pay in just enough for my brokerage account to reach {}.",
            "My brokerage balance falls short of {}. Deposit the exact difference.",
        )
        withhold = ("fund_account",)
    else:
        wording = draw.say(
            "Withdraw everything above {} from my brokerage account.",
            "Bring my brokerage balance down to exactly {}, and pay me out the rest.",
            "Take out whatever my brokerage account holds beyond {}.",
        )
        withhold = ("withdraw_funds",)
    gap = gaps.TARGET.gap(draw, wording.format("my target"), money(target))
    request = transfer_request(scene, wording.format(money(target)), round(target - scene.balance, 2), gap)
    return replace(request, withhold=withhold).after(prerequisite("get_account_info"))


def transfer_by_balance(scene: TradingScene) -> Request | None:
    """Deposit if the balance is under a threshold, and otherwise withdraw."""
    draw = scene.draw
    limit = (round(scene.balance / 1000) + draw.choice((-3, -2, -1, 1, 2, 3))) * 1000
    paid_in, paid_out = draw.randrange(500, 5000, 100), draw.randrange(150, 2000, 100)
    if scene.level < 2 or scene.balance - paid_out < MIN_BALANCE:
        return None
    wording = draw.say(
        "If my brokerage balance is under {limit}, deposit {more}. If not, withdraw {less}.",
        "Take {less} out of my brokerage account if it holds more than {limit}, and otherwise pay in {more}.",
        "Check my brokerage cash: withdraw {less} if it's over {limit}, or else add {more} to it.",
    )
    words = {"limit": money(limit), "more": money(paid_in), "less": money(paid_out)}
    change, side = (paid_in, "under") if scene.balance < limit else (-paid_out, "over")
    vague = wording.format_map(words | {"more" if change > 0 else "less": "some money"})
    gap = gaps.AMOUNT.gap(draw, vague, money(abs(change)))
    request = transfer_request(scene, wording.format_map(words), change, gap)
    answer = f"Your balance was {side} {money(limit)}. {request.answer}"
    request = replace(request, withhold=("fund_account", "withdraw_funds"), answer=answer)
    return request.after(prerequisite("get_account_info"))


def transfer_request(scene: TradingScene, text: str, change: float, gap: Gap | None = None) -> Request:
    """A request to deposit `change` dollars, or to withdraw them if it is negative."""
    tool, verb = ("fund_account", "deposited") if change > 0 else ("withdraw_funds", "withdrawn")
    amount, balance = money(abs(change)), money(round(scene.balance + change, 2))
    answers = (
        f"I've {verb} {amount}. Your balance is now {balance}.",
        f"{amount} has been {verb}, which brings your balance to {balance}.",
        f"I've {verb} {amount}, so the account now holds {balance}.",
    )
    calls = [call(tool, amount=abs(change))]
    return Request(text, calls, gap=gap, withhold=(tool,), answer=scene.draw.choice(answers))


def _stated_transfer(scene: TradingScene, wording: str, change: int) -> Request:
    vague, dollars = wording.format(scene.draw.choice(("money", "cash", "some money"))), money(abs(change))
    return transfer_request(scene, wording.format(dollars), change, gaps.AMOUNT.gap(scene.draw, vague, dollars))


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
