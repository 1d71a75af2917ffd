"""Recognises the differences that docs/reference/bfcl.md lists, each by the first cell of its row."""

from typing import Any, NamedTuple

from envtune_gym.core.call import Outcome
from envtune_gym.core.world import World

LEAKS = "`mention` on a tweet posted without mentions; a charge to a padding card"


class Case(NamedTuple):
    """A call with both results, our world before it and the calls that led there."""

    outcome: Outcome
    theirs: Any
    before: World
    earlier: list["Case"]

    def is_a(self, *tools):
        return self.outcome.call.name in tools

    def domain(self):
        return next(domain for domain in self.before.domains if domain.name == self.outcome.domain)

    def follows_a_directorys(self, tool):
        return self.outcome.domain == "filesystem" and any(
            done.is_a(tool) and not done.outcome.error and isinstance(done.entry("source"), dict)
            for done in self.earlier
        )

    def entry(self, parameter):
        return self.domain()._here[self.outcome.bound[parameter]]


def _lengths_differ(case):
    return len(case.entry("file_name1").splitlines()) != len(case.entry("file_name2").splitlines())


def _repeats_a_message(case):
    theirs = [sent for sent in case.domain().messages if sent.receiver_id == case.outcome.bound["receiver_id"]]
    return theirs.count(theirs[-1]) > 1


DIFFERENCES = {
    "`mv` or `cp` of a directory into itself": lambda c: c.outcome.error == "into_itself",
    'A new entry named `""`, `.` or `..`': lambda c: c.outcome.error in ("invalid_name", "destination_is_path"),
    "`diff` of files of different lengths": lambda c: c.is_a("diff") and _lengths_differ(c),
    '`startEngine("START")` with no fuel': lambda c: c.outcome.error == "no_fuel",
    '`startEngine("STOP")`': lambda c: c.outcome.bound == {"ignitionMode": "STOP"},
    "`setCruiseControl` with an invalid speed": lambda c: c.outcome.error == "invalid_speed",
    "`lockDoors` with an unknown door": lambda c: c.is_a("lockDoors") and c.outcome.error,
    "`place_order` when the counter names an existing order": lambda c: (
        c.is_a("place_order") and c.domain().next_order_id in c.domain().orders
    ),
    "`add_contact` when the next id is taken": lambda c: (
        c.is_a("add_contact") and f"USR{c.domain().user_count + 1:03d}" in c.domain().users.values()
    ),
    "`delete_message` when the same text was sent twice": lambda c: (
        c.is_a("delete_message") and _repeats_a_message(c)
    ),
    "A ticket, message or tweet of the initial state that lacks a field": lambda c: (
        c.outcome.domain in ("ticketing", "messaging", "social")
        and isinstance(c.theirs, KeyError | AttributeError)
    ),
    "`edit_ticket` that adds several fields": lambda c: (
        c.is_a("get_ticket", "get_user_tickets") and c.outcome.record()["result"] == c.theirs
    ),
    "A result that is complex, infinite or above 1.8e308": lambda c: (
        c.outcome.error in ("no_logarithm", "no_real_power", "too_large")
    ),
    "`cp` of a directory, then a write in the copy": lambda c: c.follows_a_directorys("cp"),
    '`cd("..")` from below a moved or copied directory': lambda c: c.follows_a_directorys("mv"),
}


def explain(case):
    return next((name for name, applies in DIFFERENCES.items() if applies(case)), None)
