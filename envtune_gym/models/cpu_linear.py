"""Faster linear layers for a sampling step on a CPU, where reading the weights takes most of the time."""

from collections.abc import Callable
from typing import Any, TypeAlias

import torch
from torch.overrides import TorchFunctionMode
from torch.utils.weak import WeakTensorKeyDictionary

# In a narrower model this costs more than it saves.
_MIN_HIDDEN_SIZE = 512
# Packing keeps a second copy of the weights.
_MAX_PACKED_PARAMETERS = 2_000_000_000
_USUAL_ROWS = 32
# The spacing of the float16 values nearest to 0.
_ROUNDING = 2.0**-24

Product: TypeAlias = Callable[[torch.Tensor], torch.Tensor]
# For each frozen weight, its version and its packed form. Packing takes seconds, so it outlasts a rollout.
_PACKED: Any = WeakTensorKeyDictionary()


def has_bf16_cpu() -> bool:
    """Whether the processor computes in bfloat16 itself. Emulating it is slower than float32."""
    return bool(torch._C._has_mkldnn and torch.cpu._is_avx512_bf16_supported())


class FastLinear(TorchFunctionMode):
    """A context in which a linear layer on a few tokens is about twice as fast."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.helps = (
            model.device.type == "cpu" and model.config.get_text_config().hidden_size >= _MIN_HIDDEN_SIZE
        )
        self._packs = self.helps and model.num_parameters() <= _MAX_PACKED_PARAMETERS

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        if func is not torch.nn.functional.linear or kwargs or len(args) != 3:
            return func(*args, **(kwargs or {}))
        x, weight, bias = args
        if (
            self._packs
            and not weight.requires_grad
            and x.dtype == weight.dtype
            and (product := _packed(weight))
        ):
            y = product(x)
        elif weight.dtype == torch.float32:
            y = (weight @ x.reshape(-1, x.shape[-1]).T).T.contiguous().view(*x.shape[:-1], -1)
        else:
            return func(*args)
        return y if bias is None else y + bias


def _packed(weight: torch.Tensor) -> Product | None:
    version, product = _PACKED.get(weight, (None, None))
    if version != weight._version:
        _, product = _PACKED[weight] = weight._version, _pack(weight)
    return product  # type: ignore[no-any-return]


def _pack(weight: torch.Tensor) -> Product | None:
    if weight.dtype == torch.bfloat16 and has_bf16_cpu():  # oneDNN would lay it out anew for each token
        laid_out = torch.ops.mkldnn._reorder_linear_weight(weight, _USUAL_ROWS)
        return lambda x: torch.ops.mkldnn._linear_pointwise(x, laid_out, None, "none", [], "")
    # Weights that were published in 16 bits lose nothing in float16, and the sums are still in float32.
    supported = weight.dtype == torch.float32 and torch.backends.quantized.engine in ("x86", "fbgemm")
    if supported and (weight - weight.half()).abs().max() <= _ROUNDING:
        halved = torch.ops.quantized.linear_prepack_fp16(weight, None)
        return lambda x: torch.ops.quantized.linear_dynamic_fp16(x, halved)
    return None
