"""`envtune eval --like-leaderboard`, by what a server is sent."""

import ast
import copy
import json
import zipfile
from unittest.mock import Mock

import pytest

from envtune_gym.agents import evaluation
from envtune_gym.agents.settings import EnvSettings
from envtune_gym.suites.bfcl.data import load_data, read_records
from envtune_gym.suites.bfcl.leaderboard import LeaderboardPrompt
from envtune_gym.suites.bfcl.simulators.multi_turn import SIMULATORS
from tests.cli import envtune

pytestmark = pytest.mark.usefixtures("bfcl_wheel")


@pytest.fixture
def upstream(bfcl_wheel):
    """Upstream's own functions that prepare tools. Their modules need too much to be imported whole."""
    wanted = {
        "constants/type_mappings.py": ["GORILLA_TO_OPENAPI"],
        "constants/default_prompts.py": [
            "DEFAULT_USER_PROMPT_FOR_ADDITIONAL_FUNCTION_FC",
            "MAXIMUM_STEP_LIMIT",
        ],
        "model_handler/utils.py": ["_cast_to_openai_type", "convert_to_tool"],
        "utils.py": ["_get_language_specific_hint", "_func_doc_language_specific_pre_processing"],
    }
    names = {"copy": copy, "ModelStyle": Mock(), "is_java": lambda _: False, "is_js": lambda _: False}
    with zipfile.ZipFile(bfcl_wheel) as archive:
        for file, own in wanted.items():
            for node in ast.parse(archive.read(f"bfcl_eval/{file}")).body:
                if (node.targets[0].id if isinstance(node, ast.Assign) else getattr(node, "name", "")) in own:
                    exec(ast.unparse(node), names)  # noqa: S102 (the wheel is pinned by its hash)
    return names


def upstreams_tools(upstream, task_id):
    """The tools at the start of a task, and at its end."""
    entry = load_data().entries[task_id]
    files = (read_records(f"multi_turn_func_doc/{SIMULATORS[name].docs}") for name in entry["involved_classes"])
    docs = {doc["name"]: copy.deepcopy(doc) for file in files for doc in file}
    later = [docs.pop(name) for names in entry.get("missed_function", {}).values() for name in names]
    first = upstream["_func_doc_language_specific_pre_processing"]([*docs.values()], "multi_turn_base")
    style = upstream["ModelStyle"].OPENAI_COMPLETIONS
    return [
        upstream["convert_to_tool"](own, upstream["GORILLA_TO_OPENAPI"], style)
        for own in (first, first + later)
    ]


def test_every_tool_is_written_as_upstream_writes_it(upstream, sweep):
    env = LeaderboardPrompt(EnvSettings(id="BFCL", protocol="messages").make("all"))
    for number in range(0, 200, 200 // sweep(200, quick=10)):
        task_id = f"multi_turn_miss_func_{number}"
        assert json.dumps(env.reset(options={"task_id": task_id})[1]["tools"]) == json.dumps(
            upstreams_tools(upstream, task_id)[0]
        )


def test_what_a_server_is_sent(upstream, server, monkeypatch, tmp_path):
    task_id, log = "multi_turn_miss_func_0", tmp_path / "log.jsonl"
    monkeypatch.setattr(evaluation, "choose_tasks", lambda env, count: [task_id])
    server.script.append(lambda body: "No.")
    arguments = "eval", "--model", f"m@{server.url}", "--output", log
    figures = json.loads(envtune(*arguments, "--like-leaderboard", "--scoring", "Official", "--json"))
    assert figures["env"]["max_steps_per_turn"] == upstream["MAXIMUM_STEP_LIMIT"]

    first, *_, last = (body for _, _, body in server.requests)
    entry = load_data().entries[task_id]
    assert (first["temperature"], first["messages"]) == (0.001, entry["question"][0])
    assert [first["tools"], last["tools"]] == upstreams_tools(upstream, task_id)
    more = [{"role": "user", "content": upstream["DEFAULT_USER_PROMPT_FOR_ADDITIONAL_FUNCTION_FC"]}]
    assert last["messages"][::2] == [message for turn in entry["question"] for message in turn or more]

    envtune("report", log, "--output", tmp_path / "report.html")
    assert "<b>reference</b>" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_task_without_a_result_counts_as_failed(monkeypatch):
    ids = ["multi_turn_base_0", "multi_turn_base_1", "multi_turn_long_context_0"]
    monkeypatch.setattr(evaluation, "choose_tasks", lambda env, count: ids)
    scores = json.loads(envtune("eval", "bfcl", "--like-leaderboard", "--json"))["leaderboard"]
    expected = {"overall": 3 / 800, "base": 0.01, "miss_param": 0, "miss_func": 0, "long_context": 0.005}
    assert scores == pytest.approx(expected)


def test_a_sample_is_not_scored_out_of_800():
    arguments = "eval", "--like-leaderboard", "--tasks", "5"
    figures = json.loads(envtune(*arguments, "--json"))
    assert (figures["tasks"], figures["success"]["value"]) == (5, 1.0)
    assert "leaderboard" not in figures
    assert "This is a sample" in envtune(*arguments)


def test_a_sample_can_be_enlarged(tmp_path):
    arguments = "eval", "--like-leaderboard", "--output", tmp_path / "log.jsonl", "--resume", "--tasks"
    envtune(*arguments, "3")
    envtune(*arguments, "5")
    assert len((tmp_path / "log.jsonl").read_text(encoding="utf-8").splitlines()) == 5


@pytest.mark.slow
def test_the_oracle_passes_all_800():
    said = " ".join(envtune("eval", "--like-leaderboard").split())
    assert "all 800 100.0%" in said
    assert "(FC): 100.00%" in said


@pytest.mark.parametrize(
    "flag",
    [
        "--split test",
        "--scoring strict",
        "--protocol tags",
        "--skip-flawed",
        "--hints",
        "--repeats 2",
        "--temperature 1",
        "--max-reply-tokens 9",
        "--set max_calls=1",
        "--suite paper",
        "--like quick",
    ],
)
def test_a_flag_that_contradicts_it_is_refused(flag):
    assert f"Leave out {flag.split()[0]}," in envtune("eval", "--like-leaderboard", *flag.split(), status=1)


def test_another_id_is_refused():
    assert "Name bfcl" in envtune("eval", "math", "--like-leaderboard", status=1)
