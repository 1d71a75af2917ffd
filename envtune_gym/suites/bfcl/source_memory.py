"""The tasks of `EnvTune/BFCLMemory-v0`."""

import re
from dataclasses import dataclass
from functools import lru_cache

from envtune_gym.core.task import Recall, Task
from envtune_gym.core.world import World
from envtune_gym.errors import check_choice, require_extra
from envtune_gym.suites.base import BenchmarkTasks, check_scoring, check_unsplit, no_such_task
from envtune_gym.suites.bfcl.data import read_docs, read_questions, read_records
from envtune_gym.suites.bfcl.scoring.questions import question_turn
from envtune_gym.suites.bfcl.simulators.memory.tools import KeyValueMemory, Memory, SummaryMemory, VectorMemory

STORES: dict[str, type[Memory]] = {"kv": KeyValueMemory, "vector": VectorMemory, "rec_sum": SummaryMemory}
_ROLES = {
    "customer": "You help an online shop's customer.",
    "healthcare": "You help a patient with their health.",
    "finance": "You assist a senior executive in finance.",
    "student": "You help a college student.",
    "notetaker": "You keep a person's notes and tasks in order.",
}
_ID = re.compile(rf"memory_({'|'.join(STORES)})_(?:({'|'.join(_ROLES)})|(\d+-\w+-\d+))")
_KEEP = "You will not see this conversation again. Keep in your memory whatever the user may ask about later."


@dataclass
class MemoryTasks(BenchmarkTasks):
    """An episode is one of the five scenarios: its conversations, and then each of its questions as a turn."""

    split: str = "all"
    store: str = "kv"
    scoring: str = "strict"

    def __post_init__(self) -> None:
        check_unsplit(self.split)
        check_choice("store", self.store, STORES)
        check_scoring(self.scoring)
        _require_libraries(self.store)
        read_questions("memory")
        self.task_ids = tuple(f"memory_{self.store}_{scenario}" for scenario in _ROLES)

    def load(self, task_id: str) -> Task:
        return _load(task_id, self.scoring == "official")


def _require_libraries(store: str) -> None:
    for module in STORES[store].needs:
        require_extra("memory", f"The store {store!r}", module)


@lru_cache(maxsize=64)
def _load(task_id: str, officially: bool) -> Task:
    """Upstream's id of one question, such as `memory_kv_3-customer-3`, gives an episode with that one turn."""
    match = _ID.fullmatch(task_id)
    store, scenario, own = match.groups() if match else ("", "", "")
    entries = [
        e for e in read_questions("memory").values() if e["scenario"] == scenario or e["id"] == f"memory_{own}"
    ]
    if not entries:
        raise no_such_task(task_id)
    _require_libraries(store)
    scenario = entries[0]["scenario"]
    records = read_records(f"memory_prereq_conversation/memory_{scenario}")
    conversations = tuple(tuple(message["content"] for (message,) in record["question"]) for record in records)
    turns = tuple(question_turn(entry, officially) for entry in entries)
    recall = Recall(conversations, _Briefing(_ROLES[scenario]))
    return Task(task_id, World((STORES[store](),)), read_docs(f"memory_{store}"), turns, recall=recall)


@dataclass(frozen=True)
class _Briefing:
    role: str

    def __call__(self, world: World, asking: bool) -> str:
        (memory,) = world.domains
        assert isinstance(memory, Memory)
        return f"{self.role} {'Answer from your memory.' if asking else _KEEP}\n{memory.prompt_text()}"
