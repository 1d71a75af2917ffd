"""The values that a request may leave out, for the `miss_param` variant.

A request's wording reads as well without the value as with it, so that no word marks it as vague.
"""

from typing import NamedTuple

from envtune_gym.authoring import Draw, Gap
from envtune_gym.generation.gaps import GapTemplate
from envtune_gym.generation.request import TEXT


class MissingValue(NamedTuple):
    """Like `GapTemplate`, but all have the same replies, and the reply is drawn before the question."""

    questions: tuple[str, ...]
    asks_for: tuple[str, ...]

    def gap(self, draw: Draw, vague: str, value: str) -> Gap:
        supply = draw.say("It's {}.", "I mean {}.", "That's {}.", "Sorry, {}.", "That would be {}.", "Oh, {}.")
        return Gap(vague, draw.choice(self.questions), supply.format(value), self.asks_for)


_VOLUME = ("how much", "how many", "amount", "quantity", "volume", "gallon", "liter", "litre")
_PLACE = ("where", "city", "town", "place", "location", "destination", "address")

DOOR = MissingValue(
    ("Which door do you mean, the driver's or the passenger's?", "Which of the two front doors?"),
    ("door", "side", "driver", "passenger", "which one", "both"),
)
TEMPERATURE = MissingValue(
    ("What temperature would you like?", "Which temperature should I set?", "How many degrees should it be?"),
    ("temperature", "temp", "degree", "how warm", "how cool", "how hot", "how cold", "celsius", "fahrenheit"),
)
FAN = MissingValue(
    ("What fan speed would you like?", "Which speed should the fan run at, from 0 to 100?"),
    ("speed", "fan", "level", "how fast", "how high", "how strong"),
)
MODE = MissingValue(
    ("Which mode would you like: auto, cool, heat or defrost?", "What mode should I switch to?"),
    ("mode", "auto", "cool", "heat", "defrost"),
)
PEDAL = MissingValue(
    ("How far down should the pedal be?", "What position should I hold the pedal at?"),
    ("how far", "how hard", "how much", "position", "percent", "percentage", "fraction", "pressure", "depth"),
)
SPEED = MissingValue(
    ("What speed should I set?", "How fast would you like to go?", "Which speed do you want, in mph?"),
    ("speed", "how fast", "mph", "miles per hour", "pace"),
)
NEW_SPEED = SPEED._replace(asks_for=(*SPEED.asks_for, "how much", "faster", "slower"))
FOLLOWING = MissingValue(
    ("What distance should I keep, in meters?", "How far behind the car ahead do you like to stay?"),
    ("distance", "gap", "how far", "how close", "meter", "metre", "space", "spacing"),
)
FUEL = MissingValue(("How much fuel should I add?", "How many gallons would you like?"), _VOLUME)
LITERS = MissingValue(("How many liters should I add?", "How much fuel would you like, in liters?"), _VOLUME)
LEVEL = MissingValue(
    ("What level should the fuel reach?", "How many gallons should be in the tank in the end?"),
    (*_VOLUME, "level", "how full", "target", "mark"),
)
CAPACITY = MissingValue(
    ("How much does it hold?", "What volume should I convert?"), (*_VOLUME, "capacity", "size", "how big")
)
CITY = MissingValue(("Which town is that?", "What is the name of the town?"), (*_PLACE, "hometown"))
DESTINATION = CITY._replace(asks_for=(*CITY.asks_for, "zip", "postal"))
MILES = MissingValue(
    ("How many miles is the drive?", "How far do you have to go?"),
    ("mile", "mileage", "distance", "how far", "how long", "length", *_PLACE),
)
ADDRESS = MissingValue(("What is the address?", "Could you give me the full address?"), (*_PLACE, "street"))
NOTE = GapTemplate(
    questions=("What should the note say?", "What text would you like on the screen?"),
    replies=("Use {}.", "Show {}.", "I'd like {}.", "It's {}.", "Put up {}.", "Go with {}."),
    asks_for=(*TEXT, "note", "line"),
)
