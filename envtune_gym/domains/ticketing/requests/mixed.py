"""For `Mixed`: the values that Ticketing provides, and the requests that use another domain's value."""

from envtune_gym.authoring import Request, SharedValue, call
from envtune_gym.domains.ticketing.initial_state import DELIVERY
from envtune_gym.domains.ticketing.requests.new_tickets import create_request
from envtune_gym.domains.ticketing.requests.statuses import resolve
from envtune_gym.domains.ticketing.scene import TicketScene
from envtune_gym.generation.scene import require
from envtune_gym.generation.wording import quoted


def priority_of_ticket(scene: TicketScene) -> SharedValue:
    """A ticket's priority."""
    ticket = scene.draw.choice(scene.state.tickets)
    phrase = f"the priority of support ticket {ticket['id']}"
    calls = [call("get_ticket", ticket_id=ticket["id"])]
    return SharedValue(phrase, calls, ticket["priority"], "number", "The ticket has priority {}")


def title_of_ticket(scene: TicketScene) -> SharedValue:
    """A ticket's title."""
    ticket = scene.draw.choice(scene.state.tickets)
    phrase, calls = f"the title of support ticket {ticket['id']}", [call("get_ticket", ticket_id=ticket["id"])]
    return SharedValue(phrase, calls, ticket["title"], "text", "Reported to support: {}")


def number_of_ticket(scene: TicketScene) -> SharedValue:
    """The number of the ticket with some title."""
    own = scene.own_tickets()
    ticket = scene.draw.choice(own)
    require(ticket["id"] not in scene.seen and sum(other["title"] == ticket["title"] for other in own) == 1)
    phrase = f"the number of my support ticket titled {quoted(ticket['title'])}"
    return SharedValue(phrase, [call("get_user_tickets")], str(ticket["id"]), "text", "My ticket number is {}")


def delivery_address(scene: TicketScene) -> SharedValue:
    """An address that is in a ticket."""
    ticket = scene.pick([ticket for ticket in scene.state.tickets if DELIVERY in ticket["description"]])
    phrase, address = f"the address in support ticket {ticket['id']}", ticket["description"].split(DELIVERY)[1]
    calls = [call("get_ticket", ticket_id=ticket["id"])]
    return SharedValue(phrase, calls, address, "address", "The parts are going to {}")


def create_with_value(scene: TicketScene, shared: SharedValue) -> Request:
    """Open a ticket with the value in its description."""
    dictated, text = shared.message(scene.draw)
    return create_request(scene, f"the description {dictated}", text)


def resolve_with_value(scene: TicketScene, shared: SharedValue) -> Request:
    """Resolve a ticket, with the value in its note."""
    return resolve(scene, report=shared.message(scene.draw))
