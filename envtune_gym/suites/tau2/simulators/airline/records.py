"""The airline's fixed facts, and the shapes of its tools' arguments."""

from typing import Annotated, Literal

from pydantic import ConfigDict, Strict, with_config
from typing_extensions import TypedDict

NOW = "2024-05-15T15:00:00"
NEW_RESERVATION_IDS = ("HATHAT", "HATHAU", "HATHAV")
NEW_CERTIFICATE_IDS = ("certificate_3221322", "certificate_3221323", "certificate_3221324")
BAG_FEE, INSURANCE_FEE = 50, 30
AIRPORTS = {
    "SFO": "San Francisco",
    "JFK": "New York",
    "LAX": "Los Angeles",
    "ORD": "Chicago",
    "DFW": "Dallas",
    "DEN": "Denver",
    "SEA": "Seattle",
    "ATL": "Atlanta",
    "MIA": "Miami",
    "BOS": "Boston",
    "PHX": "Phoenix",
    "IAH": "Houston",
    "LAS": "Las Vegas",
    "MCO": "Orlando",
    "EWR": "Newark",
    "CLT": "Charlotte",
    "MSP": "Minneapolis",
    "DTW": "Detroit",
    "PHL": "Philadelphia",
    "LGA": "LaGuardia",
}

Cabin = Literal["basic_economy", "economy", "business"]
# Models write 250.0 for whole dollars, and copy whole flights from a search. Upstream takes both.
Dollars = Annotated[int, Strict(False)]
_FORGIVING = ConfigDict(strict=True, extra="ignore")


@with_config(_FORGIVING)
class Leg(TypedDict):
    flight_number: str
    date: str


@with_config(_FORGIVING)
class Passenger(TypedDict):
    first_name: str
    last_name: str
    dob: str


@with_config(_FORGIVING)
class Payment(TypedDict):
    payment_id: str
    amount: Dollars
