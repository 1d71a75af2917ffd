"""The `messages` protocol. The contract in test_registry.py runs it on every id."""

import json

import gymnasium as gym
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openai.types.chat import ChatCompletionMessage

from envtune_gym.wrappers import ActionableFeedback, FormatReward
from tests.env.test_replies import JSON
from tests.helpers import FILE_SYSTEM, act, ask, env_with, finish, small_files, world_of


def calling(*calls, **more):
    listed = [
        {"id": f"id{n}", "type": "function", "function": {"name": name, "arguments": arguments}}
        for n, (name, arguments) in enumerate(calls)
    ]
    return {"role": "assistant", "content": None, "tool_calls": listed, **more}


def test_the_prompt_has_neither_tools_nor_tags():
    messages, info = env_with(protocol="messages").reset()
    assert [message["role"] for message in messages] == ["system", "user"]
    assert not {"<", "{"} & set(messages[0]["content"])
    messages.append("a chat loop's own")
    assert len(info["messages"]) == 2


@pytest.mark.parametrize(
    "action",
    [
        calling(("mkdir", {"dir_name": "new"})),
        calling(("mkdir", '{"dir_name": "new"}'), content="I will.", refusal=None, reasoning="Hm.", audio=None),
        calling(("mkdir", json.dumps('{"dir_name": "new"}'))),
        ChatCompletionMessage.model_validate(calling(("mkdir", '{"dir_name": "new"}'))),
        {"tool_calls": [{"id": "id0", "name": "mkdir", "arguments": {"dir_name": "new"}}]},
    ],
    ids=["object", "text", "text twice", "the client's own class", "flat"],
)
def test_the_forms_of_a_call(action):
    env = env_with(protocol="messages")
    assert env.step(action)[0] == [{"role": "tool", "content": "null", "tool_call_id": "id0"}]
    assert env.step({"content": "Done.", "tool_calls": []})[1:3] == (1.0, True)


@pytest.mark.parametrize("arguments", ["", " ", "null", "{}", None, {}])
def test_the_forms_of_no_arguments(arguments):
    assert env_with(protocol="messages").step(calling(("pwd", arguments)))[4]["calls"][0]["error"] == ""


def test_an_answer_in_parts_is_read_without_its_thought():
    heard = []
    env = gym.make("EnvTune/Telecom-v0", protocol="messages", user=lambda chat: heard.append(chat[-1]) or "Oh.")
    env.reset(seed=0)
    parts = [{"type": "thinking", "text": "No."}, {"type": "text", "text": "Hm.</think>Hel"}, {"text": "lo"}]
    assert env.step({"content": parts})[0] == [{"role": "user", "content": "Oh."}]
    assert heard[0]["content"] == "Agent: Hello"


