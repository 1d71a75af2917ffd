"""Creates a virtual environment and installs into it: make_venv.py FOLDER CONSTRAINTS REQUIREMENT...

uv installs several times as fast as pip, but does not read pip's settings. So pip installs uv and torch,
whose build (CPU or CUDA) those settings often choose, and uv is told which index pip uses.
"""

import ast
import os
import subprocess
import sys
import venv
from pathlib import Path


def pip_index(python):
    """The index that pip is set to use, or None for its default."""
    listing = subprocess.check_output([python, "-m", "pip", "config", "list"], text=True)
    settings = dict(line.split("=", 1) for line in listing.splitlines())
    keys = (f"{section}.index-url" for section in (":env:", "install", "global"))
    return next((ast.literal_eval(settings[key]) for key in keys if key in settings), None)


def main(folder, constraints, *requirements):
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Python 3.11 or newer is needed. Name one, as in: make PYTHON=python3.12")
    venv.create(folder, symlinks=True, with_pip=True)
    python, pinned = f"{folder}/bin/python", ["--constraint", constraints]
    pip = [python, "-m", "pip", "install", "--no-compile", *pinned]
    torch = ["torch"] if "\ntorch==" in Path(constraints).read_text(encoding="utf-8") else []
    subprocess.check_call([*pip, "--no-deps", "uv", *torch])
    if index := pip_index(python):
        os.environ.setdefault("UV_DEFAULT_INDEX", index)
    if subprocess.call([python, "-m", "uv", "pip", "install", "--python", python, *pinned, *requirements]):
        print("uv failed, perhaps for lack of another of pip's settings. Installing with pip.", flush=True)
        subprocess.check_call([*pip, *requirements])


if __name__ == "__main__":
    main(*sys.argv[1:])
