"""Kinds of request about the traveller and the airports, and the facts that other domains may use."""

from datetime import date

from envtune_gym.authoring import Fact, Request, SharedValue, call, prerequisite
from envtune_gym.domains.travel import gaps
from envtune_gym.domains.travel.flights import AIRPORTS
from envtune_gym.domains.travel.scene import TravelScene
from envtune_gym.domains.travel.worlds import TOWNS
from envtune_gym.generation.draw import pool
from envtune_gym.generation.wording import listing, spoken_date

_SIGNED_IN = pool("""
    signed in, logged in, signed into, logged into, authenticated, active, live, session open, open session,
    session is open
""")
_SIGNED_OUT = pool("signed out, logged out, unauthenticated, inactive, expired")
_ACCEPTED = pool("""
    verified, valid, accept, accepted, approved, confirmed, cleared, eligible, passes, passed, successful, true,
    succeeded, good, in order, check out, checks out, checked out, all set, allow, allowed, can fly
""")
_REFUSED = pool("failed, rejected, invalid, unverified, refused, denied, ineligible, unsuccessful")
_CODES = tuple(AIRPORTS.values())
_ALL_CODES = listing(_CODES)


def sign_in(scene: TravelScene) -> Request | None:
    """Sign in."""
    if scene.state.token:
        return None
    draw = scene.draw
    # A later request may need to write, though no tool checks the scope.
    scope = "read_write" if scene.level else draw.choice(("read", "write", "read_write"))
    wording = draw.say(
        "Sign me in to the travel agency: {}.",
        "I'd like to log in to my travel account. Here are my details: {}.",
        "Authenticate me with the travel agency, using these: {}.",
        "Connect me to my travel account with the following: {}.",
    )
    arguments = scene.sign_in(scope)
    return Request(
        wording.format(scene.details(scope)),
        [call("authenticate_travel", **arguments)],
        gaps.secret(draw, wording.format(scene.details(scope, secret=False)), arguments["client_secret"]),
        ("authenticate_travel",),
        answer=draw.choice(
            ("You're signed in to the travel agency.", "I've signed you in to your travel account.")
        ),
    )


def am_i_signed_in(scene: TravelScene) -> Request | None:
    """Check whether the user is signed in."""
    draw, signed_in = scene.draw, bool(scene.state.token)
    if not scene.opening or scene.too_common(0.3 if signed_in else 0.5):
        return None
    text = draw.say(
        "Am I signed in to the travel agency?",
        "Check whether my travel account is logged in.",
        "Do I have a session open with the travel agency?",
        "Can you tell me if I'm logged in to my travel account?",
        "Is my login at the travel agency live?",
        "Does the travel agency have me as signed in right now?",
    )
    state = draw.choice(("signed in to the travel agency", "logged in to your travel account"))
    return Request(
        text,
        [call("travel_get_login_status")],
        withhold=("travel_get_login_status",),
        facts=[Fact(signed_in, _SIGNED_IN, rivals=_SIGNED_OUT)],
        answer=f"Yes, you're {state}." if signed_in else f"No, you aren't {state}.",
    )


def verify(scene: TravelScene) -> Request | None:
    """Have the traveller's details checked."""
    draw, user = scene.draw, scene.user
    born, passport = draw.day(date(1950, 1, 1), date(2003, 12, 31)), f"US{draw.randrange(10**6, 10**8)}"
    wording = draw.say(
        "Check whether my details are good for flying: {}.",
        "Would the travel agency accept me as a passenger? Here I am: {}.",
        "Please have my traveller information verified, and tell me if it passes: {}.",
        "Ask the travel agency whether these particulars allow me to fly: {}.",
    )
    details = f"{user.name}, born {spoken_date(draw, born)}"
    made = call(
        "verify_traveler_information",
        first_name=user.first_name,
        last_name=user.last_name,
        date_of_birth=born.isoformat(),
        passport_number=passport,
    )
    answers = ("Yes, your details are verified, so you can fly.", "Yes, the agency accepted your details.")
    return Request(
        wording.format(f"{details}, passport {passport}"),
        [made],
        gaps.passport(draw, wording.format(details), passport),
        (made.name,),
        facts=[Fact(True, _ACCEPTED, rivals=_REFUSED)],  # a refusal is an error, which no reference call has
        answer=draw.choice(answers),
    )


