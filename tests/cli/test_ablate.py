import json
import multiprocessing
import signal
import subprocess
import xml.etree.ElementTree as ET
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from envtune_gym import UsageError
from envtune_gym.agents.driver import Transcript
from envtune_gym.baselines.ablation import experiment, running
from envtune_gym.baselines.ablation.contrasts import answer_tables, contrast_table, together
from envtune_gym.baselines.ablation.experiment import Experiment
from envtune_gym.baselines.ablation.results import Result, cost_table, table
from envtune_gym.baselines.recipe_files import load_recipe
from tests.cli import COMMAND, envtune
from tests.cli import run as run_command
from tests.cli.test_train import lines
from tests.tiny_models import need_train_extra

EXPERIMENT = """
format = 1
recipe = "cpu"
seeds = [3]
[set]
warm_up = { steps = 8, layers = 2, width = 32 }
training = { steps = 1, tasks_per_step = 1, group_size = 2, checkpoint_every = 1 }
sampling.max_reply_tokens = 2
env.max_steps_per_turn = 1
validation.tasks = 1
evaluation.tasks = 0
[[arms]]
name = "full <b>|"
[[arms]]
name = "SFT"
set = { stages = [], training.method = "sft" }
[[tests]]
name = "other"
id = "socialmedia"
tasks = 3
"""


def write(tmp_path, text=EXPERIMENT):
    (tmp_path / "mine.toml").write_text(text)
    return tmp_path / "mine.toml"


@pytest.fixture(params=[False, pytest.param(True, marks=pytest.mark.slow)], ids=["in this process", "spawned"])
def spawned(request, monkeypatch):
    """Each worker takes seconds to import torch, so the quick tests do the workers' jobs in this process."""
    need_train_extra()
    if not request.param:
        context = SimpleNamespace(
            Pipe=multiprocessing.Pipe,
            Process=lambda target, args: Mock(start=lambda: target(*args), exitcode=0),
        )
        monkeypatch.setattr(running, "multiprocessing", SimpleNamespace(get_context=lambda method: context))
        monkeypatch.setattr(running, "signal", Mock())
    return request.param


def interrupt_here(arguments):
    """Press Ctrl-C as the third stage starts, and return the output."""
    from envtune_gym.baselines.stage import StageRun

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(StageRun, "on_train_begin", Mock(side_effect=[None, None, KeyboardInterrupt]))
        return run_command(*arguments).stdout


def interrupt_a_process(arguments):
    with subprocess.Popen(
        [*COMMAND, *arguments],
        stderr=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    ) as run:
        next(line for line in run.stderr if "Stage 3 0/1" in line)
        run.send_signal(signal.SIGINT)
        return run.communicate()[0]


def test_an_interrupted_experiment_goes_on_to_its_table_and_plot(tmp_path, spawned):
    folder = tmp_path / "out"
    arguments = ["ablate", write(tmp_path), "--output", folder]
    output = (interrupt_a_process if spawned else interrupt_here)(arguments)
    assert f"--resume {folder}" in output.replace("\n", "")
    assert "--resume" in envtune(*arguments, status=1)
    (tmp_path / "mine.toml").unlink()  # the folder has all that it needs

    assert "full <b>|" in envtune("ablate", "--resume", folder)
    metrics = lines(folder / "runs/full-b-3/metrics.jsonl")
    assert [line["stage"] for line in metrics] == ["syntax", "basics", "hard cases", "as evaluated"]
    arms = json.loads((folder / "results.json").read_text())["arms"]
    assert {arm: run["episodes"] for arm, (run,) in arms.items()} == {
        "before training": 0,
        "full <b>|": 8,
        "SFT": 1,
    }
    episodes = lines(folder / "tests/other/sft-3.jsonl")
    assert sorted(line["task_id"] for line in episodes) == [f"SocialMedia/test/L1/base/{n}" for n in range(3)]
    assert "Hint:" not in json.dumps(episodes)
    assert "| full \\<b\\>\\| | 1 | 8 |" in (folder / "results.md").read_text()
    assert "full <b>|" in ET.parse(folder / "results.svg").getroot().itertext()

    # The table is of the logs, and nothing is played again.
    episodes[0] |= {"turn_scores": [1.0] * episodes[0]["num_turns"], "success": True}
    (folder / "tests/other/sft-3.jsonl").write_text("".join(json.dumps(line) + "\n" for line in episodes))
    envtune("ablate", "--resume", folder)
    tables = (folder / "results.md").read_text()
    assert "| SFT | 1 | 1 | 33.3 | 33.3 |" in tables
    assert "| floor: always answering | 0.0 (0.0 to 56.1) |" in tables
    assert "| SFT | 33.3 (6.1 to 79.2) | +33.3 (-32.6 to +72.6) | +33.3 (-32.6 to +72.6) |" in tables
    envtune("report", folder / "runs/sft-3", folder / "runs/full-b-3", "--output", tmp_path / "report.html")
    envtune("report", folder / "runs/full-b-3", "--output", tmp_path / "curve.svg")
    assert "4. as evaluated" in ET.parse(tmp_path / "curve.svg").getroot().itertext()


