"""Every command takes a user's domain as it takes ours. They run in examples/, which has mycal.py."""

import json
import shutil
from pathlib import Path

import pytest

from tests.cli import envtune, run
from tests.helpers import ANSWER, call

MYCAL, FILE_SYSTEM = "mycal:MyCal-v0", "EnvTune/FileSystem-v0"
MIXED = "mixed", "--set", 'domains=["mycal","filesystem"]'


@pytest.fixture(autouse=True)
def beside_mycal(tmp_path, monkeypatch):
    shutil.copy(Path(__file__).parents[2] / "examples/mycal.py", tmp_path)
    monkeypatch.chdir(tmp_path)


def lines(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def test_several_ids_in_one_evaluation():
    printed = envtune("eval", "mycal", "filesystem", "--tasks", 2, process=True)  # nothing is imported yet
    assert f"oracle on {MYCAL}" in printed
    assert [row.split()[:3] for row in printed.splitlines()[-2:]] == [
        ["MyCal", "2", "100.0%"],
        ["FileSystem", "2", "100.0%"],
    ]


def test_each_id_has_a_log_that_resumes(server):
    server.script.append(lambda body: ANSWER)
    ids = "filesystem", MYCAL, "mycal"
    command = "eval", *ids, "--level", 0, "--model", f"m@{server.url}", "--json", "--output", "logs"
    envtune(*command, "--tasks", 1)
    figures = json.loads(envtune(*command, "--tasks", 2, "--resume"))["envs"]
    assert {env_id: own["episodes"] for env_id, own in figures.items()} == {FILE_SYSTEM: 2, MYCAL: 2}
    assert len(server.requests) == 4
    assert sorted(path.name for path in Path("logs").iterdir()) == ["filesystem.jsonl", "mycal.jsonl"]
    assert {line["env"]["id"] for line in lines("logs/mycal.jsonl")} == {MYCAL}


def test_an_env_that_fails_does_not_lose_the_others(server):
    server.script += [ANSWER, 403]
    done = run("eval", "mycal", "math", "--level", 0, "--tasks", 1, "--model", f"m@{server.url}")
    assert (done.returncode, f"m on {MYCAL}" in done.stdout) == (1, True)
    assert "These envs failed, for the reasons above: Math." in done.stderr


def test_a_mistake_in_any_id_shows_before_anything_is_played():
    assert "no env 'nothing'" in envtune("eval", "mycal", "nothing", "--output", "logs", status=1)
    assert not Path("logs").exists()
    assert "Telecom-v0: This env has no" in envtune("eval", "mycal", "telecom", "--variant", "all", status=1)
    shutil.copy("mycal.py", "other_cal.py")
    assert "have the same name" in envtune("eval", "mycal", "other_cal", status=1)


@pytest.mark.parametrize(
    ("env", "domains"), [(["mycal"], {"mycal"}), (MIXED, {"mycal", "filesystem"})], ids=["alone", "mixed"]
)
def test_tasks_are_played_exported_and_played_from_the_file(env, domains):
    assert envtune("play", *env, "--oracle", "--seed", 0).endswith("Success. Progress reward: 1.00\n")
    envtune("export", *env, "--tasks", 3, "--output", "tasks.jsonl")
    assert [set(task["world"]) for task in lines("tasks.jsonl")] == [domains] * 3
    for source in (["--tasks", 3], ["--task-file", "tasks.jsonl"]):
        figures = json.loads(envtune("eval", *env, *source, "--scoring", "complete", "--json"))
        assert (figures["episodes"], figures["success"]["value"]) == (3, 1)


def test_list_audit_and_bench(short_bench):
    assert MYCAL in envtune("list", "mycal")
    assert "no module that registers" in envtune("list", "nothing", status=1)
    policies = json.loads(envtune("audit", "mycal", "--tasks", 2, "--json"))["policies"]
    assert [policies[name]["success"]["value"] for name in ("oracle", "always answer")] == [1, 0]
    assert "\nMyCal " in envtune("bench", "mycal", "--seconds", 0)


def test_hints_are_mined_generated_and_measured(server):
    failing, model = call("get_hour", title="?"), f"m@{server.url}"
    server.script += [failing, ANSWER]
    envtune("eval", "mycal", "--level", 0, "--tasks", 1, "--model", model, "--output", "log.jsonl")
    (group,) = json.loads(envtune("hints", "mine", "log.jsonl", "--json"))
    assert (group["domain"], group["error"]) == ("mycal", "no_event")

    verdict = {"leaks_solution": False, "over_constrains": False, "actionable": True, "clear": True}
    server.script += map(json.dumps, [{"category": "unavailable_resource", "hint": "Look first."}, verdict])
    assert "1 of 1 groups" in envtune(
        "hints", "generate", "log.jsonl", "--generator", model, "--output", "p.toml"
    )

    server.script += [failing, ANSWER, ANSWER]
    flags = "--model", model, "--level", 0, "--failures", 1, "--batch-size", 1, "--pack", "p.toml"
    envtune("hints", "measure", "mycal", *flags, "--output", "pairs.jsonl")
    assert lines("pairs.jsonl")[0]["hinted"]["messages"][0]["content"].endswith("Hint: Look first.")
