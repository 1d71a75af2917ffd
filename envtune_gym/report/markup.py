"""HTML in which every plain `str` is text, so that what a model wrote can't become markup."""

from dataclasses import dataclass
from html import escape
from pathlib import Path

from envtune_gym.core.text import printable

# The page has no scripts, and this keeps it so whatever it holds.
_HEAD = """<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">"""


@dataclass(frozen=True)
class Html:
    source: str


def tag(name: str, /, *children: Html | str, **attributes: object) -> Html:
    """An element. In an attribute's name `_` stands for `-`, and one at the end is dropped, as in `class_`."""
    pairs = "".join(f' {key.rstrip("_").replace("_", "-")}="{escape(str(v))}"' for key, v in attributes.items())
    inner = "".join(child.source if isinstance(child, Html) else escape(printable(child)) for child in children)
    return Html(f"<{name}{pairs}>{inner}</{name}>")


def table(headings: list[str], rows: list[list[Html | str]]) -> Html:
    head = tag("tr", *(tag("th", heading) for heading in headings))
    return tag("table", head, *(tag("tr", *(tag("td", cell) for cell in row)) for row in rows))


def document(title: str, *body: Html) -> str:
    style = Html(Path(__file__).with_name("page.css").read_text(encoding="utf-8"))
    head = tag("head", Html(_HEAD), tag("title", title), tag("style", style))
    return f"<!doctype html>\n{tag('html', head, tag('body', tag('h1', title), *body), lang='en').source}\n"
