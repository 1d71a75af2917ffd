"""Gymnasium environments for multi-turn tool use. Importing this package registers their ids."""

from envtune_gym.errors import DataError, EnvTuneError, UsageError
from envtune_gym.registry import register_all as _register_all

__all__ = ["DataError", "EnvTuneError", "UsageError"]
__version__ = "0.1.0"

_register_all()
