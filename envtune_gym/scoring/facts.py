"""The check that the answer states what was asked, and that a tool result supports it."""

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
from envtune_gym.scoring.matcher.words import leaves, phrase, plain
from envtune_gym.scoring.results import first_missing, has_same

_JSON_ENTRY = re.compile(r'("[^"\n]{1,80}":)\s*(?:"(?:[^"\\]|\\.)*+"|\[[^\]]*+\]|[^,{}\n]*)')
_STATED = passed("facts", "The answer states what was asked, and a result supports it.")


@dataclass(frozen=True)
class StatesFacts:
    """The answer states each fact of the turn, offers no rival value, and is supported by a tool result.

    For "How many lines has a.txt?", where it has 3:

    - "It has three lines." passes after `wc`, or after `cat` if the fact lists that among its `sources`.
    - "It has 3 words.", "Maybe 3." and the pasted JSON of `wc` fail with `wrong_answer`.
    - "It has 3 or 4 lines." fails with `hedged`.
    - "It has 3 lines." with no call that shows it fails with `unsupported`.

    If an earlier mistake of the agent's left the file with 5 lines, then 5 is the right answer, and 3 fails.
    """

    def judge(self, evidence: Evidence) -> Verdict:
        facts = evidence.task.turns[evidence.index].facts
        verdict = _judge(facts, evidence.expected, evidence)
        if evidence.off_track is None or (verdict.passed and (evidence.state_matches or not evidence.own)):
            return verdict
        if evidence.own is None:
            since = f"The state has been wrong since turn {evidence.off_track + 1}."
            return replace(verdict, detail=f"{verdict.detail} {since}")
        own = _facts_in_own_state(facts, evidence.expected, evidence.own)
        # A list may leave out what the agent added by mistake, but an outdated value is false.
        pairs = zip(facts, own, strict=True)
        if verdict.passed and all(old is new or isinstance(old.value, tuple) for old, new in pairs):
            return verdict
        return _judge(own, evidence.own, evidence)


def _judge(facts: Sequence[Fact], expected: Expected, evidence: Evidence) -> Verdict:
    answer = text = evidence.answer or ""
    if '":' in text:  # pasted JSON from a tool result does not count as an answer
        results = "".join([outcome.text for outcome in _successful(evidence.outcomes, evidence.earlier)])
        text = _JSON_ENTRY.sub(lambda entry: " " if entry[1] in results else entry[0], text)
    if problem := values.problem(facts, read(text), _Context(expected, evidence)):
        return failed("facts", problem.code, f"{problem.detail} The answer was {clip(answer)!r}.")
    if _is_a_bare_record(read(text), facts, evidence.outcomes):
        detail = f"Expected {show(facts[0].value)}, not every value of a record with no word on which is which."
        return failed("facts", "hedged", detail)
    if expected.required:
        for required in expected.required:
            if not has_same(required.outcome, evidence.outcomes):
                evidence = replace(evidence, outcomes=_without_echoes(evidence.outcomes, expected))
                break
        missing = first_missing(expected.required, evidence)
    else:  # the fact is in the result of a change, such as a new booking's id
        missing = expected.last_change
        missing = None if missing and has_same(missing, evidence.outcomes) else missing
    # Where many records share a value, such as a status, seeing it in another one would support a guess.
    exact = (
        missing
        and missing.domain
        and expected.required
        and evidence.world.owner(missing.call.name).only_own_results
    )
    for fact in facts:
        if missing and (exact or not _supported(fact, expected, evidence)):
            detail = f"Expected a look that shows {show(fact.value)}, such as {show_call(missing.call)}."
            return failed("facts", "unsupported", f"{detail} No result did.")
    return _STATED


def _is_a_bare_record(answer: Answer, facts: Sequence[Fact], outcomes: Sequence[Outcome]) -> bool:
    """Whether the answer has no word but a result's values, and two or more of them were not asked for."""
    if len(answer.words) < 3:
        return False
    texts = [outcome.text for outcome in _successful(outcomes)]
    raw = plain("".join(texts))
    if not all(word in raw for word in answer.words):  # nearly every answer leaves here, before any parsing
        return False
    records = [{phrase(str(leaf)) for leaf in leaves(from_json(text))} - {"  "} for text in texts]
    if not set(answer.words) <= {word for record in records for value in record for word in value.split()}:
        return False
    asked = "".join(phrase(str(item)) for fact in facts for item in leaves(fact.value))
    return any(
        sum(value not in asked for value in record) >= 2 and all(value in answer.spaced for value in record)
        for record in records
    )


