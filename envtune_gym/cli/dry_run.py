"""`envtune train --dry-run`: prints what the checks find."""

from collections.abc import Mapping

from rich import box
from rich.table import Table

from envtune_gym.baselines.dry_run.checks import dry_run
from envtune_gym.baselines.dry_run.memory import GB, STATE, Parts
from envtune_gym.baselines.recipe import Recipe
from envtune_gym.cli.terminal import console, say
from envtune_gym.errors import UsageError

_STYLES = {"ok": "", "note": "yellow", "problem": "bold red"}
_PARTS = (*STATE, "working copies", "activations", "logits", "KV cache", "vLLM", "runtime")


def show_dry_run(recipe: Recipe) -> None:
    """Raise `UsageError` with every problem, after all the checks have been shown."""
    problems = []
    for topic, status, text, phases in dry_run(recipe):
        if phases:
            console().print(_table(phases))
        say(f"{status:<8}{topic}: {text}", _STYLES[status])
        if status == "problem":
            problems.append(f"{topic}: {text}")
    if problems:
        raise UsageError("\n".join(["The recipe can't run as it is.", *problems]))
    say("The checks found no problem. No weights were loaded, and no run was started.")


def _table(phases: Mapping[str, Parts]) -> Table:
    table = Table("Estimated GB", box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for phase in phases:
        table.add_column(phase.replace(" ", "\n"), justify="right")
    for part in _PARTS:
        sizes = [parts.get(part, 0) for parts in phases.values()]
        if any(sizes):
            table.add_row(part, *(f"{size / GB:.1f}" if size else "" for size in sizes))
    table.add_row("total", *(f"{sum(parts.values()) / GB:.1f}" for parts in phases.values()), style="bold")
    return table
