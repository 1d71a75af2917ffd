"""The words of a problem: what the user says, with or without one figure, and what the oracle says back."""

import re
from typing import NamedTuple

from envtune_gym.authoring import Draw, Gap

_OPTIONAL = re.compile(r"\[([^|\]]*)\|?([^\]]*)\]")

# What a question may call a missing figure.
MONEY = ("how much", "amount", "sum", "cost", "price", "dollar")
PRICE = ("how much", "price", "cost", "rate", "charge")
COUNT = ("how many", "number", "quantity", "count")
LENGTH = (
    "how long",
    "how far",
    "how wide",
    "how high",
    "how tall",
    "length",
    "distance",
    "size",
    "measurement",
)
FACTOR = ("factor", "rate", "multiplier", "ratio", "growth", "gain", "how much", "how fast", "how quickly")
PLACES = ("decimal", "place", "precision", "digit", "how precise")
READING = ("number", "value", "reading", "figure", "measurement")


class Story(NamedTuple):
    """One wording of a problem.

    Attributes:
        text: `miss_param` drops the part in square brackets, or puts `b` for `[a|b]`. So a request that lacks
            a figure has no word of its own to give that away.
        result: The name of what is asked for, such as "new balance".
        missing: The name of the figure in brackets, such as "the price".
        unit: That of the result, where it differs among a problem's wordings.
    """

    text: str
    result: str
    missing: str = ""
    unit: str = ""

    @property
    def whole(self) -> str:
        return _OPTIONAL.sub(r"\1", self.text) if "[" in self.text else self.text

    def after(self, opening: str) -> "Story":
        return self._replace(text=f"{opening} {self.text}")

    def before(self, ending: str) -> "Story":
        return self._replace(text=f"{self.text} {ending}")


class Blank(NamedTuple):
    """The figure that `miss_param` leaves out, as the user then gives it, and the words that may ask for it."""

    figure: str
    asks_for: tuple[str, ...]


def tell(draw: Draw, *stories: Story) -> Story:
    """One of the wordings, as `Draw.say` chooses."""
    by_text = {story.text: story for story in stories}
    return by_text[draw.say(*by_text)]


def outdated(draw: Draw, figure: str) -> str:
    """Goes before a problem with just one figure, so that having a figure at all says nothing."""
    return draw.say(
        f"My old figure of {figure} was a mistake.",
        f"Forget the {figure} that I had at first.",
        f"I guessed {figure} at first, which was wrong.",
    )


def gap(draw: Draw, story: Story, blank: Blank | None) -> Gap | None:
    if blank is None or "[" not in story.text:
        return None
    question = draw.choice(("Could you give me {}?", "Can you tell me {}?", "To work that out, I need {}."))
    supply = draw.say(
        "Sorry, I left that out: {}.",
        "Here you go: {}.",
        "I have it now: {}.",
        "Oh, right: {}.",
        "My oversight: {}.",
        "I forgot to say: {}.",
    )
    vague = _OPTIONAL.sub(r"\2", story.text).strip()
    return Gap(vague, question.format(story.missing), supply.format(blank.figure), blank.asks_for)


def answer(draw: Draw, name: str, value: float, unit: str, exact: bool) -> str:
    """Unless the request fixes the digits, money is given to the cent and the rest to a few decimals."""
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
