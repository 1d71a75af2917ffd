"""Linear layers in dynamic int8, which more than double a CPU's pace and change a model's words a little."""

import torch

# A few inputs are far larger than the rest, and would leave those no precision.
_LARGE_INPUTS = 48


class Int8Linear(torch.nn.Module):
    def __init__(self, layer: torch.nn.Linear) -> None:
        super().__init__()
        weight = layer.weight.float()
        scales = weight.abs().amax(1).clamp(min=1e-8) / 127
        rounded = torch.quantize_per_channel(weight, scales.double(), scales.long() * 0, 0, torch.qint8)
        self._packed = torch.ops.quantized.linear_prepack(rounded, layer.bias)
        self._by_input = weight.bfloat16().T.contiguous()

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        rows = x.reshape(-1, x.shape[-1])
        large = rows.abs().amax(0).topk(_LARGE_INPUTS).indices
        rest = rows.index_fill(1, large, 0)
        scale = rest.abs().amax(1, keepdim=True).clamp(min=1e-8)
        y = torch.ops.quantized.linear_dynamic(rest.div_(scale), self._packed, True).mul_(scale)
        return y.addmm_(rows[:, large], self._by_input[large].float()).view(*x.shape[:-1], -1)


def quantize(module: torch.nn.Module) -> None:
    for name, child in list(module.named_children()):
        if isinstance(child, torch.nn.Linear) and child.bias is None:
            setattr(module, name, Int8Linear(child))
        else:
            quantize(child)
