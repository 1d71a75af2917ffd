"""`envtune eval`: scores the oracle or a model on any id."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.table import Table

from envtune_gym.agents.causes import explain
from envtune_gym.cli import agent as agents
from envtune_gym.cli import options
from envtune_gym.cli.evaluator import Evaluator
from envtune_gym.cli.suite import run_suite, suite_table
from envtune_gym.cli.terminal import console, percent, say
from envtune_gym.errors import EnvTuneError, UsageError
from envtune_gym.models.chat_models import is_endpoint, model_name

# The exit status when the figures are printed, but lack episodes that the user's model or the judge lost.
INCOMPLETE = 3


def evaluate(
    env_id: Annotated[str | None, typer.Argument(metavar="[ID]", help="An id, or just its name.")] = None,
    suite: Annotated[
        str | None, typer.Option(help="paper: BFCL and all the other tracks, in place of an id.")
    ] = None,
    model: Annotated[str, typer.Option(help=f"oracle, {agents.MODELS}.")] = "oracle",
    tasks: Annotated[
        int | None, typer.Option(min=1, help="How many. Default: a whole suite, or 100 generated tasks.")
    ] = None,
    repeats: Annotated[
        int, typer.Option(min=1, max=1000, help="Tries of each task, for pass^k and reward variance.")
    ] = 1,
    api_tools: Annotated[
        bool, typer.Option("--api-tools", help="The endpoint's own tool calling: --protocol messages.")
    ] = False,
    like: agents.Like = None,
    temperature: agents.Temperature = 0.0,
    max_reply_tokens: agents.MaxReplyTokens = None,
    max_context: agents.MaxContext = None,
    parser: agents.Parser = None,
    template_args: agents.TemplateArgs = None,
    request: agents.RequestFields = None,
    batch_size: agents.BatchSize = 16,
    seed: agents.Seed = 0,
    output: Annotated[
        Path | None, typer.Option(help="A new JSONL file for the transcripts; for a suite, a folder.")
    ] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Play or judge only what --output lacks.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
    hints: options.Hints = False,
    split: options.Split = None,
    level: options.Level = None,
    variant: options.Variant = None,
    task_file: options.TaskFile = None,
    scoring: options.Scoring = None,
    skip_flawed: options.SkipFlawed = False,
    user: options.User = None,
    judge: options.Judge = None,
    protocol: options.Protocol = None,
    tool_docs: options.ToolDocs = None,
    max_steps_per_turn: options.MaxSteps = None,
    more: options.More = None,
) -> None:
    """Score the oracle or a model, by default on the test split. A run's model is prompted as in training."""
    if resume and not output:
        raise UsageError("--resume goes on with a log. Name it with --output.")
    if api_tools and (protocol or tool_docs or like):
        raise UsageError(
            "With --api-tools the server sets the format. Leave out --protocol, --tool-docs, --like."
        )
    if api_tools and not is_endpoint(model):
        raise UsageError("--api-tools needs an endpoint. Give the model as MODEL@URL.")
    if (env_id is None) == (suite is None):
        raise UsageError("Name either an id from `envtune list`, or --suite paper.")
    if suite is not None and (suite.lower() != "paper" or split):
        raise UsageError("The one suite is paper, and it chooses its own splits.")
    options.check_new(None if resume and output and output.exists() else output)
    settings = options.env_settings(
        env_id or "",
        more,
        level=level,
        variant=variant,
        task_file=task_file,
        scoring=scoring,
        skip_flawed=skip_flawed or None,
        user=user,
        judge=judge,
        protocol="messages" if api_tools else protocol,
        tool_docs=tool_docs,
        max_steps_per_turn=max_steps_per_turn,
    )
    agent = agents.Agent.named(
        model, like, temperature, max_reply_tokens, max_context, parser, template_args, request
    )
    evaluator = Evaluator(model, agent, tasks, repeats, batch_size, hints, api_tools, seed)
    if suite:
        figures: dict[str, Any] = {"tracks": run_suite(evaluator, settings, output)}
        subject, tables = (
            f"the paper's tracks, {settings.scoring or 'strict'} scoring",
            [suite_table(figures["tracks"])],
        )
    else:
        split = split or ("all" if task_file else "test")
        figures = evaluator.run(settings, split, output)
        subject, tables = (
            f"{settings.id}, {split} split, {figures['env'].get('protocol', 'tags')} protocol",
            [_by_variant(figures, repeats), _details(figures)],
        )
    if as_json:
        print(json.dumps(figures, indent=2))
    else:
        say(f"{model_name(model)} on {subject}, hints {'on' if hints else 'off'}", "bold")
        console().print(*tables, sep="\n")
        if "caveat" in figures:
            say(figures["caveat"], "yellow")
    if failed := [track for track, own in figures.get("tracks", {}).items() if "failed" in own]:
        raise EnvTuneError(f"These tracks failed, for the reasons above: {'; '.join(failed)}.")
    if shortfall := _shortfall(list(figures.get("tracks", {"": figures}).values()), logged=bool(output)):
        print(f"Incomplete: {shortfall}", file=sys.stderr)
        raise typer.Exit(INCOMPLETE)


