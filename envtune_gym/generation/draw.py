"""Seeded choices that keep some names and wordings for the test split."""

from collections.abc import Sequence
from datetime import date, timedelta
from random import Random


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
        self._taken: set[str] = set()

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def say(self, *wordings: str) -> str:
        """One of the wordings. Only the test split gets the last."""
        return self.choice(wordings if self._test else wordings[:-1])

    def word(self, pool: Sequence[str]) -> str:
        """One of `pool`. Only the test split gets its last quarter."""
        return pool[self.randrange(self._reach(pool))]

    def words(self, pool: Sequence[str], count: int) -> list[str]:
        """That many different ones, as for `word`."""
        return self.sample(pool[: self._reach(pool)], count)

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

    def _reach(self, pool: Sequence[str]) -> int:
        return len(pool) if self._test else len(pool) * 3 // 4
