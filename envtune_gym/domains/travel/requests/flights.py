"""Requests that price and book flights."""

from dataclasses import replace
from datetime import date, timedelta

from envtune_gym.authoring import Call, Fact, Request, call, prerequisite
from envtune_gym.domains.travel.flights import CURRENCIES, CURRENCY_NAMES
from envtune_gym.domains.travel.initial_state import Flight, flight_of
from envtune_gym.domains.travel.requests import gaps
from envtune_gym.domains.travel.requests.money import from_dollars_request
from envtune_gym.domains.travel.scene import COST_WORDS, Mention, Subject, TravelScene, amount, itinerary
from envtune_gym.generation.gaps import Detail
from envtune_gym.generation.scene import require
from envtune_gym.generation.wording import sentence


def fare(scene: TravelScene) -> Request:
    """Tell what a flight costs."""
    trip = scene.sample_trip()
    return _fare_request(scene, str(trip), trip.flight, trip.when).after(*trip.look_up)


def fare_in_other_class(scene: TravelScene) -> Request:
    """Tell what the flight that was just priced costs in another class."""
    quote = require(scene.last.quote)
    flight = quote._replace(travel_class="business" if quote.travel_class == "economy" else "economy")
    return _fare_request(scene, f"{itinerary(flight, dated=False)} instead", flight)


def convert_that_fare(scene: TravelScene) -> Request:
    """Convert the fare that was just quoted to another currency."""
    draw, quote, code = scene.draw, require(scene.last.quote), scene.draw.word(CURRENCIES)
    name, own = CURRENCY_NAMES[code], draw.choice(("my own currency", "my home currency"))
    currency = gaps.CURRENCY.detail(f"{own}, {name}" if draw.chance(0.4) else name, own, f"{name} ({code})")
    wording = draw.say(
        f"What's that in {currency}?",
        f"I think better in {currency}. What does that fare come to?",
        f"Dollars mean little to me. Give me that price in {currency}.",
        f"And how much would that flight be in {currency}?",
    )
    return replace(from_dollars_request(scene, wording, quote.fare, code, currency), subject=scene.last)


def book(scene: TravelScene, card: Mention | None = None) -> Request:
    """Book a flight."""
    trip = scene.sample_trip()
    card = card or scene.card_for(trip.flight.fare)
    require(scene.can_book(card.id, trip.flight.fare))
    which = scene.which_card(card, trip.flight.fare)
    details = (trip.when, which) if scene.draw.chance(0.3) else (which, trip.when)
    wording = _book_wording(scene, str(trip), which)
    return _book_request(scene, wording, trip.look_up + card.look_up, trip.flight, card, *details)


def book_on_that_card(scene: TravelScene) -> Request:
    """Book a flight on the card that was just added or used."""
    return book(scene, require(scene.last.card))


def book_that(scene: TravelScene) -> Request:
    """Book the flight that was just priced."""
    flight = require(scene.last.quote)
    card = scene.card_for(flight.fare)
    which = scene.which_card(card, flight.fare)
    if scene.draw.chance(0.5):
        agreed = scene.draw.say("Good.", "That will do.", "Fine.")
        wording = f"{agreed} {_book_wording(scene, itinerary(flight, dated=False), which)}"
    else:
        wording = scene.draw.say(
            f"That will do. Book that flight with {which}.",
            f"I'll take that flight. Please charge {which}.",
            f"Go ahead and get me on that flight, paying with {which}.",
            f"Book me on that flight, and use {which}.",
            f"Fine, reserve that flight and bill {which}.",
            f"Let's go with that flight. Put it on {which}.",
        )
    return _book_request(scene, wording, card.look_up, flight, card, which)


def book_by_fare(scene: TravelScene) -> Request:
    """Book business or first class if its fare is under a limit, and otherwise economy."""
    require(scene.level >= 2)
    trip = scene.sample_trip()
    preferred = trip.flight._replace(travel_class=scene.draw.choice(("business", "first")))
    limit = round(preferred.fare * scene.draw.uniform(0.7, 1.3) / 50) * 50
    require(limit != preferred.fare)
    card, cabin = scene.card_for(preferred.fare), f"{preferred.travel_class} class"
    which, route = scene.which_card(card, preferred.fare), f"{trip.route}{trip.when}{trip.purpose}"
    wording = scene.draw.say(
        f"Book me a flight {route}: {cabin} if that costs less than ${limit:,}, and economy otherwise. "
        f"Pay with {which}.",
        f"I need to fly {route}. Book {cabin} unless it is over ${limit:,}, in which case economy will do. "
        f"Use {which}.",
        f"My back hates economy. If {cabin} {route} is under ${limit:,}, book it, or else economy after all. "
        f"Charge {which}.",
        f"Get me a seat {route}, on {which}. Economy if {cabin} is over ${limit:,}, but otherwise {cabin}.",
    )
    look_up = (*trip.look_up, prerequisite("get_flight_cost", **preferred._asdict()), *card.look_up)
    flight = preferred if preferred.fare < limit else preferred._replace(travel_class="economy")
    return _book_request(scene, wording, look_up, flight, card, which, trip.when)


def book_cheaper_day(scene: TravelScene) -> Request:
    """Book on whichever of two days has the lower fare."""
    require(scene.level >= 2)
    trip = scene.sample_trip()
    both = (trip.flight, _days_later(trip.flight, scene.draw.choice((1, 1, 3, 5))))
    require(both[0].fare != both[1].fare)
    cheaper = min(both, key=lambda flight: flight.fare)
    card, other_day = scene.card_for(cheaper.fare), scene.spoken(both[1].travel_date)
    which = scene.which_card(card, cheaper.fare)
    trip = trip._replace(when=gaps.DATE.detail(f" on either {trip.when.value} or {other_day}", None))
    wording = scene.draw.say(
        f"Book {trip}, whichever is cheaper. Pay with {which}.",
        f"I'm flexible, and could take {trip}. Book the one with the lower fare, using {which}.",
        f"I need {trip}. Pick the day that costs less, and book it with {which}.",
        f"Get me {trip}. The cheaper day wins, and it goes on {which}.",
    )
    fares = (prerequisite("get_flight_cost", **flight._asdict()) for flight in both)
    return _book_request(scene, wording, (*trip.look_up, *fares, *card.look_up), cheaper, card, which)


