"""How the user and the oracle write cabins, sums and flights."""

from envtune_gym.domains.travel.worlds import CITY_OF, Flight

CABINS = {"economy": "an economy", "business": "a business-class", "first": "a first-class"}
# What an answer may call a fare.
COST = ("fare", "cost", "price", "total", "amount", "charge", "dollar", "usd")


def amount(value: float) -> str:
    """Such as `1,200` or `1,200.50`."""
    return f"{value:,.2f}".removesuffix(".00")


def itinerary(flight: Flight) -> str:
    """Such as `an economy flight from Boston to Rivermist on 2025-03-04`."""
    origin, destination = CITY_OF[flight.travel_from], CITY_OF[flight.travel_to]
    return f"{CABINS[flight.travel_class]} flight from {origin} to {destination} on {flight.travel_date}"
