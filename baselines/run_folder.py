"""The folder that holds everything about one training run."""

import json
import os
import shutil
import time
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from envtune_gym import __version__
from envtune_gym.agents.driver import Transcript
from envtune_gym.agents.logs import read_transcripts
from envtune_gym.agents.settings import EnvSettings
from envtune_gym.baselines import ranks
from envtune_gym.baselines.recipe import Recipe
from envtune_gym.baselines.recipe_files import load_recipe
from envtune_gym.baselines.run_state import Reporter, RunState
from envtune_gym.errors import UsageError, validating
from envtune_gym.files import append_jsonl, atomic, read_jsonl, read_text

FORMAT = 1
_RESTORE = "Restore it from a copy, or use the version that wrote it."
_LOGS = ("metrics.jsonl", *(f"transcripts/{name}.jsonl" for name in ("before", "train", "validation", "after")))


class RunFolder:
    """Reads and writes a run's files. Only process 0 writes."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.weights = path / "weights"
        self.best = path / "best"
        self.warm_up = path / "warm-up"
        self.checkpoints = path / "checkpoints"
        self._recipe = path / "recipe.toml"
        self._lock = FileLock(path / ".lock", timeout=0)
        self._writes = ranks.rank() == 0

    @classmethod
    def named_after(cls, recipe: str) -> "RunFolder":
        return cls(Path("runs", f"{Path(recipe).stem}-{time.strftime('%Y%m%d-%H%M%S')}"))

    @property
    def holds_a_run(self) -> bool:
        return self._recipe.is_file()

    def stage_weights(self, index: int) -> Path:
        """The weights that a stage ended with, and the next one starts from."""
        return self.path / "stages" / str(index + 1)

    def trainer_folder(self, stage: int) -> Path:
        return self.checkpoints / f"stage-{stage + 1}"

    def checkpoint(self, state: RunState) -> Path:
        """The folder in which the trainer saved the checkpoint of this state."""
        return self.trainer_folder(len(state.stages)) / f"checkpoint-{len(state.history)}"

    def best_at(self, step: int) -> Path:
        return self.checkpoints / f"best-{step}"

    def read_recipe(self) -> Recipe:
        return load_recipe(str(self._recipe))

    def log(self, name: str) -> Path:
        return self.path / "transcripts" / f"{name}.jsonl"

    def read_json(self, name: str) -> dict[str, Any]:
        """Empty if the run has not got that far."""
        path = self.path / f"{name}.json"
        try:
            data = json.loads(read_text(path)) if path.exists() else None
        except json.JSONDecodeError:
            data = "damaged"
        if data is not None and not (isinstance(data, dict) and data.get("format") == FORMAT):
            raise UsageError(f"{path} is damaged, or not of format {FORMAT}. {_RESTORE}")
        return data or {}

    def read_state(self) -> RunState:
        with validating(f"{self.path / 'state.json'} is damaged, ", _RESTORE):
            return RunState.model_validate(self.read_json("state"))

    def read_metrics(self) -> list[dict[str, Any]]:
        path = self.path / "metrics.jsonl"
        return [line for _, line in read_jsonl(path, FORMAT, _RESTORE)] if path.exists() else []

    def read_transcripts(self, name: str) -> list[Transcript]:
        return [transcript for _, transcript in read_transcripts(self.log(name))]

    def check_unused(self) -> None:
        if self._writes and self.path.exists() and (not self.path.is_dir() or any(self.path.iterdir())):
            fix = "Use another --output" + (
                f", or go on with: --resume {self.path}" if self.holds_a_run else "."
            )
            raise UsageError(f"{self.path} already exists, and a run is never overwritten. {fix}")

    def create(self, recipe: Recipe, device: str) -> None:
        if not self._writes:
            return
        self.check_unused()
        (self.path / "transcripts").mkdir(parents=True)  # of two runs that start at once, one fails here
        self.lock()
        with atomic(self._recipe) as scratch:
            scratch.write_text(recipe.to_toml(), encoding="utf-8")
        versions = {name: version(name) for name in ("torch", "transformers", "trl", "peft")}
        self.write_json("run", {"device": device, "versions": {"envtune-gym": __version__, **versions}})

    def lock(self) -> None:
        """Keep a second run out until `unlock`. The system lets go of the lock if the process is killed."""
        try:
            if self._writes:
                self._lock.acquire()
        except Timeout:
            raise UsageError(f"The run {self.path} is still going. Stop it before you resume it.") from None

    def unlock(self) -> None:
        self._lock.release()

    def commit(self, state: RunState) -> None:
        """Save the state, which makes this the point to resume from. Then delete older checkpoints."""
        if not self._writes:
            return
        state.log_sizes = {
            name: (self.path / name).stat().st_size for name in _LOGS if (self.path / name).exists()
        }
        self.write_json("state", state.model_dump())
        self._delete_old_checkpoints(state)

    def roll_back(self, state: RunState, stages: int) -> None:
        """Drop what was written after the state was saved."""
        if not self._writes:
            return
        for name in _LOGS:
            if name not in state.log_sizes:
                (self.path / name).unlink(missing_ok=True)
            elif (self.path / name).exists() and (self.path / name).stat().st_size > state.log_sizes[name]:
                os.truncate(self.path / name, state.log_sizes[name])
        if len(state.stages) < stages:
            for path in (self.weights, self.stage_weights(len(state.stages))):
                shutil.rmtree(path, ignore_errors=True)
        for scratch in (*self.path.glob(".*.*"), *self.path.glob("stages/.*")):  # left by a killed `atomic`
            if scratch.is_dir():
                shutil.rmtree(scratch)
        self._delete_old_checkpoints(state)

    def finish(self, state: RunState) -> None:
        if self._writes and state.best and not self.best.exists():
            self.best_at(state.best.step).rename(self.best)
        state.finished = True
        self.commit(state)
        if self._writes:
            shutil.rmtree(self.checkpoints, ignore_errors=True)

    def write_json(self, name: str, data: dict[str, Any]) -> None:
        if self._writes:
            with atomic(self.path / f"{name}.json") as scratch:
                scratch.write_text(json.dumps({"format": FORMAT, **data}, indent=2) + "\n", encoding="utf-8")

    def add_metrics(self, metrics: dict[str, Any]) -> None:
        if self._writes:
            append_jsonl(self.path / "metrics.jsonl", [{"format": FORMAT, **metrics}])

    def add_transcripts(
        self, name: str, played: Iterable[tuple[EnvSettings, Transcript]], **context: Any
    ) -> None:
        if self._writes:
            lines = [t.as_json(env=env.model_dump(exclude_none=True), **context) for env, t in played]
            append_jsonl(self.log(name), lines)

    def save_weights(
        self, path: Path, model: Any, tokenizer: Any, gathered: dict[str, Any] | None = None
    ) -> None:
        if not self._writes:
            return
        path.parent.mkdir(exist_ok=True)
        # TRL keeps the KL reference of a LoRA model as a second adapter.
        options = {"selected_adapters": ["default"]} if hasattr(model, "peft_config") else {}
        with atomic(path) as scratch:
            model.save_pretrained(scratch, state_dict=gathered, **options)
            tokenizer.save_pretrained(scratch)

    def make_warm_up(self, recipe: Recipe, report: Reporter) -> None:
        """Pretrain and save the tiny model of a recipe that has a `[warm_up]` in place of a model's name."""
        from envtune_gym.baselines.legacy.warm_up import warm_up

        self.save_weights(self.warm_up, *warm_up(recipe, report))

    def _delete_old_checkpoints(self, state: RunState) -> None:
        kept = {self.checkpoint(state) if state.history else None, state.best and self.best_at(state.best.step)}
        for pattern in ("stage-*/checkpoint-*", "best-*", ".best-*"):
            for path in set(self.checkpoints.glob(pattern)) - kept:
                shutil.rmtree(path)
