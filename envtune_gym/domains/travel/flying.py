"""Kinds of request that price and book flights."""

from datetime import date, timedelta

from envtune_gym.core.world import Call
from envtune_gym.domains.travel.scene import Account, Named, Subject, Trip
from envtune_gym.domains.travel.worlds import CURRENCIES, CURRENCY_NAMES, Flight
from envtune_gym.generation.request import Gap, Request, call, means

SOME_DAY = "the day of my conference"  # not "some day", which any date would satisfy


def fare(scene: Account) -> Request | None:
    """Ask what a flight costs."""
    trip = scene.trip()
    wording = scene.draw.say(
        "How much is {}?",
        "I'm thinking about {}. What would it cost?",
        "Find me the price of {}.",
        "Before I commit to anything, I'd like to know the fare for {}.",
        "What would {} set me back?",
    )
    calls = [*trip.look_up, call("get_flight_cost", **trip.flight._asdict())]
    gap = trip.undated(wording.format(trip.on(SOME_DAY)))
    return Request(wording.format(trip.phrase), calls, gap, ("get_flight_cost",), subject=Subject(trip.flight))


def fare_abroad(scene: Account) -> Request | None:
    """Convert the fare that was just quoted."""
    if scene.last.quote is None:
        return None
    currency = scene.draw.word(CURRENCIES)
    wording = scene.draw.say(
        "What is that fare in {}?",
        "I think better in {}. What does that fare come to?",
        "Give me that price in {}, at the agency's rate.",
        "And expressed in {}, how steep is that fare?",
    )
    name = CURRENCY_NAMES[currency]
    gap = Gap(wording.format("another currency"), "Which currency?", f"I mean {name} ({currency}).")
    calls = [
        call(
            "compute_exchange_rate", base_currency="USD", target_currency=currency, value=scene.last.quote.fare
        )
    ]
    return Request(wording.format(name), calls, gap, ("compute_exchange_rate",), subject=scene.last)


def book(scene: Account) -> Request | None:
    """Book a flight."""
    trip = scene.trip()
    card = scene.card_for(trip.flight.fare)
    return card and _book_trip(scene, trip, card)


def book_on_that_card(scene: Account) -> Request | None:
    """Book a flight on the card that was just added or used."""
    trip, card = scene.trip(), scene.last.card
    return _book_trip(scene, trip, card) if card and scene.can_book(card.id, trip.flight.fare) else None


def book_that(scene: Account) -> Request | None:
    """Book the flight that was just priced."""
    flight = scene.last.quote
    card = flight and scene.card_for(flight.fare)
    if flight is None or card is None:
        return None
    text = scene.draw.say(
        f"That will do. Book that flight with {card.phrase}.",
        f"I'll take that flight. Please charge {card.phrase}.",
        f"Go ahead and get me on that flight, paying with {card.phrase}.",
        f"Fine, reserve that flight and bill {card.phrase}.",
    )
    return _booking(scene, text, card.look_up, flight, card)


def book_by_fare(scene: Account) -> Request | None:
    """Choose the class by its fare."""
    if scene.level < 2:
        return None
    trip = scene.trip()
    wish = trip.flight._replace(travel_class=scene.draw.choice(("business", "first")))
    limit = round(wish.fare * scene.draw.uniform(0.7, 1.3) / 50) * 50
    card = scene.card_for(wish.fare)
    if card is None or limit == wish.fare:
        return None
    cabin = f"{wish.travel_class} class"
    wording = scene.draw.say(
        f"Book me a flight {trip.route} on {{}}: {cabin} if that costs less than ${limit:,}, and economy "
        f"otherwise. Pay with {card.phrase}.",
        f"I need to fly {trip.route} on {{}}. Book {cabin} unless it is over ${limit:,}, in which case "
        f"economy will do. Use {card.phrase}.",
        f"If {cabin} {trip.route} on {{}} is under ${limit:,}, book it, and if not, book economy. Either "
        f"way, charge {card.phrase}.",
        f"Using {card.phrase}, get me a seat {trip.route} on {{}}. Make it economy if {cabin} exceeds "
        f"${limit:,}, or else {cabin}.",
    )
    means_to = (*trip.look_up, means("get_flight_cost", **wish._asdict()), *card.look_up)
    flight = wish if wish.fare < limit else wish._replace(travel_class="economy")
    return _booking(
        scene, wording.format(trip.day), means_to, flight, card, trip.undated(wording.format(SOME_DAY))
    )


