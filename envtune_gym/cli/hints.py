"""`envtune hints mine` and `envtune hints generate`."""

import json
from pathlib import Path
from typing import Annotated

import typer
from rich.table import Table

from envtune_gym.agents.logs import read_logs
from envtune_gym.cli import options
from envtune_gym.cli.hints_measure import measure
from envtune_gym.cli.terminal import console, say
from envtune_gym.core.text import clip, printable
from envtune_gym.errors import EnvTuneError, UsageError
from envtune_gym.hints.pipeline import mining
from envtune_gym.hints.pipeline.generator import HintGenerator
from envtune_gym.hints.pipeline.pack_writer import PackWriter
from envtune_gym.models.chat_models import ModelFailed, chat_model, model_name

app = typer.Typer(no_args_is_help=True, help="Find failures, write hints for them, and measure their effect.")

Logs = Annotated[list[Path], typer.Argument(metavar="LOG...", help="Episode logs, or run folders.")]
Domain = Annotated[str | None, typer.Option(help="Only the failures of this domain, such as filesystem.")]
_MODEL = "MODEL@URL of an endpoint, a hub id or a folder of weights."


@app.command()
def mine(
    logs: Logs,
    domain: Domain = None,
    as_json: options.Json = False,
) -> None:
    """Group failures by tool and error, ranked by how often agents fail to recover."""
    groups = _groups(logs, domain)
    if as_json:
        print(json.dumps([group.kind._asdict() | group.counts for group in groups], indent=2))
        return
    table = Table("Domain", "Tool", "Error", box=None)
    for heading in ("Turns", "Judged", "Not recovered"):
        table.add_column(heading, justify="right")
    for group in groups:
        table.add_row(*(printable(text) or "-" for text in group.kind), *map(str, group.counts.values()))
    console().print(table)


@app.command()
def generate(
    logs: Logs,
    generator: Annotated[str, typer.Option(help=_MODEL)],
    output: Annotated[Path, typer.Option(help="The pack to write. The same command resumes it.")],
    judge: Annotated[str | None, typer.Option(help="Likewise. Default: the generator.")] = None,
    top: Annotated[int, typer.Option(min=1, help="How many groups of failures, from the top.")] = 20,
    domain: Domain = None,
    from_scratch: Annotated[
        bool, typer.Option("--from-scratch", help="Act as if the domain had no hints of its own.")
    ] = False,
    temperature: Annotated[
        float, typer.Option(min=0, max=100, help="The generator's; the judge's is 0.")
    ] = 0.7,
    max_tokens: Annotated[int, typer.Option(min=1, help="In each reply.")] = 512,
    timeout: Annotated[float, typer.Option(min=1, max=86_400, help="Seconds for each reply.")] = 600,
) -> None:
    """Have one model draft hints for the top failures, and another judge them."""
    judge = judge or generator
    groups = _groups(logs, domain)[:top]
    writer = PackWriter(output, model_name(generator), model_name(judge))
    limits = {"max_tokens": max_tokens, "timeout": timeout}
    drafting = chat_model("--generator", generator, settings={**limits, "temperature": temperature})
    loop = HintGenerator(drafting, chat_model("--judge", judge, settings=limits), writer, from_scratch)
    try:
        for number, group in enumerate(groups, 1):
            say(
                f"{number}/{len(groups)} {group.kind}: {group.unrecovered} of {group.judged} not recovered",
                "bold",
            )
            for draft in loop.work_on(group):
                verdict = "approved" if draft.approved else "rejected"
                say(f"  {clip(' '.join(draft.reply.split()), 500)}")
                say(f"  {verdict} by the {draft.by}: {draft.reason}", "green" if draft.approved else "yellow")
    except ModelFailed as error:
        raise EnvTuneError(f"{error} Every verdict so far is saved. Run the command again to resume.") from None
    written = sum(writer.has_hint(group.kind) for group in groups)
    say(
        f"{written} of {len(groups)} groups have a hint in {output}. Read them before you train with them.",
        "bold",
    )


app.command()(measure)


def _groups(logs: list[Path], domain: str | None) -> list[mining.Group]:
    groups = mining.mine(read_logs(logs))
    if not groups:
        raise UsageError(
            "These logs hold no failed call and no malformed reply. Play more tasks, or harder ones."
        )
    chosen = [group for group in groups if domain is None or group.kind.domain.lower() == domain.lower()]
    if not chosen:
        found = ", ".join(sorted({group.kind.domain for group in groups} - {""})) or "none"
        raise UsageError(f"These logs hold no failure in the domain {domain!r}. Those with failures: {found}.")
    return chosen
