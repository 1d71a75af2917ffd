"""Requests about existing bookings: invoices, cancelling, insurance and customer support."""

from envtune_gym.authoring import Call, Fact, Request, call, prerequisite
from envtune_gym.domains.travel.flights import CITY_OF
from envtune_gym.domains.travel.initial_state import INSURANCE_TYPES, flight_of, support_text
from envtune_gym.domains.travel.requests import gaps
from envtune_gym.domains.travel.scene import COST_WORDS, Mention, Subject, TravelScene, amount, itinerary
from envtune_gym.generation.gaps import MISSING_TEXT
from envtune_gym.generation.phrasing import ask_for, ask_to
from envtune_gym.generation.scene import require
from envtune_gym.generation.wording import listing, quoted


def list_bookings(scene: TravelScene) -> Request:
    """List the user's bookings."""
    draw, bookings = scene.draw, scene.state.bookings
    wanted = draw.say("the booking ids of all my current flights", "a fresh list of my flights, by booking id")
    text = ask_for(draw, wanted, "I've lost track.", "I'm filling in my calendar.", "My assistant needs them.")
    each = [f"{key} (to {CITY_OF[b['travel_to']]} on {b['travel_date']})" for key, b in bookings.items()]
    opening = draw.choice(("You have booked:", "Here is what you have:", "The agency has you on"))
    answer = f"{opening} {listing(each)}." if each else "You have no bookings at the moment."
    fact = Fact(tuple(bookings), about=("booking", "flight", "reservation"))
    return scene.ask(text, [scene.token_call("get_booking_history")], answer, facts=[fact])


def invoice(scene: TravelScene, booking: Mention | None = None) -> Request:
    """Tell the total on a booking's invoice."""
    booking = booking or scene.pick_booking()
    which = scene.which_booking(booking, among=3)  # with two, an agent may fairly show both
    wanted = scene.draw.say("the invoice total for", "the amount on the invoice for", "what I was invoiced for")
    reasons = ("I'm doing my expenses.", "My accountant is asking.", "The charge looked high.")
    wording = ask_for(scene.draw, f"{wanted} {which}", *reasons)
    record = scene.state.bookings[booking.id]
    total, flight = amount(record["travel_cost"]), itinerary(flight_of(record))
    answers = (
        f"The invoice for booking {booking.id} comes to ${total}, for {flight}.",
        f"Booking {booking.id} is {flight}, and its invoice total is ${total}.",
        f"You were charged ${total} for {flight} (booking {booking.id}).",
    )
    calls = [*booking.look_up, scene.token_call("retrieve_invoice", booking_id=booking.id)]
    facts, subject = [Fact(record["travel_cost"], (*COST_WORDS, "invoice"))], Subject(booking_id=booking.id)
    withhold = ("retrieve_invoice", "get_booking_history")
    return scene.ask(wording, calls, answers, which, withhold=withhold, subject=subject, facts=facts)


def cancel(scene: TravelScene, booking: Mention | None = None) -> Request:
    """Cancel a booking."""
    booking = booking or scene.pick_booking()
    which = scene.which_booking(booking)
    action = scene.draw.say(f"cancel {which}", f"cancel {which} for a refund", f"call off {which}")
    reasons = ("Something has come up.", "Change of plan.", "I can't get the time off.", "I broke my ankle.")
    wording = ask_to(scene.draw, action, *reasons)
    answers = (
        f"I've cancelled booking {booking.id}, and the fare goes back to your card.",
        f"Booking {booking.id} is cancelled.",
        f"Done: booking {booking.id} has been cancelled.",
    )
    calls = [*booking.look_up, scene.token_call("cancel_booking", booking_id=booking.id)]
    return scene.ask(wording, calls, answers, which)


