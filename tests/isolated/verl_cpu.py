"""Lets verl's trainer run on a CPU. verl loads this module in each process, by VERL_USE_EXTERNAL_MODULES.

verl has no CPU platform, and its token servers need a GPU. All the rest is verl's own.
"""

import itertools
import os
from contextlib import nullcontext
from types import SimpleNamespace

import torch
from verl.plugin.platform import PlatformRegistry
from verl.plugin.platform.platform_cuda import PlatformCUDA


def nothing(*args, **kwargs):
    return 0


@PlatformRegistry.register(platform="cpu")
class PlatformCPU(PlatformCUDA):
    """It still asks Ray for a GPU, which to Ray is only a count."""

    device_name = vendor_name = "cpu"
    device_module = SimpleNamespace(
        is_available=lambda: False,
        get_device_name=lambda: "CPU",
        mem_get_info=lambda: (0, 0),
        **dict.fromkeys(("empty_cache", "synchronize", "memory_allocated", "memory_reserved"), nothing),
        **dict.fromkeys(("max_memory_allocated", "max_memory_reserved"), nothing),
    )
    set_allocator_settings = empty_cache = synchronize = nothing

    def is_available(self):
        return True

    def current_device(self):
        return torch.device("cpu")

    def nvtx_range(self, msg):
        return nullcontext()


# These read the platform as they load.
import ray
from transformers import AutoModelForCausalLM, AutoTokenizer
from verl.workers.rollout import base
from verl.workers.rollout.replica import RolloutReplica, RolloutReplicaRegistry, TokenOutput

from tests.helpers import ANSWER, call

# A training worker would ask for "cpu:gloo,cpu:gloo", which torch refuses, unless it has a group already.
if os.environ.get("WORLD_SIZE") == "1":
    torch.distributed.init_process_group("gloo", store=torch.distributed.HashStore(), rank=0, world_size=1)


class TokenServer:
    """Says set replies, since a random model earns no reward, with the log-probabilities of its weights."""

    def __init__(self, path):
        self.model, self.tokenizer = (
            AutoModelForCausalLM.from_pretrained(path),
            AutoTokenizer.from_pretrained(path),
        )
        self.replies = itertools.cycle([call("ls"), ANSWER, "No format.", ANSWER, ANSWER])
        self.step = None

    def load(self, weights, step):
        self.model.load_state_dict(weights)
        self.step = step

    @torch.no_grad()
    def generate(self, prompt_ids, sampling_params, **_):
        reply = [*self.tokenizer.encode(next(self.replies)), self.tokenizer.eos_token_id]
        reply = reply[: sampling_params["max_tokens"]]
        logits = self.model(torch.tensor([prompt_ids + reply[:-1]]), logits_to_keep=len(reply)).logits[0]
        logprobs = logits.log_softmax(-1)[range(len(reply)), reply].tolist()
        return TokenOutput(
            token_ids=reply,
            log_probs=logprobs,
            stop_reason="completed",
            extra_fields={"global_steps": self.step},
        )


class Replica(RolloutReplica):
    async def launch_servers(self):
        server = ray.remote(TokenServer).options(name="tokens", num_cpus=0)
        self._server_handle, self._server_address = server.remote(self.model_config.path), "tokens"


class WeightSender(base.BaseRollout):
    async def update_weights(self, weights, global_steps=None, **_):
        await ray.get_actor("tokens").load.remote(dict(weights), global_steps)

    async def resume(self, tags):
        """A CPU has no memory to hand back and forth."""

    async def release(self):
        """Nor any to release."""


RolloutReplicaRegistry.register("cpu", lambda: Replica)
base._ROLLOUT_REGISTRY["cpu", "async"] = f"{__name__}.WeightSender"  # the one table with no public hook
