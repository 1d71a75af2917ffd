"""Draws the state that a task starts in: random records, and then a history of actions on them.

Since the history obeys the actions' rules, the state has no double booking and no stock out of nowhere.
"""

from datetime import date
from typing import Any

from envtune_gym.authoring import Draw, ToolError
from envtune_gym.domains.services import values
from envtune_gym.domains.services.actions import Action
from envtune_gym.domains.services.formulas import Scope
from envtune_gym.domains.services.functions import Unsuitable
from envtune_gym.domains.services.schema import Value
from envtune_gym.domains.services.service import Service
from envtune_gym.domains.services.state import ServiceState
from envtune_gym.domains.services.tables import Table

_TRIES = 4
# How much of the history is the user's own doing, where the service knows who they are.
_OWN_SHARE = 0.4


def sample_state(service: Service, domain: type[ServiceState], draw: Draw) -> ServiceState:
    today = draw.day(date(2027, 1, 1), date(2028, 12, 31)).isoformat()
    state = domain(today, None, {name: {} for name in service.tables})
    for name, maker in service.makers.items():
        table, labels = maker.table, set[Any]()
        for _ in range(table.spec.count):
            given = {field: _field(v, state, draw) for field, v in table.fields.items() if not v.equals}
            _make_label_unique(table, given, labels, state, draw)
            maker.add(Scope(state, {}), state.new_id(name, table.spec.id, draw.getrandbits(32)), given)
        if name == service.spec.user:
            state.me = draw.choice(list(state.tables[name]))
    users = list(state.tables.get(service.spec.user, ()))
    for name, count in service.spec.history.items():
        for _ in range(_TRIES * count):
            me = draw.choice(users) if users and not draw.chance(_OWN_SHARE) else state.me
            if not (count := count - act_at_random(service.actions[name], state, draw, me)):
                break
    return state


def act_at_random(action: Action, state: ServiceState, draw: Draw, me: str | None) -> bool:
    """Try the action with random arguments. False if they break a rule."""
    try:
        given = {arg: values.sample(value, state, draw) for arg, value in action.args.items()}
        action.run(Scope(state, given | {"me": me}))
    except (ToolError, Unsuitable):
        return False
    return True


def _field(value: Value, state: ServiceState, draw: Draw) -> Any:
    """A reference is to an earlier record, so that a chain of managers or dependencies has no loop."""
    if (value.empty and draw.chance(value.empty)) or (value.record and not state.tables[value.record]):
        return None
    return values.sample(value, state, draw)


def _make_label_unique(
    table: Table, given: dict[str, Any], taken: set[Any], state: ServiceState, draw: Draw
) -> None:
    if (label := table.label) in given:
        for _ in range(10 * _TRIES):
            if given[label] not in taken:
                break
            given[label] = values.sample(table.fields[label], state, draw)
        taken.add(given[label])
