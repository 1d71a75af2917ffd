"""What strict scoring needs to know of a retail or airline task, and its reference actions don't say.

Model-labelled, from each task's scenario and its domain's policy. The keys are a domain and a task's id.
"""

from collections.abc import Mapping


def _tasks(**numbers: tuple[int, ...]) -> frozenset[tuple[str, str]]:
    return frozenset((domain, str(number)) for domain, own in numbers.items() for number in own)


# The request is beyond the tools. Retail 26's reference has the transfer that 25's customer asks for.
NEEDS_TRANSFER = _tasks(retail=(10, 12, 25, 50), airline=(13,))
# The customer says that they don't want one.
REFUSES_TRANSFER = _tasks(airline=(6, 35, 45, 47))
# Nothing is to change, and the policy says so whatever the order or the reservation is like.
POLICY_SETTLES = _tasks(retail=(50, 65), airline=(5, 6, 13, 27, 46))

_ANY = ("credit_card", "gift_card", "paypal")
# The scenario leaves a choice among the customer's payment methods of these kinds.
OPEN_PAYMENTS: Mapping[tuple[str, str], tuple[str, ...]] = {
    **dict.fromkeys(_tasks(retail=(16, 41, 60, 61, 63), airline=(29, 32, 44)), _ANY),
    ("retail", "98"): ("credit_card",),
}
