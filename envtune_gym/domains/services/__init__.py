"""Dozens of small businesses, each made by one engine from a short TOML spec.

To add a service, put its spec in `specs/train/`, `specs/validation/` or `specs/test/`.
"""

from envtune_gym.domains.services.functions import formula_function

__all__ = ["formula_function"]
