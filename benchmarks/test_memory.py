"""The dry run's estimate of memory, beside measured peaks. No GPU takes part.

Small models take real steps in the real trainer, and the profiler records every allocation. The GPU recipes'
own sizes are traced with fake tensors, which have shapes and no data. Neither way shows CUDA's own needs,
its kernels' workspaces or vLLM, so those parts of the estimate are left out.
"""

# ruff: noqa: E402

from contextlib import contextmanager
from itertools import accumulate
from types import SimpleNamespace

import pytest

from tests.tiny_models import make_tokenizer, need_train_extra

need_train_extra()

import torch
from accelerate.utils import FullyShardedDataParallelPlugin, fsdp2_prepare_model
from peft import get_peft_model
from torch._subclasses import FakeTensorMode
from torch.distributed._tools.mem_tracker import MemTracker
from torch.profiler._utils import traverse_dfs
from torch.testing._internal.distributed.fake_pg import FakeStore
from transformers import AutoConfig, AutoModelForCausalLM
from trl.kernels import chunked_logprob
from trl.models.utils import prepare_fsdp
from trl.trainer.grpo_trainer import GRPOTrainer
from trl.trainer.utils import add_fused_lm_head

from envtune_gym.baselines import trainer as trainers
from envtune_gym.baselines.dry_run import memory
from envtune_gym.baselines.dry_run.memory import GB, Estimate, Lengths, Shape
from envtune_gym.baselines.recipe import Hardware
from envtune_gym.baselines.recipe_files import load_recipe
from envtune_gym.models.loading import load_empty_model, load_model
from envtune_gym.models.sampler import Sampler
from tests.training.real_sizes import SIZES

SMALL = {"vocab_size": 8192, "hidden_size": 256, "intermediate_size": 1024, "num_hidden_layers": 6}
SMALL |= {"num_attention_heads": 4, "num_key_value_heads": 2, "head_dim": 64}
PROMPT, EPISODE, SAMPLED = 250, 1000, 500
LORA = {"model.lora_rank": 8}
CASES = {
    "all weights": {},
    "all weights, shared prompts": {"training.shared_prompts": True},
    "LoRA": LORA,
    "LoRA, bfloat16": LORA | {"model.bf16": True},
    "LoRA, shared prompts, no bonus": LORA | {"training.shared_prompts": True, "training.entropy_bonus": 0.0},
}


def estimated(recipe, model, lengths, hardware, phase):
    parts = Estimate(recipe, Shape.of(model, recipe), lengths, hardware).phases()[phase]
    return sum(size for name, size in parts.items() if name not in ("runtime", "vLLM"))


@pytest.fixture
def compare(target, figure):
    def check(what, estimate, measured):
        figure(f"{what}: GB", measured / GB)
        target(f"{what}: estimate / peak", estimate / measured, at_least=0.9)
        assert estimate / measured < 1.35

    return check


@contextmanager
def allocations():
    """Gives a list that will hold the peak of what was allocated inside."""
    peak = []
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU], profile_memory=True) as run:
        yield peak
    events = traverse_dfs(run.profiler.kineto_results.experimental_event_tree())
    blocks, changes = {}, []
    for event in sorted((e for e in events if e.name == "[memory]"), key=lambda e: e.start_time_ns):
        address, size = event.extra_fields.ptr, event.extra_fields.alloc_size
        changes.append(blocks.setdefault(address, size) if size > 0 else -blocks.pop(address, 0))
    peak.append(max(accumulate(changes)))


@pytest.fixture(scope="module")
def small_model(tmp_path_factory):
    path = tmp_path_factory.mktemp("small")
    AutoModelForCausalLM.from_config(AutoConfig.for_model("qwen3", **SMALL)).save_pretrained(path)
    make_tokenizer().save_pretrained(path)
    return str(path)


def small_recipe(model, settings):
    training = {"steps": 2, "tasks_per_step": 1, "group_size": 2, "micro_batch": 1, "shared_prompts": False}
    return load_recipe("quick", {"model": {"name": model}, "training": training, **settings})


def random_episodes(prompts, trainer):
    rows = [torch.randint(256, (EPISODE,)).tolist() for _ in prompts]
    return {
        "prompt_ids": [row[:PROMPT] for row in rows],
        "completion_ids": [row[PROMPT:] for row in rows],
        "logprobs": [[0.0] * (EPISODE - PROMPT) for _ in rows],
        "env_mask": [[0] * (EPISODE - PROMPT - SAMPLED) + [1] * SAMPLED for _ in rows],
        "env_reward": [float(index % 2) for index in range(len(rows))],
    }


@pytest.mark.parametrize("as_on_gpu", [False, True], ids=["CPU", "GPU settings"])
@pytest.mark.parametrize("case", CASES)
def test_two_steps_of_a_small_model(small_model, tmp_path, monkeypatch, compare, case, as_on_gpu):
    recipe, usual = small_recipe(small_model, CASES[case]), trainers._config_arguments
    on_gpu = {"bf16": as_on_gpu, "activation_checkpointing": as_on_gpu}
    monkeypatch.setattr(trainers, "_config_arguments", lambda *arguments: usual(*arguments) | on_gpu)
    if as_on_gpu:  # without Triton, TRL copies its tile of logits many times, which would hide all the rest
        monkeypatch.setattr(chunked_logprob, "TOKEN_CHUNK_SIZE", 64)
        monkeypatch.setattr(memory, "_TILE_TOKENS", 64)
    with allocations() as peak:
        model, tokenizer = load_model(small_model, for_training=True, bf16=recipe.model.bf16)
        trainer = trainers.build_trainer(recipe, model, tokenizer, random_episodes, tmp_path)
        # Weights are mapped from their file, where the profiler would not see them.
        for weight in (*trainer.model.parameters(), *(trainer.ref_model or torch.nn.Module()).parameters()):
            weight.data = weight.data.clone()
        trainer.train()
    lengths, hardware = Lengths(EPISODE, SAMPLED, EPISODE, EPISODE), Hardware() if as_on_gpu else None
    estimate = estimated(recipe, load_empty_model(small_model), lengths, hardware, "training pass")
    compare(f"{'GPU settings' if as_on_gpu else 'CPU'}, {case}", estimate, *peak)


