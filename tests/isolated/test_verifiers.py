"""verifiers' own `vf-eval`, as a real process, against a mock model on loopback."""

import importlib.util
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.helpers import unavailable

if not importlib.util.find_spec("verifiers"):
    unavailable("These tests need the verifiers extra. Run: make test-verifiers")

from tests.isolated.replaying import ROOT, Clumsy, blocks, called, ours, replies, said, words
from tests.mock_server import HANG, LOCAL_SERVER, TOO_LONG

MISTAKES = [called("no_such_tool", {}), called("ls", "{broken"), called("ls", "[1]"), said(""), said("No.")]


def completion(message, finish_reason="stop", tokens=5):
    """verifiers takes only a completion that has every field."""
    choice = {"index": 0, "message": message, "finish_reason": finish_reason}
    usage = {"prompt_tokens": 10, "completion_tokens": tokens, "total_tokens": 10 + tokens}
    head = {"id": "one", "object": "chat.completion", "created": 0, "model": "mock"}
    return json.dumps({**head, "choices": [choice], "usage": usage}).encode()


def script(*transcripts):
    return [completion(reply) for transcript in transcripts for reply in replies(transcript)]


@pytest.fixture
def run(server, tmp_path):
    """Runs a command. The mock also stands for the platform, so an upload would show among its requests."""
    platform = server.url.removesuffix("/v1")
    env = {key: value for key, value in os.environ.items() if not key.startswith("PRIME_")}
    env |= dict.fromkeys(("PRIME_API_BASE_URL", "PRIME_TRACES_URL", "PRIME_INFERENCE_URL"), platform)
    env |= {"PRIME_API_KEY": "made-up", "PYTHONPATH": str(ROOT / "examples")}

    def run(name, *arguments, **more):
        command = [Path(sys.executable).with_name(name), *map(str, arguments)]
        return subprocess.run(
            command, cwd=tmp_path, env=env | more, capture_output=True, text=True, timeout=300
        )

    return run


@pytest.fixture
def evaluate(run, server, tmp_path):
    """Plays tasks one after another, and returns their traces."""

    def evaluate(env_id, *flags, tasks=1, **arguments):
        settings = {"id": "envtune-taskset", "env_id": env_id, "split": "test", **arguments}
        client = {"base_url": server.url, "api_key_var": "OPENAI_API_KEY"}
        (tmp_path / "eval.json").write_text(json.dumps({"env": {"taskset": settings}, "client": client}))
        done = run("vf-eval", "@", "eval.json", "-m", "mock", "-n", tasks, "-c", 1, "--no-rich", *flags)
        assert done.returncode == 0, done.stderr
        assert {path for path, *_ in server.requests} == {"/v1/chat/completions"}
        return traces(tmp_path)

    return evaluate


def traces(folder):
    (file,) = folder.glob("outputs/*/traces.jsonl")
    return [trace for line in file.read_text().splitlines() for trace in json.loads(line)["traces"]]


def assert_same(trace, transcript):
    assert trace["ok"], trace["errors"]
    assert trace["task"]["data"]["id"] == transcript.task_id
    assert trace["rewards"] == {
        "progress": {"score": transcript.reward, "weight": 1},
        "success": {"score": transcript.success, "weight": 0},
        "format": {"score": transcript.format_score, "weight": 0},
    }
    assert trace["metrics"]["cut"] == transcript.cut
    assert trace["info"]["envtune"]["verdicts"] == transcript.verdicts


@pytest.mark.parametrize(
    ("env_id", "arguments"),
    [
        ("filesystem", {"level": 2, "variant": "miss_func", "scoring": "complete"}),
        ("mixed", {"level": 2, "variant": "all", "perturb": ["rename", "flaky", "inject"], "head_start": 1}),
        ("telecom", {"max_steps_per_turn": 16}),
        ("mycal", {}),
        ("BFCL", {}),
    ],
)
def test_the_rewards_are_ours_for_the_same_replies(evaluate, server, request, monkeypatch, env_id, arguments):
    if env_id == "BFCL":
        request.getfixturevalue("bfcl_wheel")
    monkeypatch.chdir(ROOT / "examples")
    expected = [ours(env_id, Clumsy(MISTAKES if seed else (), seed), seed, **arguments) for seed in range(6)]
    assert expected[0].success
    assert len({own.reward for own in expected}) > 1
    assert any(step["reply"] == "malformed" for own in expected for step in own.steps)
    server.script += script(*expected)
    bodies = (body for *_, body in server.requests)
    for trace, transcript in zip(evaluate(env_id, tasks=6, **arguments), expected, strict=True):
        assert_same(trace, transcript)
        tools = transcript.tools
        for at, step in zip(transcript.reply_positions, transcript.steps, strict=True):
            body = next(bodies)
            assert body["tools"] == tools
            assert [m["content"] for m in body["messages"]] == [m["content"] for m in transcript.messages[:at]]
            assert "{broken" not in json.dumps([m.get("tool_calls") for m in body["messages"]])
            tools = step.get("tools", tools)
        assert tools != transcript.tools or arguments.get("variant") != "miss_func"


