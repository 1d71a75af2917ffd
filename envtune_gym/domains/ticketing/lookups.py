"""Kinds of request about the login or for information, and the facts that other domains may use."""

from envtune_gym.authoring import Fact, Postcondition, Request, SharedValue, call
from envtune_gym.domains.ticketing import gaps
from envtune_gym.domains.ticketing.scene import LOGGED_OUT, READERS, Named, TicketScene
from envtune_gym.domains.ticketing.tools import Ticket
from envtune_gym.domains.ticketing.worlds import DELIVERY
from envtune_gym.generation.draw import pool
from envtune_gym.generation.wording import listing, quoted

_STATUSES = ("Open", "Resolved", "Closed")
_LOGGED_IN = pool("logged in, signed in, logged into, signed into, authenticated, active, session is open")
_NOT_LOGGED_IN = pool("logged out, signed out, unauthenticated, inactive, expired")


def am_i_logged_in(scene: TicketScene) -> Request | None:
    """Check whether the user is logged in."""
    draw, logged_in = scene.draw, bool(scene.state.current_user)
    if not scene.opening or scene.too_common(0.2 if logged_in else 0.4):
        return None
    text = draw.say(
        "Am I logged in to the ticket system?",
        "Check whether my session in the ticket system is active.",
        "I can't remember if I signed in to the ticket system. Did I?",
        "Can you tell me if I'm signed in to the ticket system?",
        "Does the ticket system currently regard me as signed in?",
        "Is my login to the ticket system active at the moment?",
    )
    state = draw.choice(("logged in to the ticket system", "signed in at the moment"))
    return Request(
        text,
        [call("ticket_get_login_status")],
        facts=[Fact(logged_in, _LOGGED_IN, rivals=_NOT_LOGGED_IN)],
        answer=f"Yes, you're {state}." if logged_in else f"No, you aren't {state}.",
    )


def log_in(scene: TicketScene) -> Request | None:
    """Log in."""
    if scene.state.current_user or not scene.opening:
        return None
    draw, name, password = scene.draw, scene.user.username, scene.user.password
    text = draw.say(
        f"Log me in to the ticket system as {name}.",
        f"Please sign me in to the support ticket system. My username is {name}.",
        f"I'm {name} in the ticket system, and I'd like to be logged in.",
        f"Start a ticket system session for {name}.",
    )
    gap = gaps.password(draw, text, password)
    return Request(
        f"{text} The password is '{password}'.",
        [call("ticket_login", username=name, password=password)],
        gap,
        ("ticket_login",),
        postconditions=(Postcondition("ticketing", "current_user", name),),
        answer=draw.choice((f"You're now logged in as {name}.", f"I've signed you in as {name}.")),
    )


def log_out(scene: TicketScene) -> Request | None:
    """Log out."""
    if not scene.state.current_user or scene.has_logged_out or (scene.opening and scene.level):
        return None
    if scene.too_common(0.2):
        return None
    text = scene.draw.say(
        "Log me out of the ticket system.",
        "Someone else needs this computer, so sign me out of the ticket system.",
        "Please end my session in the ticket system.",
        "I'm finished with the ticket system. Can you log me out?",
        "I shouldn't remain signed in to the ticket system. Kindly see to that.",
        "Sign me off from the ticket system, please.",
    )
    answer = scene.draw.choice(
        ("You're logged out of the ticket system.", "I've signed you out of the ticket system.")
    )
    return Request(text, [call("logout")], withhold=("logout",), postconditions=LOGGED_OUT, answer=answer)


def show(scene: TicketScene) -> Request | None:
    """Ask for the title and the status or priority of a ticket, by its number."""
    unseen = [ticket for ticket in scene.state.tickets if ticket["id"] not in scene.seen]
    if not unseen:
        return None
    ticket = scene.draw.choice(unseen)
    parts = ("title", scene.draw.choice(("status", "priority")))
    return _showing(scene, Named(ticket, f"support ticket {ticket['id']}", []), parts)


def list_own(scene: TicketScene) -> Request | None:
    """List all of the user's tickets."""
    if scene.too_common(0.2):
        return None
    text = scene.draw.say(
        "Show me all my support tickets with their numbers, whatever their status.",
        "I'd like the number of every support ticket that I have ever filed, in a list.",
        "Which support tickets are under my name? Give their numbers, and include the finished ones.",
        "List the ids of all my support tickets, old and new.",
        "Bring up my entire history of support tickets, each with its id.",
        "What are the ids of my support tickets? Leave none out, even if it is closed.",
    )
    own = scene.own()
    each = listing([f"{ticket['id']} ({ticket['status'].lower()})" for ticket in own])
    return Request(
        text,
        [call("get_user_tickets")],
        withhold=("get_user_tickets",),
        facts=[Fact(tuple(ticket["id"] for ticket in own), ("ticket",))],
        answer=scene.draw.choice((f"Your tickets are {each}.", f"You have filed tickets {each}.")),
    )


