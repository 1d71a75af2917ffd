"""The vLLM path, on TRL's own code with a stand-in for the engine."""

from types import SimpleNamespace

import pytest

from tests.tiny_models import need_train_extra

need_train_extra()

import torch
from transformers import AutoConfig, AutoModelForCausalLM
from trl import import_utils
from trl.generation import vllm_generation

from envtune_gym import UsageError
from envtune_gym.baselines.run import Run
from envtune_gym.baselines.run_folder import RunFolder
from envtune_gym.baselines.shared_prompts import SharedPromptTrainer
from envtune_gym.baselines.vllm_sampler import check_weight_names
from tests.training.test_run import quiet, recipe


class Engine:
    """As much of `vllm.LLM` as TRL uses. Like it, it has a copy of the weights that only TRL updates.

    Sleep destroys that copy, and nothing may be written to a part that is asleep.
    """

    def __init__(self, model, max_model_len, **options):
        self.asleep, self.sleeps = set(), 0
        self.copy, self.limit = AutoModelForCausalLM.from_pretrained(model), max_model_len
        runner = SimpleNamespace(model_runner=SimpleNamespace(model=self))
        self.llm_engine = SimpleNamespace(model_executor=SimpleNamespace(driver_worker=runner))
        self.made.append(self)

    @torch.no_grad()
    def sleep(self, level):
        assert (level, self.asleep) == (2, set())
        self.asleep, self.sleeps = {"weights", "kv_cache"}, self.sleeps + 1
        for weight in self.copy.parameters():
            weight.fill_(torch.nan)

    def wake_up(self, tags):
        self.asleep -= {*tags}

    @torch.no_grad()
    def load_weights(self, pairs):
        assert "weights" not in self.asleep
        for name, weight in pairs:
            self.copy.get_parameter(name).copy_(weight)

    def reset_prefix_cache(self):
        pass

    @torch.no_grad()
    def generate(self, prompts, sampling_params, use_tqdm):
        assert not self.asleep
        results = []
        for prompt in (prompt["prompt_token_ids"] for prompt in prompts):
            assert len(prompt) + sampling_params.max_tokens <= self.limit
            tokens, logprobs = [], []
            while len(tokens) < sampling_params.max_tokens and not {*tokens} & {
                *sampling_params.stop_token_ids
            }:
                logits = self.copy(torch.tensor([prompt + tokens]), logits_to_keep=1).logits[0, -1]
                scores = (logits / sampling_params.temperature).log_softmax(0)
                tokens.append(scores.exp().multinomial(1).item())
                logprobs.append({tokens[-1]: SimpleNamespace(logprob=scores[tokens[-1]].item(), rank=1)})
            output = SimpleNamespace(token_ids=tokens, logprobs=logprobs)
            results.append(SimpleNamespace(prompt_token_ids=prompt, outputs=[output]))
        return results


def use_stand_in(monkeypatch):
    monkeypatch.setattr(Engine, "made", [], raising=False)
    monkeypatch.setattr(vllm_generation, "LLM", Engine, raising=False)
    monkeypatch.setattr(vllm_generation, "SamplingParams", SimpleNamespace, raising=False)
    monkeypatch.setattr(vllm_generation, "ensure_master_addr_port", quiet)
    monkeypatch.setattr(vllm_generation, "os", SimpleNamespace(environ={}))
    for module in (vllm_generation, import_utils):
        monkeypatch.setattr(module, "is_vllm_available", lambda **_: True)


@pytest.mark.parametrize(
    ("rank", "sleep"),
    [(0, False), (2, True), pytest.param(0, True, marks=pytest.mark.slow)],
    ids=["full", "LoRA, sleeping", "full, sleeping"],
)
def test_one_engine_follows_the_weights_through_the_stages(tiny_model, tmp_path, monkeypatch, rank, sleep):
    use_stand_in(monkeypatch)
    gaps, loss = [], SharedPromptTrainer._compute_loss
    read = SharedPromptTrainer._get_per_token_logps_and_entropies

    def note_gap(self, model, inputs):
        ids, mask = (torch.cat([inputs[f"prompt_{x}"], inputs[f"completion_{x}"]], 1) for x in ("ids", "mask"))
        gap = inputs["sampling_per_token_logps"] - read(self, model, ids, mask, inputs["tool_mask"].shape[1])[0]
        assert bool(self.vllm_generation.llm.asleep) == sleep
        gaps.append((gap * inputs["tool_mask"] * inputs["completion_mask"]).abs().max().item())
        return loss(self, model, inputs)

    monkeypatch.setattr(SharedPromptTrainer, "_compute_loss", note_gap)
    settings = {
        "training": {
            "steps": 2,
            "tasks_per_step": 1,
            "group_size": 2,
            "learning_rate": 0.02,
            "entropy_bonus": 1.0,
        },
        "training.vllm_memory": 0.3,
        "training.vllm_sleep": sleep,
        "model.lora_rank": rank,
        "stages": [{"name": "one"}, {"name": "two"}],
        "env.max_steps_per_turn": 2,
        "sampling.temperature": 0.7,
        "training.tasks_per_step": 1,
    }
    folder = RunFolder(tmp_path)
    run = Run(recipe(tiny_model, **settings), folder, quiet)
    run.train()
    assert [len(transcript.steps) for transcript in folder.read_transcripts("train")] == [2] * 8
    (engine,) = Engine.made
    # With stale weights or a wrong history, the engine's probabilities would not be the trainer's.
    assert len(gaps) == 4
    assert max(gaps) < 5e-3
    assert engine.sleeps == (1 + 4) * sleep  # at the start and after each rollout, not after each reply
    if sleep:
        run._engine.sync_weights()
    first = AutoModelForCausalLM.from_pretrained(tiny_model).model.layers[1].mlp.up_proj.weight
    assert (engine.copy.model.layers[1].mlp.up_proj.weight - first).abs().max() > 1e-3


def test_without_vllm_the_message_names_the_install(tiny_model, tmp_path, monkeypatch):
    monkeypatch.setattr(import_utils, "is_vllm_available", lambda **_: False)
    with pytest.raises(UsageError, match=r'pip install "\.\[vllm\]"'):
        Run(recipe(tiny_model, **{"training.vllm_memory": 0.3}), RunFolder(tmp_path / "run"), quiet)
    assert not (tmp_path / "run").exists()


def test_a_checkpoint_whose_weights_vllm_names_otherwise_is_refused(tmp_path, monkeypatch):
    use_stand_in(monkeypatch)
    AutoConfig.for_model("qwen3_5", architectures=["Qwen3_5ForConditionalGeneration"]).save_pretrained(tmp_path)
    with pytest.raises(UsageError, match="training updates a Qwen3_5ForCausalLM, whose weights have other"):
        Run(recipe(str(tmp_path), **{"training.vllm_memory": 0.3}), RunFolder(tmp_path / "run"), quiet)
    assert not (tmp_path / "run").exists()
    AutoConfig.for_model("qwen3_5_text", architectures=["Qwen3_5ForCausalLM"]).save_pretrained(tmp_path)
    check_weight_names(str(tmp_path))
