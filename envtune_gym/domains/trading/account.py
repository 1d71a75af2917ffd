"""Kinds of request about the account: its login, its statements and its money."""

from envtune_gym.core.world import Call
from envtune_gym.domains.trading.market import NOW
from envtune_gym.domains.trading.scene import Brokerage, money
from envtune_gym.domains.trading.worlds import day_of
from envtune_gym.generation.draw import Draw
from envtune_gym.generation.request import Gap, Request, SharedValue, call, means
from envtune_gym.generation.wording import quoted, spoken_date
from envtune_gym.scoring.state import Leaves

# No request leaves less, so that later ones can still buy.
_RESERVE = 6000


def am_i_logged_in(scene: Brokerage) -> Request | None:
    """Check whether the user is logged in."""
    if not scene.opening:
        return None
    text = scene.draw.say(
        "Am I logged in to my brokerage account?",
        "Check whether my session with the broker is active.",
        "Is my brokerage login still live?",
    )
    return Request(text, [call("trading_get_login_status")])


def log_in(scene: Brokerage) -> Request | None:
    """Log in."""
    if scene.domain.authenticated or scene.gave_details:
        return None
    username, password = scene.user.username, scene.user.password
    wording = scene.draw.say(
        "Log me in to my brokerage account as {}.",
        "Please sign me in with the broker, under the username {}.",
        "Open a brokerage session for the user {}.",
    )
    text, secret = wording.format(username), f"The password is {quoted(password)}."
    # Later on, the user may have given the same password for another service.
    gap = Gap(text, "What is your password?", secret) if scene.opening else None
    calls = [call("trading_login", username=username, password=password)]
    return Request(
        f"{text} {secret}", calls, gap, ("trading_login",), (Leaves("trading", "authenticated", True),)
    )


def log_out(scene: Brokerage) -> Request | None:
    """Log out."""
    if not scene.domain.authenticated or (scene.opening and scene.level):
        return None
    text = scene.draw.say(
        "Log me out of my brokerage account.",
        "I'm stepping away, so please end my session with the broker.",
        "Sign me out of the brokerage for now.",
        "Don't leave me logged in at the brokerage; this computer is shared.",
    )
    leaves = (Leaves("trading", "authenticated", False),)
    return Request(text, [call("trading_logout")], withhold=("trading_logout",), leaves=leaves)


def show_account(scene: Brokerage) -> Request | None:
    """Show the account's details."""
    if scene.called & {"get_account_info", "fund_account", "withdraw_funds"}:  # each tells the balance
        return None
    text = scene.draw.say(
        "How much cash is in my brokerage account?",
        "Give me an overview of my brokerage account: its id, balance and card.",
        "Which card is linked to my brokerage account?",
        "Remind me of my brokerage account's number and balance.",
    )
    # The others give the balance away when they succeed or fail.
    withhold = ("get_account_info", "fund_account", "withdraw_funds", "place_order")
    return Request(text, [call("get_account_info")], withhold=withhold)


def statement(scene: Brokerage) -> Request | None:
    """Show the transactions between two dates, since one, or all of them."""
    draw, transactions = scene.draw, scene.domain.transactions
    days = [day for day in map(day_of, transactions) if day < NOW.date()]
    # Each bound is the day of a transaction, so being a day late gives another result.
    first, end = sorted(draw.sample(days[1:], 2))
    style = str(draw.random())  # so that both are written alike
    since, until = (spoken_date(Draw(style, test=False), day) for day in (first, end))
    # Correct routes to a balance may leave different records, so today's are kept out of the period.
    if draw.chance(0.7) or scene.called & {"fund_account", "withdraw_funds"}:
        dates = {"start_date": first.isoformat(), "end_date": end.isoformat()}
        period = draw.say(
            f"limited to the days from {since} up to but not including {until}",
            f"covering only what happened on or after {since} and before {until}",
            f"that starts on {since} and stops just short of {until}, leaving that day out",
        )
    elif draw.chance(0.5):
        dates, period = {"start_date": first.isoformat()}, f"covering only {since} and the days since"
    else:
        dates, period = {}, "going all the way back"
    wording = draw.say(
        "Pull a statement of my brokerage transactions {}.",
        "I need a list of my brokerage deposits and withdrawals {}.",
        "Get me a transaction history of my brokerage account {}.",
        "My accountant wants an extract of my brokerage transactions {}. Please fetch it.",
    )
    calls = [call("get_transaction_history", **dates)]
    return Request(wording.format(period), calls, withhold=("get_transaction_history",))


