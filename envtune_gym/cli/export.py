"""`envtune export`: writes generated tasks to a file, or a dataset of their solutions."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

import typer

from envtune_gym.agents.driver import TextEnv
from envtune_gym.cli import options
from envtune_gym.cli.export_dataset import DatasetOptions, DatasetWriter
from envtune_gym.cli.terminal import progress_bars, say
from envtune_gym.env import episode_of
from envtune_gym.errors import UsageError
from envtune_gym.files import atomic
from envtune_gym.registry import registered_domain
from envtune_gym.task_files.writing import write_task

_NOT_FOR_EXPORT = ("skip_flawed", "user", "judge", "protocol", "max_steps_per_turn")
_TASKS = 100


@options.option_group(DatasetOptions)
@options.option_group(options.EnvOptions, without=_NOT_FOR_EXPORT)
def export(
    *,
    env_id: Annotated[
        str | None, typer.Argument(metavar="ID", help="An id, just its name, or your own domain's module.")
    ] = None,
    output: Annotated[Path | None, typer.Option(help="A new JSONL file. Default: standard output.")] = None,
    tasks: Annotated[
        int | None, typer.Option(min=1, help=f"How many. Default: {_TASKS}, or a whole file.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="That of the first task; the others follow on.")] = 0,
    dataset_options: DatasetOptions,
    env_options: options.EnvOptions,
) -> None:
    """Write generated tasks as JSON Lines, which `task_file=` plays. With --as, write a dataset to train on.

    The split is train unless you name another.
    """
    if dataset_options.kind:
        dataset = DatasetWriter(dataset_options)
        count = tasks or (sys.maxsize - seed if env_options.task_file else _TASKS)
        episodes = dataset.episodes(env_id, env_options, range(seed, seed + count), tasks)
        _write(episodes, output, None if dataset_options.log or env_options.task_file else count)
        dataset.summarize(output)
        return
    if (
        dataset_options != DatasetOptions()
        or env_options.task_file
        or env_options.scoring
        or env_options.tool_docs
    ):
        raise UsageError("Those options are for a dataset. Add --as sft or --as preference.")
    if not env_id:
        raise typer.BadParameter("Name an id from `envtune list`.", param_hint="ID")
    split, tasks = (env_options.split or "train").lower(), tasks or _TASKS
    if (settings := env_options.settings(env_id)).perturb:
        raise UsageError("A task file holds plain tasks. Export those, and pass `perturb` when you play them.")
    env = settings.make(split)
    if env.get_wrapper_attr("task_ids") is not None:
        raise UsageError(f"{env_id} is a benchmark, with data and rules of its own. Export a generated id.")
    env.reset(seed=seed)
    if not registered_domain(episode_of(env).world.domains[0].name):
        raise UsageError(
            f"A task file can't hold {env_id}'s tasks, only those of the tool domains and your own."
        )
    _write(_lines(env, range(seed, seed + tasks), split), output, tasks)
    if output:
        say(f"Wrote {tasks} task{'s' * (tasks > 1)} to {output}")


def _lines(env: TextEnv, seeds: range, split: str) -> Iterator[str]:
    for seed in seeds:
        env.reset(seed=seed)
        yield write_task(episode_of(env).task, split)


def _write(tasks: Iterable[str], output: Path | None, total: int | None) -> None:
    """Write the lines of each task. There is a progress bar if their `total` is known."""
    if output is None:
        sys.stdout.writelines(tasks)
        return
    options.check_new(output)
    with atomic(output) as scratch, scratch.open("w", encoding="utf-8") as file, progress_bars() as report:
        for done, lines in enumerate(tasks, 1):
            file.write(lines)
            if total and done % 1000 == 0:
                report("Exporting", done, total, "")
