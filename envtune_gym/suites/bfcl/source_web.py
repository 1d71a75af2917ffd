"""The tasks of `EnvTune/BFCLWebSearch-v0`."""

from dataclasses import dataclass

from envtune_gym.core.task import Task
from envtune_gym.core.world import World
from envtune_gym.errors import check_choice
from envtune_gym.suites.base import BenchmarkTasks, check_scoring, check_unsplit, no_such_task
from envtune_gym.suites.bfcl.data import read_docs, read_questions
from envtune_gym.suites.bfcl.scoring.questions import question_turn
from envtune_gym.suites.bfcl.simulators.web.live import LiveWeb


@dataclass
class SearchTasks(BenchmarkTasks):
    """The 100 questions. Nothing touches the network until the agent calls a tool."""

    split: str = "all"
    snippets: bool = True
    scoring: str = "strict"

    def __post_init__(self) -> None:
        check_unsplit(self.split)
        check_choice("snippets", self.snippets, (True, False))
        check_scoring(self.scoring)
        self.task_ids = tuple(read_questions("web_search"))

    def load(self, task_id: str) -> Task:
        if task_id not in read_questions("web_search"):
            raise no_such_task(task_id)
        turn = question_turn(read_questions("web_search")[task_id], self.scoring == "official")
        return Task(task_id, World((LiveWeb(self.snippets),)), read_docs("web_search"), (turn,))
