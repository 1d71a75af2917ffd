"""The other correct end states of a task whose customer does not say how to pay."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product

from envtune_gym.core.call import Call
from envtune_gym.core.table import Record
from envtune_gym.core.world import World


def other_end_states(start: World, calls: Sequence[Call], methods: Mapping[str, Record]) -> Iterator[World]:
    """Where the reference calls lead with each choice among these methods that the tools accept."""
    reference = start.copy()
    errors = [reference.run(call).error for call in calls]
    for choice in product(*(list(_ways_to_pay(call, methods)) for call in calls)):
        world = start.copy()
        if [world.run(call).error for call in choice] == errors and world != reference:
            yield world


def _ways_to_pay(call: Call, methods: Mapping[str, Record]) -> Iterator[Call]:
    arguments = call.arguments
    if "payment_methods" in arguments:
        price = sum(payment["amount"] for payment in arguments["payment_methods"])
        for shares in _shares(price, methods):
            payments = [{"payment_id": key, "amount": amount} for key, amount in shares.items()]
            yield Call(call.name, arguments | {"payment_methods": payments})
    elif name := next((name for name in ("payment_method_id", "payment_id") if name in arguments), None):
        yield from (Call(call.name, arguments | {name: key}) for key in methods)
    else:
        yield call


def _shares(price: float, methods: Mapping[str, Record]) -> Iterator[dict[str, float]]:
    """A booking is paid by one method, or by all that is on a gift card and a credit card for the rest."""
    cards = [key for key, method in methods.items() if method["source"] == "credit_card"]
    for key, method in methods.items():
        yield {key: price}
        if method["source"] == "gift_card" and 0 < method["amount"] < price:
            yield from ({key: method["amount"], card: price - method["amount"]} for card in cards)
