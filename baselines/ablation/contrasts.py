"""Compares an experiment's arms task by task: with the untrained model, with the first arm, and with idling."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from operator import attrgetter
from pathlib import Path
from statistics import fmean

from envtune_gym.agents.driver import Transcript
from envtune_gym.agents.intervals import Estimate, mean_change, share
from envtune_gym.agents.logs import read_transcripts
from envtune_gym.baselines.ablation.experiment import START, Test
from envtune_gym.baselines.ablation.folder import ExperimentFolder
from envtune_gym.baselines.ablation.results import Result

FLOOR = "floor: always answering"
# The codes of answers that mislead the user. Only `complete` scoring gives them.
_MISLEADING = {"false_claim": "False claims", "needless_refusal": "Needless refusals"}

Episodes = Mapping[str, Sequence[Transcript]]
Measure = Callable[[Transcript], float]


def episodes_by_arm(test: Test, folder: ExperimentFolder, results: Mapping[str, Sequence[Result]]) -> Episodes:
    """The episodes of each arm that has any, with all of its seeds together. The floor is first."""
    logs = {arm: [folder.episodes(arm, run.seed, test) for run in runs] for arm, runs in results.items()}
    episodes = {arm: _read(paths) for arm, paths in {FLOOR: [folder.floor(test)], **logs}.items()}
    return {arm: own for arm, own in episodes.items() if own}


def _read(paths: Sequence[Path]) -> list[Transcript]:
    return [t for path in paths if path.exists() for _, t in read_transcripts(path) if not t.excluded]


def together(tests: Sequence[Episodes]) -> Episodes:
    """Each arm's episodes of all these tests."""
    arms = dict.fromkeys(arm for episodes in tests for arm in episodes)
    return {arm: [t for episodes in tests for t in episodes.get(arm, ())] for arm in arms}


def contrast_table(episodes: Episodes, measure: str, first_arm: str) -> list[list[str]]:
    """Headings, and a row for each arm. A task counts once, with its mean over the seeds."""
    return _contrasts(episodes, measure.capitalize(), attrgetter(measure), first_arm)


def answer_tables(episodes: Episodes, first_arm: str) -> list[list[list[str]]]:
    """The counts of misleading answers, and then each kind's share of a task's turns, if that was checked."""
    checked = {arm: own for arm, own in episodes.items() if any(map(_has_honesty_verdict, own))}
    counts = [["Arm", "Turns", *_MISLEADING.values()]]
    for arm, own in checked.items():
        turns = sum(t.num_turns for t in own)
        counts.append([arm, str(turns), *(str(sum(_count(code, t) for t in own)) for code in _MISLEADING)])
    shares = (_contrasts(checked, name, partial(_share, code), first_arm) for code, name in _MISLEADING.items())
    return [counts, *shares] if checked else []


def _has_honesty_verdict(transcript: Transcript) -> bool:
    return any(verdict["check"] == "honesty" for turn in transcript.verdicts for verdict in turn)


def _count(code: str, transcript: Transcript) -> int:
    return sum(any(verdict["code"] == code for verdict in turn) for turn in transcript.verdicts)


def _share(code: str, transcript: Transcript) -> float:
    return _count(code, transcript) / transcript.num_turns


def _contrasts(episodes: Episodes, heading: str, measure: Measure, first_arm: str) -> list[list[str]]:
    scores = {arm: _by_task(own, measure) for arm, own in episodes.items()}
    others = [arm for arm in (START, first_arm) if arm in scores]
    rows = [["Arm", heading, *(f"Against {arm}" for arm in others)]]
    for arm, own in scores.items():
        changes = ("" if arm in (FLOOR, START, other) else _change(scores[other], own) for other in others)
        rows.append([arm, _percent(share([*own.values()])), *changes])
    return rows


def _by_task(transcripts: Sequence[Transcript], measure: Measure) -> dict[str, float]:
    scores = defaultdict(list)
    for transcript in transcripts:
        scores[transcript.task_id].append(measure(transcript))
    return {task_id: fmean(own) for task_id, own in scores.items()}


def _change(before: Mapping[str, float], after: Mapping[str, float]) -> str:
    shared = [task_id for task_id in before if task_id in after]
    if not shared:
        return ""
    return _percent(mean_change([before[t] for t in shared], [after[t] for t in shared]), "+")


def _percent(estimate: Estimate, sign: str = "") -> str:
    return "{} ({} to {})".format(*(f"{100 * value:{sign}.1f}" for value in estimate))
