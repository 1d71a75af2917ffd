"""Kinds of request that open a ticket, or change its text or priority."""

from envtune_gym.domains.ticketing.scene import Helpdesk, device_of, is_open, wordless
from envtune_gym.domains.ticketing.worlds import DEVICES, description, title
from envtune_gym.generation.request import Gap, Request, SharedValue, call, means
from envtune_gym.generation.wording import quoted


def create(scene: Helpdesk) -> Request | None:
    """Open a ticket."""
    if scene.draw.chance(0.25):
        return _opening(scene, "no description", "")
    details = description(scene.draw)
    return _opening(scene, f"the description {quoted(details)}", details)


def create_like(scene: Helpdesk) -> Request | None:
    """Open a ticket with the priority of another."""
    model, headline, details = scene.ticket(is_open), scene.new_title(), description(scene.draw)
    if model is None or headline is None:
        return None
    wording = scene.draw.say(
        "Open a support ticket with {title} and the description {details}, at the same priority as {model}.",
        "I need a new support ticket with {title} and the description {details}. Use the priority of {model}.",
        "Take the priority of {model}, and use it for a new ticket with {title} and the description {details}.",
        "Lodge a support ticket with {title} and the description {details}, matching {model} in priority.",
    )
    said = {"details": quoted(details), "model": model.phrase}
    made = call("create_ticket", title=headline, description=details, priority=model.record["priority"])
    return Request(
        wording.format(title=f"the title {quoted(headline)}", **said),
        [*model.reading, made],
        wordless(wording.format(title="a title that I have in mind", **said), "title", headline),
        ("create_ticket",),
    )


def create_unless_reported(scene: Helpdesk) -> Request | None:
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
        f"Do I have {existing}? If so, raise it to the highest priority; if not, file one {new}.",
        f"File a ticket {new}, unless I have {existing}. In that case just give it the highest priority.",
        f"Should I have {existing}, escalate it to the highest priority, and failing that, lodge one {new}.",
    )
    act = call("create_ticket", title=headline, priority=priority)
    if found:
        act = call("edit_ticket", ticket_id=found[0]["id"], updates={"priority": 5})
    return Request(text, [means("get_user_tickets", status="Open"), act])


def set_priority(scene: Helpdesk) -> Request | None:
    """Give a ticket another priority."""
    ticket = scene.ticket(is_open)
    if ticket is None:
        return None
    priority = scene.draw.choice([level for level in range(1, 6) if level != ticket.record["priority"]])
    wording = scene.draw.say(
        "Give {ticket} {priority}.",
        "I think {ticket} should have {priority}. Please change it.",
        "Can you move {ticket} to {priority}?",
        "Reclassify {ticket} under {priority}.",
    )
    vague = wording.format(ticket=ticket.phrase, priority="the priority that my manager and I agreed on")
    return Request(
        wording.format(ticket=ticket.phrase, priority=scene.priority(priority)),
        [*ticket.look_up, call("edit_ticket", ticket_id=ticket.id, updates={"priority": priority})],
        Gap(vague, "Which priority is that?", f"We agreed on priority {priority}."),
        ("edit_ticket",),
        subject=ticket.id,
    )


def shift_priority(scene: Helpdesk) -> Request | None:
    """Raise or lower a ticket's priority from what it is."""
    step = scene.draw.choice((1, 1, -1, 2, -2))
    ticket = scene.ticket(lambda ticket: is_open(ticket) and 1 <= ticket["priority"] + step <= 5)
    if ticket is None:
        return None
    amount = "one level" if abs(step) == 1 else "two levels"
    verb, way = ("Raise", "higher") if step > 0 else ("Lower", "lower")
    text = scene.draw.say(
        f"{verb} the priority of {ticket.phrase} by {amount}.",
        f"The priority of {ticket.phrase} should be {amount} {way} than it is.",
        f"Can you put {ticket.phrase} {amount} {way} in priority?",
        f"Nudge {ticket.phrase} {amount} {way} on the priority scale.",
    )
    edit = call("edit_ticket", ticket_id=ticket.id, updates={"priority": ticket.record["priority"] + step})
    return Request(text, [*ticket.reading, edit], withhold=("edit_ticket",), subject=ticket.id)


def raise_all(scene: Helpdesk) -> Request | None:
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
    return Request(text, [means("get_user_tickets", status="Open"), *edits], withhold=("edit_ticket",))


def reword(scene: Helpdesk) -> Request | None:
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
        "Change the {part} of {ticket} to {text}.",
        "The {part} of {ticket} is misleading. Replace it with {text}.",
        "I'd like {ticket} to have {text} as its {part} instead.",
        "Overwrite the {part} of {ticket} with {text}.",
    )
    return Request(
        wording.format(part=part, ticket=ticket.phrase, text=quoted(text)),
        [*ticket.look_up, call("edit_ticket", ticket_id=ticket.id, updates={part: text})],
        wordless(
            wording.format(part=part, ticket=ticket.phrase, text="some words I have in mind"),
            f"new {part}",
            text,
        ),
        ("edit_ticket",),
        subject=ticket.id,
    )


def update_that(scene: Helpdesk) -> Request | None:
    """Change both the description and the priority of that ticket."""
    ticket, details, priority = scene.that_ticket, description(scene.draw), scene.draw.randint(1, 5)
    if ticket is None or not is_open(ticket) or priority == ticket["priority"] or details in ticket.values():
        return None
    text = scene.draw.say(
        f"Now give that ticket {scene.priority(priority)}, and make its description {quoted(details)}.",
        f"Things have changed: that ticket needs {scene.priority(priority)}, and {quoted(details)} as its "
        "whole description.",
        f"On that ticket, set the description to {quoted(details)} and go to {scene.priority(priority)}.",
        f"Amend that ticket so that it has {scene.priority(priority)} and the description {quoted(details)}.",
    )
    edit = call("edit_ticket", ticket_id=ticket["id"], updates={"description": details, "priority": priority})
    return Request(text, [edit], withhold=("edit_ticket",), subject=ticket["id"])


def report(scene: Helpdesk, fact: SharedValue) -> Request | None:
    """Open a ticket whose description reports it."""
    dictated, text = fact.message(scene.draw)
    return _opening(scene, f"the description {dictated}", text)


def _opening(scene: Helpdesk, described: str, details: str) -> Request | None:
    headline, priority = scene.new_title(), scene.draw.randint(1, 5)
    if headline is None:
        return None
    wording = scene.draw.say(
        "Open a support ticket with {title}, {priority} and {described}.",
        "I need to report a problem in a new support ticket. Give it {title}, {priority} and {described}.",
        "Please file a support ticket at {priority}, with {title} and {described}.",
        "Lodge a support ticket bearing {title}, {priority} and {described}.",
    )
    said = {"priority": scene.priority(priority), "described": described}
    optional = {"description": details} if details else {}
    return Request(
        wording.format(title=f"the title {quoted(headline)}", **said),
        [call("create_ticket", title=headline, **optional, priority=priority)],
        wordless(wording.format(title="a title that I have in mind", **said), "title", headline),
        ("create_ticket",),
        subject=scene.domain.next_ticket_id,
    )
