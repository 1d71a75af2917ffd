"""A web of a few dozen generated pages, whose network fails when its seed says so."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from html import escape
from math import log
from random import Random
from typing import Any, NamedTuple, Self

from envtune_gym.core.tool import ToolError
from envtune_gym.domains.web.tools import Hit, Mode, Web

_FAILURES = ("503 Service Unavailable", "429 Too Many Requests", "The connection timed out")
_SNIPPET_SENTENCES = 2
_TITLE_WEIGHT = 2
# Every try with a multiple of this number works, so a task can be solved at any rate.
_SURE_TRY = 5
_SEPARATORS = re.sub(r"\W", " ", "".join(map(chr, range(128))))


def _words(text: str) -> frozenset[str]:
    """Pages are ASCII, for which this is several times as fast as a regular expression."""
    text = text.lower()
    return frozenset(text.translate(_SEPARATORS).split() if text.isascii() else re.findall(r"\w+", text))


@dataclass
class Page:
    url: str
    title: str
    sentences: tuple[str, ...]

    def snippet(self, rarities: Mapping[str, float]) -> str:
        """The sentences with the most of these words, weighed by rarity. Words of the title don't count."""
        weights = [0.0] * len(self.sentences)
        for word, rarity in rarities.items():
            for number in self._sentences_with.get(word, ()):
                weights[number] += rarity
        best = sorted(range(len(weights)), key=weights.__getitem__, reverse=True)[:_SNIPPET_SENTENCES]
        return " ... ".join(map(self.sentences.__getitem__, best))

    @cached_property
    def _sentences_with(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        title = _words(self.title)
        for number, sentence in enumerate(self.sentences):
            for word in _words(sentence) - title:
                found.setdefault(word, []).append(number)
        return found


class _Entry(NamedTuple):
    """A word in a site's index, with the numbers of the pages that have it, and of those with it in the title."""

    rarity: float
    pages: list[int]
    titles: list[int]


class Site:
    """All the pages. They never change, so every copy of a world shares them.

    A word is indexed when it is first searched for, since a task needs only a few of them.
    """

    def __init__(self, pages: tuple[Page, ...]) -> None:
        self.pages = pages
        self.by_url = {page.url: page for page in pages}
        self._words = [_words(" ".join((page.title, *page.sentences))) for page in pages]
        self._index: dict[str, _Entry] = {}

    def search(self, keywords: str) -> Iterator[Hit]:
        """The pages with any of the words, best first. Snippets are slow, and only those shown are made."""
        rarities: dict[str, float] = {}
        weights: dict[int, float] = {}
        for word in sorted(_words(keywords)):
            if entry := self._index.get(word) or self._add_to_index(word):
                rarities[word] = rarity = entry.rarity
                for number in entry.pages:
                    weights[number] = weights.get(number, 0.0) + rarity
                for number in entry.titles:
                    weights[number] += _TITLE_WEIGHT * rarity
        for number in sorted(sorted(weights), key=weights.__getitem__, reverse=True):
            page = self.pages[number]
            yield Hit(page.title, page.url, page.snippet(rarities))

    def _add_to_index(self, word: str) -> _Entry | None:
        """A word that no page has is not kept, or an agent could make the index grow without end."""
        if not (pages := [number for number, words in enumerate(self._words) if word in words]):
            return None
        titles = [n for n in pages if word in (title := self.pages[n].title.lower()) and word in _words(title)]
        entry = self._index[word] = _Entry(log(1 + len(self.pages) / len(pages)), pages, titles)
        return entry

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self


@dataclass
class OfflineWeb(Web):
    """Whether a request fails depends on how often it was made before, and not on the others."""

    site: Site = field(compare=False)
    failure_rate: float = 0.0
    seed: str = ""
    tries: dict[int, int] = field(default_factory=dict, compare=False)

    def copy(self) -> Self:
        return type(self)(self.snippets, self.site, self.failure_rate, self.seed, self.tries.copy())

    def compared_state(self) -> object:
        return ()

    def _search(self, keywords: str, region: str) -> Iterable[Hit]:
        self._connect(keywords)
        return self.site.search(keywords)

    def _fetch(self, url: str, mode: Mode) -> str:
        self._connect(url)
        page = self.site.by_url.get(url.partition("#")[0].rstrip("/"))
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
