"""The values that a request may leave out, for the `miss_param` variant."""

from envtune_gym.generation.gaps import CLARIFICATIONS, GapTemplate
from envtune_gym.generation.request import TEXT

_SETTINGS = ("Make it {}.", "Go with {}.", "Let's say {}.", "Oh, {}.", "I'd like {}.", "Sorry, {}.")
_VOLUME = ("how much", "how many", "amount", "quantity", "volume", "gallon", "liter", "litre")
_PLACE = ("where", "city", "town", "place", "location", "destination", "address")

DOOR = GapTemplate(
    ("Which door do you mean, left or right?", "Which of the two doors?"),
    CLARIFICATIONS,
    ("door", "side", "driver", "passenger", "left", "right", "which one", "both"),
)
TEMPERATURE = GapTemplate(
    ("What temperature would you like?", "Which temperature should I set?", "How many degrees should it be?"),
    _SETTINGS,
    ("temperature", "temp", "degree", "how warm", "how cool", "how hot", "how cold", "celsius", "fahrenheit"),
)
FAN = GapTemplate(
    ("What fan speed would you like?", "Which speed should the fan run at, from 0 to 100?"),
    _SETTINGS,
    ("speed", "fan", "level", "how fast", "how high", "how strong"),
)
MODE = GapTemplate(
    ("Which mode would you like: auto, cool, heat or defrost?", "What mode should I switch to?"),
    _SETTINGS,
    ("mode", "auto", "cool", "heat", "defrost"),
)
PEDAL = GapTemplate(
    ("How far down should the pedal be?", "What position should I hold the pedal at?"),
    CLARIFICATIONS,
    ("how far", "how hard", "how much", "position", "percent", "percentage", "fraction", "pressure", "depth"),
)
SPEED = GapTemplate(
    ("What speed should I set?", "How fast would you like to go?", "Which speed do you want, in mph?"),
    _SETTINGS,
    ("speed", "how fast", "mph", "miles per hour", "pace"),
)
NEW_SPEED = SPEED._replace(asks_for=(*SPEED.asks_for, "how much", "faster", "slower"))
FOLLOWING = GapTemplate(
    ("What distance should I keep, in meters?", "How far behind the car ahead do you like to stay?"),
    _SETTINGS,
    ("distance", "gap", "how far", "how close", "meter", "metre", "space", "spacing"),
)
FUEL = GapTemplate(("How much fuel should I add?", "How many gallons would you like?"), _SETTINGS, _VOLUME)
LITERS = FUEL._replace(questions=("How many liters should I add?", "How much fuel would you like, in liters?"))
LEVEL = GapTemplate(
    ("What level should the fuel reach?", "How many gallons should be in the tank in the end?"),
    CLARIFICATIONS,
    (*_VOLUME, "level", "how full", "target", "mark"),
)
CAPACITY = GapTemplate(
    ("How much does it hold?", "What volume should I convert?"),
    CLARIFICATIONS,
    (*_VOLUME, "capacity", "size", "how big"),
)
CITY = GapTemplate(
    ("Which town is that in?", "What is the name of the town?"),
    ("It's in {}.", "The town is {}.", "Oh, that's in {}.", "In {}.", "Sorry, {}.", "Over in {}."),
    (*_PLACE, "hometown", "live"),
)
DESTINATION = CITY._replace(asks_for=(*CITY.asks_for, "zip", "postal"))
MILES = GapTemplate(
    ("How many miles is the drive?", "How far do you have to go?"),
    CLARIFICATIONS,
    ("mile", "mileage", "distance", "how far", "how long", "length", *_PLACE),
)
ADDRESS = GapTemplate(
    ("What is the address?", "Could you give me the full address?"), CLARIFICATIONS, (*_PLACE, "street")
)
NOTE = GapTemplate(
    ("What should the note say?", "What text would you like on the screen?"),
    ("Use {}.", "Show {}.", "I'd like {}.", "It's {}.", "Put up {}.", "Go with {}."),
    (*TEXT, "note", "line"),
)
