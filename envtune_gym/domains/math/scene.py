"""What the kinds of request share: working a problem out, and making sure that its answer can be judged.

A turn is judged on one number alone. So every correct route has to give that number, and luck must not.
"""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from envtune_gym.core.world import Call, Outcome
from envtune_gym.domains.math.tools import EXTREMES, Math, significant
from envtune_gym.domains.math.worlds import Series
from envtune_gym.generation.blueprint import Scene, Setting
from envtune_gym.generation.request import Gap, Request, call, means

# A root or a logarithm to this many digits or more is the same number to `Math.gist`.
DIGITS = 12
MIN_ANSWER_DIGITS = 4
# How far correct routes may differ, relative to the value: by the order of their steps or by working to
# `DIGITS`, and, before a rounding, by their conversion factors, which have six digits.
_NOISE = 1e-11
_FACTOR_ERROR = 1e-5
_NUMBER = re.compile(r"-?\d+(?:,\d{3})*(?:\.\d+)?")

# Of two numbers, the standard deviation is half their difference, and a logarithm turns a product into a sum.
_ADDING = ("add", "subtract", "sum_values", "mean", "standard_deviation", "logarithm")
_SCALING = ("multiply", "divide", "percentage", "power", *_ADDING)
_CONVERTING = ("si_unit_conversion", "imperial_si_conversion", *_SCALING)
# For each tool, those with which a few calls would do its job. Rounding and dropping a sign take no tool.
_STAND_INS = {
    **dict.fromkeys(_CONVERTING, _CONVERTING),
    **dict.fromkeys(_SCALING, _SCALING),
    **dict.fromkeys(_ADDING, _ADDING),
    **dict.fromkeys(EXTREMES, EXTREMES),
    "square_root": ("square_root", "power", "divide", "percentage", "standard_deviation"),
    "logarithm": ("logarithm", "power", "square_root"),
}


class Answer(NamedTuple):
    """A request's subject.

    Attributes:
        unit: Such as "dollars"; empty if the number has no unit that a follow-up could use.
        series: The list that it came from.
        rounded: It was rounded, so "that result" could mean two numbers.
    """

    value: float
    unit: str
    series: Series | None
    rounded: bool


class Blank(NamedTuple):
    """The figure that `miss_param` leaves out.

    Attributes:
        shown: As the request has it.
        vague: What takes its place.
        what: Its name, such as "the price".
    """

    shown: str
    vague: str
    what: str


class Working:
    """The steps of a solution. The last gives the answer, and the others are means."""

    def __init__(self) -> None:
        self.steps: list[tuple[str, dict[str, Any]]] = []
        self.results: list[float] = []

    def do(self, tool: str, /, **arguments: Any) -> float:
        self.steps.append((tool, arguments))
        self.results.append(getattr(Math(), tool)(**arguments)["result"])
        return self.results[-1]

    @property
    def calls(self) -> list[Call]:
        *before, (tool, arguments) = self.steps
        return [*(means(name, **given) for name, given in before), call(tool, **arguments)]


def one_step(tool: str, /, **arguments: Any) -> Working:
    work = Working()
    work.do(tool, **arguments)
    return work


class Desk(Scene[Math]):
    """A calculator in the course of a generated conversation. A request's subject is its `Answer`."""

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self._seen: set[str] = set()

    def sample(self) -> Math:
        return Math()

    def note(self, outcomes: Sequence[Outcome]) -> None:
        for outcome in outcomes:
            self._seen.update(
                map(significant, [outcome.record()["result"]["result"], *_operands(outcome.call)])
            )

    def pose(
        self,
        text: str,
        work: Working,
        blank: Blank | None = None,
        *,
        unit: str = "",
        series: Series | None = None,
    ) -> Request | None:
        """The request for a word problem, unless its answer is unfit to judge by."""
        if self.padded and self.opening and "\n" not in text:
            return None  # a long-context task opens with a table
        calls = work.calls
        if calls[-1].name not in EXTREMES and not (_is_stable(work) and self._is_telling(text, work)):
            return None
        if _invites_rounding(text, calls):
            text += self.draw.say(
                " Work from unrounded figures.",
                " Keep every digit along the way.",
                " Don't round any figure that goes into it.",
                " Carry all the decimals through.",
            )
        withhold = tuple(dict.fromkeys(tool for made in calls for tool in _STAND_INS.get(made.name, ())))
        if withhold:
            withhold = tuple(dict.fromkeys([*withhold, calls[-1].name]))
        answer = Answer(work.results[-1], unit, series, calls[-1].name == "round_number")
        return Request(text, calls, self._gap(text, blank), withhold, subject=answer)

    def to_digits(self) -> str:
        """Fixes the precision of a root or a logarithm, which would otherwise be the agent's to choose."""
        return self.draw.say(
            f"I need at least {DIGITS} significant digits.",
            f"Work to {DIGITS} significant digits or more.",
            f"Give it to no fewer than {DIGITS} significant digits.",
            f"Anything under {DIGITS} significant digits is too coarse.",
        )

    def rounded(self, places: int) -> str:
        """Asks for the tool, since a rounding that is done in the answer's text can't be seen."""
        to = (
            ("the nearest whole number", "1 decimal place")[places]
            if places < 2
            else f"{places} decimal places"
        )
        return self.draw.say(
            f"Have the calculator round it to {to}.",
            f"Let the calculator do the rounding, to {to}.",
            f"I want it rounded to {to}, by the calculator and not by eye.",
            f"Finish by rounding it on the calculator, to {to}.",
        )

    def _is_telling(self, text: str, work: Working) -> bool:
        """The answer has too many digits to hit by luck, and has not come up before."""
        answer = significant(work.results[-1])
        given = [float(number.replace(",", "")) for number in _NUMBER.findall(text)]
        given += [number for made in work.calls for number in _operands(made)]
        digits = answer.lstrip("-").replace(".", "").strip("0")
        is_new = answer not in self._seen and answer not in map(significant, given)
        return is_new and "e" not in answer and len(digits) >= MIN_ANSWER_DIGITS

    def _gap(self, text: str, blank: Blank | None) -> Gap | None:
        if blank is None or text.count(blank.shown) != 1:
            return None
        figure = blank.shown.strip()
        supply = self.draw.say(
            f"Sorry, I left out {blank.what}: {figure}.",
            f"You'll need {blank.what}, of course: {figure}.",
            f"I have {blank.what} now: {figure}.",
            f"My oversight. Here you go: {figure}.",
        )
        return Gap(text.replace(blank.shown, blank.vague), f"Could you give me {blank.what}?", supply)


def _is_stable(work: Working) -> bool:
    """The answer is not so near the point at which it would round the other way that the route could tip it."""
    tool, arguments = work.steps[-1]
    if tool == "round_number":
        number, places = arguments["number"], arguments["decimal_places"]
        error = _FACTOR_ERROR if any(name == "imperial_si_conversion" for name, _ in work.steps) else _NOISE
        return bool(round(number * (1 - error), places) == round(number * (1 + error), places))
    answer = work.results[-1]
    return significant(answer * (1 - _NOISE)) == significant(answer * (1 + _NOISE))


def _invites_rounding(text: str, calls: Sequence[Call]) -> bool:
    """A step takes an earlier result that has more decimals than a person would write down."""
    operands = (number for made in calls if made.name != "round_number" for number in _operands(made))
    return any(abs(number - round(number, 2)) > 1e-9 and str(abs(number)) not in text for number in operands)


def _operands(made: Call) -> list[float]:
    values = made.arguments.get("numbers", made.arguments.values())
    return [value for value in values if not isinstance(value, str)]
