"""What holds for every registered id."""

import copy
import json
import os
import pickle
import subprocess
import sys

import gymnasium as gym
import jsonschema
import pytest
from gymnasium.envs.registration import EnvSpec
from gymnasium.utils.env_checker import check_env

from envtune_gym import UsageError
from envtune_gym.registry import ENTRIES
from envtune_gym.wrappers import ActionableFeedback, FormatReward, ProgressReward
from tests.helpers import ANSWER, call, finish, has_variants, is_dialogue, playable, variant, world_of

pytestmark = pytest.mark.filterwarnings("error")

INFO_TYPES = {
    "task_id": str,
    "turn": int,
    "num_turns": int,
    "messages": list,
    "tools": list,
    "reply": str,
    "reply_errors": list,
    "calls": list,
    "turn_scores": list,
    "success": bool,
}
DIALOGUE_TYPES = {"progress": float, "user_calls": list, "user_error": str, "unjudged": bool}


def wreck(value):
    if isinstance(value, dict | list | set):
        for item in list(value.values() if isinstance(value, dict) else value):
            wreck(item)
        value.clear()


def no_model(env_id):
    """A callable has no place in a script or in JSON."""
    return {"judge": None} if "Retail" in env_id else {}


def test_these_tests_cover_the_whole_registry():
    assert {name for name in gym.registry if name.startswith("EnvTune/")} == {entry.id for entry in ENTRIES}


@pytest.mark.parametrize("render_mode", [None, "ansi"])
def test_check_env_has_nothing_to_say(env_id, render_mode):
    check_env(gym.make(env_id, render_mode=render_mode).unwrapped)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("mode", ["sync", "async"])
def test_vector_envs_match_single_ones_on_non_ascii_text(env_id, mode):
    vector = gym.make_vec(env_id, num_envs=2, vectorization_mode=mode, **playable(env_id))
    singles = [gym.make(env_id, **playable(env_id)) for _ in range(2)]
    try:
        first, _ = vector.reset(seed=5)
        assert first == tuple(env.reset(seed=5 + index)[0] for index, env in enumerate(singles))
        for actions in [(call("naïve_語_🙂"), "\ud800 no tags"), (ANSWER, call("é"))]:
            observations, _, _, _, infos = vector.step(actions)
            steps = [env.step(action) for env, action in zip(singles, actions, strict=True)]
            assert observations == tuple(step[0] for step in steps)
            assert list(infos["calls"]) == [step[4]["calls"] for step in steps]
        assert "é" in observations[1]
        assert first[0].startswith("You carry out")  # later steps have not changed it
    finally:
        vector.close()


def test_wrapped_vector_envs_reset_themselves(env_id):
    vector = gym.make_vec(env_id, num_envs=2, wrappers=[ActionableFeedback, ProgressReward], **playable(env_id))
    vector.reset(seed=0)
    endings, totals = 0, 0.0
    while endings < 2:
        _, rewards, terminated, _, _ = vector.step((vector.envs[0].unwrapped.oracle_action(), ANSWER))
        totals += rewards[0]
        if terminated[0]:
            endings += 1
            vector.step((ANSWER, ANSWER))  # the autoreset step
    assert totals == pytest.approx(2.0)


def test_a_seed_fixes_the_episode_under_any_hash_seed(env_id):
    script = f"""
import gymnasium as gym
env = gym.make("envtune_gym:{env_id}", **{variant(env_id, "all") | no_model(env_id)})
for seed in range(24):
    print(ascii(env.reset(seed=seed)))
    over = False
    while not over:
        step = env.step(env.unwrapped.oracle_action())
        over = step[2]
        print(ascii(step))
"""
    outputs = {
        subprocess.check_output([sys.executable, "-c", script], env={**os.environ, "PYTHONHASHSEED": seed})
        for seed in ("1", "2")
    }
    assert len(outputs) == 1


def test_unseeded_resets_go_on_from_the_seed(env_id):
    def ids(seed):
        env = gym.make(env_id)
        env.reset(seed=seed)
        return [env.reset()[1]["task_id"] for _ in range(12)]

    assert ids(1) == ids(1) != ids(2)
    assert len(set(ids(1))) > 1


def test_a_task_id_plays_on_an_env_with_other_arguments(env_id):
    first = gym.make(env_id, split="test", **variant(env_id, "miss_func")).reset(seed=3)
    assert gym.make(env_id, **playable(env_id)).reset(options={"task_id": first[1]["task_id"]}) == first


