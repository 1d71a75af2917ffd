"""Requests about logging in and out."""

from envtune_gym.authoring import Postcondition, Request
from envtune_gym.domains.ticketing.scene import TicketScene
from envtune_gym.generation.logins import login_request, logout_request, status_request
from envtune_gym.generation.scene import require

_SERVICE = "the ticket system"
LOGGED_OUT = Postcondition("ticketing", "current_user", None)


def am_i_logged_in(scene: TicketScene) -> Request:
    """Check whether the user is logged in. It is rare at level 0, where a fixed answer must not pay."""
    logged_in = bool(scene.state.current_user)
    require(scene.level or scene.draw.chance(0.2 if logged_in else 0.4))
    return status_request(scene, _SERVICE, "ticket_get_login_status", logged_in)


def log_in(scene: TicketScene) -> Request:
    """Log in."""
    require(scene.opening and not scene.state.current_user)
    logged_in = Postcondition("ticketing", "current_user", scene.user.username)
    return login_request(scene, _SERVICE, "ticket_login", logged_in)


def log_out(scene: TicketScene) -> Request:
    """Log out. It is rare at level 0, where a call with no arguments must not pay."""
    require(scene.state.current_user and not scene.has_logged_out and (scene.level or scene.draw.chance(0.2)))
    return logout_request(scene, _SERVICE, "logout", LOGGED_OUT)
