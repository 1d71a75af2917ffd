"""Fine-tuning on the oracle's transcripts."""

import re

import pytest

from tests.tiny_models import need_train_extra

need_train_extra()

import torch
from trl import SFTTrainer

from envtune_gym import UsageError
from envtune_gym.agents.driver import Oracle, play
from envtune_gym.baselines.demonstrations import Demonstrations
from envtune_gym.baselines.run import Run
from envtune_gym.baselines.run_folder import RunFolder
from envtune_gym.baselines.trainer import build_sft_trainer
from envtune_gym.models.loading import load_model
from tests.training.test_grpo import first_gradient
from tests.training.test_run import quiet, recipe

SFT = {"training.method": "sft", "env.variant": "miss_param", "env.max_steps_per_turn": 3}


def test_the_labels_are_the_oracles_replies_and_nothing_else(tiny_model):
    model, tokenizer = load_model(tiny_model)
    collate = Demonstrations(recipe(tiny_model, **SFT), model, tokenizer)
    batch = collate([{"prompt": "0"}, {"prompt": "1"}])
    for number, (tokens, mask, labels) in enumerate(zip(*batch.values(), strict=True)):
        (transcript,) = play([collate.mix.env(0, 0)], [collate.mix.task_id(0, number)], Oracle())
        replies = [message["content"] for message in transcript.messages if message["role"] == "assistant"]
        assert len(replies) == 3
        assert tokenizer.decode(labels[labels >= 0]) == "".join(f"{reply}<|end|>" for reply in replies)
        assert tokens[labels >= 0].equal(labels[labels >= 0])
        assert all(message["content"] in tokenizer.decode(tokens[mask == 1]) for message in transcript.messages)


def test_under_messages_the_labels_are_in_the_models_own_format(tool_model):
    model, tokenizer = load_model(tool_model)
    chosen = recipe(tool_model, **SFT, **{"env.protocol": "messages", "sampling": {}})
    (labels,) = Demonstrations(chosen, model, tokenizer)([{"prompt": "0"}])["labels"]
    asked, called, answered, rest = tokenizer.decode(labels[labels >= 0]).split("<|im_end|>")
    assert re.fullmatch(r'<tool_call>\n{"name": "\w+", "arguments": {".*}}\n</tool_call>', called)
    assert "<" not in asked + answered
    assert rest == ""


@pytest.mark.parametrize("rank", [0, 4], ids=["full", "LoRA"])
def test_the_loss_falls_and_a_resumed_run_is_the_same(tiny_model, tmp_path, rank):
    settings = {"training.steps": 6, "training.checkpoint_every": 2, "training.learning_rate": 0.02}
    chosen = recipe(tiny_model, **SFT, **settings, **{"model.lora_rank": rank})

    def stop(phase, done, *rest):
        if done == 3:
            raise KeyboardInterrupt

    whole, broken = RunFolder(tmp_path / "whole"), RunFolder(tmp_path / "broken")
    Run(chosen, whole, quiet).train()
    with pytest.raises(KeyboardInterrupt):
        Run(chosen, broken, stop).train()
    Run(chosen, broken, quiet, resume=True).train()
    losses = [[line["loss"] for line in folder.read_metrics()] for folder in (whole, broken)]
    assert losses[0] == losses[1]
    assert losses[0][-1] < 0.9 * losses[0][0]


@pytest.mark.parametrize("micro_batch", [1, 2, 4])
def test_the_gradient_is_the_same_without_shared_prompts(tiny_model, tmp_path, micro_batch):
    settings = {"training.steps": 1, "training.tasks_per_step": 4, "training.micro_batch": micro_batch}
    settings["training.max_grad_norm"] = 1e9  # clipping would hide a wrong scale
    gradients = []
    for shared in (True, False):
        chosen = recipe(tiny_model, **SFT, **settings, **{"training.shared_prompts": shared})
        torch.manual_seed(0)
        trainer = build_sft_trainer(chosen, *load_model(tiny_model, for_training=True), tmp_path, 0)
        assert (type(trainer) is SFTTrainer) == (not shared or torch.cuda.is_available())
        gradients.append(first_gradient(trainer))
    assert (gradients[0] - gradients[1]).norm() < 1e-3 * gradients[1].norm()


def test_settings_of_grpo_alone_are_refused(tiny_model):
    with pytest.raises(UsageError, match="for GRPO"):
        recipe(tiny_model, **SFT, **{"training.task_choice": "edge"})