def insure(scene: TravelScene, booking: Mention | None = None) -> Request:
    """Insure a booking, at a price in dollars, in another currency or as a share of the fare."""
    draw, booking = scene.draw, booking or scene.pick_booking()
    cost, price, pricing = _insurance_price(scene, booking.id)
    require(not scene.is_insured(booking) and cost <= (scene.state.budget_limit or cost))
    card = scene.pick_card(lambda card_id: scene.state.cards[card_id]["balance"] >= cost)
    which, cover = scene.which_booking(booking), draw.word(INSURANCE_TYPES)
    wording = scene.say(
        f"buy {cover} insurance for {which}, and put it on {card.phrase}",
        f"I got burned last year, so I'd like {cover} insurance on {which}. Pay with {card.phrase}.",
        f"add {cover} insurance to {which}, and charge {card.phrase}",
        f"Better safe than sorry: get me {cover} insurance for {which}. Use {card.phrase}.",
        f"My employer insists on {cover} insurance. Get it for {which}, with {card.phrase}.",
        f"take out {cover} insurance on {which}, billed to {card.phrase}",
    )
    costs = draw.say(f" It costs {price}.", f" The price is {price}.", f" I was quoted {price}.")
    priced = gaps.PRICE.detail(costs, None if "%" in price else "", price)
    policy = {"insurance_type": cover, "booking_id": booking.id, "insurance_cost": cost, "card_id": card.id}
    calls = [*booking.look_up, *pricing, *card.look_up, scene.token_call("purchase_insurance", **policy)]
    answers = (
        f"I've bought {cover} insurance for booking {booking.id}, at ${amount(cost)}.",
        f"Booking {booking.id} now has {cover} cover, which cost ${amount(cost)}.",
    )
    subject = Subject(booking_id=booking.id, card=Mention(card.id, "the card that paid just now"))
    return scene.ask(f"{wording}{priced}", calls, answers, which, priced, subject=subject)


def write_to_support(
    scene: TravelScene, booking: Mention | None = None, report: tuple[str, str] | None = None
) -> Request:
    """Write to support about a booking. `report` is another domain's message: as dictated, and its text."""
    draw, booking, own = scene.draw, booking or scene.pick_booking(), support_text(scene.draw)
    dictated, text = report or (quoted(own), own)
    which = scene.which_booking(booking)
    action = draw.say("write to the travel agency", "message travel support", "drop the agency a line")
    wording = ask_to(draw, f"{action} about {which}")
    said = draw.say(" Just say {}.", " Send them {}.", " Put {}.", " Write {}.").format(dictated)
    message = MISSING_TEXT.detail(said, "", own)
    # This tool takes no token, so the user may not have given one. An agent could then fairly ask for
    # the token, and not for the booking.
    has_token = scene.has_access or scene.history_look_up() in booking.look_up
    details = () if report else (which if has_token else None, message)
    answers = (
        f"I've sent your message about booking {booking.id}.",
        f"Support has your message about booking {booking.id}, and will reply soon.",
    )
    calls = [*booking.look_up, call("contact_customer_support", booking_id=booking.id, message=text)]
    return scene.ask(f"{wording}{message}", calls, answers, *details, subject=Subject(booking_id=booking.id))


def invoice_that(scene: TravelScene) -> Request:
    """Tell the invoice total of the booking just discussed."""
    return invoice(scene, scene.that_booking())


def cancel_that(scene: TravelScene) -> Request:
    """Cancel the booking just discussed."""
    return cancel(scene, scene.that_booking())


def insure_that(scene: TravelScene) -> Request:
    """Insure the booking just discussed."""
    return insure(scene, scene.that_booking())


def write_about_that(scene: TravelScene) -> Request:
    """Write to customer support about the booking just discussed."""
    return write_to_support(scene, scene.that_booking())


def _insurance_price(scene: TravelScene, booking_id: str) -> tuple[float, str, list[Call]]:
    """The cost of insurance, how the user puts it, and the calls that lead to it."""
    dollars = scene.draw.randrange(30, 400, 10)
    if scene.gives_outright(0.6):
        return dollars, f"${dollars}", []
    if scene.draw.chance(0.5):
        price, convert = scene.in_foreign_currency(dollars)
        return dollars, price, [convert]
    look_up = prerequisite("retrieve_invoice", access_token=scene.token, booking_id=booking_id)
    return scene.state.bookings[booking_id]["travel_cost"] / 10, "10% of the flight's fare", [look_up]
