"""A chat model as the customer, against a mock server on the loopback interface."""

import copy
import json
import pickle

import gymnasium as gym
import pytest

from envtune_gym import EnvTuneError, UsageError
from envtune_gym.agents.driver import Oracle, Transcript, play
from envtune_gym.agents.evaluation import summarize
from envtune_gym.wrappers import ProgressReward
from tests.cli import envtune
from tests.helpers import call
from tests.mock_server import HANG
from tests.telecom.cases import say

LOOK = '<tool_call>{"name": "check_sim_status", "arguments": {}}</tool_call>'


def with_user(user):
    env = ProgressReward(gym.make("EnvTune/Telecom-v0", user=user))
    env.reset(seed=0)
    return env


def served(server, *script, **settings):
    server.script += script
    return with_user({"model": "m", "url": server.url, "retries": 2, **settings})


def test_the_user_acts_and_the_agent_hears_only_what_they_say(server):
    server.script += [LOOK, "<think>Hm.</think>It looks fine.", "Bye! ###STOP###"]
    env = with_user(f"org/m@{server.url}/")
    env.step(call("get_customer_by_id", customer_id="agents-secret"))
    observation, _, terminated, _, info = env.step(say("Check your SIM."))
    assert (observation, terminated, info["calls"]) == ("It looks fine.", False, [])
    assert [made["name"] for made in info["user_calls"]] == ["check_sim_status"]
    assert env.step(say("Good."))[::2][:2] == ("Bye!", True)

    path, key, body = server.requests[-1]
    assert (path, key, body["model"]) == ("/v1/chat/completions", "Bearer sk-secret", "org/m")
    assert [message["role"] for message in body["messages"]] == ["system", *["user", "assistant"] * 3, "user"]
    assert "sim_status" in body["messages"][5]["content"]
    assert "agents-secret" not in json.dumps(body)
    assert "sk-secret" not in env.spec.to_json()


@pytest.mark.parametrize(
    ("parting", "ends"),
    [
        ("###STOP###", True),
        ("No, that's all. Thank you, goodbye! ###STOP###", True),
        ("Yes, go ahead. ###STOP###", False),
        ("###STOP### Thanks.", False),
        ("Add the 2 GB, bye. ###STOP###", False),
        ("Get me a person. ###TRANSFER###", False),
        ("Sí. ###OUT-OF-SCOPE###", False),
    ],
)
def test_the_agent_may_act_on_a_users_last_words(parting, ends):
    asked = []
    env = with_user(lambda messages: asked.append(messages) or parting)
    assert env.step(say("Shall I?"))[2] == ends
    if not ends:
        assert not env.step(call("get_customer_by_id", customer_id="C1"))[2]
        assert env.step(say("Anything else?"))[2]
    assert len(asked) == 1


def test_the_user_cannot_use_the_carriers_tools(server):
    env = served(server, LOOK.replace("check_sim_status", "transfer_to_human_agents"), "Oh.")
    assert env.step(say("Hi"))[4]["user_calls"][0]["error"] == "unknown_tool"


@pytest.mark.parametrize(
    ("trouble", "waits"),
    [
        ([429, 503], [7, 0.001]),
        ([HANG], [pytest.approx(0.5, abs=0.2)]),
        ([b"<html>", b'{"choices": []}'], [1, 2]),
        ([None, "<tool_call>{"], []),
    ],
    ids=["rate limit", "time-out", "rubbish", "unreadable"],
)
def test_trouble_is_tried_again(server, trouble, waits):
    env = served(server, *trouble, "Hello?", timeout=1 if HANG in trouble else 60)
    assert (env.step(say("Hi"))[0], server.waits) == ("Hello?", waits)


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ([500] * 3, "HTTP 500 .* after 3 tries"),
        ([401], r"HTTP 401 \(Refused Bearer \[key\]\)"),
        ([302], "HTTP 302"),
        ([""] * 3, "3 unreadable replies"),
        ([LOOK] * 12, "never spoke"),
    ],
    ids=["server error", "wrong key", "redirect", "empty", "endless calls"],
)
def test_a_failure_of_the_user_truncates_the_episode_without_a_score(server, script, cause, caplog):
    env = served(server, *script)
    _, reward, terminated, truncated, info = env.step(say("Hi"))
    assert (reward, terminated, truncated, info["turn_scores"]) == (0.0, False, True, [])
    assert len(server.requests) == len(script)
    with pytest.raises(EnvTuneError, match=cause):
        summarize([Transcript("t", 1, [], user_error=info["user_error"])])
    assert info["user_error"] in caplog.text
    assert "sk-secret" not in caplog.text
    assert env.reset(seed=0)[1]["user_error"] == ""


def test_evaluation_leaves_such_episodes_out():
    failing = with_user(lambda messages: 1 / 0)
    solved, failed = (play([env], ["Telecom/train/L2/0"], Oracle())[0] for env in (with_user("none"), failing))
    assert "ZeroDivisionError" in failed.user_error
    summary = summarize([solved, failed])
    assert (summary["episodes"], summary["success"]["value"], summary["user_failures"]) == (1, 1.0, 1)


@pytest.mark.parametrize("fork", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_fork_has_a_conversation_of_its_own(server, fork):
    env = served(server, "One", "Two", "Three")
    env.step(say("First"))
    fork(env).step(say("Only in the fork"))
    env.step(say("Second"))
    heard = [message["content"] for message in server.requests[-1][2]["messages"][3:]]
    assert heard == ["Agent: First", "One", "Agent: Second"]


def test_on_the_command_line(server):
    server.script += [404]
    message = envtune("eval", "telecom", "--tasks", 1, "--user", f"m@{server.url}", status=1)
    assert "The user's model failed in every episode" in message
    server.script += [404] * 20
    assert "nothing to audit" in envtune(
        "audit", "telecom", "--tasks", 1, "--user", f"m@{server.url}", status=1
    )


@pytest.mark.parametrize(
    ("user", "message"),
    [
        ("gpt-4.1", "MODEL@URL"),
        ("m@http://127.0.0.1:port/v1", "like http://localhost"),
        ("http://localhost/v1", "MODEL@URL"),
        (None, "'scripted', 'none'"),
        ({"model": "m", "base_url": "x"}, "The keys are: model, url"),
        ({"model": "m", "url": "file:///etc"}, "like http://localhost"),
    ],
)
def test_a_wrong_user_is_explained(user, message):
    with pytest.raises(UsageError, match=message):
        gym.make("EnvTune/Telecom-v0", user=user)


def test_a_local_model(tiny_model):
    env = with_user({"model": tiny_model, "max_tokens": 8})
    fork = copy.deepcopy(env)
    observation, _, _, truncated, _ = env.step(say("Hi"))
    assert (bool(observation), truncated) == (True, False)
    assert fork.step(say("Hi"))[0] == observation
    slow = with_user({"model": tiny_model, "timeout": 1e-6})
    assert "Raise the timeout" in slow.step(say("Hi"))[4]["user_error"]
