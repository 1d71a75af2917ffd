"""Requests that price and book flights."""

from dataclasses import replace
from datetime import date, timedelta

from envtune_gym.authoring import Call, Fact, Gap, Request, call, prerequisite
from envtune_gym.domains.travel.flights import CURRENCIES, CURRENCY_NAMES
from envtune_gym.domains.travel.initial_state import Flight, flight_of
from envtune_gym.domains.travel.records import TravelClass
from envtune_gym.domains.travel.requests import gaps
from envtune_gym.domains.travel.requests.money import from_dollars_request
from envtune_gym.domains.travel.scene import COST_WORDS, Mention, Subject, TravelScene, Trip, amount, itinerary
from envtune_gym.generation.wording import sentence


def fare(scene: TravelScene) -> Request | None:
    """Tell what a flight costs."""
    trip, wording = scene.sample_trip(), _fare_wording(scene)
    gap = scene.date_gap(trip, wording.format(trip.on("")))
    return _fare_request(scene, wording.format(trip.phrase), trip.flight, gap).after(*trip.look_up)


def fare_in_other_class(scene: TravelScene) -> Request | None:
    """Tell what the flight that was just priced costs in another class."""
    quote = scene.last.quote
    if quote is None:
        return None
    other: TravelClass = "business" if quote.travel_class == "economy" else "economy"
    flight = quote._replace(travel_class=other)
    text = _fare_wording(scene).format(f"{itinerary(flight, dated=False)} instead")
    return _fare_request(scene, text, flight)


def convert_that_fare(scene: TravelScene) -> Request | None:
    """Convert the fare that was just quoted to another currency."""
    if scene.last.quote is None:
        return None
    draw, currency = scene.draw, scene.draw.word(CURRENCIES)
    wording = draw.say(
        "What is that fare in {}?",
        "I think better in {}. What does that fare come to?",
        "Give me that price in {}, at the agency's rate.",
        "Convert that fare to {}.",
        "And expressed in {}, how steep is that fare?",
        "How much would that flight be in {}?",
    )
    name, own = CURRENCY_NAMES[currency], draw.choice(("my own currency", "my home currency"))
    text = wording.format(f"{own} ({name})" if draw.chance(0.4) else name)
    gap = gaps.CURRENCY.gap(draw, wording.format(own), f"{name} ({currency})")
    request = from_dollars_request(scene, text, scene.last.quote.fare, currency)
    return replace(request, gap=gap, subject=scene.last)


def book(scene: TravelScene) -> Request | None:
    """Book a flight."""
    trip = scene.sample_trip()
    card = scene.card_for(trip.flight.fare)
    return card and _book_trip_request(scene, trip, card)


def book_on_that_card(scene: TravelScene) -> Request | None:
    """Book a flight on the card that was just added or used."""
    trip, card = scene.sample_trip(), scene.last.card
    return _book_trip_request(scene, trip, card) if card and scene.can_book(card.id, trip.flight.fare) else None


def book_that(scene: TravelScene) -> Request | None:
    """Book the flight that was just priced."""
    flight = scene.last.quote
    card = flight and scene.card_for(flight.fare)
    if flight is None or card is None:
        return None
    if scene.draw.chance(0.5):
        wording = f"{scene.draw.say('Good.', 'That will do.', 'Fine.')} {_book_wording(scene)}"
        named = itinerary(flight, dated=False)
    else:
        named = "that flight"
        wording = scene.draw.say(
            "That will do. Book {} with {}.",
            "I'll take {}. Please charge {}.",
            "Go ahead and get me on {}, paying with {}.",
            "Book me on {}, and use {}.",
            "Fine, reserve {} and bill {}.",
            "Let's go with {}. Put it on {}.",
        )
    gap = scene.card_gap(card, flight.fare, lambda phrase: wording.format(named, phrase))
    return _book_request(scene, wording.format(named, card.phrase), card.look_up, flight, card, gap)


