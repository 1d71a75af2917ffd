"""The travel account's state and its 18 tools, with BFCL's names, parameters and result keys."""

import re
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any, Literal, TypeAlias

from envtune_gym.authoring import Domain, ToolError, tool
from envtune_gym.core.keyed_random import KeyedRandom, keyed_random_field
from envtune_gym.core.limits import MAX_NUMBER
from envtune_gym.core.text import clip, nearest
from envtune_gym.core.world import frozen
from envtune_gym.domains.travel.flights import AIRPORTS, BASE_FARES, PER_DOLLAR, fare_factor
from envtune_gym.domains.travel.records import Booking, Card, Credentials, Policy, SupportMessage
from envtune_gym.domains.travel.records import TravelClass as TravelClass

Currency: TypeAlias = Literal["USD", "RMB", "EUR", "JPY", "GBP", "CAD", "AUD", "INR", "RUB", "BRL", "MXN"]

# The clock is fixed at the date of BFCL's release, 2026-03-23.
YOUNGEST_ADULT_BORN = date(2008, 3, 23)
INVOICED = ("travel_date", "travel_from", "travel_to", "travel_class", "travel_cost", "transaction_id")
# Ignored when two types of insurance are compared.
_GENERIC_WORDS = ("travel", "insurance", "cover", "coverage", "policy", "plan")

NO_ROUTE = "No route between these airports"
INCOMPLETE = "The booking's record is incomplete"