@pytest.mark.parametrize("fork", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_fork_at_any_step_goes_its_own_way(env_id, fork):
    env = ProgressReward(ActionableFeedback(gym.make(env_id, **variant(env_id, "all"))))
    for seed in (
        [4] if "Memory" in env_id else range(0, 28, 3)
    ):  # its episodes are long, and that is the shortest
        env.reset(seed=seed)
        whole = finish(env)
        env.reset(seed=seed)
        for done in range(len(whole)):
            spoiled = fork(env)
            spoiled.step(ANSWER)
            for domain in world_of(spoiled).domains:
                wreck(vars(domain))
            assert finish(fork(env)) == whole[done:]
            assert env.step(env.unwrapped.oracle_action()) == whole[done]


@pytest.mark.parametrize("reward", [ProgressReward, FormatReward])
def test_the_spec_survives_json(env_id, reward):
    env = reward(
        ActionableFeedback(
            gym.make(env_id, protocol="native", **variant(env_id, "miss_param") | no_model(env_id))
        )
    )
    again = gym.make(EnvSpec.from_json(env.spec.to_json()))
    assert again.reset(seed=1) == env.reset(seed=1)
    assert again.step("<tool_call>{") == env.step("<tool_call>{")
    assert finish(again) == finish(env)


@pytest.mark.parametrize("protocol", ["tags", "native"])
@pytest.mark.parametrize("tool_docs", ["full", "compact"])
@pytest.mark.parametrize("max_steps", [1, 2, None])
def test_the_oracle_earns_one(env_id, protocol, tool_docs, max_steps):
    arguments = {"protocol": protocol, "tool_docs": tool_docs, **variant(env_id, "all")}
    if max_steps:  # a talk with a user can't be batched into one step
        arguments |= {"max_steps_per_turn": max_steps} | ({"user": "none"} if is_dialogue(env_id) else {})
    if max_steps == 1 and "Airline" in env_id:
        arguments["max_steps_per_turn"] = 3  # some tasks need both calls and an answer
    env = gym.make(env_id, **arguments)
    for seed in range(28):
        env.reset(seed=seed)
        steps = finish(env)
        assert [step[1] for step in steps] == [0.0] * (len(steps) - 1) + [1.0]
        assert [step[4]["success"] for step in steps] == [False] * (len(steps) - 1) + [True]


def test_info_is_plain_json_with_one_type_a_key(env_id):
    env = gym.make(env_id, **variant(env_id, "miss_func"))
    types = INFO_TYPES | (DIALOGUE_TYPES if is_dialogue(env_id) else {})
    types |= {"context_cleared": bool} if "Memory" in env_id else {}
    observation, info = env.reset(seed=0)
    assert (info["reply"], info["turn"], info["calls"]) == ("", 0, [])
    seen = [(observation, info)]
    seen += [(step[0], step[4]) for step in (env.step("?"), env.step(call("nope")), *finish(env))]
    for observation, info in seen:
        assert json.loads(json.dumps(info, allow_nan=False)) == info
        assert info.keys() | {"tools"} == types.keys()
        assert all(type(value) is types[key] for key, value in info.items())
        assert all(type(score) is float for score in info["turn_scores"])
        assert observation == "\n\n".join(message["content"] for message in info["messages"])
    tools = [info["tools"] for _, info in seen if "tools" in info]
    assert len(set(map(len, tools))) == len(tools) == (2 if has_variants(env_id) else 1)
    for schema in tools[-1]:
        assert schema["type"] == "function"
        jsonschema.Draft202012Validator.check_schema(schema["function"]["parameters"])


def test_changing_info_does_not_change_later_episodes(env_id):
    env = gym.make(env_id, **playable(env_id))
    original = copy.deepcopy([env.reset(seed=2), *finish(env)])
    wreck(env.reset(seed=2)[1])
    for expected in original[1:]:
        step = env.step(env.unwrapped.oracle_action())
        assert step == expected
        wreck(step[4])
    assert [env.reset(seed=2), *finish(env)] == original


@pytest.mark.parametrize(
    "arguments",
    [
        {"split": "dev"},
        {"variant": "hard"},
        {"protocol": "xml"},
        {"tool_docs": "none"},
        {"max_steps_per_turn": 0},
        {"level": True},
        {"scoring": "kind"},
        {"user": "scriptd"},
        {"colour": "red"},
    ],
    ids=str,
)
def test_a_wrong_argument_is_named(env_id, arguments):
    with pytest.raises(UsageError, match=next(iter(arguments))):
        gym.make(env_id, **arguments)


def test_a_programmers_mistake_raises_with_the_fix(env_id):
    env = gym.make(env_id, **playable(env_id))
    env.reset(seed=0)
    with pytest.raises(UsageError, match="Use an id"):
        env.reset(options={"task_id": "nothing"})
    with pytest.raises(UsageError, match="task_id"):
        env.reset(options={"task": "x"})
    with pytest.raises(TypeError, match="as a str"):
        env.step(b"bytes")
    finish(env)
    with pytest.raises(gym.error.ResetNeeded, match=r"reset\(\)"):
        env.step(ANSWER)
