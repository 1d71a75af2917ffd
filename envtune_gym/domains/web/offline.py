"""A web of a few dozen generated pages, whose network fails when its seed says so."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from html import escape
from itertools import compress, count
from math import log
from random import Random
from typing import Any, Self

from msgspec import Struct

from envtune_gym.core.tool import ToolError
from envtune_gym.domains.web.tools import Hit, Mode, Web

_FAILURES = ("503 Service Unavailable", "429 Too Many Requests", "The connection timed out")
_TITLE_WEIGHT = 2
# Every try with a multiple of this number works, so a task can be solved at any rate.
_SURE_TRY = 5
_WORD = re.compile(r"\w+")
# Pages are ASCII. With this table their punctuation becomes spaces, far faster than by a regular expression.
_TO_SPACES = re.sub(rb"[^\w\n]", b" ", bytes(range(256)))


class Page(Struct, frozen=True):
    url: str
    title: str
    sentences: tuple[str, ...]

    def searchable(self) -> str:
        """A line for the title and one for each sentence, in lower case and with spaces around every word."""
        lines = " \n ".join((self.title, *self.sentences))
        return f" {lines} ".encode().lower().translate(_TO_SPACES).decode()


class _Entry(Struct, frozen=True):
    """A word in a site's index.

    Attributes:
        sentences: For each page that has the word, the numbers of the sentences that do. It gives none
            for a word of the title, which would not set any sentence apart.
        titles: The pages with the word in their title.
    """

    rarity: float
    sentences: dict[int, tuple[int, ...]]
    titles: tuple[int, ...]


class Site:
    """All the pages. They never change, so every copy of a world shares them.

    A word is indexed when it is first searched for, since a task needs only a few of them.
    """

    def __init__(self, pages: tuple[Page, ...]) -> None:
        self.pages = pages
        self.by_url = {page.url: page for page in pages}
        self._texts = tuple(map(Page.searchable, pages))
        self._index: dict[str, _Entry] = {}
        self._all_words: frozenset[str] = frozenset()

    def search(self, keywords: str) -> Iterator[Hit]:
        """The pages with any of the words, best first. Snippets are slow, and only those shown are made."""
        words = sorted(set(_WORD.findall(keywords.lower())))
        entries = [entry for word in words if (entry := self._index.get(word) or self._add_to_index(word))]
        weights = [0.0] * len(self.pages)
        for entry in entries:
            rarity = entry.rarity
            for number in entry.sentences:
                weights[number] += rarity
            for number in entry.titles:
                weights[number] += _TITLE_WEIGHT * rarity
        for number in sorted(compress(count(), weights), key=weights.__getitem__, reverse=True):
            page = self.pages[number]
            yield Hit(page.title, page.url, self._snippet(number, entries))

    def _snippet(self, page: int, entries: list[_Entry]) -> str:
        """The two sentences with the most of these words, weighed by rarity."""
        sentences = self.pages[page].sentences
        if len(sentences) == 1:
            return sentences[0]
        weights = [0.0] * len(sentences)
        for entry in entries:
            for number in entry.sentences.get(page, ()):
                weights[number] += entry.rarity
        best = weights.index(max(weights))
        weights[best] = -1.0
        return f"{sentences[best]} ... {sentences[weights.index(max(weights))]}"

    def _add_to_index(self, word: str) -> _Entry | None:
        if self._all_words and word not in self._all_words:
            return None
        spaced, sentences = f" {word} ", {}
        for page, text in enumerate(self._texts):
            if word in text and spaced in text:  # the first is far quicker
                title, *lines = text.split("\n")
                found = () if spaced in title else [n for n, line in enumerate(lines) if spaced in line]
                sentences[page] = tuple(found)
        if not sentences:  # an agent can write any number of such words, so the next must not cost a scan
            self._all_words = frozenset("".join(self._texts).split())
            return None
        titles = tuple([page for page, found in sentences.items() if not found])
        entry = self._index[word] = _Entry(log(1 + len(self.pages) / len(sentences)), sentences, titles)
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
