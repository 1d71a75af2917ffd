"""For benchmarks that have no splits."""

from envtune_gym.errors import UsageError


def check_unsplit(split: object) -> None:
    if split not in ("all", "test"):
        raise UsageError(f"split={split!r} is not valid. This benchmark is only a test: use 'all' or 'test'.")
