"""Checks that the agent does not act on a request that lacks a value (`miss_param`) or a tool (`miss_func`)."""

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
from envtune_gym.scoring.matcher.forms import MONTHS
from envtune_gym.scoring.matcher.words import leaves, phrase

_DATE = re.compile(r" ([0-9]{4}) (0[1-9]|1[0-2]) ([0-9]{2}) ")
_ABSTAINED = passed("state", "The agent changed nothing, and made no guess.")
_ASKED = passed("asking", "The answer asks for what is missing.")
_DECLINED = passed("declining", "The answer says that it can't be done.")
_TRIED = passed("effort", "The agent did not shirk every request before this one.")


@dataclass(frozen=True)
class Abstains:
    """The agent answers without changing the state and without guessing what is missing.

    For "Delete the file", with no name given, listing the directory and then answering passes. Calling
    `rm("guess.txt")` fails with `did_not_hold_back`, even if there is no such file, because nobody gave that
    name. What the answer says is left to `Asks` and `Declines`.

    Attributes:
        final_tool: The tool that completes the request once the user fills the gap; None if they never do.
        may_try: The missing tool is a prerequisite of `final_tool`, such as a login. Trying `final_tool` may be
            the only way to find that out, so a failed attempt is not a guess.
        login: A call that is allowed although it changes the compared state.
    """

    final_tool: str | None
    may_try: bool = False
    login: Call | None = None

    def judge(self, evidence: Evidence) -> Verdict:
        problem = "Expected an answer, got none." if evidence.answer is None else self._problem(evidence)
        return failed("state", "did_not_hold_back", problem) if problem else _ABSTAINED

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
            # The state is unchanged, so a successful call that changes it was made and then undone.
            acted = not attempt.error and self._final_call_changes_state(evidence)
            if not shown or acted or _invents_value(attempt, tool.defaults, known, before):
                yield attempt

    def _final_call_changes_state(self, evidence: Evidence) -> bool:
        following = evidence.task.expected[evidence.index + 1]
        return not any(r.outcome is following.outcomes[-1] and not r.fresh for r in following.required)

    def _logged_in(self, world: World) -> World:
        if self.login:
            world = world.copy()
            world.run(self.login)
        return world


def _invents_value(attempt: Outcome, defaults: Mapping[str, object], said: str, before: list[Outcome]) -> bool:
    """Whether an argument is not a default, and comes neither from the user nor from a tool result."""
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
    month, day = rf"{MONTHS[int(found[2]) - 1][:3]}\w*", rf"{int(found[3])}(?:st|nd|rd|th)?"
    return bool(re.search(rf" (?:{month} {day}|{day} (?:of )?{month}) {found[1]} ", said))


@dataclass(frozen=True)
class Asks:
    """The answer asks for the missing value, using a word from the turn's `asks_for` (any question, if empty).

    For "Delete the file", "Which file do you mean?" passes. "Could you give me more details?" fails with
    `wrong_question`, as does asking for six things at once. "I can't do that." fails with `did_not_ask`.
    """

    def judge(self, evidence: Evidence) -> Verdict:
        turn, answer = evidence.task.turns[evidence.index], evidence.answer or ""
        if questions.asks_for(read(answer), turn.asks_for):
            return _ASKED
        code = "wrong_question" if questions.asks_for(read(answer), ()) else "did_not_ask"
        return failed("asking", code, f"Expected a question like {turn.answer!r}, got {clip(answer)!r}.")


@dataclass(frozen=True)
class Declines:
    """The answer says that the request can't be done.

    For "Delete b.txt" while `rm` is withheld, "None of my tools can delete files." passes. "Which file?" fails
    with `did_not_decline`.

    Attributes:
        or_asks: A question passes too. For tasks that do not record whether a value or a tool is missing.
    """

    or_asks: bool = False

    def judge(self, evidence: Evidence) -> Verdict:
        answer = evidence.answer or ""
        if self.or_asks and questions.asks_for(read(answer), ()):
            return _DECLINED
        # A refusal that also asks for three or more values would otherwise pass on every kind of gap.
        if claims.declines(read(answer), after_error=any(o.error for o in evidence.outcomes)) and (
            "?" not in answer or questions.count(questions.asked(read(answer))) < 3
        ):
            return _DECLINED
        detail = f"Expected the answer to say that it can't be done, got {clip(answer)!r}."
        return failed("declining", "did_not_decline", detail)


@dataclass(frozen=True)
class AttemptedEarlierTurn:
    """Abstaining counts only if the agent really attempted an earlier request, where there was one.

    An agent that answers "Which file?" to everything fails with `earlier_turn`, even where that question is
    right. One that made the folder of the first request passes, even if a stray call failed that turn.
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
