"""Where a run stands. Saving it is the one atomic act that makes a checkpoint count."""

from collections.abc import Callable
from typing import Any

from pydantic import BaseModel, ConfigDict

# Told the phase, how much of it is done, its total, and a few words on how it is going.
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
        stages: Those that have ended.
        history: The metrics of each step of the present stage, up to its checkpoint.
        tasks_drawn: By the stages that have ended.
        variances: Those of the mix of tasks.
        log_sizes: The bytes of each log that belong to those steps.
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
        """Counted over all the stages."""
        return (self.stages[-1].last_step if self.stages else 0) + len(self.history)
