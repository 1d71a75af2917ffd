import copy
import re

import numpy as np
import pytest

from envtune_gym import UsageError
from envtune_gym.agents.chat_policy import ChatPolicy
from envtune_gym.agents.driver import Oracle, PolicyInput, play
from envtune_gym.agents.settings import Sampling
from envtune_gym.models.chat_models import ChatSettings
from envtune_gym.suites.bfcl.simulators.memory import ranking
from envtune_gym.wrappers import ActionableFeedback
from tests.helpers import ANSWER, call, finish, task_of
from tests.suites.common import answer, assert_cover, assert_fails, make, run


def notes(store="kv", **arguments):
    """The shortest scenario: 24 messages in 5 conversations."""
    return make("BFCLMemory", f"memory_{store}_notetaker", store=store, **arguments)


def to_the_questions(env):
    return [env.step(ANSWER)[4] for _ in range(24)][-1]


@pytest.mark.parametrize(("store", "tools"), [("kv", 15), ("vector", 12), ("rec_sum", 5)])
def test_the_benchmark_is_all_there(store, tools):
    env, questions, contexts = make("BFCLMemory", store=store), 0, 0
    for task_id in env.unwrapped.task_ids:
        _, info = env.reset(options={"task_id": task_id})
        own = task_of(env).world.tools
        for shown in (tool["function"] for tool in info["tools"]):
            assert tuple(shown["parameters"]["properties"]) == own[shown["name"]].parameter_names
        assert len(info["tools"]) == len(own) == tools
        steps = finish(env)
        questions += sum(steps[-1][4]["turn_scores"])
        contexts += 1 + sum(step[4]["context_cleared"] for step in steps)
    assert (questions, contexts) == (155, 155 + 37)


def test_a_new_context_shows_the_core_memory_and_nothing_else():
    env = notes()
    run(env, "core_memory_add", "pet", "an axolotl")
    run(env, "archival_memory_add", "car", "a Trabant")
    infos = [env.step(ANSWER)[4] for _ in range(24)]
    for info in infos:
        assert [m["role"] for m in info["messages"]] == ["system"] * info["context_cleared"] + ["user"]
        assert (info["turn"], info["turn_scores"]) == (0, [])
    prompts = [info["messages"][0]["content"] for info in infos if info["context_cleared"]]
    assert len(prompts) == 5
    assert all("axolotl" in prompt and "Trabant" not in prompt for prompt in prompts)


def test_each_question_forks_from_the_filled_store():
    env = notes()
    run(env, "archival_memory_add", "car", "a Trabant")
    to_the_questions(env)
    run(env, "archival_memory_clear")
    run(env, "core_memory_add", "leak", "from the first question")
    fork = copy.deepcopy(env)
    for each in (env, fork):
        assert "leak" not in each.step(ANSWER)[0]
        assert run(each, "archival_memory_retrieve", "car")["result"] == {"value": "a Trabant"}


def test_one_question_can_be_played_by_upstreams_id():
    env = make("BFCLMemory", "memory_rec_sum_130-notetaker-0")
    assert to_the_questions(env)["num_turns"] == 1
    assert copy.deepcopy(env).step(answer("No idea"))[1:3] == (0, True)
    assert finish(env)[-1][1] == 1
    with pytest.raises(UsageError, match="only a test"):
        make("BFCLMemory", split="train")


def test_a_hint_stays_with_its_call_when_the_step_limit_ends_a_conversation():
    env = ActionableFeedback(notes(max_steps_per_turn=1))
    while not (info := env.step(call("core_memory_remove", key="x"))[4])["context_cleared"]:
        pass
    assert [(m["role"], "Hint:" in m["content"]) for m in info["messages"]] == [
        ("tool", True),
        ("system", False),
        ("user", False),
    ]


def test_keys_are_ranked_by_words():
    env = notes()
    assert run(env, "archival_memory_key_search", "anything")["result"] == {"ranked_results": []}
    for key in ("home_town", "dog_name", "first_name"):
        run(env, "archival_memory_add", key, "x")
    ranked = run(env, "archival_memory_key_search", "Name of dog", 2)["result"]["ranked_results"]
    assert [key for _, key in ranked] == ["dog_name", "first_name"]


def toy_embedding(text):
    """Stands in for the encoder, which is slow to load. It only knows whether a text is about a dog."""
    return np.array([1.0, 0.0] if re.search("dog|terrier|puppy", text) else [0.0, 1.0])


