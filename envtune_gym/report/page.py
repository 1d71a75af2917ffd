"""Puts the page together from run folders."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle, groupby
from math import isfinite
from pathlib import Path
from statistics import fmean
from typing import Any

from envtune_gym.baselines.run_folder import RunFolder
from envtune_gym.errors import UsageError
from envtune_gym.report.episodes import latest_episodes
from envtune_gym.report.markup import Html, document, table, tag
from envtune_gym.report.plots import COLOURS, Line, curves_plot

_CURVES = {
    "validation.progress": "Validation progress",
    "validation.success": "Validation success",
    "progress": "Progress",
    "success": "Success",
    "well_formed": "Well-formed replies",
    "valid_calls": "Valid call steps",
    "any_call": "Episodes with a call",
    "rounds": "Replies an episode",
    "frac_reward_zero_std": "Groups with no reward variance",
    "grad_norm": "Gradient norm",
    "entropy": "Entropy",
    "kl": "KL",
    "loss": "Loss",
}
_LOGS = {"train": "Training", "validation": "Validation", "after": "Test after training"}


@dataclass
class _Run:
    folder: RunFolder
    colour: str
    metrics: list[dict[str, Any]]

    @property
    def name(self) -> Html:
        return tag("b", str(self.folder.path), style=f"color: {self.colour}")

    @property
    def stages(self) -> list[list[dict[str, Any]]]:
        return [list(steps) for _, steps in groupby(self.metrics, lambda line: line["stage"])]

    def line(self, key: str) -> Line:
        section, _, name = key.rpartition(".")
        values = ((m["step"], (m.get(section, {}) if section else m).get(name)) for m in self.metrics)
        points = [(step, value) for step, value in values if value is not None and isfinite(value)]
        return Line(self.colour, points, [(steps[0]["step"], steps[0]["stage"]) for steps in self.stages])


def _read_runs(paths: Sequence[Path]) -> tuple[list[_Run], int]:
    """The runs, and the last step of any."""
    runs = []
    for path, colour in zip(paths, cycle(COLOURS)):
        folder = RunFolder(path)
        if not folder.holds_a_run:
            raise UsageError(
                f"{path} is no run folder: it has no recipe.toml. Give either runs or logs, not both."
            )
        runs.append(_Run(folder, colour, folder.read_metrics()))
    return runs, max((line["step"] for run in runs for line in run.metrics), default=1)


def write_plot(paths: Sequence[Path]) -> str:
    """The progress curves alone, as an SVG file."""
    runs, last_step = _read_runs(paths)
    titles = {"validation.progress": "Validation progress by step", "progress": "Training progress by step"}
    return curves_plot(
        {title: [_smooth(run.line(key)) for run in runs] for key, title in titles.items()}, last_step
    )


def _smooth(line: Line) -> Line:
    """Means of neighbouring points, where there are over a hundred. One step has few tasks, so it jumps."""
    size = len(line.points) // 40 if len(line.points) > 100 else 1
    windows = (line.points[start : start + size] for start in range(0, len(line.points), size))
    return line._replace(points=[(part[-1][0], fmean(value for _, value in part)) for part in windows])


def write_page(paths: Sequence[Path], episodes: int) -> str:
    """`episodes` is how many to show from each of a run's logs."""
    runs, last_step = _read_runs(paths)
    curves = {title: [run.line(key) for run in runs] for key, title in _CURVES.items()}
    charts = [
        _inline(curves_plot({title: lines}, last_step), title)
        for title, lines in curves.items()
        if any(one.points for one in lines)
    ]
    body = (
        table(
            ["Run", "Model", "Envs", "Stages", "Greedy test success (95% interval)"], list(map(_overview, runs))
        ),
        tag("h2", "Curves"),
        tag("p", "By step, on training tasks unless named. A dashed line opens a stage.", class_="note"),
        tag("div", *charts, class_="charts"),
        tag("h2", "Latest episodes"),
        tag("div", *(_episodes(run, episodes) for run in runs), class_="runs"),
    )
    return document("Training report", *body)


def _inline(svg: str, title: str) -> Html:
    """An SVG file as a part of the page, without its XML prolog."""
    return tag("figure", Html(svg[svg.index("<svg") :]), role="img", aria_label=f"{title} by step")


def _overview(run: _Run) -> list[Html | str]:
    recipe, results = run.folder.read_recipe(), run.folder.read_json("results")
    stages = (
        f"{number}. {steps[0]['stage']}: steps {steps[0]['step']} to {steps[-1]['step']}, "
        + (steps[-1]["stage_ended"] or "not ended").replace("_", " ")
        for number, steps in enumerate(run.stages, 1)
    )
    test = ["none"]
    if results:
        greedy = results["all"]["greedy"]
        shares = {"before": greedy["before"]["success"], "after": greedy["after"]["success"]}
        test = [f"{when} {s['value']:.1%} ({s['low']:.1%} to {s['high']:.1%})" for when, s in shares.items()]
    envs = dict.fromkeys(env.id for env in recipe.envs)
    return [
        run.name,
        recipe.model.name or "its own warm-up",
        "\n".join(envs),
        "\n".join(stages),
        "\n".join(test),
    ]


def _episodes(run: _Run, count: int) -> Html:
    parts = [tag("h3", run.name)]
    for name, title in _LOGS.items():
        if count and run.folder.log(name).is_file():
            parts += [tag("h4", title), *latest_episodes(run.folder.log(name), count)]
    return tag("section", *parts)
