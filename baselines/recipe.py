"""A recipe holds every setting of a training run. It is a typed TOML file."""

import difflib
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import tomli_w
from pydantic import Field, ValidationError, model_validator

from envtune_gym.agents.settings import AnyCase, EnvSettings, Keyword, Sampling, Settings
from envtune_gym.errors import UsageError
from envtune_gym.files import read_toml, toml_line

FORMAT = 1
_BUILT_IN = Path(__file__).with_name("recipes")


class Model(Settings):
    """What to train. A `lora_rank` of 0 trains every weight; `lora_layers` of 0 adapts every layer."""

    name: str
    lora_rank: int = Field(default=0, ge=0)
    lora_layers: int = Field(default=0, ge=0)


class Training(Settings):
    """GRPO's settings. The defaults are the paper's; docs/training.md explains each."""

    steps: int = Field(ge=1)
    reward: Annotated[Literal["progress", "format", "success"], AnyCase] = "progress"
    hints: bool = True
    tasks_per_step: int = Field(default=32, ge=1)
    group_size: int = Field(default=16, ge=2)
    rollout_batch: int = Field(default=32, ge=1)
    micro_batch: int = Field(default=4, ge=1)
    updates_per_batch: int = Field(default=1, ge=1)
    learning_rate: float = Field(default=1e-6, gt=0)
    schedule: Annotated[Literal["constant", "linear", "cosine"], AnyCase] = "constant"
    kl_weight: float = Field(default=0.1, ge=0)
    clip_low: float = Field(default=0.2, gt=0, lt=1)
    clip_high: float = Field(default=0.28, gt=0)
    entropy_bonus: float = Field(default=0.001, ge=0)
    max_grad_norm: float = Field(default=1.0, gt=0)

    @property
    def episodes_per_step(self) -> int:
        return self.tasks_per_step * self.group_size


class Evaluation(Settings):
    """The test before and after training, which has no hints. With 0 `tasks` there is none."""

    tasks: int = Field(default=128, ge=0)
    split: Keyword = "test"
    batch_size: int = Field(default=32, ge=1)


class Recipe(Settings):
    """Every setting of a run."""

    format: int
    seed: int = Field(default=0, ge=0, lt=2**32)
    model: Model
    env: EnvSettings
    training: Training
    sampling: Sampling = Sampling()
    evaluation: Evaluation = Evaluation()

    @model_validator(mode="after")
    def _rollouts_differ(self) -> Self:
        if self.sampling.temperature == 0:
            raise ValueError("sampling.temperature must be above 0, or a group's episodes are all alike")
        return self

    def to_toml(self) -> str:
        return tomli_w.dumps(self.model_dump(exclude_none=True))


def load_recipe(name: str, overrides: Mapping[str, Any] | None = None, *, try_env: bool = False) -> Recipe:
    """Read a built-in recipe or a file.

    Args:
        overrides: Settings to replace, by dotted key.
        try_env: Make the env too, since only it knows which arguments it takes. That may download data.
    """
    built_in = {path.stem: path for path in sorted(_BUILT_IN.glob("*.toml"))}
    path = built_in.get(name.lower(), Path(name))
    if not path.is_file():
        raise UsageError(f"There is no recipe {name!r}. Give a TOML file, or one of: {', '.join(built_in)}.")
    data = read_toml(path)
    if data.get("format") != FORMAT:
        found = f"has format = {data['format']!r}" if "format" in data else "has no format"
        raise UsageError(f"{path} {found}. This version reads recipes whose first line is: format = {FORMAT}")
    overrides = overrides or {}
    for key, value in overrides.items():
        *sections, last = key.split(".")
        table = data
        for section in sections:
            table = table.setdefault(section, {})
            if not isinstance(table, dict):
                raise UsageError(f"Can't set {key}: {section} is a setting, not a section.")
        table[last] = value
    try:
        recipe = Recipe.model_validate(data)
    except ValidationError as error:
        problems = [_explain(problem, path, overrides) for problem in error.errors()]
        raise UsageError("\n".join(problems)) from None
    if try_env:
        _try_env(recipe, path, overrides)
    return recipe


def parse_override(text: str) -> tuple[str, Any]:
    """Split `training.steps=5` into a key and a TOML value. A string needs no quotes."""
    key, equals, value = (part.strip() for part in text.partition("="))
    if not key or not equals:
        raise UsageError(f"Can't read the setting {text!r}. Write it as key=value, such as training.steps=5.")
    try:
        literal = value.lower() if value.lower() in ("true", "false") else value
        return key, tomllib.loads(f"value = {literal}")["value"]
    except tomllib.TOMLDecodeError:
        return key, value


def _try_env(recipe: Recipe, path: Path, overrides: Mapping[str, Any]) -> None:
    """Give the env one more argument at a time, which shows the one that it refuses."""
    arguments: dict[str, Any] = {}
    key = ""
    try:
        for name, value in recipe.env.model_dump(exclude_none=True).items():
            key, arguments[name] = f"env.{name}", value
            EnvSettings(**arguments).make("train")
        key = "evaluation.split"
        recipe.env.make(recipe.evaluation.split)
    except UsageError as error:
        raise UsageError(f"{_where(key, path, overrides)}: {error}") from None


def _where(key: str, path: Path, overrides: Mapping[str, Any]) -> str:
    if any(f"{given}.".startswith(f"{key}.") for given in overrides):
        return f"On the command line, {key}"
    line = toml_line(path, key)
    return f"{path}, line {line}, {key}" if line else f"{path}, {key}"


def _explain(problem: Any, path: Path, overrides: Mapping[str, Any]) -> str:
    key = ".".join(map(str, problem["loc"]))
    if not key:  # a rule about several settings, which its message names
        return f"{path}: {problem['ctx']['error']}."
    where = _where(key, path, overrides)
    if problem["type"] == "extra_forbidden":
        known = _keys(Recipe.model_json_schema(), "")
        same_name = [other for other in known if other.rpartition(".")[2] == str(problem["loc"][-1]).lower()]
        (nearest,) = same_name[:1] or difflib.get_close_matches(key.lower(), known, 1, 0)
        return f"{where}: there is no such setting. The nearest is {nearest}."
    if problem["type"] == "missing":
        return f"{where}: this is required."
    if problem["type"] == "model_type":
        return f"{where}: this is a section, so it holds settings and not a value."
    return f"{where}: {problem['msg'].lower()}, not {problem['input']!r}."


def _keys(schema: dict[str, Any], prefix: str, table: dict[str, Any] | None = None) -> list[str]:
    """The dotted key of every section and setting."""
    keys = []
    for name, field in (table or schema)["properties"].items():
        keys.append(prefix + name)
        for option in field.get("anyOf", [field]):
            if "$ref" in option:
                keys += _keys(schema, f"{prefix}{name}.", schema["$defs"][option["$ref"].rpartition("/")[2]])
    return keys
