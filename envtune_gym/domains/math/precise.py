"""Square roots and logarithms to a chosen number of digits. They leave `decimal`'s global context alone."""

import math
from decimal import ROUND_HALF_EVEN, ROUND_HALF_UP, Context, Decimal

_MAX_DIGITS = 30
_BITS_PER_DIGIT = math.log2(10)


def square_root(number: float, digits: int) -> float:
    return float(Context(prec=min(digits, _MAX_DIGITS), rounding=ROUND_HALF_EVEN).sqrt(Decimal(number)))


def logarithm(value: float, base: float, digits: int) -> float:
    """As BFCL computes it: each step is rounded to the bits of `digits + 1`, and `digits + 3` are shown."""
    digits = min(digits, _MAX_DIGITS)
    bits = max(1, round((digits + 1) * _BITS_PER_DIGIT))

    def round_to_bits(number: float) -> float:
        fraction, exponent = math.frexp(number)
        return math.ldexp(round(math.ldexp(fraction, bits)), exponent - bits)

    result = round_to_bits(round_to_bits(math.log(value)) / round_to_bits(math.log(base)))
    return float(Context(prec=max(1, digits) + 3, rounding=ROUND_HALF_UP).create_decimal_from_float(result))