def test_a_run_that_fails_is_named_and_the_rest_are_reported(tiny_model, tmp_path, spawned):
    text = EXPERIMENT.replace('name = "full <b>|"', 'name = "wild"\nset.training.entropy_bonus = 1e300')
    arguments = write(tmp_path, text), "--output", tmp_path / "out", "--model", tiny_model, "--jobs", 2
    assert "wild, seed 3: The loss" in envtune(
        "ablate", *arguments, "--set", "sampling.max_context=8000", status=1
    )
    table = (tmp_path / "out/results.md").read_text()
    assert "| wild | 0 |" in table
    assert "| SFT | 1 |" in table


def played(task, scores, *codes):
    verdicts = [[{"check": "honesty", "passed": not code, "code": code}] for code in codes]
    return Transcript(task, len(scores), [], success=all(scores), turn_scores=scores, verdicts=verdicts)


def test_arms_are_compared_task_by_task_with_each_tasks_mean_over_the_seeds():
    start = [played("a", [0, 0]), played("b", [1, 0]), played("c", [1, 1])]
    seeds = [played("b", [1, 1]), played("a", [1, 0]), played("a", [1, 1]), played("b", [1, 1])]
    episodes = {"before training": start, "full": seeds, "other": start}
    headings, _, full, other = contrast_table(episodes, "progress", "full")
    assert headings == ["Arm", "Progress", "Against before training", "Against full"]
    assert [cell.partition(" ")[0] for cell in full] == ["full", "87.5", "+62.5", ""]  # "c" has no pair
    assert [cell.partition(" ")[0] for cell in other] == ["other", "50.0", "+0.0", "-62.5"]


def test_misleading_answers_are_counted_only_where_they_were_checked():
    checked = [played("a", [0, 0], "false_claim", "needless_refusal"), played("b", [0, 1], "false_claim", "")]
    unchecked = {"strict": [played("a", [0])]}
    assert answer_tables({"complete": checked, **unchecked}, "strict")[0][1:] == [["complete", "4", "2", "1"]]
    assert answer_tables(unchecked, "strict") == []


def test_misleading_answers_are_compared_task_by_task_over_all_tests():
    short = {"one": [played("a", [0], "false_claim")], "other": [played("a", [0], "needless_refusal")]}
    long = {"one": [played("b", [0, 1], "false_claim", "")], "other": [played("b", [1, 1], "", "")]}
    _, *shares = answer_tables(together([short, long]), "one")
    claims, refusals = ([[cell.partition(" ")[0] for cell in row] for row in rows[1:]] for rows in shares)
    assert claims == [["one", "75.0", ""], ["other", "0.0", "-75.0"]]
    assert refusals == [["one", "0.0", ""], ["other", "50.0", "+50.0"]]


