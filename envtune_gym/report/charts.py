"""Line charts as inline SVG."""

from collections.abc import Sequence
from math import ceil, floor, log10
from typing import NamedTuple

from envtune_gym.report.markup import Html, tag

# Okabe and Ito's, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
WIDTH, HEIGHT, _LEFT, _RIGHT, _TOP, _BOTTOM = 360, 200, 48, 345, 14, 172


class Line(NamedTuple):
    """A run's values by step, and the first step and name of each of its stages."""

    colour: str
    points: Sequence[tuple[int, float]]
    stages: Sequence[tuple[int, str]]


def chart(title: str, lines: Sequence[Line], last_step: int) -> Html:
    box = f"0 0 {WIDTH} {HEIGHT}"
    image = tag("svg", *drawing(lines, last_step), viewBox=box, role="img", aria_label=f"{title} by step")
    return tag("figure", tag("figcaption", title), image)


def drawing(lines: Sequence[Line], last_step: int) -> list[Html]:
    values = [0.0, *(value for line in lines for _, value in line.points)]
    marks = ticks(min(values), max(values))

    def x(step: float) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * step / last_step, 1)

    def y(value: float) -> float:
        return round(_BOTTOM - (_BOTTOM - _TOP) * (value - marks[0]) / (marks[-1] - marks[0]), 1)

    parts = []
    for tick in marks:
        parts.append(tag("line", x1=_LEFT, x2=_RIGHT, y1=y(tick), y2=y(tick), stroke="#e4e4e4"))
        parts.append(tag("text", f"{tick:.3g}", x=_LEFT - 6, y=y(tick) + 4, text_anchor="end"))
    for step in (step for step in ticks(0, last_step) if step <= last_step and step == int(step)):
        parts.append(tag("text", f"{step:.0f}", x=x(step), y=_BOTTOM + 16, text_anchor="middle"))
    for line in lines:
        for number, (step, name) in enumerate(line.stages[1:], 2):
            at, note = x(step - 0.5), tag("title", f"Stage {number}, {name}, from step {step}")
            parts.append(
                tag("line", note, x1=at, x2=at, y1=2, y2=_BOTTOM, stroke=line.colour, stroke_dasharray=3)
            )
            parts.append(tag("text", note, str(number), x=at + 3, y=10, fill=line.colour))
        path = " ".join(f"{x(step)},{y(value)}" for step, value in line.points)
        parts.append(tag("polyline", points=path, stroke=line.colour, stroke_width=1.5, fill="none"))
        if len(line.points) <= 30:  # a lone point draws no line
            parts += [tag("circle", cx=x(step), cy=y(v), r=2, fill=line.colour) for step, v in line.points]
    return parts


def ticks(low: float, high: float) -> list[float]:
    """Up to six round numbers that span the range."""
    high = high if high > low else low + 1
    power = 10.0 ** floor(log10((high - low) / 4))
    gap = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= (high - low) / 4)
    return [index * gap for index in range(floor(low / gap), ceil(high / gap - 1e-9) + 1)]
