"""`envtune report`: one HTML page about training runs."""

from pathlib import Path
from typing import Annotated

import typer

from envtune_gym.cli import options
from envtune_gym.cli.terminal import say
from envtune_gym.files import atomic
from envtune_gym.report.page import write_page, write_plot


def report(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN...", help="Run folders, finished or not.")],
    output: Annotated[
        Path, typer.Option(help="A new HTML file, or an SVG one for the progress curves alone.")
    ] = Path("report.html"),
    episodes: Annotated[int, typer.Option(min=0, help="How many to show from each of a run's logs.")] = 6,
) -> None:
    """Write a self-contained page with the runs' curves and latest episodes, side by side."""
    options.check_new(output)
    page = write_plot(runs) if output.suffix.lower() == ".svg" else write_page(runs, episodes)
    with atomic(output) as scratch:
        scratch.write_text(page, encoding="utf-8")
    say(f"Wrote {output}")
