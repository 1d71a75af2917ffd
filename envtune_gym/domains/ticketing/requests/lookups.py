"""Requests that show or list tickets."""

from envtune_gym.authoring import Fact, Request, call
from envtune_gym.domains.ticketing.requests import gaps
from envtune_gym.domains.ticketing.scene import READ_TOOLS, Mention, TicketScene
from envtune_gym.domains.ticketing.tools import Ticket
from envtune_gym.generation.phrasing import ask_for
from envtune_gym.generation.scene import require
from envtune_gym.generation.wording import listing, quoted

_WHY = ("I've lost track.", "It's for my weekly report.", "My manager wants an update.")


def show(scene: TicketScene) -> Request:
    """Tell the title, and the status or priority, of a ticket given by its number."""
    record = scene.pick([ticket for ticket in scene.state.tickets if ticket["id"] not in scene.seen])
    ticket = Mention(record, gaps.TICKET.detail(f"ticket {record['id']}", None))
    parts = ("title", scene.draw.choice(("status", "priority")))
    return _show_request(scene, scene.among(ticket, bool, by_device=False), parts)


def list_own(scene: TicketScene) -> Request:
    """List all of the user's tickets. It is rare at level 0, where a call with no arguments must not pay."""
    require(scene.level or scene.draw.chance(0.2))
    ids = scene.draw.say("the numbers of all my {}", "the ids of all my {}", "a list of all my {}, by number")
    rest = scene.draw.say("whatever their status", "closed ones too", "finished or not")
    text = ask_for(scene.draw, f"{ids.format(scene.tickets)}, {rest}", *_WHY)
    own = scene.own_tickets()
    each = listing([f"{ticket['id']} ({ticket['status'].lower()})" for ticket in own])
    fact = Fact(tuple(ticket["id"] for ticket in own), about=("ticket",))
    answers = (f"Your tickets are {each}.", f"You have filed tickets {each}.")
    return scene.ask(text, [call("get_user_tickets")], answers, facts=[fact])


def list_by_status(scene: TicketScene) -> Request:
    """List the user's tickets that have some status."""
    status = scene.draw.choice(("Open", "Resolved", "Closed"))
    found = require(scene.own_tickets(status))
    text = scene.say(
        f"Which of my {scene.tickets} are marked {status}? Just their numbers will do.",
        f"list my {scene.tickets} that are marked {status}, with their ids",
        f"I'm writing my weekly report, and need the numbers of my {scene.tickets} with the status {status}.",
        f"What do I have under {status} in the ticket system? Give me the ticket numbers, only those.",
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
    wording = ask_for(scene.draw, f"the {both} of {ticket}", *_WHY)
    if scene.subject == ticket.id:  # the agent has to look, and not repeat what it has just done
        wording = scene.say(
            f"Did that go through? Look up {ticket} again and tell me its {both}.",
            f"pull up {ticket} and read me its {both} as they are now",
            f"The system has lost changes before. Check what {both} it shows for {ticket} now.",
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
