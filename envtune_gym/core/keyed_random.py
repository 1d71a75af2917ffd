"""A simulator's random values, such as new ids, that do not depend on the order of calls."""

from collections.abc import Container
from dataclasses import dataclass, field
from itertools import count
from random import Random
from typing import Any


@dataclass
class KeyedRandom:
    """Gives each value by what it is `about`, so neither an extra call nor another order shifts it.

    A benchmark whose reference calls depend on the order of its draws overrides `_random`.
    Task files hold ids that came from here, so what an id is `about` is part of their format.
    """

    seed: int = 0

    def integer(self, low: int, high: int, *about: object) -> int:
        return self._random(about).randint(low, high)

    def uniform(self, low: float, high: float, *about: object) -> float:
        return self._random(about).uniform(low, high)

    def new_id(self, digits: int, *about: object, taken: Container[str] = ()) -> str:
        """A number of that many digits, as text."""
        ids = (str(self.integer(10 ** (digits - 1), 10**digits - 1, *about, n)) for n in count())
        return next(new for new in ids if new not in taken)

    def _random(self, about: tuple[object, ...]) -> Random:
        return Random(ascii((self.seed, *about)))


def keyed_random_field() -> Any:
    """A domain's field that holds one. Scoring does not compare it, and task files call it `dice`."""
    return field(default_factory=KeyedRandom, compare=False, metadata={"alias": "dice"})
