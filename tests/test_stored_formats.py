"""Files as a release wrote them, less their weights. Never rewrite one: a new format gets a new fixture.

The task file is read in test_task_files.py, and the hint pack in hints/test_packs.py.
"""

import json
import shutil
from pathlib import Path

import pytest

from envtune_gym.agents.logs import read_transcripts
from envtune_gym.baselines.ablation.folder import ExperimentFolder
from envtune_gym.baselines.ablation.results import collect, table
from envtune_gym.baselines.recipe_files import load_recipe
from envtune_gym.baselines.run_folder import RunFolder
from envtune_gym.integrations.jobs import read_job
from tests.cli import envtune

FIXTURES = Path(__file__).parent / "fixtures"


def is_kept(stored, read):
    """A later release may add keys, but changes and drops none."""
    if isinstance(stored, dict):
        return all(key in read and is_kept(value, read[key]) for key, value in stored.items())
    if isinstance(stored, list):
        return len(stored) == len(read) and all(map(is_kept, stored, read))
    return stored == read


def test_a_recipe():
    recipe = load_recipe(str(FIXTURES / "recipe-format-1.toml"), try_env=True)
    stages = [recipe.of_stage(index).training for index in range(len(recipe.curriculum))]
    assert [(stage.reward, stage.hints) for stage in stages] == [("format", True), ("progress", False)]
    assert (recipe.seed, recipe.model.name, recipe.env.max_steps_per_turn) == (4, "tiny", 2)


def test_a_run_folder(tmp_path):
    run = RunFolder(shutil.copytree(FIXTURES / "run-format-1", tmp_path / "run"))
    state = json.loads((run.path / "state.json").read_text())
    assert is_kept(state, {"format": 1, **run.read_state().model_dump()})
    assert [stage.name for stage in run.read_recipe().stages] == ["syntax", "bare"]
    assert [len(run.read_transcripts(name)) for name in ("before", "train", "validation", "after")] == [
        2,
        4,
        2,
        2,
    ]
    assert "has finished" in envtune("train", "--resume", run.path)
    envtune("report", run.path, "--output", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert run.read_transcripts("train")[-1].task_id in page


@pytest.mark.parametrize(("number", "error"), [(1, "not_logged_in"), (2, "receiver_not_found")])
def test_an_episode_log(number, error):
    path = FIXTURES / f"episodes-format-{number}.jsonl"
    stored = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    for line, (env, transcript) in zip(stored, read_transcripts(path), strict=True):
        own = {key: line[key] for key in ["env", *[*line][[*line].index("task_id") :]]}
        assert is_kept(own, transcript.as_json(env=env.model_dump()))
    assert json.loads(envtune("hints", "mine", "--json", path))[0]["error"] == error


def test_an_experiment_folder():
    folder = ExperimentFolder(FIXTURES / "experiment-format-1")
    experiment = folder.read()
    tests = [test.name for test in experiment.tests]
    assert table(tests, collect(experiment, folder))[1:] == [
        ["before training", "1", "0", "0.0", "0.0"],
        ["full", "1", "2", "0.0", "0.0"],
    ]


def test_a_row_of_an_exported_dataset():
    row = json.loads((FIXTURES / "verl-rows-format-1.jsonl").read_text(encoding="utf-8"))
    job = read_job(row["extra_info"]["job"], "")
    env = job.make()
    env.reset(options={"task_id": job.task_id})
    _, reward, *_ = env.step(env.unwrapped.oracle_action())
    assert (job.env.id, job.hints, reward) == ("EnvTune/Messaging-v0", True, 2.0)
