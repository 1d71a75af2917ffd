"""SVG files that stand alone: runs' learning curves, and an experiment's arms."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import cycle
from math import ceil
from statistics import fmean

from envtune_gym.baselines.ablation.results import Result
from envtune_gym.report.charts import COLOURS, HEIGHT, WIDTH, Line, drawing, ticks
from envtune_gym.report.markup import Html, tag

_TITLE, _ROW, _LABELS, _COLUMNS = 24, 26, 100, 2


def curves_plot(curves: Mapping[str, Sequence[Line]], last_step: int) -> str:
    """A panel for each title."""
    return _file({title: drawing(lines, last_step) for title, lines in curves.items()}, HEIGHT)


def arms_plot(results: Mapping[str, Sequence[Result]], tests: Sequence[str]) -> str:
    """A panel for each test, whose rows are the key to the colours of the last one, the validation curves."""
    colours = dict(zip(results, cycle(("#777777", *COLOURS))))
    height = max(HEIGHT, _ROW * (len(results) + 1))
    # One scale for all, or a test that every arm fails would seem to set them apart.
    progress = [run.scores[test]["progress"] for runs in results.values() for run in runs for test in tests]
    marks, panels = ticks(0, max(progress, default=1)), {}
    for test in tests:
        scores = {arm: [run.scores[test]["progress"] for run in runs] for arm, runs in results.items()}
        panels[f"{test}: progress of each seed, and the mean"] = _dots(scores, colours, marks, height)
    lines = [Line(colours[arm], _mean_curve(runs), ()) for arm, runs in results.items()]
    if steps := [step for line in lines for step, _ in line.points]:
        panels["Validation progress by step, mean of the seeds"] = drawing(lines, max(steps))
    return _file(panels, height)


def _mean_curve(runs: Sequence[Result]) -> list[tuple[int, float]]:
    by_step = defaultdict(list)
    for run in runs:
        for step, value in run.curve:
            by_step[step].append(value)
    return [(step, fmean(values)) for step, values in sorted(by_step.items())]


def _dots(
    scores: Mapping[str, Sequence[float]], colours: Mapping[str, str], marks: Sequence[float], height: int
) -> list[Html]:
    bottom = height - 28

    def x(value: float) -> float:
        return round(_LABELS + (WIDTH - 15 - _LABELS) * value / marks[-1], 1)

    parts = []
    for mark in marks:
        parts.append(tag("line", x1=x(mark), x2=x(mark), y1=8, y2=bottom, stroke="#e4e4e4"))
        parts.append(tag("text", f"{mark:.3g}", x=x(mark), y=bottom + 16, text_anchor="middle"))
    for row, (arm, values) in enumerate(scores.items()):
        y, colour = round(8 + (bottom - 8) * (row + 0.5) / len(scores), 1), colours[arm]
        parts.append(tag("text", arm, x=_LABELS - 8, y=y + 4, text_anchor="end", fill=colour))
        parts += [tag("circle", cx=x(value), cy=y, r=3.5, fill=colour, opacity=0.6) for value in values]
        if values:
            mean = x(fmean(values))
            parts.append(tag("line", x1=mean, x2=mean, y1=y - 8, y2=y + 8, stroke=colour, stroke_width=2))
    return parts


def _file(panels: Mapping[str, Sequence[Html]], height: int) -> str:
    row = height + _TITLE
    width, height = WIDTH * min(len(panels), _COLUMNS), row * ceil(len(panels) / _COLUMNS)
    groups = (
        tag(
            "g",
            tag("text", title, x=12, y=-8, font_weight="bold"),
            *parts,
            transform=f"translate({WIDTH * (index % _COLUMNS)} {_TITLE + row * (index // _COLUMNS)})",
        )
        for index, (title, parts) in enumerate(panels.items())
    )
    size = {"width": width, "height": height}
    look = {"font_family": "sans-serif", "font_size": 11, "fill": "#333333"}
    background = tag("rect", **size, fill="white")
    root = {"xmlns": "http://www.w3.org/2000/svg", "viewBox": f"0 0 {width} {height}"}
    return tag("svg", background, *groups, **root, **size, **look).source + "\n"
