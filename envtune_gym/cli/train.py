"""`envtune train`: runs a recipe."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer
from rich import box
from rich.table import Table

from envtune_gym.baselines import ranks
from envtune_gym.baselines.recipe import Recipe
from envtune_gym.baselines.recipe_files import load_recipe
from envtune_gym.baselines.run_folder import RunFolder
from envtune_gym.cli import options
from envtune_gym.cli.demo import show_before_and_after, show_demo
from envtune_gym.cli.terminal import console, percent, progress_bars, say
from envtune_gym.errors import UsageError, require_extra

_REASONS = {"levelled_off": "until it levelled off", "max_steps": "the most allowed"}


def train(
    recipe: Annotated[
        str | None, typer.Argument(help="A built-in recipe's name, or a TOML file. Default: quick.")
    ] = None,
    output: Annotated[Path | None, typer.Option(help="A new run folder. Default: runs/RECIPE-TIME.")] = None,
    resume: Annotated[Path | None, typer.Option(help="Go on with the run in this folder.")] = None,
    model: Annotated[str | None, typer.Option(help="Sets model.name.")] = None,
    steps: Annotated[int | None, typer.Option(help="Sets training.steps, the most in a stage.")] = None,
    seed: Annotated[int | None, typer.Option(help="Sets seed.")] = None,
    settings: options.RecipeSettings = None,
    demo: Annotated[bool, typer.Option(help="Open with a short scripted episode.")] = True,
) -> None:
    """Train a model through a recipe's stages, and test it before and after."""
    flags = {"model.name": model, "training.steps": steps, "seed": seed}
    overrides = options.parse_settings(settings) | {k: v for k, v in flags.items() if v is not None}
    if resume:
        if recipe or output or overrides:
            raise UsageError("A resumed run keeps its recipe and its folder. Give --resume alone.")
        folder = RunFolder(resume)
        if not folder.holds_a_run:
            raise UsageError(f"{resume} is no run folder: it has no recipe.toml. Give --resume a run's folder.")
        if folder.read_state().finished:
            say(f"The run in {resume} has finished, so there is nothing to resume.")
            return
        chosen = folder.read_recipe()
    else:
        chosen = load_recipe(recipe or "quick", overrides, try_env=True)
        folder = RunFolder(output) if output else RunFolder.named_after(recipe or "quick")
        folder.check_unused()
    _check_processes(chosen, has_folder=bool(output or resume))
    require_extra("train", "Training")
    _run(chosen, folder, resume=bool(resume), demo=demo and not resume)


def _check_processes(recipe: Recipe, has_folder: bool) -> None:
    fsdp, deepspeed = (
        os.environ.get(f"ACCELERATE_USE_{n}", "").lower() == "true" for n in ("FSDP", "DEEPSPEED")
    )
    if deepspeed or (fsdp and os.environ.get("FSDP_VERSION") != "2"):
        raise UsageError("DeepSpeed and FSDP 1 are not supported. Launch with DDP, or with --fsdp_version 2.")
    if ranks.count() > 1 and not recipe.model.name:
        raise UsageError("A warm-up runs in one process. Run it once alone, and give its folder as --model.")
    if ranks.count() > 1 and not has_folder:
        raise UsageError("Several processes have to agree on the run's folder. Name it with --output.")
    for index in range(len(recipe.curriculum)):
        if (episodes := recipe.of_stage(index).training.episodes_per_step) % ranks.count():
            raise UsageError(
                f"A step's {episodes} episodes can't be shared evenly by {ranks.count()} processes. "
                "Change tasks_per_step or group_size."
            )


def _run(recipe: Recipe, folder: RunFolder, *, resume: bool, demo: bool) -> None:
    is_main = ranks.rank() == 0
    tell = say if is_main else lambda text: None
    if demo and is_main:
        show_demo()
    tell(f"\nLoading {recipe.model.name or 'the trainer'}")
    from envtune_gym.baselines.run import Run  # takes seconds, so it comes after the checks

    try:
        with progress_bars() as report:
            run = Run(recipe, folder, report if is_main else lambda *_: None, resume=resume)
            tell(f"Training on {run.device}, from step {run.state.step}. The run folder is {folder.path}")
            results = run.train()
    except KeyboardInterrupt:
        saved = f" The weights so far are in {folder.weights}" if folder.weights.is_dir() else ""
        tell(
            f"Interrupted.{saved}" + (f"\nTo go on: envtune train --resume {folder.path}" * folder.holds_a_run)
        )
        raise typer.Exit(130) from None
    for stage in run.state.stages if recipe.stages else ():
        tell(f"{stage.name}: steps {stage.first_step} to {stage.last_step}, {_REASONS[stage.reason]}")
    if best := run.state.best:
        tell(f"The best validation progress, {best.progress:.1%} at step {best.step}, is kept in {folder.best}")
    if results:
        _show_results(results)
        show_before_and_after(folder, len(recipe.evaluation.decodings))
    tell(f"\nThe recipe, metrics, transcripts and weights are in {folder.path}")


def _show_results(results: dict[str, Any]) -> None:
    if results["by_tool"]:
        say("\nSuccess by tool, in % (95% interval)", "bold")
        columns = [(decoding, phase) for decoding in results["all"] for phase in ("before", "after")]
        table = Table("Tool", "Tasks", *("\n".join(column) for column in columns), box=box.SIMPLE_HEAD)
        for tool, figures in results["by_tool"].items():
            estimates = (figures[decoding][phase]["success"] for decoding, phase in columns)
            cells = (f"{100 * e['value']:.0f} ({100 * e['low']:.0f}-{100 * e['high']:.0f})" for e in estimates)
            table.add_row(tool, str(figures["greedy"]["before"]["episodes"]), *cells)
        console().print(table)

    count = results["all"]["greedy"]["before"]["episodes"]
    sampled = "; sampled is at temperature 1" * ("sampled" in results["all"])
    say(f"Success on {count} tasks without hints (95% interval){sampled}", "bold")
    _show_change(results["all"], lambda phase: percent(phase["success"]), "change")
    if not results["by_tool"]:  # with one call a task, progress is success
        say("Progress, the share of a task's turns that passed", "bold")
        _show_change(results["all"], lambda phase: f"{phase['progress']:.1%}", "progress_change")


def _show_change(by_decoding: dict[str, Any], share: Callable[[dict[str, Any]], str], change: str) -> None:
    table = Table("", "Before", "After", "Change, points", box=box.SIMPLE_HEAD, pad_edge=False, padding=0)
    for decoding, figures in by_decoding.items():
        points = "{:+.1f} ({:.1f} to {:.1f})".format(*(100 * x for x in figures[change].values()))
        table.add_row(decoding, share(figures["before"]), share(figures["after"]), points)
    console().print(table)