def book_cheaper_day(scene: Account) -> Request | None:
    """Book on whichever of two days has the lower fare."""
    if scene.level < 2:
        return None
    trip = scene.trip()
    both = (trip.flight, _days_later(trip.flight, scene.draw.choice((1, 1, 3, 5))))
    cheaper = min(both, key=lambda flight: flight.fare)
    card = scene.card_for(cheaper.fare)
    if card is None or both[0].fare == both[1].fare:
        return None
    flight = trip.on(f"either {trip.day} or {scene.spoken(both[1].travel_date)}")
    text = scene.draw.say(
        f"Book {flight}, whichever is cheaper. Pay with {card.phrase}.",
        f"I could take {flight}. Book the one with the lower fare, using {card.phrase}.",
        f"I need {flight}. Pick the day that costs less, and book it with {card.phrase}.",
        f"Get me {flight}. The thriftier option wins, and it goes on {card.phrase}.",
    )
    fares = (means("get_flight_cost", **flight._asdict()) for flight in both)
    return _booking(scene, text, (*trip.look_up, *fares, *card.look_up), cheaper, card)


def book_with_fallback(scene: Account) -> Request | None:
    """Book with a second card if the first can't cover the fare and the budget limit."""
    if scene.level < 2:
        return None
    trip = scene.trip()
    able = [card_id for card_id in scene.domain.cards if scene.can_book(card_id, trip.flight.fare)]
    unable = [card_id for card_id in scene.domain.cards if card_id not in able]
    if len(able) < 2 or not unable:
        return None
    paying, spare = map(scene.card_named, scene.draw.sample(able, 2))
    first, second = (paying, spare) if scene.draw.chance(0.5) else (scene.card_named(unable[0]), paying)
    wording = scene.draw.say(
        f"Book {{}} with {first.phrase}. If that card is declined, use {second.phrase}.",
        f"I'd like {{}}. Try {first.phrase}, and only if the agency won't take it, {second.phrase}.",
        f"Get me {{}}, and put it on {first.phrase}, or on {second.phrase} if that one is turned down.",
        f"Reserve {{}}. Pay with {first.phrase}; should the payment bounce, fall back on {second.phrase}.",
    )
    check = (
        first.look_up
        or second.look_up
        or (means("get_credit_card_balance", access_token=scene.token, card_id=first.id),)
    )
    gap = trip.undated(wording.format(trip.on(SOME_DAY)))
    return _booking(scene, wording.format(trip.phrase), (*trip.look_up, *check), trip.flight, paying, gap)


def move_that(scene: Account) -> Request | None:
    """Exchange that booking for the same flight on another day."""
    booking = scene.that_booking()
    if booking is None or any(policy["booking_id"] == booking.id for policy in scene.domain.policies):
        return None
    old = scene.domain.bookings[booking.id]
    flight = Flight(old["travel_from"], old["travel_to"], old["travel_date"], old["travel_class"])
    flight = _days_later(flight, scene.draw.randint(1, 20))
    # The card has to be enough before the refund, since the agent may well book first.
    if not scene.can_book(old["card_id"], flight.fare):
        return None
    day = scene.spoken(flight.travel_date)
    text = scene.draw.say(
        f"My plans have shifted. Cancel {booking.phrase} and rebook it for {day}, same class, same card.",
        f"I have to fly on {day} instead. Replace {booking.phrase} with a new booking, and keep the route, "
        "the class and the card that paid for it.",
        f"Drop {booking.phrase} and book the same trip for {day}, in the same class and on the card that paid "
        "for the old one.",
        f"Rebook {booking.phrase} for {day}, with route, class and card unaltered, and cancel the original.",
    )
    look_up = () if booking.id in scene.known else (scene.history(),)
    cancel = call("cancel_booking", access_token=scene.token, booking_id=booking.id)
    made = _book_call(scene, flight, old["card_id"])
    subject = Subject(booking_id=scene.id_from(made))
    return Request(text, [*look_up, cancel, made], withhold=("cancel_booking", "book_flight"), subject=subject)


def _book_trip(scene: Account, trip: Trip, card: Named) -> Request:
    wording = scene.draw.say(
        f"Book me {{}}, and pay with {card.phrase}.",
        f"I need {{}}. Please book it with {card.phrase}.",
        f"Could you get me a ticket for {{}}? Charge {card.phrase}.",
        f"Using {card.phrase}, buy me a seat on {{}}.",
        f"Please secure {{}} for me, billed to {card.phrase}.",
    )
    gap = trip.undated(wording.format(trip.on(SOME_DAY)))
    return _booking(scene, wording.format(trip.phrase), trip.look_up + card.look_up, trip.flight, card, gap)


def _booking(
    scene: Account, text: str, look_up: tuple[Call, ...], flight: Flight, card: Named, gap: Gap | None = None
) -> Request:
    made = _book_call(scene, flight, card.id)
    subject = Subject(booking_id=scene.id_from(made), card=Named(card.id, "the card that paid just now"))
    return Request(text, [*look_up, made], gap, ("book_flight",), subject=subject)


def _book_call(scene: Account, flight: Flight, card_id: str) -> Call:
    return call("book_flight", access_token=scene.token, card_id=card_id, **flight._asdict())


def _days_later(flight: Flight, days: int) -> Flight:
    return flight._replace(travel_date=(date.fromisoformat(flight.travel_date) + timedelta(days)).isoformat())
