"""Samples the travel account that a task starts from, and the flights and texts that requests use."""

from collections.abc import Iterable
from datetime import date, timedelta
from typing import NamedTuple

from envtune_gym.authoring import Draw
from envtune_gym.core.keyed_random import KeyedRandom
from envtune_gym.domains.travel.flights import AIRPORTS, BASE_FARES, fare_factor
from envtune_gym.domains.travel.records import Booking, Card, Credentials, TravelClass
from envtune_gym.domains.travel.tools import Travel
from envtune_gym.generation.draw import pool
from envtune_gym.generation.people import FIRST_NAMES, Person

# The same day as in Trading, since a `Mixed` task may have both domains.
TODAY = date(2024, 9, 1)
FISCAL_YEARS = ("2022", "2023", "2024", "2025", "2026")
CITIES = pool("""
    San Francisco, Los Angeles, New York, Chicago, Boston, Tokyo, Rome, London, Paris, Rivermist, Stonebrook,
    Maplecrest, Silverpine, Shadowridge, Sunset Valley, Oakendale, Crescent Hollow,
    Willowbend, Autumnville, Pinehaven, Greenfield, Beijing, Hong Kong
""")
# The invented cities, whose codes a model can't know without a look-up.
TOWNS = pool("""
    Rivermist, Stonebrook, Maplecrest, Silverpine, Shadowridge, Sunset Valley, Oakendale, Crescent Hollow,
    Willowbend, Autumnville, Pinehaven, Greenfield
""")
INSURANCE_TYPES = pool("comprehensive basic standard premium medical baggage family platinum")
_CLASSES: tuple[TravelClass, ...] = ("economy", "economy", "business", "business", "first")
_APPS = pool("trip voyage roam jetset wander transit nomad compass")
_MEALS = pool("vegetarian vegan kosher halal gluten-free low-salt dairy-free nut-free")
_LUGGAGE = pool("bicycle cello surfboard stroller guitar snowboard telescope kayak")


class Flight(NamedTuple):
    """A flight. Its fields are the parameters of the tools that price and book it."""

    travel_from: str
    travel_to: str
    travel_date: str
    travel_class: TravelClass

    @property
    def fare(self) -> float:
        return BASE_FARES[self.travel_from, self.travel_to] * fare_factor(self.travel_date, self.travel_class)


def flight_of(booking: Booking) -> Flight:
    return Flight(booking["travel_from"], booking["travel_to"], booking["travel_date"], booking["travel_class"])


def sample_flight(draw: Draw) -> Flight:
    """A flight on a route that exists. Routes go one way, and most pairs of cities have none."""
    while (route := (AIRPORTS[draw.word(CITIES)], AIRPORTS[draw.word(CITIES)])) not in BASE_FARES:
        pass
    return Flight(*route, (TODAY + timedelta(draw.randint(7, 350))).isoformat(), draw.choice(_CLASSES))


def card_number(draw: Draw, others: Iterable[Card]) -> str:
    """A number whose last four digits differ from those of the other cards."""
    endings_in_use = {card["card_number"][-4:] for card in others}
    while (ending := str(draw.randint(1000, 9999))) in endings_in_use:
        pass
    return f"{draw.randrange(4 * 10**11, 56 * 10**10)}{ending}"


def expiry(draw: Draw) -> str:
    return f"{draw.randint(1, 12):02d}/{TODAY.year + draw.randint(2, 7)}"


def support_text(draw: Draw) -> str:
    return draw.say(
        f"Please order a {draw.word(_MEALS)} meal for me",
        f"Can I bring a {draw.word(_LUGGAGE)} on this flight?",
        f"I would like seat {draw.randint(2, 38)}{draw.choice('ABCDEF')} if it is free",
        f"I need to check in {draw.randint(2, 5)} bags",
        f"My confirmation email is {draw.randint(2, 9)} days overdue",
        f"Please add my frequent flyer number, {draw.randint(100_000, 999_999)}",
        f"Is there an extra fee for a {draw.word(_LUGGAGE)}?",
    )


def remark(draw: Draw) -> str:
    """Why the user asks and does not do it themselves. It has no place or date that could fill a gap."""
    name = draw.word(FIRST_NAMES)
    return draw.say(
        f"{name} normally arranges my travel, but is off sick.",
        f"I gave up on the agency's phone line after {draw.randint(25, 70)} minutes.",
        "I'm on a train, and the agency's site won't load.",
        f"{name} keeps asking if I've sorted this out.",
        "I don't fly much, so bear with me.",
        f"I have a call with {name} in {draw.randint(6, 19)} minutes, so I'll be brief.",
        f"I promised {name} I'd stop putting this off.",
        f"{name} showed me how to do this once, but it didn't stick.",
    )


def sample_state(draw: Draw, user: Person, signed_in: bool, padded: bool) -> Travel:
    """An account whose cards differ in their last four digits. One may be too low to pay for a flight.

    The numbers of cards and bookings vary, so "my card" or "my flight to Rome" is only sometimes ambiguous.
    """
    cards = _cards(draw, user, draw.randint(28, 36) if padded else draw.choice((1, 1, 2, 3, 4)))
    count = draw.randint(35, 50) if padded else draw.choice((1, 1, 2, 3, 3, 4))
    flights = [sample_flight(draw) for _ in range(count)]
    if count > 1 and draw.chance(0.6):
        flights[-1] = flights[-1]._replace(travel_from=flights[0].travel_from, travel_to=flights[0].travel_to)
    numbers = draw.sample(range(10**6, 10**7), count)
    bookings = {str(n): _booking(draw, flight, list(cards)) for n, flight in zip(numbers, flights, strict=True)}
    credentials = Credentials(
        client_id=f"{draw.word(_APPS)}_{draw.randint(100, 999)}",
        client_secret=f"sec_{draw.getrandbits(24):06x}",
        refresh_token=f"ref_{draw.getrandbits(24):06x}",
        first_name=user.first_name,
        last_name=user.last_name,
    )
    travel = Travel(
        cards=cards, bookings=bookings, credentials=credentials, rng=KeyedRandom(draw.getrandbits(32))
    )
    travel.fiscal_year = draw.choice(FISCAL_YEARS)
    if draw.chance(0.5):
        travel.budget_limit = float(draw.randrange(1000, 3001, 250))
    if signed_in:
        travel.first_name, travel.last_name = user.first_name, user.last_name
        travel.token, travel.token_scope = f"tok_{draw.getrandbits(24):06x}", "read_write"
    return travel


def _cards(draw: Draw, user: Person, count: int) -> dict[str, Card]:
    balances = [draw.randint(3000, 24_000) + draw.choice((0.0, 0.25, 0.5, 0.75)) for _ in range(count)]
    if count > 2:
        balances[draw.randrange(count)] = float(draw.randint(20, 950))
    cards: dict[str, Card] = {}
    for suffix, balance in zip(draw.sample(range(100, 1000), count), balances, strict=True):
        cards[f"card_{suffix}"] = Card(
            card_number=card_number(draw, cards.values()),
            expiration_date=expiry(draw),
            cardholder_name=user.name,
            card_verification_number=draw.randint(100, 999),
            balance=balance,
        )
    return cards


def _booking(draw: Draw, flight: Flight, card_ids: list[str]) -> Booking:
    return Booking(
        card_id=draw.choice(card_ids),
        travel_date=flight.travel_date,
        travel_from=flight.travel_from,
        travel_to=flight.travel_to,
        travel_class=flight.travel_class,
        travel_cost=flight.fare,
        transaction_id=str(draw.randrange(10**7, 10**8)),
    )
