import json
import re
from itertools import islice
from random import Random

import pytest

from tests.tiny_models import need_train_extra

need_train_extra()

import torch

from envtune_gym.baselines.legacy.conversations import conversations, disguise
from envtune_gym.baselines.legacy.network import make_network
from envtune_gym.baselines.legacy.vocabulary import make_tokenizer
from envtune_gym.baselines.recipe_files import load_recipe


@pytest.fixture(scope="module")
def sample():
    return list(islice(conversations(load_recipe("cpu").envs[:1], [1], 0), 200))


def test_the_agent_is_told_no_prerequisite_and_no_hidden_value(sample):
    logins = 0
    for conversation in sample:
        seen = ""
        for message in conversation.messages[1:]:
            if message["role"] == "assistant":
                assert all(user_id in seen for user_id in re.findall(r"USR\d+", message["content"]))
            seen += message["content"]
        request, first = (message["content"] for message in conversation.messages[1:3])
        logins += "message_login" in first and "My workspace id" in request
    needed = sum("My workspace id" in conversation.messages[1]["content"] for conversation in sample)
    assert logins < needed / 5


def test_a_value_has_the_same_tokens_in_a_request_and_in_a_call(sample):
    tokenizer = make_tokenizer(sample)
    value = "Version 31 of the zorblat is ready!"
    own = str(tokenizer.encode(value))[1:-1]
    for text in (f'Send "{value}" now', json.dumps({"receiver_id": "USR1", "message": value})):
        assert own in str(tokenizer.encode(text))
    for text in ("naïve 語 🙂\n\t", *(message["content"] for message in disguise(sample[0], Random(0)))):
        assert tokenizer.decode(tokenizer.encode(text)) == text
    assert len(tokenizer.encode(sample[0].messages[0]["content"])) < 25


def test_an_untrained_network_already_looks_at_what_followed_before(sample):
    torch.manual_seed(0)
    tokenizer = make_tokenizer(sample[:20])
    model = make_network(tokenizer, 3, 96, 64)
    model.set_attn_implementation("eager")
    first, second, _ = model(
        torch.randint(len(tokenizer), (128, 20)).repeat(1, 2), output_attentions=True
    ).attentions
    assert first.mean(dim=(0, 1))[20:].argmax(dim=1).tolist() == list(range(19, 39))
    # The first token stands in as its own predecessor, so its repeat has two equal matches.
    assert second.mean(dim=(0, 1))[21:39].argmax(dim=1).tolist() == list(range(2, 20))
