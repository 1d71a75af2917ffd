"""Customer service for an airline: flights, reservations and payments."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from envtune_gym.core.table import Record, Table
from envtune_gym.core.tool import ToolError, tool
from envtune_gym.suites.tau2.simulators.airline import records
from envtune_gym.suites.tau2.simulators.airline.records import Cabin, Dollars, Leg, Passenger, Payment
from envtune_gym.suites.tau2.simulators.base import CustomerService, find

_DEPARTS, _ARRIVES = "scheduled_departure_time_est", "scheduled_arrival_time_est"
# With upstream's quirks each cancellation doubles a reservation's payments.
_MOST_PAYMENTS = 64


@dataclass
class Airline(CustomerService):
    name = "airline"

    flights: Table
    users: Table
    reservations: Table

    @tool(looks_around=True)
    def get_user_details(self, user_id: str) -> Record:
        """Show a customer's membership, payment methods, saved passengers and reservation ids.

        Args:
            user_id: Such as 'ann_lee_1234'.
        """
        return find(self.users, user_id, "user")

    @tool(looks_around=True)
    def get_reservation_details(self, reservation_id: str) -> Record:
        """Show a reservation's flights, passengers, bags and payments.

        Args:
            reservation_id: Such as 'AB12CD'.
        """
        return find(self.reservations, reservation_id, "reservation")

    @tool(looks_around=True)
    def get_flight_status(self, flight_number: str, date: str) -> str:
        """Tell whether a flight is available, on time, delayed, flying, landed or cancelled.

        Args:
            flight_number: Such as 'HAT001'.
            date: As YYYY-MM-DD.
        """
        return str(self._day(flight_number, date)["status"])

    @tool(looks_around=True)
    def list_all_airports(self) -> list[dict[str, str]]:
        """List the code and city of every airport."""
        return [{"iata": code, "city": city} for code, city in records.AIRPORTS.items()]

    @tool(looks_around=True)
    def search_direct_flight(self, origin: str, destination: str, date: str) -> list[Record]:
        """List the direct flights that can be booked, with their seats and prices.

        Args:
            origin: An airport's code, such as 'JFK'.
            destination: An airport's code.
            date: As YYYY-MM-DD.
        """
        return [flight for flight in self._leaving(origin, date) if flight["destination"] == destination]

    @tool(looks_around=True)
    def search_onestop_flight(self, origin: str, destination: str, date: str) -> list[list[Record]]:
        """List the pairs of connecting flights that can be booked, with their seats and prices.

        Args:
            origin: An airport's code, such as 'JFK'.
            destination: An airport's code.
            date: That of the first flight, as YYYY-MM-DD.
        """
        pairs = []
        for first in self._leaving(origin, date):
            day = f"{date[:-2]}{int(date[-2:]) + 1:02}" if "+1" in first[_ARRIVES] else date
            onward = self.search_direct_flight(first["destination"], destination, day)
            pairs += [[first, second] for second in onward if second[_DEPARTS] >= first[_ARRIVES]]
        return pairs

    @tool(stores=True)
    def book_reservation(
        self,
        user_id: str,
        origin: str,
        destination: str,
        flight_type: Literal["one_way", "round_trip"],
        cabin: Cabin,
        flights: list[Leg],
        passengers: list[Passenger],
        payment_methods: list[Payment],
        total_baggages: int,
        nonfree_baggages: int,
        insurance: Literal["yes", "no"],
    ) -> Record:
        """Book a trip.

        Args:
            user_id: Such as 'ann_lee_1234'.
            origin: An airport's code, such as 'JFK'.
            destination: An airport's code.
            flight_type: Whether the trip comes back.
            cabin: For every flight and passenger.
            flights: In order, each with its date as YYYY-MM-DD.
            passengers: Each with their date of birth as YYYY-MM-DD.
            payment_methods: The ids of the customer's methods, with amounts that add up to the price.
            total_baggages: All checked bags.
            nonfree_baggages: Those of them that are paid for.
            insurance: Whether travel insurance is bought.
        """
        user = self._user(user_id)
        key = next((key for key in records.NEW_RESERVATION_IDS if key not in self.reservations), None)
        if key is None:
            raise ToolError("too_many_reservations", "No more reservations can be made")
        legs = [self._bookable(leg, cabin, len(passengers)) for leg in flights]
        each = sum(leg["price"] for leg in legs) + records.INSURANCE_FEE * (insurance == "yes")
        price = each * len(passengers) + records.BAG_FEE * nonfree_baggages
        for payment in payment_methods:
            if _charge(user, payment["payment_id"], payment["amount"])["source"] == "certificate":
                del user["payment_methods"][payment["payment_id"]]  # what is left on it is lost
        if (paid := sum(payment["amount"] for payment in payment_methods)) != price:
            raise ToolError("wrong_total", "The price is {price}, and {paid} was paid", price=price, paid=paid)

        for leg in legs:
            flight = self.flights.draft(leg["flight_number"])
            flight["dates"][leg["date"]]["available_seats"][cabin] -= len(passengers)
            self.flights[leg["flight_number"]] = flight
        self.users[user_id] = user | {"reservations": [*user["reservations"], key]}
        trip = {"origin": origin, "destination": destination, "flight_type": flight_type, "cabin": cabin}
        lists = {"flights": legs, "passengers": passengers, "payment_history": payment_methods}
        extras = {
            "total_baggages": total_baggages,
            "nonfree_baggages": nonfree_baggages,
            "insurance": insurance,
        }
        ids = {"reservation_id": key, "user_id": user_id}
        return self._store({**ids, **trip, **lists, "created_at": records.NOW, **extras, "status": None})

    @tool
    def cancel_reservation(self, reservation_id: str) -> Record:
        """Cancel a whole reservation, and refund its payments.

        Args:
            reservation_id: Such as 'AB12CD'.
        """
        reservation = self.get_reservation_details(reservation_id)
        paid = reservation["payment_history"]
        if reservation["status"] == "cancelled" and (not self.quirks or len(paid) > _MOST_PAYMENTS):
            raise ToolError("already_cancelled", "The reservation can't be cancelled")
        refunds = [payment | {"amount": -payment["amount"]} for payment in paid]
        return self._store(reservation | {"payment_history": paid + refunds, "status": "cancelled"})

    @tool(stores=True)
    def update_reservation_flights(
        self, reservation_id: str, cabin: Cabin, flights: list[Leg], payment_id: str
    ) -> Record:
        """Change a reservation's flights or its cabin, and charge or refund the difference.

        Args:
            reservation_id: Such as 'AB12CD'.
            cabin: For every flight.
            flights: All the flights of the new trip, also those that stay. Dates are YYYY-MM-DD.
            payment_id: One of the customer's credit or gift cards, such as 'credit_card_1234567'.
        """
        reservation = self.get_reservation_details(reservation_id)
        old, count = reservation["flights"], len(reservation["passengers"])
        kept = {(leg["flight_number"], leg["date"]): leg for leg in old if cabin == reservation["cabin"]}
        legs = [
            kept.get((leg["flight_number"], leg["date"])) or self._bookable(leg, cabin, count)
            for leg in flights
        ]
        difference = count * (sum(leg["price"] for leg in legs) - sum(leg["price"] for leg in old))
        return self._settle(reservation | {"flights": legs, "cabin": cabin}, payment_id, difference)

    @tool(stores=True)
    def update_reservation_baggages(
        self, reservation_id: str, total_baggages: int, nonfree_baggages: int, payment_id: str
    ) -> Record:
        """Change a reservation's checked bags, and charge for the added ones.

        Args:
            reservation_id: Such as 'AB12CD'.
            total_baggages: All checked bags, from now on.
            nonfree_baggages: Those of them that are paid for.
            payment_id: One of the customer's credit or gift cards, such as 'credit_card_1234567'.
        """
        reservation = self.get_reservation_details(reservation_id)
        fee = records.BAG_FEE * max(0, nonfree_baggages - reservation["nonfree_baggages"])
        bags = {"total_baggages": total_baggages, "nonfree_baggages": nonfree_baggages}
        return self._settle(reservation | bags, payment_id, fee)

    @tool(stores=True)
    def update_reservation_passengers(self, reservation_id: str, passengers: list[Passenger]) -> Record:
        """Replace the details of a reservation's passengers.

        Args:
            reservation_id: Such as 'AB12CD'.
            passengers: All of them, each with their date of birth as YYYY-MM-DD.
        """
        reservation = self.get_reservation_details(reservation_id)
        if len(passengers) != (count := len(reservation["passengers"])):
            raise ToolError("passenger_count", "Wrong number of passengers", count=count)
        return self._store(reservation | {"passengers": passengers})

    @tool
    def send_certificate(self, user_id: str, amount: Dollars) -> str:
        """Give a customer a travel certificate. It can't be taken back.

        Args:
            user_id: Such as 'ann_lee_1234'.
            amount: In dollars.
        """
        user = self._user(user_id)
        key = next((key for key in records.NEW_CERTIFICATE_IDS if key not in user["payment_methods"]), None)
        if key is None:
            raise ToolError("too_many_certificates", "No more certificates can be sent")
        user["payment_methods"][key] = {"source": "certificate", "id": key, "amount": amount}
        self.users[user_id] = user
        return f"{user_id} now has {key}, worth {amount}."

    def _user(self, user_id: str) -> Record:
        """A draft."""
        find(self.users, user_id, "user")
        return self.users.draft(user_id)

    def _store(self, reservation: Record) -> Record:
        self.reservations[reservation["reservation_id"]] = reservation
        return reservation

    def _settle(self, reservation: Record, payment_id: str, amount: int) -> Record:
        """Store a changed reservation, if its customer can pay this for it."""
        user = self._user(reservation["user_id"])
        if user["payment_methods"].get(payment_id, {}).get("source") == "certificate":
            raise ToolError("certificate_refused", "That payment method can't be used")
        _charge(user, payment_id, amount)
        self.users[user["user_id"]] = user
        payments = [{"payment_id": payment_id, "amount": amount}] if amount else []
        return self._store(reservation | {"payment_history": reservation["payment_history"] + payments})

    def _day(self, number: str, date: str) -> Record:
        days: dict[str, Record] = find(self.flights, number, "flight")["dates"]
        if date not in days:
            raise ToolError("no_such_date", "No such flight", id=number, date=date)
        return days[date]

    def _bookable(self, leg: Leg, cabin: Cabin, passengers: int) -> Record:
        """The leg as it stands in a reservation."""
        number, date = leg["flight_number"], leg["date"]
        day, flight = self._day(number, date), self.flights[number]
        if day["status"] != "available":
            raise ToolError("not_bookable", "{id} is not available", id=number, date=date, status=day["status"])
        if (seats := day["available_seats"][cabin]) < passengers:
            raise ToolError("no_seats", "{id} is not available", id=number, seats=seats, cabin=cabin)
        route = {key: flight[key] for key in ("flight_number", "origin", "destination")}
        return {**route, "date": date, "price": day["prices"][cabin]}

    def _leaving(self, origin: str, date: str) -> Iterator[Record]:
        for flight in self.flights.values():
            if flight["origin"] == origin and flight["dates"].get(date, {}).get("status") == "available":
                yield {k: v for k, v in flight.items() if k != "dates"} | {"date": date} | flight["dates"][date]


def _charge(user: Record, payment_id: str, amount: int) -> Record:
    """Take an amount from a method in the draft of a user, and return that method."""
    if payment_id not in user["payment_methods"]:
        raise ToolError("method_not_found", "No such payment method", id=payment_id)
    method: Record = user["payment_methods"][payment_id]
    if method["source"] != "credit_card":
        if method["amount"] < amount:
            raise ToolError("low_balance", "Insufficient balance", id=payment_id, amount=amount)
        method["amount"] -= amount
    return method
