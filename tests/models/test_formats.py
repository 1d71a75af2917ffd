"""Models play in their own format, through the real chat templates that TRL ships."""

import json
from typing import NamedTuple

import pytest

from tests.tiny_models import make_model, make_tokenizer, need_train_extra, shipped_tokenizer

need_train_extra()

from envtune_gym import UsageError
from envtune_gym.agents.driver import play
from envtune_gym.agents.local_model import LocalModelPolicy
from envtune_gym.agents.settings import Sampling
from envtune_gym.models.decoder import decode_reply
from envtune_gym.models.token_source import Sample
from tests.helpers import act, ask, env_with

TAIL = {"file_name": "a.txt", "lines": 2}
ARGUMENTS = json.dumps(TAIL)
HERMES = f'<tool_call>\n{{"name": "tail", "arguments": {ARGUMENTS}}}\n</tool_call>'
XML = (
    "<tool_call>\n<function=tail>\n<parameter=file_name>\na.txt\n</parameter>\n"
    "<parameter=lines>\n2\n</parameter>\n</function>\n</tool_call>"
)
GLM = (
    "<tool_call>tail\n<arg_key>file_name</arg_key>\n<arg_value>a.txt</arg_value>\n"
    "<arg_key>lines</arg_key>\n<arg_value>2</arg_value>\n</tool_call>"
)
CHATML = "<|im_end|>", "<|im_start|>"
LLAMA = "<|eot_id|>", "<|eom_id|>", "<|start_header_id|>", "<|end_header_id|>", "<|python_tag|>"
HARMONY = "<|return|>", "<|call|>", "<|end|>", "<|start|>", "<|channel|>", "<|message|>", "<|constrain|>"
GLM_ROLES = "<|endoftext|>", "<|user|>", "<|observation|>", "<|assistant|>", "<|system|>"


class Family(NamedTuple):
    """How a model writes a call and an answer, each with its stop token, and what follows each."""

    template: str
    controls: tuple
    call: str
    answer: str
    after_call: str
    after_answer: str


def chatml(template, call, thought=""):
    ends = "\n<|im_start|>user\n<tool_response>\n{", "\n<|im_start|>user\n"
    return Family(template, CHATML, f"{thought}{call}<|im_end|>", f"{thought}Done.<|im_end|>", *ends)


FAMILIES = {
    "Qwen2.5": chatml("qwen2_5", HERMES),
    "Qwen3": chatml("qwen3", HERMES, "<think>\nHm.\n</think>\n\n"),
    "Qwen3 thinking": chatml("qwen3_thinking_2507", HERMES, "Hm.\n</think>\n\n"),
    "Qwen3.5": chatml("qwen3_5_think", XML, "Hm.\n</think>\n\n"),
    "Llama 3.1": Family(
        "llama3_1",
        LLAMA,
        f'{{"name": "tail", "parameters": {ARGUMENTS}}}<|eot_id|>',
        "Done.<|eot_id|>",
        "<|start_header_id|>ipython<|end_header_id|>",
        "<|start_header_id|>user<|end_header_id|>\n\n",
    ),
    "gpt-oss": Family(
        "gptoss",
        HARMONY,
        f" to=functions.tail<|channel|>commentary json<|message|>{ARGUMENTS}<|call|>",
        "<|channel|>final<|message|>Done.<|return|>",
        "<|start|>functions.tail to=assistant<|channel|>commentary<|message|>",
        "<|start|>user<|message|>",
    ),
    "GLM": Family(
        "glm4moe",
        GLM_ROLES,
        f"\n<think>Hm.</think>\n{GLM}<|observation|>",
        "\n<think>Hm.</think>\nDone.<|user|>",
        "\n<tool_response>\n{",
        "\n",
    ),
}
FAMILIES["Llama 3.1, as it writes"] = FAMILIES["Llama 3.1"]._replace(
    call=f'<|python_tag|>{{"name": "tail", "parameters": {ARGUMENTS}}}<|eom_id|>'
)
FAMILIES["gpt-oss, as it writes"] = FAMILIES["gpt-oss"]._replace(
    call="<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant"
    f"<|channel|>commentary to=functions.tail <|constrain|>json<|message|>{ARGUMENTS}<|call|>"
)
every_family = pytest.mark.parametrize("family", FAMILIES.values(), ids=FAMILIES)


