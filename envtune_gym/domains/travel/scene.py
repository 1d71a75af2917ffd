"""The travel account while a task is generated: how the user refers to airports, cards and bookings."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import date
from functools import cached_property
from typing import Any, NamedTuple

from envtune_gym.authoring import Call, Outcome, Request, Scene, TaskSetup, call, prerequisite
from envtune_gym.domains.travel.flights import CITY_OF, CURRENCIES, CURRENCY_NAMES, PER_DOLLAR
from envtune_gym.domains.travel.initial_state import TODAY, Flight, sample_flight, sample_state
from envtune_gym.domains.travel.requests import gaps
from envtune_gym.domains.travel.tools import Travel
from envtune_gym.generation.gaps import Detail
from envtune_gym.generation.scene import require
from envtune_gym.generation.wording import in_full, spoken_date

# Clear and ambiguous requests use the same phrases, so that the words alone don't tell whether to ask.
_MY_CARD = ("my card", "my credit card", "the card on file")
_THE_BOOKING = ("the booking", "the reservation", "that booking")
_MY_BOOKING = ("my booking", "my flight", "my flight reservation", "the flight that I booked")
_PURPOSES = (" for my conference", " for a wedding", " for my holiday", " for a business trip", "", "", "")
# These tools neither take nor return a date. Before any other, the user says what day it is.
_UNDATED_TOOLS = (
    "authenticate_travel",
    "travel_get_login_status",
    "list_all_airports",
    "get_nearest_airport_by_city",
    "compute_exchange_rate",
    "set_budget_limit",
)
_DATED_TOOLS = frozenset(Travel.tools).difference(_UNDATED_TOOLS)
# For each tool that returns a code or a new id, its key in the result.
_ID_KEYS = {
    "get_nearest_airport_by_city": "nearest_airport",
    "book_flight": "booking_id",
    "register_credit_card": "card_id",
}
_CLASS_PHRASES = {"economy": "an economy", "business": "a business-class", "first": "a first-class"}
# What an answer may call a fare.
COST_WORDS = ("fare", "cost", "price", "total", "amount", "charge", "dollar", "usd")


class Mention(NamedTuple):
    """An airport, a card or a booking, as a request mentions it.

    Attributes:
        phrase: How the user refers to it, such as "my card ending in 1234".
        look_up: The calls that find its id. Empty if the agent has the id already.
    """

    id: str
    phrase: str
    look_up: tuple[Call, ...] = ()


class Trip(NamedTuple):
    """A flight as the user describes it. In an f-string, it is such as `an economy flight from A to B on ...`.

    Attributes:
        when: Such as " on March 4, 2025".
        look_up: The calls that find the codes of its airports.
    """

    flight: Flight
    route: str
    when: Detail
    look_up: tuple[Call, ...]
    purpose: str

    def __str__(self) -> str:
        return f"{_CLASS_PHRASES[self.flight.travel_class]} flight {self.route}{self.when}{self.purpose}"


class Subject(NamedTuple):
    """What the next request may refer back to: a flight that was priced, a booking's id, or a card."""

    quote: Flight | None = None
    booking_id: str | None = None
    card: Mention | None = None