def book_with_fallback(scene: TravelScene) -> Request:
    """Book with a second card if the first can't cover the fare and the budget limit."""
    trip = scene.sample_trip()
    accepted = [card_id for card_id in scene.state.cards if scene.can_book(card_id, trip.flight.fare)]
    declined = [card_id for card_id in scene.state.cards if card_id not in accepted]
    require(scene.level >= 2 and len(accepted) >= 2 and declined)
    paying, spare = map(scene.mention_card, scene.draw.sample(accepted, 2))
    first, second = (paying, spare) if scene.draw.chance(0.5) else (scene.mention_card(declined[0]), paying)
    wording = scene.draw.say(
        f"Book {trip} with {first.phrase}. If that card is declined, use {second.phrase}.",
        f"I'd like {trip}. Try {first.phrase}, and only if that doesn't go through, {second.phrase}.",
        f"Get me {trip}, and put it on {first.phrase}, or on {second.phrase} if that one is turned down.",
        f"Reserve {trip}. Pay with {first.phrase}; it may be maxed out, and then use {second.phrase}.",
    )
    check = first.look_up or second.look_up or scene.balance_look_up(first)
    return _book_request(scene, wording, (*trip.look_up, *check), trip.flight, paying, trip.when)


def rebook_that(scene: TravelScene) -> Request:
    """Exchange the booking just discussed for the same flight on another day."""
    booking = scene.that_booking()
    old = scene.state.bookings[booking.id]
    flight = _days_later(flight_of(old), scene.draw.randint(1, 20))
    # The card has to cover the new fare without the refund, since the agent may book before it cancels.
    require(not scene.is_insured(booking) and scene.can_book(old["card_id"], flight.fare))
    day = scene.spoken(flight.travel_date)
    text = scene.draw.say(
        f"My plans have shifted. Cancel {booking.phrase} and rebook it for {day}, same class, same card.",
        f"I have to fly on {day} instead. Replace {booking.phrase} with a new booking, and keep the route, "
        "the class and the card that paid for it.",
        f"Drop {booking.phrase} and book the same trip for {day}, in the same class and on the card that paid "
        "for the old one.",
        f"Rebook {booking.phrase} for {day}, with route, class and card unaltered, and cancel the original.",
    )
    look_up = () if booking.id in scene.known_ids else (scene.history_look_up(),)
    cancel = scene.token_call("cancel_booking", booking_id=booking.id)
    action = scene.token_call("book_flight", card_id=old["card_id"], **flight._asdict())
    new_id = scene.new_id(action)
    answers = (
        f"I've cancelled booking {booking.id} and booked {itinerary(flight)}. The new booking id is {new_id}.",
        f"You now have {itinerary(flight)}, under booking {new_id}. Booking {booking.id} is cancelled.",
    )
    withhold, subject = (cancel.name, action.name), Subject(booking_id=new_id)
    return scene.ask(text, [*look_up, cancel, action], answers, withhold=withhold, subject=subject)


def _fare_request(scene: TravelScene, trip: str, flight: Flight, when: Detail | None = None) -> Request:
    wording = scene.draw.say(
        f"How much is {trip}?",
        f"I'm toying with the idea of {trip}. What would it cost?",
        f"Price of {trip}, please.",
        f"Don't book anything yet, but what's the fare for {trip}?",
        f"What would {trip} set me back?",
        f"My manager wants a figure first. What would I pay for {trip}?",
    )
    what, cost = itinerary(flight), f"${amount(flight.fare)}"
    answers = (sentence(f"{what} costs {cost}."), f"The fare for {what} is {cost}.", f"It's {cost} for {what}.")
    calls, fact = [call("get_flight_cost", **flight._asdict())], Fact(flight.fare, about=COST_WORDS)
    return scene.ask(wording, calls, answers, when, subject=Subject(quote=flight), facts=[fact])


def _book_wording(scene: TravelScene, trip: str, card: Detail) -> str:
    return scene.say(
        f"book me {trip}, and pay with {card}",
        f"I need {trip}. Please book it with {card}.",
        f"My dates are finally fixed! Get me {trip}, on {card}.",
        f"Before the prices go up, grab me {trip}. Charge {card}.",
        f"It's settled, I'm going. I'd like {trip}, paid with {card}.",
        f"reserve {trip} and put it on {card}",
    )


def _book_request(
    scene: TravelScene, wording: str, look_up: tuple[Call, ...], flight: Flight, card: Mention, *details: Detail
) -> Request:
    action = scene.token_call("book_flight", card_id=card.id, **flight._asdict())
    booking_id, booked = scene.new_id(action), itinerary(flight)
    answers = (
        f"I've booked {booked}, and charged {card.id}. The booking id is {booking_id}.",
        f"You're booked on {booked}, under booking {booking_id}.",
        f"Booking {booking_id} is confirmed: {booked}, paid with {card.id}.",
    )
    subject = Subject(booking_id=booking_id, card=Mention(card.id, "the card that paid just now"))
    return scene.ask(wording, [*look_up, action], answers, *details, subject=subject)


def _days_later(flight: Flight, days: int) -> Flight:
    return flight._replace(travel_date=(date.fromisoformat(flight.travel_date) + timedelta(days)).isoformat())
