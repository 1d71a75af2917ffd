"""Requests that resolve, close or reopen tickets."""

from envtune_gym.authoring import Request, call, prerequisite
from envtune_gym.domains.ticketing.initial_state import resolution
from envtune_gym.domains.ticketing.requests import gaps
from envtune_gym.domains.ticketing.requests.edits import priority_answer
from envtune_gym.domains.ticketing.requests.login import LOGGED_OUT
from envtune_gym.domains.ticketing.scene import Mention, TicketScene, edit, is_open, is_unclosed, numbered
from envtune_gym.generation.scene import require
from envtune_gym.generation.wording import quoted

# `edit_ticket` can set any status, so it has to be withheld together with either of the others.
_CLOSE_TOOLS = ("close_ticket", "edit_ticket")
_RESOLVE_TOOLS = ("resolve_ticket", "edit_ticket")


def resolve(
    scene: TicketScene, ticket: Mention | None = None, report: tuple[str, str] | None = None
) -> Request:
    """Resolve a ticket, with a note. `report` is one from another domain: as it is dictated, and its text."""
    ticket, own = ticket or scene.pick_ticket(is_open), resolution(scene.draw)
    dictated, text = report or (quoted(own), own)
    may_lack = not report and scene.draw.chance(0.4)  # keeps this gap from dominating
    note = gaps.NOTE.detail(f": {dictated}", "" if may_lack else None, dictated)
    # Every wording says "my note", so that an agent knows to ask for it and not to write its own.
    wording = scene.draw.say(
        f"Resolve {ticket} with my note{note}.",
        f"The problem in {ticket} is fixed. Mark it as resolved, with my note{note}.",
        f"I'd like {ticket} to be resolved, using my note on the fix{note}.",
        f"Good news: {ticket} can be marked as resolved. Add my resolution note{note}.",
        f"Declare {ticket} resolved, citing my note{note}.",
        f"Please set {ticket} to resolved and record my explanation{note}.",
    )
    action, noted = (
        call("resolve_ticket", ticket_id=ticket.id, resolution=text),
        f"with the note {quoted(text)}",
    )
    answers = (f"I've resolved ticket {ticket.id} {noted}.", f"Ticket {ticket.id} is resolved, {noted}.")
    return scene.ask_about(ticket, wording, action, answers, note, withhold=_RESOLVE_TOOLS)


def close(scene: TicketScene, ticket: Mention | None = None) -> Request:
    """Close a ticket."""
    ticket = ticket or scene.pick_ticket(is_unclosed)
    wording = scene.draw.say(
        f"Close {ticket}.",
        f"There is nothing more to do on {ticket}, so please close it.",
        f"I'd like {ticket} to be closed.",
        f"I don't need {ticket} any more, so close it.",
        f"Consider {ticket} finished, and mark it closed.",
        f"On reflection, {ticket} can be closed.",
    )
    action, answer = call("close_ticket", ticket_id=ticket.id), _closed_answer(scene, ticket.id)
    return scene.ask_about(ticket, wording, action, answer, withhold=_CLOSE_TOOLS)


def reopen(scene: TicketScene) -> Request:
    """Reopen a ticket."""
    ticket = scene.pick_ticket(lambda each: not is_open(each))
    wording = scene.draw.say(
        f"The problem in {ticket} is back. Set its status to Open again.",
        f"Reopen {ticket}, so that its status is Open.",
        f"We wrapped up {ticket} too soon. Please put it back to Open.",
        f"Can you change {ticket} back to Open?",
        f"Revive {ticket} by returning it to Open.",
        f"It isn't fixed after all, so {ticket} should be marked Open again.",
    )
    answers = (f"I've reopened ticket {ticket.id}.", f"Ticket {ticket.id} is open again.")
    return scene.ask_about(ticket, wording, edit(ticket.record, status="Open"), answers)


def resolve_and_close(scene: TicketScene) -> Request:
    """Resolve a ticket and then close it."""
    ticket, note = scene.pick_ticket(is_open), resolution(scene.draw)
    require(note != ticket.record.get("resolution"))
    wording = scene.draw.say(
        f"Resolve {ticket} with the note {quoted(note)}, and then close it.",
        f"I want {ticket} to end up closed, with {quoted(note)} on record as its resolution.",
        f"Record the resolution {quoted(note)} for {ticket}, and close it afterwards.",
        f"Wrap up {ticket}: first the resolution {quoted(note)}, then closure.",
    )
    answers = (
        f"I've resolved ticket {ticket.id} with your note, and closed it.",
        f"Ticket {ticket.id} is closed, with your resolution on record.",
    )
    calls = [*ticket.look_up, call("resolve_ticket", ticket_id=ticket.id, resolution=note)]
    calls.append(call("close_ticket", ticket_id=ticket.id))
    return scene.ask(wording, calls, answers, ticket.detail, withhold=(), subject=ticket.id)


