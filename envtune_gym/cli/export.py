"""`envtune export`: writes generated tasks to a file."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from envtune_gym.agents.driver import TextEnv
from envtune_gym.cli import options
from envtune_gym.cli.terminal import progress_bars, say
from envtune_gym.env import episode_of
from envtune_gym.errors import UsageError
from envtune_gym.files import atomic
from envtune_gym.registry import registered_domain
from envtune_gym.task_files.writing import write_task

_NOT_FOR_EXPORT = (
    "task_file",
    "scoring",
    "skip_flawed",
    "user",
    "judge",
    "protocol",
    "tool_docs",
    "max_steps_per_turn",
)


@options.option_group(options.EnvOptions, without=_NOT_FOR_EXPORT, split="train")
def export(
    *,
    env_id: options.EnvId,
    output: Annotated[Path | None, typer.Option(help="A new JSONL file. Default: standard output.")] = None,
    tasks: Annotated[int, typer.Option(min=1, help="How many.")] = 100,
    seed: Annotated[int, typer.Option(min=0, help="That of the first task; the others follow on.")] = 0,
    env_options: options.EnvOptions,
) -> None:
    """Write generated tasks as JSON Lines, each whole on its own. `task_file=` plays such a file."""
    split = (env_options.split or "train").lower()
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
    lines = _lines(env, range(seed, seed + tasks), split)
    if output is None:
        sys.stdout.writelines(lines)
        return
    options.check_new(output)
    with atomic(output) as scratch, scratch.open("w", encoding="utf-8") as file, progress_bars() as report:
        for done, line in enumerate(lines, 1):
            file.write(line)
            if done % 1000 == 0:
                report("Exporting", done, tasks, "")
    say(f"Wrote {tasks} task{'s' * (tasks > 1)} to {output}")


def _lines(env: TextEnv, seeds: range, split: str) -> Iterator[str]:
    for seed in seeds:
        env.reset(seed=seed)
        yield write_task(episode_of(env).task, split)
