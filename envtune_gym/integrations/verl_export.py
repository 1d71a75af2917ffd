"""Writes a recipe as verl's datasets and configs. It needs no verl."""

import json
import re
from collections.abc import Iterator, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from envtune_gym.agents.settings import EnvSettings, Sampling
from envtune_gym.baselines.mix import TaskMix, held_out_tasks
from envtune_gym.baselines.recipe import Recipe
from envtune_gym.errors import UsageError
from envtune_gym.files import append_jsonl, atomic, read_text
from envtune_gym.integrations.jobs import write_jobs

_AGENT = "envtune"
_TRACKERS = ("clearml", "file", "mlflow", "swanlab", "tensorboard", "trackio", "wandb")
_LOOPS = f"- name: {_AGENT}\n  _target_: envtune_gym.integrations.verl.EnvTuneLoop\n"
# verl's fused kernels take the logits to be the hidden states times the head's weights. These families' are.
# Granite and Cohere scale theirs, Gemma 2 caps them and Phi-2 adds a bias, all of which verl would drop.
FUSED_MODEL_TYPES = ("llama", "mistral", "qwen2", "qwen3", "qwen3_moe")
_FUSED_HUB_IDS = re.compile(r"Qwen/Qwen(2|2\.5|3)-|meta-llama/(Meta-)?Llama-3|mistralai/Mistral-7B", re.I)
# What the export carries over or refuses, by table or by setting. It reports any other that a recipe changes.
_HANDLED = (
    *("format", "seed", "env", "mix", "sampling", "model.name", "hardware.gpus"),
    *("validation.every", "validation.tasks"),
    *(f"stages.{name}" for name in ("name", "max_steps", "reward", "hints", "tasks_per_step", "learning_rate")),
    *(f"stages.{name}" for name in (*EnvSettings.model_fields, "answer_loss")),
    *(f"training.{name}" for name in ("steps", "reward", "hints", "tasks_per_step", "group_size")),
    *(f"training.{name}" for name in ("updates_per_batch", "learning_rate", "schedule", "max_grad_norm")),
    *(f"training.{name}" for name in ("kl_weight", "clip_low", "clip_high", "entropy_bonus")),
    *(f"training.{name}" for name in ("checkpoint_every", "trackers", "vllm_memory")),
)


def export_recipe(recipe: Recipe, folder: Path) -> list[str]:
    """Make the folder, whole or not at all. Returns the names of the stages' configs, in order."""
    _check(recipe)
    recipe, fused = _resolve_model(recipe), can_fuse(recipe.model.name)
    names, first_task, model = [], 0, _yaml_string(recipe.model.name)
    with atomic(folder) as scratch:
        scratch.mkdir()
        (scratch / "agent_loop.yaml").write_text(_LOOPS, encoding="utf-8")
        (scratch / "recipe.toml").write_text(recipe.to_toml(), encoding="utf-8")
        append_jsonl(scratch / "validation.jsonl", _validation_rows(recipe))
        for index in range(len(recipe.curriculum)):
            stage, name = recipe.of_stage(index), f"stage-{index + 1}"
            count = stage.training.steps * stage.training.tasks_per_step
            rows = _training_rows(stage, range(first_task, first_task + count))
            append_jsonl(scratch / f"{name}.jsonl", rows)
            (scratch / f"{name}.yaml").write_text(_config(stage, name, model, folder, fused), encoding="utf-8")
            weights = f"checkpoints/{name}/global_step_{stage.training.steps}/actor/huggingface"
            names.append(name)
            first_task, model = first_task + count, f'"${{envtune_folder}}/{weights}"'
    return names


def unused_settings(recipe: Recipe) -> list[str]:
    """The recipe's settings that have no effect in verl."""
    changed = set()
    for table, value in recipe.model_dump(exclude_defaults=True).items():
        if table not in _HANDLED:
            rows = value if isinstance(value, list) else [value]
            changed |= {f"{table}.{name}" for row in rows for name in row}
    # The export always shards the model and lets vLLM sleep, so it is leaving these off that has no effect.
    unused = changed - {*_HANDLED, "hardware.fsdp", "training.vllm_sleep"}
    if recipe.hardware and recipe.hardware.gpus > 1 and not recipe.hardware.fsdp:
        unused.add("hardware.fsdp")
    if recipe.training.vllm_memory and not recipe.training.vllm_sleep:
        unused.add("training.vllm_sleep")
    return sorted(unused)


def can_fuse(model: str) -> bool:
    """Whether verl's fused kernels are known to suit a model. A hub id is judged by its name alone."""
    path = Path(model).expanduser()
    if path.is_dir():
        return _read_model(path).model_type in FUSED_MODEL_TYPES
    return bool(_FUSED_HUB_IDS.match(model))


class _ModelConfig(BaseModel):
    model_type: str = ""
    max_position_embeddings: int = 2**31


def _read_model(path: Path) -> _ModelConfig:
    try:
        return _ModelConfig.model_validate_json(read_text(path / "config.json"))
    except (UsageError, ValueError):
        raise UsageError(
            f"{path} has no readable config.json. Give --model a folder of whole weights."
        ) from None


