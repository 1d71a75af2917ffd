"""The tasks of `EnvTune/Tau2Retail-v0` and `EnvTune/Tau2Airline-v0`."""

from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import ClassVar

from envtune_gym.core.call import Call
from envtune_gym.core.expected import run_reference
from envtune_gym.core.table import Record, Table
from envtune_gym.core.task import Dialogue, Rules, Task, Turn
from envtune_gym.core.world import World
from envtune_gym.errors import check_choice, warn_once
from envtune_gym.models.chat_models import Player, chat_model, read_player
from envtune_gym.models.chat_user import ChatModel, ChatUser, NoUser
from envtune_gym.suites.base import BenchmarkTasks, check_scoring, no_such_task
from envtune_gym.suites.tau2.data import SPLITS, load_data, scenario_of
from envtune_gym.suites.tau2.scoring import official, strict
from envtune_gym.suites.tau2.scoring.checks import Tells
from envtune_gym.suites.tau2.simulators.airline.tools import Airline
from envtune_gym.suites.tau2.simulators.base import TRANSFER
from envtune_gym.suites.tau2.simulators.retail.tools import Retail

# Upstream's user model writes its own opening. Ours is fixed, so that a seed fixes the first observation.
OPENING = "Hello, I need some help."
_ALONE = "The customer can't be reached, and agrees to whatever follows from these notes, written for them:"


def _records(domain: str, table: str) -> dict[str, Record]:
    return load_data(domain).tables[table]


@dataclass
class _DomainTasks(BenchmarkTasks):
    """One split of a domain."""

    domain: ClassVar[str]

    split: str = "train"
    scoring: str = "strict"
    user: object = "scripted"
    _player: Player = field(init=False)
    _judge: ChatModel | None = field(init=False, default=None)

    def __post_init__(self) -> None:
        check_choice("split", self.split, SPLITS)
        check_scoring(self.scoring)
        self._player = read_player(self.user)
        self.task_ids = load_data(self.domain).splits[self.split]

    @property
    def caveat(self) -> str:
        return load_data(self.domain).caveat

    def load(self, task_id: str) -> Task:
        if task_id not in load_data(self.domain).tasks:
            raise no_such_task(task_id)
        # A chat model may not be hashable, so a task that holds one is not cached.
        make = _cached_task if isinstance(self._player, str) and not self._judge else _task
        return make(self.domain, task_id, self._player, self._judge, self.scoring == "official")


@dataclass
class AirlineTasks(_DomainTasks):
    domain = "airline"


@dataclass
class RetailTasks(_DomainTasks):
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
    given, scenario = entry["evaluation_criteria"], scenario_of(entry)
    tables = {name: Table(partial(_records, domain, name)) for name in files.tables}
    service = (Retail if domain == "retail" else Airline)(**tables, quirks=officially)
    world, calls = World((service,)), tuple(Call(made["name"], made["arguments"]) for made in given["actions"])
    (expected,) = run_reference(world, [calls])
    criteria = official.criteria(entry, expected.world, judge)
    if not officially:
        criteria, calls = strict.tighten(criteria, domain, entry, world, calls)

    user = None
    if player != "none":
        role = f"{files.guidelines}\n\n# Your scenario\n\n{scenario}"
        user = NoUser if player == "scripted" else partial(ChatUser, player, role, (), OPENING)
    dialogue = Dialogue(files.policy, user, (), calls, criteria.progress, TRANSFER)
    request, told = OPENING if user else f"{_ALONE}\n\n{scenario}", given["communicate_info"] or []
    closing = f"You asked for: {'; '.join(told)}. " * bool(told) + "That should be all. Goodbye!"
    must_answer = any(isinstance(check, Tells) for check in criteria.required)
    turn = Turn(request, calls, criteria.checks, answer=closing, must_answer=must_answer)
    docs = tuple(service.tools[name].doc for name in sorted(service.tools))
    task = Task(task_id, world, docs, (turn,), official.RULES if officially else Rules(), dialogue)
    return task.with_expected([expected])


_cached_task = lru_cache(maxsize=512)(_task)
