"""Requests about existing bookings: invoices, cancelling, insurance and customer support."""

from envtune_gym.authoring import Call, Fact, Request, call, prerequisite
from envtune_gym.domains.travel.flights import CITY_OF
from envtune_gym.domains.travel.initial_state import INSURANCE_TYPES, flight_of, support_text
from envtune_gym.domains.travel.requests import gaps
from envtune_gym.domains.travel.scene import COST_WORDS, Mention, Subject, TravelScene, amount, itinerary
from envtune_gym.generation.gaps import MISSING_TEXT
from envtune_gym.generation.wording import listing, quoted


def list_bookings(scene: TravelScene) -> Request | None:
    """List the user's bookings."""
    draw, bookings = scene.draw, scene.state.bookings
    text = draw.say(
        "Show me all my flight bookings as they stand now, with their booking ids.",
        "Which flights does the travel agency currently have me booked on? Include each booking id.",
        "I'd like an up-to-date list of the flights that I've booked, by booking id.",
        "What are the ids of all the flight bookings that I have at the moment?",
        "Pull up my current flight reservations, and give me the id of every one.",
        "Remind me of the booking ids of all the flights that I hold right now.",
    )
    each = [f"{key} (to {CITY_OF[b['travel_to']]} on {b['travel_date']})" for key, b in bookings.items()]
    answer = draw.choice(("You have booked: {}.", "Here is what you have: {}.", "The agency has you on {}."))
    return Request(
        text,
        [call("get_booking_history", access_token=scene.token)],
        withhold=("get_booking_history",),
        facts=[Fact(tuple(bookings), about=("booking", "flight", "reservation"))],
        answer=answer.format(listing(each)) if each else "You have no bookings at the moment.",
    )


def invoice(scene: TravelScene) -> Request | None:
    """Tell the total on a booking's invoice."""
    return _invoice_request(scene, scene.pick_booking())


def invoice_that(scene: TravelScene) -> Request | None:
    """Tell the invoice total of the booking just discussed."""
    return _invoice_request(scene, scene.that_booking())


def cancel(scene: TravelScene) -> Request | None:
    """Cancel a booking."""
    return _cancel_request(scene, scene.pick_booking())


def cancel_that(scene: TravelScene) -> Request | None:
    """Cancel the booking just discussed."""
    return _cancel_request(scene, scene.that_booking())


def insure(scene: TravelScene) -> Request | None:
    """Insure a booking, at a price in dollars, in another currency or as a share of the fare."""
    return _insure_request(scene, scene.pick_booking())


def insure_that(scene: TravelScene) -> Request | None:
    """Insure the booking just discussed."""
    return _insure_request(scene, scene.that_booking())


def write_to_support(scene: TravelScene) -> Request | None:
    """Write to customer support about a booking."""
    return support_request(scene, scene.pick_booking())


def write_about_that(scene: TravelScene) -> Request | None:
    """Write to customer support about the booking just discussed."""
    return support_request(scene, scene.that_booking())


def _invoice_request(scene: TravelScene, booking: Mention | None) -> Request | None:
    if booking is None:
        return None
    wording = scene.draw.say(
        "I need the invoice for {}. What does it come to?",
        "Can you get me the invoice for {}? I need the total for my expenses.",
        "My accountant wants the amount on the invoice for {}. Please fetch it.",
        "How much is the invoice that the agency issued for {}?",
        "Dig out the invoice for {}, and tell me the total.",
        "What total does the invoice for {} show?",
    )
    record = scene.state.bookings[booking.id]
    total = record["travel_cost"]
    answer = scene.draw.choice(
        (
            "The invoice for booking {id} comes to ${total}, for {flight}.",
            "Booking {id} is {flight}, and its invoice total is ${total}.",
            "You were charged ${total} for {flight} (booking {id}).",
        )
    )
    return Request(
        wording.format(booking.phrase),
        [*booking.look_up, call("retrieve_invoice", access_token=scene.token, booking_id=booking.id)],
        gap=scene.booking_gap(booking, wording.format, among=3),  # with two, an agent may fairly show both
        withhold=("retrieve_invoice", "get_booking_history"),
        subject=Subject(booking_id=booking.id),
        facts=[Fact(total, about=(*COST_WORDS, "invoice"))],
        answer=answer.format(id=booking.id, total=amount(total), flight=itinerary(flight_of(record))),
    )


