"""`envtune eval` on a mock endpoint, and its figures."""

import json

import pytest

from envtune_gym.agents.api_tools import ApiToolsPolicy
from envtune_gym.agents.chat_policy import ChatPolicy
from envtune_gym.agents.driver import Transcript, play
from envtune_gym.agents.scorecard import scorecard
from envtune_gym.env import turn_failures
from envtune_gym.models.chat_models import ChatSettings
from tests.cli import envtune
from tests.helpers import ANSWER, act, ask, call, env_with, scores
from tests.mock_server import TOO_LONG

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
    assert [(t.spoiled, t.cut, t.steps) for t in (failed, cut)] == [(True, False, []), (False, True, [])]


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


def api_calls(*calls):
    return {"tool_calls": [{"function": {"name": name, "arguments": arguments}} for name, arguments in calls]}


def test_the_apis_own_tool_calling(server):
    env = env_with(ask("mkdir"), act(("mkdir", {"dir_name": "new"}), reveals=["mkdir"]), protocol="native")
    unparsed = '<tool_call>{"name": "rm", "arguments": {"file_name": "a.txt"}}</tool_call>'
    broken, good = api_calls(("pwd", ""), ("ls", "{")), api_calls(("pwd", {}), ("mkdir", '{"dir_name": "new"}'))
    server.script += [unparsed, broken, good, "Done."]
    (transcript,) = play([env], ["only"], ApiToolsPolicy(ChatSettings(model="m", url=server.url)))
    assert transcript.success
    assert [step["reply"] for step in transcript.steps] == ["answer", "malformed", "tool_call", "answer"]

    first, last = server.requests[0][2], server.requests[-1][2]
    assert [schema["function"]["name"] for schema in last["tools"] if schema not in first["tools"]] == ["mkdir"]
    assert first["tools"] == env.reset()[1]["tools"]
    assert "tool_call" not in json.dumps(first["messages"])
    assert "parameters" not in json.dumps(last["messages"])
    roles = "system user assistant user assistant tool tool assistant tool tool"
    assert [message["role"] for message in last["messages"]] == roles.split()
    made = [made for message in last["messages"] for made in message.get("tool_calls", ())]
    assert [one["id"] for one in made] == [m["tool_call_id"] for m in last["messages"] if m["role"] == "tool"]
    assert len({one["id"] for one in made}) == 4
    assert all(isinstance(json.loads(one["function"]["arguments"]), dict) for one in made)
