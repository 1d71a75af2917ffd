"""The calculator's 17 tools, with BFCL's names, parameters and result keys. It has no state."""

import math
import sys
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, TypeAlias

from envtune_gym.authoring import Domain, ToolError, tool
from envtune_gym.domains.math import precise
from envtune_gym.scoring.results import Calculation

Result: TypeAlias = dict[str, float]

METRES = {"km": 1000, "m": 1, "cm": 0.01, "mm": 0.001, "um": 1e-6, "nm": 1e-9}
FACTORS = {
    ("cm", "in"): 0.393701,
    ("in", "cm"): 2.54,
    ("m", "ft"): 3.28084,
    ("ft", "m"): 0.3048,
    ("m", "yd"): 1.09361,
    ("yd", "m"): 0.9144,
    ("km", "miles"): 0.621371,
    ("miles", "km"): 1.60934,
    ("kg", "lb"): 2.20462,
    ("lb", "kg"): 0.453592,
}
# No float has a digit beyond this place, and Python would spend minutes on a far one.
MAX_PLACES = 400

EXTREMES = ("min_value", "max_value")

UNSUPPORTED = "Can't convert '{unit_in}' to '{unit_out}'"
UNDEFINED = "The result is undefined"
TOO_LARGE = "The result is too large"


@dataclass
class Math(Domain):
    """A calculator. The system message states its `policy`, if it has one."""

    name = "math"
    arguments_matter = False

    policy: str = ""

    def system_prompt(self) -> str:
        return self.policy

    @tool
    def add(self, a: float, b: float) -> Result:
        """Compute a + b.

        Args:
            a: One term.
            b: The other term.
        """
        return _result(a + b)

    @tool
    def subtract(self, a: float, b: float) -> Result:
        """Compute a - b.

        Args:
            a: The number to start from.
            b: The number to take away.
        """
        return _result(a - b)

    @tool
    def multiply(self, a: float, b: float) -> Result:
        """Compute a times b.

        Args:
            a: One factor.
            b: The other factor.
        """
        return _result(a * b)

    @tool
    def divide(self, a: float, b: float) -> Result:
        """Compute a / b.

        Args:
            a: The dividend.
            b: The divisor.
        """
        return _result(a / _divisor(b, "b"))

    @tool
    def percentage(self, part: float, whole: float) -> Result:
        """Express a part as a percentage of a whole.

        Args:
            part: The share.
            whole: What counts as 100%.
        """
        return _result(part / _divisor(whole, "whole") * 100)

    @tool
    def power(self, base: float, exponent: float) -> Result:
        """Raise a base to an exponent.

        Args:
            base: The number to raise.
            exponent: The power to raise it to.
        """
        try:
            math.pow(base, exponent)  # fails at once where `**` on ints would fill the memory
        except OverflowError:
            raise ToolError("too_large", TOO_LARGE) from None
        except ValueError:
            raise ToolError("no_real_power", UNDEFINED, base=base, exponent=exponent) from None
        return _result(base**exponent)

    @tool
    def square_root(self, number: float, precision: int) -> Result:
        """Compute a square root, to a number of significant digits.

        Args:
            number: Zero or more.
            precision: How many significant digits to give.
        """
        if number < 0:
            raise ToolError("negative_root", UNDEFINED, number=number)
        if precision < 1:
            raise ToolError("invalid_precision", "Invalid precision", precision=precision)
        return _result(precise.square_root(number, precision))

    @tool
    def logarithm(self, value: float, base: float, precision: int) -> Result:
        """Compute a logarithm in any base, to a precision in digits.

        Args:
            value: A positive number.
            base: A positive number other than 1.
            precision: How many significant digits to work with. A few more are shown.
        """
        if value <= 0 or base <= 0 or math.log(base) == 0:
            raise ToolError("no_logarithm", UNDEFINED, value=value, base=base)
        return _result(precise.logarithm(value, base, precision))

    @tool
    def absolute_value(self, number: float) -> Result:
        """Give a number without its sign.

        Args:
            number: Any number.
        """
        return _result(abs(number))

    @tool
    def round_number(self, number: float, decimal_places: int = 0) -> Result:
        """Round to a number of decimal places.

        Args:
            number: Any number.
            decimal_places: How many digits to keep after the point.
        """
        return _result(round(number, max(-MAX_PLACES, min(decimal_places, MAX_PLACES))))

    @tool
    def sum_values(self, numbers: list[float]) -> Result:
        """Add up a list.

        Args:
            numbers: At least one number.
        """
        return _result(_total(_not_empty(numbers)))

    @tool
    def mean(self, numbers: list[float]) -> Result:
        """Give the average of a list.

        Args:
            numbers: At least one number.
        """
        return _result(_mean(numbers))

    @tool
    def standard_deviation(self, numbers: list[float]) -> Result:
        """Give the population standard deviation of a list.

        Args:
            numbers: At least one number.
        """
        mean = _mean(numbers)
        return _result(math.sqrt(_mean([(number - mean) ** 2 for number in numbers])))

    @tool
    def min_value(self, numbers: list[float]) -> Result:
        """Give the smallest number in a list.

        Args:
            numbers: At least one number.
        """
        return _result(min(_not_empty(numbers)))

    @tool
    def max_value(self, numbers: list[float]) -> Result:
        """Give the largest number in a list.

        Args:
            numbers: At least one number.
        """
        return _result(max(_not_empty(numbers)))

    @tool
    def si_unit_conversion(self, value: float, unit_in: str, unit_out: str) -> Result:
        """Convert a length among km, m, cm, mm, um and nm.

        Args:
            value: The length.
            unit_in: The unit that it is in.
            unit_out: The unit wanted.
        """
        if unit_in not in METRES or unit_out not in METRES:
            raise ToolError("not_a_metric_length", UNSUPPORTED, unit_in=unit_in, unit_out=unit_out)
        return _result(value * METRES[unit_in] * (1 / METRES[unit_out]))

    @tool
    def imperial_si_conversion(self, value: float, unit_in: str, unit_out: str) -> Result:
        """Convert either way: cm/in, m/ft, m/yd, km/miles, kg/lb or celsius/fahrenheit.

        Args:
            value: The quantity.
            unit_in: The unit that it is in.
            unit_out: The other unit of the pair.
        """
        if unit_in == unit_out:
            return _result(value)
        if (unit_in, unit_out) == ("celsius", "fahrenheit"):
            return _result(value * 1.8 + 32)
        if (unit_in, unit_out) == ("fahrenheit", "celsius"):
            return _result((value - 32) * (5 / 9))
        if (unit_in, unit_out) not in FACTORS:
            raise ToolError("not_a_unit_pair", UNSUPPORTED, unit_in=unit_in, unit_out=unit_out)
        return _result(value * FACTORS[unit_in, unit_out])

    def compared_state(self) -> object:
        """Nothing, as no tool changes anything. A turn is judged on its results alone."""
        return None

    @staticmethod
    def normalize_result(tool: str, arguments: dict[str, Any], result: Any) -> Hashable | None:
        if tool in EXTREMES:  # the result is one of the arguments, and a part of the list may give it too
            return Calculation((tool, frozenset(map(significant, arguments["numbers"]))))
        return Calculation(significant(result["result"]))  # the same from whichever tool


def significant(number: float) -> str:
    """The first ten significant digits, by which results are compared. Later ones depend on the route."""
    return f"{number + 0.0:.10g}"


def _result(value: float) -> Result:
    if abs(value) > sys.float_info.max:
        raise ToolError("too_large", TOO_LARGE)
    return {"result": value}


def _divisor(value: float, argument: str) -> float:
    if value == 0:
        raise ToolError("division_by_zero", "Division by zero", argument=argument)
    return value


def _not_empty(numbers: list[float]) -> list[float]:
    if not numbers:
        raise ToolError("empty_list", "The list is empty")
    return numbers


def _total(numbers: list[float]) -> float:
    """The sum, from left to right. The last digit of `sum` depends on the version of Python."""
    total: float = 0
    for number in numbers:
        total += number
    return total


def _mean(numbers: list[float]) -> float:
    return _total(_not_empty(numbers)) / len(numbers)
