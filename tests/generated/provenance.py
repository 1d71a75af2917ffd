"""Finds where an agent could get each argument of a reference solution, without seeing the generator."""

import json
import re
from datetime import date
from itertools import product
from typing import NamedTuple

from envtune_gym.generation.wording import MONTHS

NUMBER = re.compile(r"(?<![\w.])-?\d+(?:,\d{3})*(?:\.\d+)?")
NUMBER_WORDS = {
    "half": 0.5,
    "double": 2,
    "twice": 2,
    "two": 2,
    "three": 3,
    "four": 4,
    "five": 5,
    "percent": 100,
}


class Argument(NamedTuple):
    turn: int
    tool: str
    name: str
    value: object
    source: str | None  # request, docs, result, template or arithmetic; None if there is none
    domains: set  # those whose results hold the value


def trace(task):
    """Every value in the reference calls' arguments, with its source."""
    docs = {name: tool.doc for name, tool in task.world.tools.items()}
    said, results, recent, found = "", [], [], []
    for index, (turn, expected) in enumerate(zip(task.turns, task.expected, strict=True)):
        said += f"\n{turn.request}"
        recent = [*recent[-1:], numbers_in(turn.request)]
        for outcome in expected.outcomes:
            call = outcome.call
            for name, given in call.arguments.items():
                described = json.dumps(
                    [docs[call.name].description, docs[call.name].parameters["properties"][name]]
                )
                for value in leaves(given, keys=False):
                    operands = {number for numbers in recent for number in numbers} | numbers_in(described)
                    source, domains = _source(value, said, described, results, operands)
                    found.append(Argument(index, call.name, name, value, source, domains))
            values = list(leaves(json.loads(outcome.text), keys=True))
            results += [(outcome.domain, value) for value in values]
            # Any value could be made from the hundreds of numbers in a padded result.
            numbers = {number for value in values for number in numbers_in(value)}
            recent[-1] |= numbers if len(numbers) <= 40 else set()
    return found


def leaves(value, keys):
    if isinstance(value, dict):
        value = [*value.values(), *(value if keys else ())]
    if isinstance(value, list):
        for item in value:
            yield from leaves(item, keys)
    elif value is not None and not isinstance(value, bool):
        yield value


def numbers_in(value):
    if not isinstance(value, str):
        return {value}
    words = {number for word, number in NUMBER_WORDS.items() if mentions(value.lower(), word)}
    return (
        {float(text.replace(",", "")) for text in NUMBER.findall(value)}
        | words
        | ({100} if "%" in value else set())
    )


def mentions(text, value):
    return re.search(rf"(?<!\w){re.escape(value)}(?!\w)", text) is not None


def _source(value, said, described, results, operands):
    if isinstance(value, str) and _is_said(value, said):
        return "request", set()
    if isinstance(value, str) and " " not in value and mentions(described, value):
        return "docs", set()
    number = float(value) if isinstance(value, str) and NUMBER.fullmatch(value) and "," not in value else value
    if not isinstance(number, str) and number in numbers_in(said):
        return "request", set()
    if domains := {domain for domain, result in results if _holds(result, value) or _holds(result, number)}:
        return "result", domains
    if not isinstance(number, str):
        if number in numbers_in(described):
            return "docs", set()
        sums = (c for a, b in product(operands, repeat=2) for c in (a + b, a - b, a * b, a / b if b else a))
        return "arithmetic" if any(_rounds_to(c, number) or c // 1 == number for c in sums) else None, set()
    for before, after in re.findall(r'"([^"\n]*)___([^"\n]*)"', said):
        if value.startswith(before) and value.endswith(after):
            source, domains = _source(value[len(before) : len(value) - len(after)], "", "", results, set())
            if source:
                return "template", domains
    return None, set()


def _is_said(value, said):
    if " " in value:  # free text has to be in quotes, and only a proper name may do without
        is_name = all(word[0].isupper() for word in value.split()) and mentions(said, value)
        return is_name or f'"{value}"' in said or f"'{value}'" in said
    if re.fullmatch(r"\d{4}-\d\d-\d\d", value):
        day = date.fromisoformat(value)
        month = MONTHS[day.month - 1]
        return any(
            mentions(said, s)
            for s in (value, f"{month} {day.day}, {day.year}", f"{day.day} {month} {day.year}")
        )
    return mentions(said, value.lstrip("@#"))


def _holds(result, value):
    if isinstance(value, str):
        return isinstance(result, str) and mentions(result, value.lstrip("@#"))
    return any(_rounds_to(number, value) for number in numbers_in(result))


def _rounds_to(number, value):
    return (
        number == value
        or any(round(number, places) == value for places in range(3))
        or abs(number - value) < 1e-9
    )
