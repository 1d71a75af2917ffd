"""Seeded choices that keep some names and wordings for the test split."""

from collections.abc import Sequence
from datetime import date, timedelta
from random import Random
from typing import TYPE_CHECKING, TypeVar

from envtune_gym.errors import UsageError

if TYPE_CHECKING:
    from _typeshed import SupportsLenAndGetItem

T = TypeVar("T")


def pool(text: str) -> tuple[str, ...]:
    """Words for `Draw.word`, from text that has commas between them, or else spaces."""
    return tuple(" ".join(entry.split()) for entry in text.split("," if "," in text else None) if entry.strip())


class Draw(Random):
    """The random stream of one task.

    It is seeded with the task's id. A str seed is hashed with SHA-512, so neighbouring seeds share
    nothing and Python's hash seed plays no part.
    """

    def __init__(self, task_id: str, *, test: bool) -> None:
        super().__init__(task_id)
        self._test = test
        self._quarters = 4 if test else 3
        self._taken: set[str] = set()

    # These three draw the very numbers that `Random`'s own do. A task takes hundreds, and those are slow.

    def randint(self, a: int, b: int) -> int:
        count = b - a + 1
        if count < 1:
            raise ValueError(f"There is no integer from {a} to {b}.")
        bits = count.bit_length()
        while (number := self.getrandbits(bits)) >= count:
            pass
        return a + number

    def randrange(self, start: int, stop: int | None = None, step: int = 1) -> int:
        if stop is None:
            return self.randint(0, start - 1)
        return self.randint(start, stop - 1) if step == 1 else super().randrange(start, stop, step)

    def choice(self, seq: "SupportsLenAndGetItem[T]") -> T:
        return seq[self.randint(0, len(seq) - 1)]

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def say(self, *wordings: str) -> str:
        """One of the wordings. The last third (at least one) is held out: only the test split gets those."""
        shared = len(wordings) - max(1, len(wordings) // 3)
        return self.choice(wordings[shared:] if self._test or not shared else wordings[:shared])

    def word(self, pool: Sequence[str]) -> str:
        """One of `pool`. Only the test split gets its last quarter."""
        return pool[self.randint(0, len(pool) * self._quarters // 4 - 1)]

    def words(self, pool: Sequence[str], count: int) -> list[str]:
        """That many different ones, as for `word`."""
        if count > len(pool) * 3 // 4:
            raise UsageError(
                f"Can't draw {count} words from {len(pool)}, a quarter of which are kept for the test split. "
                f"Give at least {-(-4 * count // 3)}."
            )
        return self.sample(pool[: len(pool) * self._quarters // 4], count)

    def fresh(self, pool: Sequence[str]) -> str:
        """A `word` that this task has not had yet, numbered if the pool runs low."""
        word, tries = self.word(pool), 0
        while word in self._taken:
            tries += 1
            word = self.word(pool) + (str(tries) if tries > 10 else "")
        self._taken.add(word)
        return word

    def day(self, first: date, last: date) -> date:
        return first + timedelta(self.randint(0, (last - first).days))
