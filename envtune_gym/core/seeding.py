"""An env whose NumPy generator is made on first use. Seeding one takes as long as a whole reset."""

from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.utils import seeding


class LazilySeeded(gym.Env[Any, Any]):
    """`_reseed` stands in for `gym.Env.reset`. Gymnasium and its checks see no difference."""

    _generator: np.random.Generator | None = None

    def _reseed(self, seed: int) -> None:
        if not isinstance(seed, int) or seed < 0:
            seeding.np_random(seed)  # raises Gymnasium's own error
        self._generator, self._np_random_seed = None, seed

    @property
    def _np_random(self) -> np.random.Generator | None:
        if self._generator is None and self._np_random_seed is not None:
            self._generator, _ = seeding.np_random(self._np_random_seed)
        return self._generator

    @_np_random.setter
    def _np_random(self, generator: np.random.Generator | None) -> None:
        self._generator = generator
