"""Kinds of request that resolve, close or reopen tickets."""

from envtune_gym.authoring import Request, SharedValue, call, prerequisite
from envtune_gym.domains.ticketing import gaps
from envtune_gym.domains.ticketing.edits import prioritized
from envtune_gym.domains.ticketing.scene import (
    CLOSERS,
    LOGGED_OUT,
    RESOLVERS,
    Named,
    TicketScene,
    is_open,
    is_unclosed,
    numbered,
)
from envtune_gym.domains.ticketing.tools import Ticket
from envtune_gym.domains.ticketing.worlds import resolution
from envtune_gym.generation.wording import quoted


def resolve(scene: TicketScene) -> Request | None:
    """Resolve a ticket, with a note."""
    return _resolving(scene, scene.ticket(is_open))


def close(scene: TicketScene) -> Request | None:
    """Close a ticket."""
    ticket = scene.ticket(is_unclosed)
    return ticket and _closing(scene, ticket)


def reopen(scene: TicketScene) -> Request | None:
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
        "Can you change {} back to Open?",
        "Revive {} by returning it to Open.",
        "It isn't fixed after all, so {} should be marked Open again.",
    )
    return Request(
        wording.format(ticket.phrase),
        [*ticket.look_up, call("edit_ticket", ticket_id=ticket.id, updates={"status": "Open"})],
        scene.which(ticket, wording.format, is_finished),
        ("edit_ticket",),
        subject=ticket.id,
        answer=scene.draw.choice(("I've reopened ticket {}.", "Ticket {} is open again.")).format(ticket.id),
    )


def resolve_and_close(scene: TicketScene) -> Request | None:
    """Resolve a ticket and then close it."""
    ticket, note = scene.ticket(is_open), resolution(scene.draw)
    if ticket is None or note == ticket.record.get("resolution"):
        return None
    wording = scene.draw.say(
        f"Resolve {{}} with the note {quoted(note)}, and then close it.",
        f"I want {{}} to end up closed, with {quoted(note)} on record as its resolution.",
        f"Record the resolution {quoted(note)} for {{}}, and close it afterwards.",
        f"Wrap up {{}}: first the resolution {quoted(note)}, then closure.",
    )
    calls = [
        *ticket.look_up,
        call("resolve_ticket", ticket_id=ticket.id, resolution=note),
        call("close_ticket", ticket_id=ticket.id),
    ]
    answer = scene.draw.choice(
        (
            "I've resolved ticket {} with your note, and closed it.",
            "Ticket {} is closed, with your resolution on record.",
        )
    )
    gap = scene.which(ticket, wording.format, is_open)
    return Request(
        wording.format(ticket.phrase), calls, gap, subject=ticket.id, answer=answer.format(ticket.id)
    )


def close_resolved(scene: TicketScene) -> Request | None:
    """Close all the tickets that are resolved."""
    done = scene.own("Resolved")
    if not 1 <= len(done) <= 3:
        return None
    text = scene.draw.say(
        "Close all of my support tickets that are marked Resolved.",
        "Time to tidy up: any support ticket of mine with the status Resolved should be closed.",
        "Find my support tickets that are Resolved but not closed yet, and close them.",
        "Sweep through my support tickets, closing whichever are labelled Resolved.",
    )
    calls = [prerequisite("get_user_tickets", status="Resolved")]
    calls += [call("close_ticket", ticket_id=ticket["id"]) for ticket in done]
    answer = scene.draw.choice(("I've closed {}.", "Done: I closed {}."))
    return Request(text, calls, withhold=CLOSERS, answer=answer.format(numbered(done)))


def close_least_urgent(scene: TicketScene) -> Request | None:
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
    calls = [prerequisite("get_user_tickets", status="Open"), call("close_ticket", ticket_id=ranked[0]["id"])]
    answer = f"The lowest priority was {ranked[0]['priority']}. {_closed(scene, ranked[0])}"
    return Request(text, calls, withhold=CLOSERS, subject=ranked[0]["id"], answer=answer)


