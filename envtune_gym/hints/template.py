"""A hint's template. It is text with `{facts}` in it, and can neither run code nor reach attributes."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from envtune_gym.core.next_step import next_step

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


def facts_of(failure: Mapping[str, Any]) -> Mapping[str, Any]:
    """What a template may quote. A failed call adds `tool`, the name under which the agent called it."""
    facts: Mapping[str, Any] = failure["facts"]
    return {"tool": failure["name"], **facts} if "name" in failure else facts


class Hint(BaseModel):
    """A template, in one of the paper's five categories.

    Attributes:
        hint: A sentence with an `{optional?}` fact is left out where the failure lacks that fact.
        first: What a missing call has to do, such as "log in". The hint then ends with that `next_step`.
        domain: With `tool`, narrows the failures that it is for.
        tools: It is given only while all of these are shown, since it names them.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    category: Annotated[Category, BeforeValidator(keyword)]
    hint: str = Field(max_length=MAX_TEMPLATE_CHARS)
    domain: Annotated[str, BeforeValidator(keyword)] = ""
    tool: str = ""
    tools: tuple[str, ...] = ()
    first: str = Field(default="", max_length=200)

    @property
    def template(self) -> str:
        return f"{self.hint} {next_step(self.first)}".lstrip() if self.first else self.hint

    @property
    def words(self) -> set[str]:
        return set(re.findall(r"\w+", PLACEHOLDER.sub(" ", f"{self.hint} {self.first}")))

    def lacking(self, facts: Mapping[str, Any]) -> list[str]:
        """The required placeholders that these facts don't fill."""
        found = PLACEHOLDER.findall(self.template)
        return [name for name, optional in found if not optional and name not in facts]

    def fill(self, facts: Mapping[str, Any]) -> str:
        def show(match: re.Match[str]) -> str:
            value = facts.get(match[1], match[0])
            return ", ".join(map(str, value)) if isinstance(value, list) else str(value)

        def known(sentence: str) -> bool:
            return all(name in facts for name, optional in PLACEHOLDER.findall(sentence) if optional)

        text = self.template
        if "?}" in text:
            text = " ".join(filter(known, _SENTENCE_END.split(text)))
        return PLACEHOLDER.sub(show, text)[:MAX_HINT_CHARS]
