"""Requests to log in, or to check the login."""

from envtune_gym.authoring import Fact, Request, call
from envtune_gym.domains.messaging.scene import MessagingScene


def am_i_logged_in(scene: MessagingScene) -> Request | None:
    """Check whether the user is logged in."""
    logged_in = bool(scene.state.current_user)
    # At level 0 the user nearly always is, and "yes" must be no better a guess than "no".
    if not scene.opening or (logged_in and not scene.draw.chance(0.6 if scene.level else 0.2)):
        return None
    text = scene.draw.say(
        "Am I logged in to the workspace?",
        "Check whether my messaging session is active.",
        "Is anybody signed in to the workspace right now?",
        "Tell me if I'm logged in for messaging.",
        "Am I currently signed in to the workspace?",
        "Could you check whether I am logged in to the workspace?",
    )
    fact = Fact(
        logged_in,
        about=("logged in", "signed in", "active", "logged on", "authenticated"),
        rivals=("logged out", "signed out", "inactive", "logged off"),
    )
    answers = ("No, you are not logged in.", "No, nobody is signed in to the workspace.")
    if logged_in:
        answers = ("Yes, you are logged in.", "Yes, you're signed in to the workspace.")
    return Request(text, [call("message_get_login_status")], facts=[fact], answer=scene.draw.choice(answers))


def log_in(scene: MessagingScene) -> Request | None:
    """Log in."""
    if scene.state.current_user:
        return None
    wording = scene.draw.say(
        "Log me in to the workspace as {}.",
        "Please sign me in for messaging as {}.",
        "Get me into the workspace as {}.",
        "I'm {}. Log me in for messaging.",
        "Could you log me in to the workspace with the id {}?",
        "My workspace id is {}. Please sign me in.",
    )
    answer = scene.draw.choice(("You are now logged in as {}.", "I've signed you in as {}."))
    # It has no gap: the user's name may have come up, from which the id can be found.
    return Request(
        wording.format(scene.own_id),
        [call("message_login", user_id=scene.own_id)],
        withhold=("message_login",),
        postconditions=scene.logged_in,
        answer=answer.format(scene.own_id),
    )
