"""What people add to a bare request: a reason, or a slip that they put right.

A reason is a whole sentence. It has to hold in any state, and must not suggest a further action.
"""

import re
from typing import Any

from envtune_gym.generation.draw import Draw
from envtune_gym.generation.scene import Scene
from envtune_gym.generation.wording import in_any_tone

_REASON, _SLIP = 0.45, 0.12
_REFERS_BACK = re.compile(r"\b(?:it|them|they)\b", re.IGNORECASE)  # such a reason can't come first


def with_reason(draw: Draw, wording: str, *reasons: str) -> str:
    """The wording, at times with one of the reasons before or after it."""
    if not reasons or not draw.chance(_REASON):
        return wording
    reason = draw.say(*reasons)
    is_first = draw.chance(0.7) and not _REFERS_BACK.search(reason)
    return f"{reason} {wording}" if is_first else f"{wording} {reason}"


def ask_to(draw: Draw, action: str, *reasons: str) -> str:
    """A request for an action, such as "lock the doors"."""
    return with_reason(draw, in_any_tone(draw, action), *reasons)


def ask_for(draw: Draw, thing: str, *reasons: str) -> str:
    """A request to be told something, such as "the zip code of Dunmere"."""
    frame = draw.say(
        *("I need {}.", "Can you get me {}?", "Give me {}, please.", "Tell me {}.", "Could you look up {}?"),
        *("Find me {}.", "I'm after {}.", "Let me have {}.", "Would you check {} for me?"),
    )
    return with_reason(draw, frame.format(thing), *reasons)


def with_slip(scene: Scene[Any], right: str, wrong: str) -> str:
    """The `right` words. From level 2 on, the user at times says the `wrong` ones first and takes them back."""
    if scene.level < 2 or not scene.draw.chance(_SLIP):
        return right
    amend = scene.draw.say("no, make that", "sorry, I mean", "no wait,", "scratch that,", "oops, I mean")
    return f"{wrong} ({amend} {right})"
