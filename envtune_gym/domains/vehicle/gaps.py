"""The values that a request may leave out: how the oracle asks for each, and the words that may name it.

A wording has a slot for the value, and reads as well with that slot empty. So no word marks a request as vague.
"""

from typing import NamedTuple

from envtune_gym.authoring import Draw, Gap


class Missing(NamedTuple):
    questions: tuple[str, ...]
    asks_for: tuple[str, ...]

    def gap(self, draw: Draw, vague: str, value: str) -> Gap:
        supply = draw.say("It's {}.", "I mean {}.", "That's {}.", "Sorry, {}.", "That would be {}.", "Oh, {}.")
        return Gap(vague, draw.choice(self.questions), supply.format(value), self.asks_for)


_VOLUME = ("how much", "how many", "amount", "quantity", "volume", "gallon", "liter", "litre")
_PLACE = ("where", "city", "town", "place", "location", "destination", "address")

DOOR = Missing(
    ("Which door do you mean, the driver's or the passenger's?", "Which of the two front doors?"),
    ("door", "side", "driver", "passenger", "which one", "both"),
)
TEMPERATURE = Missing(
    ("What temperature would you like?", "Which temperature should I set?", "How many degrees should it be?"),
    ("temperature", "temp", "degree", "how warm", "how cool", "how hot", "how cold", "celsius", "fahrenheit"),
)
FAN = Missing(
    ("What fan speed would you like?", "Which speed should the fan run at, from 0 to 100?"),
    ("speed", "fan", "level", "how fast", "how high", "how strong"),
)
MODE = Missing(
    ("Which mode would you like: auto, cool, heat or defrost?", "What mode should I switch to?"),
    ("mode", "auto", "cool", "heat", "defrost"),
)
PEDAL = Missing(
    ("How far down should the pedal be?", "What position should I hold the pedal at?"),
    ("how far", "how hard", "how much", "position", "percent", "percentage", "fraction", "pressure", "depth"),
)
SPEED = Missing(
    ("What speed should I set?", "How fast would you like to go?", "Which speed do you want, in mph?"),
    ("speed", "how fast", "mph", "miles per hour", "pace"),
)
NEW_SPEED = SPEED._replace(asks_for=(*SPEED.asks_for, "how much", "faster", "slower"))
FOLLOWING = Missing(
    ("What distance should I keep, in meters?", "How far behind the car ahead do you like to stay?"),
    ("distance", "gap", "how far", "how close", "meter", "metre", "space", "spacing"),
)
FUEL = Missing(("How much fuel should I add?", "How many gallons would you like?"), _VOLUME)
LITERS = Missing(("How many liters should I add?", "How much fuel would you like, in liters?"), _VOLUME)
LEVEL = Missing(
    ("What level should the fuel reach?", "How many gallons should be in the tank in the end?"),
    (*_VOLUME, "level", "how full", "target", "mark"),
)
CAPACITY = Missing(
    ("How much does it hold?", "What volume should I convert?"), (*_VOLUME, "capacity", "size", "how big")
)
CITY = Missing(("Which town is that?", "What is the name of the town?"), (*_PLACE, "hometown"))
DESTINATION = CITY._replace(asks_for=(*CITY.asks_for, "zip", "postal"))
MILES = Missing(
    ("How many miles is the drive?", "How far do you have to go?"),
    ("mile", "mileage", "distance", "how far", "how long", "length", *_PLACE),
)
ADDRESS = Missing(("What is the address?", "Could you give me the full address?"), (*_PLACE, "street"))
