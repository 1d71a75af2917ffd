"""Requests about signing in, and about the traveller's details."""

from dataclasses import replace
from datetime import date

from envtune_gym.authoring import Fact, Request, call
from envtune_gym.domains.travel.requests import gaps
from envtune_gym.domains.travel.scene import TravelScene
from envtune_gym.generation.draw import pool
from envtune_gym.generation.logins import status_request
from envtune_gym.generation.scene import require
from envtune_gym.generation.wording import spoken_date

_ACCEPTED = pool("""
    verified, valid, accept, accepted, approved, confirmed, cleared, eligible, passes, passed, successful, true,
    succeeded, good, in order, check out, checks out, checked out, all set, allow, allowed, can fly
""")
_REFUSED = pool("failed, rejected, invalid, unverified, refused, denied, ineligible, unsuccessful")


def sign_in(scene: TravelScene) -> Request:
    """Sign in."""
    require(not scene.state.token)
    # A later request may need to write, though no tool checks the scope.
    scope = "read_write" if scene.level else scene.draw.choice(("read", "write", "read_write"))
    details, secret = scene.sign_in_details(scope)
    wording = scene.draw.say(
        f"Sign me in to the travel agency: {details}.",
        f"I'd like to log in to my travel account. Here are my details: {details}.",
        f"The travel agency sent me these. Can you log me in? They are: {details}.",
        f"Get me into my travel account, please: {details}.",
    )
    answers = ("You're signed in to the travel agency.", "I've signed you in to your travel account.")
    return scene.ask(
        wording, [call("authenticate_travel", **scene.sign_in_call(scope).arguments)], answers, secret
    )


def am_i_signed_in(scene: TravelScene) -> Request:
    """Check whether the user is signed in. It is rare at level 0, where a fixed answer must not pay."""
    signed_in, tool = bool(scene.state.token), "travel_get_login_status"
    require(scene.level or scene.draw.chance(0.3 if signed_in else 0.5))
    return replace(status_request(scene, "the travel agency's site", tool, signed_in), withhold=(tool,))


def verify(scene: TravelScene) -> Request:
    """Check that the traveller's details allow them to fly."""
    draw, user = scene.draw, scene.user
    born, number = draw.day(date(1950, 1, 1), date(2003, 12, 31)), f"US{draw.randrange(10**6, 10**8)}"
    passport = gaps.PASSPORT.detail(f", passport {number}", "", number)
    details = f"{user.name}, born {spoken_date(draw, born)}{passport}"
    wording = draw.say(
        f"Can you check that my details are good for flying? I'm {details}.",
        f"I've just renewed my passport. Would I be accepted as a passenger? I'm {details}.",
        f"I want no surprises at the gate. Verify my traveller details, and tell me if they pass: {details}.",
        f"Am I cleared to fly with these details? It's {details}.",
    )
    name = {"first_name": user.first_name, "last_name": user.last_name}
    action = call("verify_traveler_information", **name, date_of_birth=born.isoformat(), passport_number=number)
    answers = ("Yes, your details are verified, so you can fly.", "Yes, the agency accepted your details.")
    fact = Fact(True, about=_ACCEPTED, rivals=_REFUSED)  # always True: a reference call can't fail
    return scene.ask(wording, [action], answers, passport, facts=[fact])
