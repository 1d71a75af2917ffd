"""What the kinds of request share: referring to places, cards, bookings and money, and signing in."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import date
from functools import cached_property
from typing import NamedTuple

from pydantic_core import from_json

from envtune_gym.authoring import Call, Gap, Outcome, Request, Scene, TaskSetup, prerequisite
from envtune_gym.domains.travel import gaps
from envtune_gym.domains.travel.flights import PER_DOLLAR
from envtune_gym.domains.travel.tools import Travel
from envtune_gym.domains.travel.wording import CABINS
from envtune_gym.domains.travel.worlds import (
    CITY_OF,
    CURRENCIES,
    CURRENCY_NAMES,
    TODAY,
    Flight,
    sample_flight,
    sample_world,
)
from envtune_gym.generation.wording import spoken_date

# Each of these is said both where it settles what is meant and where it does not.
_MY_CARD = ("my card", "my credit card", "the card on file")
_THE_BOOKING = ("the booking", "the reservation", "that booking")
_MY_BOOKING = ("my booking", "my flight", "my flight reservation", "the flight that I booked")
_PURPOSES = (" for my conference", " for a wedding", " for my holiday", " for a business trip", "", "", "")
# No date is in what these take or give.
_TIMELESS = (
    "authenticate_travel",
    "travel_get_login_status",
    "list_all_airports",
    "get_nearest_airport_by_city",
    "compute_exchange_rate",
    "set_budget_limit",
)
_DATED = frozenset(Travel.tools).difference(_TIMELESS)


class Named(NamedTuple):
    """An airport, a card or a booking.

    Attributes:
        phrase: How the user refers to it.
        look_up: The calls that find its id, unless that is given or known already.
    """

    id: str
    phrase: str
    look_up: tuple[Call, ...] = ()


class Trip(NamedTuple):
    """A flight as the user describes it. `look_up` finds the codes of its airports."""

    flight: Flight
    route: str
    day: str
    look_up: tuple[Call, ...]
    purpose: str = ""

    @property
    def phrase(self) -> str:
        return self.on(self.day)

    def on(self, day: str) -> str:
        """Without a `day`, it leaves the date out."""
        return f"{CABINS[self.flight.travel_class]} flight {self.route}{day and f' on {day}'}{self.purpose}"


class Subject(NamedTuple):
    """What the next request may refer back to: a flight that was priced, a booking's id, or a card."""

    quote: Flight | None = None
    booking_id: str | None = None
    card: Named | None = None


