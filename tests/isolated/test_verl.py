"""verl's own config, dataset, workers and trainer on an export. The token server is a stand-in."""

import asyncio
import importlib.util
import json
import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from tests.helpers import ANSWER, unavailable

if not importlib.util.find_spec("verl"):
    unavailable("These tests need the verl extra. Run: make test-isolated")
os.environ["HF_HUB_OFFLINE"] = "1"

import hydra
import numpy as np
import psutil
import torch
from omegaconf import OmegaConf
from transformers import AutoModelForCausalLM
from verl import DataProto
from verl.experimental.agent_loop.agent_loop import AgentLoopWorker
from verl.models.transformers.monkey_patch import patch_forward_with_backends
from verl.trainer.ppo.core_algos import compute_grpo_outcome_advantage
from verl.trainer.ppo.v1 import agent_loop_tq
from verl.utils import tensordict_utils
from verl.utils.config import omega_conf_to_dataclass, validate_config
from verl.utils.dataset.rl_dataset import RLHFDataset, collate_fn
from verl.utils.fsdp_utils import get_fsdp_wrap_policy
from verl.utils.seqlen_balancing import rearrange_micro_batches
from verl.workers import engine_workers
from verl.workers.rollout.replica import TokenOutput

from envtune_gym import EnvTuneError, UsageError
from envtune_gym.baselines.recipe_files import load_recipe
from envtune_gym.integrations.jobs import read_job
from envtune_gym.integrations.verl_export import FUSED_MODEL_TYPES, can_fuse, export_recipe
from tests.tiny_models import GRANITE, make_model, make_tokenizer

TOKENIZER = make_tokenizer()
# verl's environment has no TRL, and so none of the real templates.
TOOL_TEMPLATE = (
    "{% for t in tools or [] %}<tool>{{ t.function.name }}\n{% endfor %}"
    "{% for m in messages %}<|start|>{{ m.role }}\n{{ m.content }}"
    "{% for c in m.tool_calls or [] %}<tool_call>{{ c.function | tojson }}</tool_call>{% endfor %}<|end|>\n"
    "{% endfor %}{% if add_generation_prompt %}<|start|>assistant\n{% endif %}"
)
SMALL = {
    "env": {"id": "filesystem", "level": 1, "variant": "base", "tool_docs": "compact"},
    "stages": [{"name": "only"}],
    "training.steps": 1,
    "training.tasks_per_step": 2,
    "training.group_size": 2,
    "validation.tasks": 2,
    "sampling.max_reply_tokens": 600,
}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("model")
    make_model().save_pretrained(path)
    TOKENIZER.save_pretrained(path)
    return str(path)


def compose(folder, name="stage-1", *overrides):
    with hydra.initialize_config_dir(str(folder), version_base=None):
        config = hydra.compose(name, list(overrides))
    validate_config(config, use_reference_policy=True, use_critic=False)
    return config


def export(model, tmp_path, *overrides, **settings):
    export_recipe(load_recipe("paper", {"model.name": model, **SMALL, **settings}), tmp_path / "out")
    config = compose(tmp_path / "out", "stage-1", *overrides)
    return config, list(RLHFDataset(config.data.train_files, TOKENIZER, config.data))


class Tokens:
    """Stands in for the token servers. It solves a task's first episode, and only answers in the rest."""

    def __init__(self, rows, together=1):
        self.fresh = {}
        for row in rows:
            job = read_job(row["extra_info"]["job"], "")
            env = job.make()
            request = env.reset(options={"task_id": job.task_id})[1]["messages"][-1]["content"]
            self.fresh[request] = env
        self.envs, self.replies, self.last, self.params = {}, {}, {}, []
        self.together, self.all_here = together, asyncio.Event()

    async def generate(self, request_id, *, prompt_ids, sampling_params):
        if request_id not in self.envs:
            text = TOKENIZER.decode(prompt_ids)
            self.envs[request_id] = next((self.fresh.pop(r) for r in list(self.fresh) if r in text), None)
        if len(self.envs) >= self.together:
            self.all_here.set()
        await asyncio.wait_for(self.all_here.wait(), 60)
        before = self.last.get(request_id, [])
        assert prompt_ids[: len(before)] == before  # history is only appended to
        self.params.append(dict(sampling_params))
        reply, env = ANSWER, self.envs[request_id]
        if env:
            env.step(reply := env.unwrapped.oracle_action())
        tokens = [*TOKENIZER.encode(reply), TOKENIZER.eos_token_id][: sampling_params.pop("max_tokens")]
        self.last[request_id] = prompt_ids + tokens
        replies = self.replies.setdefault(request_id, [])
        replies.append(tokens)
        versions = dict.fromkeys(("min_global_steps", "max_global_steps"), 6 + len(replies))
        logprobs = [-0.5] * len(tokens) if sampling_params["logprobs"] else None
        return TokenOutput(token_ids=tokens, log_probs=logprobs, stop_reason="completed", extra_fields=versions)


