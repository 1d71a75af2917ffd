"""For `Mixed`: the values that Ticketing provides, and the requests that use another domain's value."""

from envtune_gym.authoring import Request, SharedValue, call
from envtune_gym.domains.ticketing.initial_state import DELIVERY
from envtune_gym.domains.ticketing.requests.new_tickets import create_request
from envtune_gym.domains.ticketing.requests.statuses import resolve_request
from envtune_gym.domains.ticketing.scene import TicketScene, is_open
from envtune_gym.generation.wording import quoted


def priority_of_ticket(scene: TicketScene) -> SharedValue | None:
    """A ticket's priority."""
    ticket = scene.draw.choice(scene.state.tickets)
    phrase = f"the priority of support ticket {ticket['id']}"
    calls = [call("get_ticket", ticket_id=ticket["id"])]
    return SharedValue(phrase, calls, ticket["priority"], "number", "The ticket has priority {}")


def title_of_ticket(scene: TicketScene) -> SharedValue | None:
    """A ticket's title."""
    ticket = scene.draw.choice(scene.state.tickets)
    phrase, calls = f"the title of support ticket {ticket['id']}", [call("get_ticket", ticket_id=ticket["id"])]
    return SharedValue(phrase, calls, ticket["title"], "text", "Reported to support: {}")


def number_of_ticket(scene: TicketScene) -> SharedValue | None:
    """The number of the ticket with some title."""
    own = scene.own_tickets()
    ticket = scene.draw.choice(own)
    if ticket["id"] in scene.seen or sum(other["title"] == ticket["title"] for other in own) > 1:
        return None
    phrase = f"the number of my support ticket titled {quoted(ticket['title'])}"
    return SharedValue(phrase, [call("get_user_tickets")], str(ticket["id"]), "text", "My ticket number is {}")


def delivery_address(scene: TicketScene) -> SharedValue | None:
    """An address that is in a ticket."""
    for ticket in scene.state.tickets:
        if address := ticket["description"].partition(DELIVERY)[2]:
            phrase = f"the address in support ticket {ticket['id']}"
            calls = [call("get_ticket", ticket_id=ticket["id"])]
            return SharedValue(phrase, calls, address, "address", "The parts are going to {}")
    return None


def create_with_value(scene: TicketScene, shared: SharedValue) -> Request | None:
    """Open a ticket with the value in its description."""
    dictated, text = shared.message(scene.draw)
    return create_request(scene, f"the description {dictated}", text)


def resolve_with_value(scene: TicketScene, shared: SharedValue) -> Request | None:
    """Resolve a ticket, with the value in its note."""
    return resolve_request(scene, scene.pick_ticket(is_open), shared.message(scene.draw))
