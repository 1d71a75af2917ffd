"""Reading replies in both protocols, and surviving any text at all."""

import json
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from envtune_gym.core.call import Call
from envtune_gym.core.reply import Reply
from envtune_gym.protocols import PROTOCOLS, TEXT_PROTOCOLS
from envtune_gym.protocols.calls import MalformedReply
from envtune_gym.wrappers import ActionableFeedback, FormatReward
from tests.helpers import ANSWER, call, env_with, reply, small_files, world_of

MKDIR = '{"name": "mkdir", "arguments": {"dir_name": "x"}}'


def tagged(body):
    return f"<think></think><tool_call>{body}</tool_call>"


def nested(levels):
    return tagged(f'[{MKDIR}, {{"name": "ls", "arguments": {{"a": {"[" * levels}{"]" * levels}}}}}]')


MALFORMED = [
    ("tags", "", "empty_reply", "empty"),
    ("native", " \n", "empty_reply", "empty"),
    ("tags", tagged(MKDIR) + " " * 262_144, "reply_too_long", "too long"),
    ("native", "x" * 262_145, "reply_too_long", "too long"),
    ("tags", nested(30), "json_too_deep", "nested too deeply"),
    ("tags", nested(100_000), "json_too_deep", "nested too deeply"),
    ("native", "<tool_call>" + '{"a":' * 40_000 + "</tool_call>", "json_too_deep", "nested too deeply"),
    ("tags", tagged(f"[{', '.join([MKDIR] * 65)}]"), "too_many_calls", "too many calls"),
    ("native", f"<tool_call>{MKDIR}</tool_call>" * 65, "too_many_calls", "too many calls"),
    ("tags", tagged(f'[{MKDIR}, {{"a": 1e999}}]'), "number_too_large", "too large"),
    ("tags", tagged(f'[{MKDIR}, {{"a": -{"9" * 5000}}}]'), "number_too_large", "too large"),
    ("tags", tagged(f'[{MKDIR}, {{"a": NaN}}]'), "invalid_json", "not valid JSON"),
    ("tags", tagged(MKDIR.replace("x", "\\ud800")), "invalid_json", "not valid JSON"),
    ("tags", tagged(MKDIR.replace("x", "\ud800")), "invalid_json", "not valid JSON"),
    ("tags", tagged('[{"name": "ls}]'), "invalid_json", "not valid JSON"),
    ("tags", tagged("__import__('os').getcwd()"), "invalid_json", "not valid JSON"),
    ("tags", f"<tool_call>{MKDIR}</tool_call>", "missing_think", "<think>"),
    ("tags", f"<thinking></thinking><tool_call>{MKDIR}</tool_call>", "missing_think", "<think>"),
    ("tags", tagged(MKDIR.replace("x", "</think>"))[15:], "missing_think", "<think>"),
    ("native", '<tool_call>{"name": "ls", "arguments": "[1]"}</tool_call>', "invalid_call", "wrong shape"),
    ("tags", "<think>Hm.</think>Done.", "missing_action", "no tool call and no answer"),
    ("native", '[mkdir(dir_name="x")]', "unread_call", "looks like a tool call"),
    ("tags", tagged("[]"), "missing_action", "no tool call"),
    ("native", "<think>Hm.</think>", "missing_action", "no tool call and no answer"),
    ("tags", f"<think><tool_call>{MKDIR}</tool_call>", "unclosed_tag", "<think> is not closed"),
    ("native", f"<tool_call>{MKDIR}", "unclosed_tag", "<tool_call> is not closed"),
    ("tags", tagged(MKDIR) + "<answer>Done.</answer>", "extra_text", "after </tool_call>"),
    ("tags", f"{ANSWER}<tool_call>{MKDIR}</tool_call>", "extra_text", "after </answer>"),
    ("tags", tagged(f'[{MKDIR}, "ls"]'), "invalid_call", "wrong shape"),
    ("tags", tagged('{"name": "ls", "arguments": "{}"}'), "invalid_call", "wrong shape"),
    ("tags", tagged('{"name": "ls", "parameters": {}}'), "invalid_call", "wrong shape"),
    ("native", f"<tool_call>[{MKDIR}]</tool_call>", "invalid_call", "wrong shape"),
]


@pytest.mark.parametrize(("protocol", "text", "code", "cause"), MALFORMED, ids=[case[2] for case in MALFORMED])
def test_a_malformed_reply_names_its_cause_and_changes_nothing(protocol, text, code, cause):
    env = env_with(protocol=protocol)
    observation, reward, terminated, _, info = env.step(text)
    assert cause in observation
    assert [error["error"] for error in info["reply_errors"]] == [code]
    assert (info["reply"], info["calls"], reward, terminated) == ("malformed", [], 0.0, False)
    assert world_of(env).domains == (small_files(),)


