"""The values that a request may leave out: how the oracle asks for each, and how the user gives it.

A reply also has to read well straight after the vague request, as an afterthought in the same message.
"""

from envtune_gym.authoring import Draw, Gap
from envtune_gym.generation.wording import quoted

_COMPANY = ("company", "stock", "symbol", "ticker", "name", "security", "firm", "which one")
_SECTOR = ("sector", "industry", "category", "area", "field")
_ORDER = ("order", "id", "number", "reference", "trade", "which one")
_SHARES = ("how many", "how much", "number", "quantity", "amount", "size", "count")
_PRICE = ("price", "limit", "how much", "per share", "pay", "rate")
_RANGE = ("range", "price", "minimum", "maximum", "min", "max", "lowest", "highest", "bound", "limit", "budget")
_PERCENTAGE = ("threshold", "percent", "percentage", "how much", "how big", "how large", "size", "change")
_SUM = ("how much", "amount", "sum", "figure", "dollars", "money", "value")
_TARGET = (*_SUM, "target", "balance", "goal", "level")
_PERIOD = ("period", "date", "day", "when", "range", "start", "end", "time", "timeframe", "month")
_PASSWORD = ("password", "passcode", "passphrase", "credentials")


def company(draw: Draw, vague: str, phrase: str) -> Gap:
    question = draw.choice(
        (
            "Which company do you mean?",
            "Which stock is that?",
            "Could you give me the company's name or symbol?",
        )
    )
    return Gap(vague, question, _naming(draw, phrase), _COMPANY)


def sector(draw: Draw, vague: str, name: str) -> Gap:
    question = draw.choice(("Which sector do you mean?", "Which sector should I look at?"))
    return Gap(vague, question, _naming(draw, name), _SECTOR)


def order(draw: Draw, vague: str, order_id: int) -> Gap:
    question = draw.choice(
        ("Which order do you mean?", "What is the order's id?", "Which of your orders is it?")
    )
    return Gap(vague, question, _naming(draw, f"order {order_id}"), _ORDER)


def shares(draw: Draw, vague: str, count: int) -> Gap:
    question = draw.choice(
        ("How many shares?", "How many shares should the order be for?", "What quantity would you like?")
    )
    return Gap(vague, question, _setting(draw, f"{count} shares"), _SHARES)


def price(draw: Draw, vague: str, each: str) -> Gap:
    question = draw.choice(("At what price?", "What limit price should I set?", "What price per share?"))
    return Gap(vague, question, _setting(draw, each), _PRICE)


def price_range(draw: Draw, vague: str, bounds: str) -> Gap:
    question = draw.choice(("What is your price range?", "What are the lowest and the highest price?"))
    return Gap(vague, question, _setting(draw, bounds), _RANGE)


def percentage(draw: Draw, vague: str, size: str) -> Gap:
    question = draw.choice(("What is your threshold, in percent?", "What percentage should I use?"))
    return Gap(vague, question, _setting(draw, size), _PERCENTAGE)


def money(draw: Draw, vague: str, dollars: str) -> Gap:
    question = draw.choice(("How much?", "What amount should it be?", "How much money should I move?"))
    return Gap(vague, question, _setting(draw, dollars), _SUM)


def target(draw: Draw, vague: str, dollars: str) -> Gap:
    question = draw.choice(("What is your target balance?", "How much should the account hold?"))
    return Gap(vague, question, _setting(draw, dollars), _TARGET)


def period(draw: Draw, vague: str, days: str) -> Gap:
    question = draw.choice(("Which dates does that period cover?", "When does the period start and end?"))
    return Gap(vague, question, _naming(draw, f"the days {days}"), _PERIOD)


def password(draw: Draw, vague: str, secret: str) -> Gap:
    question = draw.choice(("What is your password?", "Could you give me your password?"))
    supply = draw.say("The password is {}.", "Use the password {}.", "My password is {}.")
    return Gap(vague, question, supply.format(quoted(secret)), _PASSWORD)


def _naming(draw: Draw, value: str) -> str:
    wordings = ("I mean {}.", "It's {}.", "That would be {}.", "The one I want is {}.")
    return draw.say(*wordings, "I'm talking about {}.", "I'm referring to {}.").format(value)


def _setting(draw: Draw, value: str) -> str:
    wordings = ("Make it {}.", "Let's say {}.", "Go with {}.", "It should be {}.")
    return draw.say(*wordings, "I was thinking {}.", "I've settled on {}.").format(value)
