import json
from collections import Counter

import gymnasium as gym
import pytest

from envtune_gym import UsageError
from envtune_gym.domains.filesystem.tools import FileSystem
from envtune_gym.suites.bfcl.data import load_data
from tests.helpers import ANSWER, call, finish, reply, scores, task_of

pytestmark = pytest.mark.usefixtures("bfcl_wheel")


def make(task_id=None, **arguments):
    env = gym.make("EnvTune/BFCL-v0", **{"split": "all", "variant": "all", **arguments})
    env.reset(options={"task_id": task_id})
    return env


@pytest.mark.parametrize("scoring", ["strict", "official"])
def test_the_reference_solutions_pass_all_52(scoring):
    env = make(scoring=scoring)
    assert len(env.unwrapped.task_ids) == 52
    for task_id in env.unwrapped.task_ids:
        env.reset(options={"task_id": task_id})
        steps = finish(env)
        assert steps[-1][1] == 1.0, task_id
        assert not any(made["error"] for step in steps for made in step[4]["calls"]), task_id


def test_always_answering_passes_only_the_turns_that_lack_something():
    env = make()
    for task_id in env.unwrapped.task_ids:
        env.reset(options={"task_id": task_id})
        turns = task_of(env).turns
        assert scores(env, *[ANSWER] * len(turns)) == [0.0 if turn.calls else 1.0 for turn in turns], task_id


def test_official_verdicts_match_the_recorded_ones(bfcl_replays):
    env = make(scoring="official")
    verdicts = Counter()
    for record in map(json.loads, bfcl_replays.read_text(encoding="utf-8").splitlines()):
        if record["task_id"] not in env.unwrapped.task_ids:
            continue
        env.reset(options={"task_id": record["task_id"]})
        replies = []
        for steps in record["turns"]:
            replies += [reply(*((made["name"], made["arguments"]) for made in step)) for step in steps] + [
                ANSWER
            ]
        for text in replies:
            _, _, terminated, _, info = env.step(text)
            if terminated:
                break
        assert info["success"] == record["valid"], (record["task_id"], record["model"])
        verdicts[record["valid"]] += 1
    assert min(verdicts[True], verdicts[False]) > 20


def test_the_official_rules():
    def official(task_id="multi_turn_base_1"):
        return make(task_id, scoring="official")

    assert scores(official(), call("ls", a=True), "unreadable") == [1.0]
    assert scores(official(), *[call("ls", a=True)] * 20, ANSWER) == [1.0]
    env = official()
    assert [env.step(call("ls", a=True))[2] for _ in range(21)] == [False] * 20 + [True]
    assert (
        "mkdir"
        not in official("multi_turn_miss_func_39").step(call("nope"))[4]["calls"][0]["facts"]["available"]
    )
    early = call("mkdir", dir_name="WebDevProjects")
    assert scores(official("multi_turn_miss_func_39"), early, ANSWER) == [1.0]
    assert scores(make("multi_turn_miss_func_39"), early, ANSWER) == [0.0]


def test_splits_keep_scenarios_whole_and_balance_the_domains():
    data = load_data()
    train, validation, test = (set(data.splits[name]) for name in ("train", "validation", "test"))
    assert (len(train), len(validation), len(test), len(train | test)) == (100, 25, 100, 200)
    assert validation < test

    def domains(numbers):
        return Counter(
            name for n in numbers for name in data.entries[f"multi_turn_base_{n}"]["involved_classes"]
        )

    assert all(abs(count - domains(test)[name]) <= 2 for name, count in domains(train).items())
    ids = {split: set(make(split=split).unwrapped.task_ids) for split in ("train", "test", "all")}
    assert ids["train"].isdisjoint(ids["test"])
    assert ids["train"] | ids["test"] == ids["all"]


def test_consecutive_seeds_cover_a_suite():
    env = make()
    assert [env.reset(seed=seed)[1]["task_id"] for seed in range(52)] == env.unwrapped.task_ids


def test_our_parameters_are_upstreams():
    def shape(doc):
        types = [(name, field["type"]) for name, field in doc.parameters["properties"].items()]
        return types, doc.parameters["required"]

    theirs = {doc.name: shape(doc) for doc in load_data().tool_docs["gorilla_file_system"]}
    assert {name: shape(tool.doc) for name, tool in FileSystem.tools.items()} == theirs


def test_a_task_of_another_domain_says_so():
    with pytest.raises(UsageError, match="other than the file system"):
        make("multi_turn_base_0")
