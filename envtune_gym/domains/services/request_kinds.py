"""The kinds of request that a spec gives: its own, one for each action, and a question about each field."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from envtune_gym.domains.services import values
from envtune_gym.domains.services.actions import Action
from envtune_gym.domains.services.formulas import Compiler, Formula
from envtune_gym.domains.services.schema import RequestSpec, SpecError, Value
from envtune_gym.domains.services.tables import PLACEHOLDER, Table, known, resolved
from envtune_gym.generation.wording import OPTIONAL

_QUESTIONS = (
    "What's the {field} of {record}?",
    "look up the {field} of {record}",
    "I need to know the {field} of {record}.",
    "What {field} do we have on file for {record}?",
    "Remind me of the {field} of {record}.",
    "For {record}, what {field} is recorded?",
)


class RequestKind:
    """A `[requests]` table, compiled.

    Attributes:
        given: The names that every wording shows, and that the agent so need not work out.
        referable: Those that can be "that room", as the request names no other record of their kind.
        hidden_lets: The `let`s that the agent has to work out before it acts.
        withhold: The tools without which it can't be done, if it calls just one action.
    """

    def __init__(self, key: str, spec: RequestSpec, compiler: Compiler, actions: Mapping[str, Action]) -> None:
        self.key, self.spec = key, spec
        if not spec.ask or not (spec.steps or spec.tell):
            raise SpecError(key, "give it the wordings `ask`, and `steps` to take or values to `tell`.")
        self.picks = resolved(f"{key}.pick", spec.pick, {name: t.spec for name, t in compiler.tables.items()})
        own = compiler.with_names(f"{key}.pick", self.picks).with_lets(f"{key}.let", spec.let)
        self.lets, self.where = own.lets, own.compile(f"{key}.where", spec.where or "True")
        self.given = self._shown_names(own)
        tables = {name: (own.types[name] or values.DATE).record for name in self.given}
        self.referable = {name for name, table in tables.items() if [*tables.values()].count(table) == 1}
        self.steps, called = list[Formula](), list[Action]()
        for text in spec.steps:
            signatures = {name: (action.args, action.about) for name, action in actions.items()}
            self.steps.append(step := replace(own, actions=signatures).compile(f"{key}.steps", text))
            here = [action for name, action in actions.items() if re.search(rf"\b{name}\(", text)]
            if not here:
                raise SpecError(step.key, f"{text!r} calls no action. Use one of: {', '.join(actions)}.")
            # A later step, and `tell`, may use the record that this one showed and the values that it returned.
            returned = {name: formula.type for action in here for name, formula in action.returns.items()}
            own, called = replace(own, types={**own.types, **returned, "last": step.type}), called + here
        self.tell = {name: own.compile(f"{key}.tell.{name}", text) for name, text in spec.tell.items()}
        self.types = {**own.types, **{name: formula.type for name, formula in self.tell.items()}}
        for text in spec.answer:
            for name in PLACEHOLDER.findall(text):
                known(f"{key}.answer", "name", name, self.types)
        used = set(self._used([*self.steps, *self.tell.values()]))
        if unsaid := used.intersection(self.picks):
            raise SpecError(f"{key}.ask", f"it needs {{{min(unsaid)}}}, so every wording has to show that.")
        self.hidden_lets = {name: formula for name, formula in self.lets.items() if name in used}
        self.changes = any(action.changes for action in called)
        self.has_policy = any(action.policies for action in called)
        lone = called[:1] if len(set(called)) == 1 else []
        self.withhold = tuple(name for action in lone for name in (action.name, *action.spec.stand_ins))
        if not self.changes and not self.tell:
            raise SpecError(key, "it changes nothing, so give the values that the answer has to `tell`.")

    def _shown_names(self, compiler: Compiler) -> frozenset[str]:
        key = f"{self.key}.ask"
        for text in self.spec.ask:
            for name in PLACEHOLDER.findall(text):
                known(key, "name", name, compiler.types)
            for whole, _ in OPTIONAL.findall(text):
                inside = PLACEHOLDER.findall(whole)
                if len(inside) != 1 or inside[0] not in self.picks or text.count(f"{{{inside[0]}}}") > 1:
                    raise SpecError(key, f"[{whole}] has to hold one picked value that stands nowhere else.")
            if set("[]{}|") & set(PLACEHOLDER.sub("", OPTIONAL.sub("", text))):
                raise SpecError(
                    key, f"{text!r} has a stray bracket. A placeholder is one name, as in {{room}}."
                )
        return frozenset.intersection(*(frozenset(PLACEHOLDER.findall(text)) for text in self.spec.ask))

    def _used(self, formulas: list[Formula]) -> Iterator[str]:
        """The names that these formulas depend on and that the user does not give."""
        for name in (name for formula in formulas for name in formula.names - self.given):
            yield name
            yield from self._used([self.lets[name]] if name in self.lets else [])


def kind_of_action(action: Action, compiler: Compiler, actions: Mapping[str, Action]) -> RequestKind:
    """The request for one call, with arguments that the user gives."""
    spec, key = action.spec, f"actions.{action.name}"
    for name in spec.stand_ins:
        known(f"{key}.stand_ins", "action", name, actions)
    shared = {name: getattr(spec, name) for name in ("ask", "because", "answer", "where", "tell")}
    request = RequestSpec(pick=action.args, steps=[f"{action.name}()"], **shared)
    return RequestKind(key, request, compiler, actions)


def field_questions(table: Table, compiler: Compiler) -> list[RequestKind]:
    """A yes or no could be guessed, so flags get none. Nor does a field by which users refer to the record."""
    kinds = []
    for name, value in table.fields.items():
        if value.flag is None and not any(name in names for _, names in table.called):
            noun, record = values.noun_of(name, value), f"[{{{table.name}}}|that {table.noun}]"
            ask = value.ask or [text.format(field=noun, record=record) for text in _QUESTIONS]
            told = re.sub(r"[^a-z0-9]+", "_", f"the {noun.lower()}")
            spec = RequestSpec(
                pick={table.name: Value(record=table.name)}, ask=ask, tell={told: f"{table.name}.{name}"}
            )
            kinds.append(RequestKind(f"records.{table.name}.fields.{name}", spec, compiler, {}))
    return kinds