@pytest.mark.parametrize("cause", ["max_turns", "tokens", "timeout", "full context", "full in mid-reply"])
def test_a_cut_rollout_is_scored_as_it_stands(evaluate, server, cause):
    whole = ours("filesystem", Clumsy(), level=2)
    most = len(whole.steps) - 1
    expected = ours("filesystem", Clumsy(most=most), level=2)
    assert 0 < expected.reward < 1
    flags, last = {
        "max_turns": (["--env.agent.max-turns", most], script(whole)[-1]),
        "tokens": (["--env.agent.max-output-tokens", 5 * most], script(whole)[-1]),
        "timeout": (["--env.agent.timeout.rollout", 20], HANG),
        "full context": ([], TOO_LONG),
        "full in mid-reply": (["--sampling.max-tokens", 100], completion(replies(whole)[-1], "length")),
    }[cause]
    server.script += [*script(expected), last]
    assert_same(*evaluate("filesystem", *flags, level=2), expected)


def test_a_reply_that_is_cut_at_its_own_limit_is_played(evaluate, server):
    expected = ours("math", Clumsy(), level=0)
    server.script += [completion(reply, "length") for reply in replies(expected)]
    assert_same(*evaluate("math", "--sampling.max-tokens", 5, level=0), expected)


def test_a_cleared_context_is_gone_from_the_prompt(evaluate, server, bfcl_wheel):
    expected = ours("BFCLMemory", Clumsy(), store="rec_sum")
    server.script += script(expected)
    assert_same(*evaluate("BFCLMemory", store="rec_sum"), expected)
    assert [message["role"] for message in server.requests[-1][2]["messages"]] == ["system", "user"]


def test_a_failure_of_the_server_or_the_users_model_gives_no_reward(evaluate, server):
    server.script += [(401, "The agent's server"), completion(said("Hello?")), (401, "The user's server")]
    first, second = evaluate("telecom", tasks=2, user=f"customer@{server.url}")
    for trace, cause in ((first, "The agent's server"), (second, "The user's server")):
        assert (trace["ok"], trace["rewards"]) == (False, {})
        assert cause in trace["errors"][0]["message"]


def test_rollouts_at_once_keep_to_their_own_episodes(run, server, tmp_path):
    expected = [ours("filesystem", Clumsy(), seed, level=2) for seed in range(8)]
    by_prompt = {
        json.dumps([m["content"] for m in own.messages[:at]]): own.messages[at]
        for own in expected
        for at in own.reply_positions
    }
    server.socket.listen(128)
    server.script.append(
        lambda body: completion(by_prompt[json.dumps([m["content"] for m in body["messages"]])])
    )
    flags = "--env.taskset.env-id filesystem --env.taskset.level 2 --env.taskset.split test -n 8 -r 3"
    client = f"--client.base-url {server.url} --client.api-key-var OPENAI_API_KEY"
    assert run("vf-eval", "envtune-taskset", *flags.split(), *client.split()).returncode == 0
    assert [trace["rewards"]["success"]["score"] for trace in traces(tmp_path)] == [1] * 24


def test_a_weight_and_the_system_prompt_can_be_set(evaluate, server, tmp_path):
    (tmp_path / "prompt.txt").write_text("Be brief.")
    server.script += script(ours("math", Clumsy(), level=0))
    (trace,) = evaluate(
        "math", "--env.taskset.task.rewards.success.weight", 2, level=0, system_prompt="prompt.txt"
    )
    assert trace["rewards"]["success"] == {"score": 1, "weight": 2}
    assert {body["messages"][0]["content"] for *_, body in server.requests} == {"Be brief."}


@pytest.mark.parametrize(
    ("flags", "message"),
    [(["--env.taskset.env-id", "nope"], "There is no env"), (["--env.taskset.level", 9], "level=9")],
)
def test_a_wrong_setting_gets_a_message(run, flags, message):
    done = run("vf-eval", "envtune-taskset", "-n", 1, *flags, COLUMNS="300")
    assert done.returncode
    assert message in done.stdout + done.stderr
    assert "Traceback" not in done.stderr


def example(server):
    return [word.replace(LOCAL_SERVER, server.url) for word in words(blocks("verifiers.md", "sh")[1])]


def test_the_manuals_example(run, server, tmp_path):
    expected = [ours("messaging", Clumsy(), seed, level=0, scoring="complete") for seed in range(2)]
    left = {own.messages[1]["content"]: script(own) for own in expected}
    server.script.append(lambda body: left[body["messages"][1]["content"]].pop(0))
    done = run(*example(server))
    assert done.returncode == 0, done.stderr
    by_id = {trace["task"]["data"]["id"]: trace for trace in traces(tmp_path)}
    for transcript in expected:
        assert_same(by_id[transcript.task_id], transcript)


@pytest.mark.parametrize("asked", [{}, {"PRIME_RUNS_MODE": "online"}])
def test_nothing_is_uploaded_unless_asked_for(run, server, asked):
    server.script.append(lambda body: completion(said("No.")) if "messages" in body else 401)
    done = run(*(word for word in example(server) if word != "--no-push"), **asked)
    assert done.returncode == 0, done.stderr
    assert any(path != "/v1/chat/completions" for path, *_ in server.requests) == bool(asked)
