"""Arguments and checks that several commands share."""

import inspect
from collections.abc import Callable, Collection, Iterable
from dataclasses import asdict, dataclass
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from envtune_gym.agents.settings import EnvSettings, full_id, short_name
from envtune_gym.baselines.recipe_files import parse_override
from envtune_gym.errors import UsageError, validating

Command = Callable[..., None]


def option_group(kind: type, without: Collection[str] = (), **defaults: object) -> Callable[[Command], Command]:
    """Give a command one option for each field of the dataclass `kind`, in place of its parameter of that type.

    Args:
        without: Fields that this command has no option for.
        defaults: Its own defaults for other fields.
    """
    fields = [
        field.replace(default=defaults.get(name, field.default))
        for name, field in inspect.signature(kind).parameters.items()
        if name not in without
    ]

    def decorate(command: Command) -> Command:
        own = list(inspect.signature(command).parameters.values())
        at = [parameter.annotation for parameter in own].index(kind)

        @wraps(command)
        def expanded(**arguments: Any) -> None:
            group = kind(**{field.name: arguments.pop(field.name) for field in fields})
            command(**arguments, **{own[at].name: group})

        # Typer reads a command's options from its signature and its annotations.
        parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in (*own[:at], *fields, *own[at + 1 :])]
        vars(expanded)["__signature__"] = inspect.Signature(parameters)
        expanded.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return expanded

    return decorate


def _env_option(description: str, *flags: str, **more: Any) -> Any:
    return typer.Option(*flags, help=description, rich_help_panel="Env", **more)


EnvId = Annotated[
    str,
    typer.Argument(metavar="ID", help="An id from `envtune list`, just its name, or your own domain's module."),
]
Hints = Annotated[bool, _env_option("Follow errors with hints.")]
Json = Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")]
RecipeSettings = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Any setting, such as env.level=1.")
]


@dataclass(frozen=True)
class EnvOptions:
    """The options that set up an env. All but `split` and `more` are fields of `EnvSettings`."""

    split: Annotated[str | None, _env_option("train, validation, test, or all.")] = None
    level: Annotated[int | None, _env_option("0 to 3, for generated tasks.")] = None
    variant: Annotated[str | None, _env_option("base, miss_param, miss_func, long_context or all.")] = None
    task_file: Annotated[str | None, _env_option("Play this file's tasks in place of generated ones.")] = None
    scoring: Annotated[str | None, _env_option("strict, complete, or for a benchmark official.")] = None
    skip_flawed: Annotated[bool, _env_option("Leave out a benchmark's flawed tasks.", "--skip-flawed")] = False
    user: Annotated[str | None, _env_option("scripted, none, MODEL@URL of an endpoint, or a local model.")] = (
        None
    )
    judge: Annotated[str | None, _env_option("The chat model that judges retail tasks.")] = None
    protocol: Annotated[str | None, _env_option("tags, native or messages.")] = None
    tool_docs: Annotated[str | None, _env_option("full or compact.")] = None
    max_steps_per_turn: Annotated[int | None, _env_option("Replies before a turn is judged.")] = None
    more: Annotated[
        list[str] | None, _env_option("Another argument, such as store=vector.", "--set", metavar="KEY=VALUE")
    ] = None

    def settings(self, env_id: str) -> EnvSettings:
        flags = asdict(self) | {"skip_flawed": self.skip_flawed or None}
        del flags["split"], flags["more"]
        with validating("--set ", keys=[name for name in EnvSettings.model_fields if name != "id"]):
            return EnvSettings.model_validate(flags | parse_settings(self.more) | {"id": full_id(env_id)})

    def settings_of_each(self, env_ids: Iterable[str], split: str | None) -> list[EnvSettings]:
        """The settings of each distinct id. Each env is made once, so that a mistake shows before any wait."""
        envs = [self.settings(env_id) for env_id in dict.fromkeys(map(full_id, env_ids))]
        by_name: dict[str, str] = {}
        for settings in envs:
            # Gymnasium's registry keeps one env for a name, so one of the two would be played twice.
            if (other := by_name.setdefault(short_name(settings.id).lower(), settings.id)) != settings.id:
                raise UsageError(f"{other} and {settings.id} have the same name. Rename one, or give only one.")
            try:
                settings.make(split)
            except UsageError as error:
                raise UsageError(f"{settings.id}: {error}") from None
        return envs


def parse_settings(pairs: list[str] | None) -> dict[str, Any]:
    """The values of a repeated KEY=VALUE option."""
    return dict(map(parse_override, pairs or ()))


def recipe_overrides(pairs: list[str] | None, model: str | None) -> dict[str, Any]:
    """What `--set` and `--model` change in a recipe."""
    return parse_settings(pairs) | ({"model.name": model} if model else {})


def check_new(output: Path | None) -> None:
    """Refuse an --output that exists, and make its folder."""
    if output:
        if output.exists():
            raise UsageError(f"{output} already exists, and is never overwritten. Use another --output.")
        output.parent.mkdir(parents=True, exist_ok=True)
