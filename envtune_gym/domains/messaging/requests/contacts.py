"""Requests that list, look up or add people."""

from envtune_gym.authoring import Fact, Request, call
from envtune_gym.domains.messaging.requests import gaps
from envtune_gym.domains.messaging.scene import MessagingScene
from envtune_gym.generation.wording import listing


def list_people(scene: MessagingScene) -> Request | None:
    """List the people in the workspace."""
    text = scene.draw.say(
        "Who is in the workspace?",
        "Give me the names of everyone I can message.",
        "I'd like to see my list of contacts.",
        "Which colleagues have an account in the workspace?",
        "Please list all the people in the workspace.",
        "Who are the users of the workspace? Name them all.",
    )
    answer = scene.draw.choice(("The workspace has {}.", "These people are in the workspace: {}."))
    return Request(
        text,
        [call("list_users")],
        withhold=("list_users",),
        facts=[Fact(tuple(scene.contacts()))],  # the user's own name may go unsaid
        answer=answer.format(listing(list(scene.state.users))),
    )


def find_id(scene: MessagingScene) -> Request | None:
    """Look up someone's id."""
    unknown = [name for name in scene.contacts() if not scene.was_mentioned(name)]
    if not unknown:
        return None
    name, users = scene.draw.choice(unknown), scene.state.users
    wording = scene.draw.say(
        "What is the workspace id of {to}?",
        "I need the user id that belongs to {to}.",
        "A form asks for the workspace id of {to}. What do I put?",
        "Under which id is {to} registered in the workspace?",
        "Please look up the workspace id of {to}.",
        "Which user id does {to} have in the workspace?",
    )
    answers = ("{} has the id {}.", "The workspace id of {} is {}.", "{} is registered as {}.")
    answer = scene.draw.choice(answers).format(name, users[name])
    return Request(
        wording.format(to=name),
        [call("get_user_id", user=name)],
        gap=scene.no_name_gap(wording.format(to="my colleague"), name),
        withhold=("get_user_id",),
        subject=name,
        facts=[Fact(users[name], rivals=tuple(users[other] for other in unknown if other != name))],
        answer=answer,
    )


def add_person(scene: MessagingScene) -> Request | None:
    """Add someone to the workspace."""
    name = scene.new_name()
    if name is None:
        return None
    wording = scene.draw.say(
        "Add {} to my contacts.",
        "We have just hired {}. Please put them in the workspace.",
        "I need {} set up as a contact.",
        "Enrol {} in the workspace.",
        "Please add {} to the workspace.",
        "Could you make {} one of my contacts?",
    )
    who = f"a new colleague called {name}" if scene.level > 1 and scene.draw.chance(0.5) else name
    gap = gaps.NEW_PERSON.gap(scene.draw, wording.format("a new colleague"), name)
    answer = scene.draw.choice(("I've added {} to the workspace.", "{} is now one of your contacts."))
    return Request(
        wording.format(who),
        [call("add_contact", user_name=name)],
        gap=scene.sometimes(gap),
        withhold=("add_contact",),
        subject=name,
        answer=answer.format(name),
    )
