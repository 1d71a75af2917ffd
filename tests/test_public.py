"""What a release offers, it offers for good. fixtures/public.txt lists it, and only ever grows.

When a function or a command gains an argument, it gets a new line there, and keeps its old one.
"""

import ast
import inspect
import re
from importlib import import_module
from pathlib import Path

import gymnasium as gym
import typer

import envtune_gym
from envtune_gym.agents.settings import EnvSettings
from envtune_gym.cli.main import app
from envtune_gym.registry import ENTRIES
from tests.helpers import oracle_arguments
from tests.tiny_models import need_train_extra

PACKAGE = Path(envtune_gym.__file__).parent
LINES = (Path(__file__).parent / "fixtures" / "public.txt").read_text(encoding="utf-8").splitlines()


def listed(kind):
    return {line.removeprefix(f"{kind} ") for line in LINES if line.startswith(f"{kind} ")}


def names():
    """A module is public if it has an `__all__`. Each name comes with its parameters."""
    for file in {*PACKAGE.rglob("*.py"), *PACKAGE.glob("wrappers/**/*.py"), *PACKAGE.glob("baselines/**/*.py")}:
        module = ".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")
        for node in ast.parse(file.read_text(encoding="utf-8")).body:
            if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "__all__":
                yield from (
                    f"{module}.{name}{parameters(module, name)}" for name in ast.literal_eval(node.value)
                )


def parameters(module, name):
    if module.endswith(".verl"):  # it has an environment of its own, and its parameters are verl's
        return ""
    try:
        signature = inspect.signature(getattr(import_module(module), name))
    except ValueError:  # a plain exception
        return ""
    bare = (
        p.replace(annotation=p.empty, default=p.empty if p.default is p.empty else ...)
        for p in signature.parameters.values()
    )
    return str(inspect.Signature(bare)).replace("=Ellipsis", "=")


def flags(command, path="envtune"):
    own = (flag for p in command.params for flag in (*p.opts, *p.secondary_opts) if flag.startswith("-"))
    yield " ".join([path, *sorted(own)])
    for name, inner in getattr(command, "commands", {}).items():
        yield from flags(inner, f"{path} {name}")


def info_keys(env_id):
    env = gym.make(env_id, **oracle_arguments(env_id))
    keys = {*env.reset(seed=0)[1], *env.step("?")[4]}
    return " ".join([env_id, *sorted(keys)])


def outgrown(lines, now, grows):
    """The listed lines that are neither true now, nor part of one that is."""
    assert now <= lines
    return [old for old in lines - now if not any(grows(old, new) for new in now)]


def test_the_names():
    def has_more_defaults(old, new):
        return re.fullmatch(re.escape(old.removesuffix(")")) + r"(, \*|, \w+=)+\)", new)

    need_train_extra()
    assert outgrown(listed("name"), set(names()), has_more_defaults) == []


def test_the_commands_and_their_flags():
    def has_more_flags(old, new):
        return old.split(" -")[0] == new.split(" -")[0] and set(old.split()) < set(new.split())

    assert outgrown(listed("command"), set(flags(typer.main.get_command(app))), has_more_flags) == []


def test_the_ids_and_their_arguments():
    assert {entry.id for entry in ENTRIES} == {line.split()[0] for line in listed("info")}
    assert set(EnvSettings.model_fields) - {"id"} == listed("argument")


def test_the_info_keys(env_id):
    assert info_keys(env_id) in listed("info")
