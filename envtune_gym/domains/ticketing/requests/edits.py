"""Requests that change a ticket's priority, title or description."""

from collections.abc import Callable

from envtune_gym.authoring import Request, call, prerequisite
from envtune_gym.domains.ticketing.initial_state import description, title
from envtune_gym.domains.ticketing.requests import gaps
from envtune_gym.domains.ticketing.scene import TicketScene, device_of, is_open, numbered
from envtune_gym.domains.ticketing.tools import Ticket
from envtune_gym.generation.wording import quoted


def set_priority(scene: TicketScene) -> Request | None:
    """Give a ticket another priority."""
    ticket = scene.pick_ticket(is_open)
    if ticket is None:
        return None
    priority = scene.draw.choice([level for level in range(1, 6) if level != ticket.record["priority"]])
    wording = scene.draw.say(
        "Change the priority of {}{}.",
        "I think {} has the wrong priority. Please change it{}.",
        "Can you update the priority of {}{}?",
        "Set the priority of {}{}.",
        "The priority of {} needs changing{}.",
        "Please adjust the priority on {}{}.",
    )
    words = {1: "the lowest", 4: "just below the highest", 5: "the highest"}
    to = f" to {words.get(priority, priority) if scene.draw.chance(0.7) else priority}"
    gap = scene.ticket_gap(ticket, lambda phrase: wording.format(phrase, to), _can_change_to(priority))
    return Request(
        wording.format(ticket.phrase, to),
        [*ticket.look_up, call("edit_ticket", ticket_id=ticket.id, updates={"priority": priority})],
        gap=gap or gaps.PRIORITY.gap(scene.draw, wording.format(ticket.phrase, ""), priority),
        withhold=("edit_ticket",),
        subject=ticket.id,
        answer=priority_answer(scene, ticket.record, priority),
    )


def shift_priority(scene: TicketScene) -> Request | None:
    """Raise or lower a ticket's priority by one or two levels."""
    step = scene.draw.choice((1, 1, -1, 2, -2))

    def has_room(ticket: Ticket) -> bool:
        return is_open(ticket) and 1 <= ticket["priority"] + step <= 5

    ticket = scene.pick_ticket(has_room)
    if ticket is None:
        return None
    amount = "one level" if abs(step) == 1 else "two levels"
    verb, way = ("Raise", "higher") if step > 0 else ("Lower", "lower")
    wording = scene.draw.say(
        f"{verb} the priority of {{}} by {amount}.",
        f"The priority of {{}} should be {amount} {way} than it is.",
        f"Can you put {{}} {amount} {way} in priority?",
        f"Nudge {{}} {amount} {way} on the priority scale.",
    )
    priority = ticket.record["priority"] + step
    return Request(
        wording.format(ticket.phrase),
        [*ticket.fields_look_up, call("edit_ticket", ticket_id=ticket.id, updates={"priority": priority})],
        gap=scene.ticket_gap(ticket, wording.format, has_room),
        withhold=("edit_ticket",),
        subject=ticket.id,
        answer=priority_answer(scene, ticket.record, priority),
    )


def raise_all(scene: TicketScene) -> Request | None:
    """Raise all open tickets that are below some priority."""
    floor = scene.draw.randint(2, 4)
    low = [ticket for ticket in scene.own_tickets("Open") if ticket["priority"] < floor]
    if not 1 <= len(low) <= 3:
        return None
    text = scene.draw.say(
        f"Among my support tickets with the status Open, raise any below priority {floor} to exactly that.",
        f"Any support ticket of mine that is marked Open and under priority {floor} should go up to {floor}.",
        f"Find my support tickets marked Open whose priority is less than {floor}, and make it {floor}.",
        f"Where a support ticket of mine labelled Open falls short of priority {floor}, lift it to {floor}.",
    )
    edits = [call("edit_ticket", ticket_id=ticket["id"], updates={"priority": floor}) for ticket in low]
    answer = scene.draw.choice(("I've raised {} to priority {}.", "Done: I moved {} up to priority {}."))
    return Request(
        text,
        [prerequisite("get_user_tickets", status="Open"), *edits],
        withhold=("edit_ticket",),
        answer=answer.format(numbered(low), floor),
    )


def reword(scene: TicketScene) -> Request | None:
    """Replace a ticket's title or description."""
    ticket = scene.pick_ticket(lambda ticket: is_open(ticket) and device_of(ticket))
    if ticket is None:
        return None
    part, missing, text = "description", gaps.DESCRIPTION, description(scene.draw)
    if scene.draw.chance(0.5):
        part, missing, text = "title", gaps.TITLE, title(scene.draw, device_of(ticket.record) or "")
    if text in ticket.record.values():
        return None
    wording = scene.draw.say(
        f"Change the {part} of {{}}{{}}.",
        f"The {part} of {{}} is misleading. Please change it{{}}.",
        f"I'd like the {part} of {{}} updated{{}}.",
        f"Can you edit the {part} of {{}}{{}}?",
        f"The {part} on {{}} needs changing{{}}.",
        f"Please correct the {part} of {{}}{{}}.",
    )
    to = f" to {quoted(text)}"
    # A new title names the device, which rules out the tickets about other devices.
    device = device_of(ticket.record) if part == "title" else None
    gap = scene.ticket_gap(
        ticket,
        lambda phrase: wording.format(phrase, to),
        lambda other: is_open(other) and device in (None, device_of(other)) and text not in other.values(),
    )
    answer = scene.draw.choice(("The {} of ticket {} is now {}.", "I've changed the {} of ticket {} to {}."))
    return Request(
        wording.format(ticket.phrase, to),
        [*ticket.look_up, call("edit_ticket", ticket_id=ticket.id, updates={part: text})],
        gap=gap or missing.gap(scene.draw, wording.format(ticket.phrase, ""), quoted(text)),
        withhold=("edit_ticket",),
        subject=ticket.id,
        answer=answer.format(part, ticket.id, quoted(text)),
    )


def update_that(scene: TicketScene) -> Request | None:
    """Change both the description and the priority of the ticket just discussed."""
    details, priority = description(scene.draw), scene.draw.randint(1, 5)
    ticket = scene.that_ticket(_can_change_to(priority))
    if ticket is None or details in ticket.record.values():
        return None
    that, level = ticket.phrase, scene.priority_phrase(priority)
    text = scene.draw.say(
        f"Now give {that} {level}, and make its description {quoted(details)}.",
        f"Things have changed: {that} needs {level}, and {quoted(details)} as its whole description.",
        f"On {that}, set the description to {quoted(details)} and go to {level}.",
        f"Amend {that} so that it has {level} and the description {quoted(details)}.",
    )
    answers = (
        "Ticket {} now has priority {} and the description {}.",
        "I've updated ticket {}: priority {}, described as {}.",
    )
    return Request(
        text,
        [call("edit_ticket", ticket_id=ticket.id, updates={"description": details, "priority": priority})],
        withhold=("edit_ticket",),
        subject=ticket.id,
        answer=scene.draw.choice(answers).format(ticket.id, priority, quoted(details)),
    )


def priority_answer(scene: TicketScene, ticket: Ticket, priority: int) -> str:
    answer = scene.draw.choice(("Ticket {} now has priority {}.", "I've changed ticket {} to priority {}."))
    return answer.format(ticket["id"], priority)


def _can_change_to(priority: int) -> Callable[[Ticket], bool]:
    """The condition that a ticket is open and has some other priority."""
    return lambda ticket: is_open(ticket) and ticket["priority"] != priority
