"""A wheel as a data file: fetched alone, and never installed or imported.

The user's own pip or uv fetches it, so that their index, proxy and certificate settings apply.
"""

import hashlib
import importlib.util
import shutil
import subprocess
import sys
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path

from envtune_gym.suites.cache import DataFile, DownloadFailed


@dataclass(frozen=True)
class Wheel:
    """One release of a pure-Python package.

    Attributes:
        package: Its import name.
        sha256: Of the wheel as published.
        contents_sha256: What `contents_hash` gives. uv can only unpack a wheel, so one that is
            fetched through uv is zipped up again, and has to be known by its contents.
    """

    package: str
    version: str
    sha256: str
    contents_sha256: str

    @property
    def requirement(self) -> str:
        return f"{self.package.replace('_', '-')}=={self.version}"

    def as_data_file(self, folder: str) -> DataFile:
        path = f"{folder}/{self.package}-{self.version}-py3-none-any.whl"
        return DataFile(path, self.is_genuine, self.download, f"pip download --no-deps {self.requirement}")

    def is_genuine(self, path: Path) -> bool:
        if hashlib.sha256(path.read_bytes()).hexdigest() == self.sha256:
            return True
        try:
            return self.contents_hash(path) == self.contents_sha256
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError):
            return False

    def contents_hash(self, path: Path) -> str:
        """A hash of the names and bytes of the package's own files."""
        digest = hashlib.sha256()
        with zipfile.ZipFile(path) as archive:
            for name in sorted(archive.namelist()):
                if name.startswith(f"{self.package}/") and not name.endswith("/") and "__pycache__" not in name:
                    digest.update(name.encode() + b"\0" + hashlib.sha256(archive.read(name)).digest())
        return digest.hexdigest()

    def download(self, target: Path) -> None:
        alone = ["--no-deps", "--only-binary", ":all:", self.requirement]
        if importlib.util.find_spec("pip"):
            _run([sys.executable, "-m", "pip", "download", "--retries", "2", "-d", str(target.parent), *alone])
        elif uv := shutil.which("uv"):
            unpacked = target.parent / "unpacked"
            _run([uv, "pip", "install", "--python", sys.executable, "--target", str(unpacked), *alone])
            Path(shutil.make_archive(str(unpacked), "zip", unpacked, self.package)).rename(target)
        else:
            raise DownloadFailed("neither pip nor uv is installed.")


def _run(command: list[str]) -> None:
    """Run an installer with its progress on standard error, which keeps a program's own output clean."""
    if sys.stderr.isatty():  # it draws a live bar only on a terminal of its own
        status = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=sys.stderr, check=False).returncode
    else:
        with subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
        ) as process:
            sys.stderr.writelines(process.stdout or ())
        status = process.returncode
    if status:
        raise DownloadFailed("the installer failed, as shown above. The package index may be out of reach.")
