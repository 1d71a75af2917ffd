"""A judge that fails on some episodes: the exit status, and what `--resume` redoes."""

import json

import pytest

from envtune_gym.agents.driver import play
from envtune_gym.agents.rejudging import awaits_judge, rejudged
from envtune_gym.wrappers import ActionableFeedback, ProgressReward
from tests.cli import envtune
from tests.helpers import RepliesThenOracle
from tests.suites.common import answer, make


def test_resuming_asks_only_the_judge(server, tmp_path):
    make("Tau2Retail")
    refused = []

    def respond(body):
        if body["model"] == "user":
            return "Yes, go ahead. ###STOP###"
        question = body["messages"][-1]["content"]
        if refusing and (not refused or question in refused):
            refused.append(question)
            return 403
        return "yes"

    server.script.append(respond)
    log, refusing = tmp_path / "log.jsonl", True
    arguments = "eval", "tau2retail", "--tasks", 6, "--repeats", 2, "--output", log, "--resume", "--json"
    arguments += "--user", f"user@{server.url}", "--judge", f"judge@{server.url}"
    assert "The judge failed on 2 of the episodes" in envtune(*arguments, status=3)
    first = [json.loads(line) for line in log.read_text().splitlines()]

    server.requests.clear()
    assert "Add --resume" in envtune(*arguments, status=3)
    assert [body["model"] for *_, body in server.requests] == ["judge"] * 2

    refusing = False
    server.requests.clear()
    figures = json.loads(envtune(*arguments))
    assert (figures["episodes"], figures["success"]["value"], figures["user_failures"]) == (12, 1, 0)
    assert {body["model"] for *_, body in server.requests} == {"judge"}
    assert server.requests[0][2]["messages"][-1]["content"] == refused[0]
    last = [json.loads(line) for line in log.read_text().splitlines()]
    assert [line["messages"] for line in last] == [line["messages"] for line in first]


def test_a_user_that_fails_at_times_gives_that_status_too(server):
    make("Tau2Airline")
    server.script += [403, "###STOP###"]
    message = envtune("eval", "tau2airline", "--tasks", 2, "--user", f"m@{server.url}", status=3)
    assert "The user's model failed in 1 of the episodes" in message


@pytest.mark.parametrize("verdict", ["yes", "no"])
@pytest.mark.parametrize("parting", ["###STOP###", "Bye. ###STOP###", "Yes, do. ###STOP###"])
@pytest.mark.parametrize("protocol", ["tags", "native", "messages"])
def test_a_late_verdict_is_what_a_timely_one_would_have_been(protocol, parting, verdict):
    greeting = {"tags": answer("Hi."), "native": "Hi.", "messages": {"role": "assistant", "content": "Hi."}}
    unreadable, asked = {"role": "assistant"} if protocol == "messages" else "<tool_call>{", []

    def user(messages):
        return "I am <b>Yusuf</b>." if messages[-1]["content"] == "Agent: Hi." else parting

    def env(user, judge):
        own = make("Tau2Retail", user=user, judge=lambda m: asked.append(m) or judge(), protocol=protocol)
        return ProgressReward(ActionableFeedback(own))

    timely, waiting = (
        play([env(user, judge)], ["2"], RepliesThenOracle(unreadable, greeting[protocol]))[0]
        for judge in (lambda: verdict, lambda: 1 / 0)
    )
    assert (awaits_judge(timely), awaits_judge(waiting), timely.success) == (False, True, verdict == "yes")
    assert rejudged(env(lambda messages: 1 / 0, lambda: verdict), waiting) == timely
    assert asked[0] == asked[-1]
