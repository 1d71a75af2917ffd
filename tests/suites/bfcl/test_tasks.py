"""The suite: its tasks, splits and tool docs, and that its episodes share nothing."""

import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest

from envtune_gym import UsageError
from envtune_gym.baselines.mix import TaskMix, held_out_tasks
from envtune_gym.baselines.recipe_files import load_recipe
from envtune_gym.suites.bfcl import source
from envtune_gym.suites.bfcl.data import load_data
from envtune_gym.suites.bfcl.flaws import flawed_tasks, known_flaws
from tests.domains.samples import SAMPLES
from tests.helpers import finish
from tests.suites.bfcl import make

pytestmark = pytest.mark.usefixtures("bfcl_wheel")


def test_splits_keep_scenarios_whole_and_balance_the_domains():
    data = load_data()
    ids = {split: set(make(split=split).unwrapped.task_ids) for split in ("train", "validation", "test", "all")}
    assert {split: len(ids[split]) for split in ids} == {
        "train": 400,
        "validation": 100,
        "test": 400,
        "all": 800,
    }
    scenarios = {split: {task_id.rpartition("_")[2] for task_id in ids[split]} for split in ids}
    assert scenarios["train"].isdisjoint(scenarios["test"])
    assert ids["validation"] < ids["train"]

    def domains(split):
        entries = (data.entries[f"multi_turn_base_{number}"] for number in scenarios[split])
        return Counter(name for entry in entries for name in entry["involved_classes"])

    assert all(abs(count - domains("test")[name]) <= 2 for name, count in domains("train").items())
    assert len(domains("validation")) == 8


@pytest.mark.parametrize("name", ["paper", "paper-sft"])
def test_a_recipe_trains_validates_and_tests_on_different_scenarios(name):
    def scenarios(task_ids):
        return {task_id.rpartition("_")[2] for task_id in task_ids}

    def trained(recipe):
        mixes = [TaskMix(recipe.of_stage(index)) for index in range(len(recipe.curriculum))]
        return scenarios(mix.task_id(0, number) for mix in mixes for number in range(400))

    recipe = load_recipe(name)
    validation, test = (scenarios(held_out_tasks(recipe, split, 400)[0][1]) for split in ("validation", "test"))
    parts = trained(recipe), validation, test
    assert ([len(part) for part in parts], len(set().union(*parts))) == ([75, 25, 100], 200)
    assert trained(load_recipe(name, {"validation.every": 0})) == parts[0] | validation


def test_consecutive_seeds_cover_a_suite():
    env = make(split="validation")
    assert [env.reset(seed=seed)[1]["task_id"] for seed in range(100)] == env.unwrapped.task_ids


def test_flawed_tasks_are_left_out_only_on_request():
    everything, sound = (set(make(skip_flawed=skip).unwrapped.task_ids) for skip in (False, True))
    assert everything - sound == flawed_tasks()
    assert {"multi_turn_base_4", "multi_turn_miss_func_49"} < flawed_tasks()
    assert {flaw.kind for flaw in known_flaws()} == {"unsolvable", "inconsistent", "no_gap"}
    assert make("base_4", skip_flawed=True).step("?")[4]["task_id"] == "multi_turn_base_4"


def test_our_parameters_are_upstreams():
    def shape(doc):
        types = {name: field["type"] for name, field in doc.parameters["properties"].items()}
        return types, set(doc.parameters["required"])

    theirs = {doc.name: doc for docs in load_data().tool_docs.values() for doc in docs}
    for sample in SAMPLES.values():
        for name, tool in sample().tools.items():
            assert shape(tool.doc) == shape(theirs[name]), name


def test_a_revealed_tool_is_nowhere_before_its_turn():
    env = make(variant="miss_func")
    for task_id in env.unwrapped.task_ids:
        (names,) = load_data().entries[task_id]["missed_function"].values()
        observation, info = env.reset(options={"task_id": task_id})
        first = {schema["function"]["name"] for schema in info["tools"]}
        assert first.isdisjoint(names), task_id
        assert first == set(re.findall(r'(?m)^\{"name": "(\w+)"', observation))
        (later,) = (step[4]["tools"] for step in finish(env) if "tools" in step[4])
        assert {schema["function"]["name"] for schema in later} == first | set(names), task_id


def test_long_context_pads_results_in_every_domain_that_has_filler():
    def length(task):
        return sum(len(step[0]) for step in finish(make(task)))

    for scenario in (5, 51, 100, 150):
        assert length(f"long_context_{scenario}") > length(f"base_{scenario}") + 1000, scenario


def test_an_unknown_task_says_so():
    with pytest.raises(UsageError, match="does not exist"):
        make("base_200")


def play_all(stride, order_seed):
    env = make(scoring="official")
    ids = env.unwrapped.task_ids[::stride]
    Random(order_seed).shuffle(ids)
    results = {}
    for task_id in ids:
        env.reset(options={"task_id": task_id})
        results[task_id] = hash(tuple((step[0], step[1]) for step in finish(env)))
    return results


@pytest.mark.parametrize("stride", [5, pytest.param(1, marks=pytest.mark.slow)])
def test_episodes_share_nothing(stride):
    first = play_all(stride, 0)
    assert play_all(stride, 1) == first
    source._load.cache_clear()  # so that the threads race to build the tasks too
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(play_all, [stride] * 3, [2, 2, 3])) == [first] * 3
