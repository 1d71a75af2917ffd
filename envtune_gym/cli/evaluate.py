"""`envtune eval`: scores the oracle or a model on any id."""

import json
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.table import Table

from envtune_gym.agents import evaluation
from envtune_gym.agents.driver import Transcript
from envtune_gym.agents.settings import EnvSettings, full_id
from envtune_gym.cli import agent as agents
from envtune_gym.cli import options
from envtune_gym.cli.terminal import console, percent, progress_bars, say
from envtune_gym.files import append_jsonl


def evaluate(
    env_id: options.EnvId,
    model: Annotated[str, typer.Option(help=f"oracle, {agents.MODELS}.")] = "oracle",
    tasks: Annotated[
        int | None, typer.Option(min=1, help="How many. Default: a whole suite, or 100 generated tasks.")
    ] = None,
    like: agents.Like = None,
    temperature: agents.Temperature = 0.0,
    max_reply_tokens: agents.MaxReplyTokens = None,
    max_context: agents.MaxContext = None,
    batch_size: agents.BatchSize = 16,
    seed: agents.Seed = 0,
    output: Annotated[Path | None, typer.Option(help="Write the transcripts to this new JSONL file.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
    hints: options.Hints = False,
    split: options.Split = None,
    level: options.Level = None,
    variant: options.Variant = None,
    task_file: options.TaskFile = None,
    scoring: options.Scoring = None,
    skip_flawed: options.SkipFlawed = False,
    user: options.User = None,
    protocol: options.Protocol = None,
    tool_docs: options.ToolDocs = None,
    max_steps_per_turn: options.MaxSteps = None,
) -> None:
    """Score the oracle or a model, by default on the test split. A run's model is prompted as in training."""
    options.check_new(output)
    split = split or ("all" if task_file else "test")
    agent = agents.Agent.named(model, like, temperature, max_reply_tokens, max_context)
    settings = EnvSettings(
        id=full_id(env_id),
        level=level,
        variant=variant,
        task_file=task_file,
        scoring=scoring,
        skip_flawed=skip_flawed or None,
        user=user,
        protocol=protocol,
        tool_docs=tool_docs,
        max_steps_per_turn=max_steps_per_turn,
    )
    settings = agent.prompted(settings)
    make_env = partial(settings.make, split, hints=hints)
    task_ids = evaluation.choose_tasks(make_env(), tasks)
    policy = agent.policy(seed)

    context = {"model": model, "env": settings.model_dump(exclude_none=True), "split": split, "hints": hints}
    transcripts: list[Transcript] = []
    with progress_bars() as report:
        report("Evaluating", 0, len(task_ids), "")
        for batch in evaluation.evaluate(make_env, task_ids, policy, batch_size):
            transcripts += batch
            if output:
                append_jsonl(output, [t.as_json(**context, temperature=temperature) for t in batch])
            report(
                "Evaluating", len(transcripts), len(task_ids), f"{sum(t.success for t in transcripts)} solved"
            )
    summary = evaluation.summarize(transcripts)
    if as_json:
        print(json.dumps({**context, "temperature": temperature, **summary}, indent=2))
    else:
        say(f"{model} on {settings.id}, {split} split, hints {'on' if hints else 'off'}", "bold")
        console().print(_table(summary))


def _table(summary: dict[str, Any]) -> Table:
    table = Table(box=None, show_header=False)
    table.add_row("Episodes", str(summary["episodes"]))
    table.add_row("Success (95% interval)", percent(summary["success"]))
    labels = {"progress": "Progress", "well_formed": "Well-formed replies", "failed_calls": "Failed calls"}
    if "faults_cleared" in summary:  # the task is one turn, so its progress is just its success
        del labels["progress"]
        labels = {"faults_cleared": "Faults cleared (our extension)", **labels}
    for key, label in labels.items():
        table.add_row(label, "-" if summary[key] is None else f"{summary[key]:.1%}")
    table.add_row("Cut at the context limit", str(summary["cut"]))
    if "user_failures" in summary:
        table.add_row("Left out: the user's model failed", str(summary["user_failures"]))
    return table
