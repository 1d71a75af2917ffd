"""Requests that open a ticket."""

from envtune_gym.authoring import Request, call, prerequisite
from envtune_gym.domains.ticketing.initial_state import DEVICES, description, title
from envtune_gym.domains.ticketing.requests import gaps
from envtune_gym.domains.ticketing.requests.edits import priority_answer
from envtune_gym.domains.ticketing.scene import TicketScene, device_of, edit, is_open
from envtune_gym.generation.scene import require
from envtune_gym.generation.wording import quoted


def create(scene: TicketScene) -> Request:
    """Open a ticket."""
    details = description(scene.draw) if scene.draw.chance(0.75) else ""
    return create_request(scene, f"the description {quoted(details)}" if details else "no description", details)


def create_like(scene: TicketScene) -> Request:
    """Open a ticket with the priority of another."""
    model, headline, details = scene.pick_ticket(is_open), scene.new_title(), description(scene.draw)
    record, priority = model.record, model.record["priority"]
    model = scene.among(model, lambda each: is_open(each) and (each is record or each["priority"] != priority))
    content = f"the title {quoted(headline)} and the description {quoted(details)}"
    wording = scene.say(
        f"open a new ticket at the same priority as {model}, with {content}",
        f"Something else broke. File a ticket just as urgent as {model}, with {content}.",
        f"I need a new ticket with {content}. Give it whatever priority {model} has.",
        f"Same priority as {model}, please, for a new ticket with {content}.",
    )
    action = call("create_ticket", title=headline, description=details, priority=priority)
    answer, which = _created_answer(scene, headline, priority), None if model.look_up else model.detail
    return scene.ask(wording, [*model.with_fields().look_up, action], answer, which)


def create_unless_reported(scene: TicketScene) -> Request:
    """Open a ticket about a device, or raise the priority of the one that is already open."""
    reported = scene.own_tickets("Open") if scene.draw.chance(0.5) else []
    device = require(device_of(scene.pick(reported))) if reported else scene.draw.word(DEVICES)
    found = [ticket for ticket in scene.own_tickets("Open") if device_of(ticket) == device]
    require(scene.level >= 2 and len(found) <= 1 and all(ticket["priority"] < 5 for ticket in found))
    headline, priority = title(scene.draw, device), scene.draw.randint(2, 4)
    new = f"titled {quoted(headline)}, with {scene.priority_phrase(priority)} and no description"
    existing = f"a ticket marked Open about the {device}"
    text = scene.draw.say(
        f"If I already have {existing}, give it top priority. Otherwise open one {new}.",
        f"I forget if I have {existing}. If so, raise it to the highest priority; if not, file one {new}.",
        f"File a ticket {new}. Oh wait, unless I have {existing}: then just give that top priority.",
        f"Is there {existing} under my name? Then make it top priority. If there isn't, create one {new}.",
    )
    if found:
        action, number = edit(found[0], priority=5), found[0]["id"]
        answer = f"Ticket {number} was already open about the {device}. {priority_answer(scene, number, 5)}"
    else:
        action = call("create_ticket", title=headline, priority=priority)
        answer = f"You had no open ticket about the {device}. {_created_answer(scene, headline, priority)}"
    return Request(text, [prerequisite("get_user_tickets", status="Open"), action], answer=answer)


def create_request(scene: TicketScene, described: str, details: str) -> Request:
    """A request for a new ticket. `described` is how the user dictates its description, `details`."""
    headline, priority = scene.new_title(), scene.draw.randint(1, 5)
    level, kind = scene.priority_phrase(priority), scene.tickets.removesuffix("s")
    verb = scene.draw.say(f"open a {kind} with", f"file a new {kind} at", f"raise a new {kind} at")
    opening = scene.say(
        f"{verb} {level}", f"Something has broken, so {verb} {level}.", f"{verb} {level} for me"
    )
    gap = gaps.PROBLEM.gap(scene.draw, opening, f"the title {quoted(headline)} and {described}")
    action = call(
        "create_ticket", title=headline, **({"description": details} if details else {}), priority=priority
    )
    answer, number = _created_answer(scene, headline, priority), scene.state.next_ticket_id
    return scene.ask(f"{opening} {gap.supply}", [action], answer, gap=gap, subject=number)


def _created_answer(scene: TicketScene, headline: str, priority: int) -> str:
    answers = ("I've opened ticket {}, {}, with priority {}.", "Your new ticket is {}: {}, at priority {}.")
    return scene.draw.choice(answers).format(scene.state.next_ticket_id, quoted(headline), priority)
