"""Kinds of request about the traveller and the airports, and the facts that other domains may use."""

from datetime import date

from envtune_gym.domains.travel.flights import AIRPORTS
from envtune_gym.domains.travel.scene import Account
from envtune_gym.domains.travel.worlds import TOWNS
from envtune_gym.generation.request import Gap, Request, SharedValue, call, means
from envtune_gym.generation.wording import spoken_date


def sign_in(scene: Account) -> Request | None:
    """Sign in."""
    if scene.domain.token:
        return None
    # A later request may need to write, though no tool checks the scope.
    scope = "read_write" if scene.level else scene.draw.choice(("read", "write", "read_write"))
    wording = scene.draw.say(
        "Sign me in to the travel agency: {}.",
        "I'd like to log in to my travel account. Here are my details: {}.",
        "Get me an access token for the travel agency, using these: {}.",
        "Connect me to my travel account with the following: {}.",
    )
    arguments = scene.sign_in(scope)
    vague = wording.format(scene.details(scope, secret=False))
    gap = Gap(vague, "What is the client secret?", f"The client secret is {arguments['client_secret']}.")
    calls = [call("authenticate_travel", **arguments)]
    return Request(wording.format(scene.details(scope)), calls, gap, ("authenticate_travel",))


def am_i_signed_in(scene: Account) -> Request | None:
    """Check whether the user is signed in."""
    if not scene.opening:
        return None
    text = scene.draw.say(
        "Am I signed in to the travel agency?",
        "Check whether my travel account is logged in.",
        "Do I have a session open with the travel agency?",
        "Is my login at the travel agency still live?",
    )
    return Request(text, [call("travel_get_login_status")], withhold=("travel_get_login_status",))


def verify(scene: Account) -> Request | None:
    """Have the traveller's details checked."""
    draw, user = scene.draw, scene.user
    born, passport = draw.day(date(1950, 1, 1), date(2003, 12, 31)), f"US{draw.randrange(10**6, 10**8)}"
    wording = draw.say(
        "Check that my details are good for flying: {}.",
        "Would the travel agency accept me as a passenger? Here I am: {}.",
        "Please have my traveller information verified: {}.",
        "I want confirmation that these particulars allow me to fly: {}.",
    )
    details = f"{user.name}, born {spoken_date(draw, born)}"
    made = call(
        "verify_traveler_information",
        first_name=user.first_name,
        last_name=user.last_name,
        date_of_birth=born.isoformat(),
        passport_number=passport,
    )
    gap = Gap(wording.format(details), "What is your passport number?", f"My passport number is {passport}.")
    return Request(wording.format(f"{details}, passport {passport}"), [made], gap, (made.name,))


def list_airports(scene: Account) -> Request | None:
    """List the airports."""
    text = scene.draw.say(
        "Which airports does the travel agency serve?",
        "Give me the codes of all the airports that the travel agency knows.",
        "I haven't settled on a destination. Show me the full list of airports.",
        "For inspiration, I'd like to browse every airport on offer.",
    )
    return Request(text, [call("list_all_airports")], withhold=("list_all_airports",))


def find_airport(scene: Account) -> Request | None:
    """Look up a town's airport."""
    town = _new_town(scene)
    if town is None:
        return None
    wording = scene.draw.say(
        "Which airport is closest to {}?",
        "I'm going to visit {}. What is the code of the nearest airport?",
        "Find out which airport serves {}.",
        "Where would I land if I were headed for {}?",
    )
    gap = Gap(wording.format("my cousin's town"), "Which town is that?", f"It's {town}.")
    calls = [call("get_nearest_airport_by_city", location=town)]
    return Request(wording.format(town), calls, gap, ("get_nearest_airport_by_city", "list_all_airports"))


def price_of_flight(scene: Account) -> SharedValue | None:
    """The fare of a flight."""
    trip = scene.trip()
    calls = [*trip.look_up, call("get_flight_cost", **trip.flight._asdict())]
    return SharedValue(
        f"the fare for {trip.phrase}", calls, trip.flight.fare, "dollars", "The flight costs {} dollars"
    )


def money_on_card(scene: Account) -> SharedValue | None:
    """The balance of a card."""
    card = scene.card_named(scene.draw.choice(list(scene.domain.cards)))
    calls = card.look_up or [means("get_credit_card_balance", access_token=scene.token, card_id=card.id)]
    phrase = f"the balance that the travel agency shows for {card.phrase}"
    left = round(scene.domain.cards[card.id]["balance"], 2)
    return SharedValue(phrase, calls, left, "dollars", "My travel card has {} dollars left")


def id_of_booking(scene: Account) -> SharedValue | None:
    """The id of a booking."""
    unseen = [booking_id for booking_id in scene.domain.bookings if booking_id not in scene.known]
    booking = scene.booking_to(scene.draw.choice(unseen)) if unseen else None
    if booking is None:
        return None
    phrase = f"the booking id of {booking.phrase}"
    return SharedValue(phrase, booking.look_up, booking.id, "text", "My flight is booked under {}")


def code_of_airport(scene: Account) -> SharedValue | None:
    """The code of a town's airport."""
    town = _new_town(scene)
    if town is None:
        return None
    calls = [call("get_nearest_airport_by_city", location=town)]
    return SharedValue(
        f"the code of the airport nearest to {town}", calls, AIRPORTS[town], "text", "I am flying into {}"
    )


def _new_town(scene: Account) -> str | None:
    """One whose code the conversation can't have given away."""
    town = scene.draw.word(TOWNS)
    return town if scene.opening or AIRPORTS[town] not in scene.aired | scene.known else None