def test_a_benchmark_as_a_test_takes_no_level_from_the_recipe():
    recipe = load_recipe("granite")
    assert experiment.Test(name="other", id="travel").env(recipe).level == 1
    assert experiment.Test(name="BFCL", id="bfcl").env(recipe).level is None


def test_granites_grpo_arms_differ_in_one_setting_each():
    full, no_hints, binary, *_ = (recipe.model_dump() for recipe in Experiment.load("granite").arms.values())
    assert no_hints == full | {"training": full["training"] | {"hints": False}} != full
    assert binary == full | {"training": full["training"] | {"reward": "success"}} != full
    assert not any(stage["hints"] or stage["reward"] for stage in full["stages"])  # it would override an arm


@pytest.mark.usefixtures("bfcl_wheel")
def test_the_transfer_arms_differ_only_in_their_tools():
    transfer = Experiment.load("transfer")
    one, many = transfer.arms.values()
    assert many.env.perturb == ["rename"]
    assert many == one.model_copy(update={"env": many.env})
    assert not any(test.env(many).perturb for test in transfer.tests)


def test_the_built_in_arms_differ_as_they_say():
    arms = Experiment.load("cpu").arms

    def stages(arm):
        return [arms[arm].of_stage(index).training for index in range(len(arms[arm].curriculum))]

    assert {sum(s.steps * s.episodes_per_step for s in stages(arm)) for arm in list(arms)[:4]} == {5760}
    assert all(stage.min_steps == stage.max_steps for stage in arms["full"].stages)
    assert [s.hints for s in stages("full") + stages("no hints")] == [True] * 3 + [False] * 5
    assert [s.reward for s in stages("binary reward")] == ["format"] + ["success"] * 3
    assert [{env.variant for env in arms["full"].of_stage(index).envs} for index in (1, 2)] == [
        {"base"},
        {None, "miss_param", "miss_func"},
    ]


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ("format = 1", "", "reads experiments whose first line"),
        ("seeds = [3]", "seed = [3]", "line 4, seed: there is no such setting. The nearest is seeds"),
        ("[3]", "[3, 3]", "seeds must be different"),
        ("full <b>|", "sft!", "each arm needs a name of its own"),
        ("training.method", "training.metod", "line 14, arms.2: In `set`, training.metod: there is no such"),
        ("socialmedia", "nothing", "line 17, tests.1: There is no env"),
        ('"socialmedia"', '"websearch"\nmin_turns = 2', "line 17, tests.1: No task here has at least 2 turns"),
        ("stages = []", "warm_up.width = 64", "share one warm-up"),
        ("stages = []", "env.level = 2", "the test 'other' would too"),
        ("stages = []", "seed = 2", "List the experiment's in `seeds`"),
        ("layers = 2", "other_envs = ['nothing']", "warm_up.other_envs: There is no env"),
    ],
)
def test_a_mistake_is_named_with_its_line(tmp_path, old, new, says):
    with pytest.raises(UsageError, match=says):
        Experiment.load(str(write(tmp_path, EXPERIMENT.replace(old, new))))


def test_a_deleted_run_folder_does_not_count_as_a_free_run():
    scores = {"t": {"progress": 0.5, "success": 0.25}}
    kept, deleted = Result(0, 112, scores, [], 600.0, []), Result(1, 0, scores, [], 0.0, [])
    results = {"some": [kept, deleted], "none": [deleted]}
    assert [row[:3] for row in table(["t"], results)[1:]] == [["some", "2", "112"], ["none", "1", ""]]
    assert cost_table(results)[1:] == [["some", "10.0"], ["none", ""]]


def test_the_scoring_arms_differ_only_in_scoring_and_are_both_tested_under_complete():
    scoring = Experiment.load("scoring")
    strict, complete = scoring.arms.values()
    assert {env.scoring for env in strict.envs} == {"strict"}
    assert {env.scoring for env in complete.envs} == {"complete"}
    assert strict == complete.model_copy(update={"env": complete.env.model_copy(update={"scoring": "strict"})})
    assert {test.env(strict).scoring for test in scoring.tests} == {"complete"}
