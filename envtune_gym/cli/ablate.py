"""`envtune ablate`: runs an experiment's arms over its seeds."""

import json
import re
from dataclasses import asdict
from pathlib import Path
from statistics import fmean
from typing import Annotated

import typer
from rich import box
from rich.table import Table

from envtune_gym.baselines import ranks
from envtune_gym.baselines.ablation.contrasts import (
    FLOOR,
    answer_tables,
    contrast_table,
    episodes_by_arm,
    together,
)
from envtune_gym.baselines.ablation.experiment import FORMAT, Experiment
from envtune_gym.baselines.ablation.folder import ExperimentFolder
from envtune_gym.baselines.ablation.results import MEASURES, collect, cost_table, table
from envtune_gym.baselines.ablation.running import complete
from envtune_gym.baselines.run_folder import RunFolder
from envtune_gym.cli import options
from envtune_gym.cli.terminal import console, progress_bars, say
from envtune_gym.core.text import printable
from envtune_gym.errors import EnvTuneError, UsageError, require_extra
from envtune_gym.report.plots import arms_plot


def ablate(
    experiment: Annotated[
        str | None, typer.Argument(help="A built-in experiment's name, or a TOML file. Default: cpu.")
    ] = None,
    output: Annotated[Path | None, typer.Option(help="A new folder. Default: runs/ablate-TIME.")] = None,
    resume: Annotated[Path | None, typer.Option(help="Go on with the experiment in this folder.")] = None,
    model: Annotated[str | None, typer.Option(help="Sets model.name in every arm.")] = None,
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="A setting for every arm.")
    ] = None,
    jobs: Annotated[int, typer.Option(min=1, help="Runs at once. On a CPU, give the number of cores.")] = 1,
) -> None:
    """Train each arm of an experiment with each seed, test the runs, and write a table and a plot."""
    overrides = options.recipe_overrides(settings, model)
    if resume and (experiment or output or overrides):
        raise UsageError("A resumed experiment keeps its settings. Give --resume alone, or with --jobs.")
    if ranks.count() > 1:
        raise UsageError("ablate starts its own processes. Run it without a launcher, and use --jobs.")
    folder = ExperimentFolder(resume or output or RunFolder.named_after("ablate").path)
    chosen = folder.read() if resume else Experiment.load(experiment or "cpu", overrides)
    require_extra("train", "Training")
    if not resume:
        folder.create(chosen)
    say(f"{len(chosen.arms)} arms with {len(chosen.seeds)} seeds each. The folder is {folder.path}")
    again = f"envtune ablate --resume {folder.path}"
    try:
        with folder.locked():
            with progress_bars() as report:
                failures = complete(chosen, folder, jobs, report)
            _publish(chosen, folder)
    except KeyboardInterrupt:
        say(f"Interrupted. To go on: {again}")
        raise typer.Exit(130) from None
    if failures:
        lines = "".join(f"\n{name}: {reason}" for name, reason in failures.items())
        raise EnvTuneError(f"These runs failed, and are not in the table. To try again: {again}{lines}")


def _publish(experiment: Experiment, folder: ExperimentFolder) -> None:
    results = collect(experiment, folder)
    tests = [test.name for test in experiment.tests]
    arms = {arm: [asdict(run) for run in runs] for arm, runs in results.items()}
    folder.write("results.json", json.dumps({"format": FORMAT, "arms": arms}) + "\n")
    episodes = {test.name: episodes_by_arm(test, folder, results) for test in experiment.tests}
    parts = [_markdown(table(tests, results)), _markdown(cost_table(results))]
    first = next(iter(experiment.arms))
    pooled = [("All tests together", together([*episodes.values()]))] if tests[1:] else []
    for test, own in (*episodes.items(), *pooled):
        tables = [*(contrast_table(own, m, first) for m in MEASURES), *answer_tables(own, first)]
        parts.append(f"## {_plain(test)}\n\nIn %, with 95% intervals over the tasks.\n")
        parts += [_markdown(rows) for rows in tables if rows[1:]]
    folder.write("results.md", "\n".join(parts))
    floors = {test: fmean(t.progress for t in own[FLOOR]) for test, own in episodes.items() if FLOOR in own}
    folder.write("results.svg", arms_plot(results, tests, floors))
    say("\nGreedy and without hints, in %: the mean over the seeds (lowest to highest)", "bold")
    for test in tests:  # together they are too wide for a terminal
        headings, *rows = table([test], results)
        shown = Table(*map(printable, headings), box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for row in rows:
            shown.add_row(*map(printable, row))
        console().print("", shown)
    say(f"results.md has intervals, floors and costs, and results.svg a plot. Both are in {folder.path}")


def _markdown(rows: list[list[str]]) -> str:
    headings, *body = rows
    lines = [headings, ["---"] * len(headings), *body]
    return "".join(f"| {' | '.join(map(_plain, cells))} |\n" for cells in lines)


def _plain(text: str) -> str:
    return re.sub(r"[\\|<>\[\]*_`&]", r"\\\g<0>", " ".join(text.split()))