def book_by_fare(scene: TravelScene) -> Request | None:
    """Book business or first class if its fare is under a limit, and otherwise economy."""
    if scene.level < 2:
        return None
    trip = scene.sample_trip()
    preferred = trip.flight._replace(travel_class=scene.draw.choice(("business", "first")))
    limit = round(preferred.fare * scene.draw.uniform(0.7, 1.3) / 50) * 50
    card = scene.card_for(preferred.fare)
    if card is None or limit == preferred.fare:
        return None
    cabin = f"{preferred.travel_class} class"
    wording = scene.draw.say(
        f"Book me a flight {{0}}: {cabin} if that costs less than ${limit:,}, and economy otherwise. Pay with "
        "{1}.",
        f"I need to fly {{0}}. Book {cabin} unless it is over ${limit:,}, in which case economy will do. Use "
        "{1}.",
        f"If {cabin} {{0}} is under ${limit:,}, book it, and if not, book economy. Either way, charge {{1}}.",
        f"Using {{1}}, get me a seat {{0}}. Make it economy if {cabin} exceeds ${limit:,}, or else {cabin}.",
    )
    look_up = (*trip.look_up, prerequisite("get_flight_cost", **preferred._asdict()), *card.look_up)
    flight = preferred if preferred.fare < limit else preferred._replace(travel_class="economy")
    dated = f"{trip.route} on {trip.day}{trip.purpose}"
    gap = scene.card_gap(card, preferred.fare, lambda phrase: wording.format(dated, phrase))
    gap = gap or scene.date_gap(trip, wording.format(trip.route + trip.purpose, card.phrase))
    return _book_request(scene, wording.format(dated, card.phrase), look_up, flight, card, gap)


def book_cheaper_day(scene: TravelScene) -> Request | None:
    """Book on whichever of two days has the lower fare."""
    if scene.level < 2:
        return None
    trip = scene.sample_trip()
    both = (trip.flight, _days_later(trip.flight, scene.draw.choice((1, 1, 3, 5))))
    cheaper = min(both, key=lambda flight: flight.fare)
    card = scene.card_for(cheaper.fare)
    if card is None or both[0].fare == both[1].fare:
        return None
    flight = trip.on(f"either {trip.day} or {scene.spoken(both[1].travel_date)}")
    wording = scene.draw.say(
        f"Book {flight}, whichever is cheaper. Pay with {{}}.",
        f"I could take {flight}. Book the one with the lower fare, using {{}}.",
        f"I need {flight}. Pick the day that costs less, and book it with {{}}.",
        f"Get me {flight}. The cheaper day wins, and it goes on {{}}.",
    )
    fares = (prerequisite("get_flight_cost", **flight._asdict()) for flight in both)
    look_up = (*trip.look_up, *fares, *card.look_up)
    gap = scene.card_gap(card, cheaper.fare, wording.format)
    return _book_request(scene, wording.format(card.phrase), look_up, cheaper, card, gap)


def book_with_fallback(scene: TravelScene) -> Request | None:
    """Book with a second card if the first can't cover the fare and the budget limit."""
    if scene.level < 2:
        return None
    trip = scene.sample_trip()
    accepted = [card_id for card_id in scene.state.cards if scene.can_book(card_id, trip.flight.fare)]
    declined = [card_id for card_id in scene.state.cards if card_id not in accepted]
    if len(accepted) < 2 or not declined:
        return None
    paying, spare = map(scene.mention_card, scene.draw.sample(accepted, 2))
    first, second = (paying, spare) if scene.draw.chance(0.5) else (scene.mention_card(declined[0]), paying)
    wording = scene.draw.say(
        f"Book {{}} with {first.phrase}. If that card is declined, use {second.phrase}.",
        f"I'd like {{}}. Try {first.phrase}, and only if the agency won't take it, {second.phrase}.",
        f"Get me {{}}, and put it on {first.phrase}, or on {second.phrase} if that one is turned down.",
        f"Reserve {{}}. Pay with {first.phrase}; should the payment bounce, fall back on {second.phrase}.",
    )
    check = first.look_up or second.look_up or scene.balance_look_up(first)
    gap = scene.date_gap(trip, wording.format(trip.on("")))
    return _book_request(scene, wording.format(trip.phrase), (*trip.look_up, *check), trip.flight, paying, gap)


