"""Kinds of request that resolve, close or reopen tickets."""

from envtune_gym.domains.ticketing.scene import (
    CLOSERS,
    LOGGED_OUT,
    RESOLVERS,
    Helpdesk,
    is_open,
    is_unclosed,
    wordless,
)
from envtune_gym.domains.ticketing.tools import Ticket
from envtune_gym.domains.ticketing.worlds import resolution
from envtune_gym.generation.request import Request, SharedValue, call, means
from envtune_gym.generation.wording import quoted

_SOME_TICKET = "one of my support tickets"
_SOME_NOTE = "a particular note that I have in mind"


def resolve(scene: Helpdesk) -> Request | None:
    """Resolve a ticket, with a note."""
    note = resolution(scene.draw)
    return _resolving(scene, quoted(note), note)


def close(scene: Helpdesk) -> Request | None:
    """Close a ticket."""
    ticket = scene.ticket(is_unclosed)
    if ticket is None:
        return None
    wording = scene.draw.say(
        "Close {}.",
        "There is nothing more to do on {}, so please close it.",
        "I'd like {} to be closed.",
        "Consider {} finished, and mark it closed.",
    )
    return Request(
        wording.format(ticket.phrase),
        [*ticket.look_up, call("close_ticket", ticket_id=ticket.id)],
        scene.which(ticket, wording.format(_SOME_TICKET), is_unclosed),
        CLOSERS,
        subject=ticket.id,
    )


def reopen(scene: Helpdesk) -> Request | None:
    """Reopen a ticket."""

    def is_finished(ticket: Ticket) -> bool:
        return not is_open(ticket)

    ticket = scene.ticket(is_finished)
    if ticket is None:
        return None
    wording = scene.draw.say(
        "The problem in {} is back. Set its status to Open again.",
        "Reopen {}, so that its status is Open.",
        "We wrapped up {} too soon. Please put it back to Open.",
        "Revive {} by returning it to Open.",
    )
    return Request(
        wording.format(ticket.phrase),
        [*ticket.look_up, call("edit_ticket", ticket_id=ticket.id, updates={"status": "Open"})],
        scene.which(ticket, wording.format(_SOME_TICKET), is_finished),
        ("edit_ticket",),
        subject=ticket.id,
    )


def resolve_and_close(scene: Helpdesk) -> Request | None:
    """Resolve a ticket and then close it."""
    ticket, note = scene.ticket(is_open), resolution(scene.draw)
    if ticket is None or note == ticket.record.get("resolution"):
        return None
    text = scene.draw.say(
        f"Resolve {ticket.phrase} with the note {quoted(note)}, and then close it.",
        f"I want {ticket.phrase} to end up closed, with {quoted(note)} on record as its resolution.",
        f"Record the resolution {quoted(note)} for {ticket.phrase}, and close it afterwards.",
        f"Wrap up {ticket.phrase}: first the resolution {quoted(note)}, then closure.",
    )
    calls = [
        *ticket.look_up,
        call("resolve_ticket", ticket_id=ticket.id, resolution=note),
        call("close_ticket", ticket_id=ticket.id),
    ]
    return Request(text, calls, subject=ticket.id)


def close_resolved(scene: Helpdesk) -> Request | None:
    """Close all the tickets that are resolved."""
    done = scene.own("Resolved")
    if not 1 <= len(done) <= 3:
        return None
    text = scene.draw.say(
        "Close all of my support tickets that are marked Resolved.",
        "Time to tidy up: any support ticket of mine with the status Resolved should be closed.",
        "Which of my support tickets are Resolved but not closed yet? Close them.",
        "Sweep through my support tickets, closing whichever are labelled Resolved.",
    )
    calls = [means("get_user_tickets", status="Resolved")]
    return Request(text, calls + [call("close_ticket", ticket_id=t["id"]) for t in done], withhold=CLOSERS)


def close_least_urgent(scene: Helpdesk) -> Request | None:
    """Close the open ticket with the lowest priority."""
    ranked = sorted(scene.own("Open"), key=lambda ticket: ticket["priority"])
    if len(ranked) < 2 or ranked[0]["priority"] == ranked[1]["priority"]:
        return None
    text = scene.draw.say(
        "Of my support tickets with the status Open, close the one with the lowest priority.",
        "I have too many support tickets marked Open. Close whichever of them has the lowest priority.",
        "Find the lowest-priority one among my support tickets whose status is Open, and close it.",
        "Whichever of my support tickets labelled Open ranks lowest in priority can be closed.",
    )
    calls = [means("get_user_tickets", status="Open"), call("close_ticket", ticket_id=ranked[0]["id"])]
    return Request(text, calls, withhold=CLOSERS, subject=ranked[0]["id"])


