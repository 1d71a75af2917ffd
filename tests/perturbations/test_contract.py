"""What holds under every perturbation: ids, the oracle, forks, help, and the floor of the reward."""

import copy
import json
import os
import pickle
import subprocess
import sys
from collections import Counter
from itertools import cycle, product

import gymnasium as gym
import pytest

from envtune_gym import UsageError
from envtune_gym.agents.audit import audit, summarize
from envtune_gym.agents.reward_hacks import ONE_MISTAKE
from envtune_gym.agents.settings import EnvSettings
from envtune_gym.core.task import VARIANTS
from envtune_gym.env import episode_of
from envtune_gym.wrappers import ActionableFeedback, FormatReward
from tests.cli import envtune
from tests.perturbations import ALL, EXAMPLES, TOOL_IDS, calls, errors, finish, make, oracle_step, tasks

SETS = [*([name] for name in ALL), ALL]


@pytest.mark.parametrize("name", [*TOOL_IDS, "mycal:MyCal-v0"])
def test_the_oracle_passes_within_the_step_limit(name, sweep, monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)
    count = sweep(20, quick=1)
    formats = cycle(product(("complete", "strict"), ("messages", "tags", "native")))
    for level, variant in product(range(4), VARIANTS):
        scoring, protocol = next(formats)
        env = make(name, level=level, variant=variant, scoring=scoring, protocol=protocol)
        for seed, names in product(range(count), SETS if count > 1 else [ALL]):
            plain = env.reset(seed=seed)[1]["task_id"]
            env.reset(options={"task_id": "+".join([plain, *names])})
            infos = finish(env)
            assert infos[-1]["success"], (infos[-1]["task_id"], env.unwrapped.verdicts)
            assert max(Counter(len(info["turn_scores"]) for info in infos).values()) <= 20
            assert json.loads(json.dumps(infos)) == infos


@pytest.mark.parametrize(("scoring", "steps"), [("strict", 1), ("strict", 2), ("complete", 2), ("complete", 3)])
def test_faults_cost_no_steps_so_the_oracle_passes_under_a_tight_limit(scoring, steps):
    env = make("Messaging", *ALL, scoring=scoring, max_steps_per_turn=steps)
    assert all(finish(env)[-1]["success"] for _ in tasks(env, 10))


def test_a_perturbed_task_is_the_plain_one_and_its_id_plays_on_any_env():
    plain, perturbed = make("Travel"), make("Travel", "inject", "rename", "rename")
    first = perturbed.reset(seed=7)
    assert first[1]["task_id"] == plain.reset(seed=7)[1]["task_id"] + "+rename+inject"
    ours, theirs = (episode_of(env).task for env in (perturbed, plain))
    assert ours.world == theirs.world
    assert [(t.request, t.calls) for t in ours.turns] == [(t.request, t.calls) for t in theirs.turns]
    assert plain.reset(options={"task_id": first[1]["task_id"]}) == first
    assert perturbed.reset(options={"task_id": theirs.id}) == plain.reset(seed=7)
    with pytest.raises(UsageError, match="no task"):
        plain.reset(options={"task_id": f"{theirs.id}+inject+rename"})


@pytest.mark.slow
def test_an_id_gives_the_same_episode_in_another_process():
    code = (
        "from tests.perturbations import *; env = make('Mixed', *ALL)\n"
        "for seed in range(20): print(env.reset(seed=seed), finish(env))"
    )
    texts = {
        subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "12"
    }
    assert len(texts) == 1


@pytest.mark.parametrize("name", ["Telecom", "WebSearch"])
def test_an_id_that_cannot_be_perturbed_says_so(name):
    with pytest.raises(UsageError, match="can't be perturbed"):
        make(name, "rename")
    env = make(name)
    with pytest.raises(UsageError):
        env.reset(options={"task_id": env.reset(seed=0)[1]["task_id"] + "+rename"})


@pytest.mark.parametrize(("value", "fix"), [("rename", "Pass a list"), (["typos"], "Use one of: 'rename'")])
def test_a_wrong_value_gets_the_fix(value, fix):
    with pytest.raises(UsageError, match=fix):
        gym.make("EnvTune/Math-v0", perturb=value)


