"""The Gymnasium ids. They differ only in their source of tasks, which loads on first use."""

from typing import NamedTuple

import gymnasium as gym


class Entry(NamedTuple):
    """One id: its name, where its tasks come from, and a line for `envtune list`."""

    name: str
    source: str
    summary: str

    @property
    def id(self) -> str:
        return f"EnvTune/{self.name}-v0"


ENTRIES = (
    Entry(
        "FileSystem",
        "envtune_gym.domains.filesystem.tasks:TASKS",
        "Generated file system tasks; offline and unlimited",
    ),
    Entry(
        "BFCL",
        "envtune_gym.suites.bfcl.source:BFCLTasks",
        "The 800 multi-turn tasks of the Berkeley Function Calling Leaderboard",
    ),
)


def register_all() -> None:
    """Add every entry to Gymnasium's registry."""
    for entry in ENTRIES:
        gym.register(entry.id, entry_point="envtune_gym.env:ToolEnv", kwargs={"source": entry.source})
