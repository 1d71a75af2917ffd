"""The file format of hint packs, ours and users' alike."""

from pathlib import Path
from typing import Any

from envtune_gym.files import read_versioned

FORMAT = 1
# The keys of a pack that are no error codes. The generator writes the last two.
RESERVED = ("format", "models", "drafts")


def read_tables(path: Path) -> dict[str, Any]:
    return read_versioned(path, "hint packs", FORMAT)
