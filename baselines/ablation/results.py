"""An experiment's figures, from whichever of its runs have been tested."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from envtune_gym.agents.evaluation import summarize
from envtune_gym.agents.logs import read_transcripts
from envtune_gym.baselines.ablation.experiment import START, Experiment
from envtune_gym.baselines.ablation.folder import ExperimentFolder

MEASURES = ("progress", "success")


@dataclass
class Result:
    """The results of one arm with one seed.

    Attributes:
        episodes: How many it trained on.
        scores: By test, and then by measure.
        curve: Its validation progress, by step.
        seconds: How long it trained for.
        training_curve: The progress of its training episodes, by step. SFT has none.
    """

    seed: int
    episodes: int
    scores: dict[str, dict[str, float]]
    curve: list[tuple[int, float]]
    seconds: float
    training_curve: list[tuple[int, float]]


def collect(experiment: Experiment, folder: ExperimentFolder) -> dict[str, list[Result]]:
    """The finished runs of each arm. The first entry is the untrained model."""
    results: dict[str, list[Result]] = {}
    for arm in (START, *experiment.arms):
        results[arm] = []
        for seed in [0] if arm == START else experiment.seeds:
            logs = {test.name: folder.episodes(arm, seed, test) for test in experiment.tests}
            if not all(path.exists() for path in logs.values()):
                continue
            summaries = {name: summarize([t for _, t in read_transcripts(p)]) for name, p in logs.items()}
            scores = {
                n: {"progress": s["progress"], "success": s["success"]["value"]} for n, s in summaries.items()
            }
            steps = folder.run(arm, seed).read_metrics()
            episodes = sum(step["episodes"] for step in steps)
            episodes //= experiment.arms[arm].training.updates_per_batch if steps else 1
            curve = [(step["step"], step["validation"]["progress"]) for step in steps if "validation" in step]
            training = [(step["step"], step["progress"]) for step in steps if "progress" in step]
            seconds = steps[-1]["seconds"] if steps else 0.0
            results[arm].append(Result(seed, episodes, scores, curve, seconds, training))
    return results


def table(tests: Sequence[str], results: dict[str, list[Result]]) -> list[list[str]]:
    """The headings, and then a row for each arm: means in %, with the lowest and the highest seed."""
    columns = [(test, measure) for test in tests for measure in MEASURES]
    rows = [["Arm", "Runs", "Episodes", *(f"{name}: {measure}" for name, measure in columns)]]
    for arm, runs in results.items():
        counted = runs if arm == START else _with_metrics(runs)
        episodes = f"{fmean(run.episodes for run in counted):,.0f}" if counted else ""
        cells = (_spread([100 * run.scores[name][measure] for run in runs]) for name, measure in columns)
        rows.append([arm, str(len(runs)), episodes, *cells])
    return rows


def cost_table(results: dict[str, list[Result]]) -> list[list[str]]:
    trained = {arm: _with_metrics(runs) for arm, runs in results.items() if arm != START}
    minutes = {arm: [run.seconds / 60 for run in runs] for arm, runs in trained.items()}
    return [["Arm", "Minutes of training"], *([arm, _spread(own)] for arm, own in minutes.items())]


def _with_metrics(runs: Sequence[Result]) -> list[Result]:
    """A tested run's folder may have been deleted to save space. Its cost is then unknown, not 0."""
    return [run for run in runs if run.episodes]


def _spread(values: Sequence[float]) -> str:
    if not values:
        return ""
    return f"{fmean(values):.1f}" + (f" ({min(values):.1f} to {max(values):.1f})" if len(values) > 1 else "")
