"""Kinds of request that open a ticket, or change its text or priority."""

from collections.abc import Callable

from envtune_gym.authoring import Request, SharedValue, call, prerequisite
from envtune_gym.domains.ticketing import gaps
from envtune_gym.domains.ticketing.scene import TicketScene, device_of, is_open, numbered
from envtune_gym.domains.ticketing.tools import Ticket
from envtune_gym.domains.ticketing.worlds import DEVICES, description, title
from envtune_gym.generation.wording import quoted


def create(scene: TicketScene) -> Request | None:
    """Open a ticket."""
    if scene.draw.chance(0.25):
        return _opening(scene, "no description", "")
    details = description(scene.draw)
    return _opening(scene, f"the description {quoted(details)}", details)


def create_like(scene: TicketScene) -> Request | None:
    """Open a ticket with the priority of another."""
    model, headline, details = scene.ticket(is_open), scene.new_title(), description(scene.draw)
    if model is None or headline is None:
        return None
    content = f"the title {quoted(headline)} and the description {quoted(details)}"
    wording = scene.draw.say(
        f"Open a support ticket at the same priority as {{}}, with {content}.",
        f"Look up the priority of {{}}. I need a new ticket just as urgent, with {content}.",
        f"Take the priority of {{}}, and use it for a new ticket with {content}.",
        f"Matching {{}} in priority, lodge a new ticket with {content}.",
    )
    priority = model.record["priority"]

    def differs(other: Ticket) -> bool:
        return is_open(other) and (other is model.record or other["priority"] != priority)

    return Request(
        wording.format(model.phrase),
        [*model.reading, call("create_ticket", title=headline, description=details, priority=priority)],
        None if model.look_up else scene.which(model, wording.format, differs),
        ("create_ticket",),
        answer=_opened(scene, headline, priority),
    )


def create_unless_reported(scene: TicketScene) -> Request | None:
    """Open a ticket about a device, or escalate the one that is open already."""
    reported = scene.own("Open") if scene.draw.chance(0.5) else []
    device = device_of(scene.draw.choice(reported)) if reported else scene.draw.word(DEVICES)
    if device is None or scene.level < 2:
        return None
    found = [ticket for ticket in scene.own("Open") if device_of(ticket) == device]
    if len(found) > 1 or any(ticket["priority"] == 5 for ticket in found):
        return None
    headline, priority = title(scene.draw, device), scene.draw.randint(2, 4)
    new = f"titled {quoted(headline)}, with {scene.priority(priority)} and no description"
    existing = f"a support ticket about the {device} with the status Open"
    text = scene.draw.say(
        f"If I have {existing}, give it the highest priority. Otherwise open one {new}.",
        f"Check if I have {existing}. If so, raise it to the highest priority; if not, file one {new}.",
        f"File a ticket {new}, unless I have {existing}. In that case just give it the highest priority.",
        f"Should I have {existing}, escalate it to the highest priority, and failing that, lodge one {new}.",
    )
    act = call("create_ticket", title=headline, priority=priority)
    answer = f"You had no open ticket about the {device}. {_opened(scene, headline, priority)}"
    if found:
        answer = (
            f"Ticket {found[0]['id']} was already open about the {device}. {prioritized(scene, found[0], 5)}"
        )
        act = call("edit_ticket", ticket_id=found[0]["id"], updates={"priority": 5})
    return Request(text, [prerequisite("get_user_tickets", status="Open"), act], answer=answer)


def set_priority(scene: TicketScene) -> Request | None:
    """Give a ticket another priority."""
    ticket = scene.ticket(is_open)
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
    gap = scene.which(ticket, lambda phrase: wording.format(phrase, to), _lacks(priority))
    return Request(
        wording.format(ticket.phrase, to),
        [*ticket.look_up, call("edit_ticket", ticket_id=ticket.id, updates={"priority": priority})],
        gap or gaps.priority(scene.draw, wording.format(ticket.phrase, ""), priority),
        ("edit_ticket",),
        subject=ticket.id,
        answer=prioritized(scene, ticket.record, priority),
    )


def shift_priority(scene: TicketScene) -> Request | None:
    """Raise or lower a ticket's priority from what it is."""
    step = scene.draw.choice((1, 1, -1, 2, -2))

    def has_room(ticket: Ticket) -> bool:
        return is_open(ticket) and 1 <= ticket["priority"] + step <= 5

    ticket = scene.ticket(has_room)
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
        [*ticket.reading, call("edit_ticket", ticket_id=ticket.id, updates={"priority": priority})],
        scene.which(ticket, wording.format, has_room),
        ("edit_ticket",),
        subject=ticket.id,
        answer=prioritized(scene, ticket.record, priority),
    )


