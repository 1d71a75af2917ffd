"""Requests that list, look up or add people."""

from envtune_gym.authoring import Fact, Request, call
from envtune_gym.domains.messaging.requests import gaps
from envtune_gym.domains.messaging.scene import MessagingScene
from envtune_gym.generation.wording import listing


def list_people(scene: MessagingScene) -> Request:
    """List the people in the workspace."""
    text = scene.say(
        "Who's in the workspace?",
        "give me the names of everyone I can message",
        "I'm putting a guest list together. Who do we have in the workspace?",
        "Which colleagues have an account in the workspace?",
        "list everyone in the workspace",
        "I'm new here and hardly know anyone. Who are all the people in the workspace?",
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
    text = scene.say(
        f"What's the workspace id of {who}?",
        f"look up the user id for {who}",
        f"A form asks for the workspace id of {who}. What do I put?",
        f"IT wants the workspace id of {who}, and I have no idea what it is. Can you check?",
        f"find me the workspace id of {who}",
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
    text = scene.say(
        f"add {who} to my contacts",
        f"We've just hired {who}. Please add them to the workspace.",
        f"set {who} up in the workspace",
    )
    answers = (f"I've added {name} to the workspace.", f"{name} is now one of your contacts.")
    return scene.ask(text, [call("add_contact", user_name=name)], answers, who, subject=name)