def _shortfall(tracks: list[dict[str, Any]], logged: bool) -> str:
    """What the figures lack because a model other than the agent failed, and how to get it."""
    lost, unjudged = (sum(own.get(key, 0) for own in tracks) for key in ("user_failures", "judge_failures"))
    if not lost:
        return ""
    sentences = []
    if unjudged:
        sentences.append(
            f"The judge failed on {unjudged} of the episodes. They had passed all else, and are left out."
        )
    if lost > unjudged:
        sentences.append(f"The user's model failed in {lost - unjudged} of the episodes, which are left out.")
    redone = "only those, and no conversation that has ended" if unjudged else "only those"
    fix = f"Add --resume to redo {redone}." if logged else f"With --output, --resume could redo {redone}."
    return " ".join([*sentences, fix])


def _by_variant(figures: dict[str, Any], repeats: int) -> Table:
    table = Table("Variant", box=None)
    for heading in ("Tasks", "Success (95% interval)", "Progress", *[f"pass^{repeats}"] * (repeats > 1)):
        table.add_column(heading, justify="right")
    rows = dict(figures["by_variant"])
    if all(row["tasks"] < figures["tasks"] for row in rows.values()):
        rows["all"] = figures
    for name, row in rows.items():
        every_time = [_share(row["pass_k"][str(repeats)])] * (repeats > 1)
        table.add_row(name, str(row["tasks"]), percent(row["success"]), _share(row["progress"]), *every_time)
    return table


def _details(figures: dict[str, Any]) -> Table:
    table = Table(box=None, show_header=False, title=" ")
    table.add_row("Episodes", str(figures["episodes"]))
    if figures["turns"] > figures["episodes"]:
        table.add_row("Turns passed", f"{percent(figures['turns_passed'])} of {figures['turns']}")
    if "partial_credit" in figures:
        table.add_row("Partial credit", _share(figures["partial_credit"]))
    if "reward_variance" in figures:
        table.add_row("Tasks whose tries differ in reward", percent(figures["reward_variance"]))
    table.add_row("Well-formed replies", _share(figures["well_formed"]))
    table.add_row("Failed calls", _share(figures["failed_calls"]))
    table.add_row("Cut at the context limit", str(figures["cut"]))
    for key, who in (("user_failures", "the user's model or the judge"), ("server_failures", "the server")):
        if key in figures:
            table.add_row(f"Left out: {who} failed", str(figures[key]))
    for reason, count in figures["failed_turns"].items():
        table.add_row(f"Failed turns: {explain(reason)}", str(count))
    if "false_claims" in figures:
        table.add_row("False claims of success, in all", str(figures["false_claims"]))
        table.add_row("Needless refusals, in all", str(figures["needless_refusals"]))
    return table


def _share(value: float | None) -> str:
    return "-" if value is None else f"{value:.1%}"
