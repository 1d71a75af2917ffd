"""`envtune eval`: scores the oracle or a model on one id, on several, or on a suite."""

import json
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.table import Table

from envtune_gym.agents.causes import explain
from envtune_gym.agents.settings import short_name
from envtune_gym.cli import agent as agents
from envtune_gym.cli import leaderboard, options
from envtune_gym.cli.evaluator import Evaluator
from envtune_gym.cli.suite import run_suite, suite_table
from envtune_gym.cli.terminal import console, percent, say
from envtune_gym.core.perturbation_ids import checked_perturbations
from envtune_gym.errors import EnvTuneError, UsageError
from envtune_gym.models.chat_models import is_endpoint, model_name

# The exit status when the figures are printed, but lack episodes that the user's model or the judge lost.
INCOMPLETE = 3


@options.option_group(agents.AgentOptions)
@options.option_group(options.EnvOptions)
def evaluate(
    *,
    env_ids: Annotated[
        list[str] | None,
        typer.Argument(metavar="ID", help="Ids, just their names, or your own domains' modules."),
    ] = None,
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
    perturb: Annotated[
        list[str] | None,
        typer.Option(help="Also play the tasks with each of rename,distract,flaky,inject. Join some with +."),
    ] = None,
    api_tools: Annotated[
        bool, typer.Option("--api-tools", help="The endpoint's own tool calling: --protocol messages.")
    ] = False,
    like_leaderboard: Annotated[
        bool, typer.Option("--like-leaderboard", help="Play BFCL's 800 multi-turn tasks as its own run does.")
    ] = False,
    fail_fast: Annotated[
        bool, typer.Option("--fail-fast", help="End an episode at its first failed turn. Success is the same.")
    ] = False,
    agent_options: agents.AgentOptions,
    batch_size: agents.BatchSize = 16,
    seed: agents.Seed = 0,
    output: Annotated[
        Path | None,
        typer.Option(help="A new JSONL file for the transcripts; for a suite or several ids, a folder."),
    ] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Play or judge only what --output lacks.")] = False,
    as_json: options.Json = False,
    hints: options.Hints = False,
    env_options: options.EnvOptions,
) -> None:
    """Score the oracle or a model, by default on the test split. A run's model is prompted as in training."""
    if resume and not output:
        raise UsageError("--resume goes on with a log. Name it with --output.")
    if api_tools and (env_options.protocol or env_options.tool_docs or agent_options.like):
        raise UsageError(
            "With --api-tools the server sets the format. Leave out --protocol, --tool-docs, --like."
        )
    if api_tools and not is_endpoint(model):
        raise UsageError("--api-tools needs an endpoint. Give the model as MODEL@URL.")
    if like_leaderboard:
        others = {"--suite": suite, "--repeats": repeats > 1, "--perturb": perturb, "--hints": hints}
        env_options, agent_options = leaderboard.run_options(
            env_ids or [], model, env_options, agent_options, others
        )
        env_ids = [leaderboard.ENV_ID]
    if bool(env_ids) == (suite is not None):
        raise UsageError("Name either an id from `envtune list`, or --suite paper.")
    if suite is not None and (suite.lower() != "paper" or env_options.split):
        raise UsageError("The one suite is paper, and it chooses its own splits.")
    options.check_new(None if resume and output and output.exists() else output)
    if api_tools:
        env_options = replace(env_options, protocol="messages")
    perturbations = _perturbations(perturb or [])
    if perturbations and (not env_ids or env_options.settings(env_ids[0]).perturb):
        raise UsageError("--perturb compares with an id's plain tasks. Leave out --suite and --set perturb.")
    agent = agents.Agent.named(model, agent_options)
    evaluator = Evaluator(
        model,
        agent,
        tasks,
        repeats,
        batch_size,
        hints,
        api_tools,
        seed,
        perturbations,
        like_leaderboard,
        fail_fast,
    )
    split = env_options.split or ("all" if env_options.task_file else "test")
    if not env_ids:
        results = run_suite(evaluator, env_options.settings(""), output)
        figures: dict[str, Any] = {"tracks": results}
    elif len(env_ids) == 1:
        figures = evaluator.run(env_options.settings(env_ids[0]), split, output)
        results = {env_ids[0]: figures}
        if like_leaderboard and not leaderboard.is_sample(tasks):
            figures["leaderboard"] = leaderboard.accuracies(figures)
    else:
        envs = env_options.settings_of_each(env_ids, split)
        results = evaluator.run_each({short_name(env.id): (env, split) for env in envs}, output)
        figures = {"envs": dict(zip((env.id for env in envs), results.values(), strict=True))}

    def heading(subject: str) -> None:
        say(f"{model_name(model)} on {subject}, hints {'on' if hints else 'off'}", "bold")

    if as_json:
        print(json.dumps(figures, indent=2))
    elif suite:
        heading(f"the paper's tracks, {env_options.settings('').scoring or 'strict'} scoring")
        console().print(suite_table(results))
    else:
        for own in (own for own in results.values() if "failed" not in own):
            heading(f"{own['env']['id']}, {split} split, {own['env'].get('protocol', 'tags')} protocol")
            console().print(_by_variant(own, repeats), _details(own), sep="\n")
            if perturbations:
                console().print(_by_perturbation(own))
            if like_leaderboard:
                say(f"\n{leaderboard.headline(own.get('leaderboard'))}")
            if "caveat" in own:
                say(own["caveat"], "yellow")
            if len(results) > 1:
                say("")
        if len(results) > 1:
            console().print(suite_table(results, "Env"))
    if failed := [name for name, own in results.items() if "failed" in own]:
        what = "tracks" if suite else "envs"
        raise EnvTuneError(f"These {what} failed, for the reasons above: {'; '.join(failed)}.")
    if shortfall := _shortfall(list(results.values()), logged=bool(output)):
        print(f"Incomplete: {shortfall}", file=sys.stderr)
        raise typer.Exit(INCOMPLETE)


def _perturbations(values: list[str]) -> tuple[tuple[str, ...], ...]:
    """`rename,flaky+inject` is two sets: one perturbation, and two at once."""
    parts = (part for value in values for part in value.lower().replace(" ", "").split(","))
    return tuple(dict.fromkeys(checked_perturbations(part.split("+")) for part in parts))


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


def _by_perturbation(figures: dict[str, Any]) -> Table:
    table = Table("Perturbation", box=None, title=" ")
    for heading in ("Success", "Change (95% interval)", "Progress"):
        table.add_column(heading, justify="right")
    table.add_row("none", _share(figures["success"]["value"]), "", _share(figures["progress"]))
    for name, row in figures["perturbations"].items():
        points = [100 * end for end in (row["success_change"] or {}).values()]
        change = "{:+.1f} ({:+.1f} to {:+.1f})".format(*points) if points else "-"
        table.add_row(name, _share(row["success"]["value"]), change, _share(row["progress"]))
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
