"""Tiny random models with a byte-level tokenizer, which need no download."""

from tests.helpers import unavailable

# Like Qwen3's, it drops the thinking of earlier replies, so rendering the history anew would change it.
CHAT_TEMPLATE = (
    "{% for m in messages %}<|start|>{{ m.role }}\n"
    "{{ m.content.split('</think>')[-1] if m.role == 'assistant' else m.content }}<|end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|start|>assistant\n{% endif %}"
)
# The shape of Granite 4.0 350M, which has only attention layers and no experts.
GRANITE = {
    "layer_types": ["attention"] * 2,
    "num_local_experts": 0,
    "shared_intermediate_size": 48,
    "position_embedding_type": "rope",
    "mamba_n_heads": 2,
    "logits_scaling": 4,
    "attention_multiplier": 0.1,
}


def need_train_extra():
    try:
        import trl  # noqa: F401
    except ImportError:
        unavailable('Training needs the train extra: pip install ".[train]"')


def make_tokenizer(template=CHAT_TEMPLATE):
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers
    from transformers import PreTrainedTokenizerFast

    backend = Tokenizer(
        models.BPE({c: i for i, c in enumerate(sorted(pre_tokenizers.ByteLevel.alphabet()))}, [])
    )
    backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    backend.decoder = decoders.ByteLevel()
    return PreTrainedTokenizerFast(
        tokenizer_object=backend, bos_token="<|start|>", eos_token="<|end|>", chat_template=template
    )


def shipped_tokenizer(template, eos, *controls):
    """Ours, with one of the real chat templates that TRL ships, and that family's control tokens."""
    from importlib.resources import files

    tokenizer = make_tokenizer(files("trl").joinpath(f"chat_templates/{template}.jinja").read_text("utf-8"))
    tokenizer.add_special_tokens({"eos_token": eos, "additional_special_tokens": list(controls)})
    return tokenizer


def make_model(model_type="llama", tokenizer=None, **options):
    import torch
    from transformers import AutoConfig, AutoModelForCausalLM

    tokenizer = tokenizer or make_tokenizer()
    sizes = {
        "hidden_size": 32,
        "num_hidden_layers": 2,
        "num_attention_heads": 2,
        "max_position_embeddings": 8192,
    }
    if model_type != "gpt2":
        sizes |= {"intermediate_size": 48, "num_key_value_heads": 1, "head_dim": 16}
    tokens = {"bos_token_id": tokenizer.bos_token_id, "eos_token_id": tokenizer.eos_token_id}
    # Large weights make every token matter, so that a wrong mask or position shows.
    config = AutoConfig.for_model(
        model_type, vocab_size=len(tokenizer), initializer_range=0.3, **sizes, **tokens, **options
    )
    torch.manual_seed(0)
    return AutoModelForCausalLM.from_config(config).eval()
