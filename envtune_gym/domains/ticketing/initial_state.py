"""Samples the ticket queue that a task starts from, and the texts of tickets."""

from envtune_gym.authoring import Draw
from envtune_gym.domains.ticketing.tools import Ticket, Ticketing
from envtune_gym.generation.draw import pool
from envtune_gym.generation.people import FIRST_NAMES, HOME_TOWNS, Person, sample_person
from envtune_gym.generation.wording import WORKDAYS

# No device is part of another's name, or of any other text here.
DEVICES = pool("""
    printer laptop scanner projector router webcam headset monitor keyboard tablet dishwasher thermostat
    shredder doorbell microphone server kiosk elevator
    intercom turnstile plotter humidifier laminator freezer
""")
_STREETS = pool("Anchor Beacon Copper Depot Ferry Foundry Market Signal Station Tower Union Wharf")
DELIVERY = "Send the spare parts to "


def title(draw: Draw, device: str) -> str:
    return draw.say(
        f"{device.title()} will not turn on",
        f"{device.title()} keeps restarting",
        f"Strange noise from the {device}",
        f"Faulty {device} in room {draw.randint(101, 480)}",
        f"{device.title()} shows error E{draw.randint(10, 99)}",
        f"Replacement {device} needed",
        f"{device.title()} overheats",
        f"Intermittent {device} outage",
    )


def description(draw: Draw) -> str:
    day = draw.choice(WORKDAYS)
    return draw.say(
        f"It started on {day} and is getting worse",
        f"This happens about {draw.randint(6, 30)} times a day",
        "Unplugging it did not help",
        f"{draw.word(FIRST_NAMES)} noticed it first, on {day}",
        f"We need it working by {day}",
        f"It affects {draw.randint(6, 40)} people",
        "The warranty expires shortly",
    )


def resolution(draw: Draw) -> str:
    return draw.say(
        "Replaced the power cable",
        f"Updated the firmware to version {draw.randint(6, 19)}",
        f"A technician repaired it on {draw.choice(WORKDAYS)}",
        "Restored the factory settings",
        f"{draw.word(FIRST_NAMES)} swapped it for a spare",
        "Tightened a loose connector",
    )


def remark(draw: Draw) -> str:
    """Why the user asks and does not do it themselves."""
    name, day = draw.word(FIRST_NAMES), draw.choice(WORKDAYS)
    return draw.say(
        f"{name} usually does this, but is off until {day}.",
        "The help desk portal won't load on my phone.",
        f"I tried phoning, and gave up after {draw.randint(12, 55)} minutes on hold.",
        f"I meant to do this on {day}.",
        f"{name} has been chasing me about it.",
        f"I'm tidying things up before my leave starts on {day}.",
        f"I'm stuck in a meeting with {name}, or I'd do it myself.",
        f"I told {name} I'd see to it by {day}.",
    )


def sample_state(draw: Draw, user: Person, logged_in: bool, padded: bool) -> Ticketing:
    """The tickets of the user and a colleague. Ids are not consecutive, so that none can be guessed.

    A device may have several tickets, so "my ticket about the printer" is only sometimes ambiguous.
    """
    colleague = sample_person(draw).username
    statuses = ["Open"] * draw.randint(2, 4) + ["Resolved"] * draw.randint(1, 3)
    statuses += ["Closed"] * (draw.randint(40, 55) if padded else draw.randint(1, 2))
    owned = [(user.username, status) for status in statuses]
    owned += [(colleague, draw.choice(("Open", "Open", "Resolved", "Closed"))) for _ in range(3)]
    draw.shuffle(owned)

    state = Ticketing(
        next_ticket_id=draw.randint(1000, 9000),
        current_user=user.username if logged_in else None,
        passwords={user.username: user.password},
    )
    frequent = draw.word(DEVICES)
    for owner, status in owned:
        device = frequent if not padded and draw.chance(0.35) else draw.word(DEVICES)
        ticket: Ticket = {
            "id": state.next_ticket_id,
            "title": title(draw, device),
            "description": description(draw),
            "status": status,
            "priority": draw.randint(1, 5),
            "created_by": owner,
        }
        if status != "Open":
            ticket["resolution"] = resolution(draw)
        state.tickets.append(ticket)
        state.next_ticket_id += draw.randint(2, 30)
    address = f"{draw.randint(6, 980)} {draw.word(_STREETS)} Road, {draw.word(HOME_TOWNS)}"
    draw.choice(state.tickets)["description"] = DELIVERY + address
    return state
