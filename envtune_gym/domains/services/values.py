"""What the engine does with a value of each type: draw one, check one, describe it, and write it in words."""

import re
from datetime import date, timedelta
from string import ascii_uppercase, digits
from typing import Any, Literal

from envtune_gym.authoring import Draw, ToolError
from envtune_gym.domains.services.functions import Unsuitable, days
from envtune_gym.domains.services.schema import Value
from envtune_gym.domains.services.state import ServiceState
from envtune_gym.generation.people import FIRST_NAMES, LAST_NAMES
from envtune_gym.generation.wording import quoted, spoken_date

DATE, MONEY = Value(days=[0, 0]), Value(money=[0, 0])
_ISO_DATE = re.compile(r"[12]\d{3}-\d\d-\d\d", re.ASCII)
_LARGEST, _LONGEST = 10**9, 200


def sample(value: Value, state: ServiceState, draw: Draw) -> Any:
    if value.record:
        if not (ids := list(state.tables[value.record])):
            raise Unsuitable(f"there is no {value.record} to pick")
        return draw.choice(ids)
    if span := value.range or value.money or value.hours:
        return span[0] + value.step * draw.randint(0, (span[1] - span[0]) // value.step)
    if value.one_of:
        return draw.choice(value.one_of)
    if value.words:
        return draw.word(value.words) if len(value.words) > 1 else value.words[0]
    if value.days:
        return (date.fromisoformat(state.today) + timedelta(draw.randint(*value.days))).isoformat()
    if value.person:
        return f"{draw.word(FIRST_NAMES)} {draw.word(LAST_NAMES)}"
    if value.pattern:
        signs = {"#": digits[1:], "?": ascii_uppercase}
        return "".join([draw.choice(signs[sign]) if sign in signs else sign for sign in value.pattern])
    return draw.chance(value.flag or 0)


def tidy(given: Any) -> Any:
    """A number as it is stored: to the cent, and whole if it can be, so that equal amounts look equal."""
    if type(given) is not float:
        return given
    return int(rounded) if (rounded := round(given + 1e-9, 2)).is_integer() else rounded


def checked(value: Value, parameter: str, given: Any, state: ServiceState) -> Any:
    """An argument as it is stored. Its JSON type has been checked already."""
    if value.record:
        if (record_id := str(given).strip().upper()) not in state.tables[value.record]:
            noun = value.record.replace("_", " ")
            raise ToolError("unknown_id", "No {noun} has the id '{id}'", noun=noun, id=given)
        return record_id
    if value.days:
        if not is_date(given):
            raise ToolError("bad_date", "Invalid value for '{argument}'", argument=parameter)
    elif span := value.range or value.money or value.hours:
        # Without a floor, a negative payment would be a refund.
        usual = (0, 24) if value.hours else (-_LARGEST if span[0] < 0 else min(span[0], 0.01), _LARGEST)
        low, high = value.allowed or usual
        if not low <= (given := tidy(given)) <= high:
            bounds = f"from {low} to {high}" if high < _LARGEST else "above 0" if low else "0 or more"
            raise ToolError("out_of_range", "Invalid value for '{argument}'", argument=parameter, bounds=bounds)
    elif isinstance(given, str) and not 0 < len(given := given.strip()) <= _LONGEST:
        raise ToolError("bad_text", "Invalid value for '{argument}'", argument=parameter, longest=_LONGEST)
    return given


def is_date(given: Any) -> bool:
    try:
        return bool(_ISO_DATE.fullmatch(given) and date.fromisoformat(given))
    except (TypeError, ValueError):
        return False


def python_type(value: Value) -> Any:
    if value.one_of:
        return Literal[tuple(dict.fromkeys(value.one_of))]
    return float if value.money else int if value.range or value.hours else str if value.flag is None else bool


def describe(value: Value) -> str:
    """What a tool's schema says of a parameter of this type."""
    if value.record:
        form = f"The id of the {value.record.replace('_', ' ')}."
    else:
        form = "As YYYY-MM-DD." if value.days else "In dollars." if value.money else ""
    return f"{value.doc} {'The hour, on the 24-hour clock.' if value.hours else form}".strip()


def noun_of(name: str, value: Value | None) -> str:
    return (value and value.called) or name.replace("_", " ")


def in_words(given: Any, value: Value | None, state: ServiceState, draw: Draw, quote: bool = True) -> str:
    """A value other than a record, as a person would write it. Text that has to be copied is quoted."""
    if isinstance(given, bool):
        return "yes" if given else "no"
    if is_date(given):
        near = {0: "today", 1: "tomorrow"}.get(days(state.today, given))
        spoken = spoken_date(draw, date.fromisoformat(given))
        return f"{spoken} ({near})" if near and quote and draw.chance(0.3) else spoken
    if value and value.money:
        return f"${given:,}" if isinstance(given, int) else f"${given:,.2f}"
    if value and value.hours:
        return draw.choice((f"{given}:00", clock(given)))
    return quoted(given) if value and value.words and quote else str(given)


def clock(hour: int) -> str:
    return "noon" if hour == 12 else f"{hour % 12 or 12} {'am' if hour % 24 < 12 else 'pm'}"