@pytest.mark.parametrize(
    ("second", "code"),
    [
        (("ls", "{"), "invalid_json"),
        (("ls", {"a": float("nan")}), "invalid_json"),
        (("ls", {"a": "\ud800"}), "invalid_json"),
        (("\ud800", {}), "invalid_json"),
        (("ls", {"a": 1e60}), "number_too_large"),
        (("ls", {"a": json.loads("[" * 40 + "]" * 40)}), "json_too_deep"),
        (("ls", {"a": {1}}), "invalid_call"),
        (("ls", "[1]"), "invalid_call"),
        ((None, {}), "invalid_call"),
        (("ls", {"a": "x" * 262_144}), "reply_too_long"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_call_of_a_malformed_reply_gets_a_result_and_none_runs(second, code):
    env = ActionableFeedback(env_with(protocol="messages"))
    messages, _, _, _, info = env.step(calling(("mkdir", {"dir_name": "new"}), second))
    assert [(m["role"], m["tool_call_id"]) for m in messages] == [("tool", "id0"), ("tool", "id1")]
    assert [error["error"] for error in info["reply_errors"]] == [code]
    assert "Hint: " in messages[0]["content"]
    assert world_of(env).domains == (small_files(),)


@pytest.mark.parametrize(
    ("action", "code"),
    [
        ({}, "empty_reply"),
        ({"content": None, "reasoning_content": "Hm."}, "missing_action"),
        ({"content": "<think>Hm."}, "unclosed_tag"),
        ({"content": "Now.", "function_call": {"name": "pwd"}}, "unread_call"),
        ({"tool_calls": "pwd"}, "invalid_call"),
    ],
)
def test_a_malformed_reply_without_calls_is_told_by_the_user(action, code):
    messages, _, _, _, info = env_with(protocol="messages").step(action)
    assert ([m["role"] for m in messages], info["reply_errors"][0]["error"]) == (["user"], code)


def test_a_call_does_not_run_without_arguments_that_it_put_elsewhere():
    action = {"tool_calls": [{"function": {"name": "ls", "parameters": {"a": True}}}]}
    assert env_with(protocol="messages").step(action)[4]["reply"] == "malformed"


def test_the_callers_arguments_are_not_kept():
    arguments = {"a": True}
    info = env_with(protocol="messages").step(calling(("ls", arguments)))[4]
    arguments.clear()
    assert info["calls"][0]["arguments"] == {"a": True}


def test_a_programmers_mistake_names_the_fix():
    with pytest.raises(TypeError, match="protocol='messages'"):
        env_with().step({"content": "Done."})
    with pytest.raises(TypeError, match="as a dict, not str"):
        env_with(protocol="messages").step("Done.")
    with pytest.raises(TypeError, match=r"choices\[0\]"):
        env_with(protocol="messages").step({"choices": []})


def test_a_revealed_tool_comes_in_info_alone():
    env = env_with(ask("mkdir"), act(("mkdir", {"dir_name": "new"}), reveals=["mkdir"]), protocol="messages")
    messages, _, _, _, info = env.step({"content": "I can't."})
    assert (messages, info["tools"][-1]["function"]["name"]) == (
        [{"role": "user", "content": "Do it."}],
        "mkdir",
    )


def test_compact_schemas_keep_the_types():
    full, compact = (
        env_with(protocol="messages", tool_docs=s).reset()[1]["tools"] for s in ("full", "compact")
    )
    (cd,) = (tool["function"] for tool in compact if tool["function"]["name"] == "cd")
    assert cd["parameters"]["properties"] == {"folder": {"type": "string"}}
    assert len(json.dumps(compact)) < 0.75 * len(json.dumps(full))


def test_the_oracles_calls_have_ids_of_their_own_and_text_for_arguments():
    env, calls = gym.make(FILE_SYSTEM, protocol="messages"), []
    env.reset(seed=0)
    while not calls or not env.unwrapped._episode.over:
        calls += (action := env.unwrapped.oracle_action()).get("tool_calls", ())
        env.step(action)
    assert len({call["id"] for call in calls}) == len(calls) > 2
    assert all(isinstance(json.loads(call["function"]["arguments"]), dict) for call in calls)


def test_every_protocol_plays_the_same_episode():
    def played(protocol):
        env = gym.make("EnvTune/Mixed-v0", variant="miss_func", protocol=protocol)
        env.reset(seed=1)
        return [(reward, info["calls"], info["turn_scores"]) for _, reward, _, _, info in finish(env)]

    assert played("messages") == played("tags") == played("native")


FUNCTIONS = st.fixed_dictionaries({"name": st.just("ls") | JSON, "arguments": JSON | JSON.map(json.dumps)})
CALLS = st.fixed_dictionaries({}, optional={"id": JSON, "function": FUNCTIONS | JSON})
KEYS = {"content": JSON, "tool_calls": st.lists(CALLS | JSON, max_size=3) | JSON, "reasoning": JSON}


@given(st.fixed_dictionaries({}, optional=KEYS))
def test_any_message_gives_an_observation(action):
    env = FormatReward(ActionableFeedback(env_with(protocol="messages", render_mode="ansi")))
    observation, _, _, _, info = env.step(action)
    assert observation in env.observation_space
    json.dumps(info, ensure_ascii=False, allow_nan=False).encode()
    env.render().encode()


def test_the_largest_observation_fits_shared_memory():
    vector = gym.make_vec(FILE_SYSTEM, 1, "async", protocol="messages")
    vector.reset(seed=0)
    flood = {"tool_calls": [{"id": "🙂" * 3000} for _ in range(5000)]}
    (messages,) = vector.step((flood,))[0]
    vector.close()
    assert (len(messages), messages[0]["tool_call_id"]) == (1024, "🙂" * 3000)
