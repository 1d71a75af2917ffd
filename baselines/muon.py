"""The Muon optimizer, for steps that may have nothing to learn from."""

from typing import Any

import torch


class Muon(torch.optim.Muon):
    """Leaves a matrix alone while its gradient is 0, as it is when no group's rewards differ.

    Muon scales any momentum up to a full step, so it would repeat the last update for as long as that lasted.
    """

    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for parameter in group["params"]:
                if parameter.grad is not None and not parameter.grad.any():
                    parameter.grad = None
        return super().step(closure)  # type: ignore[no-untyped-call]
