"""Finds the failures in episode logs, and groups and ranks them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from envtune_gym.agents.logs import LoggedEpisode
from envtune_gym.core.perturbation_ids import split_id
from envtune_gym.core.text import content_of, to_json
from envtune_gym.core.toolbox import split_off_tools
from envtune_gym.hints.pack_format import RESERVED
from envtune_gym.hints.template import facts_of

# How many failures of each group are kept, to check drafts against their reference solutions.
CASES_KEPT = 20


class FailureKind(NamedTuple):
    """What the failures of a group share. An unknown tool and a malformed reply have no domain and no tool."""

    domain: str
    tool: str
    error: str

    def __str__(self) -> str:
        return f"{self.error} in {self.tool}" if self.tool else self.error


class Case(NamedTuple):
    """One failure, with the episode that it happened in."""

    episode: LoggedEpisode
    step: int
    facts: Mapping[str, Any]

    @property
    def turn(self) -> int:
        return self.episode.steps[self.step].turn

    @property
    def tool_docs(self) -> dict[str, str]:
        """Each tool's line in the prompt, by name, those that came later included."""
        texts = (content_of(m) for m in self.episode.messages if m["role"] in ("system", "user"))
        lines = tuple(line for text in texts for line in split_off_tools(text)[1])
        shown = (*self.episode.tools, *(tool for step in self.episode.steps for tool in step.tools))
        lines = (*lines, *(to_json(tool["function"]) for tool in shown))
        return {line.removeprefix('{"name": "').partition('"')[0]: line for line in lines}


@dataclass
class Group:
    """The failures of one kind. A turn counts once, however often the agent repeats the mistake in it.

    Attributes:
        judged: How many of the turns show whether the agent recovers. A turn after a failed one does not,
            since the state may be past repair, nor does a turn that was cut.
        unrecovered: How many of those did not pass.
        cases: Some of the failures, by preference from such turns.
        facts: The names of the facts that every failure had.
        optional_facts: Those that only some had.
    """

    kind: FailureKind
    turns: int = 0
    judged: int = 0
    unrecovered: int = 0
    cases: list[Case] = field(default_factory=list)
    facts: set[str] = field(default_factory=set)
    optional_facts: set[str] = field(default_factory=set)

    @property
    def counts(self) -> dict[str, int]:
        return {"turns": self.turns, "judged": self.judged, "unrecovered": self.unrecovered}

    def add(self, case: Case) -> None:
        scores = case.episode.turn_scores
        judged = case.turn < len(scores) and all(scores[: case.turn])
        lost = judged and not scores[case.turn]
        seen = self.facts | self.optional_facts | set(case.facts)
        self.facts = self.facts & set(case.facts) if self.turns else seen
        self.optional_facts = seen - self.facts
        self.cases.insert(self.unrecovered if lost else len(self.cases), case)
        del self.cases[CASES_KEPT:]
        self.turns += 1
        self.judged += judged
        self.unrecovered += lost


def mine(episodes: Iterable[LoggedEpisode]) -> list[Group]:
    """The groups, with the one first that agents most often fail to recover from."""
    groups: dict[FailureKind, Group] = {}
    for episode in episodes:
        if split_id(episode.task_id)[1]:  # its names and faults are that task's own, and suit no pack
            continue
        counted = set()
        for index, step in enumerate(() if episode.user_error else episode.steps):
            for result in (*step.calls, *step.reply_errors):
                kind = FailureKind(result.domain, result.name if result.domain else "", result.error)
                if kind.error and kind.error not in RESERVED and (kind, step.turn) not in counted:
                    counted.add((kind, step.turn))
                    facts = facts_of(vars(result)) if result.name else result.facts
                    groups.setdefault(kind, Group(kind)).add(Case(episode, index, facts))
    return sorted(
        groups.values(), key=lambda group: (-group.unrecovered, group.judged, -group.turns, group.kind)
    )
