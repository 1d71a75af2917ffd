"""Requests about logging in and out."""

from envtune_gym.authoring import Fact, Postcondition, Request, call
from envtune_gym.domains.ticketing.requests import gaps
from envtune_gym.domains.ticketing.scene import LOGGED_OUT, TicketScene
from envtune_gym.generation.draw import pool

_SIGNED_IN = pool("logged in, signed in, logged into, signed into, authenticated, active, session is open")
_SIGNED_OUT = pool("logged out, signed out, unauthenticated, inactive, expired")


def am_i_logged_in(scene: TicketScene) -> Request | None:
    """Check whether the user is logged in."""
    draw, logged_in = scene.draw, bool(scene.state.current_user)
    if not scene.opening or scene.skip_at_level_0(keep=0.2 if logged_in else 0.4):
        return None
    text = draw.say(
        "Am I logged in to the ticket system?",
        "Check whether my session in the ticket system is active.",
        "I can't remember if I signed in to the ticket system. Did I?",
        "Can you tell me if I'm signed in to the ticket system?",
        "Does the ticket system currently regard me as signed in?",
        "Is my login to the ticket system active at the moment?",
    )
    state = draw.choice(("logged in to the ticket system", "signed in at the moment"))
    return Request(
        text,
        [call("ticket_get_login_status")],
        facts=[Fact(logged_in, about=_SIGNED_IN, rivals=_SIGNED_OUT)],
        answer=f"Yes, you're {state}." if logged_in else f"No, you aren't {state}.",
    )


def log_in(scene: TicketScene) -> Request | None:
    """Log in."""
    if scene.state.current_user or not scene.opening:
        return None
    draw, name, password = scene.draw, scene.user.username, scene.user.password
    text = draw.say(
        f"Log me in to the ticket system as {name}.",
        f"Please sign me in to the support ticket system. My username is {name}.",
        f"I'm {name} in the ticket system, and I'd like to be logged in.",
        f"Start a ticket system session for {name}.",
    )
    gap = gaps.PASSWORD.gap(draw, text, password)
    return Request(
        f"{text} The password is '{password}'.",
        [call("ticket_login", username=name, password=password)],
        gap=gap,
        withhold=("ticket_login",),
        postconditions=(Postcondition("ticketing", "current_user", name),),
        answer=draw.choice((f"You're now logged in as {name}.", f"I've signed you in as {name}.")),
    )


def log_out(scene: TicketScene) -> Request | None:
    """Log out."""
    if not scene.state.current_user or scene.has_logged_out or (scene.opening and scene.level):
        return None
    if scene.skip_at_level_0(keep=0.2):
        return None
    text = scene.draw.say(
        "Log me out of the ticket system.",
        "Someone else needs this computer, so sign me out of the ticket system.",
        "Please end my session in the ticket system.",
        "I'm finished with the ticket system. Can you log me out?",
        "I shouldn't remain signed in to the ticket system. Kindly see to that.",
        "Sign me off from the ticket system, please.",
    )
    answers = ("You're logged out of the ticket system.", "I've signed you out of the ticket system.")
    answer = scene.draw.choice(answers)
    return Request(text, [call("logout")], withhold=("logout",), postconditions=LOGGED_OUT, answer=answer)
