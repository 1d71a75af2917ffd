"""What a retail or airline episode costs beside its steps."""

import json

import pytest

from envtune_gym.suites.tau2 import data, source
from tests.helpers import ANSWER
from tests.suites.common import make


@pytest.mark.parametrize("cached", [False, True], ids=["new", "repeated"])
@pytest.mark.parametrize("domain", ["retail", "airline"])
def test_a_reset_and_a_reward(versus, target, domain, cached):
    env = make(f"Tau2{domain.capitalize()}", split="all", user="none")
    task_ids, text = env.unwrapped.task_ids, data.read(f"domains/{domain}/db.json")

    def episodes():
        for task_id in task_ids:
            env.reset(options={"task_id": task_id})
            env.step(ANSWER)

    episodes()
    prepare = (lambda: None) if cached else source._cached_task.cache_clear
    ours, parse = versus(episodes, lambda: json.loads(text), prepare=prepare)
    what = f"{domain}, {'same' if cached else 'new'} task: reset and reward / parsing the database"
    target(what, ours / len(task_ids) / parse, at_most=1 / 20)
