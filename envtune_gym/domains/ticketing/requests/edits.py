"""Requests that change a ticket's priority, title or description."""

from envtune_gym.authoring import Request, prerequisite
from envtune_gym.domains.ticketing.initial_state import description, title
from envtune_gym.domains.ticketing.requests import gaps
from envtune_gym.domains.ticketing.scene import Condition, TicketScene, device_of, edit, is_open, numbered
from envtune_gym.generation.phrasing import ask_to
from envtune_gym.generation.scene import require
from envtune_gym.generation.wording import quoted

_WORSE = ("It's getting worse.", "People are complaining.", "Nobody has looked at it yet.")
_BETTER = ("We've found a workaround.", "It's less of a bother than I thought.", "Other things matter more.")


def set_priority(scene: TicketScene) -> Request:
    """Give a ticket another priority."""
    priority = scene.draw.randint(1, 5)
    ticket = scene.pick_ticket(_can_change_to(priority))
    words = {1: "the lowest", 4: "the second highest", 5: "the highest"} if scene.draw.chance(0.7) else {}
    to = gaps.PRIORITY.detail(f" to {words.get(priority, priority)}", "", priority)
    change = scene.draw.say("change the priority of", "set the priority on", "adjust the priority of")
    wording = ask_to(scene.draw, f"{change} {ticket}{to}", "I misjudged it.", "My manager asked.")
    answer = priority_answer(scene, ticket.id, priority)
    return scene.ask_about(ticket, wording, edit(ticket.record, priority=priority), answer, to)


def shift_priority(scene: TicketScene) -> Request:
    """Raise or lower a ticket's priority by one or two levels."""
    step = scene.draw.choice((1, 1, -1, 2, -2))
    ticket = scene.pick_ticket(lambda each: is_open(each) and 1 <= each["priority"] + step <= 5).with_fields()
    amount = "one level" if abs(step) == 1 else "two levels"
    way, whys = ("up", _WORSE) if step > 0 else ("down", _BETTER)
    verb = scene.draw.say("bump", "move", "nudge")
    wording = ask_to(scene.draw, f"{verb} {ticket} {way} {amount} in priority", *whys)
    priority = ticket.record["priority"] + step
    answer = priority_answer(scene, ticket.id, priority)
    return scene.ask_about(ticket, wording, edit(ticket.record, priority=priority), answer)


def raise_all(scene: TicketScene) -> Request:
    """Raise all open tickets that are below some priority."""
    floor = scene.draw.randint(2, 4)
    low = [ticket for ticket in scene.own_tickets("Open") if ticket["priority"] < floor]
    require(1 <= len(low) <= 3)
    mine = f"my {scene.tickets} marked Open"
    text = scene.say(
        f"go through {mine} and raise any below priority {floor} to {floor}",
        f"Nothing under priority {floor} gets looked at. Any of {mine} below that should go up to {floor}.",
        f"Are any of {mine} under priority {floor}? Make them {floor}.",
    )
    calls = [prerequisite("get_user_tickets", status="Open"), *(edit(ticket, priority=floor) for ticket in low)]
    raised = f"{numbered(low)} up to priority {floor}"
    return scene.ask(text, calls, (f"I've raised {raised}.", f"Done: I moved {raised}."))


def reword(scene: TicketScene) -> Request:
    """Replace a ticket's title or description."""
    ticket = scene.pick_ticket(lambda each: is_open(each) and device_of(each))
    part, missing, text, device = "description", gaps.DESCRIPTION, description(scene.draw), None
    if scene.draw.chance(0.5):
        device = require(device_of(ticket.record))  # a title names it, which rules out tickets about others
        part, missing, text = "title", gaps.TITLE, title(scene.draw, device)
    require(text not in ticket.record.values())
    ticket = scene.among(
        ticket,
        lambda other: is_open(other) and device in (None, device_of(other)) and text not in other.values(),
    )
    to = missing.detail(f" to {quoted(text)}", "", quoted(text))
    change = scene.draw.say("change", "update", "edit", "rewrite")
    reasons = ("I wrote it in a hurry.", "It's confusing the technicians.", "I know more now.")
    wording = ask_to(scene.draw, f"{change} the {part} of {ticket}{to}", *reasons)
    changed = f"{part} of ticket {ticket.id}"
    answers = (f"The {changed} is now {quoted(text)}.", f"I've changed the {changed} to {quoted(text)}.")
    return scene.ask_about(ticket, wording, edit(ticket.record, **{part: text}), answers, to)


def update_that(scene: TicketScene) -> Request:
    """Change both the description and the priority of the ticket just discussed."""
    details, priority = description(scene.draw), scene.draw.randint(1, 5)
    that, level = scene.that_ticket(_can_change_to(priority)), scene.priority_phrase(priority)
    require(details not in that.record.values())
    text = scene.say(
        f"give {that} {level}, and make its description {quoted(details)}",
        f"Things have changed: {that} needs {level}, and {quoted(details)} as its whole description.",
        f"While you're in {that}, replace the description with {quoted(details)}. Oh, and make it {level}.",
        f"Two more things on {that}: it should be {level}, and the description should read {quoted(details)}.",
    )
    answers = (
        f"Ticket {that.id} now has priority {priority} and the description {quoted(details)}.",
        f"I've updated ticket {that.id}: priority {priority}, described as {quoted(details)}.",
    )
    return scene.ask_about(that, text, edit(that.record, description=details, priority=priority), answers)


def priority_answer(scene: TicketScene, ticket_id: int, priority: int) -> str:
    answer = scene.draw.choice(("Ticket {} now has priority {}.", "I've changed ticket {} to priority {}."))
    return answer.format(ticket_id, priority)


def _can_change_to(priority: int) -> Condition:
    """The condition that a ticket is open and has some other priority."""
    return lambda ticket: is_open(ticket) and ticket["priority"] != priority