def _resolve_model(recipe: Recipe) -> Recipe:
    """Make a local model's path absolute, and cap `max_context` at the model's own, as verl demands."""
    name, path = recipe.model.name, Path(recipe.model.name).expanduser()
    if not path.is_dir():
        if not re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)?", name):
            raise UsageError(f"The model {name!r} is neither a folder nor a hub id. Change --model.")
        return recipe
    limit = _read_model(path).max_position_embeddings
    model = recipe.model.model_copy(update={"name": str(path.resolve())})
    sampling = recipe.sampling.model_copy(update={"max_context": min(recipe.sampling.max_context, limit)})
    return recipe.model_copy(update={"model": model, "sampling": sampling})


def _check(recipe: Recipe) -> None:
    training = recipe.training
    problems = [
        (not recipe.model.name, "verl can't run the warm-up. Give --model."),
        (
            recipe.model.lora_rank,
            "Stages hand on whole weights in verl, so only `envtune train` trains an adapter. To train every "
            "weight, which takes more memory, give --set model.lora_rank=0"
            + (" --set model.bf16=false." if recipe.model.bf16 else "."),
        ),
        (training.method != "grpo", "Only a recipe whose training.method is grpo can be exported."),
        (
            training.task_choice == "edge",
            "An exported dataset is fixed. Give --set training.task_choice=weights.",
        ),
        (training.call_discount < 1, "verl gets the env's own reward. Give --set training.call_discount=1.0."),
        (
            training.distil_hints,
            "verl trains on the text that it sampled. Give --set training.distil_hints=false.",
        ),
        (not training.answer_loss, "verl trains on whole replies. Give --set training.answer_loss=true."),
        *(
            (
                stage.answer_loss is False,
                f"verl trains on whole replies. Give --set stages.{n}.answer_loss=true.",
            )
            for n, stage in enumerate(recipe.stages, 1)
        ),
        (training.schedule == "linear", "verl has no linear schedule. Give --set training.schedule=constant."),
        (
            {*training.trackers} - {*_TRACKERS},
            f"Set training.trackers to some of verl's: {', '.join(_TRACKERS)}.",
        ),
    ]
    if found := [message for present, message in problems if present]:
        raise UsageError("\n".join(found))


def _training_rows(stage: Recipe, numbers: range) -> Iterator[dict[str, Any]]:
    """The tasks that `envtune train` would draw, in its order."""
    mix, training = TaskMix(stage), stage.training
    sources = [mix.source(number) for number in numbers]
    rows = []
    for source, env in enumerate(mix.settings):
        task_ids = [mix.task_id(source, n) for n, own in zip(numbers, sources, strict=True) if own == source]
        jobs = write_jobs(env, "train", task_ids, training.hints, training.reward)
        rows.append(_rows(env, task_ids, jobs, stage.sampling))
    return _numbered([next(rows[source]) for source in sources])


def _validation_rows(recipe: Recipe) -> Iterator[dict[str, Any]]:
    rows: list[dict[str, Any]] = []
    for env, task_ids in held_out_tasks(recipe, "validation", recipe.validation.tasks):
        jobs = write_jobs(env, "validation", task_ids, False, "progress")
        rows += _rows(env, task_ids, jobs, recipe.sampling)
    return _numbered(rows)


def _rows(
    env: EnvSettings, task_ids: Sequence[str], jobs: Sequence[str], sampling: Sampling
) -> Iterator[dict[str, Any]]:
    # The temperature is verl's to set, as it differs in validation.
    limits = sampling.model_dump_json(exclude={"temperature"}, exclude_none=True)
    for task_id, job in zip(task_ids, jobs, strict=True):
        yield {
            "data_source": f"{env.id}/{env.variant}" if env.variant else env.id,  # verl reports by it
            "agent_name": _AGENT,
            # verl wants a prompt in each row. The model's comes from the env.
            "prompt": [{"role": "user", "content": task_id}],
            "extra_info": {"job": job, "sampling": limits},
        }


def _numbered(rows: Sequence[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    return (row | {"extra_info": {"index": index, **row["extra_info"]}} for index, row in enumerate(rows))


def _config(stage: Recipe, name: str, model: str, folder: Path, fused: bool) -> str:
    training = stage.training
    template = files("envtune_gym.integrations").joinpath("verl_stage.txt").read_text(encoding="utf-8")
    return template.format(
        name=name,
        folder=_yaml_string(str(folder.resolve())),
        model=model,
        gpus=stage.hardware.gpus if stage.hardware else 8,  # verl's default
        fused=json.dumps(fused),
        recipe=stage,
        training=training,
        context=stage.sampling.max_context,
        use_kl=json.dumps(training.kl_weight > 0),
        vllm_memory=training.vllm_memory or 0.5,
        loggers=", ".join(map(_yaml_string, ["console", *training.trackers])),
        # verl saves at the end only if it saves on the way.
        save_every=training.checkpoint_every or training.steps,
        validates=json.dumps(stage.validation.every > 0),
        validate_every=stage.validation.every or -1,
    )


def _yaml_string(value: str) -> str:
    """A YAML string in which OmegaConf finds nothing to interpolate."""
    return json.dumps(re.sub(r"(\\*)\$\{", r"\1\1\\${", value), ensure_ascii=False)
