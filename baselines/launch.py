"""Starts a process on each of a recipe's GPUs."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from envtune_gym.baselines.recipe import Hardware
from envtune_gym.errors import UsageError


def start_processes(hardware: Hardware, arguments: Sequence[str]) -> NoReturn:
    """Become `accelerate launch` for `envtune ARGUMENTS`, with our config in place of the user's default."""
    import torch

    if (found := torch.cuda.device_count()) < hardware.gpus:
        raise UsageError(
            f"The recipe is for {hardware.gpus} GPUs, and this machine shows {found}. Give another --gpus, "
            "and check with --dry-run that the recipe still fits."
        )
    config = Path(__file__).with_name("accelerate_configs") / ("fsdp.yaml" if hardware.fsdp else "ddp.yaml")
    command = [sys.executable, "-m", "accelerate.commands.launch", "--config_file", str(config)]
    command += ["--num_processes", str(hardware.gpus), "-m", "envtune_gym", *arguments]
    os.execv(sys.executable, command)
