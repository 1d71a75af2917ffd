"""Kinds of request about the account: its login, its statements and its money."""

from envtune_gym.authoring import Call, Draw, Fact, Postcondition, Request, SharedValue, call, prerequisite
from envtune_gym.domains.trading import gaps
from envtune_gym.domains.trading.market import NOW
from envtune_gym.domains.trading.records import Transaction
from envtune_gym.domains.trading.scene import LONGEST_LIST, TradingScene, money
from envtune_gym.domains.trading.worlds import day_of
from envtune_gym.generation.wording import MONTHS, listing, spoken_date

# No request leaves less, so that later ones can still buy.
_RESERVE = 6000
_LOGGED_IN = ("logged in", "signed in", "logged into", "signed into", "logged on", "authenticated", "active")
_LOGGED_OUT = ("logged out", "signed out", "logged off", "inactive", "expired")


def am_i_logged_in(scene: TradingScene) -> Request | None:
    """Check whether the user is logged in."""
    logged_in = scene.state.authenticated
    # Most level-0 worlds are logged in, and a blind "yes" must not pay.
    if not scene.opening or (logged_in and not scene.level and scene.draw.chance(0.6)):
        return None
    text = scene.draw.say(
        "Am I logged in to my brokerage account?",
        "Check whether I'm signed in with the broker.",
        "Is my brokerage session active?",
        "Can you see if I'm logged in at the brokerage?",
        "Am I currently signed in to my trading account?",
        "Please find out whether I'm logged in with my broker.",
    )
    answer = scene.draw.choice(
        ("{}, you're {}logged in.", "{}, you are {}signed in to your brokerage account.")
    )
    return Request(
        text,
        [call("trading_get_login_status")],
        facts=[Fact(logged_in, about=_LOGGED_IN, rivals=_LOGGED_OUT)],
        answer=answer.format(*(("Yes", "") if logged_in else ("No", "not "))),
    )


def log_in(scene: TradingScene) -> Request | None:
    """Log in."""
    if scene.state.authenticated or scene.gave_details:
        return None
    username, password = scene.user.username, scene.user.password
    wording = scene.draw.say(
        "Log me in to my brokerage account as {}.",
        "Please sign me in with the broker, under the username {}.",
        "Open a brokerage session for the user {}.",
        "I'm {} at the brokerage. Can you log me in?",
        "Sign in to my trading account, {}.",
        "I'd like to be logged in with my broker as {}.",
    )
    gap = gaps.password(scene.draw, wording.format(username), password)
    return Request(
        f"{gap.vague} {gap.supply}",
        [call("trading_login", username=username, password=password)],
        # Later on, the user may have given the same password for another service.
        gap if scene.opening else None,
        ("trading_login",),
        postconditions=(Postcondition("trading", "authenticated", True),),
        answer=scene.draw.choice(("You're logged in as {}.", "I've logged you in as {}.")).format(username),
    )


def log_out(scene: TradingScene) -> Request | None:
    """Log out."""
    if not scene.state.authenticated or (scene.opening and scene.level):
        return None
    text = scene.draw.say(
        "Log me out of my brokerage account.",
        "I'm stepping away, so please end my session with the broker.",
        "Sign me out of the brokerage for now.",
        "Don't leave me logged in at the brokerage; this computer is shared.",
        "Please log out of my trading account.",
        "I'd like to be signed out at my broker.",
    )
    return Request(
        text,
        [call("trading_logout")],
        withhold=("trading_logout",),
        postconditions=(Postcondition("trading", "authenticated", False),),
        answer=scene.draw.choice(("You're logged out.", "I've logged you out of your brokerage account.")),
    )


def show_account(scene: TradingScene) -> Request | None:
    """Tell the account's balance, number or card."""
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
    # The others give the balance away when they succeed or fail.
    withhold = ("get_account_info", "fund_account", "withdraw_funds", "place_order")
    answer = f"Your {scene.draw.choice(('account', 'brokerage account'))} {stated}."
    return Request(text, [call("get_account_info")], withhold=withhold, facts=facts, answer=answer)


def statement(scene: TradingScene) -> Request | None:
    """Show the transactions between two dates, since one, or all of them."""
    draw = scene.draw
    past = [transaction for transaction in scene.state.transactions if day_of(transaction) < NOW.date()]
    # Each bound is the day of a transaction, so being a day late gives another result.
    start, stop = sorted(draw.sample(range(1, len(past)), 2))
    first, end = day_of(past[start]), day_of(past[stop])
    style = str(draw.random())  # so that all are written alike
    since, until, today = (spoken_date(Draw(style, test=False), day) for day in (first, end, NOW.date()))
    # Correct routes to a balance may leave different records, so today's are kept out of the period.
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
    return Request(
        wording.format(period),
        [call("get_transaction_history", **dates)],
        gaps.period(draw, wording.format("in my reporting period"), period) if dates else None,
        withhold=("get_transaction_history",),
        aside=draw.say(f"Today is {today}.", f"It's {today} today.", f"Today's date is {today}."),
        facts=facts,
        answer=answer,
    )


