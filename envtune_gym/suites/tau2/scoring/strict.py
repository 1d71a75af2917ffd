"""`scoring="strict"`: the official criteria, changed where an idle agent would pass or a correct one fail."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from envtune_gym.core.call import Call
from envtune_gym.core.table import Record
from envtune_gym.core.world import World
from envtune_gym.suites.tau2.data import load_data, scenario_of
from envtune_gym.suites.tau2.scoring import labels
from envtune_gym.suites.tau2.scoring.checks import LooksUp, RecordsMatch, Tells, Transfers
from envtune_gym.suites.tau2.scoring.official import Criteria
from envtune_gym.suites.tau2.scoring.payments import other_end_states
from envtune_gym.suites.tau2.simulators.base import TRANSFER

_BOOKINGS = {"retail": "order", "airline": "reservation"}


def tighten(
    official: Criteria, domain: str, entry: dict[str, Any], start: World, calls: tuple[Call, ...]
) -> tuple[Criteria, tuple[Call, ...]]:
    """The strict criteria, and the reference calls with whatever the oracle needs besides to meet them."""
    key, ends = (domain, entry["id"]), official.records.ends
    required: list[Tells | LooksUp | Transfers] = []
    if key in labels.OPEN_PAYMENTS:
        methods = _customer(domain, entry)["payment_methods"]
        allowed = {name: own for name, own in methods.items() if own["source"] in labels.OPEN_PAYMENTS[key]}
        ends += tuple(other_end_states(start, calls, allowed))
    if ends[0] == start:
        customer = _customer(domain, entry)
        looks = _required_look_ups(domain, entry, customer, calls)
        required += looks
        first = list(_look_up_calls(domain, customer, looks))
        calls = (*first, *(call for call in calls if call not in first))
    if key in labels.NEEDS_TRANSFER:
        required.append(Transfers(needed=True))
        if all(call.name != TRANSFER for call in calls):
            calls += (Call(TRANSFER, {"summary": "The customer asks for what the tools can't do."}),)
    required += [replace(check, whole=True) for check in official.required if isinstance(check, Tells)]
    forbidden = (Transfers(needed=False),) if key in labels.REFUSES_TRANSFER else ()
    return Criteria(RecordsMatch(ends), tuple(required), official.judged, forbidden), calls


def _customer(domain: str, entry: dict[str, Any]) -> Record:
    """A scenario gives its customer's id, or else their name and zip code."""
    scenario, users = scenario_of(entry), load_data(domain).tables["users"]
    for user_id, user in users.items():
        if user_id in scenario:
            return user
    near = (user for user in users.values() if user["address"]["zip"] in scenario)
    return next(user for user in near if " ".join(user["name"].values()) in scenario)


def _required_look_ups(
    domain: str, entry: dict[str, Any], customer: Record, calls: tuple[Call, ...]
) -> list[LooksUp]:
    """What an agent has to see before it can know that nothing is to change.

    That is each order or reservation that the task names, or else one that the reference looks up, or else any.
    """
    if (domain, entry["id"]) in labels.POLICY_SETTLES:
        return [LooksUp((customer["user_id"],))]
    kind = _BOOKINGS[domain]
    own, field = customer[f"{kind}s"], f"{kind}_id"
    text = f"{scenario_of(entry)} {entry['evaluation_criteria']['nl_assertions']}"
    if named := [key for key in own if key.lstrip("#") in text]:
        return [LooksUp((key,), field) for key in named]
    looked_up = [key for key in own if any(call.arguments.get(field) == key for call in calls)]
    return [LooksUp(tuple(looked_up or own), field)]


def _look_up_calls(domain: str, customer: Record, looks: list[LooksUp]) -> Iterator[Call]:
    """For the oracle, as the reference actions may have none."""
    yield Call("get_user_details", {"user_id": customer["user_id"]})
    for look in looks:
        if look.field:
            yield from (Call(f"get_{_BOOKINGS[domain]}_details", {look.field: key}) for key in look.keys)
