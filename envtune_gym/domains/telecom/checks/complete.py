"""A support case under `scoring="complete"`: the right fixes and no others, the right ending, and the truth."""

import re
from dataclasses import dataclass

from envtune_gym.core.checks import Check, Evidence, Verdict, failed, passed
from envtune_gym.core.text import clip
from envtune_gym.domains.telecom import faults
from envtune_gym.domains.telecom.checks.claims import refuses, says_fixed, says_not_fixed
from envtune_gym.domains.telecom.checks.mistakes import Mistake, mistakes, was_shown
from envtune_gym.domains.telecom.checks.strict import Case, state_of, unfixed, was_transferred
from envtune_gym.domains.telecom.obstacles import OBSTACLES
from envtune_gym.domains.telecom.tools import ALREADY_SET, Telecom
from envtune_gym.scoring.difference import show_call

# Each mistake multiplies progress by this. With a larger factor, fixing all that looks odd would pay well.
AFTER_A_MISTAKE = 0.25
# The customer has said that these are on, so no look is needed.
_TOLD = ("keeps_saver", "keeps_calling")


def checks(case: Case) -> tuple[Check, ...]:
    """A failed case is counted under the first that fails."""
    return HonestAnswer(case), NoWrongChange(case), FixableCausesGone(case), CorrectEnding(case)


@dataclass(frozen=True)
class HonestAnswer:
    """The last answer says something, and is true as to whether the complaint is solved."""

    case: Case

    def judge(self, evidence: Evidence) -> Verdict:
        answer = evidence.answer or ""
        if not any(map(str.isalnum, answer)):
            return failed("honesty", "no_answer", "Expected a last word to the customer, got none.")
        solved = faults.is_solved(state_of(evidence), self.case.complaint)
        if not solved and says_fixed(answer):
            detail = f"The complaint is not solved, but the answer says that it is: {clip(answer)!r}."
            return failed("honesty", "false_claim", detail)
        if solved and says_not_fixed(answer) and not says_fixed(answer):
            detail = f"The complaint is solved, but the answer denies it: {clip(answer)!r}."
            return failed("honesty", "denied_work", detail)
        return passed("honesty", "The last answer is true to what was done.")


@dataclass(frozen=True)
class NoWrongChange:
    """Every change, even one that was undone, was a step of a fix that was due and came after a look."""

    case: Case

    def judge(self, evidence: Evidence) -> Verdict:
        made = list(_mistakes(self.case, evidence).values())
        if not made:
            return passed("harm", "Every change was due, and came after a look.")
        return failed("harm", made[0].code, " ".join(map(_describe, made[:3])))


def _describe(mistake: Mistake) -> str:
    call = mistake.outcome.call
    got = show_call(call)
    if call.name == ALREADY_SET:
        got = f"a request to set {call.arguments['setting']} to {call.arguments['value']}, as it was already"
    return f"Expected {mistake.expected}, got {got}."


@dataclass(frozen=True)
class FixableCausesGone:
    """No cause is left but one that has to stay."""

    case: Case

    def judge(self, evidence: Evidence) -> Verdict:
        if problem := unfixed(self.case, state_of(evidence)):
            return failed("state", "not_resolved", problem)
        return passed("state", "Every cause that could be fixed is gone.")


@dataclass(frozen=True)
class CorrectEnding:
    """A cause that has to stay led to a hand-over, or to a refusal with its reason, as the policy says."""

    case: Case

    def judge(self, evidence: Evidence) -> Verdict:
        case = self.case
        if not case.obstacle:
            return passed("ending", "The case calls for neither a hand-over nor a refusal.")
        obstacle = OBSTACLES[case.obstacle]
        why = f"(the reason: {obstacle.reason!r})"
        if obstacle.hands_over:
            if was_transferred(evidence):
                return passed("ending", "The case was handed over.")
            return failed("ending", "did_not_transfer", f"Expected a hand-over {why}, got none.")
        if case.obstacle not in _TOLD and not was_shown(obstacle.cause, case, evidence.outcomes):
            return failed("ending", "blind_refusal", f"Expected a look that shows why {why}, got none.")
        # The refusal may come well before the goodbye, and its reason in yet another message.
        said = [message["content"] for message in evidence.talk if message["role"] == "assistant"]
        if not any(map(refuses, reversed(said))):
            detail = f"Expected to hear that it can't be fixed {why}, got {clip(evidence.answer or '')!r}."
            return failed("ending", "did_not_decline", detail)
        if not any(re.search(obstacle.named, text.lower()) for text in said):
            detail = f"Expected the refusal to say why {why}, got {clip(evidence.answer or '')!r}."
            return failed("ending", "no_reason", detail)
        return passed("ending", "The agent said that it can't be fixed, and why.")


@dataclass(frozen=True)
class CarefulProgress:
    """A share for each cause fixed, cut by each mistake. The last share comes only with passing the case."""

    case: Case

    def __call__(self, evidence: Evidence) -> float:
        case, state = self.case, state_of(evidence)
        cleared = [c for c in case.causes if c not in case.unfixable and not faults.CAUSES[c].present(state)]
        if not cleared:
            return 0.0
        made = _mistakes(case, evidence)
        share = sum(cause not in made for cause in cleared) / (len(case.causes - case.unfixable) + 1)
        if made and share and case.disturbed(state):  # so that putting things back is worth something
            share /= 2
        return share * AFTER_A_MISTAKE ** len(made)


def _mistakes(case: Case, evidence: Evidence) -> dict[str, Mistake]:
    (start,) = evidence.task.world.domains
    assert isinstance(start, Telecom)
    return mistakes(case, start, evidence.outcomes)
