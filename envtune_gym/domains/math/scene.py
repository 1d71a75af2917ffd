"""Helpers for the request functions: solving a problem, and checking that its answer can be scored.

A turn is judged on one number, so every correct route has to give that number, and a guess must not.
"""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from envtune_gym.authoring import Call, Fact, Outcome, Request, Scene, TaskSetup, call, prerequisite
from envtune_gym.domains.math.initial_state import GOODS, Series, describe_prices, figure, sample_price_list
from envtune_gym.domains.math.requests.wording import FACTOR, PLACES, Omitted, oracle_answer, word_in
from envtune_gym.domains.math.tools import EXTREMES, Math, significant
from envtune_gym.generation.scene import require
from envtune_gym.generation.wording import counted, in_full

# `strict` sees only tool results, so the agent has to be told that work in its head does not count.
POLICY = (
    "Get every figure that you are asked to work out from the calculator's tools, even if the step is easy, "
    "such as rounding, converting a unit, dropping a sign or picking the largest number."
)
# A root or a logarithm to this many digits or more is the same number to `Math.normalize_result`.
DIGITS = 12
MIN_ANSWER_DIGITS = 4
# The relative difference between correct routes that order their steps differently, or work to `DIGITS`.
_NOISE = 1e-11
# The same for routes with different conversion factors, which have only six digits.
_FACTOR_ERROR = 1e-5
_NUMBER = re.compile(r"-?\d+(?:,\d{3})*(?:\.\d+)?")
# A request that ends in one of these says how many digits it wants.
_PRECISE = ("round_number", "square_root", "logarithm")
# An agent can do these without the calculator.
_EASY = ("add", "subtract", "round_number")

# Of two numbers, the standard deviation is half their difference, and a logarithm turns a product into a sum.
_ADDING = ("add", "subtract", "sum_values", "mean", "standard_deviation", "logarithm")
_SCALING = ("multiply", "divide", "percentage", "power", *_ADDING)
_CONVERTING = ("si_unit_conversion", "imperial_si_conversion", *_SCALING)
# For each tool, those that could replace it in a few calls, which `miss_func` has to withhold with it.
# Rounding and dropping a sign have no entry, since an agent can do them with no tool.
_SUBSTITUTES = {
    **dict.fromkeys(_CONVERTING, _CONVERTING),
    **dict.fromkeys(_SCALING, _SCALING),
    **dict.fromkeys(_ADDING, _ADDING),
    **dict.fromkeys(EXTREMES, EXTREMES),
    "square_root": ("square_root", "power", "divide", "percentage", "standard_deviation"),
    "logarithm": ("logarithm", "power", "square_root"),
}


class Answer(NamedTuple):
    """The answer to a problem. It is the request's `subject`, which a follow-up may build on.

    Attributes:
        unit: Such as "dollars"; empty if the number has no unit that a follow-up could use.
        series: The list that it came from.
        last_call: The call that gave it.
        text: The text of the request.
        prices: The prices that the request quoted.
    """

    value: float
    unit: str
    series: Series | None
    last_call: Call
    text: str
    prices: dict[str, float]


class Steps:
    """The calls that solve a problem, with their results. All but the last are prerequisites."""

    def __init__(self) -> None:
        self.calls: list[Call] = []
        self.results: list[float] = []

    def run(self, tool: str, /, **arguments: Any) -> float:
        """Add a call, and return its result."""
        earlier = [prerequisite(step.name, **step.arguments) for step in self.calls]
        self.calls = [*earlier, call(tool, **arguments)]
        self.results.append(getattr(Math(), tool)(**arguments)["result"])
        return self.results[-1]


def one_step(tool: str, /, **arguments: Any) -> Steps:
    steps = Steps()
    steps.run(tool, **arguments)
    return steps


