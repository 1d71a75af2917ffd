"""Chooses the hint for a failure, among users' packs and ours."""

from collections.abc import Iterable, Mapping, Set
from pathlib import Path
from typing import Any

from envtune_gym.core.aliases import respell
from envtune_gym.errors import warn_once
from envtune_gym.hints.builtin import builtin_pack, builtin_tools
from envtune_gym.hints.pack import read_pack
from envtune_gym.hints.template import Hint, facts_of, keyword


class HintLookup:
    """Finds the hint for a failure. A later pack overrides an earlier one, and any pack overrides ours.

    A `failure` is an entry of `info["calls"]` or `info["reply_errors"]`, and `shown` names the agent's tools.
    """

    def __init__(self, paths: Iterable[str] = ()) -> None:
        self._packs = [(path, read_pack(Path(path))) for path in paths][::-1]

    def find(self, failure: Mapping[str, Any], shown: Set[str]) -> Hint | None:
        if aliases := failure.get("aliases"):
            return self._find_renamed(failure, aliases["tools"], aliases["parameters"])
        code = failure["error"]
        own = self.find_in_packs(failure, shown)
        return own or builtin_pack(failure.get("domain", "")).get(code.lower()) or builtin_pack("").get(code)

    def _find_renamed(
        self, failure: Mapping[str, Any], tools: Mapping[str, str], parameters: Mapping[str, str]
    ) -> Hint | None:
        """Hints are written in the real names, and are given in those that the agent sees."""
        name = next((real for real, shown in tools.items() if shown == failure["name"]), "")
        hint = self.find({**failure, "name": name, "aliases": None}, tools.keys())
        return hint and hint.model_copy(
            update={
                key: respell(getattr(hint, key), tools, parameters, hint.tools) for key in ("hint", "first")
            }
        )

    def find_in_packs(self, failure: Mapping[str, Any], shown: Set[str]) -> Hint | None:
        code, facts, domain = failure["error"].lower(), facts_of(failure), keyword(failure.get("domain"))
        for path, pack in self._packs:
            for hint in pack.get(code, ()):
                if hint.domain not in ("", domain) or hint.tool not in ("", failure.get("name")):
                    continue
                if lacking := hint.lacking(facts):
                    problem = f"{{{lacking[0]}}} is none of the facts {sorted(facts)}"
                    warn_once(f"{path}, [{code}]: {problem}. Correct it, or make it optional, as in {{name?}}.")
                elif hidden := _named_tools(hint, shown) - shown:
                    warn_once(
                        f"{path}, [{code}]: the hint is not given while the tool {min(hidden)!r} is hidden."
                    )
                else:
                    return hint
        return None


def _named_tools(hint: Hint, shown: Set[str]) -> set[str]:
    """Even an everyday word such as "find" counts, since it may be meant as the tool."""
    words = {word.lower() for word in hint.words}
    in_play = (tools for tools in builtin_tools().values() if not tools.isdisjoint(shown))
    return {*hint.tools, *(tool for tools in in_play for tool in tools if tool.lower() in words)}