def generate(config, rows, server, repeats=2, **meta):
    batch = DataProto.from_single_dict(collate_fn(rows), meta_info=meta).repeat(repeats, interleave=True)
    return asyncio.run(AgentLoopWorker(config, server).generate_sequences(batch))


def test_the_papers_configs(bfcl_wheel, tmp_path):
    folder = tmp_path / "é ${x}: #1"
    export_recipe(load_recipe("paper"), folder)
    configs = [compose(folder, f"stage-{number}") for number in (1, 2, 3, 4)]
    for config, steps, tasks in zip(configs, (50, 200, 200, 200), (16, 32, 32, 32), strict=True):
        actor, rollout = config.actor_rollout_ref.actor, config.actor_rollout_ref.rollout
        assert (actor.clip_ratio_low, actor.clip_ratio_high, actor.entropy_coeff) == (0.2, 0.28, 0.001)
        assert (actor.use_kl_loss, actor.kl_loss_coef, actor.optim.lr, rollout.n) == (True, 0.1, 1e-6, 16)
        assert (config.trainer.total_training_steps, config.data.train_batch_size) == (steps, tasks)
        with open(config.data.train_files) as file:
            assert len(file.readlines()) == steps * tasks
    models = [config.actor_rollout_ref.model.path for config in configs]
    assert models[0] == "Qwen/Qwen2.5-7B-Instruct"
    for before, model in zip(configs, models[1:], strict=False):
        last = f"global_step_{before.trainer.total_training_steps}"
        assert model == f"{before.trainer.default_local_dir}/{last}/actor/huggingface"
    assert (
        OmegaConf.load(configs[0].actor_rollout_ref.rollout.agent.agent_loop_config_path)[0].name == "envtune"
    )


def test_the_memory_settings_reach_verls_workers(bfcl_wheel, model, tmp_path, monkeypatch):
    export_recipe(load_recipe("paper", {"training.steps": 1, "hardware.gpus": 4}), tmp_path / "out")
    config = compose(tmp_path / "out", "stage-1", f"actor_rollout_ref.model.path={model}")
    # verl's worker hands each engine its settings. Only the engines, which need GPUs, are left out.
    worker = Mock(config=config.actor_rollout_ref, role="actor_ref", distillation_enabled=False)
    worker._omega_profiler_config = None
    worker.actor_worker_cls.return_value.get_dispatch_collect = dict
    worker.ref_worker_cls.return_value.get_dispatch_collect = dict
    monkeypatch.setattr(torch.distributed, "get_rank", lambda: 0)
    engine_workers.ActorRolloutRefWorker.init_model(worker)
    actor, reference = (
        own.call_args.kwargs["config"] for own in (worker.actor_worker_cls, worker.ref_worker_cls)
    )

    for own in (actor, reference):
        assert own.model_config.use_fused_kernels
        assert own.model_config.fused_kernel_options["impl_backend"] == "torch"
        assert (own.engine_config.strategy, own.engine_config.fsdp_size) == ("fsdp", -1)
        assert own.engine_config.use_dynamic_bsz
        assert own.engine_config.use_remove_padding
        assert own.engine_config.infer_max_token_len_per_gpu == 32768
    engine = actor.engine_config
    assert actor.model_config.enable_gradient_checkpointing
    assert (engine.model_dtype, engine.mixed_precision["param_dtype"]) == ("fp32", "bf16")
    assert engine.entropy_from_logits_with_chunking
    assert engine.entropy_checkpointing
    assert not engine.use_no_sync_for_gradient_accumulation
    assert reference.engine_config.forward_only  # which keeps its weights off the GPU
    rollout = omega_conf_to_dataclass(config.actor_rollout_ref.rollout)
    assert (rollout.enable_sleep_mode, rollout.free_cache_engine) == (True, True)
    assert (rollout.gpu_memory_utilization, rollout.n_gpus_per_node) == (0.4, 4)

    # The fused kernels read the head's weights without calling it, so it must not be a shard of its own.
    network = make_model(tie_word_embeddings=False)
    is_shard = get_fsdp_wrap_policy(network, engine.wrap_policy)
    assert is_shard(network.model.layers[0], recurse=False, nonwrapped_numel=1)
    assert not is_shard(network.lm_head, recurse=False, nonwrapped_numel=1)

    # The bound is hard: three passes would hold these tokens, but any two episodes are just over it.
    tokens = torch.nested.as_nested_tensor([torch.zeros(17_000)] * 4, layout=torch.jagged)
    passes, _ = rearrange_micro_batches(
        tensordict_utils.get_tensordict({"input_ids": tokens}), engine.max_token_len_per_gpu
    )
    assert [len(own) for own in passes] == [1] * 4


