"""The entry point. It turns a user's mistake into a message, and leaves bugs their tracebacks."""

import io
import os
import sys
from typing import Annotated

import typer
from rich.table import Table

from envtune_gym import __version__
from envtune_gym.agents.settings import ids_of_module
from envtune_gym.cli import hints
from envtune_gym.cli.ablate import ablate
from envtune_gym.cli.audit import audit
from envtune_gym.cli.bench import bench
from envtune_gym.cli.evaluate import evaluate
from envtune_gym.cli.export import export
from envtune_gym.cli.new import new
from envtune_gym.cli.play import play
from envtune_gym.cli.report import report
from envtune_gym.cli.serve import serve
from envtune_gym.cli.terminal import console
from envtune_gym.cli.train import train
from envtune_gym.cli.verl import verl
from envtune_gym.core.text import printable
from envtune_gym.errors import EnvTuneError, UsageError
from envtune_gym.registry import ENTRIES

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


def _show_version(asked: bool) -> None:
    if asked:
        print(__version__)
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Play, evaluate and train on environments for multi-turn tool use."""


@app.command("list")
def _list(
    modules: Annotated[
        list[str] | None, typer.Argument(metavar="[MODULE]...", help="Your own domains' modules, to list too.")
    ] = None,
) -> None:
    """List the env ids."""
    table = Table(box=None)
    table.add_column("Id", no_wrap=True)
    table.add_column("Tasks")
    for entry in ENTRIES:
        table.add_row(entry.id, entry.summary)
    for module in modules or ():
        if not (ids := ids_of_module(module)):
            raise UsageError(f"{module!r} is no module that registers a domain, here or installed.")
        for env_id in ids:
            table.add_row(env_id, "Generated: your own domain")
    console().print(table)


app.command("play")(play)
app.command("eval")(evaluate)
app.command("audit")(audit)
app.command("bench")(bench)
app.command("export")(export)
app.command("new")(new)
app.command("train")(train)
app.command("ablate")(ablate)
app.command("report")(report)
app.command("serve")(serve)
app.command("verl")(verl)
app.add_typer(hints.app, name="hints")


def main() -> None:
    # PyTorch's switch for huge pages. Without it, a CPU spends a quarter of a long pass on page faults.
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a model may write what the locale can't show
    try:
        app(prog_name="envtune")
    except (EnvTuneError, OSError) as error:
        sys.exit(f"Error: {printable(str(error))}")
