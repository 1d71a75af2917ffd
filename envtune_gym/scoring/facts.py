"""The check that the answer states what was asked, and that the agent had seen it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from envtune_gym.core.call import Outcome
from envtune_gym.core.checks import Evidence, Verdict, failed, passed
from envtune_gym.core.expected import Expected, Required
from envtune_gym.core.fact import Fact
from envtune_gym.core.text import clip, from_json
from envtune_gym.scoring.difference import show, show_call
from envtune_gym.scoring.matcher import numbers, values
from envtune_gym.scoring.matcher.answer import Answer, read
from envtune_gym.scoring.matcher.context import Result, shown_by
from envtune_gym.scoring.matcher.words import leaves
from envtune_gym.scoring.results import first_missing

_JSON_ENTRY = re.compile(r'("[^"\n]{1,80}":)\s*(?:"(?:[^"\\]|\\.)*+"|\[[^\]]*+\]|[^,{}\n]*)')
_STATED = passed("facts", "The answer states what was asked, and a result supports it.")


@dataclass(frozen=True)
class StatesFacts:
    """The answer states each of the turn's facts and no rival, and a result that the agent saw supports it."""

    def judge(self, evidence: Evidence) -> Verdict:
        facts = evidence.task.turns[evidence.index].facts
        verdict = _judge(facts, evidence.expected, evidence)
        if evidence.off_track is None or (verdict.passed and (evidence.state_matches or not evidence.own)):
            return verdict
        if evidence.own is None:
            since = f"The state has been wrong since turn {evidence.off_track + 1}."
            return replace(verdict, detail=f"{verdict.detail} {since}")
        own = in_own_world(facts, evidence.expected, evidence.own)
        # A list may leave out what the agent added by mistake, but an outdated value is false.
        pairs = zip(facts, own, strict=True)
        if verdict.passed and all(old is new or isinstance(old.value, tuple) for old, new in pairs):
            return verdict
        return _judge(own, evidence.own, evidence)


def _judge(facts: Sequence[Fact], expected: Expected, evidence: Evidence) -> Verdict:
    answer = text = evidence.answer or ""
    if '":' in text:  # a raw result tells a user nothing, and pasting it takes no understanding
        results = "".join([outcome.text for outcome in _worked(evidence.outcomes, evidence.earlier)])
        text = _JSON_ENTRY.sub(lambda entry: " " if entry[1] in results else entry[0], text)
    if problem := values.problem(facts, read(text), _Context(expected, evidence)):
        return failed("facts", problem.code, f"{problem.detail} The answer was {clip(answer)!r}.")
    if expected.required:
        for required in expected.required:
            if not _has_same(required.outcome, evidence.outcomes):
                evidence = replace(evidence, outcomes=_without_echoes(evidence.outcomes, expected))
                break
        missing = first_missing(expected.required, evidence)
    else:  # a change gives the fact, as a booking gives its id
        missing = expected.last_change
        missing = None if missing and _has_same(missing, evidence.outcomes) else missing
    for fact in facts:
        if missing and not _supported(fact, expected, evidence):
            detail = f"Expected a look that shows {show(fact.value)}, such as {show_call(missing.call)}."
            return failed("facts", "unsupported", f"{detail} No result did.")
    return _STATED


def _without_echoes(outcomes: Sequence[Outcome], expected: Expected) -> list[Outcome]:
    """A call that hands back the number it was given has shown nothing, unless the reference's does too."""

    def echoes(outcome: Outcome) -> bool:
        if outcome.error or not outcome.text:
            return False
        result = list(leaves(from_json(outcome.text)))
        return (
            len(result) == 1 and type(result[0]) in (int, float) and result[0] in leaves(outcome.call.arguments)
        )

    return list(outcomes) if any(map(echoes, expected.outcomes)) else [o for o in outcomes if not echoes(o)]


def _has_same(wanted: Outcome, outcomes: Sequence[Outcome]) -> bool:
    for outcome in outcomes:  # noqa: SIM110, as it is on the path of every step
        if outcome.text == wanted.text and outcome.repeats(wanted):
            return True
    return False


