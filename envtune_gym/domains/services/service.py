"""A spec, checked and compiled: its tables, its actions and its kinds of request."""

from collections.abc import Mapping
from types import MappingProxyType

from envtune_gym.core.next_step import next_step
from envtune_gym.domains.services import values
from envtune_gym.domains.services.actions import Action, RecordMaker
from envtune_gym.domains.services.formulas import Compiler
from envtune_gym.domains.services.request_kinds import RequestKind, field_questions, kind_of_action
from envtune_gym.domains.services.schema import ServiceSpec, SpecError, Value
from envtune_gym.domains.services.tables import known, make_tables

# The hints for the errors that every service has.
_HINTS = MappingProxyType(
    {
        "unknown_id": "Each {noun} is given by an id, and '{id}' is not one. It can be looked up in a list. "
        + next_step("list every {noun}, without the optional arguments,"),
        "bad_date": "'{argument}' takes a date, written as YYYY-MM-DD.",
        "bad_text": "'{argument}' takes a text of 1 to {longest} characters.",
        "out_of_range": "'{argument}' has to be {bounds}.",
        "no_such_page": "Pages are numbered from 1, and this listing has {pages}.",
        "wrong_status": "This {noun} is '{status}', and this works only on one that is {allowed}.",
        "not_possible": "The records lack something that this call needs. Look at those that it concerns.",
    }
)


class Service:
    """Raises `SpecError` for the first mistake in the spec."""

    def __init__(self, spec: ServiceSpec, held_out: bool = False) -> None:
        self.spec, self.held_out = spec, held_out
        self.tables = make_tables(spec.records)
        types = {"today": values.DATE}
        if spec.user:
            types["me"] = Value(record=known("user", "record", spec.user, self.tables))
            if not spec.records[spec.user].count:
                raise SpecError(
                    "user", f"there is no {spec.user} for the user to be. Give that record a `count`."
                )
        compiler = Compiler(self.tables, types)
        self.makers = {name: RecordMaker(table, compiler) for name, table in self.tables.items()}
        self.actions = {name: Action(name, each, compiler, self.makers) for name, each in spec.actions.items()}
        self.policies = [*dict.fromkeys(text for each in self.actions.values() for text, _ in each.policies)]
        for table in self.tables.values():
            for name in self.actions.keys() & {table.getter, table.lister}:
                raise SpecError(f"actions.{name}", "every record has this tool already. Choose another name.")
        for name in spec.history:
            known("history", "action", name, self.actions)
        self.conserved = {
            name: compiler.compile(f"conserved.{name}", c.total) for name, c in spec.conserved.items()
        }
        for name, conserved in spec.conserved.items():
            for action in conserved.changed_by:
                known(f"conserved.{name}.changed_by", "action", action, self.actions)
        self.kinds = [
            *(
                kind_of_action(action, compiler, self.actions)
                for action in self.actions.values()
                if action.spec.ask
            ),
            *(RequestKind(f"requests.{name}", r, compiler, self.actions) for name, r in spec.requests.items()),
        ]
        if not any(kind.changes for kind in self.kinds):
            raise SpecError("actions", "no request changes anything. Give an action the wordings `ask`.")
        self.questions = {name: field_questions(table, compiler) for name, table in self.tables.items()}
        self.hints = self._hints()

    def _hints(self) -> Mapping[str, str]:
        hints = dict(_HINTS)
        for name, action in self.spec.actions.items():
            for code, rule in action.rules.items():
                if hints.setdefault(code, rule.hint) != rule.hint:
                    problem = "another rule has this name and a different hint. Rename one, or make them alike."
                    raise SpecError(f"actions.{name}.rules.{code}", problem)
        return hints
