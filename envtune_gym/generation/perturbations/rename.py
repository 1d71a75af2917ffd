"""`rename`: other names for tools and parameters, in another style and another order."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain, count
from typing import Any

from envtune_gym.core.aliases import respell
from envtune_gym.core.task import Task
from envtune_gym.core.tool_doc import ToolDoc
from envtune_gym.core.view import ShownTool, View
from envtune_gym.generation.draw import Draw
from envtune_gym.generation.perturbations.synonyms import NOUNS, VERBS, WHOLE_NAMES

_Style = Callable[[Sequence[str]], str]
# Chat APIs take only letters, digits, _ and - in a name, and at most this many. So no style has dots.
_LONGEST = 64
_WORD = re.compile(r"[A-Z]+(?![a-z])[0-9]*|[A-Z]?[a-z]+[0-9]*|[0-9]+")
_PREFIXES = ("api", "app", "svc", "tool", "op", "fn", "rpc", "ext")
_PARAMETER_PREFIXES = ("arg", "input", "param")
_SYNONYM = 0.75
# After one of these a verb means something else, as in `move_in`.
_PARTICLES = frozenset(("in", "out", "up", "down", "on", "off", "back", "over"))


def _pascal(words: Sequence[str]) -> str:
    return "".join(word.capitalize() for word in words)


def _camel(words: Sequence[str]) -> str:
    return words[0] + _pascal(words[1:])


_STYLES: tuple[_Style, ...] = ("_".join, _camel, "-".join, _pascal)


def with_new_names(task: Task, view: View, draw: Draw) -> View:
    words = _Wording(draw, task.world.tools)
    prefix = draw.word(_PREFIXES)
    always = [prefix] if draw.chance(0.4) else []
    style, names = draw.choice(_STYLES), dict[str, str]()
    taken = {name.lower() for name in (*task.world.tools, *view.tools)}  # so that no real name works
    for name in view.tools:
        # A twin's name is its original's with an affix, and has to stay so.
        twin = view.twins.get(name)
        before, original, after = name.partition(twin.of) if twin else ("", name, "")
        new = [*always, *_split(before), *words.of_tool(original), *_split(after)]
        names[name] = _free_name(new, prefix, style, taken)
    style, prefix = draw.choice(_STYLES), draw.choice(_PARAMETER_PREFIXES)
    tools = {}
    for name in draw.sample(list(names), len(names)):
        doc = view.tools[name].doc
        own = doc.parameters["properties"]
        taken, parameters = set(own), {}
        for parameter in draw.sample(list(own), len(own)):
            parameters[parameter] = _free_name(words.of_parameter(parameter), prefix, style, taken, fold=False)
        tools[name] = ShownTool(_renamed_doc(doc, names[name], names, parameters), parameters)
    return replace(view, tools=tools, renamed=True)


class _Wording:
    """Gives a word the same synonym throughout a task, as one author would."""

    def __init__(self, draw: Draw, tools: Iterable[str]) -> None:
        self._draw = draw
        self._verbs = {word for name in tools for word in _split(name)[:1]}
        self._chosen: dict[tuple[str, int], list[str]] = {}

    def of_tool(self, name: str) -> list[str]:
        if name in WHOLE_NAMES:
            return self._other(name, WHOLE_NAMES, chance=1)
        first, *rest = _split(name) or ["tool"]
        verb = [first] if rest and rest[0] in _PARTICLES else self._other(first, VERBS)
        return [*verb, *self._nouns(rest)]

    def of_parameter(self, name: str) -> list[str]:
        return self._nouns(_split(name) or ["value"])

    def _nouns(self, words: Sequence[str]) -> list[str]:
        return [new for word in words for new in self._other(word, NOUNS)]

    def _other(self, word: str, table: Mapping[str, Sequence[str]], chance: float = _SYNONYM) -> list[str]:
        if (key := (word, id(table))) not in self._chosen:
            # Another tool's verb may mean another act here, as `remove` may beside `delete`.
            others = [other for other in table.get(word, ()) if other not in self._verbs]
            changes = others and self._draw.chance(chance)
            self._chosen[key] = self._draw.choice(others).split("_") if changes else [word]
        return self._chosen[key]


def _split(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]


def _free_name(words: list[str], prefix: str, style: _Style, taken: set[str], fold: bool = True) -> str:
    """A name that is not in `taken`, and is added to it. With `fold`, letter case does not set names apart."""
    numbered = ([prefix, f"v{number}", *words] for number in count(2))
    names = (style(each)[:_LONGEST] for each in chain([words, [prefix, *words]], numbered))
    name = next(name for name in names if len(name) > 1 and (name.lower() if fold else name) not in taken)
    taken.add(name.lower() if fold else name)
    return name


def _renamed_doc(doc: ToolDoc, name: str, tools: Mapping[str, str], parameters: Mapping[str, str]) -> ToolDoc:
    def described(schema: dict[str, Any]) -> dict[str, Any]:
        text = schema.get("description")
        return schema | {"description": respell(text, tools, parameters)} if text else schema

    properties, required = doc.parameters["properties"], doc.parameters.get("required", ())
    schema = doc.parameters | {
        "properties": {shown: described(properties[real]) for real, shown in parameters.items()},
        "required": [shown for real, shown in parameters.items() if real in required],
    }
    summary, description = (respell(text, tools, parameters) for text in (doc.summary, doc.description))
    return ToolDoc(name, summary, description, schema)
