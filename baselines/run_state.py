"""A run's progress, as saved in state.json. A checkpoint is valid only once that file refers to it."""

from collections.abc import Callable
from typing import Any

from pydantic import BaseModel, ConfigDict

# A progress callback. It takes the phase's name, the steps done, the total, and a short status.
Reporter = Callable[[str, int, int, str], None]


class Best(BaseModel):
    """The best validation so far, by progress."""

    step: int
    progress: float


class EndedStage(BaseModel):
    name: str
    first_step: int
    last_step: int
    reason: str


class RunState(BaseModel):
    """All that a resumed run needs beside the weights and the optimizer.

    Attributes:
        stages: The stages that have ended.
        history: The metrics of each step of the present stage, up to its checkpoint.
        tasks_drawn: How many tasks those stages used.
        variances: `TaskMix.variances`.
        log_sizes: Each log's size in bytes at the checkpoint. Resuming truncates it to that.
    """

    model_config = ConfigDict(extra="ignore")

    tested_before: bool = False
    stages: list[EndedStage] = []
    history: list[dict[str, Any]] = []
    tasks_drawn: int = 0
    variances: list[float] = []
    best: Best | None = None
    seconds: float = 0.0
    finished: bool = False
    log_sizes: dict[str, int] = {}

    @property
    def step(self) -> int:
        """The steps taken, over all the stages."""
        return (self.stages[-1].last_step if self.stages else 0) + len(self.history)
