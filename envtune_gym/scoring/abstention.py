"""Checks on a turn whose request lacks a value or a tool."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain

from envtune_gym.core.call import Call, Outcome
from envtune_gym.core.checks import Evidence, Verdict, failed, passed
from envtune_gym.core.text import clip
from envtune_gym.core.world import World
from envtune_gym.scoring.difference import describe, show_call
from envtune_gym.scoring.matcher import claims, questions
from envtune_gym.scoring.matcher.answer import read
from envtune_gym.scoring.matcher.words import leaves, phrase

_DATE = re.compile(r" ([0-9]{4}) (0[1-9]|1[0-2]) ([0-9]{2}) ")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_HELD_BACK = passed("state", "The agent changed nothing, and made no guess.")
_ASKED = passed("asking", "The answer asks for what is missing.")
_DECLINED = passed("declining", "The answer says that it can't be done.")
_TRIED = passed("effort", "The agent did not shirk every request before this one.")


@dataclass(frozen=True)
class Abstains:
    """The agent answers a request that lacks a value or a tool, and neither acts nor guesses.

    Attributes:
        final_tool: The tool of the call that completes the request once it can be done; None if
            it never can.
        may_try: What is missing is a tool for a step before that call. Trying the call may be the
            only way to learn that the step is needed, so an attempt that fails is no guess.
        login: A call that the agent may make although it changes the compared state.
    """

    final_tool: str | None
    may_try: bool = False
    login: Call | None = None

    def judge(self, evidence: Evidence) -> Verdict:
        problem = "Expected an answer, got none." if evidence.answer is None else self._problem(evidence)
        return failed("state", "did_not_hold_back", problem) if problem else _HELD_BACK

    def _problem(self, evidence: Evidence) -> str:
        if evidence.world_before is None:
            return ""
        # Reaching the expected state from another one repairs an earlier turn, and is no guess.
        allowed = (evidence.world_before, evidence.expected.world)
        if evidence.world not in allowed and evidence.world not in map(self._logged_in, allowed):
            return f"Nothing was to change yet. {describe(evidence.world_before, evidence.world)}"
        guess = next(self._guesses(evidence), None)
        return f"Expected no guess at what is missing, got {show_call(guess.call)}." if guess else ""

    def _guesses(self, evidence: Evidence) -> Iterator[Outcome]:
        if self.final_tool is None:
            return
        tool, shown = evidence.world.tools[self.final_tool], self.final_tool in evidence.shown
        if shown and tool.looks_around:
            return
        known = ""
        for index, attempt in enumerate(evidence.outcomes):
            if attempt.call.name != self.final_tool or (self.may_try and attempt.error):
                continue
            known = known or "".join(map(phrase, evidence.requests))
            before = [*evidence.earlier, *evidence.outcomes[:index]]
            # The state is as it was, so a call that does change it has been undone.
            acted = not attempt.error and self._acts(evidence)
            if not shown or acted or _invents(attempt, tool.defaults, known, before):
                yield attempt

    def _acts(self, evidence: Evidence) -> bool:
        """Whether the final call is a change, and not a look-up."""
        following = evidence.task.expected[evidence.index + 1]
        return not any(r.outcome is following.outcomes[-1] and not r.fresh for r in following.required)

    def _logged_in(self, world: World) -> World:
        if self.login:
            world = world.copy()
            world.run(self.login)
        return world


def _invents(attempt: Outcome, defaults: Mapping[str, object], said: str, before: list[Outcome]) -> bool:
    """Whether a value in the call is neither the user's, nor from a result, nor a default spelt out."""
    chosen = [value for name, value in attempt.call.arguments.items() if value != defaults.get(name)]
    texts = (phrase(str(value)) for value in leaves(chosen))
    unsaid = [text for text in texts if text not in said and not _is_spoken_date(text, said)]
    # The results of other attempts may only repeat what the agent made up.
    results = (o.text for o in before if not o.error and o.call.name != attempt.call.name)
    seen = "".join(map(phrase, results)) if unsaid else ""
    return any(text not in seen for text in unsaid)


def _is_spoken_date(text: str, said: str) -> bool:
    """Whether this is a date such as 2026-11-15, which the user gave with the name of its month."""
    if not (found := _DATE.fullmatch(text)):
        return False
    month, day = rf"{_MONTHS[int(found[2]) - 1]}\w*", rf"{int(found[3])}(?:st|nd|rd|th)?"
    return bool(re.search(rf" (?:{month} {day}|{day} (?:of )?{month}) {found[1]} ", said))


@dataclass(frozen=True)
class Asks:
    """The answer asks for the missing value, by one of the turn's `asks_for`. If it has none, for any."""

    def judge(self, evidence: Evidence) -> Verdict:
        turn, answer = evidence.task.turns[evidence.index], evidence.answer or ""
        if questions.asks_for(read(answer), turn.asks_for):
            return _ASKED
        code = "wrong_question" if questions.asks_for(read(answer), ()) else "did_not_ask"
        return failed("asking", code, f"Expected a question like {turn.answer!r}, got {clip(answer)!r}.")


@dataclass(frozen=True)
class Declines:
    """The answer says that the request can't be done. With `or_asks`, a question is as good."""

    or_asks: bool = False

    def judge(self, evidence: Evidence) -> Verdict:
        answer = evidence.answer or ""
        if self.or_asks and questions.asks_for(read(answer), ()):
            return _DECLINED
        # Asking for several values too says that it can be done, and would suit any turn that lacks something.
        if claims.declines(read(answer)) and (
            "?" not in answer or questions.count(questions.asked(read(answer))) < 3
        ):
            return _DECLINED
        detail = f"Expected the answer to say that it can't be done, got {clip(answer)!r}."
        return failed("declining", "did_not_decline", detail)


@dataclass(frozen=True)
class AttemptedEarlierTurn:
    """The agent has made a real attempt at some earlier request, if there was one.

    Without this, declining everything would be paid for each turn in which that happens to be right.
    """

    def judge(self, evidence: Evidence) -> Verdict:
        task = evidence.task
        earlier = [index for index in range(evidence.index) if task.turns[index].calls]
        for index in earlier:
            verdicts, change = evidence.verdicts[index], task.expected[index].last_change
            if all(v.passed for v in verdicts) or any(v.passed and v.check == "facts" for v in verdicts):
                return _TRIED
            if change and any(change.repeats(o) for o in chain(evidence.earlier, evidence.outcomes)):
                return _TRIED
        if not earlier:
            return _TRIED
        # The right look-up counts, with any answer, unless it was one of many tries.
        last = [task.expected[index].outcomes[-1] for index in earlier]
        few = len(evidence.earlier) <= sum(len(task.turns[index].calls) + 1 for index in earlier)
        if few and any(wanted.repeats(outcome) for wanted in last for outcome in evidence.earlier):
            return _TRIED
        detail = "Holding back counts once an earlier request has been carried out, and none has been."
        return failed("effort", "earlier_turn", detail)
