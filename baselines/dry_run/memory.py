"""Estimates the peak memory of one process in each phase of a run, from the shapes of the model's weights.

It follows what TRL 1.20 and accelerate do. `benchmarks/test_memory.py` holds it against measured peaks.
"""

from dataclasses import dataclass
from math import ceil
from typing import Any, NamedTuple, TypeAlias

import torch
from peft import get_peft_model
from transformers.pytorch_utils import Conv1D

from envtune_gym.baselines.recipe import Hardware, Recipe
from envtune_gym.baselines.shared_prompts import MAX_EPISODE_TOKENS
from envtune_gym.baselines.trainer import lora_config, pass_size
from envtune_gym.models.cpu_linear import has_bf16_cpu
from envtune_gym.models.token_tree import supports_tree

# Bytes, by what they hold.
Parts: TypeAlias = dict[str, float]

GB = 1e9
STATE = ("weights", "gradients", "optimizer", "reference model")
# Allowances, not measurements: for CUDA's context, NCCL and the allocator's gaps, and for what vLLM needs
# beside its weights and its KV cache. Sleep frees neither.
_RUNTIME, _VLLM_RUNTIME = 4 * GB, 2 * GB
# For each number that enters or leaves a layer's linear maps: how many the layer keeps for the backward
# pass, how many it holds at the height of that pass, and how many without gradients. Fitted to the benchmark.
_KEPT, _BACKWARD, _FORWARD = 1.6, 2.0, 0.9
# The same for a layer with an adapter, which keeps copies of its inputs.
_KEPT_LORA, _BACKWARD_LORA = 1.6, 2.0
# Float32 copies of the logits at the height of the shared-prompt pass, without and with an entropy bonus.
_LOGIT_COPIES, _LOGIT_COPIES_ENTROPY = 4, 6
# TRL's tile of logits, in tokens by words, and the multiple that it pads to.
_TILE_TOKENS, _TILE_WORDS, _PADDING = 4096, 32_768, 128


class Lengths(NamedTuple):
    """The most tokens that an episode can have.

    Attributes:
        sampled: Those of them that the model writes.
        padded: In a training pass, where every prompt is padded to the longest.
        held_out: In a validation or a test.
    """

    episode: int
    sampled: int
    padded: int
    held_out: int


@dataclass(frozen=True)
class Shape:
    """The sizes that decide a model's memory, in numbers and not in bytes.

    Attributes:
        layer_width: The inputs and outputs of one layer's linear maps, for one token.
        cache_width: The keys and values of all layers, for one token.
    """

    parameters: int
    adapter: int
    layers: int
    hidden: int
    words: int
    layer_width: float
    cache_width: int
    dense: bool

    @classmethod
    def of(cls, model: Any, recipe: Recipe) -> "Shape":
        """`model` is on the meta device. It gets the recipe's adapter."""
        config, head = model.config.get_text_config(), model.get_output_embeddings()
        linear = [
            module.weight.shape
            for name, module in model.named_modules()
            if isinstance(module, torch.nn.Linear | Conv1D) and module is not head and "lora_" not in name
        ]
        if adapter := lora_config(recipe.model, model):
            with torch.device("meta"):
                model = get_peft_model(model, adapter)
        sizes = {name: weight.numel() for name, weight in model.named_parameters()}
        in_adapter = sum(size for name, size in sizes.items() if "lora_" in name)
        layers, heads = config.num_hidden_layers, config.num_attention_heads
        head_size = getattr(config, "head_dim", None) or config.hidden_size // heads
        return cls(
            parameters=sum(sizes.values()) - in_adapter,
            adapter=in_adapter,
            layers=layers,
            hidden=config.hidden_size,
            words=head.weight.shape[0],
            layer_width=sum(map(sum, linear)) / layers,
            cache_width=2 * layers * head_size * (getattr(config, "num_key_value_heads", None) or heads),
            dense=supports_tree(config),
        )


