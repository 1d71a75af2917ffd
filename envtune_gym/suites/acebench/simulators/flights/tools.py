"""Searching, booking, changing and cancelling flights."""

from dataclasses import dataclass, field

from envtune_gym.core.domain import Domain
from envtune_gym.core.table import Record
from envtune_gym.core.tool import ToolError, tool
from envtune_gym.suites.acebench.simulators.flights import tables


@dataclass
class Flights(Domain):
    """`users` and `reservations` are as in the benchmark's expected states, where a cancelled one stays."""

    name = "flights"
    arguments_matter = False

    users: dict[str, Record] = field(default_factory=tables.users)
    flights: list[Record] = field(default_factory=tables.flights)
    reservations: list[Record] = field(default_factory=tables.reservations)
    cancelled: list[str] = field(default_factory=list)

    @tool(looks_around=True)
    def get_user_details(self, user_id: str, password: str) -> Record:
        """Show a user's balances and membership.

        Args:
            user_id: Such as 'user1'.
            password: Theirs.
        """
        return {key: value for key, value in self._user(user_id, password).items() if key != "password"}

    @tool(looks_around=True)
    def get_flight_details(self, origin: str | None = None, destination: str | None = None) -> list[Record]:
        """List direct flights.

        Args:
            origin: A city.
            destination: A city.
        """
        leaving = (flight for flight in self.flights if not origin or flight["origin"] == origin)
        return _some([flight for flight in leaving if not destination or flight["destination"] == destination])

    @tool(looks_around=True)
    def find_transfer_flights(
        self, origin_city: str, transfer_city: str, destination_city: str
    ) -> list[Record]:
        """List pairs of connecting flights.

        Args:
            origin_city: Where the first leaves.
            transfer_city: Where they connect.
            destination_city: Where the second lands.
        """
        firsts = self.get_flight_details(origin_city, transfer_city)
        pairs = ((a, b) for a in firsts for b in self.get_flight_details(transfer_city, destination_city))
        return _some(
            [{"first_leg": a, "second_leg": b} for a, b in pairs if a["arrival_time"] < b["depart_time"]]
        )

    @tool(looks_around=True)
    def get_reservation_details(
        self, reservation_id: str | None = None, user_id: str | None = None
    ) -> list[Record]:
        """Show one reservation, or all of a user's.

        Args:
            reservation_id: Such as 'res_1'.
            user_id: Such as 'user1'.
        """
        if not reservation_id and not user_id:
            raise ToolError("nothing_given", "Invalid request")
        key, value = ("reservation_id", reservation_id) if reservation_id else ("user_id", user_id)
        by_number = {flight["flight_no"]: flight for flight in reversed(self.flights)}
        return [
            r | {"flight_info": by_number.get(r["flight_no"])} for r in self.reservations if r[key] == value
        ]

    @tool(stores=True)
    def reserve_flight(
        self, user_id: str, password: str, flight_no: str, cabin: str, payment_method: str, baggage_count: int
    ) -> str:
        """Book one flight.

        Args:
            user_id: Such as 'user1'.
            password: Theirs.
            flight_no: Such as 'CA1234'.
            cabin: 'Economy Class' or 'Business Class'.
            payment_method: 'cash' or 'bank'.
            baggage_count: Checked bags.
        """
        user, flight = self._user(user_id, password), self._flight(flight_no)
        cost = _fare(flight, cabin) + _bag_fee(user, cabin, baggage_count)
        _pay(user, payment_method, cost)
        flight["seats_available"] -= 1
        key = f"res_{len(self.reservations) + 1}"
        ids = {"reservation_id": key, "user_id": user_id, "flight_no": flight_no}
        self.reservations.append(
            {**ids, "payment_method": payment_method, "cabin": cabin, "baggage": baggage_count}
        )
        return f"Booked as {key}, for {cost} yuan with the bags."

    @tool
    def modify_flight(
        self,
        user_id: str,
        reservation_id: str,
        new_flight_no: str | None = None,
        new_cabin: str | None = None,
        add_baggage: int = 0,
        new_payment_method: str | None = None,
    ) -> str:
        """Change a reservation's flight or cabin, or add bags.

        Args:
            user_id: Such as 'user1'.
            reservation_id: Such as 'res_1'.
            new_flight_no: Another flight on the same route.
            new_cabin: 'Economy Class' or 'Business Class'.
            add_baggage: How many more bags.
            new_payment_method: 'cash' or 'bank', for this change.
        """
        reservation, user, old = self._reservation(user_id, reservation_id)
        new = self._flight(new_flight_no or reservation["flight_no"])
        if (new["origin"], new["destination"]) != (old["origin"], old["destination"]):
            raise ToolError("other_route", "Invalid flight")
        cabin, bags = new_cabin or reservation["cabin"], reservation["baggage"] + max(0, add_baggage)
        # As the benchmark's expected balances have it: by the old flight's fares, and for all the extra bags.
        cost = _fare(old, cabin) - _fare(old, reservation["cabin"])
        cost += _bag_fee(user, cabin, bags) if add_baggage > 0 else 0
        _pay(user, new_payment_method or reservation["payment_method"], cost)
        reservation.update(flight_no=new["flight_no"], cabin=cabin, baggage=bags)
        return f"Changed, with {abs(cost)} yuan {'refunded' if cost < 0 else 'paid'}."

    @tool
    def cancel_reservation(self, user_id: str, reservation_id: str, reason: str) -> str:
        """Cancel a reservation, and refund its fare in cash.

        Args:
            user_id: Such as 'user1'.
            reservation_id: Such as 'res_1'.
            reason: Why.
        """
        reservation, user, flight = self._reservation(user_id, reservation_id)
        # By upstream's clock every flight is over a day away, so its fee for a late cancellation never applies.
        refund = _fare(flight, reservation["cabin"])
        user["cash_balance"] += refund
        self.cancelled.append(reservation_id)
        return f"Cancelled, with {refund} yuan refunded."

    def _user(self, user_id: str, password: str) -> Record:
        if self.users.get(user_id, {}).get("password") != password:
            raise ToolError("wrong_credentials", "Authentication failed")
        return self.users[user_id]

    def _flight(self, number: str) -> Record:
        for flight in self.flights:
            if flight["flight_no"] == number:
                return flight
        raise ToolError("flight_not_found", "Invalid flight", id=number)

    def _reservation(self, user_id: str, key: str) -> tuple[Record, Record, Record]:
        """With its user and its flight."""
        if key in self.cancelled:
            raise ToolError("already_cancelled", "No such reservation")
        for reservation in self.reservations:
            if (reservation["user_id"], reservation["reservation_id"]) == (user_id, key):
                return reservation, self.users[user_id], self._flight(reservation["flight_no"])
        raise ToolError("reservation_not_found", "No such reservation", id=key)


def _some(found: list[Record]) -> list[Record]:
    if not found:
        raise ToolError("no_flights", "No flights were found")
    return found


def _fare(flight: Record, cabin: str) -> int:
    if cabin not in (tables.ECONOMY, tables.BUSINESS):
        raise ToolError("invalid_cabin", "Invalid cabin")
    return int(flight["economy_price" if cabin == tables.ECONOMY else "business_price"])


def _bag_fee(user: Record, cabin: str, bags: int) -> int:
    return tables.BAG_FEE * max(0, bags - tables.FREE_BAGS[user["membership_level"]][cabin])


def _pay(user: Record, method: str, amount: int) -> None:
    if method not in ("cash", "bank"):
        raise ToolError("invalid_method", "Invalid payment method")
    if user[f"{method}_balance"] < amount:
        raise ToolError("low_balance", "Payment failed", method=method, amount=amount)
    user[f"{method}_balance"] -= amount
