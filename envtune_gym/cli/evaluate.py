"""`envtune eval`: scores the oracle or a model on any id."""

import json
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.table import Table

from envtune_gym.agents import evaluation
from envtune_gym.agents.chat_models import model_name
from envtune_gym.agents.driver import Transcript
from envtune_gym.agents.logs import reopen_log
from envtune_gym.agents.scorecard import scorecard
from envtune_gym.agents.settings import EnvSettings, full_id
from envtune_gym.cli import agent as agents
from envtune_gym.cli import options
from envtune_gym.cli.terminal import console, percent, progress_bars, say
from envtune_gym.errors import EnvTuneError, UsageError
from envtune_gym.files import append_jsonl

# With this many episodes in a row lost to the server, it is not worth going on.
_DEAD_AFTER = 8
_REASONS = {
    "wrong_state": "the state was wrong",
    "missing_result": "a result that was asked for was not obtained",
    "no_call": "it answered without a call",
    "did_not_hold_back": "it acted or guessed, though a value or a tool was missing",
    "not_resolved": "the case was not resolved",
    "out_of_steps": "it ran out of steps",
    "malformed": "a malformed reply ended the turn",
    "too_many_errors": "it reached the limit of failed calls",
}


def evaluate(
    env_id: options.EnvId,
    model: Annotated[str, typer.Option(help=f"oracle, {agents.MODELS}.")] = "oracle",
    tasks: Annotated[
        int | None, typer.Option(min=1, help="How many. Default: a whole suite, or 100 generated tasks.")
    ] = None,
    repeats: Annotated[int, typer.Option(min=1, max=1000, help="Tries of each task, for pass^k.")] = 1,
    api_tools: Annotated[
        bool, typer.Option("--api-tools", help="Use the endpoint's own tool calling, not a text protocol.")
    ] = False,
    like: agents.Like = None,
    temperature: agents.Temperature = 0.0,
    max_reply_tokens: agents.MaxReplyTokens = None,
    max_context: agents.MaxContext = None,
    batch_size: agents.BatchSize = 16,
    seed: agents.Seed = 0,
    output: Annotated[Path | None, typer.Option(help="Write the transcripts to this new JSONL file.")] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Play only what --output still lacks.")] = False,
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
    if resume and not output:
        raise UsageError("--resume goes on with a log. Name it with --output.")
    if api_tools and (protocol or tool_docs or like):
        raise UsageError(
            "With --api-tools the server sets the format. Leave out --protocol, --tool-docs, --like."
        )
    resume = resume and output is not None and output.exists()
    options.check_new(None if resume else output)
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
        protocol="native" if api_tools else protocol,
        tool_docs=tool_docs,
        max_steps_per_turn=max_steps_per_turn,
    )
    settings = agent.prompted(settings)
    make_env = partial(settings.make, split, hints=hints)
    task_ids = evaluation.choose_tasks(make_env(), tasks)
    context: dict[str, Any] = {
        "model": model_name(model),
        "env": settings.model_dump(exclude_none=True),
        "split": split,
    }
    context |= {"hints": hints, "api_tools": api_tools, "seed": seed, **agent.sampling.model_dump()}

    transcripts: list[Transcript] = []
    spoiled: set[str] = set()
    left = Counter(dict.fromkeys(task_ids, repeats))
    for transcript in reopen_log(output, context) if output and resume else ():
        if transcript.spoiled:
            spoiled.add(transcript.task_id)
        elif left[transcript.task_id]:
            left[transcript.task_id] -= 1
            transcripts.append(transcript)
    if left.total():
        # With the first seed again, a resumed run would repeat its first tries.
        policy = agent.policy(seed + len(transcripts) * 2**32, api_tools=api_tools)
        total = len(task_ids) * repeats
        with progress_bars() as report:
            report("Evaluating", len(transcripts), total, "")
            # Tasks that a server always refuses must not keep the others from being played.
            parts = (
                [task for task in left.elements() if (task in spoiled) == again] for again in (False, True)
            )
            for batch in (b for part in parts for b in evaluation.evaluate(make_env, part, policy, batch_size)):
                transcripts += batch
                if output:
                    append_jsonl(output, [transcript.as_json(**context) for transcript in batch])
                if sum(bool(t.server_error) for t in transcripts[-_DEAD_AFTER:]) == min(_DEAD_AFTER, total):
                    fix = " Add --resume to go on." if output else ""
                    raise EnvTuneError(f"The server keeps failing: {batch[-1].server_error}{fix}")
                report("Evaluating", len(transcripts), total, f"{sum(t.success for t in transcripts)} solved")
    figures = scorecard(transcripts, repeats)
    if as_json:
        print(json.dumps({**context, **figures}, indent=2))
        return
    say(f"{context['model']} on {settings.id}, {split} split, hints {'on' if hints else 'off'}", "bold")
    console().print(_by_variant(figures, repeats), _details(figures), sep="\n")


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
    if "partial_credit" in figures:
        table.add_row("Faults cleared (our extension)", _share(figures["partial_credit"]))
    table.add_row("Well-formed replies", _share(figures["well_formed"]))
    table.add_row("Failed calls", _share(figures["failed_calls"]))
    table.add_row("Cut at the context limit", str(figures["cut"]))
    for key, who in (("user_failures", "the user's model"), ("server_failures", "the server")):
        if key in figures:
            table.add_row(f"Left out: {who} failed", str(figures[key]))
    for reason, count in figures["failed_turns"].items():
        table.add_row(f"Failed turns: {_REASONS.get(reason, reason)}", str(count))
    return table


def _share(value: float | None) -> str:
    return "-" if value is None else f"{value:.1%}"
