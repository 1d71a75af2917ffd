"""τ²-bench's telecom tasks, and progress in a dialogue."""

import json
import shutil
from pathlib import Path

import gymnasium as gym
import pytest

from envtune_gym import DataError
from envtune_gym.suites.tau2 import data
from envtune_gym.suites.tau2.telecom_functions import PREDICATES, SET_UPS
from tests.cli import envtune
from tests.helpers import call, finish, reply
from tests.telecom.cases import PAPERS_CASE, case_of, recorded, say, tau2

pytestmark = pytest.mark.usefixtures("tau2_data")
DONE = say("Goodbye.")


def spread(tasks, count):
    """At least `count` task ids, evenly spaced over the file, which is sorted by complaint."""
    return list(tasks)[:: len(tasks) // count]


def test_the_splits():
    splits = ("train", "validation", "test", "base", "all")
    ids = [set(gym.make("EnvTune/Tau2Telecom-v0", split=split).unwrapped.task_ids) for split in splits]
    assert list(map(len, ids)) == [74, 10, 40, 114, 2285]
    assert ids[1] < ids[0] == ids[3] - ids[2]


@pytest.mark.parametrize("scoring", ["official", "strict"])
def test_the_reference_actions_score_1_and_doing_nothing_0(scoring, tau2_data, sweep):
    env = tau2(scoring=scoring, user="none")
    for task_id in spread(tau2_data.tasks, sweep(2285)):
        entry = tau2_data.tasks[task_id]
        env.reset(options={"task_id": task_id})
        assert len(case_of(env).causes) == task_id.count("|") + 1, task_id
        env.step(reply(*((a["name"], a["arguments"]) for a in entry["evaluation_criteria"]["actions"])))
        assert env.step(DONE)[4]["success"], task_id
        env.reset(options={"task_id": task_id})
        assert env.step(DONE)[1:3] == (0.0, True), task_id


def test_every_function_that_the_tasks_name_is_ours_and_none_is_spare(tau2_data):
    entries = tau2_data.tasks.values()
    assert {a["func_name"] for e in entries for a in e["initial_state"]["initialization_actions"]} == set(
        SET_UPS
    )
    assertions = [a for entry in entries for a in entry["evaluation_criteria"]["env_assertions"]]
    assert {(a["func_name"], a["assert_value"]) for a in assertions} == {(name, True) for name in PREDICATES}


@pytest.mark.parametrize("user", ["scripted", "none"])
def test_the_oracle_passes(user, tau2_data, sweep):
    env = tau2(scoring="official", user=user)
    for task_id in spread(tau2_data.tasks, sweep(2285)):
        env.reset(options={"task_id": task_id})
        assert finish(env)[-1][4]["success"], task_id


def test_the_recorded_conversations_get_their_reward_with_the_same_calls_failing():
    """The recorded user's words and calls go through the same path as a live model's."""
    records = recorded()
    for record in records:
        events = record["events"][2:]  # after the greeting and the opening
        users = [event for event in events if event["actor"] == "user"]
        replies = (e.get("says") or f"<tool_call>{json.dumps(_as_call(e))}</tool_call>" for e in users)
        env = tau2(record["task_id"], scoring="official", user=lambda messages, replies=replies: next(replies))
        failed = []
        for event in (event for event in events if event["actor"] == "assistant"):
            text = say(event["says"]) if "says" in event else reply((event["name"], event["arguments"]))
            _, _, terminated, _, info = env.step(text)
            failed += [bool(made["error"]) for made in info["calls"] + info["user_calls"]]
        assert (terminated, float(info["success"])) == (True, record["reward"]), record["task_id"]
        assert failed == [event["error"] for event in events if "name" in event]
    assert (len(records), sum(record["reward"] for record in records)) == (40, 18)


def _as_call(event):
    return {"name": event["name"], "arguments": event["arguments"]}


@pytest.mark.parametrize(
    "fixes", [("toggle_roaming", "toggle_data_saver_mode"), ("toggle_data_saver_mode", "toggle_roaming")]
)
def test_the_papers_case(fixes):
    def speed(env):
        return env.step(call("run_speed_test"))[4]["calls"][0]["result"]["rating"]

    env = tau2(user="none").env  # without the wrapper
    env.step(call(fixes[0]))
    assert speed(env) == {"toggle_roaming": "Good", "toggle_data_saver_mode": "No Connection"}[fixes[0]]
    assert env.step(DONE)[1] == 0.0
    env.reset(options={"task_id": PAPERS_CASE})
    env.step(reply(*((name, {}) for name in fixes)))
    assert (speed(env), env.step(DONE)[1]) == ("Excellent", 1.0)


def test_the_papers_case_in_plain_words():
    env = tau2()
    observation, reward, terminated, _, _ = env.step(say("Switch on data roaming, then run a speed test."))
    assert ("Good" in observation, reward, terminated) == (True, 0.5, False)
    observation, reward, terminated, _, info = env.step(
        say("Now turn off Data Saver and test the speed again.")
    )
    assert ("Excellent" in observation, reward, terminated, info["success"]) == (True, 0.5, True, True)


def test_progress_is_taken_back_when_a_fault_returns_or_a_new_one_appears():
    env = tau2(user="none")
    tools = ["toggle_roaming"] * 3 + ["toggle_data", "toggle_data_saver_mode", "toggle_data", "toggle_roaming"]
    totals = [env.step(call(name))[4]["progress"] for name in tools]
    assert totals == pytest.approx([1 / 2, 0, 1 / 2, 1 / 3, 2 / 3, 1, 1 / 2])
    env.reset(options={"task_id": PAPERS_CASE})
    assert sum(env.step(call(name))[1] for name in tools) == pytest.approx(1 / 2)


def test_clearing_every_fault_in_the_wrong_way_pays_less_than_1():
    env = tau2(user="none")
    made = [("toggle_roaming", {}), ("toggle_data_saver_mode", {})]
    assert env.step(reply(*made, ("set_network_mode_preference", {"mode": "4g_only"})))[1] == pytest.approx(
        2 / 3
    )


def test_the_official_limits():
    fixes, mistake = (
        reply(("toggle_roaming", {}), ("toggle_data_saver_mode", {})),
        call("get_details_by_id", id="?"),
    )

    def passes(scoring, *replies):
        env = tau2(scoring=scoring, user="none")
        return next(step[4]["success"] for step in map(env.step, [fixes, *replies, DONE]) if step[2])

    assert [passes("official", *[mistake] * count) for count in (9, 10)] == [True, False]
    assert passes("official", *[call("make_payment")] * 10)  # an ordinary result upstream
    assert [passes("official", *[call("check_status_bar")] * count) for count in (97, 99)] == [True, False]
    assert passes("strict", *[mistake] * 150)
    env = tau2(scoring="official", user="none")
    assert [env.step(text)[1] for text in (fixes, *[mistake] * 10)] == [1.0, *[0.0] * 9, -1.0]
    transfer = call("transfer_to_human_agents", summary="")
    assert [passes(scoring, transfer) for scoring in ("official", "strict")] == [True, False]


def test_the_audit_shows_what_transferring_at_once_earns():
    names = ("oracle", "always answer", "one harmless call", "transfer at once")
    chosen = (f"--policy={name}" for name in names)
    policies = json.loads(envtune("audit", "tau2telecom", "--split", "base", "--json", *chosen))["policies"]
    passed = {name: round(114 * figures["success"]["value"]) for name, figures in policies.items()}
    assert [passed[name] for name in names] == [114, 0, 0, 20]


def test_eval_reports_the_partial_credit_apart():
    assert "Partial credit" in envtune("eval", "tau2telecom", "--tasks", 3, "--user", "none")


def test_a_file_is_downloaded_once_and_only_if_genuine(tmp_path, monkeypatch):
    name = "domains/telecom/main_policy.md"
    genuine, published = data.read(name), tmp_path / "site" / name
    published.parent.mkdir(parents=True)
    monkeypatch.setenv("ENVTUNE_DATA", str(tmp_path / "none"))
    monkeypatch.setenv("ENVTUNE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(data, "BASE_URL", (tmp_path / "site").as_uri())
    with pytest.raises(DataError, match="curl -fLO"):
        data.read(name)
    published.write_text("Changed")
    with pytest.raises(DataError, match="does not match the pinned hash"):
        data.read(name)
    assert not Path(tmp_path, "cache/tau2", name).exists()
    published.write_bytes(genuine.replace("\n", "\r\n").encode())
    assert data.read(name) == genuine
    shutil.rmtree(tmp_path / "site")
    assert data.read(name) == genuine