class MathScene(Scene[Math]):
    """What the conversation has covered while a task is generated.

    Attributes:
        prices: The prices that have been quoted, by the name of the goods.
        history: The text of all requests so far.
    """

    def __init__(self, setup: TaskSetup) -> None:
        super().__init__(setup)
        self.prices: dict[str, float] = {}
        self.history = ""
        self._seen: set[str] = set()

    def sample(self) -> Math:
        return Math(POLICY)

    def note(self, outcomes: Sequence[Outcome]) -> None:
        if self.subject:
            self.history += f" {self.subject.text}"
            self.prices |= self.subject.prices
        for outcome in outcomes:
            numbers = [outcome.record()["result"]["result"], *_operands(outcome.call)]
            self._seen.update(map(significant, numbers))

    @property
    def last_answer(self) -> Answer:
        """That of the previous request, which has to have been in this domain."""
        answer: Answer = require(self.subject)
        return answer

    def unused_word(self, pool: Sequence[str]) -> str:
        """A word that has not come up, so that no earlier figure can be mistaken for one that is left out."""
        for _ in range(20):  # a long price list uses up a whole pool, but leaves nothing out
            if (word := self.draw.word(pool)) not in self.history:
                break
        return word

    def price_list(self, count: int, *, omit_last: bool = False) -> tuple[str, dict[str, float]]:
        """The user's text about prices, and `count` goods with theirs. `omit_last` brackets the last."""
        if self.padded:
            return sample_price_list(self.draw, count)
        prices: dict[str, float] = {}
        while len(prices) < count:
            prices[self.unused_word(GOODS)] = figure(self.draw, 3, 60, 2)
        return describe_prices(self.draw, prices, list(prices)[-1] if omit_last else ""), prices

    def request(
        self,
        wording: str,
        result: str,
        steps: Steps,
        omitted: Omitted | None = None,
        *,
        unit: str = "",
        shown_in: str = "",
        series: Series | None = None,
        prices: dict[str, float] | None = None,
        sources: Sequence[Call] = (),
    ) -> Request:
        """The request for a word problem. It does not suit if its answer could not be scored reliably.

        Args:
            result: The name of what is asked for, such as "new balance".
            shown_in: The unit in the oracle's answer, if that is not `unit`.
            unit, series, prices: For follow-ups, as in `Answer`.
            sources: Calls that the reference does not make, but that leave only an easy step to the answer.
        """
        calls, text, value = steps.calls, in_full(wording), steps.results[-1]
        last = calls[-1]
        require("\n" in text or not (self.padded and self.opening))  # a long-context task opens with a table
        require(last.name in EXTREMES or (_is_stable(steps) and self._is_hard_to_guess(text, steps)))
        if _invites_rounding(text, calls):
            warning = self.draw.say(
                "Don't round anything along the way.",
                "Use the unrounded figures, please.",
                "Keep all the decimals as you go.",
            )
            wording, text = f"{wording} {warning}", f"{text} {warning}"
        substitutes = [tool for step in calls for tool in _SUBSTITUTES.get(step.name, ())]
        exact, shown_in = last.name in _PRECISE, "%" if last.name == "percentage" else shown_in or unit
        about = (result.split()[-1], "answer")
        return Request(
            text,
            calls,
            gap=omitted.gap(self.draw, wording) if omitted and "[" in wording else None,
            withhold=tuple(dict.fromkeys([*substitutes, last.name])) if substitutes else (),
            subject=Answer(value, unit, series, last, text, prices or {}),
            facts=[Fact(value, about, sources=(*sources, *self._calls_near_answer(steps)), exact=exact)],
            answer=oracle_answer(self.draw, result, value, shown_in, exact),
        )

    def periods_request(self, question: str, factor: float, steps: Steps) -> Request:
        """A request for how long growth by `factor` takes."""
        text = f"{question} Fractions count. {self.ask_for_digits()}"
        omitted = Omitted("the growth factor", f"a factor of {factor}", FACTOR)
        unit = word_in(question, ("hours", "days", "weeks", "months", "years"))
        return self.request(text, "time", steps, omitted, shown_in=unit)

    def distractor(self, wrong: str) -> str:
        """Often, a remark with an irrelevant figure, so that a number does not mark a request as complete."""
        if not self.level or self.draw.chance(0.4):
            return ""
        return self.draw.say(
            f" I first wrote down {wrong}, but that was a typo.",
            f" My old notes say {wrong}, which turned out to be wrong.",
            f" Someone told me {wrong}, but they had misread it.",
        )

    def ask_for_digits(self) -> str:
        """A sentence that fixes the precision of a root or a logarithm."""
        return self.draw.say(
            f"I need at least {DIGITS} significant digits.",
            f"It's going into a model, so {DIGITS} significant digits or more, please.",
            f"Humour me and give it to at least {DIGITS} significant digits.",
            f"I'm checking some software against it, and want no fewer than {DIGITS} significant digits.",
        )

    def ask_to_round(self, places: int, *, usual: bool = False) -> str:
        """A sentence that asks for rounding. With `usual`, `miss_param` may leave out how far."""
        to = ("the nearest whole number", "1 decimal place", f"{places} decimal places")[min(places, 2)]
        how = f"to our usual number of decimals[, {places}]" if usual else f"to {to}"
        return self.say(f"round it {how}", f"I'd like it rounded {how}.", f"just round it off {how}")

    def rounding_request(
        self, context: str, value: float, unit: str = "", sources: Sequence[Call] = ()
    ) -> Request:
        """The request to round a figure that `context` refers to."""
        # An answer gives the cents anyway. And a user has only one usual precision.
        usual = unit != "dollars" and "our usual number" not in self.history
        places = 0 if unit == "dollars" else self.draw.randint(1, 3)
        text = f"{context} {self.ask_to_round(places, usual=usual)}"
        omitted = Omitted("the number of decimal places", counted(places, "decimal place"), PLACES)
        steps = one_step("round_number", number=value, decimal_places=places)
        return self.request(text, "rounded value", steps, omitted, shown_in=unit, sources=sources)

    def _is_hard_to_guess(self, text: str, steps: Steps) -> bool:
        """Whether the answer has too many digits to guess, and has not come up before."""
        answer = significant(steps.results[-1])
        given = [float(number.replace(",", "")) for number in _NUMBER.findall(text)]
        given += [number for step in steps.calls for number in _operands(step)]
        digits = answer.lstrip("-").replace(".", "").strip("0")
        is_new = answer not in self._seen and answer not in map(significant, given)
        return is_new and "e" not in answer and len(digits) >= MIN_ANSWER_DIGITS

    def _calls_near_answer(self, steps: Steps) -> list[Call]:
        """Calls after which a careful agent can finish in its head."""
        *before, last = steps.calls
        if last.name == "percentage":
            return [call("divide", a=last.arguments["part"], b=last.arguments["whole"])]
        if last.name == "mean":
            return [call("sum_values", **last.arguments)]
        if last.name not in _EASY:
            return []
        # A result that an earlier request already gave is no sign of work on this one.
        results = zip(before, steps.results, strict=False)
        new = [step for step, value in results if significant(value) not in self._seen]
        return new[-1:] if last.name == "round_number" else new


def _is_stable(steps: Steps) -> bool:
    """Whether the answer is far enough from a rounding boundary that every correct route rounds alike."""
    last = steps.calls[-1]
    if last.name == "round_number":
        number, places = last.arguments["number"], last.arguments["decimal_places"]
        error = _FACTOR_ERROR if any(step.name == "imperial_si_conversion" for step in steps.calls) else _NOISE
        return bool(round(number * (1 - error), places) == round(number * (1 + error), places))
    answer = steps.results[-1]
    return significant(answer * (1 - _NOISE)) == significant(answer * (1 + _NOISE))


def _invites_rounding(text: str, calls: Sequence[Call]) -> bool:
    """Whether a step takes an earlier result that has more decimals than a person would write down."""
    operands = (number for step in calls if step.name != "round_number" for number in _operands(step))
    return any(abs(number - round(number, 2)) > 1e-9 and str(abs(number)) not in text for number in operands)


def _operands(step: Call) -> list[float]:
    values = step.arguments.get("numbers", step.arguments.values())
    return [value for value in values if not isinstance(value, str)]