def rebook_that(scene: TravelScene) -> Request | None:
    """Exchange the booking just discussed for the same flight on another day."""
    booking = scene.that_booking()
    if booking is None or scene.is_insured(booking):
        return None
    old = scene.state.bookings[booking.id]
    flight = _days_later(flight_of(old), scene.draw.randint(1, 20))
    # The card has to cover the new fare without the refund, since the agent may book before it cancels.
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
    look_up = () if booking.id in scene.known_ids else (scene.history_look_up(),)
    cancel = call("cancel_booking", access_token=scene.token, booking_id=booking.id)
    action = _book_call(scene, flight, old["card_id"])
    new_id = scene.new_id(action)
    answers = (
        "I've cancelled booking {old} and booked {flight}. The new booking id is {new}.",
        "You now have {flight}, under booking {new}. Booking {old} is cancelled.",
    )
    return Request(
        text,
        [*look_up, cancel, action],
        withhold=("cancel_booking", "book_flight"),
        subject=Subject(booking_id=new_id),
        answer=scene.draw.choice(answers).format(old=booking.id, new=new_id, flight=itinerary(flight)),
    )


def _fare_wording(scene: TravelScene) -> str:
    return scene.draw.say(
        "How much is {}?",
        "I'm thinking about {}. What would it cost?",
        "Find me the price of {}.",
        "Before I commit to anything, I'd like to know the fare for {}.",
        "What would {} set me back?",
        "Can you look up what I would pay for {}?",
    )


def _fare_request(scene: TravelScene, text: str, flight: Flight, gap: Gap | None = None) -> Request:
    answer = scene.draw.choice(("{0} costs ${1}.", "The fare for {0} is ${1}.", "It's ${1} for {0}."))
    return Request(
        text,
        [call("get_flight_cost", **flight._asdict())],
        gap=gap,
        withhold=("get_flight_cost",),
        subject=Subject(quote=flight),
        facts=[Fact(flight.fare, about=COST_WORDS)],
        answer=sentence(answer.format(itinerary(flight), amount(flight.fare))),
    )


def _book_wording(scene: TravelScene) -> str:
    return scene.draw.say(
        "Book me {0}, and pay with {1}.",
        "I need {0}. Please book it with {1}.",
        "Could you get me a ticket for {0}? Charge {1}.",
        "Using {1}, buy me a seat on {0}.",
        "Please secure {0} for me, billed to {1}.",
        "Reserve {0} and put it on {1}.",
    )


def _book_trip_request(scene: TravelScene, trip: Trip, card: Mention) -> Request:
    wording = _book_wording(scene)
    gap = scene.card_gap(card, trip.flight.fare, lambda phrase: wording.format(trip.phrase, phrase))
    if gap is None or scene.draw.chance(0.3):
        gap = scene.date_gap(trip, wording.format(trip.on(""), card.phrase)) or gap
    text = wording.format(trip.phrase, card.phrase)
    return _book_request(scene, text, trip.look_up + card.look_up, trip.flight, card, gap)


def _book_request(
    scene: TravelScene, text: str, look_up: tuple[Call, ...], flight: Flight, card: Mention, gap: Gap | None
) -> Request:
    action = _book_call(scene, flight, card.id)
    booking_id = scene.new_id(action)
    answers = (
        "I've booked {flight}, and charged {card}. The booking id is {id}.",
        "You're booked on {flight}, under booking {id}.",
        "Booking {id} is confirmed: {flight}, paid with {card}.",
    )
    return Request(
        text,
        [*look_up, action],
        gap=gap,
        withhold=("book_flight",),
        subject=Subject(booking_id=booking_id, card=Mention(card.id, "the card that paid just now")),
        answer=scene.draw.choice(answers).format(flight=itinerary(flight), card=card.id, id=booking_id),
    )


def _book_call(scene: TravelScene, flight: Flight, card_id: str) -> Call:
    return call("book_flight", access_token=scene.token, card_id=card_id, **flight._asdict())


def _days_later(flight: Flight, days: int) -> Flight:
    return flight._replace(travel_date=(date.fromisoformat(flight.travel_date) + timedelta(days)).isoformat())