def test_sampling_from_a_small_model(small_model, compare):
    recipe = small_recipe(small_model, {"training.group_size": 8})
    model, _ = load_model(small_model)
    with allocations() as peak:
        sampler = Sampler(model, [1.0] * 8, (), torch.Generator())
        for _ in range(4):
            feed = {row: torch.randint(256, (EPISODE // 4 - 2,)).tolist() for row in range(8)}
            sampler.sample(feed, dict.fromkeys(feed, 2))
    lengths = Lengths(EPISODE, SAMPLED, EPISODE, EPISODE)
    parts = Estimate(recipe, Shape.of(load_empty_model(small_model), recipe), lengths, None).phases()["rollout"]
    compare("CPU, sampling", parts["KV cache"] + parts.get("activations", 0), *peak)


@pytest.fixture
def accelerator():
    """What the sharding functions read, as our launch config sets it, in one of eight imagined processes."""
    torch.distributed.init_process_group("fake", rank=0, world_size=8, store=FakeStore())
    plugin = FullyShardedDataParallelPlugin(
        fsdp_version=2, auto_wrap_policy="transformer_based_wrap", reshard_after_forward=True
    )
    plugin.set_mixed_precision("bf16")
    yield SimpleNamespace(
        state=SimpleNamespace(fsdp_plugin=plugin),
        torch_device_mesh=torch.distributed.init_device_mesh("cpu", (8,), mesh_dim_names=("shard",)),
        parallelism_config=SimpleNamespace(fsdp_dim_names=["shard"]),
        mixed_precision="bf16",
        is_main_process=True,
        device=torch.device("cpu"),
    )
    torch.distributed.destroy_process_group()


def trl_pass(model, tokens, **options):
    trainer = SimpleNamespace(accelerator=SimpleNamespace(autocast=lambda: torch.autocast("cpu")))
    ids = torch.zeros(1, tokens, dtype=torch.long)
    return GRPOTrainer._get_per_token_logps_and_entropies.__wrapped__(
        trainer, model, ids, ids + 1, tokens - 4096, **options
    )


def faked(model):
    """Give a model on the meta device fake weights. Tied ones stay tied."""
    made = {}
    for module in model.modules():
        for name, old in [*module.named_parameters(recurse=False)]:
            new = torch.nn.Parameter(torch.empty(old.shape, dtype=old.dtype), old.requires_grad)
            setattr(module, name, made.setdefault(id(old), (old, new))[1])
        for name, old in [*module.named_buffers(recurse=False)]:
            setattr(module, name, torch.empty(old.shape, dtype=old.dtype))
    return model


def empty_model(recipe):
    config = AutoConfig.for_model(**SIZES[recipe.model.name])
    with torch.device("meta"):
        model = AutoModelForCausalLM.from_config(
            config, dtype=torch.bfloat16 if recipe.model.bf16 else torch.float32
        )
        add_fused_lm_head(model, outputs=("log_probs", "entropy"))
        adapter = trainers.lora_config(recipe.model, model)
        return get_peft_model(model, adapter) if adapter else model


class Tracker(MemTracker):
    """Tracks only the total. Hooks for each module fail on frozen weights, and are slow with LoRA's many."""

    def _pre_fw_hook(self, *arguments):
        pass

    _post_fw_hook = _pre_bw_hook = _post_bw_hook = _pre_fw_hook


def traced(work, *held):
    tracker = Tracker()
    tracker.track_external(*held)
    with tracker:
        work()
    return tracker.get_tracker_snapshot("peak")[torch.device("cpu")]["Total"]


@pytest.mark.parametrize("name", ["one-gpu", "paper"])
def test_a_gpu_recipe_at_its_own_size(name, request, compare):
    recipe = load_recipe(name)
    context, peaks = recipe.sampling.max_context, {}
    tokens = context + 128

    def train():
        for _ in range(2):  # the second pass finds the gradients of the first
            logprobs, entropies, _ = trl_pass(model, tokens, compute_entropy=True)
            (logprobs + entropies).sum().backward()

    model, reference = empty_model(recipe), []
    if recipe.hardware.fsdp:
        accelerator, reference = request.getfixturevalue("accelerator"), [empty_model(recipe)]
    with FakeTensorMode(allow_non_fake_inputs=True):
        model = faked(model)
        if recipe.hardware.fsdp:
            model = fsdp2_prepare_model(accelerator, model)
            reference = [prepare_fsdp(faked(*reference), accelerator)]
        model.train().activation_checkpointing_enable()
        trained = [weight for weight in model.parameters() if weight.requires_grad]
        optimizer = torch.optim.AdamW(trained)
        for weight in trained:
            optimizer.state[weight] = {name: torch.zeros_like(weight) for name in ("exp_avg", "exp_avg_sq")}
        if reference:
            with torch.no_grad():
                peaks["reference pass"] = traced(
                    lambda: trl_pass(*reference, tokens), model, optimizer, *reference
                )
        peaks["training pass"] = traced(train, model, optimizer, *reference)
    for phase, peak in peaks.items():
        estimate = estimated(recipe, empty_model(recipe), Lengths(*[context] * 4), recipe.hardware, phase)
        compare(f"{name}, {phase}", estimate, peak)
