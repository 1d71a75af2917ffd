"""Requests that resolve, close or reopen tickets."""

from envtune_gym.authoring import Request, call, prerequisite
from envtune_gym.domains.ticketing.initial_state import resolution
from envtune_gym.domains.ticketing.requests import gaps
from envtune_gym.domains.ticketing.requests.edits import priority_answer
from envtune_gym.domains.ticketing.requests.login import LOGGED_OUT
from envtune_gym.domains.ticketing.scene import Mention, TicketScene, edit, is_open, is_unclosed, numbered
from envtune_gym.generation.phrasing import ask_to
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
    require(text != ticket.record.get("resolution"))
    may_lack = not report and scene.draw.chance(0.4)  # keeps this gap from dominating
    note = gaps.NOTE.detail(f": {dictated}", "" if may_lack else None, dictated)
    # Every wording says "my note", so that an agent knows to ask for it and not to write its own.
    wording = scene.draw.say(
        f"Resolve {ticket} with my note{note}.",
        f"It works again! Mark {ticket} as resolved, with my note{note}.",
        f"I sorted out {ticket} myself. Please resolve it, and put in my note on the fix{note}.",
        f"Good news: {ticket} can be marked as resolved. Add my note{note}.",
        f"We're back in business, so resolve {ticket} and attach my note{note}.",
        f"Please set {ticket} to resolved and record my explanation{note}.",
    )
    action = call("resolve_ticket", ticket_id=ticket.id, resolution=text)
    noted = f"with the note {quoted(text)}"
    answers = (f"I've resolved ticket {ticket.id} {noted}.", f"Ticket {ticket.id} is resolved, {noted}.")
    return scene.ask_about(ticket, wording, action, answers, note, withhold=_RESOLVE_TOOLS)


def close(scene: TicketScene, ticket: Mention | None = None) -> Request:
    """Close a ticket."""
    ticket = ticket or scene.pick_ticket(is_unclosed)
    action = scene.draw.say(f"close {ticket}", f"close out {ticket}", f"mark {ticket} as closed")
    wording = ask_to(scene.draw, action, "I don't need it any more.", "We're getting a new one.")
    closing, answer = call("close_ticket", ticket_id=ticket.id), _closed_answer(scene, ticket.id)
    return scene.ask_about(ticket, wording, closing, answer, withhold=_CLOSE_TOOLS)


def reopen(scene: TicketScene) -> Request:
    """Reopen a ticket."""
    ticket = scene.pick_ticket(lambda each: not is_open(each))
    action = scene.draw.say(f"set {ticket} back to Open", f"reopen {ticket}", f"put {ticket} back to Open")
    wording = ask_to(scene.draw, action, "The problem is back.", "We spoke too soon.", "The fix didn't last.")
    answers = (f"I've reopened ticket {ticket.id}.", f"Ticket {ticket.id} is open again.")
    return scene.ask_about(ticket, wording, edit(ticket.record, status="Open"), answers)


def resolve_and_close(scene: TicketScene) -> Request:
    """Resolve a ticket and then close it."""
    ticket, note = scene.pick_ticket(is_open), resolution(scene.draw)
    require(note != ticket.record.get("resolution"))
    wording = scene.say(
        f"resolve {ticket} with the note {quoted(note)}, and then close it",
        f"Fixed at last! Put {quoted(note)} as the resolution of {ticket}, and close it afterwards.",
        f"Two things for {ticket}: record the resolution {quoted(note)}, then close it.",
        f"Let's wrap up {ticket}. Resolve it with {quoted(note)}, and close it after that.",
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
    action = scene.draw.say("close all my {} that are marked Resolved", "close whichever of my {} say Resolved")
    text = ask_to(scene.draw, action.format(scene.tickets), "Time to tidy up.", "They clutter my list.")
    calls = [prerequisite("get_user_tickets", status="Resolved")]
    calls += [call("close_ticket", ticket_id=ticket["id"]) for ticket in done]
    answers = (f"I've closed {numbered(done)}.", f"Done: I closed {numbered(done)}.")
    return scene.ask(text, calls, answers, withhold=_CLOSE_TOOLS)


def close_least_urgent(scene: TicketScene) -> Request:
    """Close the open ticket with the lowest priority."""
    ranked = sorted(scene.own_tickets("Open"), key=lambda ticket: ticket["priority"])
    require(len(ranked) > 1 and ranked[0]["priority"] < ranked[1]["priority"])
    mine = f"my {scene.tickets} marked Open"
    text = scene.say(
        f"find the lowest-priority one of {mine}, and close it",
        f"IT says I have too much in the queue. Of {mine}, close whichever has the lowest priority.",
        f"One of {mine} has a lower priority than the rest. Just close that one.",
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
        f"If {ticket} is resolved, close it. Otherwise give it top priority.",
        f"I've waited long enough. If {ticket} has been resolved, close it, and if not, make it top priority.",
        f"Move {ticket} to the highest priority. Well, unless it's resolved already: then just close it.",
        f"Did anyone ever resolve {ticket}? If so, close it, and if not, it goes to the highest priority.",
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