@dataclass
class Travel(Domain):
    """One traveller's account with a travel agency.

    Attributes:
        token: The valid access token, once there is one.
        cards: By id.
        bookings: By id.
        credentials: What signing in requires. With None, as in BFCL, any credentials are accepted.
        policies: The insurance bought. No tool shows it, nor the `support_messages`.
        fiscal_year: The year of the budget. In BFCL it is always the default.
    """

    name = "travel"
    arguments_matter = False
    session = ("token", "token_scope", "first_name", "last_name")

    first_name: str | None = None
    last_name: str | None = None
    token: str | None = None
    token_scope: str | None = None
    cards: dict[str, Card] = field(default_factory=dict)
    bookings: dict[str, Booking] = field(default_factory=dict)
    budget_limit: float | None = None
    credentials: Credentials | None = field(default=None, compare=False)
    policies: list[Policy] = field(default_factory=list, compare=False)
    support_messages: list[SupportMessage] = field(default_factory=list, compare=False)
    rng: KeyedRandom = keyed_random_field()
    fiscal_year: str = field(default="2018", compare=False)

    @tool
    def authenticate_travel(
        self,
        client_id: str,
        client_secret: str,
        refresh_token: str,
        grant_type: str,
        user_first_name: str,
        user_last_name: str,
    ) -> dict[str, Any]:
        """Sign in to the travel agency, and get an access token.

        Args:
            client_id: The id of the user's app.
            client_secret: That app's secret.
            refresh_token: The user's refresh token.
            grant_type: The access wanted: read, write or read_write.
            user_first_name: The user's first name.
            user_last_name: Their last name.
        """
        given = Credentials(
            client_id=client_id,
            client_secret=client_secret,
            refresh_token=refresh_token,
            first_name=user_first_name,
            last_name=user_last_name,
        )
        if self.credentials not in (None, given):
            raise ToolError("wrong_credentials", "Authentication failed")
        if self.token is None or self.credentials is None:  # only BFCL replaces a token that is in use
            self.token = self.rng.new_id(6, "token")
        self.token_scope = grant_type
        self.first_name, self.last_name = user_first_name, user_last_name
        return {"expires_in": 2, "access_token": self.token, "token_type": "Bearer", "scope": grant_type}

    @tool(looks_around=True)
    def travel_get_login_status(self) -> dict[str, bool]:
        """Tell whether the user is signed in to the travel agency."""
        return {"status": self.token is not None}

    @tool
    def verify_traveler_information(
        self, first_name: str, last_name: str, date_of_birth: str, passport_number: str
    ) -> dict[str, bool]:
        """Check that a traveller's details allow them to fly.

        Args:
            first_name: Their first name.
            last_name: Their last name.
            date_of_birth: As YYYY-MM-DD.
            passport_number: The number of their passport.
        """
        if (first_name, last_name) != (self.first_name, self.last_name):
            if not self.token:
                raise ToolError("not_signed_in", _unverified("The account is signed in for nobody"))
            holder = clip(f"{self.first_name} {self.last_name}")
            raise ToolError("other_traveler", _unverified(f"The account is signed in for {holder}"))
        born = _parse_date(date_of_birth)
        if born is None:
            raise ToolError("invalid_date", _unverified("Invalid date of birth"), date=date_of_birth)
        if born > YOUNGEST_ADULT_BORN:
            raise ToolError("under_age", _unverified("The traveller is under 18"))
        if not passport_number.startswith("US"):
            raise ToolError("foreign_passport", _unverified("Only US passports are accepted"))
        return {"verification_status": True}

    @tool(looks_around=True)
    def list_all_airports(self) -> list[str]:
        """List the codes of all airports."""
        return list(AIRPORTS.values())

    @tool
    def get_nearest_airport_by_city(self, location: str) -> dict[str, str]:
        """Look up the code of a city's airport.

        Args:
            location: The city's name.
        """
        if location not in AIRPORTS:
            raise ToolError(
                "city_not_found",
                {"nearest_airport": "Unknown"},
                city=location,
                nearest=nearest(location, AIRPORTS),
            )
        return {"nearest_airport": AIRPORTS[location]}

    @tool
    def get_flight_cost(
        self, travel_from: str, travel_to: str, travel_date: str, travel_class: TravelClass
    ) -> dict[str, list[float]]:
        """Give the fare in dollars between two airport codes, on a date (YYYY-MM-DD).

        Args:
            travel_from: The three-letter code of the airport to leave from.
            travel_to: The code of the airport to arrive at.
            travel_date: As YYYY-MM-DD.
            travel_class: The cabin.
        """
        return {"travel_cost_list": [_fare(travel_from, travel_to, travel_date, travel_class)]}

    @tool(stores=True, status_key="booking_status", irreversible=True)
    def book_flight(
        self,
        access_token: str,
        card_id: str,
        travel_date: str,
        travel_from: str,
        travel_to: str,
        travel_class: TravelClass,
    ) -> dict[str, Any]:
        """Book a flight between two airport codes, on a date (YYYY-MM-DD), and charge its fare to a card.

        Args:
            access_token: The token from signing in.
            card_id: The id of a registered card, not its number.
            travel_date: As YYYY-MM-DD.
            travel_from: The three-letter code of the airport to leave from.
            travel_to: The code of the airport to arrive at.
            travel_class: The cabin.
        """
        self._check_token(access_token)
        card = self._card(card_id)
        _check_airports(travel_from, travel_to, "Invalid airport code '{value}'")
        if _parse_date(travel_date) is None:
            raise ToolError("invalid_date", "Invalid date '{date}'", date=travel_date)
        fare = _fare(travel_from, travel_to, travel_date, travel_class)
        if card["balance"] < fare:
            raise ToolError("insufficient_funds", "Insufficient funds", fare=fare)
        if self.budget_limit is not None and card["balance"] < self.budget_limit:
            raise ToolError("balance_below_budget", "The card's balance is below the budget limit")
        flight = (travel_date, travel_from, travel_to, travel_class)
        booking_id = self.rng.new_id(7, "booking", card_id, *flight, taken=self.bookings)
        transaction_id = self.rng.new_id(8, "transaction", booking_id)
        card["balance"] -= fare
        self.bookings[booking_id] = Booking(
            card_id=card_id,
            travel_date=travel_date,
            travel_from=travel_from,
            travel_to=travel_to,
            travel_class=travel_class,
            travel_cost=fare,
            transaction_id=transaction_id,
        )
        return {
            "booking_id": booking_id,
            "transaction_id": transaction_id,
            "booking_status": True,
            "booking_history": {},
        }

    @tool(status_key="cancel_status", irreversible=True)
    def cancel_booking(self, access_token: str, booking_id: str) -> dict[str, bool]:
        """Cancel a booking, and refund its fare to the card.

        Args:
            access_token: The token from signing in.
            booking_id: The booking's id.
        """
        self._check_token(access_token)
        booking = self._booking(booking_id)
        if booking.get("card_id") not in self.cards or "travel_cost" not in booking:
            raise ToolError("incomplete_booking", INCOMPLETE, booking_id=booking_id)
        self.cards[booking["card_id"]]["balance"] += booking["travel_cost"]
        del self.bookings[booking_id]
        return {"cancel_status": True}

    @tool(looks_around=True)
    def get_booking_history(self, access_token: str) -> dict[str, Any]:
        """Show all the user's bookings, by id.

        Args:
            access_token: The token from signing in.
        """
        self._check_token(access_token)
        return {"booking_history": self.bookings}

    @tool
    def retrieve_invoice(
        self, access_token: str, booking_id: str | None = None, insurance_id: str | None = None
    ) -> dict[str, dict[str, Any]]:
        """Show the invoice for a booking.

        Args:
            access_token: The token from signing in.
            booking_id: The booking's id, without which no invoice is found.
            insurance_id: The id of its insurance, if there is any.
        """
        self._check_token(access_token)
        booking: Mapping[str, object] = self._booking(booking_id or "")
        if not booking.keys() >= set(INVOICED):
            raise ToolError("incomplete_booking", INCOMPLETE, booking_id=booking_id)
        return {"invoice": {"booking_id": booking_id, **{key: booking[key] for key in INVOICED}}}

    @tool(stores=True, status_key="insurance_status", irreversible=True)
    def purchase_insurance(
        self, access_token: str, insurance_type: str, booking_id: str, insurance_cost: float, card_id: str
    ) -> dict[str, Any]:
        """Insure a booking, and charge the cost to a card.

        Args:
            access_token: The token from signing in.
            insurance_type: The kind of cover, such as comprehensive.
            booking_id: The booking's id.
            insurance_cost: In dollars.
            card_id: The id of a registered card, not its number.
        """
        self._check_token(access_token)
        if self.budget_limit is not None and insurance_cost > self.budget_limit:
            raise ToolError("over_budget", "The cost is over the budget limit", limit=self.budget_limit)
        self._booking(booking_id)
        self._card(card_id)["balance"] -= insurance_cost
        self.policies.append(
            Policy(
                booking_id=booking_id,
                insurance_type=insurance_type,
                insurance_cost=insurance_cost,
                card_id=card_id,
            )
        )
        return {"insurance_id": self.rng.new_id(9, "insurance", booking_id), "insurance_status": True}

    @tool(stores=True, irreversible=True)
    def contact_customer_support(self, booking_id: str, message: str) -> dict[str, str]:
        """Write to the agency about a booking.

        Args:
            booking_id: The booking's id.
            message: The text.
        """
        self._booking(booking_id)
        self.support_messages.append(SupportMessage(booking_id=booking_id, message=message))
        return {"customer_support_message": "We have your message, and an agent will reply soon."}

    @tool(stores=True)
    def register_credit_card(
        self,
        access_token: str,
        card_number: str,
        expiration_date: str,
        cardholder_name: str,
        card_verification_number: int,
    ) -> dict[str, str]:
        """Add a credit card to the account, and get its id.

        Args:
            access_token: The token from signing in.
            card_number: The number on the card.
            expiration_date: As MM/YYYY.
            cardholder_name: The name on the card.
            card_verification_number: Its security code.
        """
        self._check_token(access_token)
        if card_number in self.cards:
            raise ToolError("card_exists", "That card is already registered")
        card_id = self.rng.new_id(12, "card", card_number, taken=self.cards)
        self.cards[card_id] = {
            "card_number": card_number,
            "expiration_date": expiration_date,
            "cardholder_name": cardholder_name,
            "card_verification_number": card_verification_number,
            "balance": self.rng.integer(10_000, 99_999, "balance", card_id),
        }
        return {"card_id": card_id}

    @tool(looks_around=True)
    def get_all_credit_cards(self) -> dict[str, Any]:
        """Show the registered cards, by id."""
        return {"credit_card_list": self.cards}

    @tool
    def get_credit_card_balance(self, access_token: str, card_id: str) -> dict[str, float]:
        """Show how much money is left on a card.

        Args:
            access_token: The token from signing in.
            card_id: The id of a registered card, not its number.
        """
        self._check_token(access_token)
        if card_id not in self.cards:
            message = "No card has the id '{card_id}'. The ids are {ids}"
            raise ToolError("card_not_found", message, card_id=card_id, ids=list(self.cards))
        return {"card_balance": self.cards[card_id]["balance"]}

    @tool
    def set_budget_limit(self, access_token: str, budget_limit: float) -> dict[str, float]:
        """Set the travel budget, in dollars.

        Args:
            access_token: The token from signing in.
            budget_limit: In US dollars.
        """
        self._check_token(access_token)
        self.budget_limit = float(budget_limit)
        return {"budget_limit": self.budget_limit}

    @tool(looks_around=True)
    def get_budget_fiscal_year(
        self, lastModifiedAfter: str | None = None, includeRemoved: str | None = None
    ) -> dict[str, str]:
        """Show the fiscal year that the budget belongs to.

        Args:
            lastModifiedAfter: Only a year that was changed after this time.
            includeRemoved: Whether removed years count too.
        """
        return {"budget_fiscal_year": self.fiscal_year}

    @tool
    def compute_exchange_rate(
        self, base_currency: Currency, target_currency: Currency, value: float
    ) -> dict[str, float]:
        """Convert an amount of money from or to US dollars.

        Args:
            base_currency: The currency that it is in.
            target_currency: The currency wanted.
            value: The amount.
        """
        if (base_currency == "USD") == (target_currency == "USD"):
            raise ToolError("no_exchange_rate", "No such exchange rate", base=base_currency, to=target_currency)
        if base_currency == "USD":
            return {"exchanged_value": float(value * PER_DOLLAR[target_currency])}
        return {"exchanged_value": round(value / PER_DOLLAR[base_currency], 2)}

    def compared_state(self) -> object:
        """The cards, bookings, budget, insurance policies and messages to support, with money to the cent.

        The sign-in is not compared. An insurance type ignores letter case and generic words: "Basic cover"
        equals "basic".
        """
        cards = {key: {**card, "balance": round(card["balance"], 2)} for key, card in self.cards.items()}
        policies = sorted(
            (p["booking_id"], _insurance_key(p["insurance_type"]), round(p["insurance_cost"], 2), p["card_id"])
            for p in self.policies
        )
        messages = sorted((sent["booking_id"], sent["message"]) for sent in self.support_messages)
        return cards, self.bookings, self.budget_limit and round(self.budget_limit, 2), policies, messages

    def validate(self) -> None:
        for card_id, card in self.cards.items():
            if abs(card["balance"]) > MAX_NUMBER:
                raise ValueError(f"cards.{card_id}.balance: too large")
        for booking_id, booking in self.bookings.items():
            if "card_id" in booking and booking["card_id"] not in self.cards:  # some of BFCL's lack keys
                raise ValueError(f"bookings.{booking_id}.card_id: no card has the id {booking['card_id']!r}")
            if abs(booking.get("travel_cost", 0)) > MAX_NUMBER:
                raise ValueError(f"bookings.{booking_id}.travel_cost: too large")

    @staticmethod
    def normalize_result(tool: str, arguments: dict[str, Any], result: Any) -> Hashable | None:
        # The arguments count too, as many flights have the same fare, and many travellers the same verdict.
        if tool in ("get_flight_cost", "verify_traveler_information"):
            return tool, frozen(arguments), frozen(result)
        if tool == "contact_customer_support":
            return tool, arguments["booking_id"]
        if tool == "get_credit_card_balance":
            return "balance", arguments["card_id"], frozen(result["card_balance"])
        return None

    @staticmethod
    def contained_results(tool: str, arguments: dict[str, Any], result: Any) -> Iterable[Hashable]:
        cards = result["credit_card_list"] if tool == "get_all_credit_cards" else {}
        return [("balance", card_id, frozen(card["balance"])) for card_id, card in cards.items()]

    def _check_token(self, access_token: str) -> None:
        if self.token is None:
            raise ToolError("not_signed_in", "Invalid access token")
        if access_token != self.token:
            raise ToolError("invalid_token", "Invalid access token", token=access_token)

    def _card(self, card_id: str) -> Card:
        if card_id not in self.cards:
            raise ToolError("card_not_found", "No card has the id '{card_id}'", card_id=card_id)
        return self.cards[card_id]

    def _booking(self, booking_id: str) -> Booking:
        if booking_id not in self.bookings:
            raise ToolError("booking_not_found", "Booking not found", booking_id=booking_id)
        return self.bookings[booking_id]


def _fare(origin: str, destination: str, day: str, travel_class: str) -> float:
    if (origin, destination) not in BASE_FARES:
        _check_airports(origin, destination, NO_ROUTE)
        raise ToolError("no_route", NO_ROUTE, origin=origin, destination=destination)
    return BASE_FARES[origin, destination] * fare_factor(day, travel_class)


def _check_airports(origin: str, destination: str, message: str) -> None:
    for value in (origin, destination):
        if value not in AIRPORTS.values():
            raise ToolError("not_an_airport", message, value=value)


def _insurance_key(insurance_type: str) -> list[str]:
    words = re.findall(r"[^\W_]+", insurance_type.lower())
    return [word for word in words if word not in _GENERIC_WORDS]


def _parse_date(text: str) -> date | None:
    try:
        return datetime.strptime(text, "%Y-%m-%d").date()
    except ValueError:
        return None


def _unverified(reason: str) -> dict[str, Any]:
    return {"verification_status": False, "verification_failure": reason}
