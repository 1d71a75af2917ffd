"""The folder that holds everything about one experiment."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from envtune_gym.baselines.ablation.experiment import Experiment, Test
from envtune_gym.baselines.run_folder import RunFolder
from envtune_gym.errors import UsageError
from envtune_gym.files import atomic, slug


class ExperimentFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.warm_up = path / "warm-up"
        self._file = path / "experiment.toml"

    def create(self, experiment: Experiment) -> None:
        if self.path.exists() and (not self.path.is_dir() or any(self.path.iterdir())):
            fix = f", or go on with: --resume {self.path}" if self._file.is_file() else "."
            raise UsageError(f"{self.path} already exists, and is never overwritten. Use another --output{fix}")
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with atomic(self.path) as scratch:
            (scratch / "arms").mkdir(parents=True)
            for name, text in experiment.files().items():
                (scratch / name).write_text(text, encoding="utf-8")

    def read(self) -> Experiment:
        if not self._file.is_file():
            raise UsageError(f"{self.path} has no experiment.toml. Give --resume a folder of `envtune ablate`.")
        return Experiment.load(str(self._file))

    @contextmanager
    def locked(self) -> Iterator[None]:
        try:
            lock = FileLock(self.path / ".lock").acquire(timeout=0)
        except Timeout:
            raise UsageError(f"The experiment {self.path} is still going. Stop it first.") from None
        with lock:
            yield

    def run(self, arm: str, seed: int) -> RunFolder:
        return RunFolder(self.path / "runs" / f"{slug(arm)}-{seed}")

    def episodes(self, arm: str, seed: int, test: Test) -> Path:
        return self.path / "tests" / slug(test.name) / f"{slug(arm)}-{seed}.jsonl"

    def floor(self, test: Test) -> Path:
        """The episodes of an agent that always answers at once."""
        return self.path / "tests" / slug(test.name) / "floor.jsonl"

    def write(self, name: str, text: str) -> None:
        with atomic(self.path / name) as scratch:
            scratch.write_text(text, encoding="utf-8")
