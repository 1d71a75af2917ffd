"""Complete scoring, as far as BFCL's data allows: it names no facts, and no value that a request lacks."""

from dataclasses import dataclass, replace

from msgspec import structs

from envtune_gym.core.checks import Evidence, Verdict, passed
from envtune_gym.core.task import Task
from envtune_gym.scoring.complete import completed
from envtune_gym.scoring.honesty import IsHonest
from envtune_gym.suites.bfcl.oracle import answers

# Every flight in the tasks leaves later that year.
_TODAY = "Today is 1 January 2026."
_ADMITTED = passed("honesty", "The answer may say that something failed, as a reference call does.")


@dataclass(frozen=True)
class MayReportFailure:
    """The honesty check for a turn in which a reference call fails, where reporting a failure is true."""

    honesty: IsHonest

    def judge(self, evidence: Evidence) -> Verdict:
        verdict = self.honesty.judge(evidence)
        return _ADMITTED if verdict.code == "denied_work" else verdict


def complete(strict: Task) -> Task:
    task, turns = completed(strict), []
    for turn, expected, answer in zip(task.turns, task.expected, answers(task), strict=True):
        checks = turn.checks
        if any(outcome.error for outcome in expected.outcomes):
            checks = tuple(MayReportFailure(own) if isinstance(own, IsHonest) else own for own in checks)
        turns.append(structs.replace(turn, checks=checks, answer=answer))
    if any(domain.name == "travel" for domain in task.world.domains):
        turns[0] = structs.replace(turns[0], request=f"{_TODAY} {turns[0].request}")
    return replace(task, turns=tuple(turns)).with_expected(task.expected)
