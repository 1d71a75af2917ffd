"""The rows in the real `datasets`, chat templates and TRL."""

import json
import math
import re
import runpy
from functools import partial
from pathlib import Path

import pytest

from envtune_gym.agents.driver import play
from envtune_gym.agents.settings import EnvSettings, Sampling
from tests.cli import envtune
from tests.datasets.rows import PERTURBED, replies
from tests.tiny_models import need_train_extra, shipped_tokenizer

ROOT = Path(__file__).parents[2]
SAMPLES = re.findall(r"```py\n(.*?)```", (ROOT / "docs/how-to/datasets.md").read_text("utf-8"), re.DOTALL)
SHORT = "messaging", "--level", 0, "--tasks", 2, "--tool-docs", "compact"


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    need_train_extra()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", tmp_path / "cache")
    monkeypatch.setattr("datasets.config.HF_HUB_OFFLINE", True)  # or each load is reported to the hub


def load(path):
    from datasets import load_dataset

    return load_dataset("json", data_files=str(path), split="train")


@pytest.mark.parametrize(
    "arguments",
    [
        ("services", "--as", "sft", *PERTURBED),
        ("filesystem", "--as", "sft", "--recovery"),
        ("social", "--as", "preference"),
        ("math", "--as", "sft", "--per-reply", "--text-arguments"),
    ],
)
def test_loading_changes_nothing(arguments):
    envtune("export", *arguments, "--variant", "all", "--tasks", 8, "--output", "rows.jsonl")
    # As text, since the order of keys and 5 against 5.0 show in a prompt.
    assert list(map(json.dumps, load("rows.jsonl"))) == Path("rows.jsonl").read_text().splitlines()


def test_a_row_of_format_1_still_renders():
    tokenizer = shipped_tokenizer("qwen2_5", "<|im_end|>", "<|im_start|>")
    for row in load(ROOT / "tests/fixtures/sft-format-1.jsonl"):
        assert '"arguments": {' in tokenizer.apply_chat_template(row["messages"], row["tools"], tokenize=False)


@pytest.mark.parametrize("template", ["qwen2_5", "qwen3_instruct_2507"])
def test_a_row_renders_as_a_local_model_reads_the_episode(template):
    from envtune_gym.agents.token_policy import TokenPolicy
    from envtune_gym.models.encoder import ChatEncoder
    from envtune_gym.models.parsers import find_parser
    from envtune_gym.models.token_source import Sample

    tokenizer = shipped_tokenizer(template, "<|im_end|>", "<|im_start|>")
    chat = ChatEncoder(tokenizer, None)

    class Reference:
        def __init__(self, envs):
            self.env = envs[0].unwrapped

        def sample(self, feed, budgets):
            tokens = chat.reply(self.env.oracle_action())
            return {0: Sample(tokens, [0.0] * len(tokens))}

    policy = TokenPolicy(chat, Sampling(), Reference, partial(find_parser, name=None), 10**6)
    env = EnvSettings(id="Ticketing", protocol="messages", scoring="complete").make("train")
    envtune(
        "export", "ticketing", "--as", "sft", "--variant", "miss_func", "--tasks", 2, "--output", "rows.jsonl"
    )
    for row in load("rows.jsonl"):
        play([env], [row["task_id"]], policy)
        read = tokenizer.decode(policy.traces[0].prompt + policy.traces[0].completion)
        assert tokenizer.apply_chat_template(row["messages"], row["tools"], tokenize=False) == f"{read}\n"


def trained(sample, model):
    """Run a sample of the manual for one step on the CPU, and return its trainer."""
    sample = sample.replace("Qwen/Qwen3-4B-Instruct-2507", model)
    small = "use_cpu=True, bf16=False, activation_checkpointing=False, per_device_train_batch_size=1"
    sample = sample.replace("max_length=None", f'max_length=None, max_steps=1, save_strategy="no", {small}')
    sample = re.sub(r"(?m)^(\w+Trainer\(.*\))\.train\(\)", r"trainer = \1\nresult = trainer.train()", sample)
    Path("sample.py").write_text(sample)
    names = runpy.run_path("sample.py")
    assert names["result"].global_step == 1
    assert 0 < names["result"].training_loss < math.inf
    return names["trainer"]


@pytest.mark.parametrize("more", [(), pytest.param(("--recovery",), marks=pytest.mark.slow)])
def test_the_sft_sample_trains_on_the_right_replies_alone(more, tool_model):
    envtune("export", *SHORT, "--as", "sft", *more, "--output", "sft.jsonl")
    trainer = trained(SAMPLES[0], tool_model)
    for row in trainer.train_dataset:
        learned = trainer.processing_class.decode([token for token in row["labels"] if token != -100])
        wanted = replies(row["completion"] if more else row["messages"])
        assert learned.count("<|im_end|>") == len(wanted)
        assert wanted[-1]["content"] in learned
        assert "<tool_response>" not in learned


def test_the_preference_sample_trains(tool_model):
    envtune("export", *SHORT, "--as", "preference", "--output", "pairs.jsonl")
    for row in trained(SAMPLES[1], tool_model).train_dataset:
        assert row["chosen_ids"] != row["rejected_ids"]
