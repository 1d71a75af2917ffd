"""The tasks of `EnvTune/ACEBench-v0`."""

from copy import deepcopy
from dataclasses import dataclass, field
from functools import lru_cache, partial

from envtune_gym.core.task import Dialogue, Task, Turn
from envtune_gym.core.world import World
from envtune_gym.errors import check_choice
from envtune_gym.models.chat_models import Player, read_player
from envtune_gym.models.chat_user import ChatUser, NoUser
from envtune_gym.suites.acebench import oracle
from envtune_gym.suites.acebench.data import CATEGORIES, load_data
from envtune_gym.suites.acebench.scoring.end_state import EndStateMatches
from envtune_gym.suites.acebench.scoring.process import ProcessAccuracy, read_routes
from envtune_gym.suites.acebench.simulators.flights.tools import Flights
from envtune_gym.suites.acebench.simulators.phone.tools import Phone
from envtune_gym.suites.base import BenchmarkTasks, check_scoring, check_unsplit, no_such_task

_OPENING = "Hello, I need some help."
_ALONE = "The user can't be reached, and agrees to whatever follows from these notes, written for them:"
_ROLE = (
    "You play a user who talks to an assistant. Write one short message at a time, in your own words, but keep "
    "any text that your instructions quote exactly as it is. Give details when asked, and never make one "
    "up. Once everything in your instructions has been done, reply with ###STOP###\n\nYour instructions: "
)
_PHONE_POLICY = (
    "You operate a phone. It is now 2024-06-11 16:00, which is also a reminder's time unless another is given. "
    "People go by the names that the user gives. If the inbox is full, the user decides which message goes. "
    "After showing a message, offer to reply, to save it as a reminder, or to order food that it asks for. "
    "An order needs an account, its password, a merchant and dishes. Use only what the user and the tools say."
)
_FLIGHTS_POLICY = (
    "You are an airline's agent. It is now 2024-07-15 08:00. Get the user's id and password first, and their "
    "consent before any booking or change. Each flight of a return or connecting trip is booked apart, and the "
    "user chooses cash or bank. Free bags in economy and business are 1 and 2 for regular members, 2 and 3 "
    "for silver, and 3 and 3 for gold; each further bag is 50 yuan. A change keeps the route, and can add bags "
    "but not remove them. Use only what the user and the tools say."
)


@dataclass
class ACEBenchTasks(BenchmarkTasks):
    """The 20 multi-step tasks, which have no user, and the 30 multi-turn ones."""

    split: str = "all"
    category: str = "all"
    scoring: str = "strict"
    user: object = "scripted"
    _player: Player = field(init=False)

    def __post_init__(self) -> None:
        check_unsplit(self.split)
        check_choice("category", self.category, ("all", *CATEGORIES))
        check_scoring(self.scoring)
        self._player = read_player(self.user)
        self.task_ids = tuple(
            key for key in load_data().entries if self.category == "all" or self.category in key
        )

    def load(self, task_id: str) -> Task:
        if task_id not in load_data().entries:
            raise no_such_task(task_id)
        make = _cached_task if isinstance(self._player, str) else _task  # a model may not be hashable
        return make(task_id, self._player, self.scoring == "official")


def _task(task_id: str, player: Player, officially: bool) -> Task:
    data = load_data()
    entry = data.entries[task_id]
    classes, question = entry["involved_classes"], entry["question"]
    parts = [part for parts in entry["ground_truth"] for part in parts.items()]
    wanted = {key: value for _, state in parts for key, value in state.items()}
    # Upstream skips a class whose name the answer misspells.
    checked = {k: v for name, state in parts if name in classes or not officially for k, v in state.items()}
    domain: Phone | Flights
    if "Travel" in classes:
        domain = Flights()
        calls, policy = tuple(oracle.flight_calls(domain, wanted)), _FLIGHTS_POLICY
    else:
        domain = Phone(tuple(classes), **entry["initial_config"]["BaseApi"] | deepcopy(data.initial))
        calls, policy = tuple(oracle.phone_calls(domain, wanted)), _PHONE_POLICY

    user, request = None, question if "multi_step" in task_id else f"{_ALONE}\n\n{question}"
    if "multi_turn" in task_id and player != "none":
        role, patient = _ROLE + question, not officially
        user = NoUser if player == "scripted" else partial(ChatUser, player, role, (), _OPENING, patient)
    process = ProcessAccuracy(read_routes(entry["mile_stone"]), extra=0 if officially else 1)
    turn = Turn(
        _OPENING if user else request, calls, (EndStateMatches(checked, officially),), answer="That is done."
    )
    docs = tuple(data.docs[function["name"]] for function in entry["function"])
    return Task(task_id, World((domain,)), docs, (turn,), dialogue=Dialogue(policy, user, (), calls, process))


_cached_task = lru_cache(maxsize=256)(_task)
