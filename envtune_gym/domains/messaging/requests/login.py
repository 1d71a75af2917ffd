"""Requests to log in, or to check the login."""

from envtune_gym.authoring import Request, call
from envtune_gym.domains.messaging.scene import MessagingScene
from envtune_gym.generation.logins import status_request
from envtune_gym.generation.scene import require


def am_i_logged_in(scene: MessagingScene) -> Request:
    """Check whether the user is logged in."""
    logged_in = bool(scene.state.current_user)
    # At level 0 the user nearly always is, and "yes" must be no better a guess than "no".
    require(not logged_in or scene.draw.chance(0.6 if scene.level else 0.2))
    return status_request(scene, "the workspace", "message_get_login_status", logged_in)


def log_in(scene: MessagingScene) -> Request:
    """Log in."""
    require(not scene.state.current_user)
    me = scene.own_id  # never left out: the user's name may have come up, from which it can be found
    text = scene.say(
        f"log me in to the workspace as {me}",
        f"I'm {me}. Log me in to the workspace.",
        f"sign me in to the workspace with the id {me}",
    )
    answers = (f"You are now logged in as {me}.", f"I've signed you in as {me}.")
    return scene.ask(text, [call("message_login", user_id=me)], answers, postconditions=scene.logged_in)
