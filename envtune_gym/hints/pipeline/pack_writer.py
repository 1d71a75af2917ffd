"""Writes the generated hint pack. It also records every draft, so an interrupted run can resume from it."""

from pathlib import Path
from typing import Any, Literal

import tomli_w
from pydantic import BaseModel, TypeAdapter

from envtune_gym.errors import UsageError, validating
from envtune_gym.files import atomic, read_text
from envtune_gym.hints.pack import read_pack
from envtune_gym.hints.pack_format import FORMAT, read_tables
from envtune_gym.hints.pipeline.mining import FailureKind
from envtune_gym.hints.template import Hint, keyword


class Draft(BaseModel):
    """One hint that the generator proposed, and whether it was approved.

    Attributes:
        by: Who decided: the mechanical `check`, or the `judge`.
    """

    domain: str
    tool: str
    error: str
    reply: str
    approved: bool
    by: Literal["check", "judge"]
    reason: str

    @property
    def kind(self) -> FailureKind:
        return FailureKind(self.domain, self.tool, self.error)


class PackWriter:
    """Appends drafts and approved hints to a pack. Each write is atomic, and keeps a person's own edits."""

    def __init__(self, path: Path, generator: str, judge: str) -> None:
        self._path = path
        self._models = {"generator": generator, "judge": judge}
        self.drafts: list[Draft] = []
        self.hints: list[tuple[str, Hint]] = []
        if not path.exists():
            return
        tables = read_tables(path)
        if tables.get("models") != self._models:
            raise UsageError(
                f"{path} already exists, and these models did not write it. It is never overwritten. "
                "Use another --output, or the same models to resume."
            )
        self.hints = [(code, hint) for code, hints in read_pack(path).items() for hint in hints]
        with validating(f"The [[drafts]] of {path} are damaged, at ", "Use another --output."):
            self.drafts = TypeAdapter(list[Draft]).validate_python(tables.get("drafts", []))

    def has_hint(self, kind: FailureKind) -> bool:
        wanted = keyword(kind.domain), kind.tool, kind.error.lower()
        return any((hint.domain, hint.tool, code.lower()) == wanted for code, hint in self.hints)

    def add(self, draft: Draft, hint: Hint | None) -> None:
        opening = tomli_w.dumps({"format": FORMAT, "models": self._models})
        text = read_text(self._path) if self._path.exists() else opening
        text += _table("drafts", draft.model_dump())
        if hint:
            text += _table(draft.error, hint.model_dump(exclude_defaults=True))
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with atomic(self._path) as scratch:
            scratch.write_text(text, encoding="utf-8", errors="replace")
            try:
                read_pack(scratch)
            except UsageError as error:
                raise UsageError(
                    str(error).replace(str(scratch), f"With the new draft, {self._path}")
                ) from None
        self.drafts.append(draft)
        self.hints += [(draft.error, hint)] if hint else []


def _table(name: str, values: dict[str, Any]) -> str:
    key = tomli_w.dumps({name: 0}).removesuffix(" = 0\n")  # quoted, if it has to be
    return f"\n[[{key}]]\n{tomli_w.dumps(values)}"
