"""The pages of the manual that are written from the code. `make docs` rewrites them."""

from docs.generate.envs import env_page
from docs.generate.flaws import flaws_page
from docs.generate.services import gallery_page
from envtune_gym.registry import ENTRIES

NOTICE = "<!-- Written by `make docs`. Edit the code, not this page. -->\n"


def pages() -> dict[str, str]:
    """Their text, by path under docs/."""
    texts = {
        f"reference/envs/{entry.name}.md": env_page(entry)
        for entry in ENTRIES
        if entry.domain or entry.name == "Mixed"
    }
    texts["reference/envs/Services.md"] = gallery_page()
    texts["reference/bfcl-flaws.md"] = flaws_page()
    return {name: NOTICE + text for name, text in texts.items()}
