"""Runs the checks in order, and words what each finds."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple

import psutil
import torch
from jinja2 import TemplateError

from envtune_gym.baselines import vllm_sampler
from envtune_gym.baselines.dry_run import versions
from envtune_gym.baselines.dry_run.episodes import Survey, lengths_of, make_policy, survey_envs
from envtune_gym.baselines.dry_run.memory import GB, STATE, Estimate, Parts, Shape
from envtune_gym.baselines.recipe import Hardware, Recipe
from envtune_gym.baselines.trainer import check_trackers
from envtune_gym.errors import UsageError
from envtune_gym.models.loading import context_size, load_empty_model, load_tokenizer

# What to change when this part is the largest of a phase that does not fit.
_FIXES = {
    "state": "Set model.lora_rank and model.bf16, or share the model among more GPUs with hardware.fsdp.",
    "KV cache": "Lower {batch}, or sampling.max_context.",
    "activations": "Lower training.micro_batch, or sampling.max_context.",
    "logits": "Set training.shared_prompts = false, or lower training.micro_batch.",
    "vLLM": "Lower training.vllm_memory{sleep}.",
}


class Finding(NamedTuple):
    """`phases` is the estimate of memory, in the finding that has one."""

    topic: str
    status: Literal["ok", "note", "problem"]
    text: str
    phases: Mapping[str, Parts] | None = None


def dry_run(recipe: Recipe) -> Iterator[Finding]:
    hardware = _hardware(recipe)
    uses_vllm = bool(hardware and recipe.training.vllm_memory) and recipe.training.method == "grpo"
    check_trackers(recipe)
    yield from _versions(recipe, uses_vllm)
    if not (name := recipe.model.name):
        yield Finding(
            "Model", "note", "The warm-up makes the model and its tokenizer, so they can't be checked."
        )
        return
    tokenizer, model = load_tokenizer(name), load_empty_model(name)
    if uses_vllm:
        try:
            vllm_sampler.check_weight_names(name)
        except UsageError as error:
            yield Finding("vLLM", "problem", str(error))
    try:
        policy = make_policy(recipe, model, tokenizer)
        surveys = survey_envs(recipe, policy)
    except (UsageError, TemplateError) as error:
        yield Finding("Template", "problem", str(error))
        return
    protocols = sorted({env.protocol or "tags" for env in (*recipe.envs, *recipe.test_envs)})
    yield Finding("Template", "ok", f"It writes every prompt and reply under {' and '.join(protocols)}.")
    if protocols == ["tags"] and not recipe.env.protocol and policy.chat.template.takes_tools:
        yield Finding("Template", "note", 'It takes tools. To use them, set env.protocol = "messages".')
    yield _parser(surveys)
    yield from _lengths(surveys, recipe, context_size(model, recipe.sampling.max_context))
    lengths, shape = lengths_of(surveys, recipe, model), Shape.of(model, recipe)
    yield from _memory(recipe, model, shape, Estimate(recipe, shape, lengths, hardware), hardware)


def _hardware(recipe: Recipe) -> Hardware | None:
    """What the recipe leaves open comes from this machine. None stands for its CPU."""
    stated = recipe.hardware
    if stated and stated.gpu_memory:
        return stated
    if torch.cuda.is_available():
        memory = round(torch.cuda.get_device_properties(0).total_memory / GB, 1)
        return (stated or Hardware()).model_copy(update={"gpu_memory": memory})
    if stated:
        raise UsageError("This machine has no GPU. Say how many GB each one has, as in --gpu-memory 80.")
    return None


def _versions(recipe: Recipe, uses_vllm: bool) -> Iterator[Finding]:
    installed = versions.installed()
    if conflicts := [*versions.conflicts(uses_vllm)]:
        fix = f'In a clone of the project, run: pip install ".[{"vllm" if uses_vllm else "train"}]"'
        yield Finding("Versions", "problem", " ".join([*conflicts, fix]))
    else:
        yield Finding("Versions", "ok", ", ".join(f"{name} {version}" for name, version in installed.items()))
    if recipe.training.vllm_memory and "vllm" not in installed:
        if recipe.hardware and not torch.cuda.is_available():
            yield Finding("vLLM", "note", f"Install it on the machine with the GPUs. {vllm_sampler.INSTALL}")
        else:
            yield Finding("vLLM", "problem", f"It is not installed. {vllm_sampler.INSTALL}")


def _parser(surveys: Sequence[Survey]) -> Finding:
    played = sum(len(survey.episodes) for survey in surveys)
    if misread := [task_id for survey in surveys for task_id in survey.misread]:
        text = (
            f"In {len(misread)} of {played} episodes, such as {misread[0]}, the oracle's replies were not read "
            "back as the template wrote them. Set another sampling.parser, or a text protocol such as native."
        )
        return Finding("Parser", "problem", text)
    return Finding("Parser", "ok", f"The oracle's replies are read back as written, in all {played} episodes.")


def _lengths(surveys: Sequence[Survey], recipe: Recipe, context: int) -> Iterator[Finding]:
    prompts = {task_id: size for survey in surveys for task_id, size in survey.prompts.items()}
    longest = max(prompts, key=prompts.__getitem__)
    text = (
        f"The longest of {len(prompts):,} has {prompts[longest]:,} tokens ({longest}), and the context holds "
        f"{context:,}."
    )
    if prompts[longest] >= context:
        fix = 'Raise sampling.max_context, set env.tool_docs = "compact", or use a model with a longer context.'
        yield Finding("Prompts", "problem", f"{text} {fix}")
        return
    yield Finding("Prompts", "ok", text)
    episodes = [size for survey in surveys for size in survey.episodes.values()]
    if cut := sum(size > context for size in episodes):
        text = f"The context would cut {cut} of the oracle's {len(episodes)}. One has {max(episodes):,} tokens."
        yield Finding("Episodes", "note", text)
    reply, limit = max(survey.longest_reply for survey in surveys), recipe.sampling.max_reply_tokens
    if reply > limit:
        text = f"The oracle's longest has {reply:,} tokens, and sampling.max_reply_tokens is {limit:,}."
        yield Finding("Replies", "note", text)


def _memory(
    recipe: Recipe, model: Any, shape: Shape, estimate: Estimate, hardware: Hardware | None
) -> Iterator[Finding]:
    adapter = f", and {shape.adapter:,} in the adapter" if shape.adapter else ""
    yield Finding("Model", "ok", f"It has {shape.parameters:,} parameters{adapter}.")
    if not shape.dense:
        text = f"The estimate of activations and KV cache was not made for a {model.config.model_type} model."
        yield Finding("Model", "note", text)
    if estimate.vllm and estimate.vllm < estimate.vllm_needs:
        text = (
            f"Its share is {estimate.vllm / GB:.1f} GB, and it needs {estimate.vllm_needs / GB:.1f} GB for the "
            "weights and one whole context. Raise training.vllm_memory, or lower sampling.max_context."
        )
        yield Finding("vLLM", "problem", text)
    phases = estimate.phases()
    phase = max(phases, key=lambda name: sum(phases[name].values()))
    peak = f"The peak is at most {sum(phases[phase].values()) / GB:.1f} GB, in the {phase}."
    if not hardware:
        # A CPU's recipes count on short episodes and shared prompts, so only what is certain is judged.
        memory, state = psutil.virtual_memory().total, _state(phases["training pass"])
        text = (
            f"{peak} It is at least {state / GB:.1f} GB. This machine has {memory / GB:.1f} GB and no GPU. "
            "To check for GPUs, give --gpus and --gpu-memory."
        )
        yield Finding("Memory", "problem" if state > memory else "note", text, phases)
        return
    assert hardware.gpu_memory is not None
    several = f"Each of {hardware.gpus} GPUs, under {'FSDP' if hardware.fsdp else 'DDP'},"
    text = f"{peak} {several if hardware.gpus > 1 else 'The GPU'} has {hardware.gpu_memory:g} GB."
    over = [name for name, parts in phases.items() if sum(parts.values()) > hardware.gpu_memory * GB]
    fixes = dict.fromkeys(_fix(recipe, name, phases[name], hardware.gpu_memory * GB) for name in over)
    yield Finding("Memory", "problem" if over else "ok", " ".join([text, *fixes]), phases)


def _state(parts: Parts) -> float:
    return sum(parts.get(name, 0) for name in STATE)


def _fix(recipe: Recipe, phase: str, parts: Parts, memory: float) -> str:
    others = {name: parts.get(name, 0) for name in _FIXES if name != "state"}
    largest = max(others, key=others.__getitem__)
    if sum(parts.values()) - sum(others.values()) > memory:  # nothing else would be enough
        largest = "state"
    return _FIXES[largest].format(
        batch="training.rollout_batch" if phase == "rollout" else "evaluation.batch_size",
        sleep="" if recipe.training.vllm_sleep else ", or set training.vllm_sleep",
    )
