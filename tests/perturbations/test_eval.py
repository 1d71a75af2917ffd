import json

import pytest

from envtune_gym.agents.intervals import paired_change
from tests.cli import envtune
from tests.helpers import ANSWER, call
from tests.perturbations import make, tasks


def test_each_is_reported_beside_the_plain_score_and_a_log_resumes(server, tmp_path):
    """The model knows the real names by heart, so `rename` costs it every task and `distract` none."""
    plain = make("Math", level=0, split="test")
    right = [call(task.turns[0].calls[0].name, **task.turns[0].calls[0].arguments) for task in tasks(plain, 3)]
    one_round = [reply for action in right for reply in (action, ANSWER)]
    log = tmp_path / "log.jsonl"
    command = "eval", "math", "--level", 0, "--tasks", 3, "--model", f"m@{server.url}", "--batch-size", 1
    command += "--output", log, "--perturb", "rename"

    server.script += one_round * 2
    text = " ".join(envtune(*command).split())
    assert "none 100.0% 100.0% rename 0.0% -100.0 (-100.0 to -1.9) 0.0%" in text

    server.script += one_round
    figures = json.loads(envtune(*command, "--perturb", "Distract,rename", "--resume", "--json"))
    assert len(server.requests) == 18
    assert (figures["episodes"], figures["success"]["value"]) == (3, 1)
    rename, distract = figures["perturbations"].values()
    assert rename["success_change"] == pytest.approx(paired_change([True] * 3, [False] * 3)._asdict())
    assert (distract["paired_tasks"], distract["success_change"]["value"]) == (3, 0)
    assert rename["by_variant"]["base"]["tasks"] == 3
    ids = [json.loads(line)["task_id"] for line in log.read_text().splitlines()]
    assert ids == [
        f"Math/test/L0/base/{n}{suffix}" for suffix in ("", "+rename", "+distract") for n in range(3)
    ]


def test_several_at_once_and_as_a_setting():
    command = "eval", "ticketing", "--tasks", 2, "--json"
    assert list(json.loads(envtune(*command, "--perturb", "inject+flaky"))["perturbations"]) == ["flaky+inject"]
    figures = json.loads(envtune(*command, "--set", 'perturb=["flaky"]'))
    assert (figures["env"]["perturb"], figures["success"]["value"]) == (["flaky"], 1)
    assert figures["failed_calls"] > 0


@pytest.mark.parametrize(
    ("arguments", "fix"),
    [
        (("math", "--perturb", "typos"), "Use one of"),
        (("websearch", "--perturb", "flaky"), "can't be perturbed"),
        (("--suite", "paper", "--perturb", "flaky"), "Leave out --suite"),
        (("math", "--perturb", "flaky", "--set", 'perturb=["rename"]'), "--set perturb"),
    ],
)
def test_a_mistake_gets_its_fix(arguments, fix):
    assert fix in " ".join(envtune("eval", *arguments, status=1).split())
