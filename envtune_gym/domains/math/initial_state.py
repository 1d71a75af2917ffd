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
            f"The {what} at our {self.site} site were {figures} and one more[, {last}].",
            f"Our {self.site} site has reported its {what}: {figures} and, separately, a last one[ of {last}].",
            f"I'm writing up the {what} for {self.site}, which are {figures} and the latest[, {last}].",
            f"I have the {what} from {self.site}: {figures} and one that came by email[, {last}].",
            f"The logbook lists the {what} at {self.site} as {figures} and a final one[ of {last}].",
            f"{self.site} has sent over its {what}, which are {figures} and a late one[ of {last}].",
        )


class UserDefaults(NamedTuple):
    """Values that the user gives at the start, so that a later request can omit them. 0 if not given.

    Attributes:
        rate: Their bank's exchange rate, in `currency` to the dollar.
        team: How many people their team has.
        places: The decimal places that they usually round to.
    """

    currency: str = ""
    rate: float = 0
    team: int = 0
    places: int = 0

    def aside(self, draw: Draw) -> str:
        phrases = (
            (self.rate, f"my bank's rate is {self.rate} {self.currency} to the dollar"),
            (self.team, f"there are {self.team} of us on my team"),
            (self.places, f"my usual precision, when I ask for rounding, is {self.places} decimal places"),
        )
        told = [phrase for value, phrase in phrases if value]
        wording = draw.say("For reference, {}.", "In case it comes up, {}.", "Just so you know, {}.")
        return wording.format(listing(told)) if told else ""


def sample_defaults(draw: Draw) -> UserDefaults:
    currency, rate = sample_rate(draw) if draw.chance(0.4) else ("", 0)
    team = sample_team_size(draw) if draw.chance(0.3) else 0
    return UserDefaults(currency, rate, team, draw.randint(2, 3) if draw.chance(0.25) else 0)


def sample_rate(draw: Draw) -> tuple[str, float]:
    """A currency, and its exchange rate to the dollar."""
    currency, low, high = draw.choice((("euros", 0.85, 0.98), ("francs", 0.8, 0.95), ("pesos", 16, 21)))
    return currency, figure(draw, low, high, 3)


def sample_team_size(draw: Draw) -> int:
    return draw.choice((3, 4, 6, 7, 8, 9, 11, 12, 13))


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
    """Small talk that sounds relevant and asks for nothing."""
    name, group = draw.word(FIRST_NAMES), draw.word(GROUPS)
    return draw.say(
        f"I haven't done this kind of sum for {draw.randint(5, 30)} years.",
        f"{name} tried it on paper, and gave up after {draw.randint(5, 45)} minutes.",
        f"My slide rule has been on loan to {name} for {draw.randint(2, 9)} weeks.",
        f"I have to leave for the {group} in {draw.randint(10, 50)} minutes.",
        f"{name} usually looks after the numbers, but is away.",
        f"Our spreadsheet has {draw.randint(12, 60)} tabs, and I trust none of them.",
        f"{name} from the {group} was always better at math than me.",
        f"The meeting about all this is in room {draw.randint(101, 480)}.",
        f"My abacus, a present from {name}, is purely decorative.",
    )