def deposit(scene: TradingScene) -> Request | None:
    """Pay in a sum."""
    wording = scene.draw.say(
        "Put {} into my brokerage account.",
        "I'd like to add {} to my brokerage account.",
        "My bonus came through, so deposit {} with my broker.",
        "Can you pay {} into my brokerage account?",
        "Please transfer {} into my trading account.",
        "I want to fund my brokerage account with {}.",
    )
    return _transfer(scene, wording, scene.draw.randrange(250, 10_000, 50))


def withdraw(scene: TradingScene) -> Request | None:
    """Take out a sum."""
    amount = scene.draw.randrange(100, 5000, 50)
    if scene.balance - amount < _RESERVE:
        return None
    wording = scene.draw.say(
        "Take {} out of my brokerage account.",
        "I have a bill to pay. Please withdraw {} from my brokerage account.",
        "I need {} paid out from my brokerage balance.",
        "Can you withdraw {} from my brokerage account?",
        "Please move {} out of my trading account.",
        "I want to draw {} from my brokerage account.",
    )
    return _transfer(scene, wording, -amount)


def reach_balance(scene: TradingScene) -> Request | None:
    """Top the balance up to a figure, or draw it down to one."""
    draw = scene.draw
    target = (int(scene.balance // 500) + draw.choice((-6, -3, -1, 2, 3, 5, 8, 12))) * 500
    if target < _RESERVE:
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
    change = round(target - scene.balance, 2)
    return Request(
        wording.format(money(target)),
        [prerequisite("get_account_info"), _move(change)],
        gaps.target(draw, wording.format("my target"), money(target)),
        withhold,
        answer=_moved(scene, change),
    )


def move_by_balance(scene: TradingScene) -> Request | None:
    """Pay in or take out, depending on the balance."""
    draw = scene.draw
    line = (round(scene.balance / 1000) + draw.choice((-3, -2, -1, 1, 2, 3))) * 1000
    paid_in, paid_out = draw.randrange(500, 5000, 100), draw.randrange(150, 2000, 100)
    if scene.level < 2 or scene.balance - paid_out < _RESERVE:
        return None
    wording = draw.say(
        "If my brokerage balance is under {line}, deposit {more}. If not, withdraw {less}.",
        "Take {less} out of my brokerage account if it holds more than {line}, and otherwise pay in {more}.",
        "Check my brokerage cash: withdraw {less} if it's over {line}, or else add {more} to it.",
    )
    words = {"line": money(line), "more": money(paid_in), "less": money(paid_out)}
    change, side = (paid_in, "under") if scene.balance < line else (-paid_out, "over")
    vague = wording.format_map(words | {"more" if change > 0 else "less": "some money"})
    return Request(
        wording.format_map(words),
        [prerequisite("get_account_info"), _move(change)],
        gaps.money(draw, vague, money(abs(change))),
        ("fund_account", "withdraw_funds"),
        answer=f"Your balance was {side} {money(line)}. {_moved(scene, change)}",
    )


def transfer_as_much(scene: TradingScene, fact: SharedValue) -> Request | None:
    """Pay in or take out that many dollars."""
    if fact.kind != "dollars" or isinstance(fact.value, str) or not 1 <= fact.value <= 100_000:
        return None
    if scene.balance - fact.value >= _RESERVE and scene.draw.chance(0.5):
        change = -fact.value
        wording = scene.draw.say(
            "Withdraw from my brokerage account a sum equal to {}.",
            "I need money paid out of my brokerage account: exactly as much as {}.",
            "Take an amount matching {} out of my brokerage account.",
        )
    else:
        change = fact.value
        wording = scene.draw.say(
            "Deposit into my brokerage account a sum equal to {}.",
            "Pay some money into my brokerage account: exactly as much as {}.",
            "Add an amount matching {} to my brokerage account.",
        )
    made = _move(change)
    return Request(wording.format(fact.phrase), [made], withhold=(made.name,), answer=_moved(scene, change))


def _move(change: float) -> Call:
    return call("fund_account" if change > 0 else "withdraw_funds", amount=abs(change))


def _moved(scene: TradingScene, change: float) -> str:
    answer = scene.draw.choice(
        (
            "I've {verb} {sum}. Your balance is now {balance}.",
            "{sum} has been {verb}, which brings your balance to {balance}.",
            "I've {verb} {sum}, so the account now holds {balance}.",
        )
    )
    verb, balance = "deposited" if change > 0 else "withdrawn", round(scene.balance + change, 2)
    return answer.format(verb=verb, sum=money(abs(change)), balance=money(balance))


def _transfer(scene: TradingScene, wording: str, change: int) -> Request:
    made, dollars = _move(change), money(abs(change))
    gap = gaps.money(scene.draw, wording.format(scene.draw.choice(("money", "cash", "some money"))), dollars)
    return Request(wording.format(dollars), [made], gap, (made.name,), answer=_moved(scene, change))


def _summary(draw: Draw, within: list[Transaction], outside: list[Transaction]) -> tuple[str, list[Fact], str]:
    """What the user asks of a period's transactions, the facts, and the answer."""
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
    return wanted, facts, f"{opening} {listing(list(map(_described, within)))}."


def _described(transaction: Transaction) -> str:
    day = day_of(transaction)
    return f"a {transaction['type']} of {money(transaction['amount'])} on {MONTHS[day.month - 1]} {day.day}"
