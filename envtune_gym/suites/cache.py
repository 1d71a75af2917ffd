"""Finds benchmark data on this machine, or downloads it once."""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from envtune_gym.errors import DataError
from envtune_gym.files import atomic


class DownloadFailed(Exception):
    """A download did not work; the message says why."""


@dataclass(frozen=True)
class DataFile:
    """A file that a benchmark needs.

    Attributes:
        path: Where it belongs, below `$ENVTUNE_DATA` or the cache.
        is_genuine: Checks a file against the pinned hash.
        download: Writes the file to the given path, whose folder is scratch space.
        by_hand: How a person gets it on another machine.
    """

    path: str
    is_genuine: Callable[[Path], bool]
    download: Callable[[Path], None]
    by_hand: str


def cache_folder() -> Path:
    return _folder_from("ENVTUNE_CACHE") or user_cache_path("envtune-gym", appauthor=False)


def locate(file: DataFile) -> Path:
    """The path of a verified copy, downloaded if need be. `$ENVTUNE_DATA` comes first, and is read-only."""
    data = _folder_from("ENVTUNE_DATA")
    if data and (supplied := data / file.path).is_file():
        if not _is_valid(file, supplied):
            raise DataError(
                f"{supplied} is unreadable, or does not match its pinned hash. Remove it, or replace it "
                f"with the file from: {file.by_hand}"
            )
        return supplied

    cached = cache_folder() / file.path
    if _is_valid(file, cached):
        return cached
    try:
        cached.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{cached}.lock"):
            if not _is_valid(file, cached):  # another process may have fetched it while we waited
                _download(file, cached)
    except (DownloadFailed, OSError) as error:
        raise DataError(
            f"Can't download {cached.name}: {error}\n"
            f"On a machine with network access, run: {file.by_hand}\n"
            f"Then put the file at {cached}, or at $ENVTUNE_DATA/{file.path}.\n"
            "To keep the cache elsewhere, set ENVTUNE_CACHE."
        ) from None
    return cached


def _download(file: DataFile, target: Path) -> None:
    print(f"Downloading {target.name} to {target.parent}", file=sys.stderr, flush=True)
    with atomic(target) as scratch:
        file.download(scratch)
        if not _is_valid(file, scratch):
            raise DownloadFailed("what arrived does not match the pinned hash.")


def _is_valid(file: DataFile, path: Path) -> bool:
    try:
        return file.is_genuine(path)
    except OSError:
        return False


def _folder_from(variable: str) -> Path | None:
    value = os.environ.get(variable)
    return Path(value).expanduser() if value else None