def _supported(fact: Fact, expected: Expected, evidence: Evidence) -> bool:
    for call in fact.sources:
        outcome = expected.world.copy().run(call)
        if not outcome.error and first_missing([Required(outcome, fresh=False)], evidence) is None:
            return True
    results = list(map(_as_result, _worked(evidence.outcomes, evidence.earlier)))
    if isinstance(fact.value, tuple) and all(" " not in str(item) for item in fact.value):
        # A bare list of the right names among the wrong ones does not say which is which.
        right, wrong = set(fact.value), set(fact.rivals)
        found = [set(leaves(result.value)) - right for result in results]
        results = [result for result, rest in zip(results, found, strict=True) if not (rest and rest <= wrong)]
    return shown_by(fact, results)


def _worked(*outcomes: Sequence[Outcome]) -> Iterator[Outcome]:
    return (outcome for outcome in chain(*outcomes) if outcome.text and not outcome.error)


def _as_result(outcome: Outcome) -> Result:
    return Result(outcome.call.arguments, from_json(outcome.text))


class _Context(Struct):
    """What the matcher may want to know besides the answer. Most answers need none of it."""

    _expected: Expected
    _evidence: Evidence

    def requests(self) -> list[str]:
        return self._evidence.requests

    def related(self) -> list[Result]:
        return list(map(_as_result, _worked(self._expected.outcomes, self._evidence.earlier)))

    def others(self) -> list[Result]:
        found, needed = [], self._expected.outcomes
        for outcome in self._evidence.outcomes:
            if outcome.text and not outcome.error and not _has_same(outcome, needed):
                found.append(_as_result(outcome))
        return found


def in_own_world(facts: Sequence[Fact], expected: Expected, own: Expected) -> list[Fact]:
    """The facts as an earlier slip has made them: each is what now stands in its place in the results."""
    pairs = [
        (from_json(theirs.text), from_json(ours.text))
        for theirs, ours in zip(expected.outcomes[::-1], own.outcomes[::-1], strict=True)
        if theirs.text != ours.text
    ]
    found = []
    for fact in facts:
        value = next((new for pair in pairs for new in _counterparts(fact.value, *pair)), fact.value)
        if value != fact.value:
            items = value if isinstance(value, tuple) else (value,)
            fact = replace(fact, value=value, also=(), rivals=tuple(r for r in fact.rivals if r not in items))
        found.append(fact)
    return found


def _counterparts(value: Any, theirs: Any, ours: Any) -> Iterator[Any]:
    """What `ours` has wherever `theirs` has this value."""
    if isinstance(value, tuple):
        for reading, counterpart in zip(_as_lists(theirs), _as_lists(ours), strict=False):
            if type(theirs) is type(ours) and sorted(map(str, reading)) == sorted(map(str, value)):
                yield tuple(counterpart)
    elif theirs == value and isinstance(theirs, bool) == isinstance(value, bool):
        if isinstance(ours, bool | int | float | str):
            yield ours
    elif (
        isinstance(theirs, str) and isinstance(ours, str) and not isinstance(value, str)
    ):  # such as "532 bytes"
        pairs = zip(numbers.find(Answer(theirs)), numbers.find(Answer(ours)), strict=False)
        yield from (new.value for old, new in pairs if old.value == value and len(theirs.split()) <= 2)
    if isinstance(theirs, dict) and isinstance(ours, dict):
        for key in theirs:
            if key in ours:
                yield from _counterparts(value, theirs[key], ours[key])
    elif isinstance(theirs, list) and isinstance(ours, list) and len(theirs) == len(ours):
        for pair in zip(theirs, ours, strict=True):
            yield from _counterparts(value, *pair)


def _as_lists(result: Any) -> Iterator[list[Any]]:
    """The lists that a fact may be made of: a text's lines, a list's items, or one field of its records."""
    if isinstance(result, str):
        yield result.splitlines()
    elif isinstance(result, dict):
        yield list(result)
    elif isinstance(result, list):
        if all(isinstance(item, int | float | str) for item in result):
            yield result
        elif all(isinstance(item, dict) for item in result):
            for key in result[0]:
                yield [item[key] for item in result if isinstance(item.get(key), int | float | str)]
