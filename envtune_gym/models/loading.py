"""Loading a transformers model and its tokenizer."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers
from peft import AutoPeftModelForCausalLM, PeftConfig, get_peft_model

from envtune_gym.errors import DataError
from envtune_gym.models.cpu_linear import has_bf16_cpu


def has_bf16_gpu() -> bool:
    return torch.cuda.is_available() and torch.cuda.is_bf16_supported(including_emulation=False)


def default_device() -> str:
    """Each process of a launch has a GPU of its own."""
    return f"cuda:{os.environ.get('LOCAL_RANK', 0)}" if torch.cuda.is_available() else "cpu"


def context_size(model: Any, limit: int) -> int:
    return int(min(limit, getattr(model.config.get_text_config(), "max_position_embeddings", limit)))


def stop_tokens(model: Any, tokenizer: Any) -> set[int]:
    ends = model.generation_config.eos_token_id
    return {tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])} - {None}


def load_model(name: str, *, for_training: bool = False, bf16: bool = False) -> tuple[Any, Any]:
    """Load a hub model, a folder of weights or a LoRA adapter, on the GPU if there is one.

    Args:
        bf16: Use bfloat16 wherever the chip has it. Otherwise only a model that a GPU evaluates gets it.
    """
    # Trained weights stay in float32, an adapter's too: a small update would vanish in bfloat16.
    supported = has_bf16_gpu() if torch.cuda.is_available() else bf16 and has_bf16_cpu()
    dtype = torch.bfloat16 if supported and (bf16 or not for_training) else torch.float32
    transformers.utils.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    _show_downloads()
    model: Any
    tokenizer = load_tokenizer(name)
    with _loading(name):
        if _is_adapter(name):
            model = AutoPeftModelForCausalLM.from_pretrained(name, dtype=dtype, is_trainable=for_training)
            model = model if for_training or bf16 else model.merge_and_unload()
        else:
            model = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=dtype)
    if not for_training:
        model.requires_grad_(False)
    return model.to(default_device()).eval(), tokenizer


def load_config(name: str) -> Any:
    """For an adapter, that of the model under it."""
    with _loading(name):
        base = PeftConfig.from_pretrained(name).base_model_name_or_path if _is_adapter(name) else name
        return transformers.AutoConfig.from_pretrained(str(base))


def load_empty_model(name: str) -> Any:
    """The model on the meta device: it has every weight's shape, and no weight is downloaded or read."""
    with _loading(name), torch.device("meta"):
        model = transformers.AutoModelForCausalLM.from_config(load_config(name))  # type: ignore[no-untyped-call]
        if not _is_adapter(name):
            return model
        adapter = PeftConfig.from_pretrained(name)
        adapter.inference_mode = False
        return get_peft_model(model, adapter)


def load_tokenizer(name: str) -> Any:
    with _loading(name):
        return transformers.AutoTokenizer.from_pretrained(name)


def _is_adapter(name: str) -> bool:
    return (Path(name) / "adapter_config.json").is_file()


@contextmanager
def _loading(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise DataError(
            f"Can't load the model {name!r}. Give the id of a causal language model on the Hugging Face Hub "
            f"(which needs the network the first time), or a folder of saved weights. The loader said: {reason}"
        ) from None


def _show_downloads() -> None:
    """transformers switches the hub's bars off with its own, and a silent download looks like a hang."""
    from huggingface_hub import constants
    from huggingface_hub.utils.tqdm import enable_progress_bars

    if not constants.HF_HUB_DISABLE_PROGRESS_BARS:
        enable_progress_bars()