@pytest.mark.parametrize("model_type", [*FUSED_MODEL_TYPES, "granitemoehybrid", "gemma2", "cohere"])
def test_kernels_are_fused_only_where_they_give_the_models_own_probabilities(model_type, tmp_path, monkeypatch):
    options = {"granitemoehybrid": GRANITE, "qwen3_moe": {"num_experts": 8, "moe_intermediate_size": 16}}
    network, tokens = make_model(model_type, **options.get(model_type, {})), torch.arange(40)[None]
    network.config.save_pretrained(tmp_path)
    own = torch.distributions.Categorical(logits=network(tokens, use_cache=False).logits[0, :-1])
    monkeypatch.setattr(type(network), "forward", type(network).forward)  # verl patches the class
    patch_forward_with_backends(network, use_fused_kernels=True, fused_kernels_backend="torch")
    fused = network(tokens, use_cache=False, return_dict=True)
    same = torch.allclose(fused.log_probs[0, :-1], own.log_prob(tokens[0, 1:]), atol=1e-4)
    same &= torch.allclose(fused.entropy[0, :-1], own.entropy(), atol=1e-4)
    assert same == can_fuse(str(tmp_path))


def test_rewards_masks_and_advantages(model, tmp_path):
    config, rows = export(model, tmp_path)
    server = Tokens(rows)
    output = generate(config, rows, server)
    batch = output.batch
    rewards = batch["rm_scores"].sum(dim=1)
    assert [sorted(group) for group in rewards.view(2, 2).tolist()] == [[0.0, 1.0]] * 2
    assert output.non_tensor_batch["acc"].tolist() == rewards.tolist()
    sampled = batch["response_mask"].bool()
    in_loss = [ids[mask].tolist() for ids, mask in zip(batch["responses"], sampled, strict=True)]
    assert sorted(in_loss) == sorted([t for reply in own for t in reply] for own in server.replies.values())
    read = [
        ids[mask == 1].tolist() for ids, mask in zip(batch["input_ids"], batch["attention_mask"], strict=True)
    ]
    assert sorted(read) == sorted(server.last.values())
    assert torch.equal(batch["rollout_log_probs"], -0.5 * sampled)
    assert {(params["max_tokens"], params["temperature"]) for params in server.params} == {(600, 1.0)}
    advantages, _ = compute_grpo_outcome_advantage(batch["rm_scores"], sampled, np.array([0, 0, 1, 1]))
    assert advantages[:, 0].sign().tolist() == (2 * rewards - 1).tolist()


