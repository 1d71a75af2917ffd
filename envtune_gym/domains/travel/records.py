"""The records of a travel account. Cards and bookings have the keys that BFCL's results show."""

from typing import Literal, NotRequired, TypeAlias

from typing_extensions import TypedDict

TravelClass: TypeAlias = Literal["economy", "business", "first"]


class Credentials(TypedDict):
    """The details that signing in requires."""

    client_id: str
    client_secret: str
    refresh_token: str
    first_name: str
    last_name: str


class Card(TypedDict):
    """A credit card, whose `balance` is the money left on it."""

    card_number: NotRequired[str]
    expiration_date: NotRequired[str]
    cardholder_name: NotRequired[str]
    card_verification_number: NotRequired[int]
    balance: float


class Booking(TypedDict):
    """A flight that has been paid for. Some of BFCL's lack keys."""

    card_id: str
    travel_date: str
    travel_from: str
    travel_to: str
    travel_class: TravelClass
    travel_cost: float
    transaction_id: str


class Policy(TypedDict):
    """Insurance that was bought for a booking."""

    booking_id: str
    insurance_type: str
    insurance_cost: float
    card_id: str


class SupportMessage(TypedDict):
    """What the user wrote to the agency about a booking."""

    booking_id: str
    message: str