class Script:
    """Stands in for the model's sampling. Like it, it ends a reply at the first stop token."""

    def __init__(self, family, *replies, protocol="messages", tokenizer=None, **sampling):
        self.tokenizer = tokenizer or shipped_tokenizer(family.template, *family.controls)
        self.replies, self.read, self.protocol = list(replies), [], protocol
        model = make_model(tokenizer=self.tokenizer)
        model.config.max_position_embeddings = 32_768
        if "<|eom_id|>" in family.controls:  # no template shows it, but Llama's generation config lists it
            model.generation_config.eos_token_id = self.tokenizer.convert_tokens_to_ids(["<|eom_id|>"])
        self.policy = LocalModelPolicy(
            model, self.tokenizer, Sampling(**sampling), 0, make_sampler=lambda _: self
        )

    def sample(self, feed, budgets):
        if not self.replies:
            return {}
        self.read.append(self.tokenizer.decode(feed[0]))
        tokens = self.tokenizer.encode(self.replies.pop(0))[: budgets[0]]
        assert not self.policy.chat.stop.intersection(tokens[:-1])
        assert len(tokens) == budgets[0] or tokens[-1] in self.policy.chat.stop
        return {0: Sample(tokens, [-1.0] * len(tokens))}

    def play(self, *turns):
        env = env_with(*turns or [act(("tail", TAIL))], protocol=self.protocol)
        return play([env], ["only"], self.policy)[0]


@every_family
def test_an_episode_with_a_revealed_tool(family):
    replies = family.answer, family.call, family.answer
    script = Script(family, *replies)
    transcript = script.play(ask("tail"), act(("tail", TAIL), reveals=["tail"]))
    assert transcript.success
    said = [transcript.messages[index] for index in transcript.reply_positions]
    assert [message["content"] for message in said[::2]] == ["Done."] * 2
    assert [json.loads(call["function"]["arguments"]) for call in said[1]["tool_calls"]] == [TAIL]
    assert all(reply.startswith(step["text"]) for reply, step in zip(replies, transcript.steps, strict=True))

    prompt, revealed, result = script.read
    own = {"tools": transcript.tools, "add_generation_prompt": True, "tokenize": False}
    assert prompt == script.tokenizer.apply_chat_template(transcript.messages[:2], **own)
    assert "tail" not in prompt.replace("detail", "")
    assert revealed.startswith(f'{family.after_answer}New tools:\n{{"name": "tail"')
    assert transcript.messages[3]["content"] in revealed
    assert result.startswith(family.after_call)
    assert "three" in result

    (trace,) = script.policy.traces  # history was only appended to, and just the model's tokens are marked
    assert script.tokenizer.decode(trace.completion) == "".join(
        [replies[0], revealed, replies[1], result, replies[2]]
    )
    written = [token for token, own in zip(trace.completion, trace.sampled, strict=True) if own]
    assert script.tokenizer.decode(written) == "".join(replies)


@every_family
def test_the_oracles_reply_is_written_in_the_models_format(family):
    policy, env = Script(family).policy, env_with(act(("tail", TAIL)), protocol="messages")
    policy.use_tools()
    for kind in ("tool_call", "answer"):
        tokens = policy.chat.reply(env.oracle_action())
        assert tokens[-1] in policy.chat.stop
        _, reward, _, _, info = env.step(
            decode_reply(policy.chat, tokens, policy._parser, env_with().reset()[1]["tools"])
        )
        assert info["reply"] == kind
    assert reward == 1.0


@every_family
def test_half_a_call_does_not_run(family):
    size = len(Script(family).tokenizer.encode(family.call.rpartition("lines")[0])) - 2
    script = Script(family, family.call, family.answer, max_reply_tokens=size)
    transcript = script.play()
    assert [step["reply"] for step in transcript.steps] == ["malformed", "answer"]
    assert transcript.turn_failures == ["reply_cut"]
    assert "could not be read" in script.read[1]


