"""A tiny Llama, whose first weights are wired to copy."""

from typing import Any

import torch
from transformers import AutoConfig, AutoModelForCausalLM

_HEAD_SIZE = 32
_HALF = _HEAD_SIZE // 2
# The pairs of a head's dimensions that turn fastest with position. The rest hardly turn, so can match content.
_FAST = 6
_SCALE = 0.05


def make_network(tokenizer: Any, layers: int, width: int, context: int) -> Any:
    config = AutoConfig.for_model(
        "llama",
        vocab_size=len(tokenizer),
        hidden_size=width,
        intermediate_size=2 * width,
        num_hidden_layers=layers,
        num_attention_heads=width // _HEAD_SIZE,
        max_position_embeddings=context,
        rope_parameters={"rope_type": "default", "rope_theta": 1e6},
        attention_bias=True,
        initializer_range=_SCALE,
        tie_word_embeddings=True,
        bos_token_id=None,
        eos_token_id=tokenizer.eos_token_id,
    )
    model = AutoModelForCausalLM.from_config(config)  # type: ignore[no-untyped-call]
    with torch.no_grad():
        _wire_induction(model.model, width)
    return model


def _wire_induction(body: Any, width: int) -> None:
    """Layer 1 notes each token's predecessor, and layer 2 reads what followed the present token before.

    Training finds this circuit by itself, but only after many times the steps that a warm-up has.
    """
    first, second = (layer.self_attn for layer in body.layers[:2])
    noted, matched = (torch.linalg.qr(torch.randn(width, width)).Q.contiguous() for _ in range(2))
    identity, turn = torch.eye(width), body.rotary_emb.inv_freq[:_FAST]
    # Each query is its key turned back by one position.
    keys, queries = (part.bias.view(-1, 2, _HALF)[:, :, :_FAST] for part in (first.k_proj, first.q_proj))
    keys[:, 0], queries[:, 0], queries[:, 1] = 6, 6 * turn.cos(), -6 * turn.sin()
    first.v_proj.weight.copy_(identity / 4)
    first.o_proj.weight.copy_(4 * _SCALE * noted)
    matched.view(-1, 2, _HALF, width)[:, :, :_FAST] = 0
    second.q_proj.weight.copy_(matched)
    second.k_proj.weight.copy_(1.5 * matched @ noted.T)
    second.v_proj.weight.copy_(identity / 2)
    second.o_proj.weight.copy_(0.4 * identity)
