"""Charts as SVG, drawn with matplotlib: the learning curves of runs, and the arms of an experiment."""

import io
import warnings
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import cycle
from math import ceil
from statistics import fmean
from typing import TYPE_CHECKING, NamedTuple

from envtune_gym.baselines.ablation.results import Result
from envtune_gym.core.text import clip, printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Okabe and Ito's, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_STYLE = {
    "text.parse_math": False,  # a name from a file may hold dollar signs
    "svg.fonttype": "none",  # text stays text, so it can be searched and shown in any script
    "svg.hashsalt": "envtune",  # the same data gives the same file
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": "#e4e4e4",
}
_WIDTH, _HEIGHT, _ROW_HEIGHT = 4.2, 2.4, 0.35  # inches


class Line(NamedTuple):
    """A run's values by step, and the first step and name of each of its stages."""

    colour: str
    points: Sequence[tuple[int, float]]
    stages: Sequence[tuple[int, str]]


def curves_plot(curves: Mapping[str, Sequence[Line]], last_step: int) -> str:
    """An SVG file with a panel of lines for each title."""
    return _svg({title: partial(_draw_curves, lines, last_step) for title, lines in curves.items()})


def arms_plot(
    results: Mapping[str, Sequence[Result]], tests: Sequence[str], floors: Mapping[str, float]
) -> str:
    """An SVG file with a panel for each test, and one of learning curves in the same colour for each arm.

    Args:
        floors: By test, the progress of always answering, where it is known.
    """
    colours = dict(zip(results, cycle(("#777777", *COLOURS))))
    # One scale for all, or a test that every arm fails would seem to set them apart.
    progress = [run.scores[test]["progress"] for runs in results.values() for run in runs for test in tests]
    panels = {}
    for test in tests:
        scores = {arm: [run.scores[test]["progress"] for run in runs] for arm, runs in results.items()}
        title = f"{test}: progress of each seed, and the mean"
        most = max([*progress, *floors.values()], default=0) or 1
        panels[title] = partial(_draw_seeds, scores, colours, most, floors.get(test))
    validated = any(run.curve for runs in results.values() for run in runs)
    curves = {arm: [r.curve if validated else r.training_curve for r in runs] for arm, runs in results.items()}
    lines = [Line(colours[arm], _mean_curve(own), ()) for arm, own in curves.items()]
    if steps := [step for line in lines for step, _ in line.points]:
        title = f"{'Validation' if validated else 'Training'} progress by step, mean of the seeds"
        panels[title] = partial(_draw_curves, lines, max(steps))
    return _svg(panels, max(_HEIGHT, _ROW_HEIGHT * (len(results) + 1)))


def _mean_curve(curves: Sequence[Sequence[tuple[int, float]]]) -> list[tuple[int, float]]:
    by_step = defaultdict(list)
    for curve in curves:
        for step, value in curve:
            by_step[step].append(value)
    return [(step, fmean(values)) for step, values in sorted(by_step.items())]


def _draw_curves(lines: Sequence[Line], last_step: int, axes: "Axes") -> None:
    for line in lines:
        if line.points:
            # Without a marker, a lone point would not show.
            axes.plot(*zip(*line.points, strict=True), color=line.colour, marker="." * (len(line.points) <= 30))
        for number, (step, name) in enumerate(line.stages[1:], 2):
            axes.axvline(step - 0.5, color=line.colour, linestyle="--", linewidth=0.8)
            label, at = printable(f"{number}. {clip(name, 24)}"), axes.get_xaxis_transform()
            axes.text(
                step - 0.5,
                1,
                label,
                transform=at,
                color=line.colour,
                size=7,
                rotation=-90,
                va="top",
                in_layout=False,
            )
    all_zero = not any(value for line in lines for _, value in line.points)
    axes.update_datalim([(0, 0), (last_step, 1 if all_zero else 0)])
    axes.autoscale_view()
    axes.locator_params("x", integer=True)
    axes.grid(axis="y")


def _draw_seeds(
    scores: Mapping[str, Sequence[float]],
    colours: Mapping[str, str],
    most: float,
    floor: float | None,
    axes: "Axes",
) -> None:
    if floor is not None:
        axes.axvline(floor, color="#777777", linestyle="--", linewidth=0.8)
        axes.set_xlabel("The dashed line is the floor: always answering", size=8)
    axes.set_yticks(range(len(scores)), map(printable, scores))
    for row, (arm, values) in enumerate(scores.items()):
        axes.get_yticklabels()[row].set_color(colours[arm])
        if values:
            axes.plot(values, [row] * len(values), "o", color=colours[arm], alpha=0.6)
            axes.plot(fmean(values), row, "|", color=colours[arm], markersize=16, markeredgewidth=2)
    axes.set(xlim=(-0.03 * most, 1.05 * most), ylim=(len(scores) - 0.5, -0.5))
    axes.grid(axis="x")


def _svg(panels: Mapping[str, Callable[["Axes"], None]], height: float = _HEIGHT) -> str:
    """Draw the panels under their titles, two in a row."""
    from matplotlib import style  # slow to import, and most commands draw nothing
    from matplotlib.figure import Figure

    rows, columns, file = ceil(len(panels) / 2), min(len(panels), 2), io.StringIO()
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the viewer's fonts draw the text
        figure = Figure(figsize=(_WIDTH * columns, height * rows), layout="constrained")
        for number, (title, draw) in enumerate(panels.items(), 1):
            draw(figure.add_subplot(rows, columns, number, title=printable(title)))
        metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        figure.savefig(file, format="svg", metadata=metadata, bbox_inches="tight")  # or a long title is cut off
    return file.getvalue()