def _cancel_request(scene: TravelScene, booking: Mention | None) -> Request | None:
    if booking is None:
        return None
    wording = scene.draw.say(
        "Please cancel {}.",
        "Something has come up, and I have to call off {}.",
        "I won't be needing {} after all. Cancel it and get me my money back.",
        "Change of plan: I want {} cancelled.",
        "Regrettably, {} has to go. Cancel it for me.",
        "I can't travel any more, so could you cancel {}?",
    )
    answer = scene.draw.choice(
        (
            "I've cancelled booking {}, and the fare goes back to your card.",
            "Booking {} is cancelled.",
            "Done: booking {} has been cancelled.",
        )
    )
    return Request(
        wording.format(booking.phrase),
        [*booking.look_up, call("cancel_booking", access_token=scene.token, booking_id=booking.id)],
        gap=scene.booking_gap(booking, wording.format),
        withhold=("cancel_booking",),
        answer=answer.format(booking.id),
    )


def _insure_request(scene: TravelScene, booking: Mention | None) -> Request | None:
    if booking is None or scene.is_insured(booking):
        return None
    cost, price, pricing = _insurance_price(scene, booking.id)
    card = scene.pick_card(lambda card_id: scene.state.cards[card_id]["balance"] >= cost)
    if card is None or cost > (scene.state.budget_limit or cost):
        return None
    draw, cover = scene.draw, scene.draw.word(INSURANCE_TYPES)
    wording = draw.say(
        f"Buy {cover} insurance for {{}}, and put it on {card.phrase}.",
        f"I'd like {{}} insured, with {cover} cover. Pay with {card.phrase}.",
        f"Add {cover} insurance to {{}}, and charge {card.phrase}.",
        f"Can you get me {cover} insurance for {{}}? Use {card.phrase}.",
        f"Using {card.phrase}, protect {{}} with a {cover} policy.",
        f"Take out {cover} insurance on {{}}, billed to {card.phrase}.",
    )
    priced = wording + draw.say(" It costs {}.", " The price is {}.", " I was quoted {}.").format(price)
    buy = call(
        "purchase_insurance",
        access_token=scene.token,
        insurance_type=cover,
        booking_id=booking.id,
        insurance_cost=cost,
        card_id=card.id,
    )
    gap = scene.booking_gap(booking, priced.format)
    if gap is None and "%" not in price:
        gap = gaps.PRICE.gap(draw, wording.format(booking.phrase), price)
    answers = (
        "I've bought {cover} insurance for booking {id}, at ${cost}.",
        "Booking {id} now has {cover} cover, which cost ${cost}.",
    )
    return Request(
        priced.format(booking.phrase),
        [*booking.look_up, *pricing, *card.look_up, buy],
        gap=gap,
        withhold=("purchase_insurance",),
        subject=Subject(booking_id=booking.id, card=Mention(card.id, "the card that paid just now")),
        answer=draw.choice(answers).format(cover=cover, id=booking.id, cost=amount(cost)),
    )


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


def support_request(
    scene: TravelScene, booking: Mention | None, report: tuple[str, str] | None = None
) -> Request | None:
    """`report` is a message as the user dictates it, and its text. By default, one is sampled."""
    if booking is None:
        return None
    draw, own = scene.draw, support_text(scene.draw)
    dictated, text = report or (quoted(own), own)
    wording = draw.say(
        "Write to the travel agency about {}.",
        "I want the agency's customer support to hear from me about {}.",
        "Regarding {}, please send the travel agency a message.",
        "Message the travel agency's support about {}.",
        "Get in touch with the travel agency's helpdesk concerning {}.",
        "Could you contact the agency's customer support about {}?",
    )
    message = draw.say("The message is {}.", "Send them {}.", "Say {}.", "Use the words {}.").format(dictated)
    gap = None
    # This tool takes no token, so the user may not have given one. An agent could then fairly ask for
    # the token, and not for the booking.
    if scene.has_access or scene.history_look_up() in booking.look_up:
        gap = scene.booking_gap(booking, lambda phrase: f"{wording.format(phrase)} {message}")
    answer = draw.choice(
        (
            "I've sent your message about booking {}.",
            "Support has your message about booking {}, and will reply soon.",
        )
    )
    return Request(
        f"{wording.format(booking.phrase)} {message}",
        [*booking.look_up, call("contact_customer_support", booking_id=booking.id, message=text)],
        gap=None if report else gap or MISSING_TEXT.gap(draw, wording.format(booking.phrase), own),
        withhold=("contact_customer_support",),
        subject=Subject(booking_id=booking.id),
        answer=answer.format(booking.id),
    )