def test_a_model_plays_in_its_own_format(tmp_path):
    tokenizer = make_tokenizer(TOOL_TEMPLATE)
    make_model().save_pretrained(tmp_path / "model")
    tokenizer.save_pretrained(tmp_path / "model")
    settings = {"env": SMALL["env"] | {"protocol": "messages"}}
    config, (row, _) = export(str(tmp_path / "model"), tmp_path, **settings)
    job, written = read_job(row["extra_info"]["job"], ""), []
    env = job.make()
    tools = env.reset(options={"task_id": job.task_id})[1]["tools"]

    async def generate_tokens(request_id, *, prompt_ids, sampling_params):
        assert all(f"<tool>{tool['function']['name']}" in tokenizer.decode(prompt_ids) for tool in tools)
        env.step(action := env.unwrapped.oracle_action())
        calls = (
            f"<tool_call>{json.dumps(call['function'])}</tool_call>" for call in action.get("tool_calls", ())
        )
        tokens = tokenizer.encode(("".join(calls) or action["content"]) + "<|end|>")
        written.extend(tokens)
        return TokenOutput(token_ids=tokens, log_probs=[-0.5] * len(tokens), stop_reason="completed")

    batch = generate(config, [row], SimpleNamespace(generate=generate_tokens), repeats=1).batch
    assert batch["rm_scores"].sum() == 1
    assert batch["responses"][batch["response_mask"].bool()].tolist() == written


def test_equal_rewards_have_no_advantage(model, tmp_path):
    thirds = {"env": SMALL["env"] | {"level": 2}, "training.tasks_per_step": 24}
    config, rows = export(model, tmp_path, **thirds)
    jobs = [read_job(row["extra_info"]["job"], "") for row in rows]
    turns = [job.make().reset(options={"task_id": job.task_id})[1]["num_turns"] for job in jobs]
    row = rows[turns.index(3)]

    class Tiring(Tokens):
        async def generate(self, request_id, **kwargs):
            if "<answer>" in TOKENIZER.decode(self.replies.get(request_id, [[]])[-1]):
                self.envs[request_id] = None
            return await super().generate(request_id, **kwargs)

    batch = generate(config, [row], Tiring([row]), repeats=1).batch
    assert batch["rm_scores"].sum().item() == pytest.approx(1 / 3, abs=1e-4)
    scores, mask = (batch[key].repeat(16, 1) for key in ("rm_scores", "response_mask"))
    assert not compute_grpo_outcome_advantage(scores, mask, np.zeros(16))[0].any()


@pytest.mark.parametrize("broken", [False, True])
def test_the_default_trainers_worker(model, tmp_path, monkeypatch, broken):
    config, rows = export(model, tmp_path)
    rows[1] |= {"extra_info": {}} if broken else {}
    stored, states = [], {}

    async def put(key, partition_id, tag):
        states[key] = tag["status"]

    async def put_batch(keys, fields, tags, partition_id):
        stored.append((keys[0][0], float(fields["rm_scores"][0].sum()), tags[0]))

    queue = SimpleNamespace(init=lambda: None, async_kv_put=put, async_kv_batch_put=put_batch)
    monkeypatch.setattr(agent_loop_tq, "tq", queue)
    plain_class = agent_loop_tq.AgentLoopWorkerTQ.__ray_actor_class__

    async def run():
        worker = plain_class.__new__(plain_class)
        AgentLoopWorker.__init__(worker, config, Tokens(rows[: 1 if broken else 2]))
        worker.background_tasks = set()
        batch = tensordict_utils.get_tensordict(collate_fn(rows) | {"uid": np.array(["a", "b"], dtype=object)})
        tensordict_utils.assign_non_tensor_data(batch, "global_steps", 8)
        await worker.generate_sequences(batch)
        await asyncio.gather(*worker.background_tasks)

    asyncio.run(run())
    assert states == {"a": "finished", "b": "failure" if broken else "finished"}
    assert (
        sorted(entry[:2] for entry in stored) == [("a", 0), ("a", 1), ("b", 0), ("b", 1)][: 2 if broken else 4]
    )
    assert all(7 == tag["min_global_steps"] < tag["max_global_steps"] for *_, tag in stored)


def test_a_whole_batch_waits_on_the_server_at_once(model, tmp_path):
    config, rows = export(model, tmp_path)
    output = generate(config, rows, Tokens(rows, together=64), repeats=32)
    assert output.batch["rm_scores"].sum(dim=1).view(2, 32).sum(dim=1).tolist() == [1, 1]