def _without_echoes(outcomes: Sequence[Outcome], expected: Expected) -> list[Outcome]:
    """Drop calls that only return a number they were given, such as `add(42, 0)`.

    They would let the agent manufacture support for a guess. They are kept if a reference call does the same.
    """

    def echoes(outcome: Outcome) -> bool:
        if outcome.error or not outcome.text:
            return False
        result = list(leaves(from_json(outcome.text)))
        return (
            len(result) == 1 and type(result[0]) in (int, float) and result[0] in leaves(outcome.call.arguments)
        )

    return list(outcomes) if any(map(echoes, expected.outcomes)) else [o for o in outcomes if not echoes(o)]


def _supported(fact: Fact, expected: Expected, evidence: Evidence) -> bool:
    """Whether another result than the reference's shows the fact: one of its `sources`, or any that has it."""
    for call in fact.sources:
        outcome = expected.world.copy().run(call)
        if not outcome.error and first_missing([Required(outcome, fresh=False)], evidence) is None:
            return True
    results = list(map(_as_result, _successful(evidence.outcomes, evidence.earlier)))
    if isinstance(fact.value, tuple) and all(" " not in str(item) for item in fact.value):
        # A bare list of the right names among the wrong ones does not say which is which.
        right, wrong = set(fact.value), set(fact.rivals)
        found = [set(leaves(result.value)) - right for result in results]
        results = [result for result, rest in zip(results, found, strict=True) if not (rest and rest <= wrong)]
    return shown_by(fact, results)


def _successful(*outcomes: Sequence[Outcome]) -> Iterator[Outcome]:
    return (outcome for outcome in chain(*outcomes) if outcome.text and not outcome.error)


def _as_result(outcome: Outcome) -> Result:
    return Result(outcome.call.arguments, from_json(outcome.text))


class _Context(Struct):
    """The matcher's `Context` for a turn. Its parts are worked out on demand, as most answers need none."""

    _expected: Expected
    _evidence: Evidence

    def requests(self) -> list[str]:
        return self._evidence.requests

    def related(self) -> list[Result]:
        return list(map(_as_result, _successful(self._expected.outcomes, self._evidence.earlier)))

    def others(self) -> list[Result]:
        found, needed = [], self._expected.outcomes
        for outcome in self._evidence.outcomes:
            if outcome.text and not outcome.error and not has_same(outcome, needed):
                found.append(_as_result(outcome))
        return found


def _facts_in_own_state(facts: Sequence[Fact], expected: Expected, own: Expected) -> list[Fact]:
    """The facts as they are in the agent's own state, after an earlier mistake has changed it.

    The reference calls were run on both states. Each value is replaced by what stands in its place in `own`.
    """
    pairs = [
        (from_json(reference.text), from_json(actual.text))
        for reference, actual in zip(expected.outcomes[::-1], own.outcomes[::-1], strict=True)
        if reference.text != actual.text
    ]
    found = []
    for fact in facts:
        value = next((new for pair in pairs for new in _counterparts(fact.value, *pair)), fact.value)
        if value != fact.value:
            items = value if isinstance(value, tuple) else (value,)
            fact = replace(fact, value=value, also=(), rivals=tuple(r for r in fact.rivals if r not in items))
        found.append(fact)
    return found


def _counterparts(value: Any, reference: Any, actual: Any) -> Iterator[Any]:
    """What `actual` has in each place where `reference` has this value."""
    if isinstance(value, tuple):
        for reading, counterpart in zip(_as_lists(reference), _as_lists(actual), strict=False):
            if type(reference) is type(actual) and sorted(map(str, reading)) == sorted(map(str, value)):
                yield tuple(counterpart)
    elif reference == value and isinstance(reference, bool) == isinstance(value, bool):
        if isinstance(actual, bool | int | float | str):
            yield actual
    elif isinstance(reference, str) and isinstance(actual, str) and not isinstance(value, str):
        # A number inside a short text, such as "532 bytes".
        pairs = zip(numbers.find(Answer(reference)), numbers.find(Answer(actual)), strict=False)
        yield from (new.value for old, new in pairs if old.value == value and len(reference.split()) <= 2)
    if isinstance(reference, dict) and isinstance(actual, dict):
        for key in reference:
            if key in actual:
                yield from _counterparts(value, reference[key], actual[key])
    elif isinstance(reference, list) and isinstance(actual, list) and len(reference) == len(actual):
        for pair in zip(reference, actual, strict=True):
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
