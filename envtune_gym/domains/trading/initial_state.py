"""Samples the market and the account that a task starts from."""

from datetime import date, datetime, timedelta
from typing import Literal

from envtune_gym.authoring import Draw
from envtune_gym.core.keyed_random import KeyedRandom
from envtune_gym.domains.trading.market import NOW
from envtune_gym.domains.trading.records import Order, Stock, Transaction
from envtune_gym.domains.trading.tools import Trading
from envtune_gym.generation.draw import pool
from envtune_gym.generation.people import FIRST_NAMES, Person
from envtune_gym.generation.wording import MONTHS

# A company's name is a stem and a suffix for its sector, as in "Aldmere Motors". Sectors may share a stem.
STEMS = pool("""
    Aldmere Brantex Corvane Dunmark Elvora Fenwold Galdric Halvern Ivrane Jorvex Kestmoor Lumbrook Marnova
    Norvale Ostrelle Pendara Quenby Rothmere Selvane Tarnwick Ulvora Vantrel Wexmoor Yarwell Zelmont Arbury
    Belcrest Cindral Dravenna Eastmere Farlow Glenvar Hexley Ironmere Junara Korvath Larkmoor Mendara Nestrel
    Orlavia Pellmark Ravenor Stonvale Thornex Umbrell Veldara Wrenfold Zanwick
    Ashvane Borlane Crestwick Delmoor Emberlin Foxmere Grenvolt Hollara Isenby Jasvale Kelmora Lorwick
    Mistrane Nordwyn Oakvane Prellow
""")
NAME_SUFFIXES = {
    "Technology": ("Software", "Systems"),
    "Automobile": ("Motors", "Autoworks"),
    "Energy": ("Power", "Solar"),
    "Healthcare": ("Medical", "Pharma"),
    "Retail": ("Stores", "Outfitters"),
    "Banking": ("Bancorp", "Savings"),
    "Mining": ("Minerals", "Metals"),
    "Media": ("Studios", "Broadcasting"),
    "Agriculture": ("Farms", "Seeds"),
    "Shipping": ("Freight", "Marine"),
    "Construction": ("Builders", "Cement"),
    "Aerospace": ("Rockets", "Avionics"),
}
# Without vowels, a symbol spells no word.
_LETTERS = "BCDFGHJKLMNPQRSTVWXZ"
_FIRST_DAY = datetime(NOW.year, 1, 2)
_DAYS = (NOW - _FIRST_DAY).days - 1


def remark(draw: Draw) -> str:
    """Why the user asks. It has no company, sum or count, which could fill a gap or pass for "that stock"."""
    name, month = draw.word(FIRST_NAMES), draw.choice(MONTHS)
    return draw.say(
        f"I only started investing in {month}, so bear with me.",
        f"{name} used to handle all this for me.",
        f"I've been putting this off since {month}.",
        f"I'd like it settled before I see my tax adviser in {month}.",
        "The broker's app keeps freezing on my phone.",
        f"I'm about to go into a meeting with {name}, or I'd do it myself.",
        f"I promised {name} I'd stay on top of our savings.",
        f"The broker's site was redesigned in {month}, and I can't find a thing.",
        f"{name} is waiting for me, so I'll keep it short.",
    )


def sample_state(draw: Draw, user: Person, logged_in: bool, padded: bool) -> Trading:
    """A market and an account. Symbols are unrelated to company names, so that they have to be looked up."""
    stocks: dict[str, Stock] = {}
    companies: dict[str, str] = {}
    sectors: dict[str, list[str]] = {}
    for sector in draw.words(list(NAME_SUFFIXES), 3):
        sectors[sector] = []
        for stem in draw.words(STEMS, draw.randint(40, 48) if padded else draw.randint(3, 5)):
            while (symbol := "".join(draw.choices(_LETTERS, k=4))) in stocks:
                pass
            stocks[symbol] = _stock(draw)
            companies[f"{stem} {draw.choice(NAME_SUFFIXES[sector])}"] = symbol
            sectors[sector].append(symbol)
    orders = _orders(draw, stocks, settled=draw.randint(50, 70) if padded else 0)
    return Trading(
        account={
            "account_id": draw.randint(10_000, 99_999),
            "balance": _with_cents(draw, 9000, 60_000),
            "binding_card": draw.randrange(4 * 10**15, 5 * 10**15),
        },
        stocks=stocks,
        authenticated=logged_in,
        orders=orders,
        next_order_id=max(orders) + draw.randint(2, 60),
        watchlist=draw.sample(list(stocks), draw.randint(60, 80) if padded else draw.randint(3, 4)),
        transactions=_transactions(draw, draw.randint(110, 150) if padded else draw.randint(4, 6)),
        companies=companies,
        sectors=sectors,
        credentials={"username": user.username, "password": user.password},
        rng=KeyedRandom(draw.getrandbits(32)),
        clock=f"{draw.randint(10, 15)}:{draw.randint(1, 59):02}",
    )


def day_of(transaction: Transaction) -> date:
    return datetime.fromisoformat(transaction["timestamp"]).date()


def _with_cents(draw: Draw, low: int, high: int) -> float:
    """A sum that is never whole dollars, so that it can't equal a threshold in a request."""
    return (draw.randrange(low, high) * 100 + draw.randint(1, 99)) / 100


def _stock(draw: Draw) -> Stock:
    price = _with_cents(draw, 15, 400)
    return {
        "price": price,
        "percent_change": round(draw.uniform(-6, 6), 2),
        "volume": round(draw.uniform(0.2, 9), 3),
        "MA(5)": round(price * draw.uniform(0.96, 1.04), 2),
        "MA(20)": round(price * draw.uniform(0.92, 1.08), 2),
    }


def _orders(draw: Draw, stocks: dict[str, Stock], settled: int) -> dict[int, Order]:
    """`settled` old orders, and then up to four recent ones, of which at least one is unfilled.

    The recent ones share three stocks, so a symbol alone may not identify one. Some accounts have a single
    unfilled order, so "my order" is only sometimes ambiguous.
    """
    statuses: list[Literal["Open", "Pending", "Completed", "Cancelled"]]
    statuses = [draw.choice(("Open", "Pending"))]
    statuses.append(draw.choice(("Completed", "Cancelled")))
    statuses += ["Pending", "Completed"]
    del statuses[4 if settled else draw.choice((1, 2, 4, 4, 4)) :]
    draw.shuffle(statuses)
    for _ in range(settled):
        statuses.insert(0, "Completed" if draw.chance(0.8) else "Cancelled")
    traded = draw.sample(list(stocks), 3)
    orders: dict[int, Order] = {}
    order_id = draw.randint(10_000, 90_000)
    for index, status in enumerate(statuses):
        order_id += draw.randint(1, 40)
        symbol = draw.choice(list(stocks) if index < settled else traded)
        orders[order_id] = {
            "id": order_id,
            "order_type": draw.choice(("Buy", "Sell")),
            "symbol": symbol,
            "price": round(stocks[symbol]["price"] * draw.uniform(0.9, 1.1), 2),
            "amount": draw.randint(2, 20),
            "status": status,
        }
    return orders


def _transactions(draw: Draw, count: int) -> list[Transaction]:
    """Oldest first, each on a day of its own and in office hours."""
    return [
        {
            "type": "deposit" if draw.chance(0.6) else "withdrawal",
            "amount": _with_cents(draw, 100, 4000),
            "timestamp": str(_FIRST_DAY + timedelta(day, draw.randint(9 * 3600, 17 * 3600))),
        }
        for day in sorted(draw.sample(range(_DAYS), count))
    ]