def deposit(scene: Brokerage) -> Request | None:
    """Pay in a sum."""
    wording = scene.draw.say(
        "Put {} into my brokerage account.",
        "I'd like to add {} to the cash in my brokerage account.",
        "My bonus came through, so deposit {} with my broker.",
        "Boost my brokerage balance by {}.",
    )
    return _transfer("fund_account", wording, scene.draw.randrange(250, 10_000, 50))


def withdraw(scene: Brokerage) -> Request | None:
    """Take out a sum."""
    amount = scene.draw.randrange(100, 5000, 50)
    if scene.balance - amount < _RESERVE:
        return None
    wording = scene.draw.say(
        "Take {} out of my brokerage account.",
        "I have a bill to pay. Please withdraw {} from my brokerage account.",
        "I need {} paid out from my brokerage balance.",
        "Cash out {} from what I hold with the broker.",
    )
    return _transfer("withdraw_funds", wording, amount)


def reach_balance(scene: Brokerage) -> Request | None:
    """Top the balance up to a figure, or draw it down to one."""
    draw = scene.draw
    target = (int(scene.balance // 500) + draw.choice((-6, -3, -1, 2, 3, 5, 8, 12))) * 500
    if target < _RESERVE:
        return None
    if draw.chance(0.3):
        wording = draw.say(
            "Bring my brokerage balance to exactly {}, paying in or withdrawing as needed.",
            "I want precisely {} of cash in my brokerage account, whichever way money has to move.",
            "Adjust the cash in my brokerage account, up or down, so that it ends at exactly {}.",
        )
        withhold: tuple[str, ...] = ("fund_account", "withdraw_funds")
    elif target > scene.balance:
        wording = draw.say(
            "Top my brokerage balance up to exactly {}.",
            "Pay in just enough for my brokerage account to hold {}.",
            "My brokerage balance falls short of {}. Deposit the exact difference.",
        )
        withhold = ("fund_account",)
    else:
        wording = draw.say(
            "Withdraw everything above {} from my brokerage account.",
            "Leave exactly {} in my brokerage account, and pay me out the rest.",
            "Skim off whatever my brokerage account holds beyond {}.",
        )
        withhold = ("withdraw_funds",)
    gap = Gap(wording.format("a certain figure"), "Which figure?", f"The figure is {money(target)}.")
    calls = [means("get_account_info"), _move(round(target - scene.balance, 2))]
    return Request(wording.format(money(target)), calls, gap, withhold)


def move_by_balance(scene: Brokerage) -> Request | None:
    """Pay in or take out, depending on the balance."""
    draw = scene.draw
    line = (round(scene.balance / 1000) + draw.choice((-3, -2, -1, 1, 2, 3))) * 1000
    paid_in, paid_out = draw.randrange(500, 5000, 100), draw.randrange(150, 2000, 100)
    if scene.level < 2 or scene.balance - paid_out < _RESERVE:
        return None
    wording = draw.say(
        "If my brokerage balance is under {line}, deposit {more}. If not, withdraw {less}.",
        "Take {less} out of my brokerage account if it holds more than {line}, and otherwise pay in {more}.",
        "Should my brokerage cash exceed {line}, pay me out {less}; failing that, add {more} to it.",
    )
    text = wording.format(line=money(line), more=money(paid_in), less=money(paid_out))
    calls = [means("get_account_info"), _move(paid_in if scene.balance < line else -paid_out)]
    return Request(text, calls, withhold=("fund_account", "withdraw_funds"))


def transfer_as_much(scene: Brokerage, fact: SharedValue) -> Request | None:
    """Pay in or take out that many dollars."""
    if fact.kind != "dollars" or isinstance(fact.value, str) or not 1 <= fact.value <= 100_000:
        return None
    if scene.balance - fact.value >= _RESERVE and scene.draw.chance(0.5):
        made = _move(-fact.value)
        wording = scene.draw.say(
            "Withdraw from my brokerage account a sum equal to {}.",
            "I need money paid out of my brokerage account: exactly as much as {}.",
            "Draw on my brokerage cash for an amount matching {}.",
        )
    else:
        made = _move(fact.value)
        wording = scene.draw.say(
            "Deposit into my brokerage account a sum equal to {}.",
            "Pay some money into my brokerage account: exactly as much as {}.",
            "Raise my brokerage balance by an amount matching {}.",
        )
    return Request(wording.format(fact.phrase), [made], withhold=(made.name,))


def _move(change: float) -> Call:
    return call("fund_account" if change > 0 else "withdraw_funds", amount=abs(change))


def _transfer(tool: str, wording: str, amount: int) -> Request:
    gap = Gap(wording.format("a certain sum"), "How much?", f"Make it {money(amount)}.")
    return Request(wording.format(money(amount)), [call(tool, amount=amount)], gap, (tool,))
