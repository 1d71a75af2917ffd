"""Samples the numbers and nouns of word problems. The calculator has no state, so they go in the requests."""

from typing import NamedTuple

from envtune_gym.authoring import Draw
from envtune_gym.generation.draw import pool
from envtune_gym.generation.people import FIRST_NAMES, LAST_NAMES
from envtune_gym.generation.wording import listing

GOODS = pool("""
    notebooks mugs candles towels lamps cushions folders planters aprons baskets clocks frames kettles
    mats bowls scarves trays vases
    hammocks lanterns satchels teapots easels quilts
""")
# For prices in `Mixed`. None is among `GOODS`, or it could give away a price that a request leaves out.
SUPPLIES = pool(
    "staplers binders markers clipboards badges posters tripods cables chargers stools crates signs"
)
GROUPS = pool("""
    book club, choir, rowing team, chess society, drama group, hiking club, school committee, film society,
    running club, sailing crew, pottery class, debating team
""")
MATERIALS = pool("rope cable fencing hose ribbon chain piping edging tubing webbing bunting cord")
CULTURES = pool("yeast algae bacteria plankton amoebae rotifers diatoms paramecia")
PARTS = pool("shaft bracket piston hinge valve spindle gasket bearing nozzle flange rivet sprocket")
_FINISHES = pool("small large blue green plain striped classic deluxe")
_SITES = pool("Road Lane Quay")


class Measure(NamedTuple):
    """The unit, range and decimal places of the figures in a list."""

    unit: str
    low: int
    high: int
    places: int


# Each can be added up, and the sum means something.
MEASURES = {
    "daily takings": Measure("dollars", 200, 990, 2),
    "monthly electricity bills": Measure("dollars", 90, 480, 2),
    "weekly delivery distances": Measure("kilometers", 120, 900, 1),
    "monthly rainfall readings": Measure("millimeters", 20, 190, 1),
    "weekly visitor counts": Measure("visitors", 1000, 6000, 0),
    "daily solar yields": Measure("kilowatt-hours", 20, 95, 2),
    "weekly recycling weights": Measure("kilograms", 110, 700, 1),
    "monthly repair costs": Measure("dollars", 100, 950, 2),
}


class Series(NamedTuple):
    """A list of figures from one site, such as its daily takings.

    Attributes:
        table: The figures of every site, if the user gave a whole table.
    """

    what: str
    unit: str
    site: str
    values: list[float]
    table: dict[str, list[float]]

    def introduce(self, draw: Draw) -> str:
        """The user's sentence that gives the figures. The last is in brackets, to be left out."""
        what = self.what if self.unit == "visitors" else f"{self.what} (in {self.unit})"
        if self.table:
            rows = "\n".join(f"{site}: {', '.join(map(str, values))}" for site, values in self.table.items())
            return f"Here are the {what} at all our sites.\n{rows}\nTake the figures for {self.site}."
        *others, last = map(str, self.values)
        figures = ", ".join(others)
        return draw.say(
            f"The {what} at our {self.site} site were {figures}, plus the latest one[, {last}].",
            f"{self.site} sent in its {what}: {figures}. Oh, and there's one more[, {last}].",
            f"I'm writing up the {what} for {self.site}, which are {figures} and the latest[, {last}].",
            f"I have the {what} from {self.site}: {figures} and one that came by email[, {last}].",
            f"The logbook lists the {what} at {self.site} as {figures} and a final one[ of {last}].",
            f"{self.site} has sent over its {what}, which are {figures} and a late one[ of {last}].",
        )


def sample_rate(draw: Draw) -> tuple[str, float]:
    """A currency, and its exchange rate to the dollar."""
    currency, low, high = draw.choice((("euros", 0.85, 0.98), ("francs", 0.8, 0.95), ("pesos", 16, 21)))
    return currency, figure(draw, low, high, 3)


def figure(draw: Draw, low: float, high: float, places: int = 0) -> float:
    """A random number whose last digit is not 0, so that the arithmetic takes a calculator."""
    scale = 10**places
    digits = draw.randint(round(low * scale), round(high * scale))
    digits += digits % 10 == 0
    return round(digits / scale, places) if places else digits


def dollars(amount: float) -> str:
    return f"${amount:,}" if isinstance(amount, int) else f"${amount:,.2f}"


def sample_series(draw: Draw, padded: bool) -> Series:
    what = draw.word(tuple(MEASURES))
    unit, low, high, places = MEASURES[what]
    length = draw.randint(9, 12) if padded else draw.randint(4, 8)
    names = draw.words(LAST_NAMES, 15 if padded else 1)
    sites = [f"{name} {kind}" for name in names for kind in (_SITES if padded else [draw.choice(_SITES)])]
    draw.shuffle(sites)
    table = {site: [figure(draw, low, high, places) for _ in range(length)] for site in sites}
    site = draw.choice(sites)
    return Series(what, unit, site, table[site], table if padded else {})


def describe_prices(draw: Draw, prices: dict[str, float], omitted: str = "") -> str:
    """The user's sentence that gives prices. That of `omitted` is in brackets, to be left out."""
    quotes = [
        f"{goods}[ for {dollars(price)} each]" if goods == omitted else f"{goods} for {dollars(price)} each"
        for goods, price in prices.items()
    ]
    return f"{draw.say('Our supplier sells', 'The shop has', 'A wholesaler offers')} {listing(quotes)}."


def sample_price_list(draw: Draw, count: int) -> tuple[str, dict[str, float]]:
    """The text of a long price list, and `count` of its goods with their prices."""
    names = [f"{finish} {goods}" for goods in draw.words(GOODS, 16) for finish in _FINISHES]
    prices = [(name, figure(draw, 3, 60, 2)) for name in draw.sample(names, len(names))]
    rows = "\n".join(f"{name}: {dollars(price)} each" for name, price in prices)
    return f"Here is a supplier's price list.\n{rows}\nUse those prices.", dict(draw.sample(prices, count))


def remark(draw: Draw) -> str:
    """A circumstance that suits any request, and asks for nothing. Its numbers play no part in the problem."""
    name = draw.word(FIRST_NAMES)
    return draw.say(
        f"I've tried it {draw.randint(3, 5)} times by hand, and got a different answer each time.",
        f"{name} and I can't agree on the answer.",
        f"I need it for a meeting in {draw.randrange(10, 50, 5)} minutes.",
        f"{name} usually does the numbers, but is away this week.",
        f"I told {name} I'd have the figure by {draw.randint(2, 5)} o'clock.",
        "I'd use my spreadsheet, but I've stopped trusting it.",
    )
