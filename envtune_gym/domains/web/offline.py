"""A web of a few dozen generated pages, whose network fails when its seed says so."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from html import escape
from math import log
from random import Random
from typing import Any, Self

from envtune_gym.core.tool import ToolError
from envtune_gym.domains.web.tools import Hit, Mode, Web

_FAILURES = ("503 Service Unavailable", "429 Too Many Requests", "The connection timed out")
_SNIPPET_SENTENCES = 2
_TITLE_WEIGHT = 2
# Every try with a multiple of this number works, so a task can be solved at any rate.
_SURE_TRY = 5


def _words(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", text.lower()))


@dataclass(frozen=True)
class Page:
    url: str
    title: str
    sentences: tuple[str, ...]

    @cached_property
    def words(self) -> frozenset[str]:
        return _words(" ".join((self.title, *self.sentences)))


@dataclass(frozen=True)
class Site:
    """All the pages. They never change, so every copy of a world shares them."""

    pages: tuple[Page, ...]

    @cached_property
    def rarity(self) -> dict[str, float]:
        counts = Counter(word for page in self.pages for word in page.words)
        return {word: log(1 + len(self.pages) / count) for word, count in counts.items()}

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self


@dataclass
class OfflineWeb(Web):
    """Whether a request fails depends on how often it was made before, and not on the others."""

    site: Site = field(compare=False)
    failure_rate: float = 0.0
    seed: str = ""
    tries: dict[int, int] = field(default_factory=dict, compare=False)

    def compared_state(self) -> object:
        return ()

    def _search(self, keywords: str, region: str) -> Iterable[Hit]:
        self._connect(keywords)
        asked = _words(keywords) & self.site.rarity.keys()

        def weight(words: frozenset[str]) -> float:
            return sum(self.site.rarity[word] for word in sorted(asked & words))

        def hit(page: Page) -> Hit:
            best = sorted(page.sentences, key=lambda sentence: -weight(_words(sentence) - _words(page.title)))
            return Hit(page.title, page.url, " ... ".join(best[:_SNIPPET_SENTENCES]))

        found = (page for page in self.site.pages if asked & page.words)
        ranked = sorted(
            found, key=lambda page: -weight(page.words) - _TITLE_WEIGHT * weight(_words(page.title))
        )
        return map(hit, ranked)  # snippets are the slow part, and only the first few are shown

    def _fetch(self, url: str, mode: Mode) -> str:
        self._connect(url)
        page = next((page for page in self.site.pages if page.url == url.partition("#")[0].rstrip("/")), None)
        if page is None:
            raise ToolError("page_not_found", "404 Not Found")
        if mode == "raw":
            body = "".join(f"<p>{escape(sentence, quote=False)}</p>" for sentence in page.sentences)
            return f"<html><body><h1>{escape(page.title, quote=False)}</h1>{body}</body></html>"
        return (
            "\n\n".join([f"# {page.title}", *page.sentences])
            if mode == "markdown"
            else "\n".join([page.title, *page.sentences])
        )

    def _connect(self, request: str) -> None:
        if self.failure_rate:
            key = Random(ascii((self.seed, request))).getrandbits(60)
            self.tries[key] = self.tries.get(key, 0) + 1
            random = Random(key + self.tries[key])
            if self.tries[key] % _SURE_TRY and random.random() < self.failure_rate:
                raise ToolError("network_failure", random.choice(_FAILURES))
