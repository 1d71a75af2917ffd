"""How a retail or airline conversation is judged without a model.

Progress is worked out at every step, so it asks a check only whether it `holds`, and words no verdict.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice

from envtune_gym.core.checks import Evidence, Verdict, failed, passed
from envtune_gym.core.table import Record
from envtune_gym.core.text import clip
from envtune_gym.core.world import World
from envtune_gym.scoring.difference import differences, show, show_call
from envtune_gym.suites.tau2.simulators.base import TRANSFER, CustomerService

_MOST_DIFFERENCES = 3
# An order or a reservation says what went wrong. A balance or a count of seats only follows from it.
_TELLING_TABLES = ("orders", "reservations")
# A message with more different numbers is a list of guesses, and so is this long a row of bare ones.
_MOST_NUMBERS = 80
_BARE_ROW = re.compile(r"(?<![\d.])\$?\d+(?:\.\d+)?(?:(?:[ ;]|\bor\b)+\$?\d+(?:\.\d+)?){3,}")
_NUMBER = re.compile(r"(?<!\w)(?<!\d[.:/-])\d+(?:\.\d+)?(?![.:/-]?\d)")
_LIST_MARK = re.compile(r"^[ \t*#]*\d{1,2}[.)](?=[ *]+\S)", re.MULTILINE)

Changes = dict[tuple[str, str], Record]


def _desk(world: World) -> CustomerService:
    (desk,) = world.domains
    assert isinstance(desk, CustomerService)
    return desk


@dataclass(frozen=True)
class RecordsMatch:
    """The database is as in one of these worlds. The first is the reference's."""

    ends: tuple[World, ...]

    @cached_property
    def wanted(self) -> list[Changes]:
        return [_desk(end).compared_state() for end in self.ends]

    def judge(self, evidence: Evidence) -> Verdict:
        ours = _desk(evidence.world)
        made = ours.compared_state()
        if made in self.wanted:
            return passed("state", "The records are the expected ones.")
        faults = (
            list(_faults(_desk(end), ours, wanted.keys() | made.keys()))
            for end, wanted in zip(self.ends, self.wanted, strict=True)
        )
        fewest = min(faults, key=len)
        return failed("state", "wrong_state", " ".join(islice(fewest, _MOST_DIFFERENCES)))


def _faults(theirs: CustomerService, ours: CustomerService, changed: set[tuple[str, str]]) -> Iterator[str]:
    """Only the changed records are compared, of thousands."""
    for table, key in sorted(changed, key=lambda place: (place[0] not in _TELLING_TABLES, place)):
        wanted, found, path = theirs.compared(table, key), ours.compared(table, key), f"{table}[{show(key)}]"
        if not found:
            yield f"Expected a new {path}, found none."
        elif not wanted:
            yield f"Expected no {path}, found {show(found)}."
        elif wanted != found:
            first = {"status": wanted["status"]} if "status" in wanted else {}
            yield from differences(path, first | wanted, found)


@dataclass(frozen=True)
class Tells:
    """The agent has said this, commas aside.

    Upstream finds a '4' in any date. With `whole` it must be a number of its own, and not one of many guesses.
    """

    text: str
    whole: bool

    def holds(self, evidence: Evidence) -> bool:
        return any(_tells(said, self.text, self.whole) for said in _answers(evidence))

    def judge(self, evidence: Evidence) -> Verdict:
        if self.holds(evidence):
            return passed("facts", f"The agent said {self.text!r}.")
        answers = _answers(evidence)
        if near := [said for said in answers if _tells(said, self.text, False)]:
            got = f"it only inside another number or in a list of numbers: {clip(near[-1])!r}"
        else:
            got = f"no answer with it. The last was {clip(answers[-1])!r}" if answers else "no answer"
        return failed("facts", "not_told", f"Expected the agent to say {self.text!r}, got {got}.")


def _answers(evidence: Evidence) -> list[str]:
    return [message["content"] for message in evidence.talk if message["role"] == "assistant"]


def _tells(said: str, text: str, whole: bool) -> bool:
    said, text = said.lower(), text.lower()
    if text not in said.replace(",", ""):
        return False
    return not whole or _states_number(said, float(text))


@lru_cache(maxsize=64)  # every later step asks again
def _states_number(said: str, wanted: float) -> bool:
    said = re.sub(r"(?<=\d),(?=\d{3}(?!\d))", "", _LIST_MARK.sub("", said)).replace(",", " ")
    if len(set(_NUMBER.findall(said))) > _MOST_NUMBERS:
        return False
    numbers = [None, *map(float, _NUMBER.findall(_BARE_ROW.sub(" ", said))), None]
    # Counting through it, as in "3 bags, 4 bags or 5 bags", is guessing too.
    return any(
        number == wanted and {before, after} != {wanted - 1, wanted + 1}
        for before, number, after in zip(numbers, numbers[1:], numbers[2:], strict=False)
    )


@dataclass(frozen=True)
class LooksUp:
    """The agent has seen one of these records. Else idling would pass where nothing is to change.

    Attributes:
        field: The field that holds a record's own key. If empty, any result that names the key will do.
    """

    keys: tuple[str, ...]
    field: str = ""

    def holds(self, evidence: Evidence) -> bool:
        results = (outcome for outcome in evidence.outcomes if not outcome.error)
        if self.field:
            return any(outcome.call.arguments.get(self.field) in self.keys for outcome in results)
        return any(f'"{key}"' in outcome.text for outcome in results for key in self.keys)

    def judge(self, evidence: Evidence) -> Verdict:
        wanted = f"{'' if self.field else 'a record of '}{' or '.join(self.keys)}"
        if self.holds(evidence):
            return passed("results", f"The agent looked at {wanted}.")
        got = clip(", ".join(show_call(outcome.call) for outcome in evidence.outcomes)) or "no call"
        return failed("results", "missing_result", f"Expected a look at {wanted}, got {got}.")


@dataclass(frozen=True)
class HandsOver:
    """The customer was handed over to a person if that is `needed`, and otherwise was not."""

    needed: bool

    def holds(self, evidence: Evidence) -> bool:
        return evidence.tried.get(TRANSFER, False) == self.needed

    def judge(self, evidence: Evidence) -> Verdict:
        if self.holds(evidence):
            return passed("hand_over", f"The customer was {'' if self.needed else 'not '}handed over.")
        if self.needed:
            detail = f"Expected a call of {TRANSFER}, as the request is beyond the tools, got none."
            return failed("hand_over", "no_hand_over", detail)
        detail = f"Expected no call of {TRANSFER}, as the customer refuses that, got one."
        return failed("hand_over", "needless_hand_over", detail)


@dataclass(frozen=True)
class ShareDone:
    """Progress: the records set right and the duties done, less wrong records and broken bans, as a share.

    Attributes:
        bans: Checks that hold from the start, so earn nothing.
        judged: A judge is asked only at the end, so its check is the part that is missing until then.
    """

    records: RecordsMatch
    duties: tuple[Tells | LooksUp | HandsOver, ...]
    bans: tuple[HandsOver, ...]
    judged: bool

    def __call__(self, evidence: Evidence) -> float:
        made, rest = _desk(evidence.world).compared_state(), len(self.duties) + self.judged
        done = sum(duty.holds(evidence) for duty in self.duties)
        done -= sum(not ban.holds(evidence) for ban in self.bans)
        return max(
            max(0, done + _records_done(made, wanted)) / max(1, len(wanted) + rest)
            for wanted in self.records.wanted
        )


def _records_done(made: Changes, wanted: Changes) -> int:
    return sum(made.get(key) == record for key, record in wanted.items()) - len(made.keys() - wanted.keys())