def raise_all(scene: TicketScene) -> Request | None:
    """Bring all open tickets up to some priority."""
    floor = scene.draw.randint(2, 4)
    low = [ticket for ticket in scene.own("Open") if ticket["priority"] < floor]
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
    ticket = scene.ticket(lambda ticket: is_open(ticket) and device_of(ticket))
    if ticket is None:
        return None
    part, text = "description", description(scene.draw)
    if scene.draw.chance(0.5):
        part, text = "title", title(scene.draw, device_of(ticket.record) or "")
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
    # A title names its device, which may settle the ticket.
    device = device_of(ticket.record) if part == "title" else None
    gap = scene.which(
        ticket,
        lambda phrase: wording.format(phrase, to),
        lambda other: is_open(other) and device in (None, device_of(other)) and text not in other.values(),
    )
    answer = scene.draw.choice(("The {} of ticket {} is now {}.", "I've changed the {} of ticket {} to {}."))
    return Request(
        wording.format(ticket.phrase, to),
        [*ticket.look_up, call("edit_ticket", ticket_id=ticket.id, updates={part: text})],
        gap or gaps.new_text(scene.draw, wording.format(ticket.phrase, ""), part, text),
        ("edit_ticket",),
        subject=ticket.id,
        answer=answer.format(part, ticket.id, quoted(text)),
    )


def update_that(scene: TicketScene) -> Request | None:
    """Change both the description and the priority of that ticket."""
    details, priority = description(scene.draw), scene.draw.randint(1, 5)
    ticket = scene.same_ticket(_lacks(priority))
    if ticket is None or details in ticket.record.values():
        return None
    that, level = ticket.phrase, scene.priority(priority)
    text = scene.draw.say(
        f"Now give {that} {level}, and make its description {quoted(details)}.",
        f"Things have changed: {that} needs {level}, and {quoted(details)} as its whole description.",
        f"On {that}, set the description to {quoted(details)} and go to {level}.",
        f"Amend {that} so that it has {level} and the description {quoted(details)}.",
    )
    answer = scene.draw.choice(
        (
            "Ticket {} now has priority {} and the description {}.",
            "I've updated ticket {}: priority {}, described as {}.",
        )
    )
    return Request(
        text,
        [call("edit_ticket", ticket_id=ticket.id, updates={"description": details, "priority": priority})],
        withhold=("edit_ticket",),
        subject=ticket.id,
        answer=answer.format(ticket.id, priority, quoted(details)),
    )


def report(scene: TicketScene, fact: SharedValue) -> Request | None:
    """Open a ticket whose description reports it."""
    dictated, text = fact.message(scene.draw)
    return _opening(scene, f"the description {dictated}", text)


def prioritized(scene: TicketScene, ticket: Ticket, priority: int) -> str:
    """What the oracle says of a new priority."""
    answer = scene.draw.choice(("Ticket {} now has priority {}.", "I've changed ticket {} to priority {}."))
    return answer.format(ticket["id"], priority)


def _lacks(priority: int) -> Callable[[Ticket], bool]:
    return lambda ticket: is_open(ticket) and ticket["priority"] != priority


def _opening(scene: TicketScene, described: str, details: str) -> Request | None:
    headline, priority = scene.new_title(), scene.draw.randint(1, 5)
    if headline is None:
        return None
    opening = scene.draw.say(
        "Open a support ticket with {}.",
        "I need to report a problem in a new support ticket, at {}.",
        "Please file a support ticket at {}.",
        "Can you create a support ticket with {}?",
        "Lodge a support ticket at {}.",
        "I'd like to raise a new support ticket, with {}.",
    ).format(scene.priority(priority))
    gap = gaps.problem(scene.draw, opening, f"the title {quoted(headline)} and {described}")
    optional = {"description": details} if details else {}
    return Request(
        f"{opening} {gap.supply}",
        [call("create_ticket", title=headline, **optional, priority=priority)],
        gap,
        ("create_ticket",),
        subject=scene.state.next_ticket_id,
        answer=_opened(scene, headline, priority),
    )


def _opened(scene: TicketScene, headline: str, priority: int) -> str:
    answer = scene.draw.choice(
        ("I've opened ticket {}, {}, with priority {}.", "Your new ticket is number {}: {}, at priority {}.")
    )
    return answer.format(scene.state.next_ticket_id, quoted(headline), priority)
