"""`scoring="official"`: τ²-bench's own criteria for a retail or airline task."""

from dataclasses import dataclass
from typing import Any

from envtune_gym.core.checks import Check, Evidence
from envtune_gym.core.task import Rules
from envtune_gym.core.world import World
from envtune_gym.models.chat_user import ChatModel
from envtune_gym.suites.tau2.scoring.checks import Changes, LooksUp, RecordsMatch, Tells, Transfers, service_of
from envtune_gym.suites.tau2.scoring.judge import Judged

RULES = Rules(max_messages=200, max_errors=10)


@dataclass(frozen=True)
class Criteria:
    """The checks of one task.

    Attributes:
        required: Things to do. Each earns progress.
        forbidden: Checks that hold from the start, so they can only cost progress.
    """

    records: RecordsMatch
    required: tuple[Tells | LooksUp | Transfers, ...]
    judged: tuple[Judged, ...]
    forbidden: tuple[Transfers, ...] = ()

    @property
    def checks(self) -> tuple[Check, ...]:
        return self.records, *self.required, *self.forbidden, *self.judged

    def progress(self, evidence: Evidence) -> float:
        """Right records and required things done, less wrong records and forbidden things, as a share.

        The judge is asked only at the end, so its check counts as not done until then.
        """
        made, rest = service_of(evidence.world).compared_state(), len(self.required) + len(self.judged)
        done = sum(check.holds(evidence) for check in self.required)
        done -= sum(not check.holds(evidence) for check in self.forbidden)
        return max(
            max(0, done + _records_done(made, wanted)) / max(1, len(wanted) + rest)
            for wanted in self.records.wanted
        )


def _records_done(made: Changes, wanted: Changes) -> int:
    return sum(made.get(key) == record for key, record in wanted.items()) - len(made.keys() - wanted.keys())


def criteria(entry: dict[str, Any], end: World, judge: ChatModel | None) -> Criteria:
    """Those in upstream's task record. `end` is the world after its reference actions."""
    given = entry["evaluation_criteria"]
    told = given["communicate_info"] if "COMMUNICATE" in given["reward_basis"] else None
    assertions = given["nl_assertions"] if "NL_ASSERTION" in given["reward_basis"] else None
    tells = tuple(Tells(text, whole=False) for text in told or ())
    return Criteria(RecordsMatch((end,)), tells, (Judged(judge, tuple(assertions)),) if assertions else ())