def list_by_status(scene: TicketScene) -> Request | None:
    """List the user's tickets that have some status."""
    status = scene.draw.choice(_STATUSES)
    found = scene.own(status)
    if not found:
        return None
    text = scene.draw.say(
        f"Which of my support tickets have the status {status}? Give me their numbers.",
        f"List my support tickets that are marked {status}, with their ids.",
        f"I'd like the ids of just those of my support tickets whose status is {status}.",
        f"What are the ticket numbers of my support tickets marked {status}?",
        f"Narrow my support tickets down to the ones labelled {status}, and tell me their ids.",
        f"Show me only my {status} support tickets, each with its number.",
    )
    numbers = tuple(ticket["id"] for ticket in found)
    # An answer may well recall a ticket that has come up, as the one that it has just closed.
    rivals = tuple(t["id"] for t in scene.own() if t["status"] != status and t["id"] not in scene.discussed)
    each = listing([f"{ticket['id']} ({quoted(ticket['title'])})" for ticket in found])
    answer = scene.draw.choice(
        (f"Here is what is marked {status}: {each}.", f"The list of your {status} tickets has {each}.")
    )
    return Request(
        text,
        [call("get_user_tickets", status=status)],
        withhold=("get_user_tickets",),
        facts=[Fact(numbers, ("ticket",), rivals=rivals)],
        answer=answer,
    )


def show_that(scene: TicketScene) -> Request | None:
    """Ask for the status and priority of that ticket, after a change."""
    ticket = scene.same_ticket(lambda _: scene.just_changed)
    return ticket and _showing(scene, ticket, ("status", "priority"))


def _showing(scene: TicketScene, ticket: Named, parts: tuple[str, str]) -> Request:
    both = " and ".join(parts)
    wording = scene.draw.say(
        f"Pull up {{}}, and tell me its {both}.",
        f"What {both} does the system have on record for {{}}?",
        f"I'd like to see the {both} of {{}}, fresh from the system.",
        f"Look up {{}}. What are its {both} now?",
        f"Fetch {{}} and read me its {both}.",
        f"Can you check the system for the current {both} of {{}}?",
    )
    record = ticket.record
    said = {"title": quoted(record["title"]), "status": record["status"], "priority": record["priority"]}
    told = " and ".join(f"{'' if part == 'priority' else 'the '}{part} {said[part]}" for part in parts)
    answer = scene.draw.choice(("Ticket {} has {}.", "The system shows ticket {} with {}."))
    return Request(
        wording.format(ticket.phrase),
        [call("get_ticket", ticket_id=ticket.id)],
        scene.which(ticket, wording.format, bool, by_device=False),
        READERS,
        subject=ticket.id,
        facts=[_fact(scene, record, part) for part in parts],
        answer=answer.format(ticket.id, told),
    )


def _fact(scene: TicketScene, ticket: Ticket, part: str) -> Fact:
    if part == "priority":
        return Fact(ticket["priority"], ("priority",))
    if part == "status":
        # No rivals: a good answer may say that a closed ticket was resolved, or ask if it should be closed.
        return Fact(ticket["status"], ("status",))
    others = (other["title"] for other in scene.state.tickets if other["id"] not in scene.discussed)
    return Fact(
        ticket["title"], ("title",), rivals=tuple(other for other in others if other != ticket["title"])
    )


def priority_of_ticket(scene: TicketScene) -> SharedValue | None:
    """A ticket's priority."""
    ticket = scene.draw.choice(scene.state.tickets)
    phrase, calls = (
        f"the priority of support ticket {ticket['id']}",
        [call("get_ticket", ticket_id=ticket["id"])],
    )
    return SharedValue(phrase, calls, ticket["priority"], "number", "The ticket has priority {}")


def title_of_ticket(scene: TicketScene) -> SharedValue | None:
    """A ticket's title."""
    ticket = scene.draw.choice(scene.state.tickets)
    phrase, calls = f"the title of support ticket {ticket['id']}", [call("get_ticket", ticket_id=ticket["id"])]
    return SharedValue(phrase, calls, ticket["title"], "text", "Reported to support: {}")


def number_of_ticket(scene: TicketScene) -> SharedValue | None:
    """The number of the ticket with some title."""
    own = scene.own()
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
