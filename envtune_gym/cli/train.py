"""`envtune train`: runs a recipe."""

from pathlib import Path
from typing import Annotated, Any

import typer
from rich import box
from rich.table import Table

from envtune_gym.baselines.recipe import load_recipe, parse_override
from envtune_gym.baselines.run_folder import RunFolder
from envtune_gym.cli import options
from envtune_gym.cli.demo import show_demo
from envtune_gym.cli.terminal import console, percent, progress_bars, say


def train(
    recipe: Annotated[str, typer.Argument(help="A built-in recipe's name, or a TOML file.")] = "quick",
    output: Annotated[Path | None, typer.Option(help="A new run folder. Default: runs/RECIPE-TIME.")] = None,
    model: Annotated[str | None, typer.Option(help="Sets model.name.")] = None,
    steps: Annotated[int | None, typer.Option(help="Sets training.steps.")] = None,
    seed: Annotated[int | None, typer.Option(help="Sets seed.")] = None,
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Any setting, such as env.level=1.")
    ] = None,
    demo: Annotated[bool, typer.Option(help="Open with a short scripted episode.")] = True,
) -> None:
    """Train a model with GRPO, and test it before and after."""
    flags = {"model.name": model, "training.steps": steps, "seed": seed}
    overrides = dict(map(parse_override, settings or ())) | {k: v for k, v in flags.items() if v is not None}
    chosen = load_recipe(recipe, overrides, try_env=True)
    folder = RunFolder(output) if output else RunFolder.named_after(recipe)
    folder.check_unused()
    options.require_train_extra("Training")
    if demo:
        show_demo()

    say(f"\nLoading {chosen.model.name}")
    from envtune_gym.baselines.run import Run  # takes seconds, so it comes after the checks

    try:
        with progress_bars() as report:
            run = Run(chosen, folder, report)
            say(f"Training on {run.device}. The run folder is {folder.path}")
            results = run.train()
    except KeyboardInterrupt:
        say(
            "Interrupted." + (f" The weights so far are in {folder.weights}" if folder.weights.is_dir() else "")
        )
        raise typer.Exit(130) from None
    if results:
        _show_results(results)
    say(f"\nThe recipe, metrics, transcripts and weights are in {folder.path}")


def _show_results(results: dict[str, Any]) -> None:
    if results["by_tool"]:
        say("\nSuccess by tool, in % (95% interval)", "bold")
        columns = [(decoding, phase) for decoding in results["all"] for phase in ("before", "after")]
        table = Table("Tool", "Tasks", *("\n".join(column) for column in columns), box=box.SIMPLE_HEAD)
        for tool, figures in results["by_tool"].items():
            estimates = (figures[decoding][phase]["success"] for decoding, phase in columns)
            cells = (f"{100 * e['value']:.0f} ({100 * e['low']:.0f}-{100 * e['high']:.0f})" for e in estimates)
            table.add_row(tool, str(figures["sampled"]["before"]["episodes"]), *cells)
        console().print(table)

    count = results["all"]["sampled"]["before"]["episodes"]
    say(f"Success on {count} tasks without hints (95% interval); sampled is at temperature 1", "bold")
    table = Table("", "Before", "After", "Change, points", box=box.SIMPLE_HEAD, pad_edge=False, padding=0)
    for decoding, figures in results["all"].items():
        change = "{:+.1f} ({:.1f} to {:.1f})".format(*(100 * x for x in figures["change"].values()))
        table.add_row(
            decoding, percent(figures["before"]["success"]), percent(figures["after"]["success"]), change
        )
    console().print(table)
