"""Arguments and checks that several commands share."""

from pathlib import Path
from typing import Annotated

import typer
from pydantic import ValidationError

from envtune_gym.agents.settings import EnvSettings, full_id
from envtune_gym.baselines.recipe_files import parse_override
from envtune_gym.errors import UsageError

_ENV = "Env"

EnvId = Annotated[
    str,
    typer.Argument(metavar="ID", help="An id from `envtune list`, just its name, or your own domain's module."),
]
Split = Annotated[str | None, typer.Option(help="train, validation, test, or all.", rich_help_panel=_ENV)]
Level = Annotated[int | None, typer.Option(help="0 to 3, for generated tasks.", rich_help_panel=_ENV)]
Variant = Annotated[
    str | None, typer.Option(help="base, miss_param, miss_func, long_context or all.", rich_help_panel=_ENV)
]
TaskFile = Annotated[
    str | None, typer.Option(help="Play this file's tasks in place of generated ones.", rich_help_panel=_ENV)
]
Scoring = Annotated[
    str | None, typer.Option(help="strict, complete, or for a benchmark official.", rich_help_panel=_ENV)
]
SkipFlawed = Annotated[
    bool, typer.Option("--skip-flawed", help="Leave out a benchmark's flawed tasks.", rich_help_panel=_ENV)
]
User = Annotated[
    str | None,
    typer.Option(help="scripted, none, MODEL@URL of an endpoint, or a local model.", rich_help_panel=_ENV),
]
Judge = Annotated[
    str | None, typer.Option(help="The chat model that judges retail tasks.", rich_help_panel=_ENV)
]
More = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="KEY=VALUE", help="Another argument, such as store=vector.", rich_help_panel=_ENV
    ),
]
Protocol = Annotated[str | None, typer.Option(help="tags, native or messages.", rich_help_panel=_ENV)]
ToolDocs = Annotated[str | None, typer.Option(help="full or compact.", rich_help_panel=_ENV)]
MaxSteps = Annotated[int | None, typer.Option(help="Replies before a turn is judged.", rich_help_panel=_ENV)]
Hints = Annotated[bool, typer.Option(help="Follow errors with hints.", rich_help_panel=_ENV)]
RecipeSettings = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Any setting, such as env.level=1.")
]


def env_settings(env_id: str, more: list[str] | None, **flags: object) -> EnvSettings:
    try:
        return EnvSettings.model_validate(
            {**flags, **dict(map(parse_override, more or ())), "id": full_id(env_id)}
        )
    except ValidationError as error:
        problem, known = error.errors()[0], ", ".join(name for name in EnvSettings.model_fields if name != "id")
        raise UsageError(
            f"--set {problem['loc'][0]}: {problem['msg'].lower()}. The keys are: {known}."
        ) from None


def check_new(output: Path | None) -> None:
    """Refuse an --output that exists, and make its folder."""
    if output:
        if output.exists():
            raise UsageError(f"{output} already exists, and is never overwritten. Use another --output.")
        output.parent.mkdir(parents=True, exist_ok=True)
