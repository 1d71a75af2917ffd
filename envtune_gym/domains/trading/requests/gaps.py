"""The values that a request may leave out, for the `miss_param` variant.

A reply also has to read well straight after the vague request, since `TradingScene.prepare` may join the two.
"""

from envtune_gym.generation.draw import pool
from envtune_gym.generation.gaps import AFTERTHOUGHTS, GapTemplate

_AMOUNT_REPLIES = ("Make it {}.", "I was thinking {}.", "{} should do.", "Oh, {}.", "Go with {}.", "Say, {}.")
_SETTING_REPLIES = ("That's {}.", "I keep it at {}.", "Mine is {}.", "It's {} these days.")

COMPANY = GapTemplate(
    questions=("Which company do you mean?", "Which stock is that?", "What is the company's name or symbol?"),
    replies=AFTERTHOUGHTS,
    asks_for=("company", "stock", "symbol", "ticker", "name", "security", "firm", "which one"),
)
SECTOR = GapTemplate(
    questions=("Which sector do you mean?", "Which sector should I look at?"),
    replies=AFTERTHOUGHTS,
    asks_for=("sector", "industry", "category", "area", "field"),
)
ORDER = GapTemplate(
    questions=("Which order do you mean?", "What is the order's id?", "Which of your orders is it?"),
    replies=AFTERTHOUGHTS,
    asks_for=("order", "id", "number", "reference", "trade", "which one"),
)
PERIOD = GapTemplate(
    questions=("Which dates does that period cover?", "When does the period start and end?"),
    replies=AFTERTHOUGHTS,
    asks_for=("period", "date", "day", "when", "range", "start", "end", "time", "timeframe", "month"),
)
SHARES = GapTemplate(
    questions=("How many shares?", "How many shares should the order be for?", "What quantity would you like?"),
    replies=_AMOUNT_REPLIES,
    asks_for=("how many", "how much", "number", "quantity", "amount", "size", "count"),
)
PRICE = GapTemplate(
    questions=("At what price?", "What limit price should I set?", "What price per share?"),
    replies=_AMOUNT_REPLIES,
    asks_for=("price", "limit", "how much", "per share", "pay", "rate"),
)
PRICE_RANGE = GapTemplate(
    questions=("What is your price range?", "What are the lowest and the highest price?"),
    replies=_SETTING_REPLIES,
    asks_for=pool("range price minimum maximum min max lowest highest bound limit budget"),
)
PERCENTAGE = GapTemplate(
    questions=("What is your threshold, in percent?", "What percentage should I use?"),
    replies=_SETTING_REPLIES,
    asks_for=("threshold", "percent", "percentage", "how much", "how big", "how large", "size", "change"),
)
AMOUNT = GapTemplate(
    questions=("How much?", "What amount should it be?", "How much money should I move?"),
    replies=_AMOUNT_REPLIES,
    asks_for=("how much", "amount", "sum", "figure", "dollars", "money", "value"),
)
# In a request with two sums, a bare "Make it $500" could be about either.
DEPOSIT = AMOUNT._replace(replies=("Make the deposit {}.", "For the deposit, use {}."))
PAYOUT = AMOUNT._replace(replies=("Make the withdrawal {}.", "For the withdrawal, use {}."))
TARGET = GapTemplate(
    questions=("What is your target balance?", "How much should the account hold?"),
    replies=_SETTING_REPLIES,
    asks_for=(*AMOUNT.asks_for, "target", "balance", "goal", "level"),
)
