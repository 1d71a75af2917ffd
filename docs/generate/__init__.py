"""The pages of the manual that are written from the code. `make docs` rewrites them."""

from docs.generate.flaws import flaws_page

NOTICE = "<!-- Written by `make docs`. Edit the code, not this page. -->\n"


def pages() -> dict[str, str]:
    """Their text, by path under docs/."""
    return {name: NOTICE + text for name, text in {"bfcl-flaws.md": flaws_page()}.items()}
