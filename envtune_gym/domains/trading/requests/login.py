"""Requests about logging in and out."""

from envtune_gym.authoring import Postcondition, Request
from envtune_gym.domains.trading.scene import TradingScene
from envtune_gym.generation.logins import login_request, logout_request, status_request
from envtune_gym.generation.scene import require

_SERVICE = "my brokerage account"


def am_i_logged_in(scene: TradingScene) -> Request:
    """Check whether the user is logged in."""
    logged_in = scene.state.authenticated
    # Most level-0 accounts are logged in. Some are skipped, so that always answering "yes" does not pay.
    require(scene.level or not logged_in or scene.draw.chance(0.4))
    return status_request(scene, _SERVICE, "trading_get_login_status", logged_in)


def log_in(scene: TradingScene) -> Request:
    """Log in."""
    require(not scene.state.authenticated and not scene.gave_password)
    return login_request(scene, _SERVICE, "trading_login", Postcondition("trading", "authenticated", True))


def log_out(scene: TradingScene) -> Request:
    """Log out."""
    require(scene.state.authenticated)
    return logout_request(scene, _SERVICE, "trading_logout", Postcondition("trading", "authenticated", False))
