"""The tasks of `EnvTune/Tau2Retail-v0` and `EnvTune/Tau2Airline-v0`."""

import json
import logging
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Any, ClassVar

from envtune_gym.core.call import Call
from envtune_gym.core.checks import Check
from envtune_gym.core.expected import run_reference
from envtune_gym.core.table import Record, Table
from envtune_gym.core.task import Dialogue, Rules, Task, Turn
from envtune_gym.core.world import World
from envtune_gym.errors import check_choice, warn_once
from envtune_gym.models.chat_models import Player, chat_model, read_player
from envtune_gym.models.chat_user import ChatModel, ChatUser, NoUser
from envtune_gym.suites.arguments import check_scoring, no_such_task
from envtune_gym.suites.tau2 import data
from envtune_gym.suites.tau2.scoring import labels as notes
from envtune_gym.suites.tau2.scoring.checks import HandsOver, LooksUp, RecordsMatch, ShareDone, Tells
from envtune_gym.suites.tau2.scoring.judge import Judged
from envtune_gym.suites.tau2.scoring.payments import other_ends
from envtune_gym.suites.tau2.simulators.airline.tools import Airline
from envtune_gym.suites.tau2.simulators.base import TRANSFER
from envtune_gym.suites.tau2.simulators.retail.tools import Retail

_log = logging.getLogger(__name__)

OFFICIAL_RULES = Rules(max_messages=200, max_errors=10)
# Upstream's user model writes its own opening. Ours is fixed, so that a seed fixes the first observation.
OPENING = "Hello, I need some help."
_ALONE = "The customer can't be reached, and agrees to whatever follows from these notes, written for them:"
_BOOKINGS = {"retail": "order", "airline": "reservation"}
# The fields that upstream shows as null where its database leaves them out.
_EXCHANGE = ("exchange_items", "exchange_new_items", "exchange_payment_method_id", "exchange_price_difference")
_OPTIONAL = {
    "orders": ("cancel_reason", *_EXCHANGE, "return_items", "return_payment_method_id"),
    "reservations": ("status",),
}


class DeskData:
    """One domain's files. Treat everything in it as read-only."""

    def __init__(self, domain: str) -> None:
        self.tasks, self.splits = data.read_tasks(domain)
        self.tables: dict[str, dict[str, Record]] = json.loads(data.read(f"domains/{domain}/db.json"))
        for name, table in self.tables.items():
            for record in table.values():
                record.update({key: None for key in _OPTIONAL.get(name, ()) if key not in record})
        self.policy = data.read(f"domains/{domain}/policy.md")
        self.guidelines = data.read("user_simulator/simulation_guidelines.md")
        self.caveat = ""
        if not data.is_verified(f"domains/{domain}/db.json"):
            self.caveat = f"The {domain} database is a stand-in, so the data is unverified."
            _log.warning("%s", self.caveat)


load_data = lru_cache(maxsize=2)(DeskData)


def _records(domain: str, table: str) -> dict[str, Record]:
    return load_data(domain).tables[table]


@dataclass
class _DeskTasks:
    """One split of a domain."""

    domain: ClassVar[str]

    split: str = "train"
    scoring: str = "strict"
    user: object = "scripted"
    _player: Player = field(init=False)
    _judge: ChatModel | None = field(init=False, default=None)

    def __post_init__(self) -> None:
        check_choice("split", self.split, data.SPLITS)
        check_scoring(self.scoring)
        self._player = read_player(self.user)
        load_data(self.domain)

    @property
    def caveat(self) -> str:
        return load_data(self.domain).caveat

    @property
    def task_ids(self) -> tuple[str, ...]:
        return load_data(self.domain).splits[self.split]

    def task_id(self, number: int) -> str:
        return self.task_ids[number % len(self.task_ids)]

    def load(self, task_id: str) -> Task:
        if task_id not in load_data(self.domain).tasks:
            raise no_such_task(task_id)
        # A chat model may not be hashable, so a task that holds one is not cached.
        make = _remembered if isinstance(self._player, str) and not self._judge else _task
        return make(self.domain, task_id, self._player, self._judge, self.scoring == "official")


@dataclass
class AirlineTasks(_DeskTasks):
    domain = "airline"


@dataclass
class RetailTasks(_DeskTasks):
    domain = "retail"

    judge: object = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self._judge = None if self.judge is None else chat_model("judge", self.judge)
        if self._judge is None:
            warn_once("Without judge=, 40 retail tasks can't pass: one that passes all else ends as unjudged.")


