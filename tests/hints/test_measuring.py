"""`envtune hints measure`, with agents whose response to a hint is known."""

import json
from functools import partial

import pytest

from envtune_gym.hints.pipeline.measuring import HintTrial, summarize
from envtune_gym.task_files.schema import FORMAT
from tests.cli import envtune, run
from tests.helpers import ANSWER, Replies, act, call, env_with, reply
from tests.mock_server import TOO_LONG

WRITE = call("echo", content="hi", file_name="new.txt")
REPAIR = reply(("touch", {"file_name": "new.txt"}), ("echo", {"content": "hi", "file_name": "new.txt"}))
TURN = act(("touch", {"file_name": "new.txt"}), ("echo", {"content": "hi", "file_name": "new.txt"}))


def agent(body):
    """A hint sets it right about writing, and throws it off about paths."""
    request, last = body["messages"][1]["content"], body["messages"][-1]["content"]
    if len(body["messages"]) == 2:
        return {"write": WRITE, "path": call("cat", file_name="a/b"), "fine": REPAIR}[request]
    return REPAIR if "error" in last and ("Hint:" in last) == (request == "write") else ANSWER


@pytest.fixture
def measure(server, tmp_path):
    calls = [{"name": made.name, "arguments": made.arguments} for made in TURN.calls]
    world = {"filesystem": {"root_name": "home", "root": {}}}
    tasks = (
        {"format": FORMAT, "id": f"t{number}", "world": world, "turns": [{"request": request, "calls": calls}]}
        for number, request in enumerate(["write"] * 12 + ["path"] * 6 + ["fine"] * 2)
    )
    (tmp_path / "tasks.jsonl").write_text("".join(json.dumps(task) + "\n" for task in tasks))
    server.script.append(agent)
    command = (
        "hints",
        "measure",
        "filesystem",
        "--task-file",
        tmp_path / "tasks.jsonl",
        "--model",
        f"m@{server.url}",
    )
    return partial(envtune, *command, "--batch-size", 4)


def test_help_and_harm_show_by_category(measure, tmp_path):
    report = json.loads(measure("--json", "--output", tmp_path / "pairs.jsonl"))
    assert (report["tasks"], report["all"]["failures"]) == (20, 18)
    assert report["all"]["recovered"]["change"]["value"] == pytest.approx((12 - 6) / 18)
    helped, harmed = (report["by_category"][name] for name in ("missing_dependency", "parameter_constraint"))
    for name in ("recovered", "next_works"):
        assert [estimate["value"] for estimate in helped[name].values()] == [0, 1, 1]
        assert harmed[name]["change"]["high"] < 0 < helped[name]["change"]["low"]

    pairs = [json.loads(line) for line in (tmp_path / "pairs.jsonl").read_text().splitlines()]
    assert len({pair["task_id"] for pair in pairs}) == 18
    for pair in pairs:
        assert pair["hinted"]["messages"][0]["content"].startswith(
            pair["bare"]["messages"][0]["content"] + "\nHint"
        )
        assert "Hint" not in json.dumps([pair["history"], pair["bare"]])
    assert "never overwritten" in measure("--output", tmp_path / "pairs.jsonl", status=1)


def test_a_pack_is_measured_on_its_own_failures(measure, tmp_path):
    (tmp_path / "p.toml").write_text(
        'format = 1\n[path_not_allowed]\ncategory = "format_mismatch"\nhint = "No."'
    )
    table = measure("--pack", tmp_path / "p.toml", "--failures", 5)
    assert "5 failures" in table
    assert [line.split()[:5] for line in table.splitlines() if "format_mismatch" in line] == [
        ["format_mismatch", "5", "100.0%", "0.0%", "-100.0"]
    ] * 2


def test_the_tasks_can_be_limited_so_that_two_models_play_the_same(measure):
    report = json.loads(measure("--json", "--tasks", 7))
    assert report["tasks"] == 7
    assert 5 <= report["all"]["failures"] <= 7


def test_without_a_step_to_recover_in_nothing_is_measured(measure):
    assert "more steps a turn" in measure("--max-steps-per-turn", 1, status=1)


def test_no_reply_is_asked_for_where_a_failure_could_not_count(measure, server):
    assert json.loads(measure("--json", "--max-steps-per-turn", 2))["all"]["failures"] == 18
    assert len(server.requests) == 20 + 2 * 18


def test_a_pair_that_outgrows_the_context_is_left_out(measure, server):
    server.script[0] = lambda body: TOO_LONG if "is a path" in body["messages"][-1]["content"] else agent(body)
    report = json.loads(measure("--json"))
    assert (report["all"]["failures"], report["cut"]) == (12, 6)


def test_a_server_that_fails_in_mid_run_leaves_the_figures_so_far(measure, server):
    server.script[0] = lambda body: 403 if len(server.requests) > 45 else agent(body)
    done = run(*measure.args)
    assert (done.returncode, "HTTP 403" in done.stderr, "failures in" in done.stdout) == (1, True, True)


def test_only_the_first_failed_calls_hint_sets_the_arms_apart():
    mistakes = reply(("ls", {}), ("cd", {"folder": ".."}), ("x", {}))
    policy = Replies(REPAIR, ANSWER, "malformed", mistakes, call("y"), ANSWER)
    (pair,) = HintTrial(lambda: env_with(TURN, act(("ls", {}))), policy).run(["only"], 9)
    assert (pair.turn, pair.error, pair.category) == (1, "already_at_top", "state_prerequisite")
    assert ["Hint" in message["content"] for message in pair.hinted.messages[:5]] == [0, 1, 0, 0, 0]
    assert "Hint" not in json.dumps(pair.history)
    figures = summarize([pair])["all"]
    assert (figures["recovered"]["hinted"]["value"], figures["next_works"]["hinted"]["value"]) == (1, 0)


def test_a_failure_after_a_lost_turn_does_not_count():
    assert HintTrial(lambda: env_with(TURN, TURN), Replies(ANSWER, call("x"))).run(["only"], 9) == []


def test_eval_plays_a_model_behind_an_endpoint(server):
    server.script += [call("ls"), ANSWER]
    envtune("eval", "filesystem", "--level", 0, "--tasks", 1, "--model", f"m@{server.url}", "--like", "quick")
    body = server.requests[-1][2]
    assert [message["role"] for message in body["messages"]] == ["system", *["user", "assistant"] * 2, "user"]
    assert (body["max_tokens"], body["temperature"]) == (60, 0)
    assert "hello.txt" in body["messages"][1]["content"]
