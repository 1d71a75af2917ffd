"""The tasks of `EnvTune/Tau2Retail-v0` and `EnvTune/Tau2Airline-v0`."""

import json
import logging
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Any, ClassVar

from envtune_gym.core.checks import Check
from envtune_gym.core.expected import work_out
from envtune_gym.core.table import Record, Table
from envtune_gym.core.task import Dialogue, Rules, Task, Turn
from envtune_gym.core.world import Call, World
from envtune_gym.domains.airline.tools import Airline
from envtune_gym.domains.retail.tools import Retail
from envtune_gym.domains.service_desk import TRANSFER
from envtune_gym.errors import check_choice, warn_once
from envtune_gym.models.chat_models import Player, chat_model, read_player
from envtune_gym.models.chat_user import ChatModel, ChatUser, NoUser
from envtune_gym.scoring.state import StateMatches
from envtune_gym.suites.arguments import check_scoring, no_such_task
from envtune_gym.suites.tau2 import data
from envtune_gym.suites.tau2.desk_checks import Judged, LooksUp, NoJudge, ShareDone, Tells

_log = logging.getLogger(__name__)

OFFICIAL_RULES = Rules(max_messages=200, max_errors=10)
# Upstream's user model writes its own opening. Ours is fixed, so that a seed fixes the first observation.
OPENING = "Hello, I need some help."
_ALONE = "The customer can't be reached, and agrees to whatever follows from these notes, written for them:"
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
    checks: list[Check] = [StateMatches()]
    (expected,) = work_out(world, [calls])
    if not officially and expected.world == world:
        user_id = _customer(scenario, files.tables["users"])
        checks.append(LooksUp(user_id))
        calls.insert(0, Call("get_user_details", {"user_id": user_id}))
    told = criteria["communicate_info"] or []
    if "COMMUNICATE" in criteria["reward_basis"]:
        checks += [Tells(text, whole=not officially) for text in told]
    if "NL_ASSERTION" in criteria["reward_basis"] and criteria["nl_assertions"]:
        checks.append(Judged(judge, tuple(criteria["nl_assertions"])) if judge else NoJudge())

    user = None
    if player != "none":
        role = f"{files.guidelines}\n\n# Your scenario\n\n{scenario}"
        user = NoUser if player == "scripted" else partial(ChatUser, player, role, (), OPENING)
    dialogue = Dialogue(files.policy, user, (), tuple(calls), ShareDone(tuple(checks)), TRANSFER)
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
    return task.rehearsed([expected])


_remembered = lru_cache(maxsize=512)(_task)


def _scenario(scenario: dict[str, Any]) -> str:
    told = scenario["instructions"]
    parts = [
        scenario["persona"],
        *map(told.get, ("known_info", "unknown_info", "reason_for_call", "task_instructions")),
    ]
    return "\n\n".join(part.strip() for part in parts if part and part.strip(". "))


def _customer(scenario: str, users: dict[str, Record]) -> str:
    """A scenario gives its customer's id, or else their name and zip code."""
    for user_id in users:
        if user_id in scenario:
            return user_id
    near = (user for user in users.values() if user["address"]["zip"] in scenario)
    return str(next(user["user_id"] for user in near if " ".join(user["name"].values()) in scenario))
