"""Builds the working tree, and installs it in new environments outside the checkout."""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]


def run(*command, cwd, status=0):
    """Returns all that the command printed."""
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run([*map(str, command)], cwd=cwd, env=env, capture_output=True, encoding="utf-8")
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def source_files():
    listing = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    return [name for name in listing.split("\0") if name and os.path.lexists(ROOT / name)]


def build(folder):
    """What pip is given, for each way of installing. The wheel is built from the sdist."""
    source = folder / "source"
    for name in source_files():
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, source / name, follow_symlinks=False)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    for step in (["init"], ["add", "--all"], ["commit", "--message", "Copy"]):
        run(*git, *step, cwd=source)
    run(sys.executable, "-m", "build", "--outdir", folder / "dist", source, cwd=folder)
    (wheel,), (sdist,) = folder.glob("dist/*.whl"), folder.glob("dist/*.tar.gz")
    return {"wheel": str(wheel), "sdist": str(sdist), "git": f"git+{source.as_uri()}"}


def install(folder, *requirements):
    """Returns the new environment's folder of commands."""
    run(sys.executable, "-m", "venv", "--without-pip", "venv", cwd=folder)
    commands = folder / "venv" / "bin"
    pip = [sys.executable, "-m", "pip", "--python", commands / "python"]
    run(*pip, "install", "--quiet", "--no-compile", *requirements, cwd=folder)
    return commands


def oldest(*extras):
    """Each declared dependency, pinned to its floor. An extra's floor replaces the core's."""
    declared = PROJECT["dependencies"] + [r for name in extras for r in PROJECT["optional-dependencies"][name]]
    assert all(">=" in requirement for requirement in declared)
    floors = dict(requirement.split(",")[0].split(">=") for requirement in declared)
    return [f"{name}=={version}" for name, version in floors.items()]


def run_tests(commands, folder, *arguments):
    """Some of our tests, copied out so that they import the installed package."""
    for name in ("tests", "docs"):  # some run the manual's samples
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    return run(commands / "python", "-m", "pytest", "-q", *arguments, cwd=folder)
