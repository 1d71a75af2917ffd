"""`envtune bench`: the speed and memory of envs on this machine."""

import json
import os
import platform
from importlib.metadata import version
from typing import Annotated

import typer
from rich.table import Table

from envtune_gym import __version__
from envtune_gym.agents.settings import short_name
from envtune_gym.bench.measure import VECTOR_ENVS, measure_env
from envtune_gym.cli import options
from envtune_gym.cli.terminal import console, progress_bars, say
from envtune_gym.registry import ENTRIES

_COLUMNS = {
    "steps_per_second": "Steps\n/s",
    "episodes_per_second": "Episodes\n/s",
    "reset_new_task_us": "New\ntask\nµs",
    "reset_repeated_task_us": "Same\ntask\nµs",
    "fork_us": "Fork\nµs",
    "wrappers_per_step_us": "Wrap\nµs",
    "live_env_kb": "Env\nkB",
    "sync_vector_steps_per_second": "Sync\nsteps/s",
    "async_vector_steps_per_second": "Async\nsteps/s",
}
_LEGEND = (
    "The oracle's replies, with hints and progress reward; resets and scoring count. New and same task: "
    f"a reset. Wrap: the wrappers' share of a step. Sync and async: vector envs of {VECTOR_ENVS}."
)


@options.option_group(
    options.EnvOptions, without=["task_file", "skip_flawed", "judge", "max_steps_per_turn", "more"]
)
def bench(
    *,
    env_ids: Annotated[
        list[str] | None,
        typer.Argument(metavar="[ID]...", help="Ids or their names. Default: all that need no download."),
    ] = None,
    seconds: Annotated[float, typer.Option(min=0, max=3600, help="Spent on each figure.")] = 0.3,
    as_json: options.Json = False,
    env_options: options.EnvOptions,
) -> None:
    """Measure steps, resets, forks, wrappers, vector envs and memory."""
    split = env_options.split
    envs = env_options.settings_of_each(env_ids or [entry.id for entry in ENTRIES if entry.generated], split)

    figures: dict[str, dict[str, float]] = {}
    with progress_bars() as report:
        for settings in envs:
            figures[settings.id] = measure_env(settings, split, seconds)
            report("Measuring", len(figures), len(envs), settings.id)
    machine = {"system": platform.platform(), "cpus": os.cpu_count(), "python": platform.python_version()}
    if as_json:
        versions = {"envtune-gym": __version__, "gymnasium": version("gymnasium")}
        chosen = {
            name: value
            for name, value in vars(env_options).items()
            if name != "skip_flawed" and value is not None
        }
        print(
            json.dumps(
                {"machine": machine, "versions": versions, "arguments": chosen, "envs": figures}, indent=2
            )
        )
        return
    say("Python {python} on {system}, {cpus} CPUs".format_map(machine), "bold")
    console().print(_table(figures))
    console().print(_LEGEND, style="dim")


def _table(figures: dict[str, dict[str, float]]) -> Table:
    table = Table(box=None, pad_edge=False, padding=(0, 0, 0, 1))
    table.add_column("Env", no_wrap=True)
    for heading in _COLUMNS.values():
        table.add_column(heading, justify="right", overflow="fold")
    for env_id, row in figures.items():
        cells = (f"{row[key]:,.{1 if row[key] < 10 else 0}f}" for key in _COLUMNS)
        table.add_row(short_name(env_id), *cells)
    return table
