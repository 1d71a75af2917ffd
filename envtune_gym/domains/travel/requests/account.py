"""Requests about signing in, and about the traveller's details."""

from datetime import date

from envtune_gym.authoring import Fact, Request, call
from envtune_gym.domains.travel.requests import gaps
from envtune_gym.domains.travel.scene import TravelScene
from envtune_gym.generation.draw import pool
from envtune_gym.generation.wording import spoken_date

_SIGNED_IN = pool("""
    signed in, logged in, signed into, logged into, authenticated, active, live, session open, open session,
    session is open
""")
_SIGNED_OUT = pool("signed out, logged out, unauthenticated, inactive, expired")
_ACCEPTED = pool("""
    verified, valid, accept, accepted, approved, confirmed, cleared, eligible, passes, passed, successful, true,
    succeeded, good, in order, check out, checks out, checked out, all set, allow, allowed, can fly
""")
_REFUSED = pool("failed, rejected, invalid, unverified, refused, denied, ineligible, unsuccessful")


def sign_in(scene: TravelScene) -> Request | None:
    """Sign in."""
    if scene.state.token:
        return None
    draw = scene.draw
    # A later request may need to write, though no tool checks the scope.
    scope = "read_write" if scene.level else draw.choice(("read", "write", "read_write"))
    wording = draw.say(
        "Sign me in to the travel agency: {}.",
        "I'd like to log in to my travel account. Here are my details: {}.",
        "Authenticate me with the travel agency, using these: {}.",
        "Connect me to my travel account with the following: {}.",
    )
    arguments = scene.sign_in_call(scope).arguments
    vague = wording.format(scene.sign_in_details(scope, secret=False))
    answers = ("You're signed in to the travel agency.", "I've signed you in to your travel account.")
    return Request(
        wording.format(scene.sign_in_details(scope)),
        [call("authenticate_travel", **arguments)],
        gap=gaps.SECRET.gap(draw, vague, arguments["client_secret"]),
        withhold=("authenticate_travel",),
        answer=draw.choice(answers),
    )


def am_i_signed_in(scene: TravelScene) -> Request | None:
    """Check whether the user is signed in."""
    draw, signed_in = scene.draw, bool(scene.state.token)
    if not scene.opening or scene.skip_at_level_0(keep=0.3 if signed_in else 0.5):
        return None
    text = draw.say(
        "Am I signed in to the travel agency?",
        "Check whether my travel account is logged in.",
        "Do I have a session open with the travel agency?",
        "Can you tell me if I'm logged in to my travel account?",
        "Is my login at the travel agency live?",
        "Does the travel agency have me as signed in right now?",
    )
    state = draw.choice(("signed in to the travel agency", "logged in to your travel account"))
    return Request(
        text,
        [call("travel_get_login_status")],
        withhold=("travel_get_login_status",),
        facts=[Fact(signed_in, about=_SIGNED_IN, rivals=_SIGNED_OUT)],
        answer=f"Yes, you're {state}." if signed_in else f"No, you aren't {state}.",
    )


def verify(scene: TravelScene) -> Request | None:
    """Check that the traveller's details allow them to fly."""
    draw, user = scene.draw, scene.user
    born, passport = draw.day(date(1950, 1, 1), date(2003, 12, 31)), f"US{draw.randrange(10**6, 10**8)}"
    wording = draw.say(
        "Check whether my details are good for flying: {}.",
        "Would the travel agency accept me as a passenger? Here I am: {}.",
        "Please have my traveller information verified, and tell me if it passes: {}.",
        "Ask the travel agency whether these particulars allow me to fly: {}.",
    )
    details = f"{user.name}, born {spoken_date(draw, born)}"
    action = call(
        "verify_traveler_information",
        first_name=user.first_name,
        last_name=user.last_name,
        date_of_birth=born.isoformat(),
        passport_number=passport,
    )
    answers = ("Yes, your details are verified, so you can fly.", "Yes, the agency accepted your details.")
    return Request(
        wording.format(f"{details}, passport {passport}"),
        [action],
        gap=gaps.PASSPORT.gap(draw, wording.format(details), passport),
        withhold=(action.name,),
        facts=[Fact(True, about=_ACCEPTED, rivals=_REFUSED)],  # always True: a reference call can't fail
        answer=draw.choice(answers),
    )
