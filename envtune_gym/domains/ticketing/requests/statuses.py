"""Requests that resolve, close or reopen tickets."""

from envtune_gym.authoring import Request, call, prerequisite
from envtune_gym.domains.ticketing.initial_state import resolution
from envtune_gym.domains.ticketing.requests import gaps
from envtune_gym.domains.ticketing.requests.edits import priority_answer
from envtune_gym.domains.ticketing.scene import LOGGED_OUT, Mention, TicketScene, is_open, is_unclosed, numbered
from envtune_gym.domains.ticketing.tools import Ticket
from envtune_gym.generation.wording import quoted

# `edit_ticket` can set any status, so it has to be withheld together with either of the others.
_CLOSE_TOOLS = ("close_ticket", "edit_ticket")
_RESOLVE_TOOLS = ("resolve_ticket", "edit_ticket")


def resolve(scene: TicketScene) -> Request | None:
    """Resolve a ticket, with a note."""
    return resolve_request(scene, scene.pick_ticket(is_open))


def close(scene: TicketScene) -> Request | None:
    """Close a ticket."""
    ticket = scene.pick_ticket(is_unclosed)
    return ticket and _close_request(scene, ticket)


def reopen(scene: TicketScene) -> Request | None:
    """Reopen a ticket."""

    def is_finished(ticket: Ticket) -> bool:
        return not is_open(ticket)

    ticket = scene.pick_ticket(is_finished)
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
        gap=scene.ticket_gap(ticket, wording.format, is_finished),
        withhold=("edit_ticket",),
        subject=ticket.id,
        answer=scene.draw.choice(("I've reopened ticket {}.", "Ticket {} is open again.")).format(ticket.id),
    )


def resolve_and_close(scene: TicketScene) -> Request | None:
    """Resolve a ticket and then close it."""
    ticket, note = scene.pick_ticket(is_open), resolution(scene.draw)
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
    ).format(ticket.id)
    gap = scene.ticket_gap(ticket, wording.format, is_open)
    return Request(wording.format(ticket.phrase), calls, gap=gap, subject=ticket.id, answer=answer)


def close_resolved(scene: TicketScene) -> Request | None:
    """Close all the tickets that are resolved."""
    done = scene.own_tickets("Resolved")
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
    return Request(text, calls, withhold=_CLOSE_TOOLS, answer=answer.format(numbered(done)))


def close_least_urgent(scene: TicketScene) -> Request | None:
    """Close the open ticket with the lowest priority."""
    ranked = sorted(scene.own_tickets("Open"), key=lambda ticket: ticket["priority"])
    if len(ranked) < 2 or ranked[0]["priority"] == ranked[1]["priority"]:
        return None
    text = scene.draw.say(
        "Of my support tickets with the status Open, close the one with the lowest priority.",
        "I have too many support tickets marked Open. Close whichever of them has the lowest priority.",
        "Find the lowest-priority one among my support tickets whose status is Open, and close it.",
        "Whichever of my support tickets labelled Open ranks lowest in priority can be closed.",
    )
    calls = [prerequisite("get_user_tickets", status="Open"), call("close_ticket", ticket_id=ranked[0]["id"])]
    answer = f"The lowest priority was {ranked[0]['priority']}. {_closed_answer(scene, ranked[0])}"
    return Request(text, calls, withhold=_CLOSE_TOOLS, subject=ranked[0]["id"], answer=answer)


def close_or_escalate(scene: TicketScene) -> Request | None:
    """Close a ticket if it is resolved, and otherwise give it the highest priority."""
    status = scene.draw.choice(("Open", "Resolved"))
    ticket = scene.pick_ticket(lambda ticket: ticket["status"] == status and ticket["priority"] < 5)
    if ticket is None or scene.level < 2 or f"my {status.lower()} " in ticket.phrase:
        return None
    wording = scene.draw.say(
        "If {} is resolved, close it. Otherwise give it the highest priority.",
        "Check if {} has been resolved. Close it if so, and raise it to the highest priority if not.",
        "Move {} to the highest priority, unless it is resolved, in which case just close it.",
        "Provided that {} is resolved, close it, or else escalate it to the highest priority.",
    )
    action, answer = call("close_ticket", ticket_id=ticket.id), _closed_answer(scene, ticket.record)
    if status == "Open":
        action = call("edit_ticket", ticket_id=ticket.id, updates={"priority": 5})
        answer = priority_answer(scene, ticket.record, 5)
    return Request(
        wording.format(ticket.phrase),
        [*ticket.fields_look_up, action],
        gap=scene.ticket_gap(ticket, wording.format, is_unclosed),
        withhold=("edit_ticket",) if status == "Open" else _CLOSE_TOOLS,
        subject=ticket.id,
        answer=f"It was {'still open' if status == 'Open' else 'resolved'}. {answer}",
    )


def resolve_that(scene: TicketScene) -> Request | None:
    """Resolve the ticket just discussed."""
    return resolve_request(scene, scene.that_ticket(is_open))


def close_that(scene: TicketScene) -> Request | None:
    """Close the ticket just discussed, and perhaps log out."""
    ticket = scene.that_ticket(is_unclosed)
    if ticket is None:
        return None
    closing = _close_request(scene, ticket)
    if not scene.state.current_user or scene.has_logged_out or scene.draw.chance(0.7):
        return closing
    return Request(
        f"{closing.text} Then log me out of the ticket system.",
        [*closing.calls, call("logout")],
        postconditions=LOGGED_OUT,
        answer=f"{closing.answer} You're now logged out.",
    )


def _close_request(scene: TicketScene, ticket: Mention) -> Request:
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
        gap=scene.ticket_gap(ticket, wording.format, is_unclosed),
        withhold=_CLOSE_TOOLS,
        subject=ticket.id,
        answer=_closed_answer(scene, ticket.record),
    )


def _closed_answer(scene: TicketScene, ticket: Ticket) -> str:
    return scene.draw.choice(("I've closed ticket {}.", "Ticket {} is now closed.")).format(ticket["id"])


def resolve_request(
    scene: TicketScene, ticket: Mention | None, report: tuple[str, str] | None = None
) -> Request | None:
    """`report` is a note as the user dictates it, and its text. By default, one is sampled."""
    if ticket is None:
        return None
    draw, own = scene.draw, resolution(scene.draw)
    dictated, note = report or (quoted(own), own)
    # Every wording says "my note", so that an agent knows to ask for it and not to write its own.
    wording = draw.say(
        "Resolve {} with my note{}.",
        "The problem in {} is fixed. Mark it as resolved, with my note{}.",
        "I'd like {} to be resolved, using my note on the fix{}.",
        "Good news: {} can be marked as resolved. Add my resolution note{}.",
        "Declare {} resolved, citing my note{}.",
        "Please set {} to resolved and record my explanation{}.",
    )
    gap = scene.ticket_gap(ticket, lambda phrase: wording.format(phrase, f": {dictated}"), is_open)
    if gap is None and report is None and draw.chance(0.4):  # keeps this gap from dominating
        gap = gaps.NOTE.gap(draw, wording.format(ticket.phrase, ""), quoted(note))
    answers = ("I've resolved ticket {} with the note {}.", "Ticket {} is resolved, with the note {}.")
    return Request(
        wording.format(ticket.phrase, f": {dictated}"),
        [*ticket.look_up, call("resolve_ticket", ticket_id=ticket.id, resolution=note)],
        gap=gap,
        withhold=_RESOLVE_TOOLS,
        subject=ticket.id,
        answer=draw.choice(answers).format(ticket.id, quoted(note)),
    )
