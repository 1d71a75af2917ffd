"""Chooses the hint for a failure, among users' packs and ours."""

import logging
from collections.abc import Iterable, Mapping, Set
from functools import lru_cache
from pathlib import Path
from typing import Any

from envtune_gym.hints.pack import builtin_pack, builtin_tools, read_pack
from envtune_gym.hints.template import Hint

_log = logging.getLogger(__name__)


class HintBook:
    """A later pack overrides an earlier one, and any pack overrides ours. It never changes.

    A `failure` is an entry of `info["calls"]` or `info["reply_errors"]`, and `shown` names the agent's tools.
    """

    def __init__(self, paths: Iterable[str] = ()) -> None:
        self._packs = [(path, read_pack(Path(path))) for path in paths][::-1]

    def find(self, failure: Mapping[str, Any], shown: Set[str]) -> Hint | None:
        code = failure["error"]
        own = self.find_in_packs(failure, shown)
        return own or builtin_pack(failure.get("domain", "")).get(code) or builtin_pack("").get(code)

    def find_in_packs(self, failure: Mapping[str, Any], shown: Set[str]) -> Hint | None:
        code, facts = failure["error"], failure["facts"]
        for path, pack in self._packs:
            for hint in pack.get(code, ()):
                if hint.domain not in ("", failure.get("domain")) or hint.tool not in ("", failure.get("name")):
                    continue
                if lacking := hint.lacking(facts):
                    _warn_once(f"{path}, [{code}]: {{{lacking[0]}}} is none of the facts {sorted(facts)}.")
                elif not _names_a_hidden_tool(hint, shown):
                    return hint
        return None


def _names_a_hidden_tool(hint: Hint, shown: Set[str]) -> bool:
    words = hint.words | {word.lower() for word in hint.words}
    in_play = (tools for tools in builtin_tools().values() if not tools.isdisjoint(shown))
    return not set(hint.tools).union(*(words & tools for tools in in_play)) <= shown


@lru_cache(maxsize=256)
def _warn_once(problem: str) -> None:
    _log.warning("%s The hint is passed over. Correct it, or make the fact optional, as in {name?}.", problem)
