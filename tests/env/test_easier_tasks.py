"""`max_calls`, `name_prerequisites` and `head_start` make a task easier, and never do all of the work."""

import json
import re

import gymnasium as gym
import pytest
from gymnasium.utils.env_checker import check_env

from envtune_gym import UsageError
from envtune_gym.agents.driver import Oracle, play
from envtune_gym.wrappers import ActionableFeedback, ProgressReward
from tests.helpers import ANSWER, act, env_with, task_of

DOMAINS = [
    "FileSystem",
    "Travel",
    "Vehicle",
    "SocialMedia",
    "Trading",
    "Messaging",
    "Ticketing",
    "Math",
    "Mixed",
]
ALL_HELP = {"name_prerequisites": True, "head_start": 9}
CD, RM = ("cd", {"folder": "docs"}), ("rm", {"file_name": "notes.md"})


def make(name="Messaging", **arguments):
    return ProgressReward(ActionableFeedback(gym.make(f"EnvTune/{name}-v0", **{"level": 1} | arguments)))


@pytest.mark.parametrize("name", DOMAINS)
def test_with_all_help_the_oracle_passes_and_an_idle_agent_does_not(name):
    env, started = make(name, level=2, **ALL_HELP), 0
    for seed in range(20):
        info = env.reset(seed=seed)[1]
        started += bool(info["calls"])
        assert play([env], [info["task_id"]], Oracle())[0].reward == pytest.approx(1)
        env.reset(seed=seed)
        assert env.step(ANSWER)[4]["turn_scores"] == [0]
    assert started


@pytest.mark.parametrize("protocol", ["tags", "messages"])
def test_an_env_with_help_passes_check_env(protocol):
    check_env(make(protocol=protocol, max_calls=3, **ALL_HELP).unwrapped, skip_render_check=True)


def test_max_calls_draws_short_tasks_and_changes_none():
    short, plain = make(max_calls=2), make()
    lengths = set()
    for seed in range(30):
        observation, info = short.reset(seed=seed)
        assert sum(len(turn.calls) for turn in task_of(short).turns) == 2
        assert plain.reset(options={"task_id": info["task_id"]})[0] == observation
        plain.reset(seed=seed)
        lengths.add(sum(len(turn.calls) for turn in task_of(plain).turns))
    assert max(lengths) > 2
    with pytest.raises(UsageError, match="Raise max_calls"):
        make("Math", max_calls=1).reset(seed=0)


def test_min_turns_draws_tasks_of_several_turns():
    def turns(**arguments):
        env = make(**arguments)
        return {env.reset(seed=seed)[1]["num_turns"] for seed in range(20)}

    assert (turns(), turns(min_turns=2)) == ({1, 2}, {2})
    with pytest.raises(UsageError, match=r"at least 3 turns\. Lower min_turns"):
        turns(min_turns=3)


def test_a_request_names_its_prerequisites_only():
    env = env_with(act(CD, RM), act(("mkdir", {"dir_name": "new"})), name_prerequisites=True)
    assert [turn.request for turn in task_of(env).turns] == ["Do it. First call cd.", "Do it."]


def test_the_prerequisites_are_a_sentence_of_their_own():
    env = make("Services", level=1, name_prerequisites=True)
    for seed in range(40):
        env.reset(seed=seed)
        assert not any(re.search(r"\w First call", turn.request) for turn in task_of(env).turns)


def test_a_head_start_is_in_the_first_observation_and_takes_no_step():
    env = env_with(act(CD, RM), protocol="messages", head_start=5, max_steps_per_turn=1)
    (*_, said, result), info = env.reset()
    (made,) = said["tool_calls"]
    assert (made["function"]["name"], json.loads(made["function"]["arguments"])) == CD
    assert (result["role"], result["tool_call_id"]) == ("tool", made["id"])
    assert [record["name"] for record in info["calls"]] == ["cd"]
    action = env.oracle_action()
    assert action["tool_calls"][0]["id"] != made["id"]
    assert env.step(action)[4]["success"]


def test_a_head_start_never_finishes_the_work():
    env = env_with(act(("mkdir", {"dir_name": "new"}), CD), head_start=1)
    assert env.reset()[1]["calls"] == []


@pytest.mark.parametrize(
    "wrong",
    [
        {"max_calls": 0},
        {"min_turns": 0},
        {"head_start": -1},
        {"head_start": True},
        {"name_prerequisites": "yes"},
    ],
    ids=str,
)
def test_a_wrong_value(wrong):
    with pytest.raises(UsageError, match=next(iter(wrong))):
        make(**wrong)


def test_a_dialogue_takes_no_help():
    with pytest.raises(UsageError, match="can't be given help"):
        gym.make("EnvTune/Telecom-v0", head_start=1).reset(seed=0)
