"""Arguments and checks that several commands share."""

import importlib.util
from pathlib import Path
from typing import Annotated

import typer

from envtune_gym.errors import EnvTuneError, UsageError

_ENV = "Env"

EnvId = Annotated[str, typer.Argument(metavar="ID", help="An id from `envtune list`, or just its name.")]
Split = Annotated[str | None, typer.Option(help="train, validation, test, or all.", rich_help_panel=_ENV)]
Level = Annotated[int | None, typer.Option(help="0 to 3, for generated tasks.", rich_help_panel=_ENV)]
Variant = Annotated[
    str | None, typer.Option(help="base, miss_param, miss_func, long_context or all.", rich_help_panel=_ENV)
]
TaskFile = Annotated[
    str | None, typer.Option(help="Play this file's tasks in place of generated ones.", rich_help_panel=_ENV)
]
Scoring = Annotated[str | None, typer.Option(help="strict or official, for benchmarks.", rich_help_panel=_ENV)]
SkipFlawed = Annotated[
    bool, typer.Option("--skip-flawed", help="Leave out a benchmark's flawed tasks.", rich_help_panel=_ENV)
]
User = Annotated[
    str | None,
    typer.Option(help="scripted, none, MODEL@URL of an endpoint, or a local model.", rich_help_panel=_ENV),
]
Protocol = Annotated[str | None, typer.Option(help="tags or native.", rich_help_panel=_ENV)]
ToolDocs = Annotated[str | None, typer.Option(help="full or compact.", rich_help_panel=_ENV)]
MaxSteps = Annotated[int | None, typer.Option(help="Replies before a turn is judged.", rich_help_panel=_ENV)]
Hints = Annotated[bool, typer.Option(help="Follow errors with hints.", rich_help_panel=_ENV)]


def check_new(output: Path | None) -> None:
    """Refuse an --output that exists, and make its folder."""
    if output:
        if output.exists():
            raise UsageError(f"{output} already exists, and is never overwritten. Use another --output.")
        output.parent.mkdir(parents=True, exist_ok=True)


def require_train_extra(purpose: str) -> None:
    for module in ("torch", "transformers", "trl", "peft", "accelerate", "datasets"):
        if importlib.util.find_spec(module) is None:
            raise EnvTuneError(
                f'{purpose} needs {module}. In a clone of the project, run: pip install ".[train]"'
            )
