"""Samples the workspace that a task starts from, and the text of messages."""

from envtune_gym.authoring import Draw
from envtune_gym.core.keyed_random import KeyedRandom
from envtune_gym.domains.messaging.tools import Messaging, Sent
from envtune_gym.generation.draw import pool
from envtune_gym.generation.people import FIRST_NAMES, HOME_TOWNS, LAST_NAMES, Person
from envtune_gym.generation.wording import WORKDAYS

TOPICS = pool("""
    budget invoice roadmap presentation contract agenda prototype survey newsletter schedule proposal forecast
    handbook mockup timeline checklist payroll brochure
    syllabus warranty inventory transcript estimate storyboard
""")
STREETS = pool(
    "Alder Birch Canal Dock Elm Forge Granite Harbor Ivy Juniper Kiln Linden Mill Nettle Orchard Pier"
)


def message(draw: Draw, topic: str | None = None) -> str:
    """A message that names exactly one topic, so that a search for another does not find it."""
    topic, day = topic or draw.word(TOPICS), draw.choice(WORKDAYS)
    return draw.say(
        f"Could you look over the {topic} by {day}?",
        f"I have put the {topic} in the shared folder",
        f"Shall we go through the {topic} on {day} at {draw.randint(9, 16)}:00?",
        f"The {topic} is running {draw.randint(2, 9)} days late",
        f"Thanks for your help with the {topic}!",
        f"Version {draw.randint(2, 12)} of the {topic} is ready",
        f"Any news on the {topic} since {day}?",
        f"The {topic} will be on your desk by {day}",
        f"I left {draw.randint(2, 9)} comments on the {topic}",
    )


def address(draw: Draw) -> str:
    street = f"{draw.randint(2, 980)} {draw.word(STREETS)} {draw.choice(('Street', 'Road'))}"
    return f"{street}, {draw.word(HOME_TOWNS)}"


def remark(draw: Draw) -> str:
    """A circumstance that suits any request. It can't be taken for a message's text, and names nobody."""
    day = draw.choice(WORKDAYS)
    return draw.say(
        "I'd do it myself, but the chat app keeps freezing on me.",
        f"I'm catching up on messages before I go on leave on {day}.",
        f"I'm asking you because I'm stuck in meetings until {draw.randint(2, 5)}.",
        "I only have my phone with me, or I'd do it myself.",
        f"I've been off since {day}, so I'm behind on my messages.",
        "Sorry to bother you, but I still can't find my way around this chat app.",
    )


def sample_state(draw: Draw, user: Person, level: int, padded: bool) -> Messaging:
    """A workspace whose ids can't be guessed from the order of the names.

    From level 2 on, some people share a first name, so the agent has to look to know if one is ambiguous.
    """
    logged_in = draw.chance(0.5 if level else 0.9)
    names = [draw.fresh(FIRST_NAMES) for _ in range(draw.randint(4, 6))]
    taken = {*names, user.first_name}
    if level > 1:
        namesakes = [f"{first} {last}" for first in names[:2] for last in draw.words(LAST_NAMES, 2)]
        names = draw.sample([*namesakes, *names[2:]], len(names) + 2)
    if padded:
        others = (name for name in draw.words(FIRST_NAMES, 45) if name not in taken)
        names += [f"{name} {draw.word(LAST_NAMES)}" for name in others]
    names.insert(draw.randrange(len(names)), user.first_name)
    numbers = draw.sample(range(1, 400), len(names))
    users = {name: f"USR{number:03d}" for name, number in zip(names, numbers, strict=True)}
    own_id = users[user.first_name]
    receivers = [user_id for user_id in users.values() if user_id != own_id]
    count = draw.randint(120, 180) if padded else draw.randint(4, 7)
    messages = [Sent(draw.choice(receivers), message(draw)) for _ in range(count)]
    if draw.chance(0.7):
        messages.insert(draw.randrange(count), Sent(draw.choice(receivers), f"The venue is {address(draw)}"))
    return Messaging(
        users, max(numbers), messages, own_id if logged_in else None, rng=KeyedRandom(draw.getrandbits(32))
    )
