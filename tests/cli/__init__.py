"""Runs the `envtune` command for tests, by default in this process, which saves a second a call."""

import importlib
import io
import logging
import os
import subprocess
import sys
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from unittest.mock import patch

import gymnasium as gym

from envtune_gym import registry
from envtune_gym.errors import warn_once

COMMAND = [sys.executable, "-m", "envtune_gym"]


def envtune(*arguments, typed="", status=0, process=False):
    """Check the command's exit status, and return its stdout, or its stderr if it is expected to fail."""
    done = run(*arguments, typed=typed, process=process)
    assert done.returncode == status, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    return done.stdout if status == 0 else done.stderr


def run(*arguments, typed="", process=False):
    """Run the real entry point, and return a `CompletedProcess`. In this process, a bug raises its exception.

    Args:
        typed: The standard input.
        process: Start a real process. Use it for signals, imports, the locale, or data that a process caches.
    """
    arguments = list(map(str, arguments))
    if process:
        return subprocess.run([*COMMAND, *arguments], input=typed, capture_output=True, encoding="utf-8")
    from envtune_gym.cli.main import main

    stdout, stderr, status = io.StringIO(), io.StringIO(), 0
    with (
        redirect_stdout(stdout),
        redirect_stderr(stderr),
        patch.multiple(sys, argv=["envtune", *arguments], stdin=io.StringIO(typed), path=list(sys.path)),
        patch.dict(os.environ, {"COLUMNS": os.environ.get("COLUMNS", "80")}),
        _warnings_printed(),
        _local_modules_forgotten(),
    ):
        try:
            main()
        except SystemExit as stop:
            status = stop.code or 0
    if not isinstance(status, int):  # as the interpreter treats sys.exit("message")
        print(status, file=stderr)
        status = 1
    return subprocess.CompletedProcess(arguments, status, stdout.getvalue(), stderr.getvalue())


@contextmanager
def _warnings_printed():
    """Logged warnings go to stderr, which pytest's own handlers would prevent."""
    warn_once.cache_clear()
    logger = logging.getLogger("envtune_gym")
    with patch.object(logger, "handlers", [*logger.handlers, logging.lastResort]):
        yield


@contextmanager
def _local_modules_forgotten():
    """Unload what the command imported from the current folder, so that no later command finds it loaded."""
    before, folder = set(sys.modules), Path.cwd()
    was_importable = str(folder) in sys.path
    importlib.invalidate_caches()
    try:
        yield
    finally:
        for name in () if was_importable else set(sys.modules) - before:
            top = name.partition(".")[0]
            if (folder / top).is_dir() or (folder / f"{top}.py").is_file():
                del sys.modules[name]
                for spec in registry.domains_of(name):
                    del registry._SPECS[spec.key]
                    gym.registry.pop(f"{spec.name}-v0", None)
