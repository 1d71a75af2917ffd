"""`envtune new`: a working domain to start one's own from."""

import keyword
import re
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from string import Template
from typing import Annotated

import typer

from envtune_gym.cli.terminal import say
from envtune_gym.errors import UsageError
from envtune_gym.files import atomic
from envtune_gym.hints.builtin import builtin_tools
from envtune_gym.registry import ENTRIES

# The scaffold imports these, so its class can't be called so.
_IMPORTED = (
    "Domain",
    "Draw",
    "Fact",
    "Gap",
    "Request",
    "ToolError",
    "Path",
    "ID",
    "HINTS",
    "REQUESTS",
    "PRODUCTS",
)


def new(
    name: Annotated[str, typer.Argument(help="Such as Bakery or bike_shop.")],
    spec: Annotated[bool, typer.Option("--spec", help="Write one TOML file for Services instead.")] = False,
) -> None:
    """Write a package with tools, requests, hints and a test, in the current folder."""
    words = re.findall(r"[A-Z]+(?![a-z])[0-9]*|[A-Z]?[a-z][a-z0-9]*|[0-9]+", name)
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_ -]{0,39}", name):
        raise UsageError(
            f"{name!r} won't do as a name. Use up to 40 letters and digits, beginning with a letter."
        )
    module, title = "_".join(words).lower(), "".join(map(str.capitalize, words))
    folder = Path(f"{module}.toml" if spec else module)
    if folder.exists():
        raise UsageError(f"{folder} already exists, and is never overwritten. Choose another name.")
    if spec:
        with atomic(folder) as scratch:
            scratch.write_bytes((files("envtune_gym.domains.services") / "scaffold.toml").read_bytes())
        say(f"Wrote {folder}. Try it from this folder:")
        for command in (f"envtune play {folder} --oracle", f"envtune audit {folder}"):
            say(f"  {command}")
        return
    ours = {*builtin_tools(), *(entry.name for entry in ENTRIES), *_IMPORTED, *keyword.kwlist}
    if {module, title} & ours or find_spec(module):
        raise UsageError(f"{module!r} is the name of a module, a keyword or a built-in env. Choose another.")
    with atomic(folder) as scratch:
        scratch.mkdir()
        for template in (files("envtune_gym.authoring") / "scaffold").iterdir():
            text = Template(template.read_text(encoding="utf-8")).substitute(name=module, Name=title)
            (scratch / template.name.removesuffix(".txt")).write_text(text, encoding="utf-8")
    say(f"Wrote {folder}/. Try it from this folder:")
    for command in (f"envtune play {module} --oracle", f"envtune audit {module}", f"python -m pytest {module}"):
        say(f"  {command}")
