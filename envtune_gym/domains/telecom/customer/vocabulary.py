"""Finds the phrases of `vocabulary.toml` in a text."""

import re
import tomllib
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from types import SimpleNamespace
from typing import TypeAlias

Span: TypeAlias = tuple[str, int, int]  # a phrase's kind, start and end

TABLES: dict[str, dict[str, str]] = {
    name: {kind: re.sub(r"\n *", "|", source) for kind, source in table.items()}
    for name, table in tomllib.loads(Path(__file__).with_name("vocabulary.toml").read_text("utf-8")).items()
}


class Phrases:
    """Finds whole-word phrases of several kinds. Of two that start at the same word, the first listed wins."""

    def __init__(self, kinds: Mapping[str, str]) -> None:
        self._kinds = ["", *kinds]
        # For speed, it starts with \W and not \b, and an empty group after a phrase tells its kind.
        branches = "|".join(f"(?:{source})()" for source in kinds.values()).replace("^", "(?<=^.)")
        self._pattern = re.compile(rf"\W(?:{branches})\b")
        self.spans = lru_cache(maxsize=256)(self._spans)

    def _spans(self, text: str) -> list[Span]:
        matches = self._pattern.finditer(f" {text}")
        return [(self._kinds[match.lastindex or 0], match.start(), match.end() - 1) for match in matches]

    def find(self, text: str) -> list[str]:
        """The kinds in a text, once each, in order."""
        spans = self.spans(text)
        return list({span[0]: None for span in spans}) if spans else []

    def at_start(self, text: str) -> str:
        """The kind that a text starts with, or ""."""
        match = self._pattern.match(f" {text}")
        return self._kinds[match.lastindex or 0] if match else ""


def has(cue: str, text: str) -> re.Match[str] | None:
    """Search for one of the `cues`, or for a question that calls for one of the `answers`."""
    return _CUES[cue].search(f" {text}")


PATTERNS = SimpleNamespace(**{name: re.compile(source) for name, source in TABLES["patterns"].items()})
_CUES = {cue: re.compile(rf"\W(?:{source})\b") for cue, source in (TABLES["cues"] | TABLES["answers"]).items()}
TOPICS, DIRECTIONS, MODES = (Phrases(TABLES[name]) for name in ("topics", "directions", "modes"))
PERMISSIONS, APPS = Phrases(TABLES["permissions"]), Phrases(TABLES["apps"])
ACTIONS, STATES = Phrases(TABLES["actions"]), Phrases(TABLES["states"])

SWITCHES = ("airplane", "data", "roaming", "saver", "wifi", "wifi_calling", "vpn")
# What "it" can stand for.
SETTINGS = (*SWITCHES, "apn", "mode", "sim", "permission", "payment")
# What a look at the status bar answers too.
ICONS = ("airplane", "signal", "data")