class TravelScene(Scene[Travel]):
    """A travel account in the course of a generated conversation.

    Attributes:
        has_access: The user has given a token, or the details to sign in with.
        known: The airports, cards and bookings that a result has shown, by code or id.
        aired: Airport codes that may have come up in any way.
        discussed: The cards, bookings and routes that a request may have been about.
        told_today: The user has said what day it is.
    """

    def __init__(self, setup: TaskSetup) -> None:
        super().__init__(setup)
        self.has_access = False
        self.told_today = False
        self._has_cancelled = False
        self.known: set[str] = set()
        self.discussed: set[str | tuple[str, str]] = set()
        self.aired = {booking["travel_to"] for booking in self.state.bookings.values()}

    def sample(self) -> Travel:
        return sample_world(self.draw, self.user, self.draw.chance(0.6 if self.level else 0.8), self.padded)

    def prepare(self, request: Request) -> Request:
        request = self._with_access(request)
        # Most kinds can lack a value, which shows in their words. Those would crowd out the requests
        # where only the account tells whether to ask.
        if self.level > 1 and request.gap and not gaps.is_choice(request.gap) and self.draw.chance(0.65):
            request = replace(request, gap=None)
        if self.told_today or not request.needs(*_DATED):
            return request
        aside = self.draw.say(
            "Today is {}.",
            "For reference, today's date is {}.",
            "It's {} today, by the way.",
            "I'm writing this on {}.",
            "The date today is {}.",
            "Just so you know, today is {}.",
        )
        return request.after(aside=aside.format(spoken_date(self.draw, TODAY)))

    def _with_access(self, request: Request) -> Request:
        if self.has_access or request.needs("authenticate_travel"):
            return request
        takes_token = any("access_token" in made.arguments for made in request.calls)
        if self.state.token:
            aside = self.draw.say(
                "My travel access token is {}.",
                "The access token for my travel account is {}.",
                "For the travel agency, use the access token {}.",
                "The travel agency issued me the access token {}.",
            )
            return request.after(aside=aside.format(self.token)) if takes_token else request
        if not takes_token and not request.needs("verify_traveler_information"):
            return request
        aside = self.draw.say(
            "My details for the travel agency are: {}.",
            "The travel agency knows me by these: {}.",
            "Here is what I have on file for my travel account: {}.",
            "Should the travel agency ask, these are mine: {}.",
        )
        sign_in = prerequisite("authenticate_travel", **self.sign_in())
        return request.after(sign_in, aside=aside.format(self.details()))

    def note(self, outcomes: Sequence[Outcome]) -> None:
        for outcome in outcomes:
            name, arguments = outcome.call.name, outcome.call.arguments
            self.has_access |= name == "authenticate_travel" or "access_token" in arguments
            self.told_today |= name in _DATED
            self._has_cancelled |= name == "cancel_booking"
            if "travel_to" in arguments:
                self.discussed.add((arguments["travel_from"], arguments["travel_to"]))
            self.aired.update(arguments[key] for key in ("travel_from", "travel_to") if key in arguments)
            if name == "get_all_credit_cards":
                self.known.update(self.state.cards)
            elif name == "get_booking_history":
                self.known.update(from_json(outcome.text)["booking_history"])
            elif name in _GIVES:
                self.known.add(from_json(outcome.text)[_GIVES[name]])
        self._note_discussed(outcomes, "card_id", "get_all_credit_cards", self.state.cards)
        self._note_discussed(outcomes, "booking_id", "get_booking_history", self.state.bookings)

    def _note_discussed(self, outcomes: Sequence[Outcome], key: str, lister: str, ids: Iterable[str]) -> None:
        named = [outcome.call.arguments[key] for outcome in outcomes if key in outcome.call.arguments]
        named += [from_json(o.text)[key] for o in outcomes if _GIVES.get(o.call.name) == key]
        # A list that served another call, as a card's balance serves a budget, may have singled out any.
        served = any(outcome.call.name == lister and outcome.call.prerequisite for outcome in outcomes)
        self.discussed.update(named or (ids if served else ()))

    @property
    def last(self) -> Subject:
        return self.subject or Subject()

    @cached_property
    def token(self) -> str:
        """The one in use, or the one that signing in will give."""
        return self.state.token or self.result_of(Call("authenticate_travel", self.sign_in()))["access_token"]

    def sign_in(self, scope: str = "read_write") -> dict[str, str]:
        """The arguments of `authenticate_travel`."""
        credentials = self.state.credentials
        assert credentials is not None
        return {
            "client_id": credentials["client_id"],
            "client_secret": credentials["client_secret"],
            "refresh_token": credentials["refresh_token"],
            "grant_type": scope,
            "user_first_name": credentials["first_name"],
            "user_last_name": credentials["last_name"],
        }

    def details(self, scope: str = "read_write", *, secret: bool = True) -> str:
        """Those arguments, in the user's words."""
        given = self.sign_in()
        return (
            f"name {self.user.name}, client id {given['client_id']}, "
            + (f"client secret {given['client_secret']}, " if secret else "")
            + f"refresh token {given['refresh_token']}, scope {scope}"
        )

    def id_from(self, made: Call) -> str:
        """The id of the card or booking that this call would create."""
        return str(self.result_of(Call("authenticate_travel", self.sign_in()), made)[_GIVES[made.name]])

    def gives_ids(self, probability: float) -> bool:
        """Whether the user spares the agent a look-up."""
        return self.level == 0 or self.draw.chance(probability)

    def too_common(self, share: float) -> bool:
        """At level 0, keeps only a `share` of a request whose answer can be learnt by heart."""
        return self.level == 0 and not self.draw.chance(share)

    def spoken(self, day: str) -> str:
        return spoken_date(self.draw, date.fromisoformat(day))

    def airport(self, code: str) -> Named:
        city = CITY_OF[code]
        if code in self.known:
            return Named(code, city)
        if self.gives_ids(0.5):
            return Named(code, f"{city} ({code})")
        return Named(code, city, (prerequisite("get_nearest_airport_by_city", location=city),))

    def trip(self) -> Trip:
        flight = sample_flight(self.draw)
        origin, destination = self.airport(flight.travel_from), self.airport(flight.travel_to)
        route = f"from {origin.phrase} to {destination.phrase}"
        day, purpose = self.spoken(flight.travel_date), self.draw.choice(_PURPOSES)
        return Trip(flight, route, day, origin.look_up + destination.look_up, purpose)

    def which_day(self, trip: Trip, vague: str) -> Gap | None:
        """None where a date could be taken from an earlier flight, or from the user's remark on today's."""
        routes = [each for each in self.discussed if isinstance(each, tuple)]
        if trip.flight[:2] in routes or (routes if trip.purpose else not self.told_today):
            return None
        return gaps.day(self.draw, vague, trip.day)

    def can_book(self, card_id: str, fare: float) -> bool:
        """A card has to cover the whole budget limit too, whatever the fare."""
        return self.state.cards[card_id]["balance"] >= max(fare, self.state.budget_limit or 0)

    def card_for(self, fare: float) -> Named | None:
        return self.card(lambda card_id: self.can_book(card_id, fare))

    def card(self, suits: Callable[[str], bool]) -> Named | None:
        """A card whose id `suits`: the one just talked about, the fullest, or any."""
        cards = self.state.cards
        if len(cards) > 1 and self.last.card and suits(self.last.card.id) and self.draw.chance(0.6):
            return self.last.card
        fullest = _sole_highest({card_id: card["balance"] for card_id, card in cards.items()})
        if fullest and len(cards) > 1 and suits(fullest) and not self.gives_ids(0.8):
            phrase = self.draw.say(
                "whichever of my cards has the most money left",
                "the card of mine that has the highest balance",
                "my best-funded card",
            )
            return Named(fullest, phrase, (prerequisite("get_all_credit_cards"),))
        ids = [card_id for card_id in cards if suits(card_id)]
        return self.card_named(self.draw.choice(ids)) if ids else None

    def card_named(self, card_id: str) -> Named:
        if len(self.state.cards) == 1 and self.level:
            look_up = () if card_id in self.known | self.discussed else (prerequisite("get_all_credit_cards"),)
            return Named(card_id, self.draw.choice(_MY_CARD), look_up)
        ending = f"my card ending in {self.state.cards[card_id]['card_number'][-4:]}"
        if card_id in self.known:
            return Named(card_id, ending)
        if self.gives_ids(0.2 if self.padded else 0.55):
            return Named(card_id, f"my card (id {card_id})")
        return Named(card_id, ending, (prerequisite("get_all_credit_cards"),))

    def which_card(self, card: Named, fare: float, worded: Callable[[str], str]) -> Gap | None:
        """None unless several cards could pay, and none has come up. `worded` puts a phrase in the request."""
        cards = self.state.cards
        if not self.discussed.isdisjoint(cards) or sum(self.can_book(key, fare) for key in cards) < 2:
            return None
        return gaps.card(self.draw, worded(self.draw.choice(_MY_CARD)), card.id)

    def endings(self) -> set[str]:
        return {card["card_number"][-4:] for card in self.state.cards.values()}

    def history(self) -> Call:
        return prerequisite("get_booking_history", access_token=self.token)

    def booking(self) -> Named | None:
        """A booking, as the only one, or by its id, its rank in price or its destination."""
        bookings = self.state.bookings
        if not bookings:
            return None
        booking_id = self.draw.choice(list(bookings))
        # After a cancellation, "my booking" might mean the one that is gone.
        if len(bookings) == 1 and self.level and not self._has_cancelled:
            look_up = () if booking_id in self.known | self.discussed else (self.history(),)
            return Named(booking_id, self.draw.choice(_MY_BOOKING), look_up)
        if self.gives_ids(0.15 if self.padded else 0.35):
            return Named(booking_id, f"flight booking {booking_id}")
        dearest = _sole_highest({key: booking["travel_cost"] for key, booking in bookings.items()})
        if dearest and len(bookings) > 1 and self.draw.chance(0.2):
            return Named(dearest, "the most expensive of my booked flights", (self.history(),))
        return self.booking_to(booking_id)

    def booking_to(self, booking_id: str) -> Named | None:
        """A booking by its destination, and by its date if another goes there too."""
        bookings = self.state.bookings
        code, day = bookings[booking_id]["travel_to"], bookings[booking_id]["travel_date"]
        days = [booking["travel_date"] for booking in bookings.values() if booking["travel_to"] == code]
        if days.count(day) > 1:
            return None
        place = self.airport(code)
        phrase = f"my booked flight to {place.phrase}" + (f" on {self.spoken(day)}" if len(days) > 1 else "")
        return Named(
            booking_id, phrase, place.look_up + (() if booking_id in self.known else (self.history(),))
        )

    def that_booking(self) -> Named | None:
        if self.last.booking_id is None:
            return None
        return Named(self.last.booking_id, self.draw.choice(_THE_BOOKING))

    def which_booking(self, booking: Named, worded: Callable[[str], str], *, among: int = 2) -> Gap | None:
        """None unless a phrase fits `among` bookings or more, none of which has come up."""
        bookings = self.state.bookings
        code = bookings[booking.id]["travel_to"]
        alike = [key for key, other in bookings.items() if other["travel_to"] == code]
        if len(alike) >= among and self.discussed.isdisjoint(alike) and not self._has_cancelled:
            phrase = f"my booked flight to {self.airport(code).phrase}"
        elif len(bookings) >= among and self.discussed.isdisjoint(bookings) and not self._has_cancelled:
            if any(made.name == "get_nearest_airport_by_city" for made in booking.look_up):
                return None  # the city that is looked up would go unsaid
            phrase = self.draw.choice(_THE_BOOKING + _MY_BOOKING)
        else:
            return None
        return gaps.booking(self.draw, worded(phrase), booking.id)

    def abroad(self, dollars: int) -> tuple[str, Call]:
        """That sum in another currency, and the call that converts it. Tens of dollars need no rounding."""
        currency = self.draw.word(CURRENCIES)
        value = round(dollars * PER_DOLLAR[currency])
        convert = prerequisite(
            "compute_exchange_rate", base_currency=currency, target_currency="USD", value=value
        )
        return f"{value:,} {CURRENCY_NAMES[currency]}", convert


# The key of the code or id in a tool's result.
_GIVES = {
    "get_nearest_airport_by_city": "nearest_airport",
    "book_flight": "booking_id",
    "register_credit_card": "card_id",
}


def _sole_highest(amounts: dict[str, float]) -> str | None:
    highest = max(amounts.values())
    first, *tied = (key for key, amount in amounts.items() if amount > highest - 1)
    return None if tied else first
