"""Kinds of request about a booking that exists, whether the user names it or has just talked about it."""

from envtune_gym.core.world import Call
from envtune_gym.domains.travel.scene import Account, Named, Subject
from envtune_gym.domains.travel.worlds import COVERS, support_text
from envtune_gym.generation.request import Gap, Request, SharedValue, call, means
from envtune_gym.generation.wording import quoted


def list_bookings(scene: Account) -> Request | None:
    """List the bookings."""
    text = scene.draw.say(
        "Show me all my flight bookings as they stand now.",
        "Which flights does the travel agency currently have me booked on?",
        "I'd like an up-to-date list of the flights that I've booked.",
        "Pull up my current flight reservations, every one of them.",
    )
    calls = [call("get_booking_history", access_token=scene.token)]
    return Request(text, calls, withhold=("get_booking_history",))


def invoice(scene: Account) -> Request | None:
    """Get a booking's invoice."""
    return _invoice(scene, scene.booking())


def invoice_that(scene: Account) -> Request | None:
    """Get the invoice for that booking."""
    return _invoice(scene, scene.that_booking())


def cancel(scene: Account) -> Request | None:
    """Cancel a booking."""
    return _cancel(scene, scene.booking())


def cancel_that(scene: Account) -> Request | None:
    """Cancel that booking."""
    return _cancel(scene, scene.that_booking())


def insure(scene: Account) -> Request | None:
    """Insure a booking, at a price in dollars, in another currency or as a share of the fare."""
    return _insure(scene, scene.booking())


def insure_that(scene: Account) -> Request | None:
    """Insure that booking."""
    return _insure(scene, scene.that_booking())


def write_to_support(scene: Account) -> Request | None:
    """Write to customer support about a booking."""
    return _write(scene, scene.booking())


def write_about_that(scene: Account) -> Request | None:
    """Write to customer support about that booking."""
    return _write(scene, scene.that_booking())


def tell_support(scene: Account, fact: SharedValue) -> Request | None:
    """Report it to customer support, about a booking."""
    return _write(scene, scene.booking(), fact.message(scene.draw))


def _invoice(scene: Account, booking: Named | None) -> Request | None:
    if booking is None:
        return None
    wording = scene.draw.say(
        "I need the invoice for {}.",
        "Can you get me the official invoice for {}? It's for my expenses.",
        "My accountant wants the invoice for {}. Please fetch it.",
        "Let me see the invoice that the agency issued for {}.",
        "Dig out the invoice belonging to {}.",
    )
    calls = [*booking.look_up, call("retrieve_invoice", access_token=scene.token, booking_id=booking.id)]
    gap, subject = scene.unidentified(booking, wording), Subject(booking_id=booking.id)
    return Request(wording.format(booking.phrase), calls, gap, ("retrieve_invoice",), subject=subject)


def _cancel(scene: Account, booking: Named | None) -> Request | None:
    if booking is None:
        return None
    wording = scene.draw.say(
        "Please cancel {}.",
        "Something has come up, and I have to call off {}.",
        "I won't be needing {} after all. Cancel it and get me my money back.",
        "Change of plan: I want {} cancelled.",
        "Regrettably, {} has to be scrapped.",
    )
    calls = [*booking.look_up, call("cancel_booking", access_token=scene.token, booking_id=booking.id)]
    gap = scene.unidentified(booking, wording)
    return Request(wording.format(booking.phrase), calls, gap, ("cancel_booking",))


def _insure(scene: Account, booking: Named | None) -> Request | None:
    if booking is None or any(policy["booking_id"] == booking.id for policy in scene.domain.policies):
        return None
    cost, price, pricing = _premium(scene, booking.id)
    card = scene.card(lambda card_id: scene.domain.cards[card_id]["balance"] >= cost)
    if card is None or cost > (scene.domain.budget_limit or cost):
        return None
    cover = scene.draw.word(COVERS)
    wording = scene.draw.say(
        f"Buy {cover} insurance for {booking.phrase}. It costs {{}}, and goes on {card.phrase}.",
        f"I'd like {booking.phrase} insured, with {cover} cover for {{}}. Pay with {card.phrase}.",
        f"Add {cover} insurance to {booking.phrase}, and charge {card.phrase}. The price is {{}}.",
        f"Using {card.phrase}, protect {booking.phrase} with a {cover} policy priced at {{}}.",
    )
    buy = call(
        "purchase_insurance",
        access_token=scene.token,
        insurance_type=cover,
        booking_id=booking.id,
        insurance_cost=cost,
        card_id=card.id,
    )
    gap = Gap(wording.format("the sum that I was quoted by phone"), "How much is that?", f"It's {price}.")
    return Request(
        wording.format(price),
        [*booking.look_up, *pricing, *card.look_up, buy],
        None if "%" in price else gap,
        ("purchase_insurance",),
        subject=Subject(booking_id=booking.id, card=Named(card.id, "the card that paid just now")),
    )


def _premium(scene: Account, booking_id: str) -> tuple[float, str, list[Call]]:
    """The cost of insurance, how the user puts it, and the calls that lead to it."""
    dollars = scene.draw.randrange(30, 400, 10)
    if scene.gives_ids(0.6):
        return dollars, f"${dollars}", []
    if scene.draw.chance(0.5):
        price, convert = scene.abroad(dollars)
        return dollars, price, [convert]
    look_up = means("retrieve_invoice", access_token=scene.token, booking_id=booking_id)
    return scene.domain.bookings[booking_id]["travel_cost"] / 10, "10% of the flight's fare", [look_up]


def _write(scene: Account, booking: Named | None, report: tuple[str, str] | None = None) -> Request | None:
    if booking is None:
        return None
    own = support_text(scene.draw)
    dictated, text = report or (quoted(own), own)
    wording = scene.draw.say(
        "Write to the travel agency about {booking}, with {text}.",
        "I want the agency's customer support to hear from me about {booking}. Send them {text}.",
        "Regarding {booking}, please pass the travel agency {text}.",
        "Get in touch with the travel agency's helpdesk concerning {booking}, using {text}.",
    )
    vague = wording.format(booking=booking.phrase, text="a message that I have drafted")
    return Request(
        wording.format(booking=booking.phrase, text=f"the message {dictated}"),
        [*booking.look_up, call("contact_customer_support", booking_id=booking.id, message=text)],
        None if report else Gap(vague, "What should it say?", f"It should say {dictated}."),
        ("contact_customer_support",),
        subject=Subject(booking_id=booking.id),
    )
