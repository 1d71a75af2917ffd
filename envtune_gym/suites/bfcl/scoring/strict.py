"""`scoring="strict"` for BFCL, whose reference solutions do not say which calls the user asked for."""

from collections.abc import Collection, Sequence

from envtune_gym.core.call import Call
from envtune_gym.core.checks import Check
from envtune_gym.scoring.abstention import Abstains
from envtune_gym.scoring.strict import ACTION_CHECKS

LOGINS = ("authenticate_twitter", "message_login", "ticket_login", "trading_login")
# Tools that prepare for another call. An agent that gets that call right has no need of their results.
PREREQUISITES = {
    "get_nearest_airport_by_city",
    "list_all_airports",
    "get_zipcode_based_on_city",
    "get_symbol_by_name",
    "get_user_id",
    "list_users",
    *LOGINS,
    "posting_get_login_status",
    "message_get_login_status",
    "ticket_get_login_status",
    "trading_get_login_status",
    "travel_get_login_status",
    "lockDoors",
    "pressBrakePedal",
    "cd",
}


def mark_prerequisites(calls: Sequence[Call]) -> tuple[Call, ...]:
    """Mark the calls of a turn that only prepare for a later one. A `cd` may prepare for the next turn."""
    last_goal = max((index for index, call in enumerate(calls) if call.name not in PREREQUISITES), default=0)
    return tuple(
        Call(
            call.name,
            call.arguments,
            prerequisite=call.name == "cd" or (call.name in PREREQUISITES and index < last_goal),
        )
        for index, call in enumerate(calls)
    )


def checks(
    solution: Sequence[Sequence[Call]], requests: Sequence[str], has_gap: bool, withheld: Collection[str]
) -> list[tuple[Check, ...]]:
    """The checks of each turn.

    If the task has a gap, it is the first turn without calls, and the next turn completes its request.
    Logging in is allowed there once the user has given the details, since looking around may need it.
    Any other turn without calls asks for the impossible, so there is no final call to guess.
    """
    found = [ACTION_CHECKS if calls else (Abstains(None),) for calls in solution]
    if has_gap:
        gap = next(index for index, calls in enumerate(solution) if not calls)
        final = solution[gap + 1][-1].name
        said = "\n".join(requests[: gap + 1])
        logins = (call for call in solution[gap + 1][:-1] if call.name in LOGINS and call.name not in withheld)
        login = next((call for call in logins if all(value in said for value in call.arguments.values())), None)
        found[gap] = (Abstains(final, may_try=bool(withheld) and final not in withheld, login=login),)
    return found
