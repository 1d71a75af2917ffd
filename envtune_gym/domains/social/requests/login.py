"""Requests to log in, or to check the login."""

from envtune_gym.authoring import Postcondition, Request
from envtune_gym.domains.social.scene import SocialScene
from envtune_gym.generation.logins import login_request, status_request
from envtune_gym.generation.scene import require


def am_i_logged_in(scene: SocialScene) -> Request:
    """Check whether the user is logged in."""
    # At level 0 the user nearly always is, and "yes" must be no better a guess than "no".
    require(scene.level or not scene.state.authenticated or scene.draw.chance(0.17))
    return status_request(scene, "Twitter", "posting_get_login_status", scene.state.authenticated)


def log_in(scene: SocialScene) -> Request:
    """Log in."""
    require(scene.opening and not scene.state.authenticated)
    logged_in = Postcondition("social", "authenticated", True)
    return login_request(scene, "Twitter", "authenticate_twitter", logged_in)