def close_or_escalate(scene: Helpdesk) -> Request | None:
    """Close a ticket if it is resolved, and escalate it if not."""
    status = scene.draw.choice(("Open", "Resolved"))
    ticket = scene.ticket(lambda ticket: ticket["status"] == status and ticket["priority"] < 5)
    if ticket is None or scene.level < 2 or f"my {status.lower()} " in ticket.phrase:
        return None
    text = scene.draw.say(
        f"If {ticket.phrase} is resolved, close it. Otherwise give it the highest priority.",
        f"Has {ticket.phrase} been resolved? Close it if so, and raise it to the highest priority if not.",
        f"Move {ticket.phrase} to the highest priority, unless it is resolved, in which case just close it.",
        f"Provided that {ticket.phrase} is resolved, close it, or else escalate it to the highest priority.",
    )
    act = call("close_ticket", ticket_id=ticket.id)
    if status == "Open":
        act = call("edit_ticket", ticket_id=ticket.id, updates={"priority": 5})
    withhold = ("edit_ticket",) if status == "Open" else CLOSERS
    return Request(text, [*ticket.reading, act], withhold=withhold, subject=ticket.id)


def resolve_that(scene: Helpdesk) -> Request | None:
    """Resolve that ticket."""
    ticket, note = scene.that_ticket, resolution(scene.draw)
    if ticket is None or not is_open(ticket):
        return None
    wording = scene.draw.say(
        "Good news: it's fixed. Resolve that ticket with {}.",
        "That ticket can be marked as resolved now, with {}.",
        "Please resolve the same ticket, using {}.",
        "Declare that ticket resolved, citing {}.",
    )
    return Request(
        wording.format(f"the note {quoted(note)}"),
        [call("resolve_ticket", ticket_id=ticket["id"], resolution=note)],
        wordless(wording.format(_SOME_NOTE), "note", note),
        RESOLVERS,
        subject=ticket["id"],
    )


def close_that(scene: Helpdesk) -> Request | None:
    """Close that ticket, and perhaps log out."""
    if scene.that_ticket is None or not is_unclosed(scene.that_ticket):
        return None
    text = scene.draw.say(
        "Now close that ticket.",
        "On reflection, that ticket can be closed.",
        "I don't need that ticket any more, so close it.",
        "That ticket has outlived its purpose. Mark it closed.",
    )
    closing = call("close_ticket", ticket_id=scene.subject)
    if scene.domain.current_user and not scene.has_logged_out and scene.draw.chance(0.3):
        return Request(
            f"{text} Then log me out of the ticket system.", [closing, call("logout")], leaves=LOGGED_OUT
        )
    return Request(text, [closing], withhold=CLOSERS, subject=scene.subject)


def resolve_with(scene: Helpdesk, fact: SharedValue) -> Request | None:
    """Resolve a ticket with a note that reports it."""
    return _resolving(scene, *fact.message(scene.draw))


def _resolving(scene: Helpdesk, dictated: str, note: str) -> Request | None:
    ticket = scene.ticket(is_open)
    if ticket is None:
        return None
    wording = scene.draw.say(
        "Resolve {ticket} with {note}.",
        "The problem in {ticket} is fixed. Mark it as resolved, with {note}.",
        "I'd like {ticket} to be resolved, using {note}.",
        "Declare {ticket} resolved, citing {note}.",
    )
    said = f"the note {dictated}"
    gap = scene.which(ticket, wording.format(ticket=_SOME_TICKET, note=said), is_open)
    if gap is None and dictated == quoted(note):
        gap = wordless(wording.format(ticket=ticket.phrase, note=_SOME_NOTE), "note", note)
    calls = [*ticket.look_up, call("resolve_ticket", ticket_id=ticket.id, resolution=note)]
    return Request(wording.format(ticket=ticket.phrase, note=said), calls, gap, RESOLVERS, subject=ticket.id)
