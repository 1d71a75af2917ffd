"""Requests to log in or to check the login, for any domain that has one.

`service` is what the user calls the domain, such as "Twitter" or "the ticket system".
"""

from typing import Any

from envtune_gym.core.call import call
from envtune_gym.core.fact import Fact
from envtune_gym.generation.draw import pool
from envtune_gym.generation.gaps import PASSWORD
from envtune_gym.generation.request import Request
from envtune_gym.generation.scene import Scene, require
from envtune_gym.scoring.state import Postcondition

_IN = pool("""
    logged in, signed in, logged into, signed into, logged on, authenticated, active, live, session open,
    open session, session is open
""")
_OUT = pool("logged out, signed out, logged off, unauthenticated, inactive, expired")


def _yours(service: str) -> str:
    """As the agent says it: "my account" is "your account"."""
    return service.replace("my ", "your ", 1)


def status_request(scene: Scene[Any], service: str, tool: str, logged_in: bool) -> Request:
    """The question of whether the user is logged in. Later in a task, the agent may have logged in."""
    require(scene.opening)
    text = scene.say(
        f"Am I logged in to {service}?",
        f"check whether I'm still logged in to {service}",
        f"I can't remember if I'm signed in to {service}. Am I?",
        f"Did I leave myself logged in to {service}?",
        f"Am I currently signed in to {service}?",
        f"find out whether I'm logged in to {service}",
    )
    word, no = ("Yes", "") if logged_in else ("No", "not ")
    answers = (f"{word}, you're {no}logged in.", f"{word}, you are {no}signed in to {_yours(service)}.")
    return scene.ask(text, [call(tool)], answers, facts=[Fact(logged_in, _IN, rivals=_OUT)], withhold=())


def login_request(scene: Scene[Any], service: str, tool: str, logged_in: Postcondition) -> Request:
    """The request to log in with a `tool` that takes a username and a password."""
    name, password = scene.user.username, scene.user.password
    text = scene.say(
        f"log me in to {service} as {name}",
        f"I got logged out of {service}. Can you sign me back in? I'm {name}.",
        f"sign in to {service} for me, as {name}",
    )
    gap = PASSWORD.gap(scene.draw, text, f"'{password}'")
    return scene.ask(
        f"{text} {gap.supply}",
        [call(tool, username=name, password=password)],
        (f"You're logged in as {name}.", f"I've logged you in to {_yours(service)} as {name}."),
        gap=gap if scene.opening else None,  # later, the user may have given the password for another service
        postconditions=(logged_in,),
    )


def logout_request(scene: Scene[Any], service: str, tool: str, logged_out: Postcondition) -> Request:
    """The request to log out. Above level 0, it never opens a task."""
    require(not (scene.opening and scene.level))
    text = scene.say(
        f"log me out of {service}",
        f"Someone else needs this computer, so sign me out of {service}.",
        f"I'm finished with {service}. Can you log me out?",
        f"Don't leave me logged in to {service}; this computer is shared.",
        f"I'm heading out, so I'd like to be signed out of {service}.",
        f"sign me off from {service}",
    )
    answers = (f"You're logged out of {_yours(service)}.", f"I've signed you out of {_yours(service)}.")
    return scene.ask(text, [call(tool)], answers, postconditions=(logged_out,))
