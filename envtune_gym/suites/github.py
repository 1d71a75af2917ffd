"""Gets a benchmark's file from its repository, pinned by its git hash."""

import hashlib
import shutil
import urllib.request
from collections.abc import Collection
from http.client import HTTPException
from pathlib import Path

from envtune_gym.suites.cache import DataFile, DownloadFailed, locate

_TIMEOUT_SECONDS = 60


def locate_blob(path: str, url: str, hashes: Collection[str]) -> Path:
    """Find or download a file with one of these git hashes. `path` is below `$ENVTUNE_DATA` or the cache."""

    def download(target: Path) -> None:
        try:
            with urllib.request.urlopen(url, timeout=_TIMEOUT_SECONDS) as response, target.open("wb") as file:
                shutil.copyfileobj(response, file)
        except (OSError, HTTPException) as error:
            raise DownloadFailed(f"{getattr(error, 'reason', error)}.") from None

    return locate(DataFile(path, lambda found: git_hash(found) in hashes, download, f"curl -fLO {url}"))


def git_hash(path: Path) -> str:
    content = path.read_bytes().replace(b"\r\n", b"\n")  # a checkout on Windows has changed them
    return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()