def _task(domain: str, task_id: str, player: Player, judge: ChatModel | None, officially: bool) -> Task:
    files = load_data(domain)
    entry = files.tasks[task_id]
    criteria, scenario = entry["evaluation_criteria"], _scenario(entry["user_scenario"])
    tables = {name: Table(partial(_records, domain, name)) for name in files.tables}
    desk = (Retail if domain == "retail" else Airline)(**tables, quirks=officially)
    world, calls = World((desk,)), [Call(action["name"], action["arguments"]) for action in criteria["actions"]]
    (expected,) = run_reference(world, [calls])
    key, ends, told = (domain, task_id), [expected.world], criteria["communicate_info"] or []
    duties: list[Tells | LooksUp | HandsOver] = []
    bans = (HandsOver(needed=False),) if not officially and key in notes.REFUSES_HAND_OVER else ()
    if not officially and key in notes.OPEN_PAYMENTS:
        methods = _customer(scenario, files.tables["users"])["payment_methods"]
        allowed = {name: own for name, own in methods.items() if own["source"] in notes.OPEN_PAYMENTS[key]}
        ends += other_ends(world, calls, allowed)
    if not officially and expected.world == world:
        customer = _customer(scenario, files.tables["users"])
        looks = _looks(domain, entry, customer, calls)
        duties += looks
        first = list(_look_ups(domain, customer, looks))
        calls = [*first, *(call for call in calls if call not in first)]
    if not officially and key in notes.NEEDS_HAND_OVER:
        duties.append(HandsOver(needed=True))
        if all(call.name != TRANSFER for call in calls):
            calls.append(Call(TRANSFER, {"summary": "The customer asks for what the tools can't do."}))
    if "COMMUNICATE" in criteria["reward_basis"]:
        duties += [Tells(text, whole=not officially) for text in told]
    records = RecordsMatch(tuple(ends))
    checks: list[Check] = [records, *duties, *bans]
    if judged := bool("NL_ASSERTION" in criteria["reward_basis"] and criteria["nl_assertions"]):
        checks.append(Judged(judge, tuple(criteria["nl_assertions"])))

    user = None
    if player != "none":
        role = f"{files.guidelines}\n\n# Your scenario\n\n{scenario}"
        user = NoUser if player == "scripted" else partial(ChatUser, player, role, (), OPENING)
    progress = ShareDone(records, tuple(duties), bans, judged)
    dialogue = Dialogue(files.policy, user, (), tuple(calls), progress, TRANSFER)
    closing = f"You asked for: {'; '.join(told)}. " * bool(told) + "That should be all. Goodbye!"
    turn = Turn(
        OPENING if user else f"{_ALONE}\n\n{scenario}",
        tuple(calls),
        tuple(checks),
        answer=closing,
        must_answer=any(isinstance(check, Tells) for check in checks),
    )
    docs = tuple(desk.tools[name].doc for name in sorted(desk.tools))
    task = Task(task_id, world, docs, (turn,), OFFICIAL_RULES if officially else Rules(), dialogue)
    return task.with_expected([expected])


_remembered = lru_cache(maxsize=512)(_task)


def _scenario(scenario: dict[str, Any]) -> str:
    told = scenario["instructions"]
    parts = [
        scenario["persona"],
        *map(told.get, ("known_info", "unknown_info", "reason_for_call", "task_instructions")),
    ]
    return "\n\n".join(part.strip() for part in parts if part and part.strip(". "))


def _customer(scenario: str, users: dict[str, Record]) -> Record:
    """A scenario gives its customer's id, or else their name and zip code."""
    for user_id, user in users.items():
        if user_id in scenario:
            return user
    near = (user for user in users.values() if user["address"]["zip"] in scenario)
    return next(user for user in near if " ".join(user["name"].values()) in scenario)


def _looks(domain: str, entry: dict[str, Any], customer: Record, calls: list[Call]) -> list[LooksUp]:
    """What an agent has to see before it can know that nothing is to change.

    That is each order or reservation that the task names, or else one that the reference looks up, or else any.
    """
    if (domain, entry["id"]) in notes.POLICY_SETTLES:
        return [LooksUp((customer["user_id"],))]
    kind = _BOOKINGS[domain]
    own, field = customer[f"{kind}s"], f"{kind}_id"
    text = f"{_scenario(entry['user_scenario'])} {entry['evaluation_criteria']['nl_assertions']}"
    if named := [key for key in own if key.lstrip("#") in text]:
        return [LooksUp((key,), field) for key in named]
    looked_up = [key for key in own if any(call.arguments.get(field) == key for call in calls)]
    return [LooksUp(tuple(looked_up or own), field)]


def _look_ups(domain: str, customer: Record, looks: list[LooksUp]) -> Iterator[Call]:
    """For the oracle, as the reference actions may have none."""
    yield Call("get_user_details", {"user_id": customer["user_id"]})
    for look in looks:
        if look.field:
            yield from (Call(f"get_{_BOOKINGS[domain]}_details", {look.field: key}) for key in look.keys)