def test_validation_is_greedy_and_has_no_hints(model, tmp_path):
    config, _ = export(model, tmp_path, "actor_rollout_ref.rollout.calculate_log_probs=false")
    rows = list(RLHFDataset(config.data.val_files, TOKENIZER, config.data))
    assert [json.loads(row["extra_info"]["job"])["hints"] for row in rows] == [False, False]
    server = Tokens(rows)
    output = generate(config, rows, server, repeats=1, validate=True)
    assert output.non_tensor_batch["progress"].tolist() == [1, 1]
    assert {params["temperature"] for params in server.params} == {0}
    assert "rollout_log_probs" not in output.batch


def test_an_episode_that_outgrows_a_limit_is_scored_as_it_stands(model, tmp_path):
    config, (row, _) = export(model, tmp_path)
    whole = generate(config, [row], Tokens([row]), repeats=1).batch["attention_mask"][0]
    prompt, response = int(whole[:8192].sum()), int(whole[8192:].sum())
    limits = [f"data.max_response_length={response - 200}"]
    limits.append(f"actor_rollout_ref.rollout.max_model_len={prompt + response - 200}")
    for limit in limits:
        output = generate(compose(tmp_path / "out", "stage-1", limit), [row], Tokens([row]), repeats=1)
        assert output.batch["attention_mask"].sum() <= prompt + response - 200
        assert output.non_tensor_batch["cut"].tolist() == [1]
        assert 0 < output.batch["rm_scores"].sum() < 1
    with pytest.raises(UsageError, match=r"data\.max_prompt_length"):
        generate(
            compose(tmp_path / "out", "stage-1", f"data.max_prompt_length={prompt - 1}"), [row], Tokens([])
        )


def test_a_reply_that_is_broken_off_is_not_the_agents_fault(model, tmp_path):
    class Aborting(Tokens):
        aborts = 2

        async def generate(self, *args, **kwargs):
            self.aborts -= 1
            if self.aborts >= 0:
                return TokenOutput(token_ids=[1] * self.aborts, stop_reason="aborted")
            return await super().generate(*args, **kwargs)

    config, (row, _) = export(model, tmp_path)
    assert generate(config, [row], Aborting([row]), repeats=1).batch["rm_scores"].sum() == 1


def test_a_user_who_always_fails_gives_no_score(model, tmp_path, server):
    server.script += [404] * 3
    config, (row, _) = export(
        model, tmp_path, env={"id": "telecom", "user": f"m@{server.url}", "tool_docs": "compact"}
    )
    with pytest.raises(EnvTuneError, match=r"no score in 3 tries.*404"):
        generate(config, [row], Tokens([]), repeats=1)
    assert len(server.requests) == 3


def test_a_row_of_another_dataset(model, tmp_path):
    config, (row, _) = export(model, tmp_path)
    with pytest.raises(UsageError, match="envtune verl"):
        generate(config, [row | {"extra_info": {}}], Tokens([]))


ON_A_CPU = [
    "trainer.device=cpu",
    "trainer.n_gpus_per_node=1",
    "actor_rollout_ref.rollout.name=cpu",
    "+actor_rollout_ref.model.override_config.attn_implementation=sdpa",
    "actor_rollout_ref.actor.strategy=fsdp2",  # as verl calls it, FSDP 1 demands a GPU
    "actor_rollout_ref.ref.fsdp_config.forward_only=false",  # and so does the reference's pinned memory
    "+actor_rollout_ref.ref.optim._target_=verl.workers.config.FSDPOptimizerConfig",  # which it then needs
    "actor_rollout_ref.actor.fsdp_config.use_torch_compile=false",
    "actor_rollout_ref.ref.fsdp_config.use_torch_compile=false",
    # Each process takes seconds to import verl.
    "actor_rollout_ref.rollout.agent.num_workers=1",
    "reward.num_workers=1",
    "data.dataloader_num_workers=0",
    "transfer_queue.backend.SimpleStorage.num_data_storage_units=1",
    # These are counts that verl reserves, not cores that it uses.
    "ray_kwargs.ray_init.num_cpus=8",
    "+ray_kwargs.ray_init.num_gpus=1",
    "+ray_kwargs.ray_init.address=local",
    "+ray_kwargs.ray_init.include_dashboard=false",
    "+ray_kwargs.ray_init.object_store_memory=200000000",
]


