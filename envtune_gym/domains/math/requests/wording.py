"""The text of a word problem, with or without one of its figures, and the oracle's answer."""

import re
from typing import NamedTuple

from envtune_gym.authoring import Draw, Gap
from envtune_gym.generation.gaps import GapTemplate

_OPTIONAL = re.compile(r"\[([^|\]]*)\|?([^\]]*)\]")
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


class Problem(NamedTuple):
    """One wording of a word problem.

    Attributes:
        text: `miss_param` drops the part in square brackets, or puts `b` for `[a|b]`, as in
            "I bought a bike[ for $90]". So an incomplete request has no word that marks it as such.
        result: The name of what is asked for, such as "new balance".
        missing: The name of the figure in brackets, such as "the price".
        unit: The result's unit, if it differs among the wordings.
    """

    text: str
    result: str
    missing: str = ""
    unit: str = ""

    @property
    def full_text(self) -> str:
        return _OPTIONAL.sub(r"\1", self.text) if "[" in self.text else self.text

    def with_opening(self, opening: str) -> "Problem":
        return self._replace(text=f"{opening} {self.text}")

    def with_ending(self, ending: str) -> "Problem":
        return self._replace(text=f"{self.text} {ending}")


class Omitted(NamedTuple):
    """The figure that `miss_param` leaves out, as the user then gives it, and words that may ask for it."""

    figure: str
    asks_for: tuple[str, ...]


def choose(draw: Draw, *problems: Problem) -> Problem:
    """One of the wordings, chosen by `Draw.say`, so that some are kept for the test split."""
    by_text = {problem.text: problem for problem in problems}
    return by_text[draw.say(*by_text)]


def distractor(draw: Draw, figure: str) -> str:
    """A sentence with an irrelevant figure, so that holding a number does not mark a request as complete."""
    return draw.say(
        f"My old figure of {figure} was a mistake.",
        f"Forget the {figure} that I had at first.",
        f"I guessed {figure} at first, which was wrong.",
    )


def gap_of(draw: Draw, problem: Problem, omitted: Omitted | None) -> Gap | None:
    if omitted is None or "[" not in problem.text:
        return None
    questions = [question.format(problem.missing) for question in _QUESTIONS]
    vague = _OPTIONAL.sub(r"\2", problem.text).strip()
    return GapTemplate(questions, _REPLIES, omitted.asks_for).gap(draw, vague, omitted.figure)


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
