"""Rank, gather and barrier for the processes of `accelerate launch`. A single process needs no torch."""

import os
from typing import Any, TypeVar

T = TypeVar("T")


def rank() -> int:
    """Process 0 writes the run's folder and reports."""
    return int(os.environ.get("RANK", "0"))


def count() -> int:
    return int(os.environ.get("WORLD_SIZE", "1"))


def use_fsdp() -> bool:
    return os.environ.get("ACCELERATE_USE_FSDP", "").lower() == "true"


def gather(items: list[T]) -> list[T]:
    """The items of every process, in the order of their ranks. It returns once all have called it."""
    if count() == 1:
        return items
    import torch.distributed

    lists: list[Any] = [None] * count()
    torch.distributed.all_gather_object(lists, items)
    return [item for part in lists for item in part]


def wait() -> None:
    gather([])
