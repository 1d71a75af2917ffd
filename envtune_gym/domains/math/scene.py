"""What the kinds of request share: working a problem out, and making sure that its answer can be judged.

A turn is judged on one number alone. So every correct route has to give that number, and luck must not.
"""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from envtune_gym.authoring import Call, Fact, Outcome, Request, Scene, TaskSetup, call, prerequisite
from envtune_gym.domains.math import stories
from envtune_gym.domains.math.stories import Blank, Story
from envtune_gym.domains.math.tools import EXTREMES, Math, significant
from envtune_gym.domains.math.worlds import (
    GOODS,
    Habits,
    Series,
    figure,
    quote,
    sample_habits,
    sample_price_list,
)

# A root or a logarithm to this many digits or more is the same number to `Math.normalize_result`.
DIGITS = 12
MIN_ANSWER_DIGITS = 4
# How far correct routes may differ, relative to the value: by the order of their steps or by working to
# `DIGITS`, and, before a rounding, by their conversion factors, which have six digits.
_NOISE = 1e-11
_FACTOR_ERROR = 1e-5
_NUMBER = re.compile(r"-?\d+(?:,\d{3})*(?:\.\d+)?")
# A request that ends in one of these says how many digits it wants.
_PRECISE = ("round_number", "square_root", "logarithm")
_EASY = ("add", "subtract", "round_number")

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
        made: The call that gave it.
        prices: Those that the request quoted.
    """

    value: float
    unit: str
    series: Series | None
    rounded: bool
    made: Call
    text: str
    prices: dict[str, float]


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
        return [*(prerequisite(name, **given) for name, given in before), call(tool, **arguments)]


def one_step(tool: str, /, **arguments: Any) -> Working:
    work = Working()
    work.do(tool, **arguments)
    return work


class MathScene(Scene[Math]):
    """A calculator in the course of a generated conversation. A request's subject is its `Answer`."""

    def __init__(self, setup: TaskSetup) -> None:
        super().__init__(setup)
        self.prices: dict[str, float] = {}
        self.said = ""
        self.habits = sample_habits(self.draw) if self.level >= 2 else Habits()
        self._seen: set[str] = set()

    def sample(self) -> Math:
        return Math()

    def prepare(self, request: Request) -> Request:
        return request if self._seen else request.after(aside=self.habits.aside(self.draw))

    def note(self, outcomes: Sequence[Outcome]) -> None:
        if self.subject:
            self.said += f" {self.subject.text}"
            self.prices |= self.subject.prices
        for outcome in outcomes:
            self._seen.update(
                map(significant, [outcome.record()["result"]["result"], *_operands(outcome.call)])
            )

    def unused(self, pool: Sequence[str]) -> str:
        """A word that has not come up, so that no earlier figure can be taken for one that is left out."""
        for _ in range(20):  # a long price list uses up a whole pool, but leaves nothing out
            if (word := self.draw.word(pool)) not in self.said:
                break
        return word

    def price_list(self, count: int, *, blank: bool = False) -> tuple[str, dict[str, float]]:
        """What the user says about prices, and that many goods with theirs. `blank` brackets the last."""
        if self.padded:
            return sample_price_list(self.draw, count)
        prices: dict[str, float] = {}
        while len(prices) < count:
            prices[self.unused(GOODS)] = figure(self.draw, 3, 60, 2)
        return quote(self.draw, prices, list(prices)[-1] if blank else ""), prices

    def pose(
        self,
        story: Story,
        work: Working,
        blank: Blank | None = None,
        *,
        unit: str = "",
        series: Series | None = None,
        prices: dict[str, float] | None = None,
        sources: Sequence[Call] = (),
    ) -> Request | None:
        """The request for a word problem, unless its answer is unfit to judge by.

        Args:
            sources: Calls off the reference's route that leave only an easy step to the answer.
        """
        if self.padded and self.opening and "\n" not in story.text:
            return None  # a long-context task opens with a table
        calls, text, value = work.calls, story.whole, work.results[-1]
        last = calls[-1]
        if last.name not in EXTREMES and not (_is_stable(work) and self._is_telling(text, work)):
            return None
        if _invites_rounding(text, calls):
            warning = self.draw.say(
                "Work from unrounded figures.",
                "Keep every digit along the way.",
                "Don't round any figure that goes into it.",
                "Carry all the decimals through.",
            )
            story, text = story.before(warning), f"{text} {warning}"
        withhold = tuple(dict.fromkeys(tool for made in calls for tool in _STAND_INS.get(made.name, ())))
        if withhold:
            withhold = tuple(dict.fromkeys([*withhold, last.name]))
        exact, shown_in = last.name in _PRECISE, "%" if last.name == "percentage" else story.unit or unit
        about = (story.result.split()[-1], "answer")
        return Request(
            text,
            calls,
            stories.gap(self.draw, story, blank),
            withhold,
            subject=Answer(value, unit, series, last.name == "round_number", last, text, prices or {}),
            facts=[Fact(value, about, sources=(*sources, *self._one_step_short(work)), exact=exact)],
            answer=stories.answer(self.draw, story.result, value, shown_in, exact),
        )

    def to_digits(self) -> str:
        """Fixes the precision of a root or a logarithm, which would otherwise be the agent's to choose."""
        return self.draw.say(
            f"I need at least {DIGITS} significant digits.",
            f"State it to {DIGITS} significant digits or more.",
            f"Give it to no fewer than {DIGITS} significant digits.",
            f"An answer with under {DIGITS} significant digits is too coarse.",
        )

    def rounded(self, places: int, *, usual: bool = False) -> str:
        """Asks for the tool, since `strict` can't see a rounding that is done in the answer's text.

        With `usual`, it is the user's usual precision, which they spell out unless they have mentioned it.
        """
        to = ("the nearest whole number", "1 decimal place", f"{places} decimal places")[min(places, 2)]
        if usual:
            to = "my usual precision" if self.habits.places else f"my usual precision[ of {to}]"
        return self.draw.say(
            f"Have the calculator round it to {to}.",
            f"Let the calculator do the rounding, to {to}.",
            f"I want it rounded to {to}, by the calculator and not by eye.",
            f"Finish by rounding it on the calculator, to {to}.",
        )

    def rounding(
        self, context: str, value: float, unit: str = "", sources: Sequence[Call] = ()
    ) -> Request | None:
        """The request to round a figure that `context` refers to."""
        # An answer gives the cents anyway. And a user has only one usual precision.
        usual = unit != "dollars" and (bool(self.habits.places) or "my usual precision" not in self.said)
        places = 0 if unit == "dollars" else self.habits.places or self.draw.randint(1, 3)
        story = Story(
            f"{context} {self.rounded(places, usual=usual)}",
            "rounded value",
            "the number of decimal places",
            unit,
        )
        blank = Blank(f"{places} decimal place{'s' * (places != 1)}", stories.PLACES)
        return self.pose(
            story, one_step("round_number", number=value, decimal_places=places), blank, sources=sources
        )

    def _is_telling(self, text: str, work: Working) -> bool:
        """The answer has too many digits to hit by luck, and has not come up before."""
        answer = significant(work.results[-1])
        given = [float(number.replace(",", "")) for number in _NUMBER.findall(text)]
        given += [number for made in work.calls for number in _operands(made)]
        digits = answer.lstrip("-").replace(".", "").strip("0")
        is_new = answer not in self._seen and answer not in map(significant, given)
        return is_new and "e" not in answer and len(digits) >= MIN_ANSWER_DIGITS

    def _one_step_short(self, work: Working) -> list[Call]:
        """Calls after which a careful agent can finish in its head."""
        *before, last = work.calls
        if last.name == "percentage":
            return [call("divide", a=last.arguments["part"], b=last.arguments["whole"])]
        if last.name == "mean":
            return [call("sum_values", **last.arguments)]
        if last.name not in _EASY:
            return []
        # A figure from an earlier request is no work on this one.
        new = [
            made
            for made, value in zip(before, work.results, strict=False)
            if significant(value) not in self._seen
        ]
        return new[-1:] if last.name == "round_number" else new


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