@pytest.mark.parametrize("encoder", ["toy", pytest.param("real", marks=pytest.mark.slow)])
def test_texts_are_ranked_by_embedding(encoder, monkeypatch):
    if encoder == "toy":
        monkeypatch.setattr(ranking, "_embedding", toy_embedding)
    env = notes("vector")
    for text in ("The invoice is due on Friday.", "My terrier is called Rex.", "I live in Oslo."):
        run(env, "archival_memory_add", text)
    assert run(env, "archival_memory_retrieve", "pet dog", 1)["result"]["result"][0]["id"] == 1
    run(env, "archival_memory_update", 0, "We got a puppy.")
    run(env, "archival_memory_remove", 1)
    assert [hit["id"] for hit in run(env, "archival_memory_retrieve", "pet dog")["result"]["result"]] == [0, 2]


def test_every_failure_and_limit():
    cases = [
        ("kv", "entry_not_found", [["core_memory_add", "a", ""], ["archival_memory_retrieve", "a"]]),
        ("vector", "entry_not_found", [["core_memory_update", 0, ""]]),
        ("kv", "memory_full", [["core_memory_add", f"a_{n}", ""] for n in range(8)]),
        ("vector", "memory_full", [["archival_memory_add", "x"]] * 51),
        ("kv", "too_long", [["core_memory_add", "a", "x" * 300], ["core_memory_replace", "a", "x" * 301]]),
        ("vector", "too_long", [["archival_memory_add", "x" * 2000], ["archival_memory_add", "x" * 2001]]),
        ("rec_sum", "too_long", [["memory_append", "x" * 10_000], ["memory_append", "x"]]),
        ("rec_sum", "too_long", [["memory_update", "x" * 5001], ["memory_replace", "x", "yy"]]),
        ("kv", "invalid_key", [["core_memory_add", "name\n", ""]]),
        ("kv", "key_taken", [["core_memory_add", "a", ""]] * 2),
        ("rec_sum", "text_not_found", [["memory_replace", "x", "y"]]),
        ("rec_sum", "memory_empty", [["memory_append", "x"], ["memory_clear"], ["memory_retrieve"]]),
    ]
    assert_cover("memory", [code for _, code, _ in cases])
    for store, code, calls in cases:
        assert_fails(notes(store, max_steps_per_turn=60), code, *calls)


@pytest.mark.parametrize("protocol", ["tags", "messages"])
def test_a_chat_model_starts_each_context_anew(server, protocol):
    server.script.append(lambda body: ANSWER)
    play(
        [notes(protocol=protocol)], ["memory_kv_notetaker"], ChatPolicy(ChatSettings(model="m", url=server.url))
    )
    seen = [body["messages"] for *_, body in server.requests]
    assert all([m["role"] for m in chat].count("system") == 1 for chat in seen)
    assert [len(chat) for chat in seen[24:]] == [2] * 25
    assert max(map(len, seen)) > 2


def test_a_local_model_does_too(tiny_model):
    from envtune_gym.agents.local_model import LocalModelPolicy
    from envtune_gym.models.loading import load_model

    def policy():
        return LocalModelPolicy(*load_model(tiny_model), Sampling(temperature=0.0, max_reply_tokens=4), 0)

    task_id = "memory_rec_sum_130-notetaker-0"
    envs = [notes("rec_sum", tool_docs="compact", max_steps_per_turn=1) for _ in range(2)]
    transcript, _ = play(envs, [task_id, "memory_rec_sum_131-notetaker-1"], policy())
    start = max(index for index, message in enumerate(transcript.messages) if message["role"] == "system")
    fresh = policy()
    fresh.start(envs[:1])
    assert (
        fresh.reply({0: PolicyInput(transcript.messages[start : start + 2])})[0]
        == transcript.messages[start + 2]["content"]
    )
    assert not transcript.cut


def test_outgrowing_one_context_costs_only_that_one():
    class Overflows(Oracle):
        asked = 0

        def reply(self, inputs):
            self.asked += 1
            return {} if self.asked in (2, 30) else super().reply(inputs)

    (transcript,) = play([notes()], ["memory_kv_notetaker"], Overflows())
    assert (transcript.cut, len(transcript.turn_scores), sum(transcript.turn_scores)) == (True, 25, 24)
