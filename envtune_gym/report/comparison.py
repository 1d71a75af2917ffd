"""Reads evaluation logs, and pairs the tasks that two of them share."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from envtune_gym.agents.driver import Transcript
from envtune_gym.agents.intervals import Estimate, mean_change, share
from envtune_gym.agents.logs import read_with_context
from envtune_gym.agents.settings import EnvSettings, short_name
from envtune_gym.core.perturbation_ids import split_id
from envtune_gym.core.text import content_of, to_json
from envtune_gym.errors import UsageError

# With another value of these, an id has other tasks. The tracks of a suite differ in them.
_TRACK_ARGUMENTS = ("store", "category", "snippets")
_DEFAULTS = {"scoring": "strict", "protocol": "tags", "tool_docs": "full"}
# These change what it takes to pass, so a difference in them is not the agent's.
_RULES = (
    "scoring",
    "max_steps_per_turn",
    "task_file",
    "user",
    "judge",
    "failure_rate",
    "max_calls",
    "name_prerequisites",
    "head_start",
    "fail_fast",
)


class Try(NamedTuple):
    env: EnvSettings
    transcript: Transcript


@dataclass
class Scores:
    """What one log holds of one env.

    Attributes:
        tries: By task id.
        settings: Each setting's values, as text. A log of one evaluation has one of each.
        lost: The tasks of episodes in which a server, the user's model or the judge failed.
    """

    log: Path
    tries: dict[str, list[Try]] = field(default_factory=dict)
    settings: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    lost: set[str] = field(default_factory=set)

    def mean(self, task: str, score: str) -> float:
        return fmean(getattr(own.transcript, score) for own in self.tries[task])

    def setting(self, key: str) -> str:
        return ", ".join(sorted(self.settings.get(key, ()))) or "-"


@dataclass
class Section:
    """One env, in one log or in two."""

    name: str
    sides: list[Scores]

    @cached_property
    def tasks(self) -> list[str]:
        """Those that all figures are about: the same tasks on each side."""
        first, last = self.sides[0].tries, self.sides[-1].tries
        return [task for task in first if task in last and _same_task(first[task][0], last[task][0])]

    def means(self, score: str) -> list[list[float]]:
        """For each side, each task's mean `success` or `progress` over its tries."""
        return [[side.mean(task, score) for task in self.tasks] for side in self.sides]

    def success(self) -> list[Estimate]:
        return list(map(share, self.means("success")))

    def change(self, score: str) -> Estimate:
        return mean_change(*self.means(score))

    def flipped(self, better: bool) -> list[str]:
        """The tasks that the second side passes more often, or less often. The largest changes come first."""
        sign = 1 if better else -1
        changes = {task: sign * (b - a) for task, a, b in zip(self.tasks, *self.means("success"), strict=True)}
        return sorted((task for task in changes if changes[task] > 0), key=lambda task: -changes[task])

    def causes(self, side: Scores) -> tuple[Counter[str], int]:
        """The failed turns by cause, and the number of all turns. One that was not reached has the cause ""."""
        played = [own.transcript for task in self.tasks for own in side.tries[task]]
        causes = Counter(cause for transcript in played for cause in transcript.turn_failures if cause)
        causes[""] = sum(transcript.num_turns - len(transcript.turn_scores) for transcript in played)
        return +causes, sum(transcript.num_turns for transcript in played)

    def warnings(self) -> Iterator[str]:
        """All that keeps the figures from being a plain comparison of two agents on the logs' tasks."""
        for side in self.sides:
            if mixed := [key for key, values in side.settings.items() if len(values) > 1]:
                yield f"{side.log} mixes episodes that differ in {', '.join(mixed)}. They count as one agent's."
            if lost := len(side.lost - side.tries.keys()):
                yield f"Tasks that {side.log} lacks since a server, user model or judge failed: {lost}."
        if len(self.sides) == 1:
            return
        first, second = self.sides
        for key in _RULES:
            if first.setting(key) != second.setting(key):
                yield (
                    f"The logs differ in {key}: {first.setting(key)} against {second.setting(key)}. "
                    "So the change is not the agent's alone."
                )
        for own, other in (self.sides, self.sides[::-1]):
            if alone := len(own.tries.keys() - other.tries.keys()):
                yield f"Tasks that only {own.log} has, which are left out: {alone}."
        if changed := len(first.tries.keys() & second.tries.keys()) - len(self.tasks):
            yield f"Tasks whose requests differ, as between releases, which are left out: {changed}."