class Estimate:
    """The worst case, in which every episode is as long as `lengths` allows and shares no prompt.

    Args:
        hardware: With its `gpu_memory`, of GPUs that have bfloat16; None for this machine's CPU.
    """

    def __init__(self, recipe: Recipe, shape: Shape, lengths: Lengths, hardware: Hardware | None) -> None:
        self._recipe, self._shape, self._lengths, self._gpu = recipe, shape, lengths, hardware is not None
        self._hardware = hardware or Hardware()
        self._training = training = recipe.training
        self._stages = [recipe.of_stage(index).training for index in range(len(recipe.curriculum))]
        self._shards = self._hardware.shards
        self._trained = shape.adapter or shape.parameters
        self._has_reference = training.method == "grpo" and training.kl_weight > 0
        # The bytes of one number: in the model's own weights, in a matrix product, and between two layers.
        self._weight = 2 if recipe.model.bf16 and (self._gpu or has_bf16_cpu()) else 4
        self._compute = 2 if self._gpu else self._weight
        self._stream = 2 if self._shards > 1 else self._weight
        uses_vllm = self._gpu and training.method == "grpo"
        self.vllm = training.vllm_memory * (self._hardware.gpu_memory or 0) * GB * uses_vllm

    @property
    def vllm_needs(self) -> float:
        """vLLM does not start unless its share holds the weights and the KV cache of one whole context."""
        return 2 * (self._shape.parameters + self._shape.cache_width * self._context) + _VLLM_RUNTIME

    @property
    def _context(self) -> int:
        return self._recipe.sampling.max_context

    def phases(self) -> dict[str, Parts]:
        recipe, lengths, shards = self._recipe, self._lengths, self._shards
        state = {name: size / shards for name, size in self._whole_state().items()}
        idle = {name: size for name, size in state.items() if name != "gradients"}
        batch = min(
            recipe.evaluation.batch_size,
            self._per_process(recipe.evaluation.tasks) * len(recipe.evaluation.decodings)
            + self._per_process(recipe.validation.tasks) * bool(recipe.validation.every),
        )
        phases: dict[str, Parts] = {}
        if shards > 1:  # each process loads both models whole, and the first test comes before the sharding
            whole = self._whole_state()
            phases["loading"] = {name: whole[name] for name in ("weights", "reference model")}
            if recipe.evaluation.tasks:
                first = {"weights": whole["weights"], "reference model": state["reference model"]}
                phases["first test"] = first | self._sampling(batch, lengths.held_out, sharded=False)
        if self.vllm:
            # Each weight is gathered or merged with its adapter on its way to vLLM.
            phases["rollout"] = idle | {"working copies": self._sent(), "vLLM": self.vllm}
        elif self._training.method == "grpo":
            episodes = self._per_process(max(stage.episodes_per_step for stage in self._stages))
            rows = min(self._training.rollout_batch, episodes)
            phases["rollout"] = idle | self._sampling(rows, lengths.episode, sharded=shards > 1)
        if shards > 1 and self._has_reference and not self._shape.adapter:
            phases["reference pass"] = idle | self._reference_pass()
        passes = [self._padded_pass(), *([self._shared_pass()] if self._shares_prompts() else [])]
        if self._shares_prompts() and lengths.episode <= MAX_EPISODE_TOKENS:
            del passes[0]
        phases["training pass"] = state | max(passes, key=lambda parts: sum(parts.values()))
        if batch:
            phases["test"] = idle | self._sampling(batch, lengths.held_out, sharded=shards > 1)
        resting = _VLLM_RUNTIME if self.vllm and self._training.vllm_sleep else self.vllm
        if shards == 1 < self._hardware.gpus:  # DDP's buckets, which it never frees
            phases = {
                name: parts | {"gradients": parts.get("gradients", 0) + 4 * self._trained}
                for name, parts in phases.items()
            }
        return {
            name: {"vLLM": resting} | parts | {"runtime": _RUNTIME * self._gpu}
            for name, parts in phases.items()
        }

    def _whole_state(self) -> Parts:
        shape = self._shape
        # An adapter's reference is a copy of the adapter.
        return {
            "weights": self._weight * shape.parameters + 4 * shape.adapter,
            "gradients": 4 * self._trained,
            "optimizer": (4 if self._training.optimizer == "muon" else 8) * self._trained,
            "reference model": 4 * self._trained * self._has_reference,
        }

    def _per_process(self, count: int) -> int:
        return ceil(count / self._hardware.gpus)

    def _pass_size(self) -> int:
        return max(pass_size(stage, self._hardware.gpus) for stage in self._stages)

    def _padded_tokens(self) -> int:
        return (ceil(self._lengths.padded / _PADDING) + 1) * _PADDING

    def _shares_prompts(self) -> bool:
        possible = self._training.method == "grpo" or not self._gpu
        return self._training.shared_prompts and possible and self._shape.dense and self._shards == 1

    def _casts(self) -> float:
        """Autocast keeps a bfloat16 copy of each trained weight until the forward pass ends."""
        return 2 * self._trained * self._gpu

    def _sent(self) -> float:
        shape = self._shape
        return 2 * 4 * shape.words * shape.hidden if self._shards > 1 else 0

    def _sampling(self, rows: int, tokens: int, sharded: bool) -> Parts:
        """Our sampler, on the trainer's model. Float32 weights make float32 keys, even under autocast."""
        shape = self._shape
        number = 2 if sharded else (self._weight + self._compute) / 2
        cache = number * shape.cache_width * rows * tokens
        # When the cache grows, one layer's is held twice. Attention gathers another copy of it.
        return {
            "working copies": 2 * (shape.parameters + shape.adapter) if sharded else self._casts(),
            "KV cache": cache * (1 + 2 / shape.layers),
        }

    def _reference_pass(self) -> Parts:
        """TRL shards the reference as one unit. FSDP gathers that into a buffer, and copies it out of there."""
        shape, tokens, rows = self._shape, self._padded_tokens(), self._pass_size()
        activations = 2 * _FORWARD * shape.layer_width * rows * tokens
        return {"working copies": 2 * 2 * shape.parameters, "activations": activations + self._mask(rows)}

    def _mask(self, rows: int) -> float:
        """A padded batch has a mask of booleans, of which attention makes one of numbers."""
        return (1 + self._compute) * rows * self._padded_tokens() ** 2

    def _activations(self, tokens: int) -> tuple[float, float]:
        """What the forward pass leaves for the backward pass, and what one layer adds to that in its turn."""
        shape, top = self._shape, self._recipe.model.lora_layers
        kept, backward = (_KEPT_LORA, _BACKWARD_LORA) if shape.adapter else (_KEPT, _BACKWARD)
        layer = self._compute * shape.layer_width * tokens
        if self._gpu:  # activation checkpointing keeps only each layer's input
            return self._stream * shape.hidden * (shape.layers + 2) * tokens, backward * layer
        layers = min(top, shape.layers) if top and shape.adapter else shape.layers
        return kept * layer * layers, (backward - kept) * layer

    def _padded_pass(self) -> Parts:
        """TRL's own pass. The logits are gone before the layers' backward pass, so only the larger counts."""
        shape, rows = self._shape, self._pass_size()
        tokens, head = rows * self._padded_tokens(), shape.words * shape.hidden
        kept, layer = self._activations(tokens)
        tile = min(tokens, _TILE_TOKENS) * min(shape.words, _TILE_WORDS)
        # Without Triton, a tile is copied several times.
        logits = tile * (self._compute if self._gpu else 34) + (0 if shape.adapter else 6 * head)
        masks = self._mask(rows)
        if not self._gpu:  # every layer keeps its own
            masks += self._compute * rows * self._padded_tokens() ** 2 * (shape.layers - 1)
        if self._shards > 1:  # the head and two layers are gathered, and their gradients are whole until sent
            copies = 2 * (head + 2 * (shape.parameters - head) / shape.layers) * (1 if shape.adapter else 2)
        else:
            copies = max(0, self._casts() - layer)
        height = {"activations": kept + masks + layer} if layer > logits else {"logits": logits}
        return {"working copies": copies, "activations": kept + masks} | height

    def _shared_pass(self) -> Parts:
        """Ours, for episodes that are not too long. It holds the logits of all sampled tokens at once."""
        lengths, rows = self._lengths, self._pass_size()
        kept, layer = self._activations(rows * min(lengths.episode, MAX_EPISODE_TOKENS))
        copies = _LOGIT_COPIES_ENTROPY if self._training.entropy_bonus else _LOGIT_COPIES
        logits = 4 * copies * self._shape.words * rows * min(lengths.sampled, MAX_EPISODE_TOKENS)
        height = {"activations": kept + layer} if layer > logits else {"logits": logits}
        return {"working copies": self._casts(), "activations": kept} | height
