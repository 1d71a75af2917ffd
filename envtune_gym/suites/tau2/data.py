"""τ²-bench's data files, each pinned by its git hash at one revision."""

import hashlib
import shutil
import urllib.request
from http.client import HTTPException
from pathlib import Path

from envtune_gym.suites.cache import DataFile, DownloadFailed, locate

REVISION = "a2c024725189473d2d7cea3a5cfdbcc67478e41f"
BASE_URL = f"https://raw.githubusercontent.com/sierra-research/tau2-bench/{REVISION}/data/tau2"
BLOBS = {
    "domains/telecom/db.toml": "6c8a639d85896a049a5daf87332107a840a55aac",
    "domains/telecom/main_policy.md": "c55f5bd10c49a3d0b48f6e83a3168e6242fb2be7",
    "domains/telecom/main_policy_solo.md": "2da88ab26054dbd574e48353e54b4296f0e554dd",
    "domains/telecom/split_tasks.json": "a5b01687eaaa5c669f792bff33c0d6ec13be36fd",
    "domains/telecom/tasks.json": "6f41a5e3489e187fa247d729706509d8250a31c1",
    "domains/telecom/tech_support_manual.md": "b64a9f1433bfb62bdaf9e5c1d90c10e833b26c17",
    "user_simulator/simulation_guidelines_tools.md": "a7235b1ddf8d0d1e2edc9b1708916f37b0aac045",
}
_TIMEOUT_SECONDS = 60


def read(name: str) -> str:
    """The text of one of the `BLOBS`."""
    url = f"{BASE_URL}/{name}"

    def download(target: Path) -> None:
        try:
            with urllib.request.urlopen(url, timeout=_TIMEOUT_SECONDS) as response, target.open("wb") as file:
                shutil.copyfileobj(response, file)
        except (OSError, HTTPException) as error:
            raise DownloadFailed(f"{getattr(error, 'reason', error)}.") from None

    file = DataFile(f"tau2/{name}", lambda path: git_hash(path) == BLOBS[name], download, f"curl -fLO {url}")
    return locate(file).read_text(encoding="utf-8")


def git_hash(path: Path) -> str:
    content = path.read_bytes().replace(b"\r\n", b"\n")  # a checkout on Windows has changed them
    return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()
