"""`envtune report`: one HTML page about training runs, or about evaluation logs."""

from pathlib import Path
from typing import Annotated

import typer

from envtune_gym.baselines.run_folder import RunFolder
from envtune_gym.cli import options
from envtune_gym.cli.terminal import percent, say
from envtune_gym.errors import UsageError
from envtune_gym.files import atomic
from envtune_gym.report.comparison import Comparison, compare
from envtune_gym.report.comparison_page import points, write_comparison
from envtune_gym.report.page import write_page, write_plot

_OF_A_RUN, _OF_A_LIST = 6, 20


def report(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="RUN... | LOG [LOG]",
            help="Run folders, finished or not. Or one or two --output of `envtune eval`, the baseline first.",
        ),
    ],
    output: Annotated[
        Path, typer.Option(help="A new HTML file, or an SVG one for runs' progress curves alone.")
    ] = Path("report.html"),
    episodes: Annotated[
        int | None,
        typer.Option(
            min=0,
            help=f"How many to show. Default: {_OF_A_RUN} of each of a run's logs, {_OF_A_LIST} of each list.",
        ),
    ] = None,
) -> None:
    """Write a self-contained page: runs' curves and episodes, or the change between two evaluations."""
    options.check_new(output)
    is_plot = output.suffix.lower() == ".svg"
    if any(RunFolder(path).holds_a_run for path in paths):
        page = write_plot(paths) if is_plot else write_page(paths, _OF_A_RUN if episodes is None else episodes)
    else:
        found = compare(paths)
        if is_plot:
            raise UsageError("Only training runs have curves for an SVG file. Name an HTML file as --output.")
        page = write_comparison(found, _OF_A_LIST if episodes is None else episodes)
        _summarize(found)
    with atomic(output) as scratch:
        scratch.write_text(page, encoding="utf-8")
    say(f"Wrote {output}")


def _summarize(found: Comparison) -> None:
    for section in found.sections:
        success = " to ".join(f"{own.value:.1%}" for own in section.success())
        if len(section.sides) == 2:
            success += f", a change of {points(section.change('success'))} points"
        else:
            success = percent(section.success()[0]._asdict())
        say(f"{section.name}, {len(section.tasks)} tasks: success {success}")
    for name, warnings in found.warnings.items():
        for warning in warnings:
            say(f"{name}: {warning}", "yellow")
