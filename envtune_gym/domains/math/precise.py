"""Results at a chosen precision, up to that of a float. They use no context that threads share."""

import math
from decimal import ROUND_HALF_EVEN, ROUND_HALF_UP, Context, Decimal

_MAX_DIGITS = 30
_BITS_PER_DIGIT = math.log2(10)


def square_root(number: float, digits: int) -> float:
    return float(Context(prec=min(digits, _MAX_DIGITS), rounding=ROUND_HALF_EVEN).sqrt(Decimal(number)))


def logarithm(value: float, base: float, digits: int) -> float:
    """BFCL's figure: each step is rounded to the bits of one more digit, and three more are shown."""
    digits = min(digits, _MAX_DIGITS)
    bits = max(1, round((digits + 1) * _BITS_PER_DIGIT))

    def cut(number: float) -> float:
        fraction, exponent = math.frexp(number)
        return math.ldexp(round(math.ldexp(fraction, bits)), exponent - bits)

    result = cut(cut(math.log(value)) / cut(math.log(base)))
    return float(Context(prec=max(1, digits) + 3, rounding=ROUND_HALF_UP).create_decimal_from_float(result))
