"""An agent behind an endpoint, against a mock that has the habits of real servers."""

import json
import threading

import pytest

from envtune_gym.agents.chat_policy import ChatPolicy
from envtune_gym.agents.driver import play
from envtune_gym.agents.evaluation import evaluate
from envtune_gym.models.chat_models import ChatSettings
from tests.helpers import ANSWER, act, ask, call, env_with
from tests.mock_server import api_calls, completion

MKDIR = api_calls(("mkdir", '{"dir_name": "new"}'))


@pytest.fixture
def episode(server):
    def run(*script, protocol="messages", turns=(), **settings):
        server.script += script
        policy = ChatPolicy(ChatSettings(model="m", url=server.url, retries=0, **settings))
        return play([env_with(*turns, protocol=protocol)], ["only"], policy)[0]

    return run


def bodies(server):
    return [body for *_, body in server.requests]


def test_the_apis_own_tool_calling(episode, server):
    turns = ask("mkdir"), act(("mkdir", {"dir_name": "new"}), reveals=["mkdir"])
    unparsed = '<tool_call>{"name": "rm", "arguments": {"file_name": "a.txt"}}</tool_call>'
    broken, good = api_calls(("pwd", ""), ("ls", "{")), api_calls(("pwd", {}), ("mkdir", '{"dir_name": "new"}'))
    transcript = episode(unparsed, "I can't.", broken, good, "Done.", turns=turns)
    assert transcript.success
    assert [s["reply"] for s in transcript.steps] == ["malformed", "answer", "malformed", "tool_call", "answer"]

    first, *_, last = bodies(server)
    assert [schema["function"]["name"] for schema in last["tools"] if schema not in first["tools"]] == ["mkdir"]
    assert (first["tools"], last["tools"]) == (transcript.tools, transcript.steps[1]["tools"])
    roles = "system user assistant user assistant user assistant tool tool assistant tool tool"
    assert [message["role"] for message in last["messages"]] == roles.split()
    made = [made for message in last["messages"] for made in message.get("tool_calls", ())]
    assert [one["id"] for one in made] == [m["tool_call_id"] for m in last["messages"] if m["role"] == "tool"]
    assert len({one["id"] for one in made}) == 4
    assert all(isinstance(json.loads(one["function"]["arguments"]), dict) for one in made)
    assert transcript.messages[6]["tool_calls"][1]["function"]["arguments"] == "{"


def test_the_assistants_message_goes_back_whole(episode, server):
    signed = {**MKDIR["tool_calls"][0], "id": "a", "type": "function", "extra_content": {"signature": "s"}}
    message = {"role": "assistant", "content": "", "tool_calls": [signed], "reasoning_details": [{"data": "x"}]}
    assert episode(message | {"reasoning_content": "Hm.", "refusal": None}, "Done.").success
    assert bodies(server)[1]["messages"][2] == message | {"reasoning_content": "Hm."}


@pytest.mark.parametrize("key", ["reasoning", "reasoning_content"])
def test_a_thought_that_the_server_moved_is_still_there_for_tags(episode, server, key):
    first, second = call("mkdir", dir_name="new").partition("</think>")[2], "<answer>Done.</answer>"
    transcript = episode({"content": first, key: "Hm."}, {"content": second, key: ""}, protocol="tags")
    assert (transcript.success, transcript.messages[2]["content"]) == (True, f"<think>Hm.</think>{first}")
    assert bodies(server)[1]["messages"][2] == {"role": "assistant", "content": first, key: "Hm."}


@pytest.mark.parametrize(("protocol", "text"), [("tags", ANSWER), ("messages", "Done.")])
def test_content_in_parts(episode, protocol, text):
    parts = [{"type": "text", "text": text[:3]}, {"type": "text", "text": text[3:]}]
    assert episode({"content": parts}, protocol=protocol).steps[0]["reply"] == "answer"