def test_replies_right_at_the_limits_are_read():
    assert env_with().step(nested(29))[4]["reply"] == "tool_call"  # with the call's three levels, 32
    assert len(env_with().step(reply(*[("pwd", {})] * 64))[4]["calls"]) == 64
    assert env_with(protocol="native").step("x" * 262_144)[4]["reply"] == "answer"


@pytest.mark.parametrize(
    ("protocol", "text", "expected"),
    [
        ("tags", ' <think>\n</think>\n<tool_call>\n{"name": "ls"}\n</tool_call>\n', [Call("ls", {})]),
        ("tags", f"<think><tool_call>{MKDIR}</tool_call></think><answer>No.</answer>", "No."),
        (
            "tags",
            f"<think></think><answer><tool_call>{MKDIR}</tool_call></answer>",
            f"<tool_call>{MKDIR}</tool_call>",
        ),
        ("native", "All done.", "All done."),
        ("tags", f"Look first.</think><tool_call>{MKDIR}</tool_call>", [Call("mkdir", {"dir_name": "x"})]),
        ("tags", "The template opened this.\n</think>\n<answer>Yes.</answer>", "Yes."),
        (
            "native",
            '<tool_call>{"name": "ls", "arguments": "{\\"a\\": true}"}</tool_call>',
            [Call("ls", {"a": True})],
        ),
        ("native", f"Maybe <tool_call>{MKDIR}</tool_call>? Or a <tool_call>?</think>No.", "No."),
        ("native", f"<think><tool_call>{MKDIR}</tool_call></think>No.", "No."),
        ("native", "The template opened this.</think>\nYes.", "Yes."),
        ("native", "I will look." + '\n<tool_call>{"name": "ls"}</tool_call>' * 2, [Call("ls", {})] * 2),
    ],
)
def test_reading(protocol, text, expected):
    read = PROTOCOLS[protocol].read(text)
    assert (read.calls or read.answer) == expected


TAGS = ["<think>", "</think>", "<tool_call>", "</tool_call>", "<answer>", "</answer>"]
PIECES = st.lists(st.sampled_from([*TAGS, *'[]{}",:\\', MKDIR, '"name"', "\ud800"]) | st.text(max_size=3))


@given(st.sampled_from([*PROTOCOLS]), st.lists(st.sampled_from([*TAGS, '"', "\\"]) | st.text()))
def test_an_argument_may_quote_anything(protocol, pieces):
    calls = [Call("echo", {"content": "".join(pieces)}), Call("ls", {})]
    assert PROTOCOLS[protocol].read(PROTOCOLS[protocol].write(Reply(calls, thought="Go."))).calls == calls


@pytest.mark.parametrize("name", TEXT_PROTOCOLS)
def test_the_forms_in_the_prompt_are_ones_that_the_parser_reads(name):
    protocol, prompt = PROTOCOLS[name], env_with(protocol=name).reset()[0]
    assert protocol.call_format in prompt
    assert protocol.read(protocol.call_format).calls == [Call("tool_name", {"parameter": "value"})]
    assert protocol.answer_format in prompt
    assert protocol.read(protocol.answer_format).answer


FOREIGN_CALLS = [
    MKDIR,
    f"[{MKDIR}]",
    f"I will make it.\n```json\n{MKDIR}\n```",
    '{"name": "mkdir", "parameters": {"dir_name": "x"}}',
    '{"arguments": {"dir_name": "x"}, "name": "mkdir"}',
    "{'name': 'pwd', 'arguments': {}}",
    json.dumps({"role": "assistant", "tool_calls": [{"function": {"name": "pwd"}}]}),
    '[mkdir(dir_name="x"), pwd()]',
    "[pwd()]",
    "```python\nmkdir(dir_name='x')\n```",
    'cd("docs")',
    "<function=pwd>{}</function>",
    '<function_calls><invoke name="pwd"></invoke></function_calls>',
    "[TOOL_CALLS]pwd[ARGS]{}",
    "<|python_tag|>pwd.call()",
    "<|tool_call_start|>[pwd()]<|tool_call_end|>",
    "<\uff5ctool\u2581calls\u2581begin\uff5c>pwd",
    "<|channel|>commentary to=functions.pwd<|message|>{}",
    "Action: pwd\nAction Input: {}",
    f"<think>Hm.</think>{MKDIR}</tool_call>",
]
PLAIN_ANSWERS = [
    "I used mkdir(dir_name='x') to make it.",
    "sqrt(16) is 4",
    "f(x=2) = 4",
    "[Done] (see above)",
    "[1, 2, 3]",
    '{"name": "Ada", "age": 36}',
    '{"answer": "Paris", "context": "the capital"}',
    "I have no function or tool call for that.",
    "Next action: none.",
]