def close_or_escalate(scene: TicketScene) -> Request | None:
    """Close a ticket if it is resolved, and escalate it if not."""
    status = scene.draw.choice(("Open", "Resolved"))
    ticket = scene.ticket(lambda ticket: ticket["status"] == status and ticket["priority"] < 5)
    if ticket is None or scene.level < 2 or f"my {status.lower()} " in ticket.phrase:
        return None
    wording = scene.draw.say(
        "If {} is resolved, close it. Otherwise give it the highest priority.",
        "Check if {} has been resolved. Close it if so, and raise it to the highest priority if not.",
        "Move {} to the highest priority, unless it is resolved, in which case just close it.",
        "Provided that {} is resolved, close it, or else escalate it to the highest priority.",
    )
    act, answer = call("close_ticket", ticket_id=ticket.id), _closed(scene, ticket.record)
    if status == "Open":
        act = call("edit_ticket", ticket_id=ticket.id, updates={"priority": 5})
        answer = prioritized(scene, ticket.record, 5)
    return Request(
        wording.format(ticket.phrase),
        [*ticket.reading, act],
        scene.which(ticket, wording.format, is_unclosed),
        ("edit_ticket",) if status == "Open" else CLOSERS,
        subject=ticket.id,
        answer=f"It was {'still open' if status == 'Open' else 'resolved'}. {answer}",
    )


def resolve_that(scene: TicketScene) -> Request | None:
    """Resolve that ticket."""
    return _resolving(scene, scene.same_ticket(is_open))


def close_that(scene: TicketScene) -> Request | None:
    """Close that ticket, and perhaps log out."""
    ticket = scene.same_ticket(is_unclosed)
    if ticket is None:
        return None
    closing = _closing(scene, ticket)
    if not scene.state.current_user or scene.has_logged_out or scene.draw.chance(0.7):
        return closing
    return Request(
        f"{closing.text} Then log me out of the ticket system.",
        [*closing.calls, call("logout")],
        postconditions=LOGGED_OUT,
        answer=f"{closing.answer} You're now logged out.",
    )


def resolve_with(scene: TicketScene, fact: SharedValue) -> Request | None:
    """Resolve a ticket with a note that reports it."""
    return _resolving(scene, scene.ticket(is_open), fact.message(scene.draw))


def _closing(scene: TicketScene, ticket: Named) -> Request:
    wording = scene.draw.say(
        "Close {}.",
        "There is nothing more to do on {}, so please close it.",
        "I'd like {} to be closed.",
        "I don't need {} any more, so close it.",
        "Consider {} finished, and mark it closed.",
        "On reflection, {} can be closed.",
    )
    return Request(
        wording.format(ticket.phrase),
        [*ticket.look_up, call("close_ticket", ticket_id=ticket.id)],
        scene.which(ticket, wording.format, is_unclosed),
        CLOSERS,
        subject=ticket.id,
        answer=_closed(scene, ticket.record),
    )


def _closed(scene: TicketScene, ticket: Ticket) -> str:
    return scene.draw.choice(("I've closed ticket {}.", "Ticket {} is now closed.")).format(ticket["id"])


def _resolving(
    scene: TicketScene, ticket: Named | None, report: tuple[str, str] | None = None
) -> Request | None:
    if ticket is None:
        return None
    draw, own = scene.draw, resolution(scene.draw)
    dictated, note = report or (quoted(own), own)
    # Each asks for a note, or else an agent could fairly resolve the ticket with words of its own.
    wording = draw.say(
        "Resolve {} with my note{}.",
        "The problem in {} is fixed. Mark it as resolved, with my note{}.",
        "I'd like {} to be resolved, using my note on the fix{}.",
        "Good news: {} can be marked as resolved. Add my resolution note{}.",
        "Declare {} resolved, citing my note{}.",
        "Please set {} to resolved and record my explanation{}.",
    )
    gap = scene.which(ticket, lambda phrase: wording.format(phrase, f": {dictated}"), is_open)
    if gap is None and report is None and draw.chance(0.4):  # or this gap would be the commonest by far
        gap = gaps.note(draw, wording.format(ticket.phrase, ""), note)
    answer = draw.choice(
        ("I've resolved ticket {} with the note {}.", "Ticket {} is resolved, with the note {}.")
    )
    return Request(
        wording.format(ticket.phrase, f": {dictated}"),
        [*ticket.look_up, call("resolve_ticket", ticket_id=ticket.id, resolution=note)],
        gap,
        RESOLVERS,
        subject=ticket.id,
        answer=answer.format(ticket.id, quoted(note)),
    )
