"""Requests that show or list tickets."""

from envtune_gym.authoring import Fact, Request, call
from envtune_gym.domains.ticketing.requests import gaps
from envtune_gym.domains.ticketing.scene import READ_TOOLS, Mention, TicketScene
from envtune_gym.domains.ticketing.tools import Ticket
from envtune_gym.generation.scene import require
from envtune_gym.generation.wording import listing, quoted


def show(scene: TicketScene) -> Request:
    """Tell the title, and the status or priority, of a ticket given by its number."""
    record = scene.pick([ticket for ticket in scene.state.tickets if ticket["id"] not in scene.seen])
    ticket = Mention(record, gaps.TICKET.detail(f"support ticket {record['id']}", None))
    parts = ("title", scene.draw.choice(("status", "priority")))
    return _show_request(scene, scene.among(ticket, bool, by_device=False), parts)


def list_own(scene: TicketScene) -> Request:
    """List all of the user's tickets. It is rare at level 0, where a call with no arguments must not pay."""
    require(scene.level or scene.draw.chance(0.2))
    text = scene.draw.say(
        "Show me all my support tickets with their numbers, whatever their status.",
        "I'd like the number of every support ticket that I have ever filed, in a list.",
        "Which support tickets are under my name? Give their numbers, and include the finished ones.",
        "List the ids of all my support tickets, old and new.",
        "Bring up my entire history of support tickets, each with its id.",
        "What are the ids of my support tickets? Leave none out, even if it is closed.",
    )
    own = scene.own_tickets()
    each = listing([f"{ticket['id']} ({ticket['status'].lower()})" for ticket in own])
    fact = Fact(tuple(ticket["id"] for ticket in own), about=("ticket",))
    answers = (f"Your tickets are {each}.", f"You have filed tickets {each}.")
    return scene.ask(text, [call("get_user_tickets")], answers, facts=[fact])


def list_by_status(scene: TicketScene) -> Request:
    """List the user's tickets that have some status."""
    status = scene.draw.choice(("Open", "Resolved", "Closed"))
    found = require(scene.own_tickets(status))
    text = scene.draw.say(
        f"Which of my support tickets have the status {status}? Give me their numbers.",
        f"List my support tickets that are marked {status}, with their ids.",
        f"I'd like the ids of just those of my support tickets whose status is {status}.",
        f"What are the ticket numbers of my support tickets marked {status}?",
        f"Narrow my support tickets down to the ones labelled {status}, and tell me their ids.",
        f"Show me only my {status} support tickets, each with its number.",
    )
    # Tickets that have come up are no rivals: a right answer may mention the one that it has just closed.
    others = (ticket["id"] for ticket in scene.own_tickets() if ticket["status"] != status)
    rivals = tuple(other for other in others if other not in scene.discussed)
    fact = Fact(tuple(ticket["id"] for ticket in found), about=("ticket",), rivals=rivals)
    each = listing([f"{ticket['id']} ({quoted(ticket['title'])})" for ticket in found])
    answers = (f"Here is what is marked {status}: {each}.", f"The list of your {status} tickets has {each}.")
    return scene.ask(text, [call("get_user_tickets", status=status)], answers, facts=[fact])


def show_that(scene: TicketScene) -> Request:
    """Tell the status and priority of the ticket that was just changed."""
    return _show_request(scene, scene.that_ticket(lambda _: scene.just_changed), ("status", "priority"))


def _show_request(scene: TicketScene, ticket: Mention, parts: tuple[str, str]) -> Request:
    both, record = " and ".join(parts), ticket.record
    wording = scene.draw.say(
        f"Pull up {ticket}, and tell me its {both}.",
        f"What {both} does the system have on record for {ticket}?",
        f"I'd like to see the {both} of {ticket}, fresh from the system.",
        f"Look up {ticket}. What are its {both} now?",
        f"Fetch {ticket} and read me its {both}.",
        f"Can you check the system for the current {both} of {ticket}?",
    )
    said = {"title": quoted(record["title"]), "status": record["status"], "priority": record["priority"]}
    told = " and ".join(f"{'' if part == 'priority' else 'the '}{part} {said[part]}" for part in parts)
    answers = (f"Ticket {ticket.id} has {told}.", f"The system shows ticket {ticket.id} with {told}.")
    read, facts = call("get_ticket", ticket_id=ticket.id), [_field_fact(scene, record, part) for part in parts]
    return scene.ask_about(ticket, wording, read, answers, withhold=READ_TOOLS, facts=facts)


def _field_fact(scene: TicketScene, ticket: Ticket, part: str) -> Fact:
    if part == "priority":
        return Fact(ticket["priority"], about=("priority",))
    if part == "status":
        # No rivals: a good answer may say that a closed ticket was resolved, or ask if it should be closed.
        return Fact(ticket["status"], about=("status",))
    others = (other["title"] for other in scene.state.tickets if other["id"] not in scene.discussed)
    rivals = tuple(other for other in others if other != ticket["title"])
    return Fact(ticket["title"], about=("title",), rivals=rivals)
