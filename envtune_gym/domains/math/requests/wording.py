"""The figure that a word problem may leave out, and the oracle's answer.

A problem's text has that figure in brackets, as in "I bought a bike[ for $90]".
"""

from collections.abc import Iterable
from typing import NamedTuple

from envtune_gym.authoring import Draw, Gap
from envtune_gym.generation.gaps import GapTemplate
from envtune_gym.generation.wording import without

_QUESTIONS = ("Could you give me {}?", "Can you tell me {}?", "To work that out, I need {}.")
_REPLIES = (
    "Sorry, I left that out: {}.",
    "Here you go: {}.",
    "I have it now: {}.",
    "Oh, right: {}.",
    "My oversight: {}.",
    "I forgot to say: {}.",
)

# Words with which a question may ask for a missing figure.
MONEY = ("how much", "amount", "sum", "cost", "price", "dollar")
PRICE = ("how much", "price", "cost", "rate", "charge")
COUNT = ("how many", "number", "quantity", "count")
_HOW_LONG = ("how long", "how far", "how wide", "how high", "how tall")
LENGTH = (*_HOW_LONG, "length", "distance", "size", "measurement")
FACTOR = ("factor", "rate", "multiplier", "ratio", "growth", "gain", "how much", "how fast", "how quickly")
PLACES = ("decimal", "place", "precision", "digit", "how precise")
READING = ("number", "value", "reading", "figure", "measurement")


class Omitted(NamedTuple):
    """The figure that `miss_param` leaves out.

    Attributes:
        name: What the oracle asks for, such as "the price".
        figure: As the user then gives it.
        asks_for: Words that may ask for it.
    """

    name: str
    figure: str
    asks_for: tuple[str, ...]

    def gap(self, draw: Draw, text: str) -> Gap:
        questions = [question.format(self.name) for question in _QUESTIONS]
        return GapTemplate(questions, _REPLIES, self.asks_for).gap(draw, without(text).strip(), self.figure)


def word_in(text: str, words: Iterable[str]) -> str:
    """The one of `words` that the chosen wording uses, for the oracle to use too."""
    return next(word for word in words if f" {word}" in text.replace("]", ""))


def oracle_answer(draw: Draw, name: str, value: float, unit: str, exact: bool) -> str:
    """The oracle's answer. Unless it has to be `exact`, money is to the cent and the rest to a few decimals."""
    places = 2 if unit == "dollars" else 4 if abs(value) >= 1 else 6
    shown = float(f"{value:.12g}") if exact else round(value, places)
    figure = f"{shown:,.12g}" if exact or abs(shown - value) < 1e-9 else f"{shown:,.{places}f}"
    if unit == "dollars":
        figure = f"${figure}" if exact else f"${shown:,.2f}"
    else:
        figure = f"{figure}%" if unit == "%" else f"{figure} {unit}".strip()
    about = "about " if abs(shown - value) > 1e-9 else ""
    wording = draw.choice(
        ("The {} is {}.", "The {} comes to {}.", "The {} works out to {}.", "By my calculation, the {} is {}.")
    )
    return wording.format(name, about + figure)
