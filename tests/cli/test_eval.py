"""`envtune eval` on a mock endpoint, and its figures."""

import json
import subprocess
import threading
from pathlib import Path
from unittest.mock import patch

import pytest

from envtune_gym.agents.chat_policy import ChatPolicy
from envtune_gym.agents.driver import Transcript, play
from envtune_gym.agents.scorecard import scorecard
from envtune_gym.env import turn_failures
from envtune_gym.models.chat_models import ChatSettings
from tests.cli import COMMAND, envtune, run
from tests.helpers import ANSWER, act, ask, call, env_with, scores
from tests.mock_server import TOO_LONG, api_calls, completion

MKDIR = act(("mkdir", {"dir_name": "new"}))


@pytest.fixture
def evaluate(server, tmp_path):
    command = "eval", "math", "--level", 0, "--model", f"m@{server.url}", "--batch-size", 1, "--json"
    return lambda *flags, **options: envtune(*command, "--output", tmp_path / "log.jsonl", *flags, **options)


def test_a_servers_failure_is_counted_apart_and_played_again_on_resuming(evaluate, server, tmp_path):
    server.script += [ANSWER, 403, call("x"), TOO_LONG]
    first = json.loads(evaluate("--tasks", 3))
    assert [first[key] for key in ("episodes", "server_failures", "cut")] == [2, 1, 1]
    log = tmp_path / "log.jsonl"
    assert "sk-secret" not in log.read_text()
    assert server.url not in log.read_text()

    log.write_text(log.read_text() + log.read_text()[:40])  # as a kill would leave it
    server.script += [ANSWER] * 2
    second = json.loads(evaluate("--tasks", 4, "--resume"))
    assert (second["episodes"], second["failed_turns"], "server_failures" in second) == (
        4,
        {"no_call": 3},
        False,
    )
    assert json.loads(evaluate("--tasks", 4, "--resume")) == second
    assert len(server.requests) == 6
    assert "hints=False" in evaluate("--resume", "--hints", status=1)
    assert "never overwritten" in evaluate(status=1)


def test_an_error_inside_a_reply_is_the_servers_and_a_prompt_that_is_too_long_is_cut(server):
    server.script += [b'{"choices": [{"finish_reason": "error", "message": {"content": null}}]}', TOO_LONG]
    policy = ChatPolicy(ChatSettings(model="m", url=server.url, retries=0))
    failed, cut = (play([env_with()], ["only"], policy)[0] for _ in range(2))
    assert [(t.excluded, t.cut, t.steps) for t in (failed, cut)] == [(True, False, []), (False, True, [])]


def test_a_dead_server_stops_the_evaluation(evaluate, server):
    server.script.append(lambda body: 401)
    assert "HTTP 401" in evaluate(status=1)
    assert len(server.requests) == 8


def test_the_table_has_a_row_for_each_variant():
    rows = envtune("eval", "math", "--variant", "all", "--tasks", 8, "--repeats", 2).splitlines()
    assert rows[1].split()[-1] == "pass^2"
    assert [row.split()[:3] for row in rows[2:7]] == [
        *([name, "2", "100.0%"] for name in ("base", "miss_param", "miss_func", "long_context")),
        ["all", "8", "100.0%"],
    ]


def test_pass_k_and_an_interval_that_counts_tasks():
    tries = {
        "multi_turn_base_0": [1, 1, 1],
        "multi_turn_base_1": [1, 1, 0],
        "multi_turn_miss_func_0": [0, 0, 0],
    }
    played = [Transcript(task, 1, [], success=bool(won)) for task, wins in tries.items() for won in wins]
    figures = scorecard(played, 3)
    assert figures["pass_k"] == pytest.approx({"1": 5 / 9, "2": (1 + 1 / 3) / 3, "3": 1 / 3})
    assert [(row["tasks"], row["pass_k"]["3"]) for row in figures["by_variant"].values()] == [(2, 0.5), (1, 0)]
    assert scorecard(played * 9, 3)["success"] == pytest.approx(figures["success"])


def test_why_a_turn_failed():
    env = env_with(
        act(("cat", {"file_name": "a.txt"})), ask("ls"), ask("rm"), *[MKDIR] * 3, max_steps_per_turn=2
    )
    replies = [call("pwd"), ANSWER, ANSWER, call("rm", file_name="z"), ANSWER, ANSWER, call("pwd"), ANSWER]
    scores(env, *replies, call("pwd"), "?")
    assert turn_failures(env) == [
        "missing_result",
        "",
        "did_not_hold_back",
        "no_call",
        "wrong_state",
        "out_of_steps",
    ]


def logged(tmp_path):
    return [json.loads(line) for line in (tmp_path / "log.jsonl").read_text().splitlines()]


def test_a_log_holds_what_went_over_the_wire(evaluate, server, tmp_path):
    server.script += [{**api_calls(("add", '{"a": 1}')), "reasoning": "Hm."}, "Done."]
    flags = "--request", "reasoning_effort=low", "--template-arg", "enable_thinking=False"
    evaluate("--tasks", 1, "--api-tools", "--hints", *flags)
    (line,), body = logged(tmp_path), server.requests[-1][2]
    assert (line["format"], line["env"]["protocol"]) == (2, "messages")
    assert (line["messages"][:-1], line["tools"]) == (body["messages"], body["tools"])
    assert "tool_call>" not in json.dumps(line)
    assert (body["reasoning_effort"], body["chat_template_kwargs"]) == ("low", {"enable_thinking": False})
    assert "request=" in evaluate("--api-tools", "--hints", "--resume", *flags[2:], status=1)
    assert json.loads(envtune("hints", "mine", "--json", tmp_path / "log.jsonl"))[0]["tool"] in ("add", "")


