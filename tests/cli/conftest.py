import pytest

from envtune_gym.bench import measure


@pytest.fixture
def short_bench(monkeypatch):
    """`envtune bench` on a few tasks and steps, where the figures' accuracy doesn't matter."""
    monkeypatch.setattr(measure, "TASKS", 3)
    monkeypatch.setattr(measure, "_VECTOR_STEPS", 10)