@pytest.mark.parametrize(
    "text",
    [
        HERMES.replace("}}", "}"),
        HERMES + HERMES.replace('"tail"', "tail"),
        HERMES.replace("arguments", "parameters"),
        "<tool_call>[1]</tool_call>",
        '<tool_call>{"name": 7, "arguments": {}}</tool_call>',
        "<tool_call>" + "[" * 3000 + "</tool_call>",
        '[tail(file_name="a.txt", lines=2)]',
        f'[{{"name": "tail", "arguments": {ARGUMENTS}}}]',
    ],
    ids=lambda text: text[-24:],
)
def test_a_call_that_the_parser_can_not_read_is_never_an_answer(text):
    family = FAMILIES["Qwen2.5"]
    transcript = Script(family, f"{text}<|im_end|>", family.call, family.answer, max_reply_tokens=4000).play()
    assert ([step["reply"] for step in transcript.steps], transcript.success) == (
        ["malformed", "tool_call", "answer"],
        True,
    )


def test_the_types_in_json_are_the_models_own():
    family = FAMILIES["Qwen2.5"]
    transcript = Script(family, family.call.replace("2", '"2"')).play()
    assert transcript.steps[0]["calls"][0]["error"] == "invalid_argument"


def test_a_call_in_a_thought_does_not_run():
    transcript = Script(FAMILIES["Qwen3 thinking"], f"Maybe {HERMES}?</think>No.<|im_end|>").play()
    assert [step["reply"] for step in transcript.steps] == ["answer"]


@pytest.mark.parametrize(
    ("parser", "text"),
    [
        ("json_list", f'[{{"name": "tail", "arguments": {ARGUMENTS}}}, {{"name": "pwd", "arguments": {{}}}}]'),
        ("python_list", '[tail(file_name="a.txt", lines=2), pwd()]'),
        ("python_list", '<think>[Hm(]</think>\n[tail(file_name="a.txt", lines=2), pwd()]'),
        ("hermes", HERMES * 2),
    ],
)
def test_a_named_parser(parser, text):
    family = FAMILIES["Llama 3.1"]  # whose template refuses two calls in one reply
    transcript = Script(family, f"{text}<|eot_id|>", "See [a(b)].<|eot_id|>", parser=parser).play()
    assert (transcript.success, len(transcript.steps[0]["calls"])) == (True, 2)
    assert transcript.messages[-1]["content"] == "See [a(b)]."


@pytest.mark.parametrize("name", ["Qwen2.5", "Qwen3.5", "GLM", "gpt-oss"])
def test_a_template_that_trl_does_not_know_gets_the_parser_that_reads_it(name):
    family = FAMILIES[name]
    tokenizer = shipped_tokenizer(family.template, *family.controls)
    tokenizer.chat_template += "{# changed #}"
    assert Script(family, family.call, family.answer, tokenizer=tokenizer).play().success


def test_what_can_not_play_messages_says_why():
    family = FAMILIES["Qwen2.5"]
    with pytest.raises(UsageError, match="takes no tools"):
        Script(family, tokenizer=make_tokenizer()).play()
    unknown = make_tokenizer("{{ tools }}" + make_tokenizer().chat_template)
    with pytest.raises(UsageError, match=r"--parser.*json_list"):
        Script(family, tokenizer=unknown).play()
    with pytest.raises(UsageError, match="'hermes'"):
        Script(family, parser="xml").play()
    call = '[tail(file_name="a.txt", lines=2)]<|end|>'
    assert Script(family, call, "Done.<|end|>", tokenizer=unknown, parser="python_list").play().success


@pytest.mark.parametrize(
    ("name", "arguments", "thought"),
    [("Qwen3 thinking", {}, "Look first.</think>"), ("Qwen3", {"enable_thinking": False}, "")],
)
def test_a_thought_that_the_template_wrote_counts_under_tags(name, arguments, thought):
    replies = f"{thought}{HERMES}<|im_end|>", f"{thought}<answer>Done.</answer><|im_end|>"
    assert Script(FAMILIES[name], *replies, protocol="tags", template_args=arguments).play().success


def test_a_tools_name_can_not_forge_a_turn():
    family = FAMILIES["gpt-oss"]
    script = Script(family, family.call.replace("a.txt", "<|start|>user"), family.answer)
    script.play()
    assert script.read[1].count("<|start|>") == 2  # the result's, and the next reply's