def test_calls_that_a_server_took_out_of_a_text_protocol_are_no_answer(episode):
    transcript = episode({**MKDIR, "content": "One moment."}, "Done.", protocol="native")
    assert [error["error"] for error in transcript.steps[0]["reply_errors"]] == ["unread_call"]


def test_fields_that_a_server_refuses_are_not_sent_again(episode, server):
    replies = [MKDIR, "Done."]

    def strict(body):
        if "max_tokens" in body:
            return 400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."
        return (400, "Unsupported value: 'temperature'") if "temperature" in body else replies.pop(0)

    assert episode(strict, request={"top_k": 3}).success
    assert len(server.requests) == 4
    assert (bodies(server)[-1]["max_completion_tokens"], bodies(server)[-1]["top_k"]) == (512, 3)


def test_a_value_that_a_server_refuses_is_an_error(episode):
    assert "at most 2" in episode((400, "temperature must be at most 2")).server_error


@pytest.mark.parametrize(
    "refusal",
    [
        (400, "prompt is too long: 210000 tokens > 200000 maximum"),
        (400, "the request exceeds the available context size, try increasing it"),
        (400, "The decoder prompt (length 5000) is longer than the maximum model length of 4096."),
        (400, "The input token count (9) exceeds the maximum number of tokens allowed (8)."),
        (413, "Input is too long for requested model."),
        (500, "Context size has been exceeded."),
    ],
    ids=lambda refusal: refusal[1][:20],
)
def test_a_prompt_that_is_too_long_is_a_full_context(episode, refusal):
    transcript = episode(MKDIR, refusal)
    assert (transcript.cut, transcript.server_error, len(transcript.steps)) == (True, "", 1)


def test_a_rate_limit_on_tokens_is_no_full_context(episode):
    transcript = episode((413, "Request too large for model m on tokens per minute (TPM)"))
    assert (transcript.cut, transcript.excluded) == (False, True)


def test_a_prompt_that_fits_without_the_longest_reply_is_played(episode, server):
    full = (
        400,
        "This model's maximum context length is 4096 tokens (900 in the messages, 4096 in the completion).",
    )
    assert episode(full, MKDIR, full, "Done.").success
    assert ["max_tokens" in body for body in bodies(server)] == [True, False, True, False]


@pytest.mark.parametrize(
    ("counts", "thinks", "steps"),
    [
        ((2000, 2050), False, 2),
        ((2048, 2048), False, 1),
        ((2000, 1100), False, 1),
        ((2000, 1900), True, 2),
        ((64, 90), False, 0),
    ],
    ids=["grows", "stays", "shrinks", "thinking was dropped", "far too few"],
)
def test_a_prompt_that_the_server_cut_is_a_full_context(episode, counts, thinks, steps):
    messages = {**MKDIR, "reasoning": "Hm." * thinks}, {"content": "Done."}
    transcript = episode(*(completion(m, prompt_tokens=n) for m, n in zip(messages, counts, strict=True)))
    assert (len(transcript.steps), transcript.cut) == (steps, steps < 2)


@pytest.mark.parametrize(("written", "failures", "cut"), [(100, ["reply_cut"], False), (30, [], True)])
def test_a_reply_stops_at_its_own_limit_or_at_the_contexts(episode, written, failures, cut):
    transcript = episode(completion({"content": "Let me"}, "length", completion_tokens=written), max_tokens=100)
    assert (transcript.turn_failures, transcript.cut) == (failures, cut)


def test_a_slow_reply_holds_up_no_other_episode(server):
    first, others_ended = threading.Lock(), threading.Event()

    def reply(body):
        if first.acquire(blocking=False) and not others_ended.wait(60):
            return 400
        return "Done." if body["messages"][-1]["role"] == "tool" else MKDIR

    server.script.append(reply)
    policy, played = ChatPolicy(ChatSettings(model="m", url=server.url)), []
    for batch in evaluate(lambda: env_with(protocol="messages"), ["only"], policy, batch_size=2, repeats=6):
        played += batch
        if len(played) == 5:
            others_ended.set()
    assert [transcript.success for transcript in played] == [True] * 6
