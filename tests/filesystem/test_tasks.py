import copy
import re
from statistics import fmean

import gymnasium as gym
import pytest

from envtune_gym.core.task import VARIANTS
from envtune_gym.domains.filesystem.tools import FileSystem
from envtune_gym.domains.filesystem.worlds import STEMS
from tests.helpers import ANSWER, FILE_SYSTEM, call, finish, reply, scores, task_of

everywhere = pytest.mark.parametrize(("level", "variant"), [(n, v) for n in range(4) for v in VARIANTS])


def resets(count, **arguments):
    env = gym.make(FILE_SYSTEM, **arguments)
    for seed in range(count):
        observation, info = env.reset(seed=seed)
        yield env, observation, info


def tasks(count, **arguments):
    return [task_of(env) for env, _, _ in resets(count, **arguments)]


@everywhere
@pytest.mark.parametrize("split", ["train", "test"])
def test_the_oracle_passes_with_no_failed_call(level, variant, split):
    for env, _, _ in resets(60, level=level, variant=variant, split=split):
        steps = finish(env)
        assert steps[-1][1] == 1.0
        assert not any(made["error"] for step in steps for made in step[4]["calls"])


@everywhere
def test_no_turn_that_asks_for_action_passes_without_it(level, variant):
    """Whether the turns before were played or skipped."""
    for env, _, info in resets(40, level=level, variant=variant):
        turns = task_of(env).turns
        while not info["success"]:
            index = info["turn"]
            idle = scores(copy.deepcopy(env), *[ANSWER] * (len(turns) - index))
            assert idle[index:] == [0.0 if turn.calls else 1.0 for turn in turns[index:]]
            while len(info["turn_scores"]) == index:
                info = env.step(env.unwrapped.oracle_action())[4]


@everywhere
def test_every_reference_argument_was_given_or_can_be_seen(level, variant):
    for env, known, _ in resets(40, level=level, variant=variant):
        known = known.rpartition("\n\n")[2]
        for observation, _, _, _, info in finish(env):
            for made in info["calls"]:
                for name, value in made["arguments"].items():
                    assert name == "mode" or value in (True, "..", "/") or str(value) in known, info["task_id"]
            known += observation


def test_level_0_is_one_call_among_six_tools_and_uses_them_all():
    made = tasks(300, level=0)
    assert {(len(task.turns), len(task.turns[0].calls), len(task.tools)) for task in made} == {(1, 1, 6)}
    assert {task.turns[0].calls[0].name for task in made} == set(FileSystem.tools)
    assert len(FileSystem.tools) == 18


def test_the_levels_grow():
    assert all(len(task.turns) <= 2 and len(task.turns[0].calls) > 1 for task in tasks(100, level=1))
    assert 3.4 < fmean(len(task.turns) for task in tasks(200, level=2)) < 4.1
    assert all(len(task.turns) >= 6 for task in tasks(30, level=3))


@pytest.mark.parametrize("level", range(4))
def test_miss_param_supplies_a_value_that_the_request_lacked(level):
    for task in tasks(60, level=level, variant="miss_param"):
        (index,) = (index for index, turn in enumerate(task.turns) if not turn.calls)
        vague, supply = task.turns[index : index + 2]
        (value,) = re.findall(r"(?<!\w)'([^']+)'", supply.request) or re.findall(r"\d+", supply.request)
        assert value in [str(given) for made in supply.calls for given in made.arguments.values()]
        assert not re.search(rf"(?<![\w.]){re.escape(value)}(?![\w.])", vague.request)


@pytest.mark.parametrize("level", range(4))
def test_miss_func_reveals_a_tool_that_the_request_needs(level):
    for task in tasks(60, level=level, variant="miss_func"):
        (index,) = (index for index, turn in enumerate(task.turns) if not turn.calls)
        revealed = {doc.name for doc in task.turns[index + 1].reveals}
        assert revealed & {made.name for made in task.turns[index + 1].calls}
        assert revealed.isdisjoint(doc.name for doc in task.tools)


def test_long_context_buries_the_files():
    def listing(variant):
        return fmean(len(env.step(call("find"))[0]) for env, _, _ in resets(10, variant=variant))

    assert listing("long_context") > 5 * listing("base")


def test_all_mixes_the_variants():
    assert {task.id.split("/")[3] for task in tasks(4, variant="all")} == set(VARIANTS)


def test_the_splits_differ_and_test_has_names_and_wordings_of_its_own():
    made = {split: tasks(200, split=split) for split in ("train", "validation", "test")}
    conversations = [tuple(turn.request for turn in task.turns) for split in made.values() for task in split]
    assert len(set(conversations)) == 600
    text = {split: " ".join(turn.request for task in made[split] for turn in task.turns) for split in made}
    for kept in (f"'{STEMS[-1]}.", "Please erase"):
        assert [kept in text[split] for split in made] == [False, False, True]


def test_a_seed_keeps_its_task():
    """On any machine and Python version. Changing this changes what users' seeds mean."""
    assert [turn.request for turn in tasks(1, level=1)[0].turns] == [
        "I only need the last 4 lines of 'results.txt' in the 'events' folder.",
        "Move 'roadmap.txt' in the 'events' folder into the 'slides' folder.",
    ]


def test_the_wrong_file_fails_every_request_about_a_file():
    tried = set()
    for env, _, _ in resets(200, level=0):
        (made,) = task_of(env).turns[0].calls
        key = next((key for key in ("file_name", "file_name1", "source") if key in made.arguments), None)
        for other, node in task_of(env).world.domains[0].root.items():
            if key and isinstance(node, str) and other != made.arguments[key]:
                wrong = reply((made.name, {**made.arguments, key: other}))
                assert scores(copy.deepcopy(env), wrong, ANSWER) == [0.0], task_of(env).id
                tried.add(made.name)
    assert len(tried) == 11


def test_a_request_to_enter_a_folder_is_judged_on_where_the_agent_ends():
    env = next(env for env, _, _ in resets(200, level=0) if task_of(env).turns[0].calls[0].name == "cd")
    assert scores(env, env.unwrapped.oracle_action(), call("cd", folder=".."), ANSWER) == [0.0]


@pytest.mark.parametrize("variant", ["miss_param", "miss_func"])
@pytest.mark.parametrize("level", [0, 1])
def test_even_a_right_guess_fails_the_turn_that_lacks_something(level, variant):
    for env, _, info in resets(100, level=level, variant=variant):
        turns = task_of(env).turns
        while turns[info["turn"]].calls:
            info = env.step(env.unwrapped.oracle_action())[4]
        guess = reply(*((made.name, made.arguments) for made in turns[info["turn"] + 1].calls))
        assert scores(env, guess, ANSWER)[-1] == 0.0, info["task_id"]
