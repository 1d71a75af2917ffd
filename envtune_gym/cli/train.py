"""`envtune train`: runs a recipe."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer
from rich import box
from rich.table import Table

from envtune_gym.baselines import ranks
from envtune_gym.baselines.launch import start_processes
from envtune_gym.baselines.recipe import Hardware, Recipe
from envtune_gym.baselines.recipe_files import load_recipe
from envtune_gym.baselines.run_folder import RunFolder
from envtune_gym.cli import options
from envtune_gym.cli.demo import show_before_and_after, show_demo
from envtune_gym.cli.terminal import console, percent, progress_bars, say
from envtune_gym.errors import UsageError, require_extra, warn_once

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
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only check the recipe and estimate its memory. Loads no weights.")
    ] = False,
    launch: Annotated[
        bool, typer.Option("--launch", help="Start a process on each of the recipe's GPUs.")
    ] = False,
    gpus: Annotated[int | None, typer.Option(help="Sets hardware.gpus.")] = None,
    gpu_memory: Annotated[float | None, typer.Option(help="Sets hardware.gpu_memory, in GB.")] = None,
) -> None:
    """Train a model through a recipe's stages, and test it before and after."""
    flags: dict[str, Any] = {"model.name": model, "training.steps": steps, "seed": seed}
    flags |= {"hardware.gpus": gpus, "hardware.gpu_memory": gpu_memory}
    given = {key: value for key, value in flags.items() if value is not None}
    overrides = options.parse_settings(settings) | given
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
    hardware = chosen.hardware or Hardware()
    if (dry_run or launch) and ranks.count() > 1:
        raise UsageError("--dry-run and --launch need no launcher. Run envtune train by itself.")
    if launch and not chosen.hardware:
        raise UsageError("The recipe does not say how many GPUs to launch on. Start a run with --gpus.")
    processes = hardware.gpus if dry_run or launch else ranks.count()
    _check_processes(chosen, processes, has_folder=bool(output or resume or dry_run or launch))
    require_extra("train", "Training")
    if dry_run:
        from envtune_gym.cli.dry_run import show_dry_run  # takes seconds, so it comes after the checks

        show_dry_run(chosen)
    elif launch and processes > 1:
        pairs = [*(settings or ()), *(f"{key}={json.dumps(v, ensure_ascii=False)}" for key, v in given.items())]
        new = [recipe or "quick", f"--output={folder.path}", *(f"--set={pair}" for pair in pairs)]
        arguments = [f"--resume={resume}"] if resume else new
        start_processes(hardware, ["train", "--demo" if demo else "--no-demo", *arguments])
    else:
        if hardware.gpus > 1 == processes:
            warn_once(
                f"The recipe is for {hardware.gpus} GPUs, and this is one process. To use them, add --launch."
            )
        _run(chosen, folder, resume=bool(resume), demo=demo and not resume)


def _check_processes(recipe: Recipe, processes: int, has_folder: bool) -> None:
    deepspeed = os.environ.get("ACCELERATE_USE_DEEPSPEED", "").lower() == "true"
    if deepspeed or (ranks.use_fsdp() and os.environ.get("FSDP_VERSION") != "2"):
        raise UsageError("DeepSpeed and FSDP 1 are not supported. Launch with DDP, or with --fsdp_version 2.")
    if processes > 1 and not recipe.model.name:
        raise UsageError("A warm-up runs in one process. Run it once alone, and give its folder as --model.")
    if processes > 1 and not has_folder:
        raise UsageError("Several processes have to agree on the run's folder. Name it with --output.")
    for index in range(len(recipe.curriculum)):
        if (episodes := recipe.of_stage(index).training.episodes_per_step) % processes:
            raise UsageError(
                f"A step's {episodes} episodes can't be shared evenly by {processes} processes. "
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
        launch = " --launch" * (ranks.count() > 1 and recipe.hardware is not None)
        again = f"\nTo go on: envtune train --resume {folder.path}{launch}"
        tell(f"Interrupted.{saved}" + again * folder.holds_a_run)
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
