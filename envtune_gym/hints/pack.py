"""Reads a user's hint pack, or says what is wrong with it."""

import os
import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import TypeAlias

from envtune_gym.core.text import nearest
from envtune_gym.errors import UsageError, validating, warn_once
from envtune_gym.files import read_text
from envtune_gym.hints.builtin import builtin_pack, builtin_tools
from envtune_gym.hints.pack_format import RESERVED, read_tables
from envtune_gym.hints.template import MAX_TEMPLATE_CHARS, Hint
from envtune_gym.registry import BUILTIN_DOMAINS, SIMULATORS, registered_domain

Pack: TypeAlias = Mapping[str, tuple[Hint, ...]]


def domain_hints(domain: str, given: str | os.PathLike[str] | Mapping[str, str]) -> dict[str, Hint]:
    """A domain's own hints by error code, from a pack's path or from a dict of templates."""
    if isinstance(given, Mapping):
        if not all(isinstance(text, str) and len(text) <= MAX_TEMPLATE_CHARS for text in given.values()):
            raise UsageError(
                f"hints has to map each error code to a text of up to {MAX_TEMPLATE_CHARS} characters."
            )
        return {code.lower(): Hint(category="parameter_constraint", hint=text) for code, text in given.items()}
    hints = {code: narrowest for code, (narrowest, *_) in read_pack(Path(given), domain).items()}
    if any(hint.tool or hint.tools for hint in hints.values()):
        raise UsageError(f"{given}: a domain's own hints are by error code alone. Remove `tool` and `tools`.")
    return hints


def read_pack(path: Path, domain: str = "") -> Pack:
    """A user's hints by code, the narrowest first. A hint that could never be given is an error."""
    pack: dict[str, list[Hint]] = {}
    for key, tables in read_tables(path).items():
        if key in RESERVED:
            continue
        for index, table in enumerate(tables if isinstance(tables, list) else [tables]):
            try:
                hint, others = _read_hint(key.lower(), table, domain), pack.setdefault(key.lower(), [])
                if any((other.domain, other.tool) == (hint.domain, hint.tool) for other in others):
                    raise ValueError("there is a hint for this already. Remove one, or set its domain or tool")
            except ValueError as error:
                raise UsageError(f"{path}{_line(path, key, index)}, [{key}]: {error}.") from None
            others.append(hint)
    return {
        code: tuple(sorted(hints, key=lambda h: (not h.tool, not h.domain))) for code, hints in pack.items()
    }


def _read_hint(code: str, table: object, domain: str) -> Hint:
    if not isinstance(table, dict):
        raise ValueError("this has to be a table, named after an error code, with a category and a hint")
    with validating(keys=Hint.model_fields):
        hint = Hint.model_validate({"domain": domain} | {key.lower(): value for key, value in table.items()})
    if hint.domain:  # its author may know of a domain or a code that we don't
        ours = [*BUILTIN_DOMAINS, *SIMULATORS]
        if hint.domain == domain or hint.domain not in ours:
            is_known = hint.domain == domain or registered_domain(hint.domain)
            if not is_known and (meant := nearest(hint.domain, ours, 0.8)):
                warn_once(
                    f"A hint is for the domain {hint.domain!r}. If that is not your own, write {meant!r}."
                )
            return hint
        known = {*builtin_pack(""), *builtin_pack(hint.domain)}
        if code not in known and (meant := nearest(code, sorted(known), 0.85)):
            warn_once(f"A hint is for the error {code!r}. If that is not a new one, write {meant!r}.")
    else:
        _check_known(
            "error code", code, {known for name in ("", *builtin_tools()) for known in builtin_pack(name)}
        )
    if hint.tool:
        domains = [hint.domain] if hint.domain else list(builtin_tools())
        _check_known("tool", hint.tool, {tool for name in domains for tool in builtin_tools()[name]})
    return hint


def _check_known(kind: str, name: str, known: Collection[str]) -> None:
    if name not in known:
        fix = "If it belongs to a domain of your own, name that in the key `domain`"
        meant = nearest(name, sorted(known), 0.5, most=len(known))
        raise ValueError(f"there is no {kind} {name!r}. {f'The nearest is {meant!r}. ' if meant else ''}{fix}")


def _line(path: Path, key: str, index: int) -> str:
    opening = re.compile(rf"\s*\[*\s*[\"']?{re.escape(key)}[\"']?\s*[\]=.]")
    lines = [number for number, line in enumerate(read_text(path).split("\n"), 1) if opening.match(line)]
    return f", line {lines[min(index, len(lines) - 1)]}" if lines else ""