def run_trainer(folder, name):
    """Run verl's command on a Ray cluster of its own, on loopback. Returns each step's metrics."""
    # Ray's sockets need a shorter path than pytest's.
    with tempfile.TemporaryDirectory() as home:
        # Without this file, Ray asks the clouds' metadata addresses where it is, even with usage stats off.
        Path(home, "ray_bootstrap_config.yaml").write_text("provider: {type: local}")
        settings = {
            "HOME": home,
            "RAY_TMPDIR": home,
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on Linux too, this keeps Ray on loopback
            "GLOO_SOCKET_IFNAME": "lo",
            "PYTHONPATH": str(Path(__file__).parents[2]),
            "VERL_USE_EXTERNAL_MODULES": "tests.isolated.verl_cpu",
            "VERL_PLATFORM": "cpu",
            "VERL_ENGINE_DEVICE": "cuda",  # the name under which verl lists its FSDP engine
            "VERL_FILE_LOGGER_PATH": str(folder / f"{name}-metrics.jsonl"),
        }
        command = [
            sys.executable,
            "-m",
            "verl.trainer.main_ppo",
            "--config-path",
            folder,
            "--config-name",
            name,
        ]
        log = folder / f"{name}.log"
        with log.open("w") as output:
            process = psutil.Popen(
                [*command, *ON_A_CPU],
                cwd=home,
                env=os.environ | settings,
                stdout=output,
                stderr=subprocess.STDOUT,
            )
            try:
                assert process.wait(timeout=900) == 0, log.read_text()[-6000:]
            finally:
                # Ray stops its processes when the command ends, but not if it hangs.
                for own in [*process.children(recursive=True), process] if process.is_running() else []:
                    with suppress(psutil.NoSuchProcess):
                        own.kill()
    rows = map(json.loads, Path(settings["VERL_FILE_LOGGER_PATH"]).read_text().splitlines())
    return {row["step"]: row["data"] for row in rows}


def test_verls_own_trainer_trains_two_stages(tmp_path):
    model = str(tmp_path / "model")
    # FSDP 2 would shard a head of its own out of the fused kernels' reach.
    make_model(tie_word_embeddings=True).save_pretrained(model)
    TOKENIZER.save_pretrained(model)
    settings = {
        "stages": [{"name": "first", "reward": "format"}, {"name": "second", "max_steps": 1}],
        "training.steps": 2,
        "training.learning_rate": 0.01,
        "training.trackers": ["file"],
        "validation.every": 2,
    }
    export(model, tmp_path, **settings)
    first, second = (run_trainer(tmp_path / "out", name) for name in ("stage-1", "stage-2"))

    assert ([*first], [*second]) == ([0, 1, 2], [0, 1])
    for step in (first[1], first[2]):
        assert step["critic/advantages/min"] < 0 < step["critic/advantages/max"]
        assert step["actor/grad_norm"] > 0
    # The trainer scores the tokens that were sampled, as the server did, but for bfloat16's rounding.
    assert all(step["rollout_corr/k3_kl"] < 0.01 for step in (first[1], first[2], second[1]))
    # The weights leave the reference, and each stage has a new one.
    assert [step["actor/kl_loss"] > 0.01 for step in (first[1], first[2], second[1])] == [False, True, False]
    assert "val-core/filesystem/base/acc/mean@1" in first[2]
    handed_on = compose(tmp_path / "out", "stage-2").actor_rollout_ref.model.path
    # verl saves float32 weights under a config that says bfloat16, whose rounding would blur the steps.
    before, after = (
        AutoModelForCausalLM.from_pretrained(path, dtype="float32").lm_head.weight
        for path in (model, handed_on)
    )
    assert (after - before).abs().max().item() == pytest.approx(2 * 0.01, rel=0.1)  # two of Adam's steps