@pytest.mark.parametrize("api_tools", [False, True])
def test_a_released_log_resumes_with_its_own_limit(evaluate, server, tmp_path, api_tools):
    line = json.loads(
        (Path(__file__).parents[1] / "fixtures/episodes-format-1.jsonl").read_text().splitlines()[0]
    )
    env = {"id": "EnvTune/Math-v0", "level": 0} | ({"protocol": "native"} if api_tools else {})
    line |= {"model": "m", "env": env, "task_id": "Math/test/L0/base/0", "max_reply_tokens": 512}
    line |= {"api_tools": api_tools, "hints": False, "split": "test", "seed": 0, "temperature": 0.0}
    line["max_context"] = 32_768
    (tmp_path / "log.jsonl").write_text(json.dumps(line) + "\n")
    server.script.append(ANSWER)
    assert json.loads(evaluate("--tasks", 2, "--resume", *["--api-tools"] * api_tools))["episodes"] == 2
    assert [(body["max_tokens"], "tools" in body) for *_, body in server.requests] == [(512, api_tools)]


def test_a_log_has_one_writer(evaluate, server, tmp_path):
    asked, refused = threading.Event(), threading.Event()
    server.script.append(lambda body: (asked.set(), refused.wait(120), ANSWER)[-1])
    arguments = ["eval", "math", "--level", "0", "--model", f"m@{server.url}", "--tasks", "2", "--resume"]
    with subprocess.Popen([*COMMAND, *arguments, "--output", tmp_path / "log.jsonl"]) as first:
        try:
            assert asked.wait(120)
            assert "Another evaluation is writing" in evaluate("--tasks", 2, "--resume", status=1)
        finally:
            refused.set()
    assert (first.returncode, len(logged(tmp_path))) == (0, 2)
    assert [path.name for path in tmp_path.iterdir()] == ["log.jsonl"]  # and no lock file


@pytest.mark.parametrize(
    ("reply", "failure", "warnings"),
    [
        (
            completion({"content": "<think>Well"}, "length"),
            "reply_cut",
            ["4096 tokens: 1. Raise --max-reply-tokens"],
        ),
        (
            "[add(a=1, b=2)]",
            "out_of_steps",
            ["could not be read: 1", "never made a tool call", "--protocol messages"],
        ),
    ],
    ids=["cut", "unread"],
)
def test_a_score_that_the_settings_caused_comes_with_a_warning(server, reply, failure, warnings):
    server.script.append(reply)
    flags = ["--tasks", "1", "--level", "0", "--protocol", "native", "--max-steps-per-turn", "1", "--json"]
    done = run("eval", "math", "--model", f"m@{server.url}", *flags)
    assert json.loads(done.stdout)["failed_turns"] == {failure: 1}
    assert [warning for warning in warnings if warning not in done.stderr] == []


def test_the_share_of_tasks_whose_tries_differ():
    rewards = {"a": [0, 0], "b": [0, 0.5], "c": [1, 1], "d": [0.1 + 0.2, 0.3]}
    played = [Transcript(task, 1, [], reward=reward) for task, own in rewards.items() for reward in own]
    assert scorecard(played, 2)["reward_variance"]["value"] == 0.25


def test_several_ids_share_one_copy_of_a_local_model(tiny_model):
    from envtune_gym.models.loading import load_model  # the other tests here need no torch

    flags = "--tasks", 1, "--level", 0, "--max-steps-per-turn", 1, "--max-reply-tokens", 2
    with patch("envtune_gym.models.loading.load_model", wraps=load_model) as spy:
        table = envtune("eval", "math", "messaging", "--model", tiny_model, *flags, "--tool-docs", "compact")
    assert "Messaging" in table
    assert "failed" not in table
    assert spy.call_count == 1


def test_fail_fast_asks_for_no_reply_after_a_failed_turn(server, tmp_path):
    tasks = "eval", "messaging", "--level", 2, "--set", "min_turns=3", "--tasks", 2, "--json"
    assert json.loads(envtune(*tasks, "--fail-fast"))["success"]["value"] == 1
    envtune(*tasks, "--output", tmp_path / "whole.jsonl")

    server.script += [ANSWER] * 2
    idle = *tasks, "--model", f"m@{server.url}", "--output", tmp_path / "log.jsonl"
    figures = json.loads(envtune(*idle, "--fail-fast"))
    assert (len(server.requests), figures["success"]["value"], figures["cut"]) == (2, 0, 0)
    assert "fail_fast=True" in envtune(*idle, "--resume", status=1)
    page = tmp_path / "report.html"
    envtune("report", tmp_path / "whole.jsonl", tmp_path / "log.jsonl", "--output", page)
    assert "differ in fail_fast" in page.read_text(encoding="utf-8")
