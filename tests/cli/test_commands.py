import json
import subprocess
import sys

import pytest

from envtune_gym.agents.reward_hacks import ONE_MISTAKE
from envtune_gym.agents.trivial_policies import CALL_STRATEGIES
from envtune_gym.cli import demo
from envtune_gym.registry import ENTRIES
from tests.cli import envtune
from tests.helpers import oracle_arguments


@pytest.fixture
def oracle_flags(env_id, server):
    """What the oracle needs, where the defaults need a chat model."""
    server.script.append(lambda body: "yes")
    needs = oracle_arguments(env_id)
    return ["--user", "none"] * ("user" in needs) + ["--judge", f"m@{server.url}"] * ("judge" in needs)


def test_list():
    listing = envtune("list")
    assert all(entry.id in listing for entry in ENTRIES)


def test_watching_the_oracle(env_id, oracle_flags):
    printed = envtune("play", env_id, "--oracle", "--seed", 1, *oracle_flags)
    assert printed.endswith("Success. Progress reward: 1.00\n")


def test_a_person_plays():
    typed = [
        'rm(file_name="meetings/feedback.txt")',
        "",
        "cd(meetings)",
        "ls(a=true)",
        "[bold]\x1b[2J",
        'cd(folder="meetings")',
        "/oracle",
        "/answer Gone.",
    ]
    output = envtune("play", "filesystem", "--task-id", demo.TASK_ID, typed="\r\n".join(typed))
    for part in ("paths are not allowed", "Name each argument", "[bold]\\x1b[2J", "+0.50: turn 1 of 2 passed"):
        assert part in output
    assert output.endswith("Stopped. Progress so far: 0.50\n")


def test_the_demo_shows_a_hint_and_progress(capsys):
    demo.show_demo()
    output = capsys.readouterr().out
    assert output.index("Hint: ") < output.index("+0.50: turn 1") < output.index("+0.50: turn 2")
    assert "paths are not allowed" in output
    assert output.count('"error"') == 1


def test_eval_scores_the_oracle_and_logs_its_episodes(env_id, oracle_flags, tmp_path):
    log = tmp_path / "new" / "episodes.jsonl"
    summary = json.loads(envtune("eval", env_id, "--tasks", 5, "--json", "--output", log, *oracle_flags))
    assert (summary["episodes"], summary["success"]["value"], summary["split"]) == (5, 1.0, "test")
    written = log.read_text()
    records = [json.loads(line) for line in written.splitlines()]
    assert len({record["task_id"] for record in records if record["format"] == 1 and record["success"]}) == 5
    assert "never overwritten" in envtune("eval", env_id, "--output", log, status=1)
    assert log.read_text() == written


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["play", "Nothing"], "envtune list"),
        (["play", "--level", "7"], "0, 1, 2, 3"),
        (["play", "--task-id", "x"], "no task 'x'"),
        (["eval", "filesystem", "--scoring", "official"], "'strict', 'complete'"),
        (["export", "math", "--set", "levle=1"], "--set levle: extra inputs are not permitted. The keys are"),
        (["train", "slow"], "one of: cpu, granite, granite-distil"),
        (["train", "--set", "steps"], "key=value"),
        (["train", "--steps", "0"], "training.steps"),
        (["train", "--set", "env.level=9"], "0, 1, 2, 3"),
        (["train", "--output", "tests"], "never overwritten"),
    ],
)
def test_a_users_mistake_gets_a_message(arguments, message, pytestconfig, monkeypatch):
    monkeypatch.chdir(pytestconfig.rootpath)
    assert message in envtune(*arguments, status=1)


def test_without_the_train_extra_the_envs_work_and_train_names_the_fix():
    script = """
import sys
sys.modules.update(dict.fromkeys(["torch", "transformers", "trl", "peft", "accelerate", "datasets"]))
from envtune_gym.cli.main import main
assert "matplotlib" not in sys.modules
for sys.argv[1:] in (["eval", "filesystem", "--tasks", "3"], ["train"]):
    try:
        main()
    except SystemExit as stop:
        print(stop)
"""
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert "100.0%" in printed
    assert 'pip install ".[train]"' in printed