def _same_task(first: Try, second: Try) -> bool:
    """A seed fixes a task only within a release. A scoring may add to a request, and a model may write it."""
    one, other = (
        next((content_of(message) for message in own.transcript.messages if message["role"] == "user"), "")
        for own in (first, second)
    )
    is_written_by_a_model = any(own.env.user not in (None, "scripted") for own in (first, second))
    same_length = first.transcript.num_turns == second.transcript.num_turns
    return same_length and (is_written_by_a_model or one in other or other in one)


@dataclass
class Comparison:
    """One log, or two of which the first is the baseline. A folder of logs counts as one.

    Attributes:
        sections: Those that have figures.
        warnings: By the name of a section, which may be one without figures.
    """

    logs: Sequence[Path]
    sections: list[Section] = field(default_factory=list)
    warnings: dict[str, list[str]] = field(default_factory=dict)


def compare(logs: Sequence[Path]) -> Comparison:
    if len(logs) > 2:
        raise UsageError("Logs are compared two at a time. Give the baseline, and one other.")
    sides, found = list(map(_read, logs)), Comparison(logs)
    for name in dict.fromkeys(name for side in sides for name in side):
        section = Section(name, [side[name] for side in sides if name in side])
        if len(section.sides) < len(logs):
            found.warnings[name] = [f"Only {section.sides[0].log} has it, so it is left out."]
            continue
        found.warnings[name] = list(section.warnings())
        found.sections += [section] if section.tasks else []
    if not found.sections:
        reasons = "".join(f"\n{name}: {text}" for name, texts in found.warnings.items() for text in texts)
        fix = "Evaluate both with the same id, split, level and variant." if len(logs) == 2 else ""
        raise UsageError(f"There is no task to {'compare' if fix else 'show'}. {fix}".rstrip() + reasons)
    return found


def _read(log: Path) -> dict[str, Scores]:
    files = sorted(log.glob("*.jsonl")) if log.is_dir() else [log]
    if not files:
        raise UsageError(
            f"{log} is no run folder, and holds no logs. Give what `envtune train` or `envtune eval` wrote."
        )
    by_name: dict[str, Scores] = {}
    for env, transcript, context in (episode for file in files for episode in read_with_context(file)):
        scores = by_name.setdefault(_name(env, transcript.task_id), Scores(log))
        if transcript.excluded:
            scores.lost.add(transcript.task_id)
            continue
        scores.tries.setdefault(transcript.task_id, []).append(Try(env, transcript))
        for key, value in _settings(env, context).items():
            scores.settings[key].add(value if isinstance(value, str) else to_json(value))
    if not by_name:
        raise UsageError(f"{log} holds no episodes.")
    return by_name


def _name(env: EnvSettings, task_id: str) -> str:
    """Such as "Math + rename". Perturbed tasks are no independent sample, so they stand apart."""
    track = (f", {key}={value}" for key in _TRACK_ARGUMENTS if (value := getattr(env, key)) is not None)
    return " + ".join([short_name(env.id) + "".join(track), *split_id(task_id)[1]])


def _settings(env: EnvSettings, context: dict[str, Any]) -> dict[str, Any]:
    given = (
        context | _DEFAULTS | env.model_dump(exclude={"id", "perturb", *_TRACK_ARGUMENTS}, exclude_none=True)
    )
    if given.pop("api_tools", False):  # format 1 calls that protocol `native`
        given["protocol"] = "messages"
    # A log that is older than a setting had its empty default.
    return {key: value for key, value in given.items() if value not in (None, {}, "")}
