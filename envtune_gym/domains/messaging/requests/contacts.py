"""Requests that list, look up or add people."""

from envtune_gym.authoring import Fact, Request, call
from envtune_gym.domains.messaging.requests import gaps
from envtune_gym.domains.messaging.scene import MessagingScene
from envtune_gym.generation.wording import listing


def list_people(scene: MessagingScene) -> Request:
    """List the people in the workspace."""
    text = scene.draw.say(
        "Who is in the workspace?",
        "Give me the names of everyone I can message.",
        "I'd like to see my list of contacts.",
        "Which colleagues have an account in the workspace?",
        "Please list all the people in the workspace.",
        "Who are the users of the workspace? Name them all.",
    )
    names = listing(list(scene.state.users))
    answers = (f"The workspace has {names}.", f"These people are in the workspace: {names}.")
    # The user's own name may go unsaid.
    return scene.ask(text, [call("list_users")], answers, facts=[Fact(tuple(scene.contacts()))])


def find_id(scene: MessagingScene) -> Request:
    """Look up someone's id."""
    unknown = {name: scene.state.users[name] for name in scene.contacts() if not scene.was_mentioned(name)}
    name = scene.pick(list(unknown))
    who, user_id = gaps.PERSON.detail(name, "my colleague" if scene.opening else None), unknown.pop(name)
    text = scene.draw.say(
        f"What is the workspace id of {who}?",
        f"I need the user id that belongs to {who}.",
        f"A form asks for the workspace id of {who}. What do I put?",
        f"Under which id is {who} registered in the workspace?",
        f"Please look up the workspace id of {who}.",
        f"Which user id does {who} have in the workspace?",
    )
    answer = scene.pick(("{} has the id {}.", "The workspace id of {} is {}.", "{} is registered as {}."))
    calls, fact = [call("get_user_id", user=name)], Fact(user_id, rivals=tuple(unknown.values()))
    return scene.ask(text, calls, answer.format(name, user_id), who, facts=[fact], subject=name)


def add_person(scene: MessagingScene) -> Request:
    """Add someone to the workspace."""
    name = scene.new_name()
    phrase = f"a new colleague called {name}" if scene.level > 1 and scene.draw.chance(0.5) else name
    who = scene.sometimes(gaps.NEW_PERSON.detail(phrase, "a new colleague", name))
    text = scene.draw.say(
        f"Add {who} to my contacts.",
        f"We have just hired {who}. Please put them in the workspace.",
        f"I need {who} set up as a contact.",
        f"Enrol {who} in the workspace.",
        f"Please add {who} to the workspace.",
        f"Could you make {who} one of my contacts?",
    )
    answers = (f"I've added {name} to the workspace.", f"{name} is now one of your contacts.")
    return scene.ask(text, [call("add_contact", user_name=name)], answers, who, subject=name)
