"""For `Mixed`: the values that Travel provides, and the requests that use another domain's value."""

from envtune_gym.authoring import Request, SharedValue, call
from envtune_gym.domains.travel.flights import AIRPORTS, CURRENCIES, CURRENCY_NAMES
from envtune_gym.domains.travel.requests.airports import unseen_town
from envtune_gym.domains.travel.requests.bookings import write_to_support
from envtune_gym.domains.travel.requests.money import budget_request, convert_wording, from_dollars_request
from envtune_gym.domains.travel.scene import TravelScene
from envtune_gym.generation.scene import require
from envtune_gym.generation.wording import in_full


def price_of_flight(scene: TravelScene) -> SharedValue:
    """The fare of a flight."""
    trip = scene.sample_trip()
    calls = [*trip.look_up, call("get_flight_cost", **trip.flight._asdict())]
    phrase = in_full(f"the fare for {trip}")
    return SharedValue(phrase, calls, trip.flight.fare, "dollars", "The flight costs {} dollars")


def money_on_card(scene: TravelScene) -> SharedValue:
    """The balance of a card."""
    card = scene.mention_card(scene.draw.choice(list(scene.state.cards)))
    phrase = f"the balance left on {card.phrase}"
    left, calls = round(scene.state.cards[card.id]["balance"], 2), scene.balance_look_up(card)
    return SharedValue(phrase, calls, left, "dollars", "My travel card has {} dollars left")


def id_of_booking(scene: TravelScene) -> SharedValue:
    """The id of a booking."""
    unseen = [booking_id for booking_id in scene.state.bookings if booking_id not in scene.known_ids]
    booking = scene.mention_booking(scene.pick(unseen))
    phrase = f"the booking id of {booking.phrase}"
    return SharedValue(phrase, booking.look_up, booking.id, "text", "My flight is booked under {}")


def code_of_airport(scene: TravelScene) -> SharedValue:
    """The code of a town's airport."""
    town = unseen_town(scene)
    calls = [call("get_nearest_airport_by_city", location=town)]
    phrase = f"the code of the airport nearest to {town}"
    return SharedValue(phrase, calls, AIRPORTS[town], "text", "I am flying into {}")


def set_budget_to_value(scene: TravelScene, shared: SharedValue) -> Request:
    """Set the travel budget to that sum."""
    require(shared.kind == "dollars" and float(shared.value) >= 100)
    return budget_request(scene, float(shared.value), f"exactly {shared.phrase}", [], stated=False)


def convert_value(scene: TravelScene, shared: SharedValue) -> Request:
    """Convert that sum to another currency."""
    require(shared.kind == "dollars" and float(shared.value) > 0)
    currency = scene.draw.word(CURRENCIES)
    text = convert_wording(scene, shared.phrase, CURRENCY_NAMES[currency])
    return from_dollars_request(scene, text, float(shared.value), currency)


def send_value_to_support(scene: TravelScene, shared: SharedValue) -> Request:
    """Send the value to customer support, in a message about a booking."""
    return write_to_support(scene, report=shared.message(scene.draw))
