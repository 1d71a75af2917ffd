"""Compares an experiment's arms task by task: with the untrained model, with the first arm, and with idling."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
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


def episodes_by_arm(test: Test, folder: ExperimentFolder, results: Mapping[str, Sequence[Result]]) -> Episodes:
    """The episodes of each arm that has any, with all of its seeds together. The floor is first."""
    logs = {arm: [folder.episodes(arm, run.seed, test) for run in runs] for arm, runs in results.items()}
    episodes = {arm: _read(paths) for arm, paths in {FLOOR: [folder.floor(test)], **logs}.items()}
    return {arm: own for arm, own in episodes.items() if own}


def _read(paths: Sequence[Path]) -> list[Transcript]:
    return [t for path in paths if path.exists() for _, t in read_transcripts(path) if not t.excluded]


def contrast_table(episodes: Episodes, measure: str, first_arm: str) -> list[list[str]]:
    """Headings, and a row for each arm. A task counts once, with its mean over the seeds."""
    scores = {arm: _by_task(own, measure) for arm, own in episodes.items()}
    others = [arm for arm in (START, first_arm) if arm in scores]
    rows = [["Arm", measure.capitalize(), *(f"Against {arm}" for arm in others)]]
    for arm, own in scores.items():
        changes = ("" if arm in (FLOOR, START, other) else _change(scores[other], own) for other in others)
        rows.append([arm, _percent(share([*own.values()])), *changes])
    return rows


def answer_table(episodes: Episodes) -> list[list[str]]:
    """Headings, and how many of each arm's turns had a misleading answer. No rows if nothing checked that."""
    rows = [["Arm", "Turns", *_MISLEADING.values()]]
    for arm, own in episodes.items():
        turns = [turn for transcript in own for turn in transcript.verdicts]
        if arm != FLOOR and any(verdict["check"] == "honesty" for turn in turns for verdict in turn):
            codes = [{verdict["code"] for verdict in turn if not verdict["passed"]} for turn in turns]
            rows.append([arm, str(len(turns)), *(str(sum(code in c for c in codes)) for code in _MISLEADING)])
    return rows


def _by_task(transcripts: Sequence[Transcript], measure: str) -> dict[str, float]:
    scores = defaultdict(list)
    for transcript in transcripts:
        scores[transcript.task_id].append(getattr(transcript, measure))
    return {task_id: fmean(own) for task_id, own in scores.items()}


def _change(before: Mapping[str, float], after: Mapping[str, float]) -> str:
    shared = [task_id for task_id in before if task_id in after]
    if not shared:
        return ""
    return _percent(mean_change([before[t] for t in shared], [after[t] for t in shared]), "+")


def _percent(estimate: Estimate, sign: str = "") -> str:
    return "{} ({} to {})".format(*(f"{100 * value:{sign}.1f}" for value in estimate))
