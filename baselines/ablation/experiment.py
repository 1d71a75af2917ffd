"""An experiment's file: its arms, seeds and tests."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Self

import tomli_w
from pydantic import Field, model_validator

from envtune_gym.agents.settings import EnvSettings, Keyword, Settings
from envtune_gym.baselines.recipe import Recipe
from envtune_gym.baselines.recipe_files import explain, find_file, load_recipe, where
from envtune_gym.errors import UsageError, validating
from envtune_gym.files import read_versioned, slug
from envtune_gym.registry import find_entry

FORMAT = 1
START = "before training"


class Arm(Settings):
    """A recipe, by default the experiment's, with settings to replace."""

    name: str
    recipe: str = ""
    set: dict[str, Any] = Field(default_factory=dict)


class Test(EnvSettings):
    """Tasks that every run plays at its end. What it leaves out comes from the run's `env`."""

    name: str
    id: str = ""
    split: Keyword = "test"
    tasks: int = Field(default=256, ge=1)
    max_reply_tokens: int | None = Field(default=None, ge=1)

    def env(self, recipe: Recipe) -> EnvSettings:
        own = self.model_dump(exclude={"name", "split", "tasks", "max_reply_tokens"}, exclude_defaults=True)
        entry = find_entry(self.id)
        if entry and not entry.generated:  # a benchmark has none of the generator's arguments
            own = dict.fromkeys(("level", "min_turns", "perturb", "service", "domains")) | own
        return recipe.env.model_copy(update=own)


class _File(Settings):
    format: int
    recipe: str = ""
    seeds: list[int] = Field(default=[0, 1, 2], min_length=1)
    set: dict[str, Any] = Field(default_factory=dict)
    arms: list[Arm] = Field(min_length=1)
    tests: list[Test] = Field(default=[Test(name="test")], min_length=1)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len({*self.seeds}) < len(self.seeds) or not all(0 <= seed < 2**32 for seed in self.seeds):
            raise ValueError("seeds must be different numbers, from 0 up")
        for kind, names in (
            ("arm", [START, *(a.name for a in self.arms)]),
            ("test", [t.name for t in self.tests]),
        ):
            if len({*map(slug, names)} - {""}) < len(names):
                raise ValueError(f"each {kind} needs a name of its own, in more than case or punctuation")
        if not self.recipe and not all(arm.recipe for arm in self.arms):
            raise ValueError("give a recipe, at the top or in every arm")
        return self


@dataclass(frozen=True)
class Experiment:
    """`arms` has each arm's whole recipe, by name."""

    arms: Mapping[str, Recipe]
    seeds: list[int]
    tests: list[Test]

    @classmethod
    def load(cls, name: str, overrides: Mapping[str, Any] | None = None) -> Self:
        """Read a built-in experiment or a file. `overrides` replace settings in every arm."""
        path = find_file("experiment", name)
        with validating(explain=partial(explain, kind=_File, path=path, places={})):
            file = _File.model_validate(read_versioned(path, "experiments", FORMAT))
        arms, key = {}, ""
        try:
            for number, arm in enumerate(file.arms, 1):
                key = f"arms.{number}"
                own = dict([*_dotted(file.set), *_dotted(arm.set)])
                if "seed" in {*own, *(overrides or ())}:
                    raise UsageError("An arm has no seed of its own. List the experiment's in `seeds`.")
                recipe = arms[arm.name] = load_recipe(
                    arm.recipe or file.recipe, overrides, try_env=True, folder=path.parent, changes=own
                )
                for index, test in enumerate(file.tests, 1):
                    key = f"tests.{index}"
                    settings = test.env(recipe)
                    env = settings.make(test.split)
                    if settings.min_turns:  # only a reset shows that no task is that long
                        env.reset(seed=0)
        except UsageError as error:
            raise UsageError(f"{where(key, path, {})}: {error}") from None
        _check_comparable([*arms.values()], file.tests, path)
        return cls(arms, file.seeds, file.tests)

    def files(self) -> dict[str, str]:
        """A self-contained copy: the text of the experiment's file and of each arm's recipe, by path."""
        recipes = {f"arms/{slug(name)}.toml": recipe.to_toml() for name, recipe in self.arms.items()}
        arms = [{"name": name, "recipe": path} for name, path in zip(self.arms, recipes, strict=True)]
        tests = [test.model_dump(exclude_none=True) for test in self.tests]
        own = {"format": FORMAT, "seeds": self.seeds, "arms": arms, "tests": tests}
        return {"experiment.toml": tomli_w.dumps(own), **recipes}


def _check_comparable(recipes: list[Recipe], tests: list[Test], path: Path) -> None:
    without_model = [recipe for recipe in recipes if not recipe.model.name]
    warm_ups = {
        (str(recipe.warm_up), frozenset(env.id for env in recipe.warm_up_envs)) for recipe in without_model
    }
    if len(warm_ups) > 1:
        raise UsageError(
            f"{path}: the arms share one warm-up, so their [warm_up] and their ids must be the same."
        )
    prompting = {"protocol", "tool_docs"}
    for test in tests:
        if len({str(test.env(recipe).model_dump(exclude=prompting)) for recipe in recipes}) > 1:
            raise UsageError(
                f"{path}: the arms' envs differ, so the test {test.name!r} would too. "
                "Give it its own value for each env setting that an arm changes."
            )


def _dotted(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _dotted(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
