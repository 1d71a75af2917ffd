"""Makes a service's `Domain` class, with tools to fetch and list each kind of record, and its actions."""

import inspect
from collections.abc import Callable, Mapping
from datetime import date
from typing import Any

from envtune_gym.authoring import ToolError, tool
from envtune_gym.domains.services import values
from envtune_gym.domains.services.actions import Action
from envtune_gym.domains.services.formulas import Scope
from envtune_gym.domains.services.functions import Unsuitable
from envtune_gym.domains.services.schema import Value
from envtune_gym.domains.services.service import Service
from envtune_gym.domains.services.state import ServiceState
from envtune_gym.domains.services.tables import Table, parameter
from envtune_gym.generation.wording import DAYS, listing

_PAGE = Value(range=[1, 1], doc="From 1.")
_POLICY = "The tools do not enforce this policy. If a request goes against it, change nothing, and say why:"


def domain_class(name: str, service: Service, reload: Callable[..., Any]) -> type[ServiceState]:
    """`reload(today, me, tables)` makes such a state in a process that has not loaded the spec."""
    tools = [make(table) for table in service.tables.values() for make in (_lister, _getter)]
    tools += map(_action_tool, service.actions.values())
    members = {
        "name": name,
        "system_prompt": lambda state: _system_prompt(service, state),
        "validate": lambda state: _validate(service, state),
        "__reduce__": lambda state: (reload, (state.today, state.me, state.tables)),
    }
    return type(name, (ServiceState,), members | {f"tool_{each.__name__}": each for each in tools})


def _typed(
    function: Any, name: str, doc: str, parameters: Mapping[str, Value], optional: bool = False, **options: Any
) -> Any:
    """Give a function the signature and the docstring from which `@tool` makes a schema."""
    types = {each: values.python_type(value) for each, value in parameters.items()}
    function.__annotations__ = {each: kind | None if optional else kind for each, kind in types.items()}
    default = None if optional else inspect.Parameter.empty
    function.__signature__ = inspect.Signature(
        [
            inspect.Parameter("_state", inspect.Parameter.POSITIONAL_ONLY),
            *(
                inspect.Parameter(each, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=kind)
                for each, kind in function.__annotations__.items()
            ),
        ]
    )
    described = "".join(
        f"\n    {each}: {text}" for each, v in parameters.items() if (text := values.describe(v))
    )
    function.__doc__ = " ".join(doc.split()) + (f"\n\nArgs:{described}" if described else "")
    function.__name__ = function.__qualname__ = name
    return tool(**options)(function)


def _getter(table: Table) -> Any:
    value, name = Value(record=table.name), f"{table.name}_id"

    def get(state: ServiceState, /, **given: Any) -> Any:
        return state.tables[table.name][values.checked(value, name, given[name], state)]

    fields = listing([values.noun_of(each, kind) for each, kind in table.fields.items()])
    return _typed(get, table.getter, f"Fetch one {table.noun}, with its {fields}.", {name: value})


def _lister(table: Table) -> Any:
    filters = {parameter(name, table.fields[name]): name for name in table.filters}

    def list_(state: ServiceState, /, page: int | None = None, **given: Any) -> Any:
        wanted = {
            filters[name]: values.checked(table.fields[filters[name]], name, value, state)
            for name, value in given.items()
            if value is not None and value != ""
        }
        rows = table.matching(state, wanted)
        if not table.spec.page_size:
            return {table.plural: rows}
        pages, page = table.pages(rows), 1 if page is None else page
        if not 1 <= page <= len(pages):
            raise ToolError("no_such_page", "No such page", pages=len(pages))
        return {table.plural: pages[page - 1], "page": page, "pages": len(pages)}

    parameters = {name: table.fields[field] for name, field in filters.items()}
    doc = f"List the {table.plural.replace('_', ' ')}"
    if table.spec.page_size:
        doc, parameters["page"] = f"{doc}, {table.spec.page_size} to a page", _PAGE
    doc += ", or those that match the filters given." if filters else "."
    return _typed(list_, table.lister, doc, parameters, optional=True, looks_around=True)


def _action_tool(action: Action) -> Any:
    def act(state: ServiceState, /, **given: Any) -> Any:
        try:
            return action.run(Scope(state, {arg: given[name] for arg, name in action.parameters.items()}))
        except Unsuitable:
            raise ToolError("not_possible", "Not possible") from None

    spec, parameters = action.spec, {action.parameters[arg]: value for arg, value in action.args.items()}
    return _typed(
        act, action.name, spec.doc, parameters, stores=bool(spec.create), irreversible=spec.irreversible
    )


def _system_prompt(service: Service, state: ServiceState) -> str:
    lines = [f"{service.spec.about} Today is {DAYS[date.fromisoformat(state.today).weekday()]}, {state.today}."]
    if state.me:
        table = service.tables[service.spec.user]
        name = state.tables[table.name].get(state.me, {}).get(table.label)
        lines[0] += f" The user is {f'{name}, ' if name else ''}{table.noun} {state.me}."
    return "\n- ".join(["\n".join([*lines, _POLICY]), *service.policies]) if service.policies else lines[0]


def _validate(service: Service, state: ServiceState) -> None:
    if not values.is_date(state.today):
        raise ValueError("today: it should be a date, written as YYYY-MM-DD")
    if state.tables.keys() != service.tables.keys():
        raise ValueError(f"tables: it should have exactly these keys: {', '.join(service.tables)}")
    if state.me not in (state.tables[service.spec.user] if service.spec.user else [None]):
        raise ValueError("me: it should be the id of the user's own record, if the service has one")
    for name, table in service.tables.items():
        for key, row in state.tables[name].items():
            if list(row) != ["id", *table.fields] or row["id"] != key:
                raise ValueError(f"tables.{name}.{key}: give its id, and then: {', '.join(table.fields)}")
