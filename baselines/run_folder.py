"""The folder that holds everything about one training run."""

import json
import time
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path
from typing import Any

from envtune_gym import __version__
from envtune_gym.agents.driver import Transcript
from envtune_gym.baselines.recipe import Recipe, load_recipe
from envtune_gym.errors import UsageError
from envtune_gym.files import append_jsonl, atomic

FORMAT = 1


class RunFolder:
    """Reads and writes a run's files. docs/training.md lists them."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.weights = path / "weights"
        self._recipe = path / "recipe.toml"

    @classmethod
    def named_after(cls, recipe: str) -> "RunFolder":
        return cls(Path("runs", f"{Path(recipe).stem}-{time.strftime('%Y%m%d-%H%M%S')}"))

    @property
    def holds_a_run(self) -> bool:
        return self._recipe.is_file()

    def read_recipe(self) -> Recipe:
        return load_recipe(str(self._recipe))

    def check_unused(self) -> None:
        if self.path.exists() and (not self.path.is_dir() or any(self.path.iterdir())):
            raise UsageError(
                f"{self.path} already exists, and a run is never overwritten. Use another --output."
            )

    def create(self, recipe: Recipe, device: str) -> None:
        self.check_unused()
        (self.path / "transcripts").mkdir(parents=True)  # of two runs that start at once, one fails here
        with atomic(self._recipe) as scratch:
            scratch.write_text(recipe.to_toml(), encoding="utf-8")
        versions = {name: version(name) for name in ("torch", "transformers", "trl", "peft")}
        self.write_json("run", {"device": device, "versions": {"envtune-gym": __version__, **versions}})

    def write_json(self, name: str, data: dict[str, Any]) -> None:
        with atomic(self.path / f"{name}.json") as scratch:
            scratch.write_text(json.dumps({"format": FORMAT, **data}, indent=2) + "\n", encoding="utf-8")

    def add_metrics(self, metrics: dict[str, Any]) -> None:
        append_jsonl(self.path / "metrics.jsonl", [{"format": FORMAT, **metrics}])

    def add_transcripts(self, name: str, transcripts: Iterable[Transcript], **context: Any) -> None:
        append_jsonl(self.path / "transcripts" / f"{name}.jsonl", [t.as_json(**context) for t in transcripts])

    def save_weights(self, model: Any, tokenizer: Any) -> None:
        with atomic(self.weights) as scratch:
            model.save_pretrained(scratch)
            tokenizer.save_pretrained(scratch)