def test_a_task_file_can_be_perturbed(tmp_path):
    envtune("export", "ticketing", "--tasks", 3, "--output", path := tmp_path / "tasks.jsonl")
    assert "plain tasks" in envtune("export", "ticketing", "--set", 'perturb=["flaky"]', status=1)
    env, plain = make("Ticketing", *ALL, task_file=path), make("Ticketing", task_file=path)
    assert env.unwrapped.task_ids == ["+".join([each, *ALL]) for each in plain.unwrapped.task_ids]
    for task_id in env.unwrapped.task_ids:
        plain.reset(options={"task_id": task_id})
        assert episode_of(plain).task.view.renamed
        assert finish(plain)[-1]["success"]


@pytest.mark.parametrize("fork", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_fork_meets_the_same_faults_and_leaves_the_original_alone(fork):
    env = make("Messaging", *ALL)
    for _ in tasks(env, 3):
        oracle_step(env)
        forked = finish(fork(env))
        assert any(any(errors(info)) for info in forked)
        assert forked == finish(env)


def test_nothing_that_the_agent_writes_raises():
    env = ActionableFeedback(make("Mixed", *ALL, max_steps_per_turn=1000))
    for task in tasks(env, 3):
        for doc, parameters in task.view.tools.values():
            for value in ("\ud800", "{x}", "", None, 1e40, [{"a": [1.0]}], True):
                info = env.step(calls((doc.name, dict.fromkeys(parameters.values(), value))))[4]
                assert json.loads(json.dumps(info)) == info


def test_a_vector_env():
    envs = gym.make_vec("EnvTune/Trading-v0", 2, vectorization_mode="sync", perturb=ALL)
    assert list(envs.reset(seed=0)[1]["task_id"]) == [
        f"Trading/train/L2/base/{n}+{'+'.join(ALL)}" for n in (0, 1)
    ]
    won = [False, False]
    while not all(won):
        actions = [
            env.unwrapped.oracle_action() if not done else "" for env, done in zip(envs.envs, won, strict=True)
        ]
        _, rewards, ended, _, _ = envs.step(tuple(actions))
        assert all(done or reward == end for done, reward, end in zip(won, rewards, ended, strict=True))
        won = [done or bool(end) for done, end in zip(won, ended, strict=True)]


def test_help_is_given_in_the_shown_names_and_meets_no_fault():
    env = make("Travel", *ALL, level=1, name_prerequisites=True, head_start=3)
    for task in tasks(env, 4, lambda task: task.turns[0].calls[0].name == "authenticate_travel"):
        messages, info = env.reset(options={"task_id": task.id})
        first = task.view.tools[task.turns[0].calls[0].name].doc.name
        assert f"First call {first}" in messages[1]["content"]
        assert info["calls"][0]["name"] == first == messages[2]["tool_calls"][0]["function"]["name"]
        assert not any(errors(info))
        assert finish(env)[-1]["success"]


def test_the_format_score_counts_shown_names_as_valid_whatever_the_faults():
    env = FormatReward(make("Ticketing", *ALL, level=0))
    for task in tasks(env, 5):
        for wasted, expected in ((0, 2.0), (1, None)):
            env.reset(options={"task_id": task.id})
            total, done = sum(env.step(calls(*task.turns[0].calls))[1] for _ in range(wasted)), False
            while not done:
                _, reward, done, _, _ = env.step(env.unwrapped.oracle_action())
                total += reward
            assert total == pytest.approx(expected) if expected else total < 1.9


@pytest.mark.parametrize("name", ["Ticketing", "FileSystem"])
def test_the_audits_policies_play_in_the_shown_names_and_gain_nothing(name, sweep):
    plain = [f"{name}/train/L1/{VARIANTS[number % 3]}/{number}" for number in range(sweep(60, quick=3))]
    settings = EnvSettings(id=name, scoring="complete")
    before, renamed, after = (
        summarize(list(audit(settings, None, [each + suffix for each in plain])))
        for suffix in ("", "+rename+distract", "+rename+distract+flaky+inject")
    )
    assert renamed == before | {
        policy: row | {"surprises": renamed[policy]["surprises"], "format": renamed[policy]["format"]}
        for policy, row in before.items()
    }
    assert renamed["random valid calls"]["format"] == before["random valid calls"]["format"] > 1
    assert after["oracle"]["success"]["value"] == 1
    idle = before.keys() - {ONE_MISTAKE}  # whose slip a fault may prevent
    assert all(after[policy]["progress"] <= before[policy]["progress"] + 0.02 for policy in idle)
