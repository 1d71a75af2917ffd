"""Tells the tasks that scores are reported on from those that are for training."""

from contextlib import suppress

from envtune_gym.agents.settings import EnvSettings
from envtune_gym.core.perturbation_ids import split_id
from envtune_gym.errors import UsageError

_SPLITS = ("validation", "test")


class HeldOut:
    """The tasks of one env that a dataset should not hold by accident."""

    def __init__(self, settings: EnvSettings, is_finite: bool) -> None:
        self.is_benchmark = is_finite and not settings.task_file
        self._marked: dict[str, str] = {}
        for split in _SPLITS if settings.task_file else ():
            with suppress(UsageError):  # the file has no task of that split
                ids = (
                    settings.unaided.model_copy(update={"perturb": None})
                    .make(split)
                    .get_wrapper_attr("task_ids")
                )
                self._marked |= dict.fromkeys(ids, split)

    def reason(self, task_id: str) -> str:
        """Such as "a test task"; empty for a training task."""
        if self.is_benchmark:
            return "a benchmark's task"
        plain = split_id(task_id)[0]
        split = self._marked.get(plain) or next((own for own in _SPLITS if f"/{own}/L" in plain), "")
        return split and f"a {split} task"
