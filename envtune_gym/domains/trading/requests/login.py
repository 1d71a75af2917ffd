"""Requests about logging in and out."""

from envtune_gym.authoring import Fact, Postcondition, Request, call
from envtune_gym.domains.trading.scene import TradingScene
from envtune_gym.generation.gaps import PASSWORD
from envtune_gym.generation.wording import quoted

_LOGGED_IN = ("logged in", "signed in", "logged into", "signed into", "logged on", "authenticated", "active")
_LOGGED_OUT = ("logged out", "signed out", "logged off", "inactive", "expired")


def am_i_logged_in(scene: TradingScene) -> Request | None:
    """Check whether the user is logged in."""
    logged_in = scene.state.authenticated
    # Most level-0 accounts are logged in. Some are skipped, so that always answering "yes" does not pay.
    if not scene.opening or (logged_in and not scene.level and scene.draw.chance(0.6)):
        return None
    text = scene.draw.say(
        "Am I logged in to my brokerage account?",
        "Check whether I'm signed in with the broker.",
        "Is my brokerage session active?",
        "Can you see if I'm logged in at the brokerage?",
        "Am I currently signed in to my trading account?",
        "Please find out whether I'm logged in with my broker.",
    )
    word, no = ("Yes", "") if logged_in else ("No", "not ")
    answers = (f"{word}, you're {no}logged in.", f"{word}, you are {no}signed in to your brokerage account.")
    return Request(
        text,
        [call("trading_get_login_status")],
        facts=[Fact(logged_in, about=_LOGGED_IN, rivals=_LOGGED_OUT)],
        answer=scene.draw.choice(answers),
    )


def log_in(scene: TradingScene) -> Request | None:
    """Log in."""
    if scene.state.authenticated or scene.gave_password:
        return None
    username, password = scene.user.username, scene.user.password
    wording = scene.draw.say(
        "Log me in to my brokerage account as {}.",
        "Please sign me in with the broker, under the username {}.",
        "Open a brokerage session for the user {}.",
        "I'm {} at the brokerage. Can you log me in?",
        "Sign in to my trading account, {}.",
        "I'd like to be logged in with my broker as {}.",
    )
    gap = PASSWORD.gap(scene.draw, wording.format(username), quoted(password))
    return Request(
        f"{gap.vague} {gap.supply}",
        [call("trading_login", username=username, password=password)],
        # Later on, the user may have given the same password for another service.
        gap=gap if scene.opening else None,
        withhold=("trading_login",),
        postconditions=(Postcondition("trading", "authenticated", True),),
        answer=scene.draw.choice(("You're logged in as {}.", "I've logged you in as {}.")).format(username),
    )


def log_out(scene: TradingScene) -> Request | None:
    """Log out."""
    if not scene.state.authenticated or (scene.opening and scene.level):
        return None
    text = scene.draw.say(
        "Log me out of my brokerage account.",
        "I'm stepping away, so please end my session with the broker.",
        "Sign me out of the brokerage for now.",
        "Don't leave me logged in at the brokerage; this computer is shared.",
        "Please log out of my trading account.",
        "I'd like to be signed out at my broker.",
    )
    return Request(
        text,
        [call("trading_logout")],
        withhold=("trading_logout",),
        postconditions=(Postcondition("trading", "authenticated", False),),
        answer=scene.draw.choice(("You're logged out.", "I've logged you out of your brokerage account.")),
    )
