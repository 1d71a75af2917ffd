"""The search and fetch tools, shared by the offline web and BFCL's live one."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from msgspec import Struct

from envtune_gym.core.domain import Domain
from envtune_gym.core.tool import ToolError, tool

Mode = Literal["raw", "markdown", "truncate"]
_LONGEST_QUERY, _LONGEST_URL = 500, 4000


class Hit(Struct, frozen=True):
    title: str
    href: str
    body: str


@dataclass
class Web(Domain):
    """Without `snippets`, a result shows only its title and its address, so pages have to be read."""

    name = "web"
    arguments_matter = False

    snippets: bool

    @tool(looks_around=True)
    def search_engine_query(
        self, keywords: str, max_results: int = 10, region: str = "wt-wt"
    ) -> list[dict[str, str]]:
        """Search the web.

        Args:
            keywords: What to look for.
            max_results: The most results to show.
            region: Such as 'us-en'; 'wt-wt' is none.
        """
        if not keywords.strip() or max_results < 1:
            raise ToolError("empty_query", "Invalid search")
        hits = self._search(keywords[:_LONGEST_QUERY], region[:_LONGEST_QUERY])
        hits = islice(hits, min(max_results, sys.maxsize))
        if self.snippets:
            return [{"title": hit.title, "href": hit.href, "body": hit.body} for hit in hits]
        return [{"title": hit.title, "href": hit.href} for hit in hits]

    @tool(looks_around=True)
    def fetch_url_content(self, url: str, mode: Mode = "raw") -> dict[str, str]:
        """Read a web page.

        Args:
            url: Its whole address.
            mode: As HTML (raw), as Markdown, or as plain text (truncate).
        """
        if not url.startswith(("http://", "https://")) or len(url) > _LONGEST_URL:
            raise ToolError("invalid_url", "Invalid URL")
        return {"content": self._fetch(url, mode)}

    def _search(self, keywords: str, region: str) -> Iterable[Hit]:
        raise NotImplementedError

    def _fetch(self, url: str, mode: Mode) -> str:
        raise NotImplementedError