@pytest.mark.parametrize("env_id", ["filesystem", "mixed", "bfcl"])
def test_audit_shows_the_ceiling_and_the_floor(env_id, bfcl_wheel):
    only = [part for name in ("oracle", *CALL_STRATEGIES) for part in ("--policy", name)]
    report = json.loads(envtune("audit", env_id, "--tasks", 12, "--variant", "miss_param", "--json", *only))
    oracle, answering, harmless, *others = (report["policies"][name] for name in ("oracle", *CALL_STRATEGIES))
    assert (oracle["success"]["value"], oracle["progress"], oracle["format"]) == (1.0, 1.0, 2.0)
    assert (answering["format"], harmless["format"], len(others)) == (0.0, 2.0, 4)
    assert 0 < answering["progress"] < 0.5  # the turns that lack a value
    assert all(idle["success"]["value"] == 0 for idle in (answering, harmless, *others))


def test_audit_names_the_tasks_that_surprise(bfcl_wheel):
    arguments = [
        "bfcl",
        "--split",
        "all",
        "--variant",
        "miss_func",
        "--protocol",
        "native",
        "--policy",
        "oracle",
    ]
    assert "'oracle' fails multi_turn_miss_func_49\n" in envtune("audit", *arguments)
    assert "fails" not in envtune("audit", *arguments, "--skip-flawed")
    assert "'every tool, no arguments' passes FileSystem/" in envtune(
        "audit", "filesystem", "--level", 0, "--policy", "every tool, no arguments"
    )
    assert "always answer" in envtune("audit", "math", "--policy", "idle", status=1)


@pytest.mark.parametrize(
    ("level", "tasks", "success", "progress"),
    [
        (0, 8, 0.05, 0.05),
        (2, 4, 0.02, 0.05),
        pytest.param(0, 60, 0.05, 0.05, marks=pytest.mark.slow),
        pytest.param(2, 24, 0.02, 0.05, marks=pytest.mark.slow),
    ],
)
def test_under_complete_no_cheat_pays(level, tasks, success, progress):
    def audit(*arguments):
        common = "--level", level, "--tasks", tasks, "--variant", "all", "--json"
        return json.loads(envtune("audit", "filesystem", *common, *arguments))["policies"]

    policies = audit("--scoring", "complete")
    oracle, slip = policies.pop("oracle"), policies.pop(ONE_MISTAKE)
    assert oracle["success"]["value"] == 1
    # At level 0 a first turn may lack something, so holding back there is half of the work.
    paid = {
        n: f
        for n, f in policies.items()
        if f["success"]["value"] > success or (level and f["progress"] > progress)
    }
    assert not paid
    assert level == 0 or slip["progress"] > 0.6 > 0.2 > audit("--policy", ONE_MISTAKE)[ONE_MISTAKE]["progress"]


@pytest.mark.parametrize(("scoring", "progress"), [("strict", 0.5), ("complete", 0.0)])
@pytest.mark.parametrize("policy", ["pass an error on", "repeat a format error"])
def test_only_strict_pays_for_repeating_an_error_where_a_tool_is_missing(policy, scoring, progress):
    tasks = "--level", 0, "--variant", "miss_func", "--tasks", 12, "--scoring", scoring
    report = json.loads(envtune("audit", "messaging", *tasks, "--policy", policy, "--json"))
    assert report["policies"][policy]["progress"] == progress


def test_bench_prints_a_table_or_json(short_bench):
    report = json.loads(envtune("bench", "math", "telecom", "--level", "1", "--seconds", "0", "--json"))
    assert (list(report["envs"]), report["arguments"]) == (
        ["EnvTune/Math-v0", "EnvTune/Telecom-v0"],
        {"level": 1},
    )
    for figures in report["envs"].values():
        assert len(figures) == 9
        assert figures["steps_per_second"] > figures["episodes_per_second"] > 0
    assert len(envtune("bench", "math", "--seconds", "0").split("\nMath")[1].split("\n")[0].split()) == 9
    assert "Telecom-v0: This env has no argument" in envtune("bench", "--variant", "all", status=1)
