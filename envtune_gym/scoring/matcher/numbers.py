"""Finds the numbers in a text, and compares them with a value, allowing for rounding."""

import re

from msgspec import Struct

from envtune_gym.scoring.matcher.answer import Answer

# Fewer significant digits than this would let a rough guess pass.
_LEAST_DIGITS = 3
# It opens with a digit, which `re` can skip ahead to. What stands before that is looked at afterwards.
_NUMBER = re.compile(
    r"(\d(?<!\w\d)(?<!\w\.\d)(?:\d{0,2}(?:,\d{3})+(?!\d)|\d*))(\.\d+)?"
    r"(e[+-]?\d{1,2}\b| (?:thousand|million|billion)\b)?(?![\d_]|\.\w)"
)
_MINUS = re.compile(r"(?<![\w)%-])-\$?$")
# Digits that are no quantity: the marks of a numbered list, dates and times of day.
_LIST_MARK = re.compile(r"(?m)^[ \t*#]*\d{1,3}[.)](?=[ \t*]+\S)")
_DATE_OR_TIME = re.compile(r"\d(?<!\w\d)(?:\d{3}-\d\d-\d\d|\d?(?::\d\d){1,2})\b")
_SCALES = {" thousand": 3, " million": 6, " billion": 9}
_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBER_WORDS = {word: value for value, word in enumerate(_SMALL.split())}
NUMBER_WORDS |= {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
NUMBER_WORDS |= {"single": 1, "once": 1, "twice": 2, "dozen": 12}
_SPELT = re.compile(
    rf"\b(?:({_TENS.replace(' ', '|')})[ -](?=one|two|three|four|five|six|seven|eight|nine))?"
    rf"(?<!the )(?<!which )(?<!that )(?<!this )(?<!each )(?<!no )(?<!any )({'|'.join(NUMBER_WORDS)})\b(?! of\b"
    r"|[ -]way\b)"
)
_PRONOUN_ONE = re.compile(r"\b((?:the|an?|your|my) (?!only|number|priority)[a-z-]+) one\b(?![ -]\w)")
_SPELLINGS = frozenset((*NUMBER_WORDS, "minus", "negative"))
_MOST_DIGITS = 60


class Number(Struct, frozen=True):
    """A number as it was written, and where.

    Attributes:
        step: The unit of its last digit.
        text: The whole text that it stands in, with every number in digits.
    """

    value: float
    step: float
    start: int
    end: int
    text: str

    @property
    def written(self) -> str:
        return self.text[self.start : self.end]

    def matches(self, value: float, exact: bool = False) -> bool:
        """Whether it is this value or, unless `exact`, that value rounded to cents or to three or more digits.

        For 1234.567, "1,234.57" and "1235" match, and "1,200" does not.
        """
        gap = abs(self.value - value)
        if gap <= abs(value) * 1e-11:
            return True
        if not exact and 0 < abs(value) - abs(self.value) < self.step <= abs(value) / 1000 and gap < self.step:
            return True  # cut off, and not rounded
        if exact or gap > self.step * 0.5000001:
            # More digits than the tool gave, as when the last step of a sum is done by hand.
            return not exact and value != int(value) and gap <= abs(value) * 1e-6
        return abs(self.value) >= self.step * 10 ** (_LEAST_DIGITS - 1) or (
            self.step <= 0.01 <= abs(value) / 10
        )


def with_digits(plain_text: str) -> str:
    """Rewrite spelt-out numbers up to 99 in digits: "minus forty" becomes "-40"."""
    text = _PRONOUN_ONE.sub(r"\1", plain_text)  # as in "the late one, $399"
    spelt = _SPELT.sub(lambda found: str(NUMBER_WORDS.get(found[1], 0) + NUMBER_WORDS[found[2]]), text)
    return re.sub(r"(?<![\d%)] )\b(?:minus|negative) (?=\$?\d)", "-", spelt)


def find(answer: Answer) -> list[Number]:
    text = answer.text if _SPELLINGS.isdisjoint(answer.words) else with_digits(answer.text)
    if "\n" in text:
        text = _LIST_MARK.sub(_blank, text)
    if ":" in text or "-" in text:
        text = _DATE_OR_TIME.sub(_blank, text)
    numbers = []
    for found in _NUMBER.finditer(text):
        (digits, decimals, scale), (start, end) = found.groups(""), found.span()
        if end - start <= _MOST_DIGITS:
            if text[start - 1 : start] == "." and not decimals and "," not in digits:
                digits, decimals, start = "0", f".{digits}", start - 1
            value, step = float(digits.replace(",", "") + decimals), 10.0 ** (1 - len(decimals or "."))
            if scale:
                factor = 10.0 ** (_SCALES.get(scale) or int(scale[1:]))
                value, step = value * factor, step * factor
            if "-" in text and (minus := _MINUS.search(text, max(0, start - 2), start)):
                value, start = -value, minus.start()
            numbers.append(Number(value, step, start, end, text))
    return numbers


def _blank(found: re.Match[str]) -> str:
    return " " * len(found[0])
