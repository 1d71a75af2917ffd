"""Requests that open a ticket."""

from envtune_gym.authoring import Request, call, prerequisite
from envtune_gym.domains.ticketing.initial_state import DEVICES, description, title
from envtune_gym.domains.ticketing.requests import gaps
from envtune_gym.domains.ticketing.requests.edits import priority_answer
from envtune_gym.domains.ticketing.scene import TicketScene, device_of, is_open
from envtune_gym.domains.ticketing.tools import Ticket
from envtune_gym.generation.wording import quoted


def create(scene: TicketScene) -> Request | None:
    """Open a ticket."""
    if scene.draw.chance(0.25):
        return create_request(scene, "no description", "")
    details = description(scene.draw)
    return create_request(scene, f"the description {quoted(details)}", details)


def create_like(scene: TicketScene) -> Request | None:
    """Open a ticket with the priority of another."""
    model, headline, details = scene.pick_ticket(is_open), scene.new_title(), description(scene.draw)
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
        [*model.fields_look_up, call("create_ticket", title=headline, description=details, priority=priority)],
        gap=None if model.look_up else scene.ticket_gap(model, wording.format, differs),
        withhold=("create_ticket",),
        answer=_created_answer(scene, headline, priority),
    )


def create_unless_reported(scene: TicketScene) -> Request | None:
    """Open a ticket about a device, or raise the priority of the one that is already open."""
    reported = scene.own_tickets("Open") if scene.draw.chance(0.5) else []
    device = device_of(scene.draw.choice(reported)) if reported else scene.draw.word(DEVICES)
    if device is None or scene.level < 2:
        return None
    found = [ticket for ticket in scene.own_tickets("Open") if device_of(ticket) == device]
    if len(found) > 1 or any(ticket["priority"] == 5 for ticket in found):
        return None
    headline, priority = title(scene.draw, device), scene.draw.randint(2, 4)
    new = f"titled {quoted(headline)}, with {scene.priority_phrase(priority)} and no description"
    existing = f"a support ticket about the {device} with the status Open"
    text = scene.draw.say(
        f"If I have {existing}, give it the highest priority. Otherwise open one {new}.",
        f"Check if I have {existing}. If so, raise it to the highest priority; if not, file one {new}.",
        f"File a ticket {new}, unless I have {existing}. In that case just give it the highest priority.",
        f"Should I have {existing}, escalate it to the highest priority, and failing that, lodge one {new}.",
    )
    action = call("create_ticket", title=headline, priority=priority)
    answer = f"You had no open ticket about the {device}. {_created_answer(scene, headline, priority)}"
    if found:
        answer = f"Ticket {found[0]['id']} was already open about the {device}. "
        answer += priority_answer(scene, found[0], 5)
        action = call("edit_ticket", ticket_id=found[0]["id"], updates={"priority": 5})
    return Request(text, [prerequisite("get_user_tickets", status="Open"), action], answer=answer)


def create_request(scene: TicketScene, described: str, details: str) -> Request | None:
    """A request for a new ticket. `described` is how the user dictates its description, `details`."""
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
    ).format(scene.priority_phrase(priority))
    gap = gaps.PROBLEM.gap(scene.draw, opening, f"the title {quoted(headline)} and {described}")
    optional = {"description": details} if details else {}
    return Request(
        f"{opening} {gap.supply}",
        [call("create_ticket", title=headline, **optional, priority=priority)],
        gap=gap,
        withhold=("create_ticket",),
        subject=scene.state.next_ticket_id,
        answer=_created_answer(scene, headline, priority),
    )


def _created_answer(scene: TicketScene, headline: str, priority: int) -> str:
    answers = (
        "I've opened ticket {}, {}, with priority {}.",
        "Your new ticket is number {}: {}, at priority {}.",
    )
    return scene.draw.choice(answers).format(scene.state.next_ticket_id, quoted(headline), priority)
