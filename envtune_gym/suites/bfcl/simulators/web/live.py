"""The real web: DuckDuckGo through SerpApi, and live pages."""

import json
import os
import time
import warnings
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode

from envtune_gym.core.text import clip
from envtune_gym.core.tool import ToolError
from envtune_gym.domains.web.tools import Hit, Mode, Web
from envtune_gym.errors import EnvTuneError, UsageError, require_extra
from envtune_gym.suites.bfcl.simulators.web.network import Network

KEY_VARIABLE = "SERPAPI_API_KEY"
MOST_PAGE_CHARS = 100_000
_TEXT = ("text/", "application/xhtml", "application/xml", "application/json")


def check_ready() -> None:
    if not os.environ.get(KEY_VARIABLE, "").strip():
        raise UsageError(f"Live search needs a key from serpapi.com. Put it in the variable {KEY_VARIABLE}.")
    require_extra("search", "Reading live pages")


@dataclass
class LiveWeb(Web):
    """`waits` are the seconds before each new try of a search that SerpApi was too busy for."""

    is_live = True

    network: Network = field(default=Network(), compare=False)
    endpoint: str = "https://serpapi.com/search.json"
    waits: tuple[float, ...] = (2, 8, 30)

    def _search(self, keywords: str, region: str) -> list[Hit]:
        check_ready()
        key = os.environ[KEY_VARIABLE].strip()
        query = urlencode({"engine": "duckduckgo", "q": keywords, "kl": region, "api_key": key})
        for wait in (0, *self.waits):
            time.sleep(wait)
            response = self.network.get(f"{self.endpoint}?{query}")
            if response.status not in (429, 500, 503):
                break
        found = _json_object(response.text)
        # Going on without searches would score the account, and not the agent.
        if response.status in (401, 403, 429):
            said = clip(str(found.get("error", "")).replace(key, "***"))
            raise EnvTuneError(
                f"SerpApi refused the search ({response.status}). Check {KEY_VARIABLE} and its quota. {said}"
            )
        if response.status != 200 or not found:
            raise ToolError("network_failure", "The search failed")
        results = (result for result in found.get("organic_results", ()) if "link" in result)
        return [Hit(result.get("title", ""), result["link"], result.get("snippet", "")) for result in results]

    def _fetch(self, url: str, mode: Mode) -> str:
        check_ready()
        status, media_type, text = self.network.get(url)
        if status in (404, 410):
            raise ToolError("page_not_found", f"HTTP error {status}")
        if not 200 <= status < 300:
            raise ToolError(
                "network_failure" if status == 429 or status >= 500 else "page_refused", f"HTTP error {status}"
            )
        if not media_type.startswith(_TEXT):
            raise ToolError("not_text", "The page can't be read")
        return clip(text if mode == "raw" else _convert(text, mode), MOST_PAGE_CHARS)


def _json_object(text: str) -> dict[str, Any]:
    try:
        value = json.loads(text)
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}


def _convert(html: str, mode: Mode) -> str:
    from bs4 import BeautifulSoup, ParserRejectedMarkup
    from markdownify import MarkdownConverter

    try:
        with warnings.catch_warnings(action="ignore"):  # about pages that look like XML or a file's name
            soup = BeautifulSoup(html, "html.parser")
        for element in soup(["script", "style"]):
            element.decompose()
        return (
            MarkdownConverter().convert_soup(soup).strip()
            if mode == "markdown"
            else soup.get_text("\n", strip=True)
        )
    except (RecursionError, ParserRejectedMarkup):
        raise ToolError("not_text", "The page can't be read") from None
