"""`envtune hints measure`: do these hints help this model?"""

import json
from dataclasses import asdict
from functools import partial
from pathlib import Path
from random import Random
from typing import Annotated, Any

import typer
from rich.table import Table

from envtune_gym.agents.evaluation import choose_tasks
from envtune_gym.agents.settings import EnvSettings
from envtune_gym.cli import agent as agents
from envtune_gym.cli import options
from envtune_gym.cli.terminal import console, progress_bars, say
from envtune_gym.errors import EnvTuneError
from envtune_gym.files import append_jsonl
from envtune_gym.hints.lookup import HintLookup
from envtune_gym.hints.pipeline import measuring
from envtune_gym.models.chat_models import model_name

_TASKS_PER_FAILURE = 10
_TITLES = {"recovered": "The turn passes", "next_works": "The next reply's calls work"}


@options.option_group(agents.AgentOptions)
@options.option_group(options.EnvOptions, without=["skip_flawed", "judge", "more"])
def measure(
    *,
    env_ids: Annotated[list[str], typer.Argument(metavar="ID...", help="Ids or their names, played in turn.")],
    model: Annotated[str, typer.Option(help=f"The agent: {agents.MODELS}.")],
    failures: Annotated[int, typer.Option(min=1, help="How many to fork at.")] = 200,
    tasks: Annotated[
        int | None, typer.Option(min=1, help="The most to play of each id. Default: ten for each failure.")
    ] = None,
    pack: Annotated[
        list[Path] | None, typer.Option(help="Measure this pack's hints in place of ours. May be repeated.")
    ] = None,
    agent_options: agents.AgentOptions,
    batch_size: agents.BatchSize = 16,
    seed: agents.Seed = 0,
    output: Annotated[Path | None, typer.Option(help="Write each pair to this new JSONL file.")] = None,
    as_json: options.Json = False,
    env_options: options.EnvOptions,
) -> None:
    """Fork episodes at a failed call, and compare recovery with and without the hint."""
    options.check_new(output)
    packs = list(map(str, pack or ()))
    HintLookup(packs)  # a mistake in a pack shows before the model loads
    split = env_options.split or ("all" if env_options.task_file else "validation")
    agent = agents.Agent.named(model, agent_options)
    envs = list(map(agent.prompted, env_options.settings_of_each(env_ids, split)))
    count = tasks or _TASKS_PER_FAILURE * failures
    batches = sorted(  # the envs take turns
        (
            (index, env, batch)
            for env in envs
            for index, batch in enumerate(_batches(env, split, count, batch_size))
        ),
        key=lambda job: job[0],
    )
    policy = agent.policy(seed)

    context = {
        "model": model_name(model),
        "split": split,
        "temperature": agent_options.temperature,
        "packs": packs,
    }
    pairs: list[measuring.Pair] = []
    played, cut, stopped_by = 0, 0, None
    with progress_bars() as report:
        report("Failures", 0, failures, "")
        for _, env, batch in batches:
            trial = measuring.HintTrial(partial(env.make, split), policy, packs)
            try:
                found = trial.run(batch, failures - len(pairs))
            except EnvTuneError as error:  # the pairs so far still have their figures
                stopped_by = error
                break
            pairs += [pair for pair in found if pair.comparable]
            played, cut = played + len(batch), cut + sum(not pair.comparable for pair in found)
            if output:
                about = {"format": measuring.FORMAT, **context, "env": env.model_dump(exclude_none=True)}
                append_jsonl(output, [about | asdict(pair) for pair in found])
            report("Failures", len(pairs), failures, f"in {played} tasks")
            if len(pairs) == failures:
                break
    if not pairs:
        raise stopped_by or EnvTuneError(
            f"In {played} tasks, no call with a hint failed with room left to recover in. Try harder tasks "
            "or more steps a turn. A model that never finds the format needs an example (--like)."
        )
    summary = measuring.summarize(pairs)
    if as_json:
        settings = [env.model_dump(exclude_none=True) for env in envs]
        print(json.dumps({**context, "envs": settings, "tasks": played, "cut": cut, **summary}, indent=2))
    else:
        left_out = f"; {cut} more outgrew the context" if cut else ""
        say(f"{model_name(model)}, {split} split: {len(pairs)} failures in {played} tasks{left_out}", "bold")
        for name in measuring.MEASURES:
            console().print(_table(summary, name))
    if stopped_by:
        raise stopped_by


def _batches(env: EnvSettings, split: str, count: int, size: int) -> list[list[str]]:
    made = env.make(split)
    task_ids = choose_tasks(made, count)
    if made.get_wrapper_attr("task_ids"):  # a suite's order follows its domains, and few may be played
        Random(0).shuffle(task_ids)
    return [task_ids[start : start + size] for start in range(0, len(task_ids), size)]


def _table(summary: dict[str, Any], name: str) -> Table:
    table = Table(_TITLES[name], box=None, padding=(0, 0, 0, 1))
    for heading in ("n", "Bare", "Hinted", "Change (95% interval)"):
        table.add_column(heading, justify="right")
    errors = {f"  {error}": figures for error, figures in summary["by_error"].items()}
    for label, figures in {"all": summary["all"], **summary["by_category"], **errors}.items():
        bare, hinted, change = figures[name].values()
        points = "{value:+.1f} ({low:+.1f} to {high:+.1f})".format_map({k: 100 * v for k, v in change.items()})
        cells = str(figures["failures"]), f"{bare['value']:.1%}", f"{hinted['value']:.1%}", points
        table.add_row(label, *cells, style="red" if change["high"] < 0 else "")
    return table