@pytest.mark.parametrize("protocol", ["native", "messages"])
def test_a_call_in_another_form_is_not_an_answer(protocol):
    def kind(text):
        env = ActionableFeedback(env_with(protocol=protocol))
        info = env.step(text if protocol == "native" else {"role": "assistant", "content": text})[4]
        return [(error["error"], bool(error["hint"])) for error in info["reply_errors"]], info["turn_scores"]

    assert [text for text in FOREIGN_CALLS if kind(text) != ([("unread_call", True)], [])] == []
    assert [text for text in PLAIN_ANSWERS if kind(text) != ([], [0.0])] == []


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=6,
)
CALLS = st.builds(
    lambda name, arguments: tagged(json.dumps({"name": name, "arguments": arguments})),
    st.sampled_from(["ls", "tail", "echo", "wc", "len", "copy", "__init__", "{name}"]) | JSON,
    st.dictionaries(st.sampled_from(["a", "file_name", "lines", "content", "mode", "self", "{0}", ""]), JSON),
)
ANY_TEXT = st.text(st.characters()) | PIECES.map("".join) | PIECES.map("".join).map(tagged) | CALLS


@given(st.sampled_from(["tags", "native"]), st.lists(ANY_TEXT, min_size=1, max_size=4))
def test_any_string_gives_an_observation(protocol, actions):
    env = FormatReward(ActionableFeedback(env_with(protocol=protocol, render_mode="ansi")))
    for action in actions:
        observation, _, terminated, _, info = env.step(action)
        assert observation in env.observation_space
        assert all(made["error"] != "tool_crashed" for made in info["calls"])
        # Both would raise on a lone surrogate, as a tokenizer does.
        json.dumps(info, ensure_ascii=False, allow_nan=False).encode()
        env.render().encode()
        if terminated:
            break


EDGES = [
    "1e50",
    "1.1e50",
    "1e999",
    "-0",
    "-0.0",
    "1E2",
    "01",
    "1.",
    str(2**62 + 1),
    str(10**51),
    "NaN",
    "1e-400",
]
EDGES += [
    '"\\ud800"',
    '"\\ud83d\\ude42"',
    '"\n"',
    '"\\x"',
    '"</tool_call>"',
    "[1,]",
    "[[1]]",
    '1, "a": 2',
    "\x0c1",
]
SHAPES = [
    '{"name": "ls", "arguments": {"a": %s}}',
    '[{"name": "ls", "arguments": {"a": [%s]}}]',
    '{"name": %s}',
]
SHAPES += ['{"name": "ls", "incidental": %s}', '{"arguments": %s, "name": "a", "name": "b"}', "[%s]", "%s"]
BODIES = st.builds(str.__mod__, st.sampled_from(SHAPES), st.sampled_from(EDGES) | JSON.map(json.dumps))


def test_the_fast_parser_agrees_with_the_general_one(sweep):
    def read(protocol, text):
        try:
            return repr(PROTOCOLS[protocol].read(text))  # which tells 1 from 1.0
        except MalformedReply as error:
            return error.code

    @settings(max_examples=sweep(1500, quick=300))
    @given(st.sampled_from(["tags", "native"]), BODIES.map(tagged) | ANY_TEXT)
    def check(protocol, text):
        fast = read(protocol, text)
        with patch("envtune_gym.protocols.text.read_usual_calls", lambda text: None):
            assert read(protocol, text) == fast

    check()


def test_huge_results_are_cut_to_fit_the_observation_space():
    env = ActionableFeedback(env_with())
    env.step(call("echo", content="x" * 250_000, file_name="a.txt"))
    observation, _, _, _, info = env.step(reply(*[("cat", {"file_name": "a.txt"})] * 64))
    assert observation in env.observation_space
    assert "more characters" in observation
    assert len(info["calls"][0]["result"]["file_content"]) == 250_000


def test_rendering_shows_the_conversation_and_defuses_control_codes():
    env = env_with(render_mode="ansi")
    env.step(call("pwd"))
    env.step("\x1b[2J")
    text = env.render()
    assert (
        text.index("Do it.") < text.index('"pwd", "arguments"') < text.index("/home") < text.index("\\x1b[2J")
    )
    assert "\x1b" not in text
    env.reset()
    assert "/home" not in env.render()
