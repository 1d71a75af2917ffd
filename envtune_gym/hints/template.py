"""A hint's template. It is text with `{facts}` in it, and can neither run code nor reach attributes."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

Category = Literal[
    "missing_dependency",
    "parameter_constraint",
    "state_prerequisite",
    "format_mismatch",
    "unavailable_resource",
]
CATEGORIES: tuple[Category, ...] = get_args(Category)
MAX_TEMPLATE_CHARS = 1000
# With the most calls in a reply, the hints still fit an observation.
MAX_HINT_CHARS = 4000
PLACEHOLDER = re.compile(r"\{(\w+)(\??)\}")
_SENTENCE_END = re.compile(r"(?<=[.!?]) (?=[A-Z'{])")


def keyword(value: object) -> object:
    """A keyword as a person or a model types it: 'Format mismatch' is `format_mismatch`."""
    return re.sub(r"[ -]", "_", value.strip().lower()) if isinstance(value, str) else value


class Hint(BaseModel):
    """A template, in one of the paper's five categories.

    Attributes:
        hint: A sentence with an `{optional?}` fact is left out where the failure lacks that fact.
        domain: With `tool`, narrows the failures that it is for.
        tools: It is given only while all of these are shown, since it names them.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    category: Annotated[Category, BeforeValidator(keyword)]
    hint: str = Field(max_length=MAX_TEMPLATE_CHARS)
    domain: Annotated[str, BeforeValidator(keyword)] = ""
    tool: str = ""
    tools: tuple[str, ...] = ()

    @property
    def words(self) -> set[str]:
        return set(re.findall(r"\w+", PLACEHOLDER.sub(" ", self.hint)))

    def lacking(self, facts: Mapping[str, Any]) -> list[str]:
        """The required placeholders that these facts don't fill."""
        return [name for name, optional in PLACEHOLDER.findall(self.hint) if not optional and name not in facts]

    def fill(self, facts: Mapping[str, Any]) -> str:
        def show(match: re.Match[str]) -> str:
            value = facts.get(match[1], match[0])
            return ", ".join(map(str, value)) if isinstance(value, list) else str(value)

        def known(sentence: str) -> bool:
            return all(name in facts for name, optional in PLACEHOLDER.findall(sentence) if optional)

        text = " ".join(filter(known, _SENTENCE_END.split(self.hint))) if "?}" in self.hint else self.hint
        return PLACEHOLDER.sub(show, text)[:MAX_HINT_CHARS]