def list_airports(scene: TravelScene) -> Request | None:
    """List the airports."""
    if scene.too_common(0.2):
        return None
    text = scene.draw.say(
        "Which airports does the travel agency serve? List all their codes.",
        "Give me the codes of all the airports that the travel agency knows.",
        "I haven't settled on a destination. Show me the full list of airport codes.",
        "What are the codes of the airports that I can fly between? I want them all.",
        "For inspiration, I'd like to browse the code of every airport on offer.",
        "Write out the travel agency's complete list of airport codes.",
    )
    answer = scene.draw.choice(
        ("The agency serves {}.", "The airport codes are {}.", "You can choose from {}.")
    )
    return Request(
        text,
        [call("list_all_airports")],
        withhold=("list_all_airports",),
        facts=[Fact(_CODES)],
        answer=answer.format(_ALL_CODES),
    )


def find_airport(scene: TravelScene) -> Request | None:
    """Look up a town's airport."""
    draw, town = scene.draw, _new_town(scene)
    if town is None:
        return None
    wording = draw.say(
        "Which airport is closest to {}? I need its code.",
        "I'm going to visit {}. What is the code of the nearest airport?",
        "Find out the code of the airport that serves {}.",
        "What is the airport code for {}?",
        "Which airport code would I use if I were headed for {}?",
        "Tell me the three-letter code of the airport nearest to {}.",
    )
    code, place = AIRPORTS[town], draw.choice(("my cousin's town", "my home town", "the town where I work"))
    answer = draw.choice(("The nearest airport to {} is {}.", "{} is served by {}.", "The code for {} is {}."))
    others = {AIRPORTS[other] for other in TOWNS} - scene.aired - scene.known - {code}
    return Request(
        wording.format(f"{place} ({town})" if draw.chance(0.6) else town),
        [call("get_nearest_airport_by_city", location=town)],
        gaps.town(draw, wording.format(place), town),
        ("get_nearest_airport_by_city", "list_all_airports"),
        facts=[Fact(code, ("airport", "code"), rivals=tuple(sorted(others)))],
        answer=answer.format(town, code),
    )


def price_of_flight(scene: TravelScene) -> SharedValue | None:
    """The fare of a flight."""
    trip = scene.trip()
    calls = [*trip.look_up, call("get_flight_cost", **trip.flight._asdict())]
    return SharedValue(
        f"the fare for {trip.phrase}", calls, trip.flight.fare, "dollars", "The flight costs {} dollars"
    )


def money_on_card(scene: TravelScene) -> SharedValue | None:
    """The balance of a card."""
    card = scene.card_named(scene.draw.choice(list(scene.state.cards)))
    calls = card.look_up or [prerequisite("get_credit_card_balance", access_token=scene.token, card_id=card.id)]
    phrase = f"the balance that the travel agency shows for {card.phrase}"
    left = round(scene.state.cards[card.id]["balance"], 2)
    return SharedValue(phrase, calls, left, "dollars", "My travel card has {} dollars left")


def id_of_booking(scene: TravelScene) -> SharedValue | None:
    """The id of a booking."""
    unseen = [booking_id for booking_id in scene.state.bookings if booking_id not in scene.known]
    booking = scene.booking_to(scene.draw.choice(unseen)) if unseen else None
    if booking is None:
        return None
    phrase = f"the booking id of {booking.phrase}"
    return SharedValue(phrase, booking.look_up, booking.id, "text", "My flight is booked under {}")


def code_of_airport(scene: TravelScene) -> SharedValue | None:
    """The code of a town's airport."""
    town = _new_town(scene)
    if town is None:
        return None
    calls = [call("get_nearest_airport_by_city", location=town)]
    return SharedValue(
        f"the code of the airport nearest to {town}", calls, AIRPORTS[town], "text", "I am flying into {}"
    )


def _new_town(scene: TravelScene) -> str | None:
    """One whose code the conversation can't have given away."""
    town = scene.draw.word(TOWNS)
    return town if scene.opening or AIRPORTS[town] not in scene.aired | scene.known else None
