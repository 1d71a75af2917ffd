"""Requests to log in, or to check the login."""

from envtune_gym.authoring import Fact, Postcondition, Request, call
from envtune_gym.domains.social.scene import SocialScene
from envtune_gym.generation.gaps import PASSWORD

_LOGGED_IN = ("logged in", "signed in", "logged into", "signed into", "logged on", "authenticated", "active")
_LOGGED_OUT = ("logged out", "signed out", "logged off", "inactive", "expired")


def am_i_logged_in(scene: SocialScene) -> Request | None:
    """Check whether the user is logged in."""
    logged_in = scene.state.authenticated
    # At level 0 the user nearly always is, and "yes" must be no better a guess than "no".
    if not scene.opening or (logged_in and not scene.level and scene.draw.chance(0.83)):
        return None
    text = scene.draw.say(
        "Am I logged in to Twitter?",
        "Check whether my Twitter session is still active.",
        "I can't remember if I'm signed in on Twitter. Am I?",
        "Can you see if I'm logged in on Twitter?",
        "Am I currently signed in to Twitter?",
        "Please find out whether I'm logged in to my Twitter account.",
    )
    answer = scene.draw.choice(("{}, you're {}logged in.", "{}, you are {}signed in to Twitter."))
    return Request(
        text,
        [call("posting_get_login_status")],
        facts=[Fact(logged_in, about=_LOGGED_IN, rivals=_LOGGED_OUT)],
        answer=answer.format(*(("Yes", "") if logged_in else ("No", "not "))),
    )


def log_in(scene: SocialScene) -> Request | None:
    """Log in."""
    if scene.state.authenticated or not scene.opening:
        return None
    name, password = scene.user.username, scene.user.password
    text = scene.draw.say(
        f"Log me in to Twitter as {name}.",
        f"Please sign me in to my Twitter account, {name}.",
        f"I'm {name} on Twitter, and I'd like to be logged in.",
        f"Start a Twitter session for {name}.",
        f"Could you log in to Twitter for me, as {name}?",
        f"Sign in to Twitter with the username {name}.",
    )
    gap = PASSWORD.gap(scene.draw, text, f"'{password}'")
    return Request(
        f"{text} {gap.supply}",
        [call("authenticate_twitter", username=name, password=password)],
        gap=gap,
        withhold=("authenticate_twitter",),
        postconditions=(Postcondition("social", "authenticated", True),),
        answer=scene.draw.choice((f"You're logged in as {name}.", f"I've logged you in to Twitter as {name}.")),
    )
