import sys
from pathlib import Path

import gymnasium as gym
import pytest

from envtune_gym import registry

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """An empty current folder. The domains that a test imports from it, or from the examples, are forgotten."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(EXAMPLES)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)  # a test edits a file within the same second
    ids, specs = set(gym.registry), set(registry.users_domains())
    yield tmp_path
    for name, module in list(sys.modules.items()):
        if str(vars(module).get("__file__")).startswith((str(tmp_path), str(EXAMPLES))):
            del sys.modules[name]
    for name in gym.registry.keys() - ids:
        del gym.registry[name]
    for spec in set(registry.users_domains()) - specs:
        del registry._SPECS[spec.key]