class TravelScene(Scene[Travel]):
    """A travel account, and what the conversation has covered so far.

    Attributes:
        has_access: The user has given a token, or the details to sign in with.
        known_ids: The airport codes, card ids and booking ids that a tool's result has shown.
        used_airports: The codes in the first bookings and in earlier calls. The agent may have seen them.
        discussed: The card ids, booking ids and routes that an earlier request may have been about.
        told_today: The user has said what day it is.
    """

    def __init__(self, setup: TaskSetup) -> None:
        super().__init__(setup)
        self.has_access = False
        self.told_today = False
        self._has_cancelled = False
        self.known_ids: set[str] = set()
        self.discussed: set[str | tuple[str, str]] = set()
        self.used_airports = {booking["travel_to"] for booking in self.state.bookings.values()}

    def sample(self) -> Travel:
        return sample_state(self.draw, self.user, self.draw.chance(0.6 if self.level else 0.8), self.padded)

    def prepare(self, request: Request) -> Request:
        request = self._with_access(request)
        # Most requests can leave out a value, and their words show it. Many of those gaps are dropped, to
        # make room for the harder kind, where only the account shows that "my card" is ambiguous.
        if self.level > 1 and request.gap and not gaps.is_ambiguity(request.gap) and self.draw.chance(0.65):
            request = replace(request, gap=None)
        if self.told_today or not request.needs(*_DATED_TOOLS):
            return request
        aside = self.draw.say("Today is {}.", "It's {} today.", "(Today is {}.)", "Today's date is {}.")
        return request.after(aside=aside.format(spoken_date(self.draw, TODAY)))

    def _with_access(self, request: Request) -> Request:
        if self.has_access or request.needs("authenticate_travel"):
            return request
        takes_token = any("access_token" in action.arguments for action in request.calls)
        if self.state.token:
            aside = self.draw.say(
                "My travel access token is {}.",
                "You'll need my travel access token, {}.",
                "The agency gave me the access token {}.",
            )
            return request.after(aside=aside.format(self.token)) if takes_token else request
        if not takes_token and not request.needs("verify_traveler_information"):
            return request
        aside = self.draw.say(
            "My travel login, if you need it: {}.",
            "Here's what the travel agency sent me for signing in: {}.",
            "I'm copying my travel login from the agency's email: {}.",
        )
        return request.after(self.sign_in_call(), aside=aside.format(in_full(self.sign_in_details()[0])))

    def note(self, outcomes: Sequence[Outcome]) -> None:
        for outcome in outcomes:
            name, arguments = outcome.call.name, outcome.call.arguments
            self.has_access |= name == "authenticate_travel" or "access_token" in arguments
            self.told_today |= name in _DATED_TOOLS
            self._has_cancelled |= name == "cancel_booking"
            if "travel_to" in arguments:
                route = arguments["travel_from"], arguments["travel_to"]
                self.discussed.add(route)
                self.used_airports.update(route)
            if name == "get_all_credit_cards":
                self.known_ids.update(self.state.cards)
            elif name == "get_booking_history":
                self.known_ids.update(outcome.record()["result"]["booking_history"])
            elif name in _ID_KEYS:
                self.known_ids.add(outcome.record()["result"][_ID_KEYS[name]])
        self._note_discussed(outcomes, "card_id", "get_all_credit_cards", self.state.cards)
        self._note_discussed(outcomes, "booking_id", "get_booking_history", self.state.bookings)

    def _note_discussed(self, outcomes: Sequence[Outcome], key: str, tool: str, ids: Iterable[str]) -> None:
        """Note the ids that these calls took or gave under `key`. `tool` is the one that lists all `ids`."""
        named = [outcome.call.arguments[key] for outcome in outcomes if key in outcome.call.arguments]
        named += [o.record()["result"][key] for o in outcomes if _ID_KEYS.get(o.call.name) == key]
        # A list that was only a prerequisite, as for "the card with most money", may be about any entry.
        listed = any(outcome.call.name == tool and outcome.call.prerequisite for outcome in outcomes)
        self.discussed.update(named or (ids if listed else ()))

    @property
    def last(self) -> Subject:
        return self.subject or Subject()

    @cached_property
    def token(self) -> str:
        """The access token that is in use, or the one that signing in will give."""
        return self.state.token or self.result_of(self.sign_in_call())["access_token"]

    def sign_in_call(self, scope: str = "read_write") -> Call:
        credentials = self.state.credentials
        assert credentials is not None
        return prerequisite(
            "authenticate_travel",
            client_id=credentials["client_id"],
            client_secret=credentials["client_secret"],
            refresh_token=credentials["refresh_token"],
            grant_type=scope,
            user_first_name=credentials["first_name"],
            user_last_name=credentials["last_name"],
        )

    def sign_in_details(self, scope: str = "read_write") -> tuple[str, Detail]:
        """The arguments of `authenticate_travel` in the user's words, and the optional part of those."""
        given = self.sign_in_call().arguments
        secret = gaps.SECRET.detail(f", client secret {given['client_secret']}", "", given["client_secret"])
        tokens = f"client id {given['client_id']}{secret}, refresh token {given['refresh_token']}"
        return f"name {self.user.name}, {tokens}, scope {scope}", secret

    def new_id(self, action: Call) -> str:
        """The id of the card or booking that this call would create."""
        return str(self.result_of(self.sign_in_call(), action)[_ID_KEYS[action.name]])

    def gives_outright(self, probability: float) -> bool:
        """Whether the user gives a value outright, so that it needs no look-up. At level 0, always."""
        return self.level == 0 or self.draw.chance(probability)

    def token_call(self, tool: str, **arguments: Any) -> Call:
        """A call to a tool that takes the access token."""
        return call(tool, access_token=self.token, **arguments)

    def spoken(self, day: str) -> str:
        return spoken_date(self.draw, date.fromisoformat(day))

    def mention_airport(self, code: str) -> Mention:
        city = CITY_OF[code]
        if code in self.known_ids:
            return Mention(code, city)
        if self.gives_outright(0.5):
            return Mention(code, f"{city} ({code})")
        return Mention(code, city, (prerequisite("get_nearest_airport_by_city", location=city),))

    def sample_trip(self) -> Trip:
        flight = sample_flight(self.draw)
        origin, destination = self.mention_airport(flight.travel_from), self.mention_airport(flight.travel_to)
        route = f"from {origin.phrase} to {destination.phrase}"
        day, purpose = self.spoken(flight.travel_date), self.draw.choice(_PURPOSES)
        # The date can't be left out if an earlier flight's, or today's, might be assumed.
        routes = [each for each in self.discussed if isinstance(each, tuple)]
        assumed = flight[:2] in routes or (routes if purpose else not self.told_today)
        when = gaps.DATE.detail(f" on {day}", None if assumed else "", day)
        return Trip(flight, route, when, origin.look_up + destination.look_up, purpose)

    def can_book(self, card_id: str, fare: float) -> bool:
        """Whether the card covers the fare, and also the whole budget limit, as `book_flight` requires."""
        return self.state.cards[card_id]["balance"] >= max(fare, self.state.budget_limit or 0)

    def card_for(self, fare: float) -> Mention:
        return self.pick_card(lambda card_id: self.can_book(card_id, fare))

    def pick_card(self, condition: Callable[[str], bool]) -> Mention:
        """A card whose id passes `condition`: the one just discussed, the one with most money, or any."""
        cards = self.state.cards
        if len(cards) > 1 and self.last.card and condition(self.last.card.id) and self.draw.chance(0.6):
            return self.last.card
        richest = _clear_maximum({card_id: card["balance"] for card_id, card in cards.items()})
        if richest and len(cards) > 1 and condition(richest) and not self.gives_outright(0.8):
            phrase = self.draw.say(
                "whichever card has the most money left",
                "the card with the highest balance",
                "the card with most on it",
            )
            return Mention(richest, phrase, (prerequisite("get_all_credit_cards"),))
        return self.mention_card(self.pick([card_id for card_id in cards if condition(card_id)]))

    def mention_card(self, card_id: str) -> Mention:
        list_cards = (prerequisite("get_all_credit_cards"),)
        if len(self.state.cards) == 1 and self.level:
            look_up = () if card_id in self.known_ids | self.discussed else list_cards
            return Mention(card_id, self.draw.choice(_MY_CARD), look_up)
        ending = f"my card ending in {self.state.cards[card_id]['card_number'][-4:]}"
        if card_id in self.known_ids:
            return Mention(card_id, ending)
        if self.gives_outright(0.2 if self.padded else 0.55):
            return Mention(card_id, f"my card (id {card_id})")
        return Mention(card_id, ending, list_cards)

    def which_card(self, card: Mention, fare: float) -> Detail:
        """The card's phrase. It may become just "my card" if several can pay, and none has come up."""
        cards = self.state.cards
        unclear = self.discussed.isdisjoint(cards) and sum(self.can_book(key, fare) for key in cards) > 1
        return gaps.CARD.detail(card.phrase, self.draw.choice(_MY_CARD) if unclear else None, card.id, card.id)

    def balance_look_up(self, card: Mention) -> tuple[Call, ...]:
        """The call that shows a card's balance. If the cards have to be listed anyway, that list does."""
        balance = prerequisite("get_credit_card_balance", access_token=self.token, card_id=card.id)
        return card.look_up or (balance,)

    def is_insured(self, booking: Mention) -> bool:
        return any(policy["booking_id"] == booking.id for policy in self.state.policies)

    def history_look_up(self) -> Call:
        return prerequisite("get_booking_history", access_token=self.token)

    def pick_booking(self) -> Mention:
        """A booking, mentioned as the only one, by its id, as the most expensive, or by its destination."""
        bookings = self.state.bookings
        booking_id = self.pick(list(bookings))
        # After a cancellation, "my booking" might mean the one that is gone.
        if len(bookings) == 1 and self.level and not self._has_cancelled:
            look_up = () if booking_id in self.known_ids | self.discussed else (self.history_look_up(),)
            return Mention(booking_id, self.draw.choice(_MY_BOOKING), look_up)
        if self.gives_outright(0.15 if self.padded else 0.35):
            return Mention(booking_id, f"flight booking {booking_id}")
        priciest = _clear_maximum({key: booking["travel_cost"] for key, booking in bookings.items()})
        if priciest and len(bookings) > 1 and self.draw.chance(0.2):
            return Mention(priciest, "my most expensive flight", (self.history_look_up(),))
        return self.mention_booking(booking_id)

    def mention_booking(self, booking_id: str) -> Mention:
        """Mention a booking by its destination, and by its date too if another goes there."""
        bookings = self.state.bookings
        code, day = bookings[booking_id]["travel_to"], bookings[booking_id]["travel_date"]
        days = [booking["travel_date"] for booking in bookings.values() if booking["travel_to"] == code]
        require(days.count(day) == 1)
        place = self.mention_airport(code)
        phrase = f"my flight to {place.phrase}" + (f" on {self.spoken(day)}" if len(days) > 1 else "")
        history = () if booking_id in self.known_ids else (self.history_look_up(),)
        return Mention(booking_id, phrase, place.look_up + history)

    def that_booking(self) -> Mention:
        return Mention(require(self.last.booking_id), self.draw.choice(_THE_BOOKING))

    def which_booking(self, booking: Mention, *, among: int = 2) -> Detail:
        """The booking's phrase. It may become one that fits at least `among`, none of which has come up."""
        bookings, vague = self.state.bookings, None
        code = bookings[booking.id]["travel_to"]
        alike = [key for key, other in bookings.items() if other["travel_to"] == code]
        # If the reference looks up a city, the vague phrase has to name it too.
        by_city = any(action.name == "get_nearest_airport_by_city" for action in booking.look_up)
        if len(alike) >= among and self.discussed.isdisjoint(alike):
            vague = f"my flight to {self.mention_airport(code).phrase}"
        elif len(bookings) >= among and self.discussed.isdisjoint(bookings) and not by_city:
            vague = self.draw.choice(_THE_BOOKING + _MY_BOOKING)
        vague = None if self._has_cancelled else vague
        return gaps.BOOKING.detail(booking.phrase, vague, booking.id, booking.id)

    def in_foreign_currency(self, dollars: int) -> tuple[str, Call]:
        """That sum in a foreign currency, and the call that converts it back. Exact for multiples of 10."""
        currency = self.draw.word(CURRENCIES)
        value = round(dollars * PER_DOLLAR[currency])
        convert = prerequisite(
            "compute_exchange_rate", base_currency=currency, target_currency="USD", value=value
        )
        return f"{value:,} {CURRENCY_NAMES[currency]}", convert


def amount(value: float) -> str:
    """Such as `1,200` or `1,200.50`."""
    return f"{value:,.2f}".removesuffix(".00")


def itinerary(flight: Flight, *, dated: bool = True) -> str:
    """Such as `an economy flight from Boston to Rivermist on 2025-03-04`."""
    route = f"from {CITY_OF[flight.travel_from]} to {CITY_OF[flight.travel_to]}"
    return f"{_CLASS_PHRASES[flight.travel_class]} flight {route}{f' on {flight.travel_date}' * dated}"


def _clear_maximum(amounts: dict[str, float]) -> str | None:
    """The key of the highest amount. None if another is within a dollar of it."""
    highest = max(amounts.values())
    first, *tied = (key for key, amount in amounts.items() if amount > highest - 1)
    return None if tied else first
