"""Reads a recipe from its TOML file and the command line, and explains any mistake in them."""

import difflib
import tomllib
from collections.abc import Mapping
from copy import deepcopy
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from envtune_gym.agents.settings import EnvSettings
from envtune_gym.baselines.recipe import FORMAT, Recipe
from envtune_gym.errors import UsageError, validating
from envtune_gym.files import read_versioned, toml_line


def load_recipe(
    name: str,
    overrides: Mapping[str, Any] | None = None,
    *,
    try_env: bool = False,
    folder: Path = Path(),
    changes: Mapping[str, Any] | None = None,
) -> Recipe:
    """Read a built-in recipe or a file.

    Args:
        overrides: Settings from the command line, by dotted key.
        try_env: Make the env too, since only it knows which arguments it takes. That may download data.
        folder: Where a file's path starts from.
        changes: Settings that an experiment replaces, before the overrides do.
    """
    path = find_file("recipe", name, folder)
    data = _read(path, ())
    places = dict.fromkeys(changes or (), "In `set`") | dict.fromkeys(overrides or (), "On the command line")
    for key, value in (*deepcopy(changes or {}).items(), *(overrides or {}).items()):
        *sections, last = key.split(".")
        table: Any = data
        for section in sections:
            if isinstance(table, list):
                if not section.isdecimal() or not 1 <= int(section) <= len(table):
                    raise UsageError(f"Can't set {key}: give the number of an entry, from 1 to {len(table)}.")
                table = table[int(section) - 1]
            else:
                table = table.setdefault(section, {})
            if not isinstance(table, dict | list):
                raise UsageError(f"Can't set {key}: {section} is a setting, not a section.")
        if isinstance(table, list):
            raise UsageError(
                f"Can't set {key}: put an entry's number before the setting, as in stages.1.hints."
            )
        table[last] = value
    with validating(explain=partial(explain, kind=Recipe, path=path, places=places)):
        recipe = Recipe.model_validate(data)
    if try_env:
        _try_env(recipe, path, places)
    return recipe


def find_file(kind: str, name: str, folder: Path = Path()) -> Path:
    """The built-in "recipe" or "experiment" of this name, or else the file at this path."""
    built_in = {path.stem: path for path in Path(__file__).with_name(f"{kind}s").glob("*.toml")}
    path = built_in.get(name.lower(), folder / name)
    if not path.is_file():
        known = ", ".join(sorted(built_in))
        raise UsageError(f"There is no {kind} {name!r}. Give a TOML file, or one of: {known}.")
    return path


def _read(path: Path, extended_by: tuple[Path, ...]) -> dict[str, Any]:
    """A file's settings, over those of the recipe that it `extends`."""
    data = read_versioned(path, "recipes", FORMAT)
    if "extends" not in data:
        return data
    if path.resolve() in extended_by:
        raise UsageError(f"{path} extends itself. Remove one of the `extends` lines.")
    base = _read(find_file("recipe", str(data.pop("extends")), path.parent), (*extended_by, path.resolve()))
    for key, value in data.items():
        base[key] = base[key] | value if isinstance(value, dict) and isinstance(base.get(key), dict) else value
    return base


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


def _try_env(recipe: Recipe, path: Path, places: Mapping[str, str]) -> None:
    """Give the env one more argument at a time, which shows the one that it refuses."""
    arguments: dict[str, Any] = {}
    key = ""
    try:
        for name, value in recipe.env.model_dump(exclude_none=True).items():
            key, arguments[name] = f"env.{name}", value
            EnvSettings(**arguments).make("train")
        for number, env in enumerate(recipe.envs if recipe.mix else (), 1):
            key = f"mix.{number}"
            env.make("train")
        for index in range(len(recipe.stages)):
            key = f"stages.{index + 1}"
            for env in recipe.of_stage(index).envs:
                env.make("train")
        for env in recipe.warm_up_envs[len(recipe.envs) :]:
            key = "warm_up.other_envs"
            env.make("train")
        for env in recipe.test_envs:
            if recipe.evaluation.env:
                key = "evaluation.env"
                env.make(None)
            key = "evaluation.split"
            env.make(recipe.evaluation.split)
        for env in recipe.envs if recipe.validation.every else ():
            key = "validation.every"
            env.make("validation")
    except UsageError as error:
        raise UsageError(f"{where(key, path, places)}: {error}") from None


def where(key: str, path: Path, places: Mapping[str, str]) -> str:
    """Where a setting was given. `places` has those that are not from the file."""
    for given, place in places.items():
        if f"{given}.".startswith(f"{key}."):
            return f"{place}, {key}"
    line = toml_line(path, key)
    return f"{path}, line {line}, {key}" if line else f"{path}, {key}"


def explain(problem: Any, kind: type[BaseModel], path: Path, places: Mapping[str, str]) -> str:
    key = ".".join(str(part + 1 if isinstance(part, int) else part) for part in problem["loc"])
    if not key:  # a rule about several settings, which its message names
        return f"{path}: {problem['ctx']['error']}."
    place = where(key, path, places)
    if problem["type"] == "extra_forbidden":
        known = _keys(kind.model_json_schema(), "")
        same_name = [other for other in known if other.rpartition(".")[2] == str(problem["loc"][-1]).lower()]
        same_name.sort(key=lambda other: (".1." in other, other.startswith("warm_up.")))  # the rarer ones last
        (nearest,) = same_name[:1] or difflib.get_close_matches(key.lower(), known, 1, 0)
        return f"{place}: there is no such setting. The nearest is {nearest}."
    if problem["type"] == "value_error":
        return f"{place}: {problem['ctx']['error']}."
    if problem["type"] == "missing":
        return f"{place}: this is required."
    if problem["type"] == "model_type":
        return f"{place}: this is a section, so it holds settings and not a value."
    return f"{place}: {problem['msg'].lower()}, not {problem['input']!r}."


def _keys(schema: dict[str, Any], prefix: str, table: dict[str, Any] | None = None) -> list[str]:
    """The dotted key of every section and setting."""
    keys = []
    for name, field in (table or schema)["properties"].items():
        keys.append(prefix + name)
        inner = f"{prefix}{name}.1." if "items" in field else f"{prefix}{name}."
        for option in field.get("anyOf", [field.get("items", field)]):
            if "$ref" in option:
                keys += _keys(schema, inner, schema["$defs"][option["$ref"].rpartition("/")[2]])
    return keys
