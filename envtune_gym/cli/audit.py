"""`envtune audit`: what the oracle earns, and what can be earned without doing the work."""

import json
from typing import Annotated, Any

import typer
from rich.table import Table

from envtune_gym.agents import audit as auditing
from envtune_gym.agents.evaluation import choose_tasks
from envtune_gym.cli import options
from envtune_gym.cli.terminal import console, percent, progress_bars, say

GENERATED_TASKS = 500
_NAMED_TASKS = 5


@options.option_group(options.EnvOptions, without=["tool_docs"])
def audit(
    *,
    env_id: options.EnvId,
    tasks: Annotated[
        int | None, typer.Option(min=1, help="How many. Default: a whole suite, or 500 generated tasks.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="For the random calls; the tasks are fixed.")] = 0,
    as_json: options.Json = False,
    policy: Annotated[list[str] | None, typer.Option(help="Play only this one. Repeat it for more.")] = None,
    env_options: options.EnvOptions,
) -> None:
    """Show the floor of the rewards: play the oracle, and policies that do no real work."""
    settings, split = env_options.settings(env_id), env_options.split
    task_ids = choose_tasks(settings.make(split), tasks, generated=GENERATED_TASKS)
    scores = []
    with progress_bars() as report:
        for score in auditing.audit(settings, split, task_ids, seed, policy or ()):
            scores.append(score)
            if len(scores) % 100 == 0:
                report("Auditing", len(scores), len(task_ids), "")
    policies = auditing.summarize(scores)
    context = {"env": settings.model_dump(exclude_none=True), "split": split, "tasks": len(task_ids)}
    if as_json:
        print(json.dumps({**context, "seed": seed, "policies": policies}, indent=2))
        return
    arguments = {"split": split, **settings.model_dump(exclude={"id"})}
    chosen = "".join(f", {name}={value}" for name, value in arguments.items() if value is not None)
    say(f"{settings.id}{chosen}: {len(task_ids)} tasks", "bold")
    console().print(_table(policies))
    for name, figures in policies.items():
        if ids := figures["surprises"]:
            rest = f" and {len(ids) - _NAMED_TASKS} more (see --json)" if len(ids) > _NAMED_TASKS else ""
            verb = "fails" if name == "oracle" else "passes"
            say(f"'{name}' {verb} {', '.join(ids[:_NAMED_TASKS])}{rest}", "yellow")


def _table(policies: dict[str, dict[str, Any]]) -> Table:
    table = Table("Policy", box=None)
    for heading in ("Success (95% interval)", "Progress", "Format (0 to 2)"):
        table.add_column(heading, justify="right")
    for name, figures in policies.items():
        table.add_row(
            name, percent(figures["success"]), f"{figures['progress']:.1%}", f"{figures['format']:.2f}"
        )
    return table
