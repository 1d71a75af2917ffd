"""Builds the working tree, and installs it in new environments outside the checkout."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
SYMLINKS = ("envtune_gym/baselines", "envtune_gym/wrappers")


def run(*command, cwd, status=0):
    """Checks the command's exit status, and returns all that it printed."""
    env = {
        name: value
        for name, value in os.environ.items()
        if name not in ("PYTHONPATH", "PYTHONDONTWRITEBYTECODE")
    }
    done = subprocess.run([*map(str, command)], cwd=cwd, env=env, capture_output=True, encoding="utf-8")
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def source_files():
    listing = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    return [name for name in listing.split("\0") if name and os.path.lexists(ROOT / name)]


def package_files():
    """The source files that the package must hold, by their path in the repository."""
    folders = ("envtune_gym/", "wrappers/", "baselines/")
    return {name for name in source_files() if name.startswith(folders) and name not in SYMLINKS}


def build(folder, symlinks=True):
    """What pip is given, for each way of installing. The wheel is built from the sdist, with no warning.

    Args:
        symlinks: If false, each symlink is a text file, as git checks it out on Windows.
    """
    source = folder / "source"
    for name in source_files():
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        if name in SYMLINKS and not symlinks:
            (source / name).write_text(f"../{Path(name).name}")
        else:
            shutil.copy(ROOT / name, source / name, follow_symlinks=False)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    for step in (["init"], ["add", "--all"], ["commit", "--message", "Copy"]):
        run(*git, *step, cwd=source)
    printed = run(sys.executable, "-m", "build", "--outdir", folder / "dist", source, cwd=folder)
    assert re.findall(r"(?im)^warning\b.*|.*\wWarning: .*", printed) == []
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
    """Runs some of our quick tests, copied out so that they import the installed package."""
    shutil.copy(ROOT / "pyproject.toml", folder)  # for pytest's settings
    for name in ("tests", "docs"):  # some run the manual's samples
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    return run(commands / "python", "-m", "pytest", "-q", "-m", "not slow", *arguments, cwd=folder)
