"""Kinds of request about the login or for information, and the facts that other domains may use."""

from envtune_gym.domains.ticketing.scene import LOGGED_OUT, READERS, Helpdesk
from envtune_gym.domains.ticketing.worlds import DELIVERY
from envtune_gym.generation.request import Gap, Request, SharedValue, call
from envtune_gym.generation.wording import quoted
from envtune_gym.scoring.state import Leaves


def am_i_logged_in(scene: Helpdesk) -> Request | None:
    """Check whether the user is logged in."""
    if not scene.opening:
        return None
    text = scene.draw.say(
        "Am I logged in to the ticket system?",
        "Check whether my session in the ticket system is active.",
        "I can't remember if I signed in to the ticket system. Did I?",
        "Does the ticket system currently regard me as signed in?",
    )
    return Request(text, [call("ticket_get_login_status")])


def log_in(scene: Helpdesk) -> Request | None:
    """Log in."""
    if scene.domain.current_user or not scene.opening:
        return None
    name, password = scene.user.username, scene.user.password
    text = scene.draw.say(
        f"Log me in to the ticket system as {name}.",
        f"Please sign me in to the support ticket system. My username is {name}.",
        f"I'm {name} in the ticket system, and I'd like to be logged in.",
        f"Start a ticket system session for {name}.",
    )
    secret = f"The password is '{password}'."
    return Request(
        f"{text} {secret}",
        [call("ticket_login", username=name, password=password)],
        Gap(text, "What is your password?", secret),
        ("ticket_login",),
        (Leaves("ticketing", "current_user", name),),
    )


def log_out(scene: Helpdesk) -> Request | None:
    """Log out."""
    if not scene.domain.current_user or scene.has_logged_out or (scene.opening and scene.level):
        return None
    text = scene.draw.say(
        "Log me out of the ticket system.",
        "Someone else needs this computer, so sign me out of the ticket system.",
        "Please end my session in the ticket system.",
        "I shouldn't remain signed in to the ticket system. Kindly see to that.",
    )
    return Request(text, [call("logout")], withhold=("logout",), leaves=LOGGED_OUT)


def show(scene: Helpdesk) -> Request | None:
    """Show a ticket by its number."""
    unseen = [ticket["id"] for ticket in scene.domain.tickets if ticket["id"] not in scene.seen]
    if not unseen:
        return None
    number = scene.draw.choice(unseen)
    wording = scene.draw.say(
        "Show me {}.",
        "Where do things stand with {}?",
        "I'd like to see the details of {}.",
        "Fetch the particulars of {}.",
    )
    gap = Gap(wording.format("a support ticket that I was told about"), "Which one?", f"It's number {number}.")
    calls = [call("get_ticket", ticket_id=number)]
    return Request(wording.format(f"support ticket {number}"), calls, gap, READERS, subject=number)


def list_own(scene: Helpdesk) -> Request | None:
    """List all of the user's tickets."""
    text = scene.draw.say(
        "Show me all my support tickets, whatever their status.",
        "I'd like an overview of every support ticket that I have ever filed.",
        "Which support tickets are under my name? Include the finished ones.",
        "Bring up my entire history of support tickets.",
    )
    return Request(text, [call("get_user_tickets")], withhold=("get_user_tickets",))


def list_by_status(scene: Helpdesk) -> Request | None:
    """List the user's tickets that have some status."""
    status = scene.draw.choice(("Open", "Resolved", "Closed"))
    if not scene.own(status):
        return None
    text = scene.draw.say(
        f"Which of my support tickets have the status {status}?",
        f"List my support tickets that are marked {status}.",
        f"I'd like to see those of my support tickets whose status is {status}.",
        f"Narrow my support tickets down to the ones labelled {status}.",
    )
    return Request(text, [call("get_user_tickets", status=status)], withhold=("get_user_tickets",))


def show_that(scene: Helpdesk) -> Request | None:
    """Show that ticket after a change."""
    if scene.that_ticket is None or not scene.just_changed:
        return None
    text = scene.draw.say(
        "Pull that ticket up, so that I can see how it looks now.",
        "Now fetch that ticket from the system. I want to check the change.",
        "Look that ticket up once more, and show me what is on record.",
        "Reload that ticket so that I can verify it.",
    )
    return Request(text, [call("get_ticket", ticket_id=scene.subject)], withhold=READERS, subject=scene.subject)


def priority_of_ticket(scene: Helpdesk) -> SharedValue | None:
    """A ticket's priority."""
    ticket = scene.draw.choice(scene.domain.tickets)
    phrase, calls = (
        f"the priority of support ticket {ticket['id']}",
        [call("get_ticket", ticket_id=ticket["id"])],
    )
    return SharedValue(phrase, calls, ticket["priority"], "number", "The ticket has priority {}")


def title_of_ticket(scene: Helpdesk) -> SharedValue | None:
    """A ticket's title."""
    ticket = scene.draw.choice(scene.domain.tickets)
    phrase, calls = f"the title of support ticket {ticket['id']}", [call("get_ticket", ticket_id=ticket["id"])]
    return SharedValue(phrase, calls, ticket["title"], "text", "Reported to support: {}")


def number_of_ticket(scene: Helpdesk) -> SharedValue | None:
    """The number of the ticket with some title."""
    own = scene.own()
    ticket = scene.draw.choice(own)
    if ticket["id"] in scene.seen or sum(other["title"] == ticket["title"] for other in own) > 1:
        return None
    phrase = f"the number of my support ticket titled {quoted(ticket['title'])}"
    return SharedValue(phrase, [call("get_user_tickets")], str(ticket["id"]), "text", "My ticket number is {}")


def delivery_address(scene: Helpdesk) -> SharedValue | None:
    """An address that is in a ticket."""
    for ticket in scene.domain.tickets:
        if address := ticket["description"].partition(DELIVERY)[2]:
            phrase = f"the address in support ticket {ticket['id']}"
            calls = [call("get_ticket", ticket_id=ticket["id"])]
            return SharedValue(phrase, calls, address, "address", "The parts are going to {}")
    return None
