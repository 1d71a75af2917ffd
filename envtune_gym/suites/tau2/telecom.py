"""The tasks of `EnvTune/Tau2Telecom-v0`."""

import tomllib
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from envtune_gym.core.call import Call
from envtune_gym.core.task import Rules, Task
from envtune_gym.domains.telecom.checks.strict import Case, QuickCheck, ShareCleared
from envtune_gym.domains.telecom.customer.profile import Complaint, Profile
from envtune_gym.domains.telecom.dialogue import Briefing, support_task
from envtune_gym.domains.telecom.handset import Handset
from envtune_gym.domains.telecom.tools import Telecom
from envtune_gym.errors import check_choice
from envtune_gym.models.chat_models import Player, read_player
from envtune_gym.suites.base import check_scoring, no_such_task
from envtune_gym.suites.tau2 import data
from envtune_gym.suites.tau2.telecom_functions import SET_UPS, Holds, Transfers

# Upstream's phone reports these failures as ordinary results.
_SOFT_ERRORS = ("app_not_found", "unknown_permission", "unknown_mode", "wifi_blocked", "no_payment_request")
OFFICIAL_RULES = Rules(max_messages=200, max_errors=10, uncounted_errors=_SOFT_ERRORS)
EXTRA_GB = 2.0
# Upstream's user model writes its own opening. Ours is fixed, so that a seed fixes the first observation.
_FAMILIES: dict[str, tuple[Complaint, str]] = {
    "[service_issue": ("service", "Hello. For some hours now, all that my phone shows is 'No Service'."),
    "[mobile_data_issue": (
        "data",
        "Hello. My mobile data keeps failing or crawling. I have no Wi-Fi, and I need an excellent speed.",
    ),
    "[mms_issue": ("mms", "Hello. None of my MMS messages have gone out for some hours, and I need them to."),
}
# The fields that upstream shows as null where its database leaves them out.
_OPTIONAL = {
    "customers": ("last_extension_date",),
    "lines": ("last_plan_change_date", "last_sim_replacement_date", "suspension_start_date"),
    "plans": (),
    "devices": ("last_esim_transfer_date",),
    "bills": (),
}


class TelecomData:
    """The benchmark's telecom files. Treat everything in it as read-only."""

    def __init__(self) -> None:
        def read(name: str) -> str:
            return data.read(f"domains/telecom/{name}")

        self.tasks, self.splits = data.read_tasks("telecom")
        database = tomllib.loads(read("db.toml"))
        tables: dict[str, Any] = {
            table: {r[f"{table[:-1]}_id"]: r | {key: r.get(key) for key in optional} for r in database[table]}
            for table, optional in _OPTIONAL.items()
        }
        for bill in tables["bills"].values():
            bill.setdefault("line_items", [])
        self.state = Telecom(**tables, phone=Handset(""))
        manual = read("tech_support_manual.md")
        self.policies = {
            solo: f"{read(f'main_policy{suffix}.md')}\n\n{manual}"
            for solo, suffix in ((False, ""), (True, "_solo"))
        }
        self.guidelines = data.read("user_simulator/simulation_guidelines_tools.md")


@lru_cache(maxsize=1)
def load_data() -> TelecomData:
    """Read once in a process, and shared by its envs."""
    return TelecomData()


@dataclass
class Tau2TelecomTasks:
    """One split of the benchmark."""

    split: str = "train"
    scoring: str = "strict"
    user: object = "scripted"
    _player: Player = field(init=False)

    def __post_init__(self) -> None:
        check_choice("split", self.split, data.SPLITS)
        check_scoring(self.scoring)
        self._player = read_player(self.user)
        load_data()

    @property
    def task_ids(self) -> tuple[str, ...]:
        return load_data().splits[self.split]

    def task_id(self, number: int) -> str:
        return self.task_ids[number % len(self.task_ids)]

    def load(self, task_id: str) -> Task:
        if task_id not in load_data().tasks:
            raise no_such_task(task_id)
        make = _cached if isinstance(self._player, str) else _task  # a model may not be hashable
        return make(task_id, self._player, self.scoring == "official")


def _task(task_id: str, player: Player, officially: bool) -> Task:
    entry, state = load_data().tasks[task_id], load_data().state.copy()
    for step in entry["initial_state"]["initialization_actions"]:
        SET_UPS[step["func_name"]](state, **step["arguments"])
    complaint, symptom = _FAMILIES[entry["id"].partition("]")[0]]
    customer, location = state.customer, "abroad in France" if state.phone.abroad else "at home"
    criteria = entry["evaluation_criteria"]
    checks: list[QuickCheck] = [Holds(a["func_name"], a["arguments"]) for a in criteria["env_assertions"]]
    needs_transfer = "ACTION" in criteria["reward_basis"]  # that is the only action that any task requires
    if needs_transfer or not officially:
        checks.append(Transfers(needs_transfer))
    name, born = customer["full_name"], customer["date_of_birth"]
    case = Case.of(state, complaint, EXTRA_GB, protects_settings=False)
    return support_task(
        entry["id"],
        state,
        profile=Profile(name, state.phone.number, born, location, EXTRA_GB, complaint, symptom),
        briefing=Briefing(
            load_data().policies[player == "none"], entry["ticket"], _role(entry["user_scenario"])
        ),
        player=player,
        moves=[Call(action["name"], action["arguments"]) for action in criteria["actions"]],
        closing="I am transferring you to a colleague." if case.unfixable else "That should be all. Goodbye!",
        checks=tuple(checks),
        progress=ShareCleared(case, tuple(checks)),
        rules=OFFICIAL_RULES if officially else Rules(),
    )


_cached = lru_cache(maxsize=256)(_task)


def _role(scenario: dict[str, Any]) -> str:
    told = scenario["instructions"]
    parts = [scenario["persona"], told["known_info"], told["reason_for_call"], told["task_instructions"]]
    return "\n\n".join([load_data().guidelines, "# Your scenario", *(part.strip() for part in parts if part)])
