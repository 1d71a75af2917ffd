"""For `Mixed`: the values that Travel provides, and the requests that use another domain's value."""

from envtune_gym.authoring import Request, SharedValue, call
from envtune_gym.domains.travel.flights import AIRPORTS, CURRENCIES, CURRENCY_NAMES
from envtune_gym.domains.travel.requests.airports import unseen_town
from envtune_gym.domains.travel.requests.bookings import support_request
from envtune_gym.domains.travel.requests.money import budget_request, convert_wording, from_dollars_request
from envtune_gym.domains.travel.scene import TravelScene


def price_of_flight(scene: TravelScene) -> SharedValue | None:
    """The fare of a flight."""
    trip = scene.sample_trip()
    calls = [*trip.look_up, call("get_flight_cost", **trip.flight._asdict())]
    phrase = f"the fare for {trip.phrase}"
    return SharedValue(phrase, calls, trip.flight.fare, "dollars", "The flight costs {} dollars")


def money_on_card(scene: TravelScene) -> SharedValue | None:
    """The balance of a card."""
    card = scene.mention_card(scene.draw.choice(list(scene.state.cards)))
    phrase = f"the balance that the travel agency shows for {card.phrase}"
    left, calls = round(scene.state.cards[card.id]["balance"], 2), scene.balance_look_up(card)
    return SharedValue(phrase, calls, left, "dollars", "My travel card has {} dollars left")


def id_of_booking(scene: TravelScene) -> SharedValue | None:
    """The id of a booking."""
    unseen = [booking_id for booking_id in scene.state.bookings if booking_id not in scene.known_ids]
    booking = scene.mention_booking(scene.draw.choice(unseen)) if unseen else None
    if booking is None:
        return None
    phrase = f"the booking id of {booking.phrase}"
    return SharedValue(phrase, booking.look_up, booking.id, "text", "My flight is booked under {}")


def code_of_airport(scene: TravelScene) -> SharedValue | None:
    """The code of a town's airport."""
    town = unseen_town(scene)
    if town is None:
        return None
    calls = [call("get_nearest_airport_by_city", location=town)]
    phrase = f"the code of the airport nearest to {town}"
    return SharedValue(phrase, calls, AIRPORTS[town], "text", "I am flying into {}")


def set_budget_to_value(scene: TravelScene, shared: SharedValue) -> Request | None:
    """Set the travel budget to that sum."""
    if shared.kind != "dollars" or float(shared.value) < 100:
        return None
    return budget_request(scene, float(shared.value), f"exactly {shared.phrase}", [], stated=False)


def convert_value(scene: TravelScene, shared: SharedValue) -> Request | None:
    """Convert that sum to another currency."""
    if shared.kind != "dollars" or float(shared.value) <= 0:
        return None
    currency = scene.draw.word(CURRENCIES)
    text = convert_wording(scene).format(shared.phrase, CURRENCY_NAMES[currency])
    return from_dollars_request(scene, text, float(shared.value), currency)


def send_value_to_support(scene: TravelScene, shared: SharedValue) -> Request | None:
    """Send the value to customer support, in a message about a booking."""
    return support_request(scene, scene.pick_booking(), shared.message(scene.draw))
