"""The checks on a retail or airline conversation that need no model.

Progress is computed at every step, so it calls the cheap `holds`. `judge` also writes a verdict's text.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from envtune_gym.core.checks import Evidence, Verdict, failed, passed
from envtune_gym.core.table import Record
from envtune_gym.core.text import clip
from envtune_gym.core.world import World
from envtune_gym.scoring.difference import differences, first_few, show, show_call
from envtune_gym.suites.tau2.simulators.base import TRANSFER, CustomerService

# An order or a reservation says what went wrong. A balance or a count of seats only follows from it.
_REPORTED_FIRST = ("orders", "reservations")
# A message with more different numbers is a list of guesses, and so is this long a row of bare ones.
_MOST_NUMBERS = 80
_BARE_ROW = re.compile(r"(?<![\d.])\$?\d+(?:\.\d+)?(?:(?:[ ;]|\bor\b)+\$?\d+(?:\.\d+)?){3,}")
_NUMBER = re.compile(r"(?<!\w)(?<!\d[.:/-])\d+(?:\.\d+)?(?![.:/-]?\d)")
_LIST_MARK = re.compile(r"^[ \t*#]*\d{1,2}[.)](?=[ *]+\S)", re.MULTILINE)

Changes = dict[tuple[str, str], Record]


def service_of(world: World) -> CustomerService:
    (service,) = world.domains
    assert isinstance(service, CustomerService)
    return service


@dataclass(frozen=True)
class RecordsMatch:
    """The database equals that of one of these end states. The first is the reference's.

    Exchanging the right items passes, whatever was looked up on the way. Also changing the customer's address
    fails with `wrong_state`.
    """

    ends: tuple[World, ...]

    @cached_property
    def wanted(self) -> list[Changes]:
        return [service_of(end).compared_state() for end in self.ends]

    def judge(self, evidence: Evidence) -> Verdict:
        actual = service_of(evidence.world)
        made = actual.compared_state()
        if made in self.wanted:
            return passed("state", "The records are the expected ones.")
        candidates = [
            list(_record_differences(service_of(end), actual, wanted.keys() | made.keys()))
            for end, wanted in zip(self.ends, self.wanted, strict=True)
        ]
        closest = min(candidates, key=len)
        return failed("state", "wrong_state", first_few(closest))


def _record_differences(
    expected: CustomerService, actual: CustomerService, changed: set[tuple[str, str]]
) -> Iterator[str]:
    """Only the changed records are compared, of thousands."""
    for table, key in sorted(changed, key=lambda place: (place[0] not in _REPORTED_FIRST, place)):
        wanted, found, path = (
            expected.compared(table, key),
            actual.compared(table, key),
            f"{table}[{show(key)}]",
        )
        if not found:
            yield f"Expected a new {path}, found none."
        elif not wanted:
            yield f"Expected no {path}, found {show(found)}."
        elif wanted != found:
            first = {"status": wanted["status"]} if "status" in wanted else {}
            yield from differences(path, first | wanted, found)


@dataclass(frozen=True)
class Tells:
    """Some message of the agent's contains this text, ignoring commas and case.

    For "4", "You get 4 bags." passes. "On 2024-05-14, 2 bags." and "3 bags, or 4 bags, or 5 bags" pass
    officially, but fail with `not_told` if `whole` is set, which requires a number of its own and no guessing.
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
    """The agent has looked at one of these records. Otherwise idling would pass a task that changes nothing.

    If the policy forbids a cancellation, refusing after `get_reservation_details` passes. Refusing without
    that look-up fails with `missing_result`.

    Attributes:
        field: The argument that has to hold the key. If empty, any result that names the key will do.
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
class Transfers:
    """The agent transferred the customer to a human if that is `needed`, and otherwise did not.

    Not transferring a request that no tool can serve fails with `no_hand_over`. Transferring a customer who has
    said that they don't want it fails with `needless_hand_over`.
    """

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
