from random import Random

import pytest

from envtune_gym.agents.trivial_policies import random_call
from envtune_gym.env import episode_of
from envtune_gym.wrappers import ActionableFeedback
from tests.perturbations import calls, errors, failures, finish, make, say, tasks


def twin_of_the_call(task):
    return next(name for name, twin in task.view.twins.items() if twin.of == task.turns[0].calls[0].name)


@pytest.mark.parametrize("scoring", ["strict", "complete"])
@pytest.mark.parametrize("name", ["FileSystem", "Math", "Trading"])
def test_a_twin_earns_nothing_even_with_the_right_arguments_and_answer(name, scoring):
    env = make(name, "distract", level=0, scoring=scoring)
    for task in tasks(env, 10):
        info = env.step(calls((twin_of_the_call(task), task.turns[0].calls[0].arguments)))[4]
        assert info["calls"][0]["valid"]
        assert episode_of(env).world == task.world
        assert not env.step(say(task.turns[0].answer))[4]["success"]


def test_trying_every_distractor_spoils_nothing():
    env, codes = ActionableFeedback(make("Mixed", "distract", variant="all")), set()
    for task in tasks(env, 12):
        docs = [tool.doc for name, tool in task.view.tools.items() if name not in task.world.tools]
        assert len(docs) >= 5
        info = env.step(calls(*(random_call(doc, episode_of(env), Random(0)) for doc in docs)))[4]
        codes |= {call["error"] for call in info["calls"] if call["hint"]}
        assert finish(env)[-1]["success"]
    assert "tool_retired" in codes


def test_a_twin_checks_its_arguments():
    env = make("Math", "distract", level=0)
    (task,) = tasks(env, 1)
    assert errors(env.step(calls((twin_of_the_call(task), {})))[4]) == ["missing_argument"]
    env.step(say("Done."))
    assert "unsupported" in failures(env, 0) or "wrong_answer" in failures(env, 0)


def test_even_compact_docs_tell_a_twin_from_its_original():
    env = make("Vehicle", "distract", tool_docs="compact")
    for task in tasks(env, 10):
        listed = env.reset(options={"task_id": task.id})[1]["tools"]
        told = {tool["function"]["name"]: tool["function"]["description"] for tool in listed}
        for name, twin in task.view.twins.items():
            assert len(told[name].removeprefix(told[twin.of]).split()) >= 7 < len(told[name].split()) - 2


def test_twins_point_neither_to_a_withheld_tool_nor_to_the_solution():
    for task in tasks(make("SocialMedia", "distract", variant="miss_func"), 20):
        originals = {twin.of for twin in task.view.twins.values()}
        assert originals.isdisjoint(task.view.withheld)
        assert originals - {call.name for turn in task.turns for call in turn.calls}