def close_resolved(scene: TicketScene) -> Request:
    """Close all the tickets that are resolved."""
    done = scene.own_tickets("Resolved")
    require(1 <= len(done) <= 3)
    text = scene.draw.say(
        "Close all of my support tickets that are marked Resolved.",
        "Time to tidy up: any support ticket of mine with the status Resolved should be closed.",
        "Find my support tickets that are Resolved but not closed yet, and close them.",
        "Sweep through my support tickets, closing whichever are labelled Resolved.",
    )
    calls = [prerequisite("get_user_tickets", status="Resolved")]
    calls += [call("close_ticket", ticket_id=ticket["id"]) for ticket in done]
    answers = (f"I've closed {numbered(done)}.", f"Done: I closed {numbered(done)}.")
    return scene.ask(text, calls, answers, withhold=_CLOSE_TOOLS)


def close_least_urgent(scene: TicketScene) -> Request:
    """Close the open ticket with the lowest priority."""
    ranked = sorted(scene.own_tickets("Open"), key=lambda ticket: ticket["priority"])
    require(len(ranked) > 1 and ranked[0]["priority"] < ranked[1]["priority"])
    text = scene.draw.say(
        "Of my support tickets with the status Open, close the one with the lowest priority.",
        "I have too many support tickets marked Open. Close whichever of them has the lowest priority.",
        "Find the lowest-priority one among my support tickets whose status is Open, and close it.",
        "Whichever of my support tickets labelled Open ranks lowest in priority can be closed.",
    )
    calls = [prerequisite("get_user_tickets", status="Open"), call("close_ticket", ticket_id=ranked[0]["id"])]
    answer = f"The lowest priority was {ranked[0]['priority']}. {_closed_answer(scene, ranked[0]['id'])}"
    return scene.ask(text, calls, answer, withhold=_CLOSE_TOOLS, subject=ranked[0]["id"])


def close_or_escalate(scene: TicketScene) -> Request:
    """Close a ticket if it is resolved, and otherwise give it the highest priority."""
    status = scene.draw.choice(("Open", "Resolved"))
    ticket = scene.pick_ticket(lambda each: each["status"] == status and each["priority"] < 5)
    require(scene.level >= 2 and f"my {status.lower()} " not in ticket.detail.phrase)
    ticket = scene.among(ticket, is_unclosed).with_fields()
    wording = scene.draw.say(
        f"If {ticket} is resolved, close it. Otherwise give it the highest priority.",
        f"Check if {ticket} has been resolved. Close it if so, and raise it to the highest priority if not.",
        f"Move {ticket} to the highest priority, unless it is resolved, in which case just close it.",
        f"Provided that {ticket} is resolved, close it, or else escalate it to the highest priority.",
    )
    if status == "Open":
        answer = f"It was still open. {priority_answer(scene, ticket.id, 5)}"
        return scene.ask_about(ticket, wording, edit(ticket.record, priority=5), answer)
    action, answer = call("close_ticket", ticket_id=ticket.id), _closed_answer(scene, ticket.id)
    return scene.ask_about(ticket, wording, action, f"It was resolved. {answer}", withhold=_CLOSE_TOOLS)


def resolve_that(scene: TicketScene) -> Request:
    """Resolve the ticket just discussed."""
    return resolve(scene, scene.that_ticket(is_open))


def close_that(scene: TicketScene) -> Request:
    """Close the ticket just discussed, and perhaps log out."""
    closing = close(scene, scene.that_ticket(is_unclosed))
    if not scene.state.current_user or scene.has_logged_out or scene.draw.chance(0.7):
        return closing
    text, calls = f"{closing.text} Then log me out of the ticket system.", [*closing.calls, call("logout")]
    return Request(text, calls, postconditions=(LOGGED_OUT,), answer=f"{closing.answer} You're now logged out.")


def _closed_answer(scene: TicketScene, ticket_id: int) -> str:
    return scene.draw.choice((f"I've closed ticket {ticket_id}.", f"Ticket {ticket_id} is now closed."))
